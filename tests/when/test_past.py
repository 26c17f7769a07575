"""Times that have been. It is Tuesday 10 March 2026 at 14:00 in New York, just after the clocks changed."""

import pytest

from reminderd.when.grammar.past import read_past
from reminderd.when.grammar.results import Context
from tests.harness import NEW_YORK, START, at


def read(words, now=START):
    return read_past(words, Context(at(now), NEW_YORK))


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("today", "2026-03-10", "2026-03-11"),
        ("yesterday", "2026-03-09", "2026-03-10"),
        ("the day before yesterday", "2026-03-08", "2026-03-09"),
        ("last night", "2026-03-09 17:00", "2026-03-10 04:00"),
        ("this morning", "2026-03-10", "2026-03-10 12:00"),
        ("yesterday afternoon", "2026-03-09 12:00", "2026-03-09 17:00"),
        ("on Friday", "2026-03-06", "2026-03-07"),
        ("Tuesday", "2026-03-10", "2026-03-11"),
        ("last Tuesday", "2026-03-03", "2026-03-04"),
        ("on march 9", "2026-03-09", "2026-03-10"),
        ("on March 11", "2025-03-11", "2025-03-12"),
        ("on the 28th", "2026-02-28", "2026-03-01"),
        ("on the 31st", "2026-01-31", "2026-02-01"),
        ("3 days ago", "2026-03-07", "2026-03-08"),
        ("last weekend", "2026-03-07", "2026-03-09"),
        ("this week", "2026-03-09", "2026-03-16"),
        ("last week", "2026-03-02", "2026-03-09"),
        ("in the last week", "2026-03-04", "2026-03-11"),
        ("last 14 days", "2026-02-25", "2026-03-11"),
        ("this month", "2026-03-01", "2026-04-01"),
        ("last month", "2026-02-01", "2026-03-01"),
        ("in December", "2025-12-01", "2026-01-01"),
        ("in March", "2026-03-01", "2026-04-01"),
        ("last year", "2025-01-01", "2026-01-01"),
        ("since Friday", "2026-03-06", "2026-03-11"),
        ("from Friday to Monday", "2026-03-06", "2026-03-10"),
        ("between Dec 28 and Jan 3", "2025-12-28", "2026-01-04"),
        ("March 1-5", "2026-03-01", "2026-03-06"),
    ],
)
def test_a_day_or_a_range_is_the_latest_such_one(words, start, end):
    past = read(words)
    assert (past.start, past.end, past.moments) == (at(start), at(end), ())


@pytest.mark.parametrize(
    ("words", "moments"),
    [
        ("at 8:15", ["03-10 08:15", "03-09 20:15"]),
        ("at 3pm", ["03-09 15:00"]),
        ("at 13:30", ["03-10 13:30"]),
        ("20 minutes ago", ["03-10 13:40"]),
        ("at 10 last night", ["03-09 22:00"]),
        ("last night at 1", ["03-10 01:00"]),
        ("yesterday at 9", ["03-09 21:00", "03-09 09:00"]),
    ],
)
def test_a_clock_time_has_each_reading_that_has_been(words, moments):
    assert list(read(words).moments) == [at(f"2026-{moment}") for moment in moments]


def test_tonight_said_after_midnight_is_the_night_that_is_under_way():
    assert read("tonight", "2026-03-11 00:30").start == at("2026-03-10 17:00")


@pytest.mark.parametrize(
    "words", ["", "pills", "2", "last", "on 3/4", "February 30", "99999 years ago", "x" * 99]
)
def test_what_names_no_one_time_is_not_read(words):
    assert read(words) is None
