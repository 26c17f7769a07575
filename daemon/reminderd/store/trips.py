"""Finding, adding and removing trips."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from reminderd.store.tables import Chat, Trip

_OF_USER = select(Trip).filter_by(user_id=bindparam("user_id")).order_by(Trip.first_day)
DUE = (
    select(Trip.id)
    .join(Chat)
    .where(Trip.wake_at <= bindparam("by"), Chat.channel == bindparam("channel"))
    .order_by(Trip.wake_at)
)


def get(session: Session, trip_id: int) -> Trip | None:
    return session.get(Trip, trip_id)


def add(session: Session, trip: Trip) -> Trip:
    session.add(trip)
    session.flush()
    return trip


def remove(session: Session, trip: Trip) -> None:
    session.delete(trip)


def discard(session: Session, trip_id: int) -> None:
    """Deletes a trip, even if its row cannot be loaded."""
    session.execute(delete(Trip).filter_by(id=trip_id))


def of_user(session: Session, user_id: int) -> Sequence[Trip]:
    """Returns a user's trips, soonest first."""
    return session.scalars(_OF_USER, {"user_id": user_id}).all()


def users_due(session: Session, channel: str, by: datetime) -> Sequence[int]:
    return session.scalars(DUE.with_only_columns(Trip.user_id), {"channel": channel, "by": by}).unique().all()


def first_due_id(session: Session, channel: str, user_id: int, by: datetime) -> int | None:
    return session.scalar(DUE.where(Trip.user_id == user_id).limit(1), {"channel": channel, "by": by})
