"""The harness's bot made cheap: a database in memory, and a channel with no HTTP behind it.

All that the patients need of the product's code is here.
"""

import asyncio
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from sqlalchemy import make_url

from reminderd.actions import accounts, gathering, intake
from reminderd.core.messages import ChatUnreachable, RetryLater, Sent
from reminderd.delivery import retention
from reminderd.delivery.sender import IN_FLIGHT
from reminderd.service.engine import Engine
from reminderd.service.restore import restore
from reminderd.settings import Settings
from reminderd.store import backups, inbox, occurrences, people, reminders, steady_clock, upkeep
from reminderd.transfer import records
from reminderd.when.grammar import phrases
from tests.databases import create_engine_with_shared_cache, create_from_template, open_quick
from tests.harness import Bot, FakeClock
from tests.loops import FakeTimers
from tests.patient.reading import Heard

IN_MEMORY = make_url("sqlite://")
OWNER, ADA, BO, CY = 1000, 1001, 1002, 1003
GROUP = -500
NAMES = {ADA: "Ada", BO: "Bo", CY: "Cy"}
LONGEST_RETRY = timedelta(seconds=30)


class Backup(NamedTuple):
    at: datetime
    data: bytes


class DirectChannel:
    """Stands where Telegram does."""

    def __init__(self, clock):
        self.sent, self.toasts, self.ids, self._clock = [], [], count(1), clock
        self.blocked_by, self.fails_for = set(), set()

    async def send(self, chat, message):
        self._deliver(chat, message_id := next(self.ids), message)
        return Sent(message_id)

    async def replace(self, chat, message_id, message):
        """Old buttons stay, as on a phone that has not caught up."""
        if message:
            self._deliver(chat, message_id, message, is_edit=True)

    async def answer_press(self, press, toast):
        self.toasts.append(toast)

    @asynccontextmanager
    async def progress(self, chat, topic, turn_id):
        yield lambda steps: None

    def _deliver(self, chat, message_id, message, is_edit=False):
        if (user := chat.external_id) in self.blocked_by:
            raise ChatUnreachable("bot was blocked by the user")
        if user in self.fails_for:
            raise RetryLater("Bad Gateway")
        buttons = {button.label: button.command for row in message.buttons for button in row}
        if user != OWNER:
            self.sent.append(Heard(message_id, user, self._clock(), message.text, buttons, is_edit))


class DirectBot(Bot):
    """The real engine, inbox, turns, firing and rendering. Each action returns all that came.

    The steps of the engine's loops are called in turn, since their idle polling would double the cost.
    """

    def __init__(self, now, zone):
        self.clock = FakeClock(now)
        self.telegram = DirectChannel(self.clock)
        allowed = tuple(map(str, (OWNER, *NAMES)))
        self.settings = Settings(database_url=IN_MEMORY, allowed_users=allowed, timezone=zone)
        self._runner = asyncio.Runner()
        self.run, self.close = self._runner.get_loop().run_until_complete, self._runner.close
        self.database, empty = _database()
        self._sqlite.deserialize(empty)
        with self.database.writing() as session:
            people.ensure_user(session, ADA).zone = zone.key
        self._start()

    def restart(self):
        self._beat()
        self._start()

    def settle(self, turn_id=None):
        already = len(self.telegram.sent)
        # Work is not held up by the real clock.
        with patch.object(gathering, "COMMENT_WAIT", 0):
            self.run(self._work(turn_id))
        return self.telegram.sent[already:]

    # Users

    def say(self, text, user=ADA, chat=None):
        self.last_said = next(self.telegram.ids)
        return self._admit(user, text, self.last_said, chat)

    def edit(self, message_id, text):
        return self._admit(ADA, text, message_id, edited=True)

    def press(self, message, label, user=None):
        details = {"press": "press", "pressed_on": message.id}
        return self._admit(user or message.to, message.buttons[label], None, message.to, **details)

    def block(self, user, is_announced):
        self.telegram.blocked_by.add(user)
        if is_announced:
            with self._chat_of(user) as (session, chat):
                accounts.lose(session, self.settings, chat, "the user blocked the bot", self.clock.now)
        return self.settle()

    def unblock(self, user):
        self.telegram.blocked_by.remove(user)
        with self._chat_of(user) as (session, chat):
            chat.retry_at = None
            accounts.reopen(session, chat, self.clock.now, by_allowed_user=False)
        return self.settle()

    # Mishaps

    def fail(self, user):
        """Telegram refuses all that is sent to a user."""
        self.telegram.fails_for.add(user)
        return []

    def recover(self, user):
        """Takes as long as the bot may need to try again."""
        self.telegram.fails_for.remove(user)
        self.clock.now += LONGEST_RETRY
        return self.settle()

    def keep_house(self, ran):
        """The hourly upkeep, after the daemon has really run for so long."""
        self.run(retention.prune(self.database, self.settings, self.clock.now, ran))

    # The operator

    def jobs(self):
        """As `jobs list --all --json`."""
        with self.database.reading() as session:
            found = reminders.search(session, None)
            return [records.summary(job, partial(occurrences.live_of, session, job)) for job in found]

    def history(self, job):
        """As `jobs history --json`."""
        with self.database.reading() as session:
            rows = reversed(occurrences.history(session, job["id"]))
            return [records.history_record(row, self.settings.timezone) for row in rows]

    def revoke(self, user):
        with self.database.writing() as session:
            accounts.revoke(session, user, self.clock.now)
        return self.settle()

    def allow(self, user):
        with self.database.writing() as session:
            accounts.allow(session, user, self.clock.now)
        return self.settle()

    def back_up(self):
        """Most backups are never used, so the file is written only by `restore`."""
        return Backup(self.clock.now, self._sqlite.serialize())

    def restore(self, backup, is_lost, after):
        """Stops the daemon, runs `restore` some time `after`, and starts it again."""
        self._beat()
        self.clock.now += after
        with _scratch_database() as (path, url):
            if not is_lost:
                path.write_bytes(self._sqlite.serialize())
            self._sqlite.deserialize(backup.data)
            backups.save(self.database, file := path.with_name("backup.db"), backup.at, is_running=True)
            restore(replace(self.settings, database_url=url), file, self.clock.now)
            self._sqlite.deserialize(path.read_bytes())
        self._start()
        return self.settle()

    @property
    def _sqlite(self):
        return self.database._connection.connection.driver_connection

    @contextmanager
    def _chat_of(self, user):
        with self.database.writing() as session:
            yield session, people.find_chat(session, people.TELEGRAM, user)

    def _start(self):
        channels = {people.TELEGRAM: self.telegram}
        self.engine = Engine(self.database, self.settings, self.clock, channels, self.telegram)
        self.engine.timers = FakeTimers()
        with self.database.writing() as session:
            steady_clock.advance(session, self.clock.now, timedelta())

    def _beat(self):
        """The last heartbeat of a daemon that stops."""
        with self.database.writing() as session:
            upkeep.set_system_value(session, "clock", self.clock.now.isoformat())

    def _admit(self, user, text, message_id, chat=None, **details):
        key, now = str(next(self.telegram.ids)), self.clock.now
        incoming = intake.Incoming(
            key, people.TELEGRAM, chat or user, user, now, text, NAMES[user], "en", message_id, details
        )
        with self.database.writing() as session:
            intake.admit(session, self.settings, incoming, now)
            waiting = inbox.next_in_each_chat(session, people.TELEGRAM)
        return self.settle(waiting and waiting[0][1])

    async def _work(self, turn_id):
        await self.engine._follow_clock()
        if turn_id:
            await self.engine._handle(turn_id)
            await self._send()
        zone_changes = self.engine._zone_changes._working
        while await self.engine._fire() or zone_changes:
            await asyncio.gather(*zone_changes.values())
            zone_changes.clear()
            await self._send()
        await self._send()  # Retries and holds end with time alone.

    async def _send(self):
        sender = self.engine._sender
        while await sender._step(IN_FLIGHT):
            await asyncio.gather(*sender._sending.values())


def remember_all_phrases():
    """Finding a text's phrases is pure and slow, and histories say the same things again and again."""
    phrases._scan = cache(phrases._scan)


@contextmanager
def _scratch_database():
    """Yields the path and the URL of a database that does not exist yet."""
    with (
        TemporaryDirectory() as folder,
        patch("reminderd.store.database.create_engine", create_engine_with_shared_cache),
    ):
        yield (path := Path(folder, "reminderd.db")), make_url(f"sqlite:///{path}")


@cache
def _database():
    """One connection serves every history, so that each statement is compiled once."""
    with _scratch_database() as (path, url):
        create_from_template(url)
        with open_quick(url) as migrated:
            migrated.copy_to(empty := path.with_name("empty.db"))
        return open_quick(IN_MEMORY), empty.read_bytes()
