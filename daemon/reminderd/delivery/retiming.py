"""Working out reminders' times again, after the clock is set back or the zone data changes."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from reminderd.care import watching
from reminderd.core import replay, timing
from reminderd.core.damage import set_aside_on_error
from reminderd.delivery import clock_back
from reminderd.settings import Settings
from reminderd.store import holes, inbox, outbox, reminders, steady_clock, upkeep, watches
from reminderd.store.database import Database
from reminderd.store.tables import Link, Reminder, Share, Stock
from reminderd.store.transactions import Session, one_batch
from reminderd.store.watches import Watch
from reminderd.when.instants import GRACE
from reminderd.when.zones import database_version

log = logging.getLogger(__name__)

LONGEST_WAIT = timedelta(minutes=1)
TIME_TO_SET_CLOCK = timedelta(hours=1)


def is_clock_behind(session: Session, now: datetime, lasted: timedelta) -> bool:
    """Returns whether the clock shows a time that has long passed, as after a boot with no clock.

    The steady clock may itself have taken over a wrong time. So after a while, only the date that Telegram
    gave a message is proof enough.
    """
    surely_by = now + clock_back.CLOCK_WAS_WRONG
    if steady_clock.read(session, now) <= surely_by:
        return False
    return lasted < TIME_TO_SET_CLOCK or inbox.has_message_after(session, surely_by)


async def follow_clock_back(database: Database, settings: Settings, was: datetime, now: datetime) -> None:
    log.warning("clock_set_back seconds=%d", (was - now).total_seconds())
    await database.write(lambda session: outbox.end_waits_beyond(session, now + LONGEST_WAIT))
    if was - now > clock_back.CLOCK_WAS_WRONG:
        await database.write(partial(replay.rewind_trips, now=now))
        await database.write(partial(clock_back.redate_doses, now=now, ahead_by=was - now))
    if was - now <= GRACE:
        return
    await database.write(partial(holes.follow_clock_back, now=now))
    sent = await database.read(partial(outbox.rings_sent_after, instant=now))

    def rewind(session: Session, reminder: Reminder) -> None:
        clock_back.rewind_reminder(session, reminder, now, was - now, sent.get(reminder.id, ()))

    await _adjust_all(database, settings, partial(reminders.ids_fired_beyond, instant=now), rewind, now)
    await database.write(partial(outbox.correct_sent_times, now=now, ahead_by=was - now))
    await _rewind_watches(database, Share, watching.forget_early_alerts, now)
    await _rewind_watches(database, Stock, clock_back.rewind_stock, now)
    await database.write(partial(watches.wake_all, table=Link))
    # Last, so that all this is done again after a crash, and otherwise only once.
    await database.write(lambda session: upkeep.set_system_value(session, "clock", now.isoformat()))


async def _rewind_watches(
    database: Database, table: type[Watch], rewind: Callable[[Session, Watch, datetime], None], now: datetime
) -> None:
    def rewind_one(row_id: int, session: Session) -> None:
        with suppress(TypeError, ValueError, LookupError):  # Its review will report a damaged row.
            if row := watches.get(session, table, row_id):
                rewind(session, row, now)
        watches.set_wake(session, table, row_id, now)

    for row_id in await database.read(partial(watches.all_ids, table=table)):
        await database.write(partial(rewind_one, row_id))


async def follow_zone_rules(database: Database, settings: Settings, now: datetime) -> None:
    """Works out every active reminder's times again if the zone data has changed."""
    known = await database.read(lambda session: upkeep.system_value(session, "zone data"))
    if known == database_version():
        return
    if known:
        log.info("zone_data_changed old=%s new=%s", known, database_version())
        await _adjust_all(database, settings, reminders.active_ids, partial(timing.refresh, now=now), now)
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
        reminder_id = None
        for reminder_id in one_batch(ids_after(session, after_id)):
            with set_aside_on_error(session, settings, Reminder, reminder_id, now):
                if reminder := reminders.get(session, reminder_id):
                    adjust(session, reminder)
        return reminder_id

    last: int | None = 0
    while last is not None:
        last = await database.write(partial(adjust_page, last))
