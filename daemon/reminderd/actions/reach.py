"""Losing a chat, trying it again, and taking up its reminders when it is back."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from reminderd.actions import accounts
from reminderd.core import alerts
from reminderd.settings import Settings
from reminderd.store import outbox, reminders
from reminderd.store.tables import Chat, OutboxKind, ReminderStatus
from reminderd.store.transactions import Session

log = logging.getLogger(__name__)

FIRST_PROBE = timedelta(minutes=5)
MOST_NAMED = 20


def lose(session: Session, settings: Settings, chat: Chat, cause: str, now: datetime) -> None:
    """Pauses the chat's reminders, tells the owner which, and queues a probe that finds when it is back."""
    before = set(_paused_ids(session, chat))
    accounts.lose_chat(session, chat, now)
    queue_probe(session, chat.id, now + FIRST_PROBE)
    if paused := [number for number in _paused_ids(session, chat) if number not in before]:
        log.warning("chat_lost chat_id=%s paused=%s", chat.external_id, len(paused))
        alerts.tell_owner(
            session,
            settings,
            f"Chat {chat.external_id} is out of reach ({cause}), so I paused its {_named(paused)}. "
            "I will keep trying, and resume when it is back. `reminderd jobs list` shows them.",
        )


def reopen(session: Session, chat: Chat, now: datetime, *, by_allowed_user: bool) -> None:
    """Resumes what stopped. Only an allowed user gives a group's members the use of the bot back."""
    is_allowed = by_allowed_user or chat.allowed or not chat.is_group
    accounts.open_chat(session, chat, now)
    chat.allowed = is_allowed
    outbox.retry_now(session, chat)


def queue_probe(session: Session, chat_id: int, at: datetime) -> None:
    if not any(outgoing.kind == OutboxKind.PROBE for outgoing in outbox.unsent(session, chat_id)):
        outbox.queue(session, chat_id, OutboxKind.PROBE, not_before=at)


def probe_lost_chats(session: Session, channel: str, now: datetime) -> None:
    """Queues a probe for each lost chat that has none, as after an upgrade or an import."""
    for chat_id in outbox.lost_chat_ids(session, channel):
        queue_probe(session, chat_id, now)


def _paused_ids(session: Session, chat: Chat) -> list[int]:
    stopped = reminders.stopped_in_chat(session, chat.id)
    return sorted(reminder.id for reminder in stopped if reminder.status == ReminderStatus.PAUSED)


def _named(ids: Sequence[int]) -> str:
    rest = f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else ""
    return f"reminder{'s' * (len(ids) > 1)} {', '.join(map(str, ids[:MOST_NAMED]))}{rest}"
