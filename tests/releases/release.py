"""Bringing back what an earlier release left behind: its database, and its messages in the chats."""

import itertools
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from sqlalchemy import JSON, URL, MetaData, create_engine, make_url, text

from reminderd.store import schema
from tests.cli.operator import Operator
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import BOT, FakeTelegram, Sent
from tests.harness import ADA, BO, GROUP, Bot, FakeClock

UNUSED_ID = 900  # Above the id of any message or update that a release saw.


@dataclass(frozen=True)
class Release:
    folder: str
    migration: str  # Its last.
    stopped_at: datetime

    @property
    def files(self) -> Path:
        return Path(__file__).with_name(self.folder)

    def read(self, name: str) -> Any:
        return json.loads(self._text(name))

    def restore(self, database_url: str, scratch: Path) -> None:
        url = make_url(database_url)
        path = url.database if url.get_backend_name() == "sqlite" else scratch / "release.db"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(self._text("database.sql"))
        if url.get_backend_name() == "postgresql":
            self._copy_to_postgresql(path, url)

    @contextmanager
    def carrying_on(
        self, database_url: str, telegram: FakeTelegram, claude: FakeClaude, clock: FakeClock
    ) -> Iterator[Bot]:
        """Runs today's bot from the moment that the release stopped, in chats that show its messages."""
        self._show_old_messages(telegram)
        clock.now = self.stopped_at
        with closing(Bot(database_url, telegram, claude, clock)) as bot:
            yield bot

    def expect_the_same_jobs(self, cli: Operator) -> None:
        expect_at_least(self.read("jobs.json"), cli.jobs("--all"))

    def _text(self, name: str) -> str:
        return (self.files / name).read_text(encoding="utf-8")

    def _copy_to_postgresql(self, path: Path | str, url: URL) -> None:
        """Into the tables that the release's migrations make, and no later one."""
        source, target = (
            create_engine(f"sqlite:///{path}"),
            create_engine(url.set(drivername="postgresql+psycopg")),
        )
        with source.connect() as old, target.begin() as new:
            config = Config(attributes={"connection": new})
            config.set_main_option("script_location", str(schema.SCRIPTS))
            command.upgrade(config, self.migration)
            (tables := MetaData()).reflect(old)
            for table in tables.sorted_tables:
                for column in table.c:
                    if isinstance(column.type, JSON):
                        column.type = JSON(none_as_null=True)  # Or NULL would arrive as JSON's null.
                if table.name != "alembic_version" and (rows := old.execute(table.select()).mappings().all()):
                    new.execute(table.insert(), list(map(dict, rows)))
            for name, last in old.execute(text("SELECT name, seq FROM sqlite_sequence")):
                new.execute(text(f"SELECT setval('{name}_id_seq', {last})"))
        source.dispose()
        target.dispose()

    def _show_old_messages(self, telegram: FakeTelegram) -> None:
        for old in map(json.loads, self._text("messages.jsonl").splitlines()):
            keys = [[{"text": label, "callback_data": data}] for label, data in old["buttons"].items()]
            telegram._message_ids[old["chat"]] = old["message_id"] - 1
            markup = {"reply_markup": {"inline_keyboard": keys}}
            telegram._post(Sent, old["chat"], old["text"], BOT, 0, extra=markup)
        for chat in (ADA, BO, GROUP):
            telegram._message_ids[chat] = UNUSED_ID
        telegram._update_ids = itertools.count(UNUSED_ID)


def old_message(telegram: FakeTelegram, words: str, chat: int = ADA) -> Sent:
    """Returns the release's last message that holds the words."""
    old = [message for message in telegram.messages(chat) if message.message_id < UNUSED_ID]
    return next(message for message in reversed(old) if words in message.text)


def expect_at_least(before: list[dict[str, Any]], now: list[dict[str, Any]]) -> None:
    """What `--json` prints may gain fields, and must keep those that it had."""
    assert [{name: new[name] for name in old} for old, new in zip(before, now, strict=True)] == before
