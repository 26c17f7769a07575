"""Sending to Telegram. No parse mode is ever set, so no text can be mistaken for markup."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import count

import telegram
from telegram.constants import ChatAction
from telegram.error import BadRequest, TelegramError

from reminderd.channels.telegram.bot import explain
from reminderd.core import limits
from reminderd.core.messages import DownloadFailed, Message, Rejected, Sent, ShowProgress, Step
from reminderd.settings import Settings
from reminderd.store.shapes import Attachment, Json
from reminderd.store.tables import Chat

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 1.0
TYPING_EVERY = 4  # Rounds of progress. Telegram shows it for five seconds.
DRAFT_LENGTH = 1_000


class TelegramChannel:
    def __init__(self, bot: telegram.Bot, settings: Settings) -> None:
        self._bot, self._settings = bot, settings

    async def send(self, chat: Chat, message: Message) -> Sent:
        try:
            return Sent(await self._send(chat.external_id, message))
        except TelegramError as failure:
            reason = failure.message.lower() if isinstance(failure, BadRequest) else ""
            if (message.attachment or message.file_name) and "rights" in reason:
                raise Rejected(failure.message) from None  # A group can forbid files and still take text.
            if message.topic and ("topic" in reason or "thread" in reason):
                sent = await self.send(chat, replace(message, topic=None, reply_to=None))
                return Sent(sent.message_id, "its topic was closed, so it went to the group itself")
            raise explain(failure, self._settings) from None

    async def replace(self, chat: Chat, message_id: int, message: Message | None) -> None:
        try:
            if message is None:
                await self._bot.delete_message(chat.external_id, message_id)
            else:
                await self._bot.edit_message_text(
                    message.text, chat.external_id, message_id, api_kwargs=_trimmings(message)
                )
        except TelegramError as failure:
            if "not modified" not in failure.message:
                raise explain(failure, self._settings) from None

    async def answer_press(self, press: str, toast: str) -> None:
        with suppress(TelegramError):
            await self._bot.answer_callback_query(press, toast or None)

    async def download(self, attachment: Attachment) -> bytes:
        try:
            return bytes(await (await self._bot.get_file(attachment["id"])).download_as_bytearray())
        except TelegramError as failure:
            log.warning("download_failed cause=%r", failure.message)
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
        """Drafts exist only in private chats, where the next message replaces them."""
        shown = ""
        for round_ in count():
            draft = "\n".join(f"🔧 {step.tool}…" if step.tool else step.text for step in steps).strip()
            with suppress(TelegramError):
                if draft != shown and not chat.is_group:
                    shown = draft
                    await self._bot.send_message_draft(
                        chat.external_id, turn_id, draft[-DRAFT_LENGTH:], message_thread_id=topic
                    )
                elif round_ % TYPING_EVERY == 0:
                    await self._bot.send_chat_action(chat.external_id, ChatAction.TYPING, topic)
            await asyncio.sleep(PROGRESS_SECONDS)

    async def _send(self, chat_id: int, message: Message) -> int:
        fields: Json = {"chat_id": chat_id, "message_thread_id": message.topic}
        if message.reply_to:
            fields["reply_parameters"] = {"message_id": message.reply_to, "allow_sending_without_reply": True}
        if file := message.attachment:
            kind, fields[file["kind"]] = file["kind"], file["id"]
        elif message.file_name:
            kind, fields["document"] = (
                "document",
                telegram.InputFile(message.text.encode(errors="replace"), message.file_name),
            )
        else:
            kind, fields = "message", fields | {"text": message.text} | _trimmings(message)
        sent = await self._bot.do_api_request(f"send_{kind}", fields)
        return int(sent["message_id"])


def _trimmings(message: Message) -> Json:
    """Its buttons and its mention."""
    fields: Json = {}
    if rows := [
        [{"text": each.label, "callback_data": each.command} for each in row] for row in message.buttons
    ]:
        fields["reply_markup"] = {"inline_keyboard": rows}
    if message.mention:
        name, user_id = message.mention
        user = {"id": user_id, "first_name": name, "is_bot": False}
        fields["entities"] = [
            {"type": "text_mention", "offset": 0, "length": limits.length(name), "user": user}
        ]
    return fields
