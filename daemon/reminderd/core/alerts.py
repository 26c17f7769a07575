"""Telling the owner, once for each incident."""

from reminderd.core.messages import Message
from reminderd.settings import Settings
from reminderd.store import outbox, people, upkeep
from reminderd.store.shapes import Payload
from reminderd.store.tables import OutboxKind
from reminderd.store.transactions import Session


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
