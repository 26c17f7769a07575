"""Reads the clock times of settings, which have no day to say which half of the day is meant."""

from datetime import time

from pyparsing import Opt

from reminderd.when.grammar import phrases
from reminderd.when.grammar.combinators import maybe, whole, word
from reminderd.when.grammar.parts import ClockTime

NIGHT_ENDS = 6  # At night, a bare hour below this is after midnight.

_CLOCK = (
    Opt(phrases.at) + (phrases.sure_clock | phrases.any_hour) + Opt(maybe("in the|at") + phrases.day_part)
)
_RANGE = (
    maybe("from|between")
    + (phrases.marked_clock | phrases.with_colon | phrases.continental | phrases.bare_clock)
    + (phrases.through | word("and"))
    + phrases.any_hour
)


def one_clock(folded: str, part: str) -> time | None:
    found = whole(_CLOCK, folded)
    return _in_part(found[0], found[1] if found[1:] else part) if found else None


def clock_range(folded: str) -> tuple[time, time] | None:
    if not (found := whole(_RANGE, folded)):
        return None
    first, last = found
    opens, closes = _in_part(first), _in_part(last)
    if folded.endswith(("pm", "p.m")) and not first.exact:  # "1 to 3pm"
        opens = _in_part(first, "afternoon" if first.hour % 12 <= last.hour % 12 else "")
    elif opens > closes and not first.exact:  # "10 to 7"
        opens = _in_part(first, "evening")
    elif first.exact and 12 <= first.hour < last.hour + 12 <= 12 + NIGHT_ENDS:  # "1pm to 3"
        closes = _in_part(last, "afternoon")
    return opens, closes


def _in_part(clock: ClockTime, part: str = "") -> time:
    """Puts a bare hour in the half of the day that a part of the day suggests."""
    hour = clock.hour
    if not clock.exact and part in ("afternoon", "evening", "night"):
        hour %= 12
        after_midnight = hour < {"afternoon": 0, "evening": 1, "night": NIGHT_ENDS}[part]
        hour += 0 if after_midnight else 12
    return time(*divmod((hour * 60 + clock.minute) % (24 * 60), 60))
