"""Writing a file whole or not at all, and clearing the drafts that a killed process left."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

DRAFT = "draft"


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
    clear_abandoned(beside.parent)
    with TemporaryDirectory(dir=beside.parent, prefix=f".{beside.name}.") as folder, _opened(folder) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (draft := Path(folder, DRAFT)).touch(mode=0o600)
        yield draft


def clear_abandoned(parent: Path) -> None:
    """Deletes the hidden folders of drafts that no process is using."""
    with suppress(OSError):
        for folder in [draft.parent for draft in parent.glob(f".*.????????/{DRAFT}")]:
            with suppress(OSError), _opened(folder) as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if all(DRAFT in file.name for file in folder.iterdir()):
                    shutil.rmtree(folder)


def _sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path | str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
