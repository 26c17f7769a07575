"""Telegram's rate limits, and fairness between chats."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise

import pytest

from reminderd.delivery import sender
from reminderd.delivery.pacing import Pacer
from reminderd.dialogue.transaction import TurnTransaction
from reminderd.store.tables import Chat
from tests.durability.mishaps import plant, texts
from tests.fakes.telegram import RetryAfter
from tests.harness import ADA, BO, GROUP, OWNER


def send_times(pacer, external_ids, seconds):
    """When a sender with endless work for these chats sends, if it sleeps as the pacer says."""
    chats, now, times = [Chat(id=each, external_id=each) for each in external_ids], 1000.0, []
    while now < 1000 + seconds:
        resting = pacer.chats_in_gap(now)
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
    assert (pacer.allowance(0, 32), pacer.chats_in_gap(0)) == (32, set())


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


def test_a_crowd_of_turns_holds_up_firing_and_delivery_by_one_transaction_at_most(bot):
    bot.say("hello")
    transaction, order = TurnTransaction(bot.database, bot.settings, turn_id=1), []

    async def crowd():
        turns = [transaction.act(lambda actor: order.append("turn")) for _ in range(20)]
        await asyncio.gather(*turns, bot.database.write(lambda session: order.append("delivery")))

    class LaterExecutor(ThreadPoolExecutor):
        """Starts no work until the loop has come round, so that each transaction must be waited for."""

        def submit(self, work, *arguments):
            future = Future()
            asyncio.get_running_loop().call_soon(lambda: future.set_result(work(*arguments)))
            return future

    bot.database._thread = LaterExecutor()
    bot.run(crowd())
    assert order.index("delivery") <= 1


def test_an_agenda_at_midnight_is_the_new_days(bot):
    bot.say("/settings agenda 00:00")
    assert bot.jump("2026-03-10 23:59:59.95") == []
    (agenda,) = bot.wait(milliseconds=50)
    assert agenda.text.startswith("Wed, Mar 11")


def test_drafts_get_half_the_rate_at_most_and_nothing_in_a_burst():
    pacer = Pacer(30)
    assert 10 <= sum(pacer.take_spare_slot(1000 + step / 1000) for step in range(1000)) <= 15
    for number in range(5):
        pacer.book(Chat(id=number, external_id=number), 2000)
    assert not pacer.take_spare_slot(2000.05)


def test_an_overdue_ring_goes_before_its_chats_queued_replies(bot, telegram):
    plant(bot, "pills", chat=GROUP, seconds=1)
    telegram.fail("sendMessage", RetryAfter(5))
    for _ in range(30):
        telegram.say("/today", chat=GROUP)
    bot.settle()
    ring, *replies = texts(bot.wait(seconds=5), GROUP)
    assert ring.endswith("⏰ pills") and len(replies) == 30


def test_overdue_rings_and_the_replies_of_other_chats_take_turns(bot, telegram, monkeypatch):
    monkeypatch.setattr(sender, "IN_FLIGHT", 1)
    bot.restart(allowed_users=("*",))
    telegram.fail("sendMessage", *[RetryAfter(5)] * 10)
    for number in range(5):
        plant(bot, "pills", chat=2000 + number, seconds=1)
        telegram.say("/today", 3000 + number)
    bot.jump(seconds=1)
    are_rings = [message.chat < 3000 for message in bot.wait(seconds=5)]
    assert are_rings in ([True, False] * 5, [False, True] * 5)


def test_an_edit_waits_for_rings_but_its_toast_and_a_receipt_do_not(bot, telegram, monkeypatch):
    monkeypatch.setattr(sender, "IN_FLIGHT", 1)
    plant(bot, "pills", seconds=1)
    (ring,) = bot.wait(seconds=1)
    telegram.fail("editMessageText", RetryAfter(5))
    telegram.fail("sendMessage", RetryAfter(5), RetryAfter(5))
    assert "Done" in bot.press(ring, "Done")
    plant(bot, "tea", "toast", chat=BO, seconds=4)
    bot.jump(seconds=4)
    bot.say("/today", OWNER)
    already = len(telegram.calls)
    bot.jump(seconds=5)
    sends = [(call.method, call.params.get("chat_id")) for call in telegram.calls[already:]]
    assert sorted(sends[:3]) == [("sendMessage", OWNER), ("sendMessage", BO), ("sendMessage", BO)]
    assert sends[3:] == [("editMessageText", ADA)]


def test_a_ring_is_edited_during_a_hold(bot):
    plant(bot, "pills", seconds=1)
    (ring,) = bot.wait(seconds=1)
    assert "Undo" in bot.say("hold everything for 2 hours").buttons
    bot.press(ring, "Done")
    assert "✅" in ring.text


def test_strangers_are_answered_last(bot, telegram, monkeypatch):
    monkeypatch.setattr(sender, "IN_FLIGHT", 1)
    plant(bot, "pills", "tea", seconds=1)
    telegram.fail("sendMessage", RetryAfter(5))
    bot.jump(seconds=1)
    for stranger in (5001, 5002):
        telegram.say("hello", stranger)
    assert [message.chat for message in bot.jump(seconds=5)] == [ADA, ADA, 5001, 5002]


def test_all_strangers_together_are_paced_as_one_chat(bot, telegram, monkeypatch):
    monkeypatch.setattr("reminderd.delivery.pacing.CHAT_GAP", 3600)
    for stranger in range(5001, 5100):
        telegram.say("hello", stranger)
    telegram.say("/list")
    assert {message.chat for message in bot.restart(send_rate=30).settle()} == {ADA, 5001}
