"""A change leaves what it does not mention. It is Tuesday 10 March, 14:00, in New York."""

import pytest

from tests.lifecycle.reading import amounts, choose, record, rings


def test_a_pause_ends_on_its_day_in_a_new_zone(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills until Saturday")
    bot.say("I'm in Tokyo now")
    assert rings(bot.wait("2026-03-13 20:00")) == ["Fri 19:00 ⏰ pills"]


def test_a_move_does_not_give_back_the_doses_of_a_skipped_stretch(bot):
    bot.say("pills every day at 8am and 1pm for 3 days")
    bot.say("skip the pills from March 11 to March 12")
    bot.say("move the pills to 9am and 9pm")
    assert rings(bot.wait(days=6)) == ["Fri 09:00 ⏰ pills", "Fri 21:00 ⏰ pills"]


def test_a_skip_stays_when_a_repeat_counts_anew_from_done(bot):
    bot.say("pills 12 hours after I last did it")
    ring = bot.wait("2026-03-11 03:00")[0]
    choose(bot, bot.say("skip the pills on March 12"), "Skip: pills · Thu, Mar 12 at 02")
    bot.press(ring, "Done")
    assert rings(bot.wait("2026-03-12 16:00")) == ["Wed 15:00 ⏰ pills", "Thu 15:00 ⏰ pills"]


def test_a_snooze_does_not_take_a_move_to_another_weekday(bot):
    bot.say("pills every Monday and Thursday at 9am")
    bot.press(bot.wait("2026-03-12 09:00")[0], "Tomorrow")
    choose(bot, bot.say("move the pills to 11pm"), "All")
    assert rings(bot.wait("2026-03-17 08:00")) == ["Fri 09:00 ⏰ pills", "Mon 23:00 ⏰ pills"]


def test_a_move_does_not_shift_a_cycle_whose_next_days_are_skipped(bot):
    bot.say("pills every day at 8am, 2 days on 2 days off")
    bot.say("skip the pills from March 11 to March 12")
    choose(bot, bot.say("move the pills to 9am"), "All")
    bot.wait("2026-03-15 10:00")
    assert record(bot) == ["Wed 09:00 skipped", "Thu 09:00 skipped", "Sun 09:00 open"]


@pytest.mark.parametrize(
    ("repeat", "following"),
    [
        ("every Tuesday and Friday", ["2026-03-13", "2026-03-17"]),
        ("every Tuesday", ["2026-03-17", "2026-03-24"]),
        ("on the 10th of every month", ["2026-04-10", "2026-05-10"]),
        ("every day", ["2026-03-11", "2026-03-12"]),
    ],
)
def test_a_repeat_moved_to_a_time_that_has_passed_keeps_its_days(bot, repeat, following):
    bot.say(f"pills {repeat} at 6pm")
    question = bot.say("move the pills to 8am")
    assert "Only the next: Wed, Mar 11 at 08:00" in question.buttons
    choose(bot, question, "All")
    for day in following:
        assert bot.due() == [("pills", f"{day} 08:00")]
        bot.wait(f"{day} 09:00")


def test_a_weekly_repeat_still_moves_to_a_day_that_is_named(bot):
    bot.say("pills every Tuesday at 6pm")
    choose(bot, bot.say("move the pills to tomorrow at 8am"), "All")
    assert rings(bot.wait(days=9)) == ["Wed 08:00 ⏰ pills"] * 2


def test_routines_that_were_set_or_changed_since_go_back_with_an_undone_zone(bot):
    bot.say("pills every day at 8am")
    receipt = bot.say("I'm in Chicago now")
    bot.say("move the pills to every day at 9am")
    bot.say("walk every day at 6pm")
    bot.press(receipt, "Undo")
    assert bot.due() == [("pills", "2026-03-11 09:00"), ("walk", "2026-03-10 18:00")]


def test_a_ring_that_waits_does_not_take_a_new_time_that_was_skipped(bot):
    bot.say("pills every day at 8am and 8pm")
    choose(bot, bot.say("skip the pills on March 11"), "Skip: pills · Wed, Mar 11 at 08:00")
    bot.wait("2026-03-11 03:50")
    bot.say("move the pills to every day at 6:15am")
    assert bot.due() == [("pills", "2026-03-12 06:15")]


def test_a_skipped_last_dose_stays_the_last_when_a_flight_brings_the_end_forward(bot):
    bot.say("I'm in Auckland now")
    bot.say("pills every day at 8am, 2pm and 8pm: 40mg for 1 day, then 20mg for 1 day")
    choose(bot, bot.say("skip the pills on March 12"), "Skip: pills · Thu, Mar 12 at 20:00")
    bot.press(bot.wait(hours=2)[-1], "Done")
    bot.say("I'm in London now")
    assert amounts(bot.wait(days=4)) == [40, 40, 20, 20]


def test_a_skip_that_a_move_passed_over_holds_when_the_times_come_back(bot):
    bot.say("pills every day at 8am")
    bot.press(bot.wait("2026-03-11 08:01")[-1], "Done")
    bot.say("skip the next pills")
    choose(bot, receipt := bot.say("move the pills to 8am and 8pm"), "pills · Thu, Mar 12 at 20:00 instead")
    assert "Mar 12 at 20:00" in receipt.text
    assert not [label for label in receipt.buttons if "Mar 12 at 08:00" in label]
    bot.say("move the pills to every day at 8am and 9pm starting tomorrow")
    assert rings(bot.wait("2026-03-12 22:00")) == ["Thu 21:00 ⏰ pills"]
