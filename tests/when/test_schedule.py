import cProfile
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from reminderd.when.errors import TimeError
from reminderd.when.schedule import Schedule

NEW_YORK, TOKYO = ZoneInfo("America/New_York"), ZoneInfo("Asia/Tokyo")
NOW = datetime(2026, 3, 10, 18, tzinfo=UTC)  # Tuesday, 14:00 in New York.
WEEKDAYS = "BYDAY=MO,TU,WE,TH,FR"
OFFICE = "BYHOUR=9,10,11,12,13,14,15,16,17"


def wall(text):
    return datetime.fromisoformat(f"2026-{text}")


def instant(text):
    return wall(text).replace(tzinfo=NEW_YORK).astimezone(UTC)


def series(rule, start="03-10T09:00", **options):
    return Schedule.checked(wall(start), NEW_YORK, rule, **options)


def shown(schedule, limit=4, form="%m-%dT%H:%M"):
    return " ".join(
        f"{at.astimezone(schedule.zone):{form}}" for at in schedule.upcoming(schedule.first, limit)
    )


@pytest.mark.parametrize(
    ("rule", "times"),
    [
        (f"FREQ=WEEKLY;{WEEKDAYS}", "03-12T08:13 03-13T08:13 03-16T08:13 03-17T08:13"),
        ("FREQ=MONTHLY", "01-31T09:00 02-28T09:00 03-31T09:00 04-30T09:00"),
        ("FREQ=MONTHLY;BYMONTHDAY=30", "01-30T09:00 02-28T09:00 03-30T09:00 04-30T09:00"),
        (f"FREQ=MONTHLY;{WEEKDAYS};BYSETPOS=-1", "01-30T17:00 02-27T17:00 03-31T17:00 04-30T17:00"),
        ("FREQ=MONTHLY;BYDAY=1MO,FR", "03-27T09:00 04-03T09:00 04-06T09:00 04-10T09:00"),
        ("FREQ=YEARLY;BYYEARDAY=100,-1;COUNT=2", "04-10T09:00 12-31T09:00"),
        ("FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO;COUNT=2", "01-01T09:00 05-11T09:00"),
        (
            "FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0,30;BYSETPOS=1,4",
            "03-10T08:00 03-10T20:30 03-11T08:00 03-11T20:30",
        ),
        (f"FREQ=HOURLY;INTERVAL=5;{OFFICE}", "03-10T09:00 03-10T14:00 03-11T09:00 03-11T14:00"),
        ("FREQ=HOURLY;INTERVAL=5;BYHOUR=22,23,0,1,2,3", "03-10T22:00 03-11T03:00 03-11T22:00 03-12T03:00"),
        ("FREQ=WEEKLY;BYDAY=FR;COUNT=3", "03-10T09:00 03-13T09:00 03-20T09:00"),
        ("FREQ=DAILY;UNTIL=20260311", "03-10T23:00 03-11T23:00"),
        ("FREQ=DAILY;UNTIL=20260311T230000", "03-10T23:00 03-11T23:00"),
        ("FREQ=DAILY;UNTIL=20260311T230000Z", "03-10T23:00"),
        (f"FREQ=DAILY;{WEEKDAYS};X-HOLIDAYS=DE", "01-02T09:00 01-05T09:00 01-06T09:00 01-07T09:00"),
        (f"FREQ=DAILY;{WEEKDAYS};X-HOLIDAYS=DE-BY", "01-02T09:00 01-05T09:00 01-07T09:00 01-08T09:00"),
        (f"FREQ=MONTHLY;{WEEKDAYS};BYSETPOS=1;X-HOLIDAYS=DE;COUNT=2", "04-01T09:00 05-04T09:00"),
    ],
)
def test_rule_fires_at_these_times(rule, times):
    assert shown(series(rule, times[:11])) == times


def test_leap_day_falls_back_and_returns():
    schedule = Schedule.checked(datetime(2028, 2, 29, 9), NEW_YORK, "FREQ=YEARLY")
    assert shown(schedule, 5, "%y-%m-%d") == "28-02-29 29-02-28 30-02-28 31-02-28 32-02-29"


def test_wall_time_is_in_the_schedules_zone():
    schedule = Schedule(wall("03-10T19:30"), ZoneInfo("Asia/Bangkok"), "FREQ=DAILY")
    assert schedule.after(NOW).isoformat() == "2026-03-11T12:30:00+00:00"


def test_one_off_has_exactly_one_time_even_between_seconds():
    due = NOW + timedelta(microseconds=500)
    once = Schedule.checked(due, NEW_YORK)
    assert (once.after(NOW), once.after(due), once.latest(NOW), once.latest(due)) == (due, None, None, due)
    assert (once.total, once.last, once.position(due), once.count_between(NOW, due)) == (1, due, 1, 1)


def test_rule_is_normalised_without_gaining_parts():
    assert series(" rrule:freq=weekly;byday=mo; ").rule == "FREQ=WEEKLY;BYDAY=MO"


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("sometimes", "not a repeat rule"),
        ("", "not a repeat rule"),
        ("FREQ=OFTEN", "FREQ"),
        ("FREQ=DAILY;FREQ=WEEKLY", "twice"),
        ("FREQ=DAILY;BYEASTER=0", "BYEASTER"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("FREQ=YEARLY;INTERVAL=500", "too long"),
        ("FREQ=DAILY;BYHOUR=" + "1," * 2000, "too long"),
        ("FREQ=DAILY;BYHOUR=24", "BYHOUR"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "BYMONTHDAY"),
        ("FREQ=MONTHLY;BYDAY=6MO", "numbered weekday"),
        ("FREQ=WEEKLY;BYMONTHDAY=1", "MONTHLY"),
        ("FREQ=DAILY;BYWEEKNO=1", "YEARLY"),
        ("FREQ=SECONDLY", "once a minute"),
        ("FREQ=DAILY;BYSECOND=0,30", "once a minute"),
        ("FREQ=DAILY;COUNT=0", "COUNT"),
        ("FREQ=DAILY;COUNT=99999999", "COUNT"),
        ("FREQ=YEARLY;COUNT=5000", "100 years"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20270101", "both"),
        ("FREQ=DAILY;UNTIL=20260309", "before"),
        ("FREQ=DAILY;UNTIL=00010101", "before"),
        ("FREQ=DAILY;UNTIL=20260230", "calendar"),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "never"),
        ("FREQ=MONTHLY;BYMONTH=2;BYMONTHDAY=30", "never"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "never"),
        ("FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6", "never"),
        ("FREQ=DAILY;INTERVAL=7;BYDAY=MO", "never"),
        ("FREQ=HOURLY;INTERVAL=2;BYHOUR=10", "never"),
        ("FREQ=DAILY;X-HOLIDAYS=ZZ", "ZZ"),
        ("FREQ=DAILY;X-HOLIDAYS=DE-ZZ", "DE-ZZ"),
        ("FREQ=WEEKLY;BYDAY=MO;X-FROM=DONE", "BYDAY"),
        ("FREQ=DAILY;COUNT=5;X-FROM=DONE", "End it with UNTIL"),
    ],
    ids=lambda value: value[:50],
)
def test_unusable_rule_is_refused_with_its_cause(rule, cause):
    with pytest.raises(TimeError, match=cause):
        series(rule)


@pytest.mark.parametrize(
    ("rule", "times"),
    [
        ("FREQ=DAILY", "03-11T09:00 03-12T09:00"),
        ("FREQ=DAILY;BYHOUR=14,20", "03-10T20:00 03-11T14:00"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO", "03-16T09:00 03-30T09:00"),
        ("FREQ=MINUTELY;INTERVAL=15", "03-10T14:15 03-10T14:30"),
        (f"FREQ=HOURLY;INTERVAL=2;{OFFICE}", "03-10T15:00 03-10T17:00 03-11T09:00"),
        (f"FREQ=MINUTELY;INTERVAL=170;{OFFICE}", "03-10T14:40 03-10T17:30 03-11T09:00"),
    ],
)
def test_new_series_starts_at_its_first_match(rule, times):
    assert shown(Schedule.starting(NOW, NEW_YORK, rule, at=time(9)), len(times.split())) == times


def test_monthly_set_late_on_the_31st_returns_to_the_31st():
    schedule = Schedule.starting(instant("01-31T14:00"), NEW_YORK, "FREQ=MONTHLY", at=time(9))
    assert shown(schedule, 2) == "02-28T09:00 03-31T09:00"


def test_skipped_times_are_left_out_but_use_up_the_count():
    skipped = frozenset(map(instant, ["03-10T09:00", "03-12T09:00", "03-12T10:00", "03-14T09:00"]))
    schedule = series("FREQ=DAILY;COUNT=5", skipped=skipped)
    assert shown(schedule) == "03-11T09:00 03-13T09:00"
    assert schedule.count_between(instant("03-01T00:00"), instant("04-01T00:00")) == 2
    assert (schedule.total, schedule.position(schedule.last)) == (5, 4)


def test_series_knows_its_length():
    assert series("FREQ=WEEKLY;UNTIL=20260331").total == 4
    assert series("FREQ=HOURLY;INTERVAL=8;COUNT=21").last == instant("03-17T01:00")
    for endless in ("FREQ=DAILY", "FREQ=DAILY;UNTIL=99991231"):
        assert (series(endless).total, series(endless).last) == (None, None)


def test_done_after_midnight_belongs_to_yesterdays_dose():
    assert series("FREQ=DAILY", "03-01T23:00").latest(instant("03-11T00:20")) == instant("03-10T23:00")


@pytest.mark.parametrize(
    ("rule", "frequent"),
    [
        (None, False),
        ("FREQ=HOURLY", True),
        ("FREQ=DAILY", True),
        (f"FREQ=WEEKLY;{WEEKDAYS}", True),
        ("FREQ=HOURLY;INTERVAL=48", False),
        ("FREQ=DAILY;INTERVAL=2", False),
        ("FREQ=WEEKLY", False),
        ("FREQ=YEARLY", False),
        (f"FREQ=MONTHLY;{WEEKDAYS};BYSETPOS=-1", False),
    ],
)
def test_frequent_means_about_daily_or_more(rule, frequent):
    assert series(rule).is_frequent is frequent


@pytest.mark.parametrize(
    ("rule", "times"),
    [
        ("FREQ=DAILY;INTERVAL=3", "04-03T09:00 04-06T09:00"),
        ("FREQ=MONTHLY", "04-30T09:00 05-30T09:00"),
        ("FREQ=HOURLY;INTERVAL=6", "03-31T22:20 04-01T04:20"),
    ],
)
def test_interval_from_done_restarts_at_done(rule, times):
    schedule = series(f"{rule};X-FROM=DONE", "01-31T09:00")
    restarted = schedule.restarted(instant("03-31T16:20"))
    assert shown(restarted, 2) == shown(schedule.moved(restarted.start), 2) == times


def test_interval_from_done_has_no_fixed_total():
    assert series("FREQ=DAILY;UNTIL=20260315").total == 6
    assert series("FREQ=DAILY;UNTIL=20260315;X-FROM=DONE").total is None


def test_ended_or_ordinary_series_does_not_restart():
    assert series("FREQ=DAILY;X-FROM=DONE;UNTIL=20260310").restarted(NOW) is None
    assert series("FREQ=DAILY").restarted(NOW) is None


@pytest.mark.parametrize(
    ("rule", "start", "expected"),
    [
        ("WEEKLY;BYDAY=MO;COUNT=5", "03-13T09:00", "WEEKLY;BYDAY=FR;COUNT=3"),
        ("WEEKLY;BYDAY=MO,TH", "03-13T09:00", "WEEKLY;BYDAY=MO,TH"),
        ("DAILY;BYHOUR=9;BYMINUTE=0", "03-13T07:30", "DAILY;BYHOUR=7;BYMINUTE=30"),
        ("DAILY;BYHOUR=9,21", "03-13T21:00", "DAILY;BYHOUR=9,21"),
        ("MONTHLY;BYMONTHDAY=5", "04-07T09:00", "MONTHLY;BYMONTHDAY=7"),
        ("MONTHLY;BYMONTHDAY=31", "04-30T10:00", "MONTHLY;BYMONTHDAY=31"),
        ("MONTHLY;BYMONTHDAY=-1", "04-30T10:00", "MONTHLY;BYMONTHDAY=-1"),
        ("MONTHLY;BYDAY=2TU", "03-18T09:00", "MONTHLY;BYDAY=3WE"),
        ("MONTHLY;BYDAY=-1FR", "03-26T09:00", "MONTHLY;BYDAY=-1TH"),
        ("MONTHLY;BYDAY=TU;BYSETPOS=2", "03-18T09:00", "MONTHLY;BYDAY=WE;BYSETPOS=3"),
        ("YEARLY;BYMONTH=3;BYMONTHDAY=10", "06-02T09:00", "YEARLY;BYMONTH=6;BYMONTHDAY=2"),
    ],
)
def test_pinned_parts_follow_a_move(rule, start, expected):
    moved = series(f"FREQ={rule}").moved(wall(start), used=2)
    assert (moved.rule, moved.first) == (f"FREQ={expected}", instant(start))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [("BYHOUR=9,21", "several times"), ("UNTIL=20260311", "end before"), ("COUNT=2", "no times left")],
)
def test_move_that_makes_no_sense_is_refused(rule, cause):
    with pytest.raises(TimeError, match=cause):
        series(f"FREQ=DAILY;{rule}").moved(wall("03-13T10:00"), used=2)


def test_routine_keeps_its_wall_times_in_a_new_zone():
    skipped = frozenset({instant("03-11T22:00")})
    home = Schedule.checked(
        instant("03-10T22:00"), NEW_YORK, "FREQ=DAILY;UNTIL=20260313T020000Z", skipped=skipped
    )
    assert not home.is_elapsed
    assert shown(home.in_zone(TOKYO)) == shown(home) == "03-10T22:00 03-12T22:00"


@pytest.mark.parametrize("rule", [None, "FREQ=HOURLY;UNTIL=20260310T160000"])
def test_running_timer_keeps_its_instants_in_a_new_zone(rule):
    timer = Schedule.checked(NOW, NEW_YORK, rule)
    assert timer.is_elapsed
    assert timer.in_zone(TOKYO).upcoming(NOW, 9) == timer.upcoming(NOW, 9)


def calls_made(action):
    action()  # Fills the caches.
    with cProfile.Profile() as profile:
        action()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    "rule",
    ["MINUTELY", f"MINUTELY;{OFFICE}", "DAILY", "DAILY;COUNT=9000", f"MONTHLY;{WEEKDAYS};BYSETPOS=-1"],
)
def test_rule_ten_years_old_costs_the_same_as_a_new_one(rule):
    def cost(year):
        later = NOW + timedelta(days=60)
        return calls_made(lambda: Schedule(datetime(year, 3, 10, 9), NEW_YORK, f"FREQ={rule}").after(later))

    assert cost(2016) == cost(2026)


@pytest.mark.parametrize(
    ("rule", "count"), [("FREQ=MINUTELY", 525_600), (f"FREQ=MINUTELY;{OFFICE}", 197_040)]
)
def test_counting_a_year_of_minutes_does_not_visit_each(rule, count):
    schedule, until = series(rule), NOW + timedelta(days=365)
    assert schedule.count_between(NOW, until) == count
    assert calls_made(lambda: schedule.count_between(NOW, until)) < count / 5
