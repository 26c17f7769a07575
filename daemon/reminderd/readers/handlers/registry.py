"""Gives each frame to the handler that has its verb's name.

A handler returns None if the frame makes no sense after all, and raises NoMatch if it names nothing.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from reminderd.care import linking
from reminderd.core.actor import ANY_DEPENDANT, Actor
from reminderd.core.intents import Intent
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Choice, NoMatch, NoTask, Purpose, Reply, decide, do, paragraphs
from reminderd.readers import which_person, which_reminder
from reminderd.readers.english.frames import Frame, Section, frames
from reminderd.readers.english.references import OWNER, SUBJECT, Which, is_someone

Handler = Callable[[Actor, Frame], Reply | None]
H = TypeVar("H", bound=Handler)

RELATIVES = rf"(?i)\b(?:my )?({which_person.ANYONE})['’]s\b ?"
HANDLERS: dict[str, Handler] = {}
PURPOSES: dict[str, Purpose] = {}


def handles(purpose: Purpose) -> Callable[[H], H]:
    """Makes a function the handler of the verb with its name. `purpose` says what kind of verb that is."""

    def register(handler: H) -> H:
        assert handler.__name__ not in HANDLERS
        HANDLERS[handler.__name__], PURPOSES[handler.__name__] = handler, purpose
        return handler

    return register


def handle(actor: Actor, frame: Frame) -> Reply | None:
    """Runs a frame's handler, on the clock of whoever's reminders it is about.

    None if the frame names a person whom the user does not look after.
    """
    purpose, which = PURPOSES[frame.verb], frame.which
    theirs = which_person.for_person(actor, frame.person) if frame.person else None
    if not theirs and (frame.person or which.words):
        dependants, without_names = which_person.dependants_named(actor, frame)
        if dependants:
            return _for_each(dependants, without_names)
    way = SUBJECT if purpose == "show" or frame.warn_left else OWNER
    if theirs:
        actor = theirs
    elif reply := _for_relative(actor, frame):
        return reply
    elif frame.person:
        return _given_by_another(actor, frame)
    elif named := which_person.split_owner(actor, which, way):
        actor, which = named
    elif not frame.is_own and (which.words or purpose in ("change", "cancel", "snooze", "done")):
        actor = which_person.for_owner(actor, which) or actor
    frame = replace(frame, which=which)
    *likelier, last = which_person.guesses(actor, frame)
    for guess in likelier:
        with suppress(NoMatch):
            if reply := _run(guess, frame, is_guess=True):
                return reply
    return _run(last, frame, is_guess=bool(likelier))


def _run(actor: Actor, frame: Frame, is_guess: bool = False) -> Reply | None:
    reply = HANDLERS[frame.verb](actor, replace(frame, which=which_reminder.prefer_name(actor, frame.which)))
    if reply and reply.intents and not reply.is_page and is_guess and which_person.is_unsure(actor, frame):
        reply = questions.as_question(actor, reply)
    return reply and replace(reply, purpose=PURPOSES[frame.verb])


def _for_relative(actor: Actor, frame: Frame) -> Reply | None:
    """Reads "Mum" as someone whom the user looks after. That is a guess, so a change waits for a press."""
    owner = re.search(RELATIVES, frame.which.words)
    if not (name := frame.person or (owner and owner[1])) or is_someone(name):
        return None
    if owner and which_reminder.is_a_name(actor, frame.which.name):  # "Mum's birthday"
        return None
    which = frame.which.without_person(frame.which.words.replace(owner[0], "")) if owner else frame.which
    replies = {}
    for link in which_person.links_called(actor, name):
        with suppress(NoMatch):
            if reply := _run(replace(actor, person=link.person), replace(frame, which=which)):
                replies[linking.other_of(actor, link)] = reply
    if choices := [
        Choice(who, one.intents) for who, one in replies.items() if one.intents and not one.is_page
    ]:
        question = actor.translator.say("Who is {name}? For someone new: /care", name=name)
        return replace(decide(actor, choices, question), purpose=PURPOSES[frame.verb])
    return next(iter(replies.values())) if len(replies) == 1 else None


def _given_by_another(actor: Actor, frame: Frame) -> Reply | None:
    """Offers to record "Gran gave Emma her calpol". The first word is not known to be anyone's name."""
    if frame.verb != "mark_dose" or frame.how != "given" or not which_person.is_about_giving(actor):
        return None
    actors, frame = which_person.dependants_named(actor, replace(frame, person=""))
    reply = _for_each(actors, frame) if actors else None
    return reply and replace(questions.as_question(actor, reply), purpose=reply.purpose)


def _for_each(actors: Sequence[Actor], frame: Frame) -> Reply | None:
    """Runs a frame for each dependant whom it names, as in "gave Tom and Amy their vitamins"."""
    replies = [_run(actor, frame, is_guess=actor.dependant == ANY_DEPENDANT) for actor in actors]
    if not (replies[1:] and any(replies)):
        return replies[0]
    if len(plain := [reply for reply in replies if reply and not reply.asks]) < len(replies):
        raise NoTask("I could not do that for all of them, and changed nothing. Please name one at a time.")
    intents = [intent for reply in plain for intent in reply.intents]
    return replace(plain[0], text=paragraphs(*(reply.text for reply in plain)), intents=intents, about=None)


def first_reply(actor: Actor, text: str, table: Sequence[Section]) -> Reply | None:
    """Returns the reply to the first frame that has one. Any complaint is raised."""
    return next(filter(None, (handle(actor, frame) for frame in frames(text, actor.context, table))), None)


def apply(actor: Actor, which: Which, verb: Callable[[int], Intent]) -> Reply:
    """Applies a verb to all the reminders that are plainly meant together, or else to one that is meant."""
    if together := which_reminder.find_together(actor, which):
        return do(*(verb(reminder.id) for reminder in together))
    return decide(actor, questions.for_each(actor, which_reminder.find(actor, which), verb))
