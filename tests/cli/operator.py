"""Running `reminderd` in this process, in a folder of its own and on a fake clock."""

import asyncio
import io
import json
import os
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from reminderd.cli import admin, backups
from reminderd.cli.commands import dispatch
from reminderd.core.actor import Actor
from reminderd.core.messages import Sent
from reminderd.delivery.firing import fire_due
from reminderd.delivery.results import Result, ResultRecorder
from reminderd.settings import load_settings
from reminderd.store import outbox, overview, people, schema, upkeep
from reminderd.store.database import Database
from tests.databases import upgrade_from_template


@dataclass
class Outcome:
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Operator:
    def __init__(self, monkeypatch, capsys, home, telegram, claude):
        self.patch, self.capsys, self.home = monkeypatch, capsys, home
        self.telegram, self.claude = telegram, claude
        self.now = datetime(2027, 3, 1, 11, tzinfo=UTC)  # A Monday, and noon in Berlin.
        for name in os.environ:
            if name.startswith(("REMINDERD_", "TELEGRAM_", "ANTHROPIC_", "CREDENTIALS_", "STATE_")):
                monkeypatch.delenv(name)
        monkeypatch.chdir(home)
        monkeypatch.setattr(schema, "upgrade", upgrade_from_template)
        for module in (admin, backups):
            monkeypatch.setattr(module, "system_clock", lambda: self.now)
        self.set(REMINDERD_TELEGRAM_API_URL=telegram.url, ANTHROPIC_BASE_URL=claude.url)
        self.set(REMINDERD_TIMEZONE="Europe/Berlin")
        self.use("reminders.db")

    def __call__(self, *arguments, exits=0, stdin=""):
        self.patch.setattr(sys, "argv", ["reminderd", *map(str, arguments)])
        self.patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
        self.capsys.readouterr()
        try:
            code = dispatch()
        except SystemExit as ending:  # Shell completion leaves this way.
            code = ending.code
        outcome = Outcome(*self.capsys.readouterr())
        assert "Traceback" not in outcome.err, outcome.err
        assert code == exits, outcome
        return outcome

    def set(self, **variables):
        for name, value in variables.items():
            self.patch.setenv(name, value)

    def use(self, database):
        self.set(
            REMINDERD_DATABASE_URL=database if "://" in database else f"sqlite:///{self.home / database}"
        )

    def add(self, text="tea", at="2027-03-02T09:00", *options, chat=1001):
        return int(self("jobs", "add", text, f"--chat={chat}", "--at", at, *options).out)

    def jobs(self, *options):
        return self("jobs", "list", "--json", *options).json

    def job(self, number):
        return self("jobs", "show", number, "--json").json

    def wait(self, **length):
        self.now += timedelta(**length)

    @contextmanager
    def session(self):
        with Database(load_settings().database_url) as database, database.writing() as session:
            yield session

    @contextmanager
    def actor(self, user=1001, chat=None):
        with self.session() as session:
            where = people.ensure_chat(session, people.TELEGRAM, chat or user)
            yield Actor(session, load_settings(), people.ensure_user(session, user), where, self.now)

    def beat(self):
        with self.session() as session:
            upkeep.set_system_value(session, "heartbeat", self.now.isoformat())

    def fire(self):
        """Returns how many messages then wait to be sent."""
        settings = load_settings()
        with Database(settings.database_url) as database:
            asyncio.run(fire_due(database, settings, people.TELEGRAM, self.now))
            with database.reading() as session:
                return overview.unsent(session)

    def deliver(self, failure=None):
        """Fire what is due, and record one send for each chat."""
        self.fire()
        with self.session() as session:
            ids = outbox.next_ids(session, [people.TELEGRAM], self.now, [], 100)
            results = [Result(_parcel(each), failure or Sent(each), self.now) for each in ids]
            ResultRecorder(session, load_settings(), self.now).record(results)


def _parcel(outgoing_id):
    return SimpleNamespace(outgoing_id=outgoing_id, is_last=True, replaces=None, message=None)
