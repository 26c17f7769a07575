"""The harness's bot made cheap: a database in memory, and a channel with no HTTP behind it."""

import asyncio
from contextlib import asynccontextmanager
from functools import cache, partial
from itertools import count
from unittest.mock import patch

from sqlalchemy import make_url

from reminderd.actions import gathering, intake
from reminderd.core.messages import Sent
from reminderd.delivery.sender import IN_FLIGHT
from reminderd.service.engine import Engine
from reminderd.settings import Settings
from reminderd.store import inbox, occurrences, people, reminders
from reminderd.transfer import records
from tests.databases import open_quick
from tests.harness import ADA, Bot, FakeClock
from tests.loops import FakeTimers
from tests.patient.reading import Heard

IN_MEMORY = make_url("sqlite://")


class DirectChannel:
    """Stands where Telegram does."""

    def __init__(self, clock):
        self.sent, self.toasts, self.ids, self._clock = [], [], count(1), clock

    async def send(self, chat, message):
        self.sent.append(Heard(next(self.ids), self._clock(), message.text, _buttons(message)))
        return Sent(self.sent[-1].id)

    async def replace(self, chat, message_id, message):
        """Old buttons stay, as on a phone that has not caught up."""
        if message:
            self.sent.append(Heard(message_id, self._clock(), message.text, _buttons(message), is_edit=True))

    async def answer_press(self, press, toast):
        self.toasts.append(toast)

    @asynccontextmanager
    async def progress(self, chat, topic, turn_id):
        yield lambda steps: None


class DirectBot(Bot):
    """The real engine, inbox, turns, firing and rendering. `say`, `edit` and `press` return all that came.

    The steps of the engine's loops are called in turn, since their idle polling would double the cost.
    """

    def __init__(self, now, zone):
        self.clock = FakeClock(now)
        self.telegram = DirectChannel(self.clock)
        self.settings = Settings(database_url=IN_MEMORY, allowed_users=(str(ADA),), timezone=zone)
        self._runner = asyncio.Runner()
        self.run, self.close = self._runner.get_loop().run_until_complete, self._runner.close
        self.database, empty = _database()
        _sqlite(self.database).deserialize(empty)
        with self.database.writing() as session:
            people.ensure_user(session, ADA).zone = zone.key
        self.restart()

    def restart(self):
        channels = {people.TELEGRAM: self.telegram}
        self.engine = Engine(self.database, self.settings, self.clock, channels, self.telegram)
        self.engine.timers = FakeTimers()

    def settle(self, turn_id=None):
        already = len(self.telegram.sent)
        # Work is not held up by the real clock.
        with patch.object(gathering, "COMMENT_WAIT", 0):
            self.run(self._work(turn_id))
        return self.telegram.sent[already:]

    def say(self, text):
        self.last_said = next(self.telegram.ids)
        return self._admit(text, self.last_said)

    def edit(self, message_id, text):
        return self._admit(text, message_id, edited=True)

    def press(self, message, label):
        return self._admit(message.buttons[label], None, press="press", pressed_on=message.id)

    def jobs(self):
        """As `jobs list --all --json`."""
        with self.database.reading() as session:
            found = reminders.search(session, None)
            return [records.summary(job, partial(occurrences.live_of, session, job)) for job in found]

    def history(self, job):
        """As `jobs history --json`."""
        with self.database.reading() as session:
            rows = reversed(occurrences.history(session, job["id"]))
            return [records.occurrence_record(row, self.settings.timezone) for row in rows]

    def _admit(self, text, message_id, **details):
        key, now = str(next(self.telegram.ids)), self.clock.now
        incoming = intake.Incoming(
            key, people.TELEGRAM, ADA, ADA, now, text, "Ada", "en", message_id, details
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

    async def _send(self):
        sender = self.engine._sender
        while await sender._step(IN_FLIGHT):
            await asyncio.gather(*sender._sending.values())


def _buttons(message):
    return {button.label: button.command for row in message.buttons for button in row}


@cache
def _database():
    """One connection serves every history, so that each statement is compiled once."""
    database = open_quick(IN_MEMORY)
    return database, _sqlite(database).serialize()


def _sqlite(database):
    return database._connection.connection.driver_connection
