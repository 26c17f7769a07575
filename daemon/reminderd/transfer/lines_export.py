"""The JSON Lines export. docs/formats.md describes each line."""

import json
import logging
from collections.abc import Callable, Iterator
from functools import partial

from reminderd.store import holds, links, medicines, people, reminders, transfer
from reminderd.store.shapes import Json
from reminderd.store.tables import Chat, Link, Share, Stock, Trip, User
from reminderd.store.transactions import Session
from reminderd.transfer.records import OCCURRENCE_FIELDS, details, fields_of, filled_fields_of
from reminderd.when.dosage import Pack

log = logging.getLogger(__name__)

OnDamage = Callable[[str, int], object]  # Gets the table and the id of a row that cannot be read.

USER_FIELDS = [
    column.name for column in User.__table__.c if column.name not in ("id", "allowed", "erased_at")
]
TRIP_FIELDS = ("user_id", "zone", "first_day", "last_day", "home", "wake_at")
STOCK_FIELDS = (*Pack._fields, "ledger", "warn_days", "warned")
SHARE_FIELDS = ("set_by_carer", "alert_seconds", "watched")

_ENCODER = json.JSONEncoder(ensure_ascii=False)


def export_all(session: Session, on_damage: OnDamage, *, fallbacks: bool) -> Iterator[str]:
    """Yields the lines of a whole export. A user or chat with nothing set gets none."""
    for user in people.all_users(session):
        yield from _user_line(user, {} if user.allowed is None else {"allowed": user.allowed})
    for chat in transfer.chats(session):
        if fields := filled_fields_of(chat, ["allowed", "held_until", *(["url"] if fallbacks else [])]):
            yield _line({"type": "chat", "channel": chat.channel, "chat_id": chat.external_id} | fields)
    for hold, chat in holds.in_groups(session):
        yield _line({"type": "hold", "chat_id": chat.external_id} | fields_of(hold, ["user_id", "until"]))
    yield from map(_trip_line, transfer.readable(session, Trip, on_damage))
    yield from _note_lines(session)
    yield from _reminder_lines(session, on_damage)
    yield from _stock_lines(session, on_damage)
    for link in links.all_in_force(session):
        yield from _link_lines(session, link, on_damage)


def export_user(session: Session, user: User, chat: Chat) -> Iterator[str]:
    """Yields the lines of a user's export or, in a group, of that group's."""
    if not chat.is_group:
        yield from _user_line(user, {})
        yield from map(_trip_line, transfer.readable(session, Trip, _log_row, user_id=user.id))
    yield from _note_lines(session, chat_id=chat.id)
    scope = scope_of(user, chat)
    yield from _reminder_lines(session, _log_row, **scope)
    yield from _stock_lines(session, _log_row, **scope)
    for link in () if chat.is_group else links.of_user(session, user.id):
        if link.person_id == user.id or not link.suspended:
            yield from _link_lines(session, link, _log_row)


def scope_of(user: User, chat: Chat) -> dict[str, int]:
    """Returns the filter for what is exported in a chat: a group's own rows, or else all of the user's."""
    return {"chat_id": chat.id} if chat.is_group else {"user_id": user.id}


def log_damage(reminder_id: int) -> None:
    _log_row("reminders", reminder_id)


def _log_row(table: str, row_id: int) -> None:
    log.error("not_exported %s_id=%s", table.removesuffix("s"), row_id)


def _trip_line(trip: Trip) -> str:
    address = {"type": "trip", "channel": trip.chat.channel, "chat_id": trip.chat.external_id}
    return _line(address | fields_of(trip, TRIP_FIELDS))


def _stock_lines(session: Session, on_damage: OnDamage, **scope: object) -> Iterator[str]:
    for stock_id in medicines.stock_ids(session, **scope):
        for stock in transfer.readable(session, Stock, on_damage, id=stock_id):
            medicine, chat = stock.medicine, stock.medicine.chat
            owner = {
                "type": "stock",
                "channel": chat.channel,
                "chat_id": chat.external_id,
                "user_id": medicine.user_id,
            }
            names = {"name": medicine.name, "reminder_uids": medicines.reminder_uids(session, medicine)}
            yield _line(owner | names | fields_of(stock, STOCK_FIELDS))


def _link_lines(session: Session, link: Link, on_damage: OnDamage) -> Iterator[str]:
    pair = fields_of(link, ("person_id", "carer_id"))
    yield _line({"type": "link"} | pair | ({"suspended": True} if link.suspended else {}))
    for share in transfer.readable(session, Share, on_damage, link_id=link.id):
        fields = filled_fields_of(share, (*SHARE_FIELDS, "since"))
        yield _line({"type": "share"} | pair | {"uid": reminders.uid_of(session, share.reminder_id)} | fields)


def _user_line(user: User, access: Json) -> Iterator[str]:
    if fields := filled_fields_of(user, USER_FIELDS) | access:
        yield _line({"type": "user", "user_id": user.id} | fields)


def _note_lines(session: Session, **scope: object) -> Iterator[str]:
    for note, chat in transfer.notes(session, **scope):
        address = {"channel": chat.channel, "chat_id": chat.external_id}
        yield _line({"type": "note", **address, "path": note.path, "content": note.text})


def _reminder_lines(session: Session, on_damage: OnDamage, **scope: object) -> Iterator[str]:
    for reminder, past, old in transfer.reminders(session, partial(on_damage, "reminders"), **scope):
        history = [filled_fields_of(occurrence, OCCURRENCE_FIELDS) for occurrence in past]
        lists = {"history": history, "versions": [fields_of(row, ("replaced_at", "fields")) for row in old]}
        yield _line(details(reminder, past) | {name: rows for name, rows in lists.items() if rows})


def _line(record: Json) -> str:
    line = _ENCODER.encode(record)
    # JSON allows raw controls above ASCII, at which terminals act and some readers end the line.
    return (line if line.isprintable() else json.dumps(record)) + "\n"
