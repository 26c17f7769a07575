"""Expands a rule into days, times of day and instants.

dateutil picks the matching days of one year at a time. Stepping is done here, by arithmetic, because
dateutil always walks from the start, cannot be told to give up, and knows nothing of clock changes.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, date, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import dropwhile, groupby, islice, takewhile
from math import lcm
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil import rrule

from reminderd.when.instants import localize
from reminderd.when.rules import (
    DAY_PARTS,
    DAY_SECONDS,
    SECONDS,
    Rule,
    parse_rule,
    public_holidays,
    without_end,
    write_rule,
)

HORIZON_YEARS = 100  # How far a search looks before it concludes that nothing comes.
HORIZON_DAYS = HORIZON_YEARS * 366
_LAST_DAY = date(MAXYEAR - 2, 12, 31).toordinal()
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_UNCLAMPED = {"BYSETPOS", "BYYEARDAY", "BYWEEKNO"}
_CLOCK_FIELDS = (("HOUR", 3600, 24), ("MINUTE", 60, 60), ("SECOND", 1, 60))
_LONGEST_MONTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


class Run(NamedTuple):
    """Holds ascending Unix times as offsets from a base, so that they can be counted without being listed."""

    base: int
    offsets: Sequence[int]

    def clip(self, after: int, until: int) -> "Run":
        if after < self.base + self.offsets[0] and self.base + self.offsets[-1] <= until:
            return self
        low, high = (bisect_right(self.offsets, limit - self.base) for limit in (after, until))
        return Run(self.base, self.offsets[low:high])

    def seconds(self) -> Iterator[int]:
        return (self.base + offset for offset in self.offsets)


@dataclass(frozen=True)
class Pattern:
    """Expands a rule, taking what it leaves out from the start.

    Days are ordinals, and times are seconds from midnight.
    """

    rule: Rule
    start: datetime  # Wall time.

    @cached_property
    def months(self) -> tuple[int, ...]:
        implied = self.rule.freq == "YEARLY" and DAY_PARTS.isdisjoint(self.rule.parts)
        return self.rule.by("MONTH") or ((self.start.month,) if implied else ())

    @cached_property
    def month_days(self) -> tuple[int, ...]:
        implied = self.rule.freq in ("MONTHLY", "YEARLY") and DAY_PARTS.isdisjoint(self.rule.parts)
        return (self.start.day,) if implied else self.rule.by("MONTHDAY")

    @cached_property
    def weekdays(self) -> tuple[tuple[int, int], ...]:
        return self.rule.weekdays or (((self.start.weekday(), 0),) if self.rule.freq == "WEEKLY" else ())

    @cached_property
    def clamped_day(self) -> int | None:
        """The 29th, 30th or 31st, where it falls back to the last day of a shorter month."""
        if len(self.month_days) != 1 or self.weekdays or self.rule.numbers.keys() & _UNCLAMPED:
            return None
        [day] = self.month_days
        applies = self.rule.freq == "MONTHLY" or (self.rule.freq == "YEARLY" and self.months == (2,))
        longest = max((_LONGEST_MONTHS[month - 1] for month in self.months), default=31)
        return day if applies and 29 <= day <= longest else None

    @property
    def restarts_daily(self) -> bool:
        """Whether the interval would drift through its window of hours, and so starts afresh each day."""
        return (
            bool(self.rule.by("HOUR")) and self.rule.step < DAY_SECONDS and DAY_SECONDS % self.rule.step != 0
        )

    @property
    def period_days(self) -> int | None:
        """After how many days its times come round, holidays apart. None if they follow months or years."""
        rule = self.rule
        if rule.freq in ("MONTHLY", "YEARLY"):
            return None
        if self.months or self.month_days or rule.by("YEARDAY"):
            return None
        if rule.steps_by_match:
            return 7 * rule.interval
        days = 1 if self.restarts_daily else lcm(rule.step, DAY_SECONDS) // DAY_SECONDS
        return lcm(days, 7) if self.weekdays else days

    def times(self, day: int) -> Sequence[int]:
        """Gives the times on a matching day, before BYSETPOS picks among those of a daily or longer rule."""
        if self._same_times is None:
            return self._times_on(day)
        return self._same_times

    @cached_property
    def _same_times(self) -> Sequence[int] | None:
        """None if an interval drifts, so that the times differ from day to day."""
        drifts = self.rule.is_sub_daily and DAY_SECONDS % self.rule.step and not self.restarts_daily
        return None if drifts else self._times_on(self.start.toordinal())

    def _times_on(self, day: int) -> Sequence[int]:
        rule, clock = self.rule, seconds_of_day(self.start)
        if not rule.is_sub_daily:
            return _times_within(rule, DAY_SECONDS, clock)
        unit = SECONDS[rule.freq]
        tick = clock - clock % unit
        if self.restarts_daily:
            opening = opening_hour(rule) * 3600
            return _ticks(rule, clock % unit, opening, (tick - opening) % DAY_SECONDS % rule.step)
        return _ticks(
            rule, clock % unit, 0, (tick + (self.start.toordinal() - day) * DAY_SECONDS) % rule.step
        )

    def days(self, first: int, last: int) -> Iterator[tuple[int, Sequence[int]]]:
        """Yields each day from first to last that has occurrences, with their times."""
        rule, last = self.rule, min(last, _LAST_DAY)
        if first > last:
            return
        interval = 1 if rule.is_sub_daily or rule.steps_by_match else rule.interval
        anchor = self._period(self.start.toordinal())
        opening = self._period(first) + (anchor - self._period(first)) % interval
        positions = () if rule.is_sub_daily else rule.by("SETPOS")
        # Whole periods, because BYSETPOS counts within one.
        matching = self._matching(self._first_day(opening), self._first_day(self._period(last) + 1))
        if rule.steps_by_match:
            passed = len(list(self._matching(anchor, opening))) - len(list(self._matching(opening, anchor)))
            matching = islice(matching, -passed % rule.interval, None, rule.interval)
        if interval == 1 and not positions:
            wanted = takewhile(lambda day: day <= last, dropwhile(lambda day: day < first, matching))
            yield from ((day, times) for day in wanted if (times := self.times(day)))
            return
        for period, group in groupby(matching, self._period):
            if (period - anchor) % interval == 0:
                slots = [(day, self.times(day)) for day in group]
                for day, times in _pick_slots(slots, positions) if positions else slots:
                    if times and first <= day <= last:
                        yield day, times

    def runs(self, zone: ZoneInfo, after: int, until: int) -> Iterator[Run]:
        """Yields the instants in (after, until], in order and each once."""
        held = None
        # The margins cover the zone's offset, and a skipped time that moves into the next day.
        for day, times in self.days(
            _EPOCH_DAY + after // DAY_SECONDS - 2, _EPOCH_DAY + until // DAY_SECONDS + 1
        ):
            run = _place(day, times, zone)
            if held and held.base + held.offsets[-1] >= run.base + run.offsets[0]:
                run = Run(0, sorted({*held.seconds(), *run.seconds()}))
            elif held:
                yield held.clip(after, until)
            held = run
        if held:
            yield held.clip(after, until)

    def walls(self, first: int, last: int) -> Iterator[datetime]:
        """Yields the wall times of the days from first to last."""
        return (wall_at(day, seconds) for day, times in self.days(first, last) for seconds in times)

    def _period(self, day: int) -> int:
        """The number of the year, month, week or day that holds this day."""
        if self.rule.freq in ("YEARLY", "MONTHLY"):
            when = date.fromordinal(day)
            return when.year if self.rule.freq == "YEARLY" else when.year * 12 + when.month - 1
        return (day - 1 - self.rule.week_start) // 7 if self.rule.freq == "WEEKLY" else day

    def _first_day(self, period: int) -> int:
        if self.rule.freq in ("YEARLY", "MONTHLY"):
            year, month = (period, 0) if self.rule.freq == "YEARLY" else divmod(period, 12)
            return date(min(year, MAXYEAR), month + 1, 1).toordinal()
        return period * 7 + 1 + self.rule.week_start if self.rule.freq == "WEEKLY" else period

    def _matching(self, first: int, stop: int) -> Iterator[int]:
        if first >= stop:
            return
        rule = _endless(self.rule)
        for year in range(date.fromordinal(first).year, date.fromordinal(stop - 1).year + 1):
            days = _days_of_year(rule, year, self.months, self.month_days, self.weekdays, self.clamped_day)
            yield from days[bisect_left(days, first) : bisect_left(days, stop)]


def seconds_of_day(moment: datetime) -> int:
    return moment.hour * 3600 + moment.minute * 60 + moment.second


def wall_at(day: int, seconds: int) -> datetime:
    return datetime.fromordinal(day) + timedelta(seconds=seconds)


def pick(times: Sequence[int], positions: tuple[int, ...]) -> list[int]:
    """Applies BYSETPOS to a list of times."""
    return [times[index] for index in _indexes(positions, len(times))]


def opening_hour(rule: Rule) -> int:
    """Finds the hour after the longest pause in BYHOUR: 9 for office hours, 22 for a night shift."""
    hours = rule.by("HOUR")
    return max(hours, key=lambda hour: (hour - hours[hours.index(hour) - 1]) % 24)


@lru_cache(maxsize=256)
def _endless(rule: Rule) -> Rule:
    """Rules that differ only in their end share their years."""
    return parse_rule(write_rule(without_end(rule.parts)))


@lru_cache(maxsize=2048)
def _days_of_year(
    rule: Rule,
    year: int,
    months: tuple[int, ...],
    month_days: tuple[int, ...],
    weekdays: tuple[tuple[int, int], ...],
    clamped_day: int | None,
) -> list[int]:
    every = [rrule.weekday(day) for day, nth in weekdays if not nth] if weekdays else rrule.weekdays
    numbered = [rrule.weekday(day, nth) for day, nth in weekdays if nth]
    days = {
        moment.date()
        for chosen in (every, numbered)  # Given together, dateutil would demand both at once.
        if chosen
        for moment in rrule.rrule(
            rrule.YEARLY,
            datetime(year, 1, 1),
            interval=MAXYEAR,  # Ends the search after this one year.
            wkst=rule.week_start,
            bymonth=months or (range(1, 13) if rule.freq == "MONTHLY" else None),
            bymonthday=(clamped_day, -1) if clamped_day else month_days,
            byyearday=rule.by("YEARDAY"),
            byweekno=rule.by("WEEKNO"),
            byweekday=chosen,
        )
        if moment.day <= (clamped_day or 31)
    }
    if days and "X-HOLIDAYS" in rule.parts:
        days -= public_holidays(rule.parts["X-HOLIDAYS"], year)
    return sorted(day.toordinal() for day in days)


@lru_cache(maxsize=2048)
def _times_within(rule: Rule, span: int, clock: int) -> list[int]:
    """Lists the times within one day, hour or minute. The start's clock supplies what the rule omits."""
    times = [0]
    for name, unit, size in _CLOCK_FIELDS:
        if unit < span:
            times = [
                time + value * unit for time in times for value in rule.by(name) or [clock // unit % size]
            ]
    return times


@lru_cache(maxsize=2048)
def _ticks(rule: Rule, clock: int, opening: int, phase: int) -> list[int]:
    """Lists the times that a sub-daily rule has in the 24 hours from its opening."""
    span = SECONDS[rule.freq]
    ticks = [(opening + tick) % DAY_SECONDS for tick in range(phase, DAY_SECONDS, rule.step)]
    for name, unit, size in _CLOCK_FIELDS:
        if unit >= span and rule.by(name):
            ticks = [tick for tick in ticks if tick // unit % size in rule.by(name)]
    offsets = _times_within(rule, span, clock)
    if rule.by("SETPOS"):
        offsets = pick(offsets, rule.by("SETPOS"))
    return sorted(tick + offset for tick in ticks for offset in offsets)


@lru_cache(maxsize=256)
def _indexes(positions: tuple[int, ...], size: int) -> list[int]:
    return sorted({n - 1 if n > 0 else size + n for n in positions if abs(n) <= size})


def _pick_slots(
    slots: list[tuple[int, Sequence[int]]], positions: tuple[int, ...]
) -> list[tuple[int, Sequence[int]]]:
    """Applies BYSETPOS to a period's days, which all have the same times."""
    times = slots[0][1]
    by_day = groupby(_indexes(positions, len(slots) * len(times)), lambda index: index // len(times))
    return [(slots[n][0], [times[index % len(times)] for index in indexes]) for n, indexes in by_day]


def _place(day: int, times: Sequence[int], zone: ZoneInfo) -> Run:
    """Turns a day's wall times into instants."""
    offset = zone.utcoffset(datetime.fromordinal(day))
    if offset is not None and offset == zone.utcoffset(datetime.fromordinal(day + 1)):
        return Run((day - _EPOCH_DAY) * DAY_SECONDS - int(offset.total_seconds()), times)

    def base_of(time: int) -> int:
        return int(localize(wall_at(day, time), zone).timestamp()) - time

    # The clocks change once that day, so there is one base for the times before that and one for the rest.
    early, late = base_of(times[0]), base_of(times[-1])
    change = bisect_left(times, True, key=lambda time: base_of(time) != early)
    return Run(
        0, sorted({*(early + time for time in times[:change]), *(late + time for time in times[change:])})
    )
