"""The rules that every change of plan keeps."""

from dataclasses import replace
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reminderd.plans import changes
from reminderd.plans.owed import count_left, count_short, owed
from reminderd.plans.record import Fate
from reminderd.plans.replan import can_be_erased, replan, through_zones
from reminderd.plans.version import Silence, Why
from reminderd.when import routines
from reminderd.when.plan import GivenStage
from tests.plans.course import LOS_ANGELES, NEW_YORK, TAPER, TOKYO, TWICE, Course, at, override, plan

FOUR = "FREQ=DAILY;COUNT=4"
ON_AND_OFF = [GivenStage(days=2), GivenStage(days=3, is_break=True)]


# No dose twice


@pytest.mark.parametrize(("start", "first"), [("11 19:59", "12 19:59"), ("11 20:00", "11 20:00")])
def test_the_next_dose_waits_half_a_gap_after_the_last(start, first):
    assert Course("11 08:00").wait("11 09:00").move(start).coming(1) == [first]


def test_a_snoozed_dose_takes_the_new_time():
    course = Course("11 08:00", FOUR).wait("11 08:05", Fate.OPEN).snooze("11 09:05").move("11 13:00")
    assert (course.record.unanswered.rings_at, course.coming(1)) == (at("11 13:00"), ["12 13:00 2"])


def test_a_course_whose_last_dose_takes_the_new_time_owes_no_other():
    course = Course("11 08:00", "FREQ=DAILY;COUNT=1").wait("11 08:05", Fate.OPEN).move("11 13:00")
    assert (course.record.unanswered.rings_at, course.coming(), course.version.total) == (
        at("11 13:00"),
        [],
        1,
    )


def test_in_a_new_zone_a_dose_with_no_answer_counts_as_taken():
    course = Course("11 08:00").wait("11 09:00", Fate.OPEN).change(changes.NewZone(LOS_ANGELES))
    assert (course.record.unanswered.fate, course.coming(1)) == (Fate.OPEN, ["12 08:00"])


def test_a_dose_taken_early_keeps_its_entry_and_does_not_come_round_again():
    course = Course("11 08:00", FOUR).answer_ahead("11 08:00", Fate.TAKEN)
    entries = course.record.entries
    assert course.move("10 21:00").change(changes.NewZone(TOKYO)).coming(1) == ["12 21:00 2"]
    assert course.record.entries == entries


# No dose dropped


@given(
    st.lists(
        st.times().map(lambda t: t.replace(second=0, microsecond=0, fold=0)) | st.timezones(), max_size=4
    )
)
def test_no_run_of_moves_and_flights_changes_the_doses_that_are_left(steps):
    course = Course("11 08:00", stages=TAPER).wait("11 09:00")
    for step in steps:
        if isinstance(step, time):
            today = course.version.wall(course.now).replace(hour=step.hour, minute=step.minute)
            course.change(
                changes.NewTimes(replace(plan("11"), start=today, zone=course.version.plan.zone), True)
            )
        else:
            course.change(changes.NewZone(step))
    doses = list(owed(course.version, course.record))
    assert [(dose.serial, dose.amount) for dose in doses] == [(2, "40mg"), (3, "20mg"), (4, "20mg")]
    assert doses[0].at >= at("11 19:00")


def test_with_more_doses_in_a_day_each_stage_keeps_its_days():
    course = Course("11 08:00", stages=TAPER).wait("11 21:00").move("12 08:00", TWICE)
    assert [line[:2] + line[-5:] for line in course.coming(9)] == ["12 40mg"] * 2 + ["13 20mg"] * 2 + [
        "14 20mg"
    ] * 2


def test_a_time_that_a_flight_jumps_over_is_owed_at_once():
    course = Course("10 20:00", FOUR).wait("11 14:00").change(changes.NewZone(TOKYO))
    assert course.coming(2) == ["11 20:00 2", "12 20:00 3"]
    assert next(owed(course.version, course.record)).at < course.now


def test_a_zone_that_was_only_assumed_jumps_over_no_time():
    course = Course("10 15:00").change(changes.NewZone(TOKYO, was_assumed=True))
    assert course.coming(1) == ["11 15:00"]


def test_added_doses_have_the_amounts_that_were_left_out_and_go_when_those_come_back():
    course = Course("11 08:00", stages=TAPER)
    whole = course.coming()
    course.change(override("12", "13", silence=Silence.SKIP)).change(changes.AddUnusedDoses(NEW_YORK))
    assert course.coming() == ["11 08:00 1 40mg", "13 08:00 3 40mg", "14 08:00 4 20mg", "15 08:00 5 20mg"]
    with pytest.raises(changes.Impossible, match="left to add"):
        course.change(changes.AddUnusedDoses(NEW_YORK))
    assert course.change(changes.TakeBackSkips(course.now, at("30"))).coming() == whole


def test_doses_added_to_a_course_that_is_over_lie_ahead_and_on_the_users_clock():
    course = Course("11 08:00", "FREQ=DAILY;COUNT=2").change(override("12", "13", silence=Silence.SKIP))
    course.wait("20 12:00").change(changes.AddUnusedDoses(TOKYO))
    assert (course.coming(), course.version.plan.zone) == (["21 08:00 3"], TOKYO)
    assert count_short(course.version, course.record) == 0


def test_a_number_of_rings_leaves_out_the_skipped_days():
    course = Course("11 08:00").change(override("12", "14", silence=Silence.SKIP))
    assert course.change(changes.EndAfterRings(2, NEW_YORK)).coming() == ["11 08:00 1", "14 08:00 4"]


# What was not mentioned stays


def test_overrides_keep_their_days_through_a_move_and_a_flight():
    course = Course("11 08:00", amount="5mg").change(override("12", "13", silence=Silence.SKIP))
    course.change(override("14", None, amount="10mg")).move("11 22:00").change(changes.NewZone(TOKYO))
    assert course.coming(3) == ["11 22:00 5mg", "13 22:00 5mg", "14 22:00 10mg"]


def test_the_skip_of_one_dose_keeps_its_day_though_that_now_has_another_number():
    course = Course("10 15:00", stages=TAPER).answer_ahead("12 15:00", Fate.SKIPPED).move("11 13:00")
    (skip,) = course.record.entries
    assert (skip.due, skip.number, skip.amount) == (at("12 13:00"), 2, "40mg")
    assert course.coming() == ["11 13:00 1 40mg", "13 13:00 3 20mg", "14 13:00 4 20mg"]


def test_a_move_that_names_the_next_ring_gives_back_no_skipped_dose():
    course = Course("11 08:00", FOUR).answer_ahead("11 08:00", Fate.SKIPPED)
    course.change(override("12", "13", silence=Silence.SKIP)).move("13 09:00")
    assert course.coming() == ["13 09:00 3", "14 09:00 4"]
    assert course.change(changes.TakeBackSkips(course.now, at("30"))).coming(2) == [
        "11 09:00 1",
        "12 09:00 2",
    ]


def test_a_skip_that_a_move_left_behind_rings_by_itself_once_it_is_taken_back():
    course = Course("11 08:00", FOUR).answer_ahead("11 08:00", Fate.SKIPPED).move("20 09:00")
    course.change(changes.TakeBackSkips(course.now, at("30")))
    assert (course.record.entries[0].rings_at, course.coming(1)) == (at("11 08:00"), ["20 09:00 2"])


def test_part_of_a_skipped_stretch_can_be_taken_back():
    course = Course("11 08:00").change(override("11", "16", silence=Silence.SKIP))
    assert course.change(changes.TakeBackSkips(at("13"), at("14"))).coming(2) == ["13 08:00", "16 08:00"]


def test_a_move_does_not_cut_a_break_short():
    course = Course("11 08:00", stages=ON_AND_OFF, cycles=True).wait("13 09:00").move("13 20:00")
    assert course.coming(3) == ["16 20:00 1", "17 20:00 2", "21 20:00 1"]


def test_an_amount_for_a_time_of_day_stays_with_it():
    course = Course("11 08:00")
    insulin = routines.by_time_of_day(plan("11 08:00", TWICE), {time(8): "10 units", time(20): "6 units"})
    course.version = replace(course.version, plan=insulin)
    assert course.move("11 20:00", TWICE).coming(2) == ["11 20:00 6 units", "12 08:00 10 units"]


def test_resuming_ends_the_present_pause_before_one_that_is_to_come():
    course = Course("11 08:00").change(override(None, None, silence=Silence.PAUSE))
    course.change(override("12", "14", silence=Silence.PAUSE))
    assert course.change(changes.EndPause()).coming(2) == ["11 08:00", "14 08:00"]
    assert course.change(changes.EndPause()).coming(2) == ["11 08:00", "12 08:00"]


# The past stays


def test_a_new_amount_reaches_a_snoozed_dose_only_if_it_applies_from_now():
    course = Course("10 23:00", amount="5mg").wait("11 23:05").wait("12 23:05", Fate.OPEN).snooze("13 00:05")
    course.change(override("13", None, amount="10mg"))
    assert [entry.amount for entry in course.record.entries] == ["5mg"] * 3
    course.change(override("12 23:05", None, amount="7mg"))
    assert [entry.amount for entry in course.record.entries] == ["5mg", "5mg", "7mg"]


# Versions


def test_a_version_says_when_and_why_and_a_change_of_nothing_makes_none():
    course = Course("11 08:00").wait("11 09:00").change(changes.EndOn(date(2026, 3, 20)))
    version = course.version
    assert (version.made_at, version.why) == (at("11 09:00"), Why.END)
    assert course.wait("11 10:00").change(changes.EndOn(date(2026, 3, 20))).version is version


def test_a_repeat_that_is_given_a_length_is_numbered_from_one():
    assert Course("11 08:00").wait("13 09:00").move("14 08:00", FOUR).coming(1) == ["14 08:00 1"]


def test_an_edit_counts_the_doses_that_have_come():
    course = Course("11 08:00", FOUR).wait("11 09:00")
    edited = replace(course.version, plan=plan("11 10:00", "FREQ=DAILY;COUNT=3"))
    assert course.change(changes.Edited(edited)).coming() == ["12 10:00 2", "13 10:00 3"]


def test_a_change_can_be_erased_only_until_something_follows_it():
    def is_erasable(course):
        return can_be_erased(course.version, course.record, earlier, at("10 14:00"), course.now)

    earlier = Course("11 08:00").version
    assert is_erasable(Course("11 08:00").move("11 09:00").wait("11 07:00"))
    assert not is_erasable(Course("11 08:00").move("11 09:00").wait("11 08:30"))
    assert not is_erasable(Course("11 08:00").move("11 07:00").wait("11 07:30"))


def test_going_back_repeats_no_dose_and_drops_none():
    course = Course("11 08:00", stages=TAPER)
    earlier = course.version
    course.move("11 07:00").wait("11 07:30").change(changes.BackTo(earlier))
    assert course.coming() == ["12 08:00 2 40mg", "13 08:00 3 20mg", "14 08:00 4 20mg"]
    assert count_left(course.version, course.record) == 3


def test_a_repeat_that_counts_from_done_keeps_a_skip_near_its_time():
    course = Course("10 20:00", "FREQ=HOURLY;INTERVAL=12;X-FROM=DONE").wait("10 21:00")
    course.answer_ahead("11 20:00", Fate.SKIPPED).change(changes.CountFromDone(at("11 09:00")))
    assert course.coming(2) == ["11 09:00", "12 09:00"]


def test_the_preview_of_a_trip_is_what_its_changes_of_zone_will_do():
    course = Course("11 08:00", TWICE + ";COUNT=12")
    *_, foreseen = through_zones(course.version, course.record, [(at("12"), TOKYO), (at("14"), NEW_YORK)])
    course.wait("12", Fate.OPEN).change(changes.NewZone(TOKYO)).wait("14", Fate.OPEN)
    version, record = replan(course.version, course.record, changes.NewZone(NEW_YORK), course.now)
    assert list(owed(foreseen.version, foreseen.record)) == list(owed(version, record)) != []
