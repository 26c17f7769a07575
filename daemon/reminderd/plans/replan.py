"""The next version of a plan, whatever changes it.

"Changing a plan" in docs/architecture.md has the method. "When a plan changes" in docs/using.md has
the rules that this keeps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reminderd.plans import changes, ending, overriding, retiming, starting
from reminderd.plans.changes import PlanChange
from reminderd.plans.owed import arrived, count_short, planned
from reminderd.plans.record import DoseEntry, Fate, Record
from reminderd.plans.remainder import Remainder
from reminderd.plans.version import NEVER, Override, Silence, Version, Why
from reminderd.when.instants import GRACE, SECOND


class Replanned(NamedTuple):
    version: Version
    record: Record  # With the new times and amounts of the entries that are still to ring.


class Leg(NamedTuple):
    """A plan from one change of zone to the next."""

    version: Version
    record: Record
    until: datetime


def replan(version: Version, record: Record, change: PlanChange, now: datetime) -> Replanned:
    """Returns the next version, or raises `Impossible` or TimeError.

    The record must hold each dose that has come by now. A change that alters nothing gives the same version.
    """
    now = (
        max(now, record.last_slot + SECOND) if record.last_slot > now else now
    )  # A message can be read late.
    new, record, why = _changed(version, record, change, now)
    if why in (Why.PAUSE, Why.RESUME, Why.UNSKIP) and new.added and count_short(new, record) < 0:
        new = ending.without_needless_doses(new, record)  # The doses that they stood for are back.
    new = replace(new, plan=replace(new.plan, zone_named=False), made_at=now, why=why)
    is_same = new == version and why is not Why.MEDICINE
    return Replanned(version if is_same else new, _with_new_amounts(record, version, new, now))


def can_be_erased(
    version: Version, record: Record, earlier: Version, made_at: datetime, now: datetime
) -> bool:
    """Returns whether nothing has followed the change from `earlier`, so that it can simply be put back.

    Otherwise going back is a change like any other, since the old times could repeat a dose.
    """
    answers = [entry.answered_at for entry in record.entries if entry.answered_at]
    if max([version.made_at, record.last_slot, *answers]) > made_at:
        return False
    if retiming.has_same_times(version, earlier):
        return True
    following = next(planned(earlier, record), None) if earlier.plan.rule else None
    return record.last_serial <= version.before and not (following and following.at < now - GRACE)


def through_zones(
    version: Version, record: Record, zones: Sequence[tuple[datetime, ZoneInfo]]
) -> Iterator[Leg]:
    """Yields a plan as it is, and as each coming change of zone will leave it if every dose rings."""
    for at, zone in zones:
        yield Leg(version, record, at)
        doses, _, record = arrived(version, record, at)
        rung = [
            DoseEntry(0, dose.serial, dose.at, Fate.OPEN, rang_at=dose.at)
            for dose in doses
            if not dose.silence
        ]
        record = record.with_entries([*record.entries, *rung[-1:]])
        version, record = replan(version, record, changes.NewZone(zone), at)
    yield Leg(version, record, NEVER)


def _changed(
    version: Version, record: Record, change: PlanChange, now: datetime
) -> tuple[Version, Record, Why]:
    match change:
        case changes.NewTimes():
            new, moved = retiming.to_new_times(version, record, change, now)
            return new, moved, Why.TIMES if has_other_times(version, new, record, now) else Why.END
        case changes.ChosenStart(start):
            return *retiming.to_chosen_start(version, record, start), Why.TIMES
        case changes.NewZone():
            return *retiming.to_zone(version, record, change, now), Why.ZONE
        case changes.Edited(edited):
            return *retiming.to_edited(version, record, edited, now), Why.EDIT
        case changes.BackTo(earlier):
            return *retiming.back_to(version, record, earlier, now), Why.UNDO
        case changes.CountFromDone(start):
            return *retiming.from_done(version, record, start), Why.DONE
        case changes.EndOn(day):
            return ending.end_on(version, record, day), record, Why.END
        case changes.EndAfterRings(count, zone):
            return ending.end_after_rings(version, record, count, zone, now), record, Why.END
        case changes.AddUnusedDoses(zone):
            return ending.add_unused_doses(version, record, zone, now), record, Why.MAKE_UP
        case changes.UsualAmount(amount, is_new_medicine):
            why = Why.MEDICINE if is_new_medicine else Why.AMOUNT
            return overriding.with_usual_amount(version, amount, now), record, why
        case changes.EndPause():
            return overriding.end_pause(version, now), record, Why.RESUME
        case changes.TakeBackSkips():
            return *overriding.take_back_skips(version, record, change), Why.UNSKIP
        case Override():
            silences = {Silence.SKIP: Why.SKIP, Silence.PAUSE: Why.PAUSE}
            why = silences[change.silence] if change.silence else Why.AMOUNT if change.amount else Why.TIMES
            return overriding.add(version, record, change, now), record, why


def has_other_times(old: Version, new: Version, record: Record, now: datetime) -> bool:
    """Returns whether a change has moved the doses, and not only given them another end or other stages."""
    one, other = (Remainder.of(each, record).times for each in (old, new))
    return one.zone != other.zone or not starting.are_the_same(one, other, now)


def has_new_end(old: Version, new: Version) -> bool:
    """Returns whether a series now ends sooner or later. New times on the same last day are no new end."""
    if not old.plan.rule or old.plan.rule == new.plan.rule:
        return False
    one, other = old.plan.last, new.plan.last
    if one and other and not retiming.has_same_times(old, new):
        return old.wall(one).date() != old.wall(other).date()
    return one != other


def _with_new_amounts(record: Record, old: Version, new: Version, now: datetime) -> Record:
    """Gives a new amount to the entries that wait to ring or lie ahead, if the change has one for them."""
    for entry in record.entries:
        if not (entry.fate is Fate.WAITING or (entry.due > now and not entry.is_history)):
            continue
        serial, at = entry.serial or new.before, max(entry.due, now)
        # A dose that the new plan's stages do not reach keeps the amount that its own stage gave it.
        was = (
            old
            if serial > max(new.before, record.last_serial)
            else replace(old, plan=new.plan, before=new.before)
        )
        if (amount := new.amount_of(serial, at)) != was.amount_of(serial, at):
            record = record.changing(replace(entry, amount=amount))
    return record
