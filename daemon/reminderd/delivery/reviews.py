"""Queues the alerts of carers and the warnings of stocks whose time has come."""

import logging
from collections.abc import Callable
from datetime import datetime

from reminderd.core import alerts, supply, watching
from reminderd.settings import Settings
from reminderd.store import links, outbox, people, steps, watches
from reminderd.store.shapes import Payload
from reminderd.store.tables import Chat, OutboxKind, Share, Stock, User
from reminderd.store.transactions import DatabaseError, Session, all_or_nothing
from reminderd.store.watches import Watch

log = logging.getLogger(__name__)

BATCH = 10
MOST_AT_ONCE = 3  # After downtime, only a reminder's latest doses are told.


def review_due(session: Session, settings: Settings, channel: str, now: datetime) -> None:
    """Reviews a batch of shares and one of stocks.

    A row that fails is left until its reminder next changes.
    """
    began_at = steps.clock()

    def review_batch(
        table: type[Watch], review: Callable[[Session, Watch, datetime], datetime | None]
    ) -> None:
        for row_id in watches.due_ids(session, table, channel, now, BATCH):
            wake_at = None
            try:
                with all_or_nothing(session):
                    wake_at = review(session, watches.get(session, table, row_id), now)
            except DatabaseError:
                raise
            except Exception:
                log.exception("review_failed table=%s id=%s", table.__tablename__, row_id)
                text = f"Row {row_id} of {table.__tablename__} cannot be read, so its warnings are not sent."
                alerts.open_incident(session, settings, f"review {table.__tablename__}", text, f"{now:%F}")
            watches.set_wake(session, table, row_id, wake_at)
            if steps.is_time_up(began_at):
                return

    review_batch(Share, _review_share)
    review_batch(Stock, _review_stock)


def _review_share(session: Session, share: Share, now: datetime) -> datetime | None:
    review = watching.review(session, share, now)
    for row, news in review.news[-MOST_AT_ONCE:]:
        payload = Payload(news=news, due=row.due_at.isoformat(), is_alert=True)
        chat = _private_chat(session, share.link.carer)
        outbox.queue(session, chat.id, OutboxKind.ALERT, payload=payload, reminder_id=share.reminder_id)
    return review.next_at


def _review_stock(session: Session, stock: Stock, now: datetime) -> datetime | None:
    if not (in_use := supply.in_use(session, stock)) or stock.user.allowed is False:
        return None
    if (runs_out := supply.forecast(session, stock, now).runs_out) is None:
        return None
    times = supply.warning_times(stock, runs_out)
    if (passed := sum(at <= now for at in times)) > supply.warnings_sent(stock):
        supply.note_warnings_sent(stock, passed)
        told = {stock.chat_id: in_use[0].id}
        for share in (share for reminder in in_use for share in links.shares_of(session, reminder.id)):
            told.setdefault(_private_chat(session, share.link.carer).id, share.reminder_id)
        for chat_id, reminder_id in told.items():
            outbox.queue(session, chat_id, OutboxKind.STOCK, reminder_id=reminder_id)
    return min((at for at in times if at > now), default=None)


def _private_chat(session: Session, user: User) -> Chat:
    return people.ensure_chat(session, people.TELEGRAM, user.id)
