"""Long commands go in batches while a daemon runs, and a fault in an imported file still adds nothing."""

import json
import threading

import pytest
from sqlalchemy import func, make_url, select

from reminderd.store import upkeep
from reminderd.store.database import Database
from reminderd.store.tables import Reminder
from reminderd.transfer import importer
from tests.harness import on_both_databases

ROWS = [{"chat_id": 1001, "text": f"job {number}", "next_at": "2060-01-01T09:00"} for number in range(6)]


@pytest.fixture
def daemon(cli, database_url, monkeypatch, batches_of_one):
    """Another process's connection, with a fresh heartbeat."""
    monkeypatch.setattr(importer, "CHUNK_BESIDE_DAEMON", 2)
    cli.use(database_url)
    with Database(make_url(database_url)) as database:
        with database.writing() as session:
            upkeep.set_system_value(session, "heartbeat", cli.now.isoformat())
        yield database


def stored(database, *conditions):
    with database.writing() as session:
        return session.scalar(select(func.count(Reminder.id)).where(*conditions))


def written(tmp_path, rows):
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


def watch(monkeypatch, daemon, *conditions):
    """Returns a list that gets the number of such reminders before each of the operator's transactions."""
    seen, writing = [], Database.writing

    def watched(database, **options):
        if database is not daemon:
            seen.append(stored(daemon, *conditions))
        return writing(database, **options)

    monkeypatch.setattr(Database, "writing", watched)
    return seen


@on_both_databases
def test_the_daemon_can_write_between_two_batches(cli, daemon, tmp_path, monkeypatch):
    seen = watch(monkeypatch, daemon)
    cli("import", written(tmp_path, ROWS))
    assert {2, 4} <= set(seen)
    assert stored(daemon) == len(ROWS)


def test_the_daemon_can_write_while_a_revoked_users_reminders_are_paused(cli, daemon, tmp_path, monkeypatch):
    cli("import", written(tmp_path, ROWS))
    seen = watch(monkeypatch, daemon, Reminder.status == "paused")
    assert "paused: 6" in cli("users", "revoke", 1001).err
    assert {1, 5} <= set(seen)


def test_a_fault_in_the_last_line_adds_nothing(cli, daemon, tmp_path):
    result = cli("import", written(tmp_path, [*ROWS, ROWS[0] | {"repeat": "FREQ=NEVER"}]), exits=1)
    assert "7" in result.err and "repeat" in result.err
    assert stored(daemon) == 0


def test_a_dry_run_counts_and_adds_nothing(cli, daemon, tmp_path):
    assert "Would add 6 reminders" in cli("import", written(tmp_path, ROWS), "--dry-run").err
    assert stored(daemon) == 0


@pytest.mark.slow
def test_another_process_that_waits_gets_the_database_before_the_next_batch(daemon, database_url):
    waiter = threading.Thread(target=stored, args=[daemon])
    with Database(make_url(database_url)) as importer:
        with importer.writing():
            waiter.start()
            waiter.join(0.2)
            assert waiter.is_alive()
        with importer.writing(after_others=True):
            waiter.join(2)
            assert not waiter.is_alive()
