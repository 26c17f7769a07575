"""From parts to schedules: the calendar, and the conventions for what a message leaves unsaid."""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from reminderd.when.errors import TimeError
from reminderd.when.grammar.parts import (
    DAY,
    LIMITS,
    PERIOD,
    TIME_OF_DAY,
    WEEKEND,
    WORKDAYS,
    Clock,
    Duration,
    Parts,
    Unsettled,
    merge,
)
from reminderd.when.grammar.readings import Context, Reason
from reminderd.when.instants import YEARS, localize, wall_time
from reminderd.when.rules import WEEKDAYS, write_rule
from reminderd.when.schedule import Schedule

HOUR, HALF_DAY, ONE_DAY = timedelta(hours=1), timedelta(hours=12), timedelta(days=1)
SMALL_HOURS_END = 4
# The hours that each part of a day can be stretched to. The night runs into the next day.
HOURS = {"morning": range(13), "afternoon": range(12, 20), "evening": range(15, 25), "night": range(17, 30)}


def resolve(parts: Parts, context: Context) -> tuple[Schedule, ...]:
    """Raises Unsettled, unless the parts have exactly one reading and it lies ahead."""
    _check_for_two_readings(parts, context)
    try:
        found = _series(parts, context) if parts.repeats else _one_offs(parts, context)
    except (TimeError, OverflowError):
        raise Unsettled(Reason.BAD_REPEAT if parts.repeats else Reason.NO_SUCH_DATE) from None
    return tuple(replace(each, zone_named=bool(parts.zone)) for each in sorted(found, key=lambda s: s.first))


def on_date(parts: Parts, day: date) -> Parts:
    return replace(parts.without(DAY), year=day.year, month=day.month, monthdays=(day.day,))


def _check_for_two_readings(parts: Parts, context: Context) -> None:
    now = wall_time(context.now, context.zone)
    readings: list[Parts] = []
    if parts.swappable and parts.month and parts.monthdays:
        plain = replace(parts, swappable=None)
        readings = [plain, replace(plain, month=parts.monthdays[0], monthdays=(parts.month,))]
    elif (parts.days_ahead or 0) > 0 and now.hour < SMALL_HOURS_END and not parts.shift:
        readings = [on_date(parts, now + ((parts.days_ahead or 0) - late) * ONE_DAY) for late in (1, 0)]
    elif parts.clocks == (Clock(24, 0, True),) and parts.filled() & DAY and not parts.day_parts:
        if parts.days_ahead != 0 and parts.weekdays != WORKDAYS:
            readings = [replace(parts, clocks=(Clock(0, 0, True),)), replace(parts, day_parts=("night",))]
    elif parts.repeats and not parts.every and not parts.month and parts.weekdays:
        if parts.positions in ((2,), (3,), (4,)):  # "every 2nd friday"
            weeks = replace(parts, positions=None, every=Duration(days=7 * parts.positions[0]))
            readings = [weeks, replace(parts, every=Duration(months=1))]
    elif parts.repeats is None and parts.weekdays == WEEKEND and not parts.positions:
        readings = [replace(parts, weekdays=(day,)) for day in WEEKEND]
    if readings:
        raise Unsettled(Reason.AMBIGUOUS, *readings)
    for bound in ("start", "until"):
        try:
            if getattr(parts, bound):
                _check_for_two_readings(getattr(parts, bound), context)
        except Unsettled as doubt:
            raise Unsettled(doubt.reason, *(replace(parts, **{bound: b}) for b in doubt.instead)) from None  # type: ignore[arg-type]


def _offset(clock: Clock, day_part: str | None = None) -> timedelta:
    """How long after the start of its day a clock time is."""
    if clock.hour > 24:
        raise Unsettled
    hours = [clock.hour, clock.hour + 24] if clock.exact else range(clock.hour % 12, 30, 12)
    fitting = HOURS[day_part] if day_part else range(25) if clock.exact else range(7, 19)
    if (hour := next((hour for hour in hours if hour in fitting), None)) is None:
        raise Unsettled
    return timedelta(hours=hour, minutes=clock.minute)


def _offsets(parts: Parts, context: Context) -> list[timedelta]:
    """The times of day, for a known day or a repeat."""
    clocks, names = parts.clocks or (), parts.day_parts or ()
    if not clocks:
        defaults = (getattr(context.times, name) for name in names or ["day"])
        return [timedelta(hours=each.hour, minutes=each.minute) for each in defaults]
    if names and len(names) == len(clocks):
        return [_offset(clock, name) for clock, name in zip(clocks, names, strict=True)]
    offsets = [_offset(clock, name) for name in names or [None] for clock in clocks]
    for n in range(1, len(clocks)):  # A list runs through the day: "at 8, 2 and 8".
        if not names and not clocks[n].exact and offsets[n] <= offsets[n - 1]:
            offsets[n] += HALF_DAY
            if not offsets[n - 1] < offsets[n] <= ONE_DAY:
                raise Unsettled
    return offsets


def _window(first: Clock, last: Clock) -> tuple[timedelta, timedelta]:
    opens, closes = _offset(first), _offset(last)
    if not first.exact and opens >= closes and opens >= HALF_DAY and last.exact:
        opens -= HALF_DAY  # "6 to 9am"
    while closes <= opens:
        closes += ONE_DAY if last.exact else HALF_DAY
    return opens, closes


def _at(day: date, offset: timedelta = timedelta()) -> datetime:
    return datetime.combine(day, time()) + offset


def _period(parts: Parts, today: date) -> tuple[date, date]:
    """The first and last day of "next week", "in June" or "tomorrow"."""
    if len(parts.filled() & PERIOD - {"year"}) != 1:
        raise Unsettled
    if parts.days_ahead is not None:
        return today + parts.days_ahead * ONE_DAY, today + parts.days_ahead * ONE_DAY
    if parts.weeks_ahead is not None:
        monday = today + (7 * parts.weeks_ahead - today.weekday()) * ONE_DAY
        return monday, monday + 6 * ONE_DAY
    first = next(_months(parts, today), None)
    if first is None:
        raise Unsettled(Reason.NO_SUCH_DATE)
    return first, first + relativedelta(day=31)


def _months(parts: Parts, today: date) -> Iterator[date]:
    if parts.year is not None and (parts.year not in YEARS or not parts.month):
        return
    first = date(parts.year, 1, 1) if parts.year else today.replace(day=1)
    ahead = range(12 if parts.year else 9 * 12) if parts.months_ahead is None else [parts.months_ahead]
    for count in ahead:
        years, month = divmod(first.month - 1 + count, 12)
        if parts.month in (None, month + 1):
            yield date(first.year + years, month + 1, 1)


def _date(parts: Parts, today: date) -> date:
    """The next "5th", "3 March" or "last Friday of the month", from today on."""
    [nth] = parts.positions or parts.monthdays or ()
    for first in _months(parts, today):
        days = [first.replace(day=n + 1) for n in range(monthrange(first.year, first.month)[1])]
        days = [day for day in days if not parts.positions or day.weekday() in (parts.weekdays or ())]
        if 0 < abs(nth) <= len(days):
            day = days[nth - 1 if nth > 0 else nth]
            if day >= today or parts.year or parts.months_ahead is not None:
                return day
    raise Unsettled(Reason.NO_SUCH_DATE)


def _day(parts: Parts, today: date, *, today_counts: bool = False) -> date:
    """The one day that the parts name."""
    weekdays = parts.weekdays or ()
    if len(parts.positions or parts.monthdays or ()) > 1 or (parts.positions and parts.monthdays):
        raise Unsettled
    if len(weekdays) > 1 and not (parts.positions and weekdays == WORKDAYS):
        raise Unsettled
    if parts.positions or parts.monthdays:
        day = _date(parts, today)
        if parts.days_ahead is not None and day != today + parts.days_ahead * ONE_DAY:
            raise Unsettled
    elif parts.days_ahead is not None or (parts.weeks_ahead is not None and weekdays):
        day = _period(parts, today)[0] + (weekdays[0] if parts.days_ahead is None else 0) * ONE_DAY
    elif parts.filled() & PERIOD or not weekdays:
        raise Unsettled(Reason.NO_TIME)
    else:
        day = today + ((weekdays[0] - today.weekday()) % 7 or (0 if today_counts else 7)) * ONE_DAY
    if weekdays and day.weekday() not in weekdays:
        nearest = day + ((weekdays[0] - day.weekday() + 3) % 7 - 3) * ONE_DAY
        nearest += 7 * ONE_DAY * (nearest < today)
        raise Unsettled(Reason.WEEKDAY_MISMATCH, on_date(parts, day), on_date(parts, nearest))
    return day + parts.shift.on_calendar() if parts.shift else day


def _one_offs(parts: Parts, context: Context) -> list[Schedule]:
    filled = parts.filled()
    if filled & LIMITS or (parts.window and parts.clocks):
        raise Unsettled
    if parts.window:  # "2-4pm" is when something is on, so the reminder is for its start.
        first, last = parts.window
        opens, closes = _window(first, last)
        opens += HALF_DAY * (not first.exact and last.exact and closes - opens > HALF_DAY)
        start = Clock(opens // HOUR, opens.seconds // 60 % 60, True) if last.exact else first
        return _one_offs(replace(parts, window=None, clocks=(start,)), context)
    for slot in ("weekdays", "monthdays"):
        if len(days := getattr(parts, slot) or ()) > 1 and not parts.positions:
            if parts.repeats is None and not filled & PERIOD:
                raise Unsettled(Reason.AMBIGUOUS, replace(parts, repeats=False), replace(parts, repeats=True))
            each = (merge(parts.without([slot]), Parts(**{slot: (day,)})) for day in days)  # type: ignore[arg-type]
            return [found for one in each for found in _one_offs(one, context)]
    zone = parts.zone or context.zone
    return [Schedule.checked(moment, zone) for moment in dict.fromkeys(_moments(parts, context))]


def _moments(parts: Parts, context: Context) -> list[datetime]:
    zone, filled = parts.zone or context.zone, parts.filled()
    here = wall_time(context.now, context.zone).replace(microsecond=0)

    def is_ahead(moment: datetime) -> bool:
        return localize(moment, zone) > context.now

    if delay := parts.delay:
        if filled & DAY or not any(delay) or (filled & TIME_OF_DAY and delay.seconds):
            raise Unsettled
        if delay.approximately() > 100 * 365 * ONE_DAY:
            raise Unsettled(Reason.NO_SUCH_DATE)
        wall = here + delay.on_calendar()
        if filled & TIME_OF_DAY:
            return [_at(wall, offset) for offset in _offsets(parts, context)]
        if not delay.seconds:
            return [wall_time(localize(wall, context.zone), zone) if parts.zone else wall]
        base = context.now.astimezone(UTC) if wall == here else localize(wall, context.zone)
        return [base.replace(microsecond=0) + timedelta(seconds=delay.seconds)]
    if not filled & (DAY | TIME_OF_DAY):
        raise Unsettled(Reason.NO_TIME)
    offsets = _offsets(parts, context)
    if not filled & DAY:
        either_half = parts.clocks and len(offsets) == 1 and not parts.clocks[0].exact and not parts.day_parts
        step, yesterday = HALF_DAY if either_half else ONE_DAY, wall_time(context.now, zone) - ONE_DAY
        return [next(filter(is_ahead, (_at(yesterday, o + n * step) for n in range(-1, 9)))) for o in offsets]
    today_counts = bool(filled & TIME_OF_DAY) and not parts.shift and is_ahead(_at(here, min(offsets)))
    day = _day(parts, here.date(), today_counts=today_counts)
    if parts.days_ahead == 0 and min(offsets) >= ONE_DAY and is_ahead(_at(day - ONE_DAY, min(offsets))):
        day -= ONE_DAY  # "tonight at 2", sent after midnight.
    if all(is_ahead(_at(day, offset)) for offset in offsets):
        return [_at(day, offset) for offset in offsets]
    if day == here.date() and not filled & TIME_OF_DAY:
        raise Unsettled(Reason.NO_TIME)
    unsure = parts.clocks and not parts.clocks[0].exact and not parts.day_parts
    this_evening = [replace(parts, day_parts=("evening",))] if unsure else []
    raise Unsettled(Reason.PAST, *this_evening, on_date(parts, here + ONE_DAY))


def _series(parts: Parts, context: Context) -> list[Schedule]:
    today = wall_time(context.now, context.zone).date()
    if parts.delay or parts.shift:
        raise Unsettled
    if parts.every and not any(parts.every):
        raise Unsettled(Reason.BAD_REPEAT)
    parts = _with_bounds(parts, today)
    step = parts.every.approximately() if parts.every and parts.every.seconds else None
    if step and step % timedelta(minutes=1):
        raise Unsettled(Reason.BAD_REPEAT)
    if step and not parts.window:
        found = [_by_stopwatch(parts, step, context)]
    else:
        found = _by_calendar(parts, step, context)
    return _ended(found, parts, context)


def _with_bounds(parts: Parts, today: date) -> Parts:
    """Reads "every day next week" as a start and an end, and "starting Monday at 9" as the repeat's time."""
    if parts.start and parts.start.filled() & TIME_OF_DAY:
        parts = merge(replace(parts, start=parts.start.without(TIME_OF_DAY)), parts.start.only(TIME_OF_DAY))
    filled = parts.filled()
    if not filled & PERIOD or (filled & {"monthdays", "positions"} and filled & PERIOD == {"month"}):
        return parts
    first, last = _period(parts, today)
    longest = ONE_DAY if last > first else HALF_DAY
    if parts.every.approximately() > longest if parts.every else first == last:
        raise Unsettled
    if filled & {"monthdays", "positions", "span", "count"} or (len(parts.weekdays or ()) == 1 and "weeks_ahead" in filled):
        raise Unsettled
    until = parts.until if parts.until and first == last else Parts()
    bounds = Parts(start=on_date(Parts(), first) if first > today else None)
    if first == last and until.filled() & DAY:
        return merge(parts.without(PERIOD), bounds)
    return merge(parts.without(PERIOD | ({"until"} if first == last else set())), replace(bounds, until=on_date(until, last)))


def _filters(parts: Parts, context: Context, days_late: int = 0) -> dict[str, object]:
    """The parts of a rule that any frequency may have."""
    rule: dict[str, object] = {}
    if parts.weekdays or parts.skipped_weekdays:
        days = [day for day in parts.weekdays or range(7) if day not in (parts.skipped_weekdays or ())]
        rule["BYDAY"] = ",".join(WEEKDAYS[(day + days_late) % 7] for day in days)
    if parts.skips_holidays:
        if not context.country:
            raise Unsettled(Reason.NO_COUNTRY)
        rule["X-HOLIDAYS"] = context.country
    return rule | ({"X-FROM": "DONE"} if parts.from_done else {})


def _frequency(every: Duration) -> dict[str, object]:
    if every.months and (every.days or every.seconds):
        raise Unsettled(Reason.BAD_REPEAT)
    if every.months:
        size, names = every.months, {"YEARLY": 12, "MONTHLY": 1}
    elif every.seconds:
        size, names = every.days * 86400 + every.seconds, {"HOURLY": 3600, "MINUTELY": 60}
    else:
        size, names = every.days, {"WEEKLY": 7, "DAILY": 1}
    name = next(name for name, unit in names.items() if size % unit == 0)
    return {"FREQ": name} | ({"INTERVAL": size // names[name]} if size > names[name] else {})


def _by_stopwatch(parts: Parts, step: timedelta, context: Context) -> Schedule:
    zone = parts.zone or context.zone
    if parts.filled() & {"monthdays", "positions", "day_parts"} or (parts.times_each or 1) > 1:
        raise Unsettled
    rule = write_rule(_frequency(Duration(seconds=int(step.total_seconds()))) | _filters(parts, context))
    begins = merge(parts.start or Parts(), parts.only({"clocks", "zone"}))
    if begins.filled() <= {"zone"} or begins == Parts(days_ahead=0):
        now = context.now.replace(microsecond=0)
        return Schedule.starting(now, zone, rule, at=wall_time(now, zone).time())
    first, *others = _moments(begins, context)
    if others or parts.filled() & {"weekdays", "skipped_weekdays"}:
        raise Unsettled
    return Schedule.checked(first, zone, rule)


def _by_calendar(parts: Parts, step: timedelta | None, context: Context) -> list[Schedule]:
    zone = parts.zone or context.zone
    begins = today = wall_time(context.now, zone).date()
    if start := parts.start:
        if start.delay and not start.delay.seconds:
            begins = today + start.delay.on_calendar()
        elif start.filled() & {"weekdays", "monthdays", "positions"}:
            begins = _day(start, today)
        elif start.filled():
            begins = _period(start, today)[0]
    if step and parts.window and not parts.clocks:
        opens, closes = _window(*parts.window)
        offsets = [opens + n * step for n in range((closes - opens) // step + 1)]
    elif parts.window:
        raise Unsettled
    else:
        offsets = _offsets(parts, context)
    each = len(offsets) if parts.every == Duration(days=1) else len(parts.weekdays or parts.monthdays or "1")
    if parts.times_each not in (None, each):
        raise Unsettled(Reason.NO_TIME)
    after = max(context.now, localize(_at(begins), zone) - timedelta.resolution)
    found = []
    for days_late, hours, minutes in _grids(offsets, apart=bool(parts.positions)):
        rule = _days_rule(parts, context, days_late)
        picks_days = rule.keys() & {"BYDAY", "BYMONTHDAY"}
        if len(hours) * len(minutes) > 1:
            rule |= {"BYHOUR": _listed(hours), "BYMINUTE": _listed(minutes)}
        at = time(hours[0], minutes[0])
        if picks_days or (rule["FREQ"] == "DAILY" and "INTERVAL" not in rule):
            found.append(Schedule.starting(after, zone, write_rule(rule), at=at))
            continue
        # "Every 3 days" counts from the day it begins, though that day's time may have gone.
        anchored = Schedule.checked(datetime.combine(begins + days_late * ONE_DAY, at), zone, write_rule(rule))
        first = anchored.after(max(after, anchored.first) if parts.from_done and not start else after)
        if first is None:
            raise Unsettled(Reason.BAD_REPEAT)
        if rule["FREQ"] in ("MONTHLY", "YEARLY") and begins.day > 28 and not parts.from_done:
            rule |= {"BYMONTHDAY": begins.day} | ({"BYMONTH": begins.month} if rule["FREQ"] == "YEARLY" else {})
        wall = wall_time(first, zone)
        found.append(Schedule.checked(wall if "BYHOUR" in rule else datetime.combine(wall, at), zone, write_rule(rule)))
    return found


def _grids(offsets: list[timedelta], *, apart: bool) -> list[tuple[int, list[int], list[int]]]:
    """Times of day as few grids of hours by minutes, which is all that one rule can hold."""
    hours_of = defaultdict(list)
    for offset in sorted(set(offsets)):
        hours_of[offset.days, offset.seconds // 60 % 60, apart and offset].append(offset.seconds // 3600)
    minutes_of = defaultdict(list)
    for (days_late, minute, key), hours in hours_of.items():
        minutes_of[days_late, tuple(hours), key].append(minute)
    return [(late, list(hours), sorted(minutes)) for (late, hours, _), minutes in minutes_of.items()]


def _days_rule(parts: Parts, context: Context, days_late: int) -> dict[str, object]:
    by_month = parts.monthdays or parts.positions
    implied = Duration(12 if parts.month else 1) if by_month else Duration(days=7 if parts.weekdays else 1)
    every = parts.every if parts.every and not parts.every.seconds else implied
    rule = _frequency(every) | _filters(parts, context, days_late)
    if by_month:
        fits = every.months and (every.months % 12 == 0) == bool(parts.month)
        if not fits or days_late or (parts.monthdays and (parts.weekdays or parts.skipped_weekdays)):
            raise Unsettled
    elif "BYDAY" in rule and (every.months or (every.days > 1 and (every.days % 7 or not parts.weekdays))):
        raise Unsettled
    if parts.month:
        rule["BYMONTH"] = parts.month
    if parts.monthdays:
        rule["BYMONTHDAY"] = _listed(parts.monthdays)
    elif parts.positions and parts.weekdays == WORKDAYS:
        rule["BYSETPOS"] = _listed(parts.positions)
    elif parts.positions and parts.weekdays:
        if len(parts.weekdays) > 1:
            raise Unsettled
        rule["BYDAY"] = ",".join(f"{nth}{WEEKDAYS[parts.weekdays[0]]}" for nth in parts.positions)
    return rule


def _ended(found: list[Schedule], parts: Parts, context: Context) -> list[Schedule]:
    """Gives the series their common end. A course gets a COUNT, so that it can show "5 of 21"."""
    ends = parts.filled() & {"until", "span", "count"}
    if not ends:
        return found
    if len(ends) > 1 or parts.count == 0:
        raise Unsettled(Reason.BAD_REPEAT)
    zone, first = found[0].zone, min(each.first for each in found)
    if parts.until:
        wall = _last_moment(parts.until, replace(context, now=first - timedelta.resolution, zone=zone), context)
        last = localize(wall, zone)
    elif span := parts.span:
        if found[0].is_elapsed or span.seconds:
            last = first + span.approximately() - timedelta(seconds=1)
        else:
            last = localize(wall_time(first, zone) + span.on_calendar(), zone) - timedelta(seconds=1)
    else:
        count = min(parts.count or 0, 10_001)
        last = sorted(when for each in found for when in each.upcoming(first, count))[:count][-1]
    ended = []
    for each in (each for each in found if each.first <= last):
        end = f"UNTIL={wall:%Y%m%dT%H%M%S}" if parts.until else f"COUNT={1 + each.count_between(each.first, last)}"
        ended.append(Schedule.checked(each.start, zone, f"{each.rule};{end}"))
    if not ended:
        raise Unsettled(Reason.BAD_REPEAT)
    return ended


def _last_moment(until: Parts, from_first: Context, context: Context) -> datetime:
    """The end of the day that "until" names, or the clock time."""
    if until.clocks:
        return _moments(until, context if until.filled() & DAY else from_first)[-1]
    relative = until.filled() & {"days_ahead", "weeks_ahead", "months_ahead"}
    today = wall_time((context if relative else from_first).now, context.zone).date()
    if until.filled() & {"weekdays", "monthdays", "positions"}:
        day = _day(until, today, today_counts=today > wall_time(context.now, context.zone).date())
    else:
        day = _period(until, today)[0]
    return _at(day, ONE_DAY - timedelta(seconds=1))


def _listed(numbers: tuple[int, ...] | list[int]) -> str:
    return ",".join(map(str, numbers))
