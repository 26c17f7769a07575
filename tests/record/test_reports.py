import asyncio
import csv
import io

import pytest
from PIL import Image

from reminderd.core.clock import Signal
from reminderd.views import drawing, reports
from tests.harness import GROUP


@pytest.fixture
def ada(ada):
    ada.say("=ramipril 5mg every day at 9pm")
    for until, words in (("10 21:10", "done"), ("11 23:00", "took half"), ("12 21:00", "skip")):
        ada.wait(f"03-{until}")
        ada.say(words)
    ada.wait("03-14 12:00")
    return ada


def rows_in(message):
    return list(csv.DictReader(message.file.content.decode("utf-8-sig").splitlines()))


def test_the_file_has_each_dose_and_no_formula(ada, charts):
    assert "2 of 4 taken · 1 of them late · 1 skipped · 1 not marked" in ada.say("/report").text
    assert [(row["amount"], row["due"], row["state"], row["taken"]) for row in rows_in(ada.inbox[-3])] == [
        ("5mg", "2026-03-10T21:00:00-04:00", "done", "2026-03-10T21:10:00-04:00"),
        ("2.5 mg", "2026-03-11T21:00:00-04:00", "done", "2026-03-11T23:00:00-04:00"),
        ("5mg", "2026-03-12T21:00:00-04:00", "skipped", ""),
        ("5mg", "2026-03-13T21:00:00-04:00", "unmarked", ""),
    ]
    assert {row["reminder"] for row in rows_in(ada.inbox[-3])} == {"'=ramipril 5mg"}
    assert charts[0]["rows"][0]["lines"] == [("21:00", ["done", "late", "skipped", "unmarked", ""])]


def test_the_pdf_lists_each_medicine_with_its_changes_and_its_stop(ada, charts):
    for words in ("ibuprofen 400mg as needed", "insulin 4 units every day at 1pm", "bins every day at 2pm"):
        ada.say(words)
    ada.say("/amount 1 10mg")
    ada.wait("03-15 22:00")
    ada.say("/cancel 3")
    ada.say("/pause 1")
    ada.wait("03-17 22:00")
    ada.say("/report")
    assert (ada.last.file.name, ada.last.file.content) == ("doses.pdf", b"%PDF")
    ramipril, ibuprofen, insulin = charts[1]["medicines"]
    assert ramipril[0] == ["=ramipril 10mg"] and ramipril[3][0] == "2 of 6 taken"
    assert ramipril[2] == ["Since Tue, Mar 10", "Sat, Mar 14: 5mg → 10mg", "Sun, Mar 15: paused"]
    assert (ibuprofen[1], ibuprofen[3]) == (["As needed"], ["No doses"])
    assert insulin[1] == ["Stopped on Sun, Mar 15", "every day at 13:00"]
    chart = charts[1]["rows"][0]
    assert chart["changes"] == ["", "", "", "", "10mg", "", "", ""]
    assert chart["lines"][0][1][5:] == ["unmarked", "paused", "paused"]


def test_a_report_in_a_group_has_nothing_from_a_private_chat(bot, ada, charts):
    assert "no record" in bot.say("/report", chat=GROUP).text
    assert charts == []


def test_a_ring_does_not_wait_for_the_chart_and_a_crash_does_not_lose_it(bot, ada, charts, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reports, "draw", lambda *wanted: Signal().wait())
        ada.say("/report")
        assert [message.text[0] for message in ada.wait("03-14 21:00")] == ["⏰"]
    assert [message.file.name for message in bot.restart().settle()] == ["doses.png", "doses.pdf"]


def test_the_file_comes_even_if_the_chart_cannot_be_drawn(ada, monkeypatch):
    async def fail(*wanted):
        raise OSError

    monkeypatch.setattr(reports, "draw", fail)
    ada.say("/report")
    assert "could not draw" in ada.last.text and len(rows_in(ada.inbox[-2])) == 4


@pytest.mark.slow
def test_the_largest_chart_is_cut_into_pictures_that_telegram_does_not_shrink(bot, ada, charts, monkeypatch):
    for number in range(30):
        ada.say(f"薬 $x^{number}$ every 4 hours")
    bot.jump(days=10)
    ada.say("/report")
    monkeypatch.undo()
    (pictures,) = asyncio.run(reports.draw(charts[0]))
    sizes = [Image.open(io.BytesIO(picture)).size for picture in pictures]
    assert 1 < len(sizes) <= 10 and all(width == 1080 and height <= 1280 for width, height in sizes)
    assert "more than fits" in charts[0]["notes"][-1]


@pytest.mark.slow
def test_a_month_of_eight_medicines_is_one_page(bot, bo, charts, monkeypatch):
    for name in (
        "aspirin",
        "metformin",
        "bisoprolol",
        "warfarin",
        "insulin",
        "atorvastatin",
        "omeprazole",
        "losartan",
    ):
        bo.say(f"{name} 5mg every day at 8am and 8pm")
    bot.jump(days=30)
    bo.say("/report")
    monkeypatch.undo()
    ((pdf,),) = asyncio.run(reports.draw(charts[1]))
    assert len(charts[1]["rows"]) == 8 and len(charts[1]["days"]) == 30
    assert pdf.startswith(b"%PDF") and b"/Count 1 " in pdf


def test_the_command_line_makes_each_file(cli, charts):
    cli("jobs", "add", "pills", "--chat", 1001, "--at", "2027-03-01T13:00", "--repeat", "FREQ=DAILY")
    cli("jobs", "done", 1, "--next")
    cli("report", "doses.csv", "doses.png", "doses.pdf", "--chat", 1001, "--until", "2027-03-02T00:00")
    assert "2027-03-01T13:00:00+01:00,done,2027-03-01T12:00:00+01:00" in (cli.home / "doses.csv").read_text()
    assert (cli.home / "doses.png").read_bytes() == b"PNG" and (
        cli.home / "doses.pdf"
    ).read_bytes() == b"%PDF"
    assert cli("jobs", "history", 1, "--json").json[0]["taken_at"] == "2027-03-01T12:00:00+01:00"
    assert ".csv or .png" in cli("report", "doses.doc", exits=2).err


def test_a_report_takes_dates_alone_as_the_start_of_those_days(cli):
    number = cli.add("pills", "2027-03-01T13:00", "--repeat", "FREQ=DAILY")
    for _ in range(3):
        cli("jobs", "done", number, "--next")
    cli("report", "doses.csv", "--chat", 1001, "--from", "2027-03-02", "--until", "2027-03-03")
    _, dose = (cli.home / "doses.csv").read_text().splitlines()
    assert dose.startswith("pills,,2027-03-02T13:00:00+01:00,done")


def test_japanese_is_not_broken_within_a_count(monkeypatch):
    monkeypatch.setattr(drawing, "_width", lambda words, *_: len(words))
    assert list(drawing._wrapped("1回スキップ, 3回未記録", 7, 10)) == ["1回スキップ,", "3回未記録"]
    assert next(drawing._wrapped("あなたが決めた24時間の上限を超えていますので", 7, 9)) == "あなたが決めた"


def test_the_pdf_does_not_call_the_limits_the_doctors_own(ada, charts):
    ada.say("ibuprofen 400mg as needed, at most every 6 hours, max 1200mg a day")
    ada.say("took ibuprofen")
    ada.say("/report")
    limits = ["Gap between doses: at least 6 hours", "Maximum in any 24 hours: 1200 mg"]
    assert charts[1]["medicines"][-1][1] == ["As needed", *limits]
