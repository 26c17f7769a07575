"""What one message or ring asks of the database, up to the record of its send."""

import asyncio
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import pytest
from sqlalchemy import event

from tests.durability.mishaps import plant


@dataclass
class Cost:
    statements: int = 0
    transactions: int = 0
    synced: int = 0  # The transactions that wrote, and so wait for the disk.


@pytest.fixture(autouse=True)
def _a_known_chat(bot):
    bot.say("/help")


@contextmanager
def counted(bot):
    """Yields the cost of the block. The sweep that ends each of the bot's actions is left out."""
    cost, verbs = Cost(), []

    def note(connection, cursor, statement, *rest):
        verbs.append(statement.split()[0])

    def commit(connection):
        cost.statements += len(verbs)
        cost.transactions += 1
        cost.synced += bool({"INSERT", "UPDATE", "DELETE"} & set(verbs))
        verbs.clear()

    event.listen(bot.database._connection, "before_cursor_execute", note)
    event.listen(bot.database._connection, "commit", commit)
    bot.engine.timers.sweep = lambda: None
    yield cost
    del bot.engine.timers.sweep
    event.remove(bot.database._connection, "before_cursor_execute", note)
    event.remove(bot.database._connection, "commit", commit)


def assert_within(cost, statements, transactions):
    assert cost.statements <= statements
    assert cost.transactions <= transactions
    # The message is stored, its attempt is counted, it is answered, and the send is recorded.
    assert cost.synced == 4


def test_a_plain_request_takes_few_statements_and_four_synced_transactions(bot):
    with counted(bot) as cost:
        assert "Reminder set: stretch" in bot.say("remind me in 10 minutes to stretch").text
    assert_within(cost, statements=63, transactions=10)


def test_so_does_a_press_on_done(bot):
    plant(bot, "pill")
    (ring,) = bot.wait(minutes=1)
    with counted(bot) as cost:
        assert "Done" in bot.press(ring, "Done")
    assert_within(cost, statements=61, transactions=11)


@pytest.mark.parametrize("count", [1, 40])
def test_a_list_takes_no_more_statements_for_more_reminders(bot, count):
    plant(bot, *(f"chore {number}" for number in range(count)), rule="FREQ=DAILY", hours=1)
    with counted(bot) as cost:
        assert "chore 0" in bot.say("/list").text
    assert_within(cost, statements=43, transactions=10)


@pytest.mark.parametrize(("text", "statements"), [("tea", 27), ("pill", 32)])
def test_a_ring_takes_few_transactions_and_two_of_them_are_synced(bot, text, statements):
    plant(bot, text)
    bot.clock.now = bot.engine._last_look = bot.clock.now + timedelta(minutes=1)
    with counted(bot) as cost:
        bot.engine._firing.set()  # As its timer does.
        bot.settle()
    assert bot.telegram.sent[-1].text == f"⏰ {text}"
    assert cost.statements <= statements
    assert cost.transactions <= 7
    assert cost.synced == 2


def test_a_round_takes_few_more_statements_than_one_dose(bot):
    plant(bot, "ramipril 5mg", "amlodipine 5mg", "aspirin 75mg", rule="FREQ=DAILY")
    bot.clock.now = bot.engine._last_look = bot.clock.now + timedelta(minutes=1)
    with counted(bot) as cost:
        bot.engine._firing.set()
        bot.settle()
    assert bot.telegram.sent[-1].text.startswith("⏰ 3 medicines")
    assert cost.statements <= 39
    assert cost.synced == 2


def test_a_ring_is_edited_without_waiting_for_the_answer_to_its_press(bot, telegram, monkeypatch):
    plant(bot, "pill")
    (ring,) = bot.wait(minutes=1)
    shown = []

    async def answer_slowly(press, toast):
        async with asyncio.timeout(20):
            while "Done" not in ring.text:
                await asyncio.sleep(0.005)
        shown.append(ring.text)

    monkeypatch.setattr(bot.engine._conversation, "answer_press", answer_slowly)
    telegram.press(ring, "Done")
    bot.settle()
    assert shown == [ring.text]
