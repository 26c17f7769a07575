"""Done, skip and snooze, which are about one time of a reminder."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from reminderd.actions import occurrences
from reminderd.actions.occurrences import Complete, DueTime, Skip, Snooze
from reminderd.actions.reminders import Reschedule
from reminderd.assistant import subject
from reminderd.assistant.commands import requests, targets, times
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import MOST_CHOICES, Choice, Reply, decide, do
from reminderd.core import record
from reminderd.core.actor import Actor
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder
from reminderd.text.language import Refusal
from reminderd.views import wording
from reminderd.when.grammar.parser import read_time
from reminderd.when.grammar.results import Request
from reminderd.when.plan import Plan

USUAL_SNOOZE = timedelta(minutes=10)
NEAR_ENOUGH_TO_TICK = timedelta(days=1)
ALL_THAT_RANG = re.compile(r"(?:them |those )?(?:all|both|everything)(?: of them)?", re.IGNORECASE)


class Target(NamedTuple):
    """One time of a reminder that some words may mean."""

    label: str
    reminder_id: int
    due: DueTime
    has_rung: bool = False


def done(actor: Actor, which: str = "", upcoming: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    if together := _together(actor, which):
        return do(
            *(Complete(one.reminder_id, one.due, "named" if one.has_rung else "perhaps") for one in together)
        )
    found, question = _targets(actor, which, bool(upcoming), ticking=True)
    is_named = upcoming or "@" in which
    return _complete(actor, found, question, early=bool(subject.warned_of(actor)), is_named=bool(is_named))


def already_done(actor: Actor, which: str = "") -> Reply:
    """Marks a time done, which, unlike after a bare "done", may be one that has yet to ring."""
    replied_to = subject.replied_to(actor)
    is_about_a_ring = subject.just_rang(actor) or (replied_to and replied_to.occurrence)
    if targets.PRONOUN.fullmatch(which) and is_about_a_ring:
        return done(actor, which)
    return _complete(actor, *_of_reminders(actor, which, ticking=True), early=True)


def skip(actor: Actor, which: str = "", upcoming: str = "") -> Reply:
    actor = targets.on_their_clock(actor, which)
    if together := _together(actor, which):
        return do(*(Skip(target.reminder_id, target.due) for target in together))
    found, question = _targets(actor, which, bool(upcoming))
    choices = [Choice(target.label, [Skip(target.reminder_id, target.due)]) for target in found]
    return decide(actor, _with_all(actor, found, choices), question)


def silence(actor: Actor) -> Reply:
    """Asks what is to become of a ring, since "be quiet" does not say that the dose was taken."""
    if not (rang := [row for row in subject.ringing(actor)[0] if row.state == OccurrenceState.OPEN]):
        raise NoTask("No reminder is waiting for an answer.")
    say, later = actor.translator.say, actor.now + USUAL_SNOOZE
    dues = [(row.reminder_id, DueTime.of(row)) for row in rang]
    text = actor.translator.join([_recorded(actor, row).label for row in rang[:3]])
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
    if together := _together(actor, which):
        return _put_off_all(actor, [(target.reminder_id, target.due) for target in together], when)
    found, question = _targets(actor, which, upcoming=False)
    if rung := [target for target in found if target.has_rung]:
        found = rung
    else:
        question = actor.translator.say("That one has not rung yet. Move it?")
    if "press" in actor.message.details:
        _refuse_second_press(actor, found[0])
    if when.casefold() != "tomorrow":
        return put_off(actor, found, when, question)
    choices = [
        Choice(
            target.label, [Snooze(target.reminder_id, target.due, occurrences.tomorrow(actor, target.due.at))]
        )
        for target in found
    ]
    return decide(actor, _with_all(actor, found, choices), question)


def put_off(
    actor: Actor, found: list[Target], when: str, question: str | None = None, keep: datetime | None = None
) -> Reply:
    if when.isdecimal() and not keep:  # "10" may be minutes, or o'clock.
        ways = [f"{when} min", *([when] if read_time(when, actor.context) else [])]
        readings, doubt = [request for way in ways for request in times.readings(actor, way)[0]], None
    else:
        possible, doubt = times.readings(actor, when, keep)
        readings = list(possible)
    choices = [
        _putting_off(actor, target, request, len(found) > 1) for target in found for request in readings
    ]
    return decide(actor, _with_all(actor, found, choices), doubt or question)


def overdue(actor: Actor, when: str = "", shown_at: str = "") -> Reply:
    """Moves all that rang and were never marked done or, with no time, clears them."""
    # An old list's button must not take what has rung since.
    rows = [
        (row.reminder_id, DueTime.of(row))
        for row in occurrences.overdue_one_offs(actor)
        if not shown_at or row.due_at.timestamp() <= int(shown_at)
    ]
    if not rows:
        raise Refusal("Nothing is overdue.")
    if not when:
        return do(*(Skip(*row) for row in rows))
    return _put_off_all(actor, rows, when)


def _put_off_all(actor: Actor, rows: list[tuple[int, DueTime]], when: str) -> Reply:
    if when.casefold() == "tomorrow":
        return do(*(Snooze(number, due, occurrences.tomorrow(actor, due.at)) for number, due in rows))
    readings, doubt = times.readings(actor, when)
    choices = [
        Choice(requests.describe(actor, request), [Snooze(*row, request.first) for row in rows])
        for request in readings
    ]
    return decide(actor, choices, doubt)


def again_or_move(actor: Actor, reminder: Reminder, when: str) -> Reply:
    """Asks whether to remind again or to move, since putting off a warning does not move the flight."""
    choices, say = [], actor.translator.say
    for request in times.readings(actor, when)[0]:
        at, again = (
            requests.describe(actor, request),
            requests.intents(request, reminder.text, subject.origin(actor)),
        )
        choices.append(Choice(say("Also remind me: {when}", when=at), again))
        if reminder.due_at:
            move = Snooze(reminder.id, occurrences.coming(actor, reminder), request.first)
            choices.append(Choice(say("Move it to {when}", when=at), [move]))
    return decide(actor, choices, say("Which do you mean?"))


def coming(actor: Actor, reminder: Reminder) -> Target:
    return Target(wording.label(actor, reminder), reminder.id, occurrences.coming(actor, reminder))


def _recorded(actor: Actor, row: Occurrence) -> Target:
    return Target(wording.label(actor, row.reminder, row.due_at), row.reminder_id, DueTime.of(row), True)


def _complete(
    actor: Actor, found: list[Target], question: str | None, early: bool, is_named: bool = False
) -> Reply:
    """Marks one of the times done, or asks which.

    A button names its time. Words that name none leave it to the verb to ask.
    """
    if len(found) == 1 and not (question or is_named):
        return do(Complete(found[0].reminder_id, found[0].due, "early" if early else "perhaps"))
    choices = [Choice(target.label, [Complete(target.reminder_id, target.due)]) for target in found]
    return decide(actor, _with_all(actor, found, choices), question)


def _with_all(actor: Actor, found: list[Target], choices: list[Choice]) -> list[Choice]:
    """Adds All to one choice for each of several reminders that have rung."""
    is_one_each = len({target.reminder_id for target in found}) == len(found) == len(choices) > 1
    if not (is_one_each and all(target.has_rung for target in found)):
        return choices
    intents = [intent for choice in choices for intent in choice.intents]
    choices.insert(MOST_CHOICES - 1, Choice(actor.translator.say("All {n}", n=len(found)), intents))
    return choices


def _together(actor: Actor, which: str) -> list[Target]:
    """Returns a time for each of several reminders, as in "#1 and #2", or "them all" after rings."""
    if ALL_THAT_RANG.fullmatch(which):
        return [_recorded(actor, row) for row in subject.rang_together(actor)]
    reminders = [] if re.match(r"\d+[.@]", which) else targets.named_together(actor, which)
    waiting = [(reminder, record.unanswered(actor.session, reminder)) for reminder in reminders]
    if re.match(r"all |both ", which, re.IGNORECASE):  # "All my pills" are those that are waiting.
        return [_recorded(actor, row) for _, row in waiting if row and record.is_nearer(row, actor.now)]
    return [
        _recorded(actor, row) if row and record.is_nearer(row, actor.now) else coming(actor, reminder)
        for reminder, row in waiting
    ]


def _targets(
    actor: Actor, which: str, upcoming: bool, ticking: bool = False
) -> tuple[list[Target], str | None]:
    """Returns the times that may be meant and, unless that is certain, the question to ask."""
    if numbers := re.fullmatch(r"(\d{1,10})([.@])(\d{1,10})", which):
        reminder, number = actor.reminder(int(numbers[1])), int(numbers[3])
        if numbers[2] == ".":
            return [_recorded(actor, actor.occurrence(reminder, number))], None
        at = datetime.fromtimestamp(number, UTC)
        return [Target(wording.label(actor, reminder, at), reminder.id, DueTime(at), True)], None
    replied_to, which = subject.replied_to(actor), "" if ALL_THAT_RANG.fullmatch(which) else which
    on_a_receipt = replied_to and replied_to.reminder_id and not replied_to.occurrence
    if upcoming or on_a_receipt or not targets.PRONOUN.fullmatch(which):
        return _of_reminders(actor, which, upcoming, ticking)
    rang, certain = subject.ringing(actor)
    found = [_recorded(actor, row) for row in rang]
    if (warned_of := subject.warned_of(actor)) and warned_of.due_at:
        found, certain = [coming(actor, warned_of), *found], False
    if not found:
        raise NoTask("No reminder is waiting for an answer.")
    if (
        ticking
        and rang
        and not (replied_to or subject.just_rang(actor) or record.is_nearer(rang[0], actor.now))
    ):
        found.append(coming(actor, rang[0].reminder))
    return found, None if certain else actor.translator.say("Which do you mean?")


def _of_reminders(
    actor: Actor, which: str, upcoming: bool = False, ticking: bool = False
) -> tuple[list[Target], str | None]:
    """Returns each named reminder's time that is nearest to now, and any question to ask.

    Ticking the wrong dose is worse than a question.
    """
    found, question = [], None
    matches, words = targets.matching(actor, which), targets.keywords(which)
    if ticking and not (which.lstrip("#").isdigit() or targets.PRONOUN.fullmatch(which)):
        likely = [reminder for reminder in matches if not targets.is_errand_for(reminder, words)]
        matches, question = (
            likely or matches,
            None if likely else actor.translator.say("Do you mean this one?"),
        )
    for reminder in matches:
        waiting = None if upcoming else record.unanswered(actor.session, reminder)
        found += [_recorded(actor, waiting)] if waiting else []
        if not (waiting and record.is_nearer(waiting, actor.now)) and (reminder.due_at or len(matches) == 1):
            found.append(coming(actor, reminder))
    if not found:
        raise Refusal("That reminder has no more times.")
    if ticking and (near := [target for target in found if target.due.at - actor.now <= NEAR_ENOUGH_TO_TICK]):
        question = question or (actor.translator.say("Do you mean this one?") if near != found else None)
        found = near
    return found, question if len(found) == 1 else None


def _putting_off(actor: Actor, target: Target, request: Request, named: bool) -> Choice:
    when, schedule = requests.describe(actor, request), request.schedules[0]
    snoozed = Snooze(target.reminder_id, target.due, schedule.first)
    intent = Reschedule(target.reminder_id, Plan.of(schedule)) if schedule.rule else snoozed
    return Choice(f"{target.label} → {when}" if named else when, [intent])


def _refuse_second_press(actor: Actor, target: Target) -> None:
    """Refuses a snooze button that is pressed again before its ring has been updated."""
    if target.due.occurrence_id:
        row = actor.occurrence(actor.reminder(target.reminder_id), target.due.occurrence_id)
        if row.state == OccurrenceState.WAITING and row.answered_at and row.ring_at:
            raise Refusal(
                "That one is already snoozed until {when}.", when=actor.translator.moment(row.ring_at)
            )
