"""APScheduler wakes the loops, and stores nothing. A job only sets a signal, so none can fail or pile up."""

from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler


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
        self._scheduler.add_job(wake, "interval", seconds=seconds)

    def next_at(self, instant: datetime, wake: Callable[[], None]) -> None:
        """There is one such job: a new one replaces the last."""
        self._scheduler.add_job(wake, "date", run_date=instant, id="next", replace_existing=True)

    def restart(self) -> None:
        """After the clock is set back, each job would sleep until it had caught up."""
        for job in self._scheduler.get_jobs():
            if job.id != "next":
                job.reschedule("interval", seconds=job.trigger.interval_length)
