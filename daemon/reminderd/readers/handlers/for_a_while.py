"""Changes to a medicine for some days: another amount, other times, or none at all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from reminderd.actions.occurrences import DueTime, Skip, Snooze
from reminderd.actions.pauses import Pause
from reminderd.actions.reminders import SetAmount, SetTimes
from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.dialogue import subject
from reminderd.dialogue.reply import Choice, Reply, decide
from reminderd.readers import which_dose, which_person, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import OWNER, is_errand, read_medicine
from reminderd.readers.handlers import times
from reminderd.readers.handlers.registry import handles
from reminderd.store import versions
from reminderd.store.tables import Occurrence, Reminder
from reminderd.text.language import Refusal
from reminderd.views import wording
from reminderd.when.grammar.parser import read_clock
from reminderd.when.grammar.stages import with_units
from reminderd.when.grammar.steps import Change, Step, read_change
from reminderd.when.instants import DAY, localize, midnight, wall_time

Stretch = tuple[datetime, datetime]


@handles("change")
def change_for_a_while(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "4mg tonight only" or "none for 2 days then 2mg". Gives None for what is more like a request."""
    if not (change := read_change(frame.text)):
        return None
    which = read_medicine(change.name)
    if named := which_person.split_owner(actor, which, OWNER):
        actor, which = named
    elif change.name:
        actor, words = which_person.for_text(actor, change.name)
        which = read_medicine(words)
    if which.is_any_medicine and change.steps[-1].is_off and not change.is_plain:
        return None  # "Hold everything" has a verb of its own.
    listed = which_reminder.listed(actor, which_reminder.like_dose(actor, which))
    running = [one for one in listed if one.rule and not is_errand(one.text, which)]
    among = running if change.is_plain and not change.steps[0].amount else filter(doses.is_medicine, running)
    found = which_reminder.find_medicines(actor, which, list(among))
    if which.is_it and not (change.is_plain or set(found) & set(subject.meant_by_it(actor))):
        return None
    choices = [
        choice for one in found if _is_a_change(actor, one, change) for choice in _ways(actor, one, change)
    ]
    return decide(actor, choices) if choices else None


def _is_a_change(actor: Actor, reminder: Reminder, change: Change) -> bool:
    """Without a word such as "only", a single dose or a whole plan is a request, and is asked about."""
    first, last = change.steps[0], change.steps[-1]
    if first.is_lasting:
        return bool(first.amount and not first.clocks)
    if change.is_plain or (first.is_off and change.steps[1:]):
        return True
    if any(step.amount and step.clocks for step in change.steps) or (last is not first and last.days):
        return False
    if last is not first or first.is_off:
        return True
    period = times.period(actor, first.days[0])
    is_same = first.amount and first.amount == _amount_at(reminder, actor.now)
    return not is_same and (period.first_day < period.last_day or len(first.days) > 1)


def _ways(actor: Actor, reminder: Reminder, change: Change) -> list[Choice]:
    """Returns the change and, if a dose has rung and waits, the same change counted from that dose."""
    say, label = actor.translator.say, wording.label(actor, reminder)
    rang = which_dose.waiting(actor, reminder)
    if not (rang and times.period(actor, change.steps[0].days[0]).starts_now):
        return [Choice(label, list(_intents(actor, reminder, change, rang, actor.now)))]
    ways = {rang.due_at: rang, reminder.due_at or actor.now: None}
    return [
        Choice(
            say("From the dose of {when}", when=actor.translator.brief(first, actor.now)),
            list(_intents(actor, reminder, change, row, min(first, actor.now))),
        )
        for first, row in ways.items()
    ]


def _intents(
    actor: Actor, reminder: Reminder, change: Change, rang: Occurrence | None, since: datetime
) -> Iterator[Intent]:
    usual = _amount_at(reminder, actor.now)
    _, *amounts = with_units([usual, *(step.amount or None for step in change.steps)])
    pauses: list[Intent] = []
    for step, amount in zip(change.steps, amounts, strict=True):
        stretches = sorted(_stretch(actor, days, since, step) for days in step.days)
        clocks = _clocks(reminder, step.clocks)
        if not stretches and amount and amount.replace(" ", "") != (usual or "").replace(" ", ""):
            yield SetAmount(reminder.id, amount, _whole_days(actor, reminder, since, since + DAY)[0])
        if step.is_lasting and amount:
            yield SetAmount(reminder.id, amount, stretches[0][0])
            return
        for start, end in stretches:
            since, has_rung = max(since, end), rang and start <= rang.due_at < end
            if rang and has_rung:
                due = DueTime.of(rang)
                until = max(actor.now, _nearest(actor, rang.due_at, clocks))
                yield Skip(reminder.id, due) if step.is_off else Snooze(reminder.id, due, until, amount)
            if not any(timing.times_between(reminder, start, end)):
                if has_rung:
                    continue
                raise Refusal("Nothing like that is due then.")
            start, end = _whole_days(actor, reminder, start, end)
            if step.is_off:
                pauses.append(Pause(reminder.id, end, start))
            if amount:
                yield SetAmount(reminder.id, amount, start, end)
            if clocks:
                yield SetTimes(reminder.id, clocks, start, end)
    yield from pauses


def _stretch(actor: Actor, days: str, since: datetime, step: Step) -> Stretch:
    """Places some days. "For 3 days" counts from the end of the step before."""
    period = times.period(actor, days)
    end = period.resumes if step.is_off else period.end
    if not period.starts_now:
        return period.start, end
    if days.casefold().startswith(("until", "till", "through", "up ")):
        return since, end
    length = wall_time(end, actor.zone) - wall_time(period.start, actor.zone)
    return since, localize(wall_time(since, actor.zone) + length, actor.zone)


def _whole_days(actor: Actor, reminder: Reminder, start: datetime, end: datetime) -> Stretch:
    """Moves each edge to a midnight, where that covers the same doses. A receipt can then name its days."""
    if not (due := list(timing.times_between(reminder, start, end))):
        return start, end
    opens = localize(midnight(due[0], actor.zone), actor.zone)
    closes = localize(midnight(due[-1], actor.zone) + DAY, actor.zone)
    return (
        start if any(timing.times_between(reminder, opens, start)) else opens,
        end if any(timing.times_between(reminder, end, closes)) else closes,
    )


def _amount_at(reminder: Reminder, now: datetime) -> str | None:
    """Returns its amount apart from any change for a while."""
    version = versions.version_of(reminder)
    lasting = replace(version, overrides=tuple(each for each in version.overrides if not each.end))
    dose = next(timing.doses_after(reminder), None)
    return dose and lasting.amount_of(dose.serial, max(now, dose.at))


def _clocks(reminder: Reminder, typed: Sequence[str]) -> tuple[time, ...]:
    """Returns a time for each of a day's doses. A new time stands in for the usual one that is nearest."""
    usual = list(timing.remainder_of(reminder).times.clocks) if typed else []
    clocks = dict(enumerate(usual))
    for place, words in enumerate(typed if usual else ()):
        if not (readings := {at for part in ("morning", "evening") if (at := read_clock(words, part))}):
            raise Refusal("I could not read “{words}” as a time.", words=words)
        places = [place] if len(typed) == len(usual) else range(len(usual))
        _, nearest, clock = min((_apart(at, usual[n]), n, at) for at in readings for n in places)
        clocks[nearest] = clock
    if typed and not 0 < len(typed) <= len(usual):
        raise Refusal("For some days I can only move the doses that a day has. Give one time for each.")
    return tuple(sorted(clocks.values()))


def _nearest(actor: Actor, due: datetime, clocks: Sequence[time]) -> datetime:
    wall = wall_time(due, actor.zone)
    clock = min(clocks, key=lambda at: _apart(at, wall.time()), default=wall.time())
    return localize(datetime.combine(wall, clock), actor.zone)


def _apart(one: time, other: time) -> timedelta:
    return abs(datetime.combine(datetime.min, one) - datetime.combine(datetime.min, other))
