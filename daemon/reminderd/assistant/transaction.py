"""A turn's way to the database. Each step is one transaction, and what it changes is journalled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy.orm import Session

from reminderd.core.actor import Actor
from reminderd.settings import Settings
from reminderd.store import journal
from reminderd.store.database import Database
from reminderd.store.tables import Turn

T = TypeVar("T")


@dataclass(frozen=True)
class TurnTransaction:
    database: Database
    settings: Settings
    turn_id: int

    async def act(self, step: Callable[[Actor], T]) -> T:
        def transaction(session: Session) -> T:
            turn = session.get_one(Turn, self.turn_id)
            journal.record(session, turn.id, turn.sent_at)
            return step(Actor(session, self.settings, turn.user, turn.chat, turn.sent_at, turn))

        return await self.database.write_low_priority(transaction)
