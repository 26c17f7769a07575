"""Turns what is due into outbox rows and advances each reminder, in one transaction."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from reminderd.core import alerts, doses, rounds, series, states, timing
from reminderd.core.actor import Actor, zone_of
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
from reminderd.text.language import in_one_language
from reminderd.views import stays
from reminderd.when.instants import GRACE, localize, wall_time

log = logging.getLogger(__name__)

MOST_LOADED = 100
# A ring is fired and written this long before its time, so that only the send is left to do then.
HEAD_START = timedelta(milliseconds=15)
# If its briefing is not written by then, the plain reminder goes out without it.
BRIEFING_WAIT = timedelta(seconds=35)
# The changes that can give a dose a time that has passed.
MADE_LATE: dict[str, str] = {Why.ZONE: Cause.ZONE, Why.UNDO: Cause.UNDONE}


class _Ring(NamedTuple):
    """A ring or a nag that has yet to be queued."""

    kind: OutboxKind
    row: Occurrence
    due: datetime

    @property
    def key(self) -> Hashable:
        return self.kind, rounds.key_of(self.row.reminder, self.due)


async def fire_due(database: Database, settings: Settings, channel: str, now: datetime) -> set[str]:
    """Fires a batch of what is due. Returns the reminders' kinds."""
    ids: list[int] = []
    kinds: set[str] = set()

    def fire_batch(session: Session) -> None:
        ids[:] = reminders.due_ids(session, channel, now, MOST_LOADED)
        kinds.update(fire(session, settings, ids, now))
        if not ids:  # Rings come first, and a review must see them.
            reviews.review_due(session, settings, channel, now)

    def fire_one_by_one(session: Session) -> None:
        rings = list[_Ring]()
        for reminder_id in ids:
            with set_aside_on_error(session, settings, Reminder, reminder_id, now):
                found = reminders.with_ids(session, [reminder_id])
                watches.wake(session, [reminder_id])
                fired = _advance_all(session, settings, found, occurrences.live(session, [reminder_id]), now)
                flush(session)
                rings += fired
                kinds.update(reminder.kind for reminder in found)
        _queue(session, rings, now)

    try:
        await database.write(fire_batch)
    except (DatabaseError, DatabaseUnusable):
        raise
    except Exception as error:
        log.warning("batch_failed error=%s", type(error).__name__)
        await database.write(fire_one_by_one)
    return kinds


def report_downtime(session: Session, settings: Settings, channel: str, now: datetime) -> None:
    """Tells the owner how many reminders were not fired in time, if any."""
    if late := reminders.count_due(session, channel, now - GRACE):
        log.warning("downtime late=%s", late)
        text = f"reminderd was not running when reminders fell due ({late}). They are being sent now."
        alerts.tell_owner(session, settings, text)


def fire(session: Session, settings: Settings, ids: Sequence[int], now: datetime) -> set[str]:
    """Fires as many as fit into a batch. That never ends among one chat's medicines."""
    if not ids:
        return set()
    watches.wake(session, ids)
    live, due = occurrences.live(session, ids), reminders.with_ids(session, ids)
    lots, rings = defaultdict[Hashable, list[Reminder]](list), list[_Ring]()
    for reminder in due:
        lots[reminder.chat_id, doses.is_medicine(reminder) or str(reminder.id)].append(reminder)
    for lot in one_batch(lots.values()):
        rings += _advance_all(session, settings, lot, live, now)
    _queue(session, rings, now)
    return {reminder.kind for reminder in due}


def _advance_all(
    session: Session,
    settings: Settings,
    lot: Sequence[Reminder],
    live: dict[int, list[Occurrence]],
    now: datetime,
) -> list[_Ring]:
    """Advances reminders, soonest first. One that is due later in the minute only joins a round."""
    rings = list[_Ring]()
    for reminder in lot:
        at = max(now, reminder.wake_at or now)
        joining = OutboxKind.RING if at == reminder.due_at else OutboxKind.NAG, rounds.key_of(reminder, at)
        if at > now and joining not in {ring.key for ring in rings}:
            continue
        if asks_at := timing.stay_question_at(reminder):
            if asks_at <= at:
                _ask_about_stay(session, settings, reminder, at)
            timing.refresh(session, reminder, at)
            continue
        has_pause_ended = reminder.is_paused and not reminder.stopped_by
        if _is_back_in_reach(reminder) or has_pause_ended:
            (series.carry_on if has_pause_ended else series.retry)(session, reminder, at)
            live[reminder.id] = occurrences.live_of(session, reminder)
        if not (reminder.is_paused or reminder.cancelled_at):
            rings += _advance(session, settings, reminder, live[reminder.id], at)
        if has_pause_ended:
            reminder.warned_through = at  # So that it is looked at again if the clock is set back.
        timing.update_status(reminder, live[reminder.id], at)
    return rings


def _ask_about_stay(session: Session, settings: Settings, reminder: Reminder, now: datetime) -> None:
    """Asks once, for all of a user's medicines in a chat, whether their pause still holds."""
    own = (
        one
        for one in reminders.in_chat(session, reminder.chat_id)
        if (one.user_id, one.dependant) == (reminder.user_id, reminder.dependant)
    )
    for paused in (together := list(filter(timing.stay_question_at, own))):
        paused.warned_through = now
        timing.refresh(session, paused, now)
    author = Actor(session, settings, reminder.user, reminder.chat, now)
    message = in_one_language(lambda: stays.weekly_question(author, together))
    outbox.queue(
        session,
        reminder.chat_id,
        OutboxKind.SAY,
        payload={"message": message.to_json()},
        reminder_id=reminder.id,
    )


def _queue(session: Session, rings: Sequence[_Ring], now: datetime) -> None:
    """Queues one message for each round, and for each ring that is in none."""
    messages = defaultdict[Hashable, list[_Ring]](list)
    for ring in rings:
        messages[ring.key].append(ring)
    for together in messages.values():
        kind, first, due = together[0]
        rows = sorted((ring.row for ring in together), key=lambda row: row.reminder.id)
        is_briefing = kind == OutboxKind.RING and first.reminder.kind == ReminderKind.BRIEFING
        wait = now + BRIEFING_WAIT if is_briefing else None
        payload = Payload(at=now.isoformat(), due=due.isoformat())
        outbox.queue_about(session, first.reminder.chat_id, kind, rows, payload, not_before=wait)


def _advance(
    session: Session, settings: Settings, reminder: Reminder, live: list[Occurrence], now: datetime
) -> list[_Ring]:
    if warnings := [due for at, due in timing.coming_warnings(reminder, live) if at <= now]:
        reminder.warned_through = now
        for due in sorted({due for due in warnings if due > now}):
            payload = Payload(at=now.isoformat(), due=due.isoformat())
            outbox.queue(session, reminder.chat_id, OutboxKind.WARN, payload=payload, reminder_id=reminder.id)
    unsent = [occurrence for occurrence in live if occurrence.state == OccurrenceState.SENDING]
    series.catch_up(session, reminder, live, now)
    if any(row.state == OccurrenceState.MISSED for row in unsent) and _must_wait(session, reminder, now):
        outbox.drop_overtaken(session, reminder, now)
    rings = []
    for occurrence in live:
        if occurrence.ring_at is None or occurrence.ring_at > now:
            continue
        if occurrence.state == OccurrenceState.WAITING:
            rings.append(_Ring(OutboxKind.RING, occurrence, occurrence.ring_at))
            states.fire(occurrence, _why_late(reminder, occurrence, occurrence.ring_at, now))
        elif occurrence.state == OccurrenceState.OPEN:
            occurrence.ring_at = _end_of_quiet(reminder.user, settings, now)
            if occurrence.ring_at is None:
                occurrence.nags += 1
                rang_at = outbox.last_rung_at(session, occurrence) or now
                due = rang_at + timedelta(seconds=reminder.nag_seconds or 0)
                rings.append(_Ring(OutboxKind.NAG, occurrence, due))
    return rings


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
