"""JSON Lines as people and scripts write them."""

import json
import subprocess
import sys

import pytest

from reminderd.transfer import importer

TEA = {"chat_id": 1001, "text": "tea", "next_at": "2027-03-02T09:00:00+01:00"}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def load(cli, *rows, **expected):
    return cli("import", "-", stdin=lines(*rows), **expected)


def test_three_fields_are_enough_and_come_only_once(cli):
    load(cli, TEA)
    assert "1 already there" in load(cli, TEA).err
    [job] = cli.jobs()
    assert job.items() >= (TEA | {"user_id": 1001, "status": "active", "timezone": "Europe/Berlin"}).items()


def test_wall_time_is_in_the_lines_zone_or_else_the_users(cli):
    wall = TEA | {"next_at": "2027-03-02 09:00"}
    load(
        cli, {"type": "user", "user_id": 1001, "zone": "tokyo"}, wall, wall | {"timezone": "America/Chicago"}
    )
    assert [job["next_at"][11:] for job in cli.jobs()] == ["09:00:00+09:00", "09:00:00-06:00"]


def test_an_overdue_series_rings_once_and_keeps_its_clock_time(cli):
    load(cli, TEA | {"next_at": "2026-08-01T09:00:00+02:00", "repeat": "FREQ=DAILY"})
    cli.deliver()
    assert cli.jobs()[0]["next_at"] == "2027-03-02T09:00:00+01:00"
    oldest, *between, latest = cli("jobs", "history", 1, "--json").json
    assert (oldest["missed"], len(between), latest["missed"]) == (113, 98, 212)


@pytest.mark.parametrize("status", ["paused", "done", "cancelled", "failed"])
def test_a_line_that_is_not_active_does_not_ring(cli, status):
    load(cli, TEA | {"status": status, "repeat": "FREQ=DAILY"})
    cli.wait(days=3)
    assert cli.fire() == 0 and cli.jobs("--all")[0]["status"] == status


def test_a_revoked_users_lines_arrive_paused(cli):
    cli("users", "revoke", 1001)
    load(cli, TEA)
    assert cli.jobs()[0]["status"] == "paused"
    cli("users", "allow", 1001)
    assert cli.jobs()[0]["status"] == "active"


def test_a_file_as_windows_saves_it(cli):
    rows = [
        json.dumps(TEA | {"text": text, "chat_id": "1001"}, ensure_ascii=False)
        for text in ("Zoë", "a\u2028b")
    ]
    (cli.home / "rows.txt").write_bytes(f"{rows[0]}\r\n\r\n  {rows[1]}  ".encode("utf-8-sig"))
    cli("import", "rows.txt")
    assert [job["text"] for job in cli.jobs()] == ["Zoë", "a\u2028b"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"chat_id": True}, "chat_id"),
        ({"chat_id": 0}, "chat_id"),
        ({"chat_id": 2**63}, "chat_id"),
        ({"text": " "}, "text"),
        ({"text": "x" * 3001}, "text"),
        ({"next_at": "2027-03-02"}, "next_at"),
        ({"next_at": "02/03/2027 09:00"}, "next_at"),
        ({"next_at": 1804000000}, "next_at"),
        ({"next_at": None}, "next_at"),
        ({"next_at": "2999-01-01T09:00"}, "next_at"),
        ({"timezone": "Mars/Base"}, "timezone"),
        ({"repeat": "FREQ=SECONDLY"}, "repeat"),
        ({"repeats": "FREQ=DAILY"}, "repeats"),
        ({"status": "asleep"}, "status"),
        ({"nag_seconds": 1}, "nag_seconds"),
        ({"history": [{"state": "done"}]}, "history.0.due_at"),
        ({"medicine": {"name": "iron", "for": "?"}}, "medicine.for"),
        ({"origin": {"detail": "x"}}, "origin.detail"),
        ({"plan": {"stages": [{"count": 0}]}}, "plan.stages.0"),
        ({"amounts": [{"start": "2027-03-02T09:00Z", "amount": "1 mg"}]}, "amounts.0.start"),
    ],
)
def test_a_fault_names_its_line_and_field_and_nothing_is_imported(cli, monkeypatch, change, field):
    monkeypatch.setattr(importer, "CHUNK", 2)
    said = load(cli, *(TEA | {"text": text} for text in "abc"), TEA | change, exits=1)
    assert said.err.startswith(f"Line 4, {field}: ")
    assert cli("export").out == "" and cli("users", "list", "--json").json == []


@pytest.mark.parametrize(
    "content",
    [
        b"[1]",
        b"tea",
        lines(TEA)[:-9].encode(),
        lines(TEA).encode("utf-16"),
        b'{"type": []}',
        b'{"text": "\xe9"}',
    ],
)
def test_what_is_not_json_lines_is_refused(cli, content):
    (cli.home / "rows.jsonl").write_bytes(content)
    assert cli("import", "rows.jsonl", exits=1).err.startswith("Line 1: ")


def test_a_listing_is_told_apart_from_an_export(cli):
    cli.add()
    assert "JSON array" in cli("import", "-", stdin=cli("jobs", "list", "--json").out, exits=1).err


def test_many_batches_and_pages(cli):
    rows = [TEA | {"chat_id": 1 + n % 700, "text": f"tea {n}"} for n in range(2_100)]
    assert "Added 2100 reminders. 5 already there." in load(cli, *rows, *rows[:5]).err
    exported = [json.loads(line) for line in cli("export").out.splitlines()]
    assert [(row["chat_id"], row["text"]) for row in exported] == [
        (row["chat_id"], row["text"]) for row in rows
    ]


@pytest.mark.slow
def test_only_reading_a_file_imports_pydantic():
    modules = "reminderd.cli.files, reminderd.cli.job_views"
    code = f"import sys, {modules}; sys.exit(any(name.startswith('pydantic') for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
