"""Giving a reminder, or one of its times, a new time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice, product

from reminderd.actions import occurrences
from reminderd.actions.occurrences import DueTime, Snooze
from reminderd.actions.reminders import Move, Reschedule
from reminderd.assistant import questions
from reminderd.assistant.commands import answers, due_times, requests, targets, times
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core import courses, plans, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Occurrence, Reminder
from reminderd.views import wording
from reminderd.when.grammar.mentions import split_times_of_day
from reminderd.when.grammar.parser import read_clocks, read_time
from reminderd.when.grammar.results import Request
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule, with_times

WAYS = {"later": (1,), "earlier": (-1,), "up": (-1,)}


def move(actor: Actor, which: str = "", when: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    found = targets.matching(actor, which)
    if when:
        with suppress(times.VagueTime):
            return decide(actor, *choices_for(actor, found, when, named=len(found) > 1))
    return _ask_for_time(actor, found)


def move_or_set(actor: Actor, which: str, when: str) -> Reply:
    """Offers to move a reminder or set one, since without "to", "move the car at 5" is as likely a task."""
    actor = targets.on_their_clock(actor, which)
    choices, question = choices_for(actor, targets.matching(actor, which), when, named=True)
    return decide(
        actor, choices + requests.as_new(actor), question or actor.translator.say("Which do you mean?")
    )


def repeat_or_set(actor: Actor, which: str, when: str) -> Reply | None:
    """Offers to change a reminder's repeat, if the words give one.

    "Make the bed weekly" may be about a reminder, but "make the bed at 9" is not.
    """
    return move_or_set(actor, which, when) if _is_repeat(actor, when) else None


def choices_for(
    actor: Actor, found: Sequence[Reminder], when: str, named: bool
) -> tuple[list[Choice], str | None]:
    """Returns the ways to give each reminder a new time, and any question about that time."""
    choices: list[Choice] = []
    actor = actor.about(found[0]) if len(found) == 1 else actor
    question, clocks = None, read_clocks(when, actor.context)
    for reminder in found:
        if clocks and reminder.rule:
            readings, doubt = [_at_clocks(actor, reminder, clocks)], None
        else:
            readings, doubt = times.readings(actor, when, _next_day(reminder))
        own = [
            choice
            for request in readings
            for choice in _moves(actor, reminder, request, _on_own_day(actor, reminder, when, request))
        ]
        is_repeat = any(request.schedules[0].rule for request in readings)
        if reminder.rule and not is_repeat and (rang := due_times.waiting(actor, reminder)):
            own[:0] = (_put_off(actor, rang, request.first) for request in times.readings(actor, when)[0])
        choices += _named(actor, reminder, own) if named else own
        question = question or doubt
    return choices, question


def shift(actor: Actor, length: str, which: str = "", way: str = "later") -> Reply:
    """Moves it by so much. Whole days keep the time of day. People use "forward" for either way."""
    actor = targets.on_their_clock(actor, which)
    found, signs = targets.matching(actor, which), WAYS.get(way.casefold(), (-1, 1))
    choices: list[Choice] = []
    for reminder, by in product(found, [sign * times.length(length) for sign in signs]):
        due = reminder.due_at or actor.now
        start = due + by if by.seconds else wall_time(due, actor.zone) + by
        request = Request("", (Schedule.checked(start, actor.zone),))
        own = list(_moves(actor, reminder, request, request))
        if by > timedelta() and reminder.rule and (rang := due_times.waiting(actor, reminder)):
            own.insert(0, _put_off(actor, rang, actor.now + by))
        choices += _named(actor, reminder, own) if len(found) > 1 else own
    return decide(actor, choices)


def move_one(actor: Actor, when: str, which: str = "", day: str = "") -> Reply:
    """Moves one time of a series: the next, or that of a given day."""
    actor = targets.on_their_clock(actor, which)
    found = targets.matching(actor, which)
    within = times.stretch(actor, day) if day else None
    if within:
        found = due_times.reminders_due(actor, found, within)
    if len(found) == 1 and (_is_repeat(actor, when) or not found[0].rule):
        return move(actor, str(found[0].id), when)
    if within:
        due = due_times.within(actor, found, within)
        return answers.put_off(actor, due, when, keep=due[0].shown_at)
    coming = [due_times.coming(actor, reminder) for reminder in found if reminder.due_at or len(found) == 1]
    return answers.put_off(actor, coming, when, keep=found[0].due_at)


def move_clock(actor: Actor, which: str, when: str) -> Reply | None:
    """Changes one of a series' several times of day, as in "the pills from 8am to 9am". Else None."""
    actor = targets.on_their_clock(actor, which)
    (reminder, *others), old = targets.matching(actor, which), split_times_of_day(which)[1]
    if others or not (old and reminder.rule) or timing.plan_of(reminder).is_elapsed:
        return None
    slot, say = targets.rings_at(actor, reminder, old)[0], actor.translator.say
    slots = islice(timing.slots_after(reminder, actor.now), targets.TIMES_COMPARED)
    clocks = {wall_time(at, actor.zone).time() for at in slots}
    if len(clocks) == 1:
        return None
    kept, choices = clocks - {wall_time(slot, actor.zone).time()}, []
    readings, doubt = times.readings(actor, when, slot)
    for request in readings:
        once = Snooze(reminder.id, DueTime(slot), request.first)
        choices.append(
            Choice(say("Only the next: {when}", when=actor.translator.moment(request.first)), [once])
        )
        new = _at_clocks(actor, reminder, sorted({*kept, wall_time(request.first, actor.zone).time()}))
        every = Reschedule(reminder.id, Plan.of(new.schedules[0]))
        choices.append(Choice(say("All: {when}", when=requests.describe(actor, new)), [every]))
    return decide(actor, choices, doubt)


def _is_repeat(actor: Actor, when: str) -> bool:
    reading = read_time(when, actor.context)
    return isinstance(reading, Request) and bool(reading.schedules[0].rule)


def _next_day(reminder: Reminder) -> datetime:
    """Returns the time whose day a new time keeps.

    A snooze must not take a weekly repeat to another weekday.
    """
    course = plans.course_of(reminder)
    is_sparse = reminder.rule and not course.times.is_frequent
    own = (timing.next_slot(reminder) or course.next) if is_sparse else None
    return own or reminder.due_at or course.plan.first


def _on_own_day(actor: Actor, reminder: Reminder, when: str, request: Request) -> Request:
    """Returns where a whole series goes on from. A bare time that has passed waits for its next day."""
    series = plans.course_of(reminder).times
    if request.schedules[0].rule or not series.rule or series.is_elapsed:
        return request
    wall = wall_time(request.first, actor.zone)
    day_ends = localize(datetime.combine(wall, time.max), actor.zone)
    if (own := series.previous(day_ends)) and wall_time(own, actor.zone).date() == wall.date():
        return request
    again, _ = times.readings(actor, when, series.after(day_ends))
    return next(
        (later for later in again if wall_time(later.first, actor.zone).time() == wall.time()), request
    )


def _at_clocks(actor: Actor, reminder: Reminder, clocks: Sequence[time]) -> Request:
    """Returns the series on its own days, at several new times of day."""
    rule = with_times(plans.course_of(reminder).times.rule or "", clocks)
    day_begins = localize(courses.midnight(reminder.due_at or actor.now, actor.zone), actor.zone)
    after = max(actor.now, day_begins - SECOND)
    return Request("", (Schedule.starting(after, actor.zone, rule, at=clocks[0]),))


def _moves(actor: Actor, reminder: Reminder, request: Request, for_all: Request) -> Iterator[Choice]:
    """Yields the ways to give a reminder a new time.

    A series that is given one new time may mean that one time, or all from then on.
    """
    schedule, when, say = request.schedules[0], requests.describe(actor, request), actor.translator.say
    if schedule.rule or not reminder.rule:
        yield Choice(when, [Reschedule(reminder.id, Plan.of(schedule))])
        return
    if reminder.due_at:
        only = Snooze(reminder.id, occurrences.coming(actor, reminder), schedule.first)
        yield Choice(say("Only the next: {when}", when=when), [only])
    label = say("All, from {when}", when=requests.describe(actor, for_all))
    yield Choice(label, [Move(reminder.id, for_all.first)])


def _put_off(actor: Actor, rang: Occurrence, until: datetime) -> Choice:
    label = actor.translator.say("Only this one: {when}", when=actor.translator.moment(until))
    return Choice(label, [Snooze(rang.reminder_id, DueTime.of(rang), until)])


def _named(actor: Actor, reminder: Reminder, choices: Iterable[Choice]) -> list[Choice]:
    return [replace(choice, label=f"{wording.label(actor, reminder)} → {choice.label}") for choice in choices]


def _ask_for_time(actor: Actor, found: Sequence[Reminder]) -> Reply:
    if len(found) > 1:
        return targets.ask_which(actor, found, "/move")
    question = actor.translator.say("When should it be instead? {text}", text=shorten(found[0].text, 90))
    return Reply(question, questions.time_buttons(actor), missing_time={"move": found[0].id}, asks=True)
