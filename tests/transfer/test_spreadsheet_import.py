import io
import zipfile

import pytest

from reminderd.core import limits
from tests.transfer.calendars import WEEKLY, calendar, event, load, rings

SHEET = "Task,When\nvet,2031-03-14 10:30\nrent,every month on the 1st\n"
READ = [("rent", "2027-04-01T09:00"), ("vet", "2031-03-14T10:30")]
TODOIST = """TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE,DATE_LANG,TIMEZONE,DEADLINE
meta,view_style=list,,,,,,,,,
section,Home,,,,,,,,,
task,plants,The ferns,4,1,Ada (1),,every! 3 days at 18:00,en,Europe/Berlin,
note,Rain water,,,,Ada (1),,,,,
,,,,,,,,,,
task,bins,,4,1,Ada (1),,"ev mon, fri at 20:00",en,Europe/Berlin,
task,someday,,4,2,Ada (1),,,en,Europe/Berlin,
task,tax,,1,1,Ada (1),,,en,Europe/London,2027-05-31
"""


def load_sheet(cli, text, *options, **expected):
    (cli.home / "in.csv").write_text(text, newline="")
    return cli("import", "in.csv", "--chat", 1001, *options, **expected)


def stored(cli):
    return [(job["text"], job["next_at"][:16]) for job in cli.jobs()]


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return data.getvalue()


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        "\ufeff" + SHEET.replace(",", ";").replace("\n", "\r\n"),
        "sep=;\nMy tasks, 2027\n;\n" + SHEET.replace(",", ";").replace("\n", "\n;\n\n"),
        SHEET.replace(",", "\t").replace("\n", "\r"),
        "Name:,Ada,Date:,1 March\n" + SHEET,
        SHEET.replace(",", " , ") + "Task,When\n",
        "DUE_DATE,Name,Title (short):\n14/03/2031 10:30,Ada,vet\nevery 1st,Ada,rent",
        "Subject,Start Date,Start Time,Reminder Time,Repeat\nvet,3/14/2031,10:30:00 AM,08:00,never\n"
        "rent,2020-01-01,,,monthly",
        "text,next_at,rrule\nvet,2031-03-14T09:30:00Z,\nrent,1 Jan 2020,FREQ=MONTHLY",
        "Aufgabe;Datum;Uhrzeit;Done\nvet;14.03.31;10:30;\nrent;every 1st;;\nold;14.03.31;;x",
    ],
)
def test_a_sheet_gives_the_same_reminders_however_it_was_saved_and_only_once(cli, sheet):
    load_sheet(cli, sheet)
    assert stored(cli) == READ
    assert "Added nothing. 2 already there." in load_sheet(cli, SHEET).err


@pytest.mark.parametrize(
    ("cells", "options", "first"),
    [
        (["04/05/2031"], ["--dates", "dmy"], "2031-05-04T09:00"),
        (["4.5.31 18:00"], ["--dates", "mdy"], "2031-04-05T18:00"),
        (["04/05/2031", "25/12/2031"], [], "2031-05-04T09:00"),
        (["04/05/2031", "12/25/2031"], [], "2031-04-05T09:00"),
        (["14-Mar-31"], [], "2031-03-14T09:00"),
        (["20310314"], [], "2031-03-14T09:00"),
        (["2031-03-14 5:30", "2031-03-15 17:30"], [], "2031-03-14T05:30"),
        (["Friday 3:30", "2031-03-15 17:30"], [], "2027-03-05T15:30"),
        (["10:30", "2031-03-15 17:30"], ["--from-today"], "2027-03-02T10:30"),
        (["every last day"], [], "2027-03-31T09:00"),
    ],
)
def test_dates_are_read_as_the_sheet_writes_them(cli, cells, options, first):
    load_sheet(cli, "Task,When\n" + "".join(f"tea,{cell}\n" for cell in cells), *options)
    assert stored(cli)[0] == ("tea", first) and len(cli.jobs()) == len(cells)


@pytest.mark.parametrize("others", ["", "a,25/12/2031\nb,12/25/2031\n"])
def test_an_ambiguous_date_stops_the_import_and_says_how_to_settle_it(cli, others):
    said = load_sheet(cli, f"{SHEET}tax,04/05/2031\n{others}", exits=1).err
    assert "Line 4: 04/05/2031" in said and "--dates dmy" in said and cli.jobs() == []


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("odd,whenever", "could not read “whenever”"),
        ("odd,2020-01-01", "past"),
        ("odd,2020-01-01 10:00", "past"),
        ("odd,30 Feb 2031", "no such date"),
        ("odd", "no date"),
        ("odd,every year", "no date"),
        ("odd,every month at 10:00", "no date"),
        ("odd,every week", "no date"),
        ("odd,every other friday", "no date"),
        ("odd,every 3 months on the 5th", "no date"),
        ("odd,10:30", "no date"),
        ("odd,every month starting at 9am", "no date"),
        ("odd,daily starting 2026-05-01 for 7 days", "past"),
        ("odd,47921", "Format its column as dates"),
        ("odd,every mon, fri", "more cells"),
    ],
)
def test_a_row_that_is_skipped_is_named_and_costs_no_other(cli, row, reason):
    said = load_sheet(cli, f"{SHEET}{row}\n").err
    assert "Skipped “odd”" in said and ("(line 4)" in said or "--from-today" in said)
    assert reason in said and stored(cli) == READ


@pytest.mark.parametrize(
    ("cell", "rule", "is_remarked"),
    [
        ("every! week", "FREQ=WEEKLY;X-FROM=DONE", True),
        ("ev! other day at 8pm", "FREQ=DAILY;INTERVAL=2;X-FROM=DONE", True),
        ("after 10 days", "FREQ=DAILY;INTERVAL=10;X-FROM=DONE", True),
        ("every! 2 months starting 5 May", "FREQ=MONTHLY;INTERVAL=2;X-FROM=DONE", False),
        ("every! mon", "FREQ=WEEKLY;BYDAY=MO", False),
        ("every 2, 15, 27", "FREQ=MONTHLY;BYMONTHDAY=2,15,27", False),
        ("every 27 at 18:00", "FREQ=MONTHLY;BYMONTHDAY=27", False),
        ("every 3 workday", "FREQ=DAILY;INTERVAL=3;BYDAY=MO,TU,WE,TH,FR;X-STEP=BYDAY", True),
        ("every last workday at 3pm", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", False),
        ("every jan 27th", "FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=27", False),
        ("every year starting 5 May", "FREQ=YEARLY", False),
        ("every day", "FREQ=DAILY", False),
    ],
)
def test_todoists_repeats_are_read_and_a_start_that_is_not_given_is_said(cli, cell, rule, is_remarked):
    said = load_sheet(cli, f'Task,When\ntea,"{cell}"').err
    assert [job["repeat"] for job in cli.jobs()] == [rule] and ("counts from today" in said) == is_remarked


@pytest.mark.parametrize(("button", "texts"), [("Confirm", 2), ("Set all, counting from today", 3)])
def test_in_the_chat_a_row_with_no_date_is_asked_about(bot, button, texts):
    question = bot.say(document=("a.csv", "text/csv", f"{SHEET}birthday,every year".encode()))
    assert "birthday" in question.text.partition("gives no date")[2]
    bot.press(question, button)
    assert [row.text for row in bot.rows()] == ["vet", "rent", "birthday"][:texts]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("vet,tomorrow\n", "Task and When"),
        ("", "Task and When"),
        ("My list\nJob;Moment\nvet;tomorrow\n", "Job, Moment"),
        (f'{SHEET}"odd,tomorrow\nmore,Friday\n', "Line 4"),
        (SHEET + "a,b\n" * limits.IMPORTED_ROWS, "up to 5000 rows"),
    ],
    ids=["no headings", "empty", "other headings", "open quote", "long"],
)
def test_an_unreadable_sheet_is_refused(cli, sheet, cause):
    assert cause in load_sheet(cli, sheet, exits=1).err and cli.jobs() == []


@pytest.mark.parametrize(
    ("cells", "first", "left"),
    [
        ("2027-02-26,daily for 7 days,", "2027-03-02T09:00", 3),
        ("26 Feb 2027,daily,4 March 2027", "2027-03-02T09:00", 3),
        ("2027-02-22,every 2 weeks on Monday,", "2027-03-08T09:00", None),
    ],
)
def test_a_repeat_that_has_begun_goes_on_from_where_it_is(cli, cells, first, left):
    load_sheet(cli, f"Task,Start date,Repeat,End date\ntea,{cells}")
    assert [(job["next_at"][:16], job["left"]) for job in cli.jobs()] == [(first, left)]


def test_todoists_export_keeps_repeats_comments_and_zones(cli):
    assert "Skipped “someday”" in load_sheet(cli, TODOIST).err
    jobs = {job["text"]: job for job in cli.jobs()}
    assert jobs.keys() == {"plants", "bins", "tax"} and jobs["tax"]["next_at"] == "2027-05-31T09:00:00+01:00"
    assert "X-FROM" in jobs["plants"]["repeat"] and jobs["bins"]["repeat"] == "FREQ=WEEKLY;BYDAY=MO,FR"
    assert cli.job(jobs["plants"]["id"])["origin"] == {"details": "The ferns\nRain water"}


def test_a_dry_run_shows_what_would_be_set_and_what_would_ring_at_once(cli):
    assert "Fri 2031-03-14 10:30 CET" in load_sheet(cli, SHEET, "--dry-run").out
    lines = (f'{{"chat_id": 1, "text": "{year}", "next_at": "{year}-01-01T09:00"}}' for year in (2020, 2030))
    outcome = cli("import", "-", "--dry-run", stdin="\n".join(lines))
    _, old, new = outcome.out.splitlines()
    assert (
        old.startswith("at once")
        and new.startswith("Tue 2030-01-01")
        and "1 would ring at once" in outcome.err
    )
    assert cli.jobs("--all") == []


def test_an_exported_sheet_holds_no_formula_and_comes_back_with_the_same_times(cli):
    cli.add("=1+1; Zoë", "2027-03-02T09:00", "--repeat", "FREQ=DAILY;COUNT=5")
    cli.add("theirs", chat=1002)
    cli("jobs", "pause", cli.add("paused", "2027-04-01T09:00"))
    load(cli, calendar(event(f"{WEEKLY};COUNT=64|EXDATE:20270315T080000Z|LOCATION:Ward 4")))
    cli.wait(days=1)
    cli.deliver()
    cli("export", "out.csv")
    assert (cli.home / "out.csv").read_text().startswith("\ufefftext,when,repeat")
    assert "\n'=1+1; Zoë,2027-03-03 09:00," in (cli.home / "out.csv").read_text()
    assert "Added nothing" in cli("import", "out.csv", "--chat", 1001).err
    before = [{**job, "id": 0} for job in cli.jobs() if job["chat_id"] == 1001]
    times = rings(cli, 20)
    cli.use("new.db")
    cli("import", "out.csv", "--chat", 1001)
    assert {job["text"]: job["status"] for job in cli.jobs()} == {
        job["text"]: job["status"] for job in before
    }
    assert rings(cli, 20) == times


def test_an_exported_row_that_was_edited_is_named_and_changes_nothing(cli):
    cli.add()
    edited = cli("export", "--format", "csv").out.replace("09:00", "10:00")
    assert "another text or time" in load_sheet(cli, edited).err
    assert stored(cli) == [("tea", "2027-03-02T09:00")]


def test_json_lines_under_a_spreadsheets_name_need_their_format_named(cli):
    cli.add()
    cli("export", "old.csv", "--format", "jsonl")
    cli.use("new.db")
    assert "--format jsonl" in cli("import", "old.csv", exits=2).err
    assert "Added 1 reminder" in cli("import", "old.csv", "--format", "jsonl").err


def test_a_zip_file_gives_its_calendars_and_sheets(cli):
    data = zipped(a_ics=calendar(event(WEEKLY)), b_ics=calendar(event(WEEKLY)), c_csv=SHEET, d_txt="x")
    (cli.home / "in.zip").write_bytes(data)
    assert "Added 3 reminders" in cli("import", "in.zip", "--chat", 1001).err


@pytest.mark.parametrize(
    "file", [("a.csv", "text/csv", SHEET.encode()), ("a.zip", "", zipped(a_csv=SHEET))], ids=len
)
def test_in_the_chat_a_sheet_is_shown_and_waits_for_confirm(bot, file):
    question = bot.say(document=file)
    assert "vet: Fri, Mar 14, 2031 at 10:30" in question.text and bot.rows() == []
    bot.restart().press(question, "Confirm")
    assert bot.due() == [("vet", "2031-03-14 10:30"), ("rent", "2026-04-01 09:00")]
    bot.press(question, "Undo")
    assert bot.rows() == []


def test_in_the_chat_a_caption_settles_the_order_of_dates(bot):
    file = ("a.csv", "text/csv", b"Task,When\ntax,04/05/2031")
    assert "“day first”" in bot.say(document=file).text
    bot.press(bot.say("Day first", document=file), "Confirm")
    assert bot.due() == [("tax", "2031-05-04 09:00")]


def test_a_zip_file_that_unpacks_to_too_much_is_refused(bot):
    data = zipped(a_ics=calendar(event(WEEKLY)) + b" " * limits.UNPACKED_BYTES)
    assert "limit of 5 MB" in bot.say(document=("a.zip", "application/zip", data)).text and bot.rows() == []


def test_a_file_can_still_be_the_reminder_itself(bot):
    bot.say("check this tomorrow at 9am", document=("a.csv", "text/csv", SHEET.encode()))
    question = bot.say(document=("photos.zip", "application/zip", zipped(a_jpg="x")))
    bot.press(question, "In 1 hour")
    assert [(row.text, "attachment" in row.origin) for row in bot.rows()] == [
        ("check this", True),
        ("photos.zip", True),
    ]


def test_rows_past_the_users_limit_are_named_before_confirm(bot, monkeypatch):
    monkeypatch.setattr(limits, "REMINDERS_PER_USER", 1)
    question = bot.say(document=("a.csv", "text/csv", SHEET.encode()))
    assert "would set 1 reminder" in question.text and "Skipped 1 (rent)" in question.text


def test_a_dry_run_gives_no_time_for_a_medicine_taken_as_needed(cli):
    line = '{"chat_id": 1, "text": "ibuprofen", "kind": "as_needed", "next_at": null}'
    assert cli("import", "-", "--dry-run", stdin=line).out.splitlines()[1].startswith("as needed")
