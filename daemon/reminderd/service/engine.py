"""One channel's loops, and the timers that wake them. If one loop dies, all stop."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from reminderd.chat.briefings import Briefings
from reminderd.chat.dispatcher import Dispatcher
from reminderd.chat.turn import TurnHandler
from reminderd.core.clock import Clock, Signal
from reminderd.core.damage import set_aside_on_error
from reminderd.core.messages import Channel, Conversation
from reminderd.delivery import firing, retention, retiming
from reminderd.delivery.pacing import Pacer
from reminderd.delivery.reports import Reports
from reminderd.delivery.sender import Sender
from reminderd.delivery.trips import ZoneChanges
from reminderd.dialogue.transaction import TurnTransaction
from reminderd.readers.claude.access import Claude
from reminderd.settings import Settings
from reminderd.store import holes, inbox, people, reminders, steady_clock, upkeep, watches
from reminderd.store.database import Database
from reminderd.store.tables import ReminderKind, Share, Turn
from reminderd.store.transactions import Session
from reminderd.when.instants import GRACE

SWEEP = timedelta(seconds=1)
PRUNE_SECONDS = 3_600
FINISH_SECONDS = 5


class FromNow(BaseTrigger):  # type: ignore[misc]
    """A trigger that fires a while after each run.

    The stock interval would list every second that a clock jumped over.
    """

    def __init__(self, seconds: float) -> None:
        self.gap = timedelta(seconds=seconds)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self.gap


class Timers:
    """APScheduler, which stores nothing. A job only sets a signal, so none can fail or pile up."""

    def __init__(self) -> None:
        self._scheduler = AsyncIOScheduler(
            timezone=UTC,
            executors={"default": DebugExecutor()},  # It runs a job at once, on the event loop.
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )

    def __enter__(self) -> None:
        self._scheduler.start()

    def __exit__(self, *exception: object) -> None:
        self._scheduler.shutdown(wait=False)

    def every(self, seconds: float, wake: Callable[[], None]) -> None:
        self._scheduler.add_job(wake, FromNow(seconds))

    def next_at(self, instant: datetime, wake: Callable[[], None]) -> None:
        """Sets the single one-off timer, replacing the last."""
        self._scheduler.add_job(wake, "date", run_date=instant, id="next", replace_existing=True)

    def restart(self) -> None:
        """Restarts the repeating timers.

        After the clock is set back, they would sleep until it had caught up.
        """
        for job in self._scheduler.get_jobs():
            if job.id != "next":
                job.reschedule(job.trigger)


class Engine:
    """The loops for turns, firing, briefings, reports, delivery and housekeeping."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        clock: Clock,
        channels: Mapping[str, Channel],
        conversation: Conversation,
        pacer: Pacer | None = None,
    ) -> None:
        """Builds the loops. Messages are read, and reminders fired, for the first of the channels."""
        self._database, self._settings, self._clock = database, settings, clock
        self._channel, self._conversation = next(iter(channels)), conversation
        self.claude = Claude(database, settings, clock) if settings.uses_claude else None
        self.timers = Timers()
        self.dispatcher = Dispatcher(database, self._channel, self._handle)
        self._briefings = Briefings(
            database, settings, self._channel, self.claude, clock, self._wake_delivery
        )
        self._reports = Reports(database, settings, self._channel, clock, self._wake_delivery)
        self._sender = Sender(database, settings, channels, clock, pacer or Pacer(0))
        self.send_when_idle, self.unread = self._sender.send_when_idle, self._sender.unread
        self._firing = Signal()
        self._zone_changes = ZoneChanges(database, settings, self._channel, lambda: self._firing.set())
        self._last_look: datetime | None = None
        self._behind_since: datetime | None = None
        self._next_work: datetime | None = None

    @property
    def looped_at(self) -> float:
        """When the slower of the firing and delivery loops last ran, by the monotonic clock."""
        return min(self._firing.looped_at, self._sender.signal.looped_at)

    async def run(self, until: Coroutine[Any, Any, object], *others: Coroutine[Any, Any, object]) -> None:
        """Runs the loops and `others` until `until` returns, and raises the first failure of any."""
        self.timers.every(SWEEP.total_seconds(), self._firing.set)
        own = (
            self._keep_firing(),
            self.dispatcher.run(),
            self._briefings.run(),
            self._reports.run(),
            self._run_housekeeping(),
        )
        try:
            with self.timers:
                async with asyncio.TaskGroup() as group:
                    delivering = group.create_task(self._sender.run())
                    tasks = [group.create_task(loop) for loop in (*own, self._warm_up(), *others)]
                    await until
                    for task in tasks:
                        task.cancel()
                    self._sender.stop()
                    await asyncio.wait([delivering], timeout=FINISH_SECONDS)
                    delivering.cancel()
        except ExceptionGroup as failures:
            raise _first_of(failures) from None
        finally:
            await self.close()

    async def close(self) -> None:
        if self.claude:
            await self.claude.close()

    async def _handle(self, turn_id: int) -> None:
        transaction = TurnTransaction(self._database, self._settings, turn_id)
        try:
            await TurnHandler(
                transaction, self._conversation, self.claude, self._clock, self._wake_delivery
            ).run()
        except (TypeError, ValueError):  # A damaged row cannot even count its attempts.
            await self._database.write(partial(self._set_aside_if_unreadable, turn_id))
            raise
        self._wake_delivery()
        self._firing.set()
        self._reports.signal.set()

    def _set_aside_if_unreadable(self, turn_id: int, session: Session) -> None:
        with set_aside_on_error(session, self._settings, Turn, turn_id, self._clock()):
            inbox.get(session, turn_id)

    def _wake_delivery(self) -> None:
        self._sender.signal.set()

    async def _keep_firing(self) -> None:
        try:
            while True:
                await self._follow_clock()
                if await self._fire():
                    self._firing.set()
                else:
                    self._wake_delivery()  # Retries and holds end with time alone.
                # Should the clock be set back, no timer would come.
                await self._firing.wait(until=time.monotonic() + 2 * SWEEP.total_seconds())
        finally:
            self._zone_changes.stop()

    async def _fire(self) -> bool:
        """Fires a batch if anything is due. It asks the database only if it knows of nothing due."""
        if not self._is_work_due:
            await self._look_ahead()
        if not (self._next_work and self._is_work_due):
            return False
        due, self._next_work = max(self._clock(), self._next_work), None
        due_at = self._sender.hold_until(due)
        kinds = await firing.fire_due(self._database, self._settings, self._channel, due)
        self._wake_delivery()
        # Delivery has the database first, and the next batch must not be for an earlier instant.
        await asyncio.sleep(due_at - time.monotonic())
        if ReminderKind.BRIEFING in kinds:
            self._briefings.signal.set()
        return True

    @property
    def _is_work_due(self) -> bool:
        return self._next_work is not None and self._next_work <= self._clock() + firing.HEAD_START

    async def _look_ahead(self) -> None:
        """Starts the trips that are due, notes when firing next has work, and sets the timer."""
        now = self._clock()
        soon = partial(reminders.earliest_wakes, channel=self._channel, now=now, by=now + 2 * SWEEP)
        self._next_work, trip = await self._database.read(soon)
        if trip and trip <= self._clock():
            await self._zone_changes.start_due(self._clock())
            trip = None
        begins = [self._next_work - firing.HEAD_START] if self._next_work else []
        if not self._is_work_due and (due := min(filter(None, [*begins, trip]), default=None)):
            self.timers.next_at(due, self._firing.set)

    async def _follow_clock(self) -> None:
        """Notices downtime, a suspend, and a clock that was set."""
        now, last = self._clock(), self._last_look
        if last is None or now < last - GRACE:
            self._behind_since = self._behind_since or now
            lasted = now - self._behind_since
            if await self._database.read(partial(retiming.is_clock_behind, now=now, lasted=lasted)):
                return  # Following it would take doses off the record that have really come.
        self._last_look, self._behind_since = now, None
        if last is None or now - last > GRACE:
            last = await self._database.write(partial(self._after_gap, now)) or last
        if last and now < last - SWEEP:
            self.timers.restart()
            await retiming.follow_clock_back(self._database, self._settings, last, now)

    def _after_gap(self, now: datetime, session: Session) -> datetime | None:
        """Reports downtime, records the time, and returns the time that was recorded before."""
        if self._channel == people.TELEGRAM:
            holes.note_asked(session, now)
            watches.wake_all(session, Share)  # The settings may have let a carer in, or shut one out.
            firing.report_downtime(session, self._settings, self._channel, now)
        seen = upkeep.system_instant(session, "clock")
        upkeep.set_system_value(session, "clock", now.isoformat())
        return seen

    async def _run_housekeeping(self) -> None:
        await retiming.follow_zone_rules(self._database, self._settings, self._clock())
        self.timers.every(PRUNE_SECONDS, (due := Signal()).set)
        await self._database.write(partial(steady_clock.advance, now=self._clock(), ran=timedelta()))
        counted_to = time.monotonic()
        while True:
            await due.wait()
            ran, counted_to = timedelta(seconds=time.monotonic() - counted_to), time.monotonic()
            await retention.prune(self._database, self._settings, self._clock(), ran)

    async def _warm_up(self) -> None:
        """Loads the SDK once the backlog has gone, and before the first message needs it."""
        while self.claude:
            await asyncio.sleep(0.5)
            if not self._sender.is_busy:
                await self.claude.load()
                return


def _first_of(failure: Exception) -> Exception:
    """Unwraps the first failure of a group. A loop that has tasks of its own adds a second wrapping."""
    return _first_of(failure.exceptions[0]) if isinstance(failure, ExceptionGroup) else failure
