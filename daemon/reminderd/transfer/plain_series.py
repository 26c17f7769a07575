"""A reminder's coming times as plain series and one-offs, which is all that other programs know."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from math import lcm
from typing import NamedTuple

from reminderd.plans.owed import Dose, owed
from reminderd.plans.replan import Leg
from reminderd.plans.version import LONG_AGO, NEVER, Version
from reminderd.store import versions
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder
from reminderd.when.amounts import with_amount
from reminderd.when.instants import SECOND
from reminderd.when.schedule import Schedule

LISTED_AHEAD = timedelta(days=5 * 366)  # A rule cannot say holidays or breaks, so they are listed this far.
LONGEST_ROUND = 60  # Doses. Up to this, each dose of a cycle is a series of its own.


class PlainSeries(NamedTuple):
    uid: str
    text: str
    schedule: Schedule
    next: datetime  # Its first time that is still to ring.


def plain_series(
    reminder: Reminder,
    past: Sequence[Occurrence],
    legs: Sequence[Leg],
    now: datetime,
    held: datetime = LONG_AGO,
) -> Iterator[PlainSeries]:
    """Yields a reminder's plain series. A time that was moved or snoozed is a one-off of its own.

    `legs` is its plan in each zone to come. A one-off that is due sooner waits until `held`, and lapses
    if the next time of its series comes first.
    """
    plan, uid = versions.plan_of(reminder), reminder.uid

    def once(key: str, text: str, due: datetime) -> PlainSeries:
        return PlainSeries(key, text, Schedule(max(due, held), plan.zone), max(due, held))

    if not reminder.rule:
        yield from [once(uid, reminder.text, reminder.due_at)] if reminder.due_at else []
        return
    starts = [LONG_AGO, *(leg.until for leg in legs)]
    parts = (part for leg, since in zip(legs, starts, strict=False) for part in _parts(leg, since, now))
    for number, (dose, part) in enumerate(parts):
        yield PlainSeries(
            f"{uid}/{number}" if number else uid, with_amount(reminder.text, dose.amount), part, dose.at
        )
    for row in past:
        if row.state != OccurrenceState.WAITING or not row.ring_at:
            continue
        if row.ring_at >= held or (plan.latest(held) or LONG_AGO) <= max(row.due_at, row.ring_at):
            yield once(
                f"{uid}/{row.due_at:%Y%m%dT%H%M%SZ}", with_amount(reminder.text, row.amount), row.ring_at
            )


def _parts(leg: Leg, since: datetime, now: datetime) -> Iterator[tuple[Dose, Schedule]]:
    """Splits a plan into plain series at each stage and each edge of an override, with their first doses."""
    version, record, until = leg
    plan, dose = version.plan, next(owed(version, record), None)
    left_out = plan.skipped.union(
        filter(None, (plan.nth(serial - version.before) for serial in record.ahead))
    )
    if dose and dose.at >= since and until == NEVER and not (plan.stages or version.overrides):
        yield dose, replace(plan, skipped=left_out)
        return
    edges = [
        edge - SECOND for span in version.spans for edge in (span.start, span.end) if LONG_AGO < edge < NEVER
    ]
    while dose and dose.at <= min(until, max(now, plan.first) + LISTED_AHEAD):
        end = min([until, plan.last or NEVER, *(edge for edge in edges if edge >= dose.at)])
        if dose.at < since or any(span.override.clocks for span in version.spans_at(dose.slot)):
            # A dose that a change of zone jumps over rings at that change.
            found, end = [(dose, Schedule(max(dose.at, since), plan.zone))], dose.at
        elif not (found := _round(version, dose)):
            found, end = [(dose, plan.times_at(dose.slot))], min(end, plan.last_of_stage(dose.slot) or NEVER)
        for first, times in found:
            if times.rule and end != NEVER:
                times = times.ending_at(end)
            times = replace(times, skipped=frozenset(at for at in left_out if first.at <= at <= end))
            if first.at <= end and (following := times.after(times.first - SECOND)):
                yield first._replace(at=following), times
        dose = next(owed(version, record, end), None) if end != NEVER else None


def _round(version: Version, dose: Dose) -> list[tuple[Dose, Schedule]]:
    """Gives a series for each dose of a short cycle, such as "2 tablets at 8am and 1 at 8pm"."""
    plan, times = version.plan, version.plan.times_at(dose.slot)
    pattern, is_short = times.pattern, plan.cycles and plan.is_even and "X-HOLIDAYS" not in plan.parts
    if not (is_short and pattern and (days := pattern.period_days)) or times.is_elapsed:
        return []
    today = pattern.start.toordinal()
    walls = list(pattern.walls(today, today + days - 1))
    if pattern.start not in walls or (doses := lcm(len(walls), plan.cycle_length)) > LONGEST_ROUND:
        return []
    rule = f"FREQ=DAILY;INTERVAL={days * doses // len(walls)}"
    return [
        (
            Dose(serial, at, version.amount_of(serial, dose.at), None, at),
            Schedule(times.begun_at(at).start, plan.zone, rule),
        )
        for serial, at in enumerate(times.upcoming(dose.slot, doses), dose.serial)
    ]
