"""Queries whose answers could differ between the two databases."""

from datetime import date, timedelta

import pytest
from sqlalchemy import make_url, select, text

from reminderd.store import inbox, outbox, people, reminders, usage
from reminderd.store.database import Database
from reminderd.store.tables import JournalEntry, Note, OutboxKind, Reminder, Turn
from tests.harness import ADA, BO, START, at, on_both_databases

pytestmark = on_both_databases
NOW, MINUTE = at(START), timedelta(minutes=1)


@pytest.fixture
def session(database_url):
    with Database(make_url(database_url)) as database, database.writing() as opened:
        yield opened


def chat(session, external_id=ADA, channel=people.TELEGRAM):
    return people.ensure_chat(session, channel, external_id)


def add(session, row):
    session.add(row)
    session.flush()
    return row


def reminder(session, where, due, words="tea"):
    times = {"created_at": NOW, "fired_through": NOW, "warned_through": NOW, "due_at": due, "wake_at": due}
    user = people.ensure_user(session, ADA)
    return add(session, Reminder(user=user, chat=where, text=words, anchor=START, timezone="UTC", **times))


def turn(session, where, key, **columns):
    user = people.ensure_user(session, ADA)
    return add(session, Turn(key=key, chat=where, user=user, sent_at=NOW, text="", **columns))


def test_what_is_due_comes_oldest_first_and_only_for_its_channel(session):
    on_time, late, _ = (reminder(session, chat(session), NOW + minutes * MINUTE) for minutes in (0, -5, 1))
    reminder(session, chat(session, 0, people.TERMINAL), NOW)
    assert reminders.due_ids(session, people.TELEGRAM, NOW, 10) == [late.id, on_time.id]
    assert reminders.earliest_wakes(session, people.TELEGRAM, NOW, NOW) == (NOW - 5 * MINUTE, None)


def test_what_an_unfinished_turn_has_changed_is_not_due(session):
    tea, setting = reminder(session, chat(session), NOW), turn(session, chat(session), "a")
    add(
        session,
        JournalEntry(turn_id=setting.id, at=NOW, table_name="reminders", row_id=tea.id, reminder_id=tea.id),
    )
    assert reminders.due_ids(session, people.TELEGRAM, NOW, 10) == []
    setting.handled_at = NOW
    assert reminders.due_ids(session, people.TELEGRAM, NOW, 10) == [tea.id]


def test_lists_put_the_soonest_first_and_search_ignores_case_in_any_script(session):
    never, later, sooner = (
        reminder(session, chat(session), due, "ЧАЙ 5%") for due in (None, NOW + MINUTE, NOW)
    )
    assert reminders.in_chat(session, chat(session).id) == [sooner, later, never]
    assert list(reminders.search(session, words="чай")) == [sooner, later, never]
    assert list(reminders.search(session, words="%5")) == []


def test_an_id_is_never_used_again(session):
    session.delete(first := reminder(session, chat(session), NOW))
    session.flush()
    assert reminder(session, chat(session), NOW).id > first.id


def test_each_chats_oldest_unhandled_turn_is_next(session):
    ada, bo = chat(session), chat(session, BO)
    turn(session, ada, "handled", handled_at=NOW)
    first, other, _ = (turn(session, where, key) for where, key in ((ada, "a"), (bo, "b"), (ada, "c")))
    assert sorted(inbox.next_in_each_chat(session, people.TELEGRAM)) == [
        (ada.id, first.id, 0),
        (bo.id, other.id, 0),
    ]
    assert inbox.next_in_each_chat(session, people.TERMINAL) == []


def test_the_outbox_gives_replies_first_and_one_row_for_each_ready_chat(session):
    crowded, quiet, talking, busy, failing, held = (chat(session, number) for number in range(1, 7))
    failing.retry_at = held.held_until = NOW + MINUTE
    rings = [
        outbox.queue(session, each.id, OutboxKind.RING)
        for each in [crowded] * 50 + [busy, failing, held, quiet]
    ]
    reply = outbox.queue(session, talking.id, OutboxKind.SAY)
    assert outbox.next_ids(session, [people.TELEGRAM], NOW, [busy.id], 4) == [
        reply.id,
        rings[0].id,
        rings[-1].id,
    ]


def test_a_renumbered_chat_takes_in_what_was_stored_under_its_new_id(session):
    old, new = chat(session, -5), chat(session, -1005)
    tea = reminder(session, new, NOW)
    for where, words in ((old, "milk"), (new, "eggs")):
        add(session, Note(chat_id=where.id, path="list", text=words))
    people.renumber_chat(session, old, -1005)
    assert people.find_chat(session, people.TELEGRAM, -1005) is old
    assert reminders.in_chat(session, old.id) == [tea]
    assert sorted(session.scalars(select(Note.text).filter_by(chat_id=old.id))) == ["eggs", "milk"]


def test_usage_adds_up_by_user_and_day(session):
    today, counts = (
        date(2026, 3, 10),
        {"calls": 1, "input_tokens": 500, "cached_tokens": 500, "output_tokens": 1, "searches": 1},
    )
    for day, user in ((today, ADA), (today, ADA), (today, BO), (date(2026, 3, 9), ADA)):
        usage.add(session, day, user, counts)
    each = 1001 + usage.TOKENS_PER_SEARCH
    assert (usage.tokens_spent(session, today, ADA), usage.tokens_spent(session, today)) == (
        2 * each,
        3 * each,
    )
    assert usage.tokens_by_user(session, today) == {ADA: 2 * each, BO: each}


def test_firing_and_delivery_read_no_whole_table_even_if_it_was_small_when_last_counted(session):
    """PostgreSQL would keep such a plan through a burst, while the table grows."""
    if session.bind.dialect.name != "postgresql":
        pytest.skip("SQLite plans each statement by its indexes")
    tea = reminder(session, chat(session), NOW)
    ring = outbox.queue(session, tea.chat_id, OutboxKind.RING, reminder_id=tea.id)
    session.flush()
    session.execute(text("ANALYZE"))
    scans = text("SELECT sum(seq_scan) FROM pg_stat_xact_user_tables")
    before = session.scalar(scans)
    assert reminders.due_ids(session, people.TELEGRAM, NOW, 10) == [tea.id]
    assert outbox.next_ids(session, [people.TELEGRAM], NOW, [], 10) == [ring.id]
    assert [row for row, _ in outbox.load(session, [ring.id])] == [ring]
    assert session.scalar(scans) == before
