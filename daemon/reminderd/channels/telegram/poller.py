"""Long polling. An update is stored before the next poll confirms it, which PTB's Updater cannot promise."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from telegram import Bot, ChatMemberRestricted, Update, User, error

from reminderd.actions import intake, invitations, reach
from reminderd.channels.telegram import updates
from reminderd.channels.telegram.bot import seconds_to_wait
from reminderd.channels.telegram.connections import is_id
from reminderd.core import alerts
from reminderd.core.clock import Clock
from reminderd.settings import Settings, SettingsError
from reminderd.store import people, upkeep
from reminderd.store.database import Database
from reminderd.store.shapes import Json
from reminderd.store.transactions import DatabaseError, Session, all_or_nothing
from reminderd.text.language import Translator

log = logging.getLogger(__name__)

POLL_SECONDS = 20
GRACE_SECONDS = 10  # After that, a poll has hung.
LONGEST_BACKOFF = 10
CONFLICTS_BEFORE_ALERT = 3  # One or two are normal when another node has just stopped.
CONFLICTS_WITHIN = timedelta(minutes=10)
STRANGERS_AN_HOUR = 100
WANTED = ["message", "edited_message", "callback_query", "my_chat_member"]
BASIC_FIELDS = ("message_id", "date", "chat", "from", "sender_chat", "text", "caption")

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
        tell: Callable[[int, str], None],
    ) -> None:
        """Builds the poller. `menus` holds each language's command menu, and under "" the default.

        `tell` sends a text to a chat without storing anything.
        """
        self.looped_at = time.monotonic()
        self.answered_at: float | None = None
        self._bot, self._database, self._settings, self._clock = bot, database, settings, clock
        self._commands, self._menus, self._tell = commands, menus, tell
        self._converter: updates.UpdateConverter | None = None
        self._offset = 0
        self._has_stored_name = False
        self._conflicts: list[datetime] = []
        self._told: dict[int, float] = {}
        self._strangers = invitations.Strangers()

    async def run(self, on_stored: Callable[[], None]) -> None:
        failures = 0
        while True:
            self.looped_at = time.monotonic()
            try:
                if await self.poll(POLL_SECONDS):
                    on_stored()
                failures = 0
            except error.TelegramError as failure:
                await self._report_failure(failure, is_first=not failures)
                failures += 1
                backoff = min(2.0 ** min(failures - 1, 8), LONGEST_BACKOFF) * random.uniform(0.5, 1)
                await self._wait(
                    seconds_to_wait(failure) if isinstance(failure, error.RetryAfter) else backoff
                )

    async def poll(self, seconds: int) -> bool:
        """Fetches and stores one batch, and tells whether it held anything."""
        converter = self._converter = self._converter or await self._identify_bot()
        asking = {"offset": self._offset, "timeout": seconds, "allowed_updates": WANTED}
        batch = await self._bot.do_api_request("getUpdates", asking, read_timeout=seconds + GRACE_SECONDS)
        if not isinstance(batch, list) or not all(map(_is_update, batch)):
            raise error.NetworkError("the answer is no list of updates")
        self.answered_at = time.monotonic()
        if not batch:
            self._offset = 0  # All is confirmed. After an idle week, ids may start again below it.
            return False
        readable = list(filter(None, map(self._parse, batch)))
        replies = await self._database.write(partial(self._store, converter, readable))
        self._offset, self._has_stored_name = batch[-1]["update_id"] + 1, True
        await asyncio.gather(*(reply() for reply in replies))
        return True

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

    def _parse(self, raw: Json) -> Update | None:
        """Parses an update. Of a message that the library cannot read, the basics still get an answer."""
        try:
            return Update.de_json(raw, self._bot)
        except Exception as failure:
            log.error("unreadable_update id=%s error=%s", raw["update_id"], type(failure).__name__)
        with suppress(Exception):
            basics = {name: value for name, value in raw["message"].items() if name in BASIC_FIELDS}
            if "forward_origin" in raw["message"]:  # Its words must not pass for the user's own.
                basics["forward_origin"] = {"type": "hidden_user", "sender_user_name": "", "date": 0}
            return Update.de_json({"update_id": raw["update_id"], "message": basics}, self._bot)
        return None

    def _store(
        self, converter: updates.UpdateConverter, batch: list[Update], session: Session
    ) -> list[DirectAnswer]:
        """Stores a batch, and returns the replies to what was not stored."""
        replies: list[DirectAnswer] = []
        now = self._clock()
        if not self._has_stored_name:
            upkeep.set_system_value(session, "bot name", converter.me.username)
        for update in batch:
            try:
                with all_or_nothing(session):
                    _follow_chat(session, self._settings, update, now)
                    incoming = converter.read(update, now)
                    if incoming and not self._admit(session, incoming, now):
                        replies.append(partial(self._refuse_stranger, incoming))
            except DatabaseError:
                raise
            except Exception as failure:  # Left unconfirmed, it would come back for ever and block the rest.
                log.exception("update_not_stored id=%s", update.update_id)
                if chat := update.effective_chat:
                    text = f"A message in chat {chat.id} could not be stored ({type(failure).__name__})."
                    alerts.open_incident(session, self._settings, "intake", text, f"{now:%F}")
                    replies.append(partial(self._apologise, chat.id))
        return replies

    def _admit(self, session: Session, incoming: intake.Incoming, now: datetime) -> bool:
        arriving = (session, self._settings, incoming, now)
        return intake.admit(*arriving) or (self._strangers.let_in(*arriving) and intake.admit(*arriving))

    async def _apologise(self, chat_id: int) -> None:
        self._tell(chat_id, Translator("en").say("Sorry: I could not read that, so nothing was saved."))

    async def _refuse_stranger(self, incoming: intake.Incoming) -> None:
        """Tells a stranger their id: each at most once a minute, and only so many strangers an hour."""
        words = Translator(incoming.language or "en").say(
            "This bot is private. To be let in, give its owner your id: {id}", id=incoming.user_id
        )
        if is_anonymous := people.is_anonymous(incoming.user_id):
            words = Translator(incoming.language or "en").say(
                "This bot is private, and I cannot see who you are. "
                "Someone who may use it must first write to me here under their own name."
            )
        now = time.monotonic()
        self._told = {user: at for user, at in self._told.items() if now - at < 3600}
        just_told = now - self._told.get(incoming.user_id, -60.0) < 60
        with suppress(error.TelegramError):
            if press := incoming.details.get("press"):
                await self._bot.answer_callback_query(press, words)
            elif (
                (incoming.chat_id > 0 or is_anonymous)
                and not just_told
                and len(self._told) < STRANGERS_AN_HOUR
            ):
                self._told[incoming.user_id] = now
                log.info("stranger user_id=%s", incoming.user_id)
                self._tell(incoming.chat_id, words)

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

    async def _wait(self, seconds: float) -> None:
        self.looped_at = time.monotonic() + seconds  # So that the health check allows for the wait.
        await asyncio.sleep(seconds)


def _is_update(raw: object) -> bool:
    return isinstance(raw, dict) and is_id(raw.get("update_id"))


def _follow_chat(session: Session, settings: Settings, update: Update, now: datetime) -> None:
    """Follows a known chat that got a new id, or that blocked, removed, muted or took back the bot."""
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
        member = change.new_chat_member
        if updates.is_out(member):
            cause = "the bot was removed" if chat.is_group else "the user blocked the bot"
            reach.lose(session, settings, chat, cause, now)
        elif not isinstance(member, ChatMemberRestricted) or member.can_send_messages:
            chat.retry_at = None
            reach.reopen(session, chat, now, by_allowed_user=False)
