"""What a change of zone does to a plan. It is Tuesday 10 March 2026, 14:00, in New York."""

from zoneinfo import ZoneInfo

import pytest

from reminderd.plans import changes
from reminderd.plans.owed import owed
from reminderd.plans.record import Fate
from reminderd.when.plan import GivenStage
from tests.plans.course import LOS_ANGELES, NEW_YORK, TOKYO, TWICE, Course, at
from tests.plans.shorthand import EIGHT_HOURLY, ON_AND_OFF, TWICE_THEN_ONCE, days, doses, move_one, rings

LONDON, HONOLULU = ZoneInfo("Europe/London"), ZoneInfo("Pacific/Honolulu")  # 4 hours on, and 6 back.


@pytest.mark.parametrize(
    ("now", "zone", "expected"),
    [
        ("12 05:00", LONDON, "12 08:00 2, 13 08:00 3"),  # It is 09:00 there, so 08:00 rings at once.
        ("11 09:00", LONDON, "12 08:00 2, 13 08:00 3"),
        ("11 09:00", HONOLULU, "12 08:00 2, 13 08:00 3"),
        ("11 09:00", TOKYO, "13 08:00 2, 14 08:00 3"),  # The 12th is only 11 hours after the last dose.
        ("11 19:30", TOKYO, "13 08:00 2, 14 08:00 3"),
        ("11 20:00", TOKYO, "12 08:00 2, 13 08:00 3"),
        ("12 07:30", TOKYO, "13 08:00 2, 14 08:00 3"),  # To ring now would crowd the dose in 11½ hours.
    ],
)
@pytest.mark.parametrize("fate", [Fate.TAKEN, Fate.OPEN])
def test_after_a_flight_the_next_dose_keeps_half_a_gap_from_its_neighbours(now, zone, expected, fate):
    course = Course("11 08:00", doses(3)).wait(now, fate).change(changes.NewZone(zone))
    assert rings(course) == expected


def test_a_snoozed_dose_counts_as_asked_for_until_now():
    course = Course("11 08:00").wait("12 04:30", Fate.OPEN).snooze("12 05:00").change(changes.NewZone(LONDON))
    assert (rings(course, 1), course.record.unanswered.rings_at) == ("13 08:00", at("12 05:00"))


def test_a_dose_that_was_moved_ahead_and_has_not_rung_holds_up_no_earlier_one():
    course = move_one(Course("11 08:00"), "13 08:00", "13 09:00").wait("11 03:00")
    assert days(course.change(changes.NewZone(LONDON)), 3) == [11, 12, 14]


@pytest.mark.parametrize(
    ("start", "now", "was_assumed", "expected"),
    [
        ("11 08:00", "11 05:00", False, 11),
        ("11 08:00", "11 05:00", True, 12),
        ("11 08:00", "12 05:00", True, 12),
    ],
)
def test_a_time_that_is_jumped_over_rings_unless_the_zone_was_a_guess_and_nothing_has_rung(
    start, now, was_assumed, expected
):
    course = Course(start).wait(now).change(changes.NewZone(LONDON, was_assumed=was_assumed))
    assert days(course, 1) == [expected]


def test_after_a_flight_west_an_earlier_time_that_is_half_a_gap_away_rings():
    course = Course("11 08:00", TWICE).wait("11 09:00").change(changes.NewZone(HONOLULU))
    assert rings(course, 2) == "11 08:00, 11 20:00"


def test_a_flight_does_not_bring_forward_a_start_that_was_put_off():
    course = Course("11 08:00").wait("11 09:00").move("20 08:00").change(changes.NewZone(LOS_ANGELES))
    assert rings(course, 1) == "20 08:00"


def test_every_eight_hours_keeps_its_instants():
    course = Course("11 08:00", doses(3, EIGHT_HOURLY)).wait("11 09:00").change(changes.NewZone(LONDON))
    assert rings(course) == "11 20:00 2, 12 04:00 3"


def test_stages_by_the_hour_keep_their_instants_and_amounts():
    stages = [
        GivenStage(times=2, amount="2mg"),
        GivenStage(times=2, amount="1mg", rule="FREQ=HOURLY;INTERVAL=12"),
    ]
    course = Course("11 08:00", EIGHT_HOURLY, stages).wait("11 09:00").change(changes.NewZone(LONDON))
    assert rings(course) == "11 20:00 2 2mg, 12 08:00 3 1mg, 12 20:00 4 1mg"


def test_a_one_off_keeps_its_clock_time():
    course = Course("11 08:00", None).change(changes.NewZone(TOKYO))
    assert [dose.at for dose in owed(course.version, course.record)] == [at("11 08:00", TOKYO)]


@pytest.mark.parametrize(("now", "zone"), [("13 09:00", TOKYO), ("11 09:00", NEW_YORK)])
def test_a_course_that_is_over_or_stays_in_its_zone_is_left_alone(now, zone):
    course = Course("11 08:00", doses(2)).wait(now)
    assert course.version is course.change(changes.NewZone(zone)).version


def test_a_single_skip_keeps_its_clock_time():
    course = Course("12 08:00", TWICE).answer_ahead("12 20:00", Fate.SKIPPED).change(changes.NewZone(TOKYO))
    assert rings(course, 2) == "12 08:00, 13 08:00"


def test_a_flight_does_not_cut_a_break_short():
    course = Course("11 08:00", stages=ON_AND_OFF, cycles=True).wait("13 09:00")
    assert rings(course.change(changes.NewZone(HONOLULU)), 2) == "16 08:00 1, 17 08:00 2"


def test_a_later_stage_keeps_its_own_times_in_a_new_zone():
    course = Course("11 08:00", TWICE, TWICE_THEN_ONCE).wait("12 21:00").change(changes.NewZone(HONOLULU))
    assert rings(course) == "13 08:00 5 1mg, 14 08:00 6 1mg"


def test_a_skip_of_every_eight_hours_keeps_its_instant():
    course = (
        Course("11 08:00", EIGHT_HOURLY).answer_ahead("11 16:00", Fate.SKIPPED).change(changes.NewZone(TOKYO))
    )
    assert rings(course, 2) == "11 21:00, 12 13:00"
