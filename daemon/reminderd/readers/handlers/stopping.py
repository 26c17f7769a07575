"""Stopping a reminder for good, for a while or for one time, and taking that back."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time

from reminderd.actions import reminders
from reminderd.actions.occurrences import DueTime, Skip
from reminderd.actions.pauses import MakeUp, Pause, Resume, SkipRange, Unskip
from reminderd.actions.preferences import HoldReminders
from reminderd.actions.reminders import Cancel, CancelAll, EndAfter
from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.dialogue import subject
from reminderd.dialogue.questions import as_question, for_each, labelled
from reminderd.dialogue.reply import MOST_CHOICES, Choice, NoTask, Reply, decide, do
from reminderd.readers import which_dose, which_reminder, which_round
from reminderd.readers.english.frames import Fallback, Frame
from reminderd.readers.english.references import Which, keywords
from reminderd.readers.handlers import answers, requests, stays, times
from reminderd.readers.handlers.registry import apply, handles
from reminderd.readers.handlers.times import Period
from reminderd.readers.which_reminder import find, rings_at
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.views import wording
from reminderd.when.grammar.results import Context


@handles("cancel")
def cancel(actor: Actor, frame: Frame) -> Reply | None:
    """Cancels what is named or, with a day, calls off its times then. It asks if the words are vague."""
    which, day = frame.which.on_any_day(), frame.which.day
    if which.is_overdue:
        return answers.settle_overdue(actor, Frame())
    if day:
        reply = _call_off(actor, which, day)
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
    """Cancels a reminder. After a ring it asks, since "turn off the alarm" may mean only that ring."""
    is_named = frame.which.is_named and not frame.which.is_it
    if subject.just_rang(actor) and not (is_named or frame.which.day):
        return answers.silence(actor, frame)
    reply = cancel(actor, frame)
    return as_question(actor, reply) if reply and not is_named else reply


@handles("cancel")
def offer_stopping(actor: Actor, frame: Frame) -> Reply | None:
    """Answers "I stopped the bupropion", which may be for good or for a while."""
    say, found = actor.translator.say, list(filter(doses.is_medicine, find(actor, frame.which)))
    if not found or len({one.medicine_id for one in found}) > 1:
        return None
    choices = [Choice(say("Cancel it for good"), [Cancel(one.id) for one in found])]
    if pauses := [Pause(one.id) for one in found if one.rule and not one.is_paused]:
        choices.append(Choice(say("Pause"), pauses))
    return decide(actor, choices, "\n".join([*map(wording.title, found), say("Which do you mean?")]))


@handles("cancel")
def end_after(actor: Actor, frame: Frame) -> Reply:
    last_day = times.period(actor, frame.day).last_day
    return apply(actor, frame.which, lambda number: EndAfter(number, last_day))


@handles("cancel")
def skip(actor: Actor, frame: Frame) -> Reply:
    which, day = frame.which.on_any_day(), frame.day or frame.which.day
    if which.is_overdue:
        return answers.settle_overdue(actor, Frame())
    if day:
        return _ask_about_one_offs(actor, _skip_days(actor, which, times.period(actor, day)))
    if together := which_round.together(actor, which):
        return do(*(Skip(one.reminder.id, one.due) for one in together))
    found, question = which_dose.meant(actor, which)
    return answers.choose(actor, found, Skip, question)


@handles("change")
def pause(actor: Actor, frame: Frame) -> Reply | None:
    """Pauses a reminder, or holds them all. A pause of a single day is a skip."""
    which, day = frame.which.on_any_day(), frame.day or frame.which.day
    period = times.period(actor, day) if day else None
    if frame.how == "if_later" and (not period or period.starts_now):
        return None
    if which.is_everything:
        return answers.hold(actor, replace(frame, day=day))
    if _are_all_medicines(actor, which):
        return _pause_medicines(actor, frame.when, period)
    if period and period.first_day == period.last_day and not period.starts_now:
        return _call_off(actor, which, day)
    if period and not frame.when:
        return _pause_over(actor, which, period)
    if not frame.when:
        return apply(actor, which, Pause)
    found = find(actor, which)
    readings, question = times.readings(actor, frame.when, context=_at_midnight(actor))
    choices = [
        Choice(f"{wording.short(one, 28)} → {times.describe(actor, until)}", [Pause(one.id, until.first)])
        for one in found
        for until in readings
    ]
    return decide(actor, choices, question)


@handles("change")
def resume(actor: Actor, frame: Frame) -> Reply | None:
    """Ends a pause, now or later. For everything, it ends a hold too."""
    if frame.how == "hold" and (frame.which.is_everything or not frame.which.words):
        return do(HoldReminders(None))
    if frame.which.is_everything and not frame.when:
        own = [one for one in reminders.own(actor) if _will_pause(actor, one)]
        intents: list[Intent] = [Resume(one.id) for one in own if not timing.is_in_stay(one)]
        rest = stays.review(actor) if len(intents) < len(own) else Reply()
        return replace(rest, intents=[*intents, *([HoldReminders(None)] if wording.hold(actor) else [])])
    if _are_all_medicines(actor, frame.which):
        if frame.when and not any(one.is_paused for one in stays.timed_medicines(actor)):
            raise NoTask("No medicine is paused.")
        return pause(actor, frame) if frame.when else stays.review(actor)
    found = find(actor, frame.which)
    if frame.when and not any(reminder.is_paused for reminder in found):
        raise NoTask("That reminder is not paused.")
    if frame.when:
        return pause(actor, frame)
    paused = [reminder for reminder in found if reminder.is_paused or _will_pause(actor, reminder)]
    return decide(actor, for_each(actor, paused or found, Resume))


@handles("change")
def unskip(actor: Actor, frame: Frame) -> Reply:
    day = frame.day or frame.which.day
    edges = times.period(actor, day)[:2] if day else (None, None)
    return apply(actor, frame.which.on_any_day(), lambda number: Unskip(number, *edges))


@handles("change")
def make_up(actor: Actor, frame: Frame) -> Reply:
    return apply(actor, frame.which, MakeUp)


def _skip_days(actor: Actor, which: Which, period: Period) -> Reply:
    """Skips what is due in a stretch. Of everything, it cancels the user's own one-offs too."""
    is_medicines, edges = _are_all_medicines(actor, which), (period.start, period.resumes)
    found = (
        stays.timed_medicines(actor) if is_medicines else find(actor, which, edges if which.is_all else None)
    )
    if which.is_all:
        due = which_dose.due_in(actor, [one for one in found if one.user_id == actor.user.id], *edges)
        return do(*(SkipRange(one.id, *edges) if one.rule else Cancel(one.id) for one in due))
    if period.first_day == period.last_day or not all(reminder.rule for reminder in found):
        return decide(actor, _skips(actor, found, period))
    return apply(actor, which, lambda number: SkipRange(number, *edges))


def _ask_about_one_offs(actor: Actor, reply: Reply) -> Reply:
    """Asks before a skip of everything cancels a one-off, which would never come again."""
    if not (once := [actor.reminder(one.reminder_id) for one in reply.intents if isinstance(one, Cancel)]):
        return reply
    say, skips = actor.translator.say, [one for one in reply.intents if not isinstance(one, Cancel)]
    lines = [say("These ring only once, so skipping them would cancel them. Nothing has changed yet.")]
    lines += [f"• {wording.label(actor, one)}" for one in once[:MOST_CHOICES]]
    lines += wording.more_reminders(actor.translator, len(once) - MOST_CHOICES)
    keep = [Choice(say("Keep them, and skip the repeats"), skips, by_word=False)] if skips else []
    cancel_them = Choice(
        say("Cancel them too") if skips else say("Cancel them"), reply.intents, by_word=False
    )
    return decide(actor, [*keep, cancel_them], "\n".join(lines))


def _are_all_medicines(actor: Actor, which: Which) -> bool:
    """Returns whether words such as "my tablets" mean every medicine, and are no reminder's name."""
    if not which.is_any_medicine or which.times or which.is_next:
        return False
    return which.is_all or not which_reminder.is_a_name(actor, which.name)


def _pause_medicines(actor: Actor, when: str, period: Period | None) -> Reply:
    if not when:
        start = period.start if period and not period.starts_now else None
        return do(stays.pausing(actor, period.resumes if period else None, start))
    return times.choose(actor, when, lambda until: [stays.pausing(actor, until)], _at_midnight(actor))


def _at_midnight(actor: Actor) -> Context:
    """Returns a context in which "until Monday" ends as Monday begins, so that Monday's own rings."""
    return replace(actor.context, times=replace(actor.context.times, day=time()))


def _call_off(actor: Actor, which: Which, day: str) -> Reply:
    """Calls off one day's time, and asks if the words may be a task, as "cancel the gym on Monday" may."""
    period = times.period(actor, day)
    if which.is_all:
        return _skip_days(actor, which, period)
    if period.starts_now:
        return _pause_over(actor, which, period)
    is_it_due = which_reminder.due(actor, subject.meant_by_it(actor), day)
    if which.is_it and not (which.words or is_it_due):  # A day alone is then about any of the user's own.
        return _call_off(replace(actor, person=None), replace(which, is_it=False), day)
    edges = period.start, period.resumes
    found = which_dose.due_in(actor, find(actor, which, edges), *edges)
    series = [reminder for reminder in found if reminder.rule]
    choices = [labelled(actor, [Cancel(one.id)]) for one in found if not one.rule]
    return decide(actor, choices + (_skips(actor, series, period) if series else []) + requests.as_new(actor))


def _cancel(actor: Actor, which: Which) -> Reply:
    """Cancels for good. It asks during a nag, when "stop" seldom means every dose from now on."""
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
            for_good = actor.translator.say("Cancel all times: {text}", text=wording.short(reminder, 28))
            choices += [labelled(actor, [once]), Choice(for_good, [Cancel(reminder.id)])]
        else:
            choices.append(labelled(actor, [Cancel(reminder.id)]))
    return decide(actor, choices + requests.as_new(actor))


def _get_rid_of(actor: Actor, which: Which) -> Reply:
    """Cancels if the words are all of a reminder's, and else asks: "turn off the oven" may be a task."""
    found = find(actor, which)
    if any(keywords(reminder.text) == keywords(which.words) for reminder in found):
        return _cancel(actor, which)
    choices = [labelled(actor, [Cancel(reminder.id)]) for reminder in found]
    cancels = decide(actor, choices, actor.translator.say("Do you mean this one?"))
    return replace(requests.ask_when(actor), text=cancels.text, choices=cancels.choices)


def _pause_over(actor: Actor, which: Which, period: Period) -> Reply:
    start = None if period.starts_now else period.start
    return apply(actor, which, lambda number: Pause(number, period.resumes, start))


def _skips(actor: Actor, found: Sequence[Reminder], period: Period) -> list[Choice]:
    """Returns a choice to skip each time in a stretch and, if they are one reminder's, all of them."""
    due, say = which_dose.within(actor, found, period.start, period.resumes), actor.translator.say
    choices = [
        Choice(say("Skip: {text}", text=one.label(actor)), [Skip(one.reminder.id, one.due)]) for one in due
    ]
    if len(due) > 1 and len({one.reminder for one in due}) == 1:
        label = say("Skip all {n}", n=len(due)) if len(due) < which_dose.MOST_TIMES else say("Skip all")
        choices.insert(0, Choice(label, [SkipRange(due[0].reminder.id, period.start, period.resumes)]))
    return choices


def _will_pause(actor: Actor, reminder: Reminder) -> bool:
    return bool(versions.version_of(reminder).pauses_after(actor.now))
