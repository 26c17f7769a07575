"""Each dose keeps its amount through a change. It is Tuesday 10 March, 14:00, in New York."""

from reminderd.store.tables import Occurrence
from tests.lifecycle.reading import amounts, choose

TAPER = "pills every day at 8am: 40mg for 2 days, then 20mg for 2 days, then 10mg for 2 days"


def test_doses_added_to_a_taper_have_the_amounts_that_were_left_out(bot):
    bot.say(TAPER)
    bot.say("skip the pills on March 11")
    bot.press(bot.say("skip the pills on March 15"), "Add them at the end")
    assert amounts(bot.wait(days=10)) == [40, 40, 20, 20, 10, 10]


def test_a_new_amount_reaches_a_dose_that_was_skipped_ahead(bot):
    bot.say("pills 5 mg every day at 8am")
    bot.say("skip the pills on March 13")
    bot.say("from March 12 the pills is 10 mg")
    assert [row.amount for row in bot.rows(Occurrence)] == ["10 mg"]


def test_doses_added_to_a_taper_never_take_it_back_a_stage(bot):
    bot.say(TAPER)
    receipt = bot.say("skip the pills on March 12")
    bot.wait("2026-03-13 09:00")
    bot.press(receipt, "Add them at the end")
    assert amounts(bot.wait(days=10)) == [20, 20, 10, 10]


def test_a_flight_west_puts_no_dose_ahead_of_one_that_was_done_early(bot):
    bot.say("I'm in Auckland now")
    bot.say("pills every day at 8am and 8pm: 40mg for 1 day, then 20mg for 1 day")
    bot.press(bot.wait(hours=2)[-1], "Done")
    choose(bot, bot.say("already took the pills"), "pills")
    bot.say("I'm in Kolkata now")
    assert amounts(bot.wait(days=4)) == [20, 20]


def test_a_snoozed_dose_keeps_its_amount_when_a_later_one_has_begun(bot):
    bot.say("pills 5mg every day at 11:30pm")
    bot.say("from March 11 the pills is 10mg")
    bot.press(bot.wait("2026-03-10 23:50")[-1], "1 h")
    bot.wait(minutes=20)
    bot.say("I'm in Chicago now")
    assert amounts(bot.wait(hours=26)) == [5, 10]


def test_a_skip_that_passes_to_another_dose_takes_its_amount(bot):
    bot.say("pills daily at 3pm, alternating 5mg and 3mg")
    bot.say("skip the pills on March 11")
    choose(bot, bot.say("move the pills to 1pm"), "All")
    (skipped,) = bot.rows(Occurrence)
    assert (skipped.amount, amounts(bot.wait(days=2))) == ("5mg", [3])


def test_a_skipped_dose_has_the_amount_of_its_date_in_a_new_zone(bot):
    bot.say("pills 5mg every 8 hours")
    bot.say("from March 11 the pills is 15mg")
    bot.say("skip the next pills")
    assert [row.amount for row in bot.rows(Occurrence)] == ["5mg"]
    bot.say("I'm in London now")
    assert [row.amount for row in bot.rows(Occurrence)] == ["15mg"]
