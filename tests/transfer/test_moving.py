"""Exporting, importing and restoring a whole installation."""

import json
from datetime import timedelta

import pytest

from reminderd.actions import notes
from reminderd.actions.creating import SetReminder
from reminderd.actions.preferences import SetPreference
from reminderd.core.messages import ChatUnreachable
from reminderd.transfer.export import export_user
from reminderd.when.grammar.results import DayTimes
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule
from tests import postgres
from tests.harness import on_both_databases


@pytest.fixture
def lived_in(cli):
    """A little of everything, with gaps in the ids."""
    with cli.actor() as actor:
        SetPreference("timezone", "Europe/Berlin").run(actor)
        SetPreference("quiet", "22:00-07:00").run(actor)
        for part in vars(DayTimes()):
            SetPreference(part, "06:30").run(actor)
        notes.WriteNote("/notes/shopping.md", "milk\n\u2028eggs\n").run(actor)
        gone = SetReminder("undone", Plan(cli.now, actor.zone)).store(actor)
        actor.session.delete(gone)
        course = Schedule.checked(cli.now, actor.zone, "FREQ=HOURLY;INTERVAL=8;COUNT=21")
        SetReminder(
            "pills 💊", Plan.of(course), nag=timedelta(minutes=15), warnings=[timedelta(hours=1)]
        ).store(actor)
    with cli.actor(1002, -500) as actor:
        actor.chat.allowed = True
        notes.WriteNote("/notes/rota.md", "bins").run(actor)
    cli.deliver()
    cli.add("blocked", "2027-03-01T12:00", chat=1003)
    cli.deliver(ChatUnreachable("blocked"))
    cli("jobs", "skip", cli.add("rent", "2027-03-31T09:00", "--repeat", "FREQ=MONTHLY"))
    cli("jobs", "pause", cli.add("bins", "2027-03-02T19:00", "--user", 1002, chat=-500))
    cli(
        "jobs",
        "move",
        cli.add("standup", "2027-03-02T09:00", "--repeat", "FREQ=DAILY", "--user", 1001, chat=-500),
        "--once",
        "--at",
        "2027-03-02T10:00",
    )
    cli("jobs", "cancel", cli.add("cancelled"))
    cli("users", "revoke", 1004)
    cli("users", "fallback", 1001, stdin="ntfys://127.0.0.1/pills")
    return cli


def everything(cli):
    return sorted(cli("export", "--fallbacks").out.splitlines())


def move_to(cli, database):
    before = everything(cli), cli.jobs("--all")
    cli("export", "all.jsonl", "--fallbacks")
    cli.use(database)
    cli("import", "all.jsonl", "--dry-run")
    assert everything(cli) == []
    assert "2 users, 2 chats, 2 notes, 6 reminders" in cli("import", "all.jsonl").err
    assert "Added nothing. 12 already there." in cli("import", "all.jsonl").err
    assert (everything(cli), cli.jobs("--all")) == before


def test_an_installation_moves_whole_and_keeps_its_ids(lived_in):
    move_to(lived_in, "new.db")
    assert (lived_in.home / "all.jsonl").stat().st_mode & 0o777 == 0o600


def test_sqlite_moves_to_postgresql_and_back(lived_in, postgres_server):
    move_to(lived_in, postgres.fresh_database(postgres_server))
    lived_in("backup", "copy.db")
    on_postgresql = everything(lived_in)
    move_to(lived_in, "back.db")
    lived_in.use("copy.db")
    assert everything(lived_in) == on_postgresql


def test_postgresql_carries_on_after_the_imported_ids(lived_in, postgres_server):
    cli = lived_in
    move_to(cli, postgres.fresh_database(postgres_server))
    assert cli.add("new") == 8
    cli.wait(hours=8)
    cli.deliver()
    assert [each["number"] for each in cli("jobs", "history", 2, "--json").json] == [1, 2]
    assert cli("status", "--json").json["last_day"]["sent"] == 2
    assert len(cli("users", "list", "--json").json) == 4


def test_ids_that_are_taken_are_not_reused(lived_in):
    cli, theirs = lived_in, {job["text"] for job in lived_in.jobs("--all")}
    cli("export", "all.jsonl")
    cli.use("busy.db")
    for number in range(3):
        cli("jobs", "skip", cli.add(f"own {number}"))
    cli("import", "all.jsonl")
    jobs = {job["text"]: job["id"] for job in cli.jobs("--all")}
    assert jobs.keys() == theirs | {"own 0", "own 1", "own 2"} and jobs["own 1"] == 2
    assert [each["number"] for each in cli("jobs", "history", jobs["pills 💊"], "--json").json] == [1]


def test_an_import_overwrites_nothing(lived_in):
    cli = lived_in
    cli("export", "all.jsonl")
    cli("jobs", "cancel", 2)
    cli("users", "allow", 1004)
    with cli.actor() as actor:
        SetPreference("timezone", "Asia/Tokyo").run(actor)
        notes.WriteNote("/notes/shopping.md", "rice").run(actor)
    before = everything(cli)
    cli("import", "all.jsonl")
    assert everything(cli) == before


def test_a_message_still_in_the_outbox_rings_after_the_move(cli):
    number = cli.add("tea", "2027-03-01T12:00")
    cli.fire()
    exported = cli("export").out
    cli.use("new.db")
    cli("import", "-", stdin=exported)
    cli.deliver()
    assert [each["state"] for each in cli("jobs", "history", number, "--json").json] == ["open"]


@pytest.mark.parametrize("edit", [{"next_at": "2027-05-01T09:00"}, {"status": "paused"}])
def test_an_edit_that_would_be_lost_is_refused(cli, edit):
    cli.add()
    line = cli("export").json | edit
    cli.use("new.db")
    assert f"Line 1, {next(iter(edit))}" in cli("import", "-", stdin=json.dumps(line), exits=1).err
    del line["progress"]
    cli("import", "-", stdin=json.dumps(line))
    assert cli.jobs()[0][next(iter(edit))].startswith(next(iter(edit.values())))


@on_both_databases
def test_a_backup_restores_what_was_there(lived_in, database_url):
    cli, before = lived_in, everything(lived_in)
    cli("backup", "copy.db")
    cli.use(database_url)
    cli.add("in the way")
    cli("restore", "copy.db")
    assert everything(cli) == before
    assert [(file.name, file.stat().st_mode & 0o777) for file in cli.home.glob("*copy*")] == [
        ("copy.db", 0o600)
    ]


@pytest.mark.parametrize("command", ["backup", "export"])
def test_the_database_is_never_written_over(cli, command):
    cli.add()
    (cli.home / "link").symlink_to("reminders.db")
    for name in ("reminders.db", "reminders.db-wal", "link", "."):
        cli(command, name, exits=2)
    assert len(cli.jobs()) == 1


@pytest.mark.parametrize(
    ("chat", "expected"),
    [
        (1001, {"Europe/Berlin", "/notes/shopping.md", "pills 💊", "rent", "standup", "cancelled"}),
        (-500, {"/notes/rota.md", "bins", "standup"}),
    ],
)
def test_a_users_export_holds_only_what_that_chat_may_see(lived_in, chat, expected):
    with lived_in.actor(1001, chat) as actor:
        exported = "".join(export_user(actor.session, actor.user, actor.chat))
    lines = [json.loads(line) for line in exported.splitlines()]
    assert {line.get("text") or line.get("path") or line["zone"] for line in lines} == expected
    lived_in.use("new.db")
    lived_in("import", "-", stdin=exported)
