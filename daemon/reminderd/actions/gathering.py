"""Requests that come as several messages: an album, or forwards with the comment that is sent before them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.core import limits
from reminderd.core.messages import bundle, files_in, is_calendar
from reminderd.store import inbox
from reminderd.store.shapes import Details, Part
from reminderd.store.tables import Turn
from reminderd.store.transactions import Session
from reminderd.when.grammar.results import Context

# Seconds that a turn waits for a further part. One that comes later still joins it, as an edit.
COMMENT_WAIT = 0.25
PART_WAIT = 1.0
# The most by which the parts' dates differ. A date is in whole seconds.
FORWARDS_WITHIN = timedelta(seconds=1)
ALBUM_WITHIN = timedelta(minutes=1)
MOST_PARTS = 30
LONGEST_BARE_COMMENT = 100


class Wait(NamedTuple):
    parts: int  # How many the turn has so far.
    seconds: float


def as_part(message_id: int, text: str, details: Details) -> Part:
    return Part(
        message_id=message_id,
        text=text,
        attachment=details.get("attachment"),
        forwarded=details.get("forwarded", False),
        album=details.get("album"),
    )


def parts_of(turn: Turn) -> list[Part]:
    """Returns the messages that a turn was made of, as they came."""
    text = "" if turn.details.get("heard") else turn.text
    return turn.details.get("parts") or [as_part(turn.message_id or 0, text, turn.details)]


def continues(turn: Turn, part: Part, sent_at: datetime, context: Context) -> bool:
    """Tells whether a new message belongs to the request in the sender's last one."""
    parts, gap = parts_of(turn), abs(sent_at - turn.sent_at)
    files = [file for known in (*parts, part) for file in files_in(known["attachment"])]
    if len(parts) >= MOST_PARTS or any(map(is_calendar, files)):  # Each calendar is imported by itself.
        return False
    if part["album"] and part["album"] == parts[-1]["album"]:
        return gap <= ALBUM_WITHIN
    if not part["forwarded"] or gap > FORWARDS_WITHIN:
        return False
    if parts[0]["forwarded"]:
        return not turn.attempts
    if len(parts) > 1:
        return parts[-1]["forwarded"]
    # A message that has been read is taken back only if it makes no sense alone.
    return _may_be_comment(turn) and (not turn.attempts or _names_no_task(turn.text, context))


def combine(parts: Sequence[Part], details: Details) -> tuple[str, Details]:
    """Returns the text and details of the whole request. A comment is read as a reply to its forwards."""
    forwards = [part for part in parts if part["forwarded"]]
    forwarded = _joined(forwards)[: limits.TEXT_LENGTH // 2]  # A character can count twice.
    details = details | {"parts": list(parts)}
    if files := [file for part in parts for file in files_in(part["attachment"])]:
        details["attachment"] = bundle(files)
    if len(forwards) == len(parts):
        return forwarded, details
    if forwards:
        details |= {"quoted": forwarded, "reply_to": forwards[0]["message_id"]}
    return _joined([part for part in parts if not part["forwarded"]]), details


def awaited(session: Session, turn: Turn) -> Wait | None:
    """Returns how long to wait for a further part of a turn, or None if none is expected."""
    if turn.attempts or not turn.message_id:
        return None
    parts = parts_of(turn)
    if parts[-1]["album"] or parts[-1]["forwarded"]:
        wait = Wait(len(parts), PART_WAIT)
    else:
        wait = Wait(1, COMMENT_WAIT if _may_be_comment(turn) else 0)
    return wait if wait.seconds and inbox.is_last_in_chat(session, turn) else None


def _may_be_comment(turn: Turn) -> bool:
    is_command = turn.text.startswith("/") and not turn.text.startswith("/remind")
    return not (is_command or turn.details.keys() & {"attachment", "reply_to", "edited", "heard"})


def _names_no_task(text: str, context: Context) -> bool:
    if len(text) > LONGEST_BARE_COMMENT:
        return False
    words = text.removeprefix("/remind").strip()
    from reminderd.when.grammar import parser  # It is slow to build, and the CLI seldom needs it.

    reading = parser.read_time(words, context) or parser.read_request(words, context)
    task = reading.task.casefold().split() if reading else words.split()
    return not task or task[-1] in ("this", "these", "that", "it")


def _joined(parts: Sequence[Part]) -> str:
    return "\n".join(part["text"] for part in parts if part["text"])
