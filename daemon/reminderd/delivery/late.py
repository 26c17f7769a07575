"""What becomes of a ring that was held up, whether by downtime, Telegram, a block or a hold."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from reminderd.core import doses, record, states, timing
from reminderd.store import holds, inbox, outbox, reminders
from reminderd.store.shapes import Payload
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, OutboxKind, Outgoing
from reminderd.store.transactions import Session
from reminderd.when.instants import DAY, GRACE

LONGEST_WAIT_SECONDS = 15  # Longer than the pause between two polls that fail.


class _Watch(NamedTuple):
    began_at: float
    polls: int


class UnreadMessages:
    """Makes a late ring or an alert wait for the messages that were sent meanwhile, which may answer it.

    The wait is short, and ends when a poll fails. So deliveries never depend on polling.
    """

    def __init__(self, wake_delivery: Callable[[], None]) -> None:
        self.are_fetched = True
        self._polls, self._has_poll_failed = 0, False
        self._waits: dict[int, _Watch] = {}  # By outbox row.
        self._wake_delivery = wake_delivery

    def note_poll(self, *, is_answered: bool, may_be_more: bool = False) -> None:
        self.are_fetched, self._has_poll_failed = is_answered and not may_be_more, not is_answered
        self._polls += 1
        if self._waits:
            self._wake_delivery()

    def holds_back(self, session: Session, outgoing: Outgoing, now: datetime) -> bool:
        is_at_stake = outgoing.kind in outbox.NOTICES or any(
            _is_late(outgoing, row, now) for row in asked_for(session, outgoing)
        )
        if is_at_stake:
            wait = self._waits.setdefault(outgoing.id, _Watch(time.monotonic(), self._polls))
            is_fetching = not (self.are_fetched or (self._has_poll_failed and self._polls > wait.polls))
            is_waiting = is_fetching or inbox.has_unhandled(session, _chat_that_answers(session, outgoing))
            if is_waiting and time.monotonic() - wait.began_at < LONGEST_WAIT_SECONDS:
                return True
        self._waits.pop(outgoing.id, None)
        return False


def asked_for(session: Session, outgoing: Outgoing) -> list[Occurrence]:
    """Returns the occurrences that a ring or a nag is still to ask about."""
    is_nag = outgoing.kind == OutboxKind.NAG
    return [
        row
        for row in (outbox.subjects(session, outgoing) if outgoing.kind in outbox.RINGING else ())
        if (
            row.state == OccurrenceState.OPEN and not row.ring_at
            if is_nag
            else row.state == OccurrenceState.SENDING
        )
        if not (row.reminder.cancelled_at or row.reminder.is_paused)
    ]


def give_up_if_next_is_near(session: Session, outgoing: Outgoing, now: datetime) -> None:
    """Puts a notice in place of a dose's late ring or nag, if it would invite two doses close together.

    So too for a dose that its user has held for long, and may have been given elsewhere.
    """
    near = {
        row: following
        for row in asked_for(session, outgoing)
        if doses.is_medicine(row.reminder) and _is_late(outgoing, row, now)
        if (following := record.near_next_dose(session, row, now)) or _was_held_long(session, outgoing, row)
    }
    for row in near:
        states.miss(row)
        row.cause = row.cause or (Cause.NEXT_WAS_NEAR if near[row] else Cause.HELD)
        timing.refresh(session, row.reminder, now)
    if not (rows := list(near)):
        return
    payload = Payload(at=now.isoformat(), due=rows[0].due_at.isoformat())
    if following := near[rows[0]]:
        payload["next"] = following.isoformat()
    if asked_for(session, outgoing):
        outbox.queue_about(session, outgoing.chat_id, OutboxKind.UNRUNG, rows, payload)
        return
    outgoing.kind, outgoing.occurrence, outgoing.parts_sent = OutboxKind.UNRUNG, None, 0
    outgoing.payload = payload
    outbox.set_subjects(outgoing, rows)


def _was_held_long(session: Session, outgoing: Outgoing, row: Occurrence) -> bool:
    until = holds.until(session, outgoing.chat, row.reminder.user_id)
    return until is not None and until - (row.ring_at or row.due_at) > DAY / 2


def _is_late(outgoing: Outgoing, row: Occurrence, now: datetime) -> bool:
    """Returns whether an occurrence's ring or nag did not go out at its time."""
    if outgoing.kind == OutboxKind.NAG:
        due = outgoing.payload.get("due")
        return due is not None and now - datetime.fromisoformat(due) > GRACE
    return now - (row.ring_at or row.due_at) > GRACE


def _chat_that_answers(session: Session, outgoing: Outgoing) -> int:
    reminder = reminders.get(session, outgoing.reminder_id) if outgoing.reminder_id else None
    return reminder.chat_id if reminder else outgoing.chat_id
