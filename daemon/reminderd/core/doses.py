"""The record as a patient reads it: each dose that was owed, and what became of it."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum, auto

from reminderd.store import occurrences
from reminderd.store.medicines import DoseCount
from reminderd.store.reminders import Outline
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.store.transactions import Session
from reminderd.when.amounts import with_amount
from reminderd.when.dosage import Dosage, milligrams_of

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


def is_as_needed(reminder: Outline | Reminder) -> bool:
    return reminder.kind == ReminderKind.AS_NEEDED


def is_extra(row: Occurrence) -> bool:
    return row.cause == Cause.EXTRA


def is_logged(row: Occurrence) -> bool:
    """Returns whether a row is only there because it was taken. No plan owed it."""
    return is_extra(row) or is_as_needed(row.reminder)


def is_paused(row: Occurrence) -> bool:
    return row.state == OccurrenceState.SKIPPED and row.cause == Cause.PAUSED and not row.answered_at


def is_void(row: Occurrence) -> bool:
    """Returns whether a move has left a row with no time."""
    return row.state == OccurrenceState.SKIPPED and row.cause == Cause.MOVED


def owed(rows: Iterable[Occurrence]) -> list[Occurrence]:
    """Returns the doses that a total counts: none that is an extra, or fell in a pause."""
    return [row for row in rows if not (is_extra(row) or is_paused(row))]


def is_medicine(reminder: Outline | Reminder) -> bool:
    return reminder.medicine_id is not None


def dosage_of(reminder: Reminder, amount: str | None = None) -> Dosage:
    """Returns the numbers of a reminder's dose, with any amount that its plan gives it."""
    stored = reminder.dosage or {}
    usual = Dosage(stored.get("quantity"), stored.get("unit"), stored.get("strength"))
    if not amount or amount == reminder.amount:
        return usual
    # The words give the whole dose, as "5 mg" does for half a tablet of 10 mg. So another weight is a share.
    is_whole = usual.quantity and (not reminder.amount or milligrams_of(reminder.amount) == usual.milligrams)
    return usual.as_taken(amount) if is_whole and milligrams_of(amount) else usual.with_amount(amount)


def give_amount(row: Occurrence, amount: str | None) -> None:
    """Gives a time its amount, and freezes the words and the numbers that follow from that."""
    row.amount = amount
    row.label = with_amount(row.reminder.text, amount) if is_medicine(row.reminder) else None
    row.quantity, row.unit, row.strength = dosage_of(row.reminder, amount)


def label_of(row: Occurrence) -> str:
    """Returns a time's words. A chore's follow its reminder's."""
    return row.label or with_amount(row.reminder.text, row.amount)


def as_taken(row: Occurrence | DoseCount) -> Dosage:
    planned = Dosage(row.quantity, row.unit, row.strength)
    return planned.as_taken(row.taken_amount) if row.taken_amount else planned


def time_of(row: Occurrence) -> datetime:
    """Returns when a dose was taken, or else when it was due."""
    return taken_at(row) or row.due_at


def is_dose(row: Occurrence, now: datetime) -> bool:
    """Returns whether a row counts as a dose. A time that a move made void, or that is to come, does not."""
    if is_void(row):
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
