"""Stores a batch of updates, and answers directly those that are not stored."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from telegram import Bot, ChatMemberRestricted, Update, error

from reminderd.actions import accounts, intake, invitations
from reminderd.channels.telegram import updates
from reminderd.core import alerts
from reminderd.core.clock import Clock
from reminderd.settings import Settings
from reminderd.store import people, upkeep
from reminderd.store.database import Database
from reminderd.store.shapes import Json
from reminderd.store.transactions import DatabaseError, Session, all_or_nothing
from reminderd.text.language import Translator

log = logging.getLogger(__name__)

STRANGERS_AN_HOUR = 100
BASIC_FIELDS = ("message_id", "date", "chat", "from", "sender_chat", "text", "caption", "rich_message")

DirectAnswer = Callable[[], Awaitable[None]]


class Receiver:
    def __init__(
        self, bot: Bot, database: Database, settings: Settings, clock: Clock, tell: Callable[[int, str], None]
    ) -> None:
        self._bot, self._database, self._settings, self._clock = bot, database, settings, clock
        self._tell = tell
        self._has_stored_name = False
        self._told: dict[int, float] = {}
        self._strangers = invitations.Strangers()

    async def receive(self, converter: updates.UpdateConverter, batch: list[Json]) -> None:
        """Returns only once the batch is committed, and so may be confirmed."""
        arrived_at = self._clock()  # A press has no date of its own, and the write may have to wait.
        readable = list(filter(None, map(self._parse, batch)))
        replies = await self._database.write(partial(self._store, converter, readable, arrived_at))
        self._has_stored_name = True
        await asyncio.gather(*(reply() for reply in replies))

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
        self, converter: updates.UpdateConverter, batch: list[Update], now: datetime, session: Session
    ) -> list[DirectAnswer]:
        """Stores a batch, and returns the replies to what was not stored."""
        replies: list[DirectAnswer] = []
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
        say = Translator(incoming.language or "en").say
        if is_anonymous := people.is_anonymous(incoming.user_id):
            words = say(
                "This bot is private, and I cannot see who you are. "
                "Someone who may use it must first write to me here under their own name."
            )
        else:
            words = say(
                "This bot is private. To be let in, give its owner your id: {id}", id=incoming.user_id
            )
        now = time.monotonic()
        self._told = {user: at for user, at in self._told.items() if now - at < 3600}
        just_told = now - self._told.get(incoming.user_id, -60.0) < 60
        may_tell = not just_told and len(self._told) < STRANGERS_AN_HOUR
        with suppress(error.TelegramError):
            if press := incoming.details.get("press"):
                await self._bot.answer_callback_query(press, words)
            elif (incoming.chat_id > 0 or is_anonymous) and may_tell:
                self._told[incoming.user_id] = now
                log.info("stranger user_id=%s", incoming.user_id)
                self._tell(incoming.chat_id, words)


def _follow_chat(session: Session, settings: Settings, update: Update, now: datetime) -> None:
    """Follows a known chat that got a new id, or that blocked, removed, muted or took back the bot."""
    message, change = update.message, update.my_chat_member
    if message and (message.migrate_to_chat_id or message.migrate_from_chat_id):
        old = message.migrate_from_chat_id or message.chat_id
        new = message.migrate_to_chat_id or message.chat_id
        if chat := people.find_chat(session, people.TELEGRAM, old):
            log.info("chat_moved old=%s new=%s", old, new)
            people.renumber_chat(session, chat, new)
    elif change and (chat := people.find_chat(session, people.TELEGRAM, change.chat.id)):
        member = change.new_chat_member
        if updates.is_out(member):
            cause = "the bot was removed" if chat.is_group else "the user blocked the bot"
            accounts.lose(session, settings, chat, cause, now)
        elif not isinstance(member, ChatMemberRestricted) or member.can_send_messages:
            chat.retry_at = None
            accounts.reopen(session, chat, now, by_allowed_user=False)
