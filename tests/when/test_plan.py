"""Plans in stages. London's clocks change on 28 March and 31 October 2027."""

from dataclasses import replace
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from reminderd.when.amounts import amount_in, with_amount
from reminderd.when.errors import TimeError
from reminderd.when.plan import GivenStage, Plan
from reminderd.when.rules import write_rule
from reminderd.when.schedule import Schedule, at_times

LONDON = ZoneInfo("Europe/London")
DAILY, TWICE = "FREQ=DAILY", "FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0"


def series(start, rule=DAILY):
    return Schedule.checked(datetime.fromisoformat(f"2027-{start}"), LONDON, rule)


def shown(instant):
    return instant.astimezone(LONDON).isoformat(" ", "minutes").removeprefix("2027-")


def due(plan, limit=6):
    return plan.upcoming(plan.first, limit)


def times(plan, limit=6):
    return [shown(instant)[:11] for instant in due(plan, limit)]


def on_and_off(schedule, on, off):
    return Plan.in_stages(schedule, [GivenStage(days=on), GivenStage(days=off, is_break=True)], cycles=True)


def test_a_taper_ends_with_its_last_stage():
    plan = Plan.in_stages(
        series("03-11 08:00"), [GivenStage(days=2, amount="40mg"), GivenStage(times=1, amount="20mg")]
    )
    assert [plan.amount_at(instant) for instant in due(plan)] == ["40mg", "40mg", "20mg"]
    assert (plan.total, shown(plan.last)) == (3, "03-13 08:00+00:00")


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("03-25 09:00", ["03-26 09:00+00:00", "03-29 09:00+01:00", "03-30 09:00+01:00"]),
        ("10-28 09:00", ["10-29 09:00+01:00", "11-01 09:00+00:00", "11-02 09:00+00:00"]),
        ("03-24 01:30", ["03-25 01:30+00:00", "03-28 02:30+01:00", "03-29 01:30+01:00"]),
        ("10-27 01:30", ["10-28 01:30+01:00", "10-31 01:30+01:00", "11-01 01:30+00:00"]),
        ("03-26 01:30", ["03-27 01:30+00:00", "03-30 01:30+01:00", "03-31 01:30+01:00"]),
        ("10-29 01:30", ["10-30 01:30+01:00", "11-02 01:30+00:00", "11-03 01:30+00:00"]),
    ],
)
def test_a_cycle_keeps_its_days_and_its_clock_time_when_the_clocks_change(start, expected):
    assert [shown(instant) for instant in due(on_and_off(series(start), 2, 2), 4)[1:]] == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("FREQ=WEEKLY", ["03-12 08:00", "03-19 08:00"]),
        ("FREQ=MONTHLY", ["03-12 08:00", "04-12 08:00"]),
        ("FREQ=DAILY;INTERVAL=2;BYHOUR=21", ["03-12 21:00", "03-14 21:00"]),
        ("FREQ=WEEKLY;BYDAY=MO", ["03-15 08:00", "03-22 08:00"]),
        ("FREQ=HOURLY;INTERVAL=6", ["03-11 14:00", "03-11 20:00"]),
    ],
)
def test_a_stage_starts_when_the_one_before_would_next_have_rung(rule, expected):
    plan = Plan.in_stages(series("03-11 08:00"), [GivenStage(days=1), GivenStage(rule=rule)])
    assert times(plan, 3)[1:] == expected


def test_a_stage_that_names_no_times_takes_all_those_of_the_first():
    plan = Plan.in_stages(
        series("03-11 08:00", TWICE), [GivenStage(days=1), GivenStage(rule="FREQ=DAILY;INTERVAL=2")]
    )
    assert times(plan)[2:] == ["03-12 08:00", "03-12 20:00", "03-14 08:00", "03-14 20:00"]


def test_a_break_allows_for_a_stage_that_does_not_ring_every_day():
    plan = on_and_off(series("03-01 08:00", "FREQ=DAILY;INTERVAL=2"), 3, 4)
    assert times(plan, 4) == ["03-01 08:00", "03-03 08:00", "03-08 08:00", "03-10 08:00"]


PLANS = [
    on_and_off(series("03-24 01:30"), 2, 2).ending(count=9),
    on_and_off(series("10-27 20:00", TWICE), 2, 1).ending(day=date(2027, 11, 5)),
    Plan.in_stages(
        series("03-25 20:00", TWICE),
        [
            GivenStage(2, amount="a"),
            GivenStage(1, amount="b", rule="FREQ=HOURLY;INTERVAL=8"),
            GivenStage(21, None, "c", "FREQ=WEEKLY"),
        ],
    ),
    Plan.in_stages(
        series("10-29 01:30"), [GivenStage(1, amount="a"), GivenStage(2, amount="b")], cycles=True
    ).ending(count=7),
]


@pytest.mark.parametrize("plan", PLANS)
def test_what_is_left_of_a_plan_has_the_same_times_and_amounts(plan):
    doses = [(instant, plan.amount_at(instant)) for instant in due(plan, 100)]
    assert (plan.total, plan.last) == (len(doses), doses[-1][0])
    for n, (slot, _) in enumerate(doses):
        rest = plan.continued(slot)
        assert [(instant, rest.amount_at(instant)) for instant in due(rest, 100)] == doses[n:]
        assert (plan.position(slot), plan.latest(slot), rest.total) == (n + 1, slot, len(doses) - n)


def test_a_skipped_dose_uses_up_its_place():
    plan = Plan.in_stages(
        series("03-11 08:00"), [GivenStage(days=2, amount="40mg"), GivenStage(days=1, amount="20mg")]
    )
    plan = replace(plan, skipped=frozenset(due(plan)[1:2]))
    assert [plan.amount_at(instant) for instant in due(plan)] == ["40mg", "20mg"]


def test_a_moved_plan_keeps_its_stages():
    plan = Plan.in_stages(
        series("03-11 08:00"), [GivenStage(days=2, amount="40mg"), GivenStage(days=1, amount="20mg")]
    )
    moved = plan.moved(datetime(2027, 3, 12, 9), used=1)
    assert times(moved) == ["03-12 09:00", "03-13 09:00"]
    assert [moved.amount_at(instant) for instant in due(moved)] == ["40mg", "20mg"]


@pytest.mark.parametrize(
    ("rule", "steps", "cycles", "cause"),
    [
        (DAILY, [GivenStage(days=1)] * 61, False, "60 stages"),
        (DAILY, [GivenStage(days=0)], False, "60 stages"),
        (DAILY, [GivenStage(), GivenStage(days=1)], False, "needs a length"),
        (DAILY, [GivenStage(days=1), GivenStage()], True, "needs a length"),
        (DAILY, [GivenStage(days=1, is_break=True), GivenStage()], False, "not with a break"),
        (DAILY, [GivenStage(amount="x" * 41)], False, "40 characters"),
        (DAILY, [GivenStage(days=1), GivenStage(rule="FREQ=DAILY;COUNT=2")], False, "end of its own"),
        (None, [GivenStage(days=1)], False, "repeats"),
        ("FREQ=DAILY;X-FROM=DONE", [GivenStage(days=1), GivenStage()], False, "Done"),
        (
            "FREQ=WEEKLY;BYDAY=MO,FR",
            [GivenStage(days=5), GivenStage(days=3, is_break=True)],
            True,
            "cycle of 8 days",
        ),
    ],
)
def test_a_plan_that_cannot_be_kept_is_refused(rule, steps, cycles, cause):
    with pytest.raises(TimeError, match=cause):
        Plan.in_stages(series("03-01 08:00", rule), steps, cycles=cycles)


def test_a_new_end_replaces_the_old_one():
    course = series("03-11 08:00", "FREQ=DAILY;COUNT=3")
    assert (course.endless.total, course.ending(count=5).total) == (None, 5)
    assert shown(course.ending(day=date(2027, 3, 28)).last) == "03-28 08:00+01:00"
    with pytest.raises(TimeError):
        course.ending(count=0)


@pytest.mark.parametrize(
    ("start", "rule", "expected"),
    [
        ("03-27 01:30", DAILY, ["03-28 02:30", "03-29 01:30"]),
        ("10-30 01:30", DAILY, ["10-31 01:30", "11-01 01:30"]),
        ("01-31 08:00", "FREQ=MONTHLY", ["02-28 08:00", "03-31 08:00"]),
    ],
)
def test_a_series_begun_at_one_of_its_times_goes_on_as_before(start, rule, expected):
    schedule = series(start, rule)
    assert times(schedule.begun_at(due(schedule)[1]), 2) == expected


@pytest.mark.parametrize(
    ("start", "rule", "expected"),
    [
        ("03-28 08:00", TWICE, "03-27 20:00+00:00"),
        ("10-31 08:00", TWICE, "10-30 20:00+01:00"),
        ("03-28 08:00", "FREQ=HOURLY;INTERVAL=12", "03-27 19:00+00:00"),
        ("10-31 08:00", "FREQ=HOURLY;INTERVAL=12", "10-30 21:00+01:00"),
        ("03-31 08:00", "FREQ=MONTHLY", "02-28 08:00+00:00"),
        ("03-15 08:00", "FREQ=WEEKLY;INTERVAL=2", "03-01 08:00+00:00"),
    ],
)
def test_the_time_before_the_first_follows_from_the_rule(start, rule, expected):
    schedule = series(start, rule)
    assert shown(schedule.previous(schedule.first)) == expected


def test_uneven_times_of_day_are_one_rule():
    clocks = (time(7, 15), time(14), time(20, 30))
    schedule = series("03-11 14:00", write_rule({"FREQ": "DAILY", **at_times(clocks)}))
    assert times(schedule, 3) == ["03-11 14:00", "03-11 20:30", "03-12 07:15"]
    assert schedule.clocks == clocks
    with pytest.raises(TimeError, match="one of its times"):
        schedule.moved(datetime(2027, 3, 12, 7, 30))


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("ramipril 2.5 mg", "2.5 mg"),
        ("take half a tablet", "half a tablet"),
        ("take 1 1/2 tablets", "1 1/2 tablets"),
        ("one and a half tablets", "one and a half tablets"),
        ("1-2 puffs", "1-2 puffs"),
        ("vitamin B12", None),
        ("2 tablets of 5mg", "2 tablets"),
        ("5mg/ml", None),
    ],
)
def test_a_text_s_one_amount_is_found(text, amount):
    assert amount_in(text) == amount


@pytest.mark.parametrize(
    ("text", "amount", "expected"),
    [
        ("ramipril 5mg with food", "10 mg", "ramipril 10 mg with food"),
        ("ramipril", "10 mg", "ramipril 10 mg"),
        ("ramipril 5mg", None, "ramipril 5mg"),
        ("ramipril 5mg", "2 tablets", "ramipril 5mg, 2 tablets"),
        ("prednisolone 5mg tablets", "40mg", "prednisolone 5mg tablets, 40mg"),
        ("2 tablets of ramipril 5mg", "1 tablet", "1 tablet of ramipril 5mg"),
        ("конкор 5 мг", "2,5 мг", "конкор 2,5 мг"),
        ("конкор 5 мг", "2.5 mg", "конкор 2.5 mg"),
        ("аспирин полтаблетки", "2 таблетки", "аспирин 2 таблетки"),
        ("отчёт за 2026 г", "5 мг", "отчёт за 2026 г 5 мг"),
        ("Marcumar eine halbe Tablette", "2 Tabletten", "Marcumar 2 Tabletten"),
        ("Insulin 10 IE", "12 Einheiten", "Insulin 12 Einheiten"),
        ("Prednisolon 5 mg Tabletten", "40 mg", "Prednisolon 5 mg Tabletten, 40 mg"),
        ("sintrom una pastilla", "2 pastillas", "sintrom 2 pastillas"),
        ("Doliprane 2 comprimés", "un demi-comprimé", "Doliprane un demi-comprimé"),
        ("dipirona 20 gotas", "1 gota", "dipirona 1 gota"),
        ("アムロジピン5mgを飲む", "2.5mg", "アムロジピン2.5mgを飲む"),
        ("薬を2錠飲む", "半錠", "薬を半錠飲む"),
        ("혈압약 한 알을 먹기", "2정", "혈압약 2정을 먹기"),
        ("3 정류장 전에 약", "1정", "3 정류장 전에 약 1정"),
        ("syrop 2 łyżki rano", "3 łyżki", "syrop 3 łyżki rano"),
        ("prednisolone 5mg tablets", amount_in("prednisolone 5mg tablets"), "prednisolone 5mg tablets"),
    ],
)
def test_a_new_amount_replaces_the_old_one_but_never_a_strength(text, amount, expected):
    assert with_amount(text, amount) == expected
