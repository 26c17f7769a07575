"""`reminderd run`: take the Telegram channel's lock or stand by for it, then serve until told to stop."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import partial

from telegram import Bot

from reminderd.actions import accounts
from reminderd.channels.apprise import AppriseChannel
from reminderd.channels.telegram.bot import connect
from reminderd.channels.telegram.channel import TelegramChannel
from reminderd.channels.telegram.poller import Poller
from reminderd.core.clock import Clock, system_clock
from reminderd.core.messages import Channel
from reminderd.delivery.pacing import Pacer
from reminderd.readers import reading
from reminderd.readers.handlers import pages
from reminderd.service.backups import Backups
from reminderd.service.engine import Engine
from reminderd.service.health import Health, notify_systemd
from reminderd.service.http import Listener
from reminderd.settings import Settings
from reminderd.store import inbox, people, upkeep
from reminderd.store.database import Database, DatabaseUnusable, Disconnected
from reminderd.store.transactions import Session
from reminderd.text import catalogues
from reminderd.text.language import Translator, in_one_language

log = logging.getLogger(__name__)

STANDBY_SECONDS = 1
STOP_SECONDS = 8
# While another thread parses a file, the database's thread waits this long after each call to its driver.
SWITCH_SECONDS = 0.001
# New objects between collections. At Python's 700, a batch of rings is searched many times while in use.
COLLECT_AFTER = 10_000


def assemble(bot: Bot, database: Database, settings: Settings, clock: Clock) -> tuple[Engine, Poller]:
    pacer = Pacer(settings.send_rate)
    telegram = TelegramChannel(bot, settings, lambda: pacer.take_spare_slot(time.monotonic()))
    channels: dict[str, Channel] = {people.TELEGRAM: telegram, people.APPRISE: AppriseChannel()}
    # Telegram keeps a menu for a language, and none for a region.
    languages = ["", *dict.fromkeys(code.partition("_")[0] for code in catalogues.codes())]
    menus = ((code, in_one_language(partial(pages.menu, Translator(code or "en")))) for code in languages)
    engine = Engine(database, settings, clock, channels, telegram, pacer)
    tell = partial(engine.send_when_idle, people.TELEGRAM)
    return engine, Poller(
        bot, database, settings, clock, reading.COMMAND_NAMES, menus, tell, engine.unread.note_poll
    )


async def serve(settings: Settings) -> None:
    stop = _stop_on_signals()
    gc.freeze()  # Each full collection would stop everything, to look through the libraries.
    gc.set_threshold(COLLECT_AFTER)
    sys.setswitchinterval(SWITCH_SECONDS)
    if not settings.allowed_users:
        log.warning("REMINDERD_ALLOWED_USERS is empty. Write to the bot to learn your id, then put it there.")
    has_connected = False
    while not stop.is_set():
        try:
            with await asyncio.to_thread(Database, settings.database_url) as database:
                has_connected = True
                if await _become_active(database, stop):
                    await _work(database, settings, stop)
        except Disconnected as error:
            if not has_connected:
                raise
            log.error("database_lost reconnecting cause=%r", str(error))
            await _stand_by(stop, "Waiting for the database")
    log.info("stopped")


def _stop_on_signals() -> asyncio.Event:
    """Returns the event that SIGTERM and SIGINT set. They also end a process that is too slow to stop."""

    def exit_now() -> None:
        # As safe as a crash: an open transaction is rolled back, and the next start does its work again.
        final_log = threading.Thread(target=log.warning, args=["stopped without finishing its work"])
        final_log.start()
        final_log.join(0.5)  # The log may be what it is stuck on.
        os._exit(0)

    def set_deadline(number: int, frame: object) -> None:
        deadline = threading.Timer(STOP_SECONDS, exit_now)
        deadline.daemon = True
        deadline.start()

    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
        # The loop still hears of the signal, through its wake-up pipe. This runs even while the loop is busy.
        signal.signal(number, set_deadline)
    return stop


async def _become_active(database: Database, stop: asyncio.Event) -> bool:
    database.expect_heartbeats()
    if not database.try_lock(people.TELEGRAM):
        if database.is_sqlite:
            raise DatabaseUnusable(f"Another reminderd is already running on {database.location}.")
        log.info("standing_by")
        while not stop.is_set() and not database.try_lock(people.TELEGRAM):
            await _stand_by(stop, "Standing by")
        database.check_version()  # The node that was active may have been upgraded meanwhile.
    return not stop.is_set()


async def _stand_by(stop: asyncio.Event, status: str) -> None:
    notify_systemd("READY=1", "WATCHDOG=1", f"STATUS={status}")
    with suppress(TimeoutError):
        await asyncio.wait_for(stop.wait(), STANDBY_SECONDS)


async def _work(database: Database, settings: Settings, stop: asyncio.Event) -> None:
    async with connect(settings) as bot:
        engine, poller = assemble(bot, database, settings, system_clock)
        health = Health(database, engine, poller, system_clock)
        wake_dispatcher = engine.dispatcher.signal.set
        engine.unread.are_fetched = False
        notify_systemd("READY=1")
        await engine.dispatcher.try_suspects_alone()
        log.info("active database=%s interpreter=%s", database.location, settings.interpreter)
        await engine.run(
            stop.wait(),
            database.write(partial(accounts.probe_lost_chats, channel=people.TELEGRAM, now=system_clock())),
            poller.run(wake_dispatcher),
            Listener(database, settings, system_clock, lambda: health.is_well, wake_dispatcher).run(),
            health.feed_watchdog(),
            health.beat(),
            Backups(database, settings, system_clock).run(),
            health.ping(settings.heartbeat_url),
        )
    notify_systemd("STOPPING=1")
    with suppress(TimeoutError):
        await asyncio.wait_for(database.write(_record_clean_stop), 2)


def _record_clean_stop(session: Session) -> None:
    upkeep.set_system_value(session, "heartbeat", None)
    inbox.reset_attempts(session, people.TELEGRAM)
