"""Finding occurrences."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager

from reminderd.store.tables import Occurrence, OccurrenceState, Reminder

LIVE = (OccurrenceState.WAITING, OccurrenceState.SENDING, OccurrenceState.OPEN, OccurrenceState.FAILED)


def live(session: Session, reminder_ids: Collection[int]) -> defaultdict[int, list[Occurrence]]:
    """Each reminder's unfinished occurrences, oldest first."""
    query = select(Occurrence).where(Occurrence.reminder_id.in_(reminder_ids), Occurrence.state.in_(LIVE))
    grouped = defaultdict(list)
    for occurrence in sorted(session.scalars(query), key=lambda each: each.due_at):
        grouped[occurrence.reminder_id].append(occurrence)
    return grouped


def history(session: Session, reminder_id: int, limit: int | None = None) -> Sequence[Occurrence]:
    """Newest first."""
    query = select(Occurrence).filter_by(reminder_id=reminder_id)
    return session.scalars(query.order_by(Occurrence.due_at.desc(), Occurrence.id.desc()).limit(limit)).all()


def in_chat(
    session: Session,
    chat_id: int,
    since: datetime,
    states: Collection[str] | None = None,
    limit: int | None = None,
) -> Sequence[Occurrence]:
    """Those due or answered since an instant, newest first."""
    query = select(Occurrence).join(Reminder).options(contains_eager(Occurrence.reminder))
    query = query.where(
        Reminder.chat_id == chat_id, (Occurrence.due_at >= since) | (Occurrence.answered_at >= since)
    )
    if states:
        query = query.where(Occurrence.state.in_(states))
    return session.scalars(query.order_by(Occurrence.due_at.desc(), Occurrence.id.desc()).limit(limit)).all()
