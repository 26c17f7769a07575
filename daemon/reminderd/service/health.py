"""Signs of life: systemd's watchdog, the heartbeat in the database, and an outside monitor."""

import asyncio
import logging
import os
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field

from reminderd.channels.network import open_session
from reminderd.channels.telegram.poller import Poller
from reminderd.core.clock import Clock
from reminderd.service.engine import Engine
from reminderd.store import upkeep
from reminderd.store.database import Database
from reminderd.store.transactions import Session

log = logging.getLogger(__name__)

BEAT_SECONDS = 10
PING_SECONDS = 60
PING_TIMEOUT_SECONDS = 10
STUCK_SECONDS = 60


@dataclass(frozen=True)
class Health:
    database: Database
    engine: Engine
    poller: Poller
    clock: Clock
    started_at: float = field(default_factory=time.monotonic)

    @property
    def is_alive(self) -> bool:
        """Whether the loops are running.

        Retrying through an outage counts, since a restart would not help.
        """
        return _recent(self.database.failed_at) or _recent(min(self.engine.looped_at, self.poller.looped_at))

    @property
    def is_well(self) -> bool:
        """Whether the loops run, Telegram answers and the database can be written."""
        return _recent(self.engine.looped_at) and self._hears_telegram and self.database.failed_at is None

    @property
    def _hears_telegram(self) -> bool:
        """Whether a poll was answered lately. The first one is given time."""
        return _recent(self.poller.answered_at or self.started_at)

    async def feed_watchdog(self) -> None:
        third_of_limit = int(os.environ.get("WATCHDOG_USEC", 0)) / 3e6
        while True:
            if self.is_alive:
                notify_systemd("WATCHDOG=1", f"STATUS={'Active' if self.is_well else 'Active, retrying'}")
            await asyncio.sleep(min(BEAT_SECONDS, third_of_limit or BEAT_SECONDS))

    async def beat(self) -> None:
        while True:
            await self.database.write(self._record)
            await asyncio.sleep(BEAT_SECONDS)

    async def ping(self, url: str | None) -> None:
        while url:
            # With no answer yet, a daemon that kept restarting would look well.
            if is_well := self.is_well and self.poller.answered_at:
                try:
                    async with asyncio.timeout(PING_TIMEOUT_SECONDS), open_session(url) as session:
                        (await session.get(url, raise_for_status=True)).release()
                except Exception as error:  # A failed ping must not stop the reminders.
                    log.warning("heartbeat_ping_failed error=%s", type(error).__name__)
            await asyncio.sleep(PING_SECONDS if is_well else 1)

    def _record(self, session: Session) -> None:
        now = self.clock().isoformat()
        upkeep.set_system_value(session, "heartbeat", now)
        upkeep.set_system_value(session, "clock", now)  # Unlike the heartbeat, this outlasts a clean stop.
        if self._hears_telegram:
            upkeep.set_system_value(session, "polled", now)
        if self.poller.heard_at:
            upkeep.set_system_value(session, "heard", self.poller.heard_at.isoformat())


def _recent(moment: float | None) -> bool:
    return moment is not None and time.monotonic() - moment < STUCK_SECONDS


def notify_systemd(*states: str) -> None:
    """Tells systemd how the service is doing. Outside systemd it does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.setblocking(False)
            channel.sendto("\n".join(states).encode(), f"\0{address[1:]}" if address[0] == "@" else address)
