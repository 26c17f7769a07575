"""Reading the stages and amounts in a tool call."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time

from reminderd.assistant.claude.scope import ToolError
from reminderd.assistant.claude.times import check_first_clock, with_clocks
from reminderd.when import routines
from reminderd.when.plan import GivenStage, Plan
from reminderd.when.schedule import Schedule


@dataclass(frozen=True)
class StageArgument:
    """An open last stage has no days. times, repeat: only if they differ from the first's. off: a break."""

    days: int | None = None
    amount: str | None = None
    times: Sequence[time] = ()
    repeat: str | None = None
    off: bool = False


def first_times(times: Sequence[time], stages: Sequence[StageArgument]) -> Sequence[time]:
    own = stages[0].times if stages else ()
    if times and own and set(times) != set(own):
        raise ToolError("times are the first stage's. Leave them out, and give each stage its own.")
    return times or own


def read_plan(
    schedule: Schedule,
    times: Sequence[time],
    amounts: Sequence[str],
    stages: Sequence[StageArgument],
    cycle: bool,
) -> Plan:
    check_first_clock(schedule, times)
    if amounts:
        return _with_amounts(schedule, times, amounts, stages)
    if not stages:
        if cycle:
            raise ToolError("cycle needs stages, such as 21 days and then 7 days off.")
        return Plan.of(schedule)
    rules = [
        with_clocks(stage.repeat or schedule.endless.rule, stage.times) if stage.times else stage.repeat
        for stage in stages
    ]
    steps = [
        GivenStage(stage.days, amount=stage.amount, rule=rule, is_break=stage.off)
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
    raise ToolError("amounts needs FREQ=DAILY, as many times in the same order, and no stages.")
