"""Messages that may be a new reminder, or about one that exists. Each gets a question."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from reminderd.actions.intents import Intent, ReminderIntent, rehearsal
from reminderd.actions.occurrences import Complete, DueTime, NotDueYet, Skip, Snooze
from reminderd.actions.reminders import Cancel, CancelAll, Reschedule
from reminderd.assistant import questions, subject
from reminderd.assistant.commands import moves, requests
from reminderd.assistant.commands.targets import NoMatch
from reminderd.assistant.reply import REFUSALS, Choice, Reply, decide
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Occurrence, OccurrenceState, Turn
from reminderd.views import wording
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Request
from reminderd.when.plan import Plan


def question(actor: Actor) -> Reply | None:
    """Asks about a time that follows a receipt or a ring, or about a wordy reply to a ring."""
    text, replied_to = actor.message.text, subject.replied_to(actor)
    if actor.message.details.keys() & {"quoted", "attachment", "edited"}:
        return None
    if read_time(text, actor.context):
        waiting = [
            row
            for row, at in subject.rang(actor).items()
            if row.state == OccurrenceState.OPEN and actor.now - at < subject.STILL_THE_SUBJECT
        ]
        ringing = {row.reminder for row in waiting}
        spoken_of = [reminder for reminder in subject.meant_by_it(actor) if reminder not in ringing]
        moving = moves.choices_for(actor, spoken_of, text, named=True)[0]
        choices = [*moving, *(choice for row in waiting for choice in _snoozes(actor, row, text))]
    elif replied_to and replied_to.occurrence and not re.match(r"/?remind", text, re.IGNORECASE):
        choices = _snoozes(actor, replied_to.occurrence, text)
    else:
        return None
    return _ask(actor, [*choices, *requests.as_new(actor)]) if choices else None


def interrupted(actor: Actor, asked: Turn, when: str) -> Reply:
    """Asks whether a time answers the bot's question, or the reminder that has rung since."""
    answer = requests.finish(actor, questions.missing_time(asked), when)
    answers = [Choice(shorten(asked.text, 40), answer.intents)] if answer and answer.intents else []
    snoozes = [choice for row in subject.ringing(actor)[0] for choice in _snoozes(actor, row, when)]
    return _ask(actor, [*answers, *snoozes])


def with_guess(actor: Actor, no_match: NoMatch, plain: Reply) -> Reply:
    """Offers what the phrase would do to the reminder that its words come nearest to."""
    reminder, retry, say = no_match.nearest, no_match.retry, actor.translator.say
    if not (reminder and retry):
        return plain
    try:
        reply = retry(which=str(reminder.id))
        _rehearse(actor, reply.intents if reply else ())  # If it would be refused, it is not worth offering.
    except REFUSALS:
        return plain
    if reply is None or not (reply.intents or reply.choices):
        return reply if reply and reply.is_page else plain
    guess = say("Do you mean “{text}”?", text=shorten(reminder.text, 60))
    choices = [*(reply.choices or [_labelled(actor, reply.intents)]), *plain.choices]
    text = f"{actor.translator.explain(no_match)} {guess}"
    distinct = list({choice.label: choice for choice in choices}.values())
    return replace(plain, text=text, choices=distinct, asks=True, refused=False)


def as_question(actor: Actor, reply: Reply) -> Reply:
    """Offers a change instead of making it."""
    if not reply.intents:
        return reply
    _rehearse(actor, reply.intents)  # A refusal says more than a question with no buttons would.
    question = actor.translator.say("Do you mean this?")
    return Reply(question, choices=[_labelled(actor, reply.intents)], asks=True)


def _rehearse(actor: Actor, intents: Sequence[Intent]) -> None:
    """Raises whatever refusal the intents would meet."""
    with suppress(NotDueYet), rehearsal(actor, intents):
        pass


def _labelled(actor: Actor, intents: Sequence[Intent]) -> Choice:
    """Labels a choice. The button names the day and time that it would touch."""
    translator, intent = actor.translator, intents[0]
    if isinstance(intent, CancelAll):
        return Choice(translator.say("Cancel all reminders"), intents)
    if len(intents) > 1 or not isinstance(intent, ReminderIntent):
        return Choice(
            translator.say("All {n}", n=len(intents)) if intents[1:] else translator.say("Yes"), intents
        )
    at = intent.due.at if isinstance(intent, Complete | Skip | Snooze) else None
    text = wording.label(actor, actor.reminder(intent.reminder_id), at)
    match intent:
        case Complete():
            return Choice(translator.say("Mark done: {text}", text=text), intents)
        case Cancel():
            return Choice(translator.say("Cancel: {text}", text=text), intents)
        case Skip():
            return Choice(translator.say("Skip: {text}", text=text), intents)
        case Snooze(until=new) | Reschedule(plan=Plan(first=new)):
            text = f"{text} → {translator.brief(new, actor.now)}"
    return Choice(translator.say("Yes: {text}", text=text), intents)


def _ask(actor: Actor, choices: list[Choice]) -> Reply:
    return decide(actor, choices, actor.translator.say("Which do you mean?"))


def _snoozes(actor: Actor, rang: Occurrence, text: str) -> list[Choice]:
    reading = read_time(text, actor.context) or read_request(text, actor.context)
    readings = [reading] if isinstance(reading, Request) else reading.choices if reading else ()
    translator, what, choices = actor.translator, shorten(rang.reminder.text, 20), []
    for schedule in (request.schedules[0] for request in readings):
        if not schedule.rule:
            when = translator.brief(schedule.first, actor.now)
            snooze = Snooze(rang.reminder_id, DueTime.of(rang), schedule.first)
            choices.append(Choice(translator.say("Snooze {text}: {when}", text=what, when=when), [snooze]))
    return choices
