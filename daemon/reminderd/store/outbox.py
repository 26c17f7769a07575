"""Queueing messages, and choosing the next to send."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, delete, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from reminderd.store.tables import Chat, Hold, Occurrence, OutboxKind, Outgoing, Priority, Reminder, User

REPLIES = (OutboxKind.SAY, OutboxKind.OUTCOME)
RINGING = (OutboxKind.RING, OutboxKind.NAG)
NEW_MESSAGES = (OutboxKind.SAY, OutboxKind.WARN, *RINGING)


def _passed(column: InstrumentedAttribute[datetime | None]) -> ColumnElement[bool]:
    return column.is_(None) | (column <= bindparam("now"))


_HELD_BY_AUTHOR = (
    select(Hold.id)
    .join(Reminder, Reminder.user_id == Hold.user_id)
    .where(
        Hold.chat_id == Outgoing.chat_id, Hold.until > bindparam("now"), Reminder.id == Outgoing.reminder_id
    )
    .exists()
)
# These two run for every send, and take longer to build than to run.
_READY = (
    select(Outgoing.chat_id, Outgoing.id)
    .join(Chat)
    .where(Outgoing.sent_at.is_(None), Chat.channel.in_(bindparam("channels")))
    .where(_passed(Outgoing.not_before), _passed(Chat.retry_at), Outgoing.chat_id.not_in(bindparam("busy")))
    .where((Outgoing.priority == Priority.REPLY) | _passed(Chat.held_until))
    .where((Outgoing.priority == Priority.REPLY) | ~_HELD_BY_AUTHOR)
    .order_by(Outgoing.priority, Outgoing.id)
    .limit(bindparam("room"))
)
_WITH_SUBJECTS = (
    select(Outgoing, Chat, Occurrence, Reminder, User)
    .join(Chat, Chat.id == Outgoing.chat_id)
    .outerjoin(Occurrence, Occurrence.id == Outgoing.occurrence_id)
    .outerjoin(Reminder, Reminder.id == Outgoing.reminder_id)
    .outerjoin(User, User.id == Reminder.user_id)
    .where(Outgoing.id.in_(bindparam("ids")))
)


def queue(session: Session, chat_id: int, kind: OutboxKind, **columns: object) -> Outgoing:
    priority = Priority.REPLY if kind in REPLIES else Priority.REMINDER
    session.add(outgoing := Outgoing(chat_id=chat_id, kind=kind, priority=priority, **columns))
    return outgoing


def get(session: Session, outgoing_id: int) -> Outgoing | None:
    return session.get(Outgoing, outgoing_id)


def next_ids(
    session: Session, channels: Collection[str], now: datetime, busy_chats: Collection[int], limit: int
) -> list[int]:
    """Replies first, then the oldest, and one for each chat, so that no chat can hold up another."""
    chosen: dict[int, int] = {}
    while (room := limit - len(chosen)) > 0:
        values = {"channels": list(channels), "now": now, "busy": [*busy_chats, *chosen], "room": room}
        rows = session.execute(_READY, values).all()
        for chat_id, outgoing_id in rows:
            chosen.setdefault(chat_id, outgoing_id)
        if len(rows) < room:
            break
    return list(chosen.values())


def load(session: Session, ids: Collection[int]) -> list[tuple[Outgoing, object]]:
    """Rows, each with what it refers to. While that is held, following a reference costs no query."""
    return [(row[0], row) for row in session.execute(_WITH_SUBJECTS, {"ids": list(ids)})] if ids else []


def discard(session: Session, outgoing_id: int) -> int | None:
    """Works on a row that cannot even be loaded. Returns the reminder that it was to ring, if any."""
    row = delete(Outgoing).filter_by(id=outgoing_id).returning(Outgoing.kind, Outgoing.reminder_id)
    kind, reminder_id = session.execute(row).one()
    return None if kind in REPLIES else reminder_id


def unsent(session: Session, chat_id: int) -> Sequence[Outgoing]:
    return session.scalars(select(Outgoing).filter_by(chat_id=chat_id, message_id=None, sent_at=None)).all()


def awaiting_briefing(session: Session, channel: str) -> Sequence[Outgoing]:
    waiting = select(Outgoing).join(Chat).where(Outgoing.sent_at.is_(None), Outgoing.not_before.is_not(None))
    return session.scalars(
        waiting.where(Chat.channel == channel).order_by(Outgoing.priority, Outgoing.id)
    ).all()


def behind_message(session: Session, chat_id: int, message_id: int) -> Outgoing | None:
    query = select(Outgoing).filter_by(chat_id=chat_id, message_id=message_id)
    return session.scalar(query.order_by(Outgoing.id.desc()).limit(1))


def latest_sent(session: Session, chat_id: int, since: datetime, limit: int) -> Sequence[Outgoing]:
    """Newest first."""
    query = select(Outgoing).where(Outgoing.chat_id == chat_id, Outgoing.sent_at >= since)
    query = query.where(Outgoing.message_id.is_not(None), Outgoing.kind.in_(NEW_MESSAGES))
    return session.scalars(query.order_by(Outgoing.sent_at.desc(), Outgoing.id.desc()).limit(limit)).all()


def end_waits_beyond(session: Session, instant: datetime) -> None:
    """After the clock has been set back, these waits would last far longer than was meant."""
    session.execute(update(Chat).where(Chat.retry_at > instant).values(retry_at=None))
    waiting = update(Outgoing).where(Outgoing.sent_at.is_(None), Outgoing.not_before > instant)
    session.execute(waiting.values(not_before=None))
