"""Matches a message against a table of phrases. Each that fits gives a frame: a verb and its words.

A phrase is a regular expression for the whole of the normalised message. Its named groups fill the frame's
fields: `which__2` is joined to `which`, and `when__time` fills `when` only if the grammar reads it as a time.
So no phrase spells out time words.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cache, partial
from typing import Any, NamedTuple

from reminderd.readers.english.normaliser import Words, normalise
from reminderd.readers.english.references import Which, read_topic, read_which
from reminderd.when.errors import TimeError
from reminderd.when.grammar import parser
from reminderd.when.grammar.mentions import is_length
from reminderd.when.grammar.past import read_past
from reminderd.when.grammar.results import Context

LONGEST = 300  # Some patterns backtrack, and nothing longer is a phrase.
LONGEST_SLOT = 12  # Words.
SLOT = "\0"  # Stands for time words whose edges only the grammar knows. A phrase has one at most.

ID = r"\d{1,10}"
WHICH = r"(?P<which>.+)"
SOME = r"(?P<which>.+?)"  # Where an optional ending follows.
ANY = rf"(?: {WHICH})?"
WHEN = r"(?P<when>.+)"  # The handler says so if this is no time.
A_TIME = rf"(?P<when__time>{SLOT})"
DAYS = rf"(?P<day__span>{SLOT})"
PAST = rf"(?P<day__past>{SLOT})"
LENGTH = rf"(?P<length__length>{SLOT})"


class Fallback(IntEnum):
    """What becomes of a message if its frame names no reminder that exists."""

    SET = auto()  # It may be a task, as "turn off the oven at 5" is.
    OFFER = auto()  # It is set only at the press of a button: "cancel netflix on Friday".
    REFUSE = auto()  # It tells of a medicine, and is never set: "took ibuprofen at 3pm".


@dataclass(frozen=True)
class Frame:
    """One way to read a message. Its words are as they were typed, and any that were not given are empty."""

    verb: str = ""  # The name of its handler.
    how: str = ""  # Which form of the verb it is, such as "earlier" for a shift.
    which: Which = field(default_factory=Which)
    person: str = ""  # Someone whom the user may look after: a name, or "she".
    when: str = ""
    day: str = ""  # A day, part of one, or a longer stretch.
    length: str = ""
    amount: str = ""
    unit: str = ""
    warn_left: str = ""  # The number at which a stock's warning is to come.
    name: str = ""  # Of a note, a setting, a place, a carer or a container.
    text: str = ""  # Words that are kept whole: a new text, a line of a list, a request, a setting's value.
    corrects: bool = False
    is_own: bool = False  # "I", so it is not about whoever was just spoken of.
    is_early: bool = False  # "Already"
    is_boxed: bool = False  # The amount was given as boxes, so it is a stock's.
    is_doubtful: bool = False  # The verb stood among other words, so nothing is done unasked.
    is_for_the_bot: bool = False  # No task begins so, and nobody is asked when to be reminded of it.
    fallback: Fallback = Fallback.SET


Prepared = tuple[Words, Frame] | None


def statement(words: Words) -> Prepared:
    """Passes over a question: "pills taken?" ticks nothing."""
    return None if words.is_question else (words, Frame())


class Section(NamedTuple):
    """Phrases that are tried under the same conditions."""

    phrases: Mapping[str, str]  # Each one's verb, and then perhaps its `how`.
    # Gives the words that are to be matched, with a frame of what it took out. None passes over the section.
    prepare: Callable[[Words], Prepared] = statement
    fallback: Fallback = Fallback.SET


def frames(message: str, context: Context, table: Sequence[Section]) -> Iterator[Frame]:
    """Yields each way in which the table can read a message, in the table's order."""
    if len(message) > LONGEST:
        return
    whole, is_kind = normalise(message), cache(partial(_is_kind, context))
    prepared = cache(lambda prepare: prepare(whole))
    for section in table:
        if not prepared(section.prepare):
            continue
        words, begun = prepared(section.prepare)
        begun = replace(begun, corrects=words.corrects, fallback=max(begun.fallback, section.fallback))
        for phrase, meaning in section.phrases.items():
            verb, _, how = meaning.partition(" ")
            if (groups := _groups(phrase, words, is_kind)) is not None:
                yield replace(begun, verb=verb, how=how or begun.how, **_fields(groups))


def _groups(phrase: str, words: Words, is_kind: Callable[[str, str], bool]) -> dict[str, str] | None:
    """Returns what was typed for each group, or None if the phrase does not fit."""
    for spans in _fits(phrase, words.text):
        typed = {group: words.as_typed(*span) for group, span in spans.items()}
        if all(is_kind(group.partition("__")[2], value) for group, value in typed.items()):
            if spans.get("text", (0, 0))[1] == len(words.text) > 0:
                typed["text"] += words.afterthought
            return typed
    return None


def _fits(phrase: str, text: str) -> Iterator[dict[str, tuple[int, int]]]:
    """Yields the groups' places for each way in which a phrase fits, its slot at its longest first."""
    if not (found := _compiled(phrase.replace(SLOT, ".+")).fullmatch(text)):
        return
    if SLOT not in phrase:
        yield {group: found.span(group) for group, value in found.groupdict().items() if value}
        return
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    ends = [end.start() for end in re.finditer(r"(?<=[\w.])(?=[ ,?]|'?s\b)|$", text)]
    slots = [(a, b) for a in starts for b in ends if a < b and text.count(" ", a, b) < LONGEST_SLOT]
    for start, end in sorted(slots, key=lambda slot: slot[0] - slot[1]):
        found = _compiled(phrase).fullmatch(text[:start] + SLOT + text[end:])
        if found and any(value == SLOT for group, value in found.groupdict().items() if "__" in group):
            places = [*range(start + 1), *range(end, len(text) + 1)]
            yield {
                group: (places[found.start(group)], places[found.end(group)])
                for group, value in found.groupdict().items()
                if value
            }


def _fields(groups: Mapping[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for group, value in groups.items():
        field = group.partition("__")[0]
        fields[field] = field.startswith("is_") or f"{fields.get(field, '')} {value.strip()}".strip()
    if "which" in fields:
        fields["which"] = (read_topic if "which__asked" in groups else read_which)(fields["which"])
    return fields


def _is_kind(context: Context, kind: str, words: str) -> bool:
    """Returns whether the grammar reads the words as time words of that kind."""
    match kind:
        case "time":
            return parser.read_time(words, context) is not None
        case "length":
            return is_length(words)
        case "duration":  # "In an hour" and "five more minutes" too.
            return parser.read_duration(words) is not None
        case "clock":
            return parser.read_clock(words) is not None or parser.read_clock_range(words) is not None
        case "past":  # A bare number may be part of a name.
            return not words.isdigit() and read_past(words, context) is not None
        case "span":
            try:
                return parser.read_span(words, context) is not None
            except TimeError:
                return True  # It is meant as a day, and the handler will say what is wrong with it.
    return True


_compiled = cache(re.compile)  # There are more phrases than `re` keeps.
