"""Firing: in one transaction, make what is due into outbox rows and advance each reminder."""

import logging
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import partial

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from reminderd.core import alerts, series, timing
from reminderd.core.actor import zone_of
from reminderd.settings import Settings
from reminderd.store import outbox, reminders
from reminderd.store.database import Database, DatabaseUnusable
from reminderd.store.occurrences import live as live_occurrences
from reminderd.store.tables import (
    Cause,
    Occurrence,
    OccurrenceState,
    OutboxKind,
    Reminder,
    ReminderKind,
    User,
)
from reminderd.when.instants import localize, wall_time

log = logging.getLogger(__name__)

BATCH = 100
# A briefing is written within 30 s. After this long the plain reminder goes out without it.
BRIEFING_WAIT = timedelta(seconds=35)


async def fire_due(database: Database, settings: Settings, channel: str, now: datetime) -> None:
    """Fire a batch of what is due or about to be, oldest first."""
    ids: list[int] = []

    def fire_batch(session: Session) -> None:
        ids[:] = reminders.due_ids(session, channel, now + timing.LEAD, BATCH)
        _fire(session, settings, ids, now)

    try:
        await database.write(fire_batch)
    except (DBAPIError, DatabaseUnusable):
        raise
    except Exception:
        for reminder_id in ids:
            await database.write(partial(_fire_or_set_aside, settings, reminder_id, now))


def _fire_or_set_aside(settings: Settings, reminder_id: int, now: datetime, session: Session) -> None:
    try:
        with session.begin_nested():
            _fire(session, settings, [reminder_id], now)
    except DBAPIError:
        raise
    except Exception as error:
        alerts.set_aside(session, settings, reminder_id, error)


def _fire(session: Session, settings: Settings, ids: Sequence[int], now: datetime) -> None:
    if not ids:
        return
    live = live_occurrences(session, ids)
    for reminder in reminders.with_ids(session, ids):
        at = timing.within_lead(reminder.wake_at or now, now)
        if reminder.paused_until and reminder.paused_until <= at:
            series.resume(session, reminder, at)
            live[reminder.id] = timing.live_of(session, reminder)
        if not (reminder.paused_by or reminder.cancelled_at):
            _advance(session, settings, reminder, live[reminder.id], at)
        timing.settle(reminder, live[reminder.id])


def _advance(
    session: Session, settings: Settings, reminder: Reminder, live: list[Occurrence], now: datetime
) -> None:
    queue = partial(outbox.queue, session, reminder.chat_id, reminder_id=reminder.id)
    fired = {"at": now.isoformat()}
    if warnings := [due for at, due in timing.coming_warnings(reminder, live) if at <= now]:
        reminder.warned_through = now
        for due in sorted({due for due in warnings if due > now}):
            queue(OutboxKind.WARN, payload=fired | {"due": due.isoformat()})
    series.catch_up(session, reminder, live, now)
    for occurrence in live:
        if occurrence.ring_at is None or occurrence.ring_at > now:
            continue
        if occurrence.state == OccurrenceState.WAITING:
            occurrence.state = OccurrenceState.SENDING
            occurrence.cause = occurrence.cause or _why_late(reminder, occurrence, occurrence.ring_at, now)
            wait = now + BRIEFING_WAIT if reminder.kind == ReminderKind.BRIEFING else None
            queue(OutboxKind.RING, payload=fired, occurrence=occurrence, not_before=wait)
        elif occurrence.state == OccurrenceState.OPEN:
            occurrence.ring_at = _end_of_quiet(reminder.user, settings, now)
            if occurrence.ring_at is None:
                occurrence.nags += 1
                queue(OutboxKind.NAG, payload=fired, occurrence=occurrence)


def _why_late(reminder: Reminder, occurrence: Occurrence, ring_at: datetime, now: datetime) -> str | None:
    if now - ring_at <= timing.GRACE and not occurrence.missed:
        return None
    if reminder.created_at > ring_at:
        return "overdue when it was added"
    return Cause.DOWNTIME if now - ring_at > timing.GRACE else None


def _end_of_quiet(user: User, settings: Settings, now: datetime) -> datetime | None:
    """None outside the user's quiet hours."""
    if not user.quiet_hours:
        return None
    zone = zone_of(user, settings)
    start, end = map(time.fromisoformat, user.quiet_hours)
    local = wall_time(now, zone)
    if not (start <= local.time() < end if start < end else not end <= local.time() < start):
        return None
    day = local.date() + timedelta(days=local.time() >= end)
    return max(localize(datetime.combine(day, end), zone), now + timing.GRACE)
