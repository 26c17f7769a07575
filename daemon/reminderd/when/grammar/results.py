"""Defines what the grammar is given, and what it gives back."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from zoneinfo import ZoneInfo

from reminderd.when.errors import TimeError
from reminderd.when.instants import wall_time
from reminderd.when.schedule import Schedule


@dataclass(frozen=True)
class DayTimes:
    """The clock times that a user means by the parts of a day; `day` is a day with no time."""

    morning: time = time(9)
    afternoon: time = time(15)
    evening: time = time(18)
    night: time = time(20)
    day: time = time(9)
    # Until the user says, these are asked about.
    waking: time | None = None
    breakfast: time | None = None
    lunch: time | None = None
    dinner: time | None = None
    bedtime: time | None = None


# The times that are offered for those.
OWN_TIMES = {
    "waking": time(7),
    "breakfast": time(8),
    "lunch": time(13),
    "dinner": time(18),
    "bedtime": time(22),
}


@dataclass(frozen=True)
class Context:
    """When and where a message was written. `now` is aware."""

    now: datetime
    zone: ZoneInfo
    times: DayTimes = DayTimes()
    country: str | None = None

    @property
    def wall_now(self) -> datetime:
        return wall_time(self.now, self.zone).replace(microsecond=0)

    @property
    def today(self) -> date:
        return self.wall_now.date()


@dataclass(frozen=True)
class Request:
    """A reminder that was asked for. `task` is in the user's own characters, and may be empty."""

    task: str
    schedules: tuple[Schedule, ...]
    nag: bool = False
    nag_every: timedelta | None = None
    warnings: tuple[timedelta, ...] = ()
    private: bool = False
    mention: str | None = None
    is_label: bool = False  # It is written as a medicine's label is.
    gap: timedelta | None = None  # The limits of that medicine.
    most: str | None = None
    own_times: tuple[tuple[str, time], ...] = ()  # Those of OWN_TIMES that it gives for the first time.

    @property
    def first(self) -> datetime:
        return self.schedules[0].first


@dataclass(frozen=True)
class Span:
    """A stretch of time, in naive wall times. It includes `start` and stops short of `end`."""

    start: datetime
    end: datetime
    resumes: datetime  # When something that is paused over it starts again.


class Reason(Enum):
    NO_TIME = auto()
    PAST = auto()
    AMBIGUOUS = auto()
    NO_SUCH_DATE = auto()
    WEEKDAY_MISMATCH = auto()
    UNCLEAR = auto()  # Words that look like a time are left over, or contradict each other.
    TOO_MANY_TIMES = auto()  # More words of time than are read.
    BAD_REPEAT = auto()  # Too frequent, or never matches.
    NO_COUNTRY = auto()  # "except public holidays", with no country known.
    NO_REGION = auto()  # The same, in a country whose regions differ.
    WHICH_TIMES = auto()  # "3 times a day", without the times.
    WHICH_DAYS = auto()  # "Twice a week", without the days.
    OWN_TIMES = auto()  # It goes by a meal whose time is not known.
    EVERY_DAY = auto()  # A dose has a time, but no day.
    NO_NAME = auto()  # A direction, with no medicine.
    REPORT = auto()  # It tells of the past, or is a remark.
    CONDITION = auto()  # It depends on something other than the clock: "when I get home".
    BAD_PLAN = auto()  # Stages or a cycle that cannot be kept as asked.


@dataclass(frozen=True)
class Question:
    """Why nothing can be set yet, with the readings that the user may have meant."""

    reason: Reason
    task: str
    choices: tuple[Request, ...] = ()
    detail: TimeError | None = None  # The cause, where the reason alone does not give it.
    unknown: tuple[str, ...] = ()  # The OWN_TIMES that are asked for.
