"""Offers times for "3 times a day" and days for "twice a week". Shares a plan's times among its stages."""

from dataclasses import replace

from reminderd.when.grammar.parts import (
    DAILY,
    NAMES_A_DAY,
    TIME_OF_DAY,
    WORKDAYS,
    ClockTime,
    Duration,
    Order,
    Parts,
)

USUAL_HOURS = {
    2: ((8, 20), (9, 21), (7, 19)),
    3: ((8, 14, 20), (7, 15, 23), (9, 15, 21)),
    4: ((8, 12, 16, 20), (7, 12, 17, 22), (9, 13, 17, 21)),
}
WAKING_HOURS = ((8, 20), (7, 23))  # Over which more times are spread.
USUAL_WEEKDAYS = {2: ((0, 3), (1, 4), (2, 5)), 3: ((0, 2, 4), (1, 3, 5)), 4: ((0, 2, 4, 6),), 5: (WORKDAYS,)}
MOST_OFFERED = 12


def times_named(parts: Parts) -> int:
    """How many times of day the parts give."""
    return max(len(parts.clocks or ()), len(parts.day_parts or ()))


def daily_rate(parts: Parts) -> int | None:
    """The 3 of "3 times a day"."""
    return parts.times_each if parts.every == DAILY and not parts.window else None


def from_first_dose(parts: Parts) -> Parts:
    """Reads "starting tomorrow morning" as from that day's first time, where a day has several."""
    start = parts.start
    has_several = max(daily_rate(parts) or 0, times_named(parts)) > 1
    if has_several and start and start.only(TIME_OF_DAY) == Parts(day_parts=("morning",)):
        return replace(parts, start=start.without(TIME_OF_DAY))
    return parts


def times_wanted(parts: Parts) -> int | None:
    """How many times of day the user has yet to choose. None if there is no such choice."""
    stages = _timed_stages(parts)
    index = _lacking(stages)
    return None if index is None else stages[index].times_each


def with_times(parts: Parts, times: Parts) -> Parts:
    """Gives these times of day to the stage that wants them."""
    index = _lacking(_timed_stages(parts))
    chosen = {slot: getattr(times, slot) for slot in TIME_OF_DAY}
    if not (index and parts.outline):
        return replace(parts, **chosen)
    stages = list(parts.outline.stages)
    stages[index] = stages[index]._replace(parts=replace(stages[index].parts, **chosen))
    return replace(parts, outline=parts.outline._replace(stages=tuple(stages)))


def offers(parts: Parts, wanted: int) -> list[Parts]:
    """The request with each usual set of times. Empty if it lacks too many times to suggest."""
    if wanted in USUAL_HOURS:
        sets = [[60 * hour for hour in hours] for hours in USUAL_HOURS[wanted]]
    else:
        sets = [
            [60 * first + 15 * round(4 * n * (last - first) / (wanted - 1)) for n in range(wanted)]
            for first, last in (WAKING_HOURS if wanted <= MOST_OFFERED else ())
        ]
    return [
        with_times(parts, Parts(clocks=tuple(map(ClockTime.after_midnight, minutes)))) for minutes in sets
    ]


def usual_days(parts: Parts) -> list[Parts]:
    """The request with each usual set of days, if it says only "twice a week" or "twice a month"."""
    if parts.filled() & NAMES_A_DAY or parts.outline:
        return []
    if (parts.every, parts.times_each) == (Duration(months=1), 2):
        return [replace(parts, monthdays=(1, 15))]
    sets = USUAL_WEEKDAYS.get(parts.times_each or 0, ()) if parts.every == Duration(days=7) else ()
    return [replace(parts, weekdays=days) for days in sets]


def fewer(clocks: tuple[ClockTime, ...], count: int) -> tuple[ClockTime, ...]:
    """Some of a day's times: the first, then also the last, then those evenly between."""
    return tuple(clocks[n * (len(clocks) - 1) // max(count - 1, 1)] for n in range(count))


def _timed_stages(parts: Parts) -> list[Parts]:
    if parts.outline is None:
        return [parts]
    if parts.outline.order is Order.BY_CLOCK:
        return []
    return [parts, *(stage.parts for stage in parts.outline.stages[1:])]


def _lacking(stages: list[Parts]) -> int | None:
    """The stage with the wrong number of times, or else the busiest if no other has enough to share."""
    rates = [daily_rate(stage) or 0 for stage in stages]
    for index, (stage, rate) in enumerate(zip(stages, rates, strict=True)):
        if rate > 1 and times_named(stage) not in (0, rate) and not (stage.start and stage.start.clocks):
            return index
    if stages and stages[0].start and stages[0].start.filled() & TIME_OF_DAY:
        return None
    return rates.index(max(rates)) if stages and max(rates) > max(1, *map(times_named, stages)) else None
