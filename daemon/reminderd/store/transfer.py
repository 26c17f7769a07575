"""Reading and writing many rows at once, for export, import and backup."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from importlib import import_module
from itertools import groupby
from typing import TypeVar

from sqlalchemy import Insert, delete, exists, func, insert, select, text
from sqlalchemy.orm import Session, contains_eager

from reminderd.store.shapes import Json
from reminderd.store.tables import (
    Chat,
    Hole,
    Medicine,
    Note,
    Occurrence,
    OccurrenceState,
    OldVersion,
    Reminder,
    Row,
    Share,
    Stock,
    Trip,
    User,
)

OnDamage = Callable[[str, int], object]  # Gets the table and the id of a row that cannot be read.
WholeReminder = tuple[Reminder, list[Occurrence], list[OldVersion]]
SmallRow = TypeVar("SmallRow", Hole, Medicine, Share, Stock, Trip)

PAGE = 1_000
SMALL_PAGE = 20  # For one user's export in the daemon, since each reminder comes with all of its history.
LARGEST_KEPT_ID = 2**30  # Half of the range stays free.


def freeze(session: Session) -> None:
    """Makes the rest of the transaction see one moment, as SQLite's always do."""
    if _dialect(session) == "postgresql":
        session.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))


def chats(session: Session) -> Iterator[Chat]:
    return iter(session.scalars(select(Chat).order_by(Chat.id).execution_options(yield_per=PAGE)))


def notes(session: Session, **filters: object) -> Iterator[tuple[Note, Chat]]:
    query = select(Note, Chat).filter_by(**filters).join(Chat).order_by(Note.id)
    streamed = {} if filters else {"yield_per": PAGE}  # One chat has few.
    return ((note, chat) for note, chat in session.execute(query, execution_options=streamed))


def reminders(session: Session, on_damage: OnDamage, **filters: object) -> Iterator[WholeReminder]:
    """Yields each reminder with its occurrences and old versions, by id.

    One that cannot be loaded is reported and passed over.
    """
    return _in_pages(session, on_damage, filters, with_past=True)


def to_come(
    session: Session, on_damage: OnDamage, **filters: object
) -> Iterator[tuple[Reminder, list[Occurrence]]]:
    """Does the same with only the occurrences that wait to ring."""
    return ((one, waiting) for one, waiting, _ in _in_pages(session, on_damage, filters, with_past=False))


def _in_pages(
    session: Session, on_damage: OnDamage, filters: Json, with_past: bool
) -> Iterator[WholeReminder]:
    query = select(Reminder.id).filter_by(**filters).order_by(Reminder.id)
    size, last = SMALL_PAGE if filters and with_past else PAGE, 0
    while ids := session.scalars(query.where(Reminder.id > last).limit(PAGE)).all():
        for start in range(0, len(ids), size):
            yield from _loaded(session, ids[start : start + size], on_damage, with_past)
        last = ids[-1]


def readable(
    session: Session, table: type[SmallRow], on_damage: OnDamage, **filters: object
) -> Iterator[SmallRow]:
    """Yields a table's rows by id. One that cannot be loaded is reported and passed over."""
    for key in session.scalars(select(table.id).filter_by(**filters).order_by(table.id)).all():
        try:
            row = session.get(table, key)
        except (ValueError, TypeError):
            on_damage(table.__tablename__, key)
        else:
            yield from [row] if row else []


def medicines_without_reminders(session: Session, **owner: object) -> Sequence[int]:
    query = select(Medicine.id).filter_by(**owner).where(~exists().where(Reminder.medicine_id == Medicine.id))
    return session.scalars(query.order_by(Medicine.id)).all()


def zones(session: Session, **filters: object) -> Sequence[str]:
    return session.scalars(select(Reminder.timezone).filter_by(**filters).distinct()).all()


def has_row(session: Session, table: type[Row], **columns: object) -> bool:
    return bool(session.scalar(select(select(table).filter_by(**columns).exists())))


def add(session: Session, rows: Sequence[Row]) -> None:
    """Adds rows in a way that the journal sees, and gives them their ids."""
    session.add_all(rows)
    session.flush()


def chats_with_medicines(session: Session, chat_ids: Collection[int]) -> set[int]:
    return set(session.scalars(select(Medicine.chat_id).where(Medicine.chat_id.in_(chat_ids))))


def ensure_users(session: Session, ids: Collection[int]) -> dict[int, tuple[str | None, bool | None]]:
    """Adds the missing users, and returns each user's zone and whether they are allowed or revoked."""
    rows = session.execute(select(User.id, User.zone, User.allowed).where(User.id.in_(ids)))
    known = {user_id: (zone, allowed) for user_id, zone, allowed in rows}
    _insert_missing(session, User, [{"id": user_id} for user_id in ids if user_id not in known])
    return dict.fromkeys(ids, (None, None)) | known


def ensure_chats(session: Session, addresses: Collection[tuple[str, int]]) -> dict[tuple[str, int], int]:
    """Adds the missing chats, and returns each chat's id by its channel and external id."""

    def known() -> dict[tuple[str, int], int]:
        query = select(Chat.channel, Chat.external_id, Chat.id)
        rows = session.execute(query.where(Chat.external_id.in_({number for _, number in addresses})))
        return {(channel, number): key for channel, number, key in rows}

    keys = known()
    missing = [{"channel": name, "external_id": number} for name, number in set(addresses) - keys.keys()]
    _insert_missing(session, Chat, missing)
    return known() if missing else keys


class Numbering:
    """Inserts rows under the ids that they had elsewhere, unless this database has used those.

    The buttons on messages already sent name ids, and should still work after a move.
    """

    def __init__(self, session: Session, table: type[Reminder | Occurrence]) -> None:
        self.table, name = table, table.__tablename__
        counter = {
            "sqlite": f"SELECT seq FROM sqlite_sequence WHERE name = '{name}'",
            "postgresql": f"SELECT last_value FROM {name}_id_seq WHERE is_called",
        }
        self._counter = text(counter[_dialect(session)])
        self.used_before: int = session.scalar(self._counter) or 0

    def insert(self, session: Session, rows: list[Json]) -> set[int]:
        """Inserts rows, giving each its id, and returns the ids that went in.

        A row whose uid is taken does not.
        """
        wanted = {row["id"] for row in rows if self.used_before < row["id"] <= LARGEST_KEPT_ID}
        free = wanted - self._present(session, wanted)
        last = max([self._last(session), *free])
        for row in rows:
            if row["id"] in free:
                free.remove(row["id"])
            else:
                row["id"] = last = last + 1
        _insert_whole_rows(session, self.table, rows)
        return self._present(session, [row["id"] for row in rows])

    def finish(self, session: Session) -> None:
        """Moves PostgreSQL's counter past the new ids. A rollback does not undo that, so it comes last."""
        if _dialect(session) == "postgresql" and (last := self._last(session)):
            session.execute(select(func.setval(f"{self.table.__tablename__}_id_seq", last)))

    def _last(self, session: Session) -> int:
        return max(session.scalar(query) or 0 for query in (self._counter, select(func.max(self.table.id))))

    def _present(self, session: Session, ids: Collection[int]) -> set[int]:
        return set(session.scalars(select(self.table.id).where(self.table.id.in_(ids))))


def copy_tables(source: Session, target: Session) -> None:
    """Replaces every table of the target with the source's."""
    for table in reversed(Row.metadata.sorted_tables):
        target.execute(delete(table))
    for table in Row.metadata.sorted_tables:
        for rows in source.execute(select(table).execution_options(yield_per=PAGE)).mappings().partitions():
            target.execute(insert(table), list(map(dict, rows)))


def _loaded(
    session: Session, ids: Sequence[int], on_damage: OnDamage, with_past: bool
) -> list[WholeReminder]:
    past = (
        select(Occurrence).where(Occurrence.reminder_id.in_(ids)).order_by(Occurrence.due_at, Occurrence.id)
    )
    past = past if with_past else past.filter_by(state=OccurrenceState.WAITING)
    versions = select(OldVersion).where(OldVersion.reminder_id.in_(ids))
    query = select(Reminder).join(Chat).options(contains_eager(Reminder.chat)).where(Reminder.id.in_(ids))
    try:
        history, old = defaultdict(list), defaultdict(list)
        for version in session.scalars(versions) if with_past else ():
            old[version.reminder_id].append(version)
        for occurrence in session.scalars(past):
            history[occurrence.reminder_id].append(occurrence)
        found = session.scalars(query.order_by(Reminder.id))
        return [(each, history[each.id], sorted(old[each.id], key=lambda row: row.id)) for each in found]
    except (ValueError, TypeError):
        if len(ids) > 1:
            return [pair for key in ids for pair in _loaded(session, [key], on_damage, with_past)]
        on_damage(Reminder.__tablename__, ids[0])
        return []


def _insert_missing(session: Session, table: type[Row], rows: list[Json]) -> None:
    if rows:
        session.connection().execute(_unless_present(session, table), rows)


def _insert_whole_rows(session: Session, table: type[Row], rows: list[Json]) -> None:
    """Inserts the rows that are missing. For speed, a value is converted once for a whole run of rows."""
    if not rows:
        return
    connection, columns = session.connection(), {}
    dialect = connection.dialect
    for column in table.__table__.c:
        values = [row[column.name] for row in rows]
        if convert := column.type.dialect_impl(dialect).bind_processor(dialect):
            values = [
                converted for value, run in groupby(values) for converted in [convert(value)] for _ in run
            ]
        columns[column.name] = values
    cells = zip(*columns.values(), strict=True)
    parameters = (
        list(cells) if dialect.positional else [dict(zip(columns, row, strict=True)) for row in cells]
    )
    connection.exec_driver_sql(str(_unless_present(session, table).compile(dialect=dialect)), parameters)


def _unless_present(session: Session, table: type[Row]) -> Insert:
    dialect = import_module(f"sqlalchemy.dialects.{_dialect(session)}")
    statement: Insert = dialect.insert(table.__table__).on_conflict_do_nothing()
    return statement


def _dialect(session: Session) -> str:
    return session.connection().dialect.name
