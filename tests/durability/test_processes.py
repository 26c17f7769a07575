"""`reminderd run` itself, in processes of its own and on the real clock."""

import signal
from datetime import UTC, datetime

import psycopg
import pytest

from tests import postgres
from tests.durability.mishaps import Listener, texts
from tests.fakes.claude import KEY, Reply, call
from tests.fakes.telegram import HANG, TOKEN
from tests.harness import ADA

pytestmark = pytest.mark.slow

on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


@pytest.fixture
def telegram(live_telegram):
    return live_telegram


@pytest.fixture
def wait(telegram):
    return lambda condition: telegram.wait_for(condition, timeout=60)


def rings(telegram):
    return [each.splitlines()[0] for each in texts(telegram.sent) if each.startswith("⏰")]


def test_an_update_goes_through_claude_and_comes_back_as_a_notification(site, telegram, claude, wait):
    def instant(request):
        return request.tool_results[0]["text"].split()[0]

    claude.script(
        call("get_current_datetime"),
        lambda seen: call("add_duration_to_datetime", datetime_str=instant(seen), duration=3, unit="seconds"),
        lambda seen: call("set_reminder", content="dentist", timestamp=instant(seen)),
        Reply("Will do."),
    )
    with Listener() as monitor:
        said = telegram.say("remind me about the dentist in 3 seconds")
        node = site.start(ANTHROPIC_API_KEY=KEY, REMINDERD_HEARTBEAT_URL=monitor.url)
        wait(lambda: rings(telegram) and monitor.requests)
    receipt, ring = telegram.sent
    assert receipt.text.startswith("Will do.\n\n✅ Reminder set: dentist")
    assert ring.text == "⏰ dentist" and ring.at >= said.date + 3

    telegram.press(ring, "Done")
    wait(lambda: "✅ Done" in ring.text)
    node.terminate()
    assert node.exit_code() == 0
    assert telegram.refused == claude.refused == []
    assert "sent errand=ring reminder_id=1" in node.log
    assert not any(secret in node.log for secret in ("dentist", KEY, TOKEN))


def test_the_backlog_goes_before_claudes_library_has_loaded_and_a_cli_job_needs_no_restart(
    site, telegram, wait
):
    site.load([(ADA, "tea", datetime.now(UTC))])
    node = site.start(ANTHROPIC_API_KEY=KEY, PYTHONPROFILEIMPORTTIME="1")
    wait(lambda: " anthropic\n" in node.log)
    assert "sent errand=ring" in node.log.partition(" anthropic\n")[0]

    site.command("jobs", "add", "oven", f"--chat={ADA}", f"--at={datetime.now(UTC):%FT%T}")
    wait(lambda: rings(telegram) == ["⏰ tea", "⏰ oven"])


def test_a_send_cut_off_by_a_kill_is_repeated_by_the_next_process(site, telegram, wait):
    site.load([(ADA, "tea", datetime.now(UTC))])
    telegram.fail("sendMessage", HANG)
    node = site.start()
    wait(lambda: telegram.sent)
    node.crash()
    site.start()
    wait(lambda: rings(telegram) == ["⏰ tea"] * 2)


def test_it_starts_while_telegram_is_down_and_refuses_a_twin_on_sqlite(site, telegram, tmp_path, wait):
    telegram.down = True
    first = site.start()
    wait(lambda: "poll_failed" in first.log)
    (tmp_path / "alias.db").symlink_to("reminderd.db")
    second = site.start(REMINDERD_DATABASE_URL=f"sqlite:///{tmp_path}/alias.db")
    assert second.exit_code() == 1
    assert second.log == f"Another reminderd is already running on {tmp_path}/alias.db.\n"

    telegram.down = False
    telegram.say("in 1 second, tea")
    wait(lambda: rings(telegram) == ["⏰ tea"])


@pytest.mark.parametrize(
    ("variable", "value", "code", "words"),
    [
        ("TELEGRAM_BOT_TOKEN", "", 2, "run `reminderd setup`"),
        ("TELEGRAM_BOT_TOKEN", "7000000001:revoked", 2, "copy it again from @BotFather"),
        ("REMINDERD_TIMEZONE", "Mars/Olympus", 2, "Mars/Olympus"),
        ("REMINDERD_DATABASE_URL", "sqlite:///letter.txt", 1, "not a database"),
        ("REMINDERD_DATABASE_URL", "sqlite:///letter.txt/below/a/file.db", 1, "Not a directory"),
    ],
)
def test_bad_settings_end_it_with_one_line_that_names_the_setting(
    site, tmp_path, variable, value, code, words
):
    (tmp_path / "letter.txt").write_text("Dear Ada,\n" * 100)
    node = site.start(REMINDERD_LOG_LEVEL="warning", **{variable: value})
    assert node.exit_code() == code
    (line,) = node.log.splitlines()
    assert variable in line and words in line and "revoked" not in line


def one_active(nodes, wait):
    wait(lambda: all(node.is_ready for node in nodes))
    (active,) = wait(lambda: [node for node in nodes if node.is_active])
    return active


@on_postgresql
def test_nodes_that_start_together_migrate_once_and_take_over_in_turn(site, telegram, wait):
    nodes = [site.start() for _ in range(3)]
    for number in range(3):
        active = one_active(nodes, wait)
        telegram.say(f"in 1 second, chore {number}")
        wait(lambda active=active: "sent errand=ring" in active.log and not telegram.updates)
        active.terminate() if number else active.crash()
        assert active.exit_code() == (0 if number else -signal.SIGKILL)
        nodes.remove(active)
    assert set(rings(telegram)) == {"⏰ chore 0", "⏰ chore 1", "⏰ chore 2"}


@on_postgresql
def test_a_frozen_node_that_wakes_after_its_session_has_ended_stands_by(site, telegram, database_url, wait):
    old = one_active([site.start()], wait)
    telegram.say("/list")
    wait(lambda: "sent errand=say" in old.log)
    old.send_signal(signal.SIGSTOP)
    with psycopg.connect(database_url) as server:  # What the server does by itself after 30 silent seconds.
        server.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    new = one_active([site.start()], wait)
    telegram.say("in 1 second, tea")
    old.send_signal(signal.SIGCONT)
    wait(lambda: "standing_by" in old.log and "sent errand=ring" in new.log)
    assert rings(telegram) == ["⏰ tea"]
    assert "errand=ring" not in old.log


@on_postgresql
def test_a_database_restart_is_survived(site, telegram, postgres_server, wait):
    if not isinstance(postgres_server, postgres.Cluster):
        pytest.skip("this PostgreSQL is not ours to restart")
    node = one_active([site.start()], wait)
    postgres_server.stop("immediate")
    try:
        telegram.say("in 1 second, tea")
        wait(lambda: "database_lost" in node.log)
        assert (len(telegram.updates), telegram.sent) == (1, [])
    finally:
        postgres_server.start()
    wait(lambda: rings(telegram) == ["⏰ tea"])


@on_postgresql
def test_a_standby_does_not_take_over_a_database_that_was_upgraded_meanwhile(site, database_url, wait):
    active = one_active(nodes := [site.start(), site.start()], wait)
    with psycopg.connect(database_url) as server:
        server.execute("UPDATE alembic_version SET version_num = '9999'")
    active.crash()
    (standby,) = set(nodes) - {active}
    assert standby.exit_code() == 1
    assert standby.log.endswith("has revision 9999, from a newer reminderd: upgrade reminderd.\n")
