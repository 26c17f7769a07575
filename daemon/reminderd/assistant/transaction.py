"""A turn's way to the database. Each step is one transaction, and what it changes is journalled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from reminderd.core.actor import Actor
from reminderd.settings import Settings
from reminderd.store import inbox, journal
from reminderd.store.database import Database
from reminderd.store.transactions import Session

T = TypeVar("T")


@dataclass(frozen=True)
class TurnTransaction:
    database: Database
    settings: Settings
    turn_id: int

    async def act(self, step: Callable[[Actor], T]) -> T:
        def transaction(session: Session) -> T:
            turn = inbox.get(session, self.turn_id)
            assert turn
            journal.record(session, turn.id, turn.sent_at)
            return step(Actor(session, self.settings, turn.user, turn.chat, turn.sent_at, turn))

        return await self.database.write_low_priority(transaction)
