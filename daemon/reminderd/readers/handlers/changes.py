"""Cancelling a reminder, and changing its text, amount, end, nags or warnings."""

import re
from dataclasses import replace

from reminderd.actions.creating import USUAL_NAG, SetReminder
from reminderd.actions.occurrences import DueTime, Skip
from reminderd.actions.reminders import Cancel, CancelAll, EndAfter, Reword, SetAmount, SetNag, SetWarnings
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.questions import as_question, for_each, labelled
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, do
from reminderd.readers import which_dose
from reminderd.readers.english.frames import Fallback, Frame
from reminderd.readers.english.references import Which, keywords
from reminderd.readers.handlers import answers, pauses, requests, times
from reminderd.readers.handlers.registry import apply, handles
from reminderd.readers.which_reminder import find, rings_at
from reminderd.views import wording
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule


@handles("cancel")
def cancel(actor: Actor, frame: Frame) -> Reply | None:
    """Cancels what is named or, with a day, calls off its times then. It asks if the words are vague."""
    which, day = frame.which.on_any_day(), frame.which.day
    if which.is_overdue:
        return answers.settle_overdue(actor, Frame())
    if day:
        reply = pauses.call_off(actor, which, day)
    elif frame.how == "if_dated":
        return None
    elif which.is_everything:
        reply = do(CancelAll())
    elif which.has_clock:
        reply = _cancel_at_clock(actor, which)
    elif frame.fallback is Fallback.SET and frame.how != "surely" and which.name:
        reply = _get_rid_of(actor, which)
    else:
        reply = _cancel(actor, which)
    return as_question(actor, reply) if frame.which.is_vague else reply


@handles("cancel")
def dismiss(actor: Actor, frame: Frame) -> Reply | None:
    """Cancels, but asks after a ring, when "turn off the alarm" is no wish to be rid of every later dose."""
    is_named = frame.which.is_named and not frame.which.is_it
    if subject.just_rang(actor) and not (is_named or frame.which.day):
        return answers.silence(actor, frame)
    reply = cancel(actor, frame)
    return as_question(actor, reply) if reply and not is_named else reply


@handles("cancel")
def end_after(actor: Actor, frame: Frame) -> Reply:
    last_day = times.period(actor, frame.day).last_day
    return apply(actor, frame.which, lambda number: EndAfter(number, last_day))


@handles("change")
def reword(actor: Actor, frame: Frame) -> Reply:
    if not frame.text:
        raise NoTask("Give the new text too, like: rename the dentist to check-up")
    return apply(actor, frame.which, lambda number: Reword(number, frame.text))


@handles("change")
def offer_rewording(actor: Actor, frame: Frame) -> Reply | None:
    """Offers to change a text. It asks, since "change the filter to a new one" is as likely a task."""
    if requests.as_new(actor):
        return None
    choices = for_each(actor, find(actor, frame.which), lambda number: Reword(number, frame.text))
    question = actor.translator.say("Change its text to “{text}”?", text=shorten(frame.text, 90))
    return decide(actor, choices, question)


@handles("change")
def edit_text(actor: Actor, frame: Frame) -> Reply:
    """Adds words to a reminder's text, or takes them out."""
    choices = []
    for reminder in find(actor, frame.which):
        without = " ".join(re.sub(re.escape(frame.text), "", reminder.text, flags=re.IGNORECASE).split())
        text = f"{reminder.text}, {frame.text}" if frame.how == "add" else without.strip(",")
        choices.append(Choice(f"{wording.label(actor, reminder)} → {text}", [Reword(reminder.id, text)]))
    return decide(actor, choices, actor.translator.say("Change its text?"))


@handles("change")
def give_text(actor: Actor, frame: Frame) -> Reply | None:
    """Gives a reminder that has no text the task that is sent after its time."""
    nameless = [one for one in subject.meant_by_it(actor) if one.text == actor.translator.say("Reminder")]
    return do(Reword(nameless[0].id, frame.text)) if nameless and not requests.as_new(actor) else None


@handles("change")
def set_amount(actor: Actor, frame: Frame) -> Reply:
    start = times.period(actor, frame.day).start if frame.day else actor.now
    return apply(actor, frame.which, lambda number: SetAmount(number, frame.amount, start))


@handles("change")
def nag(actor: Actor, frame: Frame) -> Reply:
    every = None if frame.how == "off" else times.length(frame.length) if frame.length else USUAL_NAG
    return apply(actor, frame.which, lambda number: SetNag(number, every))


@handles("change")
def warn(actor: Actor, frame: Frame) -> Reply:
    """Adds warnings to those that a reminder has or, with no length, ends them all."""
    leads = tuple(times.length(lead) for lead in re.split(r",? and |, ?", frame.length) if lead)
    return apply(actor, frame.which, lambda number: SetWarnings(number, leads, keeps_others=bool(leads)))


@handles("change")
def set_ahead_of(actor: Actor, frame: Frame) -> Reply:
    """Sets a reminder some time before another's next time."""
    choices = []
    for reminder in find(actor, frame.which):
        if reminder.due_at:
            plan = Plan.of(Schedule.checked(reminder.due_at - times.length(frame.length), actor.zone))
            setting = SetReminder(frame.text, plan, origin=subject.origin(actor))
            choices.append(Choice(wording.label(actor, reminder), [setting]))
    if not choices:
        raise NoTask("That reminder has no more times.")
    return decide(actor, choices)


def _cancel(actor: Actor, which: Which) -> Reply:
    """Cancels for good. But "stop", said to a nag, seldom means every dose from now on."""
    found, say = find(actor, which) if which.is_it else [], actor.translator.say
    is_nagged = len(found) == 1 and found[0].rule and found[0].nag_seconds
    if not (rang := is_nagged and which_dose.waiting(actor, found[0])):
        return apply(actor, which, Cancel)
    once = Choice(say("Skip this one"), [Skip(rang.reminder_id, DueTime.of(rang))])
    return decide(actor, [once, Choice(say("Cancel it for good"), [Cancel(rang.reminder_id)])])


def _cancel_at_clock(actor: Actor, which: Which) -> Reply:
    """Cancels what rings at a time of day. It asks about a series, since "the 8am pills" may be one dose."""
    choices = []
    for reminder in find(actor, which):
        if reminder.rule and which.times:
            once = Skip(reminder.id, DueTime(rings_at(actor, reminder, which.times)[0]))
            for_good = actor.translator.say("Cancel all times: {text}", text=shorten(reminder.text, 28))
            choices += [labelled(actor, [once]), Choice(for_good, [Cancel(reminder.id)])]
        else:
            choices.append(labelled(actor, [Cancel(reminder.id)]))
    return decide(actor, choices + requests.as_new(actor))


def _get_rid_of(actor: Actor, which: Which) -> Reply:
    """Asks first unless the words are a reminder's own: "turn off the oven" is not "clean the oven"."""
    found = find(actor, which)
    if any(keywords(reminder.text) == keywords(which.words) for reminder in found):
        return _cancel(actor, which)
    choices = [labelled(actor, [Cancel(reminder.id)]) for reminder in found]
    cancels = decide(actor, choices, actor.translator.say("Do you mean this one?"))
    return replace(requests.ask_when(actor), text=cancels.text, choices=cancels.choices)
