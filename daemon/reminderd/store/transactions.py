"""Parts of a transaction. Code outside `store` passes a session along, and calls nothing on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError as DatabaseError
from sqlalchemy.orm import Session

from reminderd.store import steps

__all__ = ["DatabaseError", "Session", "abandon", "all_or_nothing", "flush", "rolled_back"]


@contextmanager
def all_or_nothing(session: Session) -> Iterator[None]:
    """Takes back what the block changed if it raises, and leaves the transaction usable."""
    work = steps.of(session)
    take_back, committed = work.checkpoint and work.checkpoint(), work.committed
    try:
        with work.level(session.begin_nested):
            yield
    except Exception as error:
        # The savepoint reaches back only to the start of the present step.
        if take_back and work.committed > committed and not isinstance(error, DatabaseError):
            take_back()
        raise


@contextmanager
def rolled_back(session: Session) -> Iterator[set[int]]:
    """Always takes back what the block changed. Yields the reminders that `steps.changing` passes over."""
    savepoint, rehearsals = session.begin_nested(), steps.of(session).rehearsals
    rehearsals.append(set())
    try:
        yield rehearsals[-1]
    finally:
        rehearsals.pop()
        savepoint.rollback()


def abandon(session: Session) -> None:
    """Takes back the whole transaction, as a dry run does."""
    session.rollback()


def flush(session: Session) -> None:
    """Writes the changes so far, without committing them."""
    session.flush()
