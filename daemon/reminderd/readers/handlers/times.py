"""Turns a frame's time words into instants, lengths and days. The grammar reads them all."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue.reply import Choice, NoMatch, NoTask, Reply, decide
from reminderd.readers.handlers import requests
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_duration, read_span, read_time
from reminderd.when.grammar.results import Context, Question, Request
from reminderd.when.instants import SECOND, check_year, localize, wall_time


class VagueTime(NoTask):
    """The words are about a time, but too vague for any choice to be offered."""


class Period(NamedTuple):
    """A `Span` of the grammar's, as instants."""

    start: datetime
    end: datetime
    resumes: datetime
    first_day: date
    last_day: date
    starts_now: bool  # As "until Friday" does.
    is_whole_days: bool


def readings(
    actor: Actor, when: str, keep: datetime | None = None, context: Context | None = None
) -> tuple[list[Request], str | None]:
    """Returns what the words may mean and, unless that is certain, the question to ask."""
    reading = read_time(when, context or actor.context, keep=keep)
    if reading is None:
        raise _unread(when)
    if isinstance(reading, Question) and not reading.choices:
        raise VagueTime("I am not sure of that time. Please say it again, with a day or a time of day.")
    if isinstance(reading, Question):
        return list(reading.choices), requests.question_for(actor, reading)
    if len(reading.schedules) > 1:
        raise Refusal("Please give one time for that.")
    return [reading], None


def choose(actor: Actor, when: str, intents_at: Callable[[datetime], Sequence[Intent]]) -> Reply:
    """Acts on the instant that the words mean, or offers each that they may mean."""
    possible, doubt = readings(actor, when)
    choices = [Choice(requests.describe(actor, request), intents_at(request.first)) for request in possible]
    return decide(actor, choices, doubt)


def length(words: str) -> timedelta:
    if found := read_duration(words):
        return found
    raise _unread(words)


def period(actor: Actor, words: str) -> Period:
    if (span := read_span(words, actor.context)) is None:
        raise _unread(words)
    start, end, resumes = (localize(edge, actor.zone) for edge in (span.start, span.end, span.resumes))
    starts_now = span.start == wall_time(actor.now, actor.zone)
    is_whole_days = span.start.time() == span.end.time() == time()
    last_day = (span.end - SECOND).date()
    return Period(start, end, resumes, span.start.date(), last_day, starts_now, is_whole_days)


def day_edges(actor: Actor, first: date, last: date) -> tuple[datetime, datetime]:
    """Returns when the first day begins and the last one ends."""
    start, end = (check_year(datetime.combine(day, time())) for day in (first, last))
    return localize(start, actor.zone), localize(end + timedelta(days=1), actor.zone)


def _unread(words: str) -> NoMatch:
    return NoMatch("I could not read “{words}” as a time.", words=shorten(words, 60))
