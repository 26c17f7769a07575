"""Queues the alerts of carers and the warnings of stocks whose time has come."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from reminderd.care import watching
from reminderd.core import alerts, rounds
from reminderd.core.actor import Actor, zone_of
from reminderd.core.messages import Message
from reminderd.medicines import cabinet, supply
from reminderd.settings import Settings
from reminderd.store import links, outbox, people, reminders, watches
from reminderd.store.shapes import Payload
from reminderd.store.tables import Chat, Link, Occurrence, OutboxKind, Share, Stock, User
from reminderd.store.transactions import DatabaseError, Session, all_or_nothing, one_batch
from reminderd.store.watches import Watch
from reminderd.text.language import in_one_language
from reminderd.views import care
from reminderd.when.instants import localize, wall_time

log = logging.getLogger(__name__)

MOST_LOADED = 10
LOOK_AHEAD = timedelta(days=2)  # Past a stock's first warning. One that lasts longer is looked at again then.
MOST_AT_ONCE = 3  # After downtime, only a reminder's latest doses are told.


class _Alert(NamedTuple):
    chat: Chat
    news: watching.News
    row: Occurrence


def review_due(session: Session, settings: Settings, channel: str, now: datetime) -> None:
    """Reviews a batch of shares and one of stocks.

    A row that fails is left until its reminder next changes.
    """

    def review(table: type[Watch], row_id: int, look: Callable[[Watch], datetime | None]) -> None:
        wake_at = None
        try:
            with all_or_nothing(session):
                row = watches.get(session, table, row_id)
                wake_at = look(row) if row else None
        except DatabaseError:
            raise
        except Exception:
            log.exception("review_failed table=%s id=%s", table.__tablename__, row_id)
            text = f"Row {row_id} of {table.__tablename__} cannot be read, so its warnings are not sent."
            alerts.open_incident(session, settings, f"review {table.__tablename__}", text, f"{now:%F}")
        watches.set_wake(session, table, row_id, wake_at)

    owed, reviewed = list[_Alert](), set[int]()
    for first_id in one_batch(watches.due_ids(session, Share, channel, now, MOST_LOADED)):
        # A batch never ends among the medicines that one carer watches, since their alerts go together.
        for share_id in () if first_id in reviewed else watches.due_with(session, first_id, now):
            review(Share, share_id, partial(_review_share, session, settings, now, owed))
            reviewed.add(share_id)
    _queue_alerts(session, owed, now)
    for stock_id in one_batch(watches.due_ids(session, Stock, channel, now, MOST_LOADED)):
        review(Stock, stock_id, lambda stock: _review_stock(session, stock, now))
    for link_id in watches.due_ids(session, Link, channel, now, MOST_LOADED):
        review(Link, link_id, lambda link: _review_glance(session, settings, link, now))


def _review_share(
    session: Session, settings: Settings, now: datetime, owed: list[_Alert], share: Share
) -> datetime | None:
    if watching.is_watching(share) and share.reminder.status in reminders.UNFINISHED:
        _keep_promise_true(session, settings, share.link, now)
    review = watching.review(session, share, now)
    owed += [
        _Alert(_private_chat(session, share.link.carer), news, row)
        for row, news in review.news[-MOST_AT_ONCE:]
    ]
    return review.next_at


def _queue_alerts(session: Session, owed: list[_Alert], now: datetime) -> None:
    """Queues one alert for all the doses of a round that a carer is to hear the same news of."""
    messages = defaultdict[tuple[Chat, watching.News, Hashable], list[Occurrence]](list)
    for chat, news, row in sorted(owed, key=lambda alert: (alert.row.due_at, alert.row.reminder_id)):
        messages[chat, news, rounds.key_of(row.reminder, row.due_at)].append(row)
    for (chat, news, _), rows in messages.items():
        payload = Payload(at=now.isoformat(), news=news, due=rows[0].due_at.isoformat(), is_alert=True)
        outbox.queue_about(session, chat.id, OutboxKind.ALERT, rows, payload)


def _keep_promise_true(session: Session, settings: Settings, link: Link, now: datetime) -> None:
    """Tells the person once that their carer cannot be alerted, and once more when they can."""
    is_away = not watching.can_be_told(session, settings, link.carer)
    if is_away != link.is_carer_away:
        link.is_carer_away = is_away
        person = Actor(session, settings, link.person, _private_chat(session, link.person), now)
        words = in_one_language(partial(care.reach_news, person, link))
        outbox.queue(session, person.chat.id, OutboxKind.SAY, payload={"message": Message(words).to_json()})


def _review_stock(session: Session, stock: Stock, now: datetime) -> datetime | None:
    medicine = stock.medicine
    if not (in_use := cabinet.in_use(session, medicine)) or medicine.user.allowed is False:
        return None
    until = now + timedelta(days=stock.warn_days) + LOOK_AHEAD
    ahead = supply.forecast(session, stock, now, until)
    if (passed := ahead.warnings_due(now)) > supply.warnings_sent(stock):
        supply.note_warnings_sent(stock, passed)
        told = {medicine.chat_id: in_use[0].id}
        for share in (share for reminder in in_use for share in links.shares_of(session, reminder.id)):
            told.setdefault(_private_chat(session, share.link.carer).id, share.reminder_id)
        for chat_id, reminder_id in told.items():
            outbox.queue(
                session, chat_id, OutboxKind.STOCK, payload={"stock_id": stock.id}, reminder_id=reminder_id
            )
    later = [at for at in ahead.warnings if at > now]
    return min(later if ahead.runs_out else [*later, now + LOOK_AHEAD], default=None)


def _review_glance(session: Session, settings: Settings, link: Link, now: datetime) -> datetime | None:
    """Queues the day's glance once its time has passed. It looks every hour, since the zone may change."""
    if not link.glance_at or link.ended_at:
        return None
    zone = zone_of(link.person, settings)
    today = wall_time(now, zone).date()
    due = localize(datetime.combine(today, time.fromisoformat(link.glance_at)), zone)
    payload = Payload(link_id=link.id, due=due.isoformat())
    if link.glanced_on and link.glanced_on > today.isoformat():  # The clock was ahead.
        was_sent = outbox.has_glance(session, _private_chat(session, link.carer), payload)
        link.glanced_on = today.isoformat() if was_sent else None
    if due <= now and link.glanced_on != today.isoformat():
        link.glanced_on, chat = today.isoformat(), _private_chat(session, link.carer)
        outbox.queue(session, chat.id, OutboxKind.GLANCE, payload=payload)
    return min(at for at in (due, now + timedelta(hours=1)) if at > now)


def _private_chat(session: Session, user: User) -> Chat:
    return people.ensure_chat(session, people.TELEGRAM, user.id)
