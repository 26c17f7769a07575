"""A repeat rule in words."""

from collections.abc import Sequence
from datetime import date, time
from itertools import pairwise

from babel.dates import format_skeleton

from reminderd.text.language import Inflected, Translator, translatable, translatable_plural
from reminderd.when.instants import wall_time
from reminderd.when.recurrence import Pattern, opening_hour, pick, wall_at
from reminderd.when.rules import DAY_SECONDS
from reminderd.when.schedule import Schedule

WORKDAYS = tuple((day, 0) for day in range(5))
MOST_TIMES_LISTED = 8
EVERY = {
    "SECONDLY": (translatable("every second"), translatable_plural("every {n} second", "every {n} seconds")),
    "MINUTELY": (translatable("every minute"), translatable_plural("every {n} minute", "every {n} minutes")),
    "HOURLY": (translatable("every hour"), translatable_plural("every {n} hour", "every {n} hours")),
    "DAILY": (translatable("every day"), translatable_plural("every {n} day", "every {n} days")),
    "WEEKLY": (translatable("every week"), translatable_plural("every {n} week", "every {n} weeks")),
    "MONTHLY": (translatable("every month"), translatable_plural("every {n} month", "every {n} months")),
    "YEARLY": (translatable("every year"), translatable_plural("every {n} year", "every {n} years")),
}
# Each weekday has its own phrases, since its gender and case change the words beside it.
EVERY_WEEKDAY = (
    translatable("every Monday"),
    translatable("every Tuesday"),
    translatable("every Wednesday"),
    translatable("every Thursday"),
    translatable("every Friday"),
    translatable("every Saturday"),
    translatable("every Sunday"),
)
ON_WEEKDAY = (
    translatable("{every} on Monday"),
    translatable("{every} on Tuesday"),
    translatable("{every} on Wednesday"),
    translatable("{every} on Thursday"),
    translatable("{every} on Friday"),
    translatable("{every} on Saturday"),
    translatable("{every} on Sunday"),
)
NTH_WEEKDAY = (
    translatable("the {nth} Monday"),
    translatable("the {nth} Tuesday"),
    translatable("the {nth} Wednesday"),
    translatable("the {nth} Thursday"),
    translatable("the {nth} Friday"),
    translatable("the {nth} Saturday"),
    translatable("the {nth} Sunday"),
)
NTH_WORKDAY = translatable("the {nth} workday")
NTH = {
    1: translatable("first"),
    2: translatable("second"),
    3: translatable("third"),
    4: translatable("fourth"),
    5: translatable("fifth"),
    -2: translatable("second-to-last"),
    -1: translatable("last"),
}
MONTH_DAY = {
    "one": translatable("the {day}st"),
    "two": translatable("the {day}nd"),
    "few": translatable("the {day}rd"),
}


def describe_rule(schedule: Schedule, translator: Translator) -> str:
    """Puts a repeat rule into words.

    Times are those of the schedule's own zone. A rule too unusual for words is quoted.
    """
    if (pattern := schedule.pattern) is None:
        return translator.say("once")
    rule = pattern.rule
    if schedule.counts_from_done:
        gap = translator.length(rule.interval, rule.unit)
        words: str | None = translator.say("{duration} after each Done", duration=gap)
    elif rule.by("YEARDAY") or rule.by("WEEKNO"):
        words = None
    else:
        words = _within_days(pattern, translator) if rule.is_sub_daily else _on_calendar(pattern, translator)
    if words is None:
        return translator.say("by the rule {rule}", rule=rule.text)
    if region := rule.parts.get("X-HOLIDAYS"):
        words = translator.say("{rule}, except public holidays", rule=words) + f" ({region})" * (
            "-" in region
        )
    if rule.count:
        return translator.plural("{rule}, once", "{rule}, {n} times", rule.count, rule=words)
    if rule.until and (last := schedule.last):
        # An end at an instant may fall before that day's time, so name the last day that really has one.
        end = last if "T" in rule.parts["UNTIL"] else rule.until
        return translator.say(
            "{rule}, until {date}", rule=words, date=translator.date(wall_time(end, schedule.zone).date())
        )
    return words


def _every(freq: str, n: int, translator: Translator) -> str:
    # "Every day" is no plural form: Japanese has only one, and in Russian 21 shares the form of 1.
    single, counted = EVERY[freq]
    return translator.say(single) if n == 1 else translator.plural(*counted, n)


def _within_days(pattern: Pattern, translator: Translator) -> str | None:
    rule = pattern.rule
    if pattern.months or pattern.month_days or rule.by("SETPOS"):
        return None
    words = _every(rule.freq, rule.interval, translator)
    if rule.by("HOUR") or rule.by("MINUTE") or rule.by("SECOND"):
        if DAY_SECONDS % rule.step and not pattern.restarts_daily:
            return None
        opening = opening_hour(rule) * 3600 if rule.by("HOUR") else 0
        times = sorted(pattern.times(pattern.start.toordinal()), key=lambda t: (t - opening) % DAY_SECONDS)
        if {(later - earlier) % DAY_SECONDS for earlier, later in pairwise(times)} == {rule.step}:
            first, last = (translator.clock(_clock(t)) for t in (times[0], times[-1]))
            words = translator.say("{every} from {first} to {last}", every=words, first=first, last=last)
        else:
            return _at(_daily(pattern, translator), sorted(times), translator)
    if pattern.weekdays == WORKDAYS:
        return translator.say("{every} on weekdays", every=words)
    if pattern.weekdays:
        return _on_weekdays(words, pattern, translator)
    return words


def _on_calendar(pattern: Pattern, translator: Translator) -> str | None:
    rule = pattern.rule
    times, positions = pattern.times(pattern.start.toordinal()), rule.by("SETPOS")
    if positions and rule.freq == "DAILY":
        times = pick(times, positions)
    elif positions and (rule.freq == "WEEKLY" or len(times) > 1):
        return None
    if rule.freq == "YEARLY":
        return _at(_yearly(pattern, translator), times, translator)
    words = _monthly(pattern, translator) if rule.freq == "MONTHLY" else _weekly(pattern, translator)
    if words and pattern.months:
        words = translator.say("{days} in {months}", days=words, months=_months(pattern, translator))
    return _at(words, times, translator)


def _daily(pattern: Pattern, translator: Translator) -> str:
    if len(pattern.weekdays) in (0, 7):
        return translator.say("every day")
    if pattern.weekdays == WORKDAYS:
        return translator.say("every weekday")
    if len(pattern.weekdays) == 1:
        return translator.say(EVERY_WEEKDAY[pattern.weekdays[0][0]])
    return translator.say("every {weekdays}", weekdays=_weekdays(pattern, translator))


def _weekly(pattern: Pattern, translator: Translator) -> str | None:
    rule = pattern.rule
    if pattern.month_days:
        return None
    if rule.interval == 1:
        return _daily(pattern, translator)
    if rule.steps_by_match and pattern.weekdays == WORKDAYS:
        return translator.plural("every {n} workday", "every {n} workdays", rule.interval)
    if rule.freq == "DAILY":
        return None if pattern.weekdays else _every(rule.freq, rule.interval, translator)
    return _on_weekdays(_every(rule.freq, rule.interval, translator), pattern, translator)


def _monthly(pattern: Pattern, translator: Translator) -> str | None:
    days = _days_of_month(pattern, translator)
    if days and pattern.clamped_day:
        days = translator.say("{days} (or the last day of a shorter month)", days=days)
    return days and translator.say(
        "{every} on {days}", every=_every("MONTHLY", pattern.rule.interval, translator), days=days
    )


def _yearly(pattern: Pattern, translator: Translator) -> str | None:
    rule, months, month_days = pattern.rule, pattern.months, pattern.month_days
    if not months or (len(months) > 1 and rule.by("SETPOS")):
        return None
    if not (days := _days_of_month(pattern, translator)):
        return None
    every = _every(rule.freq, rule.interval, translator)
    if len(months) == len(month_days) == 1 and month_days[0] > 0:
        leap_year_date = date(2000, months[0], month_days[0])
        day = format_skeleton("MMMd", leap_year_date, locale=translator.locale)
        if pattern.clamped_day:
            return translator.say("{every} on {date} (or the 28th outside leap years)", every=every, date=day)
        return translator.say("{every} on {date}", every=every, date=day)
    return translator.say(
        "{every} on {days} of {months}", every=every, days=days, months=_months(pattern, translator)
    )


def _days_of_month(pattern: Pattern, translator: Translator) -> str | None:
    positions, weekdays = pattern.rule.by("SETPOS"), pattern.weekdays
    if pattern.month_days:
        if weekdays or positions or pattern.month_days[0] < -1:
            return None
        days = [_month_day(day, translator) for day in pattern.month_days if day > 0]
        return translator.join(days + [translator.say("the last day")] * (-1 in pattern.month_days))
    if not positions:
        numbered = [(nth, NTH_WEEKDAY[day]) for day, nth in weekdays]
    elif weekdays == WORKDAYS:
        numbered = [(nth, NTH_WORKDAY) for nth in positions]
    elif len(weekdays) == 1 and weekdays[0][1] == 0:
        numbered = [(nth, NTH_WEEKDAY[weekdays[0][0]]) for nth in positions]
    else:
        return None
    if any(nth not in NTH for nth, _ in numbered):
        return None
    numbered.sort(key=lambda pair: pair[0] % 10)
    return translator.join([translator.say(day, nth=translator.say(NTH[nth])) for nth, day in numbered])


def _month_day(day: int, translator: Translator) -> str:
    words = MONTH_DAY.get(translator.locale.ordinal_form(day), translatable("the {day}th"))
    return translator.say(words, day=day)


def _on_weekdays(every: str, pattern: Pattern, translator: Translator) -> str:
    if len(pattern.weekdays) == 1:
        return translator.say(ON_WEEKDAY[pattern.weekdays[0][0]], every=every)
    return translator.say("{every} on {weekdays}", every=every, weekdays=_weekdays(pattern, translator))


def _weekdays(pattern: Pattern, translator: Translator) -> str:
    """Lists a rule's weekdays in two forms: abbreviated, and in full."""
    short, full = (translator.locale.days["format"][width] for width in ("abbreviated", "wide"))
    return translator.join([Inflected.of(short[day], full[day]) for day, _ in pattern.weekdays])


def _months(pattern: Pattern, translator: Translator) -> str:
    """Lists a rule's months in two forms: as in a date, and standing alone."""
    in_date, alone = (translator.locale.months[use]["wide"] for use in ("format", "stand-alone"))
    return translator.join([Inflected.of(in_date[month], alone[month]) for month in pattern.months])


def _at(days: str | None, times: Sequence[int], translator: Translator) -> str | None:
    if days is None:
        return None
    clocks = [translator.clock(_clock(t)) for t in times]
    if len(clocks) <= MOST_TIMES_LISTED:
        hour, listed = translator.hour(_clock(times[0])), translator.join(clocks)
        return translator.plural("{days} at {times}", "{days} at {times}", hour, days=days, times=listed)
    gaps = {later - earlier for earlier, later in pairwise(times)}
    if len(gaps) > 1:
        return None
    minutes = gaps.pop() // 60
    freq, n = ("MINUTELY", minutes) if minutes % 60 else ("HOURLY", minutes // 60)
    every = _every(freq, n, translator)
    window = translator.say("{every} from {first} to {last}", every=every, first=clocks[0], last=clocks[-1])
    return translator.say("{days}, {window}", days=days, window=window)


def _clock(seconds: int) -> time:
    return wall_at(1, seconds).time()
