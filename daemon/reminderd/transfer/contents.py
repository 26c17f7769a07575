"""What a calendar or a spreadsheet holds, before it is compared with what is stored."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from reminderd.medicines.given import GivenMedicine
from reminderd.store.shapes import EventCopy
from reminderd.text.language import Refusal
from reminderd.when.plan import Plan

DETAILS_LENGTH = 2_000
PLACE_LENGTH, LINK_LENGTH = 300, 700


class NotImportable(Refusal):
    """The file is of another kind, rather than one with a fault."""


class TwoWayDate(Refusal):
    """Nothing in a spreadsheet tells whether its days or its months come first. Each door says what to do."""


class Remark(NamedTuple):
    title: str
    reason: Exception
    line: int | None = None


class Start(Enum):
    """Where an entry's first day comes from."""

    GIVEN = auto()
    TODAY = auto()  # The file gives none, and it matters little, as for "every 3 days".
    UNKNOWN = auto()  # The file gives none, and the day is the point, as for "every year".


@dataclass(frozen=True)
class Entry:
    """An event, a to-do or a row."""

    uid: str
    text: str
    plan: Plan | None  # None if nothing of it is to come.
    is_cancelled: bool = False
    warnings: tuple[timedelta, ...] = ()
    details: str = ""
    is_paused: bool = False
    copy: EventCopy | None = None  # None if no later copy of it could be recognised.
    instead_of: Plan | None = None  # The time that it moves, of a series that the file does not hold.
    start: Start = Start.GIVEN
    has_own_times: bool = True  # False if it says only how often, so that its times of day were chosen.
    medicine: GivenMedicine | None = None  # Left out, it is read from the text.
    is_as_needed: bool = False  # Then it never rings, and its plan only holds the time of the import.

    @property
    def series(self) -> str | None:
        return self.copy.get("series") if self.copy else None


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)  # About entries that were read all the same.

    def extend(self, other: "Contents") -> None:
        self.entries += other.entries
        self.skipped += other.skipped
        self.remarks += other.remarks


def details_of(place: str, notes: str, link: str) -> str:
    """Joins a place, notes and a link into the lines that ring below a reminder's text.

    Long notes are cut.
    """
    first = place and f"📍 {_cut(place, PLACE_LENGTH)}"
    last = "" if link in place else f"🔗 {_cut(link, LINK_LENGTH)}"
    notes = _cut(notes, DETAILS_LENGTH - len(first) - len(last))
    return "\n".join(filter(None, [first, notes, "" if link in notes else last])).replace("\0", "")


def digest(values: Iterable[object]) -> str:
    return hashlib.blake2b(repr(list(values)).encode(), digest_size=16).hexdigest()


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
