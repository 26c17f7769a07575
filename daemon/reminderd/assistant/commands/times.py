"""The times, lengths and days that a command or phrase names. The grammar reads them all."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from reminderd.actions.occurrences import DueTime
from reminderd.assistant.commands import requests
from reminderd.assistant.commands.targets import NoMatch, NoTask
from reminderd.core import record, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import occurrences
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_duration, read_span, read_time
from reminderd.when.grammar.results import Context, Question, Request
from reminderd.when.instants import localize, wall_time

MOST_TIMES = 200


class VagueTime(NoTask):
    """The words are about a time, but too vague for any choice to be offered."""


class Stretch(NamedTuple):
    """A `Span` of the grammar's, as instants."""

    start: datetime
    end: datetime
    resumes: datetime
    first_day: date
    last_day: date
    starts_now: bool  # As "until Friday" does.
    is_whole_days: bool


class Due(NamedTuple):
    reminder: Reminder
    time: DueTime
    rings_at: datetime


def readings(
    actor: Actor, when: str, keep: datetime | None = None, context: Context | None = None
) -> tuple[Sequence[Request], str | None]:
    """Returns what the words may mean and, unless that is certain, the question to ask."""
    reading = read_time(when, context or actor.context, keep=keep)
    if reading is None:
        raise _unread(when)
    if isinstance(reading, Question) and not reading.choices:
        raise VagueTime("I am not sure of that time. Please say it again, with a day or a time of day.")
    if isinstance(reading, Question):
        return reading.choices, requests.question_for(actor, reading)
    if len(reading.schedules) > 1:
        raise Refusal("Please give one time for that.")
    return [reading], None


def length(words: str) -> timedelta:
    if found := read_duration(words):
        return found
    raise _unread(words)


def stretch(actor: Actor, words: str) -> Stretch:
    if (span := read_span(words, actor.context)) is None:
        raise _unread(words)
    start, end, resumes = (localize(edge, actor.zone) for edge in (span.start, span.end, span.resumes))
    starts_now = span.start == wall_time(actor.now, actor.zone)
    is_whole_days = span.start.time() == span.end.time() == time()
    last_day = (span.end - timing.SECOND).date()
    return Stretch(start, end, resumes, span.start.date(), last_day, starts_now, is_whole_days)


def due_within(actor: Actor, found: Sequence[Reminder], within: Stretch, most: int = MOST_TIMES) -> list[Due]:
    """Returns each reminder's first times in a stretch that are neither done nor skipped."""
    due = []
    live = occurrences.live(actor.session, [reminder.id for reminder in found])
    for reminder in found:
        rows = [Due(reminder, DueTime.of(row), record.shown_at(row)) for row in live[reminder.id]]
        due += [row for row in rows if within.start <= row.rings_at < within.resumes]
        slots = timing.slots_after(reminder, max(within.start - timing.SECOND, reminder.fired_through))
        slots = takewhile(lambda slot: slot < within.resumes, slots)
        due += [Due(reminder, DueTime(slot), slot) for slot in islice(slots, most)]
    if not due:
        raise NoTask("Nothing like that is due then.")
    return due


def _unread(words: str) -> NoMatch:
    return NoMatch("I could not read “{words}” as a time.", words=shorten(words, 60))
