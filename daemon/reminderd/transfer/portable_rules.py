"""Splits a series into the repeats that Google Calendar, Apple Calendar and Outlook all keep.

Those are Outlook's templates (MS-OXCICAL 2.1.3.2.2): daily or longer, with one time of day and at most one
day of the month, and no added dates. Times that no such repeat fits are listed one by one.
"""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from itertools import takewhile
from math import lcm
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reminderd.transfer.calendar_zones import clock_changes
from reminderd.transfer.plain_series import LISTED_AHEAD
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.recurrence import HORIZON_DAYS, Pattern
from reminderd.when.rules import WEEKDAYS, parse_rule, public_holidays, write_rule
from reminderd.when.schedule import Schedule

MOST_EVENTS = 3_000  # For one reminder.
LONGEST_PERIOD = 99 * 7  # Days.
POSITIONS = {1, 2, 3, 4, -1}
PICKED_FROM = ({0, 1, 2, 3, 4}, {5, 6}, *({day} for day in range(7)))

Repeat = tuple[datetime, dict[str, object]]  # Its first wall time, and its rule.


class Portable(NamedTuple):
    start: datetime  # In the zone whose clock it keeps to.
    rule: str | None = None
    left_out: tuple[datetime, ...] = ()


def portable(schedule: Schedule, first: datetime) -> Iterator[Portable]:
    """Yields events that together have a schedule's times, from one of them on."""
    if not schedule.rule:
        yield Portable(first)
        return
    zone, last = ZoneInfo("UTC") if schedule.is_elapsed else schedule.zone, schedule.last
    parts = {name: value for name, value in schedule.parts.items() if name != "X-HOLIDAYS"}
    pattern = Pattern(parse_rule(write_rule(parts)), wall_time(schedule.start, schedule.zone))
    if schedule.is_elapsed:
        pattern = Pattern(pattern.rule, wall_time(first, zone))
    # A holiday moves a counted day on to the next, which no exception can say.
    is_counted = pattern.rule.steps_by_match or (pattern.rule.by("SETPOS") and pattern.rule.freq != "DAILY")
    repeats = [] if is_counted and parts != schedule.parts else _repeats(pattern, zone, first)
    if not 0 < len(repeats) <= MOST_EVENTS:
        yield from map(
            Portable, takewhile(lambda at: at < first + LISTED_AHEAD, schedule.following(first - SECOND))
        )
        return
    if all(localize(start, zone) != first for start, _ in repeats):  # A first time need not match its rule.
        yield Portable(first)
    unusual = _unusual_days(schedule, zone, first, [start.time() for start, _ in repeats])
    for start, rule in sorted(repeats, key=lambda repeat: (repeat[0].time(), repeat[0])):
        own = Pattern(parse_rule(write_rule(rule)), start)
        walls = (wall for day in unusual for wall in own.walls(day, day) if wall >= start)
        left_out = [wall for wall in walls if not _rings(schedule, pattern, wall, zone)]
        coming = own.walls(start.toordinal(), start.toordinal() + HORIZON_DAYS)
        start = next((wall for wall in coming if wall not in left_out), start)
        if last is None or localize(start, zone) <= last:
            until = {"UNTIL": f"{last.astimezone(UTC):%Y%m%dT%H%M%SZ}"} if last else {}
            kept = {name: value for name, value in rule.items() if (name, value) != ("INTERVAL", 1)}
            later = tuple(wall.replace(tzinfo=zone) for wall in left_out if wall > start)
            yield Portable(start.replace(tzinfo=zone), write_rule(kept | until), later)


def _unusual_days(schedule: Schedule, zone: ZoneInfo, first: datetime, clocks: list[time]) -> list[int]:
    """Lists the days on which a time of the rule may not ring."""
    days = {wall_time(at, zone).date() for at in schedule.skipped if at > first}
    for wall, before, after in clock_changes(zone, first.year):
        if any(wall <= datetime.combine(wall, clock) < wall + after - before for clock in clocks):
            days.add(wall.date())
    if region := schedule.parts.get("X-HOLIDAYS"):
        days = days.union(
            *(public_holidays(region, year) for year in range(first.year, (first + LISTED_AHEAD).year))
        )
    last = wall_time(schedule.last, zone).date() if schedule.last else date.max
    return sorted(day.toordinal() for day in days if day <= last)


def _rings(schedule: Schedule, pattern: Pattern, wall: datetime, zone: ZoneInfo) -> bool:
    """Whether a time rings. One that the clocks skip moves on, and may so become another of the day's."""
    at = localize(wall, zone)
    shown = wall_time(at, zone)
    if shown != wall and shown in pattern.walls(shown.toordinal(), shown.toordinal()):
        return False
    return schedule.after(at - SECOND) == at


def _repeats(pattern: Pattern, zone: ZoneInfo, first: datetime) -> list[Repeat]:
    """Finds the repeats from the times of one whole period. Empty if none fit."""

    def walls(days: int) -> Iterator[datetime]:
        today = wall_time(first, zone).toordinal()
        return (wall for wall in pattern.walls(today - 1, today + days) if localize(wall, zone) >= first)

    if days := pattern.period_days:
        return list(_by_days(walls(days), days)) if days <= LONGEST_PERIOD else []
    if not _is_monthly(pattern):
        return []
    months = pattern.rule.interval * (12 if pattern.rule.freq == "YEARLY" else 1)
    # The apps disagree about a day that a month lacks, so then each month has a yearly repeat of its own.
    if pattern.months or (max(pattern.month_days, default=0) > 28 and pattern.clamped_day != 31):
        months = lcm(months, 12)
    found: dict[object, Repeat] = {}
    for wall in walls(31 * (months + 1)):
        rule: dict[str, object] = {"FREQ": "MONTHLY", "INTERVAL": months}
        if months % 12 == 0:
            rule = {"FREQ": "YEARLY", "INTERVAL": months // 12, "BYMONTH": wall.month}
        rule |= _day_of_month(pattern, wall)
        found.setdefault(
            (wall.time(), (wall.year * 12 + wall.month) % months, write_rule(rule)), (wall, rule)
        )
    return list(found.values())


def _by_days(walls: Iterator[datetime], period: int) -> Iterator[Repeat]:
    """Gives each time of a period its repeat. Those of one week that have the same clock time share one."""
    groups = defaultdict(list)
    for wall in walls:
        groups[wall.time(), (wall.toordinal() - 1) % period // (1 if period % 7 else 7)].append(wall)
    for same in groups.values():
        if period % 7:
            yield same[0], {"FREQ": "DAILY", "INTERVAL": period}
        else:
            days = ",".join(WEEKDAYS[day] for day in sorted({wall.weekday() for wall in same}))
            yield same[0], {"FREQ": "WEEKLY", "INTERVAL": period // 7, "BYDAY": days, "WKST": "MO"}


def _is_monthly(pattern: Pattern) -> bool:
    """Whether each of its days has one name, such as the 5th or the last Friday, that fits every year."""
    rule, days, weekdays = pattern.rule, set(pattern.month_days), set(pattern.weekdays)
    has_other_parts = rule.by("YEARDAY") or rule.by("WEEKNO") or (days and weekdays)
    if rule.freq not in ("MONTHLY", "YEARLY") or has_other_parts:
        return False
    if positions := rule.by("SETPOS"):
        is_one = len(positions) == len(pattern.times(1)) == 1 and (
            rule.freq == "MONTHLY" or len(pattern.months) == 1
        )
        is_named = not any(nth for _, nth in weekdays) and {day for day, _ in weekdays} in PICKED_FROM
        return is_one and is_named and positions[0] in POSITIONS
    if days:
        has_leap_day = 29 in days and not pattern.clamped_day and 2 in (pattern.months or [2])
        return min(days) >= -1 and not has_leap_day and not days >= {28, -1}
    is_named = all(nth in POSITIONS and not (nth == 4 and (day, -1) in weekdays) for day, nth in weekdays)
    return is_named and bool(rule.freq == "MONTHLY" or pattern.months)


def _day_of_month(pattern: Pattern, wall: datetime) -> dict[str, object]:
    if pattern.rule.by("SETPOS"):
        return {name: pattern.rule.parts[name] for name in ("BYDAY", "BYSETPOS")}
    if pattern.weekdays:
        nth = (wall.day + 6) // 7
        return {
            "BYDAY": f"{nth if (wall.weekday(), nth) in pattern.weekdays else -1}{WEEKDAYS[wall.weekday()]}"
        }
    is_last = wall.day == monthrange(wall.year, wall.month)[1]
    return {"BYMONTHDAY": -1 if is_last and (pattern.clamped_day or -1 in pattern.month_days) else wall.day}
