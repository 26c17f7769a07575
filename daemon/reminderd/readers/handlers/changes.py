"""Changing a reminder: its text, amount, nags or warnings, its time, or one of its times."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice, product

from reminderd.actions import occurrences
from reminderd.actions.creating import USUAL_NAG, SetReminder
from reminderd.actions.occurrences import DueTime, Snooze
from reminderd.actions.reminders import Move, Reschedule, Reword, SetAmount, SetNag, SetWarnings
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.questions import for_each
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, do
from reminderd.readers import which_dose
from reminderd.readers.english.frames import Fallback, Frame
from reminderd.readers.handlers import answers, requests, times
from reminderd.readers.handlers.registry import apply, handles
from reminderd.readers.which_dose import OneTime
from reminderd.readers.which_reminder import TIMES_COMPARED, find, rings_at
from reminderd.store import versions
from reminderd.store.tables import Occurrence, Reminder
from reminderd.views import wording
from reminderd.when.grammar.mentions import TimesOfDay, split_times_of_day
from reminderd.when.grammar.parser import read_clocks, read_time
from reminderd.when.grammar.results import Request
from reminderd.when.instants import SECOND, localize, midnight, wall_time
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule, with_times

SIGNS = {"later": (1,), "earlier": (-1,), "either": (-1, 1)}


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
    """Gives a text to a reminder that was set without one, when "to call Mum" follows."""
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


@handles("change")
def move(actor: Actor, frame: Frame) -> Reply | None:
    """Moves what is named: a whole reminder, one day's time, or one of its times of day."""
    which, when = frame.which, frame.when
    if not when and frame.fallback is Fallback.SET and not frame.is_for_the_bot:
        return None
    if when and which.is_overdue:
        return answers.settle_overdue(actor, frame)
    period = times.period(actor, which.day) if when and which.day else None
    found = find(actor, which.on_any_day() if when else which, period and (period.start, period.resumes))
    found = which_dose.due_in(actor, found, period.start, period.resumes) if period else found
    is_whole = len(found) == 1 and (not found[0].rule or _is_repeat(actor, when))
    if period and not is_whole:
        due = which_dose.within(actor, found, period.start, period.resumes)
        return answers.put_off(actor, due, when, keep=due[0].shown_at)
    if when and which.is_next and not is_whole:
        due = [OneTime.next_of(actor, reminder) for reminder in found if reminder.due_at or len(found) == 1]
        return answers.put_off(actor, due, when, keep=found[0].due_at)
    if when and which.times and which.has_clock and len(found) == 1 and found[0].rule:
        return _move_clock(actor, found[0], which.times, when) or move_to(actor, found, when)
    return move_to(actor, found, when)


@handles("change")
def move_or_set(actor: Actor, frame: Frame) -> Reply | None:
    """Offers to move a reminder or set one, since without "to", "move the car at 5" is as likely a task."""
    if frame.how == "if_repeat" and not _is_repeat(actor, frame.when):  # "Make the bed at 9"
        return None
    choices, question = ways_to_move(actor, find(actor, frame.which), frame.when, named=True)
    question = question or actor.translator.say("Which do you mean?")
    return decide(actor, choices + requests.as_new(actor), question)


@handles("change")
def shift(actor: Actor, frame: Frame) -> Reply:
    """Moves a reminder by a length of time. Whole days keep the time of day.

    People use "forward" for either way.
    """
    found, choices = find(actor, frame.which), list[Choice]()
    for reminder, by in product(found, [sign * times.length(frame.length) for sign in SIGNS[frame.how]]):
        due = reminder.due_at or actor.now
        start = due + by if by.seconds else wall_time(due, actor.zone) + by
        request = Request("", (Schedule.checked(start, actor.zone),))
        own = list(_moves(actor, reminder, request, request))
        if by > timedelta() and reminder.rule and (rang := which_dose.waiting(actor, reminder)):
            own.insert(0, _put_off(actor, rang, actor.now + by))
        choices += _named(actor, reminder, own) if len(found) > 1 else own
    return decide(actor, choices)


def move_to(actor: Actor, found: Sequence[Reminder], when: str) -> Reply:
    """Gives one of some reminders a new time, and asks for whatever is missing."""
    if when:
        with suppress(times.VagueTime):
            return decide(actor, *ways_to_move(actor, found, when, named=len(found) > 1))
    if len(found) > 1:
        return questions.ask_which(actor, found, "/move")
    question = actor.translator.say("When should it be instead? {text}", text=shorten(found[0].text, 90))
    return Reply(question, questions.time_buttons(actor), missing_time={"move": found[0].id}, asks=True)


def ways_to_move(
    actor: Actor, found: Sequence[Reminder], when: str, named: bool
) -> tuple[list[Choice], str | None]:
    """Returns the ways to give each reminder a new time, and any question about that time."""
    choices: list[Choice] = []
    actor = actor.about(found[0]) if len(found) == 1 else actor
    question, clocks, is_repeat = None, read_clocks(when, actor.context), _is_repeat(actor, when)
    for reminder in found:
        if clocks and reminder.rule:
            readings, doubt = [_at_clocks(actor, reminder, clocks)], None
        elif is_repeat and reminder.rule:
            readings, doubt = _as_new_repeat(actor, reminder, when)
        else:
            readings, doubt = times.readings(actor, when, _next_day(reminder))
        own = [
            choice
            for request in readings
            for choice in _moves(actor, reminder, request, _on_own_day(actor, reminder, when, request))
        ]
        is_once = not any(request.schedules[0].rule for request in readings)
        if reminder.rule and is_once and (rang := which_dose.waiting(actor, reminder)):
            own[:0] = (_put_off(actor, rang, request.first) for request in times.readings(actor, when)[0])
        choices += _named(actor, reminder, own) if named else own
        question = question or doubt
    return choices, question


def _move_clock(actor: Actor, reminder: Reminder, old: TimesOfDay, when: str) -> Reply | None:
    """Changes one of a series' several times of day, as in "the pills from 8am to 9am". Else None."""
    slots = islice(timing.times_after(reminder, actor.now), TIMES_COMPARED)
    clocks = {wall_time(at, actor.zone).time() for at in slots}
    if len(clocks) == 1 or versions.plan_of(reminder).is_elapsed:
        return None
    slot, say, choices = rings_at(actor, reminder, old)[0], actor.translator.say, []
    kept = clocks - {wall_time(slot, actor.zone).time()}
    readings, doubt = times.readings(actor, when, slot)
    for request in readings:
        once = say("Only the next: {when}", when=actor.translator.moment(request.first))
        choices.append(Choice(once, [Snooze(reminder.id, DueTime(slot), request.first)]))
        new = _at_clocks(actor, reminder, sorted({*kept, wall_time(request.first, actor.zone).time()}))
        every = Reschedule(reminder.id, Plan.of(new.schedules[0]))
        choices.append(Choice(say("All: {when}", when=times.describe(actor, new)), [every]))
    return decide(actor, choices, doubt)


def _as_new_repeat(actor: Actor, reminder: Reminder, when: str) -> tuple[list[Request], str | None]:
    """Reads a series' new repeat in its own zone. New days with no time keep each of its times of day."""
    zone = actor.zone if reminder.follows_user else versions.plan_of(reminder).zone
    said, clocks = split_times_of_day(when)[1], timing.remainder_of(reminder).times.clocks
    if said and said.parts.weekdays and not said.names_clock and len(clocks) > 1:
        when = f"{when} at {' and '.join(f'{clock:%H:%M}' for clock in clocks)}"
    return times.readings(actor, when, _next_day(reminder), replace(actor.context, zone=zone))


def _is_repeat(actor: Actor, when: str) -> bool:
    reading = read_time(when, actor.context)
    return isinstance(reading, Request) and bool(reading.schedules[0].rule)


def _next_day(reminder: Reminder) -> datetime:
    """Returns the time whose day is kept when only a clock time is given.

    A snooze must not take a weekly repeat to another weekday.
    """
    course = timing.remainder_of(reminder)
    is_sparse = reminder.rule and not course.times.is_frequent
    own = (timing.next_time(reminder) or course.next) if is_sparse else None
    return own or reminder.due_at or course.plan.first


def _on_own_day(actor: Actor, reminder: Reminder, when: str, request: Request) -> Request:
    """Returns the time from which a moved series goes on. A bare clock time waits for the series' day."""
    series = timing.remainder_of(reminder).times
    if request.schedules[0].rule or not series.rule or series.is_elapsed:
        return request
    wall = wall_time(request.first, actor.zone)
    day_ends = localize(datetime.combine(wall, time.max), actor.zone)
    if (own := series.previous(day_ends)) and actor.day_of(own) == wall.date():
        return request
    again, _ = times.readings(actor, when, series.after(day_ends))
    return next(
        (later for later in again if wall_time(later.first, actor.zone).time() == wall.time()), request
    )


def _at_clocks(actor: Actor, reminder: Reminder, clocks: Sequence[time]) -> Request:
    """Returns the same series with new times of day."""
    rule = with_times(timing.remainder_of(reminder).times.rule or "", clocks)
    day_begins = localize(midnight(reminder.due_at or actor.now, actor.zone), actor.zone)
    after = max(actor.now, day_begins - SECOND)
    return Request("", (Schedule.starting(after, actor.zone, rule, at=clocks[0]),))


def _moves(actor: Actor, reminder: Reminder, request: Request, for_all: Request) -> Iterator[Choice]:
    """Yields the ways to give a reminder a new time.

    A series that is given one new time may mean that one time, or all from then on.
    """
    schedule, when, say = request.schedules[0], times.describe(actor, request), actor.translator.say
    if schedule.rule or not reminder.rule:
        yield Choice(when, [Reschedule(reminder.id, Plan.of(schedule))])
        return
    if reminder.due_at:
        only = Snooze(reminder.id, occurrences.coming(actor, reminder), schedule.first)
        yield Choice(say("Only the next: {when}", when=when), [only])
    label = say("All, from {when}", when=times.describe(actor, for_all))
    # A wall time keeps 02:30 on the day that the clocks skip it.
    is_own_zone = for_all.schedules[0].zone.key == reminder.timezone
    yield Choice(label, [Move(reminder.id, for_all.schedules[0].start if is_own_zone else for_all.first)])


def _put_off(actor: Actor, rang: Occurrence, until: datetime) -> Choice:
    label = actor.translator.say("Only this one: {when}", when=actor.translator.moment(until))
    return Choice(label, [Snooze(rang.reminder_id, DueTime.of(rang), until)])


def _named(actor: Actor, reminder: Reminder, choices: Iterable[Choice]) -> list[Choice]:
    return [replace(choice, label=f"{wording.label(actor, reminder)} → {choice.label}") for choice in choices]
