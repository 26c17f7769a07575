"""Putting things right after a gap in time, a clock that was wrong, or new zone rules."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from reminderd.core import alerts, timing
from reminderd.settings import Settings
from reminderd.store import outbox, reminders, upkeep
from reminderd.store.database import Database
from reminderd.store.tables import Reminder
from reminderd.when.zones import database_version

log = logging.getLogger(__name__)

LONGEST_WAIT = timedelta(minutes=1)
# After a smaller step back, ringing a time again would be a double dose. After a larger, silence is worse.
CLOCK_WAS_WRONG = timedelta(hours=12)


def report_downtime(session: Session, settings: Settings, channel: str, now: datetime) -> None:
    if late := reminders.count_due(session, channel, now - timing.GRACE):
        log.warning("downtime late=%s", late)
        text = f"reminderd was not running when reminders fell due ({late}). They are being sent now."
        alerts.tell_owner(session, settings, text)


async def follow_clock_back(database: Database, settings: Settings, was: datetime, now: datetime) -> None:
    log.warning("clock_set_back seconds=%d", (was - now).total_seconds())
    await database.write(lambda session: outbox.end_waits_beyond(session, now + LONGEST_WAIT))
    if was - now > CLOCK_WAS_WRONG:

        def rewind(reminder: Reminder) -> None:
            reminder.fired_through = reminder.warned_through = now

        await _refresh_all(database, settings, rewind, fired_beyond=now + CLOCK_WAS_WRONG)


async def follow_zone_rules(database: Database, settings: Settings) -> None:
    """Times follow from wall clocks and zones, so working them out again is all that new rules need."""
    known = await database.read(lambda session: upkeep.system_value(session, "zone data"))
    if known == database_version():
        return
    if known:
        log.info("zone_data_changed old=%s new=%s", known, database_version())
        await _refresh_all(database, settings, lambda reminder: None)
    await database.write(lambda session: upkeep.set_system_value(session, "zone data", database_version()))


async def prune(database: Database, settings: Settings, now: datetime) -> None:
    while await database.write(partial(upkeep.prune, before=now - timedelta(days=settings.history_days))):
        pass


async def _refresh_all(
    database: Database,
    settings: Settings,
    adjust: Callable[[Reminder], None],
    fired_beyond: datetime | None = None,
) -> None:
    """A page at a time, so that firing gets its turns in between."""

    def refresh_page(after_id: int, session: Session) -> int | None:
        ids = reminders.active_ids(session, after_id, fired_beyond=fired_beyond)
        for reminder_id in ids:
            try:
                with session.begin_nested():
                    adjust(reminder := session.get_one(Reminder, reminder_id))
                    timing.refresh(session, reminder)
            except DBAPIError:
                raise
            except Exception as error:
                alerts.set_aside(session, settings, reminder_id, error)
        return max(ids, default=None)

    last: int | None = 0
    while last is not None:
        last = await database.write(partial(refresh_page, last))
