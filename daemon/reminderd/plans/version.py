"""One version of a reminder's plan: its times, its amounts, and what overrides them for a while."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from reminderd.when.instants import localize, wall_time
from reminderd.when.plan import Plan

LONG_AGO, NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class Why(StrEnum):
    """What made a version."""

    SET = auto()
    TIMES = auto()
    END = auto()
    AMOUNT = auto()
    MEDICINE = auto()  # Its text came to name another.
    SKIP = auto()
    UNSKIP = auto()
    PAUSE = auto()
    RESUME = auto()
    MAKE_UP = auto()
    ZONE = auto()
    DONE = auto()
    EDIT = auto()
    UNDO = auto()


class Silence(StrEnum):
    """Why a dose does not ring. Either way it is used up."""

    SKIP = auto()
    PAUSE = auto()


@dataclass(frozen=True)
class Override:
    """An exception for the doses from `start` up to `end`: no ring, another amount or other times.

    Both are wall times, so an override keeps its days in another zone.
    """

    start: datetime | None = None  # None is at once.
    end: datetime | None = None  # None is until it is taken back.
    silence: Silence | None = None
    amount: str | None = None
    clocks: tuple[time, ...] = ()  # One for each dose of a day, in order.
    is_stay: bool = False  # A pause of all medicines, as in hospital. What it holds up never rings.

    def covers(self, wall: datetime) -> bool:
        return (self.start or wall) <= wall < (self.end or datetime.max)


class OverrideSpan(NamedTuple):
    """An override, with its start and end as instants."""

    start: datetime
    end: datetime
    override: Override


@dataclass(frozen=True)
class Version:
    """A plan, and where its doses stand among all that the reminder has had.

    A course of 6 is moved after dose 2. The new plan holds doses 3 to 6, so `before` is 2 and
    `before_course` stays 0. With stages, `plan.begun` is 2.
    """

    plan: Plan
    made_at: datetime = field(compare=False)
    why: Why = field(default=Why.SET, compare=False)
    follows_user: bool = False  # Whether it keeps its clock times when its user changes zone.
    amount: str | None = None  # Of each dose that gets none from a stage or an override.
    overrides: tuple[Override, ...] = ()  # Where two give an amount or times, the later one holds.
    before: int = 0  # The serial of the last dose before the plan's start.
    before_course: int = 0  # The serial of the last dose before the one that is shown as "1 of 6".
    added: tuple[int, ...] = ()  # The stage of each dose that was added to make up for another.

    def serial_at(self, instant: datetime) -> int:
        """Returns the serial of the last dose that the plan has up to an instant."""
        return self.before + (self.plan.position(instant) if self.plan.first <= instant else 0)

    @property
    def total(self) -> int | None:
        """How many doses the course has in all. None for a one-off, or a series with no end."""
        in_plan = self.plan.total if self.plan.rule else None
        return in_plan and self.before + in_plan - self.before_course

    def number_of(self, serial: int) -> int | None:
        """Returns the number that a dose is shown with: its place in a course, or in a cycle with breaks."""
        plan = self.plan
        if self.total:
            return serial - self.before_course
        if plan.cycles and plan.has_breaks:
            return (plan.begun + serial - self.before - 1) % plan.cycle_length + 1
        return None

    def amount_of(self, serial: int, at: datetime) -> str | None:
        given = [span.override.amount for span in self.spans_at(at) if span.override.amount]
        if given:
            return given[-1]
        stages = self.plan.stages
        return (stages and stages[self.plan.stage_index(serial - self.before)].amount) or self.amount

    def wall(self, instant: datetime) -> datetime:
        """Returns an instant as an override gives it."""
        return wall_time(instant, self.plan.zone).replace(microsecond=0)

    @cached_property
    def spans(self) -> list[OverrideSpan]:
        zone = self.plan.zone
        return [
            OverrideSpan(
                localize(each.start, zone) if each.start else LONG_AGO,
                localize(each.end, zone) if each.end else NEVER,
                each,
            )
            for each in self.overrides
        ]

    def spans_at(self, instant: datetime) -> list[OverrideSpan]:
        return [span for span in self.spans if span.start <= instant < span.end]

    @property
    def silences(self) -> list[OverrideSpan]:
        """Its skips and pauses, in order."""
        return sorted((span for span in self.spans if span.override.silence), key=lambda span: span.start)

    def silence_at(self, instant: datetime) -> OverrideSpan | None:
        """Returns the skip or pause that covers an instant. Of several, the one that began first."""
        silences = (span for span in self.spans_at(instant) if span.override.silence)
        return min(silences, key=lambda span: span.start, default=None)

    def pauses_after(self, instant: datetime) -> list[OverrideSpan]:
        return [
            span for span in self.silences if span.override.silence is Silence.PAUSE and span.end > instant
        ]

    @property
    def pause(self) -> OverrideSpan | None:
        """The pause that began at once, if any. While it lasts the whole reminder is paused, snoozes too."""
        return next((span for span in self.silences if span.override.start is None), None)

    def is_paused(self, now: datetime) -> bool:
        return self.pause is not None and now < self.pause.end

    @property
    def unpaused(self) -> "Version":
        """The same, as it would be if its `pause` were ended."""
        return self.without(self.pause.override) if self.pause else self

    @property
    def endless(self) -> "Version":
        """The same, with no end to its plan."""
        return replace(self, plan=replace(self.plan, rule=self.plan.endless.rule))

    def without(self, *overrides: Override) -> "Version":
        return replace(self, overrides=tuple(each for each in self.overrides if each not in overrides))
