"""Changing a user's zone as a trip begins or ends, with a short note each time."""

from datetime import datetime

from reminderd.actions import travel
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.damage import set_aside_on_error
from reminderd.core.messages import Message
from reminderd.settings import Settings
from reminderd.store import outbox, trips
from reminderd.store.tables import OutboxKind, Trip
from reminderd.store.transactions import Session
from reminderd.views import receipts


def advance_due(session: Session, settings: Settings, channel: str, now: datetime) -> bool:
    """Handles the trip that has been due longest. False if none is."""
    if (trip_id := trips.first_due_id(session, channel, now + timing.LEAD)) is None:
        return False
    with set_aside_on_error(session, settings, Trip, trip_id, now):
        trip = trips.get(session, trip_id)
        assert trip
        # As of its own time, so that after downtime each dose is on record in the zone that applied.
        actor, is_over = Actor(session, settings, trip.user, trip.chat, trip.wake_at), bool(trip.home)
        travel.advance(actor, trip)
        if trip.user.allowed is not False:
            note = Message(receipts.trip_note(actor, is_over))
            outbox.queue(session, trip.chat_id, OutboxKind.SAY, payload={"message": note.to_json()})
    return True
