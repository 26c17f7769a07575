"""Scheduling the review of shares, stocks and links: at their `wake_at`, or at once after a change."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import TypeVar

from sqlalchemy import BindParameter, Select, bindparam, select, update
from sqlalchemy.orm import Session

from reminderd.store.shapes import Json
from reminderd.store.tables import LONG_AGO, Chat, Link, Medicine, Reminder, Share, Stock, Turn

Watch = TypeVar("Watch", Share, Stock, Link)
MOST_TOGETHER = 50  # Twice what one alert can name. Each takes a few milliseconds.

# What an unfinished turn has changed may yet be reverted, so nobody is told of it.
_BUSY_CHATS = select(Turn.chat_id).where(Turn.handled_at.is_(None))
_CHANGED: BindParameter[list[int]] = bindparam("changed", expanding=True)
_WAKE = (
    update(Share).where(Share.reminder_id.in_(_CHANGED)).values(wake_at=LONG_AGO),
    update(Stock)
    .where(Stock.medicine_id.in_(select(Reminder.medicine_id).where(Reminder.id.in_(_CHANGED))))
    .values(wake_at=LONG_AGO),
)


def _waking(table: type[Watch], with_chat: Select[int]) -> Select[int]:
    is_due = table.wake_at <= bindparam("by")
    here = (Chat.channel == bindparam("channel")) & Chat.id.not_in(_BUSY_CHATS)
    return with_chat.where(is_due, here).order_by(table.wake_at)


_WAKING = {
    Share: _waking(Share, select(Share.id).join(Reminder).join(Chat)),
    Stock: _waking(Stock, select(Stock.id).join(Medicine).join(Chat)),
    Link: _waking(Link, select(Link.id).join(Chat, Chat.external_id == Link.carer_id)),
}
_DUE_IN_LINK = (
    select(Share.id)
    .join(Reminder)
    .where(
        Share.link_id == select(Share.link_id).filter_by(id=bindparam("id")).correlate(None).scalar_subquery()
    )
    .where(Share.wake_at <= bindparam("by"), Reminder.medicine_id.is_not(None))
    .where(Reminder.chat_id.not_in(_BUSY_CHATS))
    .limit(MOST_TOGETHER)
)
EARLIEST = [
    query.with_only_columns(table.__table__.c.wake_at).limit(1).scalar_subquery()
    for table, query in _WAKING.items()
]


def wake(session: Session, reminder_ids: Collection[int]) -> None:
    """Makes the shares and stocks of these reminders due for review."""
    for statement in _WAKE if reminder_ids else ():
        session.connection().execute(statement, {"changed": list(reminder_ids)})


def wake_carer(session: Session, carer_id: int) -> None:
    """Makes a carer's shares due for review, since they have come into reach or gone out of it."""
    of_carer = select(Link.id).filter_by(carer_id=carer_id)
    session.execute(update(Share).where(Share.link_id.in_(of_carer)).values(wake_at=LONG_AGO))


def wake_all(session: Session, table: type[Watch]) -> None:
    session.connection().execute(update(table).values(wake_at=LONG_AGO))


def wake_after(session: Session, entries: Sequence[Json]) -> None:
    """Wakes the shares and stocks that journal entries affect, so that no verb has to remember to."""
    wake(session, {entry["reminder_id"] for entry in entries} - {None})
    for entry in entries:
        if entry["table_name"] == Stock.__tablename__:
            set_wake(session, Stock, entry["row_id"], LONG_AGO)
        elif entry["table_name"] == Link.__tablename__:
            set_wake(session, Link, entry["row_id"], LONG_AGO)
            session.connection().execute(
                update(Share).filter_by(link_id=entry["row_id"]).values(wake_at=LONG_AGO)
            )


def set_wake(session: Session, table: type[Watch], row_id: int, at: datetime | None) -> None:
    """Sets when a row is next reviewed. It works on a row that cannot be loaded, and during a flush."""
    session.connection().execute(update(table).filter_by(id=row_id).values(wake_at=at))


def due_ids(session: Session, table: type[Watch], channel: str, by: datetime, limit: int) -> Sequence[int]:
    return session.scalars(_WAKING[table].limit(limit), {"channel": channel, "by": by}).all()


def due_with(session: Session, share_id: int, by: datetime) -> list[int]:
    """Returns a share, and the due shares of medicines that go through the same link."""
    return list(dict.fromkeys([share_id, *session.scalars(_DUE_IN_LINK, {"id": share_id, "by": by})]))


def all_ids(session: Session, table: type[Watch]) -> Sequence[int]:
    return session.scalars(select(table.id)).all()


def get(session: Session, table: type[Watch], row_id: int) -> Watch | None:
    return session.get(table, row_id)
