"""Importing the stocks, links and shares of a JSON Lines file."""

from datetime import datetime

from reminderd.store import links, people, reminders, stocks
from reminderd.store.tables import Link, Share, Stock
from reminderd.store.transactions import Session
from reminderd.transfer.lines import LinkLine, ShareLine, StockLine
from reminderd.transfer.records import SHARE_FIELDS, STOCK_FIELDS


def merge_link(session: Session, line: LinkLine) -> bool:
    """Adds a link, and returns whether it did. A file must not bring back one that has ended since."""
    if is_new := not links.has_ever_linked(session, line.person_id, line.carer_id):
        person, carer = (people.ensure_user(session, number) for number in (line.person_id, line.carer_id))
        links.add(session, Link(person=person, carer=carer))
    return is_new


def merge_stock(session: Session, line: StockLine) -> bool:
    """Adds a stock unless it is already stored, and returns whether it did."""
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    user = people.ensure_user(session, line.user_id)
    if is_new := not stocks.has_named(session, chat.id, user.id, line.name):
        stocks.add(session, Stock(chat=chat, **line.model_dump(include=set(STOCK_FIELDS))))
    return is_new


def merge_share(session: Session, line: ShareLine, now: datetime, *, above_id: int) -> bool:
    """Shares a reminder whose id is `above_id`, unless it is shared already. Returns whether it did."""
    link = links.between(session, line.person_id, line.carer_id)
    chat = people.find_chat(session, people.TELEGRAM, line.person_id)
    reminder = chat and reminders.with_uid(session, chat.id, line.uid)
    if not (link and reminder and reminder.user_id == line.person_id):
        return False
    if reminder.id <= above_id or links.share(session, reminder.id, line.carer_id):
        return False
    fields = line.model_dump(include=set(SHARE_FIELDS))
    links.add(session, Share(link=link, reminder=reminder, since=line.since or now, **fields))
    return True
