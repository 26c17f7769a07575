import json
from datetime import datetime

from reminderd.actions.creating import SetReminder
from reminderd.actions.intake import Incoming, admit
from reminderd.actions.travel import MoveToZone
from reminderd.settings import load_settings
from reminderd.store import erasing, people
from reminderd.text.language import Refusal
from reminderd.when.plan import Plan
from tests.harness import on_both_databases

URL = "ntfys://me:hunter2@127.0.0.1/pills"


def is_admitted(cli, user):
    with cli.session() as session:
        return admit(
            session, load_settings(), Incoming("1", people.TELEGRAM, user, user, cli.now, "hi"), cli.now
        )


def test_allow_and_revoke_override_the_settings(cli):
    cli.set(REMINDERD_ALLOWED_USERS="1000, 1001")
    assert not is_admitted(cli, 1002)
    cli("users", "allow", 1002)
    cli("users", "revoke", 1001)
    assert is_admitted(cli, 1002) and not is_admitted(cli, 1001)
    listed = [(user["id"], user["allowed"], user["owner"]) for user in cli("users", "list", "--json").json]
    assert listed == [(1000, True, True), (1001, False, False), (1002, True, False)]
    assert cli("users", "list").out.splitlines()[1].split()[:3] == ["1000", "yes", "yes"]


def test_a_revoked_users_reminders_pause_until_they_are_allowed(cli):
    number, own_pause = cli.add(), cli.add("paused by hand")
    cli("jobs", "pause", own_pause)
    cli("users", "revoke", 1001)
    assert cli.job(number)["status"] == "paused"
    assert "revoked" in cli("jobs", "add", "x", "--chat", 1001, "--at", "2027-04-01T09:00", exits=1).err
    cli("users", "allow", 1001)
    assert [job["status"] for job in cli.jobs()] == ["active", "paused"]


def test_a_fallback_is_set_and_cleared_and_never_shown(cli):
    said = [cli("users", "fallback", 1001, stdin=URL + "\r\n"), cli("users", "list"), cli("export")]
    with cli.session() as session:
        assert people.find_chat(session, people.APPRISE, 1001).url == URL
    assert [user["fallback"] for user in cli("users", "list", "--json").json] == [True]
    said.append(cli("users", "fallback", 1001, URL, exits=2))
    said.append(cli("users", "fallback", 1001, stdin="nosuch://hunter2", exits=2))
    assert "hunter2" not in str(said) and "--fallbacks" in said[2].err
    cli("users", "fallback", 1001, "--clear")
    assert "hunter2" not in cli("export", "--fallbacks").out
    assert not any(b"hunter2" in file.read_bytes() for file in cli.home.iterdir())


def test_a_fallback_that_fails_its_test_is_not_saved(cli):
    server = cli.telegram.url.replace("http", "json")
    said = cli("users", "fallback", 1001, "--test", stdin=f"{server}/hunter2", exits=1)
    assert "hunter2" not in said.err and "fallback" not in cli("export").err.lower()
    cli("users", "fallback", 1001, "--test", stdin=f"{server}/bot{cli.telegram.token}/getMe")
    assert "fallback" in cli("export").err.lower()


@on_both_databases
def test_deleting_a_user_leaves_nothing_of_theirs_and_all_of_the_others(cli, database_url):
    cli.use(database_url)
    cli("users", "allow", 1001)
    cli.add("private matter", "2027-03-01T12:00")
    cli.add("private matter", "2027-03-02T09:00", "--user", 1001, chat=-500)
    cli.add("bins", "2027-03-02T09:00", "--user", 1002, chat=-500)
    cli.fire()
    assert is_admitted(cli, 1001)
    assert "User 1001 is deleted" in cli("users", "delete", 1001).err
    assert [job["text"] for job in cli.jobs("--all")] == ["bins"]
    assert "1001" not in cli("export").out + cli("users", "list").out and not is_admitted(cli, 1001)
    assert not any(b"private matter" in file.read_bytes() for file in cli.home.iterdir())
    assert "Nothing is stored" in cli("users", "delete", 1001, exits=1).err


def test_deleting_a_revoked_user_does_not_let_them_back_in(cli):
    cli.set(REMINDERD_ALLOWED_USERS="1001,1002")
    cli.add(chat=1002)
    cli("users", "revoke", 1001)
    assert "still lets them in" not in cli("users", "delete", 1001).err
    assert "still lets them in" in cli("users", "delete", 1002).err
    assert not is_admitted(cli, 1001)


def test_a_trip_under_way_moves_in_batches_and_can_be_run_again(cli, batches_of_one, monkeypatch):
    def zones():
        return [job["timezone"] for job in sorted(cli.jobs(), key=lambda job: job["id"])]

    def move_only_the_first(move, actor):
        if move.reminder_id > 1:
            raise Refusal("Cut short.")
        run(move, actor)

    with cli.actor() as actor:
        for text in ("tea", "walk"):
            SetReminder(text, Plan(datetime(2027, 3, 2, 9), actor.zone, "FREQ=DAILY")).store(actor)
    trip, run = ("users", "trip", 1001, "Tokyo", "--from", "2027-03-01", "--to", "2027-03-09"), MoveToZone.run
    with monkeypatch.context() as patch:
        patch.setattr(MoveToZone, "run", move_only_the_first)
        cli(*trip, exits=1)
    assert zones() == ["Asia/Tokyo", "Europe/Berlin"]
    cli(*trip)
    assert zones() == ["Asia/Tokyo"] * 2
    assert "already set" in cli(*trip, exits=1).err
    cli("users", "trip", 1001, "--cancel")
    assert zones() == ["Europe/Berlin"] * 2


def test_allowing_and_deleting_go_on_through_all_their_batches(cli, batches_of_one, monkeypatch):
    monkeypatch.setattr(erasing, "PAGE", 1)
    for text in ("tea", "walk", "bins"):
        cli.add(text)
    cli("users", "revoke", 1001)
    assert "Reminders resumed: 3" in cli("users", "allow", 1001).err
    assert "reminders deleted: 3" in cli("users", "delete", 1001).err
    assert cli.jobs("--all") == []


def test_trips_are_called_off_by_their_zone_or_all_at_once(cli):
    def zones():
        return [
            line["zone"] for line in map(json.loads, cli("export").out.splitlines()) if "last_day" in line
        ]

    for month, city in enumerate(["Tokyo", "Chicago", "Lisbon"], 4):
        cli("users", "trip", 1001, city, "--from", f"2027-0{month}-01", "--to", f"2027-0{month}-09")
    cli("users", "trip", 1001, "Chicago", "--cancel")
    assert zones() == ["Asia/Tokyo", "Europe/Lisbon"]
    assert "Every trip is called off" in cli("users", "trip", 1001, "--cancel").err
    assert zones() == []
