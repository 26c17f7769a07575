"""Filling a database quickly, and leaving it as one that has long been in use would be."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, MetaData, Table, create_engine, func, insert, literal, select, text, true

DAYS_OF_MESSAGES = 90  # Older ones are pruned.
_PAST = """
WITH RECURSIVE back(ago) AS (SELECT 1 UNION ALL SELECT ago + 1 FROM back WHERE ago < :days),
past AS (
    SELECT *, id + 1000000 * ago AS message, datetime(due_at, -ago || ' days') || '.000000' AS at
    FROM back, reminders ORDER BY at
)
INSERT INTO
"""
_DOSES = """
occurrences (reminder_id, due_at, state, missed, nags, sent_at, message_id, answered_at, answered_by)
SELECT id, at, 'done', 0, 0, at, message, at, user_id FROM past
"""
_RINGS_AND_EDITS = """
outbox (chat_id, errand, priority, payload, reminder_id, parts_sent, sent_at, message_id)
SELECT chat_id, value, 1, '{}', past.id, 0, at, message FROM past, json_each('["ring", "outcome"]')
"""
_PRESSES = """
inbox (key, chat_id, user_id, sent_at, text, details, attempts, handled_at, trace, untrusted)
SELECT message, chat_id, user_id, at, '/done', json_object('press', message), 1, at, '[]', 0 FROM past
"""
_ENTRIES = """
journal (turn_id, at, table_name, row_id, reminder_id, "after")
SELECT inbox.id, at, 'occurrences', message, past.id, '{}' FROM past JOIN inbox ON key = '' || message
"""


def driver_url(url: str) -> str:
    return url.replace("postgresql:", "postgresql+psycopg:")


def multiply(url: str, times: int) -> None:
    """Makes each user, with their chat and reminders, into so many. Importing a million takes minutes.

    The tables are read from the database, since another version of reminderd may have made them.
    """
    with _connect(url) as connection, connection.begin():
        users, chats, reminders = (
            Table(name, MetaData(), autoload_with=connection) for name in ("users", "chats", "reminders")
        )
        count = connection.scalar(select(func.count()).select_from(users))
        shifts = select(literal(count).label("shift")).cte(recursive=True)
        shifts = shifts.union_all(select(shifts.c.shift + count).where(shifts.c.shift < times * count))
        shift, own_chat = shifts.c.shift, chats.alias()
        new_user = reminders.c.user_id + shift
        new_chat = select(own_chat.c.id).where(own_chat.c.external_id == new_user).scalar_subquery()
        changes = {
            users: {"id": users.c.id + shift},
            chats: {"external_id": chats.c.external_id + shift},
            reminders: {"user_id": new_user, "chat_id": new_chat},
        }
        for table, changed in changes.items():
            columns = {column.name: column for column in table.c if column.name != "id"} | changed
            copies = select(*columns.values()).join_from(shifts, table, true()).where(shift < times * count)
            connection.execute(insert(table).from_select(columns, copies.order_by(shift, table.c.id)))
            if url.startswith("postgresql"):  # Or it checks each foreign key by reading the whole table.
                connection.exec_driver_sql(f"ANALYZE {table.name}")


def give_past(url: str, days: int) -> None:
    """Gives each reminder on SQLite a dose that was taken on each of the last days, with its messages."""
    with _connect(url) as connection, connection.begin():
        connection.exec_driver_sql("PRAGMA cache_size = -200000")
        connection.execute(text(_PAST + _DOSES), {"days": days})
        for rows in (_RINGS_AND_EDITS, _PRESSES, _ENTRIES):
            connection.execute(text(_PAST + rows), {"days": min(days, DAYS_OF_MESSAGES)})


def settle(url: str) -> None:
    """Does at once what PostgreSQL does by itself in the minutes after a bulk load.

    Until it has statistics, it answers the usual design's query for due jobs by reading the whole table.
    """
    if url.startswith("postgresql"):
        with _connect(url, isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql("CHECKPOINT")


@contextmanager
def _connect(url: str, **options: str) -> Iterator[Connection]:
    engine = create_engine(driver_url(url), **options)
    with engine.connect() as connection:
        yield connection
    engine.dispose()
