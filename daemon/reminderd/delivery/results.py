"""Recording what came of a send."""

import logging
import random
from dataclasses import dataclass
from datetime import datetime, timedelta

from reminderd.actions import accounts
from reminderd.core import alerts, limits, timing
from reminderd.core.messages import ChatMoved, ChatUnreachable, RetryLater, SendFailure, Sent
from reminderd.delivery.rendering import PreparedSend
from reminderd.settings import Settings
from reminderd.store import occurrences, outbox, people
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, OutboxKind, Outgoing, ReminderKind
from reminderd.store.transactions import Session

log = logging.getLogger(__name__)

LONGEST_BACKOFF = timedelta(seconds=30)
FALLBACK_AFTER = timedelta(minutes=5)
FALLBACK_PATIENCE = timedelta(days=1)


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

    def record(self, results: list[Result]) -> None:
        by_id = {result.prepared.outgoing_id: result for result in results}
        loaded = outbox.load(self.session, by_id)
        rung = [outgoing.occurrence for outgoing, _ in loaded if outgoing.kind in outbox.RINGING]
        touched = {occurrence.reminder for occurrence in rung if occurrence}
        live = occurrences.live(self.session, [reminder.id for reminder in touched]) if touched else {}
        for outgoing, _ in loaded:
            result = by_id[outgoing.id]
            if isinstance(result.outcome, Sent):
                self._sent(outgoing, result.prepared, result.outcome, result.at)
            else:
                self._not_sent(outgoing, result.prepared, result.outcome, result.at)
        for reminder in touched:
            timing.settle(reminder, live[reminder.id])

    def _sent(self, outgoing: Outgoing, prepared: PreparedSend, sent: Sent, now: datetime) -> None:
        outgoing.chat.failing_since = outgoing.chat.retry_at = None
        if not prepared.is_last:
            outgoing.parts_sent += 1
            return
        outgoing.sent_at, outgoing.message_id = now, sent.message_id
        if outgoing.kind == OutboxKind.SAY:
            outgoing.payload = {}
        log.info("sent errand=%s reminder_id=%s", outgoing.kind, outgoing.reminder_id or "-")
        if outgoing.kind in outbox.RINGING and (occurrence := outgoing.occurrence):
            occurrence.cause = sent.remark or occurrence.cause or self._why_late(outgoing, occurrence, now)
            self._rang(outgoing, occurrence, now)

    def _rang(self, outgoing: Outgoing, occurrence: Occurrence, now: datetime) -> None:
        reminder = occurrence.reminder
        if outgoing.kind == OutboxKind.NAG and occurrence.message_id:
            outbox.queue(
                self.session, outgoing.chat_id, OutboxKind.DELETE, payload={"replaces": occurrence.message_id}
            )
        occurrence.sent_at, occurrence.message_id = occurrence.sent_at or now, outgoing.message_id
        # While this was on its way, it may have been held back too late, answered, or overtaken by the next.
        is_held_back = occurrence.state == OccurrenceState.WAITING and (occurrence.ring_at or now) <= now
        if (
            occurrence.state
            != (OccurrenceState.SENDING if outgoing.kind == OutboxKind.RING else OccurrenceState.OPEN)
            and not is_held_back
        ):
            return
        occurrence.state = (
            OccurrenceState.DONE if reminder.kind == ReminderKind.AGENDA else OccurrenceState.OPEN
        )
        occurrence.ring_at = None
        if reminder.nag_seconds and occurrence.nags < limits.NAGS:
            occurrence.ring_at = now + timedelta(seconds=reminder.nag_seconds)
        elif reminder.nag_seconds:
            self._fall_back(occurrence)

    def _why_late(self, outgoing: Outgoing, occurrence: Occurrence, now: datetime) -> str | None:
        if occurrence.ring_at is None or now - occurrence.ring_at <= timing.GRACE:
            return None
        if outgoing.chat.held_until and outgoing.chat.held_until > occurrence.ring_at:
            return Cause.HELD
        return Cause.DOWNTIME if self.running_since > occurrence.ring_at else "queued behind other messages"

    def _not_sent(
        self, outgoing: Outgoing, prepared: PreparedSend, failure: SendFailure, now: datetime
    ) -> None:
        kind, cause = type(failure).__name__, f"{outgoing.chat.channel}: {failure}"
        log.warning("not_sent reminder_id=%s failure=%s cause=%r", outgoing.reminder_id or "-", kind, cause)
        if outgoing.kind == OutboxKind.RING and outgoing.occurrence:
            outgoing.occurrence.cause = cause
        if isinstance(failure, RetryLater):
            self._postpone(outgoing, failure, now)
        elif isinstance(failure, ChatMoved):
            people.renumber_chat(self.session, outgoing.chat, failure.new_id)
        elif isinstance(failure, ChatUnreachable):
            self._give_up(outgoing, cause, now)
            accounts.lose_chat(self.session, outgoing.chat)
        elif outgoing.kind == OutboxKind.SAY and prepared.replaces:
            outgoing.payload = outgoing.payload | {"replaces": None}
        elif prepared.message and prepared.message.attachment:
            outgoing.parts_sent += 1  # The words still go.
        else:
            self._give_up(outgoing, cause, now)

    def _postpone(self, outgoing: Outgoing, failure: RetryLater, now: datetime) -> None:
        chat = outgoing.chat
        chat.failing_since = chat.failing_since or now
        failing_for = now - chat.failing_since
        # Waiting as long as it has been failing doubles the wait each time.
        backoff = min(max(failing_for, timing.SECOND), LONGEST_BACKOFF) * random.uniform(0.5, 1)
        told = timedelta(seconds=failure.seconds or 0)
        chat.retry_at = now + (told or backoff)
        if outgoing.kind == OutboxKind.FALLBACK and failing_for > FALLBACK_PATIENCE:
            self.session.delete(outgoing)
        elif outgoing.kind != OutboxKind.FALLBACK and failing_for + told >= FALLBACK_AFTER:
            for stuck in outbox.unsent(self.session, chat.id):
                if stuck.kind in outbox.RINGING and stuck.occurrence and not stuck.payload.get("fell_back"):
                    stuck.payload = stuck.payload | {"fell_back": True}
                    self._fall_back(stuck.occurrence)

    def _give_up(self, outgoing: Outgoing, cause: str, now: datetime) -> None:
        self.session.delete(outgoing)
        occurrence = outgoing.occurrence
        if (
            outgoing.kind != OutboxKind.RING
            or occurrence is None
            or occurrence.state != OccurrenceState.SENDING
        ):
            return
        occurrence.state = OccurrenceState.FAILED
        self._fall_back(occurrence)
        number, chat = outgoing.reminder_id, outgoing.chat.external_id
        text = f"Reminder {number} could not be delivered to chat {chat} ({cause})."
        advice = f"`reminderd jobs retry {number}` sends it again."
        alerts.open_incident(
            self.session, self.settings, f"chat {outgoing.chat_id}", f"{text} {advice}", f"{now:%F}"
        )

    def _fall_back(self, occurrence: Occurrence) -> None:
        reminder = occurrence.reminder
        fallback = people.find_chat(self.session, people.APPRISE, reminder.user_id)
        if fallback and fallback.url:
            if not outbox.unsent(self.session, fallback.id):
                fallback.failing_since = None  # Patience starts afresh.
            outbox.queue(
                self.session, fallback.id, OutboxKind.FALLBACK, reminder_id=reminder.id, occurrence=occurrence
            )
