"""No change rings a dose again, or adds one. It is Tuesday 10 March, 14:00, in New York."""

import pytest

from tests.lifecycle.reading import choose, record, rings


def test_undoing_an_edit_does_not_ring_the_days_dose_again(bot):
    bot.say("pills every day at 7am")
    receipt = bot.edit(bot.last_said, "pills every day at 8am")
    bot.wait("2026-03-11 08:05")
    bot.press(receipt, "Undo")
    assert bot.due() == [("pills", "2026-03-12 07:00")]
    assert record(bot) == ["Wed 08:00 open"]


def test_a_zone_with_the_same_instants_adds_no_dose(bot):
    bot.say("pills every day at 7am, 3pm and 11pm")
    bot.wait("2026-03-10 15:30")
    bot.say("I'm in Dubai now")
    assert record(bot) == ["Tue 15:00 open"]


def test_a_dose_taken_early_does_not_ring_when_a_trip_ends_in_the_break(bot):
    bot.say("pills every day at 9am, 2 days on 3 days off")
    bot.say("I'm in London from March 12 to March 13")
    bot.press(bot.wait("2026-03-11 20:00")[0], "Done")
    choose(bot, bot.say("already took the pills"), "pills")
    assert rings(bot.wait("2026-03-16 10:00")) == ["Mon 09:00 ⏰ pills"]


def test_a_dose_taken_early_still_counts_when_there_are_more_in_a_day(bot):
    bot.say("pills every day at 9pm for 2 days")
    bot.say("already took the pills")
    assert "3 left of 4 in all" in bot.say("move the pills to 6am, 1pm and 10pm").text
    assert "2 of 4" in bot.wait(days=1)[0].text


def test_undoing_a_change_of_zone_does_not_ring_a_time_that_it_did_not_jump_over(bot):
    bot.say("pills every day at 8am")
    receipt = bot.say("I'm in Halifax now")
    bot.wait("2026-03-11 19:30")
    bot.press(receipt, "Undo")
    assert (record(bot), bot.due()) == (["Wed 07:00 open"], [("pills", "2026-03-12 08:00")])


def test_undoing_a_move_does_not_ring_a_passed_dose_just_before_the_next(bot):
    bot.say("pills every day at 3pm, 7pm and 11pm for 6 doses")
    receipt = bot.say("move the pills to 6:45pm, 9pm and 11:30pm")
    bot.wait("2026-03-10 18:30")
    bot.press(receipt, "Undo")
    rang = rings(bot.wait(days=4))
    assert (rang[0], len(rang)) == ("Tue 19:00 ⏰ pills", 6)
    assert record(bot)[0].startswith("Tue 19:00")


@pytest.mark.parametrize(("undone_at", "left"), [("2026-03-12 09:00", 2), ("2026-03-14 07:30", 0)])
def test_an_undone_move_adds_no_dose_to_a_course_that_ends_on_a_date(bot, undone_at, left):
    bot.say("pills every day at 8am until March 14")
    choose(bot, receipt := bot.say("move the pills to 7am"), "All")
    bot.wait(undone_at)
    bot.press(receipt, "Undo")
    assert len(rings(bot.wait(days=7))) == left


def test_a_moved_dose_that_a_later_move_passed_over_is_not_doubled(bot):
    bot.say("pills every day at 6pm")
    bot.press(bot.wait("2026-03-10 19:00")[-1], "Done")
    for clock, choice in ("6:15am", "Only"), ("9am", "All"), ("6:15am", "All"), ("1pm", "All"):
        choose(bot, bot.say(f"move the pills to {clock}"), choice)
    assert rings(bot.wait("2026-03-12 23:00")) == ["Wed 06:15 ⏰ pills", "Thu 13:00 ⏰ pills"]
