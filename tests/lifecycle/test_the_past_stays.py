"""No change rewrites the record. It is Tuesday 10 March, 14:00, in New York."""

import pytest

from reminderd.store.tables import Occurrence, User
from tests.lifecycle.reading import record, rings


def test_taking_a_dose_during_a_pause_marks_no_time_that_is_past(bot):
    bot.say("pills every 6 hours")
    bot.say("pause the pills")
    bot.wait("2026-03-11 13:00")
    reply = bot.say("already took the pills")
    assert record(bot) == ["Wed 14:00 done"]
    assert "Next" not in reply.text


def test_unskip_brings_back_no_time_that_a_pause_covered(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills")
    bot.wait("2026-03-11 09:00")
    assert "Nothing of that reminder is skipped" in bot.say("unskip the pills").text


def test_undoing_a_resume_keeps_the_paused_times_on_record(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills")
    bot.wait("2026-03-11 09:00")
    bot.press(bot.say("resume the pills"), "Undo")
    assert record(bot) == ["Wed 08:00 skipped"]


def test_undoing_a_move_leaves_the_paused_times_where_they_were(bot):
    bot.say("pills every day at 8am and 8pm")
    bot.say("pause the pills")
    receipt = bot.say("move the pills to 9am and 9pm")
    bot.wait("2026-03-10 22:00")
    bot.press(receipt, "Undo")
    assert record(bot) == ["Tue 21:00 skipped"]


@pytest.mark.parametrize("is_taken", [False, True])
def test_undoing_a_change_of_zone_keeps_the_dose_that_rang_at_once(bot, is_taken):
    bot.say("pills every day at 8pm for 4 days")
    bot.wait("2026-03-11 14:00")
    receipt = bot.say("/timezone Tokyo")
    ring = bot.telegram.sent[-1]
    assert "2 of 4" in ring.text
    if is_taken:
        bot.press(ring, "Done")
    bot.press(receipt, "Undo")
    assert receipt.text.startswith("Undone.")
    assert (bot.rows(User)[0].zone, bot.rows()[0].timezone) == ("America/New_York",) * 2
    assert record(bot) == ["Tue 20:00 missed", f"Wed 07:00 {'done' if is_taken else 'open'}"]
    assert rings(bot.wait(days=5)) == ["Thu 20:00 ⏰ pills", "Fri 20:00 ⏰ pills"]


def test_undoing_a_done_in_a_pause_gives_no_time_a_second_row(bot):
    bot.say("pills 6 hours after I last did it")
    bot.say("pause the pills from March 11 until March 14")
    ring = bot.wait(hours=6)[-1]
    bot.wait("2026-03-11 15:00")
    bot.press(ring, "Done")
    bot.wait(minutes=5)
    bot.say("undo")
    bot.wait(days=3)
    times = [row.due_at for row in bot.rows(Occurrence)]
    assert len(times) == len(set(times)) > 10
