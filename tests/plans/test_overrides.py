"""Skips, pauses, and other amounts or times for a while. It is Tuesday 10 March 2026, 14:00, in New York."""

from dataclasses import replace
from datetime import time, timedelta

import pytest

from reminderd.plans import changes
from reminderd.plans.record import Fate
from reminderd.plans.version import Why
from tests.plans.course import (
    TWICE,
    Course,
    at,
    override,
    plan,
)
from tests.plans.shorthand import (
    UNSKIP_ALL,
    amounts,
    days,
    doses,
    having,
    pause,
    rings,
    skip,
)


def test_a_lasting_amount_outlives_lasting_times_and_a_skip():
    course = Course("11 08:00", amount="5mg").change(override("11", None, amount="10mg"))
    course.change(override("12", None, clocks=(time(9),))).wait("12 10:00").change(skip("14", "15"))
    assert rings(course, 2) == "13 09:00 10mg, 15 09:00 10mg"


def test_lasting_times_outlive_a_later_amount_and_a_skip():
    course = Course("11 08:00").change(override("11", None, amount="5mg", clocks=(time(9),)))
    course.change(override("12", None, amount="10mg")).wait("12 10:00").change(skip("14", "15"))
    assert rings(course, 2) == "13 09:00 10mg, 15 09:00 10mg"


@pytest.mark.parametrize(
    ("usual", "now", "start", "end", "clock"),
    [
        ("10 22:00", "10 22:30", "11", "12", time(1)),  # 3 hours after the dose that was taken.
        ("10 22:00", "10 22:30", None, None, time(9, 59)),
        ("10 22:00", "10 15:00", "14", None, time(9, 59)),
        ("10 22:00", "10 15:00", "14 22:00", None, time(9, 59)),
        ("11 01:00", "10 15:00", "14", "16", time(13, 1)),  # Too near the 01:00 on the 16th.
    ],
)
def test_other_times_that_come_within_half_a_gap_of_a_dose_are_refused(usual, now, start, end, clock):
    with pytest.raises(changes.Impossible, match="too close"):
        Course(usual).wait(now).change(override(start, end, clocks=(clock,)))


@pytest.mark.parametrize(
    ("usual", "clock", "expected"),
    [
        ("11 22:00", time(10), "11 22:00, 12 10:00, 13 22:00"),
        ("11 01:00", time(13), "11 01:00, 12 13:00, 13 01:00"),
    ],
)
def test_other_times_may_come_exactly_half_a_gap_from_a_dose(usual, clock, expected):
    assert rings(Course(usual).change(override("12", "13", clocks=(clock,))), 3) == expected


def test_other_times_that_widen_the_gap_after_a_late_dose_are_allowed():
    course = Course("11 08:00").wait("11 23:00")
    course.record = course.record.changing(replace(course.record.entries[0], taken_at=course.now))
    assert rings(course.change(override("12", "13", clocks=(time(9),))), 2) == "12 09:00, 13 08:00"


def test_other_times_that_do_not_match_the_days_doses_move_none():
    course = Course("11 08:00", TWICE).change(override("11", "12", clocks=(time(9),)))
    assert rings(course, 2) == "11 08:00, 11 20:00"


def test_a_dose_that_was_put_back_is_listed_until_its_new_time():
    course = Course("11 08:00").change(override("12", "13", clocks=(time(11),))).change(skip("20", "21"))
    assert course.coming(1, after="12 10:59") == ["12 11:00"]
    assert course.coming(1, after="12 11:00") == ["13 08:00"]


def test_lasting_amounts_follow_their_dates_in_whatever_order_they_were_given():
    course = Course("11 08:00", amount="1mg").change(override("13", None, amount="3mg"))
    course.change(override("12", None, amount="2mg")).change(override(None, None, amount="9mg"))
    assert amounts(course.change(skip("20", "21")), 4) == "11 9mg, 12 2mg, 13 3mg, 14 3mg"


def test_a_lasting_amount_comes_back_after_one_for_some_days():
    course = Course("11 08:00", amount="1mg").change(override("11", None, amount="2mg"))
    course.change(override("12", "14 08:00", amount="3mg")).wait("12 09:00").change(skip("20", "21"))
    assert amounts(course, 2) == "13 3mg, 14 2mg"


def test_an_amount_that_is_changed_every_day_never_meets_the_limit():
    course = Course("11 08:00")
    for n in range(70):
        course.now += timedelta(days=1)
        course.change(replace(override(None, None, amount=f"{n}mg"), start=course.version.wall(course.now)))
    assert [each.amount for each in course.version.overrides] == ["67mg", "68mg", "69mg"]


def hourly(count, first):
    """Copies of an override, each an hour after the last."""
    hours = (timedelta(hours=n) for n in range(count))
    return tuple(replace(first, start=first.start + by, end=first.end + by) for by in hours)


def test_fifty_skips_can_lie_ahead_besides_a_pause_and_amounts():
    course = having(Course("11 08:00"), overrides=hourly(49, skip("20 00:00", "20 01:00")))
    course.change(pause(None, "12")).change(override("13", "14", amount="2mg")).change(skip("12", "13"))
    with pytest.raises(changes.Impossible, match="skips and pauses"):
        course.change(skip("14", "15"))
    course.change(override("14", "15", amount="3mg")).change(pause(None, "11"))
    assert rings(course, 3) == "11 08:00, 13 08:00 2mg, 14 08:00 3mg"
    assert days(course.wait("13").change(skip("14", "15")), 2) == [13, 15]  # One that is over makes room.


def test_sixty_amounts_can_lie_ahead_besides_the_present_one_and_skips():
    ahead = hourly(59, override("20 00:00", "20 01:00", amount="9mg"))
    course = having(Course("11 08:00"), overrides=(override("10", None, amount="1mg"), *ahead))
    course.change(skip("12", "13")).change(override("13", "14", amount="2mg"))
    with pytest.raises(changes.Impossible, match="changes of amount"):
        course.change(override("14", "15", amount="3mg"))
    course.change(override("13", "14", amount="4mg")).change(skip("14", "15"))
    assert amounts(course, 3) == "11 1mg, 13 4mg, 15 1mg"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pause(None, "15"), pause(None, "12"), [12, 13, 14]),  # The new pause replaces the old one.
        (pause(None, "13"), pause("14", "15"), [13, 15, 16]),
        (pause("14", "15"), pause(None, "13"), [13, 15, 16]),
        (pause(None, "13"), override(None, "13", amount="2mg"), [13, 14, 15]),
        (pause(None, "13"), skip(None, "12"), [13, 14, 15]),
    ],
)
def test_a_pause_gives_way_only_to_another_that_begins_at_once(first, second, expected):
    assert days(Course("11 08:00").change(first).change(second), 3) == expected


def test_an_amount_is_still_there_when_a_skip_of_the_same_days_is_taken_back():
    course = Course("11 08:00").change(override("11", "12", amount="2mg")).change(skip("11", "12"))
    assert rings(course.change(UNSKIP_ALL), 2) == "11 08:00 2mg, 12 08:00"


@pytest.mark.parametrize(
    ("amount", "expected"),
    [("7mg", "11 7mg, 12 3mg"), ("1mg", "11 2mg, 12 3mg"), (None, "11 2mg, 12 3mg")],
)
def test_a_new_amount_in_the_text_replaces_the_present_one_but_not_one_to_come(amount, expected):
    course = Course("11 08:00", amount="1mg").change(override("10 14:00", None, amount="2mg"))
    course.change(override("12", None, amount="3mg"))
    assert amounts(course.change(changes.UsualAmount(amount)), 2) == expected


def test_a_new_amount_in_the_text_ends_no_pause():
    course = Course("11 08:00", amount="1mg").change(pause(None, "13"))
    assert rings(course.change(changes.UsualAmount("2mg")), 1) == "13 08:00 2mg"


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("11", "12", [11, 15, 16]),
        ("11", "13", [11, 12, 15]),
        ("14", "20", [11, 14, 15]),
        ("17", "20", [11, 15, 16]),
        ("10", "11", [11, 15, 16]),
    ],
)
def test_only_the_days_that_are_named_are_taken_back_from_a_skip(start, end, expected):
    course = Course("11 08:00").change(skip("12", "15"))
    assert days(course.change(changes.TakeBackSkips(at(start), at(end))), 3) == expected


def test_a_skip_that_is_taken_back_whole_leaves_nothing_behind():
    course = Course("11 08:00").change(skip("12", "15")).change(changes.TakeBackSkips(at("12"), at("15")))
    assert course.version.overrides == ()


@pytest.mark.parametrize(
    ("silence", "ends_pauses", "expected"),
    [
        (pause("11", "14"), False, [14, 15]),
        (pause("11", "14"), True, [12, 14]),
        (pause("11", None), True, [12]),
        (pause(None, "14"), True, [14, 15]),
    ],
)
def test_taking_back_a_day_lifts_a_pause_only_if_asked_and_if_it_has_a_date(silence, ends_pauses, expected):
    course = Course("11 08:00").change(silence)
    assert days(course.change(changes.TakeBackSkips(at("12"), at("13"), ends_pauses)), 2) == expected


def test_taking_back_skips_and_pauses_leaves_the_amounts():
    course = Course("11 08:00").change(override("11", "12", amount="2mg"))
    assert rings(course.change(changes.TakeBackSkips(at("11"), at("12"), True)), 1) == "11 08:00 2mg"


def test_taking_back_skips_returns_only_skipped_doses_to_come_in_that_stretch():
    course = Course("11 08:00").answer_ahead("12 08:00", Fate.TAKEN)
    for day in ("11", "13", "14"):
        course.answer_ahead(f"{day} 08:00", Fate.SKIPPED)
    course.wait("11 09:00").change(changes.TakeBackSkips(at("11"), at("13 08:00")))
    assert (days(course, 1), len(course.record.entries)) == ([15], 4)
    assert days(course.change(changes.TakeBackSkips(at("13 08:00"), at("14"))), 2) == [13, 15]


@pytest.mark.parametrize(("silence", "now"), [(skip("11", "13"), "11"), (pause(None, "12"), "12")])
def test_resuming_is_refused_when_no_pause_is_left(silence, now):
    with pytest.raises(changes.Impossible, match="not paused"):
        Course("11 08:00").change(silence).wait(now).change(changes.EndPause())


def test_resuming_as_a_pause_begins_leaves_a_later_pause():
    course = Course("11 08:00").change(pause("11", "12")).change(pause("13", "14")).wait("11")
    assert days(course.change(changes.EndPause()), 3) == [11, 12, 14]


def test_a_reminder_is_paused_until_the_moment_that_its_pause_ends():
    plain, paused = Course("11 08:00").version, Course("11 08:00").change(pause(None, "12")).version
    assert [paused.is_paused(at("11 23:59")), paused.is_paused(at("12")), plain.is_paused(at("11"))] == [
        True,
        False,
        False,
    ]


def test_a_pause_does_not_use_up_a_one_off():
    assert rings(Course("11 08:00", None).change(pause(None, "12"))) == "11 08:00"


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (override("12", None, amount="2mg"), Why.AMOUNT),
        (skip("12", "13"), Why.SKIP),
        (override("12", None, clocks=(time(9),)), Why.TIMES),
        (changes.NewTimes(plan("11 09:00"), True), Why.TIMES),
        (changes.NewTimes(plan("11 08:00", doses(3)), True), Why.END),
    ],
)
def test_the_history_names_what_changed(change, why):
    assert Course("11 08:00").change(change).version.why is why
