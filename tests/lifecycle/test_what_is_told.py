"""A receipt tells what will really ring. It is Tuesday 10 March, 14:00, in New York."""

from reminderd.core import timing
from tests.lifecycle.reading import choose


def test_a_course_ends_with_its_last_dose_that_rings(bot):
    bot.say("pills every day at 8am for 5 days")
    assert "ending Fri, Mar 13" in bot.say("skip the pills from March 14 to March 16").text
    bot.wait("2026-03-13 09:00")
    assert timing.next_at(bot.rows()[0]) is None


def test_the_end_of_a_course_is_told_as_a_trip_will_leave_it(bot):
    bot.say("I'm in Chicago from March 12 to March 20")
    assert (
        "ending Sun, Mar 15 at 08:00 (America/Chicago)" in bot.say("pills every day at 8am for 5 days").text
    )


def test_a_long_gap_after_a_move_is_told_from_the_last_dose_that_was_not_skipped(bot):
    bot.say("pills every 6 hours")
    bot.press(bot.wait("2026-03-11 02:00")[-1], "Done")
    bot.say("skip the next pills")
    bot.wait("2026-03-11 09:00")
    choose(bot, receipt := bot.say("move the pills to 1am"), "All")
    assert "That is 23 hours after your last." in receipt.text
    (other,) = (label for label in receipt.buttons if "instead, 17 hours after" in label)
    bot.press(receipt, other)
    assert bot.due() == [("pills", "2026-03-11 19:00")]


def test_a_moved_dose_that_has_not_rung_is_not_called_the_last(bot):
    bot.say("pills every day at 3pm")
    choose(bot, bot.say("move the pills to 8pm"), "Only")
    bot.wait("2026-03-10 18:00")
    receipt = bot.say("I'm in Dubai now")
    assert "Wed, Mar 11 at 04:00" in receipt.text
    assert "after your last" not in receipt.text
