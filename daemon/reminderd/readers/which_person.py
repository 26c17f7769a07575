"""Finds whose reminders a message is about: those of someone whom the user looks after, or a dependant's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from reminderd.care import linking
from reminderd.core.actor import ANY_DEPENDANT, LARGEST_ID, Actor
from reminderd.dialogue import subject
from reminderd.medicines import cabinet, dependants
from reminderd.readers import which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import Which, is_someone, read_medicine, split_amount
from reminderd.store import medicines, reminders
from reminderd.store.tables import Link

ANYONE = (
    r"(?:m[uoa]m(?:my)?|mother|dad(?:dy)?|father|gran(?:ny|dma|dpa|d?dad|dmother|dfather)?|nana?|"
    r"wife|husband|s?he|they|her|him|everyone)?"
)

GIVING = r"(?i)\b(?:gave|given?(?! me\b)|giving)\b"
SEVERAL = r"(?i)\b(?:to )?(?:the|my|our|both) (?:kids|children|boys|girls|twins)\b['’]? ?"
# With no name, these are about the user's own medicine if they have one that fits.
FIRST_PERSON = ("mark_dose", "take_and_skip", "take_later", "look_up", "show_next_allowed", "show_record")


def for_person(actor: Actor, name: str) -> Actor | None:
    """Returns the actor for someone whom the user looks after. "She" is whoever was just spoken of."""
    if is_someone(name):
        return for_owner(actor, Which())
    links = linking.named(actor, re.sub("['’]s$", "", name), carer=True)
    return replace(actor, person=links[0].person) if links else None


def links_called(actor: Actor, name: str) -> list[Link]:
    """Returns the link with someone whom the user looks after. "Mum", if no dependant, fits any of them."""
    name = re.sub("(?i)^my |['’]s$", "", name)
    found = linking.named(actor, name, carer=True) or linking.named(actor, name.removesuffix("s"), carer=True)
    if found or not re.fullmatch(ANYONE, name, re.IGNORECASE):
        return found
    is_dependant = name.casefold() in map(str.casefold, medicines.dependants(actor.session, actor.chat.id))
    return [] if is_dependant else linking.links_as(actor, carer=True)


def for_owner(actor: Actor, which: Which) -> Actor | None:
    """Returns the actor for the person whom the user looks after, if "it" or the numbers are theirs."""
    last = subject.in_view(actor) if which.on_any_day().is_it else None
    is_list = which.number is None and re.match(r"#?\d", which.words)
    ids = [last.reminder_id] if last else [part.number for part in (is_list and which.each()) or [which]]
    found = [reminders.get(actor.session, key) if key and key <= LARGEST_ID else None for key in ids]
    owners = {reminder.user if reminder and actor.share_of(reminder) else None for reminder in found}
    return replace(actor, person=owner) if len(owners) == 1 and (owner := owners.pop()) else None


def split_owner(actor: Actor, which: Which, way: str) -> tuple[Actor, Which] | None:
    """Takes a person's name out of "Ada's drops". But "Ada's birthday" may be the user's own reminder."""
    if not (named := which.words and split_person(actor, which.words, way)):
        return None
    theirs, rest = named[0], which.without_person(named[1])
    is_a_name = partial(which_reminder.is_a_name, among=which_reminder.on_record)
    is_own = rest.name and is_a_name(actor, which.name) and not is_a_name(theirs, rest.name)
    return None if is_own else (theirs, rest)


def split_person(actor: Actor, words: str, way: str) -> tuple[Actor, str] | None:
    """Takes out the name of someone whom the user looks after. `way` is a pattern with NAME in it."""
    for link in linking.links_as(actor, carer=True):
        name = linking.other_of(actor, link)
        names = "|".join(map(re.escape, [name, *name.split()[:1]]))
        pattern = way.replace("NAME", rf"(?<!\w)@?(?:{names})(?!(?!s\b)\w)")
        if found := re.search(pattern, words, re.IGNORECASE):
            rest = f"{words[: found.start()]} {words[found.end() :]}"
            return replace(actor, person=link.person), " ".join(rest.split()).lstrip(",: ")
    return None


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


def dependants_named(actor: Actor, frame: Frame) -> tuple[list[Actor], Frame]:
    """Returns the actors of the dependants whom a frame names, and the frame without their names."""
    known, words = dependants_of(actor), frame.which.words
    if is_someone(frame.person) or re.fullmatch(SEVERAL, frame.person):
        has_own = any(not one.person for one in known.values())
        return [replace(actor, dependant=ANY_DEPENDANT)] if has_own else [], frame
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
    is_of_one_dependant = len(in_view) == 1 and all(in_view)
    if subject.replied_to(actor) and is_of_one_dependant and (is_giving or not frame.is_own):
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
