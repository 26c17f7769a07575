"""What is left of a plan, and how its stages and its end are carried over to new times."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from reminderd.plans.owed import reached
from reminderd.plans.record import Record
from reminderd.plans.version import Version
from reminderd.when.instants import DAY, SECOND, localize, midnight, wall_time
from reminderd.when.plan import Plan
from reminderd.when.rules import MOST_COUNTED, write_rule
from reminderd.when.schedule import Schedule, at_times

RATE_MEASURED_OVER = 372 * DAY  # Twelve months, whichever they are.
SAME_RATE_WITHIN = 0.04


@dataclass(frozen=True)
class Remainder:
    plan: Plan
    used: int  # How many of its times are behind it.
    next: datetime | None  # The first that is not, whether or not that will ring.

    @classmethod
    def of(cls, version: Version, record: Record) -> "Remainder":
        serial, since = reached(version, record)
        return cls(version.plan, serial - version.before, version.plan.unskipped.after(since))

    def after_next(self) -> "Remainder":
        return Remainder(self.plan, self.used + 1, self.next and self.plan.unskipped.after(self.next))

    @property
    def left(self) -> int | None:
        """How many times it has. None if it has no end."""
        return self.plan.total and max(0, self.plan.total - self.used)

    @cached_property
    def times(self) -> Schedule:
        """The endless series that it is following, from its next time on."""
        return self.plan.times_at(self.next) if self.next else self.plan.endless

    @property
    def break_ends(self) -> datetime | None:
        """During a break, the wall time at which the day of the next dose begins."""
        plan, behind = self.plan, self.plan.begun + self.used
        if not (self.next and plan.stages and behind):
            return None
        stage = plan.stage_index(self.used)
        is_over = stage != plan.stage_index(self.used + 1) or (plan.cycles and not behind % plan.cycle_length)
        return midnight(self.next, plan.zone) if is_over and plan.stages[stage].break_days else None

    def moved_to(self, times: Schedule) -> Plan | None:
        """Returns it at new times, or None if no dose is left.

        As many doses are left as before. If there are more or fewer in a day, the last day stays instead.
        """
        old, plan, left = self.plan, self.stages_at(times), self.left
        if "UNTIL" in old.parts:
            plan = replace(plan, rule=write_rule({**plan.parts, "UNTIL": old.parts["UNTIL"]}))
        if left is None or left > MOST_COUNTED:
            return plan
        if left and (times.counts_from_done or rate_change(self.times, times) != 1):
            last_day = max(
                midnight(old.unskipped.last or old.first, old.zone), midnight(times.first, times.zone)
            )
            return plan.ending(day=last_day.date())
        if "UNTIL" in plan.parts and plan.last and plan.total == left:
            return plan
        return plan.ending(count=left) if left else None

    def stages_at(self, times: Schedule) -> Plan:
        """Returns new times with its stages, and no end. Each dose keeps its stage, and so its amount.

        If there are more or fewer doses in a day, each stage keeps its days instead.
        """
        old = self.plan
        if not old.stages:
            return Plan.of(times)
        index, factor = old.stage_index(self.used + 1), rate_change(self.times, times)
        # Where stages have rules of their own, the new one is for those that share the present stage's.
        shared, rule = old.stages[index].rule, times.rule
        if shared and not (times.is_elapsed or "BYHOUR" in times.parts):
            rule = write_rule({**times.parts, **at_times([wall_time(times.start, times.zone).time()])})
        stages = tuple(
            replace(stage, count=stage.count and max(1, round(stage.count * factor)), rule=shared and rule)
            if stage.rule == shared
            else stage
            for stage in old.stages
        )
        plan = replace(Plan.of(times), stages=stages, cycles=old.cycles, begun=old.begun + self.used)
        return plan if factor == 1 else replace(plan, begun=self._begun_on_the_same_days(plan, index))

    def _begun_on_the_same_days(self, plan: Plan, index: int) -> int:
        """Finds where in its stages a plan must begin, for the stage at `index` to keep its last day.

        If that stage has no end, it keeps its first day.
        """
        old, times = self.plan, plan.endless

        def count_before(day_begins: datetime) -> int:
            return times.count_between(
                times.first - SECOND, max(localize(day_begins, times.zone), times.first) - SECOND
            )

        earlier_stages = sum(stage.count or 0 for stage in plan.stages[:index])
        if self.next and (last := old.last_of_stage(self.next)):
            through_this = earlier_stages + (plan.stages[index].count or 0)
            return max(0, through_this - count_before(midnight(last, old.zone) + DAY))
        has_begun = old.begun + self.used and old.stage_index(self.used) == index
        if has_begun or self.next is None:
            return earlier_stages
        return max(0, earlier_stages - count_before(midnight(self.next, old.zone)))


def rate_change(old: Schedule, new: Schedule) -> float:
    """Returns how many new times there are for each old one."""
    if old.rule == new.rule or not (old.rule and new.rule):
        return 1
    before, after = (each.count_between(each.first, each.first + RATE_MEASURED_OVER) for each in (old, new))
    factor = max(after, 1) / max(before, 1)
    return 1 if abs(factor - 1) < SAME_RATE_WITHIN else factor
