"""Reading a calendar: each event or to-do becomes entries, or is accounted for."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from icalendar import vText

from reminderd.store.shapes import EventCopy
from reminderd.text.language import Refusal
from reminderd.transfer import calendar_items as items
from reminderd.transfer.calendar_items import Item, read_items
from reminderd.transfer.calendar_times import Times, read_alarms
from reminderd.transfer.contents import Contents, Entry, Remark, digest
from reminderd.when.errors import TimeError
from reminderd.when.grammar.results import Context
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule

LONGEST_UID = 200
ANSWERS = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")  # A guest's copy does not change the event.


def read_calendars(files: list[bytes], context: Context) -> Contents:
    """Reads calendar files.

    A large one takes seconds, so this is done before the transaction, on any thread.
    """
    reader, by_uid = _CalendarReader(Times(context, {}), Contents()), defaultdict(list)
    for data in files:
        found, unreadable = read_items(data)
        reader.contents.skipped += unreadable
        for item in found:
            by_uid[str(item.get("UID"))].append(item)
    for uid, same_uid in by_uid.items():
        reader.read_same_uid(uid, same_uid)
    return reader.contents


@dataclass(frozen=True)
class _CalendarReader:
    times: Times
    contents: Contents

    def read_same_uid(self, uid: str, same_uid: list[Item]) -> None:
        """Reads the items that share a UID.

        They are a series and its moved times, or events whose program reuses one UID.
        """
        events = [item for item in same_uid if "RECURRENCE-ID" not in item]
        events = self._newest(events) if "UID" in same_uid[0] else events
        by_time = defaultdict(list)
        for item in (item for item in same_uid if "RECURRENCE-ID" in item):
            with self._skipping(item):
                by_time[items.identity(item)].append(item)
        moved = [self._newest(copies)[-1] for copies in by_time.values()]
        is_named = "UID" in same_uid[0] and len(events) <= 1
        key = uid if len(uid) <= LONGEST_UID else f"{uid[:LONGEST_UID]}/{digest([uid])}"
        stamp = max(items.version(item)[1] for item in same_uid)
        for item in events:
            with self._skipping(item):
                copy = _copy(item, moved) | {"stamp": stamp} if is_named else None
                self._read(item, key if is_named else _part_key(uid, item), copy, moved)
        for item in moved:
            with self._skipping(item):
                series = events[0] if events else None
                _fill_from_series(item, series)
                if series and items.is_later(series, item) and self.times.was_deleted(item, series):
                    item["STATUS"] = vText("CANCELLED")
                copy = _copy(item, []) | {"series": key}
                self._read(item, _part_key(uid, item), copy, [], is_alone=series is None)

    def _newest(self, copies: list[Item]) -> list[Item]:
        """Leaves out each copy with a lower sequence than another, or the same title and an older stamp."""
        sequence = max((items.version(item)[0] for item in copies), default=0)
        latest = dict(sorted((items.title(item), items.version(item)) for item in copies))
        newest = {}
        for item in copies:
            if (version := items.version(item)) == latest[items.title(item)] and version[0] == sequence:
                newest[repr([items.title(item), items.written_times(item)])] = item
            else:
                self.contents.skipped.append(Remark(items.title(item), Refusal("The file has a newer copy.")))
        return list(newest.values())

    @contextmanager
    def _skipping(self, item: Item) -> Iterator[None]:
        try:
            yield
        except (Refusal, TimeError) as reason:
            self.contents.skipped.append(Remark(items.title(item), reason))
        except (ValueError, TypeError, AttributeError, OverflowError):
            name = next((name for name, _ in item.errors if name), "DTSTART")
            why = Refusal("Its {name} cannot be read.", name=name[:40])
            self.contents.skipped.append(Remark(items.title(item), why))

    def _read(
        self, item: Item, uid: str, copy: EventCopy | None, moved: list[Item], is_alone: bool = False
    ) -> None:
        copy = None if item["METHOD"] in ANSWERS else copy
        entry = Entry(uid, items.title(item), None, details=items.details(item), copy=copy)
        if is_alone:
            entry = replace(entry, instead_of=Plan.of(self.times.replaced(item)))
        if items.is_cancelled(item):
            self.contents.entries.append(replace(entry, is_cancelled=True))
            return
        if any(name is None for name, _ in item.errors):
            raise Refusal("One of its lines cannot be read.")
        alarms = read_alarms(self.times, item, self.times.schedule(item, moved))
        entry = replace(entry, warnings=alarms.warnings)
        part = replace(entry, copy=copy and copy | {"series": copy.get("series", uid)}, instead_of=None)
        extra_times = self.times.extra_times(item, alarms.schedule)
        extras = {f"{at:%Y%m%dT%H%M%SZ}": Schedule(at, self.times.context.zone) for at in extra_times}
        whole = [
            replace(entry, plan=self._coming(alarms.schedule)),
            *(replace(part, uid=f"{uid}/{at}", plan=self._coming(extra)) for at, extra in extras.items()),
            *(
                replace(part, uid=f"{uid}/alarm-{number}", plan=self._coming(later), warnings=())
                for number, later in enumerate(alarms.later, 1)
            ),
        ]
        self.contents.entries += [whole[0], *(entry for entry in whole[1:] if entry.plan)]
        if alarms.lost and any(entry.plan for entry in whole):
            why = Refusal("An alarm of it cannot be read or kept, so I left that alarm out.")
            self.contents.remarks.append(Remark(entry.text, why))

    def _coming(self, schedule: Schedule) -> Plan | None:
        return Plan.of(schedule) if schedule.after(self.times.context.now) else None


def _part_key(uid: str, item: Item) -> str:
    return f"{uid[:LONGEST_UID]}/{items.identity(item)}"


def _copy(item: Item, moved: list[Item]) -> EventCopy:
    sequence, stamp = items.version(item)
    said = [items.title(item), items.details(item), items.is_cancelled(item), *items.written_times(item)]
    return {
        "digest": digest([*said, *sorted(map(items.identity, moved))]),
        "sequence": sequence,
        "stamp": stamp,
    }


def _fill_from_series(moved: Item, series: Item | None) -> None:
    """Makes a moved time a one-off, with its series' text and status wherever it has none."""
    if "RANGE" in moved["RECURRENCE-ID"].params:
        raise Refusal("It repeats in a way that I cannot follow.")
    for name in ("RRULE", "RDATE", "EXDATE"):
        moved.pop(name, None)
    for name in ("SUMMARY", "STATUS", "LOCATION", "DESCRIPTION", "URL"):
        if series and name in series:
            moved.setdefault(name, series[name])
    if series and str(series.get("STATUS")).upper() == "CANCELLED":
        moved["STATUS"] = series["STATUS"]
