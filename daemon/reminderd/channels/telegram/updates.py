"""Turns Telegram's updates into incoming messages. Group talk that is not meant for the bot ends here."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import cast

from telegram import (
    Chat,
    ChatMember,
    ChatMemberRestricted,
    ExternalReplyInfo,
    Message,
    MessageEntity,
    Update,
    User,
)

from reminderd.actions.gathering import MOST_PARTS
from reminderd.actions.intake import Incoming
from reminderd.channels.telegram import rich_messages
from reminderd.core import limits
from reminderd.core.messages import ATTACHMENT_KINDS, bundle
from reminderd.store import people
from reminderd.store.shapes import Attachment, Details, Json

SHARED_ANONYMOUS_ID = 1087968824  # Telegram gives every anonymous admin this id.
REMIND = r"\bremind(?:@\w+)? "

# Telegram writes these itself, so they get no answer.
SERVICE_MESSAGES = (
    *("pinned_message", "message_auto_delete_timer_changed", "chat_background_set", "write_access_allowed"),
    *("connected_website", "proximity_alert_triggered", "checklist_tasks_added", "checklist_tasks_done"),
    *("poll_option_added", "poll_option_deleted", "forum_topic_created", "forum_topic_edited"),
    *("forum_topic_closed", "forum_topic_reopened", "gift", "unique_gift", "gift_upgrade_sent"),
    *("managed_bot_created", "community_chat_added", "community_chat_joined", "community_chat_removed"),
)


@dataclass(frozen=True)
class UpdateConverter:
    me: User
    commands: Collection[str]

    def read(self, update: Update, now: datetime) -> Incoming | None:
        user, chat = update.effective_user, update.effective_chat
        if user is None or chat is None or chat.type == Chat.CHANNEL:
            return None
        press, message = update.callback_query, update.message or update.edited_message
        # Update ids start again at random after an idle week, so one alone is no key.
        subject = message.message_id if message else press and press.id
        key = f"{people.TELEGRAM} {chat.id} {update.update_id} {subject}"
        blank = Incoming(key, people.TELEGRAM, chat.id, user.id, now, "", user.first_name, user.language_code)
        if in_name_of := (message and message.sender_chat) or (user.id == SHARED_ANONYMOUS_ID and chat):
            blank = replace(
                blank, user_id=people.anonymous_user_id(in_name_of.id), name=in_name_of.title or ""
            )
        if press and press.message:
            details = Details(press=press.id, pressed_on=press.message.message_id)
            if isinstance(press.message, Message):
                details |= _topic(press.message)
            # Anyone can put anything in a button's data, so it is only ever read as a command.
            command = press.data if press.data and press.data.startswith("/") else "/"
            return replace(blank, text=command, details=details)
        if (change := update.my_chat_member) and chat.type != Chat.PRIVATE:
            has_joined = is_out(change.old_chat_member) and not is_out(change.new_chat_member)
            return replace(blank, text="/start", sent_at=change.date) if has_joined else None
        return self._read_message(blank, message, is_edit=not update.message) if message else None

    def _read_message(self, blank: Incoming, message: Message, is_edit: bool) -> Incoming | None:
        meant, details = self._text_for_bot(message), self._details(message)
        is_service = any(
            getattr(message, name, None) or name in message.api_kwargs for name in SERVICE_MESSAGES
        )
        if is_service or (meant is None and not details.keys() & {"album", "forwarded"}):
            return None
        text = _words(message) if meant is None else meant
        if not text and "attachment" not in details:
            if is_edit:  # A live location has moved, or a box has been ticked.
                return None
            # It is kept like a forward, which is never read as a request. Its ring will reply to it.
            text = _description(message)
            details |= {"forwarded": True, "quoted": "", "reply_to": message.message_id}
        return replace(
            blank,
            text=text,
            sent_at=(is_edit and message.edit_date) or message.date,
            first_sent_at=message.date,
            message_id=message.message_id,
            details=details | {"edited": True} if is_edit else details,
            is_addressed=meant is not None,
        )

    def _text_for_bot(self, message: Message) -> str | None:
        """Returns the text without the bot's name, or None if it was said to someone else."""
        text, name = _words(message), self.me.username or ""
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
        if message.media_group_id:
            details["album"] = message.media_group_id
        files, quote = _files(message), message.quote.text if message.quote else ""
        if elsewhere := message.external_reply:  # A message in another chat, of which only a quote comes.
            details["quoted"] = quote or _description(elsewhere)
            # With no words, another's voice note would be heard as the user's own.
            files = files or (_files(elsewhere) if _words(message) else [])
        if files:
            details["attachment"] = bundle(files[:MOST_PARTS])
        if member := _member_reminded(message):
            details["member"] = member
        if replied_to := _replied_to(message):
            details["reply_to"] = replied_to.message_id
            if not self._is_mine(replied_to):
                whole = _words(replied_to) or _description(replied_to)
                details["quoted"] = quote or _task_replied_to(message, replied_to) or whole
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
    """Returns the message replied to.

    In a forum each seems to reply to its topic's first, which does not count.
    """
    replied_to = message.reply_to_message
    return None if replied_to is None or replied_to.forum_topic_created else replied_to


def _task_replied_to(message: Message, replied_to: Message) -> str:
    tasks = replied_to.checklist.tasks if replied_to.checklist else ()
    return next((task.text for task in tasks if task.id == message.reply_to_checklist_task_id), "")


def _member_reminded(message: Message) -> tuple[str, int] | None:
    """Returns the name and id in "remind NAME", where the name links to someone with no username."""
    for entity, name in message.parse_entities([MessageEntity.TEXT_MENTION]).items():
        if entity.user and re.search(rf"(?i){REMIND}{re.escape(name)}", message.text or ""):
            return name, entity.user.id
    return None


def _words(message: Message) -> str:
    """Returns the text or caption, with the address of each link after its words, as far as they fit."""
    if not (text := message.text or message.caption):
        return rich_messages.words(message.api_kwargs.get("rich_message"))[: limits.MESSAGE_LENGTH]
    encoded, room = text.encode("utf-16-le", "replace"), limits.TEXT_LENGTH - limits.length(text)
    pieces, start = [], 0
    for entity in (*message.entities, *message.caption_entities):
        address, end = f" ({entity.url})", 2 * (entity.offset + entity.length)
        is_hidden = entity.type == MessageEntity.TEXT_LINK and entity.url and entity.url not in text
        if is_hidden and end > start and limits.length(address) <= room:
            pieces += [encoded[start:end].decode("utf-16-le", "replace"), address]
            start, room = end, room - limits.length(address)
    return "".join([*pieces, encoded[start:].decode("utf-16-le", "replace")])


def _files(message: Message | ExternalReplyInfo) -> list[Attachment]:
    """Returns a message's file, or those within a rich message."""
    holders = [message.to_dict(), *rich_messages.blocks_in(message.api_kwargs.get("rich_message"))]
    return list(filter(None, map(_file, holders)))


def _file(holder: Json) -> Attachment | None:
    holder = {"voice": holder.get("voice_note")} | holder  # A block has another name for it.
    if (kind := next((kind for kind in ATTACHMENT_KINDS if holder.get(kind)), None)) is None:
        return None
    file = holder[kind][-1] if kind == "photo" else holder[kind]
    fields = {
        "kind": kind,
        "id": file["file_id"],
        "name": file.get("file_name"),
        "mime": "image/jpeg" if kind == "photo" else file.get("mime_type"),
        "size": file.get("file_size"),
        "seconds": file.get("duration"),
    }
    return cast(Attachment, {name: value for name, value in fields.items() if value})


def _description(message: Message | ExternalReplyInfo) -> str:
    """Puts a place, a contact, a checklist, a poll or a throw of dice into words. Anything else is ""."""
    if venue := message.venue:
        return f"📍 {venue.title}, {venue.address} {rich_messages.map_link(venue.location.to_dict())}"
    if message.location:
        return f"📍 {rich_messages.map_link(message.location.to_dict())}"
    if contact := message.contact:
        return " ".join(filter(None, [contact.first_name, contact.last_name, contact.phone_number]))
    if checklist := message.checklist:
        return "\n".join([checklist.title, *(f"• {task.text}" for task in checklist.tasks)])
    if message.poll:
        return message.poll.question
    return message.dice.emoji if message.dice else ""
