"""A reminder's coming times as plain series and one-offs, which is all that other programs know."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.core import timing
from reminderd.plans.owed import Dose
from reminderd.plans.version import NEVER
from reminderd.store import versions
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder
from reminderd.when.amounts import with_amount
from reminderd.when.instants import SECOND
from reminderd.when.schedule import Schedule

LISTED_AHEAD = timedelta(days=5 * 366)  # A rule cannot say holidays or breaks, so they are listed this far.


class PlainSeries(NamedTuple):
    uid: str
    text: str
    schedule: Schedule
    next: datetime  # Its first time that is still to ring.


def plain_series(reminder: Reminder, past: Sequence[Occurrence], now: datetime) -> Iterator[PlainSeries]:
    """Yields a reminder's plain series. A time that was moved or snoozed is a one-off of its own."""
    zone, uid = versions.plan_of(reminder).zone, reminder.uid
    if not reminder.rule:
        if reminder.due_at:
            yield PlainSeries(uid, reminder.text, Schedule(reminder.due_at, zone), reminder.due_at)
        return
    for number, (dose, part) in enumerate(_parts(reminder, now)):
        yield PlainSeries(
            f"{uid}/{number}" if number else uid, with_amount(reminder.text, dose.amount), part, dose.at
        )
    for row in past:
        if row.state == OccurrenceState.WAITING and row.ring_at:
            text = with_amount(reminder.text, row.amount)
            yield PlainSeries(
                f"{uid}/{row.due_at:%Y%m%dT%H%M%SZ}", text, Schedule(row.ring_at, zone), row.ring_at
            )


def _parts(reminder: Reminder, now: datetime) -> Iterator[tuple[Dose, Schedule]]:
    """Splits a plan into plain series at each stage and each edge of an override, with their first doses."""
    version = versions.version_of(reminder)
    version = version.unpaused if reminder.is_paused else version
    plan, dose = version.plan, next(timing.doses_after(reminder), None)
    left_out = plan.skipped | timing.answered_ahead(reminder)
    if dose and not (plan.stages or version.overrides):
        yield dose, replace(plan, skipped=left_out)
        return
    edges = [edge for span in version.spans for edge in (span.start, span.end) if edge != NEVER]
    while dose and dose.at < max(now, plan.first) + LISTED_AHEAD:
        ends = [
            plan.last_of_stage(dose.slot),
            plan.last,
            *(edge - SECOND for edge in edges if edge > dose.at),
        ]
        times, end = plan.times_at(dose.slot), min(filter(None, ends), default=None)
        if any(span.override.clocks for span in version.spans_at(dose.slot)):
            times, end = Schedule(dose.at, plan.zone), dose.at
        elif end:
            times = times.ending_at(end)
        yield dose, replace(times, skipped=frozenset(at for at in left_out if dose.at < at <= (end or NEVER)))
        dose = next(timing.doses_after(reminder, end), None) if end else None
