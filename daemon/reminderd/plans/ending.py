"""The changes that move a plan's end: a last day, a number of rings, and making up for skipped doses."""

from dataclasses import replace
from datetime import date, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from reminderd.plans import starting
from reminderd.plans.changes import Impossible
from reminderd.plans.owed import count_short, count_unused, owed
from reminderd.plans.record import Fate, Record
from reminderd.plans.remainder import Remainder
from reminderd.plans.version import NEVER, Version
from reminderd.when import routines
from reminderd.when.instants import SECOND
from reminderd.when.rules import MOST_COUNTED


def end_on(version: Version, day: date) -> Version:
    return replace(version, plan=version.plan.ending(day=day).validated(), added=())


def end_after_rings(version: Version, record: Record, count: int, zone: ZoneInfo, now: datetime) -> Version:
    if Remainder.of(version, record).next is None:
        version = _with_a_dose_to_come(version, record, zone, now)
    endless = replace(version, plan=replace(version.plan, rule=version.plan.endless.rule))
    if version.pause and version.pause.end == NEVER:
        endless = endless.unpaused
    moved = sum(entry.fate is Fate.WAITING and not entry.rang_at for entry in record.entries)
    doses = list(islice(owed(endless, record), max(0, min(count - moved, MOST_COUNTED + 1))))
    plan = version.plan.ending(count=doses[-1].serial - version.before if doses else 0)
    return replace(version, plan=plan.validated(), added=())


def make_up(version: Version, record: Record, zone: ZoneInfo, now: datetime) -> Version:
    if count_short(version, record) <= 0:
        raise Impossible("No dose of that course is left to add.")
    if (rest := Remainder.of(version, record)).next is None:
        version = _with_a_dose_to_come(_resized(version, _open_stages(rest)[0], 1), record, zone, now)
        version = replace(version, plan=version.plan.ending(count=1))
    return fit_added_doses(version, record)


def fit_added_doses(version: Version, record: Record) -> Version:
    """Lengthens each stage by the doses that it lacks, and takes back those that it no longer does."""
    stages = _open_stages(Remainder.of(version, record))
    for stage in stages:
        # An added dose may itself fall on a skipped day, so this takes several rounds.
        while by := _lacking(version, record, stage, is_last=stage == stages[-1]):
            version = _resized(version, stage, max(by, -1))
    return version


def _open_stages(rest: Remainder) -> range:
    """Returns the stages that may get added doses: that of the latest dose, and those after it.

    So a taper never goes back a stage. A cycle's stages never grow.
    """
    plan = rest.plan
    if plan.cycles or not plan.stages:
        return range(1)
    can_go_on = plan.is_even and plan.begun + rest.used
    first, last = plan.stage_index(rest.used + (not can_go_on)), plan.stage_index(plan.total or 1)
    return range(min(first, last), last + 1)


def _lacking(version: Version, record: Record, stage: int, *, is_last: bool) -> int:
    """Returns how many doses to add to a stage for it and those before, or below zero to take back."""
    plan, until, added = version.plan, NEVER, len(version.added)
    if not is_last:
        position = sum(each.count or 0 for each in plan.stages[: stage + 1]) - plan.begun
        until = plan.nth(position) or plan.first - SECOND
        added = sum(earlier <= stage for earlier in version.added)
    can_take_back = min(version.added.count(stage), Remainder.of(version, record).left or 0)
    return max(count_unused(version, record, until) - added, -can_take_back)


def _resized(version: Version, stage: int, by: int) -> Version:
    """Adds some doses to a stage, and so to the course. With -1 it takes one back."""
    plan, added = version.plan, [*version.added, *[stage] * by]
    total = (plan.total or 0) + by
    if by < 0:
        added.remove(stage)
    if plan.stages and not plan.cycles and (count := plan.stages[stage].count):
        resized = replace(plan.stages[stage], count=max(count + by, 1))
        plan = replace(plan, stages=(*plan.stages[:stage], resized, *plan.stages[stage + 1 :]))
    if total < 1:  # Its one time now stands for the last dose that has come.
        version, plan = (
            replace(version, before=version.before - 1),
            replace(plan, begun=max(plan.begun - 1, 0)),
        )
    return replace(version, plan=plan.ending(count=max(total, 1)).validated(), added=tuple(added))


def _with_a_dose_to_come(version: Version, record: Record, zone: ZoneInfo, now: datetime) -> Version:
    """Takes up a plan that is over, with no end, at the next of its times that has not passed."""
    endless = replace(version, plan=replace(version.plan, rule=version.plan.endless.rule))
    rest = Remainder.of(endless, record)
    times = rest.times.in_zone(zone) if version.follows_user and not rest.times.is_elapsed else rest.times
    plan = routines.aligned(rest.stages_at(starting.not_before(times, now + SECOND)), version.plan)
    return replace(version, plan=plan, before=version.before + rest.used)
