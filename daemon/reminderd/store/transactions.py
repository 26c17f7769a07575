"""Parts of a transaction. Code outside `store` passes a session along, and calls nothing on it."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import thread_time
from typing import TypeVar

from sqlalchemy import event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session as Session

T = TypeVar("T")
DatabaseError = DBAPIError

FEW_ROWS = 250
SIZE = 100  # The most items in a batch.
# How long a batch may take, in processor time. By the wall, a starved process would get one item in each.
SECONDS = 0.04


class TooManyRows(BaseException):
    """Stops a reader that would keep others waiting. It is no fault, so no handler of errors may catch it."""


def all_or_nothing(session: Session) -> AbstractContextManager[object]:
    """Takes back what the block changed if it raises, and leaves the transaction usable."""
    return session.begin_nested()


@contextmanager
def rolled_back(session: Session) -> Iterator[None]:
    """Always takes back what the block changed."""
    savepoint = session.begin_nested()
    try:
        yield
    finally:
        savepoint.rollback()


@contextmanager
def loading_few_rows(session: Session) -> Iterator[None]:
    """Raises TooManyRows as soon as the block has loaded more than a few."""
    session.info["rows_left"] = FEW_ROWS
    try:
        yield
    finally:
        del session.info["rows_left"]


def abandon(session: Session) -> None:
    """Takes back the whole transaction, as a dry run does."""
    session.rollback()


def flush(session: Session) -> None:
    """Writes the changes so far, without committing them."""
    session.flush()


@event.listens_for(Session, "loaded_as_persistent")
def _count_row(session: Session, row: object) -> None:
    if "rows_left" in session.info:
        session.info["rows_left"] -= 1
        if session.info["rows_left"] < 0:
            raise TooManyRows


def one_batch(items: Iterable[T]) -> Iterator[T]:
    """Yields the first items, until there have been enough or they have taken too long. One always fits."""
    began_at = thread_time()
    for count, item in enumerate(items, 1):
        yield item
        if count >= SIZE or thread_time() - began_at >= SECONDS:
            return
