"""The journal of what each turn changed. It listens to the session's flushes, so it misses nothing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, delete, event, func, insert, inspect, select
from sqlalchemy.orm import Session

from reminderd.store import notes, watches
from reminderd.store.shapes import Json
from reminderd.store.tables import (
    Chat,
    Hold,
    Instant,
    Invitation,
    JournalEntry,
    Link,
    Medicine,
    Note,
    Occurrence,
    OldVersion,
    Reminder,
    Row,
    Share,
    Stock,
    Trip,
    User,
)

# The tables whose changes are recorded, each with the columns that are not.
NOT_RECORDED: dict[type[Row], tuple[str, ...]] = {
    Reminder: ("id", "ahead", "status", "due_at", "wake_at"),
    Stock: ("id", "warned", "wake_at"),
    Share: ("id", "watched", "wake_at"),
    Link: ("id", "is_carer_away", "glanced_on", "wake_at"),
    User: ("id", "erased_at"),
    Chat: ("id", "lost_at"),
    **dict.fromkeys((OldVersion, Occurrence, Note, Hold, Trip, Medicine, Invitation), ("id",)),
}
TABLES = {table.__tablename__: table for table in NOT_RECORDED}

IS_CHANGE = JournalEntry.before.is_not(None) | JournalEntry.after.is_not(None)

# These run for every message, and take longer to build than to run.
_INSERT = insert(JournalEntry)
_LAST_ENTRY = select(func.max(JournalEntry.id))
_SINCE = select(JournalEntry.__table__).where(JournalEntry.id > bindparam("after")).order_by(JournalEntry.id)
_CHANGES = _SINCE.where(IS_CHANGE)
_EVENTS = _SINCE.where(JournalEntry.event.is_not(None)).with_only_columns(
    *JournalEntry.__table__.c["table_name", "row_id", "reminder_id", "event"]
)


@dataclass(frozen=True)
class Change:
    """The fields of one row that changed, as JSON. No `before` is an insert, no `after` a delete."""

    table: str
    row_id: int
    reminder_id: int | None
    before: Json | None
    after: Json | None

    def inverse(self) -> "Change":
        return replace(self, before=self.after, after=self.before)


class Emitted(NamedTuple):
    """An event as JSON, with the row that it is about."""

    table: str
    row_id: int
    reminder_id: int | None
    event: Json


def record(session: Session, turn_id: int | None, now: datetime) -> None:
    """Journals the rest of this transaction."""
    session.flush()
    session.info["journal"] = {"turn_id": turn_id, "at": now}


@contextmanager
def unrecorded(session: Session) -> Iterator[None]:
    session.flush()
    stamp = session.info.pop("journal", None)
    try:
        yield
        session.flush()
    finally:
        session.info.update({"journal": stamp} if stamp else {})


def emit(session: Session, emitted: Emitted) -> None:
    if stamp := session.info.get("journal"):
        entry = dict(zip(("table_name", "row_id", "reminder_id", "event"), emitted, strict=True))
        session.connection().execute(_INSERT, stamp | entry)


def changes(session: Session, turn_id: int | None, *, since_entry: int = 0) -> list[Change]:
    """Returns one change for each row that a turn, or with None the operator, left different."""
    return _net_effect(_entries(session, _CHANGES, turn_id, since_entry))


def emitted(session: Session, turn_id: int | None, *, since_entry: int = 0) -> list[Emitted]:
    return [Emitted(*entry) for entry in _entries(session, _EVENTS, turn_id, since_entry)]


def _entries(session: Session, query: Select[Any], turn_id: int | None, since_entry: int) -> Any:
    session.flush()
    # A turn may have thousands of entries, and plain rows load much faster than objects.
    return session.execute(query.filter_by(turn_id=turn_id), {"after": since_entry})


def trip_instants(session: Session, after: datetime | None = None) -> Sequence[datetime]:
    """Returns when trips began and ended by themselves, latest first."""
    query = select(JournalEntry).filter_by(turn_id=None, table_name="trips").order_by(JournalEntry.id.desc())
    entries = session.scalars(query.where(JournalEntry.at > after) if after else query)
    return list(dict.fromkeys(entry.at for entry in entries if entry.before))


def take_changes_at(session: Session, instant: datetime) -> list[Change]:
    """Removes from the journal what was changed at an instant by no message, and returns it."""
    own = JournalEntry.turn_id.is_(None), JournalEntry.at == instant
    query = select(JournalEntry).where(*own, IS_CHANGE).order_by(JournalEntry.id)
    found = _net_effect(session.scalars(query))
    session.execute(delete(JournalEntry).where(*own))
    return found


def _net_effect(entries: Iterable[JournalEntry]) -> list[Change]:
    """Folds entries into one change for each row, and drops the rows that ended as they began."""
    net: dict[tuple[str, int], Change] = {}
    for entry in entries:
        key, before, after = (entry.table_name, entry.row_id), entry.before, entry.after
        if earlier := net.get(key):
            before = None if earlier.before is None else (before or {}) | earlier.before
            after = None if after is None else (earlier.after or {}) | after
        net[key] = Change(*key, entry.reminder_id, before, after)
    return [_trimmed(change) for change in net.values() if change.before != change.after]


def was_changed_after(session: Session, turn_id: int, change: Change, names: frozenset[str]) -> bool:
    """Returns whether a later turn has changed any of these fields of a change's row."""
    later = JournalEntry.turn_id > turn_id
    query = select(JournalEntry.after).filter_by(table_name=change.table, row_id=change.row_id).where(later)
    return any(names & set(after or ()) for after in session.scalars(query))


def last_entry(session: Session) -> int:
    return session.scalar(_LAST_ENTRY) or 0


def erase(session: Session, turn_id: int, *, since_entry: int = 0, keeping: Sequence[Change] = ()) -> None:
    """Deletes a turn's later entries, except those about the same reminders or rows as `keeping`."""
    own = JournalEntry.turn_id == turn_id, JournalEntry.id > since_entry
    if kept := set(map(subject_of, keeping)):
        for entry in session.scalars(select(JournalEntry).where(*own)).all():
            if (entry.reminder_id or (entry.table_name, entry.row_id)) not in kept:
                session.delete(entry)
    else:
        session.execute(delete(JournalEntry).where(*own))


def subject_of(entry: Change | Emitted) -> int | tuple[str, int]:
    """Returns what an entry is about: its reminder's id, or else its table and row. Undo groups by this."""
    return entry.reminder_id or (entry.table, entry.row_id)


def can_insert(session: Session, change: Change) -> bool:
    """Whether a deleted row can be put back: its name must be free, and its reminder and link must exist."""
    assert change.after
    if change.table == "notes":
        return notes.find(session, change.after["chat_id"], change.after["path"]) is None
    if change.table == "shares":
        same = select(Share.id).filter_by(reminder_id=change.reminder_id, link_id=change.after["link_id"])
        if session.scalar(same) or session.get(Link, change.after["link_id"]) is None:
            return False
    return change.table not in ("occurrences", "old_versions", "shares") or bool(
        session.get(Reminder, change.reminder_id)
    )


def row_of(session: Session, change: Change) -> Row | None:
    return session.get(TABLES[change.table], change.row_id)


def write_row(session: Session, change: Change, fields: Json | None) -> Row | None:
    """Gives a change's row some fields, and inserts it if it is missing. None deletes it."""
    row = row_of(session, change)
    if fields is None:
        if row:
            session.delete(row)
            row = None
    else:
        session.add(row := row or TABLES[change.table](id=change.row_id))
        for name, value in fields.items():
            is_instant = value is not None and isinstance(row.__table__.c[name].type, Instant)
            setattr(row, name, datetime.fromisoformat(value) if is_instant else value)
    session.flush()
    return row


def read_fields(row: Row, names: Iterable[str]) -> Json:
    return {name: _encode(getattr(row, name)) for name in names}


def _encode(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else value


def _trimmed(change: Change) -> Change:
    if change.before is None or change.after is None:
        return change
    names = [name for name in change.after if change.before[name] != change.after[name]]
    return replace(
        change, before={n: change.before[n] for n in names}, after={n: change.after[n] for n in names}
    )


# SQLAlchemy must load an expired field before it is set, or the journal would take its value for null.
for _table in TABLES.values():
    for _column in _table.__table__.c:
        event.listen(getattr(_table, _column.key), "set", lambda *_: None, active_history=True)


@event.listens_for(Session, "before_flush")
def _load_what_is_deleted(session: Session, context: object, instances: object) -> None:
    for row in session.deleted if "journal" in session.info else ():
        if inspect(row).expired_attributes:
            session.refresh(row)


@event.listens_for(Session, "after_flush")
def _write_entries(session: Session, context: object) -> None:
    if (stamp := session.info.get("journal")) and (entries := [stamp | row for row in _flushed(session)]):
        session.connection().execute(_INSERT, entries)
        watches.wake_after(session, entries)


def _flushed(session: Session) -> Iterator[Json]:
    new, deleted = session.new, session.deleted
    for row in (*new, *session.dirty, *deleted):
        table = row.__tablename__
        if table not in TABLES or (row in new and isinstance(row, User | Chat | Medicine)):
            continue
        names = [name for name in row.__table__.c.keys() if name not in NOT_RECORDED[type(row)]]  # noqa: SIM118
        before: Json | None
        after: Json | None
        if row in new:
            before, after = None, read_fields(row, names)
        elif row in deleted:
            before, after = read_fields(row, names), None
        else:
            state = inspect(row)
            unmodified = state.unmodified
            histories = {name: state.attrs[name].history for name in names if name not in unmodified}
            before = {
                name: _encode(next(iter(h.deleted), None)) for name, h in histories.items() if h.has_changes()
            }
            after = read_fields(row, before)
        if before != after:
            reminder_id = row.id if isinstance(row, Reminder) else getattr(row, "reminder_id", None)
            yield {
                "table_name": table,
                "row_id": row.id,
                "reminder_id": reminder_id,
                "before": before,
                "after": after,
            }
