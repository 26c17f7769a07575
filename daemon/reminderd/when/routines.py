"""Cycles whose amounts belong to a time of day or a weekday, such as 10 units at 8:00 and 6 at 20:00.

Any other dose keeps its amount when it moves. These must not, or a morning would get the evening's amount.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, time

from reminderd.when.errors import TimeError
from reminderd.when.instants import DAY, SECOND, localize, wall_time
from reminderd.when.plan import GivenStage, Plan
from reminderd.when.schedule import Schedule


def by_time_of_day(schedule: Schedule, amounts: Mapping[time, str]) -> Plan:
    """Builds the daily cycle that gives each of a schedule's times of day its amount."""
    first = wall_time(schedule.start, schedule.zone).time()
    clocks = sorted(amounts, key=lambda clock: (clock < first, clock))
    return Plan.in_stages(
        schedule, [GivenStage(times=1, amount=amounts[clock]) for clock in clocks], cycles=True
    )


def period_days(plan: Plan) -> int | None:
    """1 if the cycle comes round each day, 7 if each week, and otherwise None."""
    if not (plan.cycles and plan.is_even) or plan.is_elapsed or plan.parts.get("INTERVAL", "1") != "1":
        return None
    start, times = wall_time(plan.start, plan.zone), plan.endless
    for days in (1, 7) if plan.parts["FREQ"] in ("DAILY", "WEEKLY") else ():
        end = localize(start + days * DAY, plan.zone)
        if times.position(end - SECOND) == plan.cycle_length and times.after(end - SECOND) == end:
            return days
    return None


def aligned(plan: Plan, original: Plan) -> Plan:
    """The plan, begun at the place in its cycle that gives each time its amount in the original."""
    if not (days := period_days(original)) or not plan.cycles:
        return plan
    if period_days(plan) == days and (days != 1 or plan.cycle_length == original.cycle_length):
        opening = (original.begun - _place(original, days)) * plan.cycle_length // original.cycle_length
        plan = replace(plan, begun=(opening + _place(plan, days)) % plan.cycle_length)
        old, new = (amounts_by_clock(each) if days == 1 else {} for each in (original, plan))
        # If one time has moved past another, that other would get the wrong amount.
        if len(old.keys() - new.keys()) != 1 or all(old[at] == new[at] for at in old.keys() & new.keys()):
            return plan
    raise TimeError("Its amounts go with its times. Give the new times together with their amounts.")


def amounts_by_clock(plan: Plan) -> dict[time, str | None]:
    """Returns the amount at each time of day, for a cycle that comes round each day."""
    slots = plan.endless.upcoming(plan.first, plan.cycle_length)
    return {wall_time(slot, plan.zone).time(): plan.amount_at(slot) for slot in slots}


def amount_before(plan: Plan, at: datetime) -> str | None:
    """Returns the amount for a dose before the plan's start: its nearest time's, or else the first."""
    slot, steps_back = plan.first, 0
    while period_days(plan) and (earlier := plan.previous(slot)) and abs(earlier - at) < abs(slot - at):
        slot, steps_back = earlier, steps_back + 1
    return plan.stages[plan.stage_index(-steps_back % plan.cycle_length + 1 if steps_back else 1)].amount


def _place(plan: Plan, days: int) -> int:
    """How many of the rule's times lie before the plan's start on its day, or in its week."""
    day = wall_time(plan.start, plan.zone).date()
    opens = localize(datetime.combine(day - day.weekday() % days * DAY, time()), plan.zone)
    place, slot = 0, plan.previous(plan.first)
    while slot and slot >= opens:
        place, slot = place + 1, plan.previous(slot)
    return place
