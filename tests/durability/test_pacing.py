"""Telegram's rate limits, and fairness between chats."""

import asyncio
from itertools import pairwise
from types import SimpleNamespace

import pytest

from reminderd.assistant.transaction import TurnTransaction
from reminderd.delivery import sender
from reminderd.delivery.pacing import Pacer
from reminderd.store.tables import Chat
from tests.durability.mishaps import plant, texts
from tests.harness import ADA, BO, GROUP


def send_times(pacer, external_ids, seconds):
    """When a sender with endless work for these chats sends, if it sleeps as the pacer says."""
    chats, now, times = [Chat(id=each, external_id=each) for each in external_ids], 1000.0, []
    while now < 1000 + seconds:
        resting = pacer.resting_chats(now)
        ready = [chat for chat in chats if chat.id not in resting]
        for chat in ready[: pacer.allowance(now, 32)]:
            times.append(pacer.book(chat, now))
        now = (pacer.next_opening(now) or now) + 1e-6
    return times


def test_the_overall_rate_is_reached_and_not_passed():
    times = send_times(Pacer(30), range(1, 200), seconds=20)
    assert 600 <= len(times) <= 608
    assert max(sum(start <= each < start + 0.999 for each in times) for start in times) == 30


@pytest.mark.parametrize(("chat", "gap"), [(ADA, 1), (GROUP, 3)])
def test_a_chat_gets_a_message_a_second_and_a_group_twenty_a_minute(chat, gap):
    times = send_times(Pacer(30), [chat], seconds=60)
    assert {round(later - earlier, 2) for earlier, later in pairwise(times)} == {gap}


def test_a_rate_of_zero_turns_all_pacing_off():
    pacer = Pacer(0)
    assert pacer.book(Chat(id=1, external_id=GROUP), 5) == 5
    assert (pacer.allowance(0, 32), pacer.resting_chats(0)) == (32, set())


def test_a_chat_with_a_long_backlog_is_paced_and_delays_no_other(bot, monkeypatch):
    monkeypatch.setattr("reminderd.delivery.pacing.CHAT_GAP", 3600)
    plant(bot, *(f"chore {number}" for number in range(300)), seconds=59)
    plant(bot, "pill", chat=BO)
    sent = bot.restart(send_rate=30).jump(minutes=1)
    assert (texts(sent, ADA), texts(sent, BO)) == (["⏰ chore 0"], ["⏰ pill"])


def test_a_reply_does_not_queue_behind_a_burst(bot, telegram):
    plant(bot, *(f"chore {number}" for number in range(20)))
    telegram.fail("sendMessage", 502)
    bot.wait(minutes=1)
    telegram.say("in 1 hour, tea")
    reply, *rings = texts(bot.wait(seconds=1))
    assert "Reminder set: tea" in reply
    assert rings == [f"⏰ chore {number}" for number in range(20)]


def test_a_crowd_of_turns_holds_up_firing_and_delivery_by_one_step_at_most(bot):
    bot.say("hello")
    transaction, order = TurnTransaction(bot.database, bot.settings, turn_id=1), []

    async def crowd():
        turns = [transaction.act(lambda actor: order.append("turn")) for _ in range(20)]
        await asyncio.gather(*turns, bot.database.write(lambda session: order.append("delivery")))

    bot.run(crowd())
    assert order.index("delivery") == 1


@pytest.mark.parametrize(("early", "waits"), [(0.2, []), (0.1, [0.1]), (0, [0]), (-5, [0])])
def test_a_ring_is_made_ready_just_before_its_time_and_waits_for_it(bot, monkeypatch, early, waits):
    waited = []

    async def sleep(seconds):
        waited.append(seconds)

    plant(bot, "pill", seconds=10)
    monkeypatch.setattr(sender, "time", SimpleNamespace(monotonic=lambda: 1000.0))
    monkeypatch.setattr(sender, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": sleep}))
    assert texts(bot.jump(seconds=10 - early)) == ["⏰ pill"] * len(waits)
    assert waited == pytest.approx(waits)


def test_an_agenda_that_is_made_ready_before_midnight_is_the_new_days(bot):
    bot.say("/settings agenda 00:00")
    (agenda,) = bot.jump("2026-03-10 23:59:59.95")
    assert agenda.text.startswith("Wed, Mar 11")
