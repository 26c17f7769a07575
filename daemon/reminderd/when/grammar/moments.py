"""Finds the day and the time of day, by the conventions for what a message leaves unsaid."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from reminderd.when.grammar.parts import (
    DAY_SLOTS,
    PERIOD,
    TIME_OF_DAY,
    WORKDAYS,
    ClockTime,
    Duration,
    Parts,
    Unsettled,
)
from reminderd.when.grammar.results import Context, Reason
from reminderd.when.instants import DAY, YEARS, localize, wall_time

HALF_DAY = DAY / 2
SMALL_HOURS_END = 4  # Until then, "tomorrow" may be today, and "tonight" began yesterday.
# Where a clock time can lie when it is given with a part of a day. The night runs into the next day.
_POSSIBLE_HOURS = {"morning": (0, 13), "afternoon": (12, 20), "evening": (15, 25), "night": (17, 30)}
# When each part of a day opens and closes, as a stretch of time.
PART_HOURS = {"morning": (0, 12), "afternoon": (12, 17), "evening": (17, 24), "night": (17, 24)}


def on_date(parts: Parts, day: date) -> Parts:
    """Puts a date in place of whatever the parts say of the day."""
    return replace(parts.without(DAY_SLOTS), year=day.year, month=day.month, monthdays=(day.day,))


def _offset(clock: ClockTime, day_part: str | None = None) -> timedelta:
    """Measures a clock time from the start of its day."""
    hours = [clock.hour, clock.hour + 24] if clock.exact else range(clock.hour % 12, 30, 12)
    fitting = range(*_POSSIBLE_HOURS[day_part]) if day_part else range(25) if clock.exact else range(7, 19)
    if (hour := next((hour for hour in hours if hour in fitting), None)) is None:
        raise Unsettled
    return timedelta(hours=hour, minutes=clock.minute)


def times_of_day(parts: Parts, context: Context) -> list[timedelta]:
    """Lists the times of day for a known day or a repeat, each measured from midnight."""
    clocks, names = parts.clocks or (), parts.day_parts or ()
    if not clocks:
        defaults = (getattr(context.times, name) for name in names or ["day"])
        return [timedelta(hours=clock.hour, minutes=clock.minute) for clock in defaults]
    if names and len(names) == len(clocks):
        return [_offset(clock, name) for clock, name in zip(clocks, names, strict=True)]
    offsets = [_offset(clock, name) for name in names or [None] for clock in clocks]
    for n in range(1, len(clocks)):  # A list runs through the day: "at 8, 2 and 8".
        if not names and not clocks[n].exact and offsets[n] <= offsets[n - 1]:
            offsets[n] += HALF_DAY
            if not offsets[n - 1] < offsets[n] <= DAY:
                raise Unsettled
    return offsets


def window_ends(first: ClockTime, last: ClockTime) -> tuple[timedelta, timedelta]:
    """Measures both ends of "9 to 5" from the midnight before it opens."""
    opens, closes = _offset(first), _offset(last)
    while closes <= opens:
        closes += DAY if last.exact else HALF_DAY
    return opens, closes


def wall_on(day: date, offset: timedelta = timedelta()) -> datetime:
    return datetime.combine(day, time()) + offset


def period_of(parts: Parts, today: date) -> tuple[date, date]:
    """Finds the first and last day of "next week", "in June" or "tomorrow"."""
    if len(parts.filled() & PERIOD - {"year"}) != 1:
        raise Unsettled
    if parts.days_ahead is not None:
        return today + parts.days_ahead * DAY, today + parts.days_ahead * DAY
    if parts.weeks_ahead is not None:
        monday = today + (7 * parts.weeks_ahead - today.weekday()) * DAY
        return monday, monday + 6 * DAY
    first = next(_months(parts, today), None)
    if first is None:
        raise Unsettled(Reason.NO_SUCH_DATE)
    return first, first + relativedelta(day=31)


def _months(parts: Parts, today: date) -> Iterator[date]:
    """Yields the first day of each month that the parts allow, far enough ahead to reach a 29 February."""
    if parts.year is not None and (parts.year not in YEARS or not parts.month):
        return
    first = date(parts.year, 1, 1) if parts.year else today.replace(day=1)
    ahead = range(12 if parts.year else 9 * 12) if parts.months_ahead is None else [parts.months_ahead]
    for count in ahead:
        years, month = divmod(first.month - 1 + count, 12)
        if parts.month in (None, month + 1):
            yield date(first.year + years, month + 1, 1)


def _date(parts: Parts, today: date) -> date:
    """Finds the next "5th", "3 March" or "last Friday of the month", from today on."""
    [nth] = parts.positions or parts.monthdays or ()
    for first in _months(parts, today):
        days = [first.replace(day=n + 1) for n in range(monthrange(first.year, first.month)[1])]
        days = [day for day in days if not parts.positions or day.weekday() in (parts.weekdays or ())]
        if 0 < abs(nth) <= len(days):
            day = days[nth - 1 if nth > 0 else nth]
            if day >= today or parts.year or parts.months_ahead is not None:
                return day
    raise Unsettled(Reason.NO_SUCH_DATE)


def day_of(parts: Parts, today: date, *, today_counts: bool = False) -> date:
    """Finds the one day that the parts name."""
    weekdays = parts.weekdays or ()
    if len(parts.positions or parts.monthdays or ()) > 1 or (parts.positions and parts.monthdays):
        raise Unsettled
    if len(weekdays) > 1 and not (parts.positions and weekdays == WORKDAYS):
        raise Unsettled
    if parts.positions or parts.monthdays:
        day = _date(parts, today)
        if parts.days_ahead is not None and day != today + parts.days_ahead * DAY:
            raise Unsettled
    elif parts.days_ahead is not None or (parts.weeks_ahead is not None and weekdays):
        day = period_of(parts, today)[0] + (weekdays[0] if parts.days_ahead is None else 0) * DAY
    elif parts.filled() & PERIOD or not weekdays:
        raise Unsettled(Reason.NO_TIME)
    else:
        day = today + ((weekdays[0] - today.weekday()) % 7 or (0 if today_counts else 7)) * DAY
    if weekdays and day.weekday() not in weekdays:
        nearest = day + ((weekdays[0] - day.weekday() + 3) % 7 - 3) * DAY
        if nearest < today:
            nearest += 7 * DAY
        raise Unsettled(Reason.WEEKDAY_MISMATCH, on_date(parts, day), on_date(parts, nearest))
    return day + parts.shift.on_calendar() if parts.shift else day


def days_of(parts: Parts, today: date, *, today_counts: bool) -> tuple[date, date]:
    """Finds the first and last day of whatever the parts name: a day, a week or a month."""
    if parts.filled() & {"weekdays", "monthdays", "days_ahead"}:
        day = day_of(parts, today, today_counts=today_counts)
        return day, day
    return period_of(parts, today)


def moments_of(parts: Parts, context: Context) -> list[datetime]:
    """Finds when a one-off is due: wall times, or instants for a delay in hours or less."""
    zone, filled = parts.zone or context.zone, parts.filled()
    here = context.wall_now

    def is_ahead(moment: datetime) -> bool:
        return localize(moment, zone) > context.now

    if parts.delay:
        return _delayed(parts, parts.delay, context)
    if not filled & (DAY_SLOTS | TIME_OF_DAY):
        raise Unsettled(Reason.NO_TIME)
    offsets = times_of_day(parts, context)
    either_half = parts.clocks and not parts.clocks[0].exact and not parts.day_parts
    if not filled & DAY_SLOTS:
        step = HALF_DAY if either_half and len(offsets) == 1 else DAY
        yesterday = wall_time(context.now, zone) - DAY
        return [next(filter(is_ahead, (wall_on(yesterday, o + n * step) for n in range(9)))) for o in offsets]
    today_counts = bool(filled & TIME_OF_DAY) and not parts.shift and is_ahead(wall_on(here, min(offsets)))
    day = day_of(parts, here.date(), today_counts=today_counts)
    if parts.days_ahead == 0 and min(offsets) >= DAY and is_ahead(wall_on(day - DAY, min(offsets))):
        day -= DAY  # "tonight at 2", sent after midnight.
    if all(is_ahead(wall_on(day, offset)) for offset in offsets):
        return [wall_on(day, offset) for offset in offsets]
    if day == here.date() and not filled & TIME_OF_DAY:
        raise Unsettled(Reason.NO_TIME)
    if parts.year and parts.year < here.year - 1:  # A date of birth.
        coming = replace(parts, year=None)
        raise Unsettled(Reason.PAST, replace(coming, repeats=True, every=Duration(months=12)), coming)
    this_evening = [replace(parts, day_parts=("evening",))] if either_half else []
    raise Unsettled(Reason.PAST, *this_evening, on_date(parts, here + DAY))


def _delayed(parts: Parts, delay: Duration, context: Context) -> list[datetime]:
    timed = parts.filled() & TIME_OF_DAY
    if (
        parts.filled() & DAY_SLOTS
        or not any(delay)
        or (timed and delay.seconds)
        or (parts.zone and not timed)
    ):
        raise Unsettled
    if delay.approximately() > 100 * 365 * DAY:
        raise Unsettled(Reason.NO_SUCH_DATE)
    wall = context.wall_now + delay.on_calendar()
    if not delay.seconds:
        return [wall_on(wall, offset) for offset in times_of_day(parts, context)] if timed else [wall]
    base = localize(wall, context.zone) if delay.days or delay.months else context.now.astimezone(UTC)
    return [base.replace(microsecond=0) + timedelta(seconds=delay.seconds)]
