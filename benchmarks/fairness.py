"""How long one user's work can hold up everyone else.

The real loops run in this process with the database on the loop's own thread, so the longest callback of the
event loop is the longest hold on either. All times are processor time, which other load on the machine
hardly changes. A hold is that thread's. A ring's delay and the total are the whole process's, since long
reading runs on another thread and competes for the interpreter. Each input runs in a forked process, whose
memory can be measured by itself.
"""

import asyncio
import gc
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from unittest.mock import patch

from benchmarks.heavy_inputs import INPUTS
from reminderd.actions import gathering
from reminderd.channels.telegram.channel import TelegramChannel
from reminderd.service.daemon import SWITCH_SECONDS
from reminderd.store.database import Database
from reminderd.store.transactions import Session
from tests.databases import create_engine_with_shared_cache
from tests.durability.mishaps import plant
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import FakeTelegram
from tests.harness import BO, START, Bot, FakeClock, at

PLAIN_MESSAGES = 15
WARM_UP_SIZE = 4
LONG_HOLD = 0.03


@dataclass
class Load:
    """In seconds and megabytes."""

    hold: float = 0
    total: float = 0
    ring_delay: float = 0  # From when another user's reminder fell due until its send began.
    memory: float = 0


def plain_hold() -> float:
    """The median, over some plain messages, of the longest hold."""
    with scratch_bot() as bot:
        texts = (f"remind me about the dentist in {days + 2} days" for days in range(PLAIN_MESSAGES))
        return statistics.median(measure(bot, lambda text=text: bot.say(text)).hold for text in texts)


def loads(name: str) -> tuple[Load, Load]:
    """At a tenth of an input's largest size, and at that size."""
    size = INPUTS[name][1]
    _load(name, WARM_UP_SIZE)  # Imports and compiled statements are paid for once.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        few, many = pool.starmap(_load, [(name, size // 10), (name, size)], chunksize=1)
    return few, many


def _load(name: str, size: int) -> Load:
    with scratch_bot() as bot:
        trigger = INPUTS[name][0](bot, size)
        plant(bot, "another user's pills", chat=BO, seconds=1)
        return measure(bot, trigger)


@contextmanager
def scratch_bot() -> Iterator[Bot]:
    clock = FakeClock(at(START))
    with (
        patch("reminderd.store.database.create_engine", create_engine_with_shared_cache),
        patch.object(gathering, "COMMENT_WAIT", 0),
        patch("tests.loops.PATIENCE_SECONDS", 900),
        tempfile.TemporaryDirectory(prefix="reminderd-bench-") as folder,
        FakeTelegram(now=clock) as telegram,
        FakeClaude() as claude,
    ):
        bot = Bot(f"sqlite:///{folder}/reminderd.db", telegram, claude, clock)
        try:
            bot.say("/timezone New York")
            yield bot
        finally:
            bot.close()


def measure(bot: Bot, trigger: Callable[[], object]) -> Load:
    """The other user's ring falls due as the first long hold begins, or the first long reading."""
    run, send, load = asyncio.Handle._run, TelegramChannel.send, Load()
    read_aside, writing, due_at = Database.read_aside, Database.writing, list[float]()

    def fall_due(since: float) -> None:
        if not due_at:
            due_at.append(since)
            bot.clock.now += timedelta(seconds=1)
            bot.engine.timers.sweep()

    def timed_run(handle: asyncio.Handle) -> None:
        began, began_in_process = time.thread_time(), time.process_time()
        run(handle)
        load.hold = max(load.hold, time.thread_time() - began)
        if load.hold > LONG_HOLD:
            fall_due(began_in_process)

    def watched_read_aside(database: Database, work):
        fall_due(time.process_time())
        return read_aside(database, work)

    @contextmanager
    def timed_writing(database: Database, **options: bool) -> Iterator[Session]:
        """An operator's command holds the write lock, and the daemon has its turn when that is free."""
        began, began_in_process = time.thread_time(), time.process_time()
        with writing(database, **options) as session:
            yield session
        if database is not bot.database:
            load.hold = max(load.hold, time.thread_time() - began)
            if load.hold > LONG_HOLD and not due_at:
                fall_due(began_in_process)
                bot.settle()

    def timed_send(channel: TelegramChannel, chat, message):
        if chat.external_id == BO and due_at:
            load.ring_delay = time.process_time() - due_at[0]
        return send(channel, chat, message)

    gc.collect()
    gc.freeze()  # As the daemon does once it has started.
    sys.setswitchinterval(SWITCH_SECONDS)
    with (
        patch.object(asyncio.Handle, "_run", timed_run),
        patch.object(Database, "read_aside", watched_read_aside),
        patch.object(Database, "writing", timed_writing),
        patch.object(TelegramChannel, "send", timed_send),
    ):
        started = time.process_time()
        trigger()
        load.total = time.process_time() - started
    load.memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    return load
