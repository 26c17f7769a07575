"""Finding, adding and removing notes."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from reminderd.store.tables import Note


def get(session: Session, note_id: int) -> Note | None:
    return session.get(Note, note_id)


def add(session: Session, chat_id: int, path: str, text: str) -> Note:
    session.add(note := Note(chat_id=chat_id, path=path, text=text))
    session.flush()
    return note


def remove(session: Session, note: Note) -> None:
    session.delete(note)


def find(session: Session, chat_id: int, path: str) -> Note | None:
    return session.scalar(select(Note).filter_by(chat_id=chat_id, path=path))


def in_chat(session: Session, chat_id: int) -> Sequence[Note]:
    return session.scalars(select(Note).filter_by(chat_id=chat_id).order_by(Note.path)).all()
