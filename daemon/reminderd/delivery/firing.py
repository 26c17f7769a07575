"""Turns what is due into outbox rows and advances each reminder, in one transaction."""

import logging
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import partial
from time import monotonic, sleep

from reminderd.core import alerts, series, states, timing
from reminderd.core.actor import zone_of
from reminderd.core.damage import set_aside_on_error
from reminderd.delivery import reviews
from reminderd.plans.version import Why
from reminderd.settings import Settings
from reminderd.store import holds, occurrences, outbox, reminders, watches
from reminderd.store.database import Database, DatabaseUnusable
from reminderd.store.shapes import Payload
from reminderd.store.tables import (
    Cause,
    Occurrence,
    OccurrenceState,
    OutboxKind,
    Reminder,
    ReminderKind,
    ReminderStatus,
    StoppedBy,
    User,
)
from reminderd.store.transactions import DatabaseError, Session, flush, one_batch
from reminderd.when.instants import GRACE, localize, wall_time

log = logging.getLogger(__name__)

MOST_LOADED = 100
# Firing may begin this long before its time, so that little but the commit is left to do then.
HEAD_START = timedelta(milliseconds=10)
# If its briefing is not written by then, the plain reminder goes out without it.
BRIEFING_WAIT = timedelta(seconds=35)
# The changes that can give a dose a time that has passed.
MADE_LATE: dict[str, str] = {Why.ZONE: Cause.ZONE, Why.UNDO: Cause.UNDONE}


async def fire_due(
    database: Database, settings: Settings, channel: str, now: datetime, early: timedelta = timedelta()
) -> set[str]:
    """Fires a batch of what is due. Returns the reminders' kinds.

    If it begins `early`, it keeps the write lock until `now`. So nothing sees a ring ahead of its time.
    """
    ids: list[int] = []
    kinds: set[str] = set()
    due_at = monotonic() + early.total_seconds()

    def wait_until_due(session: Session) -> None:
        flush(session)
        sleep(max(0, due_at - monotonic()))

    def fire_batch(session: Session) -> None:
        ids[:] = reminders.due_ids(session, channel, now, MOST_LOADED)
        kinds.update(fire(session, settings, ids, now))
        if not ids:  # Rings come first, and a review must see them.
            reviews.review_due(session, settings, channel, now)
        wait_until_due(session)

    def fire_alone(reminder_id: int, session: Session) -> None:
        with set_aside_on_error(session, settings, Reminder, reminder_id, now):
            kinds.update(fire(session, settings, [reminder_id], now))
        wait_until_due(session)

    try:
        await database.write(fire_batch)
    except (DatabaseError, DatabaseUnusable):
        raise
    except Exception:
        for reminder_id in ids:
            await database.write(partial(fire_alone, reminder_id))
    return kinds


def report_downtime(session: Session, settings: Settings, channel: str, now: datetime) -> None:
    """Tells the owner how many reminders were not fired in time, if any."""
    if late := reminders.count_due(session, channel, now - GRACE):
        log.warning("downtime late=%s", late)
        text = f"reminderd was not running when reminders fell due ({late}). They are being sent now."
        alerts.tell_owner(session, settings, text)


def fire(session: Session, settings: Settings, ids: Sequence[int], now: datetime) -> set[str]:
    if not ids:
        return set()
    watches.wake(session, ids)
    live, due = occurrences.live(session, ids), reminders.with_ids(session, ids)
    for reminder in one_batch(due):
        has_pause_ended = reminder.is_paused and not reminder.stopped_by
        if _is_back_in_reach(reminder) or has_pause_ended:
            (series.carry_on if has_pause_ended else series.retry)(session, reminder, now)
            live[reminder.id] = occurrences.live_of(session, reminder)
        if not (reminder.is_paused or reminder.cancelled_at):
            _advance(session, settings, reminder, live[reminder.id], now)
        if has_pause_ended:
            reminder.warned_through = now  # So that it is looked at again if the clock is set back.
        timing.update_status(reminder, live[reminder.id], now)
    return {reminder.kind for reminder in due}


def _advance(
    session: Session, settings: Settings, reminder: Reminder, live: list[Occurrence], now: datetime
) -> None:
    queue = partial(outbox.queue, session, reminder.chat_id, reminder_id=reminder.id)
    fired = Payload(at=now.isoformat())
    if warnings := [due for at, due in timing.coming_warnings(reminder, live) if at <= now]:
        reminder.warned_through = now
        for due in sorted({due for due in warnings if due > now}):
            queue(OutboxKind.WARN, payload=fired | {"due": due.isoformat()})
    unsent = [occurrence for occurrence in live if occurrence.state == OccurrenceState.SENDING]
    series.catch_up(session, reminder, live, now)
    if any(row.state == OccurrenceState.MISSED for row in unsent) and _must_wait(session, reminder, now):
        outbox.drop_overtaken(session, reminder, now)
    for occurrence in live:
        if occurrence.ring_at is None or occurrence.ring_at > now:
            continue
        if occurrence.state == OccurrenceState.WAITING:
            meant_for = fired | {"due": occurrence.ring_at.isoformat()}
            states.fire(occurrence, _why_late(reminder, occurrence, occurrence.ring_at, now))
            wait = now + BRIEFING_WAIT if reminder.kind == ReminderKind.BRIEFING else None
            queue(OutboxKind.RING, payload=meant_for, occurrence=occurrence, not_before=wait)
        elif occurrence.state == OccurrenceState.OPEN:
            occurrence.ring_at = _end_of_quiet(reminder.user, settings, now)
            if occurrence.ring_at is None:
                occurrence.nags += 1
                rang_at = outbox.last_rung_at(session, occurrence) or now
                due = rang_at + timedelta(seconds=reminder.nag_seconds or 0)
                queue(OutboxKind.NAG, payload=fired | {"due": due.isoformat()}, occurrence=occurrence)


def _is_back_in_reach(reminder: Reminder) -> bool:
    """Whether a due reminder had stopped with its chat.

    Such a one is woken only when the chat opens again.
    """
    has_stopped = reminder.stopped_by == StoppedBy.UNREACHABLE or reminder.status == ReminderStatus.FAILED
    return has_stopped and not reminder.problem


def _must_wait(session: Session, reminder: Reminder, now: datetime) -> bool:
    """Whether a reminder's chat is held or failing, so that none of its rows is on its way."""
    ends = holds.until(session, reminder.chat, reminder.user_id), reminder.chat.retry_at
    return any(end and end > now for end in ends)


def _why_late(reminder: Reminder, occurrence: Occurrence, ring_at: datetime, now: datetime) -> str | None:
    if now - ring_at <= GRACE and not occurrence.missed:
        return None
    if reminder.created_at > ring_at:
        return "overdue when it was added"
    if reminder.made_at > ring_at and reminder.why in MADE_LATE:
        return MADE_LATE[reminder.why]
    return Cause.DOWNTIME if now - ring_at > GRACE else None


def _end_of_quiet(user: User, settings: Settings, now: datetime) -> datetime | None:
    """Returns when the user's quiet hours end, or None outside them."""
    if not user.quiet_hours:
        return None
    zone = zone_of(user, settings)
    start, end = map(time.fromisoformat, user.quiet_hours)
    local = wall_time(now, zone)
    if not (start <= local.time() < end if start < end else not end <= local.time() < start):
        return None
    day = local.date() + timedelta(days=local.time() >= end)
    return max(localize(datetime.combine(day, end), zone), now + GRACE)
