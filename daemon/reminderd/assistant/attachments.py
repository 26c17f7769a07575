"""Reading what came with a message. What cannot be read can still be the reminder itself."""

import asyncio
import base64
from collections.abc import Callable

from reminderd.assistant import speech
from reminderd.assistant.reply import Reply
from reminderd.assistant.transaction import TurnTransaction
from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.core.messages import Conversation, DownloadFailed
from reminderd.store.shapes import Attachment, Json
from reminderd.store.tables import Turn
from reminderd.text.language import Refusal

Blocks = list[Json]

PDF = "application/pdf"
# How each type begins. Telegram goes by a file's name, and Claude refuses one that is misnamed.
READABLE = {
    "image/jpeg": b"\xff\xd8",
    "image/png": b"\x89PNG",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
    PDF: b"%PDF",
}
DOWNLOAD_SECONDS = 15


def claude_can_read(turn: Turn) -> bool:
    attachment = turn.details.get("attachment")
    return attachment is not None and attachment.get("mime") in READABLE


async def for_claude(turn: Turn, conversation: Conversation) -> Blocks:
    if not claude_can_read(turn):
        return []
    attachment = turn.details["attachment"]
    limit = limits.PDF_BYTES if attachment["mime"] == PDF else limits.IMAGE_BYTES
    content = await _download(conversation, attachment, limit)
    if not (mime := next((mime for mime, start in READABLE.items() if content.startswith(start)), None)):
        raise Refusal("I did not read that file: it is not a JPEG, PNG, GIF, WebP or PDF.")
    source = {"type": "base64", "media_type": mime, "data": base64.b64encode(content).decode()}
    return [{"type": "document" if mime == PDF else "image", "source": source}]


async def calendar_importer(turn: Turn, conversation: Conversation) -> Callable[[Actor], Reply] | None:
    """A calendar file is imported, unless it comes with /remind."""
    attachment = turn.details.get("attachment")
    if attachment is None or turn.text.startswith("/remind"):
        return None
    if attachment.get("mime") != "text/calendar" and not attachment.get("name", "").lower().endswith(".ics"):
        return None
    from reminderd.transfer import calendars  # icalendar is slow to import.

    content = await _download(conversation, attachment, limits.CALENDAR_BYTES)
    items = await asyncio.to_thread(calendars.read_items, content)  # Not while holding the database.
    return lambda actor: Reply(calendars.add_items(actor, items).describe(actor.translator))


async def transcribe(transaction: TurnTransaction, turn: Turn, conversation: Conversation) -> None:
    """The user's own voice note becomes the turn's text."""
    details = turn.details
    attachment = details.get("attachment")
    if attachment is None or attachment["kind"] != "voice" or turn.text or details.get("forwarded"):
        return
    speech.check(attachment.get("seconds", 0))
    audio = await _download(conversation, attachment, limits.VOICE_BYTES)
    heard = await speech.transcribe(transaction.settings.whisper_model, audio)

    def store(actor: Actor) -> None:
        spoken = details | {"heard": True}
        del spoken["attachment"]
        actor.message.text, actor.message.details = heard, spoken

    await transaction.act(store)


async def _download(conversation: Conversation, attachment: Attachment, limit: int) -> bytes:
    too_large = Refusal("I did not read that file: the limit is {n:g} MB.", n=limit / 1_000_000)
    if attachment.get("size", 0) > limit:
        raise too_large
    try:
        content = await asyncio.wait_for(conversation.download(attachment), DOWNLOAD_SECONDS)
    except (DownloadFailed, TimeoutError):
        raise Refusal("I could not download that file, so I have not read it.") from None
    if len(content) > limit:
        raise too_large
    return content
