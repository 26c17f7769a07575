"""The files of a SQLite database, and the file locks by which processes share it."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL

HEADER_BYTES = 100
GIVE_WAY_SECONDS = 0.2  # SQLite's waiting writers look again every 0.1 s at the least.


def sqlite_path(url: URL) -> Path | None:
    is_file = url.get_backend_name() == "sqlite" and url.database
    return Path(url.database or "").expanduser().absolute() if is_file else None


def files_of(path: Path) -> list[Path]:
    """Returns the files that a SQLite database may consist of."""
    return [Path(f"{path.resolve()}{end}") for end in ("", "-wal", "-shm", "-journal")]


def lock_file(path: Path, channel: str, held_by: ExitStack) -> bool:
    """Takes a channel's lock on a SQLite database, if it is free."""
    file = held_by.enter_context(Path(f"{path.resolve()}.{channel}.lock").open("a"))  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def opening(path: Path) -> Iterator[None]:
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


class WaitingWriters:
    """The processes that wait to write. Each has a shared lock on the database's folder meanwhile.

    SQLite keeps no queue, so work in batches would take its lock back before another process noticed.
    """

    def __init__(self, path: Path | None) -> None:
        self._folder = os.open(path.resolve().parent, os.O_RDONLY) if path else None

    def close(self) -> None:
        if self._folder is not None:
            os.close(self._folder)

    @contextmanager
    def waiting(self, *, after_others: bool) -> Iterator[None]:
        """Shows this process as waiting during the block. With `after_others`, they may first go ahead."""
        deadline = time.monotonic() + GIVE_WAY_SECONDS
        while after_others and not self._lock(fcntl.LOCK_EX) and time.monotonic() <= deadline:
            time.sleep(0.001)
        self._lock(fcntl.LOCK_SH)
        try:
            yield
        finally:
            self._lock(fcntl.LOCK_UN)

    def _lock(self, operation: int) -> bool:
        with suppress(BlockingIOError):
            if self._folder is not None:
                fcntl.flock(self._folder, operation | fcntl.LOCK_NB)
            return True
        return False
