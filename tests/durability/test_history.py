"""Why a reminder did not come on time, and how long that is remembered."""

import pytest

from reminderd.store import erasing
from reminderd.store.tables import JournalEntry, Occurrence, Outgoing, Turn
from tests.durability.mishaps import plant, texts
from tests.fakes.loopback import Refusal
from tests.harness import BO, on_both_databases


def history(cli):
    """The table's rows, with single spaces."""
    return [" ".join(line.split()) for line in cli("jobs", "history", 1).out.splitlines()[1:]]


def prune(bot):
    bot.prune()


def test_history_gives_the_cause_of_each_difference(bot, telegram, cli):
    plant(bot, "pill", rule="FREQ=DAILY", hours=6)
    bot.wait("2026-03-11 12:00")
    bot.restart().jump("2026-03-11 20:30")
    cli("jobs", "skip", 1)
    bot.wait("2026-03-13 12:00")
    cli("jobs", "pause", 1, "--until", "2026-03-14T12:00")
    bot.wait("2026-03-14 13:00")
    telegram.fail("sendMessage", 502)
    bot.wait("2026-03-14 20:10")
    bot.clock.now = bot.rows()[0].due_at

    assert [
        (each["due_at"][8:16], each["sent_at"] and each["sent_at"][8:16], each["cause"])
        for each in cli("jobs", "history", 1, "--json").json
    ] == [
        ("10T20:00", "10T20:00", None),
        ("11T20:00", "11T20:30", "daemon down"),
        ("12T20:00", None, None),
        ("13T20:00", None, "paused"),
        ("14T20:00", "14T20:10", "telegram: Bad Gateway"),
        ("15T20:00", None, "daemon down"),
    ]
    assert "0:30:00 late; daemon down" in history(cli)[1]
    assert "skipped" in history(cli)[2]


@on_both_databases
def test_history_is_pruned_after_ninety_days_and_not_before(bot, monkeypatch):
    monkeypatch.setattr(erasing, "PRUNE_BATCH", 2)
    for number in range(5):
        bot.say(f"in 5 minutes, chore {number}")
    for ring in bot.wait(minutes=5):
        bot.press(ring, "Done")
    bot.wait(days=90, minutes=-5)
    prune(bot)
    assert len(bot.rows()) == len(bot.rows(Occurrence)) == 5
    bot.wait(minutes=6)
    prune(bot)
    assert (
        bot.rows() + bot.rows(Occurrence) + bot.rows(Turn) + bot.rows(JournalEntry) + bot.rows(Outgoing) == []
    )


def test_a_one_off_that_was_never_marked_done_is_not_pruned(bot):
    plant(bot, "car tax")
    bot.wait(days=900)
    prune(bot)
    assert "car tax" in bot.say("/list").text


@on_both_databases
def test_pruning_touches_nothing_that_is_still_owed(bot, telegram, cli):
    plant(bot, "failed", "snoozed")
    plant(bot, "paused", "far", days=200)
    plant(bot, "yearly", rule="FREQ=YEARLY", minutes=2)
    plant(bot, "queued", chat=BO, minutes=3)
    telegram.fail("sendMessage", Refusal(400, "Bad Request: message is too long"))
    bot.wait(minutes=2)
    cli("jobs", "snooze", 2, "--for", "150d")
    cli("jobs", "pause", 3)
    telegram.down = True
    bot.wait(days=120)
    prune(bot)

    telegram.down = False
    cli("jobs", "retry")
    cli("jobs", "resume", 3)
    rung = [each.text.splitlines()[0].removeprefix("⏰ ") for each in bot.wait(days=250)]
    assert sorted(rung) == ["failed", "far", "paused", "queued", "snoozed", "yearly"]


@pytest.mark.parametrize("button", ["Done", "10 min"])
def test_a_button_on_a_pruned_reminder_is_answered_and_meets_no_other(bot, button):
    plant(bot, "tea")
    (ring,) = bot.wait(days=1)
    data = ring.buttons[button]
    bot.press(ring, "Done")
    bot.wait(days=100)
    prune(bot)
    plant(bot, "pill")
    assert bot.press(ring, data=data)
    assert texts(bot.wait(minutes=1)) == ["⏰ pill"]
