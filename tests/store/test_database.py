"""Opening a database, its transactions and its locks."""

import asyncio
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import make_url, text
from sqlalchemy.exc import IntegrityError

from reminderd.store import database as module
from reminderd.store import people, schema, upkeep
from reminderd.store.database import Database, DatabaseUnusable, Disconnected
from reminderd.store.tables import Chat, Note, Row, User
from tests import postgres
from tests.harness import on_both_databases

on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)

NEXT_MIGRATION = """
import sqlalchemy
from alembic import op

revision, down_revision = "9000", {last!r}

def upgrade():
    op.add_column("facts", sqlalchemy.Column("extra", sqlalchemy.Text))
    {ending}
"""


@pytest.fixture
def url(database_url):
    return make_url(database_url)


@pytest.fixture
def database(url):
    with Database(url) as opened:
        yield opened


@pytest.fixture
def add_migration(monkeypatch, tmp_path):
    def add(ending=""):
        last, scripts = schema.known_revisions()[-1], shutil.copytree(schema.SCRIPTS, tmp_path / "scripts")
        (scripts / "versions/9000_next.py").write_text(NEXT_MIGRATION.format(last=last, ending=ending))
        monkeypatch.setattr(schema, "SCRIPTS", scripts)

    return add


def differences(database):
    with database.reading() as session:
        return compare_metadata(MigrationContext.configure(session.connection()), Row.metadata)


@on_both_databases
def test_the_migrations_make_the_tables_that_the_code_declares(database):
    assert differences(database) == []


def test_they_also_make_its_partial_indexes_and_ids_that_are_never_reused(database):
    """Alembic's comparison sees neither."""

    def special(database):
        made = "SELECT name, sql LIKE '%AUTOINCREMENT%', sql LIKE '%WHERE%' FROM sqlite_master"
        with database.reading() as session:
            return {tuple(row) for row in session.execute(text(made)) if any(row[1:])}

    with Database(make_url("sqlite://")) as declared:
        assert special(database) == special(declared) != set()


def test_sqlite_is_private_and_syncs_each_commit(database):
    with database.reading() as session:
        pragmas = [session.scalar(text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous")]
    assert pragmas == ["wal", 2]
    assert stat.S_IMODE(database.path.stat().st_mode) == 0o600


def test_sqlite_is_copied_before_a_migration(url, tmp_path, add_migration):
    with Database(url) as old, old.writing() as session:
        upkeep.set_system_value(session, "kept", "yes")
    add_migration()
    with Database(url) as new:
        assert len(differences(new)) == 1
    with closing(sqlite3.connect(tmp_path / "reminderd.db.before-9000")) as copy:
        assert copy.execute("SELECT * FROM facts WHERE name = 'kept'").fetchall() == [("kept", "yes")]


@on_both_databases
def test_a_migration_that_fails_changes_nothing(url, database, add_migration):
    add_migration("op.execute('SELECT * FROM nowhere')")
    with pytest.raises(DatabaseUnusable, match="nowhere"):
        Database(url)
    assert differences(database) == []


@on_both_databases
def test_a_database_from_a_newer_version_is_refused_untouched(url, database):
    with database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(DatabaseUnusable, match="revision 9999, from a newer reminderd: upgrade reminderd"):
        Database(url)
    with database.reading() as session:
        assert session.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


@pytest.mark.parametrize("size", [0, 1, 50, 4096, 10_000, 70_000])
def test_a_truncated_file_is_refused_and_left_as_it_was(url, tmp_path, size):
    Database(url).close()
    path = tmp_path / "reminderd.db"
    path.write_bytes(remains := path.read_bytes()[:size])
    with pytest.raises(DatabaseUnusable, match="restore a backup"):
        Database(url)
    assert path.read_bytes() == remains


@on_postgresql
def test_a_missing_postgresql_database_is_named_without_its_password(url):
    with pytest.raises(DatabaseUnusable, match="REMINDERD_DATABASE_URL") as refusal:
        Database(url.set(database="absent", password="hunter2"))
    assert "absent" in str(refusal.value) and "hunter2" not in str(refusal.value)


@on_both_databases
def test_writers_take_turns_from_their_first_read(url, database):
    def count_up(_):
        with Database(url) as own:
            for _ in range(20):
                with own.writing() as session:
                    upkeep.set_system_value(
                        session, "count", str(int(upkeep.system_value(session, "count") or 0) + 1)
                    )

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(count_up, range(3)))
    with database.reading() as session:
        assert upkeep.system_value(session, "count") == "60"


@on_both_databases
def test_a_transaction_that_fails_leaves_nothing(database):
    def orphan(session):
        people.ensure_user(session, 1001)
        session.add(Note(chat_id=404, path="a", text="b"))

    with pytest.raises(IntegrityError):
        asyncio.run(database.write(orphan))
    assert asyncio.run(database.read(lambda session: list(people.all_users(session)))) == []


@on_both_databases
def test_a_channel_has_one_active_process_until_that_closes(url, database):
    with Database(url) as first:
        assert first.try_lock(people.TELEGRAM)
        assert not database.try_lock(people.TELEGRAM)
        assert database.try_lock(people.TERMINAL)
    assert any(
        database.try_lock(people.TELEGRAM) for _ in range(1000)
    )  # The server frees it in its own time.


@on_postgresql
@pytest.mark.parametrize("holds_the_write_lock", [False, True])
def test_a_silent_node_loses_its_lock_and_can_never_write_again(
    url, database, monkeypatch, holds_the_write_lock
):
    def take_over():
        while not database.try_lock(people.TELEGRAM):
            with database.reading() as session:
                session.execute(text("SELECT pg_sleep(0.05)"))

    monkeypatch.setattr(module, "SILENCE_SECONDS", 0.3)
    with Database(url) as frozen:
        assert frozen.try_lock(people.TELEGRAM)
        frozen.expect_heartbeats()
        if not holds_the_write_lock:
            take_over()
        for _ in range(2):
            with pytest.raises(Disconnected), frozen.writing() as session:
                people.ensure_user(session, 1001)
                take_over()
    with database.writing() as session:
        assert list(people.all_users(session)) == []


@on_both_databases
def test_values_come_back_as_they_went_in(database):
    second_half_past_one = datetime(2026, 11, 1, 1, 30, 0, 5, ZoneInfo("America/New_York"), fold=1)
    with database.writing() as session:
        people.ensure_chat(session, people.TELEGRAM, -(2**52)).held_until = second_half_past_one
        people.ensure_user(session, 2**52).name = "'; -- 💊 %s :name\0\ud83d"
    with database.reading() as session:
        assert session.get(Chat, 1).held_until == datetime(2026, 11, 1, 6, 30, 0, 5, UTC)
        assert session.get(Chat, 1).external_id == -(2**52)
        assert session.get(User, 2**52).name == "'; -- 💊 %s :name?"


def test_a_postgresql_database_with_no_encoding_keeps_any_text(postgres_server):
    url = postgres.fresh_database(postgres_server, "ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    with Database(make_url(url)) as database:
        asyncio.run(database.write(lambda session: upkeep.set_system_value(session, "word", "чай 💊")))
        assert asyncio.run(database.read(lambda session: upkeep.system_value(session, "word"))) == "чай 💊"
