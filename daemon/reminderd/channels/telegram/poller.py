"""Long polling. An update is stored before the next poll confirms it, which PTB's Updater cannot promise."""

import asyncio
import logging
import random
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Protocol

from telegram import Bot, User, error

from reminderd.channels.telegram import updates
from reminderd.channels.telegram.bot import is_id, seconds_to_wait
from reminderd.channels.telegram.receiver import Receiver
from reminderd.core import alerts
from reminderd.core.clock import Clock
from reminderd.settings import Settings, SettingsError
from reminderd.store import holes, upkeep
from reminderd.store.database import Database
from reminderd.store.transactions import Session

log = logging.getLogger(__name__)

POLL_SECONDS = 20
GRACE_SECONDS = 10  # After that, a poll has hung.
LONGEST_BACKOFF = 10
CONFLICTS_BEFORE_ALERT = 3  # One or two are normal when another node has just stopped.
CONFLICTS_WITHIN = timedelta(minutes=10)
WANTED = ["message", "edited_message", "callback_query", "my_chat_member"]
FULL_BATCH = 100  # The most updates that Telegram gives at once.


class OnPoll(Protocol):
    def __call__(self, *, is_answered: bool, may_be_more: bool = False) -> None: ...


class Poller:
    def __init__(
        self,
        bot: Bot,
        database: Database,
        settings: Settings,
        clock: Clock,
        commands: Collection[str],
        menus: Iterable[tuple[str, Mapping[str, str]]],
        tell: Callable[[int, str], None],
        on_poll: OnPoll,
    ) -> None:
        """Builds the poller. `menus` holds each language's command menu, and under "" the default.

        `tell` sends a text to a chat without storing anything.
        """
        self.looped_at = time.monotonic()
        self.answered_at: float | None = None
        self.heard_at: datetime | None = None  # The same by the wall clock.
        self._on_poll, self._may_be_more = on_poll, True
        self._bot, self._database, self._settings, self._clock = bot, database, settings, clock
        self._commands, self._menus = commands, menus
        self._receiver = Receiver(bot, database, settings, clock, tell)
        self._converter: updates.UpdateConverter | None = None
        self._offset = 0
        self._conflicts: list[datetime] = []

    async def run(self, on_stored: Callable[[], None]) -> None:
        failures = 0
        while True:
            self.looped_at = time.monotonic()
            try:
                if await self.poll(0 if self._may_be_more else POLL_SECONDS):
                    on_stored()
                failures = 0
            except error.TelegramError as failure:
                self._may_be_more = True
                self._on_poll(is_answered=False)
                await self._report_failure(failure, is_first=not failures)
                failures += 1
                backoff = min(2.0 ** min(failures - 1, 8), LONGEST_BACKOFF) * random.uniform(0.5, 1)
                seconds = seconds_to_wait(failure) if isinstance(failure, error.RetryAfter) else backoff
                self.looped_at = time.monotonic() + seconds  # So that the health check allows for the wait.
                await asyncio.sleep(seconds)

    async def poll(self, seconds: int) -> bool:
        """Fetches and stores one batch, and tells whether it held anything."""
        converter = self._converter = self._converter or await self._identify_bot()
        asking = {"offset": self._offset, "timeout": seconds, "allowed_updates": WANTED}
        batch = await self._bot.do_api_request("getUpdates", asking, read_timeout=seconds + GRACE_SECONDS)
        if not isinstance(batch, list) or not all(map(_is_update, batch)):
            raise error.NetworkError("the answer is no list of updates")
        self.answered_at = time.monotonic()
        await self._note_silence()
        if batch:
            await self._receiver.receive(converter, batch)
        # With none, all is confirmed. After an idle week, ids may start again below the old offset.
        self._offset, self._may_be_more = batch[-1]["update_id"] + 1 if batch else 0, len(batch) >= FULL_BATCH
        self._on_poll(is_answered=True, may_be_more=self._may_be_more)
        return bool(batch)

    async def _note_silence(self) -> None:
        """Records a hole, if no poll was answered for so long that Telegram has dropped messages."""
        now = self._clock()
        last = self.heard_at or await self._database.read(partial(upkeep.system_instant, name="heard"))

        def record_hole(since: datetime, session: Session) -> None:
            holes.add(session, since, now - holes.TELEGRAM_KEEPS, is_restore=False)
            upkeep.set_system_value(session, "heard", now.isoformat())

        if last and now - last > holes.TELEGRAM_KEEPS:
            await self._database.write(partial(record_hole, last))
        self.heard_at = now

    async def _identify_bot(self) -> updates.UpdateConverter:
        me: User | None
        try:
            me = await self._bot.get_me()
        except error.InvalidToken:
            raise SettingsError(
                "Telegram rejected TELEGRAM_BOT_TOKEN: copy it again from @BotFather."
            ) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            me = None
        if me is None or not me.username:
            raise error.NetworkError("the answer to getMe names no bot")
        log.info("polling bot=@%s", me.username)
        with suppress(error.TelegramError):
            for language, menu in self._menus:
                await self._bot.set_my_commands(list(menu.items()), language_code=language or None)
        return updates.UpdateConverter(me, self._commands)

    async def _report_failure(self, failure: error.TelegramError, is_first: bool) -> None:
        cause = "the poll hung" if isinstance(failure, error.TimedOut) else str(failure)
        if isinstance(failure, error.Conflict):
            now = self._clock()
            self._conflicts = [at for at in self._conflicts if now - at < CONFLICTS_WITHIN] + [now]
            cause = f"Another program polls with this token, or a webhook is set ({cause}). Stop that one."
            if len(self._conflicts) >= CONFLICTS_BEFORE_ALERT:
                today = f"{now:%F}"
                await self._database.write(
                    lambda session: alerts.open_incident(session, self._settings, "polling", cause, today)
                )
        elif isinstance(failure, error.InvalidToken):
            cause = "Telegram now rejects TELEGRAM_BOT_TOKEN."
        log.log(logging.WARNING if is_first else logging.DEBUG, "poll_failed retrying cause=%r", cause)


def _is_update(raw: object) -> bool:
    return isinstance(raw, dict) and is_id(raw.get("update_id"))
