"""Spells out the time words whose meaning depends on who wrote them."""

import re
from dataclasses import replace

from reminderd.when.grammar.results import Context, Question, Request
from reminderd.when.zones import has_initials

OWN_TERM = re.compile(
    r"(?P<bedtime>\bat bed ?time\b)|(?:(?<=\d )|(?<=[ap]m )|(?<=noon )|(?<=bedtime ))[a-z]{1,3}[sd]t\b",
    re.IGNORECASE,
)


def spell_out(text: str, context: Context) -> str:
    """Puts in the user's bedtime, and their own zone for its initials: in China, CST is not Chicago's."""
    return OWN_TERM.sub(lambda term: _meaning(term, context), text)


def as_typed(reading: Request | Question, text: str, context: Context) -> Request | Question:
    """Undoes `spell_out` for the words that stayed in the task, as in "join the 5pm EST call"."""
    meanings = {_meaning(term, context): term[0] for term in OWN_TERM.finditer(text)}

    def restored(task: str) -> str:
        for meaning, typed in meanings.items():
            task = task if meaning in text else task.replace(meaning, typed)
        return task

    if isinstance(reading, Question):
        choices = tuple(replace(choice, task=restored(choice.task)) for choice in reading.choices)
        reading = replace(reading, choices=choices)
    return replace(reading, task=restored(reading.task))


def _meaning(term: re.Match[str], context: Context) -> str:
    if term["bedtime"]:
        bedtime = context.times.bedtime
        return f"at {bedtime:%I:%M}{'pm' if bedtime.hour >= 12 else 'am'}" if bedtime else term[0]
    is_own = "/" in context.zone.key and has_initials(context.zone, term[0], context.now.year)
    return context.zone.key if is_own else term[0]
