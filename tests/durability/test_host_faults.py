"""A locked database, a full disk, and rows that have been damaged."""

from contextlib import contextmanager
from itertools import product

import pytest

from reminderd.store.database import Database
from tests.durability.mishaps import alerts, plant, running, sql, texts, until
from tests.harness import BO, on_both_databases


@contextmanager
def locked(bot):
    with Database(bot.settings.database_url) as other, other.writing():
        yield


@contextmanager
def full(bot):
    """SQLite gives the same error at its page limit as on a full disk."""
    bot.database._pragma("max_page_count = 1")  # That is, no more than it has.
    yield
    bot.database._thread.submit(bot.database._pragma, "max_page_count = 1000000").result()


@pytest.mark.parametrize(
    ("database_url", "trouble", "cause"),
    [("sqlite", locked, "is locked"), ("postgresql", locked, "lock timeout"), ("sqlite", full, "is full")],
    indirect=["database_url"],
)
def test_nothing_is_acknowledged_until_it_can_be_stored(impatient, bot, telegram, caplog, trouble, cause):
    long_text = "чай " * 700 + "tea"
    telegram.say(f"in 5 minutes, {long_text}")
    with running(bot, bot.poller.run(lambda: None)):
        with trouble(bot):
            until(bot, lambda: bot.database.failed_at)
            first_failure = bot.database.failed_at
            until(bot, lambda: bot.database.failed_at > first_failure)
            assert (len(telegram.updates), telegram.sent) == (1, [])
        until(bot, lambda: not telegram.updates)
    assert "Reminder set" in bot.settle()[0].text
    assert texts(bot.wait(minutes=5)) == [f"⏰ {long_text}"]
    assert caplog.text.count(cause) == 1


@on_both_databases
def test_a_reminder_due_while_the_database_is_locked_is_sent_once_after(impatient, bot, telegram):
    plant(bot, "tea")
    bot.clock.now = bot.rows()[0].due_at
    with running(bot, bot.loops.settle()) as (settling,):
        with locked(bot):
            until(bot, lambda: bot.database.failed_at)
        until(bot, settling.done)
    assert texts(telegram.sent) == ["⏰ tea"]
    assert bot.database.failed_at is None


DAMAGE = [
    "rule = 'FREQ=NEVER'",
    "timezone = 'Mars/Olympus'",
    "anchor = 'soon'",
    "omitted = '[unclosed'",
    "origin = '7'",
    "fired_through = 'yesterday'",
]


@pytest.mark.parametrize(
    ("damage", "already_queued"),
    [*product(DAMAGE, [False, True]), ("wake_at = '2026-03-10 18:00:61'", False)],
)
def test_an_unreadable_reminder_is_set_aside_and_stops_nothing_else(
    bot, telegram, cli, damage, already_queued
):
    plant(bot, "broken", rule="FREQ=DAILY")
    plant(bot, "tea")
    if already_queued:
        telegram.fail("sendMessage", 502)
        bot.wait(minutes=1)
    sql(bot, f"UPDATE reminders SET {damage} WHERE id = 1")
    assert texts(bot.jump("2026-03-10 14:01:01")) == ["⏰ tea"]
    assert bot.restart().jump(days=2) == []
    assert alerts(bot) == ["⚠️ Reminder 1 cannot be read and was set aside. See `reminderd jobs show 1`."]
    assert [each["text"] for each in cli.jobs("--failed")] == ["broken"]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE outbox SET payload = '{' WHERE sent_at IS NULL",
        "UPDATE outbox SET payload = '{}' WHERE sent_at IS NULL",
        "UPDATE users SET quiet_hours = '[' WHERE id = 1001",
        "UPDATE chats SET failing_since = 'noon' WHERE external_id = 1001",
        "UPDATE inbox SET details = '{', handled_at = NULL",
    ],
)
def test_another_unreadable_row_stops_no_other_chat(bot, telegram, damage):
    plant(bot, "pill", chat=BO)
    telegram.fail("sendMessage", 502)
    bot.say("in 1 minute, tea")
    sql(bot, damage)
    telegram.say("/list")
    assert texts(bot.jump(minutes=1), BO) == ["⏰ pill"]
    assert alerts(bot)
