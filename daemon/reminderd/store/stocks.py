"""Finding, adding and removing stocks."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from reminderd.store.tables import Reminder, Stock


def get(session: Session, stock_id: int) -> Stock | None:
    return session.get(Stock, stock_id)


def add(session: Session, stock: Stock) -> None:
    session.add(stock)


def remove(session: Session, stock: Stock) -> None:
    session.delete(stock)


def matching(session: Session, **filters: int) -> Sequence[Stock]:
    """Returns the stocks of a `chat_id`, of a `user_id`, or all of them."""
    return session.scalars(select(Stock).filter_by(**filters).order_by(Stock.id)).all()


def has_named(session: Session, chat_id: int, user_id: int, name: str) -> bool:
    return any(stock.name == name for stock in matching(session, chat_id=chat_id, user_id=user_id))


def owners_reminders(session: Session, stock: Stock) -> Sequence[Reminder]:
    """Returns the reminders that could draw on a stock, ended ones too."""
    query = select(Reminder).filter_by(chat_id=stock.chat_id, user_id=stock.user_id)
    return session.scalars(query.order_by(Reminder.id)).all()
