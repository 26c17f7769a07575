"""What the release at commit 2c6939e stored still opens. The files in format_1 were written by it.

They hold a course under way, an open ring, an open question, an unsent ring, a note and a group. The clock
stood at Wednesday 11 March 2026, 06:05 in New York.
"""

import itertools
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, make_url, text

from reminderd.store import schema
from tests.fakes.telegram import BOT, Sent
from tests.harness import ADA, BO, GROUP, Bot, at, on_both_databases

FILES = Path(__file__).with_name("format_1")
JOBS = json.loads((FILES / "jobs.json").read_text())
STOPPED_AT = "2026-03-11 06:06"


def restore(database_url, scratch):
    url = make_url(database_url)
    path = url.database if url.get_backend_name() == "sqlite" else scratch / "release.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FILES / "database.sql").read_text())
    if url.get_backend_name() == "postgresql":
        copy_to_postgresql(path, url)


def copy_to_postgresql(path, url):
    """Into the tables that the first migration makes, and no later one."""
    source, target = (
        create_engine(f"sqlite:///{path}"),
        create_engine(url.set(drivername="postgresql+psycopg")),
    )
    with source.connect() as old, target.begin() as new:
        config = Config(attributes={"connection": new})
        config.set_main_option("script_location", str(schema.SCRIPTS))
        command.upgrade(config, "0001")
        (tables := MetaData()).reflect(old)
        for table in tables.sorted_tables:
            if table.name != "alembic_version" and (rows := old.execute(table.select()).mappings().all()):
                new.execute(table.insert(), list(map(dict, rows)))
        for name, last in old.execute(text("SELECT name, seq FROM sqlite_sequence")):
            new.execute(text(f"SELECT setval('{name}_id_seq', {last})"))
    source.dispose()
    target.dispose()


def show_old_messages(telegram):
    for line in (FILES / "messages.jsonl").read_text().splitlines():
        old = json.loads(line)
        keys = [[{"text": label, "callback_data": data}] for label, data in old["buttons"].items()]
        telegram._message_ids[old["chat"]] = old["message_id"] - 1
        markup = {"reply_markup": {"inline_keyboard": keys}}
        telegram._post(Sent, old["chat"], old["text"], BOT, 0, extra=markup)
    telegram._message_ids.update(dict.fromkeys((ADA, BO, GROUP), 10))
    telegram._update_ids = itertools.count(900)


def old_message(telegram, words):
    return next(message for message in reversed(telegram.messages(ADA)) if words in message.text)


@pytest.fixture
def upgraded(database_url, tmp_path, telegram, claude, clock):
    restore(database_url, tmp_path)
    show_old_messages(telegram)
    clock.now = at(STOPPED_AT)
    bot = Bot(database_url, telegram, claude, clock)
    yield bot
    bot.close()


def expect_the_same_jobs(cli):
    for old, now in zip(JOBS, cli.jobs("--all"), strict=True):
        assert old.items() <= now.items()


@on_both_databases
def test_its_database_lists_the_same_reminders(database_url, tmp_path, cli):
    restore(database_url, tmp_path)
    cli.use(database_url)
    expect_the_same_jobs(cli)
    assert [change["change"] for change in cli.job(1)["changes"]] == ["set", "marked done"]


@on_both_databases
def test_its_export_imports_whole(database_url, cli):
    cli.use(database_url)
    cli.now = at(STOPPED_AT)
    assert "5 reminders" in cli("import", FILES / "export.jsonl").err
    expect_the_same_jobs(cli)
    assert [time["state"] for time in cli("jobs", "history", 1, "--json").json] == ["done", "open"]
    assert '"content": "milk\\n"' in cli("export").out


@on_both_databases
def test_what_was_under_way_carries_on(upgraded):
    (unsent,) = upgraded.settle()
    assert (unsent.chat, unsent.text.splitlines()[0]) == (BO, "⏰ call Mum")
    assert "milk" in upgraded.say("show my shopping list").text
    rings = [(message.chat, message.text) for message in upgraded.wait("2026-03-12 20:00")]
    doses = [text.splitlines()[1].split(",")[0] for chat, text in rings if chat == ADA]
    assert doses == ["3 of 6", "4 of 6", "5 of 6", "6 of 6"]
    assert [ring for ring in rings if ring[0] != ADA] == [(BO, "⏰ pills"), (GROUP, "Bo ⏰ bins")]


@on_both_databases
def test_its_buttons_still_work(upgraded, telegram):
    ring = old_message(telegram, "2 of 6")
    assert upgraded.press(ring, "Done").startswith("✅ Done")
    assert list(ring.buttons) == ["Undo"]
    upgraded.press(old_message(telegram, "dentist"), "Undo")
    assert "dentist" not in dict(upgraded.due())


@on_both_databases
def test_its_open_question_says_that_it_has_expired(upgraded, telegram):
    question, before = old_message(telegram, "Which do you mean?"), upgraded.due()
    assert upgraded.press(question, next(iter(question.buttons))) == "That question is no longer open."
    assert [text for text, _ in upgraded.due()] == [text for text, _ in before if text != "call Mum"]
