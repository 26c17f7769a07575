"""When a reminder's plan changed and how, told from its versions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from reminderd.core.actor import Actor
from reminderd.core.messages import Message, shorten
from reminderd.plans.version import Version, Why
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.text.language import Translator
from reminderd.views import wording
from reminderd.views.rules import describe_rule
from reminderd.when import routines
from reminderd.when.instants import SECOND, wall_time
from reminderd.when.plan import Plan

MOST_VERSIONS = 200
MOST_TOLD = 10
# These change neither what is taken nor when, as the user would say it.
UNTOLD = (Why.ZONE, Why.DONE, Why.SKIP, Why.UNSKIP, Why.MAKE_UP)


class Told(NamedTuple):
    at: datetime
    words: str


def answer(actor: Actor, found: Sequence[Reminder]) -> Message:
    """Returns the latest changes of some reminders, each with the day on which it was made."""
    translator, blocks = actor.translator, wording.whose(actor)
    for reminder in found[:MOST_TOLD]:
        told = [Told(reminder.created_at, translator.say("set")), *changes_of(actor, reminder)]
        told += [Told(reminder.cancelled_at, translator.say("cancelled"))] if reminder.cancelled_at else []
        lines = [f"• {line(actor, each)}" for each in told[-MOST_TOLD:]]
        lines += [translator.say("No change is on record since.")] if len(told) == 1 else []
        blocks.append("\n".join([shorten(wording.title(reminder), 90), *lines]))
    return Message("\n\n".join([*blocks, *wording.more_reminders(translator, len(found) - MOST_TOLD)]))


def changes_of(actor: Actor, reminder: Reminder) -> list[Told]:
    """Returns the changes of its amount, its times and its end, and its pauses, oldest first."""
    known = [] if reminder.problem else versions.latest(actor.session, reminder, MOST_VERSIONS)
    return [
        Told(new.made_at, words)
        for old, new in pairwise(known)
        if new.why not in UNTOLD and (words := "; ".join(_differences(actor.translator, old, new)))
    ]


def began(actor: Actor, reminder: Reminder) -> datetime:
    """Returns since when a reminder has been for its present medicine."""
    known = [] if reminder.problem else versions.latest(actor.session, reminder, MOST_VERSIONS)
    return max((one.made_at for one in known if one.why is Why.MEDICINE), default=reminder.created_at)


def line(actor: Actor, told: Told) -> str:
    return actor.translator.labelled(actor.translator.date(actor.day_of(told.at)), told.words)


def _differences(translator: Translator, old: Version, new: Version) -> Iterator[str]:
    say, today = translator.say, new.wall(new.made_at).date()
    given = [each for each in new.overrides if each.amount and each not in old.overrides]
    if new.why is Why.MEDICINE:  # The old amount was the other's.
        yield say("took the place of another medicine")
    elif (was := _amounts(translator, old)) != (now := _amounts(translator, new)):
        change = f"{was} → {now}" if was and now else now or say("no amount")
        day = next((each.start.date() for each in given if each.start and not each.end), today)
        yield change if day <= today else say("{change}, from {day}", change=change, day=translator.date(day))
    for each in new.overrides:
        if each.end and not each.silence and each not in old.overrides:
            days = wording.day_range(
                translator, each.start.date() if each.start else today, (each.end - SECOND).date()
            )
            what = each.amount or translator.join(list(map(translator.clock, each.clocks)))
            yield say("{what}, only {days}", what=what, days=days)
    if (was := _times(translator, old, new.made_at)) != (now := _times(translator, new, new.made_at)):
        yield f"{was} → {now}"
    elif new.why is Why.END and new.plan.last != old.plan.last:
        last = new.plan.last
        yield say("ends {day}", day=translator.date(new.wall(last).date())) if last else say("no end")
    if (pauses := new.pauses_after(new.made_at)) != old.pauses_after(new.made_at):
        yield say("paused") if pauses else say("resumed")


def _amounts(translator: Translator, version: Version) -> str:
    """Returns the amount that it has in the end, or those of its stages."""
    lasting = [each.amount for each in version.overrides if each.amount and not each.end]
    staged = ", ".join(stage.amount for stage in version.plan.stages if stage.amount)
    return lasting[-1] if lasting else _by_weekday(translator, version.plan) or staged or version.amount or ""


def _by_weekday(translator: Translator, plan: Plan) -> str:
    """Returns each amount of a weekly cycle with its days, or nothing for another plan."""
    days: dict[str, set[int]] = defaultdict(set)
    is_weekly = routines.period_days(plan) == 7
    for at in plan.endless.upcoming(plan.first, plan.cycle_length) if is_weekly else ():
        days[plan.amount_at(at) or ""].add(wall_time(at, plan.zone).weekday())
    names = translator.locale.days["stand-alone"]["abbreviated"]
    return ", ".join(
        f"{amount} ({' '.join(names[n] for n in sorted(own))})" for amount, own in days.items() if amount
    )


def _times(translator: Translator, version: Version, at: datetime) -> str:
    plan = version.plan
    if not plan.rule:
        return translator.moment(plan.first)
    return describe_rule(plan.times_at(plan.after(at) or plan.first), translator)
