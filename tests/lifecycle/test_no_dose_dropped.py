"""No change loses a dose. It is Tuesday 10 March, 14:00, in New York."""

from tests.lifecycle.reading import choose, record, rings


def test_a_move_can_be_undone_after_the_waiting_dose_has_rung_at_its_new_time(bot):
    bot.say("pills every day at 8am for 3 days")
    (ring,) = bot.wait("2026-03-11 08:00")
    bot.press(ring, "10 min")
    choose(bot, receipt := bot.say("move the pills to 10am"), "All")
    assert rings(bot.wait("2026-03-11 11:00")) == ["Wed 10:00 ⏰ pills"]
    bot.press(receipt, "Undo")
    assert receipt.text.startswith("Undone.")
    assert rings(bot.wait(days=5)) == ["Thu 08:00 ⏰ pills", "Fri 08:00 ⏰ pills"]


def test_two_skips_that_pass_to_one_new_time_count_once(bot):
    bot.say("pills every day at 8am and 8pm for 4 days")
    bot.wait("2026-03-10 21:00")
    choose(bot, bot.say("skip the pills on March 12"), "Skip: pills · Thu, Mar 12 at 08:00")
    bot.say("skip the pills on March 12")
    assert "3 left of 5 in all" in bot.say("move the pills to every day at 1pm").text
    assert record(bot) == ["Tue 20:00 open", "Thu 13:00 skipped"]


def test_a_time_that_undoing_a_change_of_zone_jumps_over_rings_at_once(bot):
    bot.say("pills every day at 8am and 8pm")
    receipt = bot.say("I'm in Los Angeles now")
    bot.wait("2026-03-11 21:00")
    bot.press(receipt, "Undo")
    assert record(bot)[-1] == "Wed 20:00 open"
    assert bot.due() == [("pills", "2026-03-12 08:00")]


def test_a_dose_that_an_undone_move_had_put_off_rings_late(bot):
    bot.say("pills every Tuesday and Friday at 3pm for 3 doses")
    choose(bot, receipt := bot.say("move the pills to 8am"), "All")
    bot.wait("2026-03-10 15:40")
    bot.press(receipt, "Undo")
    assert record(bot) == ["Tue 15:00 open"]
    assert rings(bot.wait(days=14)) == ["Fri 15:00 ⏰ pills", "Tue 15:00 ⏰ pills"]


def test_undoing_a_move_after_several_old_times_drops_no_dose(bot):
    bot.say("pills every day at 8am for 4 days")
    receipt = bot.say("move the pills to every Saturday at 8am")
    bot.wait("2026-03-12 22:00")
    bot.press(receipt, "Undo")
    assert [ring[:9] for ring in rings(bot.wait(days=9))] == [
        "Fri 08:00",
        "Sat 08:00",
        "Sun 08:00",
        "Mon 08:00",
    ]


def test_a_dose_added_to_a_course_that_ran_out_abroad_rings_on_the_home_clock(bot):
    bot.say("pills every day at 11pm for 2 days")
    bot.say("I'm in Tokyo from March 11 to March 13")
    bot.wait("2026-03-11 01:00")
    receipt = bot.say("pause the pills until March 16")
    bot.wait("2026-03-14 12:00")
    bot.press(receipt, "Add them at the end")
    assert rings(bot.wait(days=5)) == ["Mon 23:00 ⏰ pills"]
