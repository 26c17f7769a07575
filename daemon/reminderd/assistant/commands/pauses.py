"""Pausing, holding and skipping for a stretch of time, and taking those back."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time

from reminderd.actions import reminders
from reminderd.actions.intents import Intent
from reminderd.actions.occurrences import Skip
from reminderd.actions.pauses import MakeUp, Pause, Resume, SkipRange, Unskip
from reminderd.actions.preferences import HoldReminders
from reminderd.assistant import questions
from reminderd.assistant.commands import changes, due_times, requests, targets, times
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Choice, Reply, decide, do
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Cause, PausedBy, Reminder
from reminderd.text.language import Refusal
from reminderd.views import wording


def pause(actor: Actor, which: str = "", when: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    if not when:
        return changes.apply_to_named(actor, which, Pause)
    found = targets.matching(actor, which)
    # "Until Monday" ends as Monday begins, so that Monday's own reminder rings.
    at_midnight = replace(actor.context, times=replace(actor.context.times, day=time()))
    readings, question = times.readings(actor, when, context=at_midnight)
    choices = [
        Choice(
            f"{shorten(reminder.text, 28)} → {requests.describe(actor, request)}",
            [Pause(reminder.id, request.first)],
        )
        for reminder in found
        for request in readings
    ]
    return decide(actor, choices, question)


def pause_for(actor: Actor, day: str, which: str = "") -> Reply | None:
    """Pauses over a stretch of days.

    None for a single day, which is a skip, and for "until", which `pause` reads.
    """
    actor = targets.on_their_clock(actor, which)
    within = times.stretch(actor, day)
    if within.starts_now or within.first_day == within.last_day:
        return None
    return changes.apply_to_named(actor, which, lambda number: Pause(number, within.resumes, within.start))


def resume(actor: Actor, which: str = "", when: str = "") -> Reply:
    found = targets.matching(actor, which)
    if when:
        if not any(reminder.paused_by for reminder in found):
            raise NoTask("That reminder is not paused.")
        return pause(actor, which, when)
    paused = [reminder for reminder in found if reminder.paused_by or _has_dated_pause(actor, reminder)]
    return decide(actor, targets.choices(actor, paused or found, Resume))


def resume_all(actor: Actor) -> Reply:
    """Resumes whatever the user has paused, and ends a hold."""
    intents: list[Intent] = [
        Resume(reminder.id)
        for reminder in reminders.own(actor)
        if reminder.paused_by == PausedBy.USER or _has_dated_pause(actor, reminder)
    ]
    return do(*intents, *([HoldReminders(None)] if wording.hold(actor) else []))


def skip_on(actor: Actor, day: str, which: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    found, within = targets.matching(actor, which), times.stretch(actor, day)
    if within.first_day == within.last_day or not all(reminder.rule for reminder in found):
        return decide(actor, _skips(actor, found, within))
    return changes.apply_to_named(
        actor, which, lambda number: SkipRange(number, within.start, within.resumes)
    )


def call_off(actor: Actor, day: str, which: str = "") -> Reply:
    """Calls off one day's time, and asks if the words may be a task, as "cancel the gym on Monday" may."""
    actor = targets.on_their_clock(actor, which)
    within = times.stretch(actor, day)
    found = due_times.reminders_due(actor, targets.matching(actor, which), within)
    series = [reminder for reminder in found if reminder.rule]
    choices = [changes.cancelling(actor, reminder) for reminder in found if not reminder.rule]
    return decide(actor, choices + (_skips(actor, series, within) if series else []) + requests.as_new(actor))


def clear(actor: Actor, day: str, which: str = "all") -> Reply:
    """Cancels the user's own one-offs in a stretch, and skips their series' times in it."""
    within = times.stretch(actor, day)
    own = [reminder for reminder in targets.matching(actor, which) if reminder.user_id == actor.user.id]
    intents = [
        SkipRange(reminder.id, within.start, within.resumes)
        if reminder.rule
        else reminders.Cancel(reminder.id)
        for reminder in due_times.reminders_due(actor, own, within)
    ]
    return do(*intents)


def unskip(actor: Actor, which: str = "", day: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    edges = times.stretch(actor, day)[:2] if day else (None, None)
    return changes.apply_to_named(actor, which, lambda number: Unskip(number, *edges))


def make_up(actor: Actor, which: str = "") -> Reply:
    return changes.apply_to_named(actor, which, MakeUp)


def hold(actor: Actor, when: str = "") -> Reply:
    if not when:
        question = actor.translator.say("Until when should I hold all reminders?")
        return Reply(question, questions.time_buttons(actor), missing_time={"hold": True}, asks=True)
    return times.choose(actor, when, lambda until: [HoldReminders(until)])


def hold_over(actor: Actor, within: times.Stretch) -> Reply:
    if within.start > actor.now:
        raise Refusal(
            "A hold starts at once, like: hold everything until 3. For later days: skip everything on Friday"
        )
    return do(HoldReminders(within.resumes))


def release(actor: Actor) -> Reply:
    return do(HoldReminders(None))


def _skips(actor: Actor, found: Sequence[Reminder], within: times.Stretch) -> list[Choice]:
    """Returns a choice to skip each time in a stretch and, if they are one reminder's, all of them."""
    due, say = due_times.within(actor, found, within), actor.translator.say
    choices = [
        Choice(say("Skip: {text}", text=one.label(actor)), [Skip(one.reminder.id, one.due)]) for one in due
    ]
    if len(due) > 1 and len({one.reminder for one in due}) == 1:
        label = say("Skip all {n}", n=len(due)) if len(due) < due_times.MOST_TIMES else say("Skip all")
        choices.insert(0, Choice(label, [SkipRange(due[0].reminder.id, within.start, within.resumes)]))
    return choices


def _has_dated_pause(actor: Actor, reminder: Reminder) -> bool:
    return any(cause == Cause.PAUSED and end > actor.now for _, end, cause in timing.silences(reminder))
