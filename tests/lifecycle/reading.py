"""Ways to look at what the bot sent and stored."""

import re
from datetime import datetime

from reminderd.store.tables import Occurrence
from tests.harness import NEW_YORK


def heard(messages):
    """When each arrived, and its first line."""
    return [
        f"{datetime.fromtimestamp(m.date, NEW_YORK):%a %R} {m.original.splitlines()[0]}" for m in messages
    ]


def rings(messages):
    return [line for line in heard(messages) if "⏰" in line]


def amounts(messages):
    return [int(re.search(r"(\d+)mg", line)[1]) for line in rings(messages)]


def record(bot):
    return [f"{each.due_at.astimezone(NEW_YORK):%a %R} {each.state}" for each in bot.rows(Occurrence)]


def choose(bot, question, start, **details):
    """Press the one button whose label starts so."""
    (label,) = (label for label in question.buttons if label.startswith(start))
    return bot.press(question, label, **details)
