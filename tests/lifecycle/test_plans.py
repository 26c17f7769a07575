"""Tapers, cycles, trips and changes to a course. Each test starts on Tuesday 10 March 2026 at 14:00."""

from zoneinfo import ZoneInfo

import pytest

from reminderd.store.tables import Occurrence
from tests.harness import at
from tests.lifecycle.reading import choose, heard, record

TAPER = "pred every day at 8am: 40mg for 2 days, then 20mg for 2 days, then 10mg for 1 day"


def rings(messages):
    return [message for message in messages if message.original.startswith("⏰")]


def take(bot, until):
    """Marks each ring done as it comes. Returns when each came, with its text and its place."""
    taken = []
    while bot.clock.now < at(until):
        due = [row.wake_at for row in bot.rows() if row.wake_at and row.wake_at > bot.clock.now]
        for ring in rings(bot.wait(seconds=(min([*due, at(until)]) - bot.clock.now).total_seconds())):
            place = ring.text.splitlines()[1:2] or [""]
            taken.append(f"{heard([ring])[0]} {place[0].partition(',')[0]}".strip())
            bot.press(ring, "Done")
    return taken


def test_a_taper_is_laid_out_by_stage_and_each_ring_has_its_own_amount(bot):
    assert bot.say(TAPER).text.splitlines()[2:5] == [
        "• Wed, Mar 11 to Thu, Mar 12: 40mg",
        "• Fri, Mar 13 to Sat, Mar 14: 20mg",
        "• Sun, Mar 15: 10mg",
    ]
    assert take(bot, "2026-03-20 00:00") == [
        "Wed 08:00 ⏰ pred 40mg 1 of 5",
        "Thu 08:00 ⏰ pred 40mg 2 of 5",
        "Fri 08:00 ⏰ pred 20mg 3 of 5",
        "Sat 08:00 ⏰ pred 20mg 4 of 5",
        "Sun 08:00 ⏰ pred 10mg 5 of 5",
    ]


def test_a_cycle_that_is_begun_part_way_shows_a_whole_round(bot):
    receipt = bot.say("pill daily at 9pm, 3 weeks on 1 week off, I'm on day 20")
    assert "• Thu, Mar 12 to Wed, Mar 18: break\n• Thu, Mar 19 to Wed, Apr 8" in receipt.text
    assert take(bot, "2026-03-19 22:00") == [
        "Tue 21:00 ⏰ pill 20 of 21 in this cycle",
        "Wed 21:00 ⏰ pill 21 of 21 in this cycle",
        "Thu 21:00 ⏰ pill 1 of 21 in this cycle",
    ]


def test_a_move_during_a_break_does_not_cut_it_short(bot):
    bot.say("pill daily at 9pm, 2 days on 3 days off")
    take(bot, "2026-03-12 10:00")
    bot.say("change the pill to every day at 8pm")
    assert [line[:9] for line in take(bot, "2026-03-20 22:00")] == ["Sun 20:00", "Mon 20:00", "Fri 20:00"]


def test_a_new_amount_leaves_the_record_as_it_was(bot):
    bot.say("ramipril 5mg every day at 7am")
    bot.say("from Thursday the ramipril is 10 mg")
    assert take(bot, "2026-03-12 08:00") == ["Wed 07:00 ⏰ ramipril 5mg", "Thu 07:00 ⏰ ramipril 10 mg"]
    assert [row.amount for row in bot.rows(Occurrence)] == ["5mg", "10 mg"]
    assert "ramipril 10 mg" in bot.say("/list").text


def test_a_set_of_times_keeps_the_rest_of_the_request(bot):
    question = bot.say("antibiotic 3 times a day for 5 days, nag me")
    bot.press(question, next(iter(question.buttons)))
    assert "15 in all" in question.text
    assert bot.rows()[0].nag_seconds == 900


@pytest.mark.parametrize(
    ("change", "rest"),
    [
        ("move the pills to 9am and 9pm", ["Wed 21:00 ⏰ pills 3 of 4", "Thu 09:00 ⏰ pills 4 of 4"]),
        ("I'm in Dubai now", ["Thu 00:00 ⏰ pills 3 of 4", "Thu 12:00 ⏰ pills 4 of 4"]),
        ("change the pills to every day at 10pm", ["Wed 22:00 ⏰ pills 3 of 4", "Thu 22:00 ⏰ pills 4 of 4"]),
    ],
)
def test_a_changed_course_repeats_no_dose_and_drops_none(bot, change, rest):
    bot.say("pills every day at 8am and 8pm for 2 days")
    take(bot, "2026-03-11 08:05")
    bot.say(change)
    assert take(bot, "2026-03-16 00:00") == rest


def test_an_unusual_gap_is_named_with_a_button_for_the_other_choice(bot):
    bot.say("pills every day at 8am")
    take(bot, "2026-03-11 09:00")
    receipt = bot.say("I'm in Tokyo now")
    assert "That is 35 hours after your last." in receipt.text
    assert len(receipt.text.splitlines()) <= 6
    choose(bot, receipt, "pills · ")
    assert [line[:9] for line in take(bot, "2026-03-12 20:00")] == ["Wed 19:00", "Thu 19:00"]


def test_a_snoozed_dose_takes_the_new_time(bot):
    bot.say("pills every day at 3pm for 2 days")
    bot.press(*bot.wait(hours=1), "1 h")
    bot.say("change the pills to every day at 6pm")
    assert take(bot, "2026-03-14 00:00") == ["Tue 18:00 ⏰ pills 1 of 2", "Wed 18:00 ⏰ pills 2 of 2"]


def test_doses_that_a_pause_uses_up_can_be_added_with_their_amounts(bot):
    bot.say(TAPER)
    receipt = bot.say("pause the pred from Thursday until Saturday")
    assert "2 doses short" in receipt.text
    bot.press(receipt, "Add them at the end")
    assert bot.press(receipt, data="/makeup 1") == "No dose of that course is left to add."
    amounts = [line.split()[4] for line in take(bot, "2026-03-25 00:00")]
    assert amounts == ["40mg", "40mg", "20mg", "20mg", "10mg"]


def test_taking_a_skip_back_also_takes_back_the_dose_added_for_it(bot):
    bot.say(TAPER)
    bot.press(bot.say("skip the pred on Friday"), "Add them at the end")
    bot.say("tea in a month")
    bot.say("unskip the pred")
    assert [line[:3] for line in take(bot, "2026-03-25 00:00")] == ["Wed", "Thu", "Fri", "Sat", "Sun"]


def test_a_skip_of_any_length_is_one_range_and_part_of_it_can_be_taken_back(bot):
    bot.say("stretch every hour")
    bot.say("skip the stretch from tomorrow to 31 December")
    bot.say("unskip the stretch on March 20")
    assert bot.rows(Occurrence) == []
    bot.jump("2026-03-11 00:30")
    assert bot.due() == [("stretch", "2026-03-20 00:00")]


def test_a_trip_changes_the_zone_both_ways_with_a_note(bot):
    bot.say("pills every day at 8am")
    receipt = bot.say("I'm in Chicago from March 12 to March 13")
    assert "Thu, Mar 12 at 08:00 (America/Chicago)" in receipt.text
    assert "08:00 (America/Chicago)" in bot.say("/show 1").text
    assert [line[:24] for line in heard(bot.wait("2026-03-14 09:00"))] == [
        "Wed 08:00 ⏰ pills",
        "Thu 00:00 🧳 Your trip be",
        "Thu 09:00 ⏰ pills",
        "Fri 09:00 ⏰ pills",
        "Sat 01:00 🧳 Your trip is",
        "Sat 08:00 ⏰ pills",
    ]


def test_a_button_keeps_a_reminder_on_home_time_during_a_trip(bot):
    bot.say("pills every day at 8am")
    choose(bot, bot.say("I'm in Chicago from March 11 to March 12"), "Keep")
    assert heard(rings(bot.wait("2026-03-12 12:00"))) == ["Wed 08:00 ⏰ pills", "Thu 08:00 ⏰ pills"]


@pytest.mark.parametrize("words", ["undo", "cancel my trip"])
def test_a_trip_can_be_called_off(bot, words):
    bot.say("I'm in Chicago from March 11 to March 12")
    assert "No longer planned" in bot.say(words).text
    assert bot.wait(days=5) == []


def test_each_time_owed_during_downtime_gets_a_row(bot):
    bot.say(TAPER)
    (ring,) = rings(bot.jump("2026-03-13 09:00"))
    assert ring.text.startswith("⏰ pred 20mg\n3 of 5")
    assert record(bot) == ["Wed 08:00 missed", "Thu 08:00 missed", "Fri 08:00 open"]
    assert [row.amount for row in bot.rows(Occurrence)] == ["40mg", "40mg", "20mg"]


def test_a_dose_taken_very_late_leaves_the_next_and_that_ring_says_so(bot):
    bot.say("pills every day at 3pm")
    (ring,) = bot.wait("2026-03-11 14:30")
    bot.press(ring, "Done")
    (following,) = bot.wait(hours=1)
    assert "last taken 30 minutes ago" in following.text


def test_a_course_goes_on_once_a_wrong_clock_is_put_right(bot):
    bot.say(TAPER)
    take(bot, "2026-03-11 09:00")
    bot.jump("2026-04-11 09:00")
    bot.jump("2026-03-11 09:05")
    assert [line[-11:] for line in take(bot, "2026-03-20 00:00")] == [
        "40mg 2 of 5",
        "20mg 3 of 5",
        "20mg 4 of 5",
        "10mg 5 of 5",
    ]


@pytest.mark.parametrize(
    "change", ["I'm in Tokyo now", "I'm in Dubai now", "move the insulin to 9am and 9pm"]
)
@pytest.mark.parametrize("after", ["2026-03-11 08:05", "2026-03-11 20:05"])
def test_an_amount_for_a_time_of_day_stays_with_it(bot, change, after):
    assert (
        "• 08:00: 10 units\n• 20:00: 6 units"
        in bot.say("insulin daily 10 units at 8am and 6 units at 8pm").text
    )
    take(bot, after)
    bot.say(change)
    take(bot, "2026-03-13 12:00")
    zone, later = ZoneInfo(bot.rows()[0].timezone), bot.rows(Occurrence)[-3:]
    assert {(row.due_at.astimezone(zone).hour < 12, row.amount) for row in later} == {
        (True, "10 units"),
        (False, "6 units"),
    }


def test_an_amount_for_a_weekday_stays_with_it(bot):
    bot.say("warfarin daily at 6pm, 5mg on Monday and Friday, 2.5mg on other days")
    take(bot, "2026-03-10 19:00")
    choose(bot, bot.say("move the warfarin to Thursday at 7pm"), "All")
    assert take(bot, "2026-03-14 00:00") == ["Thu 19:00 ⏰ warfarin 2.5mg", "Fri 19:00 ⏰ warfarin 5mg"]


def test_amounts_for_two_times_of_day_are_not_spread_over_three(bot):
    bot.say("insulin daily 10 units at 8am and 6 units at 8pm")
    assert "amounts go with its times" in bot.say("move the insulin to 8am, 2pm and 8pm").text
    assert bot.due() == [("insulin", "2026-03-10 20:00")]


def test_a_dose_counts_as_taken_though_the_next_message_is_dated_a_moment_earlier(bot):
    bot.say("pills every day at 8am and 8pm")
    ring = bot.wait("2026-03-11 08:00")[-1]
    bot.wait(seconds=1.7)
    bot.press(ring, "Done")
    bot.say("change the pills to 9am and 9pm")  # Telegram drops the fraction of a second.
    assert bot.due() == [("pills", "2026-03-11 21:00")]


def test_an_agenda_is_no_dose_so_a_flight_names_no_gap(bot):
    bot.say("agenda at 7am")
    bot.wait("2026-03-11 09:00")
    receipt = bot.say("I'm in Tokyo now")
    assert "Moved: Morning agenda" in receipt.text
    assert "after your last" not in receipt.text
