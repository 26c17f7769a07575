"""A message with a file of reminders: reading the file, and the reply with its preview and a Confirm."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from reminderd.actions.imports import TITLE_LENGTH
from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import Conversation, FileFormat, files_in, format_of, shorten
from reminderd.dialogue.attachments import download_all
from reminderd.dialogue.reply import Choice, Reply, paragraphs
from reminderd.dialogue.transaction import TurnTransaction
from reminderd.store.shapes import Attachment
from reminderd.store.tables import Turn
from reminderd.text.language import Refusal, Translator
from reminderd.transfer.contents import Contents, NotImportable, Remark, TwoWayDate
from reminderd.transfer.lines import Line
from reminderd.transfer.own_export import OwnImporter, RestoreLine
from reminderd.transfer.proposals import propose
from reminderd.transfer.unpacking import File, read_files
from reminderd.views import imports, wording
from reminderd.when.grammar.cells import DateOrder
from reminderd.when.grammar.parser import read_request
from reminderd.when.grammar.results import Context

DATE_ORDERS: dict[str, DateOrder] = {"day first": "dmy", "month first": "mdy"}
ITEMS_SHOWN, REASONS_SHOWN, TITLES_SHOWN = 20, 8, 3

T = TypeVar("T")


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
        return partial(offer, contents=contents, always_asks=forms != {"ics"})
    from reminderd.transfer.reading import read_lines  # pydantic is slow to import.

    if len(files) > 1:
        raise NotImportable("Send an export by itself, without other files.")
    raw = files[0][1].split(b"\n")
    if sum(map(bool, raw)) > limits.IMPORTED_ROWS:
        raise Refusal(
            "An export can have up to {n} lines here. Split it into several files.", n=limits.IMPORTED_ROWS
        )
    try:
        return partial(offer_own_export, raw=raw, lines=list(read_lines(raw)))
    except Refusal as fault:
        raise NotImportable(fault.reason, **fault.fields) from None


def offer(actor: Actor, contents: Contents, *, always_asks: bool) -> Reply:
    """Returns the reply to a file of reminders.

    A calendar that only adds reminders is taken at once, as a typed request is.
    """
    proposal, translator = propose(actor, contents), actor.translator
    say, difference = translator.say, partial(imports.difference, actor)
    adding = [*proposal.new, *proposal.with_changes]
    conflicts = _listed(
        translator,
        say("You have changed these since, so I will leave them. The calendar says:"),
        proposal.conflicts,
        difference,
    )
    rest = [conflicts, _left_out(translator, proposal.known, proposal.skipped, proposal.remarks)]
    if not (always_asks or proposal.changes or proposal.doubles):
        return Reply(
            paragraphs(*rest) or ("" if adding else say("That file holds no reminders.")), intents=adding
        )
    changes = _listed(translator, say("The calendar has changed these:"), proposal.changes, difference)
    additions = _listed(
        translator, _to_set(translator, len(adding)), adding, partial(imports.addition, actor)
    )
    undated = _listed(
        translator,
        say(
            "The file gives no date for these, so I would leave them out. Add their dates and send it again. "
            "Or should they count from today, like this?"
        ),
        proposal.undated,
        partial(imports.addition, actor),
    )
    return _asking(
        translator, [changes, additions, undated, *rest], [*proposal.changes, *adding], proposal.undated
    )


def offer_own_export(actor: Actor, raw: Sequence[bytes], lines: Sequence[Line]) -> Reply:
    preview, translator = OwnImporter(actor).preview(lines), actor.translator
    heading = _to_set(translator, len(preview.reminders))
    blocks = [_listed(translator, heading, preview.reminders, partial(imports.restored, actor))]
    if others := len(preview.lines) - len(preview.reminders):
        blocks.append(translator.say("Notes, settings and ended reminders to restore: {n}.", n=others))
    intents = [
        RestoreLine(getattr(line, "text", line.type), line.number, raw[line.number - 1].decode("utf-8-sig"))
        for line in preview.lines
    ]
    return _asking(translator, [*blocks, _left_out(translator, preview.known, preview.skipped, [])], intents)


def _asking(
    translator: Translator, blocks: list[str], intents: Sequence[Intent], undated: Sequence[Intent] = ()
) -> Reply:
    """Asks for a Confirm.

    It is a page, since a file's words must not reach Claude as if they were the bot's own.
    """
    choices = [Choice(translator.say("Confirm"), intents, by_word=False)] if intents else []
    if undated:
        choices.append(
            Choice(translator.say("Set all, counting from today"), [*intents, *undated], by_word=False)
        )
    if not choices:
        return Reply(paragraphs(*blocks) or translator.say("That file holds no reminders."), is_page=True)
    text = paragraphs(*blocks, "" if undated else translator.say("Nothing changes until you press Confirm."))
    return Reply(text, choices=choices, asks=True, is_page=True)


def _to_set(translator: Translator, n: int) -> str:
    return translator.plural("This would set {n} reminder:", "This would set {n} reminders:", n)


def _listed(translator: Translator, heading: str, items: Sequence[T], describe: Callable[[T], str]) -> str:
    lines = [f"• {describe(item)}" for item in items[:ITEMS_SHOWN]]
    lines += wording.more_reminders(translator, len(items) - ITEMS_SHOWN)
    return "\n".join([heading, *lines]) if lines else ""


def _left_out(translator: Translator, known: int, skipped: list[Remark], remarks: list[Remark]) -> str:
    say = translator.say
    lines = [say("Imported before: {n}.", n=known)] if known else []
    groups = list(_by_reason(translator, skipped))
    for n, titles, why in groups[:REASONS_SHOWN]:
        lines.append(say("Skipped {n} ({titles}): {reason}", n=n, titles=titles, reason=why))
    if rest := sum(n for n, _, _ in groups[REASONS_SHOWN:]):
        lines.append(say("Skipped for other reasons: {n}.", n=rest))
    return "\n".join([*lines, *(f"{titles}: {why}" for _, titles, why in _by_reason(translator, remarks))])


def _by_reason(translator: Translator, remarks: list[Remark]) -> Iterator[tuple[int, str, str]]:
    """Yields how many there are with each reason and some of their titles, the commonest reason first."""
    titles = defaultdict(list)
    for title, reason, line in remarks:
        place = translator.say("line {n}", n=line) if line else "?"
        titles[translator.explain(reason)].append(shorten(title, TITLE_LENGTH) or place)
    for why, names in sorted(titles.items(), key=lambda group: -len(group[1])):
        yield len(names), ", ".join(names[:TITLES_SHOWN]) + ", …" * (len(names) > TITLES_SHOWN), why
