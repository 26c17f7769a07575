"""Turning a reminder's times into occurrences, and stopping and restarting that."""

from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from reminderd.core import timing
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, PausedBy, Reminder
from reminderd.when.schedule import Schedule

SAME_DOSE_WITHIN = timedelta(hours=12)
PAUSE_CAUSES: dict[str | None, str] = {
    PausedBy.USER: Cause.PAUSED,
    PausedBy.UNREACHABLE: "the chat was unreachable",
    PausedBy.REVOKED: "the user was revoked",
}


def new_occurrence(reminder: Reminder, schedule: Schedule, slot: datetime) -> Occurrence:
    number = reminder.counted + schedule.position(slot) if schedule.rule and schedule.total else None
    return Occurrence(
        reminder=reminder,
        due_at=slot,
        state=OccurrenceState.WAITING,
        ring_at=slot,
        number=number,
        missed=0,
        nags=0,
    )


def catch_up(
    session: Session, reminder: Reminder, live: list[Occurrence], now: datetime
) -> Occurrence | None:
    """One waiting occurrence, added to `live`, for however many times have come."""
    schedule = timing.schedule_of(reminder)
    slot = schedule.latest(now)
    if slot is None or slot <= reminder.fired_through:
        return None
    occurrence = new_occurrence(reminder, schedule, slot)
    occurrence.missed = schedule.count_between(reminder.fired_through, slot) - 1
    for earlier in live:
        overdue = earlier.state == OccurrenceState.WAITING and earlier.ring_at and earlier.ring_at <= slot
        if earlier.due_at < slot and (
            overdue or earlier.state in (OccurrenceState.SENDING, OccurrenceState.OPEN)
        ):
            occurrence.missed += 0 if earlier.sent_at else 1 + earlier.missed
            earlier.state, earlier.ring_at = OccurrenceState.MISSED, None
    reminder.fired_through = slot
    session.add(occurrence)
    live.append(occurrence)
    return occurrence


def last_slot(reminder: Reminder) -> datetime | None:
    """The latest time of a series that has come."""
    return timing.schedule_of(reminder).latest(reminder.fired_through) if reminder.rule else None


def pass_over_repeat(reminder: Reminder, rang: datetime | None) -> None:
    """Once a series has shifted, leave out a next time that is only the one that `rang`, come round again."""
    schedule = timing.schedule_of(reminder)
    if not (rang and schedule.rule and (slot := timing.next_slot(reminder))):
        return
    before = replace(schedule, skipped=frozenset()).latest(slot - timing.SECOND)
    if slot - rang <= min(SAME_DOSE_WITHIN, rang - before if before else SAME_DOSE_WITHIN):
        timing.adopt(reminder, replace(schedule, skipped=schedule.skipped | {slot}))


def hold_back(session: Session, reminder: Reminder) -> None:
    """Take back what is queued but not sent. It rings if the reminder comes to life again."""
    live = timing.live_of(session, reminder)
    for occurrence in live:
        if occurrence.state == OccurrenceState.SENDING:
            occurrence.state = OccurrenceState.WAITING
    timing.settle(reminder, live)


def pause(session: Session, reminder: Reminder, by: PausedBy, until: datetime | None = None) -> None:
    reminder.paused_by, reminder.paused_until = by, until
    hold_back(session, reminder)


def resume(session: Session, reminder: Reminder, now: datetime) -> None:
    """A series passes over the times that its user paused it for. Anything else rings late."""
    live = timing.live_of(session, reminder)
    ended = min(now, reminder.paused_until - timing.SECOND) if reminder.paused_until else now
    passed = catch_up(session, reminder, live, ended)
    for occurrence in live:
        if occurrence.state == OccurrenceState.WAITING and occurrence.ring_at and occurrence.ring_at <= ended:
            occurrence.cause = PAUSE_CAUSES[reminder.paused_by]
    if passed and reminder.rule and reminder.paused_by == PausedBy.USER:
        passed.state, passed.ring_at = OccurrenceState.SKIPPED, None
    reminder.paused_by = reminder.paused_until = None
    timing.settle(reminder, live)


def retry(session: Session, reminder: Reminder, now: datetime) -> None:
    """Send failed deliveries again, and take up a reminder that a failure stopped."""
    stuck = (
        (OccurrenceState.FAILED, OccurrenceState.SENDING) if reminder.problem else (OccurrenceState.FAILED,)
    )
    reminder.problem = None
    for occurrence in timing.live_of(session, reminder):
        if occurrence.state in stuck:
            occurrence.state, occurrence.ring_at = (
                OccurrenceState.WAITING,
                occurrence.ring_at or occurrence.due_at,
            )
    if reminder.paused_by == PausedBy.UNREACHABLE:
        resume(session, reminder, now)
    timing.refresh(session, reminder)
