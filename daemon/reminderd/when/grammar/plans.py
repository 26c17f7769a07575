"""Builds a plan from its outline: the times of each stage, its length and the plan's end."""

from dataclasses import replace
from datetime import timedelta
from itertools import groupby

from reminderd.when.errors import TimeError
from reminderd.when.grammar.daily_times import daily_rate, fewer, times_named
from reminderd.when.grammar.moments import times_of_day, wall_on
from reminderd.when.grammar.parts import (
    DAILY,
    ENDS,
    TIME_OF_DAY,
    WEEKDAY_SLOTS,
    WHICH_DAYS,
    BadPlan,
    ClockTime,
    Duration,
    Order,
    Outline,
    Parts,
    StageParts,
    merge,
)
from reminderd.when.grammar.repeats import end_of, ended, series, with_bounds
from reminderd.when.grammar.results import Context
from reminderd.when.instants import DAY, MINUTE, SECOND, localize, wall_time
from reminderd.when.plan import MOST_STAGES, GivenStage, Plan
from reminderd.when.rules import write_rule
from reminderd.when.schedule import Schedule, at_times


def build_plan(parts: Parts, outline: Outline, context: Context) -> Plan:
    """Builds the plan. Raises Unsettled unless all of it can be kept."""
    parts = with_bounds(replace(parts, outline=None), context.today)
    end, parts = parts.only(ENDS), parts.without(ENDS)
    try:
        match outline.order:
            case Order.ONE_BY_ONE:
                plan = _one_by_one(parts, outline, context)
            case Order.BY_DAY | Order.BY_DOSE:
                plan = _alternating(parts, outline, context)
            case Order.BY_CLOCK:
                plan = _by_clock(parts, outline.stages, context)
            case Order.BY_WEEKDAY:
                plan = _by_weekday(parts, outline.stages, context)
        if end.filled() and (outline.rounds or plan.total):
            raise BadPlan("The plan has two ends. Give only one.")
        if outline.rounds:
            plan = plan.ending(count=outline.rounds * plan.cycle_length)
        if outline.day:
            plan = _from_now(plan, outline.day, context)
        return Plan.of(ended([plan], end, context)[0]).validated()
    except TimeError as error:
        raise BadPlan(error) from None


def _one_by_one(parts: Parts, outline: Outline, context: Context) -> Plan:
    if len(outline.stages) > MOST_STAGES:
        raise BadPlan("A plan can have up to {n} stages.", n=MOST_STAGES)
    timings = _timings(parts, outline.stages, context)
    first = _one_series(timings[0], _on_day_one(parts, outline, context))
    first_rule = _rule_of(first)
    steps: list[GivenStage] = []
    for stage, timing in zip(outline.stages, timings, strict=True):
        rule = first_rule if timing == timings[0] else _rule_of(_one_series(timing, context))
        step = GivenStage(
            amount=stage.amount, rule=None if rule == first_rule else rule, is_break=stage.is_break
        )
        span = stage.parts.span
        if stage.parts.until or (span and span.months):
            if outline.cycles or stage.is_break:
                raise BadPlan("Give a cycle or a break in days or weeks, since months differ in length.")
            so_far = Plan.in_stages(first, [*steps, step])
            step = replace(step, times=_times_within(so_far, stage.parts, context))
        else:
            step = replace(step, days=span.days if span else None, times=stage.parts.count)
        steps.append(step)
    days = [step.days or 0 for step in steps]
    if outline.day and all(days) and outline.day > sum(days):
        raise BadPlan("That plan has no day {day}.", day=outline.day)
    return Plan.in_stages(first, steps, cycles=outline.cycles)


def _on_day_one(parts: Parts, outline: Outline, context: Context) -> Context:
    """The context from which the plan starts: now, or just before its first day if it is under way."""
    if not outline.day:
        return context
    if parts.start or (parts.every and parts.every.seconds):
        raise BadPlan("A plan that is under way needs clock times, and no other start.")
    zone = parts.zone or context.zone
    day_one = wall_on(wall_time(context.now, zone) - (outline.day - 1) * DAY)
    return replace(context, now=localize(day_one, zone) - timedelta.resolution, zone=zone)


def _from_now(plan: Plan, day: int, context: Context) -> Plan:
    if (slot := plan.after(context.now)) is None:
        raise BadPlan("Nothing is left of that plan after this time on day {day}.", day=day)
    return plan.continued(slot)


def _timings(first: Parts, stages: tuple[StageParts, ...], context: Context) -> list[Parts]:
    """When each stage rings. What a stage does not say, it keeps from the one before."""
    said = [first, *(stage.parts.without(ENDS) for stage in stages[1:])]
    named = [_exact(times_of_day(parts, context)) for parts in said if times_named(parts)]
    timings: list[Parts] = []
    for parts in said:
        before = timings[-1] if timings else Parts()
        days = (parts if parts.filled() & WHICH_DAYS or not timings else before).only(WHICH_DAYS)
        clocks = before.clocks or ()
        if times_named(parts):
            clocks = _exact(times_of_day(parts, context))
            days = days if parts.times_each else days.without({"times_each"})
        elif parts.window or (days.every and days.every.seconds):
            clocks = ()
        elif parts.filled() & WHICH_DAYS or not timings:
            # After "twice a day", plain "daily" is once. After "daily at 8am and 8pm", it is the same.
            same = not (before.times_each or parts.times_each) and days.every in (before.every, DAILY)
            count = len(clocks) if same and clocks else daily_rate(parts) or 1
            source = next((times for times in (clocks, *named) if len(times) >= count), None)
            clocks = fewer(source or _exact(times_of_day(Parts(), context)), count)
        window = parts.window if parts.filled() & (WHICH_DAYS | TIME_OF_DAY) else before.window
        common = first.without(WHICH_DAYS | TIME_OF_DAY | ({"start"} if timings else set()))
        timings.append(merge(common, days, Parts(clocks=clocks or None, window=window)))
    return timings


def _exact(offsets: list[timedelta]) -> tuple[ClockTime, ...]:
    """Clock times that have only one reading. Those past midnight are taken as early in the day."""
    minutes = sorted({offset % DAY // MINUTE for offset in offsets})
    return tuple(map(ClockTime.after_midnight, minutes))


def _one_series(parts: Parts, context: Context) -> Schedule:
    first, *others = series(parts, context)
    if others:
        raise BadPlan("Those times do not fit one repeat. Set them as separate reminders.")
    return first


def _rule_of(schedule: Schedule) -> str:
    """The rule with its times of day written out, so that it holds whatever its start."""
    if schedule.is_elapsed or "BYHOUR" in schedule.parts:
        return schedule.rule or ""
    return write_rule({**schedule.parts, **at_times(schedule.clocks)})


def _times_within(plan: Plan, length: Parts, context: Context) -> int:
    """How many times the plan's last stage has in some months, or until a day."""
    *_, (_, times) = plan.stage_times()
    if length.until:
        last = end_of(length.until, times.first, times.zone, context)
    else:
        end = wall_time(times.start, times.zone) + (length.span or DAILY).on_calendar()
        last = localize(end - SECOND, times.zone)
    if last < times.first:
        raise BadPlan("A stage would end before it starts. Give it a later end.")
    return times.position(last)


def _alternating(parts: Parts, outline: Outline, context: Context) -> Plan:
    """Builds a cycle of amounts that change with each day or each dose."""
    times = _one_series(parts, context)
    several = len(times.clocks) != 1
    every_other_day = parts.every and parts.every.days == 2
    if every_other_day or (several and outline.order is Order.BY_DOSE) or times.is_elapsed:
        raise BadPlan("Say when each amount is due, as in “daily at 6pm, 5mg and 2.5mg on alternate days”.")
    steps = [GivenStage(times=len(times.clocks), amount=stage.amount) for stage in outline.stages]
    plan = Plan.in_stages(times, steps, cycles=True)
    # The doses of today that have gone count, so that the amount changes with the date.
    return replace(plan, begun=times.clocks.index(times.start.time()))


def _by_clock(parts: Parts, stages: tuple[StageParts, ...], context: Context) -> Plan:
    pairs = [
        (clock, stage.amount) for stage in stages for clock in _exact(times_of_day(stage.parts, context))
    ]
    if len(amount_at := dict(pairs)) < len(pairs):
        raise BadPlan("One time of day has two amounts.")
    days = (stage.parts.without(TIME_OF_DAY) for stage in stages)
    times = _one_series(merge(parts, *days, Parts(clocks=tuple(sorted(amount_at)))), context)
    amounts = [amount_at[clock] for clock in sorted(amount_at)]
    return _cycle_of(times, amounts, begun=times.clocks.index(times.start.time()))


def _by_weekday(parts: Parts, stages: tuple[StageParts, ...], context: Context) -> Plan:
    named = [
        (day, stage.amount)
        for stage in stages
        if stage.parts.filled() & WEEKDAY_SLOTS
        for day in stage.parts.weekdays or range(7)
        if day not in (stage.parts.skipped_weekdays or ())
    ]
    if len(amount_on := dict(named)) < len(named):
        raise BadPlan("One weekday has two amounts.")
    if parts.every not in (None, DAILY, Duration(days=7)) or parts.skips_holidays:
        raise BadPlan("Amounts by weekday need the same days in every week.")
    if any(stage.parts.filled() - WEEKDAY_SLOTS - {"repeats"} for stage in stages):
        raise BadPlan("Give the time once, apart from the weekdays and their amounts.")
    for stage in (stage for stage in stages if not stage.parts.filled()):  # "on the other days"
        amount_on = dict.fromkeys(range(7), stage.amount) | amount_on
    if parts.every == DAILY and len(amount_on) < 7:
        raise BadPlan("Some weekdays have no amount. Give one for every day, or leave out “daily”.")
    days = tuple(sorted(amount_on))
    every = DAILY if daily_rate(parts) or len(days) == 7 else None
    times = _one_series(replace(parts, every=every, weekdays=days if len(days) < 7 else None), context)
    slots = [(day, clock) for day in days for clock in times.clocks]
    begun = slots.index((times.start.weekday(), times.start.time()))
    return _cycle_of(times, [amount_on[day] for day, _ in slots], begun=begun)


def _cycle_of(times: Schedule, amounts: list[str | None], *, begun: int) -> Plan:
    """A cycle with these amounts for its times, of which `begun` lie before the start."""
    steps = [GivenStage(times=len(list(run)), amount=amount) for amount, run in groupby(amounts)]
    return replace(Plan.in_stages(times, steps, cycles=True), begun=begun)
