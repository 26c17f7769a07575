"""Writing reminders and the record of doses as CSV. docs/formats.md describes each column."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from io import StringIO

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.plans.replan import Leg
from reminderd.plans.version import NEVER
from reminderd.store import people, reminders, transfer, versions
from reminderd.store.shapes import Ceiling
from reminderd.store.tables import Occurrence, Reminder
from reminderd.store.transactions import Session
from reminderd.transfer.plain_series import PlainSeries, plain_series
from reminderd.when.instants import wall_time
from reminderd.when.plan import Plan

REMINDER_COLUMNS = (
    *("text", "when", "repeat", "except", "timezone", "notes", "status", "chat_id", "id", "uid"),
    *("gap_hours", "most_a_day"),
)

DOSE_COLUMNS = (
    *("reminder", "amount", "due", "state", "taken", "marked", "marked_by"),
    *("note", "comment", "reading"),
)

# A spreadsheet may split at semicolons, tabs or line ends whatever the quotes say, so a formula can begin
# after any of them. An apostrophe there makes it text. One that is there already gets another.
_FORMULA = r"""[\s"']*[-=+@＝＋－＠]"""
_UNGUARDED = re.compile(rf"(?:^|(?<=[;\t\r\n]))(?={_FORMULA})")
_GUARD = re.compile(rf"(?:^|(?<=[;\t\r\n]))'(?={_FORMULA})")


def export_spreadsheet(
    session: Session, now: datetime, on_damage: transfer.OnDamage, **scope: object
) -> Iterator[str]:
    """Yields the lines of a CSV file. The byte-order mark tells Excel that they are UTF-8."""

    def rows() -> Iterator[list[object]]:
        for status in reminders.CURRENT:
            for reminder, past in transfer.to_come(session, on_damage, status=status, **scope):
                try:
                    yield from _reminder_rows(reminder, past, now)
                except (ValueError, LookupError):
                    on_damage(Reminder.__tablename__, reminder.id)

    yield "\ufeff"
    yield from csv_lines(REMINDER_COLUMNS, rows())


def _reminder_rows(reminder: Reminder, past: list[Occurrence], now: datetime) -> list[list[object]]:
    """Gives a reminder's rows. One that is paused has the times that resuming would bring."""
    if doses.is_as_needed(reminder):
        ceiling = (reminder.medicine and reminder.medicine.ceiling) or Ceiling()
        gap = f"{ceiling['gap_seconds'] / 3600:g}" if "gap_seconds" in ceiling else None
        most = f"{ceiling['most']:g} {ceiling.get('unit', '')}".strip() if "most" in ceiling else None
        return [[reminder.text, None, "as needed", None, None, *_about(reminder), reminder.uid, gap, most]]
    version = versions.version_of(reminder)
    legs = [Leg(version.unpaused if reminder.is_paused else version, versions.record_of(reminder), NEVER)]
    return [_reminder_cells(reminder, part) for part in plain_series(reminder, past, legs, now)]


def _about(reminder: Reminder) -> list[object]:
    return [reminder.origin.get("details"), reminder.status, reminder.chat.external_id, reminder.id]


def _reminder_cells(reminder: Reminder, part: PlainSeries) -> list[object]:
    plan = Plan.of(part.schedule).continued(part.next) if part.schedule.rule else part.schedule
    left_out = (wall_time(at, plan.zone).isoformat() for at in sorted(plan.skipped) if at > plan.first)
    return [
        part.text,
        wall_time(plan.start, plan.zone).isoformat(" ", "seconds").removesuffix(":00"),
        plan.rule,
        " ".join(left_out),
        plan.zone.key,
        *_about(reminder),
        part.uid,
        None,
        None,
    ]


def dose_table(actor: Actor, rows: Sequence[Occurrence]) -> str:
    """Returns doses as CSV. Its byte order mark tells a spreadsheet that it is UTF-8."""
    return "".join(["\ufeff", *csv_lines(DOSE_COLUMNS, (_dose_cells(actor, row) for row in rows))])


def _dose_cells(actor: Actor, row: Occurrence) -> tuple[object, ...]:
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
    said = _note(row, mark), row.comment, row.reading  # A list is written as in JSON.
    return (*dose, stamp(row.answered_at if is_marked else None), who and who.name, *said)


def _note(row: Occurrence, mark: Mark) -> str | None:
    if doses.is_as_needed(row.reminder):
        return "as needed"
    if doses.is_extra(row):
        return row.cause
    if mark is Mark.DONE:
        return "late" if doses.is_late(row) else None
    if mark is Mark.SKIPPED:
        return None if row.answered_at else row.cause
    return None if row.sent_at else "not delivered"


def csv_lines(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yields the headings and then each row, with its line end. No cell can be taken for a formula."""
    yield _line(headings)
    yield from map(_line, rows)


def unguarded(cell: str) -> str:
    """Gives back the text of a cell that `csv_lines` wrote."""
    return _GUARD.sub("", cell)


def _line(row: Sequence[object]) -> str:
    line = StringIO()
    csv.writer(line).writerow("" if cell is None else _UNGUARDED.sub("'", str(cell)) for cell in row)
    return line.getvalue()
