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


def end_on(version: Version, record: Record, day: date) -> Version:
    return keep_added_doses(version, replace(version, plan=version.plan.ending(day=day).validated()), record)


def end_after_rings(version: Version, record: Record, count: int, zone: ZoneInfo, now: datetime) -> Version:
    # A dose that was moved rings from its entry, so the plan needs that many fewer.
    moved = [
        entry.serial or 0 for entry in record.entries if entry.fate is Fate.WAITING and not entry.rang_at
    ]
    new, needed = version, min(count - len(moved), MOST_COUNTED + 1)
    if needed > 0 and Remainder.of(version, record).next is None:
        new = _with_a_dose_to_come(version, record, zone, now)
    endless = new.endless.unpaused if new.pause and new.pause.end == NEVER else new.endless
    serials = [dose.serial for dose in islice(owed(endless, record), max(needed, 1))]
    if moved and not needed and serials:  # It ends before the first dose that would ring as well.
        new = _ending_with(new, max([record.last_serial, *(each for each in moved if each < serials[0])]))
    else:
        in_plan = serials[-1] - new.before if serials and needed > 0 else 0  # `ending` refuses 0.
        new = replace(new, plan=new.plan.ending(count=in_plan).validated())
    return keep_added_doses(version, new, record)


def keep_added_doses(old: Version, new: Version, record: Record) -> Version:
    """Says which added doses a course still has after a new end, so that no skip is made up for twice.

    An earlier end cuts off the added doses first. A new course has none.
    """
    if not (old.added and old.total and new.total) or new.before_course != old.before_course:
        return replace(new, added=())
    left = max(0, len(old.added) - max(0, old.total - new.total))
    return replace(new, added=tuple(sorted(old.added)[: min(left, count_unused(new, record))]))


def without_needless_doses(version: Version, record: Record) -> Version:
    """Takes back the doses that were added for skips that are gone. But a last day that was set stays."""
    if "UNTIL" in version.plan.parts:
        return keep_added_doses(version, version, record)
    return _fit_added_doses(version, record)


def add_unused_doses(version: Version, record: Record, zone: ZoneInfo, now: datetime) -> Version:
    if count_short(version, record) <= 0:
        raise Impossible("No dose of that course is left to add.")
    if (rest := Remainder.of(version, record)).next is None:
        version = _with_a_dose_to_come(_resized(version, _open_stages(rest)[0], 1), record, zone, now)
        version = replace(version, plan=version.plan.ending(count=1))
    return _fit_added_doses(version, record)


def _fit_added_doses(version: Version, record: Record) -> Version:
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
    """Counts the doses skipped through this stage, less those already added. Below zero, too many were."""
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
    return _ending_with(replace(version, plan=plan, added=tuple(added)), version.before + total)


def _ending_with(version: Version, serial: int) -> Version:
    """Ends a plan with the dose that has a serial. That may be the last one before its start."""
    plan, before = version.plan, version.before
    if before and serial <= before:
        # A rule cannot have COUNT=0. So keep one time, and give it the serial of the last dose that came.
        # It never rings.
        plan, before, serial = replace(plan, begun=max(plan.begun - 1, 0)), before - 1, before
    return replace(version, plan=plan.ending(count=serial - before).validated(), before=before)


def _with_a_dose_to_come(version: Version, record: Record, zone: ZoneInfo, now: datetime) -> Version:
    """Takes up a plan that is over, with no end, at the next of its times that has not passed."""
    rest = Remainder.of(version.endless, record)
    times = rest.times.in_zone(zone) if version.follows_user and not rest.times.is_elapsed else rest.times
    plan = routines.aligned(rest.stages_at(starting.not_before(times, now + SECOND)), version.plan)
    return replace(version, plan=plan, before=version.before + rest.used)
