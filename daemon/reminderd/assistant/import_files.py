"""Downloads and reads the files of a message that is an import."""

import asyncio
import re
from collections.abc import Callable
from functools import partial

from reminderd.assistant import imports
from reminderd.assistant.attachments import download_all
from reminderd.assistant.reply import Reply
from reminderd.assistant.transaction import TurnTransaction
from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.core.messages import Conversation, FileFormat, files_in, format_of
from reminderd.store.shapes import Attachment
from reminderd.store.tables import Turn
from reminderd.text.language import Refusal
from reminderd.transfer.contents import NotImportable, TwoWayDate
from reminderd.transfer.files import File, read_files
from reminderd.when.grammar.cells import DateOrder
from reminderd.when.grammar.parser import read_request
from reminderd.when.grammar.results import Context

DATE_ORDERS: dict[str, DateOrder] = {"day first": "dmy", "month first": "mdy"}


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
        files = await _download_imports(conversation, forms, attached)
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
    conversation: Conversation, forms: list[FileFormat], files: list[Attachment]
) -> list[File]:
    limit = limits.EXPORT_BYTES if forms[0] == "jsonl" else limits.CALENDAR_BYTES
    try:
        contents = await download_all(conversation, files, lambda file: limit, limit)
    except Refusal as refusal:
        raise NotImportable(refusal.reason, **refusal.fields) from None
    return list(zip(forms, contents, strict=True))


def _read_imports(
    files: list[File], context: Context, chat_id: int, order: DateOrder | None
) -> Callable[[Actor], Reply]:
    """Reads imported files, and returns the step that answers them.

    This can take seconds, so it runs on a thread, and without the database.
    """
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
