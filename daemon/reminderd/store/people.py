"""Users and chats."""

from collections.abc import Iterator, Sequence

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from reminderd.store import medicines
from reminderd.store.reminders import PAGE
from reminderd.store.tables import (
    Chat,
    Hold,
    Medicine,
    Note,
    Occurrence,
    Outgoing,
    Reminder,
    Stock,
    Trip,
    Turn,
    User,
)

TELEGRAM, TERMINAL, APPRISE = "telegram", "terminal", "apprise"
CHANNELS = (TELEGRAM, TERMINAL)  # Those that people write to. Each has a process of its own.
ANONYMOUS_BELOW = -(10**15)  # Far from the id of any user or chat.
_CHAT_AT = select(Chat).filter_by(channel=bindparam("channel"), external_id=bindparam("external_id"))


def anonymous_user_id(chat_id: int) -> int:
    """Returns the user id of those who write in a chat's name, as its anonymous admins do."""
    return ANONYMOUS_BELOW - abs(chat_id)


def is_anonymous(user_id: int) -> bool:
    return user_id < ANONYMOUS_BELOW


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


def user_of(session: Session, chat: Chat) -> User | None:
    """Returns the user whose language and zone a chat uses. In a group, whoever last set a reminder."""
    if not chat.is_group:
        return session.get(User, chat.external_id)
    return session.scalar(select(User).join(Reminder).filter_by(chat_id=chat.id).order_by(Reminder.id.desc()))


def open_chats(session: Session) -> Sequence[Chat]:
    return session.scalars(select(Chat).filter_by(allowed=True).order_by(Chat.id)).all()


def ensure_chat(session: Session, channel: str, external_id: int) -> Chat:
    if (chat := find_chat(session, channel, external_id)) is None:
        session.add(chat := Chat(channel=channel, external_id=external_id))
        session.flush()
    return chat


def remove_chat(session: Session, chat: Chat) -> None:
    session.delete(chat)


def renumber_chat(session: Session, chat: Chat, external_id: int) -> None:
    """Follows a group to its new id. If someone has already written there, that chat is merged in."""
    if (duplicate := find_chat(session, chat.channel, external_id)) and duplicate is not chat:
        taken = list(session.scalars(select(Note.path).filter_by(chat_id=chat.id)))
        clashing = update(Note).where(Note.chat_id == duplicate.id, Note.path.in_(taken))
        session.execute(clashing.values(path=Note.path + ".new"))
        _join_medicines(session, duplicate, chat)
        for table in (Reminder, Note, Turn, Outgoing, Hold, Trip, Medicine):
            session.execute(update(table).filter_by(chat_id=duplicate.id).values(chat_id=chat.id))
        chat.allowed |= duplicate.allowed
        session.delete(duplicate)
        session.flush()
    # Message ids start again in the new chat, so the old ones would point at other messages.
    session.execute(update(Outgoing).filter_by(chat_id=chat.id).values(message_id=None))
    session.execute(update(Turn).filter_by(chat_id=chat.id).values(message_id=None))
    in_chat = Occurrence.reminder_id.in_(select(Reminder.id).filter_by(chat_id=chat.id))
    session.execute(update(Occurrence).where(in_chat).values(message_id=None))
    chat.external_id = external_id


def _join_medicines(session: Session, duplicate: Chat, chat: Chat) -> None:
    """Merges each medicine of a duplicate chat into the one of the same name."""
    for medicine in session.scalars(select(Medicine).filter_by(chat_id=duplicate.id)).all():
        if same := medicines.find(session, chat.id, medicine.user_id, medicine.name, medicine.dependant):
            for table in (Reminder, Stock):
                session.execute(update(table).filter_by(medicine_id=medicine.id).values(medicine_id=same.id))
            for row in medicines.former_doses(session, medicine):
                row.former_medicine_id = same.id
            session.flush()
            session.delete(medicine)
