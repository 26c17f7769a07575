"""Holds what time words say, before they are placed on the calendar."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from reminderd.when.errors import TimeError
from reminderd.when.grammar.results import Reason

WORKDAYS, WEEKEND = (0, 1, 2, 3, 4), (5, 6)


class Duration(NamedTuple):
    """A length of time. Months and days go by the wall clock, and seconds are elapsed time."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    def on_calendar(self) -> relativedelta:
        return relativedelta(months=self.months, days=self.days)

    def approximately(self) -> timedelta:
        return timedelta(days=30 * self.months + self.days, seconds=self.seconds)


DAILY = Duration(days=1)


class ClockTime(NamedTuple):
    hour: int  # 24 is "midnight", which may begin its day or end it.
    minute: int = 0  # Negative in "quarter to five".
    exact: bool = False  # Whether it is known which half of the day is meant.

    @classmethod
    def after_midnight(cls, minutes: int) -> "ClockTime":
        return cls(*divmod(minutes, 60), exact=True)


@dataclass(frozen=True)
class Parts:
    """Holds what phrases say, in slots. Two phrases that fill a slot differently contradict each other."""

    clocks: tuple[ClockTime, ...] | None = None
    day_parts: tuple[str, ...] | None = None  # Fields of DayTimes.
    window: tuple[ClockTime, ClockTime] | None = None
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
    every: Duration | None = None
    counts_workdays: bool | None = None  # The days of `every` are workdays.
    times_each: int | None = None  # "twice a day"
    from_done: bool | None = None
    start: "Parts | None" = None
    until: "Parts | None" = None
    span: Duration | None = None
    count: int | None = None
    skipped_weekdays: tuple[int, ...] | None = None
    skips_holidays: bool | str | None = None  # Perhaps the code of a region.

    outline: "Outline | None" = None

    nag: bool | None = None
    nag_every: Duration | None = None
    warnings: tuple[Duration, ...] | None = None
    private: bool | None = None
    mention: str | None = None

    def filled(self) -> set[str]:
        return {slot for slot, value in vars(self).items() if value is not None}

    def only(self, slots: Iterable[str]) -> "Parts":
        return Parts(**{slot: getattr(self, slot) for slot in slots})

    def without(self, slots: Iterable[str]) -> "Parts":
        return self.only(self.filled().difference(slots))

    @property
    def is_whole(self) -> bool:
        """Whether they give both a time of day and a day or a repeat."""
        return bool(self.filled() & TIME_OF_DAY and self.filled() & (DAY_SLOTS | {"repeats"}))


class StageParts(NamedTuple):
    """What is said about one stage of a plan. Its length is the `span`, `count` or `until` of its parts."""

    amount: str | None = None
    parts: Parts = Parts()
    is_break: bool = False


class Order(Enum):
    """How a plan's stages take turns."""

    ONE_BY_ONE = auto()  # "40mg for 3 days, then 20mg"
    BY_DAY = auto()  # "5mg and 2.5mg on alternate days"
    BY_DOSE = auto()  # "alternating 5mg and 2.5mg"
    BY_WEEKDAY = auto()  # "5mg on weekdays, 2.5mg at weekends"
    BY_CLOCK = auto()  # "2 tablets at 8am and 1 at 8pm"


class Outline(NamedTuple):
    """What is said about the stages of a plan. The first stage's times are in the parts that hold this."""

    stages: tuple[StageParts, ...]
    order: Order = Order.ONE_BY_ONE
    cycles: bool = False
    rounds: int | None = None  # "for 6 cycles"
    day: int | None = None  # Which of its days today is, from 1.


# Groups of slots, to compare with `Parts.filled()`.
TIME_OF_DAY = {"clocks", "day_parts", "window"}
WIDE_PERIOD = {"weeks_ahead", "months_ahead", "month", "year"}
PERIOD = WIDE_PERIOD | {"days_ahead"}
NAMES_A_DAY = {"weekdays", "monthdays", "positions"}  # Within a week or a month.
DAY_SLOTS = PERIOD | NAMES_A_DAY | {"swappable", "shift"}
WEEKDAY_SLOTS = {"weekdays", "skipped_weekdays"}
WHICH_DAYS = NAMES_A_DAY | {"every", "counts_workdays", "times_each"}  # Of a repeat.
TIMING = TIME_OF_DAY | WHICH_DAYS | {"repeats"}
ENDS = {"until", "span", "count"}
LIMITS = ENDS | {"start", "skipped_weekdays", "skips_holidays"}
REPEAT = LIMITS | {"repeats", "every", "times_each", "from_done"}


class Form(Enum):
    """Classes a phrase by how easily its words could belong to the task instead."""

    LEAD_IN = auto()  # "remind me"
    SETTING = auto()  # "set a", but "remind me to set an alarm"
    NAMING = auto()  # "timer", but "buy a timer"
    OPENER = auto()  # "remember", but "ask if they remember"
    OPTION = auto()  # "warn me an hour before"
    SURE = auto()  # "at 5pm"
    LOOSE = auto()  # "at 5", but "look at 5 flats"
    WEAK = auto()  # "the 2nd", but "the 2nd coat"
    LENGTH = auto()  # "20 min", but "a 20 min walk"
    LIMIT = auto()  # "for 3 days", but "book a room for 3 days"


ASKING_FORMS = (Form.LEAD_IN, Form.SETTING, Form.NAMING, Form.OPENER)
CLEAR_FORMS = (Form.SURE, Form.LOOSE)  # These look like a time even inside the task.


class Phrase(NamedTuple):
    start: int
    end: int
    form: Form
    parts: Parts

    @property
    def is_time(self) -> bool:
        return self.form not in (*ASKING_FORMS, Form.OPTION)


class Unsettled(Exception):
    """Raised when the parts name no one time. `instead` holds what the user may have meant."""

    def __init__(
        self, reason: Reason = Reason.UNCLEAR, *instead: Parts, detail: TimeError | None = None
    ) -> None:
        self.reason, self.instead, self.detail = reason, instead, detail


class BadPlan(Unsettled):
    """Raised when stages cannot be kept as asked. `detail` says why, and `task` is the text before them."""

    def __init__(self, detail: str | TimeError, task: str = "", **fields: object) -> None:
        cause = TimeError(detail, **fields) if isinstance(detail, str) else detail
        super().__init__(Reason.BAD_PLAN, detail=cause)
        self.task = task


def merge(*all_parts: Parts) -> Parts:
    """Joins parts. Raises Unsettled if two of them fill a slot differently."""
    merged = Parts()
    for parts in all_parts:
        slots = {slot: getattr(parts, slot) for slot in parts.filled()}
        if any(getattr(merged, slot) not in (None, value) for slot, value in slots.items()):
            raise Unsettled
        merged = replace(merged, **slots)
    return merged
