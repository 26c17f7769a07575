"""APScheduler wakes the loops, and stores nothing. A job only sets a signal, so none can fail or pile up."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger


class FromNow(BaseTrigger):  # type: ignore[misc]
    """A trigger that fires a while after each run.

    The stock interval would list every second that a clock jumped over.
    """

    def __init__(self, seconds: float) -> None:
        self.gap = timedelta(seconds=seconds)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self.gap


class Timers:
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
