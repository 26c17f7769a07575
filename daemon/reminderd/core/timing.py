"""When a reminder next needs attention. Its status and its times always follow from its plan and its rows."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from itertools import takewhile

from reminderd.plans import owed
from reminderd.plans.owed import Dose
from reminderd.plans.remainder import Remainder
from reminderd.plans.version import NEVER
from reminderd.store import occurrences
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderKind, ReminderStatus
from reminderd.store.transactions import Session
from reminderd.store.versions import plan_of, record_of, version_of
from reminderd.when.instants import DAY, SECOND, localize, wall_time
from reminderd.when.plan import Plan


def doses_after(reminder: Reminder, instant: datetime | None = None) -> Iterator[Dose]:
    """Yields the doses that its plan owes. If it is paused, those that resuming would bring."""
    version = version_of(reminder)
    return owed.owed(version.unpaused if reminder.is_paused else version, record_of(reminder), instant)


def times_after(reminder: Reminder, instant: datetime | None = None) -> Iterator[datetime]:
    return (dose.at for dose in doses_after(reminder, instant))


def times_between(reminder: Reminder, start: datetime, end: datetime) -> Iterator[datetime]:
    """Yields the times that its plan owes from `start` up to `end`."""
    return takewhile(lambda at: at < end, times_after(reminder, start - SECOND))


def next_time(reminder: Reminder) -> datetime | None:
    return next(times_after(reminder), None)


def dose_at(reminder: Reminder, instant: datetime) -> Dose | None:
    dose = next(doses_after(reminder, instant - timedelta.resolution), None)
    return dose if dose and dose.at == instant else None


def next_amount(reminder: Reminder) -> str | None:
    """Returns the amount that its plan gives the next dose, or None if that is only the one in its text."""
    has_others = (reminder.stages or has_dated_amounts(reminder)) and not reminder.problem
    dose = next(doses_after(reminder), None) if has_others else None
    return dose.amount if dose else None


def has_dated_amounts(reminder: Reminder) -> bool:
    return any("amount" in override for override in reminder.overrides)


def has_planned_amounts(reminder: Reminder) -> bool:
    """Returns whether a date or a stage gives any dose its amount."""
    return has_dated_amounts(reminder) or any(stage.amount for stage in plan_of(reminder).stages)


def is_set_as(reminder: Reminder, plan: Plan) -> bool:
    """Returns whether it rings as a plan would. With dated amounts, its text no longer says what rings."""
    own = (next_time(reminder), reminder.rule, plan_of(reminder).stages)
    return own == (plan.first, plan.rule, plan.stages) and not has_dated_amounts(reminder)


def remainder_of(reminder: Reminder) -> Remainder:
    return Remainder.of(version_of(reminder), record_of(reminder))


def answered_ahead(reminder: Reminder) -> frozenset[datetime]:
    """Returns the times to come that were skipped, moved or done early."""
    plan = plan_of(reminder)
    return frozenset(filter(None, (plan.nth(serial - reminder.before) for serial in reminder.ahead)))


def paused_until(reminder: Reminder) -> datetime | None:
    """Returns when a paused reminder resumes by itself, if it does."""
    pause = version_of(reminder).pause if reminder.is_paused else None
    return pause.end if pause and pause.end != NEVER else None


def is_in_stay(reminder: Reminder) -> bool:
    """Returns whether it is paused along with all its user's medicines."""
    return reminder.is_paused and any(override.get("is_stay") for override in reminder.overrides)


def stay_question_at(reminder: Reminder) -> datetime | None:
    """Returns when to ask whether a stay with no end still holds: weekly, and not at night."""
    if reminder.stopped_by or not is_in_stay(reminder) or paused_until(reminder):
        return None
    wall = wall_time(reminder.warned_through, zone := plan_of(reminder).zone) + 7 * DAY
    return localize(datetime.combine(wall, min(max(wall.time(), time(10)), time(20))), zone)


def count_left(reminder: Reminder, live: Sequence[Occurrence]) -> int | None:
    """Returns how many doses of a course have yet to ring. None if it is no course."""
    if not (version := version_of(reminder)).total:
        return None
    if reminder.cancelled_at:
        return 0
    return owed.count_left(version, record_of(reminder)) + len(not_yet_rung(live))


def not_yet_rung(live: Sequence[Occurrence]) -> list[Occurrence]:
    """Returns the occurrences that wait for their first ring, such as a time that was moved."""
    return [row for row in live if row.state == OccurrenceState.WAITING and not row.sent_at]


def next_at(reminder: Reminder) -> datetime | None:
    """Returns the next time that anything is due, a snooze, nag or warning included."""
    if reminder.status != ReminderStatus.ACTIVE:
        return None
    is_silent = (
        reminder.due_at is None and reminder.overrides and reminder.wake_at == _last_if_silent(reminder)
    )
    return None if is_silent else _earliest([reminder.due_at, reminder.wake_at])


def coming_warnings(reminder: Reminder, live: Sequence[Occurrence]) -> Iterator[tuple[datetime, datetime]]:
    """Yields pairs of a time to warn and the time that is warned of."""
    moved = [occurrence.ring_at for occurrence in not_yet_rung(live)]
    for seconds in reminder.warnings:
        lead = timedelta(seconds=seconds)
        for due in (next(times_after(reminder, reminder.warned_through + lead), None), *moved):
            if due and due - lead > reminder.warned_through:
                yield due - lead, due


def fired_since(live: Sequence[Occurrence], instant: datetime) -> list[Occurrence]:
    """Returns the fired occurrences that were still to come at an instant.

    A message can be read long after it was written.
    """
    fired = (row for row in live if row.state in (OccurrenceState.SENDING, OccurrenceState.OPEN))
    return [row for row in fired if min(row.due_at, row.sent_at or row.ring_at or row.due_at) > instant]


def update_status(reminder: Reminder, live: Sequence[Occurrence], now: datetime) -> None:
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

    is_paused = reminder.stopped_by or (reminder.overrides and version_of(reminder).is_paused(now))
    reminder.status = ReminderStatus.PAUSED if is_paused else ReminderStatus.ACTIVE
    following, warnings = next_time(reminder), [at for at, _ in coming_warnings(reminder, live)]
    reminder.due_at = _earliest([following, *rings(OccurrenceState.WAITING, OccurrenceState.SENDING)])
    reminder.wake_at = _earliest(
        [
            following or _last_if_silent(reminder),
            *rings(OccurrenceState.WAITING, OccurrenceState.OPEN),
            *warnings,
        ]
    )
    if not (reminder.due_at or reminder.wake_at):
        reminder.status = ReminderStatus.FAILED if rings(OccurrenceState.FAILED) else ReminderStatus.DONE
    elif is_paused:
        reminder.wake_at = (
            None if reminder.stopped_by else paused_until(reminder) or stay_question_at(reminder)
        )


def refresh(session: Session, reminder: Reminder, now: datetime) -> None:
    update_status(reminder, occurrences.live_of(session, reminder), now)


def _last_if_silent(reminder: Reminder) -> datetime | None:
    """Returns the last time of a course with only silent doses left, which must still go on record."""
    version = version_of(reminder) if reminder.overrides else None
    return version.plan.last if version and any(owed.planned(version, record_of(reminder))) else None


def _earliest(instants: Iterable[datetime | None]) -> datetime | None:
    return min(filter(None, instants), default=None)
