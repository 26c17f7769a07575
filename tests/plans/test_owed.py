"""The doses that a version and a record give."""

from dataclasses import replace
from datetime import time

import pytest

from reminderd.plans.owed import arrived, count_left, count_short, last_owed, owed, planned, rewound
from reminderd.plans.record import Fate
from reminderd.plans.version import Silence
from reminderd.when.plan import GivenStage
from tests.plans.course import TAPER, TWICE, Course, at, override

FIVE = "FREQ=DAILY;COUNT=5"


def test_each_dose_has_its_number_its_time_and_its_amount():
    course = Course("11 08:00", stages=TAPER).wait("11 09:00")
    assert course.coming() == ["12 08:00 2 40mg", "13 08:00 3 20mg", "14 08:00 4 20mg"]


def test_doses_far_ahead_have_the_numbers_that_they_will_have_then():
    assert Course("11 08:00", TWICE + ";COUNT=40").coming(2, after="20 08:00") == [
        "20 20:00 20",
        "21 08:00 21",
    ]


def test_a_cycle_with_breaks_numbers_each_round_from_one():
    course = Course("11 08:00", stages=[GivenStage(days=2), GivenStage(days=3, is_break=True)], cycles=True)
    assert course.coming(4) == ["11 08:00 1", "12 08:00 2", "16 08:00 1", "17 08:00 2"]


@pytest.mark.parametrize("silence", Silence)
def test_a_skip_or_a_pause_uses_up_the_doses_from_its_start_up_to_its_end(silence):
    course = Course("11 08:00", FIVE).change(override("12 08:00", "14 08:00", silence=silence))
    assert course.coming() == ["11 08:00 1", "14 08:00 4", "15 08:00 5"]
    assert [dose.silence for dose in planned(course.version, course.record)][:4] == [
        None,
        silence,
        silence,
        None,
    ]
    assert (count_left(course.version, course.record), count_short(course.version, course.record)) == (3, 2)


def test_a_pause_with_no_end_owes_nothing_and_uses_doses_up_only_as_they_come():
    course = Course("11 08:00", FIVE).change(override(None, None, silence=Silence.PAUSE)).wait("12 09:00")
    assert (course.coming(), last_owed(course.version, course.record)) == ([], None)
    assert (count_left(course.version, course.record), count_short(course.version, course.record)) == (3, 2)


def test_a_dose_that_is_left_out_in_several_ways_counts_once():
    course = Course("11 08:00", FIVE).answer_ahead("14 08:00", Fate.SKIPPED)
    course.change(override("13", "16", silence=Silence.SKIP)).change(
        override("12", "15", silence=Silence.PAUSE)
    )
    assert (count_left(course.version, course.record), count_short(course.version, course.record)) == (1, 4)
    assert last_owed(course.version, course.record) == at("11 08:00")


def test_a_dose_with_an_entry_is_not_owed_and_gets_no_second_one():
    course = (
        Course("11 08:00", FIVE).answer_ahead("11 08:00", Fate.TAKEN).answer_ahead("15 08:00", Fate.SKIPPED)
    )
    assert last_owed(course.version, course.record) == at("14 08:00")
    doses, _, record = arrived(course.version, course.record, at("12 08:00"))
    assert ([dose.serial for dose in doses], record.last_serial, record.ahead) == ([2], 2, {5})


def test_a_date_that_a_calendar_omits_is_not_owed():
    course = Course("11 08:00", FIVE)
    course.version = replace(
        course.version, plan=replace(course.version.plan, skipped=frozenset({at("12 08:00")}))
    )
    assert course.coming(2) == ["11 08:00 1", "13 08:00 3"]
    assert course.move("11 09:00").coming(2) == ["11 09:00 1", "13 09:00 3"]


def test_past_a_hundred_doses_at_once_the_oldest_are_only_counted():
    course = Course("10 15:00", "FREQ=MINUTELY")
    doses, left_out, record = arrived(course.version, course.record, at("11 15:00"))
    assert (len(doses), left_out, doses[-1].at, record.last_serial) == (100, 1341, at("11 15:00"), 1441)


def test_a_clock_that_is_put_back_owes_the_same_numbers_again():
    course = Course("11 08:00", stages=TAPER).wait("11 09:00")
    before = list(owed(course.version, course.record))
    record = arrived(course.version, course.record, at("30 09:00")).record
    assert list(owed(course.version, rewound(course.version, record, course.now))) == before


def test_another_amount_for_some_days_gives_way_to_the_usual_one():
    course = Course("11 18:00", amount="3mg").change(override("11", "13", amount="2mg"))
    assert course.coming(3) == ["11 18:00 2mg", "12 18:00 2mg", "13 18:00 3mg"]


def test_an_amount_for_some_days_holds_over_one_that_lasts():
    course = Course("11 18:00", amount="3mg").change(override("13", "14", amount="4mg"))
    course.change(override(None, "12", silence=Silence.PAUSE)).change(override("12", None, amount="2mg"))
    assert course.coming(3) == ["12 18:00 2mg", "13 18:00 4mg", "14 18:00 2mg"]


def test_other_times_for_some_days_keep_each_doses_number():
    course = Course("11 08:00", TWICE + ";COUNT=6").change(override("12", "13", clocks=(time(7), time(23))))
    assert course.coming(after="11 12:00") == [
        "11 20:00 2",
        "12 07:00 3",
        "12 23:00 4",
        "13 08:00 5",
        "13 20:00 6",
    ]
    assert course.coming(1, after="12 22:00") == ["12 23:00 4"]
    assert course.wait("12 07:30").coming(1) == course.wait("12 22:00").coming(1) == ["12 23:00 4"]
