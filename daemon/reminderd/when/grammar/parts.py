"""What time words say, before the calendar is consulted."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reminderd.when.grammar.readings import Reason


class Duration(NamedTuple):
    """Months and days go by the wall clock; seconds are elapsed time."""

    months: float = 0
    days: float = 0
    seconds: float = 0

    def approximately(self) -> timedelta:
        return timedelta(days=30 * self.months + self.days, seconds=self.seconds)


class Clock(NamedTuple):
    hour: int  # 24 is the word "midnight", which may begin its day or end it.
    minute: int = 0  # Negative in "quarter to five".
    exact: bool = False  # Whether it is known which half of the day is meant.


@dataclass(frozen=True)
class Parts:
    """Each phrase fills a few of these slots. Phrases that disagree on a slot contradict each other."""

    clocks: tuple[Clock, ...] | None = None
    day_parts: tuple[str, ...] | None = None  # Fields of DayTimes.
    zone: ZoneInfo | None = None
    delay: Duration | None = None

    days_ahead: int | None = None
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    weekdays: tuple[int, ...] | None = None  # Monday is 0.
    positions: tuple[int, ...] | None = None  # Which of a month's `weekdays`; -1 is the last.
    monthdays: tuple[int, ...] | None = None  # -1 is the last.
    month: int | None = None
    year: int | None = None
    swappable: bool | None = None  # "03/04": the day and month may be the other way round.
    shift: Duration | None = None  # "3 days after" the day that the other slots name.

    repeats: bool | None = None
    every: Duration | None = None  # A day or more.
    step: float | None = None  # Seconds, for repeats within a day.
    times_each: int | None = None  # "twice a day"
    window: tuple[Clock, Clock] | None = None
    start: "Parts | None" = None
    until: "Parts | None" = None
    span: Duration | None = None
    count: int | None = None
    skipped_weekdays: tuple[int, ...] | None = None
    skips_holidays: bool | None = None
    from_done: bool | None = None

    nag: bool | None = None
    nag_every: Duration | None = None
    warnings: tuple[Duration, ...] | None = None
    private: bool | None = None
    mention: str | None = None

    def filled(self) -> set[str]:
        return {slot.name for slot in fields(self) if getattr(self, slot.name) is not None}

    def without(self, slots: Iterable[str]) -> "Parts":
        return Parts(**{slot: getattr(self, slot) for slot in self.filled().difference(slots)})


TIME_OF_DAY = {"clocks", "day_parts", "delay", "step", "window"}
DAY = {"days_ahead", "weeks_ahead", "months_ahead", "weekdays", "positions", "monthdays", "month", "year"}
REPEAT = {"repeats", "every", "step", "times_each", "start", "until", "span", "count", "skipped_weekdays"}
MODIFIERS = {"nag", "nag_every", "warnings", "private", "mention"}


class Form(Enum):
    """The shape of a phrase, which says how easily its words could belong to the task instead."""

    LEAD_IN = auto()  # "please remind me"
    MODIFIER = auto()  # "warn me an hour before"
    SURE = auto()  # "at 5pm"
    LOOSE = auto()  # "at 5", but "look at 5 flats"
    ORDINAL = auto()  # "the 2nd", but "the 2nd dose"
    ADVERB = auto()  # "weekly", but "weekly report"
    DAY_PART = auto()  # "night", but "movie night"
    ZONE = auto()  # "Tokyo time"
    LENGTH = auto()  # "20 min", but "a 20 min walk"
    NUMBER = auto()  # "tomorrow 9", but "2 pills"
    RANGE = auto()  # "9 to 5", but "pages 9 to 15"
    LIMIT = auto()  # "for 3 days", but "book a room for 3 days"


class Phrase(NamedTuple):
    start: int
    end: int
    form: Form
    parts: Parts


class Unsettled(Exception):
    """The parts name no time that can be set."""

    def __init__(self, reason: Reason = Reason.UNCLEAR) -> None:
        self.reason = reason


def merge(*all_parts: Parts) -> Parts:
    merged = Parts()
    for parts in all_parts:
        slots = {slot: getattr(parts, slot) for slot in parts.filled()}
        if any(getattr(merged, slot) not in (None, value) for slot, value in slots.items()):
            raise Unsettled
        merged = replace(merged, **slots)
    return merged
