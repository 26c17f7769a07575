"""Logs name the reminder, and hold neither its text nor a secret."""

import logging
import os
import re
import sys
from dataclasses import replace

import pytest

from reminderd.readers import reading
from reminderd.service import logs
from tests.durability.mishaps import Listener, running, tick, until
from tests.fakes.claude import KEY, Failure, Reply, call
from tests.fakes.loopback import Refusal
from tests.fakes.telegram import DROP, TOKEN
from tests.harness import ADA

SECRET = TOKEN.partition(":")[2]


@pytest.fixture
def start_logging(bot, monkeypatch):
    monkeypatch.delenv("JOURNAL_STREAM", raising=False)
    monkeypatch.setattr(logging.root, "handlers", [])
    return lambda level: logs.start(replace(bot.settings, log_level=level), level)


def test_even_debug_logs_hold_no_text_or_secret(bot, telegram, claude, cli, start_logging, capsys):
    with Listener() as service:
        cli("users", "fallback", ADA, stdin=f"{service.url.replace('http', 'json')}/secret-topic\n")
        bot.with_claude()
        start_logging("debug")
        claude.script(call("set_reminder", content="methadone", timestamp="2026-03-10T14:01"), Reply("Yes."))
        bot.say("methadone in a minute")
        claude.script(Failure(401))
        bot.say("collect the methadone in 2 minutes")
        service.statuses = [500]
        telegram.fail(
            "sendMessage", 401, 404, DROP, Refusal(400, "Bad Request: message is too long"), chat=ADA
        )
        tick(bot, 240)
        telegram.token = "7000000001:another"
        with running(bot, bot.poller.run(lambda: None)):
            until(bot, lambda: telegram.refused.count("getUpdates: Unauthorized") > 1)

    log = capsys.readouterr().err
    for event in (
        "not_sent reminder_id=1",
        "sent errand=ring reminder_id=2",
        "errand=fallback",
        "poll_failed",
    ):
        assert event in log
    assert re.findall(f"methadone|secret-topic|{SECRET}|{KEY}", log) == []


@pytest.mark.parametrize("level", ["info", "debug"])
def test_an_exception_may_quote_a_message_only_when_debugging(bot, start_logging, monkeypatch, capsys, level):
    monkeypatch.setattr(reading, "read_or_ask", lambda actor: int(f"{actor.this_turn.text} {TOKEN}"))
    start_logging(level)
    bot.say("methadone at 5")
    log = capsys.readouterr().err
    assert "turn_failed" in log and "ValueError" in log and "turn.py" in log
    assert ("methadone" in log, SECRET in log) == (level == "debug", False)


def test_only_the_journal_itself_gets_levels_in_place_of_times(start_logging, monkeypatch, capfd):
    def log_with(stream):
        monkeypatch.setenv("JOURNAL_STREAM", stream)
        start_logging("info")
        logging.getLogger("reminderd").error("first\nsecond")
        return capfd.readouterr().err

    stderr = os.fstat(sys.stderr.fileno())
    assert log_with(f"{stderr.st_dev}:{stderr.st_ino}") == "<3>first\n<3>second\n"
    assert log_with("8:1234").endswith(" error first\nsecond\n")
