"""Lines of format 2 that its sample export lacks. They are made from lines that it has."""

import json

from sqlalchemy import select

from reminderd.store.tables import Medicine, Stock
from tests.releases.test_format_2 import RELEASE

LINES = list(map(json.loads, (RELEASE.files / "export.jsonl").read_text(encoding="utf-8").splitlines()))


def line_with(**fields):
    return next(line for line in LINES if line.items() >= fields.items())


def load(cli, *lines, **expected):
    cli.now = RELEASE.stopped_at
    return cli("import", "-", stdin="\n".join(map(json.dumps, lines)), **expected)


def test_the_limits_of_a_cancelled_log_do_not_come_back(cli):
    log = line_with(kind="as_needed")
    progress = log["progress"] | {"status": "cancelled", "cancelled_at": "2026-03-11T12:00Z"}
    ended = log | {
        "uid": "ended",
        "status": "cancelled",
        "progress": progress,
        "ceiling": {"gap_seconds": 86400},
    }
    load(cli, ended, log)
    with cli.session() as session:
        assert session.scalars(select(Medicine.ceiling)).all() == [log["ceiling"]]


def test_two_stocks_that_no_dose_could_tell_apart_stay_two_medicines(cli):
    reminder, stock = line_with(text="estradiol"), line_with(name="estradiol")
    other = reminder | {"uid": "other", "text": "estradiol with food"}
    ledger = [stock["ledger"][0] | {"quantity": 90}]
    lines = (
        reminder,
        other,
        stock,
        stock | {"name": other["text"], "reminder_uids": ["other"], "ledger": ledger},
    )
    assert "2 reminders, 2 stocks. 4 already there" in load(cli, *lines, *lines).err
    assert "Added nothing" in load(cli, *lines).err
    with cli.session() as session:
        counts = {each.medicine.name: each.ledger[0]["quantity"] for each in session.scalars(select(Stock))}
    assert [counts[job["medicine"]["name"]] for job in cli.jobs("--all")] == [12, 90]


def test_a_fault_in_an_old_line_is_named(cli):
    line = line_with(text="gym")
    bad = line | {"progress": line["progress"] | {"paused_by": "the cat"}}
    assert load(cli, line, bad, exits=1).err.startswith("Line 2, progress.paused_by")
