"""Sending to Telegram. No parse mode is ever set, so no text can be mistaken for markup."""

import asyncio
import base64
import logging
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import count

import telegram
from telegram.error import TelegramError

from reminderd.channels.telegram.bot import explain, is_id
from reminderd.core import limits
from reminderd.core.messages import (
    ChatMoved,
    ChatMuted,
    DownloadFailed,
    Message,
    Rejected,
    RetryLater,
    SendFailure,
    Sent,
    ShowProgress,
    Step,
    UnknownFailure,
    files_in,
)
from reminderd.settings import Settings
from reminderd.store import people
from reminderd.store.shapes import Attachment, Json
from reminderd.store.tables import Chat

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 1.0
TYPING_EVERY = 4  # Rounds of progress. Telegram shows it for five seconds.
DRAFT_LENGTH = 1_000


class TelegramChannel:
    def __init__(self, bot: telegram.Bot, settings: Settings, take_spare_slot: Callable[[], bool]) -> None:
        """Builds the channel.

        `take_spare_slot` tells whether the overall rate has room for an optional call.
        """
        self._bot, self._settings, self._take_spare_slot = bot, settings, take_spare_slot
        self._flooded_until: dict[int, float] = {}  # Monotonic, by Telegram's id of the chat.

    async def send(self, chat: Chat, message: Message) -> Sent:
        try:
            return Sent(await self._send(chat.external_id, message))
        except ChatMuted as failure:
            if message.attachment or message.file_name or message.picture:  # A group can forbid only these.
                raise Rejected(str(failure)) from None
            raise
        except UnknownFailure as failure:
            if not (message.topic and re.search("(?i)topic|thread", str(failure))):
                raise
        sent = await self.send(chat, replace(message, topic=None, reply_to=None))
        return Sent(sent.message_id, "its topic was closed, so it went to the group itself")

    async def replace(self, chat: Chat, message_id: int, message: Message | None) -> None:
        fields: Json = {"message_id": message_id}
        try:
            if message is None:
                await self._call("deleteMessage", chat.external_id, fields)
            else:
                await self._call("editMessageText", chat.external_id, fields | _text_fields(message))
        except ChatMuted as failure:  # It may lack only this right, so new messages must not wait behind it.
            raise Rejected(str(failure)) from None
        except Rejected as failure:
            if "not modified" not in str(failure):
                raise

    async def answer_press(self, press: str, toast: str) -> None:
        with suppress(TelegramError):
            await self._bot.answer_callback_query(press, toast or None)

    async def download(self, attachment: Attachment) -> bytes:
        try:
            return bytes(await (await self._bot.get_file(attachment["id"])).download_as_bytearray())
        except Exception as failure:  # The library raises what it meets in an odd answer or a local file.
            log.warning("download_failed cause=%r", self._settings.redact(str(failure))[:200])
            raise DownloadFailed from None

    @asynccontextmanager
    async def progress(self, chat: Chat, topic: int | None, turn_id: int) -> AsyncIterator[ShowProgress]:
        latest: list[Step] = []

        def show(steps: Sequence[Step]) -> None:
            latest[:] = steps

        showing = asyncio.create_task(self._keep_showing(chat, topic, turn_id, latest))
        try:
            yield show
        finally:
            showing.cancel()

    async def _keep_showing(self, chat: Chat, topic: int | None, turn_id: int, steps: list[Step]) -> None:
        """Shows typing, and in a private chat a draft, which the next message replaces."""
        shown, place = "", {"message_thread_id": topic}
        for round_ in count():
            draft = "\n".join(f"🔧 {step.tool}…" if step.tool else step.text for step in steps).strip()
            has_news = draft != shown and not chat.is_group
            with suppress(SendFailure):
                if has_news and self._may_show_progress(chat):
                    shown, fields = draft, {"draft_id": turn_id, "text": draft[-DRAFT_LENGTH:]}
                    await self._call("sendMessageDraft", chat.external_id, place | fields)
                elif round_ % TYPING_EVERY == 0 and self._may_show_progress(chat):
                    await self._call("sendChatAction", chat.external_id, place | {"action": "typing"})
            await asyncio.sleep(PROGRESS_SECONDS)

    def _may_show_progress(self, chat: Chat) -> bool:
        return self._flooded_until.get(chat.external_id, 0) <= time.monotonic() and self._take_spare_slot()

    async def _call(self, method: str, chat_id: int, fields: Json) -> object:
        try:
            return await self._bot.do_api_request(method, {"chat_id": chat_id} | fields)
        except TelegramError as error:
            failure = explain(error, self._settings)
        if isinstance(failure, RetryLater) and failure.seconds:
            now = time.monotonic()
            self._flooded_until = {chat: until for chat, until in self._flooded_until.items() if until > now}
            self._flooded_until[chat_id] = now + failure.seconds
        if isinstance(failure, ChatMoved) and failure.new_id == chat_id:
            raise RetryLater("the group is said to have moved to its own id")
        raise failure

    async def _send(self, chat_id: int, message: Message) -> int:
        fields: Json = {"message_thread_id": message.topic}
        if message.reply_to:
            fields["reply_parameters"] = {"message_id": message.reply_to, "allow_sending_without_reply": True}
        if len(files := files_in(message.attachment)) > 1:
            kind = "media_group"
            fields["media"] = [telegram.InputMedia(file["kind"], file["id"]) for file in files]
        elif file := message.attachment:
            kind, fields[file["kind"]] = file["kind"], file["id"]
        elif message.picture:
            content = base64.b64decode(message.picture)
            kind, fields["photo"] = "photo", telegram.InputFile(content, "doses.png")
        elif message.file_name:
            content = base64.b64decode(message.document or "") or message.text.encode(errors="replace")
            kind, fields["document"] = "document", telegram.InputFile(content, message.file_name)
            fields |= _buttons(message)
        else:
            kind, fields = "message", fields | _text_fields(message)
        match await self._call(f"send_{kind}", chat_id, fields):
            case {"message_id": message_id} | [{"message_id": message_id}, *_] if is_id(message_id):
                return message_id
        raise RetryLater("the answer names no message")


def _buttons(message: Message) -> Json:
    rows = [[{"text": key.label, "callback_data": key.command} for key in row] for row in message.buttons]
    return {"reply_markup": {"inline_keyboard": rows}} if rows else {}


def _text_fields(message: Message) -> Json:
    """Returns the parameters for a message's text, buttons and mention."""
    # Telegram would fetch a link for its preview, and a link may be a secret or carry data out.
    fields: Json = {"text": message.text, "link_preview_options": {"is_disabled": True}} | _buttons(message)
    if message.mention and not people.is_anonymous(message.mention[1]):
        name, user_id = message.mention
        user = {"id": user_id, "first_name": name, "is_bot": False}
        fields["entities"] = [
            {"type": "text_mention", "offset": 0, "length": limits.length(name), "user": user}
        ]
    return fields
