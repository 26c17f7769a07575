"""No change makes a dose ring twice. It is Tuesday 10 March 2026, 14:00, in New York."""

from dataclasses import replace
from datetime import time

import pytest

from reminderd.plans import changes
from reminderd.plans.owed import owed
from reminderd.plans.record import Fate
from tests.plans.course import (
    DAILY,
    TWICE,
    Course,
    at,
    override,
)
from tests.plans.shorthand import (
    FROM_DONE,
    days,
    doses,
    move_one,
    rings,
    skip,
)


@pytest.mark.parametrize(
    ("old", "new", "again", "following"),
    [
        (DAILY, ("11 23:00", DAILY), "11 23:00", "12 23:00"),  # The same day, however late.
        (DAILY, ("12 07:00", DAILY), None, "12 07:00"),
        (TWICE, ("11 13:00", "FREQ=DAILY;BYHOUR=1,13;BYMINUTE=0"), "11 13:00", "12 01:00"),
        (TWICE, ("11 14:00", "FREQ=DAILY;BYHOUR=2,14;BYMINUTE=0"), None, "11 14:00"),
    ],
)
def test_an_unanswered_dose_takes_the_first_new_time_only_if_that_is_near(old, new, again, following):
    course = Course("11 08:00", old).wait("11 08:05", Fate.OPEN).move(*new)
    assert (course.record.unanswered.rings_at, rings(course, 1)) == (again and at(again), following)


def test_an_unanswered_dose_does_not_take_the_time_of_one_that_was_skipped_ahead():
    course = Course("10 23:00", "FREQ=DAILY;BYHOUR=3,23;BYMINUTE=0").wait("10 23:05", Fate.OPEN)
    course.answer_ahead("11 03:00", Fate.SKIPPED).move("11 04:00", "FREQ=DAILY;BYHOUR=4,16;BYMINUTE=0")
    assert (course.record.unanswered.rings_at, rings(course, 1)) == (None, "11 16:00")


def test_a_skip_further_ahead_does_not_keep_an_unanswered_dose_from_its_new_time():
    course = Course("11 08:00").wait("11 08:05", Fate.OPEN).answer_ahead("13 08:00", Fate.SKIPPED)
    assert (course.move("11 10:00").record.unanswered.rings_at, days(course, 2)) == (at("11 10:00"), [12, 14])


def test_a_dose_that_was_skipped_when_it_rang_does_not_ring_again_that_day():
    assert rings(Course("11 08:00").wait("11 08:05", Fate.SKIPPED).move("11 10:00"), 1) == "12 10:00"


def test_a_dose_that_was_taken_a_moment_after_the_message_was_dated_counts():
    course = Course("11 08:00").wait("11 21:00")
    (entry,) = course.record.entries
    course.record = course.record.changing(replace(entry, taken_at=at("11 21:01")))
    assert rings(course.move("12 07:00"), 1) == "13 07:00"


def test_a_message_that_is_read_after_a_dose_came_does_not_bring_it_back():
    course = Course("11 08:00", doses(3)).wait("11 08:05")
    course.now = at("11 07:00")
    assert rings(course.move("11 07:30")) == "12 07:30 2, 13 07:30 3"


@pytest.mark.parametrize("new", ["10 20:00", "11 07:00", "11 21:00"])
def test_a_dose_that_was_taken_early_stays_taken_after_a_move(new):
    course = Course("11 08:00", doses(3)).answer_ahead("11 08:00", Fate.TAKEN).move(new)
    assert rings(course) == f"12 {new[3:]} 2, 13 {new[3:]} 3"


def test_a_dose_that_has_rung_early_does_not_ring_again_after_a_move():
    course = Course("11 08:00", doses(3)).answer_ahead("11 08:00", Fate.OPEN, rang_at=at("10 14:00"))
    assert rings(course.move("10 20:00")) == "12 20:00 2, 13 20:00 3"
    assert course.record.entries[0].due == at("11 08:00")


@pytest.mark.parametrize("is_single", [True, False])
def test_a_dose_taken_early_keeps_its_number_behind_a_skipped_one(is_single):
    course = Course("11 08:00", doses(4))
    course.answer_ahead("11 08:00", Fate.SKIPPED) if is_single else course.change(skip("11", "12"))
    assert rings(course.answer_ahead("12 08:00", Fate.TAKEN).move("10 20:00")) == "13 20:00 3, 14 20:00 4"


def test_a_skip_ahead_does_not_stop_a_course_from_beginning_sooner():
    course = Course("11 08:00", doses(3)).answer_ahead("11 08:00", Fate.SKIPPED)
    assert rings(course.move("10 20:00")) == "10 20:00 1, 12 20:00 3"


def test_a_moved_dose_that_was_left_behind_is_not_repeated_by_a_move_back():
    course = move_one(Course("11 08:00", doses(3)), "11 08:00", "11 10:00").move("20 08:00")
    assert rings(course.move("11 09:00")) == "12 09:00 2, 13 09:00 3"


def test_a_moved_dose_still_rings_when_its_day_has_no_dose_any_more():
    course = move_one(Course("11 08:00"), "14 08:00", "14 10:00").answer_ahead("15 08:00", Fate.SKIPPED)
    course.move("11 08:00", "FREQ=WEEKLY;BYDAY=WE,TH,FR,MO,TU;COUNT=3")
    assert [(each.serial, each.rings_at) for each in course.record.entries] == [(None, at("14 10:00"))]
    assert days(course) == [11, 12, 13]


def test_when_two_doses_become_one_the_moved_one_is_kept_and_the_skip_lapses():
    course = Course("11 08:00", TWICE).answer_ahead("12 08:00", Fate.SKIPPED)
    move_one(course, "12 20:00", "12 21:00").move("11 12:00")
    assert [(each.due, each.fate) for each in course.record.entries] == [(at("12 12:00"), Fate.WAITING)]
    assert days(course, 2) == [11, 13]


def test_a_one_off_that_is_given_a_new_time_does_not_also_ring_at_its_snooze():
    course = Course("11 08:00", None).wait("11 08:05", Fate.OPEN).snooze("11 09:00").move("12 10:00", None)
    assert (course.record.unanswered, rings(course)) == (None, "12 10:00")


def test_a_one_off_that_was_done_stays_done_when_it_becomes_a_course():
    course = Course("11 08:00", None).wait("11 08:05").move("12 10:00", doses(2))
    assert (course.record.entries[0].fate, rings(course)) == (Fate.TAKEN, "12 10:00 1, 13 10:00 2")


def test_a_repeat_counted_from_done_does_not_ask_again_for_a_dose_taken_early():
    course = Course("10 20:00", FROM_DONE).answer_ahead("10 20:00", Fate.TAKEN)
    course.change(changes.CountFromDone(at("11 02:00")))
    assert [(dose.serial, dose.at) for dose in [next(owed(course.version, course.record))]] == [
        (2, at("11 02:00"))
    ]


def test_a_repeat_counted_from_done_leaves_an_old_skip_where_it_was():
    course = Course("10 20:00", FROM_DONE).wait("10 21:00", Fate.SKIPPED)
    entries = course.record.entries
    course.change(changes.CountFromDone(at("11 01:00")))
    assert (rings(course, 2), course.record.entries) == ("11 01:00, 11 13:00", entries)


def test_an_unanswered_dose_that_had_another_time_that_day_takes_the_new_time():
    course = Course("11 08:00").change(override("11", "12", clocks=(time(11),))).wait("11 11:05", Fate.OPEN)
    assert (course.move("11 13:00").record.unanswered.rings_at, days(course, 1)) == (at("11 13:00"), [12])


def test_a_course_whose_first_dose_was_taken_early_can_go_on_later():
    course = Course("11 08:00", doses(3)).answer_ahead("11 08:00", Fate.TAKEN)
    assert rings(course.move("13 08:00")) == "13 08:00 2, 14 08:00 3"


def test_a_skipped_dose_just_after_one_was_taken_early_is_not_given_back_by_a_move():
    course = Course("10 20:00", doses(4)).change(skip("10", "11")).answer_ahead("11 20:00", Fate.TAKEN)
    assert rings(course.move("11 21:00")) == "12 21:00 3, 13 21:00 4"


@pytest.mark.parametrize("is_single", [True, False])
def test_no_dose_is_moved_in_front_of_the_next_one_if_that_was_taken_long_ago(is_single):
    course = Course("13 08:00", doses(4))
    course.answer_ahead("13 08:00", Fate.SKIPPED) if is_single else course.change(skip("13", "14"))
    course.answer_ahead("14 08:00", Fate.TAKEN).wait("11 15:00")
    assert rings(course.move("11 19:00")) == "15 19:00 3, 16 19:00 4"


def test_a_later_dose_that_was_taken_early_does_not_stop_a_course_from_beginning_sooner():
    course = Course("13 08:00", doses(4)).answer_ahead("14 08:00", Fate.TAKEN).wait("11 15:00")
    assert days(course.move("12 08:00")) == [12, 13, 15]


def test_a_dose_that_was_skipped_after_it_rang_early_stays_on_record_when_its_day_goes():
    course = Course("11 08:00").answer_ahead("14 08:00", Fate.SKIPPED, rang_at=at("10 14:00"))
    course.move("11 08:00", "FREQ=WEEKLY;BYDAY=WE")
    assert [(each.due, each.fate) for each in course.record.entries] == [(at("14 08:00"), Fate.SKIPPED)]


@pytest.mark.parametrize(("new", "expected"), [("11 07:00", [11, 12, 13]), ("20 08:00", [20, 21, 22])])
def test_a_course_that_is_moved_away_from_a_moved_dose_gains_no_dose(new, expected):
    course = move_one(Course("13 08:00", doses(4)), "16 08:00", "16 10:00").move(new)
    (moved,) = course.record.entries
    assert (days(course), moved.number, moved.rings_at) == (expected, 4, at("16 10:00"))


def test_a_course_gains_no_dose_when_one_moved_dose_takes_anothers_number():
    course = move_one(move_one(Course("13 08:00", doses(4)), "14 08:00", "14 10:00"), "16 08:00", "16 10:00")
    assert days(course.move("11 08:00")) == [11, 12]
    assert [each.rings_at for each in course.record.entries] == [at("14 10:00"), at("16 10:00")]
