"""The time in a phrase that changes a reminder."""

from collections.abc import Sequence
from datetime import datetime

from reminderd.assistant.offline import requests
from reminderd.assistant.offline.targets import NoMatch, NoTask
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_time
from reminderd.when.grammar.results import Context, Question, Request


class VagueTime(NoTask):
    """It is a time, but there is no reading to offer."""


def readings(
    actor: Actor, when: str, keep: datetime | None = None, context: Context | None = None
) -> tuple[Sequence[Request], str | None]:
    """What the words may mean and, unless that is certain, the question to ask."""
    reading = read_time(when, context or actor.context, keep=keep)
    if reading is None:
        raise NoMatch("I could not read “{words}” as a time.", words=shorten(when, 60))
    if isinstance(reading, Question) and not reading.choices:
        raise VagueTime("I am not sure of that time. Please say it again, with a day or a time of day.")
    if isinstance(reading, Question):
        return reading.choices, requests.question_for(actor, reading)
    if len(reading.schedules) > 1:
        raise Refusal("Please give one time for that.")
    return [reading], None
