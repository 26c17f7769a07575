"""Whatever is typed, the grammar answers, and what it sets lies ahead."""

import cProfile
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reminderd.when.grammar.parser import complete, read_duration, read_request, read_time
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


def first_times(reading):
    requests = reading.choices if isinstance(reading, Question) else [reading] if reading else []
    return [schedule.first for request in requests for schedule in request.schedules]


@quick
@given(messages, contexts)
def test_every_reading_of_a_message_lies_ahead(text, context):
    assert all(first > context.now for first in first_times(read_request(text, context)))


@quick
@given(messages, contexts, st.none() | st.integers(-48, 2000))
def test_every_reading_of_a_bare_time_lies_ahead(text, context, hours):
    keep = None if hours is None else context.now + timedelta(hours=hours)
    assert all(first > context.now for first in first_times(read_time(text, context, keep=keep)))
    assert (length := read_duration(text)) is None or length > timedelta()


@quick
@given(messages, words, contexts)
def test_every_completed_request_lies_ahead(original, answer, context):
    assert all(first > context.now for first in first_times(complete(original, answer, context)))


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
