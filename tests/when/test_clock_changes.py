from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from reminderd.when.schedule import Schedule


def shown(zone, start, rule, limit):
    schedule = Schedule.checked(datetime.fromisoformat(start), ZoneInfo(zone), rule)
    instants = schedule.upcoming(schedule.first, limit)
    assert schedule.count_between(instants[0], instants[-1]) == limit - 1
    return [instant.astimezone(schedule.zone).isoformat(timespec="minutes") for instant in instants]


def assert_daily(zone, times):
    expected = [f"2026-{time}" for time in times.split()]
    assert shown(zone, expected[0][:16], "FREQ=DAILY", len(expected)) == expected


@pytest.mark.parametrize(
    ("zone", "times"),
    [
        ("America/Chicago", "03-07T02:30-06:00 03-08T03:30-05:00 03-09T02:30-05:00"),
        ("Europe/Berlin", "03-28T02:30+01:00 03-29T03:30+02:00 03-30T02:30+02:00"),
        ("Australia/Sydney", "10-03T02:30+10:00 10-04T03:30+11:00 10-05T02:30+11:00"),
        ("America/Santiago", "09-05T00:00-04:00 09-06T01:00-03:00 09-07T00:00-03:00"),
        ("Australia/Lord_Howe", "10-03T02:15+10:30 10-04T02:45+11:00 10-05T02:15+11:00"),
    ],
)
def test_skipped_time_moves_forward_for_one_day(zone, times):
    assert_daily(zone, times)


@pytest.mark.parametrize(
    ("zone", "times"),
    [
        ("America/Chicago", "10-31T01:30-05:00 11-01T01:30-05:00 11-02T01:30-06:00"),
        ("Europe/Berlin", "10-24T02:30+02:00 10-25T02:30+02:00 10-26T02:30+01:00"),
        ("Australia/Sydney", "04-04T02:30+11:00 04-05T02:30+11:00 04-06T02:30+10:00"),
        ("America/Santiago", "04-03T23:30-03:00 04-04T23:30-03:00 04-05T23:30-04:00"),
        ("Australia/Lord_Howe", "04-04T01:45+11:00 04-05T01:45+11:00 04-06T01:45+10:30"),
    ],
)
def test_repeated_time_fires_once(zone, times):
    assert_daily(zone, times)


def test_daily_nine_stays_at_nine():
    assert_daily("America/New_York", "03-07T09:00-05:00 03-08T09:00-04:00")


def test_daily_midnight_drops_no_day():
    assert_daily("America/New_York", "03-08T00:00-05:00 03-09T00:00-04:00 03-10T00:00-04:00")


def test_series_that_starts_in_the_gap_keeps_its_own_time():
    times = shown("Europe/Berlin", "2026-03-29T02:30", "FREQ=DAILY", 2)
    assert times == ["2026-03-29T03:30+02:00", "2026-03-30T02:30+02:00"]


def test_nothing_fires_again_in_the_second_pass_of_a_repeated_hour():
    schedule = Schedule(datetime(2026, 10, 1, 1, 30), ZoneInfo("America/Chicago"), "FREQ=DAILY")
    second_pass = datetime(2026, 11, 1, 1, 10, fold=1, tzinfo=schedule.zone)
    assert schedule.after(second_pass).isoformat() == "2026-11-02T07:30:00+00:00"
    assert schedule.upcoming(second_pass, 1) == [schedule.after(second_pass)]


def test_hourly_is_elapsed_time():
    times = shown("America/Chicago", "2026-11-01T01:00", "FREQ=HOURLY", 3)
    assert times == ["2026-11-01T01:00-05:00", "2026-11-01T01:00-06:00", "2026-11-01T02:00-06:00"]


def test_window_follows_the_clock_and_fires_once_where_two_times_meet():
    times = shown("America/Chicago", "2026-03-08T01:00", "FREQ=HOURLY;BYHOUR=1,2,3", 3)
    assert times == ["2026-03-08T01:00-06:00", "2026-03-08T03:00-05:00", "2026-03-09T01:00-05:00"]


def test_time_pushed_past_midnight_does_not_double_the_next_day():
    times = shown("America/Nuuk", "2026-03-28T00:30", "FREQ=DAILY;BYHOUR=0,23", 3)
    assert times == ["2026-03-28T00:30-02:00", "2026-03-29T00:30-01:00", "2026-03-29T23:30-01:00"]
