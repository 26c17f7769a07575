"""`reminderd backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from reminderd.cli.admin import as_admin
from reminderd.cli.drafts import check_name
from reminderd.cli.output import tell
from reminderd.core.clock import system_clock
from reminderd.settings import load_settings
from reminderd.store import backups, overview, people, reminders, restoring, upkeep
from reminderd.store.database import Database
from reminderd.store.sqlite_files import sqlite_path
from reminderd.store.transactions import DatabaseError


def backup(file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")]) -> None:
    """Copy the database, even in use, to a SQLite file, and check the copy."""
    url = load_settings().database_url
    check_name(file, sqlite_path(url))
    with Database(url, create=False) as database:
        if kept := backups.save(database, file):
            tell(f"{file} was a backup of another database, which is kept as {kept}.")
        tell(f"Wrote {file}.")
        try:
            with database.writing() as session:
                upkeep.record_backup(session, file, system_clock())
        except DatabaseError as error:
            tell(f"The backup is good, but `reminderd status` will not show it ({error.orig}).")


def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup.")]) -> None:
    """Put a backup in the database's place, and keep what it replaces.

    Stop the daemon first.
    """
    settings = load_settings()
    kept = restoring.restore(settings.database_url, file, settings.backup_folder, system_clock())
    with as_admin() as restored:
        counts = overview.by_status(restored.session)
        overdue = reminders.count_due(restored.session, people.TELEGRAM, restored.now)
    current = sum(counts[status] for status in reminders.CURRENT)
    tell(f"Restored {file} to {restored.database.location}. Active and paused reminders: {current}.")
    if kept:
        tell(f"What it replaced is kept in {kept}.")
    if overdue:
        tell(f"Due since the backup: {overdue}. Those ring at the next start, even if they have rung before.")
