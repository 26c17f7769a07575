"""The daemon, `doctor` and `setup` take the same way to Telegram."""

import os

import pytest

from reminderd.dialogue import speech
from reminderd.settings import PROXY_VARIABLES, read_env_file
from tests.durability.mishaps import Listener, plant, texts
from tests.fakes.claude import KEY
from tests.fakes.socks import PASSWORD, socks_proxy
from tests.fakes.telegram import TOKEN


@pytest.fixture(autouse=True)
def no_inherited_proxy(monkeypatch):
    monkeypatch.setattr(speech, "is_installed", lambda: False)
    for name in (*PROXY_VARIABLES, *map(str.lower, PROXY_VARIABLES)):
        monkeypatch.setenv(name, "")  # So that what a settings file exports is undone afterwards.
        del os.environ[name]


def doctor_says(cli, check, **settings):
    lines = {"TELEGRAM_BOT_TOKEN": TOKEN} | settings
    (cli.home / ".env").write_text("".join(f"{name}={value}\n" for name, value in lines.items()))
    said = cli("doctor", exits=1)  # No daemon runs.
    assert PASSWORD not in str(said)
    return next(line for line in said.out.splitlines() if line.split()[1] == check)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_the_daemon_goes_through_a_socks_proxy_which_looks_the_name_up(bot, telegram, scheme):
    with socks_proxy(telegram.url) as proxy:
        by_name = telegram.url.replace("127.0.0.1", "localhost")
        bot.restart(telegram_api_url=by_name, telegram_proxy=proxy.url.replace("socks5", scheme))
        assert "Reminder set: tea" in bot.say("in 5 minutes, tea").text
    assert set(proxy.hosts) == {"localhost"}


def test_a_proxy_that_refuses_loses_nothing_and_its_password_reaches_no_log(bot, telegram, caplog):
    plant(bot, "tea")
    with socks_proxy(telegram.url) as proxy:
        assert bot.restart(telegram_proxy=proxy.url.replace(PASSWORD, "wrong-words")).wait(minutes=1) == []
        assert texts(bot.restart(telegram_proxy=proxy.url).wait(seconds=1)) == ["⏰ tea"]
    assert "not_sent" in caplog.text and "wrong-words" not in caplog.text


@pytest.mark.parametrize("name", ["REMINDERD_TELEGRAM_PROXY", "ALL_PROXY", "http_proxy"])
def test_doctor_uses_the_proxy_in_the_settings_file(cli, name):
    with socks_proxy(cli.telegram.url) as proxy:
        assert doctor_says(cli, "telegram", **{name: proxy.url}).startswith("ok")
    assert proxy.hosts


def test_the_usual_variables_in_the_settings_file_apply_to_claude_too(cli):
    with socks_proxy(cli.claude.url) as proxy:
        assert doctor_says(cli, "claude", ALL_PROXY=proxy.url, ANTHROPIC_API_KEY=KEY).startswith("ok")


def test_doctor_does_not_blame_the_token_for_a_proxys_refusal(cli):
    with Listener() as proxy:
        proxy.statuses = [401]
        with_login = proxy.url.replace("//", f"//ada:{PASSWORD}@")
        assert "Cannot reach Telegram" in doctor_says(cli, "telegram", REMINDERD_TELEGRAM_PROXY=with_login)


@pytest.mark.parametrize("name", ["REMINDERD_TELEGRAM_PROXY", "ALL_PROXY"])
@pytest.mark.parametrize(
    "address", ["ftp://ada:{}@127.0.0.1:1", "socks5://ada:{}@127.0.0.1", "http://ada:{}"]
)
def test_a_malformed_proxy_is_named_and_not_quoted(cli, name, address):
    check = "telegram" if name == "ALL_PROXY" else "settings"
    assert f"{name} is not valid" in doctor_says(cli, check, **{name: address.format(PASSWORD)})


def test_setup_goes_through_a_proxy_and_saves_it(cli, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: input())
    cli.set(REMINDERD_ALLOWED_USERS="7")
    with socks_proxy(cli.telegram.url) as proxy:
        cli("setup", "--proxy", proxy.url, stdin=f"{TOKEN}\n\n\n\n")
    assert proxy.hosts and read_env_file(cli.home / ".env")["REMINDERD_TELEGRAM_PROXY"] == proxy.url
