from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from reminderd.when.errors import TimeError
from reminderd.when.instants import add_duration, localize, parse_moment

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-03-08 02:30", "2026-03-08T07:30:00+00:00"),
        ("2026-11-01T01:30", "2026-11-01T05:30:00+00:00"),
        ("2026-11-01T01:30-05:00", "2026-11-01T06:30:00+00:00"),
        (" 2026-07-01t12:00:05z ", "2026-07-01T12:00:05+00:00"),
    ],
)
def test_written_time_becomes_one_utc_instant(text, expected):
    assert localize(parse_moment(text), NEW_YORK).isoformat() == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "2026-03-10",
        "2026-03-10+02:00",
        "2026-02-30T09:00",
        "0001-01-01T00:00",
        "9999-01-01 09:00",
    ],
)
def test_text_that_is_not_a_date_and_time_is_refused(text):
    with pytest.raises(TimeError):
        parse_moment(text)


@pytest.mark.parametrize(
    ("start", "amount", "unit", "expected"),
    [
        ("2026-03-07T09:00", 24, "hours", "2026-03-08T10:00-04:00"),
        ("2026-03-07T09:00-05:00", 1, "days", "2026-03-08T09:00-04:00"),
        ("2026-11-01T01:30-05:00", 0, "days", "2026-11-01T01:30-05:00"),
        ("2026-03-10T09:00", 1.5, "days", "2026-03-11T21:00-04:00"),
        ("2026-03-10T09:00", -1, "weeks", "2026-03-03T09:00-05:00"),
        ("2026-01-31T09:00", 1, "months", "2026-02-28T09:00-05:00"),
        ("2028-02-29T09:00", 1.0, "years", "2029-02-28T09:00-05:00"),
    ],
)
def test_hours_are_elapsed_and_days_keep_the_clock(start, amount, unit, expected):
    result = add_duration(parse_moment(start), amount, unit, NEW_YORK)
    assert (result, result.tzinfo) == (parse_moment(expected), UTC)


@pytest.mark.parametrize("unit", ["seconds", "days", "months", "years"])
@pytest.mark.parametrize("amount", [1e30, -1e30, 10**400, float("inf"), float("nan")], ids=range(5))
def test_duration_off_the_calendar_is_refused(amount, unit):
    with pytest.raises(TimeError):
        add_duration(datetime(2026, 3, 10), amount, unit, NEW_YORK)


def test_fraction_of_a_month_is_refused():
    with pytest.raises(TimeError, match="whole months"):
        add_duration(datetime(2026, 3, 10), 1.5, "months", NEW_YORK)
