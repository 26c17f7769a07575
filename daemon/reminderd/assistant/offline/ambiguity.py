"""Messages that may be a new reminder, or about one that exists. Each gets a question."""

import re
from contextlib import suppress
from dataclasses import replace

from reminderd.actions.intents import rehearsal
from reminderd.actions.occurrences import Complete, DueTime, NotDueYet, Snooze
from reminderd.actions.reminders import Cancel
from reminderd.assistant import questions, subject
from reminderd.assistant.commands import moves, requests
from reminderd.assistant.commands.targets import NoMatch
from reminderd.assistant.reply import REFUSALS, Choice, Reply, decide
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Occurrence, OccurrenceState, Turn
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Request


def question(actor: Actor) -> Reply | None:
    """About a time that follows a receipt or a ring, or a wordy reply to a ring."""
    text, replied_to = actor.message.text, subject.replied_to(actor)
    if actor.message.details.keys() & {"quoted", "attachment", "edited"}:
        return None
    if read_time(text, actor.context):
        lately = [
            each for each, at in subject.rang(actor).items() if actor.now - at < subject.STILL_THE_SUBJECT
        ]
        waiting = [each for each in lately if each.state == OccurrenceState.OPEN]
        spoken_of = [
            each for each in subject.meant_by_it(actor) if each not in (it.reminder for it in waiting)
        ]
        moving = moves.choices_for(actor, spoken_of, text, named=True)[0]
        choices = [*moving, *(choice for each in waiting for choice in _snoozes(actor, each, text))]
    elif replied_to and replied_to.occurrence and not re.match(r"/?remind", text, re.IGNORECASE):
        choices = _snoozes(actor, replied_to.occurrence, text)
    else:
        return None
    return _ask(actor, [*choices, *requests.as_new(actor)]) if choices else None


def interrupted(actor: Actor, asked: Turn, when: str) -> Reply:
    """A reminder rang between the bot's question and this time, which could answer either."""
    answer = requests.finish(actor, questions.missing_time(asked), when)
    answers = [Choice(shorten(asked.text, 40), answer.intents)] if answer and answer.intents else []
    snoozes = [choice for each in subject.ringing(actor)[0] for choice in _snoozes(actor, each, when)]
    return _ask(actor, [*answers, *snoozes])


def with_guess(actor: Actor, no_match: NoMatch, plain: Reply) -> Reply:
    """Offer what the phrase would do to the reminder that its words come nearest to."""
    reminder, retry, say = no_match.nearest, no_match.retry, actor.translator.say
    if not (reminder and retry):
        return plain
    try:
        reply = retry(which=str(reminder.id))
        with suppress(NotDueYet), rehearsal(actor, reply.intents if reply else ()):
            pass  # If it would be refused, it is not worth offering.
    except REFUSALS:
        return plain
    if reply is None or not (reply.intents or reply.choices):
        return reply if reply and reply.is_page else plain
    text = shorten(reminder.text, 60)
    labels: dict[type, str] = {
        Complete: say("Mark done: {text}", text=text),
        Cancel: say("Cancel: {text}", text=text),
    }
    choices = reply.choices or [Choice(labels.get(type(reply.intents[0]), say("Yes")), reply.intents)]
    guess = say("Do you mean “{text}”?", text=text)
    return replace(plain, text=f"{actor.translator.explain(no_match)} {guess}", choices=choices, asks=True)


def _ask(actor: Actor, choices: list[Choice]) -> Reply:
    return decide(actor, choices, actor.translator.say("Which do you mean?"))


def _snoozes(actor: Actor, rang: Occurrence, text: str) -> list[Choice]:
    reading = read_time(text, actor.context) or read_request(text, actor.context)
    readings = [reading] if isinstance(reading, Request) else reading.choices if reading else ()
    what = shorten(rang.reminder.text, 20)
    return [
        Choice(
            actor.translator.say(
                "Snooze {text}: {when}", text=what, when=actor.translator.brief(at.first, actor.now)
            ),
            [Snooze(rang.reminder_id, DueTime.of(rang), at.first)],
        )
        for each in readings
        if not (at := each.schedules[0]).rule
    ]
