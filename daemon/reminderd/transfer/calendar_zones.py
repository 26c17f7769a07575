"""Describes a time zone to a calendar by yearly rules, since Outlook reads no list of dates."""

from bisect import bisect_left
from calendar import monthrange
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from icalendar import Timezone, TimezoneDaylight, TimezoneStandard, vRecur

from reminderd.when.instants import DAY, MINUTE
from reminderd.when.rules import WEEKDAYS

YEARS = 12  # Enough for each date to fall on every day of the week.
WEEK = 7 * DAY
EPOCH = datetime(1970, 1, 1)


class ClockChange(NamedTuple):
    wall: datetime  # On the clock before the change.
    before: timedelta
    after: timedelta


@lru_cache(maxsize=256)
def clock_changes(zone: ZoneInfo, year: int) -> list[ClockChange]:
    """Lists a zone's changes of offset in the years from one on."""
    changes, at = [], datetime(year, 1, 1, tzinfo=UTC)
    while at.year < year + YEARS:
        if (before := _offset(zone, at)) != (after := _offset(zone, at + WEEK)):
            change = at + _minutes_to_change(zone, at) * MINUTE
            changes.append(ClockChange(change.replace(tzinfo=None) + before, before, after))
        at += WEEK
    return changes


def time_zone(zone: ZoneInfo, year: int) -> Timezone:
    """Gives a zone from a year on. If no two rules say it all, each change has a rule for its own year."""
    changes, kinds = clock_changes(zone, year), defaultdict(list)
    for change in changes:
        kinds[change.wall.time(), change.before, change.after].append(change)
    rules = [(each[0], _common_rule(each)) for each in kinds.values()]
    component = Timezone()
    component.add("tzid", zone.key)
    if rules and all(rule for _, rule in rules):
        for change, rule in rules:
            start = rrulestr(rule, dtstart=datetime.combine(EPOCH, change.wall.time()))[0]
            component.add_component(_observance(change._replace(wall=start), rule))
        return component
    offset = _offset(zone, datetime(year, 1, 1, tzinfo=UTC))
    component.add_component(_observance(ClockChange(EPOCH, offset, offset)))
    for change in changes:
        component.add_component(_observance(change, f"{_rules_of(change.wall)[0]};COUNT=1"))
    return component


def _offset(zone: ZoneInfo, at: datetime) -> timedelta:
    return at.astimezone(zone).utcoffset() or timedelta()


def _minutes_to_change(zone: ZoneInfo, at: datetime) -> int:
    usual = _offset(zone, at)
    return bisect_left(range(WEEK // MINUTE), True, key=lambda n: _offset(zone, at + n * MINUTE) != usual)


def _common_rule(changes: list[ClockChange]) -> str:
    """Finds the rule that gives a change in every year, or "" if there is none."""
    rules = (
        rule for rule in _rules_of(changes[0].wall) if all(rule in _rules_of(each.wall) for each in changes)
    )
    return next(rules, "") if len(changes) >= YEARS else ""


def _rules_of(wall: datetime) -> list[str]:
    """Lists the yearly rules that fit a day: it may be both the last Sunday and the fourth."""
    places = [-1] * (wall.day + 7 > monthrange(wall.year, wall.month)[1]) + [(wall.day + 6) // 7]
    return [f"FREQ=YEARLY;BYMONTH={wall.month};BYDAY={nth}{WEEKDAYS[wall.weekday()]}" for nth in places]


def _observance(change: ClockChange, rule: str = "") -> TimezoneDaylight | TimezoneStandard:
    part = TimezoneDaylight() if change.after > change.before else TimezoneStandard()
    for name, value in zip(("dtstart", "tzoffsetfrom", "tzoffsetto"), change, strict=True):
        part.add(name, value)
    if rule:
        part.add("rrule", vRecur.from_ical(rule))
    return part
