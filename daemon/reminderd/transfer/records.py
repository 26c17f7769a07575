"""Rows as JSON, and the JSON Lines export. docs/formats.md describes each field."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache, partial
from zoneinfo import ZoneInfo

from reminderd.core import doses, timing
from reminderd.store import holds, links, people, reminders, transfer
from reminderd.store.shapes import Json
from reminderd.store.tables import Chat, Link, Occurrence, Reminder, Share, Stock, Trip, User
from reminderd.store.transactions import Session

log = logging.getLogger(__name__)

OnDamage = Callable[[str, int], object]  # Gets the table and the id of a row that cannot be read.

USER_FIELDS = [column.name for column in User.__table__.c if column.name not in ("id", "allowed")]
TRIP_FIELDS = ("user_id", "zone", "first_day", "last_day", "home", "wake_at")
REMINDER_FIELDS = (
    "created_at",
    "kind",
    "note",
    "origin",
    "nag_seconds",
    "warnings",
    "amounts",
    "skips",
    "ceiling",
)
STOCK_FIELDS = ("user_id", "name", "reminder_uids", "ledger", "warn_days", "warned")
SHARE_FIELDS = ("set_by_carer", "alert_seconds", "watched")
PROGRESS_FIELDS = (
    *("anchor", "follows_user", "exceptions", "counted", "made_up", "fired_through", "warned_through"),
    *("paused_by", "paused_until", "cancelled_at", "problem", "status", "due_at", "wake_at"),
)
OCCURRENCE_FIELDS = (
    *("id", "due_at", "sent_at", "state", "cause", "ring_at", "number", "amount"),
    *("missed", "nags", "message_id", "answered_at", "answered_by", "taken_at", "taken_amount"),
)


def summary(reminder: Reminder, live: Callable[[], Sequence[Occurrence]]) -> Json:
    """Returns a reminder's main fields.

    `live` gives its unfinished occurrences, which only a course needs.
    """
    following = timing.next_at(reminder)
    return {
        "id": reminder.id,
        "user_id": reminder.user_id,
        "chat_id": reminder.chat.external_id,
        "text": reminder.text,
        "status": reminder.status,
        "next_at": following and iso(following, display_zone(reminder.timezone)),
        "timezone": reminder.timezone,
        "repeat": reminder.rule if _fits_an_rrule(reminder) else None,
        "left": _left(reminder, live),
        "channel": reminder.chat.channel,
        "uid": reminder.uid,
    }


def details(reminder: Reminder, live: Sequence[Occurrence]) -> Json:
    progress = _filled(_fields(reminder, PROGRESS_FIELDS))
    plan = {"plan": {"rule": reminder.rule, **reminder.plan}} if reminder.plan else {}
    return (
        summary(reminder, lambda: live)
        | plan
        | _filled(_fields(reminder, REMINDER_FIELDS))
        | {"progress": progress}
    )


def occurrence_record(occurrence: Occurrence, zone: tzinfo) -> Json:
    return _fields(occurrence, OCCURRENCE_FIELDS, zone)


def history_record(occurrence: Occurrence, zone: tzinfo) -> Json:
    """Returns an occurrence's fields, with the time and amount taken even if the user gave none."""
    taken = doses.taken_at(occurrence)
    stated = {"taken_at": taken and iso(taken, zone), "amount": doses.amount_of(occurrence)}
    return occurrence_record(occurrence, zone) | stated


def export_all(session: Session, on_damage: OnDamage, *, fallbacks: bool) -> Iterator[str]:
    """Yields the lines of a whole export. A user or chat with nothing set gets none."""
    for user in people.all_users(session):
        yield from _user_line(user, {} if user.allowed is None else {"allowed": user.allowed})
    for chat in transfer.chats(session):
        if fields := _filled(_fields(chat, ["allowed", "held_until", *(["url"] if fallbacks else [])])):
            yield _line({"type": "chat", "channel": chat.channel, "chat_id": chat.external_id} | fields)
    for hold, chat in holds.in_groups(session):
        yield _line({"type": "hold", "chat_id": chat.external_id} | _fields(hold, ["user_id", "until"]))
    yield from map(_trip_line, transfer.readable(session, Trip, on_damage))
    yield from _note_lines(session)
    yield from _reminder_lines(session, on_damage)
    yield from map(_stock_line, transfer.readable(session, Stock, on_damage))
    for link in links.all_in_force(session):
        yield from _link_lines(session, link, on_damage)


def export_user(session: Session, user: User, chat: Chat) -> Iterator[str]:
    """Yields the lines of a user's export or, in a group, of that group's."""
    if not chat.is_group:
        yield from _user_line(user, {})
        yield from map(_trip_line, transfer.readable(session, Trip, _log_row, user_id=user.id))
    yield from _note_lines(session, chat_id=chat.id)
    scope = {"chat_id": chat.id} if chat.is_group else {"user_id": user.id}
    yield from _reminder_lines(session, _log_row, **scope)
    yield from map(_stock_line, transfer.readable(session, Stock, _log_row, **scope))
    for link in () if chat.is_group else links.of_user(session, user.id):
        yield from _link_lines(session, link, _log_row)


def log_damage(reminder_id: int) -> None:
    _log_row("reminders", reminder_id)


def iso(instant: datetime, zone: tzinfo) -> str:
    return instant.astimezone(zone).isoformat()


@cache
def display_zone(name: str) -> tzinfo:
    """Returns the zone of a name, or UTC, since a reminder with a damaged zone must still be shown."""
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return UTC


def _log_row(table: str, row_id: int) -> None:
    log.error("not_exported %s_id=%s", table.removesuffix("s"), row_id)


def _fits_an_rrule(reminder: Reminder) -> bool:
    """Whether an RRULE gives all of a reminder's times.

    It cannot give a break, or a stage with other times.
    """
    stages = reminder.plan["stages"] if reminder.plan else ()
    return not any(stage.get("rule") or stage.get("break_days") for stage in stages)


def _left(reminder: Reminder, live: Callable[[], Sequence[Occurrence]]) -> int | None:
    if not any(end in (reminder.rule or "") for end in ("COUNT=", "UNTIL=")):
        return None
    try:
        return timing.count_left(reminder, live())
    except (ValueError, TypeError, LookupError):
        return None  # A damaged reminder must still be shown.


def _trip_line(trip: Trip) -> str:
    address = {"type": "trip", "channel": trip.chat.channel, "chat_id": trip.chat.external_id}
    return _line(address | _fields(trip, TRIP_FIELDS))


def _stock_line(stock: Stock) -> str:
    address = {"type": "stock", "channel": stock.chat.channel, "chat_id": stock.chat.external_id}
    return _line(address | _fields(stock, STOCK_FIELDS))


def _link_lines(session: Session, link: Link, on_damage: OnDamage) -> Iterator[str]:
    pair = _fields(link, ("person_id", "carer_id"))
    yield _line({"type": "link"} | pair)
    for share in transfer.readable(session, Share, on_damage, link_id=link.id):
        fields = _filled(_fields(share, (*SHARE_FIELDS, "since")))
        yield _line({"type": "share"} | pair | {"uid": reminders.uid_of(session, share.reminder_id)} | fields)


def _user_line(user: User, access: Json) -> Iterator[str]:
    if fields := _filled(_fields(user, USER_FIELDS)) | access:
        yield _line({"type": "user", "user_id": user.id} | fields)


def _note_lines(session: Session, **scope: object) -> Iterator[str]:
    for note, chat in transfer.notes(session, **scope):
        address = {"channel": chat.channel, "chat_id": chat.external_id}
        yield _line({"type": "note", **address, "path": note.path, "content": note.text})


def _reminder_lines(session: Session, on_damage: OnDamage, **scope: object) -> Iterator[str]:
    for reminder, past in transfer.reminders(session, partial(on_damage, "reminders"), **scope):
        history = [_filled(occurrence_record(occurrence, UTC)) for occurrence in past]
        yield _line(details(reminder, past) | _filled({"history": history}))


def _fields(row: object, names: Iterable[str], zone: tzinfo = UTC) -> Json:
    values = ((name, getattr(row, name)) for name in names)
    return {name: iso(value, zone) if isinstance(value, datetime) else value for name, value in values}


def _filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def _line(record: Json) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # JSON allows raw controls above ASCII, at which terminals act and some readers end the line.
    return (line if line.isprintable() else json.dumps(record)) + "\n"
