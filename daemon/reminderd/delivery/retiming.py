"""Working out reminders' times again, after the clock is set back or the zone data changes."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

from reminderd.core import clock_back, replay, timing
from reminderd.core.damage import set_aside_on_error
from reminderd.settings import Settings
from reminderd.store import outbox, reminders, steps, upkeep
from reminderd.store.database import Database
from reminderd.store.tables import Reminder
from reminderd.store.transactions import Session
from reminderd.when.zones import database_version

log = logging.getLogger(__name__)

LONGEST_WAIT = timedelta(minutes=1)
# After a smaller step back, ringing a time again would be a double dose. After a larger, silence is worse.
CLOCK_WAS_WRONG = timedelta(hours=12)


async def follow_clock_back(database: Database, settings: Settings, was: datetime, now: datetime) -> None:
    log.warning("clock_set_back seconds=%d", (was - now).total_seconds())
    await database.write(lambda session: outbox.end_waits_beyond(session, now + LONGEST_WAIT))
    if was - now > CLOCK_WAS_WRONG:
        await database.write(partial(replay.rewind_trips, now=now))
    if was - now > timing.GRACE:
        rewind = partial(clock_back.follow_clock_back, now=now, rings_again=was - now > CLOCK_WAS_WRONG)
        await _adjust_all(database, settings, partial(reminders.ids_fired_beyond, instant=now), rewind, now)


async def follow_zone_rules(database: Database, settings: Settings, now: datetime) -> None:
    """Works out every active reminder's times again if the zone data has changed."""
    known = await database.read(lambda session: upkeep.system_value(session, "zone data"))
    if known == database_version():
        return
    if known:
        log.info("zone_data_changed old=%s new=%s", known, database_version())
        await _adjust_all(database, settings, reminders.active_ids, timing.refresh, now)
    await database.write(lambda session: upkeep.set_system_value(session, "zone data", database_version()))


async def _adjust_all(
    database: Database,
    settings: Settings,
    ids_after: Callable[[Session, int], Sequence[int]],
    adjust: Callable[[Session, Reminder], None],
    now: datetime,
) -> None:
    """Adjusts reminders in short transactions, so that firing runs in between."""

    def adjust_page(after_id: int, session: Session) -> int | None:
        ids, began_at = ids_after(session, after_id), steps.clock()
        for reminder_id in ids:
            with set_aside_on_error(session, settings, Reminder, reminder_id, now):
                if reminder := reminders.get(session, reminder_id):
                    adjust(session, reminder)
            if steps.is_time_up(began_at):
                return reminder_id
        return max(ids, default=None)

    last: int | None = 0
    while last is not None:
        last = await database.write(partial(adjust_page, last))
