"""Carrying what is left of a plan over to new times. Nothing here reads the database or the clock."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property
from zoneinfo import ZoneInfo

from reminderd.core.record import gap_before
from reminderd.when.instants import DAY, SECOND, localize, wall_time
from reminderd.when.plan import Plan
from reminderd.when.rules import END_PARTS, MOST_COUNTED, write_rule
from reminderd.when.schedule import Schedule, at_times

RATE_MEASURED_OVER = 372 * DAY  # Twelve months, whichever they are.
SAME_RATE_WITHIN = 0.04


@dataclass(frozen=True)
class Course:
    """A series, and how far it has got."""

    plan: Plan
    counted: int  # The times before the plan's start.
    through: datetime  # The times up to this one have come.

    @cached_property
    def next(self) -> datetime | None:
        """Its next time, even if that was skipped or done early."""
        return self.plan.unskipped.after(self.through)

    @cached_property
    def used(self) -> int:
        return self.plan.position(self.through) if self.plan.first <= self.through else 0

    @property
    def done(self) -> int:
        return self.counted + self.used

    @cached_property
    def times(self) -> Schedule:
        """The endless series that it is following, from its next time on."""
        return self.plan.times_at(self.next) if self.next else self.plan.endless

    @cached_property
    def taken_out(self) -> list[datetime]:
        """The times ahead that were skipped, moved or done early."""
        whole = self.plan.unskipped
        return sorted(at for at in self.plan.skipped if at > self.through and whole.after(at - SECOND) == at)

    @cached_property
    def break_ends(self) -> datetime | None:
        """Returns, during a break, the wall time at which the day of the next dose begins."""
        plan = self.plan
        if not (self.next and plan.stages and plan.begun + self.used):
            return None
        stage = plan.stages[plan.stage_index(self.used)]
        is_its_last = plan.stage_index(self.used) != plan.stage_index(self.used + 1) or (
            plan.cycles and (plan.begun + self.used) % plan.cycle_length == 0
        )
        return midnight(self.next, plan.zone) if stage.break_days and is_its_last else None

    def is_jumped_over(self, zone: ZoneInfo, now: datetime) -> bool:
        """Returns whether its next time has passed already on another zone's clock."""
        return zone != self.plan.zone and self.next is not None and self.times.in_zone(zone).first < now

    def is_restated_by(self, wanted: Plan) -> bool:
        """Returns whether an end or stages in `wanted` only say again what this one has."""
        own, theirs = self.plan.parts, wanted.parts
        counts = (None, own.get("COUNT"), str(self.counted + (self.plan.total or 0)))
        if wanted.stages and wanted.stages != self.plan.stages:
            return False
        if (
            wanted.cycles
            and wanted.begun
            and (wanted.begun - self.plan.begun - self.used) % wanted.cycle_length
        ):
            return False  # It is at another day of the cycle.
        return theirs.get("COUNT") in counts and theirs.get("UNTIL") in (None, own.get("UNTIL"))


def first_allowed(times: Schedule, now: datetime, last_dose: datetime | None, rings_late: bool) -> datetime:
    """Returns the first time that is at least half a gap after the last dose.

    With `rings_late`, that may be one that has just been jumped over, if ringing it now crowds no other.
    """

    def is_clear(slot: datetime, at: datetime, earlier: datetime | None) -> bool:
        return earlier is None or at - earlier >= gap_before(times, slot) / 2

    slot = times.after(now - SECOND) or times.first
    jumped = times.latest(now - SECOND) if rings_late else None
    if jumped and is_clear(jumped, now, last_dose) and is_clear(slot, slot, now):
        return jumped
    while not is_clear(slot, slot, last_dose) and (following := times.after(slot)):
        slot = following
    return slot


def in_zone(
    old: Course, zone: ZoneInfo, now: datetime, last_dose: datetime | None, done_early: frozenset[datetime]
) -> Schedule:
    """Returns its times on another zone's clock.

    A series that is running may begin with an earlier one of them, but none goes ahead of a dose that
    was done early.
    """
    times = old.times.in_zone(zone)
    if not (last_dose and old.next) or old.next in done_early:
        return times
    if old.next - last_dose >= 2 * gap_before(old.times, old.next):
        return times
    while (earlier := times.previous(times.first)) and earlier > now:
        if earlier - last_dose < gap_before(times, earlier) / 2:
            break
        times = times.begun_at(earlier)
    return times


def resumed(old: Course, times: Schedule) -> tuple[Course, Schedule]:
    """Counts as come the next times that were taken out and have no counterpart. No break is cut short."""
    while True:
        if old.break_ends and (first := times.after(localize(old.break_ends, times.zone) - SECOND)):
            times = times.begun_at(first)
        if not old.next or old.next not in old.taken_out or counterpart(old.next, old.plan.zone, times):
            return old, times
        old = replace(old, through=old.next)


def counterpart(instant: datetime, old_zone: ZoneInfo, times: Schedule) -> datetime | None:
    """Returns the time that stands for an old one: the only one on its day, or one within half a gap."""
    wall = wall_time(instant, old_zone)
    instant = instant if times.is_elapsed else localize(wall, times.zone)
    day_begins = localize(datetime.combine(wall, time()), times.zone)
    earlier = times.previous(times.first)
    wider = times.begun_at(earlier) if earlier else times  # Its counterpart may be the one before the start.
    that_day = [at for at in wider.upcoming(day_begins, 2) if wall_time(at, times.zone).date() == wall.date()]
    if len(that_day) == 1 and gap_before(times, that_day[0]) > DAY * 0.9:
        found = that_day[0]
    else:
        near = filter(None, [wider.latest(instant), wider.after(instant)])
        found = min(near, key=lambda at: abs(at - instant), default=instant)
        if abs(found - instant) * 2 > gap_before(times, max(found, wider.after(instant) or found)):
            return None
    return found if found >= times.first else None


def counterparts(old: Course, times: Schedule) -> dict[datetime, datetime]:
    """Maps each time that was skipped or done early to the new time that stands for it."""
    one_for_each_new = {counterpart(at, old.plan.zone, times): at for at in old.taken_out}
    return {at: new for new, at in one_for_each_new.items() if new}


def carried_over(
    old: Course, times: Schedule, taken_out: frozenset[datetime], were_taken_out: int
) -> tuple[Plan, int]:
    """Returns the rest of a plan at new times, and how many times lie before it.

    As many doses are left as before. If there are more or fewer in a day, the last day stays instead.
    """
    ratio, total = _ratio(old, times), old.plan.total
    plan = replace(_with_stages(old, times, ratio), skipped=taken_out)
    if "UNTIL" in old.plan.parts:
        plan = replace(plan, rule=write_rule({**plan.parts, "UNTIL": old.plan.parts["UNTIL"]}))
    if not total or total - old.used > MOST_COUNTED:
        return plan, old.done
    if ratio != 1 or times.counts_from_done:
        last = old.plan.unskipped.last or old.plan.first
        last_day = max(_day(last, old.plan.zone), _day(times.first, times.zone))
        return plan.ending(day=last_day), old.done + were_taken_out - len(taken_out)
    count = max(0, total - old.used - were_taken_out) + len(taken_out)  # Each of those uses up a place.
    plan = replace(plan, skipped=_within(replace(plan, rule=times.rule).unskipped, count, taken_out))
    left_behind = total - old.used - count  # They were taken out, and have no place among the new times.
    plan = replace(plan, begun=plan.begun + left_behind) if plan.stages else plan
    keeps_its_date = "UNTIL" in plan.parts and plan.last and plan.total == count
    return (plan, old.done + left_behind) if keeps_its_date else _ending(plan, count, old.done + left_behind)


def with_new_end(old: Course, wanted: Plan, times: Schedule) -> tuple[Plan, int]:
    """Returns the plan with the stages, or else the end, that `wanted` gives it."""
    rule = write_rule({**times.parts, **_end(wanted)})
    behind = old.done if old.next and old.plan.total else 0
    if (
        wanted.cycles
        and wanted.begun
        and (slot := wanted.after(times.first - SECOND))
        and slot > wanted.first
    ):
        under_way = wanted.continued(slot)  # A cycle under way keeps to its days.
        return under_way, under_way.begun
    if wanted.stages:
        counted = wanted.begun if wanted.cycles or wanted.begun else behind
        return replace(wanted, start=times.start, rule=rule), counted
    plan = replace(_with_stages(old, times, _ratio(old, times)), rule=rule)
    return plan, behind


def restated(old: Course, whole: Plan, counted: int) -> Course:
    """Returns a plan that is given from its beginning, as in an edit, as far on as the old one has got."""
    if old.done <= counted:
        return Course(whole, counted, whole.first - SECOND)
    passed = _passed(old, whole, counted)
    plan = replace(whole, skipped=frozenset(), begun=whole.begun + passed if whole.stages else 0)
    if plan.stages and (stage_rule := plan.stages[plan.stage_index(1)].rule):
        plan = replace(
            plan, rule=write_rule({**Schedule(plan.start, plan.zone, stage_rule).parts, **_end(plan)})
        )
    if "COUNT" in plan.parts:
        if (left := (whole.total or 0) - passed) <= 0:
            return Course(plan.ending(count=1), old.done - 1, plan.first)
        plan = plan.ending(count=left)
    return Course(plan, old.done, plan.first - SECOND)


def caught_up(old: Course, earlier: Plan, counted: int) -> tuple[Plan, int]:
    """Returns an earlier plan that ends on a date, without the doses that have come since."""
    if not ("UNTIL" in earlier.parts and earlier.total and old.done > counted):
        return earlier, counted
    passed = _passed(old, earlier, counted)
    if passed >= earlier.total:
        return earlier.ending(count=earlier.total), counted
    *_, slot = earlier.unskipped.upcoming(earlier.first - SECOND, passed + 1)
    return earlier.continued(slot), old.done


def _passed(old: Course, whole: Plan, counted: int) -> int:
    """Returns how many of a plan's times stand for the doses that have come since there were `counted`."""
    return round((old.done - counted) * _ratio(old, whole.endless, always=True))


def _end(plan: Plan) -> dict[str, str]:
    return {name: value for name, value in plan.parts.items() if name in END_PARTS}


def _within(plan: Plan, count: int, taken_out: frozenset[datetime]) -> frozenset[datetime]:
    """Gives the last places of a course to the times taken out that would lie past its end."""
    if not (beyond := {at for at in taken_out if plan.position(at) > count}):
        return taken_out
    free = [at for at in plan.upcoming(plan.first - SECOND, count) if at not in taken_out]
    return (taken_out - beyond).union(free[-len(beyond) :])


def _ending(plan: Plan, count: int, counted: int) -> tuple[Plan, int]:
    """Returns the plan with `count` times left.

    A rule cannot have a count of none, so a finished plan has one time, which is taken out.
    """
    if count > 0:
        return plan.ending(count=count), counted
    return replace(plan.ending(count=1), skipped=frozenset({plan.first})), counted - 1


def _ratio(old: Course, times: Schedule, *, always: bool = False) -> float:
    """Returns how many new times there are for each old one. It matters only to a course or to stages."""
    if not (always or old.plan.stages or old.plan.total) or old.times.rule == times.rule:
        return 1
    before, after = (s.count_between(s.first, s.first + RATE_MEASURED_OVER) for s in (old.times, times))
    ratio = max(after, 1) / max(before, 1)
    return 1 if abs(ratio - 1) < SAME_RATE_WITHIN else ratio


def _with_stages(old: Course, times: Schedule, ratio: float) -> Plan:
    """Returns the times, with the old stages.

    The stages that share the present one's rule take the new rule.
    """
    if not old.plan.stages:
        return Plan.of(times)
    index = old.plan.stage_index(old.used + 1)
    shared, rule = old.plan.stages[index].rule, times.rule
    if shared and not (times.is_elapsed or "BYHOUR" in times.parts):
        rule = write_rule({**times.parts, **at_times([wall_time(times.start, times.zone).time()])})
    stages = tuple(
        replace(stage, count=stage.count and max(1, round(stage.count * ratio)), rule=shared and rule)
        if stage.rule == shared
        else stage
        for stage in old.plan.stages
    )
    plan = replace(Plan.of(times), stages=stages, cycles=old.plan.cycles, begun=old.plan.begun + old.used)
    if ratio == 1 or old.next is None:
        return plan
    # The present stage still ends on its day. If it has no end, it begins no sooner than it would have.
    stage_end = next(old.plan.continued(old.next).stretches()).times.last
    edge = midnight(stage_end, old.plan.zone) + DAY if stage_end else midnight(old.next, old.plan.zone)
    has_begun = old.plan.begun + old.used and old.plan.stage_index(old.used) == index
    before_edge = times.count_between(
        times.first - SECOND, max(localize(edge, times.zone), times.first) - SECOND
    )
    up_to_edge = sum(stage.count or 0 for stage in stages[: index + bool(stage_end)])
    return replace(plan, begun=max(0, up_to_edge - (before_edge if stage_end or not has_begun else 0)))


def _day(instant: datetime, zone: ZoneInfo) -> date:
    return wall_time(instant, zone).date()


def midnight(instant: datetime, zone: ZoneInfo) -> datetime:
    return datetime.combine(_day(instant, zone), time())
