"""Users and chats."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Session

from reminderd.store.reminders import PAGE
from reminderd.store.tables import (
    Chat,
    Credential,
    Hold,
    Invitation,
    JournalEntry,
    Link,
    Note,
    Occurrence,
    Outgoing,
    Reminder,
    Stock,
    Trip,
    Turn,
    Usage,
    User,
)

TELEGRAM, TERMINAL, APPRISE = "telegram", "terminal", "apprise"
ANONYMOUS_BELOW = -(10**15)  # Far from the id of any user or chat.
_CHAT_AT = select(Chat).filter_by(channel=bindparam("channel"), external_id=bindparam("external_id"))


def anonymous_user_id(chat_id: int) -> int:
    """Returns the user id of those who write in a chat's name, as its anonymous admins do."""
    return ANONYMOUS_BELOW - abs(chat_id)


def is_anonymous(user_id: int) -> bool:
    return user_id < ANONYMOUS_BELOW


def hand_over(session: Session, chat_id: int, old_user_id: int, new_user_id: int) -> None:
    """Gives one user's reminders in a chat to another."""
    session.execute(
        update(Reminder).filter_by(chat_id=chat_id, user_id=old_user_id).values(user_id=new_user_id)
    )


def find_user(session: Session, user_id: int) -> User | None:
    return session.get(User, user_id)


def ensure_user(session: Session, user_id: int) -> User:
    if (user := session.get(User, user_id)) is None:
        session.add(user := User(id=user_id))
        session.flush()
    return user


def all_users(session: Session) -> Iterator[User]:
    return iter(session.scalars(select(User).order_by(User.id).execution_options(yield_per=PAGE)))


def find_chat(session: Session, channel: str, external_id: int) -> Chat | None:
    return session.scalar(_CHAT_AT, {"channel": channel, "external_id": external_id})


def ensure_chat(session: Session, channel: str, external_id: int) -> Chat:
    if (chat := find_chat(session, channel, external_id)) is None:
        session.add(chat := Chat(channel=channel, external_id=external_id))
        session.flush()
    return chat


def remove_chat(session: Session, chat: Chat) -> None:
    session.delete(chat)


def renumber_chat(session: Session, chat: Chat, external_id: int) -> None:
    """Follow a group to its new id. If someone has already written there, that chat is folded in."""
    if (twin := find_chat(session, chat.channel, external_id)) and twin is not chat:
        taken = list(session.scalars(select(Note.path).filter_by(chat_id=chat.id)))
        clashing = update(Note).where(Note.chat_id == twin.id, Note.path.in_(taken))
        session.execute(clashing.values(path=Note.path + ".new"))
        for table in (Reminder, Note, Turn, Outgoing, Hold, Trip, Stock):
            session.execute(update(table).filter_by(chat_id=twin.id).values(chat_id=chat.id))
        chat.allowed |= twin.allowed
        session.delete(twin)
        session.flush()
    # Message ids start again in the new chat, so the old ones would point at other messages.
    session.execute(update(Outgoing).filter_by(chat_id=chat.id).values(message_id=None))
    session.execute(update(Turn).filter_by(chat_id=chat.id).values(message_id=None))
    in_chat = Occurrence.reminder_id.in_(select(Reminder.id).filter_by(chat_id=chat.id))
    session.execute(update(Occurrence).where(in_chat).values(message_id=None))
    chat.external_id = external_id


def erase_user(session: Session, user: User, today: date, *, except_turn_id: int | None = None) -> None:
    """Delete all that a user stored. Only their id and whether they are allowed remain."""
    own_chats = select(Chat.id).filter_by(external_id=user.id)
    own_reminders = select(Reminder.id).filter_by(user_id=user.id)
    own_turns = select(Turn.id).filter_by(user_id=user.id)
    own_stocks = select(Stock.id).filter_by(user_id=user.id)
    own_links = select(Link.id).where((Link.person_id == user.id) | (Link.carer_id == user.id))
    carers_chats = select(Chat.id).where(
        Chat.external_id.in_(select(Link.carer_id).filter_by(person_id=user.id))
    )
    been_in = (
        select(Reminder.chat_id)
        .filter_by(user_id=user.id)
        .union(select(Turn.chat_id).filter_by(user_id=user.id), carers_chats)
    )
    others_turns = select(Turn).where(
        Turn.chat_id.in_(been_in), Turn.user_id != user.id, Turn.handled_at.is_not(None)
    )
    # A reply to a carer or another member may show this user's name or texts, and a message may quote them.
    for turn in session.scalars(others_turns).all():
        details = turn.details.copy()
        details.pop("quoted", None)
        details.pop("member", None)
        turn.reply, turn.trace, turn.question, turn.details = None, [], None, details
    for statement in (
        update(Occurrence).filter_by(answered_by=user.id).values(answered_by=None),
        delete(Credential).filter_by(user_id=user.id),
        delete(Hold).filter_by(user_id=user.id),
        delete(Trip).filter_by(user_id=user.id),
        delete(JournalEntry).where(JournalEntry.table_name == "stocks", JournalEntry.row_id.in_(own_stocks)),
        delete(Stock).filter_by(user_id=user.id),
        delete(JournalEntry).where(JournalEntry.table_name == "links", JournalEntry.row_id.in_(own_links)),
        delete(Link).where(Link.id.in_(own_links)),
        delete(Invitation).where((Invitation.user_id == user.id) | (Invitation.opened_by == user.id)),
        delete(Outgoing).where(Outgoing.reminder_id.in_(own_reminders) | Outgoing.turn_id.in_(own_turns)),
        delete(JournalEntry).where(JournalEntry.reminder_id.in_(own_reminders)),
        delete(Reminder).filter_by(user_id=user.id),
        delete(Turn).where(Turn.user_id == user.id, Turn.id != except_turn_id, Turn.handled_at.is_not(None)),
        delete(Note).where(Note.chat_id.in_(own_chats)),
        delete(Outgoing).where(Outgoing.chat_id.in_(own_chats)),
        delete(Chat).filter_by(channel=APPRISE, external_id=user.id),
        update(Chat).filter_by(external_id=user.id).values(held_until=None),
        # Today's count stays for the day, or forgetting would refill the budget.
        delete(Usage).where(Usage.user_id == user.id, Usage.day < today),
    ):
        session.execute(statement)
    blank = {
        column.name: None if column.default is None else _default(column.default)
        for column in User.__table__.c
        if column.name not in ("id", "allowed")
    }
    session.execute(update(User).filter_by(id=user.id).values(blank))


def delete_user(session: Session, user: User, today: date) -> None:
    """Erases a user, with their private chat and unread messages. Only a revocation is remembered."""
    erase_user(session, user, today)
    session.execute(delete(Turn).filter_by(user_id=user.id))
    session.execute(delete(Usage).filter_by(user_id=user.id))
    session.execute(delete(JournalEntry).filter_by(table_name=User.__tablename__, row_id=user.id))
    session.execute(delete(Chat).filter_by(channel=TELEGRAM, external_id=user.id))
    if user.allowed is not False:
        session.execute(delete(User).filter_by(id=user.id))


def _default(default: Any) -> object:
    return default.arg(None) if default.is_callable else default.arg
