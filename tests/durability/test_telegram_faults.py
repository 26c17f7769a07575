"""What Telegram does to sends and to polls."""

import itertools
import logging
from datetime import timedelta

import pytest

from reminderd.channels.telegram import poller
from reminderd.channels.telegram.bot import Connections
from reminderd.core.messages import Message
from reminderd.store import outbox
from reminderd.store.tables import Chat, Occurrence, OutboxKind
from tests.durability.mishaps import Listener, alerts, attempts, plant, running, texts, tick, until
from tests.fakes.loopback import Refusal
from tests.fakes.telegram import DROP, GARBLE, HANG, RetryAfter
from tests.harness import ADA, BO, GROUP, STRANGER, on_both_databases

SUPERGROUP = -1001234567890


@pytest.fixture
def hasty_poller(monkeypatch):
    monkeypatch.setattr(poller, "LONGEST_BACKOFF", 0.01)


@pytest.mark.parametrize("fault", [500, 502, 504, 401, 404, 409, DROP, GARBLE])
def test_a_reminder_is_marked_sent_only_once_telegram_has_taken_it(bot, telegram, fault):
    plant(bot, "tea")
    telegram.fail("sendMessage", fault, fault)
    assert bot.wait(minutes=1) + bot.wait(seconds=1) == []
    assert (bot.rows()[0].status, bot.rows(Occurrence)[0].sent_at) == ("active", None)
    assert texts(bot.wait(seconds=1)) == ["⏰ tea"]
    assert (bot.rows()[0].status, bot.rows(Occurrence)[0].sent_at) == ("done", bot.clock.now)
    assert len(attempts(bot)) == 3


def test_retries_back_off_with_jitter_up_to_a_cap_and_outlast_any_outage(bot, telegram):
    plant(bot, "tea")
    telegram.down = True
    bot.wait(minutes=1)
    waits = []
    for _ in range(40):
        waits.append((bot.rows(Chat)[0].retry_at - bot.clock.now).total_seconds())
        bot.wait(seconds=waits[-1])
    assert waits[0] <= 1
    assert all(15 <= wait <= 30 for wait in waits[20:]) and len(set(waits[20:])) > 10
    assert len(attempts(bot)) == 41

    assert bot.restart().wait(days=30) == []
    telegram.down = False
    assert texts(bot.wait(seconds=30)) == ["⏰ tea\nThis is late: it was due Tue, Mar 10 at 14:01."]


def test_a_series_sends_one_message_after_a_long_outage(bot, telegram):
    plant(bot, "water", rule="FREQ=HOURLY", hours=1)
    telegram.down = True
    bot.wait(hours=5)
    telegram.down = False
    assert texts(tick(bot, 120)) == ["⏰ water\n4 earlier times were missed."]


def test_a_reminder_cancelled_during_an_outage_is_not_sent_after_it(bot, telegram, cli):
    plant(bot, "tea")
    telegram.down = True
    bot.wait(minutes=1)
    cli("jobs", "cancel", 1)
    telegram.down = False
    assert tick(bot, 120) == []


def test_replies_keep_their_order_through_a_fault(bot, telegram):
    telegram.fail("sendMessage", 502)
    assert bot.say("in 1 hour, tea") is bot.say("in 2 hours, oven") is None
    first, second = texts(bot.wait(seconds=1))
    assert "tea" in first and "oven" in second


def test_retry_after_is_obeyed_across_a_restart(bot, telegram):
    plant(bot, "tea")
    telegram.fail("sendMessage", RetryAfter(45))
    bot.wait(minutes=1)
    assert bot.restart().wait(seconds=44) == []
    assert texts(bot.wait(seconds=1)) == ["⏰ tea"]
    assert len(attempts(bot)) == 2


def test_a_send_that_times_out_is_repeated_by_one_layer_only(bot, telegram, monkeypatch):
    monkeypatch.setattr(Connections, "read_timeout", 1)
    plant(bot.restart(), "tea")
    telegram.fail("sendMessage", HANG)
    assert texts(bot.wait(minutes=1)) == ["⏰ tea"]
    assert texts(tick(bot, 120)) == ["⏰ tea"]


@on_both_databases
@pytest.mark.parametrize(
    ("mishap", "cause"), [("block", "bot was blocked by the user"), ("delete_chat", "Chat not found")]
)
def test_a_chat_out_of_reach_is_seldom_tried_keeps_its_reminders_and_delays_no_other(
    bot, telegram, cli, mishap, cause
):
    plant(bot, "tea", "oven")
    plant(bot, "pill", rule="FREQ=DAILY", hours=1)
    plant(bot, "bins", chat=BO)
    getattr(telegram, mishap)(ADA)
    assert texts(bot.wait(minutes=1), BO) == ["⏰ bins"]
    bot.wait(days=3)

    assert [call.params["chat_id"] for call in attempts(bot)].count(ADA) == 2
    assert [each.status for each in bot.rows()] == ["failed", "paused", "paused", "done"]
    assert cause in cli("jobs", "history", 1).out
    assert [each["text"] for each in cli.jobs("--failed")] == ["tea"]
    failed, paused = alerts(bot)
    assert cause in failed and "`reminderd jobs retry 1`" in failed
    assert cause in paused and "paused its reminders 2, 3." in paused


@pytest.mark.parametrize("telegram_tells", [False, True])
def test_unblocking_brings_what_was_held_back(bot, telegram, telegram_tells):
    bot.say("in 5 minutes, tea")
    bot.say("in 2 days, oven")
    telegram.block(ADA, notify=telegram_tells)
    bot.settle()
    bot.wait(hours=1)
    telegram.unblock(ADA, notify=telegram_tells)
    if not telegram_tells:
        telegram.say("/start")
    assert texts(bot.settle())[-1] == "⏰ tea\nThis is late: it was due Tue, Mar 10 at 14:05."
    assert texts(bot.wait(days=2)) == ["⏰ oven"]


def test_a_rejected_send_fails_visibly_and_retry_sends_it_again(bot, telegram, cli):
    plant(bot, "tea", "oven", "bins")
    telegram.fail("sendMessage", *[Refusal(400, "Bad Request: message is too long")] * 2, chat=ADA)
    assert texts(bot.wait(minutes=1) + tick(bot, 120)) == ["⏰ bins"]
    assert [each["text"] for each in cli.jobs("--failed")] == ["tea", "oven"]
    assert len(alerts(bot)) == 1

    cli("jobs", "retry")
    assert [each.splitlines()[0] for each in texts(bot.settle())] == ["⏰ tea", "⏰ oven"]
    assert cli.jobs("--failed") == []


def test_a_reminder_for_a_closed_topic_goes_to_the_group(bot, telegram, cli):
    bot.say("/remind in 5 minutes, standup", chat=SUPERGROUP, topic=7)
    telegram.close_topic(SUPERGROUP, 7)
    (ring,) = bot.wait(minutes=5)
    assert (ring.chat, ring.topic, ring.text) == (SUPERGROUP, None, "Ada ⏰ standup")
    assert "its topic was closed" in cli("jobs", "history", 1).out


@on_both_databases
@pytest.mark.parametrize("telegram_tells", [False, True])
def test_reminders_follow_a_group_that_becomes_a_supergroup(bot, telegram, telegram_tells):
    bot.say("/remind in 5 minutes, standup", chat=GROUP)
    telegram.migrate(GROUP, SUPERGROUP, notify=telegram_tells)
    bot.say("/remind in 9 minutes, retro", chat=SUPERGROUP)
    assert texts(bot.wait(minutes=9), SUPERGROUP) == ["Ada ⏰ standup", "Ada ⏰ retro"]
    assert [each.external_id for each in bot.rows(Chat)] == [SUPERGROUP]


def test_the_poller_starts_while_telegram_is_down_and_carries_on_when_it_is_back(
    bot, telegram, hasty_poller, caplog
):
    telegram.down, stored = True, []
    with running(bot, bot.poller.run(lambda: stored.append(True))):
        until(bot, lambda: len(telegram.calls) > 5)
        telegram.say("in 5 minutes, tea")
        telegram.down = False
        until(bot, lambda: stored)
    assert "Reminder set: tea" in bot.settle()[0].text
    assert caplog.text.count("poll_failed") == 1


def test_polling_outlasts_each_kind_of_fault(bot, telegram, hasty_poller):
    telegram.fail("getMe", DROP, GARBLE)
    telegram.fail("setMyCommands", 500)
    telegram.fail("getUpdates", 400, 403, 404, 500, DROP, GARBLE, RetryAfter(0))
    telegram.say("in 5 minutes, tea")
    with running(bot, bot.poller.run(lambda: None)) as (polling,):
        until(bot, lambda: polling.done() or not telegram.updates)
        assert not polling.done()
    assert "Reminder set: tea" in bot.settle()[0].text


def test_a_poll_that_hangs_is_given_up_and_holds_no_reminder_back(
    bot, telegram, hasty_poller, monkeypatch, caplog
):
    monkeypatch.setattr(poller, "POLL_SECONDS", 0)
    monkeypatch.setattr(poller, "GRACE_SECONDS", 0.3)
    plant(bot, "tea")
    telegram.fail("getUpdates", *[HANG] * 3)
    with running(bot, bot.poller.run(lambda: None)):
        until(bot, lambda: attempts(bot, "getUpdates"))
        assert texts(bot.wait(minutes=1)) == ["⏰ tea"]
        until(bot, lambda: bot.poller.answered_at)
    assert "the poll hung" in caplog.text


def test_the_owner_hears_once_of_a_second_poller(bot, telegram, hasty_poller):
    telegram.fail("getUpdates", *[409] * 10)
    with running(bot, bot.poller.run(lambda: None)):
        until(bot, lambda: len(attempts(bot, "getUpdates")) > 10)
    (alert,) = bot.settle()
    assert "Another program polls with this token" in alert.text


def test_conflicts_that_are_hours_apart_are_no_incident(bot, telegram, hasty_poller, monkeypatch, caplog):
    monkeypatch.setattr(poller, "POLL_SECONDS", 0)
    with running(bot, bot.poller.run(lambda: None)):
        for count in range(1, 5):
            telegram.fail("getUpdates", 409)
            until(bot, lambda count=count: caplog.text.count("Another program polls") == count)
            bot.clock.now += timedelta(hours=20)
            until(bot, lambda: bot.poller.heard_at == bot.clock.now)
    assert bot.settle() == []


def test_a_token_revoked_while_running_is_logged_and_loses_nothing(bot, telegram, hasty_poller, caplog):
    bot.say("in 5 minutes, tea")
    token, telegram.token = telegram.token, "7000000001:another"
    with running(bot, bot.poller.run(lambda: None)):
        until(bot, lambda: "Telegram now rejects TELEGRAM_BOT_TOKEN" in caplog.text)
    assert bot.wait(minutes=5) == []
    telegram.token = token
    assert texts(bot.wait(seconds=1)) == ["⏰ tea"]


@pytest.mark.parametrize("first_id", [3, 500])
def test_update_ids_that_start_again_after_an_idle_week_are_read(bot, telegram, first_id):
    bot.say("in 9 days, tea")
    bot.wait(days=8)
    telegram._update_ids = itertools.count(first_id)
    assert "Reminder set: oven" in bot.say("in 5 minutes, oven").text


def test_a_stranger_who_keeps_writing_is_answered_once(bot, telegram, caplog):
    caplog.set_level(logging.INFO, "reminderd")
    for _ in range(5):
        bot.say("hello", STRANGER)
    assert texts(telegram.sent, STRANGER) == [
        f"This bot is private. To be let in, give its owner your id: {STRANGER}"
    ]
    assert f"stranger user_id={STRANGER}" in caplog.text


@pytest.mark.parametrize(("exempt", "proxied"), [("", 1), ("127.0.0.1", 0)])
def test_the_usual_proxy_variables_are_obeyed(bot, telegram, monkeypatch, exempt, proxied):
    with Listener() as proxy:
        proxy.statuses = [502]
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", exempt)
        plant(bot, "tea")
        sent = bot.restart().jump(minutes=1)
    assert [path for path, _ in proxy.requests] == [
        f"{telegram.url}/bot{telegram.token}/sendMessage"
    ] * proxied
    assert len(sent) == 1 - proxied


def test_half_an_emoji_does_not_block_a_chat(bot):
    bot.say("hello")
    with bot.database.writing() as session:
        outbox.queue(session, 1, OutboxKind.SAY, payload={"message": Message("tea \ud83d").to_json()})
    assert texts(bot.settle()) == ["tea ?"]
