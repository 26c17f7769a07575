"""Ending a course, and making up for skipped doses. It is Tuesday 10 March 2026, 14:00, in New York."""

from dataclasses import replace

import pytest

from reminderd.plans import changes
from reminderd.plans.owed import count_short
from reminderd.plans.record import Fate
from reminderd.when.errors import TimeError
from reminderd.when.plan import GivenStage
from tests.plans.course import (
    DAILY,
    NEW_YORK,
    TAPER,
    TOKYO,
    Course,
    at,
    plan,
)
from tests.plans.shorthand import (
    ADD_UNUSED,
    BREAK,
    EIGHT_HOURLY,
    ON_AND_OFF,
    UNSKIP_ALL,
    amounts,
    days,
    doses,
    end_after,
    end_on,
    having,
    move_one,
    pause,
    rings,
    skip,
    until,
)


def made_up():
    """Six doses from the 11th. The 12th is skipped, so one is added on the 17th."""
    return Course("11 08:00", doses(6)).change(skip("12", "13")).change(ADD_UNUSED)


@pytest.mark.parametrize(
    ("new_end", "expected"),
    [
        (end_on(17), [11, 13, 14, 15, 16, 17]),
        (end_on(18), [11, 13, 14, 15, 16, 17, 18]),
        (end_after(6), [11, 13, 14, 15, 16, 17]),
        (changes.NewTimes(plan("11 09:00", until(17)), True), [11, 13, 14, 15, 16, 17]),
    ],
)
def test_a_skipped_dose_is_made_up_only_once_though_the_course_gets_a_new_end(new_end, expected):
    course = made_up().change(new_end)
    with pytest.raises(changes.Impossible, match="left to add"):
        course.change(ADD_UNUSED)
    assert days(course) == expected


def test_an_added_dose_that_an_earlier_end_cut_off_can_be_added_again():
    assert days(made_up().change(end_on(16)).change(ADD_UNUSED)) == [11, 13, 14, 15, 16, 17]


def test_a_last_day_that_was_set_stays_when_a_skip_that_was_made_up_is_taken_back():
    course = made_up().change(end_on(18)).change(UNSKIP_ALL)
    assert days(course) == [11, 12, 13, 14, 15, 16, 17, 18]
    assert days(course.change(skip("13", "14")).change(ADD_UNUSED)) == [11, 12, 14, 15, 16, 17, 18, 19]


def test_a_new_course_makes_up_for_its_own_skips_alone():
    course = made_up().wait("20 12:00").move("21 08:00", doses(3)).change(skip("22", "23"))
    assert days(course.change(ADD_UNUSED)) == [21, 23, 24]


def test_a_skip_of_the_last_courses_last_dose_is_not_made_up_in_the_next():
    course = Course("11 08:00", doses(1)).wait("11 09:00", Fate.SKIPPED).move("13 08:00", doses(2))
    assert (rings(course), count_short(course.version, course.record)) == ("13 08:00 1, 14 08:00 2", 0)


def test_a_repeat_with_no_end_has_nothing_to_make_up():
    with pytest.raises(changes.Impossible, match="left to add"):
        Course("11 08:00").change(skip("12", "13")).change(ADD_UNUSED)


def test_an_added_dose_that_falls_on_a_skipped_day_is_made_up_too():
    assert days(Course("11 08:00", doses(3)).change(skip("13", "16")).change(ADD_UNUSED)) == [11, 12, 16]


@pytest.mark.parametrize(
    ("skipped", "now", "expected"),
    [
        (("11", "12"), "10 15:00", "12 40mg, 13 40mg, 14 20mg, 15 20mg"),
        (("13", "14"), "10 15:00", "11 40mg, 12 40mg, 14 20mg, 15 20mg"),
        (("12", "13"), "12 09:00", "13 40mg, 14 20mg, 15 20mg"),
        (("12", "13"), "13 09:00", "14 20mg, 15 20mg"),  # A taper never goes back a stage.
        (("12", "13"), "20 09:00", "21 20mg"),
        (("13", "15"), "20 09:00", "21 20mg, 22 20mg"),
    ],
)
def test_a_dose_is_added_to_its_own_stage_unless_the_next_has_begun(skipped, now, expected):
    course = Course("11 08:00", stages=TAPER).change(skip(*skipped)).wait(now)
    assert amounts(course.change(ADD_UNUSED)) == expected


@pytest.mark.parametrize(
    ("skipped", "expected"),
    [(("12", "13"), "13 3mg, 14 2mg, 15 2mg, 16 1mg"), (("14", "15"), "12 3mg, 13 2mg, 15 2mg, 16 1mg")],
)
def test_a_taper_that_was_moved_gets_its_dose_in_the_right_stage(skipped, expected):
    stages = [
        GivenStage(days=2, amount="3mg"),
        GivenStage(days=2, amount="2mg"),
        GivenStage(days=1, amount="1mg"),
    ]
    course = Course("11 08:00", stages=stages).wait("11 09:00").move("12 09:00").change(skip(*skipped))
    assert amounts(course.change(ADD_UNUSED)) == expected


def test_a_single_skip_in_a_later_stage_lengthens_that_stage():
    course = Course("11 08:00", stages=TAPER).answer_ahead("14 08:00", Fate.SKIPPED)
    assert amounts(course.change(ADD_UNUSED)) == "11 40mg, 12 40mg, 13 20mg, 15 20mg"


def test_a_stage_whose_break_has_begun_gets_no_added_dose():
    course = Course("11 08:00", stages=[TAPER[0], BREAK, TAPER[1]]).change(skip("12", "13")).wait("13 09:00")
    assert amounts(course.change(ADD_UNUSED)) == "16 20mg, 17 20mg, 18 20mg"


def test_making_up_keeps_the_shape_of_a_cycle():
    course = Course("11 08:00", doses(4), stages=ON_AND_OFF, cycles=True).change(skip("12", "13"))
    assert days(course.change(ADD_UNUSED)) == [11, 16, 17, 21]


def test_a_dose_added_to_a_course_that_is_over_goes_if_the_skip_is_taken_back():
    course = Course("11 08:00", stages=TAPER).wait("13 09:00").wait("14 09:00", Fate.SKIPPED)
    assert rings(course.change(ADD_UNUSED)) == "15 08:00 5 20mg"
    course.record = course.record.changing(replace(course.record.entries[-1], fate=Fate.OPEN))
    assert (rings(course.change(UNSKIP_ALL)), course.version.total) == ("", 4)


def test_an_added_dose_that_has_come_is_not_taken_back():
    course = Course("11 08:00", doses(1)).wait("11 09:00", Fate.SKIPPED).change(ADD_UNUSED).wait("12 09:00")
    course.record = course.record.changing(replace(course.record.entries[0], fate=Fate.OPEN))
    assert course.change(UNSKIP_ALL).version.total == 2


def test_taking_back_one_of_two_skips_takes_back_one_added_dose():
    course = Course("11 08:00", doses(4)).change(skip("12", "14")).change(ADD_UNUSED)
    assert days(course.change(changes.TakeBackSkips(at("12"), at("13")))) == [11, 12, 14, 15]


def test_a_later_pause_adds_no_dose_unasked():
    assert days(made_up().change(pause("14", "15"))) == [11, 13, 15, 16, 17]


@pytest.mark.parametrize(
    ("rule", "follows_user", "expected"),
    [(DAILY, False, "12 08:00"), (EIGHT_HOURLY, True, "11 16:00")],
)
def test_a_dose_added_to_a_course_that_does_not_travel_keeps_its_old_clock(rule, follows_user, expected):
    course = having(Course("11 08:00", doses(1, rule)), follows_user=follows_user)
    course.wait("11 08:00", Fate.SKIPPED).change(changes.AddUnusedDoses(TOKYO))
    assert (rings(course), course.version.plan.zone) == (f"{expected} 2", NEW_YORK)


# So many more rings


@pytest.mark.parametrize(
    ("due", "to", "now", "count", "expected"),
    [
        ("11 08:00", "11 10:00", "10 15:00", 1, []),
        ("11 08:00", "11 10:00", "10 15:00", 3, [12, 13]),
        ("11 08:00", "11 10:00", "11 09:00", 1, []),
        ("12 08:00", "12 10:00", "11 09:00", 1, []),
        ("13 08:00", "13 10:00", "12 09:00", 1, []),
        ("13 08:00", "13 10:00", "13 09:00", 1, []),
    ],
)
def test_a_dose_that_was_moved_is_one_of_the_rings_that_are_left(due, to, now, count, expected):
    course = move_one(Course("11 08:00", doses(3)), due, to).wait(now).change(end_after(count))
    assert (days(course), [e.rings_at for e in course.record.entries if e.rings_at]) == (expected, [at(to)])


def test_a_moved_dose_that_the_plan_has_left_behind_can_be_the_last_ring():
    course = move_one(Course("11 08:00", doses(3)), "11 08:00", "11 10:00").move("20 08:00")
    assert (days(course.change(end_after(1))), course.version.total) == ([], 1)


def test_fewer_rings_than_there_are_moved_doses_are_refused():
    course = move_one(move_one(Course("11 08:00"), "11 08:00", "11 10:00"), "12 08:00", "12 10:00")
    with pytest.raises(TimeError):
        course.change(end_after(1))


def test_a_snoozed_dose_is_not_one_of_the_rings_that_are_left():
    course = Course("11 08:00").wait("11 08:05", Fate.OPEN).snooze("11 09:00")
    assert days(course.change(end_after(2))) == [12, 13]


def test_a_dose_that_was_skipped_ahead_is_not_one_of_the_rings_that_are_left():
    assert days(Course("11 08:00").answer_ahead("12 08:00", Fate.SKIPPED).change(end_after(2))) == [11, 13]


def test_more_rings_for_a_course_that_is_over_begin_at_its_next_time():
    course = Course("11 08:00", stages=TAPER).wait("20 09:00")
    assert rings(course.change(end_after(2))) == "21 08:00 5 20mg, 22 08:00 6 20mg"


@pytest.mark.parametrize(("end", "expected"), [(None, [11, 12]), ("13", [13, 14])])
def test_the_rings_that_are_left_come_after_a_pause(end, expected):
    course = Course("11 08:00").change(pause(None, end)).change(end_after(2))
    assert days(course if end else course.change(changes.EndPause())) == expected


def test_a_taper_that_was_cut_to_its_moved_dose_goes_on_from_the_next():
    course = move_one(Course("11 08:00", stages=TAPER), "11 08:00", "11 10:00").move("20 08:00")
    assert amounts(course.change(end_after(1)).change(end_after(3))) == "21 40mg, 22 20mg"


def test_a_skip_from_before_a_repeat_had_an_end_is_not_made_up():
    course = Course("11 08:00").wait("11 09:00", Fate.SKIPPED).change(end_on(13))
    assert count_short(course.version, course.record) == 0


def test_a_dose_that_is_skipped_alone_and_begins_a_skipped_stretch_is_made_up_once():
    course = (
        Course("11 08:00", doses(3)).answer_ahead("12 08:00", Fate.SKIPPED).change(skip("12 08:00", "13"))
    )
    assert days(course.change(ADD_UNUSED)) == [11, 13, 14]


def test_a_moved_dose_takes_the_amount_of_the_stage_that_now_reaches_it():
    course = move_one(Course("11 08:00", stages=TAPER), "13 08:00", "13 10:00").change(skip("11", "12"))
    assert amounts(course.change(ADD_UNUSED)) == "12 40mg, 14 20mg, 15 20mg"
    assert course.record.entries[0].amount == "40mg"
