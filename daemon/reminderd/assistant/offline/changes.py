"""Changing whole reminders by describing them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from itertools import product

from reminderd.actions import occurrences, preferences, reminders
from reminderd.assistant.offline import answers, days, drafts, requests, targets, times
from reminderd.assistant.offline.targets import NoMatch, NoTask
from reminderd.assistant.reply import MOST_CHOICES, Choice, Reply, decide
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, shorten
from reminderd.store.tables import Occurrence, PausedBy, Reminder
from reminderd.views import wording
from reminderd.when.grammar.parser import read_duration
from reminderd.when.grammar.results import Request
from reminderd.when.instants import wall_time
from reminderd.when.schedule import Schedule

WAYS = {"later": (1,), "earlier": (-1,), "up": (-1,)}


def move(actor: Actor, which: str = "", when: str = "") -> Reply:
    found = targets.matching(actor, which)
    if when:
        with suppress(times.VagueTime):
            return decide(actor, *moves(actor, found, when, named=len(found) > 1))
    return _ask_for_time(actor, found)


def move_or_set(actor: Actor, which: str, when: str) -> Reply:
    """Without "to", "move the car at 5" is as likely a task."""
    choices, question = moves(actor, targets.matching(actor, which), when, named=True)
    return decide(
        actor, choices + requests.as_new(actor), question or actor.translator.say("Which do you mean?")
    )


def moves(actor: Actor, found: Sequence[Reminder], when: str, named: bool) -> tuple[list[Choice], str | None]:
    choices: list[Choice] = []
    question = None
    for reminder in found:
        schedule = timing.schedule_of(reminder)
        is_daily = schedule.parts.get("FREQ") == "DAILY" and not schedule.parts.keys() & {"INTERVAL", "BYDAY"}
        words = f"every day at {when}" if is_daily and re.match(r"\d\S*( ?[ap]m)?(,| and) \d", when) else when
        readings, doubt = times.readings(actor, words, reminder.due_at or schedule.first)
        own = [choice for request in readings for choice in _moves(actor, reminder, request)]
        if (rang := _still_waiting(actor, reminder)) and not any(each.schedules[0].rule for each in readings):
            own[:0] = (_put_off(actor, rang, each.first) for each in times.readings(actor, when)[0])
        choices += _named(actor, reminder, own) if named else own
        question = question or doubt
    return choices, question


def shift(actor: Actor, length: str, which: str = "", way: str = "later") -> Reply:
    """Move it by so much. Whole days keep the time of day. People use "forward" for either way."""
    found, signs = targets.matching(actor, which), WAYS.get(way.casefold(), (-1, 1))
    choices: list[Choice] = []
    for reminder, by in product(found, [sign * _duration(length) for sign in signs]):
        due = reminder.due_at or actor.now
        start = due + by if by.seconds else wall_time(due, actor.zone) + by
        own = list(_moves(actor, reminder, Request("", (Schedule.checked(start, actor.zone),))))
        if by > timedelta() and (rang := _still_waiting(actor, reminder)):
            own.insert(0, _put_off(actor, rang, actor.now + by))
        choices += _named(actor, reminder, own) if len(found) > 1 else own
    return decide(actor, choices)


def move_one(actor: Actor, when: str, which: str = "", day: str = "") -> Reply:
    """One time of a series: the next, or that of a given day."""
    found = targets.matching(actor, which)
    if not day:
        return answers.put_off(
            actor, [answers.coming(actor, each) for each in found], when, keep=found[0].due_at
        )
    due = days.due_within(actor, found, day)
    candidates = [
        answers.Candidate(targets.label(actor, *each), partial(occurrences.due_at, actor, *each))
        for each in due
    ]
    return answers.put_off(actor, candidates, when, keep=due[0][1])


def end(actor: Actor, which: str, day: str) -> Reply:
    return _change(actor, which, partial(reminders.end_after, day=days.date_of(actor, day)))


def reword(actor: Actor, which: str, text: str) -> Reply:
    return _change(actor, which, partial(reminders.reword, text=text))


def offer_rewording(actor: Actor, which: str, text: str) -> Reply | None:
    """ "Change the filter to a new one" is as likely a task."""
    if requests.as_new(actor):
        return None
    choices = [
        Choice(targets.label(actor, each), partial(reminders.reword, actor, each, text))
        for each in targets.matching(actor, which)
    ]
    return decide(
        actor, choices, actor.translator.say("Change its text to “{text}”?", text=shorten(text, 90))
    )


def name(actor: Actor, text: str) -> Reply | None:
    """The task, sent after its time."""
    nameless = [each for each in targets.subject(actor) if each.text == actor.translator.say("Reminder")]
    return reword(actor, str(nameless[0].id), text) if nameless and not requests.as_new(actor) else None


def cancel(actor: Actor, which: str = "") -> Reply:
    if not targets.PRONOUN.fullmatch(which):
        return _change(actor, which, reminders.cancel)
    reminder, *others = targets.matching(actor, which)
    nagging = reminder.nag_seconds and not others and _still_waiting(actor, reminder)
    if not nagging:
        return _change(actor, which, reminders.cancel)
    # "Stop", said to a nag, seldom means every dose from now on.
    once = Choice(actor.translator.say("Skip this one"), partial(occurrences.skip, actor, nagging))
    for_good = Choice(actor.translator.say("Cancel it for good"), partial(reminders.cancel, actor, reminder))
    return decide(actor, [once, for_good])


def get_rid_of(actor: Actor, which: str) -> Reply:
    """Someone who says "turn off the oven" may not be thinking of "clean the oven"."""
    if targets.PRONOUN.fullmatch(which) or re.search(r"reminder|#|^\d+$", which, re.IGNORECASE):
        return cancel(actor, which)
    found = targets.matching(actor, which)
    if any(targets.keywords(each.text) == targets.keywords(which) for each in found):
        return cancel(actor, which)
    cancels = decide(
        actor, [_cancelling(actor, each) for each in found], actor.translator.say("Do you mean this one?")
    )
    return replace(requests.ask_when(actor), text=cancels.text, offers=cancels.offers)


def call_off(actor: Actor, day: str, which: str = "") -> Reply:
    """That day's time, unless the words are a task: "cancel the gym on Monday" can be either."""
    found = dict.fromkeys(each for each, _ in days.due_within(actor, targets.matching(actor, which), day))
    series = [each for each in found if each.rule]
    choices = [_cancelling(actor, each) for each in found if not each.rule]
    return decide(
        actor, choices + (answers.skips(actor, series, day) if series else []) + requests.as_new(actor)
    )


def clear_day(actor: Actor, day: str) -> Reply:
    """The user's own one-offs are cancelled, and their series go on afterwards."""
    for reminder, at in days.due_within(actor, reminders.own(actor), day):
        if reminder.rule:
            answers.skip_each(actor, [(reminder, at)])
        else:
            reminders.cancel(actor, reminder)
    return Reply()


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
            partial(reminders.pause, actor, reminder, request.first),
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
    for reminder in reminders.own(actor):
        if reminder.paused_by == PausedBy.USER:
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


def set_ahead_of(actor: Actor, length: str, which: str, text: str) -> Reply:
    """A reminder of its own, timed by another's next time."""
    choices = [
        Choice(
            targets.label(actor, each),
            partial(
                reminders.set_reminder,
                actor,
                text,
                Schedule.checked(each.due_at - _duration(length), actor.zone),
                origin=drafts.origin(actor),
            ),
        )
        for each in targets.matching(actor, which)
        if each.due_at
    ]
    if not choices:
        raise NoTask("That reminder has no more times.")
    return decide(actor, choices)


def stop_warning(actor: Actor, which: str = "") -> Reply:
    return _change(actor, which, partial(reminders.set_warnings, leads=[]))


def hold(actor: Actor, when: str = "") -> Reply:
    if not when:
        question = actor.translator.say("Until when should I hold all reminders?")
        return Reply(question, drafts.time_buttons(actor), draft={"hold": True}, asks=True)
    readings, doubt = times.readings(actor, when)
    choices = [
        Choice(requests.describe(actor, each), partial(preferences.hold, actor, each.first))
        for each in readings
    ]
    return decide(actor, choices, doubt)


def release(actor: Actor) -> Reply:
    preferences.hold(actor, None)
    return Reply()


def _change(actor: Actor, which: str, verb: Callable[[Actor, Reminder], None]) -> Reply:
    if together := targets.each_of(actor, which):
        for reminder in together:
            verb(actor, reminder)
        return Reply()
    found = targets.matching(actor, which)
    return decide(actor, [Choice(targets.label(actor, each), partial(verb, actor, each)) for each in found])


def _cancelling(actor: Actor, reminder: Reminder) -> Choice:
    label = actor.translator.say("Cancel: {text}", text=targets.label(actor, reminder))
    return Choice(label, partial(reminders.cancel, actor, reminder))


def _named(actor: Actor, reminder: Reminder, choices: Iterable[Choice]) -> list[Choice]:
    return [replace(each, label=f"{targets.label(actor, reminder)} → {each.label}") for each in choices]


def _moves(actor: Actor, reminder: Reminder, request: Request) -> Iterator[Choice]:
    """A series that is given one new time may mean that one time, or all from then on."""
    schedule, when, translator = request.schedules[0], requests.describe(actor, request), actor.translator
    if schedule.rule or not reminder.rule:
        yield Choice(when, lambda: reminders.reschedule(actor, reminder, _with_end_of(reminder, schedule)))
        return
    yield Choice(
        translator.say("Only the next: {when}", when=when),
        lambda: occurrences.snooze(actor, occurrences.coming(actor, reminder), schedule.first),
    )
    yield Choice(
        translator.say("All, from {when}", when=when),
        partial(reminders.move, actor, reminder, schedule.first),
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
    label = actor.translator.say("Only this one: {when}", when=actor.translator.moment(until))
    return Choice(label, partial(occurrences.snooze, actor, rang, until))


def _ask_for_time(actor: Actor, found: Sequence[Reminder]) -> Reply:
    if len(found) > 1:
        keys = [[Button(targets.label(actor, each), f"/move {each.id}")] for each in found[:MOST_CHOICES]]
        return Reply(actor.translator.say("Which do you mean?"), keys, asks=True)
    question = actor.translator.say("When should it be instead? {text}", text=shorten(found[0].text, 90))
    return Reply(question, drafts.time_buttons(actor), draft={"move": found[0].id}, asks=True)


def _duration(words: str) -> timedelta:
    if length := read_duration(words) or read_duration(f"1 {words.removeprefix('the ')}"):
        return length
    raise NoMatch("I could not read “{words}” as a time.", words=shorten(words, 60))
