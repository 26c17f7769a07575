"""Reads what is said about the record of doses. It is asked before the other readers."""

import re

from reminderd.assistant.offline import records
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor

LAST = re.compile(r"when did i last (.{1,200}?)\??", re.IGNORECASE)


def read(actor: Actor) -> Reply | None:
    """None if the message is about something else."""
    asked = None if actor.message.details.get("forwarded") else LAST.fullmatch(actor.message.text)
    return records.did_i(actor, asked[1], last="last") if asked else None
