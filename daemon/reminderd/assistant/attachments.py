"""Reading what came with a message. What cannot be read can still be the reminder itself."""

import asyncio
import base64
import re
from collections.abc import Callable
from functools import partial

from reminderd.assistant import imports, speech
from reminderd.assistant.reply import Reply
from reminderd.assistant.transaction import TurnTransaction
from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.core.messages import Conversation, DownloadFailed, FileFormat, files_in, format_of
from reminderd.store.shapes import Attachment, Json
from reminderd.store.tables import Turn
from reminderd.text.language import Refusal
from reminderd.transfer.contents import NotImportable, TwoWayDate
from reminderd.transfer.files import File, read_files
from reminderd.when.grammar.cells import DateOrder
from reminderd.when.grammar.parser import read_request
from reminderd.when.grammar.results import Context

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
DATE_ORDERS: dict[str, DateOrder] = {"day first": "dmy", "month first": "mdy"}


def claude_can_read(turn: Turn) -> bool:
    return bool(_readable_files(turn))


async def for_claude(turn: Turn, conversation: Conversation) -> Blocks:
    """Downloads the images and PDFs as content blocks. If one cannot be read, none is shown."""
    files = _readable_files(turn)
    if len(files) > limits.FILES_AT_ONCE:
        raise Refusal("I did not read those files: the limit is {n} at once.", n=limits.FILES_AT_ONCE)
    contents = await asyncio.gather(*(_download(conversation, file, _limit_for(file)) for file in files))
    if sum(map(len, contents)) > limits.ALL_FILES_BYTES:
        raise Refusal(
            "I did not read those files: the limit is {n:g} MB in all.", n=limits.ALL_FILES_BYTES / 1e6
        )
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


async def importer(
    transaction: TurnTransaction, turn: Turn, conversation: Conversation
) -> Callable[[Actor], Reply] | None:
    """Reads the files of a message that is an import, and returns the step that answers it.

    After NotImportable the message is read as any other.
    """
    attached = files_in(turn.details.get("attachment"))
    forms = [form for file in attached if (form := format_of(file.get("name", ""), file.get("mime", "")))]
    if not forms or len(forms) < len(attached) or turn.text.startswith("/remind"):
        return None
    context = await transaction.act(lambda actor: actor.context)
    order = next((order for words, order in DATE_ORDERS.items() if words in turn.text.casefold()), None)
    is_asked_for = forms == ["ics"] or order or re.match(r"(?i)/?import\b", turn.text)
    if not is_asked_for and await asyncio.to_thread(_asks_for_a_reminder, turn.text, context):
        return None
    try:
        files = await _download_imports(conversation, list(zip(forms, attached, strict=True)))
        return await asyncio.to_thread(_read_imports, files, context, turn.chat.external_id, order)
    except TwoWayDate as doubt:
        raise Refusal(
            "Line {n}: {date} could have its day or its month first. Send the file again with the caption "
            "“day first” or “month first”, or write its dates like 2031-05-04.",
            **doubt.fields,
        ) from None
    except NotImportable as refusal:
        raise Refusal(refusal.reason, **refusal.fields) if is_asked_for else refusal from None


def _asks_for_a_reminder(caption: str, context: Context) -> bool:
    return bool(caption) and ("remind me" in caption.casefold() or read_request(caption, context) is not None)


async def _download_imports(
    conversation: Conversation, files: list[tuple[FileFormat, Attachment]]
) -> list[File]:
    limit = limits.EXPORT_BYTES if files[0][0] == "jsonl" else limits.CALENDAR_BYTES
    try:
        if len(files) > limits.FILES_AT_ONCE:
            raise Refusal("I did not read those files: the limit is {n} at once.", n=limits.FILES_AT_ONCE)
        contents = await asyncio.gather(*(_download(conversation, file, limit) for _, file in files))
        if sum(map(len, contents)) > limit:
            raise Refusal("I did not read those files: the limit is {n:g} MB in all.", n=limit / 1e6)
    except Refusal as refusal:
        raise NotImportable(refusal.reason, **refusal.fields) from None
    return [(form, content) for (form, _), content in zip(files, contents, strict=True)]


def _read_imports(
    files: list[File], context: Context, chat_id: int, order: DateOrder | None
) -> Callable[[Actor], Reply]:
    """This can take seconds, so it runs on a thread, and without the database."""
    forms = {form for form, _ in files}
    if "jsonl" not in forms:
        contents = read_files(
            files, context, chat_id=chat_id, order=order, unpacked_bytes=limits.UNPACKED_BYTES
        )
        return partial(imports.offer, contents=contents, always_asks=forms != {"ics"})
    from reminderd.transfer.loading import read_lines  # Its models are slow to import.

    if len(files) > 1:
        raise NotImportable("Send an export by itself, without other files.")
    raw = files[0][1].split(b"\n")
    if sum(map(bool, raw)) > limits.IMPORTED_ROWS:
        raise Refusal(
            "An export can have up to {n} lines here. Split it into several files.", n=limits.IMPORTED_ROWS
        )
    try:
        return partial(imports.offer_own_export, raw=raw, lines=list(read_lines(raw)))
    except Refusal as fault:
        raise NotImportable(fault.reason, **fault.fields) from None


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
