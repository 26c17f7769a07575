"""Undo, and editing the message that set a plan. It is Tuesday 10 March 2026, 14:00, in New York."""

from dataclasses import replace

import pytest

from reminderd.plans import changes
from reminderd.plans.record import Fate
from reminderd.plans.replan import can_be_erased
from reminderd.when.plan import GivenStage
from tests.plans.course import (
    DAILY,
    LOS_ANGELES,
    TAPER,
    TWICE,
    Course,
    at,
    plan,
)
from tests.plans.shorthand import (
    BREAK,
    EIGHT_HOURLY,
    ON_AND_OFF,
    THRICE,
    TWICE_THEN_ONCE,
    amounts,
    days,
    doses,
    edit,
    end_on,
    rings,
)


def undo_after(course, change, now, fate=Fate.TAKEN):
    earlier = course.version
    return course.change(change).wait(now, fate).change(changes.BackTo(earlier))


def moving(*arguments):
    return changes.NewTimes(plan(*arguments), True)


@pytest.mark.parametrize(
    ("new", "now", "fate", "expected"),
    [
        ("11 12:00", "11 09:00", Fate.TAKEN, "11 08:00 1, 12 08:00 2, 13 08:00 3"),  # 08:00 rings at once.
        ("11 12:00", "11 13:00", Fate.TAKEN, "12 08:00 2, 13 08:00 3"),
        ("11 22:00", "11 23:00", Fate.TAKEN, "13 08:00 2, 14 08:00 3"),
        ("11 06:00", "11 07:00", Fate.OPEN, "12 08:00 2, 13 08:00 3"),
        ("11 12:00", "12 09:00", Fate.TAKEN, "13 08:00 2, 14 08:00 3"),
        ("20 08:00", "11 07:00", Fate.TAKEN, "11 08:00 1, 12 08:00 2, 13 08:00 3"),
    ],
)
def test_undoing_a_move_neither_repeats_a_dose_nor_drops_one(new, now, fate, expected):
    course = undo_after(Course("11 08:00", doses(3)), moving(new), now, fate)
    assert rings(course) == expected
    assert not any(entry.rings_at for entry in course.record.entries)


def test_undo_gives_a_snoozed_dose_its_old_time():
    course = Course("11 08:00")
    earlier = course.version
    course.move("11 06:00").wait("11 06:05", Fate.OPEN).snooze("11 07:00").change(changes.BackTo(earlier))
    assert (course.record.unanswered.rings_at, rings(course, 1)) == (at("11 08:00"), "12 08:00")


@pytest.mark.parametrize(
    ("stages", "change"),
    [
        (TAPER, end_on(12)),
        ([TAPER[0], BREAK, TAPER[1]], end_on(12)),
        (TAPER, moving("11 08:00", DAILY, TAPER[::-1])),
    ],
)
def test_undoing_a_change_that_moved_no_dose_brings_back_the_very_same_plan(stages, change):
    course = Course("11 08:00", stages=stages)
    earlier = course.version
    assert undo_after(course, change, "11 09:00").version == earlier


def test_undoing_a_flight_rings_the_time_that_the_way_back_jumps_over():
    course = undo_after(Course("11 08:00", doses(4)), changes.NewZone(LOS_ANGELES), "12 09:00")
    assert rings(course) == "12 08:00 2, 13 08:00 3, 14 08:00 4"


def test_doses_taken_at_another_rate_count_for_their_days_after_an_undo():
    course = undo_after(Course("11 08:00", doses(9, THRICE)), moving("11 08:00", TWICE), "12 21:00")
    assert days(course) == [13, 13, 13]


def test_undoing_a_second_move_keeps_the_count():
    course = Course("11 08:00", doses(5)).wait("11 09:00").move("12 09:00").wait("12 10:00")
    assert rings(undo_after(course, moving("13 10:00"), "13 11:00")) == "14 09:00 4, 15 09:00 5"


def test_undoing_new_stages_brings_back_the_old_break():
    course = Course("11 08:00", stages=ON_AND_OFF, cycles=True)
    assert days(undo_after(course, moving("11 08:00", DAILY, TAPER), "11 09:00"), 3) == [12, 16, 17]


@pytest.mark.parametrize("start", ["11 08:00", "11 09:00"])
def test_undoing_a_new_cycle_ends_its_break(start):
    course = Course("11 08:00")
    earlier = course.version
    course.move(start, stages=ON_AND_OFF, cycles=True).wait("13 10:00").change(changes.BackTo(earlier))
    assert rings(course, 2) == "14 08:00, 15 08:00"


@pytest.mark.parametrize(
    ("new", "now", "expected"),
    [
        ("11 08:00", "11 09:00", "12 08:00"),
        ("13 08:00", "11 09:00", "12 08:00"),
        ("11 08:00", "12 09:00", ""),
    ],
)
def test_undo_brings_back_a_one_off_unless_it_has_rung_and_its_old_time_is_past(new, now, expected):
    assert rings(undo_after(Course("12 08:00", None), moving(new, None), now)) == expected


@pytest.mark.parametrize(
    ("rule", "change", "now", "expected"),
    [
        (DAILY, moving("11 12:00"), "11 08:01", True),
        (DAILY, moving("11 12:00"), "11 08:02", False),
        (DAILY, end_on(20), "11 07:00", True),
        (DAILY, end_on(20), "11 09:00", False),
        (None, moving("11 12:00", None), "11 09:00", True),
    ],
)
def test_a_change_is_simply_erased_only_while_no_time_has_passed_under_either_plan(
    rule, change, now, expected
):
    course = Course("11 08:00", rule)
    earlier = course.version
    course.change(change).wait(now)
    assert can_be_erased(course.version, course.record, earlier, at("10 14:00"), course.now) is expected


def test_a_new_end_for_a_course_under_way_can_be_erased_until_a_dose_is_answered():
    course = Course("11 08:00").wait("11 09:00")
    earlier = course.version
    assert can_be_erased(
        course.change(end_on(20)).version, course.record, earlier, at("11 09:00"), course.now
    )
    course.wait("11 10:00").answer_ahead("12 08:00", Fate.TAKEN)
    assert not can_be_erased(course.version, course.record, earlier, at("11 09:00"), course.now)


@pytest.mark.parametrize("change", [moving("20 08:00"), changes.NewZone(LOS_ANGELES)])
def test_undo_does_not_ring_a_missed_dose_again(change):
    course = Course("11 08:00", doses(3)).wait("11 09:00", Fate.MISSED)
    assert rings(undo_after(course, change, "11 10:00")) == "12 08:00 2, 13 08:00 3"


def test_undo_does_not_bring_back_a_one_off_that_was_done_early():
    course = Course("12 08:00", None).answer_ahead("12 08:00", Fate.TAKEN)
    assert rings(undo_after(course, moving("13 08:00", None), "11 09:00")) == ""


# Edits


def test_an_edit_to_three_a_day_counts_the_days_that_are_done():
    course = Course("11 08:00", doses(6, TWICE)).wait("12 21:00")
    assert days(edit(course, "11 08:00", doses(9, THRICE))) == [13, 13, 13]


def test_an_edit_of_the_stages_goes_on_from_the_dose_that_was_reached():
    course = Course("11 08:00", stages=TAPER).wait("12 09:00")
    edit(course, "11 08:00", stages=[GivenStage(days=3, amount="30mg"), GivenStage(days=1, amount="10mg")])
    assert rings(course) == "13 08:00 3 30mg, 14 08:00 4 10mg"


def test_an_edit_to_fewer_doses_than_have_come_ends_the_course():
    course = Course("11 08:00", doses(5)).wait("13 09:00")
    assert (rings(edit(course, "11 08:00", doses(2))), course.version.total) == ("", 3)


@pytest.mark.parametrize(
    ("rule", "start", "expected"),
    [
        (EIGHT_HOURLY, "11 17:00", "11 16:00, 12 00:00"),
        ("FREQ=DAILY;INTERVAL=3", "12 09:00", "14 09:00, 17 09:00"),
        ("FREQ=DAILY;INTERVAL=3", "20 09:00", "20 09:00, 23 09:00"),
        ("FREQ=DAILY;X-FROM=DONE", "11 21:00", "12 21:00, 13 21:00"),
        (DAILY, "11 21:00", "11 21:00, 12 21:00"),
    ],
)
def test_an_edit_keeps_the_rhythm_of_a_repeat_at_intervals(rule, start, expected):
    assert rings(edit(Course("11 08:00", rule).wait("11 09:00"), start, rule), 2) == expected


def test_an_edit_to_another_interval_begins_when_it_says():
    course = Course("11 08:00", EIGHT_HOURLY).wait("11 09:00")
    assert rings(edit(course, "11 15:00", "FREQ=HOURLY;INTERVAL=6"), 2) == "11 15:00, 11 21:00"


def test_an_edit_can_lengthen_a_course_that_is_over():
    course = Course("11 08:00", doses(2)).wait("12 09:00")
    assert rings(edit(course, "11 08:00", doses(3))) == "13 08:00 3"


def test_an_edit_can_put_a_cycle_at_a_later_day():
    stages = [GivenStage(days=3), BREAK]
    course = Course("11 08:00", stages=stages, cycles=True)
    course.change(changes.Edited(replace(course.version, plan=replace(course.version.plan, begun=2))))
    assert rings(course, 2) == "11 08:00 3, 15 08:00 1"


def test_an_edited_amount_reaches_a_snoozed_dose():
    course = Course("11 08:00", amount="5mg").wait("11 08:05", Fate.OPEN).snooze("11 09:00")
    assert edit(course, "11 08:00", amount="7mg").record.unanswered.amount == "7mg"


def test_an_edit_in_a_later_stage_goes_on_at_that_stages_times():
    course = Course("11 08:00", TWICE, TWICE_THEN_ONCE).wait("12 21:00")
    stages = [TWICE_THEN_ONCE[0], GivenStage(days=2, amount="1mg", rule="FREQ=DAILY;BYHOUR=9")]
    assert rings(edit(course, "11 08:00", TWICE, stages)) == "13 09:00 5 1mg, 14 09:00 6 1mg"


@pytest.mark.parametrize(("now", "expected"), [("11 21:00", [12, 12, 12, 13, 14]), ("13 09:00", [14])])
def test_an_edit_of_one_stages_rate_counts_each_stages_doses_at_its_own(now, expected):
    course = Course("11 08:00", TWICE, TWICE_THEN_ONCE).wait(now)
    assert days(edit(course, "11 08:00", THRICE, TWICE_THEN_ONCE)) == expected


def test_undoing_a_move_in_a_later_stage_drops_no_dose():
    course = Course("11 08:00", TWICE, TWICE_THEN_ONCE).wait("12 21:00")
    assert rings(undo_after(course, moving("13 09:00"), "13 10:00")) == "14 08:00 6 1mg"


def test_an_edit_that_takes_the_stages_away_gives_a_snoozed_dose_the_new_amount():
    course = Course("11 08:00", stages=TAPER).wait("11 08:05", Fate.OPEN).snooze("11 09:00")
    assert edit(course, "11 08:00", doses(4), amount="7mg").record.unanswered.amount == "7mg"


def test_an_edit_after_a_move_counts_each_dose_in_the_stage_that_it_came_in():
    course = Course("11 08:00", TWICE, TWICE_THEN_ONCE).wait("11 21:00")
    course.move("12 09:00", "FREQ=DAILY;BYHOUR=9,21;BYMINUTE=0").wait("12 22:00")
    assert rings(edit(course, "11 08:00", TWICE, TWICE_THEN_ONCE)) == "13 08:00 5 1mg, 14 08:00 6 1mg"


def test_an_edit_that_adds_a_slower_stage_counts_the_days_that_are_done():
    course = Course("11 08:00", doses(8, TWICE)).wait("13 21:00")
    assert amounts(edit(course, "11 08:00", TWICE, TWICE_THEN_ONCE)) == "14 1mg"
