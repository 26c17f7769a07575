"""Asking about a request that could double a medicine: is it a change to the first, or another?"""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.actions.occurrences import DueTime, Snooze
from reminderd.actions.reminders import Cancel, Reschedule, Reword, SetAmount, SetNag, SetWarnings
from reminderd.core import doses, events, record, timing
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.core.intents import Doubt, Intent
from reminderd.core.messages import shorten
from reminderd.medicines import cabinet, names
from reminderd.plans import owed
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.when.amounts import amount_in, with_amount
from reminderd.when.instants import SECOND
from reminderd.when.plan import Plan

MOST_OFFERED = 4
TIMES_COMPARED = 8
SAME_DOSE_WITHIN = timedelta(hours=1)


class Request(NamedTuple):
    text: str
    plan: Plan | None  # None for a medicine that is taken as needed.
    nag: timedelta | None = None
    warnings: tuple[timedelta, ...] = ()


Then = Callable[
    [int], list[Intent]
]  # Gives what else the request does, for a reminder that is changed instead.


def nothing(reminder_id: int) -> list[Intent]:
    return []


def check(actor: Actor, request: Request, again: Intent, then: Then = nothing) -> None:
    """Raises the question, if there is one. Its answer "Add another" runs `again`."""
    if found := doubled_by(actor, request):
        raise question(actor, request, found, again, then)


def doubled_by(actor: Actor, request: Request, *, or_the_same: bool = False) -> list[Reminder]:
    """Returns the user's reminders that a request could double, the likeliest first.

    The operator is never asked. Nor is someone who repeats a request exactly, who hears that it is set.
    """
    if actor.turn is None:
        return []
    known = cabinet.known_to(actor.session, actor.chat.id, actor.user.id)
    repeats = request.plan is None or bool(request.plan.rule)
    name = names.medicine_in(request.text, known, repeats=repeats)
    if not (name := name or (request.plan is None and names.name_in(request.text)) or None):
        return []
    # "Insulin glargine" may be the "insulin" that they have, and only they can say.
    alike = [
        medicine
        for own, medicine in known.items()
        if names.are_related(own, name) or names.are_related(name, own)
    ]
    running = [each for medicine in dict.fromkeys(alike) for each in cabinet.in_use(actor.session, medicine)]
    if not or_the_same and any(_is_repeated(reminder, request) for reminder in running):
        return []
    changed = events.of_reminders(events.of_turn(actor.session, actor.turn.id)) if running else []
    just_set = {event.reminder_id for event in changed if Happened.SET in event.what}
    found = [each for each in running if _could_double(actor, each, request, is_new=each.id in just_set)]
    return sorted(found, key=lambda reminder: _distance(actor, reminder, request))[:MOST_OFFERED]


def question(
    actor: Actor,
    request: Request,
    found: Sequence[Reminder],
    again: Intent,
    then: Then = nothing,
) -> Doubt:
    say = actor.translator.say
    lines = [
        say("💊 That medicine is set already:"),
        *(f"• {_describe(actor, reminder)}" for reminder in found),
    ]
    lines.append(
        say("Is “{text}” a change, or another as well? It is not set yet.", text=shorten(request.text, 100))
    )
    choices = []
    for reminder in found:
        label = (
            say("Change it") if len(found) == 1 else f"{say('Change it')}: {_describe(actor, reminder, 20)}"
        )
        changes = _changes(actor, reminder, request)
        choices.append((label, [*changes, *then(reminder.id)] if changes else [Cancel(reminder.id), again]))
    return Doubt("\n".join(lines), [*choices, (say("Add another"), [again])])


def _is_repeated(reminder: Reminder, request: Request) -> bool:
    if reminder.text != request.text or reminder.is_paused or reminder.problem:
        return False
    if request.plan is None:
        return doses.is_as_needed(reminder)
    own = (timing.next_time(reminder), reminder.rule, versions.plan_of(reminder).stages)
    return own == (request.plan.first, request.plan.rule, request.plan.stages)


def _could_double(actor: Actor, reminder: Reminder, request: Request, *, is_new: bool) -> bool:
    """One message may give a medicine several times of day, so what it set counts only if as near."""
    if is_new:
        return _distance(actor, reminder, request) < SAME_DOSE_WITHIN
    if request.plan is None or request.plan.rule:
        return True
    if not reminder.rule or reminder.problem:  # It has no gap.
        return reminder.due_at == request.plan.first
    return _distance(actor, reminder, request) <= record.usual_gap(reminder, request.plan.first) / 2


def _distance(actor: Actor, reminder: Reminder, request: Request) -> timedelta:
    """Returns how far the request's first time is from the nearest dose of a reminder."""
    if request.plan is None or reminder.problem:
        return timedelta() if doses.is_as_needed(reminder) else timedelta.max
    at = request.plan.first
    return min((abs(due - at) for due in _doses_around(reminder, at)), default=timedelta.max)


def _doses_around(reminder: Reminder, at: datetime) -> list[datetime]:
    version = versions.version_of(reminder)
    if doses.is_as_needed(reminder) or version.is_paused(at):
        return []
    before = owed.last_ring(version, at)
    return list(filter(None, [before, next(timing.times_after(reminder, at), None), reminder.due_at]))


def _changes(actor: Actor, reminder: Reminder, request: Request) -> list[Intent]:
    """Returns what makes a reminder into the request, or nothing if it must be replaced.

    What the request does not mention stays.
    """
    plan, amount = request.plan, amount_in(request.text)
    if plan is None or doses.is_as_needed(reminder) or reminder.problem:
        return []
    if reminder.rule and not plan.rule:
        return [Snooze(reminder.id, _dose_to_move(actor, reminder, plan.first), plan.first, amount)]
    old, changes = versions.plan_of(reminder), list[Intent]()
    is_same_time = old.upcoming(actor.now, TIMES_COMPARED) == plan.upcoming(actor.now, TIMES_COMPARED)
    if plan.stages or plan.total or not is_same_time:
        changes.append(Reschedule(reminder.id, plan))
    if cabinet.read_dosage(request.text) or not (changes or reminder.dosage):
        changes.append(Reword(reminder.id, request.text, is_another=True))
    if (
        amount
        and not plan.stages
        and (timing.has_dated_amounts(reminder) or any(stage.amount for stage in old.stages))
    ):
        changes.append(SetAmount(reminder.id, amount, actor.now))
    if request.nag is not None:
        changes.append(SetNag(reminder.id, request.nag or None))
    if request.warnings:
        changes.append(SetWarnings(reminder.id, request.warnings))
    return changes or [Reschedule(reminder.id, plan)]


def _dose_to_move(actor: Actor, reminder: Reminder, to: datetime) -> DueTime:
    """Returns the dose nearest to a time, of those that have no answer."""
    rang = record.unanswered(actor.session, reminder)
    ahead = [DueTime(at) for at in _doses_around(reminder, to - SECOND) if timing.dose_at(reminder, at)]
    open_doses = [*([DueTime.of(rang)] if rang else []), *ahead]
    return min(open_doses, key=lambda due: abs(due.at - to), default=DueTime(to))


def _describe(actor: Actor, reminder: Reminder, width: int = 100) -> str:
    text = shorten(with_amount(reminder.text, timing.next_amount(reminder)), width)
    if doses.is_as_needed(reminder):
        return f"{text} · {actor.translator.say('As needed')}"
    return f"{text} · {actor.translator.brief(reminder.due_at, actor.now)}" if reminder.due_at else text
