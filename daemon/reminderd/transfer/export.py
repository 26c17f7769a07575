"""The JSON Lines export: which rows it holds, and in what order. docs/formats.md describes each line."""

import json
import logging
from collections.abc import Iterator

from reminderd.store import holds, links, medicines, people, reminders, transfer
from reminderd.store.shapes import Json
from reminderd.store.tables import Chat, Hole, Link, Medicine, Row, Share, Stock, Trip, User
from reminderd.store.transactions import Session
from reminderd.store.transfer import OnDamage
from reminderd.transfer import lines
from reminderd.transfer.reminder_line import ReminderLine

log = logging.getLogger(__name__)

_ENCODER = json.JSONEncoder(ensure_ascii=False)


def export_all(session: Session, on_damage: OnDamage, *, fallbacks: bool) -> Iterator[str]:
    """Yields the lines of a whole export. A user or chat with nothing set gets none."""
    for user in people.all_users(session):
        yield from _user_line(user, allowed=user.allowed)
    for chat in transfer.chats(session):
        url = chat.url if fallbacks else None
        if chat.allowed or chat.held_until or url:
            yield _line(lines.ChatLine, chat, chat, url=url)
    yield from (_line(lines.HoldLine, hold, chat) for hold, chat in holds.in_groups(session))
    yield from (_line(lines.HoleLine, hole) for hole in transfer.readable(session, Hole, on_damage))
    yield from _trip_lines(session, on_damage)
    yield from _note_lines(session)
    yield from _reminder_lines(session, on_damage)
    for link in links.all_in_force(session):
        yield from _link_lines(session, link, on_damage)


def export_user(session: Session, user: User, chat: Chat) -> Iterator[str]:
    """Yields the lines of a user's export or, in a group, of that group's."""
    if not chat.is_group:
        yield from _user_line(user, allowed=None)
        yield from _trip_lines(session, log_damage, user_id=user.id)
    yield from _note_lines(session, chat_id=chat.id)
    yield from _reminder_lines(session, log_damage, **scope_of(user, chat))
    for link in () if chat.is_group else links.of_user(session, user.id):
        if link.person_id == user.id:
            yield from _link_lines(session, link, log_damage)
        elif not link.suspended:  # Without the exceptions, which are secret, "all" would share too much.
            yield from _link_lines(session, link, log_damage, withheld=[], shares_medicines=False)


def scope_of(user: User, chat: Chat) -> dict[str, int]:
    """Returns the filter for what is exported in a chat: a group's own rows, or else all of the user's."""
    return {"chat_id": chat.id} if chat.is_group else {"user_id": user.id}


def log_damage(table: str, row_id: int) -> None:
    log.error("not_exported %s_id=%s", table.removesuffix("s"), row_id)


def _user_line(user: User, allowed: bool | None) -> Iterator[str]:
    if len(record := lines.UserLine.written(user, user_id=user.id, allowed=allowed)) > 1:
        yield _encoded({"type": lines.UserLine.type} | record)


def _trip_lines(session: Session, on_damage: OnDamage, **scope: object) -> Iterator[str]:
    for trip in transfer.readable(session, Trip, on_damage, **scope):
        yield _line(lines.TripLine, trip, trip.chat)


def _note_lines(session: Session, **scope: object) -> Iterator[str]:
    for note, chat in transfer.notes(session, **scope):
        yield _line(lines.NoteLine, note, chat, content=note.text)


def _reminder_lines(session: Session, on_damage: OnDamage, **scope: object) -> Iterator[str]:
    """Yields the reminders, and then the medicines that they do not hold, and the stocks."""
    for whole in transfer.reminders(session, on_damage, **scope):
        yield _encoded(ReminderLine.of(*whole))
    for medicine_id in transfer.medicines_without_reminders(session, **scope):
        for medicine in transfer.readable(session, Medicine, on_damage, id=medicine_id):
            if medicine.ceiling or medicine.other_names:
                yield _line(lines.MedicineLine, medicine, medicine.chat)
    for stock_id in medicines.stock_ids(session, **scope):
        for stock in transfer.readable(session, Stock, on_damage, id=stock_id):
            medicine, uids = stock.medicine, medicines.reminder_uids(session, stock.medicine)
            owner = {
                "user_id": medicine.user_id,
                "name": medicine.name,
                "dependant": medicine.dependant,
                "reminder_uids": uids,
            }
            yield _line(lines.StockLine, stock, medicine.chat, **owner)


def _link_lines(session: Session, link: Link, on_damage: OnDamage, **given: object) -> Iterator[str]:
    yield _line(lines.LinkLine, link, **given)
    for share in transfer.readable(session, Share, on_damage, link_id=link.id):
        uid = reminders.uid_of(session, share.reminder_id)
        yield _line(lines.ShareLine, share, person_id=link.person_id, carer_id=link.carer_id, uid=uid)


def _line(form: type[lines.Line], row: Row, chat: Chat | None = None, /, **given: object) -> str:
    address = {"channel": chat.channel, "chat_id": chat.external_id} if chat else {}
    return _encoded({"type": form.type} | form.written(row, **address, **given))


def _encoded(record: Json) -> str:
    line = _ENCODER.encode(record)
    # JSON allows raw controls above ASCII, at which terminals act and some readers end the line.
    return (line if line.isprintable() else json.dumps(record)) + "\n"
