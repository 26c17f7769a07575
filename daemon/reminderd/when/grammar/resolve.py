"""Turns parts into a request, or into a question with the requests that may be meant."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from reminderd.when.errors import TimeError
from reminderd.when.grammar.daily_times import from_first_dose, offers, times_wanted, usual_days
from reminderd.when.grammar.moments import SMALL_HOURS_END, moments_of, on_date
from reminderd.when.grammar.parts import (
    DAY_SLOTS,
    LIMITS,
    PERIOD,
    WEEKEND,
    WORKDAYS,
    ClockTime,
    Duration,
    Parts,
    Unsettled,
    merge,
)
from reminderd.when.grammar.plans import build_plan
from reminderd.when.grammar.repeats import series
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.instants import DAY, MINUTE
from reminderd.when.rules import check_region, regions_to_choose_from
from reminderd.when.schedule import Schedule

MAX_CHOICES = 4


def resolve(parts: Parts, context: Context) -> tuple[Schedule, ...]:
    """Gives the schedules. Raises Unsettled unless the parts have exactly one reading, which lies ahead."""
    if readings := _two_readings(parts, context):
        raise Unsettled(Reason.AMBIGUOUS, *readings)
    if parts.skips_holidays is True and context.country:
        _ask_for_region(parts, context.country)
    parts = from_first_dose(parts)
    if wanted := times_wanted(parts):
        raise Unsettled(
            Reason.WHICH_TIMES,
            *offers(parts, wanted),
            detail=TimeError("That takes {n} times of day.", n=wanted),
        )
    if days := usual_days(parts):
        raise Unsettled(Reason.WHICH_DAYS, *days)
    try:
        if parts.outline:
            found: Sequence[Schedule] = [build_plan(parts, parts.outline, context)]
        else:
            found = series(parts, context) if parts.repeats else _one_offs(parts, context)
    except (ValueError, OverflowError):  # A refused rule, or a date beyond the calendar.
        raise Unsettled(Reason.BAD_REPEAT if parts.repeats else Reason.NO_SUCH_DATE) from None
    return tuple(
        replace(schedule, zone_named=bool(parts.zone))
        for schedule in sorted(found, key=lambda schedule: schedule.first)
    )


def _ask_for_region(parts: Parts, country: str) -> None:
    try:
        check_region(country)
    except TimeError as cause:
        each = [replace(parts, skips_holidays=region) for region in regions_to_choose_from(country)]
        raise Unsettled(Reason.NO_REGION, *(each if len(each) <= MAX_CHOICES else ()), detail=cause) from None


def _two_readings(parts: Parts, context: Context) -> list[Parts]:
    """Lists the readings of ambiguous parts. Empty if there is only one."""
    now = context.wall_now
    if parts.swappable and parts.month and parts.monthdays:
        plain = replace(parts, swappable=None)
        return [plain, replace(plain, month=parts.monthdays[0], monthdays=(parts.month,))]
    if (ahead := parts.days_ahead or 0) > 0 and now.hour < SMALL_HOURS_END and not parts.shift:
        return [on_date(parts, now + days * DAY) for days in (ahead - 1, ahead)]
    at_midnight = parts.clocks == (ClockTime(24, 0, True),) and not parts.day_parts
    if at_midnight and parts.filled() & DAY_SLOTS and parts.days_ahead != 0 and parts.weekdays != WORKDAYS:
        return [replace(parts, clocks=(ClockTime(0, 0, True),)), replace(parts, day_parts=("night",))]
    if parts.repeats and not parts.every and not parts.month and parts.positions in ((2,), (3,), (4,), (5,)):
        weeks = Duration(days=7 * parts.positions[0])  # "every 2nd friday"
        spaced = replace(parts, positions=None, every=weeks)
        if parts.weekdays == WORKDAYS:
            spaced = replace(spaced, every=Duration(days=parts.positions[0]), counts_workdays=True)
        return [spaced, replace(parts, every=Duration(months=1))]
    if parts.repeats is None and parts.weekdays == WEEKEND and not parts.positions:
        return [replace(parts, weekdays=(day,)) for day in WEEKEND]
    starts = _two_readings(parts.start, context) if parts.start else []
    ends = _two_readings(parts.until, context) if parts.until else []
    return [replace(parts, start=start) for start in starts] or [replace(parts, until=end) for end in ends]


def _one_offs(parts: Parts, context: Context) -> list[Schedule]:
    filled = parts.filled()
    if filled & LIMITS:  # "At 9pm for a week" may be daily.
        raise Unsettled(Reason.AMBIGUOUS, replace(parts, repeats=True))
    if parts.window:  # "2-4pm" is when something is on, so the reminder is for its start.
        parts = merge(replace(parts, window=None), Parts(clocks=parts.window[:1]))
    each_day = [replace(parts, weekdays=(day,)) for day in parts.weekdays or () if not parts.positions]
    each_day = max(each_day, [replace(parts, monthdays=(day,)) for day in parts.monthdays or ()], key=len)
    if len(each_day) > 1:
        if parts.repeats is None and not filled & PERIOD:
            raise Unsettled(Reason.AMBIGUOUS, replace(parts, repeats=False), replace(parts, repeats=True))
        return [found for one in each_day for found in _one_offs(one, context)]
    zone = parts.zone or context.zone
    return [Schedule.checked(moment, zone) for moment in dict.fromkeys(moments_of(parts, context))]


def request_or_question(task: str, parts: Parts, context: Context, *further: Parts) -> Request | Question:
    """Settles the parts. `further` holds the other sides of "Monday at 5 and Friday at 6"."""
    try:
        return _request(task, parts, context, *further)
    except Unsettled as doubt:
        choices = () if further else choices_from(task, doubt.instead, context)
        if doubt.reason is Reason.WHICH_TIMES and doubt.instead and not (choices or further):
            # No times would do, so ask about what is wrong.
            return request_or_question(task, doubt.instead[0], context)
        return Question(doubt.reason, task, choices, doubt.detail)


def _request(task: str, parts: Parts, context: Context, *further: Parts) -> Request:
    nag_every = parts.nag_every.approximately() if parts.nag_every else None
    if nag_every is not None and nag_every < MINUTE:
        raise Unsettled(Reason.BAD_REPEAT)
    return Request(
        task,
        tuple(schedule for group in (parts, *further) for schedule in resolve(group, context)),
        nag=bool(parts.nag),
        nag_every=nag_every,
        warnings=tuple(filter(None, (warning.approximately() for warning in parts.warnings or ()))),
        private=bool(parts.private),
        mention=parts.mention,
    )


def choices_from(task: str, readings: Iterable[Parts], context: Context) -> tuple[Request, ...]:
    """Builds the requests that can be set. An ambiguous reading is replaced by its own readings."""
    found: list[Request] = []
    for parts in readings:
        try:
            found.append(_request(task, parts, context))
        except Unsettled as doubt:
            found += choices_from(task, doubt.instead, context) if doubt.reason is Reason.AMBIGUOUS else ()
    return tuple(dict.fromkeys(found))[:MAX_CHOICES]
