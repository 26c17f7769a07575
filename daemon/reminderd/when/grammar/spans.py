"""Places a stretch of time on the calendar."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

from reminderd.when.errors import TimeError
from reminderd.when.grammar.moments import PART_HOURS, SMALL_HOURS_END, day_of, days_of, times_of_day, wall_on
from reminderd.when.grammar.parts import DAY_SLOTS, WEEKEND, Duration, Parts, Unsettled
from reminderd.when.grammar.results import Context, Reason, Span
from reminderd.when.grammar.span_phrases import SpanParts
from reminderd.when.instants import DAY, MINUTE, check_year, localize, wall_time

LOOKS_BACK = timedelta(days=90)  # For the first date of a stretch that is under way.


def resolve_span(parts: SpanParts, context: Context) -> Span | None:
    """The stretch that the parts name. None if they list several days or times."""
    edges = [edge for edge in (parts.first, parts.last) if edge]
    if any(map(_is_list, edges)):
        return None
    for edge in edges:
        if edge.swappable:
            raise TimeError("That date can be read in two ways. Write the month as a word.")
        if (edge.days_ahead or 0) > 0 and context.wall_now.hour < SMALL_HOURS_END:
            raise TimeError("I am not sure which day that is. Please name its weekday or date.")
    try:
        return _current_or_next(_with_year(parts), context)
    except Unsettled as doubt:
        if doubt.reason is Reason.NO_SUCH_DATE:
            raise TimeError("That date is not on the calendar.") from None
        if doubt.reason is Reason.WEEKDAY_MISMATCH:
            raise TimeError("That date is not on that weekday. Give just one of the two.") from None
        raise TimeError("Those words name no one day and time.") from None
    except TimeError:
        raise
    except (ValueError, OverflowError):
        raise TimeError("That date is not on the calendar.") from None


def _is_list(edge: Parts) -> bool:
    weekdays = None if edge.weekdays == WEEKEND or edge.positions else edge.weekdays
    slots = (weekdays, edge.monthdays, edge.positions, edge.clocks, edge.day_parts)
    return any(len(slot or ()) > 1 for slot in slots)


def _with_year(parts: SpanParts) -> SpanParts:
    """Gives the first date the year of the last, and refuses two days of one month in the wrong order."""
    first, last = parts.first, parts.last
    if not (first and last and first.month and last.month):
        return parts
    if last.year and not first.year:
        first = replace(first, year=last.year - (first.month > last.month))
    same_month = first.month == last.month and last.year in (None, first.year)
    if same_month and first.monthdays and last.monthdays and first.monthdays > last.monthdays > (0,):
        raise TimeError("That ends before it starts. Give the earlier day first.")
    return parts._replace(first=first)


def _current_or_next(parts: SpanParts, context: Context) -> Span:
    """Prefers dates that are under way: on 10 March, "March 8-13" is not next year's."""
    first, now = parts.first, context.wall_now
    if first and first.month and first != parts.last:
        with suppress(Unsettled, TimeError):
            if (span := _place(parts, now.date() - LOOKS_BACK, context)).end > now:
                return span
    span = _place(parts, now.date(), context)
    if (
        first and not first.filled() & DAY_SLOTS and span.end <= now
    ):  # "from 2pm to 5pm", said in the evening.
        return _place(parts, now.date() + DAY, context)
    return span


def _place(parts: SpanParts, since: date, context: Context) -> Span:
    """Places the stretch, with its first day the first such from `since` on."""
    start, end = _edge(parts.first, since, context) if parts.first else (context.wall_now, context.wall_now)
    resumes = None
    if parts.length:
        end = _later_by(start if parts.first else context.now.replace(microsecond=0), parts.length, context)
    elif parts.last and parts.last is not parts.first:
        opens, end = _last_edge(parts, start, context)
        resumes = opens if parts.resumes_on_last and opens > start else None
    if end <= start:
        raise TimeError("That ends before it starts. Give the earlier day first.")
    return Span(start, check_year(end), resumes or end)


def _last_edge(parts: SpanParts, start: datetime, context: Context) -> tuple[datetime, datetime]:
    """The first such day on or after the start. A clock time is where the stretch stops."""
    last = parts.last or Parts()
    # On a Friday, "until Friday" has nothing to cover unless it is next week's.
    is_next = parts.resumes_on_last and not parts.first and last.filled() == {"weekdays"}
    for since in (start.date(), start.date() + DAY):
        opens, closes = _edge(last, since, context)
        closes = opens if last.clocks else closes
        # A date that has gone is not looked for in another month or year.
        if (opens if is_next else closes) > start or last.monthdays:
            break
    return opens, closes


def _edge(edge: Parts, since: date, context: Context) -> tuple[datetime, datetime]:
    """When a day, a part of a day, a minute or a longer period opens and closes."""
    first, last = _days(edge, context.today, since)
    if edge.clocks:
        moment = wall_on(first, times_of_day(edge, context)[0])
        return moment, moment + MINUTE
    opens, closes = PART_HOURS[edge.day_parts[0]] if edge.day_parts else (0, 24)
    return wall_on(first, timedelta(hours=opens)), wall_on(last, timedelta(hours=closes))


def _days(edge: Parts, today: date, since: date) -> tuple[date, date]:
    """The first and last day. "Tomorrow" counts from today, and "Friday" is the first from `since` on."""
    slots = edge.filled()
    if not slots & DAY_SLOTS:
        return since, since
    if slots & {"days_ahead", "weeks_ahead", "months_ahead", "shift"}:
        since = today
    if edge.weekdays == WEEKEND and not edge.positions:
        sunday = day_of(replace(edge, weekdays=WEEKEND[1:]), since, today_counts=True)
        return sunday - DAY, sunday
    return days_of(edge, since, today_counts=not edge.shift)


def _later_by(start: datetime, length: Duration, context: Context) -> datetime:
    if length.months or length.days:
        start = wall_time(start, context.zone) + length.on_calendar()
    if length.seconds:
        start = localize(start, context.zone) + timedelta(seconds=length.seconds)
    return wall_time(start, context.zone)
