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
from reminderd.core.messages import Attachment, DownloadFailed, Message, Sent, ShowProgress, Step
from reminderd.settings import Settings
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
            return Sent((await self._send(chat.external_id, message)).message_id)
        except TelegramError as failure:
            reason = failure.message.lower()
            if (
                message.topic
                and isinstance(failure, BadRequest)
                and ("topic" in reason or "thread" in reason)
            ):
                sent = await self.send(chat, replace(message, topic=None, reply_to=None))
                return Sent(sent.message_id, "its topic was closed, so it went to the group itself")
            raise explain(failure, self._settings) from None

    async def replace(self, chat: Chat, message_id: int, message: Message | None) -> None:
        try:
            if message is None:
                await self._bot.delete_message(chat.external_id, message_id)
            else:
                await self._bot.edit_message_text(
                    message.text,
                    chat.external_id,
                    message_id,
                    entities=_entities(message),
                    reply_markup=_keyboard(message),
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

    async def _send(self, chat_id: int, message: Message) -> telegram.Message:
        topic, reply = message.topic, None
        if message.reply_to:
            reply = telegram.ReplyParameters(message.reply_to, allow_sending_without_reply=True)
        if message.attachment:
            send_file = getattr(self._bot, f"send_{message.attachment['kind']}")
            sent: telegram.Message = await send_file(
                chat_id, message.attachment["id"], message_thread_id=topic, reply_parameters=reply
            )
            return sent
        if message.file_name:
            return await self._bot.send_document(
                chat_id, message.text.encode(), filename=message.file_name, message_thread_id=topic
            )
        return await self._bot.send_message(
            chat_id,
            message.text,
            entities=_entities(message),
            reply_markup=_keyboard(message),
            message_thread_id=topic,
            reply_parameters=reply,
        )


def _keyboard(message: Message) -> telegram.InlineKeyboardMarkup | None:
    rows = [
        [telegram.InlineKeyboardButton(button.label, callback_data=button.command) for button in row]
        for row in message.buttons
    ]
    return telegram.InlineKeyboardMarkup(rows) if rows else None


def _entities(message: Message) -> list[telegram.MessageEntity] | None:
    if message.mention is None:
        return None
    name, user_id = message.mention
    user = telegram.User(user_id, name, is_bot=False)
    return [telegram.MessageEntity(telegram.MessageEntity.TEXT_MENTION, 0, limits.length(name), user=user)]
