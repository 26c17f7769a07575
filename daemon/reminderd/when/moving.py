"""Gives the parts of a rule that must change when its series gets a new start."""

from calendar import monthrange
from datetime import datetime

from reminderd.when.errors import TimeError
from reminderd.when.recurrence import Pattern, pick, seconds_of_day
from reminderd.when.rules import CLOCK_PARTS, WEEKDAYS, write_numbers


def kept_month_end(pattern: Pattern, start: datetime) -> dict[str, object]:
    """Gives the rule parts that keep "the 31st" when the new start is the last day of a shorter month."""
    is_shortened = (pattern.clamped_day or 0) > start.day == monthrange(start.year, start.month)[1]
    if not is_shortened or "X-FROM" in pattern.rule.parts:
        return {}
    months = {"BYMONTH": write_numbers(pattern.months)} if pattern.months else {}
    return {**months, "BYMONTHDAY": pattern.clamped_day}


def moved_clock(pattern: Pattern, start: datetime) -> dict[str, object]:
    """Moves the rule's one time of day. A rule with several keeps them, and must start at one."""
    rule, times = pattern.rule, pattern.times(start.toordinal())
    if rule.freq == "DAILY" and rule.by("SETPOS"):
        times = pick(times, rule.by("SETPOS"))
    pinned = {name: rule.numbers[name] for name in CLOCK_PARTS.intersection(rule.parts)}
    if any(len(values) > 1 for values in pinned.values()) or (rule.by("HOUR") and len(times) > 1):
        if seconds_of_day(start) // 60 not in {t // 60 for t in times}:
            raise TimeError("That repeats several times a day. Pick one of its times, or give a new repeat.")
        return {}
    return {name: getattr(start, name[2:].lower()) for name in pinned}


def moved_day(pattern: Pattern, start: datetime) -> dict[str, object]:
    """Moves the rule's month, day of the month and weekday, where it names only one."""
    rule = pattern.rule
    days_left = monthrange(start.year, start.month)[1] - start.day
    parts = kept_month_end(pattern, start)
    if len(rule.by("MONTHDAY")) == 1 and not parts and rule.by("MONTHDAY") != (-1 - days_left,):
        parts["BYMONTHDAY"] = start.day
    if len(rule.by("MONTH")) == 1:
        parts["BYMONTH"] = start.month
    if len(rule.weekdays) == 1:

        def follow(nth: int) -> int:
            if rule.freq == "YEARLY" and not rule.by("MONTH"):
                return (start.timetuple().tm_yday + 6) // 7
            # Most months have no fifth Friday, so that one becomes the last.
            from_end = -1 - days_left // 7
            return from_end if nth == from_end or start.day > 28 else (start.day + 6) // 7

        [(_, nth)] = rule.weekdays
        parts["BYDAY"] = f"{follow(nth) if nth else ''}{WEEKDAYS[start.weekday()]}"
        if rule.freq in ("MONTHLY", "YEARLY") and len(rule.by("SETPOS")) == 1 and not nth:
            parts["BYSETPOS"] = follow(rule.by("SETPOS")[0])
    return parts
