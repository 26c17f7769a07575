"""Making backups and telling what they hold. A backup is a SQLite file, whichever database it came from."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import URL

from reminderd.store import transfer
from reminderd.store.database import CREATED, Database
from reminderd.store.files import drafted

STAMP = "backed up"  # The system value, only in a backup, that says when and how it was made.


class BackupError(Exception):
    """A backup cannot be made or used. The message names the cause."""


@dataclass(frozen=True)
class Backup:
    file: Path
    written_at: datetime
    created: str  # When its database was created, which tells databases apart. Empty for the first release's.
    reminders: int
    was_running: bool  # If so, the database went on without it.


def describe(file: Path) -> Backup | None:
    """Reads what a backup holds. Returns None for a file that is missing, unreadable or not one of ours."""
    with (
        suppress(sqlite3.Error, OSError),
        closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as copy,
    ):
        facts = dict(copy.execute("SELECT name, value FROM facts"))
        (reminders,) = copy.execute("SELECT count(*) FROM reminders").fetchone()
        return from_facts(file, facts, reminders)
    return None


def from_facts(file: Path, facts: Mapping[str, str], reminders: int) -> Backup:
    """Describes a backup. A plain copy has no stamp, so its heartbeat or the file's date stands in."""
    stamp, _, state = (facts.get(STAMP) or facts.get("heartbeat", "")).partition(" ")
    written_at = datetime.fromisoformat(stamp) if stamp else datetime.fromtimestamp(file.stat().st_mtime, UTC)
    return Backup(file, written_at, facts.get(CREATED, ""), reminders, bool(stamp) and state != "stopped")


def of_earlier_database(folder: Path, created: str) -> Backup | None:
    """Returns the newest backup in a folder that holds reminders of a database older than the given one."""
    try:
        found = [backup for file in folder.glob("*.db") if (backup := describe(file))]
    except OSError:  # The next backup will report a folder that cannot be used.
        return None
    earlier = [backup for backup in found if backup.created < created and backup.reminders]
    return max(earlier, key=lambda backup: backup.written_at, default=None)


def save(database: Database, file: Path, now: datetime, *, is_running: bool) -> Path | None:
    """Writes a checked backup. Returns the new name of another database's backup that was in its place."""
    with drafted(file) as draft:
        try:
            _copy(database, draft)
            with closing(sqlite3.connect(draft)) as copy, copy:
                stamp = f"{now.isoformat()} {'running' if is_running else 'stopped'}"
                copy.execute("REPLACE INTO facts VALUES (?, ?)", [STAMP, stamp])
            check(draft)
        except (sqlite3.Error, ValueError) as error:
            raise BackupError(f"The copy of {database.location} failed ({error}).") from None
        return _keep_if_of_other_database(describe(file), describe(draft))


def check(file: Path) -> None:
    """Reads every page and index, and raises `sqlite3.Error` at the first damage."""
    with closing(sqlite3.connect(file)) as copy:
        (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(f"it is damaged: {' '.join(verdict.split())}")
        copy.execute("SELECT version_num FROM alembic_version")


def _copy(database: Database, draft: Path) -> None:
    if database.is_sqlite:
        database.copy_to(draft)
        return
    with Database(URL.create("sqlite", database=f"{draft}.filling")) as copy:
        with database.reading() as source, copy.writing() as target:
            transfer.freeze(source)
            transfer.copy_tables(source, target)
        copy.copy_to(draft)


def _keep_if_of_other_database(older: Backup | None, newer: Backup | None) -> Path | None:
    """Renames the older backup if it is of another database, so that the newer does not replace it."""
    if not (older and older.reminders) or (newer and newer.created == older.created):
        return None
    if not (newer and newer.reminders):
        raise BackupError(
            f"{older.file} holds the reminders of another database, and this one has none. "
            f"If that database was lost, run `reminderd restore {older.file}`. If not, move the file away."
        )
    return older.file.resolve().rename(f"{older.file}.kept-{older.written_at:%Y%m%dT%H%M%SZ}")
