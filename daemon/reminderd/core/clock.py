"""The time, and waiting for work."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


class Signal:
    """Wakes a loop, and notes when that loop last came round, for the watchdog."""

    def __init__(self) -> None:
        self.looped_at = time.monotonic()
        self._event = asyncio.Event()

    def set(self) -> None:
        self._event.set()

    async def wait(self, until: float | None = None) -> None:
        """Waits until it is set, or until a monotonic time."""
        self.looped_at = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(None if until is None else until - self.looped_at):
                await self._event.wait()
        self._event.clear()
