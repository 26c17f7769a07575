"""Medicines in spreadsheets: our own export, and a list that a person or a pharmacy wrote."""

import pytest

from reminderd.store.tables import Medicine
from tests.transfer.calendars import BERLIN, rings
from tests.transfer.test_spreadsheet_import import load_sheet


def sheet(text):
    return ("meds.csv", "text/csv", text.encode())


def test_a_medicine_taken_as_needed_is_exported_and_comes_back_with_its_limits(bot):
    bot.say("ibuprofen 200mg as needed, at most every 6 hours, max 1200 mg a day")
    exported = bot.say("/export csv").file.content.decode()
    assert "Imported before: 1." in bot.say(document=sheet(exported)).text
    question = bot.say(document=sheet(exported), user=1002)
    assert "ibuprofen 200mg: As needed" in question.text
    bot.press(question, "Confirm")
    assert [(row.text, row.kind, row.due_at) for row in bot.rows()] == [
        ("ibuprofen 200mg", "as_needed", None)
    ] * 2
    assert [each.ceiling for each in bot.rows(Medicine)] == [
        {"gap_seconds": 21600, "most": 1200, "unit": "mg"}
    ] * 2


@pytest.mark.parametrize(
    ("table", "text", "hours", "left"),
    [
        (
            "Medicine,Strength,Directions|Amoxicillin,500mg,take one twice daily for 7 days",
            "Amoxicillin 500mg",
            2,
            14,
        ),
        (
            'Medication,Dose,Frequency,Time|Metformin,500mg,twice daily,"08:00, 20:00"',
            "Metformin 500mg",
            [8, 20],
            None,
        ),
        ("Drug,Dose,Frequency|Paracetamol,2 tabs,6 hourly", "Paracetamol 2 tabs", 4, None),
        ("Medicine,Instructions|Simvastatin 20mg,take one at night", "Simvastatin 20mg", [20], None),
        ("Medicine,Morning,Noon,Evening|Ramipril 5mg,1,0,1", "Ramipril 5mg", [9, 18], None),
        (
            "Medicine,Dose,Frequency,Time,Start date|Doxycycline,100mg,daily for 7 days,08:00,2027-02-26",
            "Doxycycline",
            [8],
            3,
        ),
        ("Task,When|take ramipril 5mg,every day at 8am", "ramipril 5mg", [8], None),
    ],
)
def test_a_medicines_row_is_read_as_a_direction(cli, table, text, hours, left):
    load_sheet(cli, table.replace("|", "\n"))
    (job,) = cli.jobs()
    found = sorted({at.astimezone(BERLIN).hour for at in rings(cli, 8)})
    assert text in job["text"] and job["medicine"] and job["left"] == left and hours in (found, len(found))
    assert "1 already there" in load_sheet(cli, table.replace("|", "\n")).err


def test_a_list_of_medicines_says_what_it_chose_and_what_it_left_out(bot):
    rows = [
        "Medicine,Dose,Directions,Time",
        "Metformin,500mg,one twice daily,",
        "Codeine,30mg,two four times a day when required,",
        "Methotrexate,10mg,,08:00",
        "Warfarin,3mg,as per the yellow book,",
    ]
    question = bot.say(document=sheet("\n".join(rows)))
    assert "Methotrexate" in question.text.partition("gives no date")[2]
    assert "I chose them" in question.text and "Skipped 1 (Warfarin)" in question.text
    bot.press(question, "Confirm")
    assert [(row.text.split()[0], row.kind) for row in bot.rows()] == [
        ("Metformin", "plain"),
        ("Codeine", "as_needed"),
    ]


@pytest.mark.parametrize("start", ["47921", "after the op"])
def test_a_start_that_cannot_be_read_is_not_taken_for_today(cli, start):
    said = load_sheet(cli, f"Medicine,Frequency,Time,Start date\nRamipril 5mg,daily,08:00,{start}").err
    assert f"“{start}”" in said and cli.jobs() == []
