"""An import goes in steps while a daemon runs, and a fault in the file still adds nothing."""

import json
import threading

import pytest
from sqlalchemy import func, make_url, select

from reminderd.store import steps, upkeep
from reminderd.store.database import Database
from reminderd.store.tables import Reminder
from reminderd.transfer import loading
from tests.harness import on_both_databases

ROWS = [{"chat_id": 1001, "text": f"job {number}", "next_at": "2060-01-01T09:00"} for number in range(6)]


@pytest.fixture
def daemon(cli, database_url, monkeypatch, _fixed_steps):
    """Another process's connection, with a fresh heartbeat."""
    monkeypatch.setattr(steps, "STEP_SECONDS", 0)
    monkeypatch.setattr(loading, "STEP_BATCH", 2)
    cli.use(database_url)
    with Database(make_url(database_url)) as database:
        with database.writing() as session:
            upkeep.set_system_value(session, "heartbeat", cli.now.isoformat())
        yield database


def stored(database):
    with database.writing() as session:
        return session.scalar(select(func.count(Reminder.id)))


def written(tmp_path, rows):
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


@on_both_databases
def test_the_daemon_can_write_between_two_batches(cli, daemon, tmp_path, monkeypatch):
    seen, end_step = [], steps.Steps.end_step

    def watched(work, seconds=0):
        work.wait = lambda _: seen.append(stored(daemon))
        end_step(work, seconds)

    monkeypatch.setattr(steps.Steps, "end_step", watched)
    cli("import", written(tmp_path, ROWS))
    assert {2, 4} <= set(seen)
    assert stored(daemon) == len(ROWS)


def test_a_fault_in_the_last_line_adds_nothing(cli, daemon, tmp_path):
    result = cli("import", written(tmp_path, [*ROWS, ROWS[0] | {"repeat": "FREQ=NEVER"}]), exits=1)
    assert "7" in result.err and "repeat" in result.err
    assert stored(daemon) == 0


def test_a_dry_run_counts_and_adds_nothing(cli, daemon, tmp_path):
    assert "Would add 6 reminders" in cli("import", written(tmp_path, ROWS), "--dry-run").err
    assert stored(daemon) == 0


@pytest.mark.slow
def test_another_process_that_waits_gets_the_database_at_the_next_step(daemon, database_url):
    with Database(make_url(database_url)) as importer, importer.writing(in_steps=True) as session:
        waiter = threading.Thread(target=stored, args=[daemon])
        waiter.start()
        waiter.join(0.2)
        assert waiter.is_alive()
        steps.give_way(session)
        waiter.join(2)
        assert not waiter.is_alive()
