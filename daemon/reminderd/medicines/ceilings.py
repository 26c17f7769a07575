"""Measures all the doses of a medicine against the limits that its user gave."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.core import doses
from reminderd.medicines import cabinet, supply
from reminderd.store import holes, outbox
from reminderd.store import medicines as stored
from reminderd.store.shapes import Ceiling
from reminderd.store.tables import Hole, Medicine, Occurrence, OccurrenceState, Reminder
from reminderd.store.transactions import Session
from reminderd.when.dosage import Dosage, milligrams_of, size_in
from reminderd.when.instants import DAY
from reminderd.when.quantities import Quantity

LATEST_RING = 2 * DAY  # How long after its time a dose is looked for, in case it rang late.


class _Counted(NamedTuple):
    at: datetime
    size: float | None  # In the unit of the user's most. None if that cannot be known.
    row: Occurrence

    @property
    def is_taken(self) -> bool:
        return self.row.state == OccurrenceState.DONE


@dataclass(frozen=True)
class Standing:
    """Where a medicine stands. The limits allow another dose only if there is no wait and no doubt."""

    used: float  # Taken in the last 24 hours, in the unit of the user's most.
    free_at: datetime | None  # When the doses that were taken allow another. None if they already do.
    free_either_way_at: datetime | None  # The same, if the unmarked ones were taken too.
    unmarked: list[Occurrence]  # Those that would count, had they been taken.
    unmeasured: list[Occurrence]  # Those whose size is not known in the limit's unit.
    related: list[Occurrence]  # Doses of medicines with a related name, which may hold the same drug.
    hole: Hole | None
    is_too_large: bool  # One dose alone is over the most, or its size is not known.

    @property
    def allows_another(self) -> bool:
        return not (
            self.free_either_way_at or self.unmeasured or self.related or self.hole or self.is_too_large
        )


def gap_of(medicine: Medicine) -> timedelta:
    return timedelta(seconds=(medicine.ceiling or {}).get("gap_seconds", 0))


def most_of(medicine: Medicine) -> Quantity | None:
    """Returns the user's limit for any 24 hours. With no unit, it counts doses."""
    ceiling = medicine.ceiling or {}
    return Quantity(ceiling["most"], ceiling.get("unit", "")) if "most" in ceiling else None


def size_of_next(session: Session, medicine: Medicine, reminder: Reminder) -> float | None:
    """Returns the size of a reminder's next dose, in the unit of the user's most."""
    return _measure(session, medicine)(supply.next_dosage(reminder))


def standing(session: Session, medicine: Medicine, reminder: Reminder, now: datetime) -> Standing:
    """Returns whether the limits allow another dose of one of a medicine's reminders."""
    window = max(gap_of(medicine), DAY if most_of(medicine) else timedelta())
    # After the clock is set back, a dose that was taken may be dated ahead.
    found = _doses(session, medicine, now - window, now + DAY)
    possible = [dose for dose in found if dose.is_taken or doses.is_dose(dose.row, now)]
    taken = [dose for dose in possible if dose.is_taken]
    in_day = [dose for dose in possible if dose.at > now - DAY]
    size, most = size_of_next(session, medicine, reminder) or 0, most_of(medicine)
    return Standing(
        used=_total([dose for dose in in_day if dose.is_taken]),
        free_at=_free_at(medicine, taken, size, now),
        free_either_way_at=_free_at(medicine, possible, size, now),
        unmarked=[dose.row for dose in possible if not dose.is_taken],
        unmeasured=[dose.row for dose in in_day if dose.size is None],
        related=[
            row
            for other in cabinet.related_to(session, medicine)
            for _, row in _timed(session, other, now - window, now)
        ],
        hole=holes.latest_since(session, now - window),
        is_too_large=most is not None and not 0 < size <= most.number,
    )


def gap_broken_by(session: Session, medicine: Medicine, row: Occurrence) -> timedelta | None:
    """Returns the distance from a dose to the nearest other, if that is under the user's gap."""
    gap, at = gap_of(medicine), doses.time_of(row)
    near = _doses(session, medicine, at - gap, at + gap)
    distances = (abs(other.at - at) for other in near if other.is_taken and other.row is not row)
    return min((distance for distance in distances if distance < gap), default=None)


def most_in_a_day_with(session: Session, medicine: Medicine, row: Occurrence) -> float:
    """Returns the largest total of any 24 hours that hold a dose. It may be logged after later ones."""
    at = doses.time_of(row)
    near = [dose for dose in _doses(session, medicine, at - DAY, at + DAY) if dose.is_taken]
    ends = [dose.at for dose in near if at <= dose.at < at + DAY]
    return max((_total([dose for dose in near if end - DAY < dose.at <= end]) for end in ends), default=0)


def strictest(limited: Sequence[tuple[Ceiling, Dosage]]) -> Ceiling | None:
    """Joins limits, each with the dose that it was given for, in the most exact of their units."""
    joined = Ceiling()
    if gaps := [ceiling["gap_seconds"] for ceiling, _ in limited if "gap_seconds" in ceiling]:
        joined["gap_seconds"] = max(gaps)
    mosts = [(Quantity(each["most"], each.get("unit", "")), dose) for each, dose in limited if "most" in each]
    if mosts:
        unit = max(
            (most for most, _ in mosts), key=lambda most: (bool(most.milligrams), bool(most.unit))
        ).unit
        joined["most"] = min(filter(None, (_in_unit(most, dose, unit) for most, dose in mosts)))
        joined["unit"] = unit
    return joined or None


def _in_unit(most: Quantity, dose: Dosage, unit: str) -> float | None:
    if most.unit == unit:
        return most.number
    old, new = size_in(dose, most.unit, dose), size_in(dose, unit, dose)
    return round(most.number / old * new, 6) if old and new else None


def _free_at(medicine: Medicine, counted: Sequence[_Counted], size: float, now: datetime) -> datetime | None:
    """Returns when the gap has passed, and enough has left the last 24 hours to make room for a dose."""
    waits = [dose.at + gap_of(medicine) for dose in counted]
    if most := most_of(medicine):
        room = max(0, most.number - size)
        waits += [dose.at + DAY for place, dose in enumerate(counted) if _total(counted[place:]) > room]
    return max((wait for wait in waits if wait > now), default=None)


def _measure(session: Session, medicine: Medicine) -> Callable[[Dosage], float | None]:
    """Returns what gives a dose's size in the unit of the user's most. A tablet is the weakest in use."""
    most, usual = most_of(medicine), map(doses.dosage_of, cabinet.in_use(session, medicine))
    weakest = min(usual, key=lambda dose: milligrams_of(dose.strength) or math.inf, default=Dosage())
    return lambda dose: size_in(dose, most.unit if most else "", weakest)


def _doses(session: Session, medicine: Medicine, start: datetime, end: datetime) -> list[_Counted]:
    """Returns the doses that were or may have been taken, oldest first."""
    size_of = _measure(session, medicine)
    return [
        _Counted(at, size_of(doses.as_taken(row)), row) for at, row in _timed(session, medicine, start, end)
    ]


def _timed(
    session: Session, medicine: Medicine, start: datetime, end: datetime
) -> list[tuple[datetime, Occurrence]]:
    """Returns each dose with its time. One that is not marked may have been taken when it last rang."""
    found = [
        (doses.taken_at(row) or max(row.due_at, outbox.last_rung_at(session, row) or row.due_at), row)
        for row in stored.doses(session, medicine, start - LATEST_RING, end)
    ]
    return sorted(((at, row) for at, row in found if at > start), key=lambda dose: dose[0])


def _total(counted: Sequence[_Counted]) -> float:
    return round(sum(dose.size or 0 for dose in counted), 6)
