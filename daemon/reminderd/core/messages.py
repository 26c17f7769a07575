"""What is sent to a chat, and what a channel must do to send it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any, Literal, Protocol

from reminderd.core import limits
from reminderd.store.shapes import Attachment
from reminderd.store.tables import Chat

# Controls, line separators, the overrides that reverse text, and halves of surrogate pairs.
UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Files can share an album only if they have the same value here.
ALBUM_KINDS = {"photo": "visual", "video": "visual", "document": "document", "audio": "audio"}
ALBUM_SIZE = 10
ATTACHMENT_KINDS = ("animation", "photo", "document", "voice", "audio", "video", "video_note", "sticker")

FileFormat = Literal["jsonl", "ics", "csv", "zip"]
FORMATS: dict[str, FileFormat] = {
    ".jsonl": "jsonl",
    ".ics": "ics",
    "text/calendar": "ics",
    ".csv": "csv",
    ".tsv": "csv",
    "text/csv": "csv",
    ".zip": "zip",
}
SECRET_PLACE = "<secret>"  # Stands for a secret in a queued message, until that is sent.


@dataclass(frozen=True)
class Button:
    """A button under a message. Pressing it is the same as typing its command."""

    label: str
    command: str


Keyboard = Sequence[Sequence[Button]]


@dataclass(frozen=True)
class Message:
    text: str = ""
    buttons: Keyboard = ()
    topic: int | None = None
    reply_to: int | None = None
    mention: tuple[str, int] | None = None  # The name that the text starts with, and that user's id.
    attachment: Attachment | None = None
    file_name: str | None = None  # If set, the text is sent as a file of this name.
    picture: str | None = None  # A PNG in base64, which is sent in place of the text.
    document: str | None = None  # In base64, the content of a file that is not text.

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Message":
        return replace(cls(**fields), buttons=[[Button(**key) for key in row] for row in fields["buttons"]])

    def parts(self) -> list["Message"]:
        """Splits it into pieces that a channel can send in one call each. The buttons go with the last."""
        if self.file_name or self.picture:
            return [self]
        bare = Message(topic=self.topic, reply_to=self.reply_to)
        parts = [replace(bare, text=text) for text in _split(self.text)]
        parts[0] = replace(parts[0], mention=self.mention)
        parts[-1] = replace(parts[-1], buttons=self.buttons)
        return [*(replace(bare, attachment=album) for album in _albums(files_in(self.attachment))), *parts]


def files_in(attachment: Attachment | None) -> list[Attachment]:
    """Returns an attachment's files, each on its own."""
    if attachment is None:
        return []
    first = attachment.copy()
    return [first, *first.pop("more", [])]


def bundle(files: Sequence[Attachment]) -> Attachment:
    """Makes one attachment of one or more files."""
    return files[0] | {"more": list(files[1:])} if files[1:] else files[0]


def format_of(name: str, mime: str = "") -> FileFormat | None:
    """Tells which kind of import a file may be."""
    _, dot, ending = name.lower().rpartition(".")
    return FORMATS.get(mime if mime == "text/calendar" else dot + ending) or FORMATS.get(mime)


def is_calendar(file: Attachment) -> bool:
    return format_of(file.get("name", ""), file.get("mime", "")) == "ics"


def _albums(files: Sequence[Attachment]) -> Iterator[Attachment]:
    """Bundles the neighbouring files that can be sent together."""
    for album_kind, neighbours in groupby(files, lambda file: ALBUM_KINDS.get(file["kind"])):
        run, size = list(neighbours), ALBUM_SIZE if album_kind else 1
        yield from (bundle(run[start : start + size]) for start in range(0, len(run), size))


class SendFailure(Exception):
    """A send did not succeed. The message is the channel's own reason."""


class RetryLater(SendFailure):
    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class ChatMuted(RetryLater):
    """The bot is in the group, but may not write there for now."""


class UnknownFailure(SendFailure):
    """This message failed for a reason that is not known to be final. Others may get through."""


class ChatMoved(SendFailure):
    def __init__(self, new_id: int) -> None:
        super().__init__("the group became a supergroup")
        self.new_id = new_id


class ChatUnreachable(SendFailure):
    """Nothing will get through until someone in the chat acts."""


class Rejected(SendFailure):
    """This message will never be accepted. Others may be."""


@dataclass(frozen=True)
class Sent:
    message_id: int | None = None
    remark: str | None = None  # Anything unusual, for the reminder's history.


class DownloadFailed(Exception):
    pass


class Channel(Protocol):
    """Each method reports a failure as a SendFailure, and never retries."""

    async def send(self, chat: Chat, message: Message) -> Sent: ...

    async def replace(self, chat: Chat, message_id: int, message: Message | None) -> None:
        """Edits a message, or with None deletes it."""


@dataclass
class Step:
    """Part of a reply that is still being written: words, or a tool's input."""

    tool: str | None
    text: str = ""


ShowProgress = Callable[[Sequence[Step]], None]


class Conversation(Protocol):
    """What a turn needs from a channel besides the outbox. Only `download` may fail, with DownloadFailed."""

    def progress(
        self, chat: Chat, topic: int | None, turn_id: int
    ) -> AbstractAsyncContextManager[ShowProgress]: ...

    async def answer_press(self, press: str, toast: str) -> None: ...

    async def download(self, attachment: Attachment) -> bytes: ...


def shorten(text: str, width: int) -> str:
    """Cuts text to one line of at most `width` characters, for a list or a label."""
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def escape_controls(text: str) -> str:
    """Puts text on one line, with each control character written as its escape."""
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _split(text: str) -> list[str]:
    pieces = []
    while limits.length(text) > limits.MESSAGE_LENGTH:
        head = text.encode("utf-16-le", "replace")[: limits.MESSAGE_LENGTH * 2].decode("utf-16-le", "ignore")
        cut = max(head.rfind("\n\n"), 0) or max(head.rfind("\n"), 0) or len(head)
        pieces.append(text[:cut])
        text = text[cut:].lstrip("\n")
    return [piece for piece in (*pieces, text) if piece.strip()] or [text]
