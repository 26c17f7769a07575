"""Plans, skips, amounts and trips go through an export and come back the same."""

import json
from datetime import datetime

import icalendar
import pytest
import recurring_ical_events

DAILY = ("2027-03-02T08:00", "--repeat", "FREQ=DAILY")


@pytest.fixture
def planned(cli):
    taper = cli.add("pred", *DAILY, "--stage", "2d 40 mg", "--stage", "4d 20 mg FREQ=DAILY;INTERVAL=2")
    cli.add("pill", *DAILY, "--stage", "2d", "--stage", "3d off", "--cycle")
    ramipril = cli.add("ramipril 5 mg", *DAILY)
    cli("jobs", "amount", ramipril, "10 mg", "--from", "2027-03-06T00:00")
    cli("jobs", "skip", ramipril, "--from", "2027-03-03T00:00", "--until", "2027-03-05T00:00")
    cli("users", "trip", 1001, "Tokyo", "--from", "2027-04-01", "--to", "2027-04-09")
    return taper


def test_they_come_back_from_an_export(cli, planned):
    cli.wait(days=1)
    for _ in range(3):
        cli.deliver()
    exported, listed = cli("export").out, cli.jobs()
    cli.use("another.db")
    assert "1 trip" in cli("import", "-", stdin=exported).err
    assert (cli("export").out, cli.jobs()) == (exported, listed)
    assert "Added nothing" in cli("import", "-", stdin=exported).err


def test_repeat_is_a_rule_only_where_one_says_it_all(cli, planned):
    cli.add("iron", *DAILY, "--stage", "2d 1 tablet", "--stage", "1d 2 tablets")
    assert [(job["repeat"], job["left"]) for job in cli.jobs()] == [
        (None, 4),
        (None, None),
        ("FREQ=DAILY", None),
        ("FREQ=DAILY;COUNT=3", 3),
    ]


def test_a_calendar_has_each_dose_with_its_amount(cli, planned):
    calendar = icalendar.Calendar.from_ical(cli("export", "--format", "ics").out)
    events = recurring_ical_events.of(calendar).between(datetime(2027, 3, 1), datetime(2027, 3, 8))
    assert sorted(f"{event['SUMMARY']} {event.start.day}" for event in events) == [
        *("pill 2", "pill 3", "pill 7"),
        *("pred 20 mg 4", "pred 20 mg 6", "pred 40 mg 2", "pred 40 mg 3"),
        *("ramipril 10 mg 6", "ramipril 10 mg 7", "ramipril 5 mg 2", "ramipril 5 mg 5"),
    ]


@pytest.mark.parametrize(
    "stages", [["off"], ["5 mg", "2d 10 mg"], ["1d 5 mg"] * 61, ["9999d 5 mg"], ["2d " + "x" * 41]]
)
def test_a_plan_that_cannot_be_kept_is_not_stored_in_part(cli, stages):
    options = [word for stage in stages for word in ("--stage", stage)]
    assert cli("jobs", "add", "pred", "--chat", 1001, "--at", *DAILY, *options, exits=2).err
    assert cli.jobs() == []


def test_the_amounts_and_skips_of_an_exported_line_can_be_edited(cli, planned):
    (line,) = (each for each in map(json.loads, cli("export").out.splitlines()) if "skips" in each)
    line["amounts"].insert(0, {"start": "2027-03-05T00:00:00", "amount": "7 mg"})
    amounts, _ = line["amounts"], line.pop("skips")
    cli.use("another.db")
    cli("import", "-", stdin=json.dumps(line))
    shown = cli.job(line["id"])
    assert (shown["amounts"], shown.get("skips")) == (amounts, None)
