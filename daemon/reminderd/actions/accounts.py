"""Who may use the bot, and which chats it can reach."""

from datetime import datetime

from sqlalchemy.orm import Session

from reminderd.core import alerts, series
from reminderd.settings import Settings
from reminderd.store import people, reminders
from reminderd.store.tables import Chat, PausedBy, ReminderStatus, User


def is_allowed(user: User, settings: Settings) -> bool:
    return settings.lists(user.id) if user.allowed is None else user.allowed


def allow(session: Session, user_id: int, now: datetime) -> int:
    """Returns how many reminders that resumed."""
    people.ensure_user(session, user_id).allowed = True
    paused = [each for each in reminders.of_user(session, user_id) if each.paused_by == PausedBy.REVOKED]
    for reminder in paused:
        series.resume(session, reminder, now)
    return len(paused)


def revoke(session: Session, user_id: int) -> int:
    """Returns how many reminders that paused."""
    people.ensure_user(session, user_id).allowed = False
    # One that would wake by itself, at a date or when the chat is back, must not.
    waking = [
        each
        for each in reminders.of_user(session, user_id)
        if each.paused_by != PausedBy.USER or each.paused_until
    ]
    for reminder in waking:
        series.pause(session, reminder, PausedBy.REVOKED)
    return len(waking)


def set_fallback(session: Session, user_id: int, url: str | None) -> None:
    """For the operator alone, and outside the journal, which would keep the secret."""
    people.ensure_user(session, user_id)
    chat = people.ensure_chat(session, people.APPRISE, user_id)
    if url:
        chat.url, chat.failing_since, chat.retry_at = url, None, None
    else:
        session.delete(chat)


def lose_chat(session: Session, chat: Chat) -> None:
    chat.allowed = False
    for reminder in reminders.in_chat(session, chat.id, [ReminderStatus.ACTIVE]):
        if not reminder.problem:
            series.pause(session, reminder, PausedBy.UNREACHABLE)


def open_chat(session: Session, chat: Chat, now: datetime) -> None:
    """Someone is there, so what could not be delivered is tried again."""
    chat.allowed = True
    alerts.close_incident(session, f"chat {chat.id}")
    for reminder in reminders.stopped_in_chat(session, chat.id):
        series.retry(session, reminder, now)
