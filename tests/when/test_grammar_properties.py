"""Whatever is typed, the grammar answers, and what it sets lies ahead."""

import cProfile
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reminderd.when.grammar.answers import complete
from reminderd.when.grammar.parser import read_duration, read_request, read_time
from reminderd.when.grammar.results import Context, Question
from reminderd.when.grammar.spelling import fold

PIECES = (
    "remind me|nag me|warn me|to|ring Ada|at|on|in|and|the|of|for|from|until|before|after|starting|next|"
    "every|every other|every day|every month|every year|every 2 hours|every 0 min|every 99999 years|daily|"
    "twice a day|except holidays|except weekends|weekdays|after I last did it|3 times|0 times|99999 times|"
    "for 3 days|for 99999 years|in 0 days|in 99999 months|1.5 months|90 min|today|tonight|tmrw|yesterday|"
    "monday|fri|last|5th|31st|0th|99th|feb 29|june|2020|9999-12-31|0000-00-00|03/04|0/0|at 5|at 0|24:00|"
    "24:59|12am|9pm|midnight|quarter to|9-5|from 22 to 6|morning|night|UTC|Tokyo time|next week|,|\n|٣|½"
)
ZONES = ["America/Chicago", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]

words = st.sampled_from(PIECES.split("|")) | st.integers(0, 3000).map(str)
messages = st.lists(words, max_size=6).map(" ".join) | st.text(max_size=40)
contexts = st.builds(
    Context,
    now=st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)),
    zone=st.sampled_from(ZONES).map(ZoneInfo),
    country=st.sampled_from([None, "US"]),
)
quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def one_of(choices):
    return st.sampled_from(choices.split("|"))


def joined(*parts):
    return st.tuples(*parts).map(lambda texts: " ".join(filter(None, texts)))


SECONDS_IN = {"min": 60, "minutes": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}

tasks = one_of("ring Ada|remind me to water the plants|nag me to take the pills")
clocks = one_of("at noon|at midnight|at 24:00|at quarter to 9|in the morning|at night") | st.one_of(
    st.builds("at {}{}".format, st.integers(1, 12), one_of("|am|pm|:30")),
    st.builds("at {:02}:{:02}".format, st.integers(0, 23), st.integers(0, 59)),
)
days = one_of("today|tomorrow|monday|next fri|on sunday|on the 5th|on the 31st|feb 29|june 3|03/04")
delays = st.builds("in {} {}".format, st.integers(1, 500), one_of("min|hours|days|weeks|months"))
repeats = one_of("every day|every other day|weekdays|every monday|every month|every year|monthly on the 31st")
intervals = one_of("every 2 hours|every 90 min|twice a day|every 2 hours from 22 to 6")
ends = one_of("|for 3 days|3 times|until june 3|except weekends|starting tomorrow")
times = st.one_of(
    delays,
    days,
    joined(st.just("") | days, clocks, one_of("||UTC|Tokyo time")),
    joined(repeats, st.just("") | clocks, ends),
    joined(intervals, ends),
)


def first_times(reading):
    requests = reading.choices if isinstance(reading, Question) else [reading] if reading else []
    return [schedule.first for request in requests for schedule in request.schedules]


def assert_lies_ahead(reading, context):
    """An example that gets only a question with no choices does not count towards the hundred."""
    assert reading is not None
    assume(firsts := first_times(reading))
    assert min(firsts) > context.now


@quick
@given(joined(tasks, times) | joined(times, tasks), contexts)
def test_every_reading_of_a_message_lies_ahead(text, context):
    assert_lies_ahead(read_request(text, context), context)


@quick
@given(times, contexts, st.none() | st.integers(-48, 2000))
def test_every_reading_of_a_bare_time_lies_ahead(text, context, hours):
    keep = None if hours is None else context.now + timedelta(hours=hours)
    assert_lies_ahead(read_time(text, context, keep=keep), context)


@quick
@given(joined(tasks, one_of("|yesterday|next week") | days | clocks), times, contexts)
def test_every_completed_request_lies_ahead(original, answer, context):
    assert_lies_ahead(complete(original, answer, context), context)


@quick
@given(one_of("|in |for "), st.integers(1, 500), st.sampled_from(sorted(SECONDS_IN)))
def test_a_duration_is_as_long_as_it_says(lead, count, unit):
    assert read_duration(f"{lead}{count} {unit}") == timedelta(seconds=count * SECONDS_IN[unit])


@quick
@given(messages, words, contexts)
def test_nonsense_breaks_no_reader_and_sets_nothing_in_the_past(text, answer, context):
    for reading in (read_request(text, context), read_time(text, context), complete(text, answer, context)):
        assert all(first > context.now for first in first_times(reading))
    assert (length := read_duration(text)) is None or length > timedelta()


@quick
@given(messages)
def test_folding_loses_nothing_that_was_typed(text):
    folded, typed = fold(text)
    assert (len(typed), "".join(typed)) == (len(folded), text)


@pytest.mark.parametrize("words", ["buy more milk ", "1 ", "at the ", "every other ", "tomorrow at 5 and "])
def test_work_grows_no_faster_than_the_message(words):
    def calls(repeats):
        with cProfile.Profile() as profile:
            read_request(
                f"{words * repeats}tomorrow", Context(datetime(2026, 3, 10, tzinfo=UTC), ZoneInfo("UTC"))
            )
        return sum(entry.callcount for entry in profile.getstats())

    calls(5)  # Builds the grammar.
    assert calls(160) <= 4.4 * calls(40)
