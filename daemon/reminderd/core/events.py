"""What happened, read from the journal's row changes. Receipts, previews and `jobs show` use only this."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.store.tables import Cause, OccurrenceState


class Happened(StrEnum):
    """The values are the words that `jobs show` prints."""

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
    DONE = "marked done"
    SKIPPED = "skipped"
    SNOOZED = "snoozed"
    REOPENED = "reopened"
    CORRECTED = "corrected"


FIELDS = {
    Happened.MOVED: {"anchor", "timezone"},
    Happened.REPEAT_CHANGED: {"rule", "plan"},
    Happened.REWORDED: {"text"},
    Happened.AMOUNT_CHANGED: {"amounts"},
    Happened.SKIPS_CHANGED: {"skips"},
    Happened.NAGS_CHANGED: {"nag_seconds"},
    Happened.WARNINGS_CHANGED: {"warnings"},
    Happened.MEDICINE_CHANGED: {"medicine_id"},
}


@dataclass(frozen=True)
class Answered:
    """Something was done with one time of a reminder."""

    what: Happened
    occurrence_id: int


@dataclass(frozen=True)
class ReminderChanged:
    reminder_id: int
    what: list[Happened] = field(default_factory=list)  # To the whole reminder, the most important first.
    answers: list[Answered] = field(default_factory=list)
    outdated: list[int] = field(default_factory=list)  # Occurrences whose rings no longer show their state.
    old_zone: str | None = None
    old_times: Json = field(default_factory=dict)  # Its anchor, rule and plan, as far as they changed.
    removed: tuple[str, int] | None = None  # The text and the chat of one that no longer exists.
    shares: list[int] = field(default_factory=list)  # Those that were made or changed.
    unshared: list[int] = field(default_factory=list)  # The links through which it is no longer shared.


@dataclass(frozen=True)
class SettingChanged:
    column: str


@dataclass(frozen=True)
class HoldChanged:
    pass


@dataclass(frozen=True)
class TripChanged:
    trip_id: int
    old_zone: str | None  # Where it went, if it no longer exists.


@dataclass(frozen=True)
class NoteChanged:
    note_id: int
    old_path: str | None  # If it no longer exists.


@dataclass(frozen=True)
class StockChanged:
    stock_id: int
    medicine_id: int | None  # If it no longer exists.


@dataclass(frozen=True)
class MedicineChanged:
    medicine_id: int


@dataclass(frozen=True)
class LinkChanged:
    link_id: int
    old_pair: tuple[int, int] | None  # The person and the carer, if it no longer exists.


@dataclass(frozen=True)
class InvitationChanged:
    invitation_id: int


Event = (
    ReminderChanged
    | SettingChanged
    | HoldChanged
    | TripChanged
    | NoteChanged
    | StockChanged
    | MedicineChanged
    | LinkChanged
    | InvitationChanged
)


def events_of(changes: Sequence[Change]) -> list[Event]:
    """Returns one event for each reminder that changed, after those for anything else."""
    events: list[Event] = []
    by_reminder = defaultdict(list)
    for change in changes:
        before = change.before or {}
        if change.reminder_id:
            by_reminder[change.reminder_id].append(change)
        elif change.table == "users":
            events += map(SettingChanged, change.after or ())
        elif change.table == "notes":
            events.append(NoteChanged(change.row_id, before.get("path")))
        elif change.table == "trips":
            events.append(TripChanged(change.row_id, before.get("zone")))
        elif change.table == "stocks":
            events.append(StockChanged(change.row_id, before.get("medicine_id")))
        elif change.table == "medicines":
            events.append(MedicineChanged(change.row_id))
        elif change.table == "links":
            pair = None if change.after else (before["person_id"], before["carer_id"])
            events.append(LinkChanged(change.row_id, pair))
        elif change.table == "invitations":
            events.append(InvitationChanged(change.row_id))
        elif HoldChanged() not in events:
            events.append(HoldChanged())
    return [*events, *(_of_reminder(*group) for group in by_reminder.items())]


def of_reminders(events: Sequence[Event]) -> list[ReminderChanged]:
    return [event for event in events if isinstance(event, ReminderChanged)]


def _of_reminder(reminder_id: int, changes: list[Change]) -> ReminderChanged:
    own = next((change for change in changes if change.table == "reminders"), None)
    shares = [change for change in changes if change.table == "shares"]
    kept = {(change.after or {}).get("link_id") for change in shares}  # An edit shares it afresh.
    ended = [change.before["link_id"] for change in shares if change.before and change.after is None]
    unshared = [link_id for link_id in ended if link_id not in kept]
    if own and own.before and own.after is None:
        removed = (own.before["text"], own.before["chat_id"])
        return ReminderChanged(reminder_id, [Happened.REMOVED], removed=removed, unshared=unshared)
    rows = [change for change in changes if change.table == "occurrences"]
    answers = [Answered(answer, change.row_id) for change in rows if (answer := _answer(change))]
    what = list(_whole(own.before, own.after or {})) if own else []
    if any(
        answer.what in (Happened.DONE, Happened.REOPENED, Happened.CORRECTED) for answer in answers
    ) and what == [Happened.MOVED]:
        what = []  # A repeat that counts from Done has only followed the answer.
    what += [Happened.SHARING_CHANGED] if shares else []
    outdated = [
        change.row_id
        for change in rows
        if change.before
        and change.after
        and (
            _answer(change)
            or change.after.get("cause") == Cause.MOVED
            or change.before.get("state") == OccurrenceState.SKIPPED
        )
    ]
    before = (own.before or {}) if own else {}
    return ReminderChanged(
        reminder_id,
        what or ([] if answers else [Happened.CHANGED]),
        answers,
        outdated,
        before.get("timezone"),
        {name: before[name] for name in ("anchor", "rule", "plan") if name in before},
        shares=[change.row_id for change in shares if change.after],
        unshared=unshared,
    )


def _whole(before: Json | None, after: Json) -> Iterator[Happened]:
    if before is None:
        yield Happened.SET
        return
    if "cancelled_at" in after:
        yield Happened.CANCELLED if after["cancelled_at"] else Happened.RESTORED
    if after.keys() & {"paused_by", "paused_until"}:
        yield Happened.PAUSED if after.get("paused_by", True) else Happened.RESUMED
    yield from (what for what, names in FIELDS.items() if after.keys() & names)


def _answer(change: Change) -> Happened | None:
    """Returns what the user did with an occurrence.

    None for a row that only followed from something else, such as a time that a pause passed over.
    """
    before, after = change.before or {}, change.after or {}
    if "state" not in after and after.keys() & {"taken_at", "taken_amount"}:
        return Happened.CORRECTED
    if (
        not (after.get("answered_at") or before.get("answered_at"))
        and before.get("state") != OccurrenceState.DONE
    ):
        return None
    if not after:
        return None  # A skip was taken back, and the time is part of its series again.
    match after.get("state", OccurrenceState.WAITING):
        case OccurrenceState.DONE:
            return Happened.DONE
        case OccurrenceState.SKIPPED:
            return Happened.SKIPPED
        case OccurrenceState.WAITING if after.get("answered_at"):
            return Happened.SNOOZED
    return Happened.REOPENED
