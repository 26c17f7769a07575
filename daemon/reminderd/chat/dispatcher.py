"""Working through the inbox: one chat's messages in order, different chats side by side."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress

from reminderd.core.clock import Signal
from reminderd.store import inbox
from reminderd.store.database import Database, DatabaseUnusable

log = logging.getLogger(__name__)

AT_ONCE = 200
# A turn that has failed this often is a suspect. Suspects run one by one, so a crash costs no other turn.
SUSPECT_AFTER = 2
# How long one suspect, and all of them together, may hold up other work at the start.
ALONE_SECONDS, ALL_ALONE_SECONDS = 5, 20


class Dispatcher:
    def __init__(self, database: Database, channel: str, handle: Callable[[int], Awaitable[object]]) -> None:
        self.signal = Signal()
        self._database, self._channel, self._handle = database, channel, handle
        self._working: dict[int, asyncio.Task[None]] = {}  # By chat.
        self._one_suspect = asyncio.Lock()

    async def try_suspects_alone(self) -> None:
        """Handles the suspects before anything else starts, the most suspect first.

        The process may have died of other work. Run alone, a sound turn ends before that can recur.
        """
        for chat_id, turn_id, attempts in sorted(await self._waiting(), key=lambda turn: -turn[2]):
            if attempts >= SUSPECT_AFTER:
                self._start(chat_id, turn_id, attempts)
        with suppress(TimeoutError):
            async with asyncio.timeout(ALL_ALONE_SECONDS):
                for task in self._working.values():
                    await asyncio.wait_for(asyncio.shield(task), ALONE_SECONDS)

    async def run(self) -> None:
        try:
            while True:
                await self._step()
                await self.signal.wait()
        finally:
            for task in self._working.values():
                task.cancel()

    async def _step(self) -> bool:
        for chat_id in [chat_id for chat_id, task in self._working.items() if task.done()]:
            self._working.pop(chat_id).result()
        for chat_id, turn_id, attempts in await self._waiting():
            if chat_id not in self._working and len(self._working) < AT_ONCE:
                self._start(chat_id, turn_id, attempts)
        return bool(self._working)

    async def _waiting(self) -> Sequence[tuple[int, int, int]]:
        return await self._database.read(lambda session: inbox.next_in_each_chat(session, self._channel))

    def _start(self, chat_id: int, turn_id: int, attempts: int) -> None:
        self._working[chat_id] = task = asyncio.create_task(self._attempt(turn_id, attempts))
        task.add_done_callback(lambda _: self.signal.set())

    async def _attempt(self, turn_id: int, attempts: int) -> None:
        """Handles a turn once. If that fails it stays in the inbox, until it gives up by itself."""
        try:
            async with self._one_suspect if attempts >= SUSPECT_AFTER else nullcontext():
                await self._handle(turn_id)
        except DatabaseUnusable:
            raise
        except Exception:
            log.exception("turn_failed turn_id=%s", turn_id)
