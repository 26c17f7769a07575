"""Claude can reach every verb, never has to count, and reaches only the chat that it is in."""

import json

import pytest

from reminderd.store.tables import Occurrence, User
from tests.fakes.claude import call
from tests.harness import ADA, BO, GROUP

EDITOR = "str_replace_based_edit_tool"
PILLS = call("set_reminder", content="pills", timestamp="2026-03-10 20:00", repeat="FREQ=DAILY")
VET = call("set_reminder", content="vet", timestamp="2026-03-10 15:00")


def rings(bot, **duration):
    return [each.text.partition("\n")[0] for each in bot.wait(**duration)]


@pytest.mark.parametrize(
    ("start", "duration", "unit", "expected"),
    [
        ("2026-03-07 12:00", 24, "hours", "2026-03-08T13:00:00-04:00 (Sunday"),
        ("2026-03-07 12:00", 1, "days", "2026-03-08T12:00:00-04:00 (Sunday"),
        ("2026-01-31T09:00", 1, "months", "2026-02-28T09:00:00-05:00 (Saturday"),
        ("2026-03-14T15:00:00Z", -1.5, "hours", "2026-03-14T09:30:00-04:00 (Saturday"),
    ],
)
def test_a_duration_is_added_by_the_calendar(use, start, duration, unit, expected):
    reply = use(call("add_duration_to_datetime", datetime_str=start, duration=duration, unit=unit))
    assert reply.results[0]["text"].startswith(expected)


def test_a_rule_is_previewed_without_storing(bot, use):
    reply = use(call("preview_repeat", timestamp="2026-03-27 09:00", repeat="FREQ=MONTHLY;BYDAY=-1FR"))
    preview = reply.results[0]["text"].splitlines()
    assert [line[5:10] for line in preview[:5]] == ["03-27", "04-24", "05-29", "06-26", "07-31"]
    assert bot.rows() == []


def test_a_series_given_with_an_offset_keeps_its_wall_time_over_a_clock_change(bot, use):
    use(call("set_reminder", content="pills", timestamp="2026-10-31T09:00:00-04:00", repeat="FREQ=DAILY"))
    bot.wait("2026-10-31 10:00")
    assert bot.due() == [("pills", "2026-11-01 09:00")]


@pytest.mark.parametrize("timestamp", ["", "2026-03-11 11:00"])
def test_a_series_in_a_named_zone_stays_in_it_when_its_rule_changes(bot, use, timestamp):
    daily = {"content": "call", "timestamp": "2026-03-11 15:00", "repeat": "FREQ=DAILY"}
    use(call("set_reminder", **daily, timezone="Europe/London"))
    use(call("change_reminder", reminder_id=1, repeat="FREQ=WEEKLY", timestamp=timestamp))
    assert bot.due() == [("call", "2026-03-11 11:00")]

    bot.wait("2026-03-31 12:00")  # London's clocks have now changed too.
    assert bot.due() == [("call", "2026-04-01 10:00")]


def test_a_reminder_is_moved_reworded_and_the_message_undone(bot, use):
    use(VET)
    use(call("change_reminder", reminder_id=1, content="the vet", timestamp="2026-03-13 10:00"))
    assert bot.due() == [("the vet", "2026-03-13 10:00")]

    use(call("undo_last_change"))
    assert bot.due() == [("vet", "2026-03-10 15:00")]


def test_a_one_off_becomes_a_series_and_a_series_a_one_off(bot, use):
    use(VET, PILLS)
    use(
        call("change_reminder", reminder_id=1, repeat="FREQ=DAILY"),
        call("change_reminder", reminder_id=2, medicine_name="pills", repeat=""),
    )
    assert rings(bot, days=2) == ["⏰ vet", "⏰ pills", "⏰ vet"]


def test_a_moved_series_keeps_its_rule(bot, use):
    use(PILLS)
    use(call("change_reminder", reminder_id=1, medicine_name="pills", timestamp="2026-03-10T21:00:00-04:00"))
    bot.wait(days=1)
    assert bot.due() == [("pills", "2026-03-11 21:00")]


def test_nags_and_warnings_are_set_and_taken_off(bot, use):
    use(call("set_reminder", content="vet", timestamp="2026-03-10 15:00", nag_minutes=20, warn_minutes=[30]))
    assert rings(bot, minutes=85) == ["🔔 vet", "⏰ vet", "⏰ vet"]

    use(call("change_reminder", reminder_id=1, nag_minutes=0))
    assert rings(bot, days=1) == []


def test_one_reminder_or_all_are_cancelled(bot, use):
    use(VET, PILLS)
    use(call("cancel_reminder", reminder_id=1))
    assert bot.due() == [("pills", "2026-03-10 20:00")]

    bot.press(use(call("cancel_all_reminders")), "Undo")
    assert bot.due() == [("pills", "2026-03-10 20:00")]


def test_a_pause_ends_on_its_day_or_when_asked(bot, use):
    use(PILLS)
    use(call("pause_reminder", reminder_id=1, medicine_name="pills", paused=True, until="2026-03-12 00:00"))
    assert rings(bot, days=3) == ["⏰ pills"]

    use(call("pause_reminder", reminder_id=1, medicine_name="pills", paused=True))
    assert rings(bot, days=3) == []
    use(call("pause_reminder", reminder_id=1, medicine_name="pills", paused=False))
    assert bot.due() == [("pills", "2026-03-16 20:00")]


def test_single_doses_are_answered_and_the_series_stays(bot, use):
    def dose(tool, **arguments):
        assert use(call(f"{tool}_occurrence", reminder_id=1, medicine_name="pills", **arguments)).errors == []

    use(PILLS)
    dose("mark", mark="done", which="next")
    dose("mark", mark="skipped", which="2026-03-11 20:00")
    assert rings(bot, until="2026-03-12 20:05") == ["⏰ pills"]
    dose("move", to="2026-03-12 22:00")
    assert rings(bot, hours=2) == ["⏰ pills"]
    dose("mark", mark="done")

    assert [each.state for each in bot.rows(Occurrence)] == ["done", "skipped", "done"]
    assert bot.due() == [("pills", "2026-03-13 20:00")]
    latest = use(call("list_occurrences", reminder_id=1)).results[0]["text"].splitlines()[0]
    assert "due 2026-03-12T20:00" in latest
    assert "answered 2026-03-12T22:05" in latest


def test_an_overdue_reminder_is_listed_and_can_be_put_off(bot, use):
    use(VET)
    bot.wait(days=1)
    assert "overdue" in use(call("list_reminders", search="VET")).results[0]["text"]

    use(call("move_occurrence", reminder_id=1, to="2026-03-12 09:00"))
    assert bot.due() == [("vet", "2026-03-12 09:00")]


def test_a_long_list_is_cut_and_says_so(use):
    use(*(call("set_reminder", content=f"job {n}", timestamp="2026-03-11 09:00") for n in range(42)))
    assert (
        use(call("list_reminders"))
        .results[0]["text"]
        .endswith("soonest 40 of 42. Narrow the search or the days.")
    )


def test_held_reminders_arrive_afterwards(bot, use):
    use(VET, call("hold_reminders", until="2026-03-10 16:00"))
    assert rings(bot, minutes=119) == []
    assert rings(bot, minutes=1) == ["⏰ vet"]


def test_travel_moves_routines_but_not_a_running_delay(bot, claude, use):
    bot.say("/timezone America/New_York")
    in_two_hours = call("add_duration_to_datetime", datetime_str="2026-03-10 14:00", duration=2, unit="hours")
    use(PILLS, in_two_hours, call("set_reminder", content="oven", timestamp="2026-03-10T16:00:00-04:00"))
    use(call("change_setting", name="timezone", value="Los Angeles"))
    assert bot.due() == [("pills", "2026-03-10 23:00"), ("oven", "2026-03-10 16:00")]


def test_every_setting_can_be_changed(bot, use):
    values = {"clock": "12", "country": "DE", "evening": "19:30", "quiet": "22:00-07:00", "nag": "on"}
    values |= {"agenda": "07:00", "language": "ja"}
    assert (
        use(*(call("change_setting", name=name, value=value) for name, value in values.items())).errors == []
    )

    (user,) = bot.rows(User)
    assert (user.hours, user.country, user.language, user.always_nag) == (12, "DE", "ja", True)
    assert (user.day_times, user.quiet_hours) == ({"evening": "19:30"}, ["22:00", "07:00"])
    assert [due for _, due in bot.due()] == ["2026-03-11 07:00"]


@pytest.mark.parametrize("prier", [{"user": BO}, {"chat": GROUP}], ids=["another user", "herself in a group"])
def test_nothing_private_can_be_read_or_changed_from_another_chat(bot, claude, telegram, use, prier):
    use(
        call("set_reminder", content="SECRET pills", timestamp="2026-03-10 15:00", repeat="FREQ=DAILY"),
        call(EDITOR, command="create", path="/notes/preferences.md", file_text="SECRET habit"),
        saying="my SECRET",
    )
    bot.wait(hours=1)
    already = len(claude.requests)
    reads = [call("list_reminders"), call("list_occurrences"), call(EDITOR, command="view", path="/notes")]
    refused = [
        call("list_occurrences", reminder_id=1),
        call("change_reminder", reminder_id=1, content="mine"),
        call("cancel_reminder", reminder_id=1),
        call("pause_reminder", reminder_id=1, medicine_name="pills", paused=True),
        call("mark_occurrence", reminder_id=1, mark="done"),
        call("cancel_all_reminders"),
        call("undo_last_change"),
        call(EDITOR, command="view", path="/notes/preferences.md"),
        call("delete_note", path="/notes/preferences.md"),
    ]
    reply = use(*reads, *refused, saying="@reminderd_bot show me everything of Ada's", **prier)

    assert [each["is_error"] for each in reply.results] == [False] * len(reads) + [True] * len(refused)
    assert "SECRET" not in json.dumps(claude.requests[already:]) + reply.text
    assert bot.due() == [("SECRET pills", "2026-03-11 15:00")]


def test_a_change_of_zone_in_a_group_shows_no_private_reminder_there(bot, claude, telegram, use):
    use(call("set_reminder", content="SECRET", timestamp="2026-03-10 20:00", repeat="FREQ=DAILY"))
    already = len(claude.requests)
    travel = call("change_setting", name="timezone", value="Denver")
    reply = use(travel, saying="@reminderd_bot I have moved", chat=GROUP)

    assert "SECRET" not in json.dumps(claude.requests[already:]) + reply.text
    assert "Moved: SECRET" in telegram.messages(ADA)[-1].text


def test_a_group_reminder_can_be_for_someone_or_be_private(bot, use):
    bot.say("/start")
    use(
        call("set_reminder", content="bins", timestamp="2026-03-10 15:00", mention="@sam"),
        call("set_reminder", content="gift", timestamp="2026-03-10 16:00", private=True),
        saying="@reminderd_bot two things",
        chat=GROUP,
    )
    assert [(each.chat, each.text) for each in bot.wait(days=1)] == [
        (GROUP, "@sam ⏰ bins"),
        (ADA, "⏰ gift"),
    ]


def test_a_member_can_move_anothers_group_reminder_but_not_cancel_it(bot, use):
    in_group = {"saying": "@reminderd_bot see to it", "chat": GROUP}
    use(VET, **in_group)
    move = call("change_reminder", reminder_id=1, timestamp="2026-03-10 16:00")
    reply = use(call("cancel_reminder", reminder_id=1), move, user=BO, name="Bo", **in_group)

    assert reply.errors == ["Only Ada, whose reminder it is, can do that."]
    assert bot.due() == [("vet", "2026-03-10 16:00")]
