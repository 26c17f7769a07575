"""Changing whole reminders by describing them, and taking changes back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial

from reminderd.assistant.offline import answers, drafts, requests, targets, times
from reminderd.assistant.offline.targets import NoMatch, NoTask
from reminderd.assistant.reply import MOST_CHOICES, Choice, Reply, decide
from reminderd.core import timing
from reminderd.core.actions import occurrences, preferences, reminders, undo
from reminderd.core.actor import Actor
from reminderd.core.language import Refusal
from reminderd.core.messages import Button, shorten
from reminderd.core.views import wording
from reminderd.store.reminders import in_chat
from reminderd.store.tables import Occurrence, Pause, Reminder
from reminderd.when.grammar.reader import read_duration
from reminderd.when.grammar.readings import Request
from reminderd.when.instants import wall_time
from reminderd.when.schedule import Schedule


def move(actor: Actor, which: str = "", when: str = "") -> Reply:
    found = targets.matching(actor, which)
    if not when:
        return _ask_for_time(actor, found)
    choices: list[Choice] = []
    question = None
    for reminder in found:
        readings, doubt = times.readings(actor, when, reminder.due_at or timing.schedule_of(reminder).first)
        own = [choice for request in readings for choice in _moves(actor, reminder, request)]
        if (rang := _still_waiting(actor, reminder)) and not any(each.schedules[0].rule for each in readings):
            own[:0] = (_put_off(actor, rang, _first(each)) for each in times.readings(actor, when)[0])
        choices += _named(actor, reminder, own) if len(found) > 1 else own
        question = question or doubt
    return decide(actor, choices, question)


def shift(actor: Actor, length: str, which: str = "", earlier: str = "") -> Reply:
    """Move it by so much. Whole days keep the time of day."""
    found, by = targets.matching(actor, which), _duration(length) * (-1 if earlier else 1)
    choices: list[Choice] = []
    for reminder in found:
        due = reminder.due_at or actor.now
        start = due + by if by.seconds else wall_time(due, actor.zone) + by
        own = list(_moves(actor, reminder, Request("", (Schedule.checked(start, actor.zone),))))
        if not earlier and (rang := _still_waiting(actor, reminder)):
            own.insert(0, _put_off(actor, rang, actor.now + by))
        choices += _named(actor, reminder, own) if len(found) > 1 else own
    return decide(actor, choices)


def move_one(actor: Actor, when: str, which: str = "", day: str = "") -> Reply:
    """One time of a series: the next, or that of a given day."""
    if day:
        keep = answers.times_on_day(actor, which, day)[0][1]
        return answers.put_off(actor, answers.on_day(actor, which, day), when, keep=keep)
    found = targets.matching(actor, which)
    return answers.put_off(actor, [answers.coming(actor, each) for each in found], when, keep=found[0].due_at)


def reword(actor: Actor, which: str, text: str) -> Reply:
    return _change(actor, which, partial(reminders.reword, text=text))


def cancel(actor: Actor, which: str = "") -> Reply:
    reminder, *others = targets.matching(actor, which)
    nagging = reminder.nag_seconds and not others and _still_waiting(actor, reminder)
    if not (nagging and targets.PRONOUN.fullmatch(which)):
        return _change(actor, which, reminders.cancel)
    # "Stop", said to a nag, seldom means every dose from now on.
    once = Choice(actor.voice.say("Skip this one"), partial(occurrences.skip, actor, nagging))
    for_good = Choice(actor.voice.say("Cancel it for good"), partial(reminders.cancel, actor, reminder))
    return decide(actor, [once, for_good])


def call_off(actor: Actor, day: str, which: str = "") -> Reply:
    """That day's time, unless the words are a task: "cancel the gym on Monday" can be either."""
    choices = []
    for reminder, at in answers.times_on_day(actor, which, day):
        text = targets.label(actor, reminder, at)
        if reminder.rule:
            choices.append(
                Choice(actor.voice.say("Skip: {text}", text=text), partial(_skip, actor, reminder, at))
            )
        else:
            choices.append(
                Choice(
                    actor.voice.say("Cancel: {text}", text=text), partial(reminders.cancel, actor, reminder)
                )
            )
    return decide(actor, choices + requests.as_new(actor))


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


def resume(actor: Actor, which: str = "", when: str = "") -> Reply:
    found = targets.matching(actor, which)
    if when:
        if not any(each.paused_by for each in found):
            raise NoTask("That reminder is not paused.")
        return pause(actor, which, when)
    paused = [each for each in found if each.paused_by] or found
    choices = [Choice(targets.label(actor, each), partial(reminders.resume, actor, each)) for each in paused]
    return decide(actor, choices)


def resume_all(actor: Actor) -> Reply:
    """Whatever the user has paused, and a hold."""
    own = [each for each in in_chat(actor.session, actor.chat.id) if each.user_id == actor.user.id]
    for reminder in own:
        if reminder.paused_by == Pause.USER:
            reminders.resume(actor, reminder)
    return release(actor) if wording.hold(actor) else Reply()


def nag(actor: Actor, which: str = "", every: str = "") -> Reply:
    interval = _duration(every) if every else reminders.USUAL_NAG
    return _change(actor, which, partial(reminders.set_nag, every=interval))


def stop_nagging(actor: Actor, which: str = "") -> Reply:
    return _change(actor, which, partial(reminders.set_nag, every=None))


def warn(actor: Actor, leads: str, which: str = "") -> Reply:
    durations = [_duration(lead) for lead in re.split(r",? and |, ?", leads)]

    def add(actor: Actor, reminder: Reminder) -> None:
        kept = [timedelta(seconds=lead) for lead in reminder.warnings]
        reminders.set_warnings(actor, reminder, list({*kept, *durations}))

    return _change(actor, which, add)


def stop_warning(actor: Actor, which: str = "") -> Reply:
    return _change(actor, which, partial(reminders.set_warnings, leads=[]))


def hold(actor: Actor, when: str = "") -> Reply:
    if not when:
        raise Refusal("Say until when, like: hold everything until 3pm")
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


def _skip(actor: Actor, reminder: Reminder, at: datetime) -> None:
    occurrences.skip(actor, occurrences.due_at(actor, reminder, at))


def _named(actor: Actor, reminder: Reminder, choices: Iterable[Choice]) -> list[Choice]:
    return [replace(each, label=f"{targets.label(actor, reminder)} → {each.label}") for each in choices]


def _moves(actor: Actor, reminder: Reminder, request: Request) -> Iterator[Choice]:
    """A series that is given one new time may mean that one time, or all from then on."""
    schedule, when, voice = request.schedules[0], requests.describe(actor, request), actor.voice
    if schedule.rule or not reminder.rule:
        yield Choice(when, lambda: reminders.reschedule(actor, reminder, _with_end_of(reminder, schedule)))
        return
    yield Choice(
        voice.say("Only the next: {when}", when=when),
        lambda: occurrences.snooze(actor, occurrences.coming(actor, reminder), schedule.first),
    )
    yield Choice(
        voice.say("All, from {when}", when=when), partial(reminders.move, actor, reminder, schedule.first)
    )


def _with_end_of(reminder: Reminder, new: Schedule) -> Schedule:
    """A course that is given a new rhythm still ends on its day."""
    last = timing.schedule_of(reminder).last
    if not (reminder.rule and new.rule and last) or last < new.first or new.parts.keys() & {"COUNT", "UNTIL"}:
        return new
    end = wall_time(last, new.zone)
    until = f"{end:%Y%m%dT%H%M%S}" if new.is_elapsed else f"{end:%Y%m%d}T235959"
    return Schedule.checked(new.start, new.zone, f"{new.rule};UNTIL={until}", zone_named=new.zone_named)


def _still_waiting(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """A series' time that has just rung, which is more likely meant than the next."""
    rang = occurrences.unanswered(actor, reminder) if reminder.rule else None
    return rang if rang and answers.is_nearer(actor, rang) else None


def _put_off(actor: Actor, rang: Occurrence, until: datetime) -> Choice:
    label = actor.voice.say("Only this one: {when}", when=actor.voice.moment(until))
    return Choice(label, partial(occurrences.snooze, actor, rang, until))


def _ask_for_time(actor: Actor, found: Sequence[Reminder]) -> Reply:
    if len(found) > 1:
        keys = [[Button(targets.label(actor, each), f"/move {each.id}")] for each in found[:MOST_CHOICES]]
        return Reply(actor.voice.say("Which do you mean?"), keys, asks=True)
    question = actor.voice.say("When should it be instead? {text}", text=shorten(found[0].text, 90))
    return Reply(question, drafts.time_buttons(actor), draft={"move": found[0].id}, asks=True)


def _first(request: Request) -> datetime:
    return request.schedules[0].first


def _duration(words: str) -> timedelta:
    if length := read_duration(words) or read_duration(f"1 {words}"):
        return length
    raise NoMatch("I could not read “{words}” as a time.", words=shorten(words, 60))
