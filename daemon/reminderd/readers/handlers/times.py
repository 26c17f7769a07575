"""Turns a frame's time words into instants, lengths and days, and puts what was read back into words."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from reminderd.actions.preferences import OWN_TIME_NAMES
from reminderd.core.actor import Actor, name_of
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue.reply import Choice, NoMatch, NoTask, Reply, decide
from reminderd.text.language import Refusal, translatable
from reminderd.views.rules import describe_rule
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.parser import read_duration, read_span, read_time
from reminderd.when.grammar.phrases import MAX_PHRASES
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.instants import SECOND, localize, wall_time

QUESTIONS = {
    Reason.NO_TIME: translatable("When should I remind you?"),
    Reason.PAST: translatable("That time has already passed. When do you mean?"),
    Reason.AMBIGUOUS: translatable("That can be read in more than one way. Which do you mean?"),
    Reason.NO_SUCH_DATE: translatable("There is no such date. When do you mean?"),
    Reason.WEEKDAY_MISMATCH: translatable("That weekday and that date do not agree. Which do you mean?"),
    Reason.UNCLEAR: translatable("I am not sure of the time in that. When do you mean?"),
    Reason.TOO_MANY_TIMES: translatable(
        "That holds more dates and times than I read: the limit is {n}. When do you mean?"
    ),
    Reason.BAD_REPEAT: translatable(
        "I cannot keep that repeat. It must come round, at most once a minute, "
        "and one that counts from Done cannot also have a number of times. How often?"
    ),
    Reason.NO_COUNTRY: translatable("Whose public holidays? Tell me first, like: /settings country US"),
    Reason.NO_REGION: translatable("Public holidays differ by region there. Which is yours?"),
    Reason.WHICH_TIMES: translatable("At which times? Pick a set, or type your own."),
    Reason.WHICH_DAYS: translatable("On which days? Pick a set, or type your own."),
    Reason.OWN_TIMES: translatable("At what time?"),
    Reason.EVERY_DAY: translatable("Every day, or just once?"),
    Reason.NO_NAME: translatable("Which medicine is that for? Send it again, with its name first."),
    Reason.REPORT: translatable("When should I remind you?"),
    Reason.CONDITION: translatable("{cause} I can remind you at a fixed time instead."),
    Reason.BAD_PLAN: translatable("I cannot keep that plan, so I have set nothing. {cause}"),
}


class VagueTime(NoTask):
    """The words are about a time, but too vague for any choice to be offered."""


class Period(NamedTuple):
    """A stretch of time that words such as "next week" name: the grammar's `Span`, as instants."""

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
        return list(reading.choices), question_for(actor, reading)
    if len(reading.schedules) > 1:
        raise Refusal("Please give one time for that.")
    return [reading], None


def choose(
    actor: Actor,
    when: str,
    intents_at: Callable[[datetime], Sequence[Intent]],
    context: Context | None = None,
) -> Reply:
    """Acts on the instant that the words mean, or offers each that they may mean."""
    possible, doubt = readings(actor, when, context=context)
    choices = [Choice(describe(actor, request), intents_at(request.first)) for request in possible]
    return decide(actor, choices, doubt)


def describe(actor: Actor, request: Request) -> str:
    translator = actor.translator
    described = [
        describe_rule(schedule, translator) if schedule.rule else translator.moment(schedule.first)
        for schedule in request.schedules
    ]
    return translator.join(described)


def labels(actor: Actor, question: Question) -> list[str]:
    """Returns the words on the button of each of a question's choices."""
    translator = actor.translator
    if question.reason is Reason.EVERY_DAY:
        return [translator.say("Every day"), translator.say("Just once")][-len(question.choices) :]
    if question.reason is Reason.OWN_TIMES and not actor.person:
        return [
            translator.join([translator.clock(at) for _, at in one.own_times]) for one in question.choices
        ]
    found = [describe(actor, request) for request in question.choices]
    tasks = [shorten(request.task, 40) for request in question.choices]
    return (
        list(map(translator.labelled, tasks, found))
        if len(set(tasks)) > 1 and read_label(question.task).is_dose
        else found
    )


def ask_own_times(actor: Actor, unknown: Sequence[str]) -> str:
    translator = actor.translator
    return translator.say(
        "What is your usual time for {names}? You can type it, and I will remember it.",
        names=translator.join([translator.say(OWN_TIME_NAMES[name]) for name in unknown]),
    )


def question_for(actor: Actor, question: Question) -> str:
    translator = actor.translator
    if question.unknown and not actor.person:
        return ask_own_times(actor, question.unknown)
    if question.reason is Reason.UNCLEAR and question.detail:
        return f"{translator.explain(question.detail)} {translator.say('When do you mean?')}"
    if actor.person and question.reason is Reason.NO_TIME:
        return translator.say("When should I remind {name}?", name=name_of(actor.person))
    if question.reason is Reason.NO_REGION and question.detail and not question.choices:
        return translator.explain(question.detail)
    if question.reason is Reason.WHICH_TIMES and not question.choices:
        return translator.say("At which times? Type them.")
    return translator.say(QUESTIONS[question.reason], n=MAX_PHRASES, cause=question.detail)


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


def _unread(words: str) -> NoMatch:
    return NoMatch("I could not read “{words}” as a time.", words=shorten(words, 60))
