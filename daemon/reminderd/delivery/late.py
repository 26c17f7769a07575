"""What becomes of a ring that was held up, whether by downtime, Telegram, a block or a hold."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from reminderd.core import doses, record, states, timing
from reminderd.store import inbox, outbox, reminders
from reminderd.store.tables import Cause, OccurrenceState, OutboxKind, Outgoing
from reminderd.store.transactions import Session
from reminderd.when.instants import GRACE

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
        is_at_stake = outgoing.kind in outbox.NOTICES or is_late(outgoing, now)
        if is_at_stake:
            wait = self._waits.setdefault(outgoing.id, _Watch(time.monotonic(), self._polls))
            is_fetching = not (self.are_fetched or (self._has_poll_failed and self._polls > wait.polls))
            is_waiting = is_fetching or inbox.has_unhandled(session, _chat_that_answers(session, outgoing))
            if is_waiting and time.monotonic() - wait.began_at < LONGEST_WAIT_SECONDS:
                return True
        self._waits.pop(outgoing.id, None)
        return False


def is_late(outgoing: Outgoing, now: datetime) -> bool:
    """Returns whether it is a ring or a nag that did not go out at its time."""
    if outgoing.kind == OutboxKind.NAG:
        due = outgoing.payload.get("due")
        return due is not None and now - datetime.fromisoformat(due) > GRACE
    row = outgoing.occurrence if outgoing.kind == OutboxKind.RING else None
    return row is not None and now - (row.ring_at or row.due_at) > GRACE


def give_up_if_next_is_near(session: Session, outgoing: Outgoing, now: datetime) -> None:
    """Turns a late ring or nag of a dose into a notice, if it would invite two doses close together."""
    row = outgoing.occurrence
    expected = OccurrenceState.SENDING if outgoing.kind == OutboxKind.RING else OccurrenceState.OPEN
    if not (row and row.state == expected and is_late(outgoing, now) and doses.is_medicine(row.reminder)):
        return
    if row.reminder.is_paused or not (following := record.near_next_dose(session, row, now)):
        return
    outgoing.kind, outgoing.occurrence, outgoing.parts_sent = OutboxKind.UNRUNG, None, 0
    outgoing.payload = {"due": row.due_at.isoformat(), "next": following.isoformat()}
    states.miss(row)
    row.cause = row.cause or Cause.NEXT_WAS_NEAR
    timing.refresh(session, row.reminder, now)


def _chat_that_answers(session: Session, outgoing: Outgoing) -> int:
    reminder = reminders.get(session, outgoing.reminder_id) if outgoing.reminder_id else None
    return reminder.chat_id if reminder else outgoing.chat_id
