"""Turning each request for a report's file into that file. Meanwhile no message waits, in any chat."""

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

FORMS: tuple[reports.Form, ...] = ("pictures", "pdf")


class _Order(NamedTuple):
    reader: Actor
    request: ReportRequest
    reminders: list[Reminder]


class Reports:
    """Draws one report at a time, so that the memory that it takes is bounded."""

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
        messages: list[Message] = []
        try:
            messages, to_draw = await self._database.read_aside(
                lambda session: in_one_language(partial(self._draft, request_id, session))
            )
            if to_draw:
                pictures, (pdf,) = await reports.draw(*to_draw)
                blank = Message(topic=messages[0].topic)
                messages = [replace(blank, picture=base64.b64encode(each).decode()) for each in pictures]
                messages.append(
                    replace(blank, file_name="doses.pdf", document=base64.b64encode(pdf).decode())
                )
        except (DatabaseError, DatabaseUnusable):
            raise
        except Exception:
            log.exception("report_failed outbox_id=%s", request_id)
        await self._database.write(partial(self._queue, request_id, messages))

    def _draft(self, request_id: int, session: Session) -> tuple[list[Message], list[reports.Report]]:
        """Returns the CSV file, or else what is to be drawn and the message for a failure."""
        if (job := self._job(session, request_id)) is None:
            return [], []
        reader, request, found = job
        start, end = datetime.fromisoformat(request["start"]), datetime.fromisoformat(request["end"])
        if not request["is_chart"]:
            table = dose_table(reader, doses.within(session, found, start, end, reader.now))
            return [Message(table, topic=request["topic"], file_name="doses.csv")], []
        apology = reader.translator.say("I could not draw the chart. The file has every dose.")
        to_draw = [reports.compose(reader, found, start, end, form) for form in FORMS]
        return [Message(apology, topic=request["topic"])], to_draw

    def _queue(self, request_id: int, messages: list[Message], session: Session) -> None:
        if job := self._job(session, request_id):
            for message in messages:
                outbox.queue(
                    session, job.reader.chat.id, OutboxKind.SAY, payload={"message": message.to_json()}
                )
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
