"""No change loses a dose, its number or its amount. It is Tuesday 10 March 2026, 14:00, in New York."""

from dataclasses import replace

import pytest

from reminderd.plans import changes
from reminderd.plans.owed import arrived, count_left, count_short, last_owed
from reminderd.when.plan import GivenStage
from tests.plans.course import (
    DAILY,
    TAPER,
    TWICE,
    Course,
    at,
    override,
    plan,
)
from tests.plans.shorthand import (
    BREAK,
    FROM_DONE,
    ON_AND_OFF,
    THRICE,
    TWICE_THEN_ONCE,
    amounts,
    days,
    doses,
    rings,
    skip,
    until,
)


@pytest.mark.parametrize("rule", [doses(3), until(13)])
@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("12 09:00", "12 09:00 2, 13 09:00 3"),
        ("15 09:00", "15 09:00 2, 16 09:00 3"),
        ("11 21:00", "11 21:00 2, 12 21:00 3"),
    ],
)
def test_a_moved_course_has_as_many_doses_left_and_its_end_moves(rule, new, expected):
    assert rings(Course("11 08:00", rule).wait("11 09:00").move(new)) == expected


def test_a_last_day_is_still_a_last_day_after_a_move_that_fits_it():
    assert Course("11 08:00", until(13)).move("11 09:00").version.plan.rule == until(13)


def test_a_repeat_counted_from_done_keeps_its_last_day_when_it_is_moved():
    course = Course("11 08:00", until(12, FROM_DONE)).move("11 09:00", FROM_DONE)
    assert rings(course) == "11 09:00, 11 21:00, 12 09:00, 12 21:00"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (doses(3), TWICE, [11, 11, 12, 12, 13, 13]),
        (doses(6, TWICE), DAILY, [11, 12, 13]),
        (doses(4, TWICE), THRICE, [11, 11, 11, 12, 12, 12]),
        (doses(3), FROM_DONE.replace("12", "24"), [11, 12, 13]),
    ],
)
def test_with_more_or_fewer_doses_in_a_day_the_last_day_stays(old, new, expected):
    assert days(Course("11 08:00", old).move("11 08:00", new)) == expected


def test_another_weekday_is_no_change_of_rate():
    course = Course("11 08:00", doses(2, "FREQ=WEEKLY;BYDAY=WE")).move("13 08:00", "FREQ=WEEKLY;BYDAY=FR")
    assert days(course) == [13, 20]


OPEN_ENDED = [TAPER[0], GivenStage(amount="20mg")]


@pytest.mark.parametrize(
    ("stages", "now", "start", "expected"),
    [
        (TAPER, "10 15:00", "11 08:00", "11 40mg, 11 40mg, 12 40mg, 12 40mg, 13 20mg"),
        (TAPER, "11 09:00", "11 20:00", "11 40mg, 12 40mg, 12 40mg, 13 20mg, 13 20mg"),
        (TAPER, "12 09:00", "13 08:00", "13 20mg, 13 20mg, 14 20mg, 14 20mg"),
        (TAPER, "13 09:00", "13 20:00", "13 20mg, 14 20mg, 14 20mg"),
        (OPEN_ENDED, "12 09:00", "12 20:00", "12 40mg, 13 20mg, 13 20mg, 14 20mg, 14 20mg"),
        (OPEN_ENDED, "13 09:00", "13 20:00", "13 20mg, 14 20mg, 14 20mg, 15 20mg, 15 20mg"),
    ],
)
def test_a_taper_that_goes_to_twice_a_day_keeps_each_days_amount(stages, now, start, expected):
    assert amounts(Course("11 08:00", stages=stages).wait(now).move(start, TWICE), 5) == expected


def test_a_move_changes_the_times_of_the_present_stage_and_not_of_a_later_one():
    course = Course("11 08:00", TWICE, TWICE_THEN_ONCE).wait("11 21:00")
    course.move("12 09:00", "FREQ=DAILY;BYHOUR=9,21;BYMINUTE=0")
    assert rings(course) == "12 09:00 3 2mg, 12 21:00 4 2mg, 13 08:00 5 1mg, 14 08:00 6 1mg"


def test_a_stage_with_its_own_times_can_be_moved_as_it_begins():
    course = Course("11 08:00", TWICE, TWICE_THEN_ONCE).wait("12 21:00").move("13 09:30")
    assert rings(course) == "13 09:30 5 1mg, 14 09:30 6 1mg"


def test_a_course_that_is_over_cannot_be_moved():
    with pytest.raises(changes.Impossible, match="no times left"):
        Course("11 08:00", doses(2)).wait("12 09:00").move("13 09:00")


@pytest.mark.parametrize("rule", [DAILY, doses(4)])
def test_a_move_that_says_the_length_again_adds_no_dose(rule):
    course = Course("11 08:00", doses(4)).wait("11 09:00").move("12 09:00").wait("12 10:00")
    assert rings(course.move("13 10:00", rule)) == "13 10:00 3, 14 10:00 4"


def test_a_move_that_says_the_stages_again_does_not_begin_them_anew():
    course = Course("11 08:00", stages=TAPER).wait("12 09:00").move("13 09:00", stages=TAPER)
    assert rings(course) == "13 09:00 3 20mg, 14 09:00 4 20mg"


@pytest.mark.parametrize("rule", [doses(2), until(13)])
def test_a_course_that_gets_a_new_end_goes_on_with_its_numbers(rule):
    course = Course("11 08:00", doses(5)).wait("11 09:00").move("12 09:00", rule)
    assert (rings(course), course.version.total) == ("12 09:00 2, 13 09:00 3", 3)


def test_new_stages_begin_with_their_first_and_overrule_an_earlier_amount():
    course = Course("11 08:00", stages=TAPER).change(override("11", None, amount="5mg")).wait("11 09:00")
    course.move("12 08:00", stages=[GivenStage(days=1, amount="30mg"), GivenStage(days=1)])
    assert rings(course) == "12 08:00 2 30mg, 13 08:00 3"


def test_a_new_cycle_is_numbered_from_one():
    course = Course("11 08:00").wait("11 09:00").move("12 08:00", stages=ON_AND_OFF, cycles=True)
    assert rings(course, 3) == "12 08:00 1, 13 08:00 2, 17 08:00 1"


@pytest.mark.parametrize(
    ("begun", "expected"),
    [(1, "12 09:00 2, 13 09:00 3, 17 09:00 1"), (2, "12 09:00 3, 16 09:00 1, 17 09:00 2")],
)
def test_a_cycle_can_be_put_at_another_of_its_days(begun, expected):
    stages = [GivenStage(days=3), BREAK]
    course = Course("11 08:00", stages=stages, cycles=True).wait("11 09:00")
    wanted = replace(plan("12 09:00", stages=stages, cycles=True), begun=begun)
    assert rings(course.change(changes.NewTimes(wanted, True)), 3) == expected


def test_a_cycle_that_is_joined_part_way_keeps_its_days_when_todays_dose_was_taken():
    wanted = replace(plan("11 10:00", stages=[GivenStage(days=3), BREAK], cycles=True), begun=1)
    course = Course("11 08:00").wait("11 09:00").change(changes.NewTimes(wanted, True))
    assert rings(course, 2) == "12 10:00 3, 16 10:00 1"


def test_a_chosen_start_keeps_the_doses_though_it_is_near_the_last():
    course = Course("11 08:00", doses(3)).wait("11 09:00").move("11 13:00")
    assert rings(course.change(changes.ChosenStart(at("11 13:00")))) == "11 13:00 2, 12 13:00 3"


@pytest.mark.parametrize(("now", "last", "left"), [("11 09:00", "12 08:00", 1), ("12 08:00", None, 0)])
def test_a_course_knows_its_last_ring_and_how_many_are_left(now, last, left):
    course = Course("11 08:00", doses(3)).change(skip("13", "14")).wait(now)
    assert last_owed(course.version, course.record) == (last and at(last))
    assert count_left(course.version, course.record) == left


def test_a_repeat_with_no_end_has_no_last_ring():
    course = Course("11 08:00")
    assert last_owed(course.version, course.record) is None


def test_a_hundred_doses_that_came_during_downtime_are_all_recorded():
    course = Course("10 15:00", "FREQ=MINUTELY")
    came, left_out, _ = arrived(course.version, course.record, at("10 16:39"))
    assert (len(came), came[0].at, left_out) == (100, at("10 15:00"), 0)


def test_two_other_weekdays_are_no_change_of_rate():
    course = Course("11 08:00", doses(2, "FREQ=WEEKLY;BYDAY=WE,TH"))
    assert days(course.move("13 08:00", "FREQ=WEEKLY;BYDAY=MO,FR")) == [13, 16]


@pytest.mark.parametrize("begun", [0, 1])
def test_a_move_that_says_the_cycle_again_keeps_its_day_and_its_end(begun):
    stages = [GivenStage(days=3), BREAK]
    course = Course("11 08:00", doses(4), stages, cycles=True).wait("11 09:00")
    wanted = replace(plan("12 09:00", stages=stages, cycles=True), begun=begun)
    assert days(course.change(changes.NewTimes(wanted, True))) == [12, 13, 17]


def test_a_one_off_that_has_rung_can_become_a_repeat():
    assert days(Course("11 08:00", None).wait("11 09:00").move("11 10:00"), 2) == [11, 12]


def test_a_course_can_become_a_one_off():
    assert rings(Course("11 08:00", doses(3)).wait("11 09:00").move("11 10:00", None)) == "11 10:00"


@pytest.mark.parametrize("old", [None, DAILY])
def test_a_course_that_is_joined_part_way_has_its_own_numbers(old):
    wanted = replace(plan("12 08:00", stages=TAPER).ending(count=3), begun=1)
    course = Course("11 08:00", old).wait("11 09:00").change(changes.NewTimes(wanted, True))
    assert (rings(course, 2), course.version.total) == ("12 08:00 2 40mg, 13 08:00 3 20mg", 4)


def test_a_cycle_with_no_break_is_not_numbered():
    assert rings(Course("11 08:00", stages=TAPER, cycles=True), 1) == "11 08:00 40mg"


def test_saying_an_open_ended_taper_again_does_not_go_back_to_its_first_amount():
    course = Course("11 08:00", doses(4), OPEN_ENDED).wait("12 09:00")
    assert amounts(course.move("13 09:00", stages=OPEN_ENDED)) == "13 20mg, 14 20mg"


def test_a_course_that_is_over_has_no_dose_left_though_a_skip_lies_after_it():
    course = Course("11 08:00", doses(2)).change(skip("20", "21")).wait("13 09:00")
    assert (count_left(course.version, course.record), count_short(course.version, course.record)) == (0, 0)
