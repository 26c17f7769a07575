"""Storing what arrives, if its sender is allowed."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy.orm import Session

from reminderd.actions import reach
from reminderd.settings import Settings
from reminderd.store import inbox, people
from reminderd.store.shapes import Details
from reminderd.store.tables import Turn, User


@dataclass(frozen=True)
class Incoming:
    key: str
    channel: str
    chat_id: int
    user_id: int
    sent_at: datetime
    text: str
    name: str = ""
    language: str | None = None
    message_id: int | None = None
    details: Details = field(default_factory=Details)


def admit(session: Session, settings: Settings, incoming: Incoming, now: datetime) -> bool:
    """False for a stranger, of whom nothing is stored."""
    if not _is_welcome(session, settings, incoming):
        return False
    if inbox.has(session, incoming.key):
        return True
    user = people.ensure_user(session, incoming.user_id)
    user.name, user.app_language = incoming.name, incoming.language or user.app_language
    chat = people.ensure_chat(session, incoming.channel, incoming.chat_id)
    if not chat.allowed:
        reach.reopen(session, chat, now, by_allowed_user=True)
    session.add(
        Turn(
            key=incoming.key,
            chat=chat,
            user=user,
            sent_at=incoming.sent_at,
            text=incoming.text,
            message_id=incoming.message_id,
            details=incoming.details,
        )
    )
    return True


def _is_welcome(session: Session, settings: Settings, incoming: Incoming) -> bool:
    user = session.get(User, incoming.user_id)
    if user and user.allowed is not None:
        return user.allowed
    if incoming.channel == people.TERMINAL or settings.lists(incoming.user_id):
        return True
    chat = people.find_chat(session, incoming.channel, incoming.chat_id)
    return bool(chat and chat.is_group and chat.allowed)
