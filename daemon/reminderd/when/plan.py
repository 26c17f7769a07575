"""Gives the times and amounts of a series in stages, such as a taper or a cycle.

A plain repeat is a plan with no stages. A stage's length is a number of times, so a dose keeps its amount
however its time is moved. The end of the whole plan is in its rule, as for any series.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from reminderd.when.errors import TimeError
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.recurrence import HORIZON_DAYS, HORIZON_YEARS, Pattern, Run
from reminderd.when.rules import END_PARTS, parse_rule, write_rule
from reminderd.when.schedule import HORIZON_SECONDS, Schedule, at_times, unix

MOST_STAGES = 60
LONGEST_STAGE_DAYS = 3_660
AMOUNT_LENGTH = 40


@dataclass(frozen=True)
class GivenStage:
    """A stage or a break as people give it. Only the last may have no length."""

    days: int | None = None
    times: int | None = None  # Instead of days.
    amount: str | None = None
    rule: str | None = None  # An RRULE with no end, if its times differ from the first stage's.
    is_break: bool = False


@dataclass(frozen=True)
class Stage:
    """A stage as it is stored, with its length as a number of times."""

    count: int | None  # None if it goes on until the plan ends.
    amount: str | None = None
    rule: str | None = None  # Set in every stage or in none.
    break_days: int = 0  # After it.


class StageTimes(NamedTuple):
    """One pass through a stage, or what is left of it."""

    stage: Stage
    times: Schedule


@dataclass(frozen=True)
class Plan(Schedule):
    stages: tuple[Stage, ...] = ()
    cycles: bool = False
    begun: int = 0  # How many of the stages' times lie before the start.

    @classmethod
    def of(cls, schedule: Schedule) -> "Plan":
        if isinstance(schedule, Plan):
            return schedule
        return cls(schedule.start, schedule.zone, schedule.rule, schedule.skipped, schedule.zone_named)

    @classmethod
    def in_stages(cls, schedule: Schedule, steps: Sequence[GivenStage], *, cycles: bool = False) -> "Plan":
        """Builds a plan that begins as the schedule does.

        An end in its rule ends a cycle or an open last step. Other plans end with their last step.
        """
        _check_steps(schedule, steps, cycles)
        differ = any(step.rule for step in steps)
        stages: list[Stage] = []
        times = schedule.endless
        for step in steps:
            if step.is_break:
                stages[-1] = replace(stages[-1], break_days=stages[-1].break_days + (step.days or 0))
                continue
            rule = _with_clock(step.rule or schedule.endless.rule or "", schedule) if differ else None
            if stages:
                times = _next_times(times, stages[-1], rule)
                if unix(times.first) > unix(schedule.first) + HORIZON_SECONDS:
                    raise TimeError("A plan can run for up to {n} years.", n=HORIZON_YEARS)
            elif rule:
                times = replace(times, rule=rule)
            count, overrun = _measure(times, step)
            stages.append(Stage(count, step.amount, rule, -overrun))
        stages = [replace(stage, break_days=max(stage.break_days, 0)) for stage in stages]
        plan = replace(cls.of(schedule), stages=tuple(stages), cycles=cycles)
        if not cycles and stages[-1].count:
            plan = plan.ending(count=sum(stage.count or 0 for stage in stages))
        plan = plan.validated()
        if cycles and not differ and not plan.is_elapsed and all(step.days for step in steps):
            _check_period(plan, sum(step.days or 0 for step in steps))
        return plan

    def validated(self) -> "Plan":
        """Raises TimeError unless the rule and the stages can be kept."""
        Schedule.checked(self.start, self.zone, self.rule)
        if not self.stages:
            return self
        if not self.rule or self.counts_from_done or len(self.stages) > MOST_STAGES:
            raise TimeError(
                "A plan needs a repeat that does not count from Done, and up to {n} stages "
                "of up to {days} days each.",
                n=MOST_STAGES,
                days=LONGEST_STAGE_DAYS,
            )
        if not all(stage.count for stage in (self.stages if self.cycles else self.stages[:-1])):
            raise TimeError("Each stage needs a length, except the last of a plan that does not cycle.")
        for stage in self.stages:
            if len(stage.amount or "") > AMOUNT_LENGTH:
                raise TimeError("An amount can have up to {n} characters.", n=AMOUNT_LENGTH)
            if stage.rule and Schedule.checked(self.start, self.zone, stage.rule).parts.keys() & END_PARTS:
                raise TimeError("A stage's repeat cannot have an end of its own. Give it a length.")
        return self

    @property
    def is_even(self) -> bool:
        """Whether its rule alone gives its times, so that the stages differ only in amount."""
        return not any(stage.rule or stage.break_days for stage in self.stages)

    @property
    def has_breaks(self) -> bool:
        return any(stage.break_days for stage in self.stages)

    @property
    def cycle_length(self) -> int:
        return sum(stage.count or 0 for stage in self.stages)

    def stage_index(self, position: int) -> int:
        """Finds the stage of the time at a position, which counts from 1 at the start."""
        return max(0, self._locate(self.begun + position - 1)[0])

    def amount_at(self, instant: datetime) -> str | None:
        return self.stages[self.stage_index(self.position(instant))].amount if self.stages else None

    def times_at(self, instant: datetime) -> Schedule:
        """Gives the endless series of a time's stage, begun at that time."""
        rule = self.stages[self.stage_index(self.position(instant))].rule if self.stages else None
        times = Schedule(self.start, self.zone, rule or self.endless.rule, zone_named=self.zone_named)
        return times.begun_at(instant)

    def continued(self, slot: datetime) -> "Plan":
        """Gives what is left of the plan from one of its times on."""
        used, times = self.position(slot) - 1, self.times_at(slot)
        ends = self.end_parts
        if "COUNT" in ends:
            ends["COUNT"] = str(int(ends["COUNT"]) - used)
        return self._begun_anew(times.start, write_rule({**times.parts, **ends}) or None, used)

    def last_of_stage(self, slot: datetime) -> datetime | None:
        """Finds the last time of the stage that one of its times is in. None if that stage has no end."""
        return next(self.continued(slot).stage_times()).times.last if self.stages else None

    def moved(self, start: datetime, *, used: int = 0) -> "Plan":
        """Gives the plan a new first time, with `used` of its times behind it."""
        if any(stage.rule for stage in self.stages):
            raise TimeError("The stages of that plan have times of their own. Give it a new repeat.")
        times = super().moved(start, used=used)
        return self._begun_anew(times.start, times.rule, used)

    def stage_times(self) -> Iterator[StageTimes]:
        """Yields the stages from the start on, each with its times. It does not stop at the plan's end."""
        index, used = self._locate(self.begun)
        times = Schedule(self.start, self.zone, self.stages[index].rule or self.endless.rule)
        while True:
            stage = self.stages[index]
            if stage.count is None or (index == len(self.stages) - 1 and not self.cycles):
                yield StageTimes(stage, times)
                return
            yield StageTimes(stage, _counted(times, stage.count - used))
            index = (index + 1) % len(self.stages)
            times = _next_times(times, replace(stage, count=stage.count - used), self.stages[index].rule)
            used = 0

    def _begun_anew(self, start: datetime, rule: str | None, used: int) -> "Plan":
        return replace(self, start=start, rule=rule, begun=self.begun + used if self.stages else 0)

    def _locate(self, before: int) -> tuple[int, int]:
        """Finds the stage that follows so many times, and how many of them were in that stage."""
        before = before % self.cycle_length if self.cycles else before
        starts = [0, *accumulate(stage.count or 0 for stage in self.stages[:-1])]
        index = sum(start <= before for start in starts) - 1
        return index, before - starts[index]

    @cached_property
    def _end(self) -> int | None:
        if self.is_even or "COUNT" not in self.parts:
            return Schedule(self.start, self.zone, self.rule)._end
        left = int(self.parts["COUNT"])
        for _, times in self.stage_times():
            if unix(times.first) > unix(self.first) + HORIZON_SECONDS:
                break
            if left <= (times.total or left):
                return _counted(times, left)._end
            left -= times.total or 0
        return None

    def _runs(self, after: int, until: int) -> Iterator[Run]:
        if self.is_even:
            yield from super()._runs(after, until)
            return
        after, until = max(after, unix(self.first)), self._capped(until)
        for _, times in self.stage_times():
            if (first := unix(times.first)) > until:
                return
            if first > after:
                yield Run(first, [0])
            yield from times._runs(after, until)


def _check_steps(schedule: Schedule, steps: Sequence[GivenStage], cycles: bool) -> None:
    lengths = [length for step in steps for length in (step.days, step.times) if length is not None]
    if len(steps) > MOST_STAGES or not all(0 < length <= LONGEST_STAGE_DAYS for length in lengths):
        raise TimeError(
            "A plan can have up to {n} stages of up to {days} days each.",
            n=MOST_STAGES,
            days=LONGEST_STAGE_DAYS,
        )
    if sum(step.days or 0 for step in steps) > HORIZON_DAYS:
        raise TimeError("A plan can run for up to {n} years.", n=HORIZON_YEARS)
    if not (schedule.rule and steps) or steps[0].is_break:
        raise TimeError("A plan begins with a stage that repeats, and not with a break.")
    if not all(step.days or step.times for step in (steps if cycles else steps[:-1])):
        raise TimeError("Each stage needs a length, except the last of a plan that does not cycle.")
    if any(step.is_break and not step.days for step in steps):
        raise TimeError("Give a break its length in days.")


def _check_period(plan: Plan, days: int) -> None:
    """Refuses a cycle that would drift, such as 5 days on and 3 off for a rule of Mondays and Fridays."""
    rounds = islice(plan.stage_times(), 0, 3 * len(plan.stages), len(plan.stages))
    starts = [wall_time(times.start, plan.zone).date() for _, times in rounds]
    if any((later - earlier).days != days for earlier, later in pairwise(starts)):
        raise TimeError(
            "That repeat does not fit a cycle of {days} days. Change the one or the other.", days=days
        )


def _measure(times: Schedule, step: GivenStage) -> tuple[int | None, int]:
    """Counts the times in a step, and the days from its end to when it would next ring."""
    if not step.days:
        return step.times, 0
    end = localize(wall_time(times.start, times.zone) + timedelta(days=step.days), times.zone)
    if times.is_elapsed:
        end = times.first + timedelta(days=step.days)
    following = times.after(end - SECOND) or end
    overrun = wall_time(following, times.zone).date() - wall_time(end, times.zone).date()
    return times.position(end - SECOND), overrun.days


def _with_clock(rule: str, first: Schedule) -> str:
    """Writes out a rule's times of day. A rule that has none takes the first stage's."""
    parsed, start = parse_rule(rule), wall_time(first.start, first.zone)
    if parsed.is_sub_daily:
        return parsed.text
    if not parsed.by("HOUR") and not parsed.by("SETPOS") and len(first.clocks) > 1:
        days = 1 if parsed.freq == "DAILY" else max(len(parsed.weekdays), len(parsed.by("MONTHDAY")), 1)
        return write_rule({**parsed.parts, **at_times(first.clocks, days)})
    minute = 0 if parsed.by("HOUR") and parsed.text != first.endless.rule else start.minute
    clock = {"BYHOUR": start.hour, "BYMINUTE": minute}
    return write_rule(
        {**parsed.parts, **{name: at for name, at in clock.items() if name not in parsed.parts}}
    )


@lru_cache(maxsize=8192)
def _counted(times: Schedule, count: int) -> Schedule:
    return times.ending(count=count)


@lru_cache(maxsize=8192)
def _next_times(times: Schedule, stage: Stage, rule: str | None) -> Schedule:
    """Gives the endless series of the next stage. It starts on the day when `stage` would next ring."""
    zone, pause = times.zone, timedelta(days=max(stage.break_days, 0))
    last = _counted(times, stage.count or 1).last
    if last is None or (following := times.after(last)) is None:
        raise TimeError("That stage runs for too long. Make it shorter.")
    rule = rule or times.rule or ""
    if (new := Schedule(following, zone, rule)).is_elapsed:
        return replace(new, start=last + timedelta(seconds=parse_rule(rule).step) + pause)
    opens = wall_time(times.begun_at(following).start, zone)
    if rule != times.rule and opens.date() != wall_time(last, zone).date():
        opens = datetime.combine(opens, time())
    return Schedule(_first_match(rule, opens + pause, wall_time(times.start, zone).time()), zone, rule)


def _first_match(rule: str, since: datetime, clock: time) -> datetime:
    """Finds the rule's first wall time from `since` on. Its interval counts from there."""
    parsed, today = parse_rule(rule).every_period(), since.toordinal()
    # A rule that names no day takes that of its start, so the start is a day whose time is still to come.
    for first, last in ((today, today), (today + 1, today + 1 + HORIZON_DAYS)):
        for wall in Pattern(parsed, datetime.combine(date.fromordinal(first), clock)).walls(first, last):
            if wall >= since:
                return wall
    raise TimeError("A stage's repeat never matches. Check that its days and times exist together.")
