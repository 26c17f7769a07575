"""`reminderd chat`: the same engine, with the terminal as its channel."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from uuid import uuid4

from reminderd.actions import intake
from reminderd.channels.terminal import TerminalChannel, typed_lines
from reminderd.core.clock import system_clock
from reminderd.service.engine import Engine
from reminderd.settings import Settings
from reminderd.store import inbox, outbox, people
from reminderd.store.database import Database, DatabaseUnusable

USER = 0
LOOPBACK = "127.0.0.1"


async def chat(settings: Settings) -> None:
    with Database(settings.database_url) as database:
        if not database.try_lock(people.TERMINAL):
            raise DatabaseUnusable(f"Another `reminderd chat` is already running on {database.location}.")
        # The pages get a free port on loopback, whatever the daemon has. Nothing listens there before /app.
        with socket.create_server((LOOPBACK, 0)) as probe:
            settings = replace(settings, http=probe.getsockname(), public_url=None)
        terminal = TerminalChannel()
        engine = Engine(database, settings, system_clock, {people.TERMINAL: terminal}, terminal)
        lines = (terminal.command_for(line) async for line in typed_lines())
        await engine.run(_converse(database, settings, engine, lines))


async def _converse(
    database: Database, settings: Settings, engine: Engine, lines: AsyncIterator[str]
) -> None:
    await _until_answered(database)
    async with AsyncExitStack() as resources:
        pages = None
        async for line in lines:
            if settings.http and not pages and line.casefold().startswith("/app"):
                from reminderd.service.http import Listener

                wake = engine.dispatcher.signal.set
                listener = Listener(database, settings, system_clock, lambda: True, wake, people.TERMINAL)
                pages = await resources.enter_async_context(listener.listening(*settings.http))
            now = system_clock()
            incoming = intake.Incoming(uuid4().hex, people.TERMINAL, USER, USER, now, line)
            await database.write(partial(intake.admit, settings=settings, incoming=incoming, now=now))
            engine.dispatcher.signal.set()
            await _until_answered(database)


async def _until_answered(database: Database) -> None:
    """Waits for every reply, so that the prompt follows it and the end of input cuts nothing short."""
    while await database.read(
        lambda session: (
            inbox.next_in_each_chat(session, people.TERMINAL)
            or outbox.next_ids(session, [people.TERMINAL], system_clock(), (), 1)
        )
    ):
        await asyncio.sleep(0.01)
