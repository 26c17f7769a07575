"""What a Telegram message holds: its words, its file, or something else that can be put into words."""

from datetime import timedelta
from typing import Any, cast

from telegram import Location, Message, MessageEntity

from reminderd.core import limits
from reminderd.core.messages import ATTACHMENT_KINDS
from reminderd.store.shapes import Attachment

# Telegram writes these itself, so they get no answer.
SERVICE_MESSAGES = (
    *("pinned_message", "message_auto_delete_timer_changed", "chat_background_set", "write_access_allowed"),
    *("connected_website", "proximity_alert_triggered", "checklist_tasks_added", "checklist_tasks_done"),
    *("poll_option_added", "poll_option_deleted", "forum_topic_created", "forum_topic_edited"),
    *("forum_topic_closed", "forum_topic_reopened"),
)


def is_service(message: Message) -> bool:
    return any(getattr(message, name) for name in SERVICE_MESSAGES)


def words(message: Message) -> str:
    """Returns the text or caption, with the address of each link after its words, as far as they fit."""
    text = message.text or message.caption or ""
    encoded, room = text.encode("utf-16-le", "replace"), limits.TEXT_LENGTH - limits.length(text)
    pieces, start = [], 0
    for entity in (*message.entities, *message.caption_entities):
        address, end = f" ({entity.url})", 2 * (entity.offset + entity.length)
        is_hidden = entity.type == MessageEntity.TEXT_LINK and entity.url and entity.url not in text
        if is_hidden and end > start and limits.length(address) <= room:
            pieces += [encoded[start:end].decode("utf-16-le", "replace"), address]
            start, room = end, room - limits.length(address)
    return "".join([*pieces, encoded[start:].decode("utf-16-le", "replace")])


def attachment(message: Message) -> Attachment | None:
    if (kind := next((kind for kind in ATTACHMENT_KINDS if getattr(message, kind)), None)) is None:
        return None
    file: Any = message.photo[-1] if kind == "photo" else getattr(message, kind)
    seconds = getattr(file, "duration", None)
    fields = {
        "kind": kind,
        "id": file.file_id,
        "name": getattr(file, "file_name", None),
        "mime": "image/jpeg" if kind == "photo" else getattr(file, "mime_type", None),
        "size": file.file_size,
        "seconds": int(seconds.total_seconds()) if isinstance(seconds, timedelta) else seconds,
    }
    return cast(Attachment, {name: value for name, value in fields.items() if value})


def description(message: Message) -> str:
    """Puts a place, a contact, a checklist, a poll or a throw of dice into words. Anything else is ""."""
    if venue := message.venue:
        return f"📍 {venue.title}, {venue.address} {_map_link(venue.location)}"
    if message.location:
        return f"📍 {_map_link(message.location)}"
    if contact := message.contact:
        return " ".join(filter(None, [contact.first_name, contact.last_name, contact.phone_number]))
    if checklist := message.checklist:
        return "\n".join([checklist.title, *(f"• {task.text}" for task in checklist.tasks)])
    if message.poll:
        return message.poll.question
    return message.dice.emoji if message.dice else ""


def _map_link(place: Location) -> str:
    return f"https://www.openstreetmap.org/?mlat={place.latitude}&mlon={place.longitude}"
