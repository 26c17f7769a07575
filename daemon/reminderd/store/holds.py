"""Holds, which keep a user's reminders in a chat from ringing until a given time."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from reminderd.store.tables import Chat, Hold


def until(session: Session, chat: Chat, user_id: int) -> datetime | None:
    """Returns the end of the latest hold, which may have passed."""
    own = _of_member(session, chat, user_id) if chat.is_group else None
    return max(filter(None, [chat.held_until, own.until if own else None]), default=None)


def put(session: Session, chat: Chat, user_id: int, end: datetime) -> None:
    if not chat.is_group:
        chat.held_until = end
    elif own := _of_member(session, chat, user_id):
        own.until = end
    else:
        session.add(Hold(chat_id=chat.id, user_id=user_id, until=end))


def release(session: Session, chat: Chat, user_id: int, now: datetime) -> None:
    """Ends a hold now. The end stays on record, since it explains why a reminder came late."""
    chat.held_until = chat.held_until and min(chat.held_until, now)
    if own := _of_member(session, chat, user_id):
        own.until = min(own.until, now)


def in_groups(session: Session) -> Sequence[tuple[Hold, Chat]]:
    return [(hold, chat) for hold, chat in session.execute(select(Hold, Chat).join(Chat).order_by(Hold.id))]


def _of_member(session: Session, chat: Chat, user_id: int) -> Hold | None:
    return session.scalar(select(Hold).filter_by(chat_id=chat.id, user_id=user_id))
