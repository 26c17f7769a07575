"""Works out when a reminder is due, once or as a series. Every instant returned is in UTC."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property, lru_cache
from itertools import islice
from typing import Self
from zoneinfo import ZoneInfo

from reminderd.when.errors import TimeError
from reminderd.when.instants import SECOND, add_duration, check_year, localize, wall_time
from reminderd.when.moving import kept_month_end, moved_clock, moved_day
from reminderd.when.recurrence import HORIZON_DAYS, HORIZON_YEARS, Pattern, Run, opening_hour, wall_at
from reminderd.when.rules import (
    CLOCK_PARTS,
    DAY_SECONDS,
    END_PARTS,
    Rule,
    parse_rule,
    without_end,
    write_numbers,
    write_rule,
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
HORIZON_SECONDS = HORIZON_DAYS * DAY_SECONDS


@dataclass(frozen=True)
class Schedule:
    """Gives the times of a one-off or a series. The start is the first, even if the rule misses it."""

    start: datetime  # Naive for wall time in the zone, aware for a fixed instant.
    zone: ZoneInfo
    rule: str | None = None
    # The dates that a calendar omits (EXDATEs), not doses that a user skipped. They still use up COUNT.
    # Stored questions hold a plan as JSON, so the field cannot be renamed to `omitted`.
    skipped: frozenset[datetime] = frozenset()
    zone_named: bool = False  # Whether the user named the zone, so that it stays when they move.

    @classmethod
    def checked(
        cls,
        start: datetime,
        zone: ZoneInfo,
        rule: str | None = None,
        *,
        skipped: frozenset[datetime] = frozenset(),
        zone_named: bool = False,
    ) -> "Schedule":
        """Builds a schedule from outside input, with its rule validated and normalised."""
        check_year(start)
        if rule is None:
            return cls(start, zone, None, skipped, zone_named)
        parsed = parse_rule(rule)
        schedule = cls(start, zone, parsed.text, skipped, zone_named)
        if not parsed.is_plain and not _ever_matches(parsed, wall_time(start, zone)):
            raise TimeError("That repeat rule never matches. Check that its days and times exist together.")
        if parsed.count and schedule._end is None:
            raise TimeError("That COUNT runs for over {n} years. Lower it or leave it out.", n=HORIZON_YEARS)
        if parsed.until and schedule._end is not None and schedule._end < unix(schedule.first):
            raise TimeError("The repeat would end before its first time. Give it a later end.")
        return schedule

    @classmethod
    def starting(
        cls, after: datetime, zone: ZoneInfo, rule: str, *, at: time, zone_named: bool = False
    ) -> "Schedule":
        """Builds a series from the rule's first match after an instant, or one elapsed interval on."""
        parsed = parse_rule(rule)
        if parsed.is_elapsed:
            start = add_duration(after, parsed.step, "seconds", zone)
            return cls.checked(start, zone, rule, zone_named=zone_named)
        if parsed.by("HOUR"):
            at = time(opening_hour(parsed), min(parsed.by("MINUTE"), default=0))
        pattern = Pattern(parsed.every_period(), datetime.combine(wall_time(after, zone), at))
        today = pattern.start.toordinal()
        walls = pattern.walls(today, today + HORIZON_DAYS)
        if (first := next((wall for wall in walls if localize(wall, zone) > after), None)) is None:
            raise TimeError("That repeat rule never matches. Check that its days and times exist together.")
        parts = {**parsed.parts, **kept_month_end(pattern, first)}
        return cls.checked(first, zone, write_rule(parts), zone_named=zone_named)

    @cached_property
    def first(self) -> datetime:
        return localize(self.start, self.zone)

    @cached_property
    def pattern(self) -> Pattern | None:
        return Pattern(parse_rule(self.rule), wall_time(self.start, self.zone)) if self.rule else None

    @property
    def parts(self) -> Mapping[str, str]:
        return parse_rule(self.rule).parts if self.rule else {}

    @property
    def end_parts(self) -> dict[str, str]:
        return {name: value for name, value in self.parts.items() if name in END_PARTS}

    @property
    def counts_from_done(self) -> bool:
        return "X-FROM" in self.parts

    @property
    def is_elapsed(self) -> bool:
        """Whether its times are fixed instants or elapsed time, which changes of the clocks do not move."""
        if self.pattern is None:
            return self.start.tzinfo is not None
        return self.pattern.rule.is_elapsed

    @property
    def is_frequent(self) -> bool:
        """Whether it comes on at least five days a week, or at an interval of a day or less."""
        if self.pattern is None:
            return False
        rule, weekdays = self.pattern.rule, self.pattern.weekdays
        if rule.is_sub_daily:
            return rule.step <= DAY_SECONDS
        narrowed = self.pattern.month_days or rule.by("YEARDAY") or rule.by("WEEKNO")
        picked = rule.by("SETPOS") and rule.freq != "DAILY"
        days_a_week = sum(nth == 0 for _, nth in weekdays) if weekdays else 7
        return rule.interval == 1 and days_a_week >= 5 and not narrowed and not picked

    @property
    def total(self) -> int | None:
        """How many occurrences there are, skipped ones included. None if that is not fixed."""
        if "COUNT" in self.parts:
            return int(self.parts["COUNT"])
        if self._end is None or self.counts_from_done:
            return None
        return 1 + _count(self, unix(self.first), self._end)

    @property
    def last(self) -> datetime | None:
        return None if self._end is None else self.latest(max(self.first, _instant(self._end)))

    @property
    def clocks(self) -> tuple[time, ...]:
        """The times of day on the first day that its rule matches. Empty for elapsed time and one-offs."""
        if self.pattern is None or self.is_elapsed:
            return ()
        first = self.pattern.start.toordinal()
        day, times = next(self.pattern.days(first, first + HORIZON_DAYS), (first, ()))
        return tuple(wall_at(day, seconds).time() for seconds in times)

    @property
    def unskipped(self) -> Self:
        """The same times, with the dates that its calendar omits put back."""
        return replace(self, skipped=frozenset()) if self.skipped else self

    @property
    def endless(self) -> "Schedule":
        """Its rule's times, with no end and none skipped."""
        rule = write_rule(without_end(self.parts))
        return Schedule(self.start, self.zone, rule or None, zone_named=self.zone_named)

    def ending(self, *, count: int | None = None, day: date | None = None) -> Self:
        """Gives the series a new end: after so many times, or once a day is over."""
        if not self.rule or not (day or (count or 0) > 0):
            raise TimeError("Only a repeat can be given an end, and at least one time must be left.")
        end = {"COUNT": count} if count else {"UNTIL": f"{day:%Y%m%d}T235959"}
        return replace(self, rule=write_rule({**self.endless.parts, **end}))

    def ending_at(self, last: datetime) -> Self:
        """Ends the series at an instant, instead of after any count."""
        return replace(self, rule=write_rule({**self.endless.parts, "UNTIL": _utc_text(last)}))

    def begun_at(self, slot: datetime) -> Self:
        """Starts the same rule at one of its times. A COUNT is left as it is."""
        if self.pattern is None or self.is_elapsed:
            return replace(self, start=slot)
        wall = wall_time(slot, self.zone)
        # A time that the clocks skipped is shown an hour on. Starting from that would shift every later one.
        meant = (
            wall_at(day, t)
            for day in (wall.toordinal() - 1, wall.toordinal())
            for t in self.pattern.times(day)
        )
        start = next((moment for moment in meant if localize(moment, self.zone) == slot), wall)
        return replace(
            self, start=start, rule=write_rule({**self.parts, **kept_month_end(self.pattern, start)})
        )

    def previous(self, slot: datetime) -> datetime | None:
        """Finds when the rule would have rung before one of its times, had it begun earlier."""
        if self.pattern is None:
            return None
        step = self.pattern.rule.step
        if self.is_elapsed:
            return slot - timedelta(seconds=step)
        for span in (2 * max(step, DAY_SECONDS), 40 * DAY_SECONDS, 800 * DAY_SECONDS):
            runs = self.pattern.runs(self.zone, unix(slot) - span, unix(slot) - 1)
            if earlier := [run.base + run.offsets[-1] for run in runs if run.offsets]:
                return _instant(earlier[-1])
        return None

    def gap_before(self, slot: datetime) -> timedelta:
        """Gives how long the rule usually leaves between one of its times and the time before."""
        return slot - (self.previous(slot) or slot)

    def following(self, instant: datetime) -> Iterator[datetime]:
        """Yields the occurrences after an instant."""
        if self.first > instant and unix(self.first) not in self._skipped:
            yield self.first
        after = max(unix(instant), unix(self.first))
        for run in self._runs(after, min(after + HORIZON_SECONDS, unix(datetime(9998, 1, 1, tzinfo=UTC)))):
            yield from (_instant(second) for second in run.seconds() if second not in self._skipped)

    def after(self, instant: datetime) -> datetime | None:
        return next(self.following(instant), None)

    def upcoming(self, since: datetime, limit: int) -> list[datetime]:
        """Lists the first occurrences at or after an instant."""
        return list(islice(self.following(since.astimezone(UTC) - timedelta.resolution), limit))

    def latest(self, instant: datetime) -> datetime | None:
        """Finds the last occurrence at or before an instant."""
        first, until, span = unix(self.first), self._capped(unix(instant)), DAY_SECONDS
        while until > first:
            for base, offsets in reversed(list(self._runs(until - span, until))):
                for offset in reversed(offsets):
                    if base + offset not in self._skipped:
                        return _instant(base + offset)
            until, span = until - span, span * 4
        return self.first if self.first <= instant and first not in self._skipped else None

    def count_between(self, after: datetime, until: datetime) -> int:
        """Counts the occurrences in (after, until]."""
        low, high = unix(after), unix(until)
        first = after < self.first <= until and unix(self.first) not in self._skipped
        skipped = sum(_count(self, second - 1, second) for second in self._skipped if low < second <= high)
        return first + _count(self, low, high) - skipped

    def position(self, instant: datetime) -> int:
        """Numbers an occurrence, from 1. Skipped ones are counted, as they are in the total."""
        return 1 + _count(self, unix(self.first), unix(instant))

    def nth(self, position: int) -> datetime | None:
        """Finds the occurrence that has a `position`, if there is one."""
        if position <= 1:
            return self.first if position == 1 else None
        first = unix(self.first)
        found = _nth_of(self._runs(first, first + HORIZON_SECONDS), position - 1)
        return None if found is None else _instant(found)

    def restarted(self, done_at: datetime) -> "Schedule | None":
        """Starts the series one interval after Done. None if it does not count from Done, or has ended."""
        if self.pattern is None or not self.counts_from_done:
            return None
        rule = self.pattern.rule
        if rule.is_sub_daily:
            start = add_duration(done_at, rule.step, "seconds", self.zone)
        else:
            noon = datetime.combine(wall_time(done_at, self.zone), time(12))
            day = wall_time(add_duration(noon, rule.interval, rule.unit, self.zone), self.zone).toordinal()
            start = wall_at(day, self.pattern.times(day)[0])
        ended = rule.until and self._end is not None and unix(localize(start, self.zone)) > self._end
        return None if ended else replace(self, start=start)

    def moved(self, start: datetime, *, used: int = 0) -> "Schedule":
        """Gives the series a new first occurrence, and takes `used` off its COUNT."""
        rule = None
        if self.pattern:
            wall = wall_time(check_year(start), self.zone)
            parts = {**self.parts, **moved_clock(self.pattern, wall), **moved_day(self.pattern, wall)}
            if count := self.pattern.rule.count:
                if used >= count:
                    raise TimeError("That series has no times left to move. Set a new one.")
                parts["COUNT"] = count - used
            rule = write_rule(parts)
        return self.checked(start, self.zone, rule, skipped=self.skipped, zone_named=self.zone_named)

    def in_zone(self, zone: ZoneInfo) -> Self:
        """Keeps the wall times in another zone. An elapsed time from a fixed instant stays where it is."""
        until = self.pattern.rule.until if self.pattern and self._end is not None else None
        if self.is_elapsed and self.start.tzinfo:
            start, skipped = self.start, self.skipped
            until = until and localize(until, self.zone)
        else:
            start = wall_time(self.start, self.zone)
            skipped = frozenset(localize(wall_time(instant, self.zone), zone) for instant in self.skipped)
            until = localize(wall_time(until, self.zone), zone) if until and until.tzinfo else None
        rule = write_rule({**self.parts, "UNTIL": _utc_text(until)}) if until else self.rule
        return replace(self, start=start, zone=zone, rule=rule, skipped=skipped)

    @cached_property
    def _skipped(self) -> frozenset[int]:
        return frozenset(map(unix, self.skipped))

    @cached_property
    def _end(self) -> int | None:
        """The Unix time of its end. None if it has none, or one beyond the horizon."""
        first = unix(self.first)
        if self.pattern is None:
            return first
        rule = self.pattern.rule
        if rule.until:
            end = unix(rule.until if rule.until.tzinfo else rule.until.replace(tzinfo=self.zone))
            return end if end <= first + HORIZON_SECONDS else None
        return _counted_end(self.pattern, self.zone, first, rule.count) if rule.count else None

    def _capped(self, until: int) -> int:
        return until if self._end is None else min(until, self._end)

    def _runs(self, after: int, until: int) -> Iterator[Run]:
        """The occurrences in (after, until] other than the first, skipped ones included."""
        first = unix(self.first)
        after, until = max(after, first), self._capped(until)
        if self.pattern and after < until:
            yield from _expand(self.pattern, self.zone, first, after, until)


def at_times(clocks: Iterable[time], days: int = 1) -> dict[str, object]:
    """Gives the rule parts for some times of day.

    Uneven times are picked from a grid of hours and minutes. The picks count through one period of the
    rule, so a weekly rule must say how many `days` it has.
    """
    wanted = sorted({(clock.hour, clock.minute) for clock in clocks})
    hours, minutes = (sorted(set(column)) for column in zip(*wanted, strict=True))
    grid = [(hour, minute) for hour in hours for minute in minutes]
    parts: dict[str, object] = {"BYHOUR": write_numbers(hours), "BYMINUTE": write_numbers(minutes)}
    if len(grid) > len(wanted):
        places = (day * len(grid) + grid.index(clock) for day in range(days) for clock in wanted)
        parts["BYSETPOS"] = write_numbers(n + 1 if n < 366 else n - days * len(grid) for n in places)
    return parts


def with_times(repeat: str, clocks: Sequence[time]) -> str:
    """Gives a rule these times of day in place of its own, on the same days."""
    rule = parse_rule(repeat)
    parts: dict[str, object] = {name: value for name, value in rule.parts.items() if name not in CLOCK_PARTS}
    if rule.is_sub_daily:
        parts["FREQ"] = "DAILY"
        parts.pop("INTERVAL", None)
        parts.pop("X-FROM", None)
    days_in_period = len(rule.weekdays) if rule.freq == "WEEKLY" and rule.weekdays else 1
    wanted = at_times(clocks, days_in_period)
    if rule.freq not in ("MONTHLY", "YEARLY"):
        parts.pop("BYSETPOS", None)
    elif len(clocks) > 1 and "BYSETPOS" in parts | wanted:
        raise TimeError("I cannot keep those times in one reminder with that repeat. Set one for each time.")
    return write_rule(parts | wanted)


def unix(instant: datetime) -> int:
    return (instant - _EPOCH) // SECOND


def _instant(seconds: int) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def _utc_text(instant: datetime) -> str:
    return f"{instant.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def _expand(pattern: Pattern, zone: ZoneInfo, first: int, after: int, until: int) -> Iterable[Run]:
    rule = pattern.rule
    if rule.is_elapsed:
        return [Run(0, range(after + rule.step - (after - first) % rule.step, until + 1, rule.step))]
    return pattern.runs(zone, after, until)


@lru_cache(maxsize=1024)
def _count(schedule: Schedule, after: int, until: int) -> int:
    """Counts the times in `_runs`. Cached, as a long course is asked for its total again and again."""
    return sum(len(run.offsets) for run in schedule._runs(after, until))


@lru_cache(maxsize=1024)
def _ever_matches(rule: Rule, start: datetime) -> bool:
    return any(Pattern(rule, start).days(start.toordinal(), start.toordinal() + HORIZON_DAYS))


@lru_cache(maxsize=4096)
def _counted_end(pattern: Pattern, zone: ZoneInfo, first: int, count: int) -> int | None:
    later = _expand(pattern, zone, first, first, first + HORIZON_SECONDS)
    return first if count == 1 else _nth_of(later, count - 1)


def _nth_of(runs: Iterable[Run], n: int) -> int | None:
    for base, offsets in runs:
        if n <= len(offsets):
            return base + offsets[n - 1]
        n -= len(offsets)
    return None
