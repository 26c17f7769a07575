"""Turning each request for a report's file into that file. Meanwhile no message waits, in any chat."""

import asyncio
import base64
import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.clock import Clock, Signal
from reminderd.core.messages import Message
from reminderd.settings import Settings
from reminderd.store import outbox, people, reminders
from reminderd.store.database import Database, DatabaseUnusable
from reminderd.store.shapes import ReportRequest
from reminderd.store.tables import OutboxKind, Reminder
from reminderd.store.transactions import DatabaseError, Session
from reminderd.text.language import in_one_language
from reminderd.transfer.spreadsheet_export import dose_table
from reminderd.views import reports

log = logging.getLogger(__name__)

DRAWING_SECONDS = 120


class _Order(NamedTuple):
    reader: Actor
    request: ReportRequest
    reminders: list[Reminder]


class Reports:
    """Draws one chart at a time, so that the memory that it takes is bounded."""

    def __init__(
        self, database: Database, settings: Settings, channel: str, clock: Clock, on_ready: Callable[[], None]
    ) -> None:
        self.signal = Signal()
        self._database, self._settings, self._channel = database, settings, channel
        self._clock, self._on_ready = clock, on_ready

    async def run(self) -> None:
        while True:
            while request_id := await self._database.read(partial(outbox.next_report, channel=self._channel)):
                await self._make(request_id)
                self._on_ready()
            await self.signal.wait()

    async def _make(self, request_id: int) -> None:
        message = None
        try:
            message, chart = await self._database.read(
                lambda session: in_one_language(partial(self._draft, request_id, session))
            )
            if message and chart:
                async with asyncio.timeout(DRAWING_SECONDS):
                    picture = await reports.draw(chart)
                message = replace(message, text="", picture=base64.b64encode(picture).decode())
        except (DatabaseError, DatabaseUnusable):
            raise
        except Exception:
            log.exception("report_failed outbox_id=%s", request_id)
        await self._database.write(partial(self._queue, request_id, message))

    def _draft(self, request_id: int, session: Session) -> tuple[Message | None, reports.Chart | None]:
        """Returns the CSV file, or else a chart with the message that stands in if it cannot be drawn."""
        if (job := self._job(session, request_id)) is None:
            return None, None
        reader, request, found = job
        start, end = datetime.fromisoformat(request["start"]), datetime.fromisoformat(request["end"])
        rows = doses.within(session, found, start, end, reader.now)
        if not request["is_chart"]:
            return Message(dose_table(reader, rows), topic=request["topic"], file_name="doses.csv"), None
        apology = reader.translator.say("I could not draw the chart. The file has every dose.")
        return Message(apology, topic=request["topic"]), reports.chart(reader, rows, end)

    def _queue(self, request_id: int, message: Message | None, session: Session) -> None:
        if message and (job := self._job(session, request_id)):
            outbox.queue(session, job.reader.chat.id, OutboxKind.SAY, payload={"message": message.to_json()})
        outbox.remove(session, request_id)

    def _job(self, session: Session, request_id: int) -> _Order | None:
        """Loads a request.

        Returns None if its user has been erased, or their link has ended, since they asked.
        """
        if (outgoing := outbox.get(session, request_id)) is None:
            return None
        request = outgoing.payload["report"]
        found = list(reminders.with_ids(session, request["reminder_ids"]))
        user = people.find_user(session, request["user_id"])
        reader = user and Actor(session, self._settings, user, outgoing.chat, self._clock())
        is_allowed = reader and found and all(map(reader.can_see, found))
        return _Order(reader.about(found[0]), request, found) if reader and is_allowed else None
