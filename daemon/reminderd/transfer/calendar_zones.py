"""The time zones that a calendar file defines for itself."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from reminderd.transfer.calendar_items import Item
from reminderd.when.zones import OTHER_NAMES, known_zone

DAYS_COMPARED = 2 * 366
MOST_MATCHED = 40  # In one import. Each takes a moment.
# A zone is worked out by walking its rule from the start, which is quick only for about one change a year.
YEARLY_PART = re.compile(
    r"FREQ=YEARLY|(INTERVAL|COUNT|BYMONTH|BYHOUR|BYMINUTE|BYSECOND)=\d+|(UNTIL|WKST)=\w+"
    r"|BY(DAY|SETPOS)=[-+\w]+|BY(MONTH|YEAR)DAY=[-\d,]{1,40}|"
)


def is_worth_reading(name: str, lines: Sequence[str]) -> bool:
    """Whether to use a file's own definition of a zone.

    For a name like Europe/Berlin, the zone database knows better.
    """
    rules = [line.upper().partition(":")[2].split(";") for line in lines if re.match("(?i)(R|EX)RULE", line)]
    return not ("/" in name and known_zone(name)) and all(map(_is_yearly, rules))


def put_in(source: Item, zone: tzinfo) -> None:
    """Gives a zone to the times of a property. The library goes by the zone's name, where it knows that."""
    for value in getattr(source, "dts", [source]):
        if isinstance(value.dt, tuple):
            value.dt = (value.dt[0].replace(tzinfo=zone), value.dt[1])
        elif isinstance(value.dt, datetime):
            value.dt = value.dt.replace(tzinfo=zone)


def equivalent(defined: tzinfo, name: str, own: ZoneInfo, since: date) -> ZoneInfo | None:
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


def _is_yearly(parts: list[str]) -> bool:
    is_endless_step = any(re.fullmatch(r"INTERVAL=0*", part) for part in parts)
    return "FREQ=YEARLY" in parts and all(map(YEARLY_PART.fullmatch, parts)) and not is_endless_step
