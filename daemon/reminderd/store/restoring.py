"""Putting a backup in the database's place."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy import URL, create_engine, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from reminderd.store import backups, people, schema, transfer, upkeep
from reminderd.store.backups import BackupError
from reminderd.store.database import Database, DatabaseUnusable
from reminderd.store.drafts import drafted
from reminderd.store.sqlite_files import files_of, lock_file, sqlite_path

CHANNELS = (people.TELEGRAM, people.TERMINAL)
# Buttons sent since the backup name ids that it does not have. New rows must not be given those.
SKIPPED_IDS = {
    "reminders": 1_000,
    "occurrences": 100_000,
    "inbox": 100_000,
    "notes": 1_000,
    "links": 1_000,
    "invitations": 1_000,
}
ADVANCE_COUNTER = text(
    "SELECT setval(name, greatest(nextval(name), :last)) FROM pg_get_serial_sequence(:table, 'id') AS name"
)


def restore(url: URL, file: Path, keep_in: Path, now: datetime) -> Path | None:
    """Replaces the database with a backup, and returns where the old one is kept.

    `keep_in` is for PostgreSQL.
    """
    if (path := sqlite_path(url)) and file.resolve() in files_of(path):
        raise BackupError(f"{file} is the database itself. Name a backup.")
    if path:
        return _restore_sqlite(path.resolve(), file, now)
    with TemporaryDirectory() as folder, _checked_copy(file, Path(folder, "copy")) as copy:
        return _restore_postgresql(url, copy, keep_in, now)


def _restore_sqlite(path: Path, file: Path, now: datetime) -> Path | None:
    """Swaps the files. It never opens the old database, which may be damaged or from a newer version."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as locks:
        if not all(lock_file(path, channel, locks) for channel in CHANNELS):
            raise _in_use(str(path))
        with drafted(path) as draft:
            with _checked_copy(file, Path(f"{draft}.copy")) as copy:
                copy.copy_to(draft)
            if not (old_files := [old for old in files_of(path) if old.exists()]):
                return None
            folder = _new_folder(path.parent, now)
            for old in old_files:
                old.rename(folder / old.name)
            return folder


def _restore_postgresql(url: URL, copy: Database, keep_in: Path, now: datetime) -> Path | None:
    _create_if_missing(url)
    with Database(url) as database:
        if not all(map(database.try_lock, CHANNELS)):
            raise _in_use(database.location)
        with database.reading() as session:
            is_used = next(people.all_users(session), None) is not None
        if folder := _new_folder(keep_in, now) if is_used else None:
            backups.save(database, folder / "reminderd.db")
        with copy.reading() as source, database.writing() as target:
            try:
                transfer.copy_tables(source, target)
            except ValueError as error:
                raise BackupError(f"The backup has a damaged row ({error}). Nothing was changed.") from None
            for table, last in source.execute(text("SELECT name, seq FROM sqlite_sequence")).all():
                target.execute(ADVANCE_COUNTER, {"table": table, "last": last})
        return folder


@contextmanager
def _checked_copy(file: Path, draft: Path) -> Iterator[Database]:
    """Yields a sound copy of a backup, migrated to this version. The backup itself is only read."""
    file.open("rb").close()  # SQLite would not say why a file cannot be opened.
    try:
        with (
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(draft)) as target,
        ):
            source.backup(target)
        backups.check(draft)
        copy = Database(URL.create("sqlite", database=str(draft)))
    except (sqlite3.Error, DatabaseUnusable) as error:
        cause = error.__context__ if isinstance(error, DatabaseUnusable) else error
        if isinstance(cause, schema.NewerSchema):
            raise BackupError(f"{file} {cause}: upgrade reminderd. Nothing was changed.") from None
        raise BackupError(
            f"{file} is not a sound backup of reminderd ({getattr(cause, 'orig', cause)}). "
            "Nothing was changed."
        ) from None
    with copy:
        with copy.writing() as session:
            # Making up for missed nights would replace the newest backup with this older one.
            for name in ("heartbeat", "backup night", "backup failure", "incident backup"):
                upkeep.set_system_value(session, name, None)
            upkeep.record_backup(session, file, datetime.fromtimestamp(file.stat().st_mtime, UTC))
            _skip_ids(session)
        yield copy


def _skip_ids(session: Session) -> None:
    for table, count in SKIPPED_IDS.items():
        values = {"table": table, "count": count}
        last = session.scalar(text("DELETE FROM sqlite_sequence WHERE name = :table RETURNING seq"), values)
        session.execute(
            text("INSERT INTO sqlite_sequence VALUES (:table, :last + :count)"), values | {"last": last or 0}
        )


def _create_if_missing(url: URL) -> None:
    """Creates a PostgreSQL database if the role may. Otherwise connecting to it will say what is wrong."""
    server = url.set(drivername="postgresql+psycopg", database="postgres")
    engine = create_engine(server, isolation_level="AUTOCOMMIT", connect_args={"connect_timeout": 5})
    with suppress(DBAPIError), engine.connect() as connection:
        name = engine.dialect.identifier_preparer.quote_identifier(url.database or "")
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()


def _new_folder(parent: Path, now: datetime) -> Path:
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(mkdtemp(prefix=f"replaced-{now:%Y%m%d}-", dir=parent))


def _in_use(location: str) -> BackupError:
    return BackupError(f"reminderd is running on {location}. Stop it, and then restore. Nothing was changed.")
