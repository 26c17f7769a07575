"""Turns the parts of a repeat into rules, with their first time and their end."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from reminderd.when.grammar.moments import (
    day_of,
    moments_of,
    on_date,
    period_of,
    times_of_day,
    wall_on,
    window_ends,
)
from reminderd.when.grammar.parts import (
    DAILY,
    DAY_SLOTS,
    ENDS,
    NAMES_A_DAY,
    PERIOD,
    TIME_OF_DAY,
    WEEKDAY_SLOTS,
    WORKDAYS,
    Duration,
    Parts,
    Unsettled,
    merge,
)
from reminderd.when.grammar.results import Context, Reason
from reminderd.when.instants import DAY, MINUTE, SECOND, localize, wall_time
from reminderd.when.rules import DAY_SECONDS, MOST_COUNTED, WEEKDAYS, write_numbers, write_rule
from reminderd.when.schedule import Schedule, at_times

MOST_UNEVEN = 24  # Times a day that one rule picks from a grid. More may be past what BYSETPOS can count.

LONGEST_COURSE = timedelta(days=366)


def series(parts: Parts, context: Context) -> list[Schedule]:
    """Builds the series of a repeat: one, unless its times of day do not fit one rule."""
    if parts.delay or parts.shift:
        raise Unsettled
    if parts.every == DAILY and len(parts.weekdays or ()) == 1:  # "Every day … on Friday"
        raise Unsettled
    if parts.every and not any(parts.every):
        raise Unsettled(Reason.BAD_REPEAT)
    parts = with_bounds(parts, context.today)
    step = parts.every.approximately() if parts.every and parts.every.seconds else None
    if step and step % MINUTE:
        raise Unsettled(Reason.BAD_REPEAT)
    if step and not parts.window:
        found = [_by_elapsed_time(parts, step, context)]
    else:
        found = _by_calendar(parts, step, context)
    return ended(found, parts, context)


def with_bounds(parts: Parts, today: date) -> Parts:
    """Reads "every day next week" as a start and an end, and "starting Monday at 9" as the repeat's time."""
    if parts.start and parts.start.filled() & TIME_OF_DAY:
        parts = merge(replace(parts, start=parts.start.without(TIME_OF_DAY)), parts.start.only(TIME_OF_DAY))
    filled = parts.filled()
    if not filled & PERIOD or (filled & {"monthdays", "positions"} and filled & PERIOD == {"month"}):
        return parts
    first, last = period_of(parts, today)
    fits = parts.every and parts.every.approximately() < last - first + DAY
    if not (fits or (not parts.every and first < last)) or filled & {"monthdays", "positions"}:
        raise Unsettled
    if parts.until and (first < last or parts.until.filled() & DAY_SLOTS):
        raise Unsettled
    start = on_date(Parts(), first) if first > today else None
    return merge(
        replace(parts.without(PERIOD), until=on_date(parts.until or Parts(), last)), Parts(start=start)
    )


def _filters(parts: Parts, context: Context, days_late: int = 0) -> dict[str, object]:
    """Gives the parts of a rule that any frequency may have."""
    rule: dict[str, object] = {}
    if parts.weekdays or parts.skipped_weekdays:
        days = [day for day in parts.weekdays or range(7) if day not in (parts.skipped_weekdays or ())]
        rule["BYDAY"] = ",".join(WEEKDAYS[(day + days_late) % 7] for day in days)
    if parts.skips_holidays:
        if not context.country:
            raise Unsettled(Reason.NO_COUNTRY)
        rule["X-HOLIDAYS"] = context.country if parts.skips_holidays is True else parts.skips_holidays
    return rule | ({"X-FROM": "DONE"} if parts.from_done else {})


def _frequency(every: Duration) -> dict[str, object]:
    if every.months and (every.days or every.seconds):
        raise Unsettled(Reason.BAD_REPEAT)
    if every.months:
        size, names = every.months, {"YEARLY": 12, "MONTHLY": 1}
    elif every.seconds:
        size, names = every.days * DAY_SECONDS + every.seconds, {"HOURLY": 3600, "MINUTELY": 60}
    else:
        size, names = every.days, {"WEEKLY": 7, "DAILY": 1}
    name = next(name for name, unit in names.items() if size % unit == 0)
    return {"FREQ": name} | ({"INTERVAL": size // names[name]} if size > names[name] else {})


def _by_elapsed_time(parts: Parts, step: timedelta, context: Context) -> Schedule:
    zone = parts.zone or context.zone
    if parts.filled() & {"monthdays", "positions", "day_parts"} or (parts.times_each or 1) > 1:
        raise Unsettled
    rule = write_rule(_frequency(Duration(seconds=int(step.total_seconds()))) | _filters(parts, context))
    begins = merge(parts.start or Parts(), parts.only({"clocks", "zone"}))
    if begins.filled() <= {"zone"} or begins == Parts(days_ahead=0):
        now = context.now.replace(microsecond=0)
        return Schedule.starting(now, zone, rule, at=wall_time(now, zone).time())
    first, *others = moments_of(begins, context)
    if others or parts.filled() & WEEKDAY_SLOTS:
        raise Unsettled
    return Schedule.checked(first, zone, rule)


def _by_calendar(parts: Parts, step: timedelta | None, context: Context) -> list[Schedule]:
    zone = parts.zone or context.zone
    begins = _first_day(parts.start or Parts(), wall_time(context.now, zone).date())
    if step and parts.window and not parts.clocks:
        opens, closes = window_ends(*parts.window)
        offsets = [opens + n * step for n in range((closes - opens) // step + 1)]
    elif parts.window:
        raise Unsettled
    else:
        offsets = times_of_day(parts, context)
    days = parts.weekdays or parts.monthdays or (begins,)
    if parts.times_each not in (None, len(offsets if parts.every == DAILY else days)):
        raise Unsettled(Reason.NO_TIME)
    # A start on Monday, for times that run past midnight, does not take in Sunday night's.
    runs_past_midnight = max(offsets) >= DAY > min(offsets)
    opening = wall_on(begins, min(offsets) if parts.start and runs_past_midnight else timedelta())
    after = max(context.now, localize(opening, zone) - timedelta.resolution)
    counts_days = not step and parts.every not in (None, DAILY)
    found = []
    for days_late, clocks in _clocks_by_rule(offsets, parts, every_day=not counts_days):
        rule, at = _at_clocks(_days_rule(parts, context, days_late), clocks), clocks[0]
        if not rule.keys() & {"BYDAY", "BYMONTHDAY"} and (counts_days or parts.from_done):
            # "Every 3 days" counts from the day it begins, though that day's time may have gone.
            anchor = Schedule.checked(datetime.combine(begins + days_late * DAY, at), zone, write_rule(rule))
            waits = parts.from_done and not parts.start
            if (first := anchor.after(max(after, anchor.first) if waits else after)) is None:
                raise Unsettled(Reason.BAD_REPEAT)
            wall = wall_time(first, zone)
            found.append(anchor.moved(wall if "BYHOUR" in rule else datetime.combine(wall, at)))
        else:
            found.append(Schedule.starting(after, zone, write_rule(rule), at=at))
    return found


def _first_day(start: Parts, today: date) -> date:
    if start.delay and not start.delay.seconds:
        return today + start.delay.on_calendar()
    if start.filled() & NAMES_A_DAY:
        return day_of(start, today)
    return period_of(start, today)[0] if start.filled() else today


def _clocks_by_rule(
    offsets: list[timedelta], parts: Parts, *, every_day: bool
) -> list[tuple[int, list[time]]]:
    """Splits times of day into as few rules as will hold them.

    Each comes with how many days late it runs: 1 for the small hours of "Monday night".
    """
    picks_days = parts.filled() & (NAMES_A_DAY | {"skipped_weekdays", "skips_holidays"})
    if every_day and not picks_days and len(offsets) > 1:
        offsets = [offset % DAY for offset in offsets]  # Midnight may as well begin a day as end one.
    grids = [
        (days_late, [time(hour, minute) for hour in hours for minute in minutes])
        for days_late, hours, minutes in _grids(offsets, apart=bool(parts.positions))
    ]
    by_month = parts.monthdays or parts.positions or (parts.every and parts.every.months)
    if by_month or len(offsets) > MOST_UNEVEN:
        return grids
    clocks_of: dict[int, list[time]] = defaultdict(list)
    for days_late, clocks in grids:
        clocks_of[days_late] += clocks
    return [(days_late, sorted(clocks)) for days_late, clocks in clocks_of.items()]


def _at_clocks(rule: dict[str, object], clocks: list[time]) -> dict[str, object]:
    """Adds several times of day to a rule. One time needs no parts, since the start has it."""
    if len(clocks) == 1:
        return rule
    if "BYSETPOS" in at_times(clocks) and rule["FREQ"] == "WEEKLY" and "BYDAY" in rule:
        if "INTERVAL" in rule:
            return rule | at_times(clocks, days=len(str(rule["BYDAY"]).split(",")))
        rule = rule | {"FREQ": "DAILY"}  # The same days, and the picks count within each one.
    return rule | at_times(clocks)


def _grids(offsets: list[timedelta], *, apart: bool) -> list[tuple[int, list[int], list[int]]]:
    """Groups times of day into grids of hours by minutes, which a rule can hold without BYSETPOS.

    With `apart`, each time is a grid of its own, since the rule may need BYSETPOS for its days.
    """
    hours_of = defaultdict(list)
    for offset in sorted(set(offsets)):
        hours_of[offset.days, offset.seconds // 60 % 60, apart and offset].append(offset.seconds // 3600)
    minutes_of = defaultdict(list)
    for (days_late, minute, key), hours in hours_of.items():
        minutes_of[days_late, tuple(hours), key].append(minute)
    return [(late, list(hours), sorted(minutes)) for (late, hours, _), minutes in minutes_of.items()]


def _days_rule(parts: Parts, context: Context, days_late: int) -> dict[str, object]:
    """Gives the parts of a rule that say on which days it rings."""
    by_month = parts.monthdays or parts.positions
    implied = Duration(12 if parts.month else 1) if by_month else Duration(days=7 if parts.weekdays else 1)
    every = parts.every if parts.every and not parts.every.seconds else implied
    rule = _frequency(every) | _filters(parts, context, days_late)
    if parts.counts_workdays and not by_month:
        steps = {"FREQ": "DAILY", "INTERVAL": every.days, "X-STEP": "BYDAY"}
        return rule | steps if every.days > 1 else rule
    if by_month:
        fits = every.months and (every.months % 12 == 0) == bool(parts.month)
        if not fits or days_late or (parts.monthdays and (parts.weekdays or parts.skipped_weekdays)):
            raise Unsettled
    elif "BYDAY" in rule and (every.months or (every.days > 1 and (every.days % 7 or not parts.weekdays))):
        raise Unsettled
    if parts.month:
        rule["BYMONTH"] = parts.month
    if parts.monthdays:
        rule["BYMONTHDAY"] = write_numbers(parts.monthdays)
    elif parts.positions and parts.weekdays == WORKDAYS:
        rule["BYSETPOS"] = write_numbers(parts.positions)
    elif parts.positions and parts.weekdays:
        if len(parts.weekdays) > 1:
            raise Unsettled
        rule["BYDAY"] = ",".join(f"{nth}{WEEKDAYS[parts.weekdays[0]]}" for nth in parts.positions)
    return rule


def ended(found: list[Schedule], parts: Parts, context: Context) -> list[Schedule]:
    """Gives the series their common end. A course gets a COUNT, so that it can show "5 of 21"."""
    ends = parts.filled() & ENDS
    if not ends:
        return found
    if len(ends) > 1 or parts.count == 0:
        raise Unsettled(Reason.BAD_REPEAT)
    zone, first = found[0].zone, min(schedule.first for schedule in found)
    if parts.until:
        last = end_of(parts.until, first, zone, context)
    elif span := parts.span:
        if found[0].is_elapsed or span.seconds:
            last = first + span.approximately() - SECOND
        else:
            # From the start as it was meant: a first time that the clocks skip is shown an hour on.
            start = min(wall_time(schedule.start, zone) for schedule in found)
            last = localize(start + span.on_calendar(), zone) - SECOND
    else:
        count = min(parts.count or 0, MOST_COUNTED + 1)  # One too many is enough to be refused.
        last = sorted(due for schedule in found for due in schedule.upcoming(first, count))[:count][-1]
    finite = []
    for schedule in (schedule for schedule in found if schedule.first <= last):
        if parts.until or (parts.span and (parts.from_done or last - first > LONGEST_COURSE)):
            end = f"UNTIL={wall_time(last, zone):%Y%m%dT%H%M%S}"
        else:
            end = f"COUNT={1 + schedule.count_between(schedule.first, last)}"
        rule = Schedule.checked(schedule.start, zone, f"{schedule.rule};{end}").rule
        finite.append(replace(schedule, rule=rule))
    if not finite:
        raise Unsettled(Reason.BAD_REPEAT)
    return finite


def end_of(until: Parts, first: datetime, zone: ZoneInfo, context: Context) -> datetime:
    """Finds the end of the day that "until" names, or its clock time, for a series that starts at `first`."""
    from_first = replace(context, now=first - timedelta.resolution, zone=zone)
    if until.clocks:
        return localize(moments_of(until, context if until.filled() & DAY_SLOTS else from_first)[-1], zone)
    is_relative = until.filled() & {"days_ahead", "weeks_ahead", "months_ahead"}
    since = context.today if is_relative else wall_time(from_first.now, context.zone).date()
    if until.filled() & NAMES_A_DAY:
        day = day_of(until, since, today_counts=since > context.today)
    else:
        day = period_of(until, since)[0]
    return localize(wall_on(day, DAY - SECOND), zone)
