"""Reads a stretch of time, such as "next week" or "from Monday for 2 weeks"."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import pyparsing as pp
from pyparsing import Opt

from reminderd.when.errors import TimeError
from reminderd.when.grammar import phrases, words
from reminderd.when.grammar.combinators import fills, mark, maybe, means, merged, one_of, whole, word
from reminderd.when.grammar.moments import PART_HOURS, SMALL_HOURS_END, day_of, days_of, times_of_day, wall_on
from reminderd.when.grammar.parts import DAY_SLOTS, WEEKEND, Duration, Parts, Unsettled
from reminderd.when.grammar.results import Context, Reason, Span
from reminderd.when.instants import DAY, MINUTE, check_year, localize, wall_time

LOOKS_BACK = timedelta(days=90)  # For the first date of a stretch that is under way.


class SpanParts(NamedTuple):
    """What the words for a stretch say. With no `first`, it starts now."""

    first: Parts | None = None
    last: Parts | None = None
    length: Duration | None = None
    resumes_on_last: bool = False  # "until Friday", as against "through Friday".


# Any other word rules a text out before the slower phrases are tried.
_OTHER_WORDS = (
    "the|this|next|current|coming|upcoming|last|yesterday|weekend|now|on|in|at|of|for|from|to|till|until|"
    "through|thru|between|and|during|over|all|whole|rest|start|starting|beginning|end|after|before|an?|half|"
    "couple|more|early|late|st|nd|rd|th|[ap]m?|noon|midday|midnight|o|clock|past|inclusive|including|up|t"
)
_KNOWN_WORD = re.compile(
    words.any_of([_OTHER_WORDS, words.NAMED_DAY, words.NUMBER, words.MONTH, words.UNIT], words.DAY_PARTS)
    + "|nights"
)


def _days_on(length: Duration) -> Parts | None:
    """Reads "in 3 days" as that day."""
    return Parts(days_ahead=length.days) if length == Duration(days=length.days) else None


day_number = fills(phrases.the + means(phrases.day_number, lambda day: (day,)), "monthdays")
clock = phrases.clocks(
    phrases.at + (phrases.sure_clock | phrases.any_hour) | phrases.marked_clock | phrases.with_colon
)
current = fills(word("day"), days_ahead=0) | fills(word("week"), weeks_ahead=0)
current |= fills(word("month"), months_ahead=0) | fills(word("weekend"), weekdays=WEEKEND)
days_on = means(word("in") + phrases.duration, _days_on)
day = (
    phrases.shifted_day
    | days_on
    | merged(phrases.period + Opt(phrases.on + phrases.weekdays))
    | merged(phrases.on + phrases.weekdays + phrases.period)
    | merged(phrases.on + phrases.weekdays + ~phrases.date + ~clock + ~phrases.short_date + day_number)
    | phrases.day
    | word("on|the") + day_number
    | phrases.on + maybe("the") + fills(word("weekend"), weekdays=WEEKEND)
)
day_and_time = merged(day + Opt(phrases.day_parts) + Opt(phrases.comma + clock) | clock + day)
edge = day_and_time | phrases.named_month | word("the") + current | clock | phrases.day_parts
first_edge = means(word("now"), Parts) | edge
length = (
    maybe("the next|the coming|next")
    + (phrases.duration | means(phrases.number + word("nights"), lambda nights: Duration(days=nights)))
    | word("the next|the coming") + phrases.one_unit
)
starting = word("from|starting|beginning") + maybe("from")


def _ending(resumes_on_last: bool, last: Parts, inclusive: bool = False) -> SpanParts:
    return SpanParts(last=last, resumes_on_last=resumes_on_last and not inclusive)


def _from(first: Parts, rest: SpanParts) -> SpanParts:
    return rest._replace(first=first if first.filled() else None)


def _within_month(first: Parts, resumes_on_last: bool, last: Parts) -> SpanParts | None:
    """Reads "March 12-20" and "12 to 20 March", where one month serves both days."""
    dated = first if first.month else last
    if not (dated.month and first.monthdays and last.monthdays):
        return None
    first, last = (replace(side, month=dated.month, year=first.year or last.year) for side in (first, last))
    return SpanParts(first, last, None, resumes_on_last)


up_to = one_of({"(?:until|till|to) (?:the )?end of|(?:up )?(?:to|until) and including": False})
up_to |= one_of({"(?:up )?(?:until|till)": True, "(?:up )?to|through|thru": False})
up_to |= means(mark(r" ?[-–—]"), lambda: False)
ending = means(up_to + (edge | current) + Opt(one_of({"inclusive": True})), _ending)
lasting = means(word("for") + length, lambda length: SpanParts(length=length))
last_number = merged(day_number + fills(phrases.in_year, "year"))
dated = phrases.on + phrases.named_date
one_edge = (
    maybe("for|during|over|all(?: of)?|all day") + day_and_time + maybe("all day")
    | word("in|for|during|all(?: of)?") + phrases.named_month
    | word("(?:for )?(?:the rest of (?:the|this)|all|the whole)|for the") + current
    | word("(?:for )?the rest of") + (day | phrases.named_month)
)
_SPANS = (
    means(
        word("for") + length + phrases.comma + starting + first_edge,
        lambda days, first: _from(first, SpanParts(length=days)),
    ),
    means(one_edge, lambda only: SpanParts(only, only)),
    pp.FollowedBy(word("until|till|through|thru|up")) + ending,
    lasting,
    means(pp.FollowedBy(maybe("the") + word("next|coming")) + length, lambda days: SpanParts(length=days)),
    means(maybe("from") + dated + up_to + last_number, _within_month),
    means(maybe("from") + (phrases.day_of_month | day_number) + up_to + dated, _within_month),
    means((starting + first_edge | day_and_time) + phrases.comma + (ending | lasting), _from),
    means(
        day + word("from") + clock + ending, lambda day, at, rest: _from(replace(day, clocks=at.clocks), rest)
    ),
)
_SPAN = pp.MatchFirst(span + pp.StringEnd() for span in _SPANS)


@lru_cache(maxsize=1024)
def find_span(folded: str) -> SpanParts | None:
    """What lower-case text says, if it is a stretch of time and nothing else."""
    if not all(map(_KNOWN_WORD.fullmatch, re.findall(r"[^\W\d]+", folded))):
        return None
    # Left as it is, "Monday and Friday" would be read as a list of days.
    found = whole(_SPAN, re.sub(r"^between (.+?) and ", r"from \1 through ", folded))
    return found[0] if found else None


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
