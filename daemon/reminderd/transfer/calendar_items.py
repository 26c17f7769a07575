"""Reading the properties of a calendar's event or to-do, other than its times."""

import html
import quopri
import re
from contextlib import suppress
from typing import Any

from reminderd.transfer.contents import details_of, digest

# An icalendar component. Its properties are typed as unions of every kind, which no check can narrow.
Item = Any

TIME_PROPERTIES = ("DTSTART", "DTEND", "DUE", "RECURRENCE-ID", "EXDATE", "RDATE")
MARKUP = re.compile(r"(?i)<(/?)(a|b|i|u|p|br|div|span|ul|ol|li|html-blob|strong|em)(?:[ /][^<>]{0,2000})?>")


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
