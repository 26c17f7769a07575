"""A reminder's coming times as plain series and one-offs, which is all that other programs know."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.core import series, timing
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder
from reminderd.when.amounts import with_amount
from reminderd.when.instants import SECOND, localize
from reminderd.when.schedule import Schedule

LISTED_AHEAD = timedelta(days=5 * 366)  # A rule cannot say holidays or breaks, so they are listed this far.


class PlainSeries(NamedTuple):
    uid: str
    text: str
    schedule: Schedule


def plain_series(reminder: Reminder, past: Sequence[Occurrence], now: datetime) -> Iterator[PlainSeries]:
    """Yields a reminder's plain series. A time that was moved or snoozed is a one-off of its own."""
    plan, uid = timing.plan_of(reminder), reminder.uid
    if not reminder.rule:
        if reminder.due_at:
            yield PlainSeries(uid, reminder.text, Schedule(reminder.due_at, plan.zone))
        return
    for number, part in enumerate(_parts(reminder, now) if timing.next_slot(reminder) else ()):
        text = with_amount(reminder.text, series.amount_at(reminder, plan, part.first))
        yield PlainSeries(f"{uid}/{number}" if number else uid, text, part)
    for row in past:
        if row.state == OccurrenceState.WAITING and row.ring_at:
            text = with_amount(reminder.text, row.amount)
            yield PlainSeries(f"{uid}/{row.due_at:%Y%m%dT%H%M%SZ}", text, Schedule(row.ring_at, plan.zone))


def _parts(reminder: Reminder, now: datetime) -> Iterator[Schedule]:
    """Splits a reminder's plan into plain series, at each stage, each amount and each end of a skip."""
    plan, silences = timing.plan_of(reminder), timing.silences(reminder)
    if not (plan.stages or reminder.amounts or silences):
        yield plan
        return
    amounts = [localize(datetime.fromisoformat(change["start"]), plan.zone) for change in reminder.amounts]
    edges = [*amounts, *(silence.start for silence in silences)]
    through, horizon = reminder.fired_through, max(now, plan.first) + LISTED_AHEAD
    while (slot := next(timing.slots_after(reminder, through), None)) and slot < horizon:
        times = plan.times_at(slot)
        stage_end = next(plan.continued(slot).stretches()).times.last if plan.stages else None
        ends = [stage_end, plan.last, *(edge - SECOND for edge in edges if edge > slot)]
        if (end := min(filter(None, ends), default=None)) is None:
            yield replace(times, skipped=plan.skipped)
            return
        yield replace(times.ending_at(end), skipped=frozenset(at for at in plan.skipped if slot < at <= end))
        through = end
