import sys

import pytest

from reminderd.core.messages import ChatUnreachable
from reminderd.dialogue import speech
from reminderd.store import upkeep, usage
from tests.fakes.claude import KEY
from tests.fakes.telegram import TOKEN, Answer


@pytest.fixture
def healthy(cli):
    cli.patch.setattr(speech, "is_installed", lambda: False)
    cli.set(TELEGRAM_BOT_TOKEN=TOKEN, ANTHROPIC_API_KEY=KEY, REMINDERD_ALLOWED_USERS="1001")
    cli.beat()
    return cli


def failure(cli):
    said = cli("doctor", exits=1)
    assert TOKEN.partition(":")[2] not in str(said) and KEY not in str(said)
    [line] = [line for line in said.out.splitlines() if line.startswith("FAIL")]
    return line


def test_doctor_passes_without_polling_or_spending_tokens(healthy):
    healthy.add()
    assert [line.split()[0] for line in healthy("doctor").out.splitlines()] == ["ok"] * 11
    assert {call.method for call in healthy.telegram.calls} == {"getMe", "getWebhookInfo"}
    assert healthy.claude.requests == []
    assert "set_reminder" in healthy.claude.counted[0].tool_names


def test_doctor_passes_a_server_that_only_answers_messages(healthy):
    healthy.claude.can_count, healthy.claude.respond = False, "Hi"
    healthy("doctor")
    assert [request["max_tokens"] for request in healthy.claude.requests] == [1]


def test_doctor_names_a_missing_workspace_and_passes_with_it(healthy):
    healthy.claude.workspace = "wrkspc_1"
    assert "ANTHROPIC_WORKSPACE_ID" in failure(healthy)
    healthy.set(ANTHROPIC_WORKSPACE_ID="wrkspc_1", REMINDERD_WEB_SEARCH="true")
    healthy("doctor")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TELEGRAM_BOT_TOKEN", ""),
        ("TELEGRAM_BOT_TOKEN", "1:revoked"),
        ("ANTHROPIC_API_KEY", "revoked"),
        ("REMINDERD_MODEL", "claude-nonesuch"),
        ("REMINDERD_TIMEZONE", "Mars/Base"),
        ("REMINDERD_ALLOWED_USERS", ""),
        ("REMINDERD_DATABASE_URL", "sqlite:///."),
    ],
)
def test_doctor_names_the_setting_at_fault(healthy, name, value):
    healthy.set(**{name: value})
    assert name in failure(healthy)


@pytest.mark.parametrize(
    "fault", [502, "drop", Answer(404, b"<html>"), Answer(200, {"ok": True, "result": 1})]
)
def test_doctor_names_an_unreachable_telegram(healthy, fault):
    healthy.telegram.fail("getMe", fault)
    assert "Cannot reach Telegram" in failure(healthy)


def test_doctor_finds_a_webhook_and_keeps_its_path_secret(healthy):
    healthy.telegram.webhook = "https://hooks.example/hunter2"
    assert "hooks.example" in (line := failure(healthy)) and "hunter2" not in line


def test_doctor_finds_a_silent_daemon_and_one_that_is_behind(healthy):
    healthy.add("tea", "2027-03-01T12:01")
    healthy.wait(minutes=5)
    assert "silent since Mon 2027-03-01 12:00" in failure(healthy)
    healthy.beat()
    assert "overdue: 1" in failure(healthy)


def test_a_daemon_whose_poll_hangs_does_not_pass_for_healthy(healthy):
    with healthy.session() as session:
        upkeep.set_system_value(session, "polled", healthy.now.isoformat())
    assert "Polling" not in healthy("status").out
    healthy("doctor")
    healthy.wait(minutes=2)
    healthy.beat()
    assert "not heard from Telegram since Mon 2027-03-01 12:00" in failure(healthy)
    assert "failing since Mon 2027-03-01 12:00" in healthy("status").out


def test_doctor_finds_a_damaged_page(healthy):
    healthy.add()
    with (healthy.home / "reminders.db").open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    assert "backup" in failure(healthy)


def test_doctor_says_why_voice_notes_fail(healthy):
    healthy.patch.setattr(speech, "is_installed", lambda: True)
    healthy.patch.setattr(speech, "LISTENER", (sys.executable, "-c", "open(metadata_errors=1)"))
    assert "Voice notes fail (TypeError" in failure(healthy)


def test_doctor_points_out_a_misspelt_setting(healthy):
    healthy.set(REMINDERD_TIMEZOME="UTC")
    assert "REMINDERD_TIMEZOME is not a setting" in healthy("doctor").out


def test_status_works_before_there_is_a_database(cli):
    printed = cli("status").out
    assert str(cli.home / "reminders.db") in printed and "not running" in printed


def test_status_counts(cli):
    cli.add("late", "2027-03-01T12:00")
    cli.wait(minutes=3)
    cli.deliver()
    cli.add("blocked", "2027-03-01T12:03", chat=1002)
    cli.deliver(ChatUnreachable("blocked"))
    waiting = cli.add("waiting", "2027-03-01T12:03")
    cli.beat()
    with cli.session() as session:
        counts = {"calls": 2, "input_tokens": 900, "cached_tokens": 50, "output_tokens": 50, "searches": 0}
        usage.add(session, cli.now.date(), 1001, counts)
    figures = cli("status", "--json").json
    assert figures["daemon"] == {
        "running": True,
        "heartbeat": "2027-03-01T12:03:00+01:00",
        "poll_failing_since": None,
    }
    assert figures["next"] == {"id": waiting, "at": "2027-03-01T12:03:00+01:00"}
    assert (figures["backlog"]["due"], figures["failures"]["deliveries"]) == (1, 1)
    assert figures["last_day"] == {"sent": 1, "late": 1, "median_seconds": 180, "worst_seconds": 180}
    assert (figures["claude_today"], figures["budget"]["spent"]) == (counts, 1000)
    assert "1 sent, 1 late" in cli("status").out


def test_status_check_passes_only_beside_a_healthy_daemon(cli):
    assert "not running" in cli("status", "--check", exits=1).err
    cli.add("tea", "2027-03-01T12:01")
    cli.beat()
    cli("status", "--check")
    cli.wait(minutes=5)
    assert "silent since" in cli("status", "--check", exits=1).err
    cli.beat()
    assert "overdue: 1" in cli("status", "--check", exits=1).err


def test_doctor_finds_that_backups_have_stopped(healthy):
    with healthy.session() as session:
        upkeep.set_system_value(session, "backup night", "2027-02-25")
    assert "no nightly backup since 2027-02-25" in failure(healthy)
    healthy("backup", "copy.db")
    assert "last good one Mon 2027-03-01 12:00" in healthy("doctor").out


def test_doctor_finds_that_the_database_was_lost(healthy):
    healthy.add()
    (healthy.home / "backups").mkdir()
    healthy("backup", "backups/Mon.db")
    for file in healthy.home.glob("reminders.db*"):
        file.unlink()
    healthy.beat()
    assert f"reminderd restore {healthy.home}/backups/Mon.db" in failure(healthy)
    healthy("restore", "backups/Mon.db")
    healthy.beat()
    healthy("doctor")
