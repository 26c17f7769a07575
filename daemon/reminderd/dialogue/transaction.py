"""Runs a turn's work in transactions. Long work takes several, and the journal keeps it all or nothing."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeAlias, TypeVar

from reminderd.actions import undo
from reminderd.core.actor import Actor
from reminderd.core.intents import Work, run_batch
from reminderd.settings import Settings
from reminderd.store import inbox, journal
from reminderd.store.database import Database
from reminderd.store.journal import Change
from reminderd.store.shapes import Details, ToolCall
from reminderd.store.transactions import DatabaseError, Session, TooManyRows, all_or_nothing, loading_few_rows
from reminderd.text.language import in_one_language

T = TypeVar("T")
Found = TypeVar("Found")
Sequel: TypeAlias = "Callable[[Actor], T | Batches[T]]"


@dataclass(frozen=True)
class Batches(Generic[T]):
    """Intents to run a batch at a time, and what follows them. It outlives a session, so it holds no rows."""

    work: Work
    then: "Callable[[Actor, Work], T | Batches[T]]"  # It shares the last batch's transaction.
    # Returns what follows once the work has been reverted. An error that is raised instead ends the attempt.
    on_error: "Callable[[Actor, Exception], Sequel[T]] | None" = None


@dataclass(frozen=True)
class TurnTransaction:
    """Opens transactions for one turn, each with a fresh actor and under the turn's journal."""

    database: Database
    settings: Settings
    turn_id: int
    user_id: int | None = None  # Known once the turn has been opened.
    keeps_one_language: bool = False  # A transaction that lacked a translation is done again in English.

    async def act(self, work: Callable[[Actor], T]) -> T:
        """Runs short work in one transaction."""
        async with self.database.lock_of(self.user_id) if self.user_id is not None else nullcontext():
            return await self._commit(work)

    async def run_in_batches(self, begin: Callable[[Actor], Batches[T]]) -> T:
        """Runs `begin` and the batches that it returns, with a commit after each.

        The first batch shares the transaction of `begin`, so short work takes only that one.
        """

        def first_batch(actor: Actor) -> tuple[Checkpoint, T | Batches[T]]:
            checkpoint = Checkpoint.of(actor)
            return checkpoint, _advance(begin(actor), checkpoint, actor)

        assert self.user_id is not None
        async with self.database.lock_of(self.user_id):
            checkpoint, result = await self._commit(first_batch)
            while isinstance(result, Batches):
                result = await self._commit(partial(_advance, result, checkpoint))
            return result

    async def read_then(
        self,
        read: Callable[[Actor], Found],
        then: Callable[[Actor, Found], Batches[T]],
        *,
        is_long: bool = False,
    ) -> T:
        """Runs a reader, and then acts on what it found as `run_in_batches` does.

        The two share a transaction, unless the reading is long: then it has a connection of its own.
        """

        def read_briefly(actor: Actor) -> Found:
            with loading_few_rows(actor.session):
                return read(actor)

        if not is_long:
            with suppress(TooManyRows):
                return await self.run_in_batches(lambda actor: then(actor, read_briefly(actor)))
        found = await self.read_aside(read)
        return await self.run_in_batches(lambda actor: then(actor, found))

    async def read_aside(self, read: Callable[[Actor], T]) -> T:
        return await self.database.read_aside(partial(self._in_session, read))

    async def _commit(self, work: Callable[[Actor], T]) -> T:
        return await self.database.write_low_priority(partial(self._in_session, work))

    def _in_session(self, work: Callable[[Actor], T], session: Session) -> T:
        turn = inbox.get(session, self.turn_id)
        assert turn
        journal.record(session, turn.id, turn.sent_at)
        actor = Actor(session, self.settings, turn.user, turn.chat, turn.sent_at, turn)
        if self.keeps_one_language and actor.translator.catalogue:  # English needs no savepoint.
            return in_one_language(partial(work, actor), partial(all_or_nothing, session))
        return work(actor)


@dataclass(frozen=True)
class Checkpoint:
    """A point that a turn can go back to: a journal entry, and the fields of its row that work changes."""

    entry: int
    details: Details
    undoes: int | None
    trace: list[ToolCall]

    @classmethod
    def of(cls, actor: Actor) -> "Checkpoint":
        turn = actor.this_turn
        return cls(journal.last_entry(actor.session), turn.details, turn.undoes, turn.trace)

    def go_back(self, actor: Actor, then: "Sequel[T]") -> Batches[T]:
        """Returns the batches that revert what the turn has changed since."""
        changes = journal.changes(actor.session, actor.this_turn.id, since_entry=self.entry)
        blocked: list[Change] = []

        def finish(actor: Actor, reverted: Work) -> T | Batches[T]:
            turn = actor.this_turn
            turn.details, turn.undoes, turn.trace = self.details, self.undoes, self.trace
            # What could not be reverted stays in the journal, for the receipt.
            journal.erase(actor.session, turn.id, since_entry=self.entry, keeping=blocked)
            return then(actor)

        return Batches(Work.of(undo.reverting(actor, changes, blocked)), finish)


def _advance(batches: T | Batches[T], checkpoint: Checkpoint, actor: Actor) -> T | Batches[T]:
    """Runs the next batch and, after the last, what follows. Returns the result, or the batches left."""
    while isinstance(batches, Batches):
        try:
            with all_or_nothing(actor.session):
                work = run_batch(actor, batches.work)
                if work.left:
                    return replace(batches, work=work)
                following = batches.then(actor, work)
        except Exception as error:
            if batches.on_error is None or isinstance(error, DatabaseError):
                raise
            following = checkpoint.go_back(actor, batches.on_error(actor, error))
        batches = following
    return batches
