"""Finds the times that point to a reminder which exists, as in "tomorrow's 8am pills"."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from reminderd.when import amounts
from reminderd.when.grammar import words
from reminderd.when.grammar.moments import PART_HOURS
from reminderd.when.grammar.parser import read_duration
from reminderd.when.grammar.parts import Form, Parts, Unsettled, merge
from reminderd.when.grammar.past import read_past
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.results import Context
from reminderd.when.grammar.spans import find_span
from reminderd.when.grammar.spelling import fold

LONGEST_STRETCH, LONGEST_PAST, LONGEST_INNER_PAST, MOST_SEARCHED = 12, 9, 3, 16  # Words.
POSSESSIVE = re.compile(
    rf"\b({words.NAMED_DAY}|week|weekend|month|morning|afternoon|evening|night)['’]s\b", re.I
)
UNMARKED_POSSESSIVE = re.compile(r"\b(today|tonight|tomorrow)s\b", re.IGNORECASE)
NAMES_A_TIME = re.compile(rf"\d|\b(?:{words.NAMED_DAY}|{words.DAYS}|{words.MONTH}|{words.UNIT}|yesterday)\b")
ONLY_A_NUMBER = re.compile(r"(?:for |on )?the \d+")  # "The 2 meetings"
# For patterns that must know where a length of time ends. `read_duration` says how long it is.
LENGTH = rf"(?:(?:{amounts.NUMBER}|an?) ?)?{words.UNIT}(?: (?:and )?\d{{1,2}} ?{words.UNIT})?"
COUNTED = re.compile(r"(?!in |for |the |.* later$)(?:\d|\w+ )", re.IGNORECASE)
OPENS_A_TIME = re.compile(r"(?:at|on|this|last|yesterday)\b", re.IGNORECASE)


class TimesOfDay(NamedTuple):
    """What is said about when a reminder rings, other than on which date."""

    parts: Parts

    @property
    def repeats(self) -> bool:
        return bool(self.parts.repeats)

    @property
    def names_clock(self) -> bool:
        return bool(self.parts.clocks or self.parts.day_parts)

    def fits(self, wall: datetime) -> bool:
        """A clock time with no am or pm fits both halves of the day."""
        clocks, names, weekdays = self.parts.clocks, self.parts.day_parts, self.parts.weekdays
        minute = 60 * wall.hour + wall.minute
        return (
            (not weekdays or wall.weekday() in weekdays)
            and (not names or any(wall.hour in range(*PART_HOURS[name]) for name in names))
            and (
                not clocks
                or any(
                    (60 * at.hour + at.minute - minute) % (1440 if at.exact else 720) == 0 for at in clocks
                )
            )
        )


def split_stretch(text: str) -> tuple[str, str]:
    """Splits a text into its other words and its longest stretch of time, which may be empty."""
    typed = UNMARKED_POSSESSIVE.sub(r"\1", POSSESSIVE.sub(r"\1", text)).split()
    for size in range(min(len(typed), LONGEST_STRETCH), 0, -1):
        for start in range(len(typed) - size + 1):
            if _is_stretch(stretch := " ".join(typed[start : start + size]).strip(",.?")):
                rest = " ".join(typed[:start] + typed[start + size :])
                without_clock, clock, _ = _split_phrases(rest)
                narrower = f"{stretch} {re.sub(r'^(?:for|the) ', '', clock)}"
                return (without_clock, narrower) if clock and _is_stretch(narrower) else (rest, stretch)
    return text, ""


def split_times_of_day(text: str) -> tuple[str, TimesOfDay | None]:
    """Splits a text into its other words and what it says of clock times, parts of a day and repeats."""
    rest, said, parts = _split_phrases(text)
    return (rest, TimesOfDay(parts)) if said else (text, None)


def is_length(text: str) -> bool:
    """Whether text is a length of time alone. "In an hour" is a time, and "week" may end "next week"."""
    return bool(COUNTED.match(text) and read_duration(text))


def split_past(text: str, context: Context, is_a_name: Callable[[str], bool]) -> tuple[str, str]:
    """Splits a text into its other words and a time that has been, which may be empty.

    The time may be in two places: "yesterday's pill at 9". The "morning" of "morning pills" may be a name.
    """

    def take(rest: list[str], other: str) -> tuple[list[str], str]:
        for start, end in _runs(min(len(rest), MOST_SEARCHED)):
            run = re.sub("['’]s$", "", " ".join(rest[start:end]).strip(" ,.;:!-–"))
            if OPENS_A_TIME.match(run) or not is_a_name(run):
                for joined in dict.fromkeys([f"{other} {run}".strip(), f"{run} {other}".strip()]):
                    if read_past(joined, context):
                        return rest[:start] + rest[end:], joined
        return rest, other

    rest, first = take(text.split(), "")
    rest, whole = take(rest, first) if first else (rest, "")
    return " ".join(rest).strip(" ,.;:!-–"), whole


def _runs(count: int) -> Iterator[tuple[int, int]]:
    """Yields the edges of each run of words, the longest first. A long one is at the start or the end."""
    for length in range(min(count, LONGEST_PAST), 0, -1):
        for start in reversed(range(count - length + 1)):
            if length <= LONGEST_INNER_PAST or start in (0, count - length):
                yield start, start + length


def _is_stretch(text: str) -> bool:
    folded = fold(text)[0]
    return bool(NAMES_A_TIME.search(folded) and not ONLY_A_NUMBER.fullmatch(folded) and find_span(folded))


def _split_phrases(text: str) -> tuple[str, str, Parts]:
    """The other words, the words about times of day and repeats, and what those say."""
    folded, typed = fold(re.sub(r"\b(?:for|from) (?=\d)", "at ", text))
    with suppress(Unsettled):
        found = [
            phrase
            for phrase in find_phrases(folded)
            if phrase.form is not Form.LIMIT and phrase.parts.filled() & {"clocks", "day_parts", "repeats"}
        ]
        said = " ".join(folded[phrase.start : phrase.end] for phrase in found)
        for phrase in reversed(found):
            del typed[phrase.start : phrase.end]
        return " ".join("".join(typed).split()), said, merge(*(phrase.parts for phrase in found))
    return text, "", Parts()
