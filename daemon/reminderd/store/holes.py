"""The stretches of which the record may lack something."""

from datetime import datetime, timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from reminderd.store.tables import Hole

TELEGRAM_KEEPS = timedelta(hours=24)  # It drops a message that has not been fetched by then.


def add(session: Session, start: datetime, end: datetime, *, is_restore: bool) -> None:
    session.add(Hole(start=start, end=end, is_restore=is_restore))


def latest_since(session: Session, instant: datetime) -> Hole | None:
    """Returns the latest hole that ends at or after an instant."""
    return session.scalar(select(Hole).where(Hole.end >= instant).order_by(Hole.id.desc()).limit(1))


def last_restore(session: Session) -> Hole | None:
    return session.scalar(select(Hole).filter_by(is_restore=True).order_by(Hole.id.desc()).limit(1))


def asked_at(session: Session) -> datetime | None:
    """Returns when users were last asked about the doses that restores have lost. Each asks about all."""
    return session.scalar(select(func.max(Hole.asked_at)))


def note_asked(session: Session, now: datetime) -> None:
    session.execute(update(Hole).filter_by(is_restore=True, asked_at=None).values(asked_at=now))


def follow_clock_back(session: Session, now: datetime) -> None:
    """Takes back what a clock that was ahead made of the holes."""
    session.execute(delete(Hole).filter_by(is_restore=False).where(Hole.end > now))
    session.execute(update(Hole).where(Hole.end > now).values(end=now))
    session.execute(update(Hole).where(Hole.asked_at > now).values(asked_at=now))
