"""When a reminder next needs attention. Its status and times always follow from its other fields."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple, cast
from zoneinfo import ZoneInfo

from reminderd.store import occurrences
from reminderd.store.shapes import StoredPlan, StoredStage
from reminderd.store.tables import (
    Cause,
    Occurrence,
    OccurrenceState,
    PausedBy,
    Reminder,
    ReminderKind,
    ReminderStatus,
)
from reminderd.store.transactions import Session
from reminderd.when.instants import SECOND, localize
from reminderd.when.plan import Plan, Stage
from reminderd.when.schedule import Schedule

GRACE = timedelta(minutes=1)  # Anything more is late.


class Silence(NamedTuple):
    """A series does not ring from `start` up to `end`."""

    start: datetime
    end: datetime
    cause: Cause


def plan_of(reminder: Reminder) -> Plan:
    plan = _parse_plan(reminder.anchor, reminder.timezone, reminder.rule, tuple(reminder.exceptions))
    return with_stages(plan, reminder.plan) if reminder.plan else plan


def with_stages(schedule: Schedule, stored: StoredPlan) -> Plan:
    stages = tuple(Stage(**stage) for stage in stored["stages"])
    return replace(Plan.of(schedule), stages=stages, cycles=stored["cycles"], begun=stored["begun"])


def store_plan(reminder: Reminder, schedule: Schedule) -> None:
    plan = Plan.of(schedule)
    reminder.anchor, reminder.timezone, reminder.rule = plan.start.isoformat(), plan.zone.key, plan.rule
    reminder.exceptions = sorted(instant.isoformat() for instant in plan.skipped)
    stages = [cast(StoredStage, asdict(stage)) for stage in plan.stages]
    reminder.plan = {"stages": stages, "cycles": plan.cycles, "begun": plan.begun} if stages else None


def begin(reminder: Reminder, schedule: Schedule, now: datetime) -> None:
    """Runs from the schedule's first time. If that has passed it rings at once, but past warnings do not."""
    store_plan(reminder, schedule)
    reminder.fired_through, reminder.warned_through = min(now, schedule.first - SECOND), now


def silences(reminder: Reminder, zone: ZoneInfo | None = None) -> list[Silence]:
    """Returns its skipped ranges and dated pauses, in order. They follow it to another zone."""
    zone = zone or ZoneInfo(reminder.timezone)
    return sorted(
        Silence(
            localize(datetime.fromisoformat(skip["start"]), zone),
            localize(datetime.fromisoformat(skip["end"]), zone),
            Cause.PAUSED if skip["is_pause"] else Cause.SKIPPED,
        )
        for skip in reminder.skips
    )


def slots_after(reminder: Reminder, instant: datetime, plan: Plan | None = None) -> Iterator[datetime]:
    """Yields the times of its plan that will ring. Those in a skipped range are left out."""
    if reminder.kind == ReminderKind.AS_NEEDED:
        return
    plan = plan or plan_of(reminder)
    silent = silences(reminder, plan.zone)
    while slot := plan.after(instant):
        if ends := [silence.end for silence in silent if silence.start <= slot < silence.end]:
            instant = max(ends) - SECOND
        else:
            yield slot
            instant = slot


def next_slot(reminder: Reminder) -> datetime | None:
    return next(slots_after(reminder, reminder.fired_through), None)


def count_silenced(reminder: Reminder, until: datetime | None = None) -> int:
    """Returns how many of the times to come, or of those up to an instant, lie in a silence."""
    plan, counted_to, count = plan_of(reminder), reminder.fired_through, 0
    for start, end in _quiet_spans(reminder, plan.zone):
        if (last := min(end - SECOND, until or end)) > counted_to:
            count += plan.count_between(max(start - SECOND, counted_to), last) if start <= last else 0
            counted_to = last
    return count


def last_ring(reminder: Reminder, plan: Plan, by: datetime | None = None) -> datetime | None:
    """Returns the last time of a plan, or the last up to an instant, that lies in no silence."""
    last = plan.latest(by) if by else plan.last
    for start, end in reversed(_quiet_spans(reminder, plan.zone)):
        if last and start <= last < end:
            last = plan.latest(start - SECOND)
    return last


def count_left(reminder: Reminder, live: Sequence[Occurrence]) -> int | None:
    """Returns how many times of a series that ends have yet to ring."""
    plan = plan_of(reminder)
    if not (plan.rule and plan.total):
        return None
    if reminder.cancelled_at:
        return 0
    in_plan = plan.count_between(reminder.fired_through, max(plan.last or plan.first, reminder.fired_through))
    return in_plan - count_silenced(reminder) + len(not_yet_rung(live))


def not_yet_rung(live: Sequence[Occurrence]) -> list[Occurrence]:
    """Returns the occurrences that wait for their first ring, such as a time that was moved."""
    return [row for row in live if row.state == OccurrenceState.WAITING and not row.sent_at]


def is_paused_by_user(reminder: Reminder, instant: datetime) -> bool:
    """Returns whether its user has it paused at an instant. A dated pause outlasts a revocation."""
    return instant < reminder.paused_until if reminder.paused_until else reminder.paused_by == PausedBy.USER


def next_at(reminder: Reminder) -> datetime | None:
    """Returns the next time that anything is due, a snooze, nag or warning included."""
    if reminder.status != ReminderStatus.ACTIVE:
        return None
    is_silent = reminder.due_at is None and reminder.wake_at == _last_if_skipped(reminder)
    return None if is_silent else _earliest([reminder.due_at, reminder.wake_at])


def coming_warnings(reminder: Reminder, live: Sequence[Occurrence]) -> Iterator[tuple[datetime, datetime]]:
    """Pairs of a time to warn and the time that is warned of."""
    moved = [occurrence.ring_at for occurrence in not_yet_rung(live)]
    for seconds in reminder.warnings:
        lead = timedelta(seconds=seconds)
        after = max(reminder.fired_through, reminder.warned_through + lead)
        for due in (next(slots_after(reminder, after), None), *moved):
            if due and due - lead > reminder.warned_through:
                yield due - lead, due


def fired_since(live: Sequence[Occurrence], instant: datetime) -> list[Occurrence]:
    """Returns the fired occurrences that were still to come at an instant.

    A message can be read long after it was written.
    """
    fired = (row for row in live if row.state in (OccurrenceState.SENDING, OccurrenceState.OPEN))
    return [row for row in fired if min(row.due_at, row.sent_at or row.ring_at or row.due_at) > instant]


def settle(reminder: Reminder, live: Sequence[Occurrence]) -> None:
    """Works out its status, when it next rings, and when firing next has work."""
    if reminder.cancelled_at or reminder.problem:
        reminder.status = ReminderStatus.CANCELLED if reminder.cancelled_at else ReminderStatus.FAILED
        reminder.due_at = reminder.wake_at = None
        return

    if reminder.kind == ReminderKind.AS_NEEDED:
        reminder.status, reminder.due_at, reminder.wake_at = ReminderStatus.ACTIVE, None, None
        return

    def rings(*states: OccurrenceState) -> list[datetime | None]:
        return [occurrence.ring_at for occurrence in live if occurrence.state in states]

    slot = next_slot(reminder)
    warnings = [at for at, _ in coming_warnings(reminder, live)]
    reminder.due_at = _earliest([slot, *rings(OccurrenceState.WAITING, OccurrenceState.SENDING)])
    reminder.wake_at = _earliest(
        [slot or _last_if_skipped(reminder), *rings(OccurrenceState.WAITING, OccurrenceState.OPEN), *warnings]
    )
    if not (reminder.due_at or reminder.wake_at):
        reminder.status = ReminderStatus.FAILED if rings(OccurrenceState.FAILED) else ReminderStatus.DONE
    elif reminder.paused_by:
        reminder.status = ReminderStatus.PAUSED
        reminder.wake_at = reminder.paused_until if reminder.paused_by == PausedBy.USER else None
    else:
        reminder.status = ReminderStatus.ACTIVE


def refresh(session: Session, reminder: Reminder) -> None:
    settle(reminder, occurrences.live_of(session, reminder))


@lru_cache(maxsize=128)  # One ring asks for its plan several times, and a plan keeps what it has worked out.
def _parse_plan(anchor: str, zone: str, rule: str | None, exceptions: tuple[str, ...]) -> Plan:
    skipped = frozenset(map(datetime.fromisoformat, exceptions))
    return Plan(datetime.fromisoformat(anchor), ZoneInfo(zone), rule, skipped)


def _quiet_spans(reminder: Reminder, zone: ZoneInfo) -> list[tuple[datetime, datetime]]:
    """Returns its skipped ranges and the pauses that have an end, in order."""
    paused = [(reminder.fired_through + SECOND, reminder.paused_until)] if reminder.paused_until else []
    return sorted([*paused, *(silence[:2] for silence in silences(reminder, zone))])


def _last_if_skipped(reminder: Reminder) -> datetime | None:
    """Returns the last time of a course with skipped ranges, which must still be put on record."""
    last = plan_of(reminder).last if reminder.skips else None
    return last if last and last > reminder.fired_through else None


def _earliest(instants: Iterable[datetime | None]) -> datetime | None:
    return min(filter(None, instants), default=None)
