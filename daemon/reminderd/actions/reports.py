"""Asking for a report. It is drawn later, beside the daemon's other work."""

from datetime import datetime

from reminderd.actions.intents import Intent
from reminderd.core.actor import Actor
from reminderd.store import outbox, people
from reminderd.store.shapes import Payload, ReportRequest
from reminderd.store.tables import OutboxKind
from reminderd.text.language import Refusal

MOST_WAITING = 3


class SendReport(Intent):
    reminder_ids: tuple[int, ...]
    start: datetime
    end: datetime

    def run(self, actor: Actor) -> None:
        if actor.chat.channel == people.TERMINAL:
            raise Refusal("A terminal cannot show files. `reminderd report FILE` writes them.")
        waiting = [
            row for row in outbox.unsent(actor.session, actor.chat.id) if row.kind == OutboxKind.REPORT
        ]
        if len(waiting) >= MOST_WAITING:
            raise Refusal("I am still drawing the reports that you asked for.")
        for is_chart in (False, True):
            request = ReportRequest(
                user_id=actor.user.id,
                reminder_ids=[actor.reminder(number).id for number in self.reminder_ids],
                start=self.start.isoformat(),
                end=self.end.isoformat(),
                topic=actor.message.details.get("topic"),
                is_chart=is_chart,
            )
            outbox.queue(actor.session, actor.chat.id, OutboxKind.REPORT, payload=Payload(report=request))
