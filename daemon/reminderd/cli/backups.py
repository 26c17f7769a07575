"""`reminderd backup`."""

from pathlib import Path
from typing import Annotated

import typer
from sqlalchemy import URL

from reminderd.cli.drafts import replacing
from reminderd.cli.output import tell
from reminderd.settings import load_settings
from reminderd.store import transfer
from reminderd.store.database import Database


def backup(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Copy the database, even in use, to a SQLite file."""
    with Database(load_settings().database_url) as database, replacing(file, database) as draft:
        if database.is_sqlite:
            database.copy_to(draft)
        else:
            with Database(URL.create("sqlite", database=f"{draft}.filling")) as copy:
                with database.reading() as source, copy.writing() as target:
                    transfer.freeze(source)
                    transfer.copy_tables(source, target)
                copy.copy_to(draft)
    tell(f"Wrote {file}.")
