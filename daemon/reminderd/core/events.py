"""What a verb says that it has done. Receipts, previews, notices and `jobs show` read only this.

An event is stored in the journal, beside the changes to the row that it is about.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, get_args

from reminderd.store import journal, reminders
from reminderd.store.journal import Emitted
from reminderd.store.tables import Link, Occurrence, Reminder, Row
from reminderd.store.transactions import Session, flush


class Happened(StrEnum):
    """The most important comes first. The values are stored, and are the words that `jobs show` prints."""

    SET = "set"
    REMOVED = "removed"
    CANCELLED = "cancelled"
    RESTORED = "restored"
    PAUSED = "paused"
    RESUMED = "resumed"
    MOVED = "moved"
    REPEAT_CHANGED = "repeat changed"
    REWORDED = "reworded"
    AMOUNT_CHANGED = "amount changed"
    SKIPS_CHANGED = "skips changed"
    NAGS_CHANGED = "nags changed"
    WARNINGS_CHANGED = "warnings changed"
    MEDICINE_CHANGED = "medicine changed"
    SHARING_CHANGED = "sharing changed"
    CHANGED = "changed"
    # To one occurrence:
    DONE = "marked done"
    LOGGED = "extra logged"
    UNLOGGED = "extra removed"
    SKIPPED = "skipped"
    SNOOZED = "snoozed"
    REOPENED = "reopened"
    CORRECTED = "corrected"
    VOIDED = "voided"  # A change has left it with no time. That is no answer, but its ring must show it.


# Within one turn, the second of each pair takes back the first.
CANCEL_OUT = {
    (Happened.SET, Happened.REMOVED),
    (Happened.REMOVED, Happened.SET),
    (Happened.REMOVED, Happened.RESTORED),
    (Happened.CANCELLED, Happened.RESTORED),
    (Happened.RESTORED, Happened.CANCELLED),
}


@dataclass(frozen=True)
class ReminderEvent:
    """One thing that happened to a reminder, or to one of its occurrences."""

    reminder_id: int
    what: Happened
    occurrence_id: int | None = None
    link_id: int | None = None  # Through which it was shared, or no longer is.
    old_zone: str | None = None
    has_new_end: bool = False
    removed: tuple[str, int] | None = None  # The text and the chat of one that no longer exists.


@dataclass
class ReminderChanged:
    """All that a turn did to one reminder."""

    reminder_id: int
    what: list[Happened] = field(default_factory=list)  # To the whole of it, the most important first.
    answers: dict[int, Happened] = field(default_factory=dict)  # By occurrence.
    outdated: list[int] = field(default_factory=list)  # Occurrences whose rings no longer show their state.
    link_ids: list[int] = field(default_factory=list)
    old_zone: str | None = None
    has_new_end: bool = False
    removed: tuple[str, int] | None = None


# Each of these is told as its row now stands. It holds only what is needed once that row has gone.


@dataclass(frozen=True)
class SettingChanged:
    column: str


@dataclass(frozen=True)
class HoldChanged:
    pass


@dataclass(frozen=True)
class TripChanged:
    trip_id: int
    zone: str


@dataclass(frozen=True)
class NoteChanged:
    note_id: int
    path: str
    is_new: bool = False


@dataclass(frozen=True)
class StockChanged:
    stock_id: int
    medicine_id: int
    was: float | None = field(default=None, compare=False)  # What was left before a count, refill or loss.


@dataclass(frozen=True)
class MedicineChanged:
    medicine_id: int


@dataclass(frozen=True)
class LinkChanged:
    link_id: int
    person_id: int
    carer_id: int

    @classmethod
    def of(cls, link: Link) -> "LinkChanged":
        return cls(link.id, link.person_id, link.carer_id)


@dataclass(frozen=True)
class TermsChanged:
    link_id: int


@dataclass(frozen=True)
class GlanceChanged:
    link_id: int


@dataclass(frozen=True)
class InvitationChanged:
    invitation_id: int


OtherEvent = (
    SettingChanged
    | HoldChanged
    | TripChanged
    | NoteChanged
    | StockChanged
    | MedicineChanged
    | LinkChanged
    | TermsChanged
    | GlanceChanged
    | InvitationChanged
)
Event = ReminderChanged | OtherEvent
_TYPES = {kind.__name__: kind for kind in (ReminderEvent, *get_args(OtherEvent))}


def emit(session: Session, row: Reminder | Occurrence, what: Happened, **details: Any) -> None:
    """Says what was done to a reminder or an occurrence. `details` are further fields of `ReminderEvent`."""
    flush(session)  # A new row gets its id.
    if isinstance(row, Occurrence):
        emit_about(session, row, ReminderEvent(row.reminder_id, what, row.id))
    else:
        emit_about(session, row, ReminderEvent(row.id, what, **details))


def emit_about(session: Session, row: Row, event: ReminderEvent | OtherEvent) -> None:
    _store(session, row.__tablename__, row.id, event)  # type: ignore[attr-defined]


def emit_opposite(session: Session, emitted: Emitted, was: tuple[str, int, str] | None) -> None:
    """Says that an earlier event is taken back. `was` has its reminder's old text, chat and zone."""
    event = _read(emitted)
    if isinstance(event, ReminderEvent):
        reminder = reminders.get(session, event.reminder_id)
        removed = was[:2] if was and reminder is None else None
        old_zone = was[2] if was and event.old_zone else None
        event = replace(event, what=_opposite(event.what, reminder), removed=removed, old_zone=old_zone)
    elif isinstance(event, StockChanged):
        event = replace(event, was=None)
    _store(session, emitted.table, emitted.row_id, event)


def of_turn(session: Session, turn_id: int | None, *, since_entry: int = 0) -> list[Event]:
    """Returns what a turn did, or with None the operator."""
    return summed_up(journal.emitted(session, turn_id, since_entry=since_entry))


def summed_up(emitted: Iterable[Emitted]) -> list[Event]:
    """Returns one event for each reminder that changed, after those for anything else."""
    others, by_reminder = list[Event](), defaultdict[int, list[ReminderEvent]](list)
    for event in map(_read, emitted):
        if isinstance(event, ReminderEvent):
            by_reminder[event.reminder_id].append(event)
        elif event not in others:
            others.append(event)
    return [*others, *filter(None, map(_sum, by_reminder.values()))]


def of_reminders(events: Sequence[Event]) -> list[ReminderChanged]:
    return [event for event in events if isinstance(event, ReminderChanged)]


def _sum(events: list[ReminderEvent]) -> ReminderChanged | None:
    total, whole = ReminderChanged(events[0].reminder_id), set[Happened]()
    for event in events:
        if event.occurrence_id:
            total.outdated.append(event.occurrence_id)
            total.answers |= {} if event.what is Happened.VOIDED else {event.occurrence_id: event.what}
        elif undone := {earlier for earlier in whole if (earlier, event.what) in CANCEL_OUT}:
            whole -= undone
        else:
            whole -= {Happened.PAUSED, Happened.RESUMED} if event.what is Happened.RESUMED else set()
            whole.add(event.what)
        total.link_ids += [event.link_id] if event.link_id else []
        total.old_zone, total.removed = total.old_zone or event.old_zone, event.removed
        total.has_new_end |= event.has_new_end
    if total.removed and Happened.REMOVED not in whole:
        return None  # It came and went.
    whole &= {Happened.SET, Happened.SHARING_CHANGED} if Happened.SET in whole else whole
    total.what = [what for what in Happened if what in whole] or ([] if total.answers else [Happened.CHANGED])
    return total


def _opposite(what: Happened, reminder: Reminder | None) -> Happened:
    match what:
        case Happened.SET | Happened.RESTORED:
            return Happened.CANCELLED if reminder else Happened.REMOVED
        case Happened.REMOVED:
            return Happened.SET
        case Happened.CANCELLED:
            return Happened.RESTORED
        case Happened.PAUSED | Happened.RESUMED:
            return Happened.PAUSED if reminder and reminder.is_paused else Happened.RESUMED
        case Happened.DONE | Happened.SKIPPED | Happened.SNOOZED:
            return Happened.REOPENED
        case Happened.REOPENED:
            return Happened.CORRECTED
        case Happened.LOGGED | Happened.UNLOGGED:
            return Happened.LOGGED if what is Happened.UNLOGGED else Happened.UNLOGGED
    return what


def _store(session: Session, table: str, row_id: int, event: ReminderEvent | OtherEvent) -> None:
    fields = {"type": type(event).__name__} | {k: v for k, v in vars(event).items() if v is not None}
    journal.emit(session, Emitted(table, row_id, getattr(event, "reminder_id", None), fields))


def _read(emitted: Emitted) -> ReminderEvent | OtherEvent:
    fields = dict(emitted.event)
    event: ReminderEvent | OtherEvent = _TYPES[fields.pop("type")](**fields)
    return replace(event, what=Happened(event.what)) if isinstance(event, ReminderEvent) else event
