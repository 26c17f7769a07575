import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest
from typer.core import TyperGroup
from typer.main import get_command

from reminderd.cli import status
from reminderd.cli.commands import app
from reminderd.store import database
from tests.fakes.telegram import TOKEN


def test_version_and_help_need_no_valid_settings(cli):
    cli.set(REMINDERD_TIMEZONE="Mars/Base")
    assert cli("--version").out == f"reminderd {metadata.version('reminderd')}\n"
    assert "reminderd jobs add" in cli("--help").out
    assert "--repeat FREQ=WEEKLY" in cli("jobs", "--help").out
    assert "Usage" in cli(exits=2).err


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("frobnicate", "frobnicate"),
        ("stauts", "Did you mean 'status'"),
        ("jobs lsit", "Did you mean 'list'"),
        ("jobs", "reminderd jobs --help"),
        ("jobs add tea", "--chat"),
        ("jobs add tea --chat 1 --at nonsense", "nonsense"),
        ("jobs add tea --chat 0 --at 2027-03-02T09:00", "Telegram id"),
        ("jobs add tea --chat 99999999999999999999 --at 2027-03-02T09:00", "Telegram id"),
        ("jobs add tea --chat 1 --at 2027-03-02T09:00 --tz Mars/Base", "Mars/Base"),
        ("jobs add tea --chat 1 --at 2027-03-02T09:00 --repeat sometimes", "sometimes"),
        ("jobs list --user 99999999999999999999", "--user"),
        ("meds --chat 99999999999999999999", "--chat"),
        ("jobs show seven", "ID"),
        ("jobs snooze 1", "--for"),
        ("jobs snooze 1 --for soon", "20m"),
        ("jobs add tea --chat 1 --at 2027-03-02T09:00 --nag often", "often"),
        ("jobs move 1 --at 2027-03-02T09:00 --once --repeat FREQ=DAILY", "--once"),
        ("jobs move 1 --at 2027-03-02T09:00 --cycle", "--stage"),
        ("jobs add tea --chat 1 --at 2027-03-02T09:00 --repeat FREQ=DAILY --cycle", "--stage"),
        ("users trip 1 --from 2027-04-01 --to 2027-04-09", "ZONE"),
        ("import calendar.ics", "--chat"),
        ("import rows.jsonl --chat 1", "calendars"),
        ("backup nowhere/copy.db", "folder"),
    ],
)
def test_wrong_usage_is_one_line_and_exit_two(cli, command, named):
    said = cli(*command.split(), exits=2)
    assert named in said.err and said.err.count("\n") == 1 and not said.out
    assert cli.jobs("--all") == []


def commands_of(command):
    names = command.list_commands(None) if isinstance(command, TyperGroup) else []
    return {name: command.get_command(None, name) for name in names}


def test_the_reference_has_every_command_and_option():
    def usages(command, *path):
        if below := commands_of(command):
            return [usage for name, each in below.items() for usage in usages(each, *path, name)]
        options = [name for each in command.params for name in each.opts if name.startswith("--")]
        return [" ".join(path) + suffix for suffix in (r"\b", *(rf"\b[^|]*{name}\b" for name in options))]

    reference = (Path(__file__).parents[2] / "docs/reference.md").read_text()
    assert [usage for usage in usages(get_command(app)) if not re.search(f"`{usage}", reference)] == []


def test_no_help_shows_a_python_type_or_range(cli):
    def paths(command, *path):
        below = commands_of(command).items()
        return [path, *(found for name, inner in below for found in paths(inner, *path, name))]

    helps = "".join(cli(*path, "--help").out for path in paths(get_command(app)))
    assert re.findall(r"\[\[|\{[A-Z]|<(?:str|int|path|list)|[<>]=|\.{4}", helps) == []
    assert "reminderd export [OPTIONS] [FILE]\n" in helps and "jobs cancel [OPTIONS] ID...\n" in helps


def test_a_bad_setting_is_named(cli):
    cli.set(REMINDERD_SEND_RATE="fast")
    assert "REMINDERD_SEND_RATE" in cli("jobs", "list", exits=2).err


def test_a_file_that_is_no_database_is_left_as_it_was(cli):
    (file := cli.home / "reminders.db").write_text("my shopping list" * 100)
    assert "REMINDERD_DATABASE_URL" in cli("jobs", "list", exits=1).err
    assert file.read_text() == "my shopping list" * 100


def test_a_locked_database_is_one_line(cli, monkeypatch):
    number = cli.add()
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(cli.home / "reminders.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked" in cli("jobs", "cancel", number, exits=1).err
        assert len(cli.jobs()) == 1


def test_a_missing_file_is_named(cli):
    assert "gone.jsonl: No such file" in cli("import", "gone.jsonl", exits=1).err


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert "apprise extra" in cli("users", "fallback", 1001, exits=2).err


def test_no_error_shows_a_secret(cli, monkeypatch):
    def fail():
        raise OSError(f"bot{TOKEN}")

    cli.set(TELEGRAM_BOT_TOKEN=TOKEN)
    monkeypatch.setattr(status, "as_admin", fail)
    assert "bot7000000001:***" in cli("status", exits=1).err


def test_the_shell_can_complete_commands(cli):
    cli.set(_REMINDERD_COMPLETE="complete_bash", COMP_WORDS="reminderd jobs re", COMP_CWORD="2")
    assert sorted(cli().out.split()) == ["resume", "retry", "reword"]


@pytest.mark.slow
def test_listing_loads_no_slow_library(cli):
    cli.add()
    script = "import sys, reminderd.cli.commands as c; c.dispatch(); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script, "jobs", "list"], capture_output=True, text=True, check=True
    ).stdout
    slow = {"anthropic", "telegram", "icalendar", "alembic", "apscheduler", "httpx", "pyparsing"}
    slow |= {"reminderd.actions", "reminderd.views"}
    assert "tea" in printed.split() and slow.isdisjoint(printed.split())


@pytest.mark.slow
def test_output_is_utf8_in_any_locale(cli):
    cli.add("Zoë")
    cli.set(PYTHONIOENCODING="ascii")
    command = [sys.executable, "-c", "from reminderd.cli.main import main; main()", "jobs", "list"]
    assert "Zoë".encode() in subprocess.run(command, capture_output=True, check=True).stdout
