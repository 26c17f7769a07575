import asyncio
import csv
import io

import pytest
from PIL import Image

from reminderd.core.clock import Signal
from reminderd.views import reports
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
    assert [(row["amount"], row["due"], row["state"], row["taken"]) for row in rows_in(ada.inbox[-2])] == [
        ("5mg", "2026-03-10T21:00:00-04:00", "done", "2026-03-10T21:10:00-04:00"),
        ("2.5 mg", "2026-03-11T21:00:00-04:00", "done", "2026-03-11T23:00:00-04:00"),
        ("5mg", "2026-03-12T21:00:00-04:00", "skipped", ""),
        ("5mg", "2026-03-13T21:00:00-04:00", "unmarked", ""),
    ]
    assert {row["reminder"] for row in rows_in(ada.inbox[-2])} == {"'=ramipril 5mg"}
    assert charts[0]["rows"][0]["marks"] == [["done"], ["late"], ["skipped"], ["unmarked"], []]


def test_a_report_in_a_group_has_nothing_from_a_private_chat(bot, ada, charts):
    assert "no record" in bot.say("/report", chat=GROUP).text
    assert charts == []


def test_a_ring_does_not_wait_for_the_chart_and_a_crash_does_not_lose_it(bot, ada, charts, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reports, "draw", lambda chart: Signal().wait())
        ada.say("/report")
        assert [message.text[0] for message in ada.wait("03-14 21:00")] == ["⏰"]
    assert [message.file.name for message in bot.restart().settle()] == ["doses.png"]


def test_the_file_comes_even_if_the_chart_cannot_be_drawn(ada, monkeypatch):
    async def fail(chart):
        raise OSError

    monkeypatch.setattr(reports, "draw", fail)
    ada.say("/report")
    assert "could not draw" in ada.last.text and len(rows_in(ada.inbox[-2])) == 4


@pytest.mark.slow
def test_the_largest_chart_is_one_that_telegram_takes(bot, ada, charts, monkeypatch):
    for number in range(30):
        ada.say(f"薬 $x^{number}$ every 4 hours")
    bot.jump(days=10)
    ada.say("/report")
    monkeypatch.undo()
    picture = Image.open(io.BytesIO(asyncio.run(reports.draw(charts[0]))))
    assert picture.width == 1080 and picture.width + picture.height < 10_000
    assert "more than fits" in charts[0]["footnote"]


def test_the_command_line_makes_both_files(cli, charts):
    cli("jobs", "add", "pills", "--chat", 1001, "--at", "2027-03-01T13:00", "--repeat", "FREQ=DAILY")
    cli("jobs", "done", 1, "--next")
    cli("report", "doses.csv", "doses.png", "--chat", 1001, "--until", "2027-03-02T00:00")
    assert "2027-03-01T13:00:00+01:00,done,2027-03-01T12:00:00+01:00" in (cli.home / "doses.csv").read_text()
    assert (cli.home / "doses.png").read_bytes() == b"PNG"
    assert cli("jobs", "history", 1, "--json").json[0]["taken_at"] == "2027-03-01T12:00:00+01:00"
    assert ".csv or .png" in cli("report", "doses.pdf", exits=2).err


def test_a_report_takes_dates_alone_as_the_start_of_those_days(cli):
    number = cli.add("pills", "2027-03-01T13:00", "--repeat", "FREQ=DAILY")
    for _ in range(3):
        cli("jobs", "done", number, "--next")
    cli("report", "doses.csv", "--chat", 1001, "--from", "2027-03-02", "--until", "2027-03-03")
    _, dose = (cli.home / "doses.csv").read_text().splitlines()
    assert dose.startswith("pills,,2027-03-02T13:00:00+01:00,done")
