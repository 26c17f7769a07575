"""The watchdog, the heartbeats, and loops that die."""

import asyncio
import socket
import time
from contextlib import suppress

import pytest

from reminderd.delivery import firing, results
from reminderd.service import health as module
from reminderd.service.health import Health
from reminderd.store import inbox, outbox
from reminderd.store.tables import SystemValue
from tests.durability.mishaps import Listener, plant, running, until


@pytest.fixture
def health(bot, monkeypatch):
    monkeypatch.setattr(module, "BEAT_SECONDS", 0.01)
    monkeypatch.setattr(module, "PING_SECONDS", 0.01)
    return Health(bot.database, bot.engine, bot.poller, bot.clock)


@pytest.fixture
def watchdog(bot, health, monkeypatch, tmp_path):
    """A function that gives the watchdog's task one turn, and returns what systemd would hear."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        systemd.setblocking(False)

        def listen():
            with running(bot, health.feed_watchdog()), suppress(BlockingIOError):
                return systemd.recv(1000).decode()

        yield listen


def long_ago():
    return time.monotonic() - module.STUCK_SECONDS - 1


@pytest.mark.parametrize("loop", ["polling", "firing", "delivery"])
def test_the_watchdog_starves_when_any_loop_is_stuck(bot, watchdog, loop):
    assert watchdog() == "WATCHDOG=1\nSTATUS=Active"
    loops = {"polling": bot.poller, "firing": bot.engine._firing, "delivery": bot.engine._sender.signal}
    loops[loop].looped_at = long_ago()
    assert watchdog() is None


def test_retrying_through_a_telegram_outage_feeds_the_watchdog(bot, telegram, watchdog, caplog):
    telegram.down = True
    bot.poller.looped_at = bot.poller.answered_at = long_ago()
    with running(bot, bot.poller.run(lambda: None)):
        until(bot, lambda: "poll_failed" in caplog.text)
    assert watchdog() == "WATCHDOG=1\nSTATUS=Active, retrying"


def test_retrying_a_locked_database_feeds_the_watchdog(bot, watchdog):
    bot.engine._firing.looped_at, bot.database.failed_at = long_ago(), time.monotonic()
    assert watchdog() == "WATCHDOG=1\nSTATUS=Active, retrying"


def test_a_stale_poll_shows_beside_a_fresh_heartbeat(bot, health):
    def beat():
        with running(bot, health.beat()):
            bot.run(bot.database.read(lambda session: None))  # It queues behind the beat's write.
        return {each.name: each.value[11:16] for each in bot.rows(SystemValue)}

    assert beat().items() >= {"heartbeat": "18:00", "polled": "18:00"}.items()
    bot.wait(minutes=5)
    bot.poller.answered_at = long_ago()
    assert beat().items() >= {"heartbeat": "18:05", "polled": "18:00"}.items()


def test_the_monitor_is_pinged_through_its_own_faults_and_redirects(bot, health, caplog):
    bot.run(bot.poller.poll(0))
    with Listener() as monitor, running(bot, health.ping(f"{monitor.url}/secret-check")):
        monitor.statuses = [500, 301]
        until(bot, lambda: len(monitor.requests) >= 4)
    assert [path for path, _ in monitor.requests[:4]] == ["/secret-check"] * 2 + ["/moved", "/secret-check"]
    assert caplog.text.count("heartbeat_ping_failed") == 1
    assert "secret-check" not in caplog.text


@pytest.mark.parametrize("trouble", ["never polled", "stale poll", "stuck loop", "database"])
def test_the_monitor_is_not_pinged_while_anything_is_wrong(bot, health, monkeypatch, trouble):
    clients = []
    monkeypatch.setattr(module, "open_session", clients.append)
    bot.poller.answered_at = {"never polled": None, "stale poll": long_ago()}.get(trouble, time.monotonic())
    bot.database.failed_at = time.monotonic() if trouble == "database" else None
    if trouble == "stuck loop":
        bot.engine._firing.looped_at = long_ago()
    with running(bot, health.ping(bot.telegram.url)) as (pinging,):
        assert (clients, pinging.done()) == ([], False)


def test_an_address_that_cannot_be_pinged_does_not_stop_the_daemon(bot, health, caplog):
    bot.run(bot.poller.poll(0))
    with running(bot, health.ping("http://127.0.0.1:port/")) as (pinging,):
        until(bot, lambda: pinging.done() or "heartbeat_ping_failed" in caplog.text)
        assert not pinging.done()


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (firing, "fire_due"),
        (results.ResultRecorder, "_sent"),
        (outbox, "awaiting_briefing"),
        (outbox, "next_report"),
        (inbox, "next_in_each_chat"),
    ],
)
def test_a_loop_that_dies_takes_the_others_down_and_its_own_error_is_raised(bot, monkeypatch, owner, name):
    """The daemon reconnects only if it sees the error itself, whichever loop lost the database."""
    plant(bot, "tea", seconds=0)
    monkeypatch.setattr(owner, name, lambda *arguments, **named: 1 / 0)
    with running(bot, bot.engine.run(asyncio.Event().wait(), bot.poller.run(lambda: None))) as (engine,):
        until(bot, lambda: asyncio.all_tasks() == {asyncio.current_task()})
    assert isinstance(engine.exception(), ZeroDivisionError)
