"""Cancelling a reminder, and changing its text, amount, end, nags or warnings."""

import re
from collections.abc import Callable
from dataclasses import replace

from reminderd.actions.creating import USUAL_NAG, SetReminder
from reminderd.actions.intents import Intent
from reminderd.actions.occurrences import DueTime, Skip
from reminderd.actions.reminders import Cancel, CancelAll, EndAfter, Reword, SetAmount, SetNag, SetWarnings
from reminderd.assistant import subject
from reminderd.assistant.commands import due_times, requests, targets, times
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Choice, Reply, decide, do
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Reminder
from reminderd.views import wording
from reminderd.when.grammar.mentions import split_times_of_day
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule


def apply_to_named(actor: Actor, which: str, verb: Callable[[int], Intent]) -> Reply:
    """Applies an intent to all the reminders that the words plainly mean together, or else to one of them."""
    if together := targets.named_together(actor, which):
        return do(*(verb(reminder.id) for reminder in together))
    return decide(actor, targets.choices(actor, targets.matching(actor, which), verb))


def end(actor: Actor, which: str, day: str) -> Reply:
    actor = targets.on_their_clock(actor, which)
    last_day = times.stretch(actor, day).last_day
    return apply_to_named(actor, which, lambda number: EndAfter(number, last_day))


def reword(actor: Actor, which: str, text: str) -> Reply:
    return apply_to_named(actor, which, lambda number: Reword(number, text))


def offer_rewording(actor: Actor, which: str, text: str) -> Reply | None:
    """Offers to change a text. It asks, since "change the filter to a new one" is as likely a task."""
    if requests.as_new(actor):
        return None
    choices = targets.choices(actor, targets.matching(actor, which), lambda number: Reword(number, text))
    question = actor.translator.say("Change its text to “{text}”?", text=shorten(text, 90))
    return decide(actor, choices, question)


def offer_edit(actor: Actor, how: str, words: str, which: str) -> Reply:
    """Adds words to a reminder's text, or takes them out."""
    choices = []
    for reminder in targets.matching(actor, which):
        without = " ".join(re.sub(re.escape(words), "", reminder.text, flags=re.IGNORECASE).split())
        text = f"{reminder.text}, {words}" if how.casefold() == "add" else without.strip(",")
        choices.append(Choice(f"{wording.label(actor, reminder)} → {text}", [Reword(reminder.id, text)]))
    return decide(actor, choices, actor.translator.say("Change its text?"))


def give_text(actor: Actor, text: str) -> Reply | None:
    """Gives a reminder that has no text the task that is sent after its time."""
    no_text = actor.translator.say("Reminder")
    nameless = [reminder for reminder in subject.meant_by_it(actor) if reminder.text == no_text]
    return do(Reword(nameless[0].id, text)) if nameless and not requests.as_new(actor) else None


def set_amount(actor: Actor, amount: str, which: str = "", day: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    start = times.stretch(actor, day).start if day else actor.now
    return apply_to_named(actor, which, lambda number: SetAmount(number, amount, start))


def cancel(actor: Actor, which: str = "") -> Reply:
    if not targets.PRONOUN.fullmatch(which):
        return apply_to_named(actor, which, Cancel)
    reminder, *others = targets.matching(actor, which)
    nagging = reminder.rule and reminder.nag_seconds and not others and due_times.waiting(actor, reminder)
    if not nagging:
        return apply_to_named(actor, which, Cancel)
    # "Stop", said to a nag, seldom means every dose from now on.
    once = Choice(actor.translator.say("Skip this one"), [Skip(reminder.id, DueTime.of(nagging))])
    return decide(actor, [once, Choice(actor.translator.say("Cancel it for good"), [Cancel(reminder.id)])])


def cancel_at_clock(actor: Actor, which: str) -> Reply:
    """Cancels what rings at a time of day.

    It asks about a series, since "the 8am pills" may be one dose, and the series may have other times.
    """
    times_of_day, choices = split_times_of_day(which)[1], []
    for reminder in targets.matching(actor, which):
        if reminder.rule and times_of_day:
            at = targets.rings_at(actor, reminder, times_of_day)[0]
            label = actor.translator.say("Skip: {text}", text=wording.label(actor, reminder, at))
            for_good = actor.translator.say("Cancel all times: {text}", text=shorten(reminder.text, 28))
            choices += [
                Choice(label, [Skip(reminder.id, DueTime(at))]),
                Choice(for_good, [Cancel(reminder.id)]),
            ]
        else:
            choices.append(cancelling(actor, reminder))
    return decide(actor, choices + requests.as_new(actor))


def get_rid_of(actor: Actor, which: str) -> Reply:
    """Cancels a reminder, and asks first unless the words surely name it.

    Someone who says "turn off the oven" may not be thinking of "clean the oven".
    """
    if targets.PRONOUN.fullmatch(which) or re.search(r"reminder|#|^\d+$", which, re.IGNORECASE):
        return cancel(actor, which)
    found = targets.matching(actor, which)
    if any(targets.keywords(reminder.text) == targets.keywords(which) for reminder in found):
        return cancel(actor, which)
    choices = [cancelling(actor, reminder) for reminder in found]
    cancels = decide(actor, choices, actor.translator.say("Do you mean this one?"))
    return replace(requests.ask_when(actor), text=cancels.text, choices=cancels.choices)


def cancel_all(actor: Actor) -> Reply:
    return do(CancelAll())


def cancelling(actor: Actor, reminder: Reminder) -> Choice:
    return Choice(
        actor.translator.say("Cancel: {text}", text=wording.label(actor, reminder)), [Cancel(reminder.id)]
    )


def nag(actor: Actor, which: str = "", every: str = "") -> Reply:
    interval = times.length(every) if every else USUAL_NAG
    return apply_to_named(actor, which, lambda number: SetNag(number, interval))


def stop_nagging(actor: Actor, which: str = "") -> Reply:
    return apply_to_named(actor, which, lambda number: SetNag(number, None))


def warn(actor: Actor, leads: str, which: str = "") -> Reply:
    lengths = tuple(times.length(lead) for lead in re.split(r",? and |, ?", leads))
    return apply_to_named(actor, which, lambda number: SetWarnings(number, lengths, keeps_others=True))


def stop_warning(actor: Actor, which: str = "") -> Reply:
    return apply_to_named(actor, which, lambda number: SetWarnings(number, ()))


def set_ahead_of(actor: Actor, length: str, which: str, text: str) -> Reply:
    """Sets a reminder some time before another's next time."""
    choices = []
    for reminder in targets.matching(actor, which):
        if reminder.due_at:
            plan = Plan.of(Schedule.checked(reminder.due_at - times.length(length), actor.zone))
            setting = SetReminder(text, plan, origin=subject.origin(actor))
            choices.append(Choice(wording.label(actor, reminder), [setting]))
    if not choices:
        raise NoTask("That reminder has no more times.")
    return decide(actor, choices)
