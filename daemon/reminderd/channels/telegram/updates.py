"""Telegram's updates in the core's terms. Group talk that is not meant for the bot ends here."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from telegram import Chat, ChatMember, ChatMemberRestricted, Message, MessageEntity, Update, User

from reminderd.actions.intake import Incoming
from reminderd.channels.telegram import contents
from reminderd.store import people
from reminderd.store.shapes import Details

SHARED_ANONYMOUS_ID = 1087968824  # Telegram gives every anonymous admin this id.
REMIND = r"\bremind(?:@\w+)? "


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
        if contents.is_service(message) or (meant is None and not details.keys() & {"album", "forwarded"}):
            return None
        text = contents.words(message) if meant is None else meant
        if not text and "attachment" not in details:
            if is_edit:  # A live location has moved, or a box has been ticked.
                return None
            # It is kept like a forward, which is never read as a request. Its ring will reply to it.
            text = contents.description(message)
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
        text, name = contents.words(message), self.me.username or ""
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
        if attachment := contents.attachment(message):
            details["attachment"] = attachment
        if member := _member_reminded(message):
            details["member"] = member
        if replied_to := _replied_to(message):
            details["reply_to"] = replied_to.message_id
            if not self._is_mine(replied_to):
                details["quoted"] = contents.words(replied_to) or contents.description(replied_to)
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


def _member_reminded(message: Message) -> tuple[str, int] | None:
    """Returns the name and id in "remind NAME", where the name links to someone with no username."""
    for entity, name in message.parse_entities([MessageEntity.TEXT_MENTION]).items():
        if entity.user and re.search(rf"(?i){REMIND}{re.escape(name)}", message.text or ""):
            return name, entity.user.id
    return None
