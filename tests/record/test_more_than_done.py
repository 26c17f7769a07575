"""An answer can say more than Done: that it was an extra dose, a note, or a reading."""

import csv
import json
from pathlib import Path

import pytest

from reminderd.store.tables import Occurrence
from tests.record.people import record

RAMIPRIL = "ramipril 5mg every day at 3pm"
FIRST = "10 15:00 done 10 15:00"


def said(bot):
    return [
        (row.state, row.comment, row.reading) for row in sorted(bot.rows(Occurrence), key=lambda row: row.id)
    ]


@pytest.fixture
def taken(ada):
    ada.say(RAMIPRIL)
    ada.say("44 ramipril left")
    ada.press(ada.wait("03-10 15:00")[0], "Done")
    ada.wait("03-10 16:00")


@pytest.mark.parametrize(
    "words",
    ["took the ramipril again at 3:45pm", "took an extra ramipril at 3:45pm", "had another 15 minutes ago"],
)
def test_an_extra_dose_counts_in_stock_and_leaves_the_plan_alone(bot, ada, taken, words):
    assert "45 minutes after the last dose" in ada.say(words).text
    assert record(bot) == [FIRST, "10 15:45 done 10 15:45"]
    assert "42 left" in ada.say("/stock").text
    assert "1 of 1 taken · 1 extra" in ada.say("/history").text
    assert len(ada.wait("03-11 15:00")) == 1


def test_an_extra_dose_counts_in_the_limits(ada, taken):
    ada.say("ramipril max 5mg a day")
    assert "over your most" in ada.say("took another ramipril").text


@pytest.mark.parametrize("words", ["undo", "unmark it", "remove the extra dose", "unmark ramipril at 4pm"])
def test_an_extra_dose_is_taken_back_without_touching_the_first(bot, ada, taken, words):
    ada.say("took an extra ramipril")
    assert "Taken off the log" in ada.say(words).text
    assert record(bot) == [FIRST]


@pytest.mark.parametrize(
    ("label", "rows"),
    [("A correction", ["10 15:00 done 10 15:45"]), ("An extra", [FIRST, "10 15:45 done 10 15:45"])],
)
def test_a_second_took_is_asked_about(bot, ada, taken, label, rows):
    question = ada.say("took the ramipril at 3:45pm")
    assert record(bot) == [FIRST]
    ada.press(question, label)
    assert record(bot) == rows


def test_an_extra_dose_never_answers_a_ring_and_again_asks(bot, ada, taken):
    ada.wait("03-11 15:05")
    assert len(ada.say("took the ramipril again").buttons) == 3
    assert "still not marked" in ada.say("took an extra ramipril").text
    ada.say("took the ramipril")
    assert record(bot) == [FIRST, "11 15:00 done 11 15:05", "11 15:05 done 11 15:05"]


def test_a_move_counts_from_the_planned_dose_and_not_from_an_extra(bot, ada, taken):
    ada.wait("03-11 09:00")
    ada.say("took an extra ramipril")
    ada.say("move the ramipril to 4pm every day")
    assert len(ada.wait("03-11 16:00")) == 1


@pytest.mark.parametrize(
    ("words", "state", "note"),
    [
        ("done, left thigh", "done", "left thigh"),
        ("Took it at 3pm - Left arm", "done", "Left arm"),
        ("skipped ramipril, felt dizzy", "skipped", "felt dizzy"),
        ("skip because I feel sick", "skipped", "because I feel sick"),
        ("took it, at 3pm", "done", None),
        ("done, thanks", "done", None),
    ],
)
def test_an_answer_carries_a_note(bot, ada, words, state, note):
    ada.say(RAMIPRIL)
    ada.say(words, reply_to=ada.wait("03-10 15:00")[0])
    assert said(bot) == [(state, note, None)]
    assert (note or "") in ada.say("/history").text


def test_a_note_goes_on_each_dose_of_a_round_unless_it_may_take_one_back(bot, ada):
    for name in ("ramipril", "amlodipine"):
        ada.say(f"{name} 5mg every day at 3pm")
    ada.wait("03-10 15:00")
    assert "Do you mean this?" in ada.say("done, ran out of amlodipine").text
    assert said(bot) == [("open", None, None)] * 2
    ada.say("took ramipril, amlodipine, with toast")
    assert said(bot) == [("done", "with toast", None)] * 2


def test_notes_are_added_afterwards_and_can_be_undone(bot, ada):
    ada.say("ibuprofen 400mg as needed")
    ada.say("took ibuprofen for a headache")
    ada.say("note: it helped")
    assert said(bot) == [("done", "for a headache; it helped", None)]
    ada.say("undo")
    assert "up to 200" in ada.say(f"note: {'x' * 200}").text
    assert said(bot) == [("done", "for a headache", None)]


@pytest.mark.parametrize(
    ("task", "words", "numbers"),
    [
        ("check blood pressure", "138/86 72", [138, 86, 72]),
        ("test blood sugar", "7.2", [7.2]),
        ("weigh myself", "82 kg", [82]),
        ("weigh myself", "82,5", [82.5]),
        ("read the gas meter", "12,345", [12345]),
    ],
)
@pytest.mark.parametrize("replies", [True, False])
def test_a_number_answers_a_ring_that_asks_for_one(bot, ada, task, words, numbers, replies):
    ada.say(f"{task} every day at 3pm")
    (ring,) = ada.wait("03-10 15:00")
    ada.say(words, **({"reply_to": ring} if replies else {}))
    assert said(bot) == [("done", None, numbers)]
    assert "📈" in ada.say(f"/history {task}").text


@pytest.mark.parametrize(
    ("task", "words"), [("test blood sugar", "10"), ("test blood sugar", "7.30"), ("insulin", "7.5")]
)
def test_a_number_that_could_be_a_time_or_an_amount_is_asked_about(bot, ada, task, words):
    ada.say(f"{task} every day at 3pm")
    question = ada.say(words, reply_to=ada.wait("03-10 15:00")[0])
    assert any("reading" in label for label in question.buttons)
    assert said(bot) == [("open", None, None)]


def test_a_second_reading_is_kept_beside_the_first(bot, ada):
    ada.say("check blood pressure every day at 3pm")
    ada.wait("03-10 15:00")
    ada.say("150/95")
    ada.press(ada.say("140/90"), "Another reading")
    ada.wait("03-10 19:00")
    ada.say("bp 130/80, after a walk")
    assert said(bot) == [
        ("done", None, [150, 95]),
        ("done", None, [140, 90]),
        ("done", "after a walk", [130, 80]),
    ]
    assert "130/80 · 📝 after a walk" in ada.say("/history").text


def test_the_cli_gives_and_shows_notes_readings_and_extra_doses(bot, ada, cli, database_url):
    ada.say(RAMIPRIL)
    ada.wait("03-10 15:00")
    cli.use(database_url)
    cli.now = bot.clock.now
    cli("jobs", "done", 1, "--comment", "=left arm", "--reading", "138/86")
    cli("jobs", "done", 1, "--extra")
    cli("jobs", "skip", 1, "--comment", "blood test")
    rows = json.loads(cli("jobs", "history", 1, "--json").out)
    assert [(row["cause"], row["comment"], row["reading"]) for row in rows] == [
        (None, "=left arm", [138, 86]),
        ("extra", None, None),
        (None, "blood test", None),
    ]
    cli("report", "doses.csv", "--chat", ada.id)
    first, extra = csv.DictReader(Path("doses.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (first["comment"], first["reading"], extra["note"]) == ("'=left arm", "[138, 86]", "extra")


def test_the_note_of_an_exception_goes_to_the_dose_that_was_left(bot, ada):
    for name in ("ramipril", "amlodipine"):
        ada.say(f"{name} 5mg every day at 3pm")
    ada.wait("03-10 15:00")
    ada.say("took all except the amlodipine, ran out")
    assert said(bot) == [("done", None, None), ("open", "ran out", None)]


def test_a_second_dose_shortly_before_the_next_is_asked_about(bot, ada):
    ada.say("metformin 500mg every day at 3pm and 9pm")
    ada.press(ada.wait("03-10 15:00")[0], "Done")
    ada.wait("03-10 17:30")
    ada.press(ada.say("took my second metformin"), "metformin 500mg · 21:00")
    assert ada.wait("03-10 22:00") == []


def test_a_request_that_ends_in_a_number_is_no_reading(bot, ada):
    ada.say("weigh myself every day at 3pm")
    ada.say("weigh the cat at 16")
    ada.say("move weight to 9")
    assert said(bot) == []


def test_the_report_has_readings_notes_extra_doses_and_pauses(ada, taken, charts):
    ada.say("check blood pressure every day at 6pm")
    ada.say("took an extra ramipril, headache")
    ada.wait("03-10 18:00")
    ada.say("138/86")
    ada.say("pause all my medicines")
    ada.wait("03-11 16:00")
    ada.say("/report")
    (report,) = (each for each in charts if each["form"] == "pdf")
    assert [row["lines"] for row in report["rows"]] == [
        [("15:00", ["done", "paused"]), ("Extra", ["extra", ""])]
    ]
    assert [curve["lines"] for curve in report["curves"]] == [[[(0.75, 138)], [(0.75, 86)]]]
    assert report["remarks"] == ["Notes", "Tue, Mar 10 at 16:00 · ramipril 5mg · Extra: headache"]


def test_an_extra_dose_in_the_same_minute_is_not_0_minutes_later(ada):
    ada.say(RAMIPRIL)
    ada.press(ada.wait("03-10 15:00")[0], "Done")
    assert "less than a minute after the last dose, taken 15:00" in ada.say("took an extra ramipril").text


def test_a_reading_has_the_readers_decimal_sign_except_in_files(ada, charts):
    ada.say("/settings language de")
    ada.say("check blood sugar every day at 3pm")
    ada.wait("03-10 15:00")
    assert "📈 7,2" in ada.say("7.2").text and "📈 7,2" in ada.say("/history").text
    ada.say("/report")
    assert charts[-1]["curves"][0]["summary"].endswith("7,2")
    ada.say("/export")
    files = {each.file.name.rpartition(".")[2]: each.file.content for each in ada.inbox if each.file}
    assert b"7.2" in files["csv"] and b"[7.2]" in files["jsonl"]
