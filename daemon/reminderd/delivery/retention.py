"""Deleting old history, once the stocks that are counted from it no longer need it."""

import logging
from datetime import datetime, timedelta
from functools import partial

from reminderd.core import supply
from reminderd.settings import Settings
from reminderd.store import pruning, steady_clock, stocks, watches
from reminderd.store.database import Database
from reminderd.store.tables import Stock
from reminderd.store.transactions import Session

log = logging.getLogger(__name__)


async def prune(database: Database, settings: Settings, now: datetime, ran: timedelta) -> None:
    """Prunes by the steady clock, after the process `ran` for so much longer."""
    now = min(now, await database.write(partial(steady_clock.advance, now=now, ran=ran)))
    before, doses_before = (now - timedelta(days=n) for n in (settings.history_days, settings.days_of_record))

    def carry_stocks_forward(session: Session) -> None:
        for stock_id in watches.all_ids(session, Stock):
            _carry_forward(session, stock_id, doses_before)

    await database.write(carry_stocks_forward)
    while await database.write(partial(pruning.prune, before=before, doses_before=doses_before)):
        pass


def _carry_forward(session: Session, stock_id: int, until: datetime) -> None:
    """Carries a stock's count forward. A damaged one is passed over, since failing would stop the daemon."""
    try:
        if stock := stocks.get(session, stock_id):
            supply.carry_forward(session, stock, until)
    except (ValueError, TypeError, LookupError):
        log.exception("stock_not_carried_forward id=%s", stock_id)
