"""Writing a file that the operator has named, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from reminderd.store.database import Database


@contextmanager
def replacing(file: Path, database: Database) -> Iterator[Path]:
    """A private draft, which takes the file's place only once it is whole and on disk."""
    target = file.resolve()
    own = [Path(f"{database.path.resolve()}{end}") for end in ("", "-wal", "-shm")] if database.path else []
    if target in own or Path(f"{target}-wal").exists():
        raise typer.BadParameter(f"{file} is a database in use, so choose another name")
    if not target.parent.is_dir() or (file.exists() and not file.is_file()):
        raise typer.BadParameter(f"{file} is not the name of a file in a folder that exists")
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written)
        draft.replace(target)
