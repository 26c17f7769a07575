"""When a reminder next needs attention. Its status and times always follow from its other fields."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from reminderd.store import occurrences
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderStatus
from reminderd.when.schedule import Schedule

SECOND = timedelta(seconds=1)
GRACE = timedelta(minutes=1)  # Anything more is late.
LEAD = timedelta(milliseconds=250)  # A message is made ready this early at most, and then waits for its time.


def within_lead(instant: datetime, now: datetime) -> datetime:
    """The time to act as of, for work that is meant for `instant` and may be early or late."""
    return min(max(instant, now), now + LEAD)


def schedule_of(reminder: Reminder) -> Schedule:
    skipped = frozenset(map(datetime.fromisoformat, reminder.exceptions))
    start = datetime.fromisoformat(reminder.anchor)
    return Schedule(start, ZoneInfo(reminder.timezone), reminder.rule, skipped)


def adopt(reminder: Reminder, schedule: Schedule) -> None:
    reminder.anchor, reminder.timezone = schedule.start.isoformat(), schedule.zone.key
    reminder.rule = schedule.rule
    reminder.exceptions = sorted(instant.isoformat() for instant in schedule.skipped)


def begin(reminder: Reminder, schedule: Schedule, now: datetime) -> None:
    """Run from the schedule's first time. If that has passed it rings at once, but past warnings do not."""
    adopt(reminder, schedule)
    reminder.fired_through, reminder.warned_through = min(now, schedule.first - SECOND), now


def next_slot(reminder: Reminder) -> datetime | None:
    return schedule_of(reminder).after(reminder.fired_through)


def next_at(reminder: Reminder) -> datetime | None:
    """The next time that anything is due, a snooze, nag or warning included."""
    return (
        _earliest([reminder.due_at, reminder.wake_at]) if reminder.status == ReminderStatus.ACTIVE else None
    )


def coming_warnings(reminder: Reminder, live: Sequence[Occurrence]) -> Iterator[tuple[datetime, datetime]]:
    """Pairs of a time to warn and the time that is warned of."""
    moved = [each.ring_at for each in live if each.state == OccurrenceState.WAITING and not each.sent_at]
    for seconds in reminder.warnings:
        lead = timedelta(seconds=seconds)
        after = max(reminder.fired_through, reminder.warned_through + lead)
        for due in (schedule_of(reminder).after(after), *moved):
            if due and due - lead > reminder.warned_through:
                yield due - lead, due


def fired_since(live: Sequence[Occurrence], instant: datetime) -> list[Occurrence]:
    """A message can be read late, and these were still to come when it was written."""
    fired = (each for each in live if each.state in (OccurrenceState.SENDING, OccurrenceState.OPEN))
    return [each for each in fired if min(each.due_at, each.sent_at or each.ring_at or each.due_at) > instant]


def settle(reminder: Reminder, live: Sequence[Occurrence]) -> None:
    if reminder.cancelled_at or reminder.problem:
        reminder.status = ReminderStatus.CANCELLED if reminder.cancelled_at else ReminderStatus.FAILED
        reminder.due_at = reminder.wake_at = None
        return

    def rings(*states: OccurrenceState) -> list[datetime | None]:
        return [each.ring_at for each in live if each.state in states]

    slot = next_slot(reminder)
    warnings = [at for at, _ in coming_warnings(reminder, live)]
    reminder.due_at = _earliest([slot, *rings(OccurrenceState.WAITING, OccurrenceState.SENDING)])
    reminder.wake_at = _earliest([slot, *rings(OccurrenceState.WAITING, OccurrenceState.OPEN), *warnings])
    if not (reminder.due_at or reminder.wake_at):
        reminder.status = ReminderStatus.FAILED if rings(OccurrenceState.FAILED) else ReminderStatus.DONE
    elif reminder.paused_by:
        reminder.status, reminder.wake_at = ReminderStatus.PAUSED, reminder.paused_until
    else:
        reminder.status = ReminderStatus.ACTIVE


def live_of(session: Session, reminder: Reminder) -> list[Occurrence]:
    session.flush()
    return occurrences.live(session, [reminder.id])[reminder.id]


def refresh(session: Session, reminder: Reminder) -> None:
    settle(reminder, live_of(session, reminder))


def _earliest(instants: Iterable[datetime | None]) -> datetime | None:
    return min(filter(None, instants), default=None)
