"""How much long work goes into one transaction, before everyone else has the database."""

from collections.abc import Iterable, Iterator
from time import thread_time
from typing import TypeVar

T = TypeVar("T")

SIZE = 100
# Of processor time. By the wall, a starved process would pay for a whole transaction with every item.
SECONDS = 0.04


def one_batch(items: Iterable[T]) -> Iterator[T]:
    """Yields the first items, until there have been enough or they have taken too long. One always fits."""
    began_at = thread_time()
    for count, item in enumerate(items, 1):
        yield item
        if count >= SIZE or thread_time() - began_at >= SECONDS:
            return
