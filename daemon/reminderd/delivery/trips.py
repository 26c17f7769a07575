"""Changing a user's zone as a trip begins or ends, with a short note each time."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from reminderd.actions import travel
from reminderd.core.actor import Actor
from reminderd.core.damage import set_aside_on_error
from reminderd.core.intents import Work, run_batch
from reminderd.core.messages import Message
from reminderd.settings import Settings
from reminderd.store import journal, outbox, trips
from reminderd.store.database import Database
from reminderd.store.tables import OutboxKind, Trip
from reminderd.store.transactions import Session
from reminderd.text.language import in_one_language
from reminderd.views import receipts


class ZoneChanges:
    """Starts and ends trips, beside firing.

    Firing passes over a user whose trip is due, as one that was cut short still is.
    """

    def __init__(
        self, database: Database, settings: Settings, channel: str, on_done: Callable[[], None]
    ) -> None:
        self._database, self._settings, self._channel, self._on_done = database, settings, channel, on_done
        self._working: dict[int, asyncio.Task[None]] = {}  # By user.

    async def start_due(self, now: datetime) -> None:
        for user_id in [user_id for user_id, task in self._working.items() if task.done()]:
            self._working.pop(user_id).result()
        for user_id in await self._database.read(partial(trips.users_due, channel=self._channel, by=now)):
            if user_id not in self._working:
                self._working[user_id] = task = asyncio.create_task(self._change(user_id, now))
                task.add_done_callback(lambda _: self._on_done())

    def stop(self) -> None:
        for task in self._working.values():
            task.cancel()

    async def _change(self, user_id: int, now: datetime) -> None:
        next_batch = partial(advance_first, self._settings, self._channel, user_id, now)
        async with self._database.lock_of(user_id):
            moves = None
            while moves := await self._database.write_low_priority(partial(next_batch, moves)):
                pass


def advance_first(
    settings: Settings, channel: str, user_id: int, now: datetime, moves: Work | None, session: Session
) -> Work | None:
    """Runs one batch of beginning or ending a user's first due trip. Returns the moves left for the next.

    The trip itself changes with the last batch, so one that a crash has cut short is still due.
    """
    if (trip_id := trips.first_due_id(session, channel, user_id, now)) is None:
        return None
    with set_aside_on_error(session, settings, Trip, trip_id, now):
        trip = trips.get(session, trip_id)
        assert trip
        # As of its own time, so that after downtime each dose is on record in the zone that applied.
        actor = Actor(session, settings, trip.user, trip.chat, trip.wake_at)
        is_over = bool(trip.home)
        journal.record(session, None, trip.wake_at)  # To take it back if the clock was wrong.
        zone = ZoneInfo(trip.home or trip.zone)
        moves = moves or Work.of(travel.moves_to(actor, zone, was_assumed=actor.zone_is_assumed))
        if (moves := run_batch(actor, moves)).left:
            return moves
        travel.advance(actor, trip)
        if actor.user.allowed is not False:
            note = Message(in_one_language(lambda: receipts.trip_note(actor, is_over)))
            outbox.queue(session, actor.chat.id, OutboxKind.SAY, payload={"message": note.to_json()})
    return None
