"""Putting a backup in the database's place."""

import errno
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

from sqlalchemy import URL, create_engine, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from reminderd.store import backups, people, schema, transfer, upkeep
from reminderd.store.backups import Backup, BackupError
from reminderd.store.database import Database, DatabaseUnusable
from reminderd.store.files import drafted, files_of, lock_file, scratch_file, sqlite_path

T = TypeVar("T")
# Changes a copy of the backup before it is put in place. It gets the replaced database too, if that is sound.
Mend = Callable[[Session, Backup, Session | None], T]

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_TRUNCATE", "SQLITE_IOERR_SHMSIZE")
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


def restore(url: URL, file: Path, keep_in: Path, now: datetime, mend: Mend[T]) -> tuple[T, Path | None]:
    """Replaces the database with a mended backup. Returns what `mend` did, and where the old one is kept.

    `keep_in` is for PostgreSQL.
    """
    if (path := sqlite_path(url)) and file.resolve() in files_of(path):
        raise BackupError(f"{file} is the database itself. Name a backup.")
    file.open("rb").close()  # SQLite would not say why a file cannot be opened.
    folder = path.resolve().parent if path else keep_in
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        if path:
            return _restore_sqlite(path.resolve(), file, now, mend)
        return _restore_postgresql(url, file, keep_in, now, mend)
    except (sqlite3.Error, DBAPIError, DatabaseUnusable, OSError) as error:
        if not _is_out_of_room(error):
            raise
        raise BackupError(
            f"The disk that holds {folder} is full, or cannot be written ({_cause(error)}). "
            "A restore needs room for three copies of the database. Nothing was changed."
        ) from None


def _restore_sqlite(path: Path, file: Path, now: datetime, mend: Mend[T]) -> tuple[T, Path | None]:
    """Swaps the files. The old database may be damaged or from a newer version, so only a copy is opened."""
    with ExitStack() as locks:
        if not all(lock_file(path, channel, locks) for channel in people.CHANNELS):
            raise _in_use(str(path))
        with drafted(path) as draft:
            with _opened_backup(file, Path(f"{draft}.copy")) as copy:
                with scratch_file(path) as scratch, _reading_old_files(path, scratch) as replaced:
                    mended = _mend(copy, file, replaced, mend)
                copy.copy_to(draft)
            if not (old_files := [old for old in files_of(path) if old.exists()]):
                return mended, None
            folder = _new_folder(path.parent, now)
            for old in old_files:
                old.rename(folder / old.name)
            return mended, folder


def _restore_postgresql(
    url: URL, file: Path, keep_in: Path, now: datetime, mend: Mend[T]
) -> tuple[T, Path | None]:
    with scratch_file(keep_in / "restore") as scratch, _opened_backup(file, scratch) as copy:
        _create_if_missing(url)
        with Database(url) as database:
            if not all(map(database.try_lock, people.CHANNELS)):
                raise _in_use(database.location)
            with database.reading() as replaced:
                mended = _mend(copy, file, replaced, mend)
                is_used = next(people.all_users(replaced), None) is not None
            if folder := _new_folder(keep_in, now) if is_used else None:
                backups.save(database, folder / "reminderd.db", now, is_running=False)
            with copy.reading() as source, database.writing() as target:
                _copy_to_postgresql(source, target)
            return mended, folder


def _copy_to_postgresql(source: Session, target: Session) -> None:
    try:
        transfer.copy_tables(source, target)
    except ValueError as error:
        raise BackupError(f"The backup has a damaged row ({error}). Nothing was changed.") from None
    for table, last in source.execute(text("SELECT name, seq FROM sqlite_sequence")).all():
        target.execute(ADVANCE_COUNTER, {"table": table, "last": last})


def _mend(copy: Database, file: Path, replaced: Session | None, mend: Mend[T]) -> T:
    with copy.writing() as session:
        backup = backups.from_facts(file, upkeep.system_values(session), reminders=0)
        _skip_ids(session)
        mended = mend(session, backup, replaced)
        # Making up for missed nights would replace the newest backup with this older one.
        for name in (backups.STAMP, "heartbeat", "backup night", "backup failure", "incident backup"):
            upkeep.set_system_value(session, name, None)
        upkeep.record_backup(session, file, backup.written_at)
        return mended


def _opened_backup(file: Path, draft: Path) -> Database:
    """Opens a sound copy of a backup, migrated to this version. The backup itself is only read."""
    try:
        with (
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(draft)) as target,
        ):
            source.backup(target)
        return _checked(draft)
    except (sqlite3.Error, DatabaseUnusable) as error:
        if _is_out_of_room(error):
            raise
        if isinstance(cause := _cause(error), schema.NewerSchema):
            raise BackupError(f"{file} {cause}: upgrade reminderd. Nothing was changed.") from None
        raise BackupError(
            f"{file} is not a sound backup of reminderd ({cause}). Nothing was changed."
        ) from None


@contextmanager
def _reading_old_files(path: Path, draft: Path) -> Iterator[Session | None]:
    """Yields a session on a copy of the database that is being replaced, or None if that is not sound."""
    try:
        for old, new in zip(files_of(path), files_of(draft), strict=True):
            if old.exists():
                shutil.copyfile(old, new)
        database = _checked(draft)
    except (sqlite3.Error, DatabaseUnusable, OSError) as error:
        if _is_out_of_room(error):
            raise
        yield None
        return
    with database, database.reading() as session:
        yield session


def _checked(draft: Path) -> Database:
    backups.check(draft)
    return Database(URL.create("sqlite", database=str(draft)))


def _cause(error: BaseException) -> BaseException:
    """Returns the error of the driver or the system that lies behind one of ours."""
    cause = (error.__context__ or error) if isinstance(error, DatabaseUnusable) else error
    return getattr(cause, "orig", cause)


def _is_out_of_room(error: Exception) -> bool:
    cause = _cause(error)
    return getattr(cause, "errno", None) in FULL or getattr(cause, "sqlite_errorname", None) in SQLITE_FULL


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
    return Path(mkdtemp(prefix=f"replaced-{now:%Y%m%d}-", dir=parent))


def _in_use(location: str) -> BackupError:
    return BackupError(f"reminderd is running on {location}. Stop it, and then restore. Nothing was changed.")
