"""Faults that the patient in tests/patient found. It is Tuesday 10 March, 14:00, in New York."""

import re

import pytest

from reminderd.core import timing
from reminderd.store.tables import Occurrence, User
from tests.lifecycle.reading import choose, heard, record

TAPER = "pills every day at 8am: 40mg for 2 days, then 20mg for 2 days, then 10mg for 2 days"


def rings(messages):
    return [line for line in heard(messages) if "⏰" in line]


def amounts(messages):
    return [int(re.search(r"(\d+)mg", line)[1]) for line in rings(messages)]


def test_a_course_ends_with_its_last_dose_that_rings(bot):
    bot.say("pills every day at 8am for 5 days")
    assert "ending Fri, Mar 13" in bot.say("skip the pills from March 14 to March 16").text
    bot.wait("2026-03-13 09:00")
    assert timing.next_at(bot.rows()[0]) is None


def test_the_end_of_a_course_is_told_as_a_trip_will_leave_it(bot):
    bot.say("I'm in Chicago from March 12 to March 20")
    assert (
        "ending Sun, Mar 15 at 08:00 (America/Chicago)" in bot.say("pills every day at 8am for 5 days").text
    )


def test_doses_added_to_a_taper_have_the_amounts_that_were_left_out(bot):
    bot.say(TAPER)
    bot.say("skip the pills on March 11")
    bot.press(bot.say("skip the pills on March 15"), "Add them at the end")
    assert amounts(bot.wait(days=10)) == [40, 40, 20, 20, 10, 10]


def test_a_pause_ends_on_its_day_in_a_new_zone(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills until Saturday")
    bot.say("I'm in Tokyo now")
    assert rings(bot.wait("2026-03-13 20:00")) == ["Fri 19:00 ⏰ pills"]


def test_a_move_does_not_give_back_the_doses_of_a_skipped_stretch(bot):
    bot.say("pills every day at 8am and 1pm for 3 days")
    bot.say("skip the pills from March 11 to March 12")
    bot.say("move the pills to 9am and 9pm")
    assert rings(bot.wait(days=6)) == ["Fri 09:00 ⏰ pills", "Fri 21:00 ⏰ pills"]


def test_undoing_an_edit_does_not_ring_the_days_dose_again(bot):
    bot.say("pills every day at 7am")
    receipt = bot.edit(bot.last_said, "pills every day at 8am")
    bot.wait("2026-03-11 08:05")
    bot.press(receipt, "Undo")
    assert bot.due() == [("pills", "2026-03-12 07:00")]
    assert record(bot) == ["Wed 08:00 open"]


def test_taking_a_dose_during_a_pause_marks_no_time_that_is_past(bot):
    bot.say("pills every 6 hours")
    bot.say("pause the pills")
    bot.wait("2026-03-11 13:00")
    reply = bot.say("already took the pills")
    assert record(bot) == ["Wed 14:00 done"]
    assert "Next" not in reply.text


def test_a_zone_with_the_same_instants_adds_no_dose(bot):
    bot.say("pills every day at 7am, 3pm and 11pm")
    bot.wait("2026-03-10 15:30")
    bot.say("I'm in Dubai now")
    assert record(bot) == ["Tue 15:00 open"]


def test_a_dose_taken_early_does_not_ring_when_a_trip_ends_in_the_break(bot):
    bot.say("pills every day at 9am, 2 days on 3 days off")
    bot.say("I'm in London from March 12 to March 13")
    bot.press(bot.wait("2026-03-11 20:00")[0], "Done")
    choose(bot, bot.say("already took the pills"), "pills")
    assert rings(bot.wait("2026-03-16 10:00")) == ["Mon 09:00 ⏰ pills"]


def test_a_snooze_outlasts_a_wrong_clock(bot):
    bot.say("pills every day at 3pm")
    bot.press(bot.wait("2026-03-10 15:00")[0], "1 h")
    bot.jump(days=3)
    bot.jump(days=-3)
    assert rings(bot.wait(hours=2)) == ["Tue 16:00 ⏰ pills"]


def test_a_pause_outlasts_a_wrong_clock(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills until Friday")
    bot.jump(days=12)
    bot.jump(days=-12)
    assert rings(bot.wait(days=3)) == ["Fri 08:00 ⏰ pills"]


def test_a_trip_outlasts_a_wrong_clock(bot):
    bot.say("pills every day at 8am")
    bot.say("I'm in Chicago from March 12 to March 13")
    bot.jump(days=12)
    bot.jump(days=-12)
    assert [line[:9] for line in rings(bot.wait(days=4))] == [
        "Wed 08:00",
        "Thu 09:00",
        "Fri 09:00",
        "Sat 08:00",
    ]


def test_a_dose_missed_in_downtime_is_told_though_skipped_days_and_a_trip_follow(bot):
    bot.say("pills every day at 8am")
    bot.say("I'm in Chicago from March 12 to March 13")
    bot.say("skip the pills from March 12 to March 16")
    assert len(rings(bot.jump(days=5))) == 1


def test_a_skip_stays_when_a_repeat_counts_anew_from_done(bot):
    bot.say("pills 12 hours after I last did it")
    ring = bot.wait("2026-03-11 03:00")[0]
    choose(bot, bot.say("skip the pills on March 12"), "Skip: pills · Thu, Mar 12 at 02")
    bot.press(ring, "Done")
    assert rings(bot.wait("2026-03-12 16:00")) == ["Wed 15:00 ⏰ pills", "Thu 15:00 ⏰ pills"]


def test_a_snooze_does_not_take_a_move_to_another_weekday(bot):
    bot.say("pills every Monday and Thursday at 9am")
    bot.press(bot.wait("2026-03-12 09:00")[0], "Tomorrow")
    choose(bot, bot.say("move the pills to 11pm"), "All")
    assert rings(bot.wait("2026-03-17 08:00")) == ["Fri 09:00 ⏰ pills", "Mon 23:00 ⏰ pills"]


def test_unskip_brings_back_no_time_that_a_pause_covered(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills")
    bot.wait("2026-03-11 09:00")
    assert "Nothing of that reminder is skipped" in bot.say("unskip the pills").text


def test_undoing_a_resume_keeps_the_paused_times_on_record(bot):
    bot.say("pills every day at 8am")
    bot.say("pause the pills")
    bot.wait("2026-03-11 09:00")
    bot.press(bot.say("resume the pills"), "Undo")
    assert record(bot) == ["Wed 08:00 skipped"]


def test_a_move_does_not_shift_a_cycle_whose_next_days_are_skipped(bot):
    bot.say("pills every day at 8am, 2 days on 2 days off")
    bot.say("skip the pills from March 11 to March 12")
    choose(bot, bot.say("move the pills to 9am"), "All")
    bot.wait("2026-03-15 10:00")
    assert record(bot) == ["Wed 09:00 skipped", "Thu 09:00 skipped", "Sun 09:00 open"]


def test_a_paused_repeat_goes_back_to_its_trips_zone_once_the_clock_is_right(bot):
    bot.say("pills every day at 8am")
    bot.say("I'm in Chicago from March 11 to March 14")
    bot.say("pause the pills until Friday")
    bot.wait("2026-03-11 12:00")
    bot.jump(days=12)
    bot.jump(days=-12)
    assert rings(bot.wait(days=2)) == ["Fri 09:00 ⏰ pills"]


def test_undoing_a_move_leaves_the_paused_times_where_they_were(bot):
    bot.say("pills every day at 8am and 8pm")
    bot.say("pause the pills")
    receipt = bot.say("move the pills to 9am and 9pm")
    bot.wait("2026-03-10 22:00")
    bot.press(receipt, "Undo")
    assert record(bot) == ["Tue 21:00 skipped"]


def test_a_clock_set_back_a_little_leaves_a_skipped_time_on_record(bot):
    bot.say("pills every day at 2am and 11pm")
    bot.say("skip the pills from March 11 to March 12")
    bot.wait("2026-03-13 03:00")
    before = record(bot)
    bot.jump(hours=-5)
    assert record(bot) == before


def test_a_new_amount_reaches_a_dose_that_was_skipped_ahead(bot):
    bot.say("pills 5 mg every day at 8am")
    bot.say("skip the pills on March 13")
    bot.say("from March 12 the pills is 10 mg")
    assert [row.amount for row in bot.rows(Occurrence)] == ["10 mg"]


@pytest.mark.parametrize(
    ("repeat", "following"),
    [
        ("every Tuesday and Friday", ["2026-03-13", "2026-03-17"]),
        ("every Tuesday", ["2026-03-17", "2026-03-24"]),
        ("on the 10th of every month", ["2026-04-10", "2026-05-10"]),
        ("every day", ["2026-03-11", "2026-03-12"]),
    ],
)
def test_a_repeat_moved_to_a_time_that_has_passed_keeps_its_days(bot, repeat, following):
    bot.say(f"pills {repeat} at 6pm")
    question = bot.say("move the pills to 8am")
    assert "Only the next: Wed, Mar 11 at 08:00" in question.buttons
    choose(bot, question, "All")
    for day in following:
        assert bot.due() == [("pills", f"{day} 08:00")]
        bot.wait(f"{day} 09:00")


def test_a_weekly_repeat_still_moves_to_a_day_that_is_named(bot):
    bot.say("pills every Tuesday at 6pm")
    choose(bot, bot.say("move the pills to tomorrow at 8am"), "All")
    assert rings(bot.wait(days=9)) == ["Wed 08:00 ⏰ pills"] * 2


@pytest.mark.parametrize("is_taken", [False, True])
def test_undoing_a_change_of_zone_keeps_the_dose_that_rang_at_once(bot, is_taken):
    bot.say("pills every day at 8pm for 4 days")
    bot.wait("2026-03-11 14:00")
    receipt = bot.say("/timezone Tokyo")
    ring = bot.telegram.sent[-1]
    assert "2 of 4" in ring.text
    if is_taken:
        bot.press(ring, "Done")
    bot.press(receipt, "Undo")
    assert receipt.text.startswith("Undone.")
    assert (bot.rows(User)[0].zone, bot.rows()[0].timezone) == ("America/New_York",) * 2
    assert record(bot) == ["Tue 20:00 missed", f"Wed 07:00 {'done' if is_taken else 'open'}"]
    assert rings(bot.wait(days=5)) == ["Thu 20:00 ⏰ pills", "Fri 20:00 ⏰ pills"]


def test_a_long_gap_after_a_move_is_told_from_the_last_dose_that_was_not_skipped(bot):
    bot.say("pills every 6 hours")
    bot.press(bot.wait("2026-03-11 02:00")[-1], "Done")
    bot.say("skip the next pills")
    bot.wait("2026-03-11 09:00")
    choose(bot, receipt := bot.say("move the pills to 1am"), "All")
    assert "That is 23 hours after your last." in receipt.text
    (other,) = (label for label in receipt.buttons if "instead, 17 hours after" in label)
    bot.press(receipt, other)
    assert bot.due() == [("pills", "2026-03-11 19:00")]


def test_a_snoozed_dose_rings_after_downtime_that_ends_in_skipped_days(bot):
    bot.say("pills every day at 6pm")
    bot.say("skip the pills from March 11 to March 12")
    (ring,) = bot.wait("2026-03-10 18:00")
    bot.press(ring, "1 h")
    assert rings(bot.restart().jump("2026-03-11 20:00")) == ["Wed 20:00 ⏰ pills"]


def test_doses_added_to_a_taper_never_take_it_back_a_stage(bot):
    bot.say(TAPER)
    receipt = bot.say("skip the pills on March 12")
    bot.wait("2026-03-13 09:00")
    bot.press(receipt, "Add them at the end")
    assert amounts(bot.wait(days=10)) == [20, 20, 10, 10]


def test_a_move_can_be_undone_after_the_waiting_dose_has_rung_at_its_new_time(bot):
    bot.say("pills every day at 8am for 3 days")
    (ring,) = bot.wait("2026-03-11 08:00")
    bot.press(ring, "10 min")
    choose(bot, receipt := bot.say("move the pills to 10am"), "All")
    assert rings(bot.wait("2026-03-11 11:00")) == ["Wed 10:00 ⏰ pills"]
    bot.press(receipt, "Undo")
    assert receipt.text.startswith("Undone.")
    assert rings(bot.wait(days=5)) == ["Thu 08:00 ⏰ pills", "Fri 08:00 ⏰ pills"]


def test_a_dose_taken_early_still_counts_when_there_are_more_in_a_day(bot):
    bot.say("pills every day at 9pm for 2 days")
    bot.say("already took the pills")
    assert "3 left of 4 in all" in bot.say("move the pills to 6am, 1pm and 10pm").text
    assert "2 of 4" in bot.wait(days=1)[0].text


def test_two_skips_that_pass_to_one_new_time_count_once(bot):
    bot.say("pills every day at 8am and 8pm for 4 days")
    bot.wait("2026-03-10 21:00")
    choose(bot, bot.say("skip the pills on March 12"), "Skip: pills · Thu, Mar 12 at 08:00")
    bot.say("skip the pills on March 12")
    assert "3 left of 5 in all" in bot.say("move the pills to every day at 1pm").text
    assert record(bot) == ["Tue 20:00 open", "Thu 13:00 skipped"]


def test_a_time_that_undoing_a_change_of_zone_jumps_over_rings_at_once(bot):
    bot.say("pills every day at 8am and 8pm")
    receipt = bot.say("I'm in Los Angeles now")
    bot.wait("2026-03-11 21:00")
    bot.press(receipt, "Undo")
    assert record(bot)[-1] == "Wed 20:00 open"
    assert bot.due() == [("pills", "2026-03-12 08:00")]


def test_undoing_a_change_of_zone_does_not_ring_a_time_that_it_did_not_jump_over(bot):
    bot.say("pills every day at 8am")
    receipt = bot.say("I'm in Halifax now")
    bot.wait("2026-03-11 19:30")
    bot.press(receipt, "Undo")
    assert (record(bot), bot.due()) == (["Wed 07:00 open"], [("pills", "2026-03-12 08:00")])


def test_routines_that_were_set_or_changed_since_go_back_with_an_undone_zone(bot):
    bot.say("pills every day at 8am")
    receipt = bot.say("I'm in Chicago now")
    bot.say("move the pills to every day at 9am")
    bot.say("walk every day at 6pm")
    bot.press(receipt, "Undo")
    assert bot.due() == [("pills", "2026-03-11 09:00"), ("walk", "2026-03-10 18:00")]


def test_a_ring_that_waits_does_not_take_a_new_time_that_was_skipped(bot):
    bot.say("pills every day at 8am and 8pm")
    choose(bot, bot.say("skip the pills on March 11"), "Skip: pills · Wed, Mar 11 at 08:00")
    bot.wait("2026-03-11 03:50")
    bot.say("move the pills to every day at 6:15am")
    assert bot.due() == [("pills", "2026-03-12 06:15")]


def test_a_dose_that_an_undone_move_had_put_off_rings_late(bot):
    bot.say("pills every Tuesday and Friday at 3pm for 3 doses")
    choose(bot, receipt := bot.say("move the pills to 8am"), "All")
    bot.wait("2026-03-10 15:40")
    bot.press(receipt, "Undo")
    assert record(bot) == ["Tue 15:00 open"]
    assert rings(bot.wait(days=14)) == ["Fri 15:00 ⏰ pills", "Tue 15:00 ⏰ pills"]


def test_undoing_a_move_does_not_ring_a_passed_dose_just_before_the_next(bot):
    bot.say("pills every day at 3pm, 7pm and 11pm for 6 doses")
    receipt = bot.say("move the pills to 6:45pm, 9pm and 11:30pm")
    bot.wait("2026-03-10 18:30")
    bot.press(receipt, "Undo")
    rang = rings(bot.wait(days=4))
    assert (rang[0], len(rang)) == ("Tue 19:00 ⏰ pills", 6)
    assert record(bot)[0].startswith("Tue 19:00")


def test_undoing_a_move_after_several_old_times_drops_no_dose(bot):
    bot.say("pills every day at 8am for 4 days")
    receipt = bot.say("move the pills to every Saturday at 8am")
    bot.wait("2026-03-12 22:00")
    bot.press(receipt, "Undo")
    assert [ring[:9] for ring in rings(bot.wait(days=9))] == [
        "Fri 08:00",
        "Sat 08:00",
        "Sun 08:00",
        "Mon 08:00",
    ]


def test_a_flight_west_puts_no_dose_ahead_of_one_that_was_done_early(bot):
    bot.say("I'm in Auckland now")
    bot.say("pills every day at 8am and 8pm: 40mg for 1 day, then 20mg for 1 day")
    bot.press(bot.wait(hours=2)[-1], "Done")
    choose(bot, bot.say("already took the pills"), "pills")
    bot.say("I'm in Kolkata now")
    assert amounts(bot.wait(days=4)) == [20, 20]


def test_a_snoozed_dose_keeps_its_amount_when_a_later_one_has_begun(bot):
    bot.say("pills 5mg every day at 11:30pm")
    bot.say("from March 11 the pills is 10mg")
    bot.press(bot.wait("2026-03-10 23:50")[-1], "1 h")
    bot.wait(minutes=20)
    bot.say("I'm in Chicago now")
    assert amounts(bot.wait(hours=26)) == [5, 10]


def test_a_skip_that_passes_to_another_dose_takes_its_amount(bot):
    bot.say("pills daily at 3pm, alternating 5mg and 3mg")
    bot.say("skip the pills on March 11")
    choose(bot, bot.say("move the pills to 1pm"), "All")
    (skipped,) = bot.rows(Occurrence)
    assert (skipped.amount, amounts(bot.wait(days=2))) == ("5mg", [3])


@pytest.mark.parametrize(("undone_at", "left"), [("2026-03-12 09:00", 2), ("2026-03-14 07:30", 0)])
def test_an_undone_move_adds_no_dose_to_a_course_that_ends_on_a_date(bot, undone_at, left):
    bot.say("pills every day at 8am until March 14")
    choose(bot, receipt := bot.say("move the pills to 7am"), "All")
    bot.wait(undone_at)
    bot.press(receipt, "Undo")
    assert len(rings(bot.wait(days=7))) == left


def test_a_skipped_last_dose_stays_the_last_when_a_flight_brings_the_end_forward(bot):
    bot.say("I'm in Auckland now")
    bot.say("pills every day at 8am, 2pm and 8pm: 40mg for 1 day, then 20mg for 1 day")
    choose(bot, bot.say("skip the pills on March 12"), "Skip: pills · Thu, Mar 12 at 20:00")
    bot.press(bot.wait(hours=2)[-1], "Done")
    bot.say("I'm in London now")
    assert amounts(bot.wait(days=4)) == [40, 40, 20, 20]


def test_undoing_a_done_in_a_pause_gives_no_time_a_second_row(bot):
    bot.say("pills 6 hours after I last did it")
    bot.say("pause the pills from March 11 until March 14")
    ring = bot.wait(hours=6)[-1]
    bot.wait("2026-03-11 15:00")
    bot.press(ring, "Done")
    bot.wait(minutes=5)
    bot.say("undo")
    bot.wait(days=3)
    times = [row.due_at for row in bot.rows(Occurrence)]
    assert len(times) == len(set(times)) > 10


def test_a_skip_that_a_move_passed_over_holds_when_the_times_come_back(bot):
    bot.say("pills every day at 8am")
    bot.press(bot.wait("2026-03-11 08:01")[-1], "Done")
    bot.say("skip the next pills")
    choose(bot, receipt := bot.say("move the pills to 8am and 8pm"), "pills · Thu, Mar 12 at 20:00 instead")
    assert "Mar 12 at 20:00" in receipt.text
    assert not [label for label in receipt.buttons if "Mar 12 at 08:00" in label]
    bot.say("move the pills to every day at 8am and 9pm starting tomorrow")
    assert rings(bot.wait("2026-03-12 22:00")) == ["Thu 21:00 ⏰ pills"]


def test_a_dose_added_to_a_course_that_ran_out_abroad_rings_on_the_home_clock(bot):
    bot.say("pills every day at 11pm for 2 days")
    bot.say("I'm in Tokyo from March 11 to March 13")
    bot.wait("2026-03-11 01:00")
    receipt = bot.say("pause the pills until March 16")
    bot.wait("2026-03-14 12:00")
    bot.press(receipt, "Add them at the end")
    assert rings(bot.wait(days=5)) == ["Mon 23:00 ⏰ pills"]


def test_a_skipped_dose_has_the_amount_of_its_date_in_a_new_zone(bot):
    bot.say("pills 5mg every 8 hours")
    bot.say("from March 11 the pills is 15mg")
    bot.say("skip the next pills")
    assert [row.amount for row in bot.rows(Occurrence)] == ["5mg"]
    bot.say("I'm in London now")
    assert [row.amount for row in bot.rows(Occurrence)] == ["15mg"]


def test_a_moved_dose_that_has_not_rung_is_not_called_the_last(bot):
    bot.say("pills every day at 3pm")
    choose(bot, bot.say("move the pills to 8pm"), "Only")
    bot.wait("2026-03-10 18:00")
    receipt = bot.say("I'm in Dubai now")
    assert "Wed, Mar 11 at 04:00" in receipt.text
    assert "after your last" not in receipt.text


def test_a_moved_dose_that_a_later_move_passed_over_is_not_doubled(bot):
    bot.say("pills every day at 6pm")
    bot.press(bot.wait("2026-03-10 19:00")[-1], "Done")
    for clock, choice in ("6:15am", "Only"), ("9am", "All"), ("6:15am", "All"), ("1pm", "All"):
        choose(bot, bot.say(f"move the pills to {clock}"), choice)
    assert rings(bot.wait("2026-03-12 23:00")) == ["Wed 06:15 ⏰ pills", "Thu 13:00 ⏰ pills"]
