"""A user's other way to be told, through Apprise."""

import json
import sys

import pytest

from reminderd.store.tables import Outgoing
from tests.durability.mishaps import Listener, plant, sql, texts, tick
from tests.fakes.telegram import RetryAfter
from tests.harness import ADA, BO


@pytest.fixture
def service(bot, cli):
    with Listener() as listener:
        cli("users", "fallback", ADA, stdin=f"{listener.url.replace('http', 'json')}/secret-topic\n")
        yield listener


def notices(service):
    return [json.loads(body)["message"] for _, body in service.requests]


def test_it_is_used_once_when_telegram_has_failed_for_five_minutes(bot, telegram, service):
    plant(bot, "pill <b> & 💊")
    plant(bot, "someone else's", chat=BO)
    telegram.down = True
    bot.wait(minutes=1)
    tick(bot, 270)
    assert notices(service) == []
    tick(bot, 30)
    assert notices(service) == ["⏰ pill <b> & 💊\nThis is late: it was due Tue, Mar 10 at 14:01."]

    tick(bot.restart(), 120)
    telegram.down = False
    assert len(texts(tick(bot, 60))) == len(service.requests) == 1


def test_a_round_goes_there_in_one_notice_and_rings_once_telegram_is_back(bot, telegram, service):
    plant(bot, "iron 5mg", "zinc 25mg")
    telegram.fail("sendMessage", RetryAfter(600))
    bot.wait(minutes=1)
    assert notices(service) == ["⏰ 2 medicines\n💊 iron 5mg\n💊 zinc 25mg"]
    (ring,) = texts(bot.wait(minutes=11))
    assert ring.startswith(notices(service)[0]) and len(service.requests) == 1


def test_what_falls_due_later_in_the_outage_does_not_wait_another_five_minutes(bot, telegram, service):
    plant(bot, "tea")
    plant(bot, "pill", minutes=7)
    telegram.down = True
    tick(bot, 7 * 60 + 30)
    assert notices(service)[1:] == ["⏰ pill"]


def test_it_is_used_at_once_when_telegram_asks_for_a_long_wait(bot, telegram, service):
    plant(bot, "pill")
    telegram.fail("sendMessage", RetryAfter(3600))
    bot.wait(minutes=1)
    assert notices(service) == ["⏰ pill"]


def test_it_is_used_at_once_when_the_bot_is_blocked(bot, telegram, service):
    plant(bot, "pill")
    telegram.block(ADA)
    bot.wait(minutes=1)
    assert notices(service) == ["⏰ pill"]


def test_it_is_used_when_nags_run_out_and_not_when_one_is_answered(bot, service):
    bot.say("in 5 minutes, pill, nag me every 10 minutes")
    bot.say("in 6 minutes, tea, nag me every 10 minutes")
    bot.press(bot.wait(minutes=6)[1], "Done")
    bot.wait(hours=3)
    assert [each.splitlines()[0] for each in notices(service)] == ["⏰ pill"]


def test_a_fallback_that_fails_is_retried_across_a_restart(bot, telegram, service):
    plant(bot, "pill")
    telegram.block(ADA)
    service.statuses = [500, 503]
    bot.wait(minutes=1)
    tick(bot.restart(), 150)
    assert len(service.requests) == 3


def test_a_fallback_that_keeps_failing_is_given_up_after_a_day(bot, telegram, service, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "apprise", None)
    plant(bot, "pill")
    telegram.block(ADA)
    bot.wait(hours=23)
    assert "the apprise extra is not installed" in caplog.text
    assert [each.kind for each in bot.rows(Outgoing) if not each.sent_at] == ["fallback", "probe"]
    bot.wait(hours=2)
    assert [each.kind for each in bot.rows(Outgoing) if not each.sent_at] == ["probe"]


def test_an_earlier_failure_does_not_use_up_a_later_fallbacks_patience(bot, telegram, service):
    sql(bot, "UPDATE chats SET failing_since = '2026-03-01 00:00:00.000000' WHERE channel = 'apprise'")
    plant(bot, "pill")
    service.statuses = [500]
    telegram.block(ADA)
    tick(bot, 120)
    assert len(notices(service)) == 2
