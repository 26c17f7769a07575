"""The inbox: storing and finding turns, which are messages, edits and button presses."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import bindparam, exists, func, select, update
from sqlalchemy.orm import Session, aliased, joinedload

from reminderd.store.journal import IS_CHANGE
from reminderd.store.tables import Chat, JournalEntry, Turn

# These run for every message, and take longer to build than to run.
_WITH_KEY = select(Turn.id).where(Turn.key == bindparam("key"))
_WITH_ID = (
    select(Turn).where(Turn.id == bindparam("id")).options(joinedload(Turn.user), joinedload(Turn.chat))
)
_NEXT_IN_EACH_CHAT = (
    select(Turn.chat_id, func.min(Turn.id), func.max(Turn.attempts))
    .join(Chat)
    .where(Turn.handled_at.is_(None), Chat.channel == bindparam("channel"))
    .group_by(Turn.chat_id)
)
_COUNT_BETWEEN = select(func.count()).where(
    Turn.user_id == bindparam("user_id"),
    Turn.sent_at.between(bindparam("start"), bindparam("end")),
    Turn.id <= bindparam("id"),
)
_PREVIOUS = (
    select(Turn)
    .filter_by(chat_id=bindparam("chat_id"), user_id=bindparam("user_id"))
    .where(Turn.id < bindparam("id"), Turn.reply.is_not(None))
    .order_by(Turn.id.desc())
    .limit(1)
)
_HAS_LATER = select(exists().where(Turn.chat_id == bindparam("chat_id"), Turn.id > bindparam("id")))


def has(session: Session, key: str) -> bool:
    return session.scalar(_WITH_KEY, {"key": key}) is not None


def find(session: Session, key: str) -> Turn | None:
    return session.scalar(select(Turn).filter_by(key=key))


def next_in_each_chat(session: Session, channel: str) -> Sequence[tuple[int, int, int]]:
    """Returns the chat, id and attempts of each chat's oldest unhandled turn.

    Only the oldest can have had an attempt, so the most attempts are its own.
    """
    return session.execute(_NEXT_IN_EACH_CHAT, {"channel": channel}).all()


def has_unhandled(session: Session, chat_id: int) -> bool:
    return bool(session.scalar(select(exists().where(Turn.chat_id == chat_id, Turn.handled_at.is_(None)))))


def get(session: Session, turn_id: int) -> Turn | None:
    """Returns a turn, with its user and its chat loaded."""
    return session.scalar(_WITH_ID, {"id": turn_id})


def add(session: Session, turn: Turn) -> None:
    session.add(turn)


def set_aside(session: Session, turn_id: int, now: datetime) -> None:
    """Marks a turn as handled, even if its row cannot be loaded."""
    session.execute(update(Turn).filter_by(id=turn_id).values(handled_at=now))


def reset_attempts(session: Session, channel: str) -> None:
    """Sets the attempts of the turns that a clean stop cut short back to one.

    That one makes the next start revert their changes.
    """
    cut_short = (
        select(Turn.id)
        .join(Chat)
        .where(Turn.handled_at.is_(None), Turn.attempts > 1, Chat.channel == channel)
    )
    session.execute(update(Turn).where(Turn.id.in_(session.scalars(cut_short).all())).values(attempts=1))


def count_in_last_minute(session: Session, turn: Turn) -> int:
    minute = {"start": turn.sent_at - timedelta(minutes=1), "end": turn.sent_at}
    return session.scalar(_COUNT_BETWEEN, {"user_id": turn.user_id, "id": turn.id, **minute}) or 0


def conversation(session: Session, turn: Turn, since: datetime, limit: int) -> list[Turn]:
    """Returns the turns before this one that Claude may see, oldest first."""
    query = select(Turn).where(Turn.chat_id == turn.chat_id, Turn.id < turn.id, Turn.reply.is_not(None))
    latest = session.scalars(query.order_by(Turn.id.desc()).limit(limit))
    return [earlier for earlier in latest if earlier.sent_at >= since][::-1]


def previous(session: Session, turn: Turn) -> Turn | None:
    """Returns the same user's last turn of conversation in the chat."""
    return session.scalar(_PREVIOUS, {"chat_id": turn.chat_id, "user_id": turn.user_id, "id": turn.id})


def earlier_versions(session: Session, edit: Turn) -> Sequence[Turn]:
    """Returns the message as first sent, its edits and the answers to their questions, newest first."""
    query = select(Turn).filter_by(chat_id=edit.chat_id, user_id=edit.user_id, message_id=edit.message_id)
    found = list(session.scalars(query.where(Turn.id < edit.id, Turn.message_id.is_not(None))))
    for turn in found:  # The list grows, since an answer may itself have led to a question.
        if (answer_id := turn.details.get("answered_in")) and (answer := session.get(Turn, answer_id)):
            found.append(answer)
    return sorted(found, key=lambda turn: turn.id, reverse=True)


def has_message_after(session: Session, instant: datetime) -> bool:
    """Returns whether the last typed message is dated after an instant. A press has only our own date."""
    typed = select(Turn.sent_at).where(Turn.details["press"].as_string().is_(None), Turn.message_id > 0)
    return (session.scalar(typed.order_by(Turn.id.desc()).limit(1)) or instant) > instant


def passed_on_key(turn: Turn, about: str) -> str:
    """Returns the key of a question that a turn puts to someone else."""
    return f"ask {turn.key} {about}"


def withdraw_questions(session: Session, turn: Turn) -> None:
    """Closes a turn's own question, and those that it has put to someone else."""
    turn.question = None
    is_passed_on = Turn.key.startswith(passed_on_key(turn, ""), autoescape=True)
    for asked in session.scalars(select(Turn).where(Turn.id > turn.id, is_passed_on)):
        asked.question = None


def latest_up_to(session: Session, chat_id: int, user_id: int, message_id: int) -> Turn | None:
    """Returns the newest version of the user's message with this id, or else of their last one before it."""
    query = select(Turn).filter_by(chat_id=chat_id, user_id=user_id).where(Turn.message_id <= message_id)
    return session.scalar(query.order_by(Turn.message_id.desc(), Turn.id.desc()).limit(1))


def is_last_in_chat(session: Session, turn: Turn) -> bool:
    return not session.scalar(_HAS_LATER, {"chat_id": turn.chat_id, "id": turn.id})


def close_questions(session: Session, answer: Turn) -> None:
    """Closes the questions that a turn has answered.

    They stay open until the turn ends, in case it is read again.
    """
    details = answer.details.copy()
    for asked_id in details.pop("answers", []):
        if asked := session.get(Turn, asked_id):
            asked.question, asked.details = None, asked.details | {"answered_in": answer.id}
    answer.details = details


def is_undone(session: Session, turn: Turn) -> bool:
    later = exists().where(Turn.chat_id == turn.chat_id, Turn.id > turn.id)
    return bool(session.scalar(select(later.where(Turn.undoes == turn.id))))


def last_undoable(session: Session, turn: Turn) -> Turn | None:
    """Returns the user's last turn with changes to undo.

    Undos are passed over, so that each goes further back.
    """
    undo = aliased(Turn)
    undone = select(undo.undoes).where(undo.user_id == turn.user_id, undo.undoes.is_not(None))
    query = select(Turn).filter_by(chat_id=turn.chat_id, user_id=turn.user_id, undoes=None)
    query = query.where(
        Turn.id < turn.id, Turn.id.not_in(undone), exists().where(JournalEntry.turn_id == Turn.id, IS_CHANGE)
    )
    return session.scalar(query.order_by(Turn.id.desc()).limit(1))
