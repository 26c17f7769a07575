"""The reply to a file that holds reminders: what it would set or change, and a Confirm."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from reminderd.actions.imports import TITLE_LENGTH
from reminderd.actions.intents import Intent
from reminderd.assistant.reply import Choice, Reply
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.text.language import Translator
from reminderd.transfer.comparing import propose
from reminderd.transfer.contents import Contents, Remark
from reminderd.transfer.restoring import RestoreLine
from reminderd.views import imports, wording

if TYPE_CHECKING:
    from reminderd.transfer.lines import Line

T = TypeVar("T")

ITEMS_SHOWN, REASONS_SHOWN, TITLES_SHOWN = 20, 8, 3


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
    if not (always_asks or proposal.changes):
        return Reply(
            _joined(rest) or ("" if adding else say("That file holds no reminders.")), intents=adding
        )
    changes = _listed(translator, say("The calendar has changed these:"), proposal.changes, difference)
    additions = _listed(
        translator, _to_set(translator, len(adding)), adding, partial(imports.addition, actor)
    )
    return _asking(translator, [changes, additions, *rest], [*proposal.changes, *adding])


def offer_own_export(actor: Actor, raw: Sequence[bytes], lines: Sequence[tuple[int, "Line"]]) -> Reply:
    from reminderd.transfer.own_export import select  # Its models are slow to import.

    selection, translator = select(actor, lines), actor.translator
    heading = _to_set(translator, len(selection.reminders))
    blocks = [_listed(translator, heading, selection.reminders, partial(imports.restored, actor))]
    if others := len(selection.lines) - len(selection.reminders):
        blocks.append(translator.say("Notes, settings and ended reminders to restore: {n}.", n=others))
    intents = [
        RestoreLine(getattr(line, "text", line.type), number, raw[number - 1].decode("utf-8-sig"))
        for number, line in selection.lines
    ]
    return _asking(
        translator, [*blocks, _left_out(translator, selection.known, selection.skipped, [])], intents
    )


def _asking(translator: Translator, blocks: list[str], intents: Sequence[Intent]) -> Reply:
    """Asks for a Confirm.

    It is a page, since a file's words must not reach Claude as if they were the bot's own.
    """
    if not intents:
        return Reply(_joined(blocks) or translator.say("That file holds no reminders."), is_page=True)
    text = _joined([*blocks, translator.say("Nothing changes until you press Confirm.")])
    return Reply(
        text, choices=[Choice(translator.say("Confirm"), intents, by_word=False)], asks=True, is_page=True
    )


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


def _joined(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, blocks))
