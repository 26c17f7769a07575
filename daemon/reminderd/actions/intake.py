"""Storing what arrives, if its sender is allowed."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from reminderd.actions import accounts, gathering
from reminderd.core.actor import Actor, zone_of
from reminderd.core.intents import Intent
from reminderd.settings import Settings
from reminderd.store import inbox, outbox, people
from reminderd.store.shapes import Attachment, Details, MissingTime, Part
from reminderd.store.tables import Chat, OutboxKind, Turn, User
from reminderd.store.transactions import Session
from reminderd.when.grammar.results import Context

# An edit of an unknown message that is older than this is only a reaction to it.
EDITABLE_FOR = timedelta(hours=48)


@dataclass(frozen=True)
class Incoming:
    key: str
    channel: str
    chat_id: int
    user_id: int
    sent_at: datetime
    text: str
    name: str = ""
    language: str | None = None
    message_id: int | None = None
    details: Details = field(default_factory=Details)
    first_sent_at: datetime | None = None  # Differs from `sent_at` in an edit.
    is_addressed: bool = True  # If not, it counts only as a further part of a request.


class AnswerInWords(Intent):
    """Puts a button's words in the inbox, as the user's answer to a question of Claude's."""

    turn_id: int
    question: str
    words: str
    missing: MissingTime

    def run(self, actor: Actor) -> str:
        asked, press = actor.earlier_turn(self.turn_id), actor.this_turn
        # The press closes the question's buttons, and takes over its wait for an answer.
        press.question = {"choices": [], "missing_time": self.missing, "user_id": actor.user.id}
        details = Details(is_option=True)
        if "topic" in asked.details:
            details["topic"] = asked.details["topic"]
        answer = Turn(key=f"answer {press.key}", sent_at=press.sent_at, text=self.words, details=details)
        answer.chat_id, answer.user_id = actor.chat.id, actor.user.id
        inbox.add(actor.session, answer)
        return f"{self.question}\n👉 {self.words}"


def admit(session: Session, settings: Settings, incoming: Incoming, now: datetime) -> bool:
    """Stores a message in the inbox. Returns False for a stranger, of whom nothing is stored."""
    user = people.find_user(session, incoming.user_id)
    if not _may_use_bot(session, settings, incoming, user):
        return not incoming.is_addressed
    if inbox.has(session, incoming.key) or (request := _as_request(session, settings, incoming)) is None:
        return True
    chat = people.ensure_chat(session, incoming.channel, incoming.chat_id)
    if chat.lost_at or not chat.allowed:
        accounts.reopen(session, chat, now, by_allowed_user=True)
    inbox.add(
        session,
        Turn(
            key=request.key,
            chat=chat,
            user=_anonymous_asker(session, chat, request) or _sender(session, request),
            sent_at=request.sent_at,
            text=request.text,
            message_id=request.message_id,
            details=request.details,
        ),
    )
    return True


def _as_request(session: Session, settings: Settings, incoming: Incoming) -> Incoming | None:
    """Returns what to store as a new turn, or None if the message adds nothing or joins a waiting turn."""
    is_edit = incoming.details.get("edited", False)
    if not incoming.message_id or not (is_edit or incoming.details.keys() & {"album", "forwarded"}):
        return incoming
    part = gathering.as_part(incoming.message_id, incoming.text, incoming.details)
    chat = people.find_chat(session, incoming.channel, incoming.chat_id)
    if chat and (last := inbox.latest_up_to(session, chat.id, incoming.user_id, incoming.message_id)):
        parts = gathering.parts_of(last)
        if known := next((known for known in parts if known["message_id"] == incoming.message_id), None):
            if (
                not is_edit
                or "erased" in last.details
                or _is_unchanged(known, part, was_heard="heard" in last.details)
            ):
                return None
            if len(parts) == 1:
                return incoming if incoming.is_addressed else None
            return _as_edit(last, [part if old is known else old for old in parts], incoming)
        context = Context(last.sent_at, zone_of(last.user, settings))
        if not is_edit and gathering.continues(last, part, incoming.sent_at, context):
            if last.attempts:
                return _as_edit(last, [*parts, part], replace(incoming, sent_at=last.sent_at))
            last.text, last.details = gathering.combine([*parts, part], last.details)
            return None
    is_reaction = is_edit and incoming.sent_at - (incoming.first_sent_at or incoming.sent_at) > EDITABLE_FOR
    return incoming if incoming.is_addressed and not is_reaction else None


def _as_edit(turn: Turn, parts: list[Part], incoming: Incoming) -> Incoming:
    text, details = gathering.combine(parts, turn.details | {"edited": True})
    details.pop("answered_in", None)
    return replace(incoming, text=text, message_id=turn.message_id, details=details)


def _is_unchanged(old: Part, new: Part, was_heard: bool) -> bool:
    """Compares two versions. Telegram also reports an edit when a message gets its first reaction."""
    has_same_file = was_heard or _identity(old["attachment"]) == _identity(new["attachment"])
    return has_same_file and old["text"].split() == new["text"].split()


def _identity(file: Attachment | None) -> object:
    """Returns what tells a file from another. The same file can come with different ids."""
    return file and (file["kind"], file.get("name"), file.get("size") or file["id"])


def _sender(session: Session, incoming: Incoming) -> User:
    user = people.ensure_user(session, incoming.user_id)
    user.name, user.app_language = incoming.name, incoming.language or user.app_language
    return user


def _anonymous_asker(session: Session, chat: Chat, incoming: Incoming) -> User | None:
    """Returns the anonymous admin whose reply a button was pressed on. A press shows only their real id."""
    if not (chat.is_group and (pressed_on := incoming.details.get("pressed_on"))):
        return None
    reply = outbox.behind_message(session, chat.id, pressed_on)
    if not (reply and reply.kind == OutboxKind.SAY and reply.turn_id):
        return None
    turn = inbox.get(session, reply.turn_id)
    return turn.user if turn and people.is_anonymous(turn.user_id) else None


def _may_use_bot(session: Session, settings: Settings, incoming: Incoming, user: User | None) -> bool:
    if user and user.allowed is not None:
        return user.allowed
    if incoming.channel == people.TERMINAL or settings.lists(incoming.user_id):
        return True
    chat = people.find_chat(session, incoming.channel, incoming.chat_id)
    return bool(chat and chat.is_group and chat.allowed)
