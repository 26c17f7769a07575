"""Gives each time word one spelling, whoever wrote it and whatever shorthand or slip it came with."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from string import ascii_uppercase

from reminderd.when.grammar.results import Context, Question, Request
from reminderd.when.grammar.words import OPAQUE, QUOTED
from reminderd.when.zones import has_initials

SHORTHAND = {
    "today": "2day tdy",
    "tonight": "tonite 2night 2nite tn",
    "tomorrow": "tmr tmrw tmw tmo tmro tmrow tmrrw tmoro tmlw tomo tomoz tomoro tomorro tomorw tomrw "
    "tommorow tommoro tommrow tomarrow 2moro 2morow 2morro 2morrow 2moz 2mr 2mrw",
    "wednesday": "wends wensday wendsday wedsday weds",
    "thursday": "thrs thurday",
    "friday": "frid",
    "morning": "morn mornin",
    "afternoon": "arvo",
    "night": "nite",
    "weekday night": "weeknight",
    "weekday nights": "weeknights",
    "weekend": "wknd",
    "minutes": "mn mns minut minuts minuet",
    "daily": "dayly",
    "every": "evry evey",
    "next": "nxt",
    "remind": "rmnd",
    "until": "til untill",
}
# A slip in any of these is put right. A wider miss of a long one gets a question.
_LONG = (
    "tomorrow tonight monday tuesday wednesday thursday friday saturday sunday january february august "
    "september october november december morning afternoon evening everyday weekday weekend midnight"
)
_SHORT = "today night april july daily weekly monthly every minutes hours days weeks remind remember"
_LOOKALIKES = (
    "augusta augustus dais daly das eery everybody frida frieda hors moaning mooring mourning sturdy sundae "
    "sundry tight toady weedy wees"
)
LONG_WORDS, SHORT_WORDS, REAL_WORDS = _LONG.split(), _SHORT.split(), _LOOKALIKES.split()

# Unlike str.lower, this keeps every character in its place.
_LOWER = str.maketrans(ascii_uppercase + "’‘\t\xa0\u202f\0\1\2\3", ascii_uppercase.lower() + "''   ____")
_WORD = re.compile(r"\b2[^\W\d_]+|[^\W\d_]+")
_BEFORE_A_NAME = (" at ", " with ", " to ", "call ", "text ", "meet ", "ask ")  # "Lunch at Tomo"
_OPAQUE, _QUOTED = re.compile(OPAQUE), re.compile(QUOTED)

OWN_TERM = re.compile(r"(?:(?<=\d )|(?<=[ap]m )|(?<=noon ))[a-z]{1,3}[sd]t\b", re.IGNORECASE)


def _slips(word: str) -> Iterator[str]:
    """Yields the word with two letters swapped, or one doubled or dropped. The first letter stays."""
    for n in range(1, len(word) - 1):
        head, letter, tail = word[:n], word[n], word[n + 1 :]
        yield from (head + tail[0] + letter + tail[1:], head + letter * 2 + tail, head + tail)
        if len(word) > 6 and letter in "aeiou":
            yield from (head + vowel + tail for vowel in "aeiou")


_MEANT = {slip: word for word in LONG_WORDS + SHORT_WORDS for slip in _slips(word) if slip not in REAL_WORDS}
_MEANT |= {short: word for word, shorts in SHORTHAND.items() for short in shorts.split()}


def fold(text: str, *, keep_labels: bool = False) -> tuple[str, list[str]]:
    """Gives the text as the grammar reads it, and what was typed for each of its characters.

    Quotations are masked. So are labels such as "room 5" and "take 2", unless they are to be kept.
    """
    lower, folded, typed, end = text.translate(_LOWER), "", [], 0
    for found in _WORD.finditer(lower):
        word = text[found.start() : found.end()]
        is_name = word.istitle() and lower.endswith(_BEFORE_A_NAME, 0, found.start())
        if (meant := _MEANT.get(found[0])) and not (is_name and len(found[0]) < 6):
            folded += lower[end : found.start()] + meant
            typed += [*text[end : found.start()], word, *[""] * (len(meant) - 1)]
            end = found.end()
    masked = _QUOTED if keep_labels else _OPAQUE
    return masked.sub(lambda found: "_" * len(found[0]), folded + lower[end:]), [*typed, *text[end:]]


def respelled(text: str) -> str:
    """Puts right the slips in words for days and their parts, and leaves all else as it was typed."""
    mended = ("daily", "weekly", "every", "morning", "evening", "night", "hours", "days")
    return _WORD.sub(
        lambda word: meant if (meant := _MEANT.get(word[0].lower())) in mended else word[0], text
    )


def is_respelled(text: str) -> bool:
    """Whether any word is read as another. In another language it may be a word itself, as "tomo" is."""
    return any(_MEANT.get(word, word) != word for word in _WORD.findall(text.translate(_LOWER)))


def is_near_miss(word: str) -> bool:
    """Whether a word looks like a long time word, but is too far off to be put right."""
    known = [long for long in LONG_WORDS if long[0] == word[0]]
    is_right = {word, word.removesuffix("s")} & {*known, *REAL_WORDS}
    return not is_right and bool(get_close_matches(word, known, cutoff=0.82))


def spell_out(text: str, context: Context) -> str:
    """Puts in the user's own zone for its initials: in China, CST is not Chicago's."""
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
    is_own = "/" in context.zone.key and has_initials(context.zone, term[0], context.now.year)
    return context.zone.key if is_own else term[0]
