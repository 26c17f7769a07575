"""Storing the lines of a JSON Lines file other than reminders.

Each function adds only what is missing, and returns whether it added anything.
"""

from datetime import datetime

from reminderd.core.actor import zone_of
from reminderd.settings import Settings
from reminderd.store import holds, links, notes, people, reminders, stocks, trips
from reminderd.store.shapes import Json
from reminderd.store.tables import Link, Row, Share, Stock, Trip
from reminderd.store.transactions import Session
from reminderd.transfer.lines import (
    ChatLine,
    HoldLine,
    LinkLine,
    NoteLine,
    ShareLine,
    StockLine,
    TripLine,
    UserLine,
)
from reminderd.transfer.lines_export import SHARE_FIELDS, STOCK_FIELDS
from reminderd.when.instants import localize


def merge_user(session: Session, line: UserLine) -> bool:
    return _fill(people.ensure_user(session, line.user_id), line.model_dump(exclude={"type", "user_id"}))


def merge_chat(session: Session, line: ChatLine) -> bool:
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    return _fill(chat, line.model_dump(include={"allowed", "held_until", "url"}))


def merge_hold(session: Session, line: HoldLine, now: datetime) -> bool:
    chat = people.ensure_chat(session, people.TELEGRAM, line.chat_id)
    people.ensure_user(session, line.user_id)
    if is_new := (holds.until(session, chat, line.user_id) or now) < line.until:
        holds.put(session, chat, line.user_id, line.until)
    return is_new


def merge_trip(session: Session, line: TripLine, settings: Settings) -> bool:
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    user = people.ensure_user(session, line.user_id)
    if is_new := not trips.has_one_from(session, user.id, line.first_day):
        begins = localize(datetime.fromisoformat(line.first_day), zone_of(user, settings))
        fields = line.model_dump(include={"zone", "first_day", "last_day", "home"})
        trips.add(session, Trip(user=user, chat=chat, wake_at=line.wake_at or begins, **fields))
    return is_new


def merge_note(session: Session, line: NoteLine) -> bool:
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    if is_new := notes.find(session, chat.id, line.path) is None:
        notes.add(session, chat.id, line.path, line.content)
    return is_new


def merge_link(session: Session, line: LinkLine) -> bool:
    """Adds a link, unless the two have ever had one. A file must not bring back one that has ended."""
    if is_new := not links.has_ever_linked(session, line.person_id, line.carer_id):
        person, carer = (people.ensure_user(session, number) for number in (line.person_id, line.carer_id))
        links.add(session, Link(person=person, carer=carer, suspended=line.suspended))
    return is_new


def merge_stock(session: Session, line: StockLine) -> bool:
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    user = people.ensure_user(session, line.user_id)
    if is_new := not stocks.has_named(session, chat.id, user.id, line.name):
        stocks.add(session, Stock(chat=chat, **line.model_dump(include=set(STOCK_FIELDS))))
    return is_new


def merge_share(session: Session, line: ShareLine, now: datetime, *, above_id: int) -> bool:
    """Shares a reminder, if its id is greater than `above_id`."""
    link = links.between(session, line.person_id, line.carer_id)
    chat = people.find_chat(session, people.TELEGRAM, line.person_id)
    reminder = chat and reminders.with_uid(session, chat.id, line.uid)
    if not (link and reminder and reminder.user_id == line.person_id):
        return False
    if reminder.id <= above_id or reminder.id in {
        share.reminder_id for share in links.all_shares(session, link)
    }:
        return False
    fields = line.model_dump(include=set(SHARE_FIELDS))
    links.add(session, Share(link=link, reminder=reminder, since=line.since or now, **fields))
    return True


def _fill(row: Row, fields: Json) -> bool:
    """Sets the fields that are still empty, and returns whether any was.

    An `allowed` of False is a revocation, and stays.
    """
    changed = False
    for name, value in fields.items():
        stored, may_be_null = getattr(row, name), row.__table__.c[name].nullable
        if (stored is None and value is not None) if may_be_null else (value and not stored):
            setattr(row, name, value)
            changed = True
    return changed
