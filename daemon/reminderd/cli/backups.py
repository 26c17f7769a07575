"""`reminderd backup` and `restore`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from reminderd.cli.admin import as_admin, check_name
from reminderd.cli.output import tell
from reminderd.core.clock import system_clock
from reminderd.settings import load_settings
from reminderd.store import backups, overview, people, reminders, upkeep
from reminderd.store.database import Database
from reminderd.store.files import sqlite_path
from reminderd.store.transactions import DatabaseError


def backup(file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")]) -> None:
    """Copy the database, even in use, to a SQLite file, and check the copy."""
    url = load_settings().database_url
    check_name(file, sqlite_path(url))
    with Database(url, create=False) as database:
        is_running = any(map(database.is_locked, people.CHANNELS))
        if kept := backups.save(database, file, system_clock(), is_running=is_running):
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
    from reminderd.service import restore as mending  # It brings in most of the daemon.

    report = mending.restore(load_settings(), file, system_clock())
    with as_admin() as restored:
        counts = overview.by_status(restored.session)
        zone = restored.settings.timezone
    current = sum(counts[status] for status in reminders.CURRENT)
    tell(f"Restored {file} to {restored.database.location}. Active and paused reminders: {current}.")
    if report.kept_in:
        tell(f"What it replaced is kept in {report.kept_in}.")
    if report.lost:
        start, end = (f"{edge.astimezone(zone):%a %F %R %Z}" for edge in report.lost)
        tell(f"Lost: all that happened from {start} to {end}. Limits and stocks that reach into it say so.")
        tell(f"Chats to be told at the next start: {report.chats}.")
        tell(f"Doses that will be asked about, and will not ring: {report.doses}.")
    else:
        tell("The daemon has not run since the backup, so this is taken as a planned move. Nobody is asked.")
    if report.withdrawn or report.is_withdrawn_known:
        tell(f"Withdrawn since the backup, and still withdrawn: {_counted(report.withdrawn)}.")
    if report.lost and not report.is_withdrawn_known:
        tell("No later copy of this database could be read, so what was withdrawn since is unknown.")
        tell(f"Suspended until their users confirm them: {_counted(report.suspended)}.")
        tell(f"Allowed, so revoke any who should not be: {', '.join(report.allowed) or 'nobody'}.")


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.items() if count) or "nothing"
