"""Answers to one time of a reminder: done, snooze, and a hold on everything that would ring."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

from reminderd.actions import occurrences
from reminderd.actions.occurrences import Complete, DueTime, Skip, Snooze
from reminderd.actions.preferences import HoldReminders
from reminderd.actions.reminders import Reschedule
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.dialogue import questions, subject
from reminderd.dialogue.questions import as_question
from reminderd.dialogue.reply import MOST_CHOICES, Choice, NoTask, Reply, decide, do
from reminderd.readers import which_dose, which_reminder, which_round
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import requests, times
from reminderd.readers.handlers.registry import handles
from reminderd.readers.which_dose import OneTime
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_time
from reminderd.when.grammar.results import Request
from reminderd.when.plan import Plan

USUAL_SNOOZE = timedelta(minutes=10)
TOMORROW = "tomorrow"  # As a snooze it keeps the clock time, unlike the grammar's word.


@handles("done")
def done(actor: Actor, frame: Frame) -> Reply:
    """Marks a time done. After "already" it may be one that has yet to ring."""
    which, replied_to = frame.which, subject.replied_to(actor)
    if together := which_round.together(actor, which):
        taken = [one for one in together if doses.is_medicine(one.reminder)]
        if not (meant := taken if frame.how == "taken" and which.is_them_all else together):
            return choose(actor, together, Complete, actor.translator.say("Which do you mean?"))
        marks = [Complete(one.reminder.id, one.due, "named" if one.has_rung else "perhaps") for one in meant]
        return do(*marks)
    is_about_a_ring = which.is_it and (subject.just_rang(actor) or (replied_to and replied_to.occurrence))
    is_early = frame.is_early and not is_about_a_ring
    found, question = (which_dose.nearest if is_early else which_dose.meant)(actor, which, ticking=True)
    if which.is_it and not replied_to and _may_be_a_dose(actor, found):
        skipped = [
            OneTime.of(row) for row in subject.just_answered(actor) if doses.mark_of(row) is Mark.SKIPPED
        ]
        found, question = skipped or found, actor.translator.say("Which do you mean?")
    if which.is_next or question or len(found) > 1:
        return choose(actor, found, Complete, question)
    is_early = is_early or bool(subject.warned_of(actor))
    # The verb itself asks about a time that has not rung.
    reply = do(Complete(found[0].reminder.id, found[0].due, "early" if is_early else "perhaps"))
    return as_question(actor, reply) if which.day or which.has_clock else reply


@handles("snooze")
def snooze(actor: Actor, frame: Frame) -> Reply:
    which, when = frame.which, f"{frame.amount} min" if frame.amount else frame.when
    may_mean_rings = which.is_them_all and which.words.casefold() != "everything"
    if which.is_everything and not (may_mean_rings and subject.rang_together(actor)):
        return hold(actor, Frame(when=when))
    when = when or "10 min"
    if which.is_it and (warned_of := subject.warned_of(actor)):
        return again_or_move(actor, warned_of, when)
    if together := which_round.together(actor, which):
        return put_off_all(actor, together, when)
    found, question = which_dose.meant(actor, which)
    if rung := [one for one in found if one.has_rung]:
        found = rung
    else:
        question = actor.translator.say("That one has not rung yet. Move it?")
    if when.casefold() == TOMORROW:
        return choose(actor, found, lambda number, due: _until_tomorrow(actor, number, due), question)
    return put_off(actor, found, when, question)


@handles("snooze")
def take_later(actor: Actor, frame: Frame) -> Reply | None:
    """Moves the dose of "forgot it, I'll take it tomorrow". Gives None unless a medicine is meant."""
    found = which_reminder.find_dosed(actor, frame.which)
    if not any(doses.is_medicine(reminder) and reminder.due_at for reminder in found):
        return None
    if frame.which.is_it and not subject.rang(actor):
        return None
    return snooze(actor, frame)


@handles("snooze")
def hold(actor: Actor, frame: Frame) -> Reply:
    actor = replace(actor, person=None)  # A hold is the user's own.
    if frame.when:
        return times.choose(actor, frame.when, lambda until: [HoldReminders(until)])
    if not frame.day:
        question = actor.translator.say("Until when should I hold all reminders?")
        return Reply(question, questions.time_buttons(actor), missing_time={"hold": True}, asks=True)
    if (period := times.period(actor, frame.day)).start > actor.now:
        raise Refusal(
            "A hold starts at once, like: hold everything until 3. For later days: skip everything on Friday"
        )
    return do(HoldReminders(period.resumes))


@handles("snooze")
def silence(actor: Actor, frame: Frame) -> Reply:
    """Asks what is to become of a ring, since "be quiet" does not say that the dose was taken."""
    actor = replace(actor, person=None)  # What has rung here is the user's own.
    if frame.which.is_named and not frame.which.is_it:
        raise which_reminder.no_match(frame.which)
    if not (rang := which_dose.still_ringing(actor)):
        raise NoTask("No reminder is waiting for an answer.")
    say, later = actor.translator.say, actor.now + USUAL_SNOOZE
    text = actor.translator.join([one.label(actor) for one in rang[:3]])
    snoozing = say("Snooze {text}: {when}", text=text, when=actor.translator.brief(later, actor.now))
    choices = [
        Choice(say("Mark done: {text}", text=text), [Complete(one.reminder.id, one.due) for one in rang]),
        Choice(say("Skip: {text}", text=text), [Skip(one.reminder.id, one.due) for one in rang]),
        Choice(snoozing, [Snooze(one.reminder.id, one.due, later) for one in rang]),
    ]
    return decide(actor, choices)


@handles("change")
def settle_overdue(actor: Actor, frame: Frame, rang_by: float = float("inf")) -> Reply:
    """Moves all that rang and were never marked done or, with no time, clears them."""
    rows = [row for row in occurrences.overdue_one_offs(actor) if row.due_at.timestamp() <= rang_by]
    if not rows:
        raise Refusal("Nothing is overdue.")
    if frame.when:
        return put_off_all(actor, [OneTime.of(row) for row in rows], frame.when)
    return do(*(Skip(row.reminder_id, DueTime.of(row)) for row in rows))


def put_off(
    actor: Actor, found: list[OneTime], when: str, question: str | None = None, keep: datetime | None = None
) -> Reply:
    """Gives one of some times a new time, and asks which unless that is certain."""
    if when.isdecimal() and not keep:  # "10" may be minutes, or o'clock.
        ways = [f"{when} min", *([when] if read_time(when, actor.context) else [])]
        readings, doubt = [request for way in ways for request in times.readings(actor, way)[0]], None
    else:
        readings, doubt = times.readings(actor, when, keep)
    choices = [_putting_off(actor, one, request, len(found) > 1) for one in found for request in readings]
    return decide(actor, _with_all(actor, found, choices), doubt or question)


def put_off_all(actor: Actor, found: list[OneTime], when: str) -> Reply:
    if when.casefold() == TOMORROW:
        return do(*(_until_tomorrow(actor, one.reminder.id, one.due) for one in found))
    return times.choose(actor, when, lambda at: [Snooze(one.reminder.id, one.due, at) for one in found])


def again_or_move(actor: Actor, reminder: Reminder, when: str) -> Reply:
    """Asks whether to remind again or to move, since putting off a warning does not move the flight."""
    choices, say = [], actor.translator.say
    for request in times.readings(actor, when)[0]:
        at = times.describe(actor, request)
        again = requests.intents(request, reminder.text, subject.origin(actor))
        choices.append(Choice(say("Also remind me: {when}", when=at), again))
        if reminder.due_at:
            move = Snooze(reminder.id, occurrences.coming(actor, reminder), request.first)
            choices.append(Choice(say("Move it to {when}", when=at), [move]))
    return decide(actor, choices, say("Which do you mean?"))


def choose(
    actor: Actor, found: list[OneTime], verb: Callable[[int, DueTime], Intent], question: str | None
) -> Reply:
    """Applies a verb to the only time that was found, or else asks which."""
    choices = [Choice(one.label(actor), [verb(one.reminder.id, one.due)]) for one in found]
    return decide(actor, _with_all(actor, found, choices), question)


def _may_be_a_dose(actor: Actor, found: list[OneTime]) -> bool:
    """Returns whether "took them" has found only chores, while a medicine has rung too."""
    if any(doses.is_medicine(one.reminder) or "take" in one.reminder.text.casefold() for one in found):
        return False
    is_taken = re.search(r"(?i)\b(?:took|taken)\b", actor.this_turn.text)
    return bool(is_taken) and any(doses.is_medicine(row.reminder) for row in subject.rang(actor))


def _with_all(actor: Actor, found: list[OneTime], choices: list[Choice]) -> list[Choice]:
    """Adds the choice "All", if there is one choice for each of several reminders that have rung."""
    is_one_each = len({one.reminder for one in found}) == len(found) == len(choices) > 1
    if is_one_each and all(one.has_rung for one in found):
        intents = [intent for choice in choices for intent in choice.intents]
        choices.insert(MOST_CHOICES - 1, Choice(actor.translator.say("All {n}", n=len(found)), intents))
    return choices


def _until_tomorrow(actor: Actor, reminder_id: int, due: DueTime) -> Snooze:
    return Snooze(reminder_id, due, occurrences.tomorrow(actor, due.at))


def _putting_off(actor: Actor, one: OneTime, request: Request, named: bool) -> Choice:
    when, schedule = times.describe(actor, request), request.schedules[0]
    snoozed = Snooze(one.reminder.id, one.due, schedule.first)
    intent = Reschedule(one.reminder.id, Plan.of(schedule)) if schedule.rule else snoozed
    return Choice(f"{one.label(actor)} → {when}" if named else when, [intent])
