"""Pausing, holding and skipping for a stretch of time, and taking those back."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time

from reminderd.actions import reminders
from reminderd.actions.occurrences import Skip
from reminderd.actions.pauses import MakeUp, Pause, Resume, SkipRange, Unskip
from reminderd.actions.preferences import HoldReminders
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, do
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import Which
from reminderd.readers.handlers import requests, times
from reminderd.readers.handlers.registry import apply, handles
from reminderd.readers.handlers.times import Period
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.views import wording


@handles("change")
def pause(actor: Actor, frame: Frame) -> Reply | None:
    """Pauses a reminder, or holds them all. A pause of a single day is a skip."""
    which, day = frame.which.on_any_day(), frame.day or frame.which.day
    period = times.period(actor, day) if day else None
    if frame.how == "if_later" and (not period or period.starts_now):
        return None
    if which.is_everything:
        return hold(actor, replace(frame, day=day))
    if period and period.first_day == period.last_day and not period.starts_now:
        return call_off(actor, which, day)
    if period and not frame.when:
        return _pause_over(actor, which, period)
    if not frame.when:
        return apply(actor, which, Pause)
    found = which_reminder.find(actor, which)
    # "Until Monday" ends as Monday begins, so that Monday's own reminder rings.
    at_midnight = replace(actor.context, times=replace(actor.context.times, day=time()))
    readings, question = times.readings(actor, frame.when, context=at_midnight)
    choices = [
        Choice(f"{shorten(one.text, 28)} → {requests.describe(actor, until)}", [Pause(one.id, until.first)])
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
        intents: list[Intent] = [Resume(reminder.id) for reminder in own]
        return do(*intents, *([HoldReminders(None)] if wording.hold(actor) else []))
    found = which_reminder.find(actor, frame.which)
    if frame.when and not any(reminder.is_paused for reminder in found):
        raise NoTask("That reminder is not paused.")
    if frame.when:
        return pause(actor, frame)
    paused = [reminder for reminder in found if reminder.is_paused or _will_pause(actor, reminder)]
    return decide(actor, questions.for_each(actor, paused or found, Resume))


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


@handles("change")
def unskip(actor: Actor, frame: Frame) -> Reply:
    day = frame.day or frame.which.day
    edges = times.period(actor, day)[:2] if day else (None, None)
    return apply(actor, frame.which.on_any_day(), lambda number: Unskip(number, *edges))


@handles("change")
def make_up(actor: Actor, frame: Frame) -> Reply:
    return apply(actor, frame.which, MakeUp)


def skip_days(actor: Actor, which: Which, period: Period) -> Reply:
    """Skips what is due in a stretch. Of everything, it cancels the user's own one-offs too."""
    found, edges = which_reminder.find(actor, which), (period.start, period.resumes)
    if which.is_all:
        due = due_in(actor, [reminder for reminder in found if reminder.user_id == actor.user.id], period)
        return do(*(SkipRange(one.id, *edges) if one.rule else reminders.Cancel(one.id) for one in due))
    if period.first_day == period.last_day or not all(reminder.rule for reminder in found):
        return decide(actor, _skips(actor, found, period))
    return apply(actor, which, lambda number: SkipRange(number, *edges))


def call_off(actor: Actor, which: Which, day: str) -> Reply:
    """Calls off one day's time, and asks if the words may be a task, as "cancel the gym on Monday" may."""
    period = times.period(actor, day)
    if which.is_all:
        return skip_days(actor, which, period)
    if period.starts_now:
        return _pause_over(actor, which, period)
    is_it_due = any(which_reminder.is_due(actor, one, day) for one in subject.meant_by_it(actor))
    if which.is_it and not (which.words or is_it_due):  # A day alone is then about any of the user's own.
        return call_off(replace(actor, person=None), replace(which, is_it=False), day)
    found = due_in(actor, which_reminder.find(actor, which), period)
    series = [reminder for reminder in found if reminder.rule]
    choices = [questions.labelled(actor, [reminders.Cancel(one.id)]) for one in found if not one.rule]
    return decide(actor, choices + (_skips(actor, series, period) if series else []) + requests.as_new(actor))


def due_in(actor: Actor, found: Sequence[Reminder], period: Period) -> list[Reminder]:
    due = which_dose.within(actor, found, period.start, period.resumes, most=1)
    return list(dict.fromkeys(one.reminder for one in due))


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
