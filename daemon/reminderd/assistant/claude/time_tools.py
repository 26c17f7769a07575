"""Tools that count, so that Claude need not."""

from datetime import datetime, timedelta

from reminderd.assistant.claude.context import stamp
from reminderd.assistant.claude.scope import WEEKDAYS, Scope, Weekday, tool
from reminderd.views.rules import describe_rule
from reminderd.when.errors import TimeError
from reminderd.when.instants import Unit, add_duration, localize, parse_moment


@tool
def get_current_datetime(scope: Scope, date_format: str = "%Y-%m-%d %H:%M:%S") -> str:
    """Gives the time at which the user sent their message, in their zone. Use it as the start for a
    relative time. Returns ISO 8601 with the weekday and zone, then the same in your format.

    Args:
        date_format: A strftime format, not empty.
    """
    if not 0 < len(date_format.strip()) <= 100:
        raise TimeError("date_format must be a short strftime format, such as %Y-%m-%d %H:%M:%S.")
    actor = scope.actor
    return f"{stamp(actor, actor.now)}\nFormatted: {actor.now.astimezone(actor.zone):{date_format}}"


@tool
def add_duration_to_datetime(scope: Scope, datetime_str: str, duration: float, unit: Unit) -> str:
    """Adds a duration to a time, minding DST and month ends. Use it for every "in", "after" or "before".
    Hours and less are elapsed time; days and more keep the clock time. Returns ISO 8601 with the weekday
    and zone.

    Args:
        datetime_str: ISO 8601 date and time; without an offset, the user's local time.
        duration: How many units; negative goes back.
        unit: The unit of duration.
    """
    actor, start = scope.actor, parse_moment(datetime_str)
    result = add_duration(start, duration, unit, actor.zone)
    instant = localize(start, actor.zone)
    from_now = abs(instant - actor.now) < timedelta(minutes=1) or instant in scope.counted_from_now
    if from_now and unit in ("seconds", "minutes", "hours"):
        scope.counted_from_now.add(result)
    return stamp(actor, result)


@tool
def find_weekday(scope: Scope, weekday: Weekday) -> str:
    """Finds the coming dates of a weekday. Use it whenever the user names one. Returns the next three
    after today at the user's default time, each with its week.

    Args:
        weekday: The day's English name.
    """
    actor = scope.actor
    today = actor.today
    gap = (WEEKDAYS.index(weekday) - today.weekday() - 1) % 7 + 1
    lines = []
    for days in (gap, gap + 7, gap + 14):
        at = localize(datetime.combine(today + timedelta(days), actor.context.times.day), actor.zone)
        weeks = (today.weekday() + days) // 7
        lines.append(f"{stamp(actor, at)}: {('this week', 'next week', 'in 2 weeks', 'in 3 weeks')[weeks]}")
    return "\n".join([*lines, f"Today is {today:%A}."])


@tool
def preview_repeat(scope: Scope, timestamp: str, repeat: str) -> str:
    """Shows what a repeat would do, and stores nothing. Use it to check a rule or to find its first match.
    Returns its first five times and the rule in words.

    Args:
        timestamp: ISO 8601 start, which always counts as the first time.
        repeat: An RRULE.
    """
    actor, schedule = scope.actor, scope.schedule(timestamp, repeat)
    times = [stamp(actor, at) for at in schedule.upcoming(schedule.first, 5)]
    return "\n".join([*times, describe_rule(schedule, actor.translator)] if schedule.rule else times)
