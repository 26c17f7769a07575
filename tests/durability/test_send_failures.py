"""Which failures of a send are final, and how a chat that was out of reach comes back."""

import asyncio

import pytest

from reminderd.actions import accounts
from reminderd.channels.telegram import poller
from reminderd.channels.telegram.channel import TelegramChannel
from reminderd.store import people
from reminderd.store.tables import Outgoing, Turn
from tests.durability.mishaps import alerts, attempts, plant, running, sql, texts, tick, until
from tests.fakes.loopback import Refusal
from tests.fakes.telegram import Answer
from tests.harness import ADA, BO, GROUP, OWNER, STRANGER, on_both_databases

BACK = "I could not write here for a while. Your reminders are back on."
NEW_REASON = Refusal(400, "Bad Request: SOMETHING_NEW")


def refusal(status, **parameters):
    return Answer(status, {"ok": False, "description": "No", "parameters": parameters})


ODD_ANSWERS = [
    *(Answer(status, b"<h1>Forbidden: bot was blocked by the user</h1>") for status in (400, 401, 403, 404)),
    Answer(403, {"description": "chat not found"}),
    Answer(403, ["denied"]),
    *(Answer(200, body) for body in (b"", b"[" * 100_000, None, [], {}, {"ok": True}, {"ok": False})),
    *(Answer(200, {"ok": True, "result": result}) for result in (None, True, "sent", {"id": 1}, [7])),
    *(Answer(200, {"ok": True, "result": {"message_id": number}}) for number in (None, "x", 10**30)),
    *(refusal(429, retry_after=seconds) for seconds in ("soon", -5, 1e300)),
    *(refusal(400, migrate_to_chat_id=chat) for chat in ("x", BO, -(10**30))),
]


def first_lines(messages, chat=ADA):
    return [text.splitlines()[0] for text in texts(messages, chat)]


def test_no_odd_answer_to_a_send_is_final(bot, telegram):
    for answer in [*ODD_ANSWERS, NEW_REASON, Refusal(403, "Forbidden: something new")]:
        plant(bot, "tea")
        telegram.fail("sendMessage", answer)
        assert (bot.wait(minutes=1), texts(bot.wait(seconds=1))) == ([], ["⏰ tea"]), answer
    assert alerts(bot) == []


@pytest.mark.parametrize("method", ["getMe", "getUpdates"])
def test_no_odd_answer_stops_polling(bot, telegram, monkeypatch, method):
    monkeypatch.setattr(poller, "LONGEST_BACKOFF", 0.001)
    telegram.fail(method, *ODD_ANSWERS)
    telegram.say("in 5 minutes, tea")
    with running(bot, bot.poller.run(lambda: None)) as (polling,):
        until(bot, lambda: polling.done() or not telegram.updates)
        assert not polling.done()
    assert "Reminder set: tea" in bot.settle()[0].text


@pytest.mark.parametrize("error", [KeyError("x"), OSError(), asyncio.CancelledError()])
def test_a_send_that_raises_is_tried_again_and_holds_up_no_other(bot, monkeypatch, error):
    send = TelegramChannel.send

    async def broken(self, chat, message):
        if "tea" in message.text:
            raise error
        return await send(self, chat, message)

    plant(bot, "tea", "oven")
    with monkeypatch.context() as patch:
        patch.setattr(TelegramChannel, "send", broken)
        assert texts(bot.wait(minutes=1)) == ["⏰ oven"]
    assert texts(bot.wait(seconds=1)) == ["⏰ tea"]


def test_a_ring_that_keeps_failing_for_an_unknown_reason_is_reported_and_never_dropped(bot, telegram):
    plant(bot, "tea")
    telegram.fail("sendMessage", *[NEW_REASON] * 30, chat=ADA)
    assert texts(tick(bot, 3_600, step=300)) == []
    (alert,) = alerts(bot)
    assert "Reminder 1" in alert and "omething_new" in alert
    assert first_lines(tick(bot, 2 * 86_400, step=7_200)) == ["⏰ tea"]


def test_a_file_that_keeps_failing_does_not_hold_back_the_words(bot, telegram):
    bot.say("in 1 minute, pills", photo=b"box")
    telegram.fail("sendPhoto", *[NEW_REASON] * 100)
    assert first_lines(bot.wait(minutes=1) + tick(bot, 30, step=5)) == ["⏰ pills"]


@pytest.mark.parametrize(("telegram_tells", "seconds"), [(True, 0), (False, 300)])
def test_a_muted_bot_carries_on_when_it_may_write(bot, telegram, telegram_tells, seconds):
    bot.say("/remind pills every day at 8pm", chat=GROUP)
    telegram.mute(GROUP, notify=telegram_tells)
    bot.wait("2026-03-10 20:00")
    tick(bot, 1_800, step=300)
    assert "Reminder 1 has not reached" in alerts(bot)[0]
    telegram.unmute(GROUP, notify=telegram_tells)
    assert first_lines(bot.wait(seconds=seconds), GROUP) == ["Ada ⏰ pills"]
    assert "Reminder set" in bot.say("/remind tea in 1 hour", STRANGER, GROUP).text


@on_both_databases
def test_a_lost_chat_is_tried_less_and_less_often_and_reopens_by_itself(bot, telegram):
    plant(bot, "pills", rule="FREQ=WEEKLY")
    telegram.block(ADA)
    tick(bot, 86_400, step=1_800)
    assert 10 < [call.params["chat_id"] for call in attempts(bot)].count(ADA) < 20
    assert len(alerts(bot)) == 2
    telegram.unblock(ADA)
    assert first_lines(bot.restart().wait(hours=6) + bot.wait(seconds=1)) == [BACK, "⏰ pills"]
    assert texts(bot.wait(days=7)) == ["⏰ pills"]


def test_a_chat_that_was_lost_without_a_probe_gets_one_at_the_start(bot, telegram):
    plant(bot, "pills", rule="FREQ=DAILY", hours=1)
    telegram.block(ADA, notify=True)
    bot.settle()
    sql(bot, "DELETE FROM outbox")
    telegram.unblock(ADA)
    with bot.database.writing() as session:
        for _ in range(2):
            accounts.probe_lost_chats(session, people.TELEGRAM, bot.clock.now)
    assert texts(bot.settle() + bot.wait(hours=1)) == [BACK, "⏰ pills"]


def test_a_lost_chat_with_nothing_to_resume_is_left_alone(bot, telegram):
    bot.say("/help")
    telegram.block(ADA, notify=True)
    bot.settle()
    bot.wait(hours=1)
    assert len(attempts(bot)) == len(bot.rows(Outgoing)) == 1


def test_a_group_that_a_stranger_adds_the_bot_back_to_rings_again_but_takes_no_requests(bot, telegram):
    bot.say("/remind pills every day at 8pm", chat=GROUP)
    telegram.block(GROUP, notify=True)
    bot.settle()
    assert "the bot was removed" in alerts(bot)[0] and "paused its reminder 1." in alerts(bot)[0]
    telegram.add_bot_to_group(GROUP, by=STRANGER)
    assert bot.say("/remind tea at 5pm", STRANGER, GROUP) is None
    assert len(bot.rows(Turn)) == 1
    assert texts(bot.wait("2026-03-10 20:00"), GROUP) == ["Ada ⏰ pills"]


@pytest.mark.parametrize("owner_writes", [False, True])
def test_an_alert_is_kept_until_the_owner_can_be_reached(bot, telegram, owner_writes):
    plant(bot, "pills", rule="FREQ=DAILY")
    telegram.delete_chat(OWNER)
    telegram.block(ADA, notify=True)
    tick(bot, 5 * 86_400, step=86_400)
    telegram.unblock(OWNER)
    bot.say("/start", OWNER) if owner_writes else bot.restart().wait(hours=6)
    assert "paused its reminder 1." in alerts(bot)[0]
