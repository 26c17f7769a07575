"""Importing iCalendar: each coming event or to-do becomes a reminder, and the rest is accounted for."""

import hashlib
import quopri
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from icalendar import Alarm, Calendar, Todo
from icalendar.error import GloballyUniqueTZIDGuessed
from icalendar.timezone import tzp

from reminderd.actions.creating import SetReminder
from reminderd.core.actor import Actor
from reminderd.store import steps, transfer
from reminderd.text.language import Refusal, Translator
from reminderd.transfer.calendar_times import Item, Times, every
from reminderd.when.errors import TimeError
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule
from reminderd.when.zones import known_zone

REASONS_SHOWN, TITLES_SHOWN, TITLE_LENGTH = 8, 3, 40
LONGEST_UID = 200
ZONE_RULE_PARTS = {"FREQ", "INTERVAL", "UNTIL", "COUNT", "WKST", "BYMONTH", "BYDAY", "BYMONTHDAY"}
TIME_PROPERTIES = ("DTSTART", "DTEND", "DUE", "RECURRENCE-ID", "EXDATE", "RDATE")

_PARSING = threading.Lock()

warnings.simplefilter("ignore", GloballyUniqueTZIDGuessed)  # As in /mozilla.org/20050126_1/Asia/Tokyo.
# As for events: a bad line spoils its own item, and not the file.
Todo.ignore_exceptions = Alarm.ignore_exceptions = True


@dataclass
class Report:
    added: int = 0
    known: int = 0  # Imported before.
    skipped: list[tuple[str, Exception]] = field(default_factory=list)  # Each title, and why.

    def describe(self, translator: Translator) -> str:
        lines = [translator.say("Reminders added from the calendar: {n}.", n=self.added)]
        if self.known:
            lines.append(translator.say("Imported before: {n}.", n=self.known))
        titles = defaultdict(list)
        for title, reason in self.skipped:
            titles[translator.explain(reason)].append(title)
        groups = sorted(titles.items(), key=lambda group: -len(group[1]))
        for why, names in groups[:REASONS_SHOWN]:
            examples = ", ".join(names[:TITLES_SHOWN]) + ", …" * (len(names) > TITLES_SHOWN)
            lines.append(
                translator.say("Skipped {n} ({titles}): {reason}", n=len(names), titles=examples, reason=why)
            )
        if rest := sum(len(names) for _, names in groups[REASONS_SHOWN:]):
            lines.append(translator.say("Skipped for other reasons: {n}.", n=rest))
        return "\n".join(lines)


def add_items(actor: Actor, items: list[Item]) -> Report:
    importer = _Importer(actor, Times(actor, {}), transfer.uids(actor.session, actor.chat.id), Report())
    moved = defaultdict(list)
    for item in items:
        if "RECURRENCE-ID" in item:
            moved[str(item.get("UID"))].append(item)
    series = {str(item.get("UID")): item for item in items if "RECURRENCE-ID" not in item}
    seen = set()
    for item in steps.changing(actor.session, items):
        uid, is_moved = str(item.get("UID")), "RECURRENCE-ID" in item
        with importer.skipping(item):
            # A moved time shares its series' UID, and some programs give every event the same, or none.
            identity = f"{uid[:LONGEST_UID]}/{_digest(item)}"
            if "UID" in item and not is_moved and uid not in seen and len(uid) <= LONGEST_UID:
                identity = uid
                seen.add(uid)
            if is_moved:
                importer.add(_completed(item, series.get(uid)), identity, [])
            else:
                importer.add(item, identity, moved[uid])
    return importer.report


@dataclass(frozen=True)
class _Importer:
    actor: Actor
    times: Times
    uids: set[str]
    report: Report

    @contextmanager
    def skipping(self, item: Item) -> Iterator[None]:
        """One bad item stops no other."""
        title = " ".join(_text(item).split())[:TITLE_LENGTH] or "?"
        try:
            yield
        except (Refusal, TimeError) as reason:
            self.report.skipped.append((title, reason))
        except (ValueError, TypeError, AttributeError, OverflowError):
            name = next((name for part in item.walk() for name, _ in part.errors if name), "DTSTART")
            self.report.skipped.append((title, Refusal("Its {name} cannot be read.", name=name[:40])))

    def add(self, item: Item, uid: str, moved: list[Item]) -> None:
        status = str(item.get("STATUS", "")).upper()
        if status in ("CANCELLED", "COMPLETED") or "COMPLETED" in item:
            raise Refusal("It was cancelled or completed.")
        if any(name is None for name, _ in item.errors):
            raise Refusal("One of its lines cannot be read.")
        schedule = self.times.schedule(item, moved)
        leads = self.times.warnings(item, schedule)
        extras = {
            f"{uid}/{at:%Y%m%dT%H%M%SZ}": Schedule(at, self.actor.zone)
            for at in self.times.extra_times(item, schedule)
        }
        coming = {key: each for key, each in ({uid: schedule} | extras).items() if each.after(self.actor.now)}
        if not coming:
            raise Refusal("It is in the past.")
        for key, each in coming.items():
            if key in self.uids:
                self.report.known += 1
            else:
                self._set(key, _text(item), each, leads)

    def _set(self, uid: str, text: str, schedule: Schedule, leads: list[timedelta]) -> None:
        SetReminder(text, Plan.of(schedule), warnings=tuple(leads), under_way=True, uid=uid).run(self.actor)
        self.uids.add(uid)
        self.report.added += 1


def read_items(data: bytes) -> list[Item]:
    """A large file takes seconds, so this is best done before the transaction, on any thread."""
    try:
        # A line may be folded in the middle of a character.
        text = re.sub(rb"\r?\n[ \t]", b"", data).decode("utf-8-sig")
    except UnicodeError:
        raise Refusal("That calendar is not UTF-8 text. Export it again, or save it as UTF-8.") from None
    text = "\r\n".join(filter(None, map(_tidied, re.split("[\r\n]", text))))
    try:
        # The library remembers each zone that a file defines, and would lend it to another file.
        with _PARSING:
            tzp.use_zoneinfo()
            calendars = Calendar.from_ical(text.encode(), multiple=True)
    except (ValueError, TypeError, AttributeError, LookupError, OSError, AssertionError) as error:
        raise Refusal("That calendar cannot be read ({cause}).", cause=str(error)[:100]) from None
    parts: list[Item] = [part for calendar in calendars for part in calendar.walk()]
    if not parts or not text.upper().endswith("END:VCALENDAR"):
        raise Refusal("That is not a whole calendar: it should run from BEGIN:VCALENDAR to END:VCALENDAR.")
    # A zone is worked out by walking its rule from the start, which only a yearly rule makes quick.
    rules = (rule for part in parts if part.name in ("STANDARD", "DAYLIGHT") for rule in every(part, "RRULE"))
    if any(rule.get("FREQ") != ["YEARLY"] or not ZONE_RULE_PARTS.issuperset(rule) for rule in rules):
        raise Refusal("That calendar defines a time zone whose clocks do not change yearly.")
    for calendar in calendars:
        _lend_zone(calendar)
    return [part for part in parts if part.name in ("VEVENT", "VTODO")]


def _tidied(line: str) -> str:
    """Spaces mean nothing in a time or a rule, and an empty one says nothing."""
    head, colon, value = line.rpartition(":")
    if head.partition(";")[0].upper() in (*TIME_PROPERTIES, "RRULE", "TRIGGER"):
        return head + colon + "".join(value.split()) if value.strip() else ""
    return line.rstrip()


def _lend_zone(calendar: Item) -> None:
    """Many feeds name their zone once, at the top, and leave it off each time."""
    if known_zone(zone := str(calendar.get("X-WR-TIMEZONE", ""))):
        for item in (*calendar.walk("VEVENT"), *calendar.walk("VTODO")):
            for source in (source for name in TIME_PROPERTIES for source in every(item, name)):
                source.params.setdefault("TZID", zone)


def _text(item: Item) -> str:
    texts = (_decoded(text).strip() for name in ("SUMMARY", "DESCRIPTION") for text in every(item, name))
    return next(filter(None, texts), "")


def _decoded(text: Item) -> str:
    if text.params.get("ENCODING") == "QUOTED-PRINTABLE":
        return quopri.decodestring(str(text).encode()).decode(errors="replace")
    return str(text)


def _completed(moved: Item, series: Item | None) -> Item:
    """A moved time is a one-off, which takes from its series the title and fate that it leaves out."""
    if "RANGE" in moved["RECURRENCE-ID"].params:
        raise Refusal("It repeats in a way that I cannot follow.")
    for name in ("RRULE", "RDATE", "EXDATE"):
        moved.pop(name, None)
    for name in ("SUMMARY", "STATUS"):
        if series and name in series:
            moved.setdefault(name, series[name])
    return moved


def _digest(item: Item) -> str:
    names = ["RECURRENCE-ID"] if "RECURRENCE-ID" in item else ["SUMMARY", "DTSTART", "DUE", "RRULE"]
    lines = (value.to_ical() for name in names for value in every(item, name))
    return hashlib.blake2b(repr(list(lines)).encode(), digest_size=16).hexdigest()
