"""Holds a message in which each part of a medicine's label has given way to a mark.

A mark is one character, which tells the part's kind and stands for its meaning. So "2 3 times a day" becomes
a 2 and a mark, and no later pattern can misread the 3.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from enum import Enum, IntEnum, auto
from functools import cache
from typing import NamedTuple

from reminderd.when.amounts import VERBS
from reminderd.when.grammar.stage_words import count_in
from reminderd.when.instants import DAY, MINUTE

# Each period, with how its spellings begin and about how long it is.
PERIODS = {
    "minute": ("mi", MINUTE),
    "hour": ("h|24", 60 * MINUTE),
    "day": ("d|n", DAY),
    "week": ("w", 7 * DAY),
    "fortnight": ("f", 14 * DAY),
    "month": ("m", 30 * DAY),
    "year": ("y", 365 * DAY),
}
NAME = rf"\b(?!(?:{'|'.join(VERBS)}|and|then|at|on|[ap]m|one|two|with|food|thinly)\b)[^\W\d]{{2}}|[^\x00-ɏ]"
NAMED_NUMBERS = {"a": 1, "an": 1, "once": 1, "twice": 2, "other": 2, "thrice": 3}


class Kind(IntEnum):
    """Each is the first of a range of characters that Unicode leaves for private use. As text, a pattern."""

    KEPT = 0xF0000  # Words that stay in the reminder's text, and are not read.
    QUANTITY = 0xF1000
    RATE = 0xF2000
    TIME = 0xF3000
    LENGTH = 0xF4000
    LIMIT = 0xF5000

    def __str__(self) -> str:
        return f"[{chr(self)}-{chr(self + 0xFFF)}]"


MARK = f"[{chr(Kind.KEPT)}-{chr(Kind.LIMIT + 0xFFF)}]"


class Need(Enum):
    """Whether a medicine is taken as needed."""

    NO = auto()
    PERHAPS = auto()  # "Up to 3 times a day"
    ONLY_A_LIMIT = auto()  # "At most every 6 hours", which may be said of a medicine that rings.
    YES = auto()


class Rate(NamedTuple):
    """So many `times` in each period, or else once in so many periods. A range has two numbers."""

    numbers: tuple[int, ...]
    period: str
    times: bool = False

    @classmethod
    def of(cls, found: re.Match[str], *, times: bool = False) -> "Rate":
        """Reads a match that has the groups `low`, `high` and `period`."""
        period = next(
            name for name, (start, _) in PERIODS.items() if re.match(start, found["period"].lower())
        )
        numbers = map(whole_number, filter(None, [found.groupdict().get("low"), found["high"] or "1"]))
        return cls(tuple(numbers), "day" if times and period == "hour" else period, times)

    def words(self, end: int = 0) -> str:
        """Says it as the grammar does. Of a range, `end` picks one end."""
        if (n := self.numbers[end]) == 1:
            return f"every {self.period}"
        return f"{n} times a {self.period}" if self.times else f"every {n} {self.period}s"

    @property
    def gap(self) -> timedelta:
        """How long there is from one dose to the next, on average and at the least."""
        length = PERIODS[self.period][1]
        return length / max(self.numbers) if self.times else length * min(self.numbers)

    @property
    def a_day(self) -> int | None:
        """The 3 of "3 times a day", and 1 for "daily"."""
        is_daily = self.period == "day" and (self.times or self.numbers == (1,))
        return max(self.numbers) if is_daily else None


class Moment(NamedTuple):
    name: str  # A field of DayTimes, or "noon".
    offset: timedelta = timedelta()


class Piece(NamedTuple):
    """What a mark stands for."""

    typed: str  # As it goes into a reminder's text.
    plain: str = ""  # As the grammar is to read it.
    rate: Rate | None = None
    moments: tuple[Moment, ...] = ()


@dataclass
class Label:
    text: str
    pieces: dict[str, Piece] = field(default_factory=dict)  # By their marks.
    is_dose: bool = False  # It speaks of a medicine that is to be taken.
    is_label: bool = False  # It is written as a label is, and not as a request.
    is_daily: bool = False  # Its times of day are for every day, though it may not say so.
    is_doubtful: bool = False  # It may also be read as a plain request.
    need: Need = Need.NO
    gap: timedelta | None = None
    most: str | None = None  # For any 24 hours: "4" doses, "8 tablets" or "1200 mg".

    def of(self, kind: Kind) -> dict[str, Piece]:
        return {mark: self.pieces[mark] for mark in compiled(str(kind)).findall(self.text)}

    @property
    def rates(self) -> list[Rate]:
        return [piece.rate for piece in self.of(Kind.RATE).values() if piece.rate]

    def has(self, pattern: str) -> re.Match[str] | None:
        return compiled(pattern).search(self.text)

    def precedes(self, found: re.Match[str], pattern: str) -> bool:
        """Whether a pattern ends where a match in the text begins."""
        return bool(compiled(f"(?:{pattern})$").search(self.text[max(0, found.start() - 60) : found.start()]))

    def mark(self, kind: Kind, piece: Piece) -> str:
        self.pieces[mark := chr(kind + len(self.pieces))] = piece
        return mark

    def rewrite(self, pattern: str, new: Callable[[re.Match[str]], str | None]) -> bool:
        """Puts new words for each match of whole words, unless they are None. Returns whether it did."""
        old = self.text
        self.text = compiled(whole(pattern)).sub(lambda m: m[0] if (it := new(m)) is None else it, old)
        return self.text != old

    def find(self, kind: Kind, pattern: str, read: Callable[[re.Match[str]], Piece | None]) -> bool:
        return self.rewrite(pattern, lambda found: (piece := read(found)) and self.mark(kind, piece))

    def keep(self, pattern: str) -> bool:
        return self.find(Kind.KEPT, pattern, lambda found: Piece(self.as_typed(found[0])))

    def as_typed(self, marked: str) -> str:
        return marked.translate({ord(mark): piece.typed for mark, piece in self.pieces.items()})

    def task_in(self, marked: str) -> str:
        """Gives the text of a reminder, without the punctuation that its timing has left behind."""
        task = re.sub(r"\(\W*\)", "", re.sub(r"[^\S\n]+", " ", self.as_typed(marked)))
        task = re.sub(r"(?:(?: ?[,;:.]| [-–—]| and(?= ?[,;.]| *$))(?=[\s,;.]|$))+", _one_sign, task)
        return task.strip(" ,;:.–—-\n")

    @property
    def is_nameless(self) -> bool:
        """Whether it is a direction alone, with nothing to tell which medicine it is for."""
        typed = " ".join([self.words_left, *(piece.typed for piece in self.of(Kind.QUANTITY).values())])
        return self.is_dose and not compiled(NAME).search(typed)

    @property
    def words_left(self) -> str:
        return " ".join(re.sub(MARK, " ", self.text).split())

    @property
    def without_limits(self) -> str:
        """The text of a medicine that is taken as needed. A rate that is no limit stays in it."""
        spent = {mark: " " for mark, piece in self.of(Kind.RATE).items() if _is_a_limit(piece.rate)}
        return self.task_in(
            self.text.translate(str.maketrans(spent | dict.fromkeys(self.of(Kind.LIMIT), " ")))
        )


def whole_number(typed: str) -> int:
    """Reads "3", "three", "twice" or "3x"."""
    return NAMED_NUMBERS.get(typed := typed.lower()) or count_in(re.sub(r"^x|(?<!si)x$", "", typed)) or 0


def whole(pattern: str) -> str:
    """Keeps a pattern from beginning or ending inside a word or a number. It may touch a length: "bdx5d"."""
    return rf"(?:(?<!\w)(?<!\d[.,])|(?=[,;. ]))(?:{pattern})(?:(?<!\w)|(?!\w)|(?=x ?\d))"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _is_a_limit(rate: Rate | None) -> bool:
    return rate is not None and bool(rate.a_day or not rate.times or rate.numbers == (1,))


def _one_sign(signs: re.Match[str]) -> str:
    found = re.findall(r"[,;:.]| [-–—]", signs[0])
    return "," if "," in found else "".join(found[:1])
