"""Done, skip and snooze, which are about one time of a reminder."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from reminderd.actions import occurrences
from reminderd.actions.intents import Intent
from reminderd.actions.occurrences import Complete, DueTime, Skip, Snooze
from reminderd.actions.reminders import Reschedule
from reminderd.assistant import subject
from reminderd.assistant.commands import due_times, requests, targets, times
from reminderd.assistant.commands.due_times import OneTime
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import MOST_CHOICES, Choice, Reply, decide, do
from reminderd.core.actor import Actor
from reminderd.store.tables import OccurrenceState, Reminder
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_time
from reminderd.when.grammar.results import Request
from reminderd.when.plan import Plan

USUAL_SNOOZE = timedelta(minutes=10)
TOMORROW = "tomorrow"  # What the Tomorrow button sends. It keeps the clock time, unlike the grammar's word.


def done(actor: Actor, which: str = "", upcoming: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    if together := due_times.together(actor, which):
        return do(
            *(Complete(one.reminder.id, one.due, "named" if one.has_rung else "perhaps") for one in together)
        )
    found, question = due_times.meant(actor, which, bool(upcoming), ticking=True)
    if upcoming or "@" in which:
        return _choose(actor, found, Complete, question)
    return _complete(actor, found, question, early=bool(subject.warned_of(actor)))


def already_done(actor: Actor, which: str = "") -> Reply:
    """Marks a time done, which, unlike after a bare "done", may be one that has yet to ring."""
    replied_to = subject.replied_to(actor)
    is_about_a_ring = subject.just_rang(actor) or (replied_to and replied_to.occurrence)
    if targets.PRONOUN.fullmatch(which) and is_about_a_ring:
        return done(actor, which)
    return _complete(actor, *due_times.of_reminders(actor, which, ticking=True), early=True)


def skip(actor: Actor, which: str = "", upcoming: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    if together := due_times.together(actor, which):
        return do(*(Skip(one.reminder.id, one.due) for one in together))
    found, question = due_times.meant(actor, which, bool(upcoming))
    return _choose(actor, found, Skip, question)


def silence(actor: Actor) -> Reply:
    """Asks what is to become of a ring, since "be quiet" does not say that the dose was taken."""
    if not (rang := [row for row in subject.ringing(actor)[0] if row.state == OccurrenceState.OPEN]):
        raise NoTask("No reminder is waiting for an answer.")
    say, later = actor.translator.say, actor.now + USUAL_SNOOZE
    dues = [(row.reminder_id, DueTime.of(row)) for row in rang]
    text = actor.translator.join([due_times.recorded(row).label(actor) for row in rang[:3]])
    choices = [
        Choice(say("Mark done: {text}", text=text), [Complete(*due) for due in dues]),
        Choice(say("Skip: {text}", text=text), [Skip(*due) for due in dues]),
        Choice(
            say("Snooze {text}: {when}", text=text, when=actor.translator.brief(later, actor.now)),
            [Snooze(*due, later) for due in dues],
        ),
    ]
    return decide(actor, choices)


def snooze(actor: Actor, which: str = "", when: str = "10 min", minutes: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    when = f"{minutes} min" if minutes else when
    if targets.PRONOUN.fullmatch(which) and (warned_of := subject.warned_of(actor)):
        return again_or_move(actor, warned_of, when)
    if together := due_times.together(actor, which):
        return _put_off_all(actor, together, when)
    found, question = due_times.meant(actor, which, upcoming=False)
    if rung := [one for one in found if one.has_rung]:
        found = rung
    else:
        question = actor.translator.say("That one has not rung yet. Move it?")
    if "press" in actor.message.details:
        _refuse_second_press(actor, found[0])
    if when.casefold() == TOMORROW:
        return _choose(actor, found, partial(_until_tomorrow, actor), question)
    return put_off(actor, found, when, question)


def put_off(
    actor: Actor, found: list[OneTime], when: str, question: str | None = None, keep: datetime | None = None
) -> Reply:
    if when.isdecimal() and not keep:  # "10" may be minutes, or o'clock.
        ways = [f"{when} min", *([when] if read_time(when, actor.context) else [])]
        readings, doubt = [request for way in ways for request in times.readings(actor, way)[0]], None
    else:
        readings, doubt = times.readings(actor, when, keep)
    choices = [_putting_off(actor, one, request, len(found) > 1) for one in found for request in readings]
    return decide(actor, _with_all(actor, found, choices), doubt or question)


def overdue(actor: Actor, when: str = "", shown_at: str = "") -> Reply:
    """Moves all that rang and were never marked done or, with no time, clears them."""
    # An old list's button must not take what has rung since.
    found = [
        due_times.recorded(row)
        for row in occurrences.overdue_one_offs(actor)
        if not shown_at or row.due_at.timestamp() <= int(shown_at)
    ]
    if not found:
        raise Refusal("Nothing is overdue.")
    return (
        _put_off_all(actor, found, when) if when else do(*(Skip(one.reminder.id, one.due) for one in found))
    )


def again_or_move(actor: Actor, reminder: Reminder, when: str) -> Reply:
    """Asks whether to remind again or to move, since putting off a warning does not move the flight."""
    choices, say = [], actor.translator.say
    for request in times.readings(actor, when)[0]:
        at = requests.describe(actor, request)
        again = requests.intents(request, reminder.text, subject.origin(actor))
        choices.append(Choice(say("Also remind me: {when}", when=at), again))
        if reminder.due_at:
            move = Snooze(reminder.id, occurrences.coming(actor, reminder), request.first)
            choices.append(Choice(say("Move it to {when}", when=at), [move]))
    return decide(actor, choices, say("Which do you mean?"))


def _complete(actor: Actor, found: list[OneTime], question: str | None, early: bool) -> Reply:
    """Marks one of the times done, or asks which. The verb itself asks about one that has not rung."""
    if len(found) == 1 and not question:
        return do(Complete(found[0].reminder.id, found[0].due, "early" if early else "perhaps"))
    return _choose(actor, found, Complete, question)


def _choose(
    actor: Actor, found: list[OneTime], verb: Callable[[int, DueTime], Intent], question: str | None
) -> Reply:
    choices = [Choice(one.label(actor), [verb(one.reminder.id, one.due)]) for one in found]
    return decide(actor, _with_all(actor, found, choices), question)


def _with_all(actor: Actor, found: list[OneTime], choices: list[Choice]) -> list[Choice]:
    """Adds All to one choice for each of several reminders that have rung."""
    is_one_each = len({one.reminder for one in found}) == len(found) == len(choices) > 1
    if not (is_one_each and all(one.has_rung for one in found)):
        return choices
    intents = [intent for choice in choices for intent in choice.intents]
    choices.insert(MOST_CHOICES - 1, Choice(actor.translator.say("All {n}", n=len(found)), intents))
    return choices


def _until_tomorrow(actor: Actor, reminder_id: int, due: DueTime) -> Snooze:
    return Snooze(reminder_id, due, occurrences.tomorrow(actor, due.at))


def _put_off_all(actor: Actor, found: list[OneTime], when: str) -> Reply:
    if when.casefold() == TOMORROW:
        return do(*(_until_tomorrow(actor, one.reminder.id, one.due) for one in found))
    return times.choose(actor, when, lambda at: [Snooze(one.reminder.id, one.due, at) for one in found])


def _putting_off(actor: Actor, one: OneTime, request: Request, named: bool) -> Choice:
    when, schedule = requests.describe(actor, request), request.schedules[0]
    snoozed = Snooze(one.reminder.id, one.due, schedule.first)
    intent = Reschedule(one.reminder.id, Plan.of(schedule)) if schedule.rule else snoozed
    return Choice(f"{one.label(actor)} → {when}" if named else when, [intent])


def _refuse_second_press(actor: Actor, one: OneTime) -> None:
    """Refuses a snooze button that is pressed again before its ring has been updated."""
    if one.due.occurrence_id:
        row = actor.occurrence(one.reminder, one.due.occurrence_id)
        if row.state == OccurrenceState.WAITING and row.answered_at and row.ring_at:
            raise Refusal(
                "That one is already snoozed until {when}.", when=actor.translator.moment(row.ring_at)
            )
