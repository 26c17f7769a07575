"""Reads what is said about the record, as-needed doses, stock and carers. It is asked before the others."""

import re

from reminderd.assistant.offline import as_needed, carers, marking, records, stock
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor

LONGEST = 300
COURTESIES = (
    r"^(?:(?:ok(?:ay)?|yes|yep|oh|please|pls|(?:can|could) you),? )+|"
    r",? (?:please|thanks|thank you)(?=\W*$)|[.! ]+$"
)
READERS = (carers.read, as_needed.read, stock.read, records.read, marking.read)


def read(actor: Actor, read_change: carers.Reader) -> Reply | None:
    """None if the message is about something else. `read_change` reads a change to a reminder."""
    turn = actor.message
    if turn.details.get("forwarded") or len(turn.text) > LONGEST or "\n" in turn.text.strip():
        return None
    text = re.sub(COURTESIES, "", " ".join(turn.text.split()), flags=re.IGNORECASE)
    if text.startswith("/") and not (text := re.sub(r"(?i)^/(?=remind )|^/.*", "", text)):
        return None
    for reader in READERS:
        if reply := reader(actor, text):
            return reply
    return carers.about_theirs(actor, text, read_change)
