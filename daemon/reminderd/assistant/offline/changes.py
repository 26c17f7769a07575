"""Changing whole reminders by describing them, and taking changes back."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial

from reminderd.assistant.offline import answers, drafts, requests, targets, times
from reminderd.assistant.offline.targets import NoMatch
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core import timing
from reminderd.core.actions import occurrences, preferences, reminders, undo
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Reminder
from reminderd.when.grammar.reader import read_duration
from reminderd.when.grammar.readings import Request


def move(actor: Actor, which: str = "", when: str = "") -> Reply:
    found = targets.matching(actor, which)
    if not when:
        return _ask_for_time(actor, found[0]) if len(found) == 1 else _ask_for_time(actor, None)
    choices: list[Choice] = []
    question = None
    for reminder in found:
        readings, doubt = times.readings(actor, when, reminder.due_at or timing.schedule_of(reminder).first)
        prefix = f"{targets.label(actor, reminder)} → " if len(found) > 1 else ""
        for request in readings:
            choices += (Choice(prefix + label, action) for label, action in _moves(actor, reminder, request))
        question = question or doubt
    return decide(actor, choices, question)


def move_one(actor: Actor, which: str, when: str, day: str = "") -> Reply:
    """One time of a series: the next, or that of a given day."""
    if day:
        keep = answers.times_on_day(actor, which, day)[0][1]
        return answers.put_off(actor, answers.on_day(actor, which, day), when, keep=keep)
    found = targets.matching(actor, which)
    coming: list[answers.Candidate] = [
        (targets.label(actor, each), partial(occurrences.coming, actor, each)) for each in found
    ]
    return answers.put_off(actor, coming, when, keep=found[0].due_at)


def reword(actor: Actor, which: str, text: str) -> Reply:
    return _change(actor, which, partial(reminders.reword, text=text))


def cancel(actor: Actor, which: str = "") -> Reply:
    return _change(actor, which, reminders.cancel)


def cancel_all(actor: Actor) -> Reply:
    reminders.cancel_all(actor)
    return Reply()


def pause(actor: Actor, which: str = "", when: str = "") -> Reply:
    if not when:
        return _change(actor, which, reminders.pause)
    found = targets.matching(actor, which)
    # "Until Monday" ends as Monday begins, so that Monday's own reminder rings.
    at_midnight = replace(actor.context, times=replace(actor.context.times, day=time()))
    readings, question = times.readings(actor, when, context=at_midnight)
    choices = [
        Choice(
            f"{shorten(reminder.text, 28)} → {requests.describe(actor, request)}",
            partial(reminders.pause, actor, reminder, _first(request)),
        )
        for reminder in found
        for request in readings
    ]
    return decide(actor, choices, question)


def resume(actor: Actor, which: str = "") -> Reply:
    found = targets.matching(actor, which)
    paused = [each for each in found if each.paused_by] or found
    choices = [Choice(targets.label(actor, each), partial(reminders.resume, actor, each)) for each in paused]
    return decide(actor, choices)


def nag(actor: Actor, which: str = "", every: str = "") -> Reply:
    interval = _duration(every) if every else reminders.USUAL_NAG
    return _change(actor, which, partial(reminders.set_nag, every=interval))


def stop_nagging(actor: Actor, which: str = "") -> Reply:
    return _change(actor, which, partial(reminders.set_nag, every=None))


def warn(actor: Actor, leads: str, which: str = "") -> Reply:
    durations = [_duration(lead) for lead in leads.replace(" and ", ",").split(",")]
    return _change(actor, which, partial(reminders.set_warnings, leads=durations))


def hold(actor: Actor, when: str) -> Reply:
    readings, question = times.readings(actor, when)
    choices = [
        Choice(requests.describe(actor, each), partial(preferences.hold, actor, _first(each)))
        for each in readings
    ]
    return decide(actor, choices, question)


def release(actor: Actor) -> Reply:
    preferences.hold(actor, None)
    return Reply()


def take_back(actor: Actor, turn: str = "") -> Reply:
    replied_to = targets.replied_to(actor)
    number = int(turn) if turn else replied_to and replied_to.turn_id
    if undo.undo(actor, actor.earlier_turn(number) if number else None):
        return Reply(actor.voice.say("Undone."))
    return Reply(actor.voice.say("I left as it is whatever has been changed again since."))


def pick(actor: Actor, turn: str, number: str) -> Reply:
    if undo.take_offer(actor, actor.earlier_turn(int(turn)), int(number)):
        return Reply()
    return Reply(actor.voice.say("I left as it is whatever has been changed again since."))


def _change(actor: Actor, which: str, verb: Callable[[Actor, Reminder], None]) -> Reply:
    found = targets.matching(actor, which)
    return decide(actor, [Choice(targets.label(actor, each), partial(verb, actor, each)) for each in found])


def _moves(actor: Actor, reminder: Reminder, request: Request) -> Iterator[tuple[str, Callable[[], None]]]:
    """A series that is given one new time may mean that one time, or all from then on."""
    schedule, when, voice = request.schedules[0], requests.describe(actor, request), actor.voice
    if schedule.rule or not reminder.rule:
        yield when, partial(reminders.reschedule, actor, reminder, schedule)
        return
    yield (
        voice.say("Only the next: {when}", when=when),
        lambda: occurrences.snooze(actor, occurrences.coming(actor, reminder), schedule.first),
    )
    yield voice.say("All, from {when}", when=when), partial(reminders.move, actor, reminder, schedule.first)


def _ask_for_time(actor: Actor, reminder: Reminder | None) -> Reply:
    if reminder is None:
        raise NoMatch("Say which and when, like: move the dentist to Friday")
    question = actor.voice.say("When should it be instead? {text}", text=shorten(reminder.text, 90))
    return Reply(question, drafts.time_buttons(actor), draft={"move": reminder.id}, asks=True)


def _first(request: Request) -> datetime:
    return request.schedules[0].first


def _duration(words: str) -> timedelta:
    if length := read_duration(words) or read_duration(f"1 {words}"):
        return length
    raise NoMatch("I could not read “{words}” as a time.", words=shorten(words, 60))
