import pytest

from reminderd.store.tables import Reminder
from tests.harness import BO, GROUP, on_both_databases
from tests.transfer.calendars import WEEKLY, alarm, calendar, event, in_berlin, load, rings

FIRST = "DTSTART:20270310T140000"
MOVED_TIME = "RECURRENCE-ID;TZID=Europe/Berlin:20270308T090000|DTSTART:20270309T130000|SEQUENCE:1"
SURGERY, EARLIER = "DTSTART:20260320T100000", "DTSTART:20260318T100000|SEQUENCE:1"


def send(bot, *parts, **details):
    return bot.say(document=("invite.ics", "text/calendar", calendar(*parts)), **details)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([FIRST], ["DTSTART:20270308T080000|SEQUENCE:1"], "03-08 08:00"),
        ([FIRST], ["DTSTART:20270308T080000"], "03-08 08:00"),
        ([FIRST], [f"{FIRST}|STATUS:CANCELLED"], ""),
        ([FIRST], ["DTSTART:20270201T080000"], ""),
        ([FIRST], [f"{FIRST}|RRULE:FREQ=DAILY;COUNT=2"], "03-10 14:00, 03-11 14:00"),
        ([WEEKLY], [FIRST], "03-10 14:00"),
        ([WEEKLY], [WEEKLY.replace("05T09", "06T10")], "03-02 10:00, 03-09 10:00, 03-16 10:00"),
        ([WEEKLY], [f"{WEEKLY};COUNT=62"], "03-08 09:00"),
        ([WEEKLY], [f"{WEEKLY};UNTIL=20270201"], ""),
        ([f"{WEEKLY};COUNT=62"], [WEEKLY], "03-08 09:00, 03-15 09:00, 03-22 09:00"),
        ([WEEKLY], [f"{WEEKLY}|EXDATE:20270315T080000Z"], "03-08 09:00, 03-22 09:00, 03-29 09:00"),
        ([f"{WEEKLY}|EXDATE:20270308T080000Z"], [WEEKLY], "03-08 09:00, 03-15 09:00, 03-22 09:00"),
        ([WEEKLY], [WEEKLY, MOVED_TIME], "03-09 13:00, 03-15 09:00, 03-22 09:00"),
        ([WEEKLY], [MOVED_TIME], "03-09 13:00, 03-15 09:00, 03-22 09:00"),
        ([WEEKLY], [f"{MOVED_TIME}|STATUS:CANCELLED"], "03-15 09:00, 03-22 09:00, 03-29 09:00"),
        ([WEEKLY, MOVED_TIME], [f"{WEEKLY}|SEQUENCE:2"], "03-08 09:00, 03-15 09:00, 03-22 09:00"),
        ([WEEKLY, MOVED_TIME], [f"{WEEKLY}|SEQUENCE:2|STATUS:CANCELLED"], ""),
        ([f"{FIRST}|RDATE:20270311T140000"], [f"{FIRST}|RDATE:20270312T140000"], "03-10 14:00, 03-12 14:00"),
    ],
)
def test_a_newer_copy_is_named_and_followed_only_with_update(cli, before, after, expected):
    load(cli, calendar(*map(event, before)))
    old, newer = rings(cli), calendar(*map(event, after))
    assert "--update" in load(cli, newer) and rings(cli) == old
    assert "Would change" in load(cli, newer, "--update", "--dry-run") and rings(cli) == old
    load(cli, newer, "--update")
    assert in_berlin(rings(cli)) == expected
    again = load(cli, newer, "--update")
    assert "Added nothing" in again and "Chang" not in again and "Left" not in again


def test_the_difference_is_named_with_both_times(cli):
    load(cli, calendar(event(FIRST)))
    said = load(cli, calendar(event("DTSTART:20270308T080000", title="scan")))
    assert "#1, tea: now Mon, Mar 8 at 08:00, instead of Wed, Mar 10 at 14:00; now called “scan”" in said


def test_words_place_and_warnings_follow_and_what_the_user_added_stays(bot):
    send(bot, event(f"{SURGERY}|LOCATION:Ward 4|{alarm(':-PT1H')}"))
    bot.say("/nag 1")
    bot.press(send(bot, event(f"{SURGERY}|LOCATION:Ward 9|{alarm(':-PT2H')}", title="scan")), "Confirm")
    (row,) = bot.rows()
    assert (row.text, row.origin["details"], row.warnings, row.nag_seconds) == (
        "scan",
        "📍 Ward 9",
        [7200],
        900,
    )
    bot.say("/warn 1 off")
    bot.press(send(bot, event(f"{EARLIER}|{alarm(':-PT3H')}")), "Confirm")
    assert bot.due() == [("tea", "2026-03-18 10:00")] and bot.rows()[0].warnings == []


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        (["DTSTART:20270308T080000|SEQUENCE:1"], [FIRST]),
        (["DTSTART:20270308T080000|DTSTAMP:20270202T000000Z"], [f"{FIRST}|DTSTAMP:20270201T000000Z"]),
        ([WEEKLY, MOVED_TIME], [WEEKLY]),
    ],
)
def test_an_older_copy_changes_nothing(cli, newer, older):
    load(cli, calendar(*map(event, newer)))
    kept = rings(cli)
    assert "older" in load(cli, calendar(*map(event, older)), "--update") and rings(cli) == kept


def test_a_cancelled_event_comes_back_only_with_a_newer_copy(cli):
    load(cli, calendar(event(FIRST)))
    load(cli, calendar("METHOD:CANCEL", event("SEQUENCE:1")), "--update")
    assert "older" in load(cli, calendar(event(FIRST)), "--update") and rings(cli) == []
    load(cli, calendar(event(f"{FIRST}|SEQUENCE:2")))
    assert in_berlin(rings(cli)) == "03-10 14:00"


def test_a_guests_proposal_does_not_move_the_event(cli):
    load(cli, calendar(event(FIRST)))
    load(cli, calendar("METHOD:COUNTER", event("DTSTART:20270308T080000")), "--update")
    assert in_berlin(rings(cli)) == "03-10 14:00"


@on_both_databases
def test_in_the_chat_a_change_waits_for_confirm_across_a_restart_and_can_be_undone(bot):
    send(bot, event(SURGERY))
    question = send(bot, event(EARLIER))
    bot.say("yes")
    assert "Mar 18" in question.text and bot.due() == [("tea", "2026-03-20 10:00")]
    bot.restart().press(question, "Confirm")
    assert "Moved: tea" in question.text and bot.due() == [("tea", "2026-03-18 10:00")]
    bot.press(question, "Undo")
    assert bot.due() == [("tea", "2026-03-20 10:00")]
    assert "Confirm" in send(bot, event(EARLIER)).buttons


@pytest.mark.parametrize(
    "change", ["/move 1 to Saturday 9am", "/rename 1 to my own words", "/cancel 1", "/done 1"]
)
@pytest.mark.parametrize("newer", [EARLIER, f"{SURGERY}|SEQUENCE:1|LOCATION:Ward 9"])
def test_a_reminder_that_its_user_has_changed_is_reported_and_left(bot, change, newer):
    send(bot, event(SURGERY))
    bot.say(change)
    kept = bot.due()
    assert "Imported before: 1" in send(bot, event(SURGERY)).text
    reply = send(bot, event(newer))
    assert "You have changed these since" in reply.text and not reply.buttons and bot.due() == kept


def test_a_change_made_while_the_question_waits_costs_only_that_event(bot):
    send(bot, event(SURGERY), event(SURGERY, title="vet", uid=2))
    question = send(bot, event(EARLIER), event(EARLIER, title="vet", uid=2))
    bot.say("/move 1 to Saturday 9am")
    bot.press(question, "Confirm")
    assert "has changed since" in question.text
    assert bot.due() == [("tea", "2026-03-14 09:00"), ("vet", "2026-03-18 10:00")]


def test_a_series_keeps_its_users_skip_and_rings_no_dose_twice(bot):
    send(bot, event("DTSTART:20260301T150000|RRULE:FREQ=DAILY"))
    (ring,) = bot.wait("2026-03-10 15:00")
    bot.press(ring, "Done")
    bot.say("/skip 1 next")
    bot.press(send(bot, event("DTSTART:20260301T160000|RRULE:FREQ=DAILY")), "Confirm")
    assert bot.due() == [("tea", "2026-03-12 16:00")]


def test_travel_is_no_change_by_the_user(bot):
    send(bot, event("DTSTART:20260301T090000|RRULE:FREQ=WEEKLY;COUNT=5"))
    bot.say("/timezone Tokyo")
    assert "Confirm" in send(bot, event("DTSTART:20260301T100000|RRULE:FREQ=WEEKLY;COUNT=5")).buttons


def test_an_event_that_has_rung_rings_again_when_it_is_moved(bot):
    send(bot, event("DTSTART:20260310T150000"))
    bot.press(bot.wait("2026-03-10 15:00")[0], "Done")
    bot.press(send(bot, event(EARLIER)), "Confirm")
    assert bot.due() == [("tea", "2026-03-18 10:00")]


def test_another_members_copy_changes_nothing(bot):
    send(bot, event(SURGERY), chat=GROUP, text="/import")
    reply = send(bot, event(EARLIER), user=BO, chat=GROUP, text="/import")
    assert "Someone else" in reply.text and bot.due() == [("tea", "2026-03-20 10:00")]


def test_a_reminder_that_the_release_imported_follows_too(cli):
    load(cli, calendar(event(FIRST)))
    with cli.session() as session:
        session.get(Reminder, 1).origin = {}
    load(cli, calendar(event("DTSTART:20270308T080000")), "--update")
    assert in_berlin(rings(cli)) == "03-08 08:00"


def test_a_reminder_still_follows_its_event_after_a_move_to_another_database(cli):
    load(cli, calendar(event(f"{WEEKLY}|SEQUENCE:1")))
    exported = cli("export").out
    cli.use("new.db")
    damaged = exported.replace('"rule": "FREQ=WEEKLY"', '"rule": "often"')
    assert "origin" in cli("import", "-", stdin=damaged, exits=1).err
    cli("import", "-", stdin=exported)
    assert "older" in load(cli, calendar(event(FIRST)), "--update")
    load(cli, calendar(event(f"{FIRST}|SEQUENCE:2")), "--update")
    assert in_berlin(rings(cli)) == "03-10 14:00"


def test_an_event_under_a_new_uid_is_not_set_twice_nor_lost_with_its_old_one(cli):
    load(cli, calendar(event(FIRST)))
    assert "1 already there" in load(cli, calendar(event(FIRST, uid=2)))
    load(cli, calendar(event(f"{FIRST}|STATUS:CANCELLED"), event(FIRST, uid=2)), "--update")
    assert [job["uid"] for job in cli.jobs()] == ["2"]


PHYSIO = "DTSTART:20310303T100000Z|RRULE:FREQ=WEEKLY"
MOVED_ONCE = event("SEQUENCE:1|RECURRENCE-ID:20310310T100000Z|DTSTART:20310311T150000Z")


@pytest.mark.parametrize("ending", ["|EXDATE:20310310T100000Z", ";UNTIL=20310305T000000Z", ";COUNT=1"])
@pytest.mark.parametrize("order", ["together", "after the move", "before the move"])
def test_a_moved_time_that_was_then_deleted_does_not_ring(cli, ending, order):
    deleted = event(f"SEQUENCE:2|{PHYSIO}{ending}")
    files = {
        "together": [(deleted, MOVED_ONCE)],
        "after the move": [(event(PHYSIO), MOVED_ONCE), (deleted, MOVED_ONCE)],
        "before the move": [(deleted,), (MOVED_ONCE,)],
    }
    for parts in files[order]:
        load(cli, calendar(*parts), "--update")
    assert [job["next_at"][:10] for job in cli.jobs()] == ["2031-03-03"]


def test_a_moved_time_that_is_newer_than_its_exception_rings(cli):
    load(cli, calendar(event(f"{PHYSIO}|EXDATE:20310310T100000Z"), MOVED_ONCE))
    assert [job["next_at"][:10] for job in cli.jobs()] == ["2031-03-03", "2031-03-11"]
