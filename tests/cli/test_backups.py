"""`backup` and `restore`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from reminderd.settings import load_settings
from reminderd.store import database, people
from reminderd.store.database import Database
from reminderd.store.tables import Invitation, Link, Note
from tests import postgres
from tests.harness import on_both_databases

RELEASED = Path(__file__).parents[1] / "releases/format_1/database.sql"


@pytest.fixture
def copy(cli):
    cli.add("passport")
    cli("backup", "copy.db")
    return cli.home / "copy.db"


def lose_database(cli):
    for file in cli.home.glob("reminders.db*"):
        file.unlink()


def damage(file):
    with file.open("r+b") as stream:
        stream.seek(-4096, 2)
        stream.write(b"\xff" * 4096)


def texts(cli):
    return [job["text"] for job in cli.jobs()]


@on_both_databases
def test_a_database_that_does_not_exist_is_neither_saved_nor_created(cli, database_url):
    cli.use(database_url)
    for _ in range(2):
        assert "restore a backup" in cli("backup", "copy.db", exits=1).err
    assert list(cli.home.iterdir()) == []


def test_an_empty_successor_does_not_replace_a_lost_databases_backup(cli, copy):
    before = copy.read_bytes()
    lose_database(cli)
    cli("status")
    assert "reminderd restore copy.db" in cli("backup", "copy.db", exits=1).err
    assert copy.read_bytes() == before


def test_a_successor_in_use_keeps_the_lost_databases_backup_beside_its_own(cli, copy):
    before = copy.read_bytes()
    lose_database(cli)
    cli.add("new")
    for _ in range(2):
        cli("backup", "copy.db")
    assert [file.read_bytes() for file in cli.home.glob("copy.db.kept-*")] == [before]


def test_a_damaged_database_does_not_replace_its_backup(cli, copy):
    before = copy.read_bytes()
    damage(cli.home / "reminders.db")
    cli("backup", "copy.db", exits=1)
    assert copy.read_bytes() == before


def test_a_backup_is_made_beside_a_long_write(cli, copy, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    with cli.session():
        assert "The backup is good" in cli("backup", "second.db").err
    cli.use("second.db")
    assert texts(cli) == ["passport"]


def test_status_shows_the_last_good_backup(cli, copy):
    expected = {"at": "2027-03-01T12:00:00+01:00", "file": str(copy), "problem": None}
    assert cli("status", "--json").json["backup"] == expected
    assert f"last good one Mon 2027-03-01 12:00 CET, {copy}" in cli("status").out


@pytest.mark.parametrize("remains", [None, b"", b"junk" * 100])
def test_restoring_works_whatever_is_left_of_the_database(cli, copy, remains):
    (file := cli.home / "reminders.db").unlink()
    if remains is not None:
        file.write_bytes(remains)
    cli("restore", copy)
    assert texts(cli) == ["passport"] and file.stat().st_mode & 0o777 == 0o600


@on_both_databases
def test_what_a_restore_replaces_can_be_restored(cli, copy, database_url):
    cli.set(REMINDERD_BACKUP_DIR=str(cli.home))
    cli.use(database_url)
    cli.add("replaced")
    said = cli("restore", copy).err
    [kept] = cli.home.glob("replaced-*/reminderd.db")
    assert str(kept.parent) in said and texts(cli) == ["passport"]
    cli("restore", kept)
    assert texts(cli) == ["replaced"]


@on_both_databases
def test_ids_given_out_since_the_backup_are_not_given_again(cli, copy, database_url):
    cli.use(database_url)
    cli("restore", copy)
    assert cli.add() == 1002


@on_both_databases
@pytest.mark.parametrize("channel", [people.TELEGRAM, people.TERMINAL])
def test_restoring_is_refused_while_reminderd_runs(cli, copy, database_url, channel):
    cli.use(database_url)
    cli.add("current")
    with Database(load_settings().database_url) as running:
        assert running.try_lock(channel)
        assert "Stop it" in cli("restore", copy, exits=1).err
    assert texts(cli) == ["current"]


def test_a_dropped_postgresql_database_is_created_again(cli, copy, postgres_server):
    cli.use(postgres.fresh_database(postgres_server) + "_dropped")
    cli("restore", copy)
    assert texts(cli) == ["passport"]


def test_an_unsound_backup_is_refused_and_nothing_changes(cli, copy):
    (cli.home / "empty.db").touch()
    (cli.home / "text.db").write_text("not a database")
    (cli.home / "cut.db").write_bytes(copy.read_bytes()[:20_000])
    (cli.home / "newer.db").write_bytes(copy.read_bytes())
    with closing(sqlite3.connect(cli.home / "newer.db")) as newer, newer:
        newer.execute("UPDATE alembic_version SET version_num = '9999'")
    damage(copy)
    causes = dict.fromkeys(["empty.db", "text.db", "cut.db", "copy.db"], "not a sound backup")
    causes |= {"newer.db": "upgrade reminderd", "gone.db": "No such file", "reminders.db": "database itself"}
    for name, cause in causes.items():
        assert cause in cli("restore", name, exits=1).err
    assert texts(cli) == ["passport"] and not list(cli.home.glob("replaced-*"))


@on_both_databases
def test_a_backup_by_the_first_release_is_restored_and_left_as_it_was(cli, database_url):
    with closing(sqlite3.connect(file := cli.home / "old.db")) as old:
        old.executescript(RELEASED.read_text())
        (count,) = old.execute("SELECT count(*) FROM reminders").fetchone()
    before = file.read_bytes()
    cli.use(database_url)
    cli("restore", file)
    assert len(cli.jobs("--all")) == count > 0 and file.read_bytes() == before


@on_both_databases
def test_a_button_sent_since_the_backup_meets_no_new_row_after_a_restore(cli, copy, database_url):
    def new_ids():
        with cli.actor() as actor:
            rows = [
                Note(chat_id=actor.chat.id, path="a.md", text=""),
                Link(person=actor.user, carer=people.ensure_user(actor.session, 1002)),
                Invitation(digest="", kind="ask", user=actor.user, expires_at=cli.now),
            ]
            actor.session.add_all(rows)
        return {(type(row), row.id) for row in rows}

    on_buttons = new_ids()
    cli.use(database_url)
    cli("restore", copy)
    assert not on_buttons & new_ids()
