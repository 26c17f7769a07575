from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import recurring_ical_events
from icalendar import Calendar

from reminderd.core import limits, replay
from reminderd.store import journal, reminders
from reminderd.store.tables import Turn
from reminderd.text.language import Translator
from reminderd.transfer.calendars import add_items, read_items
from reminderd.views.outlook import coming

BERLIN = ZoneInfo("Europe/Berlin")
OWN_ZONE = (
    "BEGIN:VTIMEZONE|TZID:Customized Time Zone|"
    "BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETFROM:-0400|TZOFFSETTO:-0500|"
    "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=1SU;BYMONTH=11|END:STANDARD|"
    "BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:-0500|TZOFFSETTO:-0400|"
    "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=2SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE"
)


def event(lines, kind="VEVENT", title="tea", uid="1"):
    return f"BEGIN:{kind}|UID:{uid}|SUMMARY:{title}|{lines}|END:{kind}"


def alarm(trigger):
    return f"BEGIN:VALARM|ACTION:DISPLAY|TRIGGER{trigger}|END:VALARM"


def calendar(*parts):
    return "|".join(["BEGIN:VCALENDAR|VERSION:2.0", *parts, "END:VCALENDAR|"]).replace("|", "\r\n").encode()


def load(cli, data, *options, **expected):
    (cli.home / "in.ICS").write_bytes(data)
    return cli("import", "in.ICS", "--chat", 1001, *options, **expected).err


def rings(cli, limit=3):
    with cli.actor() as actor:
        found = reminders.in_chat(actor.session, actor.chat.id)
        return sorted(at for each in found for at in [dose.at for dose in coming(actor, each, limit)])[:limit]


def in_berlin(times):
    return ", ".join(f"{at.astimezone(BERLIN):%m-%d %H:%M}" for at in times)


WEEKLY = "DTSTART;TZID=Europe/Berlin:20260105T090000|RRULE:FREQ=WEEKLY"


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
        (f"{WEEKLY}|{alarm(':-15M')}", "Its TRIGGER"),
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
        calendar(OWN_ZONE.replace("YEARLY", "SECONDLY")),
    ],
    ids=len,
)
def test_an_unreadable_file_is_refused(cli, data):
    assert "calendar" in load(cli, data, exits=1)
    assert cli.jobs("--all") == []


def test_the_operator_can_import_a_calendar_too_large_for_the_bot(cli):
    assert "Added 1" in load(cli, WHOLE + b" " * limits.CALENDAR_BYTES)


def test_the_bots_report_is_short_and_its_import_can_be_undone(cli):
    odd = [event(f"DTSTART;TZID=Zone{n}:20270401T100000", title="x" * 500, uid=n) for n in range(200)]
    with cli.actor() as actor:
        actor.session.add(turn := Turn(key="1", chat=actor.chat, user=actor.user, sent_at=cli.now, text=""))
        actor.session.flush()
        journal.record(actor.session, turn.id, cli.now)
        said = add_items(actor, read_items(calendar(*odd, event(WEEKLY, uid="w")))).describe(Translator())
    assert said.startswith("Reminders added from the calendar: 1.") and said.endswith("other reasons: 192.")
    assert len(said) < 1000 and len(cli.jobs()) == 1
    with cli.actor() as actor:
        assert replay.revert(actor, journal.changes(actor.session, turn.id))
    assert cli.jobs("--all") == []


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
