"""Through Claude's tools, one medicine is one reminder, and a change leaves alone what it does not name."""

import pytest

from tests.fakes.claude import call

TAPER = [{"days": 2, "amount": "40mg"}, {"days": 2, "amount": "20mg"}]
ON_AND_OFF = [{"days": 3}, {"days": 2, "off": True}]


def pills(repeat="FREQ=DAILY", timestamp="2026-03-10T20:00", content="pills", **more):
    return call("set_reminder", content=content, timestamp=timestamp, repeat=repeat, **more)


def on_pills(tool, **arguments):
    return call(tool, reminder_id=1, **{"medicine_name": "pills"} | arguments)


def change(**arguments):
    return on_pills("change_reminder", **arguments)


def mark(what, which):
    return on_pills("mark_occurrence", mark=what, which=which)


def rings(bot, days=12):
    """Returns the day, time and first line of each ring, as "11 08:00 pills"."""
    found = []
    while due := [at for _, at in bot.due() if at < f"2026-03-{10 + days}"]:
        found += [f"{due[0][8:]} {ring.text.splitlines()[0][2:]}" for ring in bot.wait(due[0])]
    return found


def clocks(bot, days=12):
    return [ring[:8] for ring in rings(bot, days)]


def test_a_taper_rings_each_amount_and_keeps_them_when_it_moves(bot, use):
    use(pills(stages=TAPER))
    bot.wait("2026-03-11 07:00")
    bot.say("done")
    assert use(change(timestamp="2026-03-11T21:00")).errors == []
    assert rings(bot) == ["11 21:00 pills 40mg", "12 21:00 pills 20mg", "13 21:00 pills 20mg"]


def test_a_cycle_under_way_keeps_its_breaks_through_new_times(bot, use):
    use(pills(timestamp="2026-03-09T20:00", stages=ON_AND_OFF, cycle=True))
    use(change(times=["21:00"]))
    assert clocks(bot, 7) == ["10 21:00", "11 21:00", "14 21:00", "15 21:00", "16 21:00"]


def test_new_stages_keep_the_cycling_and_the_last_day(bot, use):
    use(pills("FREQ=DAILY;UNTIL=20260315", stages=ON_AND_OFF, cycle=True))
    use(change(stages=[{"days": 1}, {"days": 1, "off": True}]))
    assert clocks(bot) == ["10 20:00", "12 20:00", "14 20:00"]


def test_uneven_times_are_one_reminder(bot, use):
    use(pills("FREQ=DAILY", "2026-03-10T20:30", days=2, times=["08:00", "20:30"]))
    assert clocks(bot) == ["10 20:30", "11 08:00", "11 20:30", "12 08:00"]


@pytest.mark.parametrize(
    "second",
    [
        pills("FREQ=DAILY;COUNT=3", "2026-03-11T08:00", "pred 40mg"),
        pills(timestamp="2026-03-13T20:00", content="pred 20mg"),
    ],
    ids=["another time", "another stage"],
)
def test_a_medicine_is_not_split_over_two_reminders(bot, use, second):
    (error,) = use(pills("FREQ=DAILY;COUNT=3", content="pred 40mg"), second).errors
    assert ("one medicine is one reminder" in error, len(bot.rows())) == (True, 1)


@pytest.mark.parametrize(
    "arguments",
    [
        {"times": ["09:00", "21:00"]},
        {"repeat": "FREQ=DAILY;BYHOUR=9,21"},
        {"repeat": "FREQ=DAILY;BYHOUR=9,21;COUNT=6", "timestamp": "2026-03-11T21:00"},
    ],
)
def test_new_times_keep_the_doses_left_and_ring_at_no_old_time(bot, claude, use, arguments):
    use(pills("FREQ=DAILY;BYHOUR=8,20", days=3))
    bot.wait("2026-03-11 08:05")
    bot.say("done")
    assert use(change(**arguments)).errors == []

    told = claude.requests[-2].last_user_text
    assert "repeat FREQ=DAILY;BYHOUR=8,20; at 08:00, 20:00; times left 4 of 6; last 2026-03-13T08:00" in told
    assert clocks(bot) == ["11 21:00", "12 09:00", "12 21:00", "13 09:00"]


def test_new_days_keep_the_clock_time_nags_and_warnings(bot, use):
    use(pills("FREQ=WEEKLY;BYDAY=MO", "2026-03-16T07:30", nag_minutes=10, warn_minutes=[5]))
    assert (
        "nag_minutes 10, at most 6 times; warn_minutes 5"
        in use(change(repeat="FREQ=WEEKLY;BYDAY=TH")).results[0]["text"]
    )
    assert bot.due() == [("pills", "2026-03-12 07:30")]


def test_a_series_that_begins_later_is_not_brought_forward_by_new_times(bot, use):
    use(pills(timestamp="2026-04-01T20:00"))
    use(change(times=["08:00", "20:00"]))
    assert bot.due() == [("pills", "2026-04-01 08:00")]


def test_new_days_do_not_quietly_drop_a_days_second_dose(use):
    use(pills("FREQ=DAILY;BYHOUR=8,20"))
    assert "several times a day" in use(change(repeat="FREQ=WEEKLY;BYDAY=MO,TU")).errors[0]


def test_a_new_end_and_a_later_amount_change_nothing_else(bot, use):
    use(pills(content="pills 5mg"))
    use(
        change(repeat="FREQ=DAILY;UNTIL=20260312"),
        on_pills("change_doses", amount="10mg", start="2026-03-12T00:00"),
    )
    assert rings(bot) == ["10 20:00 pills 5mg", "11 20:00 pills 5mg", "12 20:00 pills 10mg"]


def test_a_stretch_is_skipped_partly_taken_back_and_made_up(bot, use):
    use(pills("FREQ=DAILY;COUNT=4"))
    skipped = use(on_pills("skip_days", skipped=True, start="2026-03-11T00:00", until="2026-03-13T00:00"))
    assert "times left 2 of 4" in skipped.results[0]["text"]
    assert use(mark("unmarked", "2026-03-12T20:00"), change(make_up=True)).errors == []
    assert clocks(bot) == ["10 20:00", "12 20:00", "13 20:00", "14 20:00"]


def test_a_pause_can_begin_later(bot, use):
    use(pills())
    use(on_pills("pause_reminder", paused=True, start="2026-03-11T00:00", until="2026-03-13T00:00"))
    assert clocks(bot, 4) == ["10 20:00", "13 20:00"]


@pytest.mark.parametrize(("called_off", "away"), [(False, "12 23:00"), (True, "12 20:00")])
def test_a_trip_moves_a_routine_for_its_days_unless_it_is_called_off(bot, use, called_off, away):
    zone = "America/Los_Angeles"
    use(pills(), call("plan_trip", timezone=zone, first_day="2026-03-12", last_day="2026-03-12"))
    if called_off:
        use(call("plan_trip", timezone=zone))
    bot.wait("2026-03-12 12:00")
    assert bot.due() == [("pills", f"2026-03-{away}")]
    bot.wait("2026-03-13 12:00")
    assert bot.due() == [("pills", "2026-03-13 20:00")]


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (pills(timestamp="2026-11-10T08:00-04:00"), "no offset, as in 2026-11-10T08:00"),
        (pills(None, "2026-03-11T08:00Z"), "no offset"),
        (pills("FREQ=DAILY;UNTIL=20260315T235959Z", "2026-03-10T21:00"), "UNTIL=20260315."),
        (pills("FREQ=DAILY;UNTIL=20260315T000000"), "UNTIL=20260315."),
        (pills("FREQ=DAILY;BYHOUR=8,20;UNTIL=20260315T080000"), "UNTIL=20260315."),
        (pills(times=["08:00", "21:00"]), "first of those times"),
        (pills(cycle=True), "needs stages"),
        (change(medicine_name="", timestamp="2026-03-11T08:00Z"), "no offset"),
        (change(medicine_name=""), "nothing to change"),
        (call("move_occurrence", reminder_id=1, which="next", to="2026-03-11T08:00+01:00"), "no offset"),
        (call("hold_reminders", until="2026-03-11T08:00Z"), "no offset"),
    ],
)
def test_a_slip_is_sent_back_with_its_correction(bot, use, mistake, advice):
    bot.say("/remind vet tomorrow at 9am")
    assert advice in use(mistake, saying="z la tabletki").errors[0]
    assert bot.due() == [("vet", "2026-03-11 09:00")]


@pytest.mark.parametrize(
    ("right", "said", "due"),
    [
        (pills(None, "2026-03-11T15:00Z"), "morgen um 15 Uhr UTC", "2026-03-11 11:00"),
        (pills(None, "2026-03-11T15:00+09:00", timezone="Asia/Tokyo"), "明日", "2026-03-11 02:00"),
        (pills("FREQ=DAILY;UNTIL=20260316T035959Z"), "bis Sonntag", "2026-03-10 20:00"),
        (pills("FREQ=HOURLY;UNTIL=20260310T220000"), "bis zehn", "2026-03-10 20:00"),
        (pills(None, "2026-03-14T01:00", weekday="Friday"), "Freitagnacht", "2026-03-14 01:00"),
    ],
)
def test_what_only_looks_like_a_slip_is_stored(bot, use, right, said, due):
    assert (use(right, saying=said).errors, bot.due()) == ([], [("pills", due)])


def test_a_new_amount_in_another_script_replaces_the_old_one(bot, use):
    use(pills(content="конкор 5 мг"))
    use(on_pills("change_doses", medicine_name="Конкор", amount="2,5 мг"))
    assert rings(bot, 1) == ["10 20:00 конкор 2,5 мг"]


def test_a_restated_count_adds_no_doses_and_says_how_to_add_them(bot, use):
    use(pills("FREQ=DAILY;COUNT=5"))
    bot.wait("2026-03-11 07:00")
    (result,) = use(change(repeat="FREQ=DAILY;COUNT=5")).results
    assert ("times left 4 of 5" in result["text"], "give doses_left" in result["text"]) == (True, True)

    reply = use(change(doses_left=5))
    assert ("Changed: pills" in reply.text, "5 left of 6" in reply.text) == (True, True)
    assert clocks(bot) == [f"{day} 20:00" for day in range(11, 16)]


def test_the_doses_left_leave_out_a_skipped_one_and_keep_the_last_stage(bot, use):
    use(pills(stages=TAPER), mark("skipped", "2026-03-11T20:00"), change(doses_left=4))
    assert rings(bot) == ["10 20:00 pills 40mg", *(f"{day} 20:00 pills 20mg" for day in (12, 13, 14))]


@pytest.mark.parametrize(("more", "at"), [({}, "20:00"), ({"timestamp": "2026-03-13T09:00"}, "09:00")])
def test_a_finished_course_is_restarted_from_now(bot, use, more, at):
    use(pills("FREQ=DAILY;COUNT=2"))
    bot.wait("2026-03-11 20:05")
    bot.say("done")
    bot.wait("2026-03-13 07:00")
    assert use(call("list_occurrences"), change(doses_left=2, **more)).errors == []
    assert clocks(bot) == [f"13 {at}", f"14 {at}"]


@pytest.mark.parametrize("count", [0, -1, 10**9])
def test_an_impossible_number_of_doses_left_changes_nothing(bot, use, count):
    use(pills("FREQ=DAILY;COUNT=2"))
    assert (len(use(change(doses_left=count)).errors), bot.rows()[0].rule) == (1, "FREQ=DAILY;COUNT=2")


def test_a_one_off_that_is_given_a_repeat_keeps_its_time(bot, use):
    use(pills(None, "2026-03-11T09:00"))
    use(change(repeat="FREQ=MONTHLY;BYMONTHDAY=-1"))
    assert clocks(bot, 22) == ["11 09:00", "31 09:00"]


@pytest.mark.parametrize("repeat", ["FREQ=DAILY", None])
def test_the_time_at_which_it_was_done_is_recorded(bot, use, repeat):
    use(pills(repeat))
    bot.wait("2026-03-10 23:00")
    reply = use(on_pills("mark_occurrence", mark="done", at="2026-03-10T20:15"))
    assert "Done: Tue, Mar 10 at 20:15" in reply.text


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ({}, {"stages": ON_AND_OFF}),
        *(({"stages": ON_AND_OFF, "cycle": True}, again) for again in ({"stages": ON_AND_OFF}, {})),
    ],
)
def test_a_change_takes_a_past_first_day_of_a_cycle(bot, use, first, again):
    use(pills(**first))
    assert use(change(timestamp="2026-03-08T20:00", cycle=True, **again)).errors == []
    assert clocks(bot, 7) == ["10 20:00", "13 20:00", "14 20:00", "15 20:00"]


def test_weekends_can_have_their_own_times(bot, use):
    week = [{"days": 5, "times": ["07:00"]}, {"days": 2, "times": ["09:30"]}]
    assert use(pills(timestamp="2026-03-09T07:00", stages=week, cycle=True)).errors == []
    assert clocks(bot, 7) == ["11 07:00", "12 07:00", "13 07:00", "14 09:30", "15 09:30", "16 07:00"]


def test_each_time_of_day_has_its_amount_whichever_comes_first(bot, use):
    use(pills(times=["08:00", "20:00"], amounts=["10 units", "6 units"]))
    assert rings(bot, 2) == ["10 20:00 pills 6 units", "11 08:00 pills 10 units", "11 20:00 pills 6 units"]
    bot.say("done")
    use(on_pills("change_doses", amount="7 units"))
    use(change(times=["21:00", "08:00"], amounts=["4 units", "12 units"]))
    assert rings(bot, 3) == ["12 08:00 pills 12 units", "12 21:00 pills 4 units"]


def test_the_context_says_what_became_of_each_time_that_was_taken_out(claude, use):
    moved = on_pills("move_occurrence", which="2026-03-12T20:00", to="2026-03-12T22:00")
    use(pills(), mark("done", "next"), mark("skipped", "2026-03-11T20:00"), moved)
    use(call("list_reminders"))
    assert (
        "2026-03-10T20:00:00-04:00 (Tue) done early, 2026-03-11T20:00:00-04:00 (Wed) skipped, "
        "2026-03-12T20:00:00-04:00 (Thu) moved to 2026-03-12T22:00:00-04:00 (Thu)"
    ) in claude.requests[-2].last_user_text


def test_a_trip_with_one_day_is_sent_back(use):
    (error,) = use(call("plan_trip", timezone="Asia/Tokyo", first_day="2026-03-12")).errors
    assert "ask for the other" in error


def test_new_stages_part_way_keep_the_count_and_are_no_move(bot, use):
    use(pills(stages=TAPER))
    bot.wait("2026-03-12 07:00")
    reply = use(change(stages=[{"days": 5, "amount": "20mg"}, {"days": 4, "amount": "10mg"}]))
    assert ("Changed: pills" in reply.text, "9 left of 11" in reply.text) == (True, True)
    assert bot.wait("2026-03-12 20:00")[-1].text.splitlines()[:2] == ["⏰ pills 20mg", "3 of 11"]
    assert "Moved: pills" in use(change(times=["21:00"])).text
