"""Tools that count, so that Claude need not."""

from datetime import datetime, timedelta

from reminderd.readers.claude.descriptions import stamp
from reminderd.readers.claude.scope import Scope, tool_without_final
from reminderd.readers.claude.times import WEEKDAYS, Weekday, read_schedule, read_start
from reminderd.views.rules import describe_rule
from reminderd.when.errors import TimeError
from reminderd.when.instants import Unit, add_duration, localize, parse_moment


@tool_without_final
def get_current_datetime(scope: Scope, date_format: str = "%Y-%m-%d %H:%M:%S") -> str:
    """Gives the time at which the user sent their message, as ISO 8601 and in your format.

    Args:
        date_format: A strftime format, not empty.
    """
    if not 0 < len(date_format.strip()) <= 100:
        raise TimeError("date_format must be a short strftime format, such as %Y-%m-%d %H:%M:%S.")
    actor = scope.actor
    return f"{stamp(actor, actor.now)}\nFormatted: {actor.now.astimezone(actor.zone):{date_format}}"


@tool_without_final
def add_duration_to_datetime(scope: Scope, datetime_str: str, duration: float, unit: Unit) -> str:
    """Adds a duration to a time, minding DST and month ends. Use it for every "in", "after" or "before".
    Hours and less are elapsed time; days and more keep the clock time.

    Args:
        duration: Negative goes back.
    """
    actor, start = scope.actor, parse_moment(datetime_str)
    result = add_duration(start, duration, unit, actor.zone)
    instant = localize(start, actor.zone)
    from_now = abs(instant - actor.now) < timedelta(minutes=1) or instant in scope.counted_from_now
    if from_now and unit in ("seconds", "minutes", "hours"):
        scope.counted_from_now.add(result)
    return stamp(actor, result)


@tool_without_final
def find_weekday(scope: Scope, weekday: Weekday) -> str:
    """Gives a weekday's next three dates, if the calendar is too short."""
    actor = scope.actor
    today = actor.today
    gap = (WEEKDAYS.index(weekday) - today.weekday() - 1) % 7 + 1
    lines = []
    for days in (gap, gap + 7, gap + 14):
        at = localize(datetime.combine(today + timedelta(days), actor.context.times.day), actor.zone)
        weeks = (today.weekday() + days) // 7
        lines.append(f"{stamp(actor, at)}: {('this week', 'next week', 'in 2 weeks', 'in 3 weeks')[weeks]}")
    return "\n".join([*lines, f"Today is {today:%A}."])


@tool_without_final
def preview_repeat(scope: Scope, timestamp: str, repeat: str) -> str:
    """Gives timestamp and an RRULE's next four matches. Use it to find a date such as a last Friday."""
    actor, schedule = scope.actor, read_schedule(read_start(scope.actor, timestamp), repeat)
    times = [stamp(actor, at) for at in schedule.upcoming(schedule.first, 5)]
    return "\n".join([*times, describe_rule(schedule, actor.translator)] if schedule.rule else times)
