"""Putting a reminder right after the clock was set back."""

from dataclasses import replace
from datetime import datetime

from reminderd.core import courses, states, timing
from reminderd.store import occurrences
from reminderd.store.tables import Cause, OccurrenceState, PausedBy, Reminder
from reminderd.store.transactions import Session
from reminderd.when.instants import DAY, localize


def follow_clock_back(session: Session, reminder: Reminder, now: datetime, rings_again: bool) -> None:
    """Owes again the unanswered times that lie ahead after the clock was set back.

    Those that rang are owed only if `rings_again`.
    """
    ahead = occurrences.due_between(session, reminder.id, now, reminder.fired_through)
    kept, paused = set(), []
    for row in ahead:
        is_settled = row.sent_at or row.state in (OccurrenceState.SENDING, OccurrenceState.SKIPPED)
        if row.state == OccurrenceState.DONE or row.answered_at or (is_settled and not rings_again):
            kept.add(row.due_at)
        else:
            paused += (
                [row.due_at] if (row.state, row.cause) == (OccurrenceState.SKIPPED, Cause.PAUSED) else []
            )
            occurrences.remove(session, row)
    for row in occurrences.around(session, reminder.id, now):
        if row.state == OccurrenceState.MISSED and row.ring_at and row.ring_at > now:
            states.wait_again(row)
    if rings_again or len(kept) < len(ahead):
        plan = timing.plan_of(reminder)
        timing.store_plan(reminder, replace(plan, skipped=plan.skipped | kept))
        reminder.fired_through = reminder.warned_through = now
    if paused and not reminder.paused_by:
        _pause_again(reminder, paused)
    timing.refresh(session, reminder)


def _pause_again(reminder: Reminder, paused: list[datetime]) -> None:
    """Restores a pause that ended by a wrong clock, over the times that it had covered."""
    plan, silences = timing.plan_of(reminder), timing.silences(reminder)
    if covered := [at for at in paused if not any(start <= at < end for start, end, _ in silences)]:
        day_ends = localize(courses.midnight(covered[-1], plan.zone) + DAY, plan.zone)
        reminder.paused_by = PausedBy.USER
        reminder.paused_until = min(plan.after(covered[-1]) or day_ends, day_ends)
