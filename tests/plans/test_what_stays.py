"""What a change does not mention stays. It is Tuesday 10 March 2026, 14:00, in New York."""

from dataclasses import replace

import pytest

from reminderd.plans import changes
from reminderd.plans.record import Fate
from reminderd.plans.replan import has_new_end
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
    ON_AND_OFF,
    amounts,
    days,
    doses,
    end_after,
    end_on,
    having,
    insulin,
    pause,
    rings,
    skip,
    until,
)


def test_new_stages_with_no_end_keep_the_last_day():
    course = Course("11 08:00", doses(3)).move("11 08:00", stages=[TAPER[0], GivenStage(amount="20mg")])
    assert amounts(course) == "11 40mg, 12 40mg, 13 20mg"


def test_new_stages_with_a_length_of_their_own_keep_that():
    assert days(Course("11 08:00", doses(2)).move("11 08:00", stages=TAPER)) == [11, 12, 13, 14]


@pytest.mark.parametrize("stages", [(), [TAPER[0], GivenStage(amount="20mg")]])
def test_a_calendar_with_no_end_takes_the_end_away(stages):
    change = changes.NewTimes(plan("11 08:00", stages=stages), True, is_exact=True)
    assert days(Course("11 08:00", doses(2)).change(change), 3) == [11, 12, 13]


def omitting(start, rule, *omitted):
    return replace(plan(start, rule), skipped=frozenset(map(at, omitted)))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (changes.NewTimes(plan("11 09:00", doses(4)), True), [11, 13, 14]),
        (changes.NewTimes(plan("11 09:00"), True, is_exact=True), [11, 12, 13]),
        (changes.NewTimes(omitting("11 09:00", DAILY, "13 09:00"), True, is_exact=True), [11, 12, 14]),
    ],
)
def test_only_a_newer_calendar_changes_the_dates_that_are_omitted(change, expected):
    course = having(Course("11 08:00"), plan=omitting("11 08:00", DAILY, "12 08:00"))
    assert days(course.change(change), 3) == expected


@pytest.mark.parametrize(
    ("stages", "new_rule", "new_stages"), [(TAPER, until(12), ()), ((), DAILY, ON_AND_OFF)]
)
def test_an_amount_stays_through_a_change_that_gives_none(stages, new_rule, new_stages):
    course = Course("11 08:00", stages=stages).change(override("11", None, amount="5mg"))
    assert amounts(course.move("11 09:00", new_rule, new_stages), 2) == "11 5mg, 12 5mg"


@pytest.mark.parametrize(
    ("now", "new", "expected"),
    [
        ("11 09:00", "11 21:00", "11 21:00 2 40mg, 15 21:00 3 20mg"),
        ("12 09:00", "13 09:00", "16 09:00 3 20mg, 17 09:00 4 20mg"),
        ("10 15:00", "10 20:00", "10 20:00 1 40mg, 11 20:00 2 40mg"),
        ("16 09:00", "16 21:00", "16 21:00 4 20mg"),
    ],
)
def test_a_break_between_stages_stays_and_holds_up_no_other_dose(now, new, expected):
    course = Course("11 08:00", stages=[TAPER[0], BREAK, TAPER[1]]).wait(now)
    assert rings(course.move(new), 2) == expected


@pytest.mark.parametrize(
    ("now", "new", "expected"),
    [("10 15:00", "10 20:00", "10 20:00 1, 11 20:00 2"), ("11 09:00", "11 21:00", "11 21:00 2, 15 21:00 1")],
)
def test_a_cycle_that_is_not_in_its_break_can_be_brought_forward(now, new, expected):
    assert rings(Course("11 08:00", stages=ON_AND_OFF, cycles=True).wait(now).move(new), 2) == expected


def test_a_tapers_next_stage_can_be_brought_forward():
    assert rings(Course("11 08:00", stages=TAPER).wait("12 09:00").move("12 21:00"), 1) == "12 21:00 3 20mg"


@pytest.mark.parametrize(("rule", "stages"), [(DAILY, ON_AND_OFF), (doses(3), ())])
def test_a_break_stays_through_a_second_move_that_repeats_the_cycle_or_ends_it(rule, stages):
    course = Course("11 08:00", stages=ON_AND_OFF, cycles=True).wait("11 09:00").move("12 09:00")
    assert days(course.wait("13 10:00").move("13 20:00", rule, stages, cycles=True), 2) == [16, 17]


def test_new_stages_end_a_break():
    course = Course("11 08:00", stages=ON_AND_OFF, cycles=True).wait("13 09:00")
    assert amounts(course.move("13 20:00", stages=TAPER), 1) == "13 40mg"


@pytest.mark.parametrize(
    ("skipped", "expected"),
    [
        (skip("11 09:00", "13"), "13 09:00 3, 14 09:00 4"),
        (pause("11", "13"), "13 09:00 3, 14 09:00 4"),
        (skip("11", "12 09:00"), "13 09:00 1, 14 09:00 2"),  # The 12th would ring, so it is a later start.
        (pause(None, "13"), "13 09:00 1, 14 09:00 2"),
    ],
)
def test_a_move_to_the_day_after_a_skip_leaves_those_doses_skipped(skipped, expected):
    assert rings(Course("11 08:00", doses(4)).change(skipped).move("13 09:00"), 2) == expected


def test_a_skip_before_a_break_stays_through_a_move_to_the_day_after_the_break():
    course = Course("11 08:00", stages=ON_AND_OFF, cycles=True).wait("11 09:00").change(skip("12", "13"))
    assert rings(course.move("16 09:00"), 2) == "16 09:00 1, 17 09:00 2"


@pytest.mark.parametrize(
    ("skipped", "hours", "expected"),
    [
        ("12 08:00", (10, 22), "11 10:00, 11 22:00, 12 22:00"),
        ("11 20:00", (10, 22), "11 10:00, 12 10:00, 12 22:00"),
        ("11 20:00", (1, 13), "11 01:00, 11 13:00, 12 13:00"),
        ("11 20:00", (9, 11), "11 09:00, 12 09:00, 12 11:00"),
    ],
)
def test_a_skip_goes_to_the_nearest_new_time(skipped, hours, expected):
    course = Course("11 08:00", TWICE).answer_ahead(skipped, Fate.SKIPPED)
    course.move(f"11 {hours[0]:02}:00", f"FREQ=DAILY;BYHOUR={hours[0]},{hours[1]};BYMINUTE=0")
    assert rings(course, 3) == expected


def test_a_skip_keeps_its_day_through_two_moves():
    course = Course("11 08:00").wait("11 09:00").answer_ahead("13 08:00", Fate.SKIPPED)
    assert days(course.move("12 23:00").move("12 01:00"), 2) == [12, 14]


def test_a_repeat_that_becomes_a_one_off_keeps_its_unanswered_dose_and_rings_on_a_skipped_day():
    course = Course("11 08:00").change(skip("12", "14")).wait("11 09:00", Fate.OPEN).move("12 10:00", None)
    assert (rings(course), course.record.unanswered.due) == ("12 10:00", at("11 08:00"))


def test_amounts_by_time_of_day_stay_with_their_times_under_a_new_end():
    course = having(Course("11 08:00"), plan=insulin("11 08:00")).move("11 20:00", doses(2, TWICE))
    assert rings(course) == "11 20:00 1 6u, 12 08:00 2 10u"


def snoozed(course):
    return course.wait("11 08:05", Fate.OPEN).snooze("11 09:00")


def test_a_snoozed_dose_keeps_its_stages_amount_through_a_move():
    course = snoozed(Course("11 08:00", stages=[GivenStage(days=1, amount="40mg"), TAPER[1]]))
    assert course.move("11 10:00").record.unanswered.amount == "40mg"


def test_a_snoozed_dose_keeps_the_days_own_amount_through_a_move():
    course = (
        Course("11 08:00", amount="5mg").change(override("11", "12", amount="2mg")).change(skip("20", "21"))
    )
    assert snoozed(course).move("11 10:00").record.unanswered.amount == "2mg"


def test_a_snoozed_dose_takes_the_first_amount_of_new_stages():
    course = snoozed(Course("11 08:00", amount="5mg")).move("11 10:00", stages=[TAPER[0], GivenStage(days=1)])
    assert course.record.unanswered.amount == "40mg"


def test_a_snoozed_morning_dose_takes_the_mornings_new_amount():
    wanted = insulin("11 10:00", "FREQ=DAILY;BYHOUR=10,22;BYMINUTE=0", (10, 22))
    course = snoozed(Course("11 08:00", TWICE, amount="5u")).change(changes.NewTimes(wanted, True))
    assert (course.record.unanswered.amount, rings(course, 1)) == ("10u", "11 22:00 6u")


def test_a_new_amount_reaches_a_dose_skipped_ahead_but_not_one_taken_early_or_past():
    course = Course("11 08:00", amount="5mg").answer_ahead("11 08:00", Fate.SKIPPED).wait("11 09:00")
    course.answer_ahead("12 08:00", Fate.TAKEN).answer_ahead("13 08:00", Fate.SKIPPED)
    course.change(changes.UsualAmount("7mg"))
    assert [entry.amount for entry in course.record.entries] == ["5mg", "5mg", "7mg"]


@pytest.mark.parametrize(
    ("rule", "change", "expected"),
    [
        (doses(3), end_on(14), True),
        (doses(3), end_on(13), False),
        (DAILY, end_on(13), True),
        (doses(4, TWICE), end_after(3), True),
        (doses(3), changes.NewTimes(plan("11 09:00", until(13)), True), False),
        (doses(3), changes.NewTimes(plan("11 09:00", until(14)), True), True),
        (doses(3), changes.NewTimes(plan("11 09:00"), True), False),
        (None, changes.NewTimes(plan("11 09:00", doses(3)), True), False),
    ],
)
def test_a_receipt_tells_of_a_new_end_only_when_there_is_one(rule, change, expected):
    course = Course("11 08:00", rule)
    assert has_new_end(course.version, course.change(change).version) is expected


def test_a_morning_dose_that_is_snoozed_until_the_evening_keeps_the_mornings_amount():
    course = having(Course("11 08:00"), plan=insulin("11 08:00")).wait("11 08:05", Fate.OPEN)
    course.snooze("11 19:00").move("11 21:00", "FREQ=DAILY;BYHOUR=9,21;BYMINUTE=0")
    assert (course.record.unanswered.rings_at, course.record.unanswered.amount) == (at("11 19:00"), "10u")


def test_a_dose_that_has_rung_and_is_not_to_ring_again_keeps_its_amount():
    course = Course("11 08:00", amount="5mg").wait("11 09:00", Fate.OPEN).move("12 08:00", stages=TAPER)
    assert course.record.unanswered.amount == "5mg"
