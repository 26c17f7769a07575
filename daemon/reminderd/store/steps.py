"""Long work in short transactions, so that everyone else has the database in between.

The work stays plain code. Once a step has used its time, it is committed and the work waits where it stands:
at the next query or row that it reads or, while it is changing things, at the next item of `changing`.
"""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy import event
from sqlalchemy.orm import ORMExecuteState, Session

T = TypeVar("T")
Opener = Callable[[], AbstractContextManager[object]]
# Marks the present, and returns a function that reverts the changes committed since.
Checkpoint = Callable[[], Callable[[], None]]

clock = time.monotonic
STEP_SECONDS = 0.04
CLAIM_SECONDS = 0.02  # How often work looks whether a claim has become free.
MOST_REHEARSED = 25  # Reminders changed in a trial run. It is more than a receipt shows.


@dataclass
class Steps:
    """The state of one piece of work, kept on its session."""

    wait: Callable[[float], object]  # Lets others work, for at least so many seconds.
    claims: dict[Hashable, "Steps"] = field(default_factory=dict)  # Shared by all work on the database.
    checkpoint: Checkpoint | None = None
    committed: int = 0
    began_at: float = field(default_factory=lambda: clock())
    is_stale: bool = False  # Others have had the database since its rows were loaded.
    is_last: bool = False
    unbroken: int = 0
    rehearsals: list[set[int]] = field(default_factory=list)  # For each trial run, the reminders left out.
    levels: list[tuple[ExitStack, Opener]] = field(default_factory=list)  # The transaction, then savepoints.

    @contextmanager
    def level(self, opener: Opener) -> Iterator[None]:
        """Opens a transaction or a savepoint, which is opened anew in each step."""
        with ExitStack() as opened:
            opened.enter_context(opener())
            self.levels.append((opened, opener))
            try:
                yield
            finally:
                self.levels.pop()

    def end_step(self, seconds: float = 0) -> None:
        for opened, _ in reversed(self.levels):
            opened.close()
        self.committed, self.is_stale = self.committed + 1, True
        self.wait(seconds)
        for opened, opener in self.levels:
            opened.enter_context(opener())
        self.began_at = clock()


class SteppedSession(Session):
    """A session whose queries can end a step."""


def of(session: Session) -> Steps:
    """Returns a session's steps. One that was not opened for steps has only a last one."""
    if "steps" not in session.info:
        session.info["steps"] = Steps(time.sleep, is_last=True)
    found: Steps = session.info["steps"]
    return found


def allow(session: Session, steps: Steps) -> None:
    """Starts the first step of a `SteppedSession`."""
    session.info["steps"], steps.began_at = steps, clock()


def claim(session: Session, key: Hashable) -> None:
    """Waits until no other work has the key, and keeps it to the end of this work."""
    steps = of(session)
    while steps.claims.setdefault(key, steps) is not steps:
        steps.end_step(CLAIM_SECONDS)
    _forget_stale_rows(session)


def give_way(session: Session) -> None:
    """Ends the step if its time is up. Rows that are loaded may then be out of date until `changing`."""
    steps = of(session)
    if is_time_up(steps.began_at) and not (steps.is_last or steps.rehearsals):
        steps.end_step()


def changing(
    session: Session, items: Iterable[T], reminder_id: Callable[[T], int | None] = lambda item: None
) -> Iterator[T]:
    """Yields each item with the rows up to date. A step ends between two items, never within one.

    A rehearsal (a trial run that is rolled back) must fit into one step, so it passes over all but the
    first few items about reminders.
    """
    steps, rehearsed = of(session), 0
    for place, item in enumerate(items):
        if steps.rehearsals and (key := reminder_id(item)) and (rehearsed := rehearsed + 1) > MOST_REHEARSED:
            steps.rehearsals[-1].add(key)
            continue
        if place:
            give_way(session)
        _forget_stale_rows(session)
        with unbroken(session):
            yield item


@contextmanager
def unbroken(session: Session) -> Iterator[None]:
    """Keeps queries from ending a step within the block. Only `changing` and `give_way` then do."""
    (steps := of(session)).unbroken += 1
    try:
        yield
    finally:
        steps.unbroken -= 1


def finish(session: Session) -> None:
    """Makes this step the last, so that all that follows is committed together."""
    of(session).is_last = True


def is_time_up(began_at: float) -> bool:
    return clock() - began_at >= STEP_SECONDS


@event.listens_for(SteppedSession, "do_orm_execute")
def _before_query(query: ORMExecuteState) -> None:
    if query.execution_options.get("yield_per"):  # A cursor cannot outlive its transaction.
        finish(query.session)
    elif query.is_select:
        _while_reading(query.session)


@event.listens_for(SteppedSession, "loaded_as_persistent")
def _while_reading(session: Session, row: object = None) -> None:
    """Ends the step between loaded rows. That is safe, since a query fetches all before it makes objects."""
    if not (of(session).unbroken or session._flushing):
        give_way(session)


def _forget_stale_rows(session: Session) -> None:
    if (steps := of(session)).is_stale:
        session.flush()
        session.expire_all()
        steps.is_stale = False
