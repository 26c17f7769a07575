"""Long polling. An update is stored before the next poll confirms it, which PTB's Updater cannot promise."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy.exc import DBAPIError
from telegram import Bot, Update, error

from reminderd.actions import accounts, intake
from reminderd.channels.telegram import updates
from reminderd.channels.telegram.bot import seconds_to_wait
from reminderd.core import alerts
from reminderd.core.clock import Clock
from reminderd.settings import Settings, SettingsError
from reminderd.store import people
from reminderd.store.database import Database
from reminderd.store.transactions import Session
from reminderd.text.language import Translator

log = logging.getLogger(__name__)

POLL_SECONDS = 20
GRACE_SECONDS = 10  # After that, a poll has hung.
LONGEST_BACKOFF = 10
CONFLICTS_BEFORE_ALERT = 3  # One or two are normal when another node has just stopped.
CONFLICTS_WITHIN = timedelta(minutes=10)
STRANGERS_AN_HOUR = 100
WANTED = ["message", "edited_message", "callback_query", "my_chat_member"]

DirectAnswer = Callable[[], Awaitable[None]]


class Poller:
    def __init__(
        self,
        bot: Bot,
        database: Database,
        settings: Settings,
        clock: Clock,
        commands: Collection[str],
        menus: Iterable[tuple[str, Mapping[str, str]]],
    ) -> None:
        """`menus` holds each language's command menu; that of "" is the default."""
        self.turned_at = time.monotonic()
        self.answered_at: float | None = None
        self._bot, self._database, self._settings, self._clock = bot, database, settings, clock
        self._commands, self._menus = commands, menus
        self._converter: updates.UpdateConverter | None = None
        self._offset = 0
        self._conflicts: list[datetime] = []
        self._told: dict[int, float] = {}

    async def run(self, on_stored: Callable[[], None]) -> None:
        failures = 0
        while True:
            self.turned_at = time.monotonic()
            try:
                if await self.poll(POLL_SECONDS):
                    on_stored()
                failures = 0
            except error.TelegramError as failure:
                await self._note(failure, is_first=not failures)
                failures += 1
                backoff = min(2.0 ** min(failures - 1, 8), LONGEST_BACKOFF) * random.uniform(0.5, 1)
                await self._rest(
                    seconds_to_wait(failure) if isinstance(failure, error.RetryAfter) else backoff
                )

    async def poll(self, seconds: int) -> bool:
        """Fetch and store one batch, and tell whether it held anything."""
        converter = self._converter = self._converter or await self._introduce()
        asking = {"offset": self._offset, "timeout": seconds, "allowed_updates": WANTED}
        batch = await self._bot.do_api_request("getUpdates", asking, read_timeout=seconds + GRACE_SECONDS)
        self.answered_at = time.monotonic()
        if not batch:
            self._offset = 0  # All is confirmed. After an idle week, ids may start again below it.
            return False
        readable = list(filter(None, map(self._parse, batch)))
        replies = await self._database.write(partial(self._store, converter, readable))
        self._offset = batch[-1]["update_id"] + 1
        await asyncio.gather(*(reply() for reply in replies))
        return True

    async def _introduce(self) -> updates.UpdateConverter:
        try:
            me = await self._bot.get_me()
        except error.InvalidToken:
            raise SettingsError(
                "Telegram rejected TELEGRAM_BOT_TOKEN: copy it again from @BotFather."
            ) from None
        log.info("polling bot=@%s", me.username)
        with suppress(error.TelegramError):
            for language, menu in self._menus:
                await self._bot.set_my_commands(list(menu.items()), language_code=language or None)
        return updates.UpdateConverter(me, self._commands)

    def _parse(self, raw: dict[str, object]) -> Update | None:
        try:
            return Update.de_json(raw, self._bot)
        except Exception as failure:
            log.error("unreadable_update id=%s error=%s", raw["update_id"], type(failure).__name__)
            return None

    def _store(
        self, converter: updates.UpdateConverter, batch: list[Update], session: Session
    ) -> list[DirectAnswer]:
        """Returns the replies to what was not stored."""
        replies: list[DirectAnswer] = []
        now = self._clock()
        for update in batch:
            try:
                with session.begin_nested():
                    _follow_chat(session, update, now)
                    incoming = converter.read(update, now)
                    if incoming and not intake.admit(session, self._settings, incoming, now):
                        replies.append(partial(self._turn_away, incoming))
            except DBAPIError:
                raise
            except Exception as failure:  # Left unconfirmed, it would come back for ever and block the rest.
                log.exception("update_not_stored id=%s", update.update_id)
                if chat := update.effective_chat:
                    text = f"A message in chat {chat.id} could not be stored ({type(failure).__name__})."
                    alerts.open_incident(session, self._settings, "intake", text, f"{now:%F}")
                    replies.append(partial(self._apologise, chat.id))
        return replies

    async def _apologise(self, chat_id: int) -> None:
        with suppress(error.TelegramError):
            await self._bot.send_message(
                chat_id, Translator("en").say("Sorry: I could not read that, so nothing was saved.")
            )

    async def _turn_away(self, incoming: intake.Incoming) -> None:
        """Once a minute for each, and only so many an hour, or strangers could use up the send limit."""
        words = Translator(incoming.language or "en").say(
            "This bot is private. To be let in, give its owner your id: {id}", id=incoming.user_id
        )
        now = time.monotonic()
        self._told = {user: at for user, at in self._told.items() if now - at < 3600}
        just_told = now - self._told.get(incoming.user_id, -60.0) < 60
        with suppress(error.TelegramError):
            if press := incoming.details.get("press"):
                await self._bot.answer_callback_query(press, words)
            elif incoming.chat_id > 0 and not just_told and len(self._told) < STRANGERS_AN_HOUR:
                self._told[incoming.user_id] = now
                log.info("stranger user_id=%s", incoming.user_id)
                await self._bot.send_message(incoming.chat_id, words)

    async def _note(self, failure: error.TelegramError, is_first: bool) -> None:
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

    async def _rest(self, seconds: float) -> None:
        self.turned_at = time.monotonic() + seconds  # Waiting as told is no sign of being stuck.
        await asyncio.sleep(seconds)


def _follow_chat(session: Session, update: Update, now: datetime) -> None:
    """A known group got a new id, or the bot was blocked, unblocked or removed."""
    message, change = update.message, update.my_chat_member
    if message and (message.migrate_to_chat_id or message.migrate_from_chat_id):
        old, new = (
            message.migrate_from_chat_id or message.chat_id,
            message.migrate_to_chat_id or message.chat_id,
        )
        if chat := people.find_chat(session, people.TELEGRAM, old):
            log.info("chat_moved old=%s new=%s", old, new)
            people.renumber_chat(session, chat, new)
    elif change and (chat := people.find_chat(session, people.TELEGRAM, change.chat.id)):
        if updates.is_out(change.new_chat_member.status):
            log.warning("chat_lost chat_id=%s", change.chat.id)
            accounts.lose_chat(session, chat)
        elif not chat.is_group:
            accounts.open_chat(session, chat, now)
