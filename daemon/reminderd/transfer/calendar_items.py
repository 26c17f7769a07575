"""Parsing iCalendar into its events and to-dos, and reading their properties other than times.

Each event and zone is parsed alone, so that an odd one costs no other.
"""

import html
import quopri
import re
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any

from icalendar import Alarm, Component, Todo
from icalendar.error import GloballyUniqueTZIDGuessed
from icalendar.timezone import tzp

from reminderd.text.language import Refusal
from reminderd.transfer.contents import Remark, details_of, digest
from reminderd.when.zones import known_zone

FAULTS = (ValueError, TypeError, AttributeError, LookupError, OSError, AssertionError, OverflowError)
BEGINNINGS = ("BEGIN:VEVENT", "BEGIN:VTODO", "BEGIN:VTIMEZONE")
MOST_NESTED = 100
UNNAMED = "Unnamed"

_PARSING = threading.Lock()

warnings.simplefilter("ignore", GloballyUniqueTZIDGuessed)  # As in /mozilla.org/20050126_1/Asia/Tokyo.
# Skips a bad line and keeps the rest, as the library already does for events.
Todo.ignore_exceptions = Alarm.ignore_exceptions = True

# An icalendar component. Its properties are typed as unions of every kind, which no check can narrow.
Item = Any

TIME_PROPERTIES = ("DTSTART", "DTEND", "DUE", "RECURRENCE-ID", "EXDATE", "RDATE")
MARKUP = re.compile(r"(?i)<(/?)(a|b|i|u|p|br|div|span|ul|ol|li|html-blob|strong|em)(?:[ /][^<>]{0,2000})?>")

MOST_MATCHED = 40  # Of a file's own zones, in one import. Each takes a moment.
# A zone is worked out by walking its rule from the start, which is quick only for about one change a year.
YEARLY_PART = re.compile(
    r"FREQ=YEARLY|(INTERVAL|COUNT|BYMONTH|BYHOUR|BYMINUTE|BYSECOND)=\d+|(UNTIL|WKST)=\w+"
    r"|BY(DAY|SETPOS)=[-+\w]+|BY(MONTH|YEAR)DAY=[-\d,]{1,40}|"
)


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


@lru_cache(maxsize=MOST_MATCHED)
def _zone(block: tuple[str, ...]) -> tuple[str, tzinfo] | None:
    """Reads a VTIMEZONE as its name and zone, or returns None.

    Its events are then skipped unless the name is known.
    """
    if _is_worth_reading(_value(block, "TZID"), block):
        with suppress(*FAULTS), _PARSING:
            try:
                zone: Item = Component.from_ical("\r\n".join(block).encode())
                return str(zone["TZID"]), zone.to_tz(lookup_tzid=False)
            finally:
                tzp.use_zoneinfo()  # The library remembers the zone, and would lend it to another file.
    return None


def _is_worth_reading(name: str, lines: Sequence[str]) -> bool:
    """Whether to use a file's own definition of a zone.

    For a name like Europe/Berlin, the zone database knows better.
    """
    rules = [line.upper().partition(":")[2].split(";") for line in lines if re.match("(?i)(R|EX)RULE", line)]
    return not ("/" in name and known_zone(name)) and all(map(_is_yearly, rules))


def _is_yearly(parts: list[str]) -> bool:
    is_endless_step = any(re.fullmatch(r"INTERVAL=0*", part) for part in parts)
    return "FREQ=YEARLY" in parts and all(map(YEARLY_PART.fullmatch, parts)) and not is_endless_step


def _place(item: Item, zones: dict[str, tzinfo], usual: str) -> None:
    """Puts each time in the zone that the file defines. Many feeds name their zone only once, at the top."""
    for source in (source for name in TIME_PROPERTIES for source in every(item, name)):
        with suppress(*FAULTS):  # A broken time is reported when it is read.
            if source.params.get("TZID") == UNNAMED and UNNAMED not in zones:
                del source.params["TZID"]
            if zone := zones.get(source.params.get("TZID")):
                _put_in(source, zone)
            elif known_zone(usual):
                source.params.setdefault("TZID", usual)


def _put_in(source: Item, zone: tzinfo) -> None:
    """Gives a zone to the times of a property. The library goes by the zone's name, where it knows that."""
    for value in getattr(source, "dts", [source]):
        if isinstance(value.dt, tuple):
            value.dt = (value.dt[0].replace(tzinfo=zone), value.dt[1])
        elif isinstance(value.dt, datetime):
            value.dt = value.dt.replace(tzinfo=zone)


def every(component: Item, name: str) -> list[Any]:
    """Returns a property's values, whether it is absent, given once or repeated."""
    found = component.get(name, [])
    return found if isinstance(found, list) else [found]


def title(item: Item) -> str:
    return _text(item, "SUMMARY") or _notes(item)


def details(item: Item) -> str:
    notes = _notes(item)
    return details_of(_text(item, "LOCATION"), "" if notes == title(item) else notes, _text(item, "URL"))


def is_cancelled(item: Item) -> bool:
    is_over = _text(item, "STATUS").upper() in ("CANCELLED", "COMPLETED") or "COMPLETED" in item
    return is_over or item["METHOD"] == "CANCEL"


def version(item: Item) -> tuple[int, str]:
    """Returns an item's sequence number, and when it was last written."""
    stamps = (value for name in ("LAST-MODIFIED", "DTSTAMP") for value in every(item, name))
    stamp = next((found[0] for value in stamps if (found := re.match(r"\d{8}T\d{6}", _written(value)))), "")
    sequence = _text(item, "SEQUENCE")
    return int(sequence) if re.fullmatch(r"[0-9]{1,18}", sequence) else 0, stamp


def is_later(series: Item, moved: Item) -> bool:
    """Whether a series was written after its moved time. Each has its own sequence, so stamps come first."""
    (sequence, stamp), (moved_sequence, moved_stamp) = version(series), version(moved)
    return (
        (stamp, sequence) > (moved_stamp, moved_sequence)
        if stamp and moved_stamp
        else sequence > moved_sequence
    )


def identity(item: Item) -> str:
    """Returns a digest that tells apart the items that share a UID, or have none."""
    names = ["RECURRENCE-ID"] if "RECURRENCE-ID" in item else ["SUMMARY", "DTSTART", "DUE", "RRULE"]
    return digest(value.to_ical() for name in names for value in every(item, name))


def written_times(item: Item) -> list[object]:
    """Returns an item's times and alarms as the file has them, whatever the user's zone."""
    names = (*TIME_PROPERTIES, "RRULE", "DURATION", "TRIGGER")
    values = ((name, value) for part in item.walk() for name in names for value in every(part, name))
    return [(name, _written(value), sorted(value.params.items())) for name, value in values]


def _written(value: Item) -> str:
    with suppress(ValueError, TypeError, AttributeError):
        written = value.to_ical()
        return str(written.decode() if isinstance(written, bytes) else written)
    return ""


def _notes(item: Item) -> str:
    """Returns an item's description as plain text. Google Calendar writes it in HTML."""
    notes = _text(item, "DESCRIPTION")
    return html.unescape(MARKUP.sub(_as_plain_text, notes)).strip() if MARKUP.search(notes) else notes


def _as_plain_text(tag: re.Match[str]) -> str:
    if link := re.search(r'(?i)href="([^"]+)"', tag[0]):
        return "" if tag.string.startswith(link[1], tag.end()) else f"{link[1]} "
    return "\n" if tag[2].lower() == "br" or (not tag[1] and tag[2].lower() in ("p", "li", "div")) else ""


def _text(item: Item, name: str) -> str:
    return next(filter(None, (_decoded(text).strip() for text in every(item, name))), "")


def _decoded(text: Item) -> str:
    if text.params.get("ENCODING") == "QUOTED-PRINTABLE":
        return quopri.decodestring(str(text).encode()).decode(errors="replace")
    return str(text)
