import getpass
import os
import pty
import secrets
import subprocess
import sys

import pytest

from reminderd.cli import setup
from reminderd.settings import read_env_file
from tests.fakes.claude import KEY
from tests.fakes.telegram import TOKEN

CODE = "c0dec0de"


@pytest.fixture(autouse=True)
def known_code(monkeypatch):
    monkeypatch.setattr(secrets, "token_hex", lambda size: CODE)
    monkeypatch.setattr(getpass, "getpass", lambda prompt: input())  # It would ask the real terminal.


def answers(*lines):
    return "".join(f"{line}\n" for line in lines)


def test_setup_checks_each_answer_and_writes_a_private_file(cli):
    cli.telegram.say("let me in", user=666)
    cli.telegram.say(f"/start {CODE}", user=667, chat=-5)
    cli.telegram.say(f"/start {CODE}", user=4242)
    typed = answers("", "nonsense", "1:revoked", TOKEN, "revoked", KEY, "Mars", "tokyo")
    said = cli("setup", stdin=typed)
    assert read_env_file(cli.home / ".env") == {
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "ANTHROPIC_API_KEY": KEY,
        "REMINDERD_ALLOWED_USERS": "4242",
        "REMINDERD_TIMEZONE": "Asia/Tokyo",
        "REMINDERD_TIMEZONE_CONFIRMED": "true",
    }
    assert (cli.home / ".env").stat().st_mode & 0o777 == 0o600
    assert "Telegram rejected" in said.err and "Anthropic rejected" in said.err
    assert TOKEN not in str(said) and KEY not in str(said)
    assert len(cli.telegram.updates) == 3, "messages that wait for the daemon are not used up"


def test_a_second_setup_keeps_what_is_there(cli):
    file = cli.home / "settings.env"
    lines = [f"TELEGRAM_BOT_TOKEN={TOKEN}", "# mine", "REMINDERD_ALLOWED_USERS=7, 8", "REMINDERD_SEND_RATE=5"]
    file.write_text("\r\n".join(lines), encoding="utf-8-sig")
    cli("setup", "--file", file, stdin=answers("", "", "", ""))
    assert read_env_file(file) == {
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "REMINDERD_ALLOWED_USERS": "7,8",
        "REMINDERD_SEND_RATE": "5",
        "REMINDERD_TIMEZONE": "Europe/Berlin",
        "REMINDERD_TIMEZONE_CONFIRMED": "true",
    }
    assert "# mine" in file.read_text() and file.read_text().count(TOKEN) == 1
    assert file.stat().st_mode & 0o777 == 0o600
    assert "getUpdates" not in {call.method for call in cli.telegram.calls}


def test_a_webhook_is_removed_only_by_consent(cli):
    cli.telegram.say(CODE)
    cli.telegram.webhook = "https://hooks.example/x"
    cli("setup", stdin=answers(TOKEN, "n"), exits=1)
    assert cli.telegram.webhook and not (cli.home / ".env").exists()
    cli("setup", stdin=answers(TOKEN, "y", "", ""))
    assert not cli.telegram.webhook


def test_the_id_is_asked_for_when_no_code_comes(cli, monkeypatch):
    monkeypatch.setattr(setup, "CODE_SECONDS", 0)
    cli("setup", stdin=answers(TOKEN, "", "@me", "55", ""))
    assert read_env_file(cli.home / ".env")["REMINDERD_ALLOWED_USERS"] == "55"


def test_a_running_daemon_is_named(cli):
    cli.telegram.fail("getUpdates", 409)
    assert "Another program" in cli("setup", stdin=answers(TOKEN, ""), exits=1).err


@pytest.mark.slow
def test_a_terminal_does_not_echo_the_token(cli):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from reminderd.cli.main import main; main()", "setup"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as child:
        os.close(theirs)
        screen = b""
        try:
            while b"Bot token: " not in screen:
                screen += os.read(ours, 1000)
            os.write(ours, f"{TOKEN}\n".encode())
            while b"API key: " not in screen:
                screen += os.read(ours, 1000)
        finally:
            child.kill()
            os.close(ours)
    assert TOKEN.encode() not in screen


def test_setup_mends_the_mistakes_in_its_file(cli):
    cli.patch.delenv("REMINDERD_TIMEZONE")
    mistakes = ["TIMEZONE=Europe/Berlim", "ALLOWED_USERS=7,@bo", "SEND_RATE=fast"]
    lines = [f"TELEGRAM_BOT_TOKEN={TOKEN} x", *(f"REMINDERD_{mistake}" for mistake in mistakes)]
    (cli.home / ".env").write_text(answers(*lines))
    cli("setup", stdin=answers("7,8", "", TOKEN, "", "", "", "berlin"))
    assert read_env_file(cli.home / ".env") == {
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "REMINDERD_ALLOWED_USERS": "7,8",
        "REMINDERD_TIMEZONE": "Europe/Berlin",
        "REMINDERD_TIMEZONE_CONFIRMED": "true",
    }
