"""The record as a patient reads it: each dose that was owed, and what became of it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum, auto

from reminderd.store import occurrences
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.store.transactions import Session

LATE_AFTER = timedelta(hours=1)


class Mark(StrEnum):
    """What became of a dose. One that nobody answered may well have been taken."""

    DONE = auto()
    SKIPPED = auto()
    UNMARKED = auto()


def mark_of(row: Occurrence) -> Mark:
    return Mark(row.state) if row.state in (OccurrenceState.DONE, OccurrenceState.SKIPPED) else Mark.UNMARKED


def taken_at(row: Occurrence) -> datetime | None:
    """Returns when a dose was taken: as the user said, or else when they ticked it."""
    return (row.taken_at or row.answered_at or row.due_at) if row.state == OccurrenceState.DONE else None


def amount_of(row: Occurrence) -> str | None:
    return row.taken_amount or row.amount


def is_late(row: Occurrence) -> bool:
    return (taken_at(row) or row.due_at) - row.due_at > LATE_AFTER


def is_as_needed(reminder: Reminder) -> bool:
    return reminder.kind == ReminderKind.AS_NEEDED


def is_medicine(reminder: Reminder) -> bool:
    """Returns whether it belongs in a report that names nothing: a plain repeat, or one taken as needed."""
    return is_as_needed(reminder) or bool(reminder.rule and reminder.kind == ReminderKind.PLAIN)


def is_dose(row: Occurrence, now: datetime) -> bool:
    """Returns whether a row counts as a dose. A time that a move made void, or that is to come, does not."""
    if row.state == OccurrenceState.SKIPPED and row.cause == Cause.MOVED:
        return False
    is_moved_ahead = row.state == OccurrenceState.WAITING and not row.sent_at and (row.ring_at or now) > now
    return row.state == OccurrenceState.DONE or (row.due_at <= now and not is_moved_ahead)


def within(
    session: Session, reminders: Iterable[Reminder], start: datetime, end: datetime, now: datetime
) -> list[Occurrence]:
    """Returns the doses due from `start` up to `end`, oldest first."""
    rows = occurrences.of_reminders(session, [reminder.id for reminder in reminders], start, end)
    return [row for row in rows if is_dose(row, now)]


def count_marks(rows: Iterable[Occurrence]) -> Counter[Mark]:
    return Counter(map(mark_of, rows))


def times_taken(session: Session, reminder: Reminder, start: datetime, end: datetime) -> Sequence[Occurrence]:
    """Returns the doses of a medicine taken as needed in (start, end], oldest first."""
    rows = occurrences.due_between(session, reminder.id, start, end)
    return [row for row in rows if row.state == OccurrenceState.DONE]
