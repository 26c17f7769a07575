"""Ends a repeat: on a day, after a length of time or after a number of times."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from reminderd.when.grammar.moments import day_of, moments_of, period_of, wall_on
from reminderd.when.grammar.parts import DAY_SLOTS, ENDS, NAMES_A_DAY, Parts, Unsettled
from reminderd.when.grammar.results import Context, Reason
from reminderd.when.instants import DAY, SECOND, localize, wall_time
from reminderd.when.rules import MOST_COUNTED
from reminderd.when.schedule import Schedule

LONGEST_COURSE = timedelta(days=366)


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
