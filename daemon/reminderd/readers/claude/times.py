"""Reading the times, repeats and stages in a tool call. Each refusal says how to write the call instead."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.store.tables import Reminder
from reminderd.views import days
from reminderd.when import routines
from reminderd.when.errors import TimeError
from reminderd.when.instants import SECOND, localize, parse_moment, wall_time
from reminderd.when.plan import LONGEST_STAGE_DAYS, GivenStage, Plan
from reminderd.when.rules import DAY_PARTS, parse_rule, write_rule
from reminderd.when.schedule import Schedule, with_times
from reminderd.when.zones import find_zone, known_zone

Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
WEEKDAYS = get_args(Weekday)
NIGHT_ENDS = timedelta(hours=4)
SHORTEST_DOSE_GAP = 4 * 3_600  # Seconds. A quicker repeat may well end in the middle of a day.


class Start(NamedTuple):
    moment: datetime  # Naive if it is a time on the zone's clock, aware if it is a fixed instant.
    zone: ZoneInfo
    zone_named: bool


def read_start(
    actor: Actor,
    timestamp: str,
    weekday: Weekday | None = None,
    timezone: str | None = None,
    fixed: Collection[datetime] = (),
) -> Start:
    """Reads a timestamp. The instants in `fixed` were counted from now, and stay fixed on a journey."""
    moment, zone = parse_moment(timestamp), find_zone(timezone) if timezone else actor.zone
    if actor.person and moment in fixed:  # It was counted on the carer's clock.
        moment = moment.astimezone(zone)
    named = None if timezone or _is_in(moment, zone) else _named_in_message(actor, moment)
    zone = named or zone
    if not _is_in(moment, zone):
        raise TimeError(
            f"That offset is not {zone.key}'s on that date. Write the clock time with no offset, as in "
            f"{moment:%Y-%m-%dT%H:%M}. If the user named another zone, give that as timezone."
        )
    instant = localize(moment, zone)
    local = instant.astimezone(zone)
    if weekday and weekday not in (WEEKDAYS[at.weekday()] for at in (local, local - NIGHT_ENDS)):
        raise TimeError(
            f"{local:%F} is a {WEEKDAYS[local.weekday()]}, not a {weekday}. Correct the date, or ask. "
            f"If it is meant to ring before or after that {weekday}, leave weekday out."
        )
    wall = moment.replace(tzinfo=None)
    is_fixed = local.second or instant in fixed or localize(wall, zone) != instant
    return Start(instant if is_fixed else wall, zone, bool(timezone or named))


def read_schedule(start: Start, repeat: str | None, weekday: Weekday | None = None) -> Schedule:
    moment, zone, zone_named = start
    schedule = Schedule.checked(moment, zone, repeat or None, zone_named=zone_named)
    if schedule.rule and not schedule.is_elapsed:
        schedule = Schedule.checked(wall_time(moment, zone), zone, repeat, zone_named=zone_named)
    _check_until(schedule)
    if weekday and schedule.is_frequent and "BYDAY" not in schedule.parts:
        raise TimeError(
            f"That repeat rings every day, not only on {weekday}. For each {weekday}, give FREQ=WEEKLY. "
            f"If the user did say every day, from {weekday} on, leave weekday out."
        )
    return schedule


def doses_in(plan: Plan, days: int) -> int:
    """Counts the doses in so many days from a plan's first, whatever end it has."""
    if not (plan.rule and 0 < days <= LONGEST_STAGE_DAYS):
        raise TimeError(f"days needs a repeat, and can be from 1 to {LONGEST_STAGE_DAYS}.")
    end = localize(wall_time(plan.first, plan.zone) + timedelta(days=days), plan.zone)
    end = plan.first + timedelta(days=days) if plan.is_elapsed else end
    return replace(plan, rule=plan.endless.rule).position(end - SECOND)


def read_days(
    actor: Actor, first: date | None, last: date | None, usual: int = 1
) -> tuple[datetime, datetime]:
    """Reads a range of days. By default it ends today, and is `usual` days long."""
    last = last or max(actor.today, first or actor.today)
    first = first or last - timedelta(days=usual - 1)
    if last < first:
        raise TimeError("last_day must not be before first_day.")
    return days.edges(actor, first, last)


def with_clocks(repeat: str | None, clocks: Sequence[time]) -> str | None:
    """Returns the rule with these times of day in place of its own."""
    if not clocks:
        return repeat
    if not repeat:
        raise TimeError("times needs a repeat, such as FREQ=DAILY. For one day only, add UNTIL.")
    if any(clock.tzinfo for clock in clocks):
        raise TimeError("Write times with no offset, like 08:30.")
    return with_times(repeat, clocks)


def next_start(actor: Actor, reminder: Reminder, repeat: str | None, zone: ZoneInfo | None) -> Start:
    """Finds where a new rule begins if the call names no time: at its first match, on the same clock."""
    course = timing.remainder_of(reminder)
    if (slot := course.next) is None:
        raise TimeError("That reminder has no time to come. Give timestamp too.")
    old, zone_named = course.times, zone is not None
    zone = zone or (actor.zone if old.is_elapsed else old.zone)
    wall = wall_time(slot, actor.zone if old.is_elapsed else old.zone)
    if repeat and not old.rule and wall.time() in Schedule(wall, zone, repeat).clocks:
        return Start(wall, zone, zone_named)  # A one-off keeps its time, and the repeat follows it.
    if not repeat or ((rule := parse_rule(repeat)).is_sub_daily and rule.is_plain):
        return Start(slot if repeat or old.is_elapsed else wall, zone, zone_named)
    if len(old.clocks) > 1 and not rule.by("HOUR"):
        raise TimeError("It rings several times a day. Give times too: the same ones, or the new ones.")
    if rule.is_plain:
        return Start(wall, zone, zone_named)
    names_its_days = rule.interval == 1 and (rule.freq == "DAILY" or DAY_PARTS & rule.parts.keys())
    is_running = old.rule and (old.previous(slot) or slot) <= actor.now
    midnight = localize(datetime.combine(wall, time()), zone)
    after = actor.now if names_its_days and is_running else max(actor.now, midnight)
    endless = Schedule(wall, zone, repeat).endless.rule or repeat
    return Start(Schedule.starting(after, zone, endless, at=wall.time()).start, zone, zone_named)


def _is_in(moment: datetime, zone: ZoneInfo) -> bool:
    return moment.tzinfo is None or moment.utcoffset() == moment.astimezone(zone).utcoffset()


def _named_in_message(actor: Actor, moment: datetime) -> ZoneInfo | None:
    """Finds a zone with that offset among the user's words. A short word, like "la", must be in capitals."""
    words = re.findall(r"[\w/]+", actor.this_turn.text)
    names = [word for word in words if len(word) > 2 or (len(word) == 2 and word.isupper())]
    zones = map(known_zone, [*names, *map(" ".join, pairwise(words))])
    return next((zone for zone in zones if zone and _is_in(moment, zone)), None)


def _check_until(schedule: Schedule) -> None:
    """Refuses an UNTIL whose time of day takes a dose off the day that it names, or adds one after it."""
    rule = parse_rule(schedule.rule) if schedule.rule else None
    if rule is None or (until := rule.until) is None:
        return
    local = wall_time(until, schedule.zone).time()
    is_deliberate = rule.step < SHORTEST_DOSE_GAP and not until.tzinfo and local != time()
    whole_day = replace(schedule, rule=write_rule({**rule.parts, "UNTIL": f"{until:%Y%m%d}"}))
    if not is_deliberate and local < time(23, 59) and whole_day.last != schedule.last:
        raise TimeError(
            f"That UNTIL is {wall_time(until, schedule.zone):%F %R} in {schedule.zone.key}, so the last day "
            f"would not have its own times. Write the last day alone, as in UNTIL={until:%Y%m%d}. "
            "To stop partway through a day, use COUNT."
        )


class StageArgument(BaseModel, extra="forbid"):
    days: int | None = Field(None, description="None if it is last and has no end.")
    amount: str | None = Field(None, description='In digits: "40 mg".')
    times: Sequence[time] | None = Field(None, description="If not the first stage's.")
    repeat: str | None = Field(None, description="Likewise.")
    off: bool | None = Field(None, description="A break.")


def first_times(times: Sequence[time], stages: Sequence[StageArgument]) -> Sequence[time]:
    own = (stages[0].times if stages else None) or ()
    if times and own and set(times) != set(own):
        raise TimeError("times are the first stage's. Leave them out, and give each stage its own.")
    return times or own


def read_plan(
    schedule: Schedule,
    times: Sequence[time],
    amounts: Sequence[str],
    stages: Sequence[StageArgument],
    cycle: bool,
) -> Plan:
    if times and wall_time(schedule.start, schedule.zone).time() not in times:
        raise TimeError("timestamp must be the first of those times that is still to come.")
    if amounts:
        return _with_amounts(schedule, times, amounts, stages)
    if not stages:
        if cycle:
            raise TimeError("cycle needs stages, such as 21 days and then 7 days off.")
        return Plan.of(schedule)
    rules = [
        with_clocks(stage.repeat or schedule.endless.rule, stage.times) if stage.times else stage.repeat
        for stage in stages
    ]
    steps = [
        GivenStage(stage.days, amount=stage.amount, rule=rule, is_break=bool(stage.off))
        for stage, rule in zip(stages, rules, strict=True)
    ]
    return Plan.in_stages(schedule, steps, cycles=cycle)


def _with_amounts(
    schedule: Schedule, times: Sequence[time], amounts: Sequence[str], stages: Sequence[StageArgument]
) -> Plan:
    if not stages and len(set(times)) == len(times) == len(amounts):
        plan = routines.by_time_of_day(schedule, dict(zip(times, amounts, strict=True)))
        if routines.period_days(plan) == 1:
            return plan
    raise TimeError("amounts needs FREQ=DAILY, as many times in the same order, and no stages.")
