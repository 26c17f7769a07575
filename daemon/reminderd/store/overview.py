"""Figures about the whole installation, for the operator."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select, text
from sqlalchemy.orm import Session

from reminderd.store import people
from reminderd.store.journal import Emitted
from reminderd.store.reminders import CURRENT
from reminderd.store.tables import (
    Cause,
    Chat,
    JournalEntry,
    Occurrence,
    OccurrenceState,
    OutboxKind,
    Outgoing,
    Reminder,
    ReminderStatus,
    SystemValue,
    Turn,
    User,
)


def by_status(session: Session) -> dict[str, int]:
    rows = session.execute(select(Reminder.status, func.count()).group_by(Reminder.status))
    return dict.fromkeys(ReminderStatus, 0) | dict(rows.all())


def current_by_user(session: Session) -> dict[int, int]:
    query = select(Reminder.user_id, func.count()).where(Reminder.status.in_(CURRENT))
    return dict(session.execute(query.group_by(Reminder.user_id)).all())


def next_due(session: Session) -> tuple[int, datetime] | None:
    """Returns the id and time of the Telegram reminder that has work soonest."""
    query = select(Reminder.id, Reminder.wake_at).join(Chat).where(Chat.channel == people.TELEGRAM)
    query = query.where(Reminder.status == ReminderStatus.ACTIVE, Reminder.wake_at.is_not(None))
    found = session.execute(query.order_by(Reminder.wake_at).limit(1)).first()
    return (found.id, found.wake_at) if found else None


def events_about(session: Session, reminder_id: int) -> list[tuple[Emitted, datetime, Turn | None]]:
    """Returns the events about a reminder and its occurrences, oldest first, each with its time and turn."""
    query = select(JournalEntry, Turn).outerjoin(Turn).where(JournalEntry.reminder_id == reminder_id)
    return [
        (Emitted(entry.table_name, entry.row_id, reminder_id, entry.event), entry.at, turn)
        for entry, turn in session.execute(query.order_by(JournalEntry.id))
        if entry.event
    ]


def unsent(session: Session) -> int:
    return _count(session, Outgoing.sent_at.is_(None), Outgoing.kind != OutboxKind.PROBE)


def unanswered(session: Session) -> int:
    return _count(session, Turn.handled_at.is_(None))


def failed_deliveries(session: Session) -> int:
    is_wanted = Occurrence.reminder.has(cancelled_at=None)
    return _count(session, Occurrence.state == OccurrenceState.FAILED, is_wanted)


def set_aside(session: Session) -> int:
    return _count(session, Reminder.problem.is_not(None), Reminder.cancelled_at.is_(None))


def failing_chats(session: Session) -> int:
    return _count(session, Chat.failing_since.is_not(None))


def incidents(session: Session) -> list[str]:
    names = session.scalars(
        select(SystemValue.name).where(SystemValue.name.startswith("incident ")).order_by(SystemValue.name)
    )
    return [name.removeprefix("incident ") for name in names]


def delays(session: Session, since: datetime) -> list[timedelta]:
    """Returns how late each ring was sent, shortest first. Those that a user put off are left out."""
    chosen = func.coalesce(Occurrence.cause, "").in_([Cause.MOVED, Cause.PAUSED, Cause.HELD, Cause.UNDONE])
    query = select(Occurrence.sent_at, Occurrence.due_at).where(Occurrence.sent_at >= since, ~chosen)
    return sorted(sent - due for sent, due in session.execute(query) if sent)


def with_fallback(session: Session) -> Sequence[int]:
    query = select(Chat.external_id).where(Chat.channel == people.APPRISE, Chat.url.is_not(None))
    return session.scalars(query).all()


def anyone_allowed(session: Session) -> bool:
    return session.scalar(select(User.id).filter_by(allowed=True).limit(1)) is not None


def sqlite_damage(session: Session) -> str | None:
    verdict: str = session.scalar(text("PRAGMA quick_check(1)"))
    return None if verdict == "ok" else verdict


def _count(session: Session, *conditions: ColumnElement[bool]) -> int:
    return session.scalar(select(func.count()).where(*conditions)) or 0
