"""What has happened to a reminder's doses, as far as its plan needs to know."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from reminderd.when.instants import GRACE


class Fate(Enum):
    WAITING = auto()  # To ring, or to ring again after a snooze.
    OPEN = auto()  # It was fired, and has no answer.
    MISSED = auto()  # The next came first.
    TAKEN = auto()
    SKIPPED = auto()  # By someone's answer.
    PASSED_OVER = auto()  # By a pause, a skipped stretch or a change.


@dataclass(frozen=True)
class DoseEntry:
    """One dose on record. It has come, or was taken, skipped or moved ahead of its time."""

    id: int
    serial: int | None  # None if no dose of the plan stands for it.
    due: datetime
    fate: Fate
    number: int | None = None
    amount: str | None = None
    rings_at: datetime | None = None  # While it is waiting.
    rang_at: datetime | None = None
    taken_at: datetime | None = None
    answered_at: datetime | None = None

    @property
    def is_history(self) -> bool:
        """Whether it was taken or has rung, so that its time and amount must stay as they are."""
        return self.fate is Fate.TAKEN or self.rang_at is not None


@dataclass(frozen=True)
class Record:
    """How far a reminder has got. Only the passing of time moves `last_serial` on: no change does."""

    last_serial: int  # The serial of the last dose whose time has come.
    last_slot: datetime  # The time that its plan gave that dose.
    ahead: frozenset[int] = frozenset()  # The later serials that have an entry already.
    # Oldest first: the latest few, all that are unfinished or ahead, and a course's skipped ones.
    # `owed` does without them, so that firing need not load them.
    entries: tuple[DoseEntry, ...] = ()

    def with_entries(self, entries: list[DoseEntry]) -> "Record":
        ahead = frozenset(
            entry.serial for entry in entries if entry.serial and entry.serial > self.last_serial
        )
        return replace(self, entries=tuple(entries), ahead=ahead)

    def changing(self, entry: DoseEntry) -> "Record":
        """Returns the record with an entry in place of the one that has its id."""
        return self.with_entries([entry if each.id == entry.id else each for each in self.entries])

    def has_come(self, entry: DoseEntry) -> bool:
        return entry.serial <= self.last_serial if entry.serial else entry.due <= self.last_slot

    @property
    def unanswered(self) -> DoseEntry | None:
        """The latest dose that has come and can still be answered in time."""
        live = (entry for entry in reversed(self.entries) if entry.fate in (Fate.WAITING, Fate.OPEN))
        return next(filter(self.has_come, live), None)

    def last_taken(self, now: datetime) -> datetime | None:
        return _latest([entry.taken_at for entry in self.entries], now)

    def last_answered(self, now: datetime) -> datetime | None:
        """Returns when the last dose was taken, or was due if it was skipped."""
        skipped = [entry.due for entry in self.entries if entry.fate is Fate.SKIPPED]
        return _latest([self.last_taken(now), *skipped], now)

    def last_asked(self, now: datetime) -> datetime | None:
        """Returns when a dose last rang. One that is snoozed or about to ring is still being asked for."""
        times = []
        for entry in self.entries:
            if entry.due > now:
                times.append(entry.rang_at)
            elif entry.rings_at:
                times.append(max(entry.due, min(entry.rings_at, now)))
            elif entry.rang_at:
                times.append(min(entry.rang_at, now))
        return _latest(times, now)

    def last_dose(self, now: datetime) -> datetime | None:
        """Returns when the last dose was answered or asked for, since one with no answer may be taken."""
        return _latest([self.last_answered(now), self.last_asked(now)], now)


def _latest(times: list[datetime | None], now: datetime) -> datetime | None:
    """Returns the latest time up to now.

    One that lies ahead was recorded under a wrong clock, or is a skip that is still to come. But a message
    is dated in whole seconds by Telegram's clock, so a press just before it can seem to come just after.
    """
    return max((min(time, now) for time in times if time and time <= now + GRACE), default=None)
