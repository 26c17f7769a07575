"""What a user does, and what firing and delivery do, at nearly the same time."""

import asyncio
from types import SimpleNamespace

import pytest

from reminderd.channels.telegram.channel import TelegramChannel
from reminderd.core import series
from reminderd.delivery import sender
from reminderd.store.tables import Reminder, StoppedBy
from tests.durability.mishaps import sql, texts
from tests.fakes.claude import call
from tests.harness import at
from tests.lifecycle.reading import record


def rings(messages):
    return [text.splitlines()[0] for text in texts(messages) if text.startswith("⏰")]


@pytest.mark.parametrize("change", ["/cancel 1", "/done 1", "/pause 1", "move the pill to 4pm"])
def test_a_change_in_the_last_fiftieth_of_a_second_stops_the_ring(bot, change):
    bot.say("pill at 2:30pm")
    bot.wait("2026-03-10 14:29")
    bot.wait(seconds=59, milliseconds=980)
    bot.say(change)
    bot.wait("2026-03-10 15:00")
    assert rings(bot.telegram.sent) == []


def test_a_ring_that_an_undo_pauses_in_the_outbox_comes_on_resuming(bot):
    bot.say("pill at 2:30pm")
    bot.say("/pause 1")
    resumed = bot.say("/resume 1")
    bot.say("hold everything until 3")
    bot.wait("2026-03-10 14:45")
    bot.press(resumed, "Undo")
    assert rings(bot.wait("2026-03-10 15:10")) == []
    bot.say("/resume 1")
    assert rings(bot.telegram.sent) == ["⏰ pill"]


def test_a_ring_whose_outbox_row_was_damaged_can_be_retried(bot, telegram, cli):
    bot.say("pill in 1 minute")
    telegram.fail("sendMessage", 502)
    bot.wait(minutes=1)
    sql(bot, "UPDATE outbox SET payload = '{' WHERE sent_at IS NULL")
    assert rings(bot.wait(minutes=1)) == []
    cli("jobs", "retry", 1)
    assert rings(bot.settle()) == ["⏰ pill"]


def test_a_pause_that_is_too_late_for_a_send_does_not_repeat_it(bot, monkeypatch):
    send = TelegramChannel.send

    async def send_during_a_pause(*arguments):
        monkeypatch.undo()
        await bot.database.write(
            lambda session: series.stop(session, [session.get(Reminder, 1)], StoppedBy.REVOKED, bot.clock.now)
        )
        return await send(*arguments)

    bot.say("pills every day at 8pm")
    monkeypatch.setattr(TelegramChannel, "send", send_during_a_pause)
    bot.wait("2026-03-10 20:05")
    bot.say("/resume 1")
    assert rings(bot.telegram.sent) == ["⏰ pills"]


def test_the_next_dose_is_the_one_that_was_next_when_the_message_was_sent(bot):
    bot.say("pills every day at 8pm")
    bot.jump("2026-03-10 20:30")
    bot.say("skip the next pills", sent_at=at("2026-03-10 19:55"))
    assert (record(bot), bot.due()) == (["Tue 20:00 skipped"], [("pills", "2026-03-11 20:00")])


def test_a_new_rule_that_is_read_late_does_not_repeat_a_dose(bot, claude):
    bot.say("pills every day at 8pm")
    bot.with_claude().jump("2026-03-10 20:30")
    change = call(
        "change_reminder",
        reminder_id=1,
        medicine_name="pills",
        timestamp="2026-03-10 20:00",
        repeat="FREQ=WEEKLY",
    )
    claude.script(change, "Fine.")
    bot.say("make those weekly", sent_at=at("2026-03-10 19:55"))
    assert (rings(bot.telegram.sent), bot.due()) == (["⏰ pills"], [("pills", "2026-03-17 20:00")])


def test_a_ring_that_is_fired_early_is_sent_only_at_the_due_time(bot, monkeypatch):
    bot.say("pill at 2:30pm")
    bot.wait("2026-03-10 14:29")
    waits = []

    async def sleep(seconds):
        waits.append((seconds, len(bot.telegram.sent)))

    monkeypatch.setattr(sender, "time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(sender, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": sleep}))
    assert rings(bot.wait(seconds=59, milliseconds=994)) == ["⏰ pill"]
    assert waits == [(0.006, 1)]
