"""Facts about the installation, Claude's usage, and pruning."""

from collections.abc import Mapping
from datetime import date, datetime

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from reminderd.store.tables import Entry, Fact, Occurrence, Outgoing, Reminder, State, Status, Turn, Usage

# At the default model's prices, one search costs as much as this many input tokens.
TOKENS_PER_SEARCH = 100_000
PRUNE_BATCH = 2_000


def fact(session: Session, name: str) -> str | None:
    found = session.get(Fact, name)
    return found.value if found else None


def set_fact(session: Session, name: str, value: str | None) -> None:
    if value is None:
        session.execute(delete(Fact).filter_by(name=name))
    else:
        session.merge(Fact(name=name, value=value))


def add_usage(session: Session, day: date, user_id: int, counts: Mapping[str, int]) -> None:
    if usage := session.get(Usage, (day, user_id)):
        for name, count in counts.items():
            setattr(usage, name, getattr(usage, name) + count)
    else:
        session.add(Usage(day=day, user_id=user_id, **counts))


def tokens_spent(session: Session, day: date, user_id: int | None = None) -> int:
    tokens = (
        Usage.input_tokens + Usage.cached_tokens + Usage.output_tokens + Usage.searches * TOKENS_PER_SEARCH
    )
    query = select(func.sum(tokens)).where(Usage.day == day)
    return session.scalar(query if user_id is None else query.where(Usage.user_id == user_id)) or 0


def prune(session: Session, before: datetime) -> bool:
    """Delete a batch of old history, and tell whether there may be more. Nothing still owed is touched."""
    finished = Occurrence.state.not_in([State.WAITING, State.SENDING, State.FAILED]) & Occurrence.ring_at.is_(
        None
    )
    ended = Reminder.status.in_([Status.DONE, Status.CANCELLED])
    old = {
        Occurrence: finished
        & (Occurrence.due_at < before)
        & (func.coalesce(Occurrence.answered_at, Occurrence.sent_at, Occurrence.due_at) < before),
        Reminder: ended
        & (func.coalesce(Reminder.cancelled_at, Reminder.fired_through) < before)
        & (Reminder.cancelled_at.is_not(None) | ~exists().where(Occurrence.reminder_id == Reminder.id)),
        Turn: Turn.handled_at < before,
        Entry: Entry.at < before,
        Outgoing: Outgoing.sent_at < before,
    }
    more = False
    for table, condition in old.items():
        key = table.__table__.c.id
        ids = session.scalars(select(key).where(condition).limit(PRUNE_BATCH)).all()
        session.execute(delete(table).where(key.in_(ids)))
        more |= len(ids) == PRUNE_BATCH
    session.execute(delete(Usage).where(Usage.day < before.date()))
    return more
