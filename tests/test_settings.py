import os
from dataclasses import fields
from pathlib import Path

import pytest

from reminderd.settings import Settings, SettingsError, load_settings, variable

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def empty_environment(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path), "REMINDERD_TIMEZONE": "UTC"})
    monkeypatch.chdir(tmp_path)


def test_defaults_let_nobody_in_and_need_no_key(tmp_path):
    settings = load_settings()
    assert (settings.interpreter, settings.owner, settings.lists(1)) == ("offline", None, False)
    assert Path(settings.database_url.database).is_relative_to(tmp_path)


def test_a_key_makes_claude_the_interpreter():
    with pytest.raises(SettingsError, match="ANTHROPIC_API_KEY"):
        load_settings(interpreter="claude")
    os.environ["ANTHROPIC_API_KEY"] = "key"
    assert load_settings().interpreter == "claude"


def test_the_environment_beats_credentials_which_beat_the_file(tmp_path):
    Path(".env").write_text("REMINDERD_MODEL=file\nREMINDERD_SEND_RATE=1\nREMINDERD_HISTORY_DAYS=11")
    Path("settings").write_text("REMINDERD_MODEL=credential\nREMINDERD_SEND_RATE=2")
    Path("telegram_bot_token").write_text("1:abc\n")
    os.environ |= {
        "CREDENTIALS_DIRECTORY": str(tmp_path),
        "REMINDERD_MODEL": "set",
        "REMINDERD_SEND_RATE": "",
    }
    settings = load_settings()
    assert (settings.model, settings.send_rate, settings.history_days) == ("set", 2, 11)
    assert settings.telegram_bot_token == "1:abc"


def test_a_file_as_people_write_it():
    lines = [
        'TELEGRAM_BOT_TOKEN="1:abc"  # from BotFather',
        "",
        "export REMINDERD_ALLOWED_USERS = *, 7, 8 ",
        "reminderd_web_search='Yes'",
        "ANTHROPIC_API_KEY=",
        "REMINDERD_DATABASE_URL=postgres://me:pa${ss}@db/reminders",
    ]
    Path(".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    settings = load_settings()
    assert (settings.telegram_bot_token, settings.anthropic_api_key) == ("1:abc", None)
    assert (settings.owner, settings.lists(9), settings.web_search) == (7, True, True)
    assert (settings.database_url.drivername, settings.database_url.password) == ("postgresql", "pa${ss}")


def test_in_two_joined_files_the_later_wins_even_when_empty():
    parts = ["REMINDERD_MODEL=first\nANTHROPIC_API_KEY=key\n", "REMINDERD_MODEL=second\nANTHROPIC_API_KEY=\n"]
    Path(".env").write_bytes(b"".join(part.encode("utf-8-sig") for part in parts))
    assert (load_settings().model, load_settings().anthropic_api_key) == ("second", None)


def test_credentials_that_cannot_be_read_are_a_fault_in_the_settings(tmp_path):
    os.environ["CREDENTIALS_DIRECTORY"] = str(tmp_path / "gone")
    with pytest.raises(SettingsError, match="gone: No such file"):
        load_settings()


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"A=1\nTELEGRAM_BOT_TOKEN: 1:hunter2", "line 2"),
        (b"A=1\r\n\r\n\r\nTELEGRAM_BOT_TOKEN 1:hunter2", "line 4"),
        (b'TELEGRAM_BOT_TOKEN="1:hunter2', "line 1"),
        ("A=1".encode("utf-16"), "UTF-8"),
        ("A=1\n".encode("utf-16-le"), "NAME=value"),
    ],
)
def test_an_unreadable_file_is_refused(content, named):
    Path(".env").write_bytes(content)
    with pytest.raises(SettingsError, match=named) as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TELEGRAM_BOT_TOKEN", "hunter2"),
        ("ANTHROPIC_API_KEY", "key hunter2"),
        ("REMINDERD_DATABASE_URL", "mysql://me:hunter2@db/x"),
        ("REMINDERD_DATABASE_URL", "reminders.db"),
        ("REMINDERD_DATABASE_URL", "postgresql://me:p@hunter2@db/x"),
        ("REMINDERD_MODEL", "“claude-haiku-5-5”"),
        ("REMINDERD_WEB_SEARCH_DOMAINS", "a.example;b.example"),
        ("REMINDERD_WEB_SEARCH_DOMAINS", "https://a.example"),
        ("REMINDERD_ALLOWED_USERS", "@me"),
        ("REMINDERD_TIMEZONE", "Mars/Base"),
        ("REMINDERD_SEND_RATE", "-1"),
        ("REMINDERD_WEB_SEARCH", "maybe"),
        ("REMINDERD_HISTORY_DAYS", "0"),
        ("REMINDERD_HEARTBEAT_URL", "https://host:hunter2/"),
    ],
)
def test_a_bad_value_names_its_setting_and_no_secret(name, value):
    os.environ[name] = value
    with pytest.raises(SettingsError, match=name) as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)


def test_secrets_are_redacted_and_left_out_of_the_repr():
    secrets = {"telegram_bot_token": "1:hunter1", "anthropic_api_key": "hunter2"}
    secrets |= {"database_url": "postgresql://me:hunter3@db/x", "heartbeat_url": "https://ping/hunter4"}
    settings = load_settings(**secrets)
    assert "hunter" not in repr(settings) + settings.redact(str(secrets))


def test_the_example_file_loads_and_the_reference_has_every_setting():
    assert load_settings(ROOT / ".env.example").telegram_bot_token is None
    reference = (ROOT / "docs/reference.md").read_text()
    assert [each.name for each in fields(Settings) if f"`{variable(each.name)}`" not in reference] == []
