"""A loopback Telegram Bot API that rejects what Telegram rejects, with users to act as."""

import email.policy
import itertools
import json
import re
import threading
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from urllib.parse import parse_qsl, unquote

from tests.fakes.loopback import PHRASES, Loopback, Refusal

TOKEN = "7000000001:fake-token-for-tests-0123456789abcde"
BOT = {"id": 7000000001, "is_bot": True, "first_name": "Reminders", "username": "reminderd_bot"}
ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}
HANG = "hang"  # The call takes effect, but its answer never comes.
DROP = "drop"  # The connection closes and the call has no effect.
GARBLE = "garble"  # A proxy answers with a web page, and the call has no effect.

RIGHTS = (
    "change_info invite_users pin_messages send_messages send_polls send_other_messages add_web_page_previews"
    " manage_topics send_audios send_documents send_photos send_videos send_video_notes send_voice_notes"
    " edit_tag react_to_messages"
)
MEMBER_FIELDS = {
    "kicked": {"until_date": 0},
    "restricted": {"until_date": 0, "is_member": True} | {f"can_{right}": False for right in RIGHTS.split()},
}
MEDIA = ("document", "photo", "voice", "video", "audio", "animation", "sticker", "video_note")
JSON_PARAMETERS = {
    *("chat_id", "message_id", "message_thread_id", "draft_id", "offset", "limit", "timeout"),
    *("allowed_updates", "drop_pending_updates", "commands", "scope", "show_alert", "disable_notification"),
    *("entities", "caption_entities", "reply_markup", "reply_parameters", "link_preview_options", "media"),
}


@dataclass(frozen=True)
class RetryAfter:
    seconds: int


@dataclass(frozen=True)
class Answer:
    """Any status and body, as from a proxy or a broken server. The call has no effect."""

    status: int
    body: object


@dataclass(frozen=True)
class File:
    kind: str
    file_id: str
    content: bytes = field(repr=False)
    name: str | None = None
    mime: str | None = None
    seconds: int = 1

    def as_field(self):
        described = {"file_id": self.file_id, "file_unique_id": f"u{self.file_id}"}
        described |= {"file_size": len(self.content), "file_name": self.name, "mime_type": self.mime}
        described |= {"duration": self.seconds, "width": 800, "height": 600, "length": 240}
        described |= {"type": "regular", "is_animated": False, "is_video": False}
        return {self.kind: [_present(described)] if self.kind == "photo" else _present(described)}


@dataclass(eq=False)
class Message:
    """A message in a chat; `text` is the caption when there is a file."""

    chat: int
    message_id: int
    text: str
    sender: dict = field(repr=False)
    date: int = field(repr=False)
    topic: int | None = None
    reply_to: int | None = None
    entities: list = field(default_factory=list)
    file: File | None = None
    extra: dict = field(default_factory=dict, repr=False)
    deleted: bool = False


@dataclass(eq=False)
class Sent(Message):
    """A message from the bot, as it now stands. `edits` holds its text after each edit."""

    original: str = field(default="", repr=False)
    edits: list = field(default_factory=list, repr=False)
    at: float = field(default_factory=time.time, repr=False)

    @property
    def buttons(self):
        rows = self.extra.get("reply_markup", {}).get("inline_keyboard", [])
        return {key["text"]: key.get("callback_data", key.get("url")) for row in rows for key in row}


@dataclass(frozen=True)
class Call:
    method: str
    params: dict
    at: float


class FakeTelegram(Loopback):
    def __init__(self, token=TOKEN, now=lambda: datetime.now(UTC)):
        super().__init__()
        self.token, self.now = token, now
        self.sent, self.calls = [], []
        self.answers = []  # The toast of each answered press; "" when it had none.
        self.menus = {}  # By language code.
        self.updates = deque()  # Not yet confirmed by an offset.
        self.webhook, self.down, self.latency = "", False, 0
        self.local_folder = None  # Set it to act as a Bot API server of one's own, started with --local.
        self._update_ids, self._ids, self._message_ids = itertools.count(500), itertools.count(1), Counter()
        self._chats, self._files, self._faults = defaultdict(dict), {}, defaultdict(deque)
        self._unreachable, self._closed_topics, self._open_queries = {}, set(), set()
        self._allowed_updates, self._poll, self._news = [], None, threading.Condition(self._lock)
        self._methods = {
            "getMe": lambda params: BOT,
            "getUpdates": self._get_updates,
            "getWebhookInfo": self._get_webhook_info,
            "deleteWebhook": self._delete_webhook,
            "setMyCommands": self._set_my_commands,
            "sendMessage": self._send,
            "sendMediaGroup": self._send_media_group,
            "editMessageText": self._edit_text,
            "editMessageReplyMarkup": self._edit,
            "deleteMessage": self._delete_message,
            "answerCallbackQuery": self._answer_callback_query,
            "sendChatAction": lambda params: bool(self._reach(params)),
            "sendMessageDraft": self._send_message_draft,
            "getFile": self._get_file,
        } | {f"send{kind.title().replace('_', '')}": partial(self._send, kind=kind) for kind in MEDIA}

    # Acting as users

    def say(
        self,
        text="",
        user=1001,
        chat=None,
        *,
        topic=None,
        reply_to=None,
        forwarded=False,
        language="en",
        name="Ada",
        username=None,
        sent_at=None,
        photo=None,
        document=None,
        voice=None,
        album=None,
        links=None,
        anonymous=False,
        blocks=None,
        quote=None,
        elsewhere=None,
        fields=None,
    ):
        """Send the bot a message. A negative `chat` is a group; `reply_to` is an earlier message.

        `links` maps words of the text to the addresses behind them. `fields` adds anything, such as a place.
        `blocks` make a rich message, which has no text. `quote` is a part of the message replied to, and
        `elsewhere` holds the fields of that message if it is in another chat.
        """
        with self._lock:
            date = self._date(sent_at)
            sender = _user(user, name, username, language)
            message = self._post(Message, chat or user, text, sender, date, topic, entities=_entities(text))
            message.reply_to = reply_to and reply_to.message_id
            message.extra |= (fields or {}) | _present({"media_group_id": album})
            for words, url in (links or {}).items():
                place = {"offset": _utf16(text[: text.index(words)]), "length": _utf16(words)}
                message.entities.append({"type": "text_link", "url": url} | place)
            if blocks:
                assert not text, "A rich message has only blocks"
                message.extra["rich_message"] = {"blocks": blocks}
            if quote:
                assert reply_to or elsewhere is not None, "Only a reply has a quote"
                message.extra["quote"] = {"text": quote, "position": 0, "is_manual": True}
            origin = {"type": "hidden_user", "sender_user_name": "Someone", "date": date - 3600}
            if elsewhere is not None:
                message.extra["external_reply"] = {"origin": origin} | elsewhere
            if anonymous:
                message.sender, message.extra["sender_chat"] = ANONYMOUS_ADMIN, _chat(chat)
            if forwarded:
                message.extra["forward_origin"] = origin
            if photo is not None:
                message.file = self._store("photo", photo)
            if document:
                message.file = self._store("document", document[2], name=document[0], mime=document[1])
            if voice:
                message.file = self._store("voice", voice[0], mime="audio/ogg", seconds=voice[1])
            self.push(message=self._json(message))
            return message

    def edit(self, message, text):
        with self._lock:
            message.text, message.entities = text, _entities(text)
            message.extra["edit_date"] = self._date()
            self.push(edited_message=self._json(message))

    def react(self, message):
        """A message's first reaction comes to the bot as an edit that changes nothing."""
        with self._lock:
            self.push(edited_message=self._json(message) | {"edit_date": self._date()})

    def press(self, message, label=None, user=None, data=None, name="Ada"):
        """Press a button as `user`: by default the private chat's own, or 1001 in a group."""
        with self._lock:
            query = {"id": str(next(self._ids)), "chat_instance": str(message.chat)}
            query["from"] = _user(user or (message.chat if message.chat > 0 else 1001), name)
            query["data"] = message.buttons[label] if data is None else data
            self._open_queries.add(query["id"])
            self.push(callback_query=query | {"message": self._json(message)})

    def add_bot_to_group(self, chat, by=1001):
        with self._lock:
            self._unreachable.pop(chat, None)
            self._change_membership(chat, by, "left", "member")
            self._announce(chat, by, new_chat_members=[BOT])

    def block(self, chat, notify=False):
        """Block the bot, or remove it from a group; `notify` also sends the my_chat_member update."""
        how = "blocked by the user" if chat > 0 else "kicked from the supergroup chat"
        self._unreachable[chat] = partial(Refusal, 403, f"Forbidden: bot was {how}")
        if notify:
            self._change_membership(chat, max(chat, 0) or 1001, "member", "kicked")

    def unblock(self, chat, notify=False):
        del self._unreachable[chat]
        if notify:
            self._change_membership(chat, max(chat, 0) or 1001, "kicked", "member")

    def mute(self, chat, notify=False):
        self._unreachable[chat] = partial(_bad, "not enough rights to send text messages to the chat")
        if notify:
            self._change_membership(chat, 1001, "member", "restricted")

    def unmute(self, chat, notify=False):
        del self._unreachable[chat]
        if notify:
            self._change_membership(chat, 1001, "restricted", "member")

    def delete_chat(self, chat):
        self._unreachable[chat] = partial(_bad, "chat not found")

    def close_topic(self, chat, topic):
        self._closed_topics.add((chat, topic))

    def migrate(self, old, new, notify=False):
        """Turn a group into a supergroup; `notify` also sends the two service messages."""
        reason = "group chat was upgraded to a supergroup chat"
        self._unreachable[old] = partial(_bad, reason, migrate_to_chat_id=new)
        if notify:
            self._announce(old, 1001, migrate_to_chat_id=new)
            self._announce(new, 1001, migrate_from_chat_id=old)

    def push(self, **update):
        """Queue any update, such as `message={...}`, unless the bot has opted out of its kind."""
        with self._news:
            if not self._allowed_updates or update.keys() & self._allowed_updates:
                self.updates.append({"update_id": next(self._update_ids), **update})
                self._news.notify_all()

    # Observing and breaking

    def messages(self, chat=1001):
        """The bot's messages that the chat still shows, oldest first."""
        with self._lock:
            return [m for m in self._chats[chat].values() if isinstance(m, Sent) and not m.deleted]

    def fail(self, method, *faults, chat=None):
        """Spoil one call of `method` each: a status, Refusal, Answer, RetryAfter, HANG, DROP or GARBLE."""
        self._faults[method, chat].extend(faults)

    # HTTP

    def serve(self, exchange):
        path, _, query = exchange.path.partition("?")
        route = re.fullmatch(r"(/file)?/bot([^/]+)/(.+)", unquote(path))
        is_download, token, method = route.groups() if route else (None, self.token, path)
        if self.latency:
            self._stopped.wait(self.latency)
        fault = None
        try:
            params = _read_params(exchange, query)
            with self._changed:
                self.calls.append(Call("download" if is_download else method, params, time.time()))
                self._changed.notify_all()
                fault = self._next_fault(self.calls[-1].method, params.get("chat_id"))
                if fault in (None, HANG):
                    answer = 200, self._carry_out(token, method, params, is_download)
        except Refusal as refusal:
            self.refused.append(f"{method}: {refusal.reason}")
            answer = _error(refusal.status, refusal.reason, **refusal.details)
        except _PollEnded as ending:
            answer = _error(*ending.args)

        if fault == HANG:
            exchange.hang()
        elif fault == DROP:
            exchange.drop()
        elif fault == GARBLE:
            exchange.send(200, b"<html>Please sign in</html>")
        elif isinstance(fault, Answer):
            exchange.send(fault.status, fault.body)
        elif isinstance(fault, Refusal):
            exchange.send(*_error(fault.status, fault.reason))
        elif isinstance(fault, RetryAfter):
            reason = f"Too Many Requests: retry after {fault.seconds}"
            exchange.send(*_error(429, reason, retry_after=fault.seconds))
        else:
            exchange.send(*(_error(fault, PHRASES[fault]) if fault else answer))

    def __exit__(self, *exception):
        super().__exit__(*exception)
        with self._news:
            self._news.notify_all()

    def _next_fault(self, method, chat):
        if self.down:
            return 502
        queue = self._faults.get((method, chat)) or self._faults.get((method, None))
        return queue.popleft() if queue else None

    def _carry_out(self, token, method, params, is_download):
        if token != self.token:
            raise Refusal(401, "Unauthorized")
        if is_download and not self.local_folder and (file := self._files.get(method.removeprefix("files/"))):
            return file.content
        if is_download or method not in self._methods:
            raise Refusal(404, "Not Found")
        if params.get("parse_mode"):
            raise _bad("this fake reads entities, not parse_mode")
        return {"ok": True, "result": self._methods[method](params)}

    # The Bot API's methods, called with the lock held

    def _get_updates(self, params):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self._allowed_updates = params.get("allowed_updates", self._allowed_updates)
        while self.updates and self.updates[0]["update_id"] < params.get("offset", 0):
            self.updates.popleft()
        self._poll = poll = object()
        self._news.notify_all()
        self._news.wait_for(
            lambda: self.updates or self._poll is not poll or self._stopped.is_set(), params.get("timeout", 0)
        )
        if self.down:
            raise _PollEnded(502, "Bad Gateway")
        if self._poll is not poll:
            raise _PollEnded(409, "Conflict: terminated by other getUpdates request")
        return list(itertools.islice(self.updates, min(params.get("limit", 100), 100)))

    def _get_webhook_info(self, params):
        pending = len(self.updates)
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": pending}

    def _delete_webhook(self, params):
        self.webhook = ""
        if params.get("drop_pending_updates"):
            self.updates.clear()
        return True

    def _set_my_commands(self, params):
        for entry in params["commands"]:
            if not re.fullmatch(r"[a-z0-9_]{1,32}", entry["command"]):
                raise _bad("BOT_COMMAND_INVALID")
            if not 1 <= len(entry["description"]) <= 256:
                raise _bad("BOT_COMMAND_DESCRIPTION_INVALID")
        self.menus[params.get("language_code")] = params["commands"]
        return True

    def _send(self, params, kind=None):
        chat = self._reach(params)
        text, entities = _checked_caption(params) if kind else _checked_text(params)
        markup = _checked_markup(params)
        reply = params.get("reply_parameters", {})
        replied_to = self._find(chat, reply.get("message_id"))
        if reply and not replied_to and not reply.get("allow_sending_without_reply"):
            raise _bad("message to be replied not found")
        file = kind and self._attachment(kind, params.get(kind))
        topic = params.get("message_thread_id")
        sent = self._post(Sent, chat, text, BOT, self._date(), topic, entities=entities, extra=markup)
        sent.original, sent.file, sent.reply_to = text, file, replied_to and replied_to.message_id
        self.sent.append(sent)
        return self._json(sent)

    def _send_media_group(self, params):
        kinds = {item["type"] for item in params["media"]}
        if not 2 <= len(params["media"]) <= 10:
            raise _bad("wrong number of messages in the media group")
        if not (kinds <= {"photo", "video"} or kinds in ({"document"}, {"audio"})):
            raise _bad("these kinds of media can't be mixed in an album")
        return [self._send(params | {item["type"]: item["media"]}, item["type"]) for item in params["media"]]

    def _edit_text(self, params):
        return self._edit(params, _checked_text(params))

    def _edit(self, params, content=None):
        sent = self._find(self._reach(params), params.get("message_id"))
        if not isinstance(sent, Sent):
            raise _bad("message can't be edited" if sent else "message to edit not found")
        if content and sent.file:
            raise _bad("there is no text in the message to edit")
        # An edit without reply_markup removes the buttons.
        edited = (*(content or (sent.text, sent.entities)), _checked_markup(params))
        if edited == (sent.text, sent.entities, sent.extra):
            raise _bad("message is not modified: specified new message content and reply markup are the same")
        sent.text, sent.entities, sent.extra = edited
        sent.edits.append(sent.text)
        return self._json(sent)

    def _delete_message(self, params):
        if not (message := self._find(self._reach(params), params.get("message_id"))):
            raise _bad("message to delete not found")
        message.deleted = True
        return True

    def _answer_callback_query(self, params):
        if params.get("callback_query_id") not in self._open_queries:
            raise _bad("query is too old and response timeout expired or query ID is invalid")
        if _utf16(params.get("text", "")) > 200:
            raise _bad("MESSAGE_TOO_LONG")
        self._open_queries.remove(params["callback_query_id"])
        self.answers.append(params.get("text", ""))
        return True

    def _send_message_draft(self, params):
        if self._reach(params) < 0:
            raise _bad("TEXTDRAFT_PEER_INVALID")
        if not params.get("draft_id"):
            raise _bad("RANDOM_ID_INVALID")
        if params.get("text"):
            _checked_text(params)
        return True

    def _get_file(self, params):
        if not (file := self._files.get(params.get("file_id"))):
            raise _bad("invalid file_id")
        if len(file.content) > 20 * 2**20:
            raise _bad("file is too big")
        ids = {"file_id": file.file_id, "file_unique_id": f"u{file.file_id}"}
        path = f"files/{file.file_id}"
        if self.local_folder:
            (path := self.local_folder / file.file_id).write_bytes(file.content)
        return ids | {"file_size": len(file.content), "file_path": str(path)}

    # Chats and their messages

    def _reach(self, params):
        chat = params.get("chat_id")
        if not chat:
            raise _bad("chat_id is empty")
        if chat in self._unreachable:
            raise self._unreachable[chat]()
        if (chat, params.get("message_thread_id")) in self._closed_topics:
            raise _bad("TOPIC_CLOSED")
        return chat

    def _post(self, kind, chat, *fields, **named):
        self._message_ids[chat] += 1  # As on Telegram, an id means nothing without its chat.
        message = kind(chat, self._message_ids[chat], *fields, **named)
        self._chats[chat][message.message_id] = message
        return message

    def _find(self, chat, message_id):
        message = self._chats[chat].get(message_id)
        return None if message is None or message.deleted else message

    def _store(self, kind, content, **details):
        file = File(kind, f"{kind}-{next(self._ids)}", content, **details)
        self._files[file.file_id] = file
        return file

    def _attachment(self, kind, given):
        if isinstance(given, tuple):
            name, mime, content = given
            if not content:
                raise _bad("file must be non-empty")
            return self._store(kind, content, name=name, mime=mime)
        if given not in self._files or self._files[given].kind != kind:
            raise _bad("wrong file identifier/HTTP URL specified")
        return self._files[given]

    def _announce(self, chat, by, **event):
        with self._lock:
            self.push(message=self._json(self._post(Message, chat, "", _user(by), self._date(), extra=event)))

    def _change_membership(self, chat, by, old, new):
        change = {"chat": _chat(chat), "from": _user(by), "date": self._date()}
        for key, status in (("old_chat_member", old), ("new_chat_member", new)):
            change[key] = {"user": BOT, "status": status} | MEMBER_FIELDS.get(status, {})
        self.push(my_chat_member=change)

    def _date(self, instant=None):
        return int((instant or self.now()).timestamp())

    def _json(self, message, nested=False):
        text, entities = ("caption", "caption_entities") if message.file else ("text", "entities")
        body = {"message_id": message.message_id, "date": message.date, "from": message.sender}
        body |= {"chat": _chat(message.chat), text: message.text or None, entities: message.entities or None}
        if message.topic:
            body |= {"message_thread_id": message.topic, "is_topic_message": True}
            body["chat"]["is_forum"] = True
        if message.reply_to and not nested:
            body["reply_to_message"] = self._json(self._chats[message.chat][message.reply_to], nested=True)
        return _present(body) | message.extra | (message.file.as_field() if message.file else {})


class _PollEnded(Exception):
    """A waiting getUpdates was cut short. It is no refusal: its client may simply have been killed."""


def _read_params(exchange, query):
    kind = exchange.headers.get("content-type", "")
    if kind.startswith("application/json"):
        return json.loads(exchange.body)
    params = dict(parse_qsl(query))
    if kind.startswith("multipart/"):
        document = f"Content-Type: {kind}\r\n\r\n".encode() + exchange.body
        for part in email.message_from_bytes(document, policy=email.policy.HTTP).iter_parts():
            content, filename = part.get_payload(decode=True), part.get_filename()
            value = (filename, part.get_content_type(), content) if filename else content.decode()
            params[part.get_param("name", header="content-disposition")] = value
    else:
        params |= parse_qsl(exchange.body.decode())
    try:
        return params | {name: json.loads(params[name]) for name in params.keys() & JSON_PARAMETERS}
    except ValueError as error:
        raise _bad(f"can't parse a parameter: {error}") from error


def _checked_text(params):
    text = params.get("text", "")
    if not text.strip():
        raise _bad("message text is empty")
    if _utf16(text) > 4096:
        raise _bad("message is too long")
    return text, _checked_entities(text, params.get("entities", []))


def _checked_caption(params):
    caption = params.get("caption", "")
    if _utf16(caption) > 1024:
        raise _bad("message caption is too long")
    return caption, _checked_entities(caption, params.get("caption_entities", []))


def _checked_entities(text, entities):
    boundaries = {0, *itertools.accumulate(map(_utf16, text))} if entities else ()
    for entity in entities:
        if entity.get("user", BOT)["id"] <= 0:
            raise _bad("can't parse entities: user not found")
        if entity["offset"] not in boundaries or entity["offset"] + entity["length"] not in boundaries:
            raise _bad("can't parse entities: an entity ends after the text or inside a character")
    return entities


def _checked_markup(params):
    rows = params.get("reply_markup", {}).get("inline_keyboard")
    for button in itertools.chain.from_iterable(rows or []):
        if not button.get("text") or len(button) < 2:
            raise _bad("can't parse inline keyboard button: it needs a text and an action")
        if "callback_data" in button and not 1 <= len(button["callback_data"].encode()) <= 64:
            raise _bad("BUTTON_DATA_INVALID")
    return {"reply_markup": {"inline_keyboard": rows}} if rows else {}


def _entities(text):
    return [
        {
            "type": "bot_command" if match[0].startswith("/") else "mention",
            "offset": _utf16(text[: match.start()]),
            "length": _utf16(match[0]),
        }
        for match in re.finditer(r"(?<!\S)(/\w+(@\w+)?|@\w+)", text, re.ASCII)
    ]


def _user(user, name="Ada", username=None, language="en"):
    described = {"id": user, "is_bot": False, "first_name": name}
    return _present(described | {"username": username, "language_code": language})


def _chat(chat):
    if chat > 0:
        return {"id": chat, "type": "private"}
    return {"id": chat, "type": "supergroup" if chat < -(10**12) else "group", "title": "Group"}


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}


def _utf16(text):
    return len(text.encode("utf-16-le")) // 2


def _bad(reason, **parameters):
    return Refusal(400, f"Bad Request: {reason}", **parameters)


def _error(status, reason, **parameters):
    body = {"ok": False, "error_code": status, "description": reason, "parameters": parameters or None}
    return status, _present(body)
