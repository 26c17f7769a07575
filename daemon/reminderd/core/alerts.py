"""Telling the owner, once for each incident."""

import logging
from datetime import datetime

from sqlalchemy.orm import Session

from reminderd.core.messages import Message
from reminderd.settings import Settings
from reminderd.store import inbox, outbox, people, reminders, upkeep
from reminderd.store.shapes import Payload
from reminderd.store.tables import OutboxKind

log = logging.getLogger(__name__)


def tell_owner(session: Session, settings: Settings, text: str) -> None:
    """Queues an alert, which stays in the outbox until it is delivered."""
    if settings.owner:
        chat = people.ensure_chat(session, people.TELEGRAM, settings.owner)
        payload = Payload(message=Message(f"⚠️ {text}").to_json(), is_alert=True)
        outbox.queue(session, chat.id, OutboxKind.SAY, payload=payload)


def open_incident(session: Session, settings: Settings, name: str, text: str, episode: str = "open") -> None:
    """Tells the owner, unless this episode of the incident is already open."""
    if upkeep.system_value(session, f"incident {name}") != episode:
        upkeep.set_system_value(session, f"incident {name}", episode)
        tell_owner(session, settings, text)


def close_incident(session: Session, name: str) -> None:
    upkeep.set_system_value(session, f"incident {name}", None)


def set_aside(session: Session, settings: Settings, reminder_id: int, error: Exception) -> None:
    """Stop a reminder whose row cannot be read, so that it stops nothing else."""
    log.error("reminder_set_aside reminder_id=%s error=%s", reminder_id, type(error).__name__)
    reminders.set_aside(session, reminder_id, f"unreadable: {type(error).__name__}: {str(error)[:200]}")
    advice = f"See `reminderd jobs show {reminder_id}`."
    tell_owner(session, settings, f"Reminder {reminder_id} cannot be read and was set aside. {advice}")


def set_turn_aside(settings: Settings, turn_id: int, now: datetime, session: Session) -> None:
    """Marks a turn as handled and tells the owner, if its rows cannot be read."""
    if inbox.set_aside_if_unreadable(session, turn_id, now):
        tell_owner(session, settings, f"Message {turn_id} in the inbox cannot be read and was set aside.")
