"""The record of doses as a CSV file. docs/formats.md describes each column."""

from collections.abc import Sequence
from datetime import datetime

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.store import people
from reminderd.store.tables import Occurrence
from reminderd.transfer.spreadsheet import csv_lines

COLUMNS = ("reminder", "amount", "due", "state", "taken", "marked", "marked_by", "note")


def dose_table(actor: Actor, rows: Sequence[Occurrence]) -> str:
    """Returns doses as CSV. Its byte order mark tells a spreadsheet that it is UTF-8."""
    return "".join(["\ufeff", *csv_lines(COLUMNS, (_cells(actor, row) for row in rows))])


def _cells(actor: Actor, row: Occurrence) -> tuple[object, ...]:
    def stamp(instant: datetime | None) -> str | None:
        return instant.astimezone(actor.zone).isoformat(timespec="seconds") if instant else None

    mark = doses.mark_of(row)
    is_marked = mark is not Mark.UNMARKED
    who = people.find_user(actor.session, row.answered_by) if is_marked and row.answered_by else None
    dose = (
        row.reminder.text if row.reminder.stages else doses.label_of(row),
        doses.amount_of(row),
        stamp(row.due_at),
        mark,
        stamp(doses.taken_at(row)),
    )
    return (*dose, stamp(row.answered_at if is_marked else None), who and who.name, _note(row, mark))


def _note(row: Occurrence, mark: Mark) -> str | None:
    if doses.is_as_needed(row.reminder):
        return "as needed"
    if mark is Mark.DONE:
        return "late" if doses.is_late(row) else None
    if mark is Mark.SKIPPED:
        return None if row.answered_at else row.cause
    return None if row.sent_at else "not delivered"
