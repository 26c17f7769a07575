"""Runs a turn's work in a transaction. Changes are journalled, so long work can be committed in steps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.settings import Settings
from reminderd.store import inbox, journal, steps
from reminderd.store.database import Database
from reminderd.store.transactions import Session

T = TypeVar("T")


@dataclass(frozen=True)
class TurnTransaction:
    database: Database
    settings: Settings
    turn_id: int

    async def act(self, work: Callable[[Actor], T]) -> T:
        def transaction(session: Session) -> T:
            turn = inbox.get(session, self.turn_id)
            assert turn
            steps.claim(session, turn.user_id)  # One user's chats and trips change the same reminders.
            journal.record(session, turn.id, turn.sent_at)
            actor = Actor(session, self.settings, turn.user, turn.chat, turn.sent_at, turn)
            steps.of(session).checkpoint = partial(_checkpoint, actor)
            return work(actor)

        return await self.database.write(transaction, in_steps=True)


def _checkpoint(actor: Actor) -> Callable[[], None]:
    """Returns what puts the turn back to where it now stands."""
    session, turn = actor.session, actor.message
    mark, details, undoes = journal.last_entry(session), turn.details, turn.undoes

    def take_back() -> None:
        if replay.revert(actor, journal.changes(session, turn.id, since_entry=mark)):
            journal.erase(session, turn.id, since_entry=mark)
        turn.details, turn.undoes = details, undoes

    return take_back
