"""The doses to come. Firing, lists, previews, stock forecasts and exports all read them here."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from reminderd.plans.record import Fate, Record
from reminderd.plans.version import NEVER, Silence, Version
from reminderd.when.instants import DAY, SECOND, localize, wall_time

MOST_AT_ONCE = 100  # Of the doses that come at once, as after downtime, older ones are only counted.


class Dose(NamedTuple):
    serial: int
    at: datetime
    amount: str | None
    silence: Silence | None
    slot: datetime  # Its time in the plan. That is `at`, unless an override gives it another.


class Arrival(NamedTuple):
    """What the passing of time has brought."""

    doses: list[Dose]  # Those that need an entry, oldest first.
    left_out: int  # How many more came before them.
    record: Record


def owed(version: Version, record: Record, after: datetime | None = None) -> Iterator[Dose]:
    """Yields the doses that are still to ring, in order, or only those after an instant.

    A dose that has an entry is not among them. If it was moved or snoozed, its entry says when it rings.
    """
    doses = planned(version, record, after)
    while dose := next(doses, None):
        if not (span := dose.silence and version.silence_at(dose.at)):
            yield dose
        elif span.end == NEVER:
            return
        else:
            doses = planned(version, record, span.end - timedelta.resolution)


def planned(version: Version, record: Record, after: datetime | None = None) -> Iterator[Dose]:
    """Yields what `owed` does, and also the doses that a skip or a pause keeps from ringing."""
    return (dose for dose in _numbered(version, record, after) if _needs_entry(version, record, dose))


def arrived(version: Version, record: Record, now: datetime) -> Arrival:
    """Returns the doses whose time has come, and the record moved on past them."""

    def come_after(instant: datetime | None) -> Iterator[Dose]:
        return takewhile(lambda dose: dose.at <= now, _numbered(version, record, instant))

    doses, left_out = list(islice(come_after(None), MOST_AT_ONCE + 1)), 0
    if len(doses) > MOST_AT_ONCE:
        since = now
        for _ in range(MOST_AT_ONCE):
            since = (version.plan.unskipped.latest(since) or since) - SECOND
        earliest, doses = doses[0], list(come_after(since))
        left_out = _count_without_entry(version, record, earliest.slot, since)
    if not doses:
        return Arrival([], 0, record)
    last = doses[-1]
    ahead = frozenset(serial for serial in record.ahead if serial > last.serial)
    needed = [dose for dose in doses if _needs_entry(version, record, dose)]
    return Arrival(
        needed, left_out, replace(record, last_serial=last.serial, last_slot=last.slot, ahead=ahead)
    )


def rewound(version: Version, record: Record, to: datetime) -> Record:
    """Returns the record as if no time after an instant had come, for when a clock was ahead."""
    return replace(
        record,
        last_serial=min(record.last_serial, version.serial_at(to)),
        last_slot=min(record.last_slot, to),
    )


def reached(version: Version, record: Record) -> tuple[int, datetime]:
    """Returns the serial and the instant after which the plan's doses have yet to come."""
    if record.last_serial <= version.before:
        return version.before, version.plan.first - SECOND
    return record.last_serial, max(record.last_slot, version.plan.first)


def last_owed(version: Version, record: Record) -> datetime | None:
    """Returns the time of the last dose that `owed` gives. None if it gives none, or has no end."""
    slot = version.plan.last and last_ringing_slot(version, version.plan.last)
    while slot and version.serial_at(slot) in record.ahead:
        slot = last_ringing_slot(version, slot - SECOND)
    return _time_of(version, slot) if slot and slot > reached(version, record)[1] else None


def last_ringing_slot(version: Version, by: datetime) -> datetime | None:
    """Returns the plan's last time up to an instant that is in no skip or pause."""
    slot = version.plan.latest(by)
    while slot and (span := version.silence_at(slot)):
        slot = version.plan.latest(max(span.start, version.plan.first) - SECOND)
    return slot


def count_left(version: Version, record: Record) -> int:
    """Counts the doses that a course has yet to ring. A pause with no end uses them up only as they come."""
    (_, since), last = reached(version, record), version.plan.last
    in_plan = _count_without_entry(version, record, since + SECOND, last) if last else 0
    return in_plan - _count_silenced(version, record, last or since)


def count_unused(version: Version, record: Record, until: datetime = NEVER) -> int:
    """Counts the doses of a course, or those up to an instant, that skips and pauses use up."""
    on_record = [
        entry
        for entry in record.entries
        if entry.fate in (Fate.SKIPPED, Fate.PASSED_OVER) and entry.number and entry.due <= until
        if entry.serial is None or entry.serial > version.before_course
    ]
    return len(on_record) + _count_silenced(version, record, until)


def count_short(version: Version, record: Record) -> int:
    """Counts the doses that a course lacks. It is negative if more were added than are left out now."""
    return count_unused(version, record) - len(version.added) if version.total else 0


def _numbered(version: Version, record: Record, after: datetime | None) -> Iterator[Dose]:
    """Yields every dose of the plan that has not come."""
    times, (last_serial, since) = version.plan.unskipped, reached(version, record)
    if after:
        # An override can bring a dose forward or put it back, but only within its day.
        start = after - 2 * DAY if any(each.clocks for each in version.overrides) else after
        if start > since:
            last_serial, since = last_serial + times.count_between(since, start), start
    for serial, slot in enumerate(times.following(since), last_serial + 1):
        at = _time_of(version, slot)
        if after is None or at > after:
            span = version.silence_at(at) if times.rule else None  # A pause only holds a one-off up.
            yield Dose(serial, at, version.amount_of(serial, at), span and span.override.silence, slot)


def _needs_entry(version: Version, record: Record, dose: Dose) -> bool:
    """Returns False for a dose that has an entry already, or is a date that its calendar leaves out."""
    return dose.serial not in record.ahead and dose.slot not in version.plan.skipped


def _time_of(version: Version, slot: datetime) -> datetime:
    """Returns a dose's time, by any override that has a time for each of the day's doses."""
    given = [span.override.clocks for span in version.spans_at(slot) if span.override.clocks]
    if not given:
        return slot
    usual, wall = version.plan.times_at(slot).clocks, wall_time(slot, version.plan.zone)
    if len(given[-1]) != len(usual):
        return slot
    place = min(range(len(usual)), key=lambda n: abs(datetime.combine(wall, usual[n]) - wall))
    return localize(datetime.combine(wall, given[-1][place]), version.plan.zone)


def _count_silenced(version: Version, record: Record, until: datetime) -> int:
    """Counts the doses to come, up to an instant, in the skips and pauses that have an end."""
    (_, counted_to), count = reached(version, record), 0
    for span in version.silences:
        if span.end != NEVER and (last := min(span.end - SECOND, until)) > counted_to:
            count += _count_without_entry(version, record, max(span.start, counted_to + SECOND), last)
            counted_to = last
    return count


def _count_without_entry(version: Version, record: Record, first: datetime, last: datetime) -> int:
    """Counts the plan's doses from one instant through another. They may be too many to list."""
    count = version.plan.count_between(first - SECOND, last)
    if not record.ahead:
        return count
    low, high = version.serial_at(first - SECOND), version.serial_at(last)
    return count - sum(low < serial <= high for serial in record.ahead)
