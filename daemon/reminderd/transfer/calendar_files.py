"""Parsing iCalendar. Each event and zone is parsed alone, so that an odd one costs no other."""

import re
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo
from functools import lru_cache

from icalendar import Alarm, Component, Todo
from icalendar.error import GloballyUniqueTZIDGuessed
from icalendar.timezone import tzp

from reminderd.text.language import Refusal
from reminderd.transfer import calendar_zones
from reminderd.transfer.calendar_items import TIME_PROPERTIES, Item, every
from reminderd.transfer.contents import Remark
from reminderd.when.zones import known_zone

FAULTS = (ValueError, TypeError, AttributeError, LookupError, OSError, AssertionError, OverflowError)
BEGINNINGS = ("BEGIN:VEVENT", "BEGIN:VTODO", "BEGIN:VTIMEZONE")
MOST_NESTED = 100
UNNAMED = "Unnamed"

_PARSING = threading.Lock()

warnings.simplefilter("ignore", GloballyUniqueTZIDGuessed)  # As in /mozilla.org/20050126_1/Asia/Tokyo.
# Skips a bad line and keeps the rest, as the library already does for events.
Todo.ignore_exceptions = Alarm.ignore_exceptions = True


def read_items(data: bytes) -> tuple[list[Item], list[Remark]]:
    """Returns the events and to-dos, and those that cannot be parsed. Each item has its calendar's METHOD."""
    try:
        # A line may be folded in the middle of a character.
        text = re.sub(rb"\r?\n[ \t]", b"", data).decode("utf-8-sig")
    except UnicodeError:
        raise Refusal("That calendar is not UTF-8 text. Export it again, or save it as UTF-8.") from None
    items, unreadable = [], []
    for lines in _calendars(list(filter(None, map(_tidied, re.split("[\r\n]", text))))):
        heading, *blocks = _blocks(lines)
        defined = (tuple(block) for block in blocks if block[0].upper() == "BEGIN:VTIMEZONE")
        zones = dict(filter(None, map(_zone, defined)))
        for block in (block for block in blocks if block[0].upper() != "BEGIN:VTIMEZONE"):
            try:
                item = _parsed(block)
            except FAULTS:
                unreadable.append(
                    Remark(_value(block, "SUMMARY"), Refusal("One of its lines cannot be read."))
                )
                continue
            item["METHOD"] = _value(heading, "METHOD").upper()
            _place(item, zones, _value(heading, "X-WR-TIMEZONE"))
            items.append(item)
    return items, unreadable


def _tidied(line: str) -> str:
    """Removes the spaces in a time or a rule, and returns "" for one that has no value."""
    head, colon, value = line.rpartition(":")
    if head.partition(";")[0].upper() in (*TIME_PROPERTIES, "RRULE", "TRIGGER"):
        head = re.sub(r'(?i);TZID=(?:"")?(?=;|$)', f";TZID={UNNAMED}", head)
        return head + colon + "".join(value.split()) if value.strip() else ""
    return f"TZID:{UNNAMED}" if line.strip().upper() == "TZID:" else line.strip()


def _calendars(lines: list[str]) -> list[list[str]]:
    """Returns the lines within each calendar.

    One that is cut off may have lost events, so the file is refused.
    """
    begins = [
        number for number, line in enumerate(lines) if line.upper().lstrip("\ufeff") == "BEGIN:VCALENDAR"
    ]
    ends = [number for number, line in enumerate(lines) if line.upper() == "END:VCALENDAR"]
    if not begins or len(begins) != len(ends) or any(map(int.__gt__, begins, ends)):
        raise Refusal("That is not a whole calendar: it should run from BEGIN:VCALENDAR to END:VCALENDAR.")
    return [
        lines[max(begin, before) + 1 : end]
        for begin, end, before in zip(begins, ends, [0, *ends], strict=False)
    ]


def _blocks(lines: list[str]) -> list[list[str]]:
    """Returns the calendar's own lines, and then those of each event, to-do and zone."""
    blocks: list[list[str]] = [[]]
    current = blocks[0]
    for line in lines:
        if line.upper() in BEGINNINGS:
            blocks.append(current := [])
        current.append(line)
        if line.upper().replace("END:", "BEGIN:", 1) in BEGINNINGS and len(current) > 1:
            current = blocks[0]
    return blocks


def _value(lines: Sequence[str], name: str) -> str:
    pairs = (line.partition(":") for line in lines)
    return next((value.strip() for head, _, value in pairs if head.partition(";")[0].upper() == name), "")


def _parsed(block: list[str]) -> Item:
    if sum(line.upper().startswith("BEGIN:") for line in block) > MOST_NESTED:
        raise ValueError("too many parts")
    with _PARSING:
        return Component.from_ical("\r\n".join(block).encode())


@lru_cache(maxsize=calendar_zones.MOST_MATCHED)
def _zone(block: tuple[str, ...]) -> tuple[str, tzinfo] | None:
    """Reads a VTIMEZONE as its name and zone, or returns None.

    Its events are then skipped unless the name is known.
    """
    if calendar_zones.is_worth_reading(_value(block, "TZID"), block):
        with suppress(*FAULTS), _PARSING:
            try:
                zone: Item = Component.from_ical("\r\n".join(block).encode())
                return str(zone["TZID"]), zone.to_tz(lookup_tzid=False)
            finally:
                tzp.use_zoneinfo()  # The library remembers the zone, and would lend it to another file.
    return None


def _place(item: Item, zones: dict[str, tzinfo], usual: str) -> None:
    """Puts each time in the zone that the file defines. Many feeds name their zone only once, at the top."""
    for source in (source for name in TIME_PROPERTIES for source in every(item, name)):
        with suppress(*FAULTS):  # A broken time is reported when it is read.
            if source.params.get("TZID") == UNNAMED and UNNAMED not in zones:
                del source.params["TZID"]
            if zone := zones.get(source.params.get("TZID")):
                calendar_zones.put_in(source, zone)
            elif known_zone(usual):
                source.params.setdefault("TZID", usual)
