"""Asking about a request that could double a medicine: is it a change to the first, or another?"""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.actions.occurrences import DueTime, Snooze
from reminderd.actions.reminders import Cancel, EndAfter, Reschedule, Reword, SetAmount, SetNag, SetWarnings
from reminderd.core import doses, events, record, timing
from reminderd.core.actor import Actor
from reminderd.core.checks import checked_text
from reminderd.core.events import Happened
from reminderd.core.intents import Doubt, Intent
from reminderd.core.messages import shorten
from reminderd.medicines import cabinet, dependants, names
from reminderd.medicines.given import GivenMedicine
from reminderd.plans import owed
from reminderd.plans.starting import are_the_same
from reminderd.store import versions
from reminderd.store.tables import Chat, Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.amounts import amount_in, with_amount
from reminderd.when.instants import DAY, SECOND, localize, midnight
from reminderd.when.plan import Plan

MOST_OFFERED = 4
SAME_DOSE_WITHIN = timedelta(hours=1)


class Wanted(NamedTuple):
    """A reminder that is asked for."""

    text: str
    plan: Plan
    chat: Chat
    kind: ReminderKind
    nag: timedelta | None = None
    warnings: tuple[timedelta, ...] = ()
    medicine: GivenMedicine | None = None
    is_chore: bool = False
    dependant: str = ""
    perhaps_for: str = ""  # A word in the text that may be a dependant's name.

    @property
    def is_as_needed(self) -> bool:
        return self.kind == ReminderKind.AS_NEEDED

    @property
    def is_once(self) -> bool:
        return not (self.is_as_needed or self.plan.rule)


def for_whom(actor: Actor, wanted: Wanted, said: str | None) -> Wanted:
    """Returns a request with its dependant: as `said` in an answer, as given, or else as its text has it."""
    whose = actor.session, wanted.chat, actor.user
    if (said := wanted.medicine.dependant if said is None and wanted.medicine else said) is not None:
        dependant = cabinet.checked_dependant(*whose, said)
        return wanted._replace(
            text=checked_text(dependants.labelled(wanted.text, dependant)), dependant=dependant
        )
    found = cabinet.dependants_in(*whose, wanted.text)
    if not (found and name_of(actor, wanted._replace(dependant=found[0].name))):
        return wanted
    if actor.turn and found[0].is_sure and not dependants.surely(found):
        raise Refusal("Each person has their own doses and limits, so please set one for each.")
    dependant = dependants.surely(found)
    return wanted._replace(dependant=dependant, perhaps_for="" if dependant else found[0].name)


def question_of_whom(actor: Actor, wanted: Wanted, answer: Callable[[str], Intent]) -> Doubt:
    say, name = actor.translator.say, wanted.perhaps_for
    return Doubt(
        say(
            "💊 Is “{text}” for someone called {name}? It is not set yet.",
            text=shorten(wanted.text, 100),
            name=name,
        ),
        [(say("For {name}", name=name), [answer(name)]), (say("For me"), [answer("")])],
    )


def name_of(actor: Actor, wanted: Wanted) -> str | None:
    """Returns the name of the medicine that a new reminder would be a dose of, or None for a chore."""
    if wanted.medicine:
        return wanted.medicine.checked_name(wanted.dependant)
    text = dependants.without(wanted.text, wanted.dependant) or wanted.text
    if wanted.is_as_needed or any(stage.amount for stage in wanted.plan.stages):
        return names.name_in(text)
    if wanted.is_chore or wanted.kind != ReminderKind.PLAIN:
        return None
    known = cabinet.known_to(actor.session, wanted.chat.id, actor.user.id, wanted.dependant)
    return names.medicine_in(text, known, repeats=bool(wanted.plan.rule))


def doubled_by(actor: Actor, wanted: Wanted, *, or_the_same: bool = False) -> list[Reminder]:
    """Returns the person's reminders that a new one could double, the likeliest first.

    The operator is never asked. Nor is someone who repeats a request exactly, who hears that it is set.
    """
    if actor.turn is None:
        return []
    owner = wanted.chat.id, actor.user.id
    name = name_of(actor, wanted)
    running = cabinet.running_like(actor.session, *owner, name, wanted.dependant) if name else []
    own = (reminder for reminder in running if reminder.user_id == actor.user.id)
    if not running or log_of_another(actor, wanted):
        return []
    if not or_the_same and any(is_repeated(reminder, wanted) for reminder in own):
        return []
    changed = events.of_reminders(events.of_turn(actor.session, actor.turn.id))
    just_set = {event.reminder_id for event in changed if Happened.SET in event.what}
    found = [each for each in running if _could_double(each, wanted, is_new=each.id in just_set)]
    return sorted(found, key=lambda reminder: _distance(reminder, wanted))[:MOST_OFFERED]


def log_of_another(actor: Actor, wanted: Wanted) -> Reminder | None:
    """Returns the log that another member keeps of the very dose that is wanted for a dependant."""
    if not (wanted.is_as_needed and wanted.dependant):
        return None
    known = cabinet.known_to(actor.session, wanted.chat.id, actor.user.id, wanted.dependant)
    medicine = known.get(name_of(actor, wanted) or "")
    dosage = cabinet.read_dosage(wanted.text, wanted.medicine)
    logs = filter(doses.is_as_needed, cabinet.in_use(actor.session, medicine) if medicine else ())
    return next((log for log in logs if log.user_id != actor.user.id and dosage in (None, log.dosage)), None)


def question(
    actor: Actor, wanted: Wanted, found: Sequence[Reminder], answer: Callable[[int | None], Intent]
) -> Doubt:
    """`answer` gives the intent that changes the reminder with some id, or with None adds another."""
    in_stages = ", ".join(dict.fromkeys(stage.amount for stage in wanted.plan.stages if stage.amount))
    say, text = actor.translator.say, shorten(f"{wanted.text} {in_stages}".strip(), 100)
    lines = [say("💊 That medicine is set already:"), *(f"• {_describe(actor, each)}" for each in found)]
    whole = [each for each in found if not _is_part_of_mixture(each, wanted)]
    own = [each for each in whole if each.user_id == actor.user.id or not actor.chat.is_group]
    open_to_change = [each for each in own if not _is_dose_answered(actor, each, wanted)]
    choices = [
        (say("Change it") + (f": {_describe(actor, each, 20)}" if found[1:] else ""), [answer(each.id)])
        for each in open_to_change
    ]
    if choices:
        lines.append(say("Is “{text}” a change, or another as well? It is not set yet.", text=text))
    elif not whole:
        lines.append(say("I cannot change one part of that. Is “{text}” another as well?", text=text))
    elif not own:
        author = whole[0].user.name
        lines.append(
            say(
                "Only {name}, who set it, can change it. Is “{text}” another as well?", name=author, text=text
            )
        )
    elif all(each.is_paused for each in whole):
        lines.append(say("It is paused. Is “{text}” to ring all the same?", text=text))
    else:
        lines.append(say("The nearest dose is marked already. Is “{text}” another as well?", text=text))
    return Doubt("\n".join(lines), [*choices, (say("Add another"), [answer(None)])])


def changes(actor: Actor, reminder: Reminder, wanted: Wanted) -> list[Intent]:
    """Returns what makes a reminder into the wanted one, or nothing if it must be replaced.

    What the request does not mention stays.
    """
    plan, amount = wanted.plan, amount_in(wanted.text)
    if reminder.problem or wanted.is_as_needed or doses.is_as_needed(reminder):
        return []
    if reminder.rule and wanted.is_once:
        if (due := _dose_to_move(actor, reminder, plan.first)) is None:
            raise Refusal("That question is no longer open.")
        return [Snooze(reminder.id, due, plan.first, amount)]
    old, found = versions.plan_of(reminder), list[Intent]()
    if _begins_later(actor, reminder, wanted):
        is_only_amount = are_the_same(old, plan, plan.first - SECOND)
        is_only_amount &= not (plan.stages or plan.total or wanted.nag or wanted.warnings)
        return [SetAmount(reminder.id, amount, plan.first)] if amount and is_only_amount else []
    if plan.stages or plan.total or not are_the_same(old, plan, actor.now):
        found.append(Reschedule(reminder.id, plan))
    if cabinet.read_dosage(wanted.text, wanted.medicine) or not (found or reminder.dosage):
        found.append(Reword(reminder.id, wanted.text, is_another=True, medicine=wanted.medicine))
    if amount and timing.has_planned_amounts(reminder) and not plan.stages:
        found.append(SetAmount(reminder.id, amount, actor.now))
    if wanted.nag is not None:
        found.append(SetNag(reminder.id, wanted.nag or None))
    if wanted.warnings:
        found.append(SetWarnings(reminder.id, wanted.warnings))
    return found or [Reschedule(reminder.id, plan)]


def making_way(actor: Actor, reminder: Reminder, wanted: Wanted) -> list[Intent]:
    """Returns what stops a reminder that is replaced. It goes on until the new one's first day."""
    if not _begins_later(actor, reminder, wanted):
        return [Cancel(reminder.id)]
    old = versions.plan_of(reminder)
    first_day = midnight(wanted.plan.first, old.zone)
    is_over_by_then = old.last and old.last < localize(first_day, old.zone)
    return [] if is_over_by_then else [EndAfter(reminder.id, (first_day - DAY).date())]


def _begins_later(actor: Actor, reminder: Reminder, wanted: Wanted) -> bool:
    """Returns whether new times begin later, as in "from Monday", with old doses to come before then."""
    plan = wanted.plan
    if reminder.problem or not (plan.rule and reminder.rule and (following := timing.next_time(reminder))):
        return False
    earlier = plan.endless.previous(plan.first)
    is_on_a_later_day = midnight(following, plan.zone) < midnight(plan.first, plan.zone)
    return bool(earlier and earlier > actor.now) and is_on_a_later_day


def _is_part_of_mixture(reminder: Reminder, wanted: Wanted) -> bool:
    """Returns whether changing a reminder would drop another medicine that it rings for."""
    own = names.ingredients(cabinet.name_of(reminder))
    given, whose = wanted.medicine, wanted.dependant
    named = names.ingredients(given.checked_name(whose) if given else cabinet.read_name(wanted.text, whose))
    return len(own) > 1 and not all(any(names.are_related(part, name) for name in named) for part in own)


def is_repeated(reminder: Reminder, wanted: Wanted) -> bool:
    """Returns whether a request is exactly what is set already."""
    if reminder.text != wanted.text or reminder.is_paused or reminder.problem:
        return False
    if wanted.medicine and reminder.dosage != cabinet.read_dosage(wanted.text, wanted.medicine):
        return False
    if wanted.is_as_needed:
        return doses.is_as_needed(reminder)
    return timing.is_set_as(reminder, wanted.plan)


def _could_double(reminder: Reminder, wanted: Wanted, *, is_new: bool) -> bool:
    """Returns whether to ask. One message may give several times of day, so what it set must be near."""
    if is_new:
        return _distance(reminder, wanted) < SAME_DOSE_WITHIN
    if not wanted.is_once:
        return True
    if not reminder.rule or reminder.problem:  # It has no gap.
        return reminder.due_at == wanted.plan.first
    if versions.version_of(reminder).is_paused(wanted.plan.first):  # It may have been stopped for a reason.
        return True
    return _distance(reminder, wanted) <= record.usual_gap(reminder, wanted.plan.first) / 2


def _distance(reminder: Reminder, wanted: Wanted) -> timedelta:
    """Returns how far the first wanted time is from the nearest dose of a reminder."""
    if wanted.is_as_needed or reminder.problem:
        return timedelta() if doses.is_as_needed(reminder) else timedelta.max
    at = wanted.plan.first
    return min((abs(due - at) for due in _doses_around(reminder, at)), default=timedelta.max)


def _doses_around(reminder: Reminder, at: datetime) -> list[datetime]:
    version = versions.version_of(reminder)
    if doses.is_as_needed(reminder) or version.is_paused(at):
        return []
    before = owed.last_ringing_slot(version, at)
    return list(filter(None, [before, next(timing.times_after(reminder, at), None), reminder.due_at]))


def _is_dose_answered(actor: Actor, reminder: Reminder, wanted: Wanted) -> bool:
    """Returns whether a single dose is wanted beside one of a series that can no longer be moved."""
    is_one_of_series = wanted.is_once and reminder.rule and not reminder.problem
    return bool(is_one_of_series) and _dose_to_move(actor, reminder, wanted.plan.first) is None


def _dose_to_move(actor: Actor, reminder: Reminder, to: datetime) -> DueTime | None:
    """Returns the dose that is nearest to a time, within half a gap, and has no answer."""
    rang = record.unanswered(actor.session, reminder)
    ahead = [DueTime(at) for at in _doses_around(reminder, to - SECOND) if timing.dose_at(reminder, at)]
    half_gap = record.usual_gap(reminder, to) / 2
    near = [due for due in [*([DueTime.of(rang)] if rang else []), *ahead] if abs(due.at - to) <= half_gap]
    return min(near, key=lambda due: abs(due.at - to), default=None)


def _describe(actor: Actor, reminder: Reminder, width: int = 100) -> str:
    text = shorten(with_amount(reminder.text, timing.next_amount(reminder)), width)
    if doses.is_as_needed(reminder):
        return f"{text} · {actor.translator.say('As needed')}"
    if reminder.is_paused:
        return f"{text} · ⏸"
    return f"{text} · {actor.translator.brief(reminder.due_at, actor.now)}" if reminder.due_at else text
