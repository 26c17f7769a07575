"""A repeat rule in words."""

from collections.abc import Sequence
from datetime import date, time
from itertools import pairwise

from babel.dates import format_skeleton
from babel.units import format_unit

from reminderd.core.language import Voice
from reminderd.when.instants import wall_time
from reminderd.when.recurrence import Pattern, opening_hour, pick, wall_at
from reminderd.when.rules import DAY, Rule
from reminderd.when.schedule import Schedule

WORKDAYS = tuple((day, 0) for day in range(5))
MOST_TIMES_LISTED = 8


def describe_rule(schedule: Schedule, voice: Voice) -> str:
    """Times are those of the schedule's own zone. A rule too unusual for words is quoted."""
    if (pattern := schedule.pattern) is None:
        return voice.say("once")
    rule = pattern.rule
    if schedule.counts_from_done:
        words: str | None = voice.say("{duration} after each Done", duration=_duration(rule, voice))
    elif rule.by("YEARDAY") or rule.by("WEEKNO"):
        words = None
    else:
        words = _within_days(pattern, voice) if rule.is_sub_daily else _on_calendar(pattern, voice)
    if words is None:
        return voice.say("by the rule {rule}", rule=rule.text)
    if "X-HOLIDAYS" in rule.parts:
        words = voice.say("{rule}, except public holidays", rule=words)
    if rule.count:
        return voice.plural("{rule}, once", "{rule}, {n} times", rule.count, rule=words)
    if rule.until and (last := schedule.last):
        # An end at an instant may fall before that day's time, so name the last day that really has one.
        end = last if "T" in rule.parts["UNTIL"] else rule.until
        return voice.say(
            "{rule}, until {date}", rule=words, date=voice.date(wall_time(end, schedule.zone).date())
        )
    return words


def _every(freq: str, n: int, voice: Voice) -> str:
    # Languages with one plural form would otherwise say "every 1 day".
    singular, plural = {
        "SECONDLY": (voice.say("every second"), voice.say("every {n} seconds", n=n)),
        "MINUTELY": (voice.say("every minute"), voice.say("every {n} minutes", n=n)),
        "HOURLY": (voice.say("every hour"), voice.say("every {n} hours", n=n)),
        "DAILY": (voice.say("every day"), voice.say("every {n} days", n=n)),
        "WEEKLY": (voice.say("every week"), voice.say("every {n} weeks", n=n)),
        "MONTHLY": (voice.say("every month"), voice.say("every {n} months", n=n)),
        "YEARLY": (voice.say("every year"), voice.say("every {n} years", n=n)),
    }[freq]
    return singular if n == 1 else plural


def _duration(rule: Rule, voice: Voice) -> str:
    return format_unit(rule.interval, f"duration-{rule.unit[:-1]}", locale=voice.locale)


def _within_days(pattern: Pattern, voice: Voice) -> str | None:
    rule = pattern.rule
    if pattern.months or pattern.month_days or rule.by("SETPOS"):
        return None
    words = _every(rule.freq, rule.interval, voice)
    if rule.by("HOUR") or rule.by("MINUTE") or rule.by("SECOND"):
        if DAY % rule.step and not pattern.restarts_daily:
            return None
        opening = opening_hour(rule) * 3600 if rule.by("HOUR") else 0
        times = sorted(pattern.times(pattern.start.toordinal()), key=lambda t: (t - opening) % DAY)
        if {(later - earlier) % DAY for earlier, later in pairwise(times)} == {rule.step}:
            first, last = (voice.clock(_clock(t)) for t in (times[0], times[-1]))
            words = voice.say("{every} from {first} to {last}", every=words, first=first, last=last)
        else:
            return _at(_daily(pattern, voice), sorted(times), voice)
    if pattern.weekdays == WORKDAYS:
        return voice.say("{every} on weekdays", every=words)
    if pattern.weekdays:
        return voice.say("{every} on {weekdays}", every=words, weekdays=_weekdays(pattern, voice))
    return words


def _on_calendar(pattern: Pattern, voice: Voice) -> str | None:
    rule = pattern.rule
    times, positions = pattern.times(pattern.start.toordinal()), rule.by("SETPOS")
    if positions and rule.freq == "DAILY":
        times = pick(times, positions)
    elif positions and (rule.freq == "WEEKLY" or len(times) > 1):
        return None
    if rule.freq == "YEARLY":
        return _at(_yearly(pattern, voice), times, voice)
    words = _monthly(pattern, voice) if rule.freq == "MONTHLY" else _weekly(pattern, voice)
    if words and pattern.months:
        words = voice.say("{days} in {months}", days=words, months=_months(pattern, voice))
    return _at(words, times, voice)


def _daily(pattern: Pattern, voice: Voice) -> str:
    if len(pattern.weekdays) in (0, 7):
        return voice.say("every day")
    if pattern.weekdays == WORKDAYS:
        return voice.say("every weekday")
    return voice.say("every {weekdays}", weekdays=_weekdays(pattern, voice))


def _weekly(pattern: Pattern, voice: Voice) -> str | None:
    rule = pattern.rule
    if pattern.month_days:
        return None
    if rule.interval == 1:
        return _daily(pattern, voice)
    if rule.freq == "DAILY":
        return None if pattern.weekdays else _every(rule.freq, rule.interval, voice)
    return voice.say(
        "{every} on {weekdays}",
        every=_every(rule.freq, rule.interval, voice),
        weekdays=_weekdays(pattern, voice),
    )


def _monthly(pattern: Pattern, voice: Voice) -> str | None:
    days = _days_of_month(pattern, voice)
    if days and pattern.clamped_day:
        days = voice.say("{days} (or the last day of a shorter month)", days=days)
    return days and voice.say(
        "{every} on {days}", every=_every("MONTHLY", pattern.rule.interval, voice), days=days
    )


def _yearly(pattern: Pattern, voice: Voice) -> str | None:
    rule, months, month_days = pattern.rule, pattern.months, pattern.month_days
    if not months or (len(months) > 1 and rule.by("SETPOS")) or not (days := _days_of_month(pattern, voice)):
        return None
    if len(months) == len(month_days) == 1 and month_days[0] > 0:
        leap_year_date = date(2000, months[0], month_days[0])
        days = format_skeleton("MMMd", leap_year_date, locale=voice.locale)
        if pattern.clamped_day:
            days = voice.say("{days} (or the 28th outside leap years)", days=days)
    else:
        days = voice.say("{days} of {months}", days=days, months=_months(pattern, voice))
    return voice.say("{every} on {days}", every=_every(rule.freq, rule.interval, voice), days=days)


def _days_of_month(pattern: Pattern, voice: Voice) -> str | None:
    positions, weekdays = pattern.rule.by("SETPOS"), pattern.weekdays
    if pattern.month_days:
        if weekdays or positions or pattern.month_days[0] < -1:
            return None
        days = [_month_day(day, voice) for day in pattern.month_days if day > 0]
        return voice.join(days + [voice.say("the last day")] * (-1 in pattern.month_days))
    names = voice.locale.days["format"]["wide"]
    if not positions:
        numbered = [(nth, names[day]) for day, nth in weekdays]
    elif weekdays == WORKDAYS:
        numbered = [(nth, voice.say("workday")) for nth in positions]
    elif len(weekdays) == 1 and weekdays[0][1] == 0:
        numbered = [(nth, names[weekdays[0][0]]) for nth in positions]
    else:
        return None
    if any(nth not in (-2, -1, 1, 2, 3, 4, 5) for nth, _ in numbered):
        return None
    return voice.join([_nth(nth, day, voice) for nth, day in sorted(numbered, key=lambda pair: pair[0] % 10)])


def _nth(nth: int, day: str, voice: Voice) -> str:
    return {
        1: voice.say("the first {day}", day=day),
        2: voice.say("the second {day}", day=day),
        3: voice.say("the third {day}", day=day),
        4: voice.say("the fourth {day}", day=day),
        5: voice.say("the fifth {day}", day=day),
        -2: voice.say("the second-to-last {day}", day=day),
        -1: voice.say("the last {day}", day=day),
    }[nth]


def _month_day(day: int, voice: Voice) -> str:
    return {
        "one": voice.say("the {day}st", day=day),
        "two": voice.say("the {day}nd", day=day),
        "few": voice.say("the {day}rd", day=day),
    }.get(voice.locale.ordinal_form(day), voice.say("the {day}th", day=day))


def _weekdays(pattern: Pattern, voice: Voice) -> str:
    names = voice.locale.days["format"]["wide" if len(pattern.weekdays) == 1 else "abbreviated"]
    return voice.join([names[day] for day, _ in pattern.weekdays])


def _months(pattern: Pattern, voice: Voice) -> str:
    return voice.join([voice.locale.months["format"]["wide"][month] for month in pattern.months])


def _at(days: str | None, times: Sequence[int], voice: Voice) -> str | None:
    if days is None:
        return None
    clocks = [voice.clock(_clock(t)) for t in times]
    if len(clocks) <= MOST_TIMES_LISTED:
        return voice.say("{days} at {times}", days=days, times=voice.join(clocks))
    gaps = {later - earlier for earlier, later in pairwise(times)}
    if len(gaps) > 1:
        return None
    minutes = gaps.pop() // 60
    every = _every("MINUTELY", minutes, voice) if minutes % 60 else _every("HOURLY", minutes // 60, voice)
    window = voice.say("{every} from {first} to {last}", every=every, first=clocks[0], last=clocks[-1])
    return voice.say("{days}, {window}", days=days, window=window)


def _clock(seconds: int) -> time:
    return wall_at(1, seconds).time()
