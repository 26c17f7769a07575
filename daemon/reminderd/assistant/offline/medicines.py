"""Tries the readers for carers, as-needed doses, stock and the record. They come before the other phrases."""

import re
from dataclasses import replace

from reminderd.assistant.commands import requests
from reminderd.assistant.commands.pasted_lists import MOST_LINES
from reminderd.assistant.commands.patterns import LONGEST
from reminderd.assistant.commands.targets import NoMatch, NoTask
from reminderd.assistant.offline import as_needed, carers, record_questions, sharing, stock, taken
from reminderd.assistant.reply import Meaning, Reply
from reminderd.core.actor import Actor

COURTESIES = (
    r"^(?:(?:ok(?:ay)?|yes|yep|oh|please|pls|(?:can|could) you),? )+|"
    r",? (?:please|thanks|thank you)(?=\W*$)|[.! ]+$"
)
READERS: dict[carers.Reader, Meaning | None] = {
    carers.read: None,
    as_needed.read: None,
    stock.read: None,
    record_questions.read: "show",
    taken.read: "done",
}


def read(actor: Actor, read_change: carers.Reader) -> Reply | None:
    """Reads a message about doses, stock or carers.

    None if the message is about something else. `read_change` reads a change to a reminder.
    """
    turn = actor.message
    if turn.details.get("forwarded"):
        return None
    lines = _lines(turn.text)
    if 1 < len(lines) <= MOST_LINES and (reply := _list_of_medicines(actor, lines)):
        return reply
    if not (text := _tidy(turn.text)):
        return None
    for reader, meaning in READERS.items():
        try:
            if reply := reader(actor, text):
                return replace(reply, intent=meaning)
        except NoMatch as no_match:
            no_match.intent = meaning
            raise
    return carers.about_theirs(actor, text, read_change)


def _lines(text: str) -> list[str]:
    """Splits a message into lines. One that only says whom to tell belongs to the line before."""
    lines: list[str] = []
    for line in (line.lstrip("-•* ") for line in text.splitlines() if line.strip()):
        if 0 < len(lines) <= MOST_LINES and sharing.is_only_telling(_tidy(line)):
            lines[-1] += f", {line}"
        else:
            lines.append(line)
    return lines


def _list_of_medicines(actor: Actor, lines: list[str]) -> Reply | None:
    """Reads a request on each line, if any of them is taken as needed or is for a carer."""
    own = [carers.read(actor, text) or as_needed.read(actor, text) for text in map(_tidy, lines)]
    if not any(own):
        return None
    replies = [reply or requests.set_if_certain(actor, line) for reply, line in zip(own, lines, strict=True)]
    whole = [reply for reply in replies if reply and reply.intents]
    if len(whole) == len(lines):
        remarks = "\n".join(dict.fromkeys(reply.text for reply in whole if reply.text))
        return Reply(remarks, intents=[intent for reply in whole for intent in reply.intents])
    if len(whole) > 1 or (whole and any(reply and reply.missing_time for reply in own)):
        raise NoTask("I could not read every line, so I have set nothing. Please send them one by one.")
    return None  # It is one request, over several lines.


def _tidy(text: str) -> str:
    """Returns the words without courtesies. Empty for a command other than /remind, and for a long text."""
    if len(text) > LONGEST:
        return ""
    words = re.sub(COURTESIES, "", " ".join(text.split()), flags=re.IGNORECASE)
    return re.sub(r"(?i)^/(?=remind )|^/.*", "", words)
