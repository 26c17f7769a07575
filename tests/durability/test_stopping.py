"""What SIGTERM and kills cost: little time, few repeated sends, and no innocent message."""

import subprocess
import sys
import time

import pytest
from sqlalchemy import make_url

from reminderd.chat import dispatcher
from reminderd.delivery import results
from reminderd.store.database import Database
from reminderd.store.tables import Turn
from tests.durability.mishaps import plant, running, sql, until
from tests.fakes.telegram import HANG
from tests.harness import ADA, BO

STUCK_DAEMON = """
import asyncio, time
from reminderd.dialogue import attachments
from reminderd.readers import reading
from reminderd.service import daemon
from reminderd.settings import load_settings

def spin(*arguments):
    print("stuck", flush=True)
    while True:
        pass

daemon.STOP_SECONDS = 1
{} = spin
asyncio.run(daemon.serve(load_settings()))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "stuck", ["reading.read_or_ask", "attachments.transcribe"], ids=["transaction", "event loop"]
)
def test_sigterm_ends_a_daemon_that_is_stuck_and_its_work_is_done_at_the_next_start(
    site, live_telegram, stuck
):
    live_telegram.say("in 5 minutes, tea")
    command = [sys.executable, "-c", STUCK_DAEMON.format(stuck)]
    with subprocess.Popen(command, cwd=site.folder, env=site.variables, stdout=subprocess.PIPE) as node:
        try:
            assert node.stdout.readline() == b"stuck\n"
            node.terminate()
            assert node.wait(10) == 0
        finally:
            node.kill()
    site.start()
    (receipt,) = live_telegram.wait_for(lambda: live_telegram.sent, 60)
    assert "Reminder set: tea" in receipt.text


@pytest.mark.slow
def test_clean_stops_do_not_count_against_a_message_that_they_cut_short(site, live_telegram, database_url):
    def downloads():
        return [call.method for call in live_telegram.calls].count("download")

    live_telegram.fail("download", HANG, HANG)
    live_telegram.say(document=("invite.ics", "text/calendar", b"BEGIN:VCALENDAR"))
    for starts in (1, 2):
        node = site.start()
        live_telegram.wait_for(lambda starts=starts: downloads() == starts, 60)
        node.terminate()
        assert node.exit_code() == 0
    with Database(make_url(database_url)) as database, database.reading() as session:
        turn = session.get_one(Turn, 1)
    assert (turn.attempts, turn.handled_at) == (1, None)


def test_a_message_that_met_several_kills_is_handled_before_other_work_starts(bot, telegram):
    telegram.say("in 5 minutes, oven", BO)
    telegram.say("in 5 minutes, tea", ADA)
    bot.run(bot.poller.poll(0))
    sql(bot, "UPDATE inbox SET attempts = 3 WHERE id = 2")
    bot.run(bot.engine.dispatcher.try_suspects_alone())
    assert [turn.attempts for turn in bot.rows(Turn)] == [0, 4]
    assert bot.due() == [("tea", "2026-03-10 14:05")]


def test_a_suspect_that_takes_long_holds_up_the_start_only_briefly(bot, telegram, monkeypatch):
    monkeypatch.setattr(dispatcher, "ALONE_SECONDS", 0.05)
    telegram.fail("download", HANG)
    telegram.say(document=("invite.ics", "text/calendar", b"BEGIN:VCALENDAR"))
    bot.run(bot.poller.poll(0))
    sql(bot, "UPDATE inbox SET attempts = 2")
    with running(bot, bot.engine.dispatcher.try_suspects_alone()) as (starting,):
        until(bot, starting.done)
        assert starting.result() is None and bot.telegram.sent == []


@pytest.mark.slow
def test_paced_sends_wait_while_results_cannot_be_recorded(bot, telegram, monkeypatch):
    record, sent_unrecorded = results.ResultRecorder.record, []

    def slow_at_first(self, ended):
        if ended and not sent_unrecorded:
            time.sleep(0.5)
            sent_unrecorded.append(len(telegram.sent))
        record(self, ended)

    monkeypatch.setattr(results.ResultRecorder, "record", slow_at_first)
    for chat in range(2000, 2007):
        plant(bot, "tea", chat=chat)
    assert len(bot.restart(send_rate=30).jump(minutes=1)) == 7
    assert sent_unrecorded[0] <= 5  # Two, and those that a busy machine had under way.
