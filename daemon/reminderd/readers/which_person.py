"""Finds whose medicine a message is about, in a chat that has dependants."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reminderd.care import linking
from reminderd.core.actor import ANY_DEPENDANT, Actor
from reminderd.dialogue import subject
from reminderd.medicines import cabinet, dependants
from reminderd.readers import which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import Which, is_someone, read_medicine, split_amount
from reminderd.store import medicines

GIVING = r"(?i)\b(?:gave|given?(?! me\b)|giving)\b"
SEVERAL = r"(?i)\b(?:to )?(?:the|my|our|both) (?:kids|children|boys|girls|twins)\b['’]? ?"
# With no name, these are about the user's own medicine if they have one that fits.
FIRST_PERSON = ("mark_dose", "take_and_skip", "take_later", "look_up", "show_next_allowed", "show_record")


def dependants_of(actor: Actor) -> dict[str, Actor]:
    """Returns an actor for each dependant of this chat, or whose medicine is shared with the user."""
    found = {
        reminder.dependant: replace(actor, person=link.person, dependant=reminder.dependant)
        for link in linking.links_as(actor, carer=True)
        for reminder in linking.shared_through(actor, link)
        if reminder.dependant
    }
    own = medicines.dependants(actor.session, actor.chat.id)
    return found | {name: replace(actor, person=None, dependant=name) for name in own}


def named(actor: Actor, frame: Frame) -> tuple[list[Actor], Frame]:
    """Returns the actors of the dependants whom a frame names, and the frame without their names."""
    known, words = dependants_of(actor), frame.which.words
    if is_someone(frame.person) or re.fullmatch(SEVERAL, frame.person):
        return [replace(actor, dependant=ANY_DEPENDANT)] * any(
            not one.person for one in known.values()
        ), frame
    said, found = frame.person or words, list[Actor]()
    for name in sorted(known, key=len, reverse=True):
        if dependants.is_in(said, name):
            said, found = dependants.without(said, name), [*found, known[name]]
    if known and not (found or frame.person) and (said := re.sub(SEVERAL, "", words)) != words:
        found = [replace(actor, dependant=ANY_DEPENDANT)] * is_about_giving(actor)
    if not found or (frame.person and said not in ("", "and")):
        return [], frame
    words = re.sub(r"(?i)^(?:and|both)\b ?| (?:and|both)$", "", said) if found[1:] else said
    words = re.sub(r"(?i)\b(?:her|his|its|their) ", "", words)
    which = frame.which if frame.person else frame.which.without_person(words)
    return found, replace(frame, which=which, person=frame.person or found[0].dependant or "")


def for_text(actor: Actor, text: str) -> tuple[Actor, str]:
    """Returns the actor for whomever a direction names, or else for the user, and its other words."""
    found = cabinet.dependants_in(actor.session, actor.chat, actor.user, text)
    name = found[0].name if found else ""
    return replace(actor, dependant=name), dependants.without(text, name)


def guesses(actor: Actor, frame: Frame) -> Iterator[Actor]:
    """Yields whom a frame that names nobody may be about, the likeliest first."""
    if actor.person or actor.dependant is not None or not medicines.dependants(actor.session, actor.chat.id):
        yield actor
        return
    words, is_giving = frame.which.words, is_about_giving(actor)
    if re.search(r"(?i)\b(?:my|myself)\b", words):
        yield replace(actor, dependant="")
        return
    in_view = {reminder.dependant for reminder in subject.meant_by_it(actor)}
    is_about_a_dose = is_giving or frame.verb in FIRST_PERSON
    is_it = is_about_a_dose and (frame.which.is_them_all or _medicine(actor, frame).is_it)
    if (
        subject.replied_to(actor)
        and len(in_view) == 1
        and all(in_view)
        and not (frame.is_own and not is_giving)
    ):
        yield replace(actor, dependant=in_view.pop())
    if is_giving and (all(in_view) or not is_it):
        yield replace(actor, dependant=ANY_DEPENDANT)
    elif frame.verb in FIRST_PERSON and not is_it:
        yield replace(actor, dependant="")
    yield actor


def is_unsure(actor: Actor, frame: Frame) -> bool:
    """Returns whether a dose that was found by a guess may be the wrong person's."""
    which = _medicine(actor, frame)
    if which.is_it or frame.which.is_them_all or actor.dependant not in (None, ANY_DEPENDANT):
        return False
    whose = {reminder.dependant for reminder in which_reminder.find_dosed(actor, which)}
    is_taken = (
        frame.verb in FIRST_PERSON and not is_about_giving(actor) and (frame.is_own or frame.is_for_the_bot)
    )
    return len(whose) > 1 or (is_taken and any(whose))


def others(actor: Actor, command: str) -> list[str]:
    """Returns, for below the user's own medicines, a line that says how to see each dependant's."""
    found = [] if actor.person or actor.dependant else dependants_of(actor)
    commands = ", ".join(f"{command} {name}" for name in found)
    return [actor.translator.say("For the others: {commands}", commands=commands)] if found else []


def is_about_giving(actor: Actor) -> bool:
    return bool(re.search(GIVING, actor.this_turn.text))


def _medicine(actor: Actor, frame: Frame) -> Which:
    return read_medicine(split_amount(which_reminder.split_time(actor, frame.which)[0].words)[0])
