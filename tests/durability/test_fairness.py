"""Long work goes in batches. Others ring in between, and it is still all or nothing."""

import asyncio
import threading
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from sqlalchemy.exc import OperationalError

from reminderd.actions.pauses import SkipRange
from reminderd.core import consent, planning, replay, series
from reminderd.core.intents import MOST_REHEARSED
from reminderd.delivery import firing
from reminderd.service.engine import Timers
from reminderd.store import erasing, transactions
from reminderd.store.tables import Occurrence, Outgoing, Reminder, User
from reminderd.views import lists
from tests.durability.mishaps import Crash, alerts, plant, sql, texts
from tests.fakes.claude import call
from tests.fakes.telegram import Refusal
from tests.harness import ADA, BO, GROUP, at, on_both_databases

CHORES = [f"chore {number}" for number in range(6)]

pytestmark = pytest.mark.usefixtures("batches_of_one")


@pytest.fixture
def busy(bot):
    """Ada has some dailies at 15:00."""
    bot.say("/timezone New York")
    plant(bot, *CHORES, rule="FREQ=DAILY", hours=1)
    return bot


def state(bot):
    return [(row.text, row.status, row.due_at, row.timezone, row.overrides) for row in bot.rows()]


def at_call(monkeypatch, owner, name, number, action):
    """Runs the action just before that call of a function."""
    original, calls = getattr(owner, name), count(1)

    def watched(*arguments, **options):
        if next(calls) == number:
            action()
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, watched)


def moving_the_clock(bot, **duration):
    def move():
        bot.clock.now += timedelta(**duration)
        bot.engine.timers.sweep()

    return move


async def running_loop():
    return asyncio.get_running_loop()


def raising(error):
    def fail():
        raise error

    return fail


@on_both_databases
@pytest.mark.parametrize("words", ["cancel everything next month", "/timezone Denver"])
def test_another_user_rings_while_long_work_is_under_way(busy, monkeypatch, words):
    plant(busy, "pills", chat=BO, seconds=1)
    at_call(monkeypatch, planning, "catch_up", 1, moving_the_clock(busy, seconds=1))
    busy.say(words)
    ring, receipt = busy.rows(Outgoing)[-2:]
    assert (ring.kind, receipt.kind) == ("ring", "say")
    assert texts(busy.telegram.sent, BO) == ["⏰ pills"]


@pytest.mark.parametrize("check", ["_is_within_reach", "_check_carers_right"])
def test_another_user_rings_while_the_right_to_a_long_undo_is_checked(busy, monkeypatch, check):
    busy.say("/timezone Tokyo")
    plant(busy, "pills", chat=BO, seconds=1)
    order = []
    at_call(monkeypatch, consent, check, 1, moving_the_clock(busy, seconds=1))
    at_call(monkeypatch, series, "catch_up", 1, lambda: order.append("ring"))
    at_call(monkeypatch, replay, "revert", 1, lambda: order.append("undo"))
    assert "Undone" in busy.say("/undo").text
    assert order == ["ring", "undo"]


def test_another_user_is_answered_while_long_work_is_under_way(busy, telegram):
    telegram.say("cancel everything next month")
    telegram.say("/help", BO)
    assert [message.chat for message in busy.settle()] == [BO, ADA]


def test_a_reminder_that_rang_between_two_batches_does_not_ring_again(busy, monkeypatch):
    busy.wait("2026-03-10 14:59:59")
    at_call(monkeypatch, planning, "change", 1, moving_the_clock(busy, seconds=1))
    busy.say("/timezone Chicago")
    busy.wait("2026-03-10 23:00")
    assert sorted(row.reminder_id for row in busy.rows(Occurrence)) == [1, 2, 3, 4, 5, 6]
    assert sum(text.startswith("⏰") for text in texts(busy.telegram.sent)) == len(CHORES)


@on_both_databases
def test_a_refusal_in_a_late_batch_takes_back_the_earlier_ones(busy):
    full = ", ".join(
        ['{"start": "2027-01-01T00:00:00", "end": "2027-01-02T00:00:00", "silence": "skip"}'] * 50
    )
    sql(busy, f"UPDATE reminders SET overrides = '[{full}]' WHERE id = 6".replace(":", r"\:"))
    before = state(busy)
    reply = busy.say("cancel everything next month")
    assert (reply.text, reply.buttons) == ("A reminder can have up to 50 skips and pauses ahead.", {})
    assert state(busy) == before


def test_a_tool_that_fails_in_a_late_batch_leaves_what_earlier_calls_did(busy, claude, monkeypatch):
    at_call(monkeypatch, planning, "change", 4, raising(RuntimeError()))
    before = state(busy)
    claude.script(
        call("set_reminder", content="oven", timestamp="2026-03-10T18:00"),
        call("change_setting", name="timezone", value="Tokyo"),
        "Sorry.",
    )
    receipt = busy.with_claude().say("oven at six, and I have moved far east")
    assert "The tool failed" in claude.requests[-1].tool_results[0]["text"]
    assert state(busy)[:-1] == before
    assert "oven" in receipt.text and "chore" not in receipt.text


def test_a_crash_between_batches_leaves_one_effect_and_one_receipt(busy, monkeypatch):
    at_call(monkeypatch, SkipRange, "change", 4, raising(Crash()))
    with pytest.raises(BaseExceptionGroup):
        busy.say("cancel everything next month")
    assert [len(row.overrides) for row in busy.rows()] == [1, 1, 1, 0, 0, 0]
    (receipt,) = busy.restart().settle()
    assert [len(row.overrides) for row in busy.rows()] == [1] * len(CHORES)
    busy.press(receipt, "Undo")
    assert not any(row.overrides for row in busy.rows())


def test_a_full_disk_between_batches_leaves_one_effect(busy, monkeypatch):
    at_call(monkeypatch, SkipRange, "change", 4, raising(OperationalError("", (), OSError("full"))))
    busy.say("cancel everything next month")
    assert [len(row.overrides) for row in busy.rows()] == [1] * len(CHORES)


def test_a_choice_survives_a_crash_between_its_batches(busy, monkeypatch):
    receipt = busy.say("/timezone Tokyo")
    at_call(monkeypatch, planning, "change", 4, raising(Crash()))
    with pytest.raises(BaseExceptionGroup):
        busy.press(receipt, "Keep them on America/New_York time")
    busy.restart().settle()
    assert {row.timezone for row in busy.rows()} == {"America/New_York"}


def test_another_user_rings_while_a_trip_begins(busy, monkeypatch):
    busy.say("I'm in Chicago from March 11 to March 13")
    plant(busy, "pills", chat=BO, hours=10, seconds=1)
    at_call(monkeypatch, planning, "change", 1, moving_the_clock(busy, seconds=1))
    busy.wait("2026-03-11 00:00")
    assert [row.kind for row in busy.rows(Outgoing)[-2:]] == ["ring", "say"]


def test_a_trip_that_a_crash_cuts_short_is_finished_with_one_note(busy, monkeypatch):
    busy.say("I'm in Chicago from March 11 to March 13")
    at_call(monkeypatch, planning, "change", 4, raising(Crash()))
    with pytest.raises(BaseExceptionGroup):
        busy.wait("2026-03-11 00:00")
    assert len(busy.restart().settle()) == 1
    assert {row.due_at for row in busy.rows()} == {at("2026-03-11 16:00")}
    busy.wait("2026-03-14 09:00")
    assert {row.timezone for row in busy.rows()} == {"America/New_York"} == {busy.rows(User)[-1].zone}


def test_a_damaged_routine_does_not_stop_the_others_from_travelling(busy):
    busy.say("I'm in Chicago from March 11 to March 13")
    busy.wait("2026-03-10 23:00")
    sql(busy, "UPDATE reminders SET anchor = 'never' WHERE id = 3")
    busy.wait("2026-03-11 00:00")
    assert [row.id for row in busy.rows() if row.timezone != "America/Chicago"] == [3]
    assert "Reminder 3 cannot be read" in alerts(busy)[-1]


def test_calling_off_a_trip_that_has_begun_can_be_undone(busy):
    busy.say("I'm in Chicago from March 11 to March 13")
    busy.wait("2026-03-11 09:00")
    busy.press(busy.say("cancel my trip"), "Undo")
    assert {row.timezone for row in busy.rows()} == {"America/Chicago"}
    assert "Chicago" in busy.say("/list").text


def test_a_preview_counts_every_reminder_though_it_rehearses_a_few(bot, claude):
    bot.say("/timezone New York")
    plant(bot, *(f"chore {number}" for number in range(MOST_REHEARSED + 15)), rule="FREQ=DAILY", hours=1)
    claude.script(call("change_setting", name="timezone", value="Tokyo"), "Please confirm.")
    asked = bot.with_claude().say("see to this", photo=b"\xff\xd8")
    assert "…and 20 more reminders." in asked.text
    assert {row.timezone for row in bot.rows()} == {"America/New_York"}


def test_a_users_message_in_another_chat_waits_for_their_long_work(busy, telegram):
    busy.say("/help", chat=GROUP)
    telegram.say("cancel everything next month")
    telegram.say("/list", ADA, GROUP)
    busy.settle()
    assert [row.turn_id for row in busy.rows(Outgoing)[-2:]] == [3, 4]


def test_a_setting_can_be_undone(bot):
    bot.say("always nag me")
    assert "Undone" in bot.say("undo").text
    assert not bot.rows(User)[-1].always_nag


def test_an_edit_that_cannot_take_back_all_of_its_original_takes_back_none(busy):
    busy.say("/timezone Tokyo")
    original = busy.last_said
    sql(busy, "UPDATE reminders SET timezone = 'Europe/Paris', follows_user = 0 WHERE id = 6")
    before = state(busy)
    assert "has changed since" in busy.edit(original, "/timezone Chicago").text
    assert state(busy) == before


def test_claude_hears_what_came_of_the_last_batch(busy, claude):
    busy.say("/timezone Tokyo")
    claude.script(call("undo_last_change"), "There.")
    busy.with_claude().say("that was a mistake, was it not")
    assert claude.requests[-1].tool_results[0]["text"] == "Undone."
    assert {row.timezone for row in busy.rows()} == {"America/New_York"}


@on_both_databases
def test_another_user_rings_while_a_long_list_is_read(busy, telegram, monkeypatch):
    monkeypatch.setattr(transactions, "FEW_ROWS", 3)
    plant(busy, "pills", chat=BO, seconds=1)
    loop, has_rung = busy.run(running_loop()), threading.Event()

    def wait_for_the_ring():
        loop.call_soon_threadsafe(moving_the_clock(busy, seconds=1))
        assert has_rung.wait(20)

    at_call(monkeypatch, lists, "_by_day", 1, wait_for_the_ring)
    at_call(monkeypatch, series, "catch_up", 1, has_rung.set)
    assert "chore 5" in busy.say("/list").text
    assert texts(telegram.sent, BO) == ["⏰ pills"]


@on_both_databases
def test_a_long_reading_that_must_rehearse_still_asks_its_question(busy, monkeypatch):
    monkeypatch.setattr(transactions, "FEW_ROWS", 3)
    before = state(busy)
    assert "Which" in busy.say("cancel chore").text
    assert state(busy) == before


def test_claude_is_shown_a_long_list(busy, claude, monkeypatch):
    monkeypatch.setattr(transactions, "FEW_ROWS", 3)
    claude.script(call("show", view="reminders"), "Here.")
    assert busy.with_claude().say("what is there to do").text.count("chore 5") == 1


@on_both_databases
def test_forgetting_a_long_history_is_finished_after_a_crash(busy, monkeypatch):
    monkeypatch.setattr(erasing, "PAGE", 2)
    busy.wait(hours=1)
    asked = busy.say("/forget")
    at_call(monkeypatch, erasing, "erase_some_history", 3, raising(Crash()))
    with pytest.raises(BaseExceptionGroup):
        busy.press(asked, "Delete all my data")
    assert len(busy.rows(Occurrence)) == len(CHORES) - 4
    busy.restart().settle()
    assert busy.rows(Occurrence) == busy.rows(Reminder) == []


def test_one_chats_pile_of_due_reminders_does_not_delay_another_chats(bot, monkeypatch):
    monkeypatch.setattr(firing, "MOST_LOADED", 4)
    plant(bot, *CHORES, seconds=10)
    plant(bot, "pills", chat=BO, seconds=20)
    monkeypatch.setattr(transactions, "SIZE", 4)
    bot.jump(seconds=30)
    assert [row.reminder_id for row in bot.rows(Occurrence)][:2] == [1, 7]


def test_nor_does_a_pile_of_medicines(bot, monkeypatch):
    monkeypatch.setattr(firing, "MOST_LOADED", 2)
    plant(bot, "ramipril 5mg", "aspirin 75mg", "losartan 50mg", "apixaban 5mg", seconds=10)
    plant(bot, "pills", chat=BO, seconds=20)
    bot.jump(seconds=30)
    assert [row.reminder_id for row in bot.rows(Occurrence)] == [5, 1, 2, 3, 4]


def test_reminders_that_do_not_fit_into_the_batch_resume_when_their_chat_is_back(busy, telegram):
    telegram.fail("sendMessage", Refusal(403, "Forbidden: bot was blocked by the user"))
    busy.say("/help")
    assert {row.status for row in busy.rows()} == {"paused"}
    busy.clock.now += timedelta(days=2, hours=2)
    busy.say("/start")
    assert sum(text.startswith("⏰") for text in texts(telegram.sent)) == len(CHORES)
    assert busy.due() == [(chore, "2026-03-13 15:00") for chore in CHORES]


def test_a_held_series_keeps_one_ring_and_one_warning_waiting(bot):
    bot.say("every hour, drink water, warn me 5 minutes before")
    bot.say("hold everything until 11pm")
    assert bot.wait("2026-03-10 22:58") == []
    assert sorted(row.kind for row in bot.rows(Outgoing) if not row.sent_at) == ["ring", "warn"]
    (ring,) = bot.wait("2026-03-10 23:10")
    assert ring.text.startswith("⏰ drink water")


def test_a_timer_owes_one_run_after_the_clock_jumps():
    timers = Timers()
    timers.every(1, lambda: None)
    (job,) = timers._scheduler.get_jobs()
    job.next_run_time = then = datetime(2026, 3, 10, tzinfo=UTC)
    assert job._get_run_times(then + timedelta(hours=1)) == [then]
