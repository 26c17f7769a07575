"""The daemon's real loops on a fake clock, talking to loopback fakes through the real client libraries."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import make_url, select

from reminderd.channels.telegram.bot import connect
from reminderd.delivery import retention
from reminderd.service.daemon import assemble
from reminderd.settings import Settings
from reminderd.store import people, reminders, steady_clock
from reminderd.store.tables import Reminder
from tests.databases import create_from_template, open_quick
from tests.fakes.claude import KEY
from tests.fakes.telegram import TOKEN
from tests.loops import EngineLoops, WatchedLoop

OWNER, ADA, BO, STRANGER, GROUP = 1000, 1001, 1002, 4004, -5000
NEW_YORK = ZoneInfo("America/New_York")
START = "2026-03-10 14:00"  # A Tuesday.


def at(wall, zone=NEW_YORK):
    return datetime.fromisoformat(wall).replace(tzinfo=zone).astimezone(ZoneInfo("UTC"))


class FakeClock:
    def __init__(self, now):
        self.now = now

    def __call__(self):
        return self.now


class Bot:
    """Each action runs until nothing is left to do at the clock's time."""

    poller = None

    def __init__(self, database_url, telegram, claude, clock):
        self.telegram, self.claude, self.clock = telegram, claude, clock
        self.settings = Settings(
            telegram_bot_token=TOKEN,
            telegram_api_url=telegram.url,
            anthropic_base_url=claude.url,
            database_url=make_url(database_url),
            allowed_users=(str(OWNER), str(ADA), str(BO)),
            timezone=NEW_YORK,
            send_rate=0,
        )
        create_from_template(self.settings.database_url)
        self._runner, self._resources = asyncio.Runner(loop_factory=WatchedLoop), AsyncExitStack()
        self.run = self._runner.get_loop().run_until_complete
        self.restart()

    def restart(self, **settings):
        """Forget all that is in memory, as after a crash, and start again with any changed settings."""
        self.settings = replace(self.settings, **settings)
        self.stop()
        self.run(self._start())
        return self

    def with_claude(self, **settings):
        return self.restart(**{"anthropic_api_key": KEY, "interpreter": "claude"} | settings)

    def stop(self):
        self.run(self._resources.aclose())

    def close(self):
        self.stop()
        self._runner.close()

    def settle(self):
        """Returns the messages that were sent meanwhile, to any chat."""
        already = len(self.telegram.sent)
        self.poll()
        self.run(self.loops.settle())
        return self.telegram.sent[already:]

    def poll(self):
        """Store the updates that wait at Telegram, and handle none."""
        while self.telegram.updates and self.run(self.poller.poll(0)):
            pass

    def say(self, text="", user=ADA, chat=None, **details):
        """Returns the first message that came in reply, or None."""
        self.last_said = self.telegram.say(text, user, chat, **details)
        return next((each for each in self.settle() if each.chat == (chat or user)), None)

    def edit(self, message, text):
        self.telegram.edit(message, text)
        return next(iter(self.settle()), None)

    def press(self, message, label=None, **details):
        """Returns the toast. The message shows any edit."""
        answered = len(self.telegram.answers)
        self.telegram.press(message, label, **details)
        self.settle()
        (toast,) = self.telegram.answers[answered:]
        return toast

    def wait(self, until=None, **duration):
        """Let time pass, stopping at each moment that something is due. Returns what was sent."""
        end, sent = at(until) if until else self.clock.now + timedelta(**duration), []
        while True:
            with self.database.reading() as session:
                wakes = reminders.earliest_wakes(session, people.TELEGRAM, self.clock.now, end)
            due = min(filter(None, wakes), default=None)
            self.clock.now = max(self.clock.now, due or end)
            self._has_run_all_along()
            sent += self.settle()
            if due is None:
                return sent

    def jump(self, until=None, **duration):
        """Move the clock with nothing running in between, as in downtime. Returns what was sent after."""
        self.clock.now = at(until) if until else self.clock.now + timedelta(**duration)
        return self.settle()

    def prune(self):
        """Delete old history, as a daemon would that had run for days at the clock's time."""
        for ran in (timedelta(), *[steady_clock.HOLDS_FOR] * 2):
            self.run(retention.prune(self.database, self.settings, self.clock.now, ran))

    def rows(self, table=Reminder):
        with self.database.reading() as session:
            return session.scalars(select(table).order_by(*table.__table__.primary_key)).all()

    def due(self):
        """Each active reminder's text and next wall time in New York."""
        active = [each for each in self.rows() if each.status == "active" and each.due_at]
        return [(each.text, f"{each.due_at.astimezone(NEW_YORK):%F %R}") for each in active]

    def _has_run_all_along(self):
        """The sweep would have seen every second on the way, and Telegram would have been polled."""
        self.engine._last_look = self.clock.now
        if self.poller:
            self.poller.heard_at = self.clock.now

    async def _start(self):
        self.database = self._resources.enter_context(open_quick(self.settings.database_url))
        client = await self._resources.enter_async_context(connect(self.settings))
        self.engine, self.poller = assemble(client, self.database, self.settings, self.clock)
        self.loops = EngineLoops(self.engine)
        self._resources.push_async_callback(self.loops.close)


on_both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
