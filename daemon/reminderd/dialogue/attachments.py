"""Downloads what came with a message. What cannot be read can still be the reminder itself."""

import asyncio
import base64
from collections.abc import Callable

from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.core.messages import Conversation, DownloadFailed, files_in
from reminderd.dialogue import speech
from reminderd.dialogue.transaction import TurnTransaction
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
    return bool(_readable_files(turn))


async def for_claude(turn: Turn, conversation: Conversation) -> Blocks:
    """Downloads the images and PDFs as content blocks. If one cannot be read, none is shown."""
    contents = await download_all(conversation, _readable_files(turn), _limit_for, limits.ALL_FILES_BYTES)
    return [_block(content) for content in contents]


def _readable_files(turn: Turn) -> list[Attachment]:
    return [file for file in files_in(turn.details.get("attachment")) if file.get("mime") in READABLE]


def _limit_for(file: Attachment) -> int:
    return limits.PDF_BYTES if file["mime"] == PDF else limits.IMAGE_BYTES


def _block(content: bytes) -> Json:
    if not (mime := next((mime for mime, start in READABLE.items() if content.startswith(start)), None)):
        raise Refusal("I did not read that file: it is not a JPEG, PNG, GIF, WebP or PDF.")
    source = {"type": "base64", "media_type": mime, "data": base64.b64encode(content).decode()}
    return {"type": "document" if mime == PDF else "image", "source": source}


async def transcribe(transaction: TurnTransaction, turn: Turn, conversation: Conversation) -> None:
    """Makes the user's own voice note the turn's text."""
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
        actor.this_turn.text, actor.this_turn.details = heard, spoken

    await transaction.act(store)


async def download_all(
    conversation: Conversation, files: list[Attachment], limit_for: Callable[[Attachment], int], total: int
) -> list[bytes]:
    """Downloads files, or refuses them all. The limits are in bytes."""
    if len(files) > limits.FILES_AT_ONCE:
        raise Refusal("I did not read those files: the limit is {n} at once.", n=limits.FILES_AT_ONCE)
    contents = await asyncio.gather(*(_download(conversation, file, limit_for(file)) for file in files))
    if sum(map(len, contents)) > total:
        raise Refusal("I did not read those files: the limit is {n:g} MB in all.", n=total / 1e6)
    return contents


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
