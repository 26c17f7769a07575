"""Reads times that have been, such as "last night", "at 8:15", "on Monday" or "the last 2 weeks"."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from reminderd.when.grammar import phrases, words
from reminderd.when.grammar.combinators import whole
from reminderd.when.grammar.moments import (
    HALF_DAY,
    PART_HOURS,
    SMALL_HOURS_END,
    days_of,
    times_of_day,
    wall_on,
)
from reminderd.when.grammar.parts import DAY_SLOTS, WEEKEND, Duration, Parts, Unsettled
from reminderd.when.grammar.results import Context
from reminderd.when.grammar.spans import find_span
from reminderd.when.grammar.spelling import fold
from reminderd.when.instants import DAY, SECOND, localize

LONGEST = 80  # Characters.
# A dose at 01:00 was taken "last night", though a stretch that lies ahead ends with its day.
PAST_HOURS = PART_HOURS | {"night": (17, 24 + SMALL_HOURS_END)}
# These begin a week, a month or a year, counted back from this one.
CALENDAR = re.compile(r"(?:(?:in|for|during|over) )?(this|last) (week|month|year)")
LATELY = re.compile(r"(?:(?:in|for|during|over) )?(?:the (?:last|past)|past|last(?= \S+ \S)) (.+)")
LAST_WEEKDAY = re.compile(rf"\blast (?={words.any_of(words.WEEKDAYS, ['weekend'])}\b)")


@dataclass(frozen=True)
class Past:
    """A stretch from `start` up to `end`. If it is a clock time, `moments` has its readings, latest first."""

    start: datetime
    end: datetime
    moments: tuple[datetime, ...] = ()


def read_past(text: str, context: Context) -> Past | None:
    """Reads text that is a time and nothing else. A weekday or a date is the latest one, not the next."""
    if not 0 < len(text.strip()) <= LONGEST:
        return None
    folded = fold(" ".join(text.split()).rstrip(".,!?"))[0]
    try:
        return _counted_back(folded, context) or _on_calendar(folded, context) or _named(folded, context)
    except (Unsettled, ValueError, OverflowError):
        return None


def _counted_back(folded: str, context: Context) -> Past | None:
    now, today = context.now, context.today
    if folded in ("now", "just now"):
        return Past(now, now, (now,))
    if folded in ("earlier", "earlier today"):
        return _days(today, today, context)
    if (ago := re.fullmatch(r"(?:about |around )?(.+) ago", folded)) and (length := _length(ago[1])):
        if length.seconds:
            moment = now - length.approximately()
            return Past(moment, moment, (moment,))
        return _days(today - length.on_calendar(), today - length.on_calendar(), context)
    if (lately := LATELY.fullmatch(folded)) and (length := _length(lately[1])):
        if length.seconds:
            return Past(now - length.approximately(), now + SECOND)
        return _days(today - length.on_calendar() + DAY, today, context)
    if folded.startswith("since ") and (since := read_past(folded.removeprefix("since "), context)):
        return Past(since.start, _days(today, today, context).end)
    return None


def _on_calendar(folded: str, context: Context) -> Past | None:
    if not (named := CALENDAR.fullmatch(folded)):
        return None
    today = context.today
    first, step = {
        "week": (today - today.weekday() * DAY, relativedelta(weeks=1)),
        "month": (today.replace(day=1), relativedelta(months=1)),
        "year": (today.replace(month=1, day=1), relativedelta(years=1)),
    }[named[2]]
    if named[1] == "last":
        first -= step
    return _days(first, first + step - DAY, context)


def _named(folded: str, context: Context) -> Past | None:
    """Reads a day or a stretch with the phrases for those that lie ahead, and places it backwards."""
    now = context.wall_now
    folded = re.sub(r"^(at .+) last night$", r"last night \1", folded)
    folded, before_today = LAST_WEEKDAY.subn("", folded.replace("last night", "yesterday night"))
    folded, two_days_back = re.subn("(?:the )?day before yesterday", "yesterday", folded)
    today = now.date() - DAY * (before_today + two_days_back)
    spellings = (folded, f"for {folded}", f"today {folded}", f"from {folded}")
    parts = next(filter(None, map(find_span, spellings)), None)
    if not (parts and parts.first and parts.last) or parts.first.swappable or parts.last.swappable:
        return None
    if parts.first.clocks and parts.first is parts.last:
        return _clock_time(parts.first, today, "today" in folded, context)
    if parts.last.day_parts == ("night",) and parts.last.days_ahead == 0 and now.hour < SMALL_HOURS_END:
        today -= DAY  # "Tonight", said after midnight.
    start, end = _edges(parts.last, today, today)
    if parts.first is not parts.last:
        start = _edges(parts.first, today, (end - SECOND).date())[0]
    return Past(localize(start, context.zone), localize(end, context.zone)) if start < end else None


def _clock_time(parts: Parts, today: date, says_today: bool, context: Context) -> Past | None:
    """With no day it is within the last 24 hours, and with no am or pm it may be either."""
    offset, *others = times_of_day(parts, context)
    if others or not parts.clocks:
        return None
    is_either = not (parts.clocks[0].exact or parts.day_parts)
    offsets = {offset % HALF_DAY, offset % HALF_DAY + HALF_DAY} if is_either else {offset}
    has_day = says_today or parts.days_ahead or parts.filled() & DAY_SLOTS - {"days_ahead"}
    days = [_first_and_last(parts, today, today)[0]] if has_day else [today, today - DAY]
    found = sorted((localize(wall_on(day, o), context.zone) for day in days for o in offsets), reverse=True)
    if not has_day:
        found = [at for at in found if context.now - DAY < at <= context.now] or found
    return Past(found[-1], found[0], tuple(found))


def _edges(parts: Parts, today: date, latest: date) -> tuple[datetime, datetime]:
    first, last = _first_and_last(parts, today, latest)
    opens, closes = PAST_HOURS[parts.day_parts[0]] if parts.day_parts else (0, 24)
    return wall_on(first, timedelta(hours=opens)), wall_on(last, timedelta(hours=closes))


def _first_and_last(parts: Parts, today: date, latest: date) -> tuple[date, date]:
    """The last such day or period that began by `latest`. "Yesterday" counts from `today`."""
    slots = parts.filled()
    if not slots & DAY_SLOTS:
        return latest, latest
    if slots & {"days_ahead", "weeks_ahead", "months_ahead", "year"}:
        since = today
    elif parts.month:
        since = latest + (relativedelta(years=-1, days=1) if parts.monthdays else relativedelta(months=-11))
    else:
        since = latest + (relativedelta(months=-1, days=1) if parts.monthdays else -6 * DAY)
    if parts.weekdays == WEEKEND and not parts.positions:
        saturday = latest - (latest.weekday() - WEEKEND[0]) % 7 * DAY
        return saturday, saturday + DAY
    first, last = days_of(parts, since, today_counts=True)
    if first > latest and slots == {"monthdays"}:  # Last month had no 31st.
        return days_of(parts, latest + relativedelta(months=-2, day=1), today_counts=True)
    return first, last


def _length(folded: str) -> Duration | None:
    found = whole(phrases.duration | phrases.one_unit, folded)
    return found[0] if found else None


def _days(first: date, last: date, context: Context) -> Past:
    return Past(localize(wall_on(first), context.zone), localize(wall_on(last + DAY), context.zone))
