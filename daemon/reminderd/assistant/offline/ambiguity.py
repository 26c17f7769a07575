"""Messages that may be a new reminder, or about one that exists. Each gets a question."""

import re
from dataclasses import replace
from functools import partial

from reminderd.actions import occurrences
from reminderd.actions.undo import Offer
from reminderd.assistant.offline import changes, requests, targets
from reminderd.assistant.offline.targets import NoMatch
from reminderd.assistant.reply import REFUSALS, Choice, Reply, decide
from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Occurrence, OccurrenceState, Turn
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Request


def question(actor: Actor) -> Reply | None:
    """About a time that follows a receipt or a ring, or a wordy reply to a ring."""
    text, replied_to = actor.message.text, targets.replied_to(actor)
    if actor.message.details.keys() & {"quoted", "attachment", "edited"}:
        return None
    if read_time(text, actor.context):
        lately = [
            each for each, at in targets.rang(actor).items() if actor.now - at < targets.STILL_THE_SUBJECT
        ]
        waiting = [each for each in lately if each.state == OccurrenceState.OPEN]
        spoken_of = [each for each in targets.subject(actor) if each not in (it.reminder for it in waiting)]
        moves = changes.moves(actor, spoken_of, text, named=True)[0]
        choices = [*moves, *(choice for each in waiting for choice in _snoozes(actor, each, text))]
    elif replied_to and replied_to.occurrence and not re.match(r"/?remind", text, re.IGNORECASE):
        choices = _snoozes(actor, replied_to.occurrence, text)
    else:
        return None
    return _ask(actor, [*choices, *requests.as_new(actor)]) if choices else None


def interrupted(actor: Actor, asked: Turn, when: str) -> Reply:
    """A reminder rang between the bot's question and this time, which could answer either."""
    answer = Choice(shorten(asked.text, 40), partial(requests.finish, actor, asked.draft or {}, when))
    snoozes = [choice for each in targets.ringing(actor)[0] for choice in _snoozes(actor, each, when)]
    return _ask(actor, [answer, *snoozes])


def with_guess(actor: Actor, no_match: NoMatch, plain: Reply) -> Reply:
    """Offer what the phrase would do to the reminder that its words come nearest to."""
    reminder, retry, replies, translator = no_match.nearest, no_match.retry, [], actor.translator
    if not (reminder and retry):
        return plain
    try:
        changed = replay.rehearse(actor, lambda: replies.append(retry(which=str(reminder.id))))
    except REFUSALS:
        return plain
    if (reply := replies[0]) is None or not (changed or reply.offers):
        return reply if reply and reply.is_page else plain
    text = shorten(reminder.text, 60)
    fields = {name: value for each in changed for name, value in (each.after or {}).items()}
    label = (
        translator.say("Mark done: {text}", text=text)
        if fields.get("state") == OccurrenceState.DONE
        else translator.say("Yes")
    )
    label = translator.say("Cancel: {text}", text=text) if fields.get("cancelled_at") else label
    guess = translator.say("Do you mean “{text}”?", text=text)
    offers = [Offer(label, changed, by_word=True)] if changed else reply.offers
    return replace(plain, text=f"{translator.explain(no_match)} {guess}", offers=offers, asks=True)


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
            partial(occurrences.snooze, actor, rang, at.first),
        )
        for each in readings
        if not (at := each.schedules[0]).rule
    ]
