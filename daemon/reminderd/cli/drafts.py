"""Writing a file that the operator has named."""

from contextlib import AbstractContextManager
from pathlib import Path

import typer

from reminderd.store.database import Database
from reminderd.store.drafts import drafted
from reminderd.store.sqlite_files import files_of


def replacing(file: Path, database: Database) -> AbstractContextManager[Path]:
    """Checks the name, and gives a draft that takes the file's place once it is whole."""
    check_name(file, database.path)
    return drafted(file)


def check_name(file: Path, database_path: Path | None) -> None:
    target = file.resolve()
    if (database_path and target in files_of(database_path)) or Path(f"{target}-wal").exists():
        raise typer.BadParameter(f"{file} is a database in use, so choose another name")
    if not target.parent.is_dir() or (file.exists() and not file.is_file()):
        raise typer.BadParameter(f"{file} is not the name of a file in a folder that exists")
