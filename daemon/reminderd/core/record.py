"""What a reminder's occurrences say about its doses."""

from datetime import datetime, timedelta

from reminderd.core import doses, timing
from reminderd.store import medicines, occurrences
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder
from reminderd.store.transactions import Session
from reminderd.when.instants import SECOND
from reminderd.when.schedule import Schedule


def gap_before(times: Schedule, slot: datetime) -> timedelta:
    """Returns how long a rule usually leaves between one of its times and the time before."""
    return slot - (times.previous(slot) or slot)


def usual_gap(reminder: Reminder, slot: datetime) -> timedelta:
    """Returns `gap_before` for a reminder's plan as it stands."""
    plan = timing.plan_of(reminder)
    slot = plan.after(slot - SECOND) or slot
    return gap_before(plan.times_at(slot) if plan.stages else plan, slot)


def near_next_dose(session: Session, row: Occurrence, now: datetime) -> datetime | None:
    """Returns the same medicine's next dose after a row, if it is under half a gap away or has come."""
    near = []
    for reminder in medicines.reminders_of(session, row.reminder.medicine) if row.reminder.medicine else ():
        if reminder.cancelled_at or reminder.problem or reminder.paused_by or doses.is_as_needed(reminder):
            continue
        later = [
            other for other in occurrences.around(session, reminder.id, now) if other.due_at > row.due_at
        ]
        coming = [shown_at(other) for other in later if other.state != OccurrenceState.SKIPPED]
        if following := min(filter(None, [timing.next_slot(reminder), *coming]), default=None):
            gap = usual_gap(reminder, following) if reminder is row.reminder else following - row.due_at
            near += [following] if following > row.due_at and following - now < gap / 2 else []
    return min(near, default=None)


def last_taken(session: Session, reminder: Reminder, now: datetime) -> datetime | None:
    rows = occurrences.around(session, reminder.id, now)
    return _latest([doses.taken_at(row) for row in rows], now)


def last_dose(
    session: Session, reminder: Reminder, now: datetime, *, or_rung: bool, or_skipped: bool = True
) -> datetime | None:
    """Returns when the last dose was taken, or was due if it was skipped.

    With `or_rung`, any ring counts too.
    """
    times: list[datetime | None] = []
    for row in occurrences.around(session, reminder.id, now):
        if row.state == OccurrenceState.SKIPPED and not or_skipped:
            continue
        if row.state == OccurrenceState.DONE:
            times.append(doses.taken_at(row))
        elif row.state == OccurrenceState.SKIPPED and row.answered_at:
            times.append(row.due_at)
        if or_rung and row.state == OccurrenceState.WAITING and row.ring_at and row.due_at <= now:
            times.append(max(row.due_at, min(row.ring_at, now)))  # It is snoozed, or about to ring.
        elif or_rung and (row.sent_at or row.state == OccurrenceState.SENDING):
            times.append(min(row.sent_at or now, now) if row.due_at <= now else row.sent_at)
    return _latest(times, now)


def unanswered(session: Session, reminder: Reminder) -> Occurrence | None:
    """Returns the latest occurrence that has come due and is neither done nor skipped."""
    live = occurrences.live_of(session, reminder)
    return next((row for row in reversed(live) if row.sent_at or row.state != OccurrenceState.WAITING), None)


def shown_at(occurrence: Occurrence) -> datetime:
    """Returns the time that it was snoozed or moved to, or else its own."""
    return (occurrence.state == OccurrenceState.WAITING and occurrence.ring_at) or occurrence.due_at


def is_nearer(occurrence: Occurrence, now: datetime) -> bool:
    """Returns whether it is nearer to now than its series' next time is."""
    slot = timing.next_slot(occurrence.reminder)
    return (
        slot is None or occurrence.state == OccurrenceState.WAITING or now - occurrence.due_at <= slot - now
    )


def count_to_make_up(session: Session, reminder: Reminder) -> int:
    """Counts the doses of a course that skips and pauses have used up, less those added for them."""
    if not (reminder.rule and timing.plan_of(reminder).total):
        return 0
    return count_left_out(session, reminder) - len(reminder.made_up)


def count_left_out(session: Session, reminder: Reminder, until: datetime | None = None) -> int:
    """Returns how many times of a course, or of those up to an instant, skips and pauses use up."""
    skipped = occurrences.skipped_in_course(session, reminder.id)
    return sum(until is None or row.due_at <= until for row in skipped) + timing.count_silenced(
        reminder, until
    )


def _latest(times: list[datetime | None], now: datetime) -> datetime | None:
    """Returns the latest time up to now.

    A time that lies ahead was recorded under a wrong clock, or is a skip that is still to come. But a message
    is dated in whole seconds by Telegram's clock, so a press just before it can seem to come just after.
    """
    return max((min(time, now) for time in times if time and time <= now + timing.GRACE), default=None)
