"""Reminders as a spreadsheet, in the columns that the import reads."""

from collections.abc import Callable, Iterator
from datetime import datetime

from reminderd.store import reminders, transfer
from reminderd.store.tables import Reminder
from reminderd.store.transactions import Session
from reminderd.transfer.plain_series import PlainSeries, plain_series
from reminderd.transfer.spreadsheet import csv_lines
from reminderd.when.instants import wall_time
from reminderd.when.plan import Plan

HEADINGS = ("text", "when", "repeat", "except", "timezone", "notes", "status", "chat_id", "id", "uid")


def export_spreadsheet(
    session: Session, now: datetime, on_damage: Callable[[int], object], **scope: object
) -> Iterator[str]:
    """Yields the lines of a CSV file. The byte-order mark tells Excel that they are UTF-8."""

    def rows() -> Iterator[list[object]]:
        for status in reminders.CURRENT:
            for reminder, past, _ in transfer.reminders(session, on_damage, status=status, **scope):
                try:
                    yield from [_row(reminder, part) for part in plain_series(reminder, past, now)]
                except (ValueError, LookupError):
                    on_damage(reminder.id)

    yield "\ufeff"
    yield from csv_lines(HEADINGS, rows())


def _row(reminder: Reminder, part: PlainSeries) -> list[object]:
    plan = Plan.of(part.schedule).continued(part.next) if part.schedule.rule else part.schedule
    left_out = (wall_time(at, plan.zone).isoformat() for at in sorted(plan.skipped) if at > plan.first)
    return [
        part.text,
        wall_time(plan.start, plan.zone).isoformat(" ", "seconds").removesuffix(":00"),
        plan.rule,
        " ".join(left_out),
        plan.zone.key,
        reminder.origin.get("details"),
        reminder.status,
        reminder.chat.external_id,
        reminder.id,
        part.uid,
    ]
