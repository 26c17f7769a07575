"""Every change to an occurrence's state. docs/architecture.md draws them."""

from datetime import datetime, timedelta

from reminderd.core import doses, limits
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, ReminderKind


def new_occurrence(reminder: Reminder, due_at: datetime, amount: str | None) -> Occurrence:
    """Returns a new occurrence, which waits to ring at its time."""
    row = Occurrence(
        reminder=reminder, due_at=due_at, state=OccurrenceState.WAITING, ring_at=due_at, missed=0, nags=0
    )
    doses.give_amount(row, amount)
    return row


def fire(occurrence: Occurrence, why_late: str | None) -> None:
    occurrence.state, occurrence.cause = OccurrenceState.SENDING, occurrence.cause or why_late


def deliver(occurrence: Occurrence, now: datetime) -> None:
    """Records that its ring or nag has arrived. An agenda needs no answer."""
    reminder = occurrence.reminder
    occurrence.state = OccurrenceState.DONE if reminder.kind == ReminderKind.AGENDA else OccurrenceState.OPEN
    will_nag = reminder.nag_seconds and occurrence.nags < limits.NAGS
    occurrence.ring_at = now + timedelta(seconds=reminder.nag_seconds or 0) if will_nag else None


def fail(occurrence: Occurrence) -> None:
    occurrence.state = OccurrenceState.FAILED


def wait_again(occurrence: Occurrence) -> None:
    """Makes it fire again, after its send failed or was withdrawn."""
    occurrence.state, occurrence.ring_at = OccurrenceState.WAITING, occurrence.ring_at or occurrence.due_at


def miss(occurrence: Occurrence) -> None:
    """Marks it missed, since the next time came before it was answered.

    A time that it was put off to stays on record.
    """
    is_put_off = occurrence.state != OccurrenceState.OPEN and occurrence.answered_at
    occurrence.state, occurrence.ring_at = OccurrenceState.MISSED, occurrence.ring_at if is_put_off else None


def pass_over(occurrence: Occurrence, cause: Cause) -> None:
    """Marks it skipped because of a pause, a skipped range or a move."""
    occurrence.state, occurrence.ring_at, occurrence.cause = OccurrenceState.SKIPPED, None, cause


def complete(occurrence: Occurrence, user_id: int, now: datetime, taken_at: datetime | None = None) -> None:
    _answer(occurrence, OccurrenceState.DONE, user_id, now)
    occurrence.taken_at = taken_at


def correct(occurrence: Occurrence, taken_at: datetime | None, taken_amount: str | None) -> None:
    """Records the user's own account of when a dose was taken, and how much."""
    occurrence.taken_at, occurrence.taken_amount = taken_at, taken_amount


def unmark(occurrence: Occurrence, is_past: bool) -> None:
    """Takes back an answer. One that `is_past`, since the next has come, does not ring."""
    reopen(occurrence)
    correct(occurrence, None, None)
    occurrence.comment = occurrence.reading = None
    if is_past:
        miss(occurrence)


def skip(occurrence: Occurrence, user_id: int, now: datetime) -> None:
    _answer(occurrence, OccurrenceState.SKIPPED, user_id, now)


def reopen(occurrence: Occurrence) -> None:
    """Takes back a skip. If it never rang, it rings now."""
    occurrence.state = OccurrenceState.OPEN if occurrence.sent_at else OccurrenceState.WAITING
    occurrence.ring_at = None if occurrence.sent_at else occurrence.due_at
    occurrence.answered_at = occurrence.answered_by = None


def put_off(occurrence: Occurrence, until: datetime, user_id: int, now: datetime) -> None:
    """Snoozes it or, if it has not rung, moves it."""
    _answer(occurrence, OccurrenceState.WAITING, user_id, now)
    occurrence.ring_at, occurrence.nags = until, 0
    occurrence.cause = occurrence.cause if occurrence.sent_at else Cause.MOVED


def _answer(occurrence: Occurrence, state: OccurrenceState, user_id: int, now: datetime) -> None:
    occurrence.state, occurrence.ring_at = state, None
    occurrence.answered_at, occurrence.answered_by = now, user_id
    correct(occurrence, None, None)
