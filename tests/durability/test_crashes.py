"""A crash on either side of every commit, and input that breaks the code that reads it."""

from datetime import timedelta
from itertools import count

import pytest

from reminderd.channels.telegram import updates
from reminderd.delivery.sender import IN_FLIGHT
from reminderd.readers import reading
from reminderd.store.tables import Occurrence, Turn
from tests.durability.mishaps import Crash, alerts, crash, plant, texts
from tests.fakes.claude import Reply, call
from tests.harness import ADA, BO, on_both_databases

either_side_of_the_commit = pytest.mark.parametrize("committed", [False, True])


def crash_points(bot, committed, prepare):
    """Yields all that was sent, for a crash at each write in turn."""
    for steps in count(1):
        prepare(f"parcel p{steps}")
        already = len(bot.telegram.sent)
        if not crash(bot, steps, committed):
            assert steps > 2
            return
        bot.settle()
        yield f"parcel p{steps}", texts(bot.telegram.sent[already:])


def assert_only_a_send_in_flight_repeats(counts, committed):
    """There is one moment for that: after the send, and before its result is committed."""
    assert sorted(counts) == [1] * (len(counts) - 1) + [1 if committed else 2]


@on_both_databases
@either_side_of_the_commit
def test_a_request_has_one_effect_and_a_receipt(bot, telegram, committed):
    counts = []
    for words, sent in crash_points(bot, committed, lambda words: telegram.say(f"in 2 hours, {words}")):
        assert [each.text for each in bot.rows()].count(words) == 1
        assert all(f"Reminder set: {words}\n" in each for each in sent)
        counts.append(len(sent))
    assert_only_a_send_in_flight_repeats(counts, committed)


@either_side_of_the_commit
@pytest.mark.slow
def test_a_request_has_one_effect_whichever_of_claudes_tool_calls_was_last(bot, telegram, claude, committed):
    def ask(words):
        def respond(request):
            if not request.tool_results:
                return call("set_reminder", content=f"{words} out", timestamp="2026-03-10T16:00")
            if f"{words} out" in request.tool_results[0]["text"]:
                return call("set_reminder", content=f"{words} back", timestamp="2026-03-10T18:00")
            return Reply("Both noted.")

        claude.respond = respond
        telegram.say(f"{words} goes out at 4pm and comes back at 6pm")

    for words, sent in crash_points(bot.with_claude(), committed, ask):
        stored = [each for each in bot.due() if each[0].startswith(f"{words} ")]
        assert stored == [(f"{words} out", "2026-03-10 16:00"), (f"{words} back", "2026-03-10 18:00")]
        assert len(set(sent)) == 1
        assert f"{words} out" in sent[0] and f"{words} back" in sent[0]


@on_both_databases
@either_side_of_the_commit
def test_an_occurrence_is_sent_and_its_series_advances_once(bot, committed):
    def fall_due(words):
        plant(bot, words, rule="FREQ=DAILY", seconds=1)
        bot.clock.now = bot.rows()[-1].due_at

    counts = []
    for words, sent in crash_points(bot, committed, fall_due):
        assert set(sent) == {f"⏰ {words}"}
        assert bot.due()[-1] == (words, "2026-03-11 14:00")
        counts.append(len(sent))
    assert_only_a_send_in_flight_repeats(counts, committed)


@either_side_of_the_commit
def test_a_round_is_never_split_and_repeats_only_whole_even_in_batches_of_one(bot, committed, batches_of_one):
    def fall_due(words):
        plant(bot, *(f"{name}{words[-2:]} 5mg" for name in ("iron", "zinc", "folate")), seconds=1)
        bot.clock.now = bot.rows()[-1].due_at

    counts = []
    for words, sent in crash_points(bot, committed, fall_due):
        assert set(sent) == {
            "⏰ 3 medicines\n💊 iron{0} 5mg\n💊 zinc{0} 5mg\n💊 folate{0} 5mg".format(words[-2:])
        }
        counts.append(len(sent))
        ring = bot.telegram.sent[-len(sent)]  # Of two copies, the one whose send is not on record.
        bot.press(ring, f"zinc{words[-2:]}")
        bot.press(ring, "All taken")
        assert ring.text.count("5mg") == 3 and {row.state for row in bot.rows(Occurrence)} == {"done"}
    assert_only_a_send_in_flight_repeats(counts, committed)


@either_side_of_the_commit
def test_nor_is_a_carers_alert_of_a_round(bot, ada, bo, committed, batches_of_one):
    for name in ("iron", "zinc", "folate"):
        ada.say(f"{name} 5mg every day at 3pm, tell Bo if I miss it")
    for steps in count(1):
        bot.wait(f"2026-03-{9 + steps} 15:59")
        bot.clock.now = bot.engine._last_look = bot.clock.now + timedelta(minutes=1)
        already, has_crashed = len(bo.inbox), crash(bot, steps, committed)
        bot.settle()
        (alert,) = set(texts(bo.inbox[already:], BO))
        assert alert.count("5mg") == 3
        if not has_crashed:
            assert steps > 2
            break


def test_a_crash_in_a_burst_loses_none_and_repeats_only_those_in_flight(bot, telegram):
    chats = range(2000, 2120)
    for chat in chats:
        plant(bot, "tea", chat=chat)
    bot.clock.now = bot.rows()[0].due_at
    while bot.run(bot.engine._fire()):  # How many batches that takes depends on the processor.
        pass
    assert crash(bot, 4)
    assert 0 < len(telegram.sent) < len(chats)
    bot.settle()
    assert {each.chat for each in telegram.sent} == set(chats)
    assert len(telegram.sent) <= len(chats) + IN_FLIGHT


def test_an_update_is_not_confirmed_until_it_is_stored(bot, telegram):
    telegram.say("in 5 minutes, tea")
    assert crash(bot, 1)
    assert (len(telegram.updates), bot.rows(Turn)) == (1, [])


def test_a_message_that_keeps_crashing_the_daemon_is_set_aside_with_an_apology(bot, telegram):
    telegram.say("in 5 minutes, tea")
    bot.run(bot.poller.poll(0))
    bot.run(bot.poller.poll(0))
    for _ in range(4):
        assert crash(bot, 3)  # After the look at the clock and the start of the turn.
    telegram.say("in 9 minutes, oven")
    apology, receipt = texts(bot.settle())
    assert "set it aside" in apology and "Reminder set: oven" in receipt
    assert bot.due() == [("oven", "2026-03-10 14:09")]


def test_a_message_that_kills_the_process_takes_no_other_chats_message_with_it(bot, telegram, monkeypatch):
    read, killed = reading.read_or_ask, set()

    def deadly(actor):
        if "tea" in actor.this_turn.text or bot.database in killed:
            killed.add(bot.database)
            raise Crash
        return read(actor)

    monkeypatch.setattr(reading, "read_or_ask", deadly)
    telegram.say("in 5 minutes, tea", ADA)
    telegram.say("in 9 minutes, oven", BO)
    for _ in range(4):
        crash(bot, 100)
    monkeypatch.undo()
    bot.settle()
    assert "set it aside" in texts(telegram.sent, ADA)[0]
    assert bot.due() == [("oven", "2026-03-10 14:09")]


def test_a_message_that_meets_a_bug_does_not_block_its_chat(bot, telegram, monkeypatch):
    read = reading.read_or_ask
    monkeypatch.setattr(
        reading, "read_or_ask", lambda actor: read(actor) if "oven" in actor.this_turn.text else 1 / 0
    )
    telegram.say("in 5 minutes, tea")
    telegram.say("in 9 minutes, oven")
    apology, receipt = texts(bot.settle())
    assert "set it aside" in apology and "Reminder set: oven" in receipt


def test_an_update_that_cannot_be_parsed_does_not_hold_up_the_next(bot, telegram, caplog):
    telegram.push(message={"message_id": 1, "date": "never"})
    assert "Reminder set: tea" in bot.say("in 5 minutes, tea").text
    assert "unreadable_update id=500" in caplog.text


def test_an_update_that_cannot_be_stored_is_reported_and_does_not_hold_up_the_next(
    bot, telegram, monkeypatch
):
    read = updates.UpdateConverter.read
    monkeypatch.setattr(
        updates.UpdateConverter,
        "read",
        lambda self, update, now: 1 / 0 if update.effective_user.id == BO else read(self, update, now),
    )
    telegram.say("in 5 minutes, oven", BO)
    telegram.say("in 6 minutes, oven", BO)
    assert "Reminder set: tea" in bot.say("in 5 minutes, tea", ADA).text
    assert not telegram.updates
    assert alerts(bot) == [f"⚠️ A message in chat {BO} could not be stored (ZeroDivisionError)."]
    assert "could not read" in texts(telegram.sent, BO)[0]
