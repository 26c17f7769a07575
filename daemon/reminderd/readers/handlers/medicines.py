"""Medicines: the list, their names, whose they are, and their limits."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from reminderd.actions.creating import SetAsNeeded
from reminderd.actions.reminders import SetDependant
from reminderd.core import doses, record
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, do, paragraphs
from reminderd.medicines import cabinet, dependants, names
from reminderd.medicines.defining import DropCeiling, MarkAsMedicine, NameMedicine, SetCeiling
from reminderd.readers import which_person, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import SUBJECT, Which, keywords, read_medicine
from reminderd.readers.handlers import requests
from reminderd.readers.handlers.registry import apply, handles
from reminderd.store import medicines as stored
from reminderd.store.tables import Reminder
from reminderd.views import lists, medicine_list, plan_changes, wording
from reminderd.views import medicines as words
from reminderd.when import amounts
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.marks import Need
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Request


@handles("set")
def set_as_needed(actor: Actor, frame: Frame) -> Reply | None:
    """Sets a medicine that is taken as needed, or gives new limits to one. It may be a linked person's."""
    if named := which_person.split_person(
        actor, frame.text, rf"(?:{SUBJECT})(?: (?:takes|can (?:take|have)))?"
    ):
        actor, frame = named[0], replace(frame, text=named[1])
    reply, link = _as_needed(actor, frame), which_reminder.link_of(actor)
    if not (reply and link):
        return reply
    return requests.with_links(actor, reply, [link], None)


def _as_needed(actor: Actor, frame: Frame) -> Reply | None:
    label, say = read_label(frame.when), actor.translator.say
    gap, most, setting = label.gap, label.most, SetAsNeeded(frame.text, label.gap, label.most)
    if label.need is Need.PERHAPS:
        asked = requests.set_or_ask(actor, frame.when)
        fixed = asked.choices or [Choice(say("At fixed times"), asked.intents)] * bool(asked.intents)
        question = say("Is that taken as needed, or at fixed times?")
        return decide(actor, [Choice(say("As needed"), [setting]), *fixed], question)
    theirs, said = which_person.for_text(actor, frame.text)
    is_limit = label.need is Need.ONLY_A_LIMIT
    known = _named_for_limits(theirs if said else actor, said, or_scheduled=is_limit)
    is_bare = is_limit and not amounts.amount_in(said)  # "Calpol max 4 doses a day" may be a child's.
    others = (
        _named_for_limits(actor, said, or_scheduled=True)
        if is_bare and not (known or theirs.dependant)
        else []
    )
    if (known or others) and (gap or most):
        each = one_per_medicine(known or others)
        choices = by_text(each, lambda key: SetCeiling(key, gap, most))
        choices += [Choice(say("For me"), [setting])] if others else []
        return decide(actor, choices)
    if not (known or gap or label.is_dose) and isinstance(read_request(frame.text, actor.context), Request):
        return None  # "Water the plants as needed every Sunday" does have times.
    if is_limit and not label.is_dose:  # "The leaflet says max 8 a day"
        question = say("Is “{text}” a medicine that you take as needed?", text=shorten(frame.text, 60))
        return decide(actor, [Choice(say("Yes"), [setting])], question)
    return do(setting)


@handles("change")
def drop_limit(actor: Actor, frame: Frame) -> Reply | None:
    said = frame.name.casefold()
    found = one_per_medicine(list(filter(doses.is_medicine, find_stocked(actor, frame.which))))
    found = [one for one in found if one.medicine and one.medicine.ceiling] or found
    which: Literal["gap", "most", "both"] = "both"
    if re.search("max|daily|dose limit|24", said):
        which = "most"
    elif re.search(r"gap|time|\d|between", said):
        which = "gap"
    choices = by_text(found, lambda key: DropCeiling(key, which))
    return decide(actor, choices) if choices else None


@handles("set")
def refuse_limit(actor: Actor, frame: Frame) -> Reply:
    raise NoTask("I could not read that limit. Say it like: at most every 6 hours, max 4 doses a day")


@handles("show")
def show_next_allowed(actor: Actor, frame: Frame) -> Reply | None:
    known = _named_for_limits(actor, frame.which.words)
    known = known or [
        one
        for one in _named_for_limits(actor, frame.which.words, or_scheduled=True)
        if one.dependant or (one.medicine and one.medicine.ceiling)
    ]
    blocks = []
    for reminder in known:
        same = stored.reminders_of(actor.session, reminder.medicine) if reminder.medicine else []
        last = stored.last_taken(actor.session, [one.id for one in same if actor.can_see(one)])
        none = f"{reminder.text}\n{actor.translator.say('No dose is logged.')}"
        waiting = record.unanswered(actor.session, reminder) if reminder.dependant else None
        rows = [row for row in (last, waiting) if row]
        blocks.append("\n".join([lists.record(actor, rows) or none, *words.standing(actor, reminder)]))
    return Reply("\n\n".join(blocks), about=known[0].id if len(known) == 1 else None) if known else None


@handles("show")
def show_medicines(actor: Actor, frame: Frame) -> Reply:
    if not frame.which.words:
        found = which_reminder.on_record(actor, doses.is_medicine)
        own, others = which_reminder.one_persons(actor, found), which_person.others(actor, "/meds")
        none = actor.translator.say("You have no record of your own.")
        text = none if others and not own else medicine_list.listing(actor, own).text
        return Reply(paragraphs(text, *others), is_page=True)
    if not (found := which_reminder.find_dosed(actor, frame.which, which_reminder.on_record)):
        raise which_reminder.no_match(frame.which)
    return Reply.page(medicine_list.listing(actor, found))


@handles("show")
def show_changes(actor: Actor, frame: Frame) -> Reply:
    found = which_reminder.find_dosed(actor, frame.which, which_reminder.on_record)
    if not found:
        raise which_reminder.no_match(frame.which)
    return Reply.page(plan_changes.answer(actor, found))


@handles("change")
def mark_as_medicine(actor: Actor, frame: Frame) -> Reply:
    return apply(actor, frame.which, lambda key: MarkAsMedicine(key, frame.how != "not"))


@handles("change")
def set_dependant(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "the calpol is for Leo" or "that is mine". None if the words name no medicine, or nobody."""
    if not (frame.which.words or frame.corrects):
        return None
    among = which_reminder.listed(actor, doses.is_medicine)
    found = which_reminder.find_medicines(actor, frame.which, among)
    if frame.which.is_it:
        found = [one for one in subject.meant_by_it(actor) if one in among]
    named = dependants.named_in(f"it is for {frame.name}", stored.dependants(actor.session, actor.chat.id))
    is_own = frame.name.casefold() in ("me", "mine", "myself")
    if not (found and (is_own or named)):
        return None
    name = "" if is_own else named[0].name
    found = [one for one in found if one.dependant != name] or found
    choices = by_text(found, lambda key: SetDependant(key, name))
    question = actor.translator.say("Is that for someone called {name}?", name=name)
    return decide(actor, choices, None if is_own or named[0].is_sure else question)


@handles("change")
def name_medicine(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "Tylenol is my paracetamol", if the user has the second."""
    among = which_reminder.listed(actor, doses.is_medicine)
    found = one_per_medicine(
        _best_named(frame.which.words, which_reminder.with_name(frame.which.name, among))
    )
    is_a_name = not (read_time(frame.name, actor.context) or read_request(frame.name, actor.context))
    return do(NameMedicine(found[0].id, frame.name)) if is_a_name and len(found) == 1 else None


def by_text(found: Sequence[Reminder], verb: Callable[[int], Intent]) -> list[Choice]:
    """Returns a choice for each reminder. Its label has no time, since the verb is about no one dose."""
    return [Choice(wording.short(reminder), [verb(reminder.id)]) for reminder in found]


def _named_for_limits(actor: Actor, said: str, *, or_scheduled: bool = False) -> list[Reminder]:
    """Returns the as-needed medicines that have all the words, or failing those the scheduled ones."""
    running = which_reminder.listed(actor, doses.is_medicine)
    name = read_medicine(said).name
    found = which_reminder.with_name(name, running) if name else subject.meant_by_it(actor)
    found = _best_named(
        said, [one for one in found if one in running] or (running if actor.dependant and not name else [])
    )
    # A log may have another of the medicine's names.
    same = [one for one in running if any(one.medicine is each.medicine for each in found)]
    logs = list(filter(doses.is_as_needed, found)) or list(filter(doses.is_as_needed, same))
    return logs or (found if or_scheduled else [])


def _best_named(said: str, found: Sequence[Reminder]) -> list[Reminder]:
    """Returns those of the medicine with just this name, if any. "Iron" is then not "iron and zinc"."""
    name = names.name_in(said)
    exact = [one for one in found if one.medicine and name in one.medicine.all_names]
    return exact or list(found)


def find_stocked(actor: Actor, which: Which, *, or_any: bool = True) -> list[Reminder]:
    """Returns the running medicines that are meant. A form alone, such as "capsules", names none."""
    bare = re.sub(rf"(?i)\b{amounts.FORM}\b", "", which.words)
    wanted = which_reminder.like_dose(actor, which, Which(bare))
    running = [one for one in which_reminder.listed(actor, wanted) if one.rule or doses.is_medicine(one)]
    found = which_reminder.find_medicines(actor, which, running)
    if read_medicine(bare).name:
        found = found or which_reminder.find_medicines(actor, Which(names.name_in(bare)), running)
        return _best_named(bare, found)
    spoken_of = [one for one in subject.meant_by_it(actor) if one in running and doses.is_medicine(one)]
    form = read_medicine(which.words).name
    if called_so := [one for one in found if form and form == keywords(cabinet.name_of(one))]:
        return [one for one in spoken_of if one in called_so] or called_so
    partly = [one for one in found if form and form <= keywords(amounts.AMOUNT.sub("", one.text))]
    others = found if or_any or which.words else []
    return [one for one in spoken_of if one in partly] or [*spoken_of, *partly] or others


def one_per_medicine(found: Sequence[Reminder]) -> list[Reminder]:
    """Returns one reminder for each medicine. A chore stands for itself."""
    return list({reminder.medicine or reminder: reminder for reminder in found}.values())
