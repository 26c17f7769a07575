"""Defines the phrases for a stretch of time, such as "next week" or "from Monday for 2 weeks"."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import pyparsing as pp
from pyparsing import Opt

from reminderd.when.grammar import phrases, words
from reminderd.when.grammar.combinators import fills, mark, maybe, means, merged, one_of, whole, word
from reminderd.when.grammar.parts import WEEKEND, Duration, Parts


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
