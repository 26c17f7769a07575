"""One connection to SQLite or PostgreSQL: its transactions and its lock."""

import asyncio
import json
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import URL, Connection, Result, create_engine
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import Session

from reminderd.store import files, schema, upkeep
from reminderd.store.tables import Row

log = logging.getLogger(__name__)
T = TypeVar("T")

OLDEST_SQLITE = (3, 35)  # The first with DROP COLUMN and RETURNING.
LOCK_WAIT_SECONDS = 5
RETRY_SECONDS = 1.0
# The server ends a session that is silent for this long, which frees a frozen or cut-off node's lock.
SILENCE_SECONDS = 30
# The queries are written for indexes. A plan made while a table was small would read all of it for each ring
# of a burst. A scan with no alternative now looks costly, which must not set off the compiler.
PLANNER_FEATURES_OFF = ("enable_seqscan", "enable_bitmapscan", "enable_hashjoin", "enable_mergejoin", "jit")
WRITE_LOCK = zlib.crc32(b"reminderd writes")
CREATED = "created"  # The system value that tells a database from one that took its place.


class DatabaseUnusable(Exception):
    """The database cannot be used. The message names the cause and the fix."""


class Disconnected(DatabaseUnusable):
    """The server is out of reach.

    Any lock went with the connection, so the `Database` cannot be used again.
    """


class Database:
    def __init__(self, url: URL, *, create: bool = True) -> None:
        """Connects and migrates. A SQLite URL with no file gives a scratch store in memory."""
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.path = files.sqlite_path(url)
        self.location = str(self.path or url.set(query={}).render_as_string(hide_password=True))
        self.failed_at: float | None = None  # Monotonic, while transactions keep failing.
        self._may_create = create
        self._thread = ThreadPoolExecutor(1, "database")
        self._low_priority, self._aside = asyncio.Lock(), asyncio.Lock()
        self._user_locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._folder: int | None = None  # The descriptor of a SQLite file's folder.
        self._resources = ExitStack()
        try:
            self._open_sqlite(url) if self.is_sqlite else self._open_postgresql(url)
        except (DBAPIError, OSError, schema.NewerSchema) as error:
            self.close()
            raise self._explain(error) from None
        self._opened_file = self.path and self.path.stat()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._resources.close()

    @property
    def is_deleted(self) -> bool:
        """Whether the SQLite file that this connection uses has been deleted or replaced."""
        if not (self.path and self._opened_file):
            return False
        return not (self.path.exists() and os.path.samestat(self._opened_file, self.path.stat()))

    def _explain(self, error: Exception) -> DatabaseUnusable:
        if isinstance(error, schema.NewerSchema):
            return DatabaseUnusable(f"The database {self.location} {error}: upgrade reminderd.")
        cause = " ".join(str(getattr(error, "orig", error)).split()).rstrip(".")
        is_temporary = not self.is_sqlite and isinstance(error, OperationalError)
        return (Disconnected if is_temporary else DatabaseUnusable)(
            f"Cannot use the database {self.location} ({cause}): "
            "mend that, restore a backup, or point REMINDERD_DATABASE_URL at another."
        )

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._session() as session:
            if self.is_sqlite:
                _run(session, "BEGIN")
            yield session

    @contextmanager
    def writing(self, *, after_others: bool = False) -> Iterator[Session]:
        """Opens a transaction that writes. With `after_others`, a process that is waiting goes first.

        It locks from its first read, or firing could overwrite another process's cancel.
        """
        with self._session() as session:
            if not self.is_sqlite:
                _run(session, f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
            elif self._folder is None:
                _run(session, "BEGIN IMMEDIATE")
            else:
                with files.waiting_to_write(self._folder, after_others=after_others):
                    _run(session, "BEGIN IMMEDIATE")
            yield session

    async def read(self, work: Callable[[Session], T]) -> T:
        return await self._retry(self.reading, work)

    async def write(self, work: Callable[[Session], T], *, after_others: bool = False) -> T:
        """Runs a transaction on the database's thread. On a full disk or a held lock, it is tried again."""
        result = await self._retry(partial(self.writing, after_others=after_others), work)
        self.failed_at = None
        return result

    async def write_low_priority(self, work: Callable[[Session], T]) -> T:
        """Runs a transaction that can wait. However many do, a plain read or write queues behind only one."""
        await asyncio.sleep(0)  # Whatever is ready to run goes first.
        async with self._low_priority:
            return await self.write(work, after_others=True)

    async def read_aside(self, work: Callable[[Session], T]) -> T:
        """Runs long reading on a thread and a connection of its own, so that firing does not wait for it.

        Work that tries to write, or that gets no connection, runs as a low-priority write instead.
        """
        if self.path or not self.is_sqlite:  # A store in memory has only the one connection.
            async with self._aside:
                with suppress(DBAPIError):
                    return await asyncio.to_thread(self._on_read_only_connection, work)
        return await self.write_low_priority(work)

    def lock_of(self, user_id: int) -> asyncio.Lock:
        """Returns the lock that keeps a user's other chats and trips from coming between two batches."""
        return self._user_locks.setdefault(user_id, asyncio.Lock())

    def try_lock(self, channel: str) -> bool:
        """Takes a channel's lock, if it is free, until this object is closed."""
        if self.is_sqlite:
            return self.path is None or files.lock_file(self.path, channel, self._resources)
        with self.reading() as session:
            return bool(_run(session, f"SELECT pg_try_advisory_lock({_lock_key(channel)})").scalar())

    def is_locked(self, channel: str) -> bool:
        """Whether another connection has a channel's lock."""
        if self.is_sqlite:
            with ExitStack() as briefly:
                return self.path is not None and not files.lock_file(self.path, channel, briefly)
        with self.reading() as session:
            return not _run(session, f"SELECT pg_try_advisory_xact_lock({_lock_key(channel)})").scalar()

    def expect_heartbeats(self) -> None:
        """Has PostgreSQL end this session if it falls silent."""
        if not self.is_sqlite:
            with self.reading() as session:
                for limit in ("idle_session_timeout", "idle_in_transaction_session_timeout"):
                    _run(session, f"SET {limit} = '{SILENCE_SECONDS}s'")

    def check_version(self) -> None:
        """Raises DatabaseUnusable if a newer reminderd has migrated the database."""
        try:
            self._revision()
        except schema.NewerSchema as error:
            raise self._explain(error) from None

    def copy_to(self, target: Path) -> None:
        """Writes a consistent copy of a SQLite database, which may be in use."""
        target.touch(mode=0o600)
        with closing(sqlite3.connect(target)) as copy:
            self._connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # One file, with no log beside it.

    async def erase_log(self) -> None:
        """Empties SQLite's write-ahead log, in which deleted text lingers."""
        if self.is_sqlite:
            async with self._aside:  # A reader would keep the log in use.
                await self.on_own_thread(lambda: self._pragma("wal_checkpoint(TRUNCATE)"))

    async def on_own_thread(self, work: Callable[[], T]) -> T:
        """Runs work that uses this connection, between transactions."""
        return await asyncio.wrap_future(self._thread.submit(work))

    async def _retry(
        self, transaction: Callable[[], AbstractContextManager[Session]], work: Callable[[Session], T]
    ) -> T:
        """Repeats a transaction until the database takes it."""

        def attempt() -> T:
            with transaction() as session:
                return work(session)

        logged = False
        while True:
            try:
                return await self.on_own_thread(attempt)
            except OperationalError as error:
                if not logged:
                    log.error("database_unavailable retrying cause=%r", _first_cause(error))
                logged, self.failed_at = True, time.monotonic()
                await asyncio.sleep(RETRY_SECONDS)

    def _on_read_only_connection(self, work: Callable[[Session], T]) -> T:
        with self._new_connection() as connection, Session(connection) as session:
            connection.detach()  # It is closed afterwards, and not kept in a pool.
            if self.is_sqlite:
                _run(session, "PRAGMA query_only = ON")
                _run(session, "BEGIN")
            else:
                _run(session, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            return work(session)

    @contextmanager
    def _session(self) -> Iterator[Session]:
        # SQLAlchemy would reconnect quietly, and a node would go on writing without its lock.
        if self._connection.invalidated:
            raise Disconnected(f"Lost the connection to {self.location}.")
        try:
            with Session(self._connection, expire_on_commit=False) as session, session.begin():
                yield session
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            raise Disconnected(f"Lost the connection to {self.location}.") from None

    def _connect(self, url: URL, options: Mapping[str, object], paramstyle: str | None = None) -> None:
        self._engine = create_engine(
            url,
            paramstyle=paramstyle,
            connect_args=options,
            hide_parameters=True,
            json_deserializer=_read_json,
        )
        self._resources.callback(self._engine.dispose)
        self._connection = self._resources.enter_context(self._new_connection())

    def _new_connection(self) -> Connection:
        connection = self._engine.connect()
        if not self.is_sqlite:
            from psycopg import RawCursor, RawServerCursor  # It is an extra.

            # These take the server's own placeholders. The usual ones rewrite each long statement in Python.
            driver = connection.connection.driver_connection
            assert driver
            driver.cursor_factory, driver.server_cursor_factory = RawCursor, RawServerCursor
        return connection

    def _open_postgresql(self, url: URL) -> None:
        # The keepalives make this end notice a dead network too.
        timeouts = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
        options = {"client_encoding": "utf8", **timeouts}
        self._connect(url.set(drivername="postgresql+psycopg"), options, paramstyle="numeric_dollar")
        self._migrate()
        with self.reading() as session:
            _run(session, f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'")
            for feature in PLANNER_FEATURES_OFF:
                _run(session, f"SET {feature} = off")

    def _open_sqlite(self, url: URL) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            needed, found = (
                ".".join(map(str, each)) for each in (OLDEST_SQLITE, sqlite3.sqlite_version_info)
            )
            raise DatabaseUnusable(
                f"reminderd needs SQLite {needed} or newer, and this Python has {found}. "
                "Upgrade SQLite or Python, or use the Docker image or PostgreSQL."
            )
        options = {"isolation_level": None, "check_same_thread": False, "timeout": LOCK_WAIT_SECONDS}
        if self.path is None:
            self._connect(url, options)
            with self.writing() as session:
                Row.metadata.create_all(session.connection())
        elif not (self._may_create or self.path.exists()):
            raise OSError("it does not exist")
        else:
            with files.opening_alone(self.path):
                self._folder = self._resources.enter_context(files.opened(self.path.resolve().parent))
                self._connect(url.set(database=str(self.path)), options)
                self._migrate()
                self._pragma("journal_mode = WAL")
        self._pragma("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")

    def _migrate(self) -> None:
        """Applies the migrations that the database lacks. A SQLite file is copied first."""
        revision, latest = self._revision(), schema.known_revisions()[-1]
        if revision == latest:
            return
        if revision and self.path:
            self.copy_to(Path(f"{self.path}.before-{latest}"))
        with self.writing() as session:
            is_new = schema.revision(session) is None
            if is_new and not self._may_create:
                raise OSError("it holds no tables")
            schema.upgrade(session)
            if is_new:
                upkeep.set_system_value(session, CREATED, datetime.now(UTC).isoformat())

    def _revision(self) -> str | None:
        with self.reading() as session:
            return schema.revision(session)

    def _pragma(self, *settings: str) -> None:
        with self._connection.begin():
            for setting in settings:
                self._connection.exec_driver_sql(f"PRAGMA {setting}").close()


def _run(session: Session, statement: str) -> Result[Any]:
    return session.connection().exec_driver_sql(statement)


def _read_json(stored: str | bytes) -> object:
    """Reads a JSON column. A ring loads about thirty, and nearly all are empty."""
    text = stored.decode() if isinstance(stored, bytes) else stored
    return [] if text == "[]" else {} if text == "{}" else json.loads(text)


def _lock_key(channel: str) -> int:
    return zlib.crc32(f"reminderd {channel}".encode())


def _first_cause(error: BaseException) -> str:
    """Returns the text of the earliest database error in a chain.

    After a full disk, the last says only that a savepoint has gone.
    """
    while isinstance(error.__context__, DBAPIError | sqlite3.Error):
        error = error.__context__
    return str(getattr(error, "orig", error))
