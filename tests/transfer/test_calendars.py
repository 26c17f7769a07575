from datetime import UTC, datetime, timedelta

import pytest
import recurring_ical_events
from icalendar import Calendar

from reminderd.core import limits
from tests.transfer.calendars import OWN_ZONE, WEEKLY, alarm, calendar, event, in_berlin, load, rings


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([event("DTSTART:20270302T080000Z")], "03-02 09:00"),
        ([event("DTSTART:20270302T080000")], "03-02 08:00"),
        ([event("DTSTART;VALUE=DATE:20270302")], "03-02 09:00"),
        ([event("DTSTART;TZID=Asia/Tokyo:20270302T170000")], "03-02 09:00"),
        ([event('DTSTART;TZID="Tokyo Standard Time":20270302T170000')], "03-02 09:00"),
        ([event("DTSTART;TZID=/mozilla.org/20050126_1/Asia/Tokyo:20270302T170000")], "03-02 09:00"),
        ([event("DTSTART:20270201T080000|DUE:20270302T100000", "VTODO")], "03-02 10:00"),
        ([event(alarm(";VALUE=DATE-TIME:20270302T100000Z"), "VTODO")], "03-02 11:00"),
        ([event("DTSTART;VALUE=DATE:19800305|RRULE:FREQ=YEARLY;UNTIL=20270305")], "03-05 09:00"),
        ([event(WEEKLY)], "03-08 09:00, 03-15 09:00, 03-22 09:00"),
        ([event(WEEKLY + ";COUNT=62")], "03-08 09:00"),
        ([event("DTSTART:20270322T080000Z|RRULE:FREQ=WEEKLY;COUNT=2")], "03-22 09:00, 03-29 10:00"),
        (
            [event(WEEKLY + "|EXDATE:20270308T080000Z,20270315T080000Z|EXDATE;VALUE=DATE:20270329")],
            "03-22 09:00, 04-05 09:00, 04-12 09:00",
        ),
        (
            [event(WEEKLY + "|RDATE;TZID=Europe/Berlin:20270309T120000,20270315T090000")],
            "03-08 09:00, 03-09 12:00, 03-15 09:00",
        ),
        (
            [
                event("RECURRENCE-ID;TZID=Europe/Berlin:20270308T090000|DTSTART:20270309T130000Z"),
                event(WEEKLY),
                event("RECURRENCE-ID:20270315T080000Z|DTSTART:20270315T080000Z|STATUS:CANCELLED"),
            ],
            "03-09 14:00, 03-22 09:00, 03-29 09:00",
        ),
        (
            [OWN_ZONE, event("DTSTART;TZID=Customized Time Zone:20270308T090000|RRULE:FREQ=WEEKLY")],
            "03-08 15:00, 03-15 14:00, 03-22 14:00",
        ),
        ([event("DTSTART;TZID=Customized Time Zone:20270315T090000"), OWN_ZONE], "03-15 14:00"),
        (
            [event(WEEKLY + ";BYDAY=MO, WE|EXDATE: 20270303T080000Z, 20270308T080000Z")],
            "03-10 09:00, 03-15 09:00, 03-17 09:00",
        ),
        ([event("DTSTART:20270302T080000|RRULE:|EXDATE:")], "03-02 08:00"),
        ([event("DTSTART;VALUE=DATE:16040305|RRULE:FREQ=YEARLY;UNTIL=20270305")], "03-05 09:00"),
        (["X-WR-TIMEZONE:Asia/Tokyo", event("DTSTART:20270302T180000")], "03-02 10:00"),
        (["X-WR-TIMEZONE:Asia/Tokyo", event("DTSTART;VALUE=DATE:20270302")], "03-02 09:00"),
        ([event("DTSTART;TZID=Asia/Tokyo:20270303T000000|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE")], "03-03 09:00"),
        (
            [
                event(
                    "DTSTART;VALUE=DATE:20270302|RRULE:FREQ=DAILY|EXDATE:20270303T000000|EXDATE:20270304T230000Z"
                )
            ],
            "03-02 09:00, 03-04 09:00, 03-06 09:00",
        ),
        ([event("DTSTART:20270302T080000"), event("DTSTART:20270303T080000")], "03-02 08:00, 03-03 08:00"),
        (
            [event("DTSTART:20270303T080000|SEQUENCE:2"), event("DTSTART:20270302T080000|SEQUENCE:1")],
            "03-03 08:00",
        ),
        (
            [event(f"DTSTART:2027030{day}T080000|DTSTAMP:2027010{day}T000000Z") for day in (2, 4, 3)],
            "03-04 08:00",
        ),
        ([event(f"{WEEKLY};COUNT=62|RRULE:FREQ=WEEKLY;COUNT=62")], "03-08 09:00"),
        ([event("DTSTART;TZID=:20270302T080000")], "03-02 08:00"),
        (
            [OWN_ZONE.replace("Customized Time Zone", ""), event("DTSTART;TZID=:20270302T080000")],
            "03-02 14:00",
        ),
        (
            [
                OWN_ZONE.replace("INTERVAL=1", "BYMINUTE=0;BYHOUR=2"),
                event("DTSTART;TZID=Customized Time Zone:20270315T090000"),
            ],
            "03-15 14:00",
        ),
        ([event(f"DTSTART;VALUE=DATE:20270328|{alarm(':PT20H')}")], "03-28 20:00"),
        (
            [event(f"DUE;VALUE=DATE:20270310|{alarm(';VALUE=DATE-TIME:20270310T180000Z')}", "VTODO")],
            "03-10 19:00",
        ),
        (
            [event(f"DTSTART:20270310T090000|DURATION:PT1H|{alarm(';RELATED=END:PT0S')}")],
            "03-10 09:00, 03-10 10:00",
        ),
        (
            [event(f"{WEEKLY};COUNT=63|EXDATE:20270308T080000Z|{alarm(':PT16H')}")],
            "03-02 01:00, 03-15 09:00, 03-16 01:00",
        ),
    ],
)
def test_times_are_read_as_calendars_mean_them(cli, parts, expected):
    load(cli, calendar(*parts))
    assert in_berlin(rings(cli)) == expected
    assert cli.fire() == 0
    assert "Added nothing" in load(cli, calendar(*parts))


@pytest.mark.parametrize(
    ("lines", "minutes"),
    [
        (f"DTSTART:20270310T090000|{alarm(':-PT15M')}|{alarm(':-P1D')}|{alarm(':PT0S')}", [1440, 15]),
        (f"DTSTART:20270310T090000|DURATION:PT1H|{alarm(';RELATED=END:-PT90M')}", [30]),
        (f"DTSTART:20270310T090000|{alarm(';VALUE=DATE-TIME:20270310T070000Z')}", [60]),
        (f"DTSTART;VALUE=DATE:20270310|{alarm(':-PT15H')}|{alarm(':PT9H')}", [1440]),
    ],
)
def test_alarms_become_warnings(cli, lines, minutes):
    load(cli, calendar(event(lines)))
    assert cli.job(1)["warnings"] == [60 * each for each in minutes]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("DTSTART:20270301T100000", "past"),
        (WEEKLY + ";COUNT=3", "past"),
        ("DTSTART:20270401T100000|STATUS:CANCELLED", "cancelled"),
        ("LOCATION:home", "no date"),
        ("DTSTART:next week", "DTSTART"),
        ("DTSTART;TZID=Mars/Base:20270401T100000", "Mars/Base"),
        ("DTSTART:20270401T100000|RRULE:FREQ=SECONDLY", "once a minute"),
        ("DTSTART:20270401T100000|RRULE:FREQ=OFTEN", "Its RRULE"),
        ("DTSTART:20270401T100000|RRULE FREQ DAILY", "cannot be read"),
        (WEEKLY + "|EXDATE:sometime", "EXDATE"),
        (WEEKLY + ";BYDAY=XX", "Its RRULE"),
        (WEEKLY + "|EXRULE:FREQ=MONTHLY", "cannot follow"),
        ("DTSTART:29990401T100000", "50 years"),
    ],
)
@pytest.mark.parametrize("kind", ["VEVENT", "VTODO"])
def test_what_is_skipped_is_named_and_stops_nothing_else(cli, kind, lines, reason):
    said = load(cli, calendar(event(lines, kind, title="odd"), event("DTSTART:20270302T080000", uid="2")))
    assert "Skipped “odd”" in said and reason in said
    assert [job["text"] for job in cli.jobs("--all")] == ["tea"]


def test_one_files_zone_is_not_lent_to_the_next(cli):
    meeting = event("DTSTART;TZID=Customized Time Zone:20270315T090000")
    assert "Would add 1" in load(cli, calendar(OWN_ZONE, meeting), "--dry-run")
    assert "unknown" in load(cli, calendar(meeting))
    assert cli.jobs("--all") == []


def test_a_quoted_printable_title_is_decoded(cli):
    data = calendar(event("DTSTART:20270302T080000", title="Caf=C3=A9"))
    load(cli, data.replace(b"SUMMARY", b"SUMMARY;ENCODING=QUOTED-PRINTABLE"))
    assert cli.jobs()[0]["text"] == "Café"


def test_a_file_as_programs_save_it(cli):
    data = calendar(event("DTSTART:20270302T080000", title="Zoë\\, Bo\\; b\\nc"))
    folded = data.replace("ë".encode(), b"\xc3\r\n \xab").replace(b"\r\n", b"\n")
    load(cli, b"\xef\xbb\xbf" + folded.replace(b"0000\n", b"0000 \n") + b"\n\n")
    assert cli.jobs()[0]["text"] == "Zoë, Bo; b\nc"


IN_OWN_ZONE = "DTSTART;TZID=Customized Time Zone:20270315T090000"
WHOLE = calendar(event("DTSTART:20270302T080000", title="Zoë"))


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"hello",
        WHOLE[:-20],
        WHOLE + WHOLE[:-20],
        WHOLE.decode().encode("utf-16"),
        WHOLE.decode().encode("cp1252"),
    ],
    ids=len,
)
def test_an_unreadable_file_is_refused(cli, data):
    assert "calendar" in load(cli, data, exits=1)
    assert cli.jobs("--all") == []


def test_the_operator_can_import_a_calendar_too_large_for_the_bot(cli):
    assert "Added 1" in load(cli, WHOLE + b" " * limits.CALENDAR_BYTES)


def test_the_bots_report_is_short_and_its_import_can_be_undone(bot):
    odd = [event(f"DTSTART;TZID=Zone{n}:20270401T100000", title="x" * 500, uid=n) for n in range(200)]
    reply = bot.say(document=("all.ics", "text/calendar", calendar(*odd, event(WEEKLY, uid="w"))))
    assert "other reasons: 192." in reply.text and len(reply.text) < 1500 and len(bot.due()) == 1
    bot.press(reply, "Undo")
    assert bot.rows() == []


@pytest.mark.parametrize(
    "odd",
    [
        "BEGIN:VEVENT|UID:9|SUMMARY:odd|DTSTART:20270401T100000",
        event("DTSTART:20270401T100000|BEGIN:VALARM", title="odd", uid=9),
        OWN_ZONE.replace("YEARLY", "SECONDLY") + "|" + event(IN_OWN_ZONE, title="odd", uid=9),
        OWN_ZONE.replace("INTERVAL=1", "INTERVAL=0") + "|" + event(IN_OWN_ZONE, title="odd", uid=9),
        OWN_ZONE.replace("-0400", "west") + "|" + event(IN_OWN_ZONE, title="odd", uid=9),
    ],
    ids=["no end", "alarm with no end", "restless zone", "zone that never steps", "broken zone"],
)
def test_a_broken_event_or_zone_costs_no_other(cli, odd):
    assert "Skipped “odd”" in load(cli, calendar(odd, event("DTSTART:20270302T080000")))
    assert [job["text"] for job in cli.jobs()] == ["tea"]


def test_lines_around_the_calendar_are_passed_over(cli):
    assert "Added 1" in load(cli, b"Saved copy\r\n" + WHOLE + b"X-COMMENT:cached\r\n")


@pytest.mark.parametrize("trigger", [":-15M", ";VALUE=TIME:230000", ";VALUE=DATE:20270301"])
def test_a_bad_alarm_is_named_and_its_event_is_kept(cli, trigger):
    said = load(cli, calendar(event(f"DTSTART:20270302T080000|{alarm(trigger)}|{alarm(':-PT5M')}")))
    assert "left that alarm out" in said and cli.job(1)["warnings"] == [300]


@pytest.mark.parametrize(
    ("name", "offsets", "zone"),
    [
        ("Customized Time Zone", ("-0400", "-0500"), "America/New_York"),
        ("EST", ("-0400", "-0500"), "America/New_York"),
        ("Toronto, Ottawa", ("-0400", "-0500"), "America/Toronto"),
        ("Eastern Standard Time", ("-0700", "-0800"), "America/Los_Angeles"),
    ],
)
def test_a_zone_that_the_file_defines_is_found_by_its_rules(cli, name, offsets, zone):
    defined = OWN_ZONE.replace("Customized Time Zone", name).replace("-0400", offsets[0])
    series = event(f'DTSTART;TZID="{name}":20270705T090000|RRULE:FREQ=WEEKLY')
    load(cli, calendar(defined.replace("-0500", offsets[1]), series))
    (job,) = cli.jobs()
    assert (job["timezone"], job["next_at"]) == (zone, f"2027-07-05T09:00:00{offsets[0][:3]}:00")


def test_a_place_notes_and_a_link_ring_with_the_event_and_its_warning(bot):
    details = (
        "LOCATION:Lab 3\\, Main St|DESCRIPTION:<b>Fast</b><br>No tea &amp; milk|URL:https://example.org/x"
    )
    bot.say(
        document=(
            "a.ics",
            "text/calendar",
            calendar(event(f"DTSTART:20260311T080000|{details}|{alarm(':-PT1H')}")),
        )
    )
    warning, ring = bot.wait("2026-03-11 08:00")
    assert ring.text == "⏰ tea\n📍 Lab 3, Main St\nFast\nNo tea & milk\n🔗 https://example.org/x"
    assert "No tea" in warning.text


def test_an_odd_lead_is_told_in_days_hours_and_minutes(bot):
    data = calendar(event(f"DTSTART;VALUE=DATE:20260320|{alarm(':-PT16H2M')}"))
    assert "1 day, 1 hour, and 2 minutes before" in bot.say(document=("a.ics", "text/calendar", data)).text


@pytest.mark.parametrize(
    ("at", "rule"),
    [
        ("2027-03-02T09:00", None),
        ("2027-03-02T09:00", "FREQ=DAILY;INTERVAL=3"),
        ("2027-03-02T09:00", "FREQ=WEEKLY;BYDAY=MO,FR;COUNT=6"),
        ("2027-03-02T09:00", "FREQ=WEEKLY;UNTIL=20270601"),
        ("2027-03-31T09:00", "FREQ=MONTHLY"),
        ("2028-02-29T09:00", "FREQ=YEARLY"),
        ("2027-03-26T17:00", "FREQ=MONTHLY;BYDAY=-1FR"),
        ("2027-03-26T08:00", "FREQ=HOURLY;INTERVAL=8;COUNT=21"),
        ("2027-03-22T08:00", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;X-HOLIDAYS=DE;COUNT=20"),
        ("2027-04-01T08:00", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1;X-HOLIDAYS=DE"),
    ],
)
def test_another_parser_and_our_own_expand_an_export_to_the_same_times(cli, at, rule):
    words = 'Zoë; say "hi", then\n😀 C:\\new ' + "long " * 30 + "end"
    number = cli.add(words, at, *(["--repeat", rule] if rule else []))
    cli("jobs", "move", number, "--once", "--at", "2027-03-01T18:00")
    if rule:
        cli("jobs", "done", number)
        cli("jobs", "move", number, "--once", "--at", "2027-03-01T19:00")
    cli("jobs", "pause", cli.add("paused", chat=1002))
    ours = [each for each in rings(cli, 25) if each.year < 2032]
    cli("export", "out.ics")
    exported = Calendar.from_ical((cli.home / "out.ics").read_bytes())
    events = recurring_ical_events.of(exported).between(
        cli.now, min(ours[-1] + timedelta(days=99), datetime(2032, 1, 1, tzinfo=UTC))
    )
    assert sorted(each.start.astimezone(UTC) for each in events)[:25] == ours
    assert {each["SUMMARY"] for each in events} == {words}
    assert not exported.get_missing_tzids()
    cli.use("new.db")
    cli("import", "out.ics", "--chat", 1001)
    assert rings(cli, len(ours)) == ours and {job["text"] for job in cli.jobs()} == {words}


def test_an_export_can_be_of_one_chat_and_adds_nothing_to_it(cli):
    cli.add("mine", "2027-03-02T09:00", "--repeat", "FREQ=DAILY")
    cli.add("theirs", chat=1002)
    exported = cli("export", "--format", "ics", "--chat", 1001).out
    assert "mine" in exported and "theirs" not in exported
    assert "1 already there" in cli("import", "-", "--format", "ics", "--chat", 1001, stdin=exported).err
    assert "VEVENT" not in cli("export", "--format", "ics", "--chat", 5).out
