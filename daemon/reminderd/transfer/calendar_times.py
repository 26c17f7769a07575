"""Reading the times and the alarms of a calendar's event or to-do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from reminderd.core import limits
from reminderd.text.language import Refusal
from reminderd.transfer.calendar_items import MOST_MATCHED, Item, every
from reminderd.when.errors import TimeError
from reminderd.when.grammar.results import Context
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.schedule import Schedule
from reminderd.when.zones import OTHER_NAMES, known_zone

NO_YEAR = 1604  # Apple's, for a birthday whose year is not known.
DAYS_COMPARED = 2 * 366  # Of a file's own zone with a real one.
TIMES_CHECKED = 30  # Of an alarm's rule against its event's.


@dataclass(frozen=True)
class Times:
    """Reads items' times for one user.

    Floating times are on the user's clock, and a day alone rings at their default time.
    """

    context: Context
    equivalents: dict[tuple[int, date], ZoneInfo | None]  # For the zones that the file defines itself.

    def schedule(self, item: Item, moved: list[Item]) -> Schedule:
        rules = list({rule.to_ical(): rule for rule in every(item, "RRULE")}.values())
        if (
            len(rules) > 1
            or "EXRULE" in item
            or any("RANGE" in part["RECURRENCE-ID"].params for part in moved)
        ):
            raise Refusal("It repeats in a way that I cannot follow.")
        if any(name == "RRULE" for name, _ in item.errors):
            raise Refusal("Its {name} cannot be read.", name="RRULE")
        source = _start(item)
        start = self._as_datetime(self._day_if_whole(source.dt, item), source, self.context.times.day)
        if rules and start.year == NO_YEAR:
            start = start.replace(year=2004)
        zone = self._zone(start, source.params.get("TZID", "")) if rules else self.context.zone
        named = start.tzinfo is not None
        # A series is kept as wall time, so that it follows its zone's clock changes.
        first = start.replace(tzinfo=None) if rules or not start.tzinfo else start.astimezone(UTC)
        rule = rules[0].to_ical().decode() if rules else None
        schedule = Schedule.checked(first, zone, rule, zone_named=named)
        gone = [
            *_listed(item, "EXDATE"),
            *((part["RECURRENCE-ID"].dt, part["RECURRENCE-ID"]) for part in moved),
        ]
        skipped = (
            at
            for value, source in gone
            for at in self._instants(self._day_if_whole(value, item), source, schedule)
        )
        return replace(schedule, skipped=frozenset(skipped))

    def extra_times(self, item: Item, schedule: Schedule) -> list[datetime]:
        """Returns the times of RDATE that the schedule does not already have."""
        clock = wall_time(schedule.start, schedule.zone).time()
        times = {localize(self._as_datetime(*pair, clock), schedule.zone) for pair in _listed(item, "RDATE")}
        return sorted(at for at in times - schedule.skipped if schedule.after(at - SECOND) != at)

    def replaced(self, item: Item) -> Schedule:
        """Returns the time of its series that a moved item stands in for."""
        source = item["RECURRENCE-ID"]
        return Schedule(self._as_datetime(source.dt, source, self.context.times.day), self.context.zone)

    def was_deleted(self, moved: Item, series: Item) -> bool:
        """Whether a series leaves out the time that a moved item stands in for, or ends before it."""
        try:
            schedule, source = self.schedule(series, []), moved["RECURRENCE-ID"]
        except (Refusal, TimeError):  # That is reported of the series.
            return False
        whole, extras = schedule.unskipped, self.extra_times(series, schedule)
        return bool(schedule.rule) and all(
            at in schedule.skipped or (whole.after(at - SECOND) is None and at not in extras)
            for at in self._instants(self._day_if_whole(source.dt, series), source, whole)
        )

    def alarm(self, item: Item, trigger: Any, schedule: Schedule) -> datetime:
        """Returns when an alarm goes off for the schedule's first time."""
        if not isinstance(trigger.dt, timedelta):
            return localize(trigger.dt + timedelta(), schedule.zone)
        base = self._alarm_base(item, trigger.params.get("RELATED", "START").upper())
        if self.is_whole_day(item):  # Counted on the clock, also on a day when that changes.
            return localize(wall_time(base, schedule.zone) + trigger.dt, schedule.zone)
        return localize(base, schedule.zone) + trigger.dt

    def is_whole_day(self, item: Item) -> bool:
        return not isinstance(_start(item).dt, datetime) or item.get("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE"

    def _alarm_base(self, item: Item, related: str) -> datetime:
        """Returns the start or end that an alarm counts from. For a whole day that is midnight."""
        names = ("DTEND", "DUE") if related == "END" else ("DTSTART",)
        source = next((item[name] for name in names if name in item), None)
        length = (
            item["DURATION"].dt if related == "END" and not source and "DURATION" in item else timedelta()
        )
        source = source or _start(item)
        return self._as_datetime(self._day_if_whole(source.dt, item), source, time()) + length

    def _day_if_whole(self, value: date, item: Item) -> date:
        """Returns only the date if the item is a whole day.

        Outlook writes such a day as its midnight, and others its exceptions.
        """
        if not (self.is_whole_day(item) and isinstance(value, datetime)):
            return value
        is_elsewhere = value.tzinfo and value.time() != time()  # Midnight, written in UTC.
        return (value.astimezone(self.context.zone) if is_elsewhere else value).date()

    def _as_datetime(self, value: date, source: Any, clock: time) -> datetime:
        if not isinstance(value, datetime):
            return datetime.combine(value, clock)
        if value.tzinfo or not (name := source.params.get("TZID")):
            return value
        if (zone := known_zone(name)) is None:
            raise Refusal("Its time zone, {name}, is unknown.", name=name[:40])
        return value.replace(tzinfo=zone)

    def _instants(self, value: date, source: Any, schedule: Schedule) -> list[datetime]:
        """Returns the instants that a value names. A date names each of the schedule's times on that day."""
        start = localize(self._as_datetime(value, source, time()), schedule.zone)
        if isinstance(value, datetime):
            return [start]
        end = localize(datetime.combine(value, time.max), schedule.zone)
        return schedule.upcoming(start, schedule.count_between(start - SECOND, end))

    def _zone(self, start: datetime, name: str) -> ZoneInfo:
        """Returns the zone whose clock a series keeps to."""
        if start.tzinfo is None or isinstance(start.tzinfo, ZoneInfo):
            return start.tzinfo or self.context.zone
        since = max(
            self.context.now.date(), date(min(start.year, self.context.now.year + limits.YEARS_AHEAD), 1, 1)
        )
        if (key := (id(start.tzinfo), since)) not in self.equivalents:
            if len(self.equivalents) >= MOST_MATCHED:
                raise Refusal("The file defines over {n} time zones, which is the limit.", n=MOST_MATCHED)
            self.equivalents[key] = _equivalent(start.tzinfo, name, self.context.zone, since)
        if (zone := self.equivalents[key]) is None:
            raise Refusal("Its time zone matches none that I know.")
        return zone


def _equivalent(defined: tzinfo, name: str, own: ZoneInfo, since: date) -> ZoneInfo | None:
    """Finds a real zone with the same offsets: the user's, one in its name, or a well-known one."""
    noons = (datetime.combine(since + timedelta(days=n), time(12)) for n in range(DAYS_COMPARED))
    offsets = {noon: defined.utcoffset(noon) for noon in noons}
    words = [name, *re.split(r"\s*[,/()]\s*", name)]
    named = {zone.key for word in words if (zone := known_zone(word))} | {WINDOWS_TO_OLSON.get(name)}
    principal = set(WINDOWS_TO_OLSON.values())

    def rank(key: str) -> tuple[object, ...]:
        return key != own.key, key not in named, key not in OTHER_NAMES, key not in principal, key

    for zone in map(ZoneInfo, sorted(available_timezones() - {"localtime"}, key=rank)):
        if all(zone.utcoffset(noon) == offset for noon, offset in offsets.items()):
            return zone
    return None


def _start(item: Item) -> Any:
    """Returns the property that holds an item's first time. For a to-do that is DUE, unless it has a rule."""
    for name in ("DTSTART", "DUE") if "RRULE" in item else ("DUE", "DTSTART", "RECURRENCE-ID"):
        if name in item:
            return item[name]
    for alarm in item.walk("VALARM"):
        if "TRIGGER" in alarm and isinstance(alarm["TRIGGER"].dt, datetime):
            return alarm["TRIGGER"]
    raise Refusal("It has no date.")


def _listed(item: Item, name: str) -> Iterator[tuple[date, Any]]:
    """Yields each date of EXDATE or RDATE, with the property that holds it. A period counts as its start."""
    for source in every(item, name):
        for value in source.dts:
            yield value.dt[0] if isinstance(value.dt, tuple) else value.dt, source


@dataclass(frozen=True)
class Alarms:
    """An item's alarms. Those before its time warn, and those after it ring."""

    schedule: Schedule
    warnings: tuple[timedelta, ...]  # The nearest first.
    later: list[Schedule]
    lost: int  # How many cannot be read or kept.


def read_alarms(times: Times, item: Item, schedule: Schedule) -> Alarms:
    """Reads an item's alarms. For a whole day, an alarm on that day takes the place of the default time."""
    instants, lost = set(), 0
    for alarm in item.walk("VALARM"):
        try:
            if "TRIGGER" in alarm and alarm.get("ACTION") != "NONE":
                instants.add(times.alarm(item, alarm["TRIGGER"], schedule))
        except (ValueError, TypeError, AttributeError, OverflowError):
            lost += 1
    after = sorted(at for at in instants if timedelta() <= at - schedule.first <= limits.WARNING_LEAD)
    if after and times.is_whole_day(item) and _day(after[0], schedule) == _day(schedule.first, schedule):
        schedule = _shifted(schedule, after[0]) or schedule
    leads = sorted(schedule.first - at for at in instants)
    warnings = [lead for lead in leads if SECOND <= lead <= limits.WARNING_LEAD]
    later = [_shifted(schedule, at) for at in after if at > schedule.first]
    kept = list(filter(None, later))[: limits.WARNINGS]
    lost += len(later) - len(kept) + len(warnings[limits.WARNINGS :])
    return Alarms(schedule, tuple(warnings[: limits.WARNINGS]), kept, lost)


def _day(instant: datetime, schedule: Schedule) -> int:
    return wall_time(instant, schedule.zone).toordinal()


def _shifted(schedule: Schedule, first: datetime) -> Schedule | None:
    """Shifts each time of a schedule by as much as its first. Returns None if no rule can say that."""
    zone = schedule.zone
    if not schedule.rule:
        return replace(schedule, start=first if schedule.start.tzinfo else wall_time(first, zone))
    delay = wall_time(first, zone) - wall_time(schedule.first, zone)

    def shift(at: datetime) -> datetime:
        return localize(wall_time(at, zone) + delay, zone)

    whole = schedule.unskipped
    try:
        moved = (whole.ending_at(shift(whole.last)) if whole.last else whole).moved(wall_time(first, zone))
    except TimeError:
        return None
    if moved.upcoming(first, TIMES_CHECKED) != list(map(shift, whole.upcoming(whole.first, TIMES_CHECKED))):
        return None
    return replace(moved, skipped=frozenset(map(shift, schedule.skipped)))
