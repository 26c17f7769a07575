"""Telegram's updates in the core's terms. Group talk that is not meant for the bot ends here."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, cast

from telegram import Chat, ChatMember, ChatMemberRestricted, Message, MessageEntity, Update, User

from reminderd.actions.intake import Incoming
from reminderd.store.people import TELEGRAM
from reminderd.store.shapes import Attachment, Details

# An animation also counts as a document, so it is looked for first.
ATTACHMENTS = ("animation", "photo", "document", "voice", "audio", "video", "video_note", "sticker")
REMIND = r"\bremind(?:@\w+)? "


@dataclass(frozen=True)
class UpdateConverter:
    me: User
    commands: Collection[str]

    def read(self, update: Update, now: datetime) -> Incoming | None:
        user, chat = update.effective_user, update.effective_chat
        if user is None or chat is None or chat.type == Chat.CHANNEL:
            return None

        def incoming(
            text: str, sent_at: datetime, details: Details, message_id: int | None = None
        ) -> Incoming:
            # Update ids start again at random after an idle week, so one alone is no key.
            key = f"{TELEGRAM} {chat.id} {update.update_id} {message_id or details.get('press')}"
            return Incoming(
                key,
                TELEGRAM,
                chat.id,
                user.id,
                sent_at,
                text,
                user.first_name,
                user.language_code,
                message_id,
                details,
            )

        if (press := update.callback_query) and press.message:
            details = Details(press=press.id, pressed_on=press.message.message_id)
            if isinstance(press.message, Message):
                details |= _topic(press.message)
            # Anyone can put anything in a button's data, so it is only ever read as a command.
            return incoming(press.data if press.data and press.data.startswith("/") else "/", now, details)
        if (change := update.my_chat_member) and chat.type != Chat.PRIVATE:
            has_joined = is_out(change.old_chat_member) and not is_out(change.new_chat_member)
            return incoming("/start", change.date, Details()) if has_joined else None
        if (message := update.message or update.edited_message) and (
            text := self._meant(message)
        ) is not None:
            details = self._details(message) | (Details(edited=True) if update.edited_message else Details())
            if text or "attachment" in details:
                sent_at = (update.edited_message and message.edit_date) or message.date
                return incoming(text, sent_at, details, message.message_id)
        return None

    def _meant(self, message: Message) -> str | None:
        """The text without the bot's name, or None if it was said to someone else."""
        text, name = message.text or message.caption or "", self.me.username or ""
        if member := _member_reminded(message):
            text = re.sub(rf"(?i)({REMIND}){re.escape(member[0])}", r"\1me", text, count=1)
        is_private = message.chat.type == Chat.PRIVATE
        if message.forward_origin:
            return text if is_private else None
        if command := re.match(r"/(\w+)(?:@(\w+))?", text):
            is_ours = (
                command[2].lower() == name.lower() if command[2] else command[1].lower() in self.commands
            )
            return f"/{command[1]}{text[command.end() :]}" if is_ours or is_private else None
        if is_private:
            return text
        words, mentions = re.subn(rf"(?<!\w)@{name}\b[,:]? ?", "", text, flags=re.IGNORECASE)
        if mentions:
            return words.strip() or "/help"
        replied_to = _replied_to(message)
        return text if replied_to and self._is_mine(replied_to) else None

    def _details(self, message: Message) -> Details:
        details = _topic(message)
        if message.forward_origin:
            details["forwarded"] = True
        if attachment := _attachment(message):
            details["attachment"] = attachment
        if member := _member_reminded(message):
            details["member"] = member
        if replied_to := _replied_to(message):
            details["reply_to"] = replied_to.message_id
            if not self._is_mine(replied_to):
                details["quoted"] = replied_to.text or replied_to.caption or ""
        return details

    def _is_mine(self, message: Message) -> bool:
        return message.from_user is not None and message.from_user.id == self.me.id


def is_out(member: ChatMember) -> bool:
    if isinstance(member, ChatMemberRestricted):
        return not member.is_member
    return member.status in (ChatMember.LEFT, ChatMember.BANNED)


def _topic(message: Message) -> Details:
    topic = message.message_thread_id
    return Details(topic=topic) if topic and message.is_topic_message else Details()


def _replied_to(message: Message) -> Message | None:
    """In a forum, every message seems to reply to the one that opened its topic."""
    replied_to = message.reply_to_message
    return None if replied_to is None or replied_to.forum_topic_created else replied_to


def _member_reminded(message: Message) -> tuple[str, int] | None:
    """Someone with no username is mentioned by their name, which links to them."""
    for entity, name in message.parse_entities([MessageEntity.TEXT_MENTION]).items():
        if entity.user and re.search(rf"(?i){REMIND}{re.escape(name)}", message.text or ""):
            return name, entity.user.id
    return None


def _attachment(message: Message) -> Attachment | None:
    if (kind := next((kind for kind in ATTACHMENTS if getattr(message, kind)), None)) is None:
        return None
    file: Any = message.photo[-1] if kind == "photo" else getattr(message, kind)
    seconds = getattr(file, "duration", None)
    fields = {
        "kind": kind,
        "id": file.file_id,
        "name": getattr(file, "file_name", None),
        "mime": "image/jpeg" if kind == "photo" else getattr(file, "mime_type", None),
        "size": file.file_size,
        "seconds": int(seconds.total_seconds()) if isinstance(seconds, timedelta) else seconds,
    }
    return cast(Attachment, {name: value for name, value in fields.items() if value})
