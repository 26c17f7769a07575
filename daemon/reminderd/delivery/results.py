"""Recording what came of a send."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from reminderd.actions import accounts, rings
from reminderd.core import alerts, states, timing
from reminderd.core.messages import (
    ChatMoved,
    ChatMuted,
    ChatUnreachable,
    RetryLater,
    SendFailure,
    Sent,
    UnknownFailure,
)
from reminderd.delivery.rendering import PreparedSend
from reminderd.settings import Settings
from reminderd.store import holds, occurrences, outbox, people, watches
from reminderd.store.shapes import Payload
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, OutboxKind, Outgoing
from reminderd.store.transactions import Session
from reminderd.when.instants import GRACE, SECOND

log = logging.getLogger(__name__)

LONGEST_BACKOFF = timedelta(seconds=30)
LONGEST_ROW_BACKOFF = timedelta(minutes=5)  # Also for a muted group.
LONGEST_PROBE_GAP = timedelta(hours=6)
SKIP_ATTACHMENT_AFTER = timedelta(seconds=10)
FALLBACK_AFTER = timedelta(minutes=5)
GIVE_UP_AFTER = timedelta(days=1)  # For a fallback that is down, and for a reply that keeps failing.


@dataclass(frozen=True)
class Result:
    prepared: PreparedSend
    outcome: Sent | SendFailure
    at: datetime


@dataclass(frozen=True)
class ResultRecorder:
    session: Session
    settings: Settings
    running_since: datetime
    is_telegram_up: bool = True  # If so, a chat that keeps failing is out of reach by itself.

    def record(self, results: list[Result]) -> None:
        by_id = {result.prepared.outgoing_id: result for result in results}
        loaded = outbox.load(self.session, by_id, with_users=False)
        touched = {row.reminder for outgoing, _ in loaded for row in self._rung_by(outgoing)}
        live = occurrences.live(self.session, [reminder.id for reminder in touched]) if touched else {}
        for outgoing, _ in loaded:
            result = by_id[outgoing.id]
            if isinstance(result.outcome, Sent):
                self._sent(outgoing, result.prepared, result.outcome, result.at)
            else:
                self._not_sent(outgoing, result.prepared, result.outcome, result.at)
        for reminder in touched:
            timing.update_status(reminder, live[reminder.id], max(result.at for result in by_id.values()))

    def _rung_by(self, outgoing: Outgoing) -> list[Occurrence]:
        return outbox.subjects(self.session, outgoing) if outgoing.kind in outbox.RINGING else []

    def _sent(self, outgoing: Outgoing, prepared: PreparedSend, sent: Sent, now: datetime) -> None:
        if outgoing.chat.failing_since or "failing_since" in outgoing.payload:
            alerts.close_incident(self.session, f"chat {outgoing.chat_id} waiting")
        if outgoing.chat.failing_since or outgoing.chat.retry_at:  # Even the same value would cost a flush.
            outgoing.chat.failing_since = outgoing.chat.retry_at = None
        if outgoing.kind == OutboxKind.ALERT:
            accounts.note_reach(self.session, outgoing.chat, None)
        if not prepared.is_last:
            outgoing.parts_sent += 1
            return
        outgoing.sent_at, outgoing.message_id = now, sent.message_id
        if outgoing.kind == OutboxKind.SAY:
            outgoing.payload = {}
        elif outgoing.kind == OutboxKind.PROBE:
            accounts.reopen(self.session, outgoing.chat, now, by_allowed_user=False)
        log.info("sent errand=%s reminder_id=%s", outgoing.kind, outgoing.reminder_id or "-")
        rows = self._rung_by(outgoing)
        if outgoing.kind == OutboxKind.NAG:
            rings.take_out_of_messages(self.session, rows, now)
        for row in rows:
            row.cause = sent.remark or row.cause or self._why_late(outgoing, row, now)
        delivered = [row for row in rows if _note_delivery(outgoing, row, now)]
        last_nags = [row for row in delivered if row.reminder.nag_seconds and row.ring_at is None]
        self._fall_back(last_nags, now)

    def _why_late(self, outgoing: Outgoing, occurrence: Occurrence, now: datetime) -> str | None:
        if occurrence.ring_at is None or now - occurrence.ring_at <= GRACE:
            return None
        held_until = holds.until(self.session, outgoing.chat, occurrence.reminder.user_id)
        if held_until and held_until > occurrence.ring_at:
            return Cause.HELD
        return Cause.DOWNTIME if self.running_since > occurrence.ring_at else "queued behind other messages"

    def _not_sent(
        self, outgoing: Outgoing, prepared: PreparedSend, failure: SendFailure, now: datetime
    ) -> None:
        kind, cause = type(failure).__name__, f"{outgoing.chat.channel}: {failure}"
        log.warning("not_sent reminder_id=%s failure=%s cause=%r", outgoing.reminder_id or "-", kind, cause)
        for row in self._rung_by(outgoing) if outgoing.kind == OutboxKind.RING else ():
            row.cause = cause
        is_file = bool(prepared.message and prepared.message.attachment)
        is_unknown = isinstance(failure, UnknownFailure)
        if isinstance(failure, ChatMoved):
            people.renumber_chat(self.session, outgoing.chat, failure.new_id)
        elif outgoing.kind == OutboxKind.PROBE:
            told = failure.seconds if isinstance(failure, RetryLater) else None
            self._probe_later(outgoing, now + timedelta(seconds=told or 0), now)
        elif isinstance(failure, RetryLater):
            self._postpone_chat(outgoing, failure, cause, now)
        elif isinstance(failure, ChatUnreachable):
            outgoing.chat.failing_since = None  # It is no longer retrying.
            self._give_up(outgoing, cause, now)
            accounts.lose(self.session, self.settings, outgoing.chat, cause, now)
        elif outgoing.kind == OutboxKind.SAY and prepared.replaces:
            outgoing.payload = outgoing.payload | {"replaces": None}
        elif is_file and not (is_unknown and _failing_for(outgoing, now) < SKIP_ATTACHMENT_AFTER):
            outgoing.parts_sent += 1  # Skips the file, so that the text is still sent.
        elif is_unknown and (outgoing.kind in outbox.RINGING or _failing_for(outgoing, now) < GIVE_UP_AFTER):
            self._postpone_row(outgoing, cause, now)
        else:
            self._give_up(outgoing, cause, now)
        if self._is_carer_out_of_reach(outgoing, failure, now):
            accounts.note_reach(self.session, outgoing.chat, now)

    def _is_carer_out_of_reach(self, outgoing: Outgoing, failure: SendFailure, now: datetime) -> bool:
        if isinstance(failure, RetryLater):  # Any message of the chat may be the one that holds up an alert.
            failing_for = now - (outgoing.chat.failing_since or now) + timedelta(seconds=failure.seconds or 0)
            is_stuck = self.is_telegram_up and failing_for >= FALLBACK_AFTER
            return is_stuck and any(
                row.kind == OutboxKind.ALERT for row in outbox.unsent(self.session, outgoing.chat_id)
            )
        if outgoing.kind != OutboxKind.ALERT or isinstance(failure, ChatMoved):
            return False
        return not isinstance(failure, UnknownFailure) or _failing_for(outgoing, now) >= FALLBACK_AFTER

    def _postpone_chat(self, outgoing: Outgoing, failure: RetryLater, cause: str, now: datetime) -> None:
        """Makes the whole chat wait, which keeps its messages in order."""
        chat, is_muted = outgoing.chat, isinstance(failure, ChatMuted)
        chat.failing_since = chat.failing_since or now
        failing_for = now - chat.failing_since
        told = timedelta(seconds=failure.seconds or 0)
        chat.retry_at = now + (
            told or _backoff(failing_for, LONGEST_ROW_BACKOFF if is_muted else LONGEST_BACKOFF)
        )
        if outgoing.kind == OutboxKind.FALLBACK and failing_for > GIVE_UP_AFTER:
            outbox.withdraw(self.session, outgoing)
        elif outgoing.kind != OutboxKind.FALLBACK and failing_for + told >= FALLBACK_AFTER:
            for stuck in outbox.unsent(self.session, chat.id):
                self._report_stuck(stuck, cause if is_muted else None, now)

    def _postpone_row(self, outgoing: Outgoing, cause: str, now: datetime) -> None:
        """Makes one row wait and lets the chat's others pass, in case the fault lies in this one."""
        failing_for = _failing_for(outgoing, now)
        outgoing.not_before = now + _backoff(failing_for, LONGEST_ROW_BACKOFF)
        if failing_for >= FALLBACK_AFTER:
            self._report_stuck(outgoing, cause, now)

    def _probe_later(self, outgoing: Outgoing, earliest: datetime, now: datetime) -> None:
        gap = min(max(_failing_for(outgoing, now) / 4, accounts.FIRST_PROBE), LONGEST_PROBE_GAP)
        outgoing.not_before = max(now + gap, earliest)

    def _report_stuck(self, stuck: Outgoing, cause: str | None, now: datetime) -> None:
        """Copies a ring to its user's fallback, once. With a `cause`, the owner is told too."""
        if stuck.payload.get("fell_back") or not (rows := self._rung_by(stuck)):
            return
        stuck.payload = stuck.payload | {"fell_back": True}
        self._fall_back(rows, now)
        if cause:
            text = f"Reminder {stuck.reminder_id} has not reached chat {stuck.chat.external_id} ({cause})."
            name = f"chat {stuck.chat_id} waiting"
            alerts.open_incident(
                self.session, self.settings, name, f"{text} I will keep trying.", f"{now:%F}"
            )

    def _give_up(self, outgoing: Outgoing, cause: str, now: datetime) -> None:
        """Ends a row's attempts, unless it is an alert: the owner may yet unblock the bot, or start it."""
        if outgoing.payload.get("is_alert"):
            self._probe_later(outgoing, now, now)
            return
        outbox.withdraw(self.session, outgoing)
        rows = [row for row in self._rung_by(outgoing) if row.state == OccurrenceState.SENDING]
        if outgoing.kind != OutboxKind.RING or not rows:
            return
        for row in rows:
            states.fail(row)
            timing.refresh(self.session, row.reminder, now)
        watches.wake(self.session, ids := [row.reminder_id for row in rows])
        self._fall_back(rows, now)
        numbers, chat = ", ".join(map(str, ids)), outgoing.chat.external_id
        text = f"Reminder {numbers} could not be delivered to chat {chat} ({cause})."
        advice = f"{', '.join(f'`reminderd jobs retry {key}`' for key in ids)} sends it again."
        alerts.open_incident(
            self.session, self.settings, f"chat {outgoing.chat_id}", f"{text} {advice}", f"{now:%F}"
        )

    def _fall_back(self, rows: Sequence[Occurrence], now: datetime) -> None:
        fallback = people.find_chat(self.session, people.APPRISE, rows[0].reminder.user_id) if rows else None
        if fallback and fallback.url:
            if not outbox.unsent(self.session, fallback.id):
                fallback.failing_since = None  # The time until it is given up starts again.
            outbox.queue_about(
                self.session, fallback.id, OutboxKind.FALLBACK, rows, Payload(at=now.isoformat())
            )


def _note_delivery(outgoing: Outgoing, row: Occurrence, now: datetime) -> bool:
    """Records that an occurrence has rung or nagged. Returns whether it now waits for an answer."""
    row.sent_at, row.message_id = row.sent_at or now, outgoing.message_id
    # While this was on its way, it may have been held back too late, answered, or overtaken by the next.
    is_held_back = row.state == OccurrenceState.WAITING and (row.ring_at or now) <= now
    expected = OccurrenceState.SENDING if outgoing.kind == OutboxKind.RING else OccurrenceState.OPEN
    if is_waiting := row.state == expected or is_held_back:
        states.deliver(row, now)
    return is_waiting


def _failing_for(outgoing: Outgoing, now: datetime) -> timedelta:
    """Returns how long a row has been failing, and notes the start if this is its first failure."""
    since = outgoing.payload.get("failing_since", now.isoformat())
    outgoing.payload = outgoing.payload | {"failing_since": since}
    return now - datetime.fromisoformat(since)


def _backoff(failing_for: timedelta, longest: timedelta) -> timedelta:
    """Returns a wait about as long as the failure has lasted, which doubles it each time."""
    return min(max(failing_for, SECOND), longest) * random.uniform(0.5, 1)
