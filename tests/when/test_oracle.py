"""Schedules against a slow, plain reading of the same rules, one day at a time."""

from calendar import monthrange
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from reminderd.when.schedule import Schedule

ZONES = ["America/Chicago", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "America/Nuuk"]
NAMES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
DAYS_CHECKED = 800


def is_due(day, start, freq, interval, weekdays, nth):
    length = monthrange(day.year, day.month)[1]
    months = (day.year - start.year) * 12 + day.month - start.month
    same_date = day.day == min(start.day, length)
    if weekdays and day.weekday() not in weekdays:
        return False
    if freq == "DAILY":
        return (day - start).days % interval == 0
    if freq == "WEEKLY":
        weeks = ((day - start).days + start.weekday()) // 7
        return weeks % interval == 0 and (weekdays or day.weekday() == start.weekday())
    if freq == "YEARLY":
        return months % (12 * interval) == 0 and same_date
    if not weekdays:
        return months % interval == 0 and same_date
    candidates = [n for n in range(1, length + 1) if day.replace(day=n).weekday() in weekdays]
    return months % interval == 0 and day.day == candidates[nth - 1 if nth > 0 else nth]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    zone=st.sampled_from(ZONES).map(ZoneInfo),
    month=st.tuples(st.integers(2024, 2028), st.integers(1, 12)),
    day=st.sampled_from([1, 9, 17, 28, 29, 30, 31]),
    clock=st.builds(time, st.sampled_from([0, 1, 2, 9, 23]), st.sampled_from([0, 15, 45])),
    freq=st.sampled_from(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]),
    interval=st.integers(1, 4),
    weekdays=st.sets(st.integers(0, 6)),
    nth=st.sampled_from([1, 2, 4, -1, -2]),
    hours=st.sets(st.sampled_from([0, 1, 2, 3, 23])),
    count=st.none() | st.integers(1, 24),  # Every fourth year for longer is past the limit.
    probe=st.integers(-48, 24 * 700),
)
def test_schedule_agrees_with_walking_the_calendar(
    zone, month, day, clock, freq, interval, weekdays, nth, hours, count, probe
):
    start = datetime.combine(datetime(*month, min(day, monthrange(*month)[1])), clock)
    weekdays = set() if freq == "YEARLY" else weekdays
    positioned = freq == "MONTHLY" and weekdays
    hours = set() if positioned else hours
    parts = {
        "FREQ": freq,
        "INTERVAL": interval,
        "BYDAY": ",".join(NAMES[n] for n in weekdays),
        "BYSETPOS": positioned and nth,
        "BYHOUR": ",".join(map(str, hours)),
        "COUNT": count,
    }
    schedule = Schedule.checked(start, zone, ";".join(f"{k}={v}" for k, v in parts.items() if v))

    first = start.replace(tzinfo=zone).astimezone(UTC)
    days = (start.date() + timedelta(days=n) for n in range(DAYS_CHECKED))
    instants = {
        datetime.combine(day, clock.replace(hour=hour), zone).astimezone(UTC)
        for day in days
        if is_due(day, start.date(), freq, interval, weekdays, nth)
        for hour in hours or [clock.hour]
    }
    end = first + timedelta(days=DAYS_CHECKED - 3)
    expected = [first, *sorted(at for at in instants if first < at <= end)][:count]
    assert [at for at in schedule.upcoming(first, len(expected) + 1) if at <= end] == expected

    now = first + timedelta(hours=probe)
    past, future = [at for at in expected if at <= now], [at for at in expected if at > now]
    assert schedule.latest(now) == max(past, default=None)
    assert schedule.count_between(now, end) == len(future)
    if future:
        assert schedule.after(now) == future[0]
        assert schedule.position(future[0]) == len(past) + 1
