"""`reminderd chat`, as a process on a pipe or a terminal."""

import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.fakes.claude import KEY, Failure, Reply, call

pytestmark = pytest.mark.slow

CHAT = [Path(sys.executable).with_name("reminderd"), "chat"]
LEAVING = "ring only while `reminderd chat` runs"
PATIENCE = 60


def piped(typed):
    return subprocess.run(CHAT, input=typed, capture_output=True, text=True, timeout=PATIENCE, check=True)


class Screen:
    def __init__(self, descriptor):
        self._descriptor, self._unread = descriptor, b""

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def shows(self, text):
        while text.encode() not in self._unread:
            assert select.select([self._descriptor], [], [], PATIENCE)[0], self._unread
            self._unread += os.read(self._descriptor, 4_096)
        self._unread = self._unread.partition(text.encode())[2]
        return True


@contextmanager
def on_a_terminal():
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with subprocess.Popen(CHAT, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            yield Screen(ours)
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_a_reminder_appears_while_a_line_is_being_edited_and_the_line_survives(cli):
    with on_a_terminal() as screen:
        assert screen.shows("Ctrl-D leaves")
        assert "already running" in cli("chat", exits=1).err
        screen.type("tea in 2 seconds\r")
        assert screen.shows("[Undo] /undo 1")
        screen.type("ins in 3 da")
        assert screen.shows("⏰ tea")
        assert screen.shows("ins in 3 da")
        screen.type("ys\x01b\r")  # Ctrl-A goes to the start of the line.
        assert screen.shows("Reminder set: bins")
        screen.type("/done 1.1\r")
        assert screen.shows("Done")
        assert screen.shows(">")
        screen.type("\x04")
        assert screen.shows(LEAVING)
    assert [job["text"] for job in cli.jobs()] == ["bins"]


def test_piped_lines_are_all_answered_and_the_daemons_reminders_are_left_alone(cli):
    cli.now = cli.now.replace(year=2020)
    cli.add("for Telegram", "2020-03-02T09:00")
    ended = piped("tea \x1b[2J in 3 days\n\nbins in 4 days\n/undo\n/quit\nnever read in 5 days")

    assert "Reminder set: tea \\x1b[2J" in ended.stdout
    assert "for Telegram" not in ended.stdout
    assert LEAVING in ended.stderr
    assert [job["text"] for job in cli.jobs()] == ["for Telegram", "tea \x1b[2J"]


def test_an_exported_file_is_printed_as_plain_lines(cli):
    printed = piped("tea in 3 days\n/export csv\n/export calendar\n").stdout

    assert "\nBEGIN:VEVENT\n" in printed and "\ntea," in printed
    assert "\\r" not in printed


def test_a_number_picks_a_choice_a_label_presses_a_button_and_exit_leaves(cli):
    ended = piped("rent on 3/4/2060\n2\ntea in 3 days\nundo\nexit\nnever read in 5 days")

    assert "2 [Sat, Apr 3, 2060 at 09:00]" in ended.stdout
    assert [(job["text"], job["next_at"][:10]) for job in cli.jobs()] == [("rent", "2060-04-03")]


def test_words_and_calls_are_shown_once_as_they_come_and_kept_for_jobs_show(cli):
    cli.set(ANTHROPIC_API_KEY=KEY)
    tea = call("set_reminder", content="tea", timestamp="2060-01-01 17:00")
    cli.claude.script(Reply("One moment.", tea), "Will do.", Failure(401))
    ended = piped("the usual, please\nbins in 3 days\n")

    assert ended.stdout.startswith(
        f"One moment.\n🔧 set_reminder {tea['input']}\nWill do.\n✅ Reminder set: tea"
    )
    assert "Reminder set: bins" in ended.stdout
    assert "check ANTHROPIC_API_KEY" in ended.stderr
    shown = cli("jobs", "show", 1, "--trace").out
    assert all(part in shown for part in ("the usual, please", "set_reminder", "Stored for 2060-01-01T17:00"))
