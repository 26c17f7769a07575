"""Pauses, skips, snoozes and trips outlast a wrong clock and downtime. It is Tuesday 10 March, 14:00."""

from tests.lifecycle.reading import record, rings


def test_a_snooze_outlasts_a_wrong_clock(bot):
    bot.say("pills every day at 3pm")
    bot.press(bot.wait("2026-03-10 15:00")[0], "1 h")
    bot.jump(days=3)
    bot.jump(days=-3)
    assert rings(bot.wait(hours=2)) == ["Tue 16:00 ⏰ pills"]


def test_a_pause_outlasts_a_wrong_clock(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills until Friday")
    bot.jump(days=12)
    bot.jump(days=-12)
    assert rings(bot.wait(days=3)) == ["Fri 08:00 ⏰ pills"]


def test_a_trip_outlasts_a_wrong_clock(bot):
    bot.say("pills every day at 8am")
    bot.say("I'm in Chicago from March 12 to March 13")
    bot.jump(days=12)
    bot.jump(days=-12)
    assert [line[:9] for line in rings(bot.wait(days=4))] == [
        "Wed 08:00",
        "Thu 09:00",
        "Fri 09:00",
        "Sat 08:00",
    ]


def test_a_paused_repeat_goes_back_to_its_trips_zone_once_the_clock_is_right(bot):
    bot.say("pills every day at 8am")
    bot.say("I'm in Chicago from March 11 to March 14")
    bot.say("pause the pills until Friday")
    bot.wait("2026-03-11 12:00")
    bot.jump(days=12)
    bot.jump(days=-12)
    assert rings(bot.wait(days=2)) == ["Fri 09:00 ⏰ pills"]


def test_a_clock_set_back_a_little_leaves_a_skipped_time_on_record(bot):
    bot.say("pills every day at 2am and 11pm")
    bot.say("skip the pills from March 11 to March 12")
    bot.wait("2026-03-13 03:00")
    before = record(bot)
    bot.jump(hours=-5)
    assert record(bot) == before


def test_a_dose_missed_in_downtime_is_told_though_skipped_days_and_a_trip_follow(bot):
    bot.say("pills every day at 8am")
    bot.say("I'm in Chicago from March 12 to March 13")
    bot.say("skip the pills from March 12 to March 16")
    assert len(rings(bot.jump(days=5))) == 1


def test_a_snoozed_dose_rings_after_downtime_that_ends_in_skipped_days(bot):
    bot.say("pills every day at 6pm")
    bot.say("skip the pills from March 11 to March 12")
    (ring,) = bot.wait("2026-03-10 18:00")
    bot.press(ring, "1 h")
    assert rings(bot.restart().jump("2026-03-11 20:00")) == ["Wed 20:00 ⏰ pills"]
