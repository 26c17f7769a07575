"""Reading the times of a calendar's event or to-do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from reminderd.core import limits, timing
from reminderd.core.actor import Actor
from reminderd.text.language import Refusal
from reminderd.when.instants import localize, wall_time
from reminderd.when.schedule import Schedule
from reminderd.when.zones import known_zone

# An icalendar component. Its properties are typed as unions of every kind, which no check can narrow.
Item = Any

NO_YEAR = 1604  # Apple's, for a birthday whose year is not known.


def every(component: Item, name: str) -> list[Any]:
    """A property's values, whether it is absent, given once or repeated."""
    found = component.get(name, [])
    return found if isinstance(found, list) else [found]


@dataclass(frozen=True)
class Times:
    """Floating times are on the user's clock, and a day alone rings at their default time."""

    actor: Actor
    equivalents: dict[int, ZoneInfo | None]  # For the zones that the file defines itself.

    def schedule(self, item: Item, moved: list[Item]) -> Schedule:
        rules = every(item, "RRULE")
        if (
            len(rules) > 1
            or "EXRULE" in item
            or any("RANGE" in each["RECURRENCE-ID"].params for each in moved)
        ):
            raise Refusal("It repeats in a way that I cannot follow.")
        if any(name == "RRULE" for name, _ in item.errors):
            raise Refusal("Its {name} cannot be read.", name="RRULE")
        source = _start(item)
        start = self._placed(self._meant(source.dt, item), source, self.actor.context.times.day)
        if rules and start.year == NO_YEAR:
            start = start.replace(year=2004)
        zone = self._zone(start, needed=bool(rules))
        named = start.tzinfo is not None
        # A series is kept as wall time, so that it follows its zone's clock changes.
        first = start.replace(tzinfo=None) if rules or not start.tzinfo else start.astimezone(UTC)
        rule = rules[0].to_ical().decode() if rules else None
        schedule = Schedule.checked(first, zone, rule, zone_named=named)
        gone = [
            *_listed(item, "EXDATE"),
            *((each["RECURRENCE-ID"].dt, each["RECURRENCE-ID"]) for each in moved),
        ]
        skipped = (
            at for value, source in gone for at in self._instants(self._meant(value, item), source, schedule)
        )
        return replace(schedule, skipped=frozenset(skipped))

    def extra_times(self, item: Item, schedule: Schedule) -> list[datetime]:
        """Those of RDATE that the schedule does not already have."""
        clock = wall_time(schedule.start, schedule.zone).time()
        times = {localize(self._placed(*each, clock), schedule.zone) for each in _listed(item, "RDATE")}
        return sorted(at for at in times - schedule.skipped if schedule.after(at - timing.SECOND) != at)

    def warnings(self, item: Item, schedule: Schedule) -> list[timedelta]:
        """The alarms that come before it rings, nearest first."""
        leads = set()
        for alarm in item.walk("VALARM"):
            if "TRIGGER" not in alarm or alarm.get("ACTION") == "NONE":
                continue
            trigger = alarm["TRIGGER"].dt
            base = self._edge(item, alarm["TRIGGER"].params.get("RELATED", "START").upper())
            at = localize(base, schedule.zone) + trigger if isinstance(trigger, timedelta) else trigger
            leads.add(schedule.first - localize(at, schedule.zone))
        return sorted(lead for lead in leads if timing.SECOND <= lead <= limits.WARNING_LEAD)[
            : limits.WARNINGS
        ]

    def _edge(self, item: Item, related: str) -> datetime:
        """What an alarm counts from. For a whole day that is midnight."""
        names = ("DTEND", "DUE") if related == "END" else ("DTSTART",)
        source = next((item[name] for name in names if name in item), None)
        length = (
            item["DURATION"].dt if related == "END" and not source and "DURATION" in item else timedelta()
        )
        source = source or _start(item)
        return self._placed(source.dt, source, time()) + length

    def _meant(self, value: date, item: Item) -> date:
        """Outlook writes a whole day as its midnight, and others do so for a whole day's exceptions."""
        is_timed = isinstance(_start(item).dt, datetime) and item.get("X-MICROSOFT-CDO-ALLDAYEVENT") != "TRUE"
        if is_timed or not isinstance(value, datetime):
            return value
        is_elsewhere = value.tzinfo and value.time() != time()  # Midnight, written in UTC.
        return (value.astimezone(self.actor.zone) if is_elsewhere else value).date()

    def _placed(self, value: date, source: Any, clock: time) -> datetime:
        if not isinstance(value, datetime):
            return datetime.combine(value, clock)
        if value.tzinfo or not (name := source.params.get("TZID")):
            return value
        if (zone := known_zone(name)) is None:
            raise Refusal("Its time zone, {name}, is unknown.", name=name[:40])
        return value.replace(tzinfo=zone)

    def _instants(self, value: date, source: Any, schedule: Schedule) -> list[datetime]:
        """A day alone stands for each of the schedule's times on that day."""
        start = localize(self._placed(value, source, time()), schedule.zone)
        if isinstance(value, datetime):
            return [start]
        end = localize(datetime.combine(value, time.max), schedule.zone)
        return schedule.upcoming(start, schedule.count_between(start - timing.SECOND, end))

    def _zone(self, start: datetime, *, needed: bool) -> ZoneInfo:
        if start.tzinfo is None or not needed:
            return self.actor.zone
        if isinstance(start.tzinfo, ZoneInfo):
            return start.tzinfo
        if id(start.tzinfo) not in self.equivalents:
            self.equivalents[id(start.tzinfo)] = self._equivalent(start.tzinfo)
        if (zone := self.equivalents[id(start.tzinfo)]) is None:
            raise Refusal("Its time zone matches none that I know.")
        return zone

    def _equivalent(self, defined: tzinfo) -> ZoneInfo | None:
        """A real zone with the same offsets for the coming year, the user's own if possible."""
        today = datetime.combine(self.actor.now.date(), time(12))
        offsets = {(day := today + timedelta(days=n)): defined.utcoffset(day) for n in range(366)}
        for name in (self.actor.zone.key, *sorted(available_timezones())):
            if all(ZoneInfo(name).utcoffset(day) == offset for day, offset in offsets.items()):
                return ZoneInfo(name)
        return None


def _start(item: Item) -> Any:
    """A to-do rings when it is due. Its rule, though, counts from its start."""
    for name in ("DTSTART", "DUE") if "RRULE" in item else ("DUE", "DTSTART", "RECURRENCE-ID"):
        if name in item:
            return item[name]
    for alarm in item.walk("VALARM"):
        if "TRIGGER" in alarm and isinstance(alarm["TRIGGER"].dt, datetime):
            return alarm["TRIGGER"]
    raise Refusal("It has no date.")


def _listed(item: Item, name: str) -> Iterator[tuple[date, Any]]:
    """Each date of EXDATE or RDATE, with the property that holds it. A period counts as its start."""
    for source in every(item, name):
        for each in source.dts:
            yield each.dt[0] if isinstance(each.dt, tuple) else each.dt, source
