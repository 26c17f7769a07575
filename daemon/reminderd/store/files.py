"""A SQLite database's files and locks, and drafts, by which a file is written whole or not at all."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL

HEADER_BYTES = 100
GIVE_WAY_SECONDS = 0.2  # SQLite's waiting writers look again every 0.1 s at the least.
DRAFT = "draft"


def sqlite_path(url: URL) -> Path | None:
    is_file = url.get_backend_name() == "sqlite" and url.database
    return Path(url.database or "").expanduser().absolute() if is_file else None


def files_of(path: Path) -> list[Path]:
    """Returns the files that a SQLite database may consist of."""
    return [Path(f"{path.resolve()}{end}") for end in ("", "-wal", "-shm", "-journal")]


def lock_file(path: Path, channel: str, held_by: ExitStack) -> bool:
    """Takes a channel's lock on a SQLite database, if it is free."""
    file = held_by.enter_context(Path(f"{path.resolve()}.{channel}.lock").open("a"))  # noqa: SIM115
    return _try_lock(file.fileno(), fcntl.LOCK_EX)


@contextmanager
def opening_alone(path: Path) -> Iterator[None]:
    """Creates the file if it is missing, and lets no other process open it until the block ends."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with Path(f"{path}.lock").open("a") as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)
        # SQLite takes an empty file for a new database. The guard remembers that it was not.
        if not path.exists():
            path.touch(mode=0o600)
        elif path.stat().st_size < HEADER_BYTES and guard.tell():
            raise OSError("the file has been emptied; delete it to start afresh")
        yield
        if not guard.tell():
            guard.write("reminderd created the database beside this file.\n")


@contextmanager
def waiting_to_write(folder: int, *, after_others: bool) -> Iterator[None]:
    """Shows this process as waiting to write, by a shared lock on the database's folder.

    With `after_others`, those that are waiting already go first. SQLite keeps no queue, so work in batches
    would take its lock back before another process noticed.
    """
    deadline = time.monotonic() + GIVE_WAY_SECONDS
    while after_others and not _try_lock(folder, fcntl.LOCK_EX) and time.monotonic() <= deadline:
        time.sleep(0.001)
    _try_lock(folder, fcntl.LOCK_SH)
    try:
        yield
    finally:
        fcntl.flock(folder, fcntl.LOCK_UN)


@contextmanager
def drafted(file: Path) -> Iterator[Path]:
    """Yields a private draft, which takes the file's place only once it is whole and on disk."""
    target = file.resolve()
    with scratch_file(target) as draft:
        yield draft
        _sync(draft)
        draft.replace(target)
    _sync(target.parent)


@contextmanager
def scratch_file(beside: Path) -> Iterator[Path]:
    """Yields an empty file in a hidden folder, which is locked while it is in use and then deleted."""
    clear_abandoned_drafts(beside.parent)
    with TemporaryDirectory(dir=beside.parent, prefix=f".{beside.name}.") as folder, opened(folder) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (draft := Path(folder, DRAFT)).touch(mode=0o600)
        yield draft


def clear_abandoned_drafts(parent: Path) -> None:
    """Deletes the hidden folders of drafts that no process is using."""
    with suppress(OSError):
        for folder in [draft.parent for draft in parent.glob(f".*.????????/{DRAFT}")]:
            with suppress(OSError), opened(folder) as lock:
                if _try_lock(lock, fcntl.LOCK_EX) and all(DRAFT in file.name for file in folder.iterdir()):
                    shutil.rmtree(folder)


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _sync(path: Path) -> None:
    with opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def opened(path: Path | str) -> Iterator[int]:
    """Yields a descriptor of a file or a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
