"""Parts of a transaction. Code outside `store` passes a session along, and calls nothing on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError as DatabaseError
from sqlalchemy.orm import Session

from reminderd.store.tables import Row

__all__ = ["DatabaseError", "Session", "abandon", "all_or_nothing", "rolled_back"]


@contextmanager
def all_or_nothing(session: Session) -> Iterator[None]:
    """An exception takes back what the block changed, and leaves the transaction usable."""
    with session.begin_nested():
        yield


@contextmanager
def rolled_back(session: Session, *in_use: Row) -> Iterator[None]:
    """Always takes back what the block changed."""
    savepoint = session.begin_nested()
    try:
        yield
    finally:
        savepoint.rollback()
        for row in in_use:  # The journal can tell what a field was only if the row is loaded.
            session.refresh(row)


def abandon(session: Session) -> None:
    """Takes back the whole transaction, as a dry run does."""
    session.rollback()
