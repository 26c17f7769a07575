"""Deleting old history, once the stocks that are counted from it no longer need it."""

import logging
from datetime import datetime, timedelta
from functools import partial

from reminderd.medicines import supply
from reminderd.settings import Settings
from reminderd.store import erasing, medicines, steady_clock
from reminderd.store.database import Database
from reminderd.store.transactions import Session

log = logging.getLogger(__name__)


async def prune(database: Database, settings: Settings, now: datetime, ran: timedelta) -> None:
    """Prunes by the steady clock, after the process `ran` for so much longer."""
    now = min(now, await database.write(partial(steady_clock.advance, now=now, ran=ran)))
    before, doses_before = (now - timedelta(days=n) for n in (settings.history_days, settings.days_of_record))

    for stock_id in await database.read(medicines.stock_ids):
        await database.write(partial(_carry_forward, stock_id, doses_before))
    while await database.write(partial(erasing.prune, before=before, doses_before=doses_before)):
        pass


def _carry_forward(stock_id: int, until: datetime, session: Session) -> None:
    """Carries a stock's count forward. A damaged one is passed over, since failing would stop the daemon."""
    try:
        if stock := medicines.stock(session, stock_id):
            supply.carry_forward(session, stock, until)
    except (ValueError, TypeError, LookupError):
        log.exception("stock_not_carried_forward id=%s", stock_id)
