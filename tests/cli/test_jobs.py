import pytest
from sqlalchemy import text, update

from reminderd.actions.creating import SetReminder
from reminderd.core.messages import ChatUnreachable
from reminderd.store import inbox, journal
from reminderd.store.tables import JournalEntry, Turn
from reminderd.when.plan import Plan

DAILY = ("2027-03-02T09:00", "--repeat", "FREQ=DAILY")


def test_add_prints_only_the_id_and_list_is_soonest_first(cli):
    said = cli("jobs", "add", "later", "--chat", 1001, "--at", "2027-07-01T09:00", "--tz", "Asia/Tokyo")
    cli.add("sooner", "2027-03-02T08:00Z", "--user", 1002, chat=-500)
    sooner, later = cli.jobs()
    assert said.out == "1\n"
    assert (later["next_at"], later["timezone"]) == ("2027-07-01T09:00:00+09:00", "Asia/Tokyo")
    assert (
        sooner.items() >= {"user_id": 1002, "chat_id": -500, "next_at": "2027-03-02T09:00:00+01:00"}.items()
    )
    assert cli("jobs", "list").out.splitlines()[1].split() == [
        "2",
        "Tue",
        "2027-03-02",
        "09:00",
        "CET",
        "active",
        "-500",
        "-",
        "sooner",
    ]


def test_add_warns_unless_the_heartbeat_is_fresh(cli):
    cli.set(REMINDERD_ALLOWED_USERS="1001")
    add = ("jobs", "add", "tea", "--chat", 1001, "--at", "2027-03-02T09:00")
    assert "no daemon" in cli(*add).err
    cli.beat()
    assert cli(*add).err == ""
    cli.wait(minutes=1)
    assert "no daemon" in cli(*add).err


def test_a_time_up_to_a_minute_past_fires_and_an_older_one_is_refused(cli):
    assert "passed" in cli("jobs", "add", "tea", "--chat", 1, "--at", "2027-03-01T11:58", exits=1).err
    cli.add("tea", "2027-03-01T11:59:30")
    assert cli.fire() == 1


def test_list_filters(cli):
    cli.add("Zahnarzt ÜBUNG")
    cli.add("bank", chat=1002)
    cli("jobs", "cancel", cli.add("old übung"))
    assert [job["id"] for job in cli.jobs("--search", "übung")] == [1]
    assert [job["id"] for job in cli.jobs("--search", "übung", "--all")] == [1, 3]
    assert [job["id"] for job in cli.jobs("--user", 1002)] == [2]
    assert cli.jobs("--search", "%") == []


def test_text_cannot_drive_the_terminal(cli):
    words = "a\x1b[2J\x9b31m\nb\u202e [red]c[/] 😀"
    number = cli.add(words)
    for command in (("list",), ("show", number), ("list", "--json"), ("show", number, "--json")):
        printed = cli("jobs", *command).out
        assert not set(printed) & set("\x1b\x9b\u202e") and "[red]c[/] 😀" in printed
    assert cli.job(number)["text"] == words


def test_pause_resume_and_cancel(cli):
    number = cli.add("pills", *DAILY)
    cli.wait(minutes=1)
    cli("jobs", "pause", number)
    assert [(job["status"], job["next_at"]) for job in cli.jobs()] == [("paused", None)]
    cli.wait(days=2)
    assert "Next: Thu 2027-03-04 09:00" in cli("jobs", "resume", number).err
    assert "not paused" in cli("jobs", "resume", number, exits=1).err
    cli.wait(minutes=1)
    cli("jobs", "cancel", number)
    assert cli.jobs() == []
    assert [each["change"] for each in cli.job(number)["changes"]] == [
        "set",
        "paused",
        "resumed",
        "cancelled",
    ]


def test_show_names_each_change(cli):
    number = cli.add("pills", *DAILY)
    commands = {
        "skipped": "skip",
        "marked done": "done",
        "snoozed": "snooze --until 2027-03-04T10:00",
        "reworded": "reword vitamins",
        "nags changed": "nag 10m",
        "warnings changed": "warn 1h",
        "moved": "move --at 2027-03-09T08:00",
    }
    for verb, *rest in map(str.split, commands.values()):
        cli.wait(minutes=1)
        cli("jobs", verb, number, *rest)
    assert [each["change"] for each in cli.job(number)["changes"]] == ["set", *commands]
    assert "Mon 2027-03-01 12:01 CET  skipped by the operator" in cli("jobs", "show", number).out


def test_nags_and_warnings_can_be_set_changed_and_stopped(cli):
    def settings():
        return [cli.job(number).get(name) for name in ("nag_seconds", "warnings")]

    number = cli.add("flight", "2027-03-05T18:00", "--nag", "20m", "--warn", "3h", "--warn", "1d")
    assert settings() == [1200, [86400, 10800]]
    cli("jobs", "nag", number, "1h")
    cli("jobs", "warn", number, "30m", "2d")
    assert settings() == [3600, [172800, 1800]]
    cli("jobs", "nag", number, "0m")
    cli("jobs", "warn", number, "0m")
    assert settings() == [None, None]


def test_a_one_off_can_become_a_series(cli):
    number = cli.add()
    cli("jobs", "move", number, "--at", "2027-03-03T07:00", "--repeat", "FREQ=WEEKLY")
    cli("jobs", "skip", number)
    assert cli.job(number)["next_at"] == "2027-03-10T07:00:00+01:00"


def test_a_revoked_users_reminder_cannot_be_resumed(cli):
    number = cli.add()
    cli("users", "revoke", 1001)
    assert "users allow 1001" in cli("jobs", "resume", number, exits=1).err
    assert cli.job(number)["status"] == "paused"


def test_a_pause_can_end_by_itself(cli):
    number = cli.add("pills", *DAILY)
    cli("jobs", "pause", number, "--until", "2027-03-05T00:00")
    cli.wait(days=3, hours=13)
    cli.fire()
    assert cli.job(number)["next_at"] == "2027-03-05T09:00:00+01:00"


@pytest.mark.parametrize(
    ("command", "coming"),
    [
        (["skip"], ["03-03T09:00", "03-04T09:00"]),
        (["done"], ["03-03T09:00", "03-04T09:00"]),
        (["move", "--at", "2027-03-02T10:30"], ["03-02T10:30", "03-03T10:30"]),
        (["move", "--at", "2027-03-02T10:30", "--once"], ["03-02T10:30", "03-03T09:00"]),
        (["snooze", "--until", "2027-03-02T11:00"], ["03-02T11:00", "03-03T09:00"]),
    ],
)
def test_a_verb_changes_the_coming_times(cli, command, coming):
    number = cli.add("pills", *DAILY)
    cli("jobs", command[0], number, *command[1:])
    for expected in coming:
        following = cli.job(number)["next_at"]
        assert following == f"2027-{expected}:00+01:00"
        cli.now = cli.now.fromisoformat(following)
        cli.deliver()


def test_a_time_with_no_offset_is_in_the_reminders_zone(cli):
    number = cli.add("call", "2027-03-02T09:00", "--tz", "Asia/Tokyo")
    cli("jobs", "move", number, "--at", "2027-03-03T10:00")
    assert cli.job(number)["next_at"] == "2027-03-03T10:00:00+09:00"


def test_snooze_and_done_act_on_what_rang(cli):
    number = cli.add("tea", "2027-03-01T12:00")
    cli.deliver()
    assert cli.job(number)["status"] == "done"
    cli("jobs", "snooze", number, "--for", "20m")
    assert cli.job(number)["next_at"] == "2027-03-01T12:20:00+01:00"
    cli("jobs", "done", number)
    assert [each["state"] for each in cli("jobs", "history", number, "--json").json] == ["done"]


def test_reword(cli):
    cli("jobs", "reword", number := cli.add(), "green tea")
    assert "needs some text" in cli("jobs", "reword", number, " ", exits=1).err
    assert cli.job(number)["text"] == "green tea"


@pytest.mark.parametrize("verb", ["show", "history", "cancel", "pause", "resume", "retry", "done", "skip"])
def test_an_unknown_id_is_refused(cli, verb):
    assert "no reminder" in cli("jobs", verb, 10**30, exits=1).err


def test_history_tells_why_it_did_not_come(cli):
    number = cli.add("pills", *DAILY)
    cli.wait(days=1)
    assert "daemon down" in cli("jobs", "history", number).out
    cli.deliver()
    cli("jobs", "skip", number)
    cli("jobs", "pause", number)
    cli.wait(days=2)
    late, skipped, paused = cli("jobs", "history", number, "--json").json
    assert (late["due_at"], late["sent_at"]) == ("2027-03-02T09:00:00+01:00", "2027-03-02T12:00:00+01:00")
    assert (late["cause"], skipped["state"], paused["cause"]) == ("daemon down", "skipped", "paused")
    assert "3:00:00 late; daemon down" in cli("jobs", "history", number).out


@pytest.mark.parametrize("which", [[1], []])
def test_a_failed_delivery_is_listed_and_sent_again(cli, which):
    number, other = cli.add("tea", "2027-03-01T12:00"), cli.add("other", chat=1002)
    cli.deliver(ChatUnreachable("bot was blocked"))
    assert [job["id"] for job in cli.jobs("--failed")] == [number]
    assert "bot was blocked" in cli("jobs", "history", number).out
    assert "no failed delivery" in cli("jobs", "retry", other, exits=1).err
    cli("jobs", "retry", *which)
    cli.deliver()
    assert cli.job(number)["status"] == "done" and cli.jobs("--failed") == []


def test_show_can_trace_the_tool_calls(cli):
    call = {"name": "set_reminder", "input": {"content": "tea"}, "result": "Set\x1b.", "is_error": False}
    with cli.actor() as actor:
        turn = Turn(key="1", chat=actor.chat, user=actor.user, sent_at=cli.now, text="tea soon", trace=[call])
        actor.session.add(turn)
        actor.session.flush()
        journal.record(actor.session, turn.id, cli.now)
        number = SetReminder("tea", Plan(cli.now, actor.zone)).store(actor).id
    assert "tea soon" not in cli("jobs", "show", number).out
    assert cli("jobs", "show", number, "--trace").out.splitlines()[-4:] == [
        "Mon 2027-03-01 12:00 CET  set by user 1001",
        "  said: tea soon",
        '  set_reminder({"content": "tea"})',
        "    result: Set\\x1b.",
    ]
    assert cli("jobs", "show", number, "--trace", "--json").json["changes"][0]["tool_calls"] == [call]


@pytest.mark.parametrize("damage", ["rule = 'FREQ=OFTEN'", "timezone = 'Mars/Base'", "anchor = 'soon'"])
def test_a_damaged_reminder_can_be_seen_and_cancelled(cli, damage):
    number = cli.add("pills", *DAILY)
    with cli.session() as session:
        session.execute(text(f"UPDATE reminders SET {damage}"))
    assert len(cli.jobs()) == 1
    cli.wait(days=1)
    cli.fire()
    assert "unreadable" in cli("jobs", "show", number).out
    assert "set aside" in cli("jobs", "history", number).err
    assert "set aside" in cli("jobs", "retry", number, exits=1).err
    cli("jobs", "cancel", number)


def test_a_row_that_cannot_be_loaded_hides_no_other(cli):
    damaged, _ = cli.add("damaged"), cli.add("sound")
    with cli.session() as session:
        session.execute(text(f"UPDATE reminders SET warnings = '[' WHERE id = {damaged}"))
    assert len(cli.jobs()) == 2
    assert "damaged" in cli("jobs", "show", damaged, exits=1).err
    said = cli("export", exits=1)
    assert said.json["text"] == "sound" and f"damaged reminders: {damaged}." in said.err


def test_several_reminders_are_cancelled_together_or_not_at_all(cli):
    first, second, third = cli.add("a"), cli.add("b", chat=1002), cli.add("c")
    assert "Nothing was cancelled, because of 99" in cli("jobs", "cancel", first, 99, exits=1).err
    assert len(cli.jobs()) == 3
    assert cli("jobs", "cancel", first, second, first).err.count("is cancelled") == 2
    assert [job["id"] for job in cli.jobs()] == [third]


def test_a_date_alone_takes_the_users_default_time(cli):
    assert cli.job(cli.add("tea", "2030-05-01"))["next_at"] == "2030-05-01T09:00:00+02:00"
    with cli.actor() as actor:
        actor.user.day_times = {"day": "07:15"}
    assert cli.job(cli.add("tea", "2030-05-01"))["next_at"] == "2030-05-01T07:15:00+02:00"


@pytest.mark.parametrize("change", ["move --at", "move --once --at", "snooze --until", "pause --until"])
def test_a_change_to_a_date_alone_keeps_the_reminders_time(cli, change):
    number = cli.add("pill", "2027-03-02T20:30", "--repeat", "FREQ=WEEKLY;BYDAY=TU,FR")
    verb, *options = change.split()
    cli("jobs", verb, number, *options, "2027-03-05")
    cli.wait(days=3, hours=13)
    cli.fire()
    assert cli.job(number)["next_at"] == "2027-03-05T20:30:00+01:00"


@pytest.mark.parametrize(("chat", "is_unknown"), [(1001, False), (1002, False), (10001, True), (-500, True)])
def test_adding_to_an_unknown_chat_warns(cli, chat, is_unknown):
    cli.set(REMINDERD_ALLOWED_USERS="1001")
    cli("users", "allow", 1002)
    said = cli("jobs", "add", "tea", f"--chat={chat}", "--at", "2027-03-02T09:00")
    assert (f"chat {chat} is unknown" in said.err) == is_unknown


def test_a_trace_shows_a_search_that_got_no_result(cli):
    with cli.actor() as actor:
        search = {"name": "web_search", "input": {"query": "dusk"}}
        turn = Turn(
            key="1", chat=actor.chat, user=actor.user, sent_at=cli.now, text="at dusk", trace=[search]
        )
        inbox.add(actor.session, turn)
    number = cli.add()
    with cli.session() as session:
        session.execute(update(JournalEntry).values(turn_id=turn.id))
    assert 'web_search({"query": "dusk"})' in cli("jobs", "show", number, "--trace").out
