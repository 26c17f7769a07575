"""A medicine taken as needed, measured against the limits that its user gave."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from reminderd.core import doses, limits
from reminderd.store.tables import Occurrence, Reminder
from reminderd.store.transactions import Session
from reminderd.when import quantities
from reminderd.when.amounts import with_amount
from reminderd.when.instants import DAY
from reminderd.when.quantities import Quantity


@dataclass(frozen=True)
class Standing:
    last: datetime | None  # The latest dose.
    used: float  # In the last 24 hours, in the unit of the user's most.
    free_at: datetime | None  # When both limits allow another dose. None if they already do.


def gap_of(reminder: Reminder) -> timedelta:
    return timedelta(seconds=(reminder.ceiling or {}).get("gap_seconds", 0))


def most_of(reminder: Reminder) -> Quantity | None:
    """Returns the user's limit for any 24 hours. With no unit, it counts doses."""
    ceiling = reminder.ceiling or {}
    return Quantity(ceiling["most"], ceiling.get("unit", "")) if "most" in ceiling else None


def standing(session: Session, reminder: Reminder, now: datetime) -> Standing:
    rows = doses.times_taken(session, reminder, now - limits.LONGEST_GAP, now)
    in_day = [row for row in rows if row.due_at > now - DAY]
    waits = [rows[-1].due_at + gap_of(reminder)] if rows else []
    if most := most_of(reminder):
        room = most.number - min(most.number, _size(reminder, reminder.text, None))
        waits += [row.due_at + DAY for n, row in enumerate(in_day) if _total(in_day[n:]) > room]
    free_at = max((wait for wait in waits if wait > now), default=None)
    return Standing(rows[-1].due_at if rows else None, _total(in_day), free_at)


def gap_broken_by(session: Session, row: Occurrence) -> timedelta | None:
    """Returns the distance to the nearest other dose, if that is less than the user's gap."""
    gap = gap_of(row.reminder)
    near = doses.times_taken(session, row.reminder, row.due_at - gap, row.due_at + gap)
    distances = (abs(other.due_at - row.due_at) for other in near if other is not row)
    return min((distance for distance in distances if distance < gap), default=None)


def most_in_a_day_with(session: Session, row: Occurrence) -> float:
    """Returns the largest total of any 24 hours that hold this dose.

    A dose may be logged after later ones.
    """
    near = doses.times_taken(session, row.reminder, row.due_at - DAY, row.due_at + DAY)
    ends = [other.due_at for other in near if row.due_at <= other.due_at < row.due_at + DAY]
    days = ([other for other in near if end - DAY < other.due_at <= end] for end in ends)
    return max(map(_total, days), default=0)


def _total(rows: Sequence[Occurrence]) -> float:
    sizes = (
        _size(row.reminder, with_amount(row.reminder.text, row.amount), row.taken_amount) for row in rows
    )
    return round(sum(sizes), 6)


def _size(reminder: Reminder, dose: str, taken: str | None) -> float:
    """Returns the size of one dose, in the unit of the user's limit for 24 hours."""
    most = most_of(reminder)
    if most is None or not most.unit:
        return 1
    if weight := Quantity(1, most.unit).milligrams:
        return quantities.milligrams_in(dose, taken) / weight
    return quantities.used_by(dose, taken, drawn=not most.is_counted)
