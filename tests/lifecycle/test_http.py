"""The HTTP routes, and the commands that give out their secrets."""

import asyncio
import logging
import re
import socket
from contextlib import AsyncExitStack
from dataclasses import replace
from types import SimpleNamespace

import aiohttp
import pytest

from reminderd.actions import accounts
from reminderd.service import http
from reminderd.settings import SettingsError, read_setting
from reminderd.store import erasing, overview, people
from reminderd.store.tables import Turn, User
from tests.harness import ADA, BO, GROUP, OWNER, on_both_databases


class Client:
    def __init__(self, bot, resources):
        self.bot, self.is_well = bot.restart(http=("127.0.0.1", 8080)), True
        self.listener = http.Listener(
            bot.database, bot.settings, bot.clock, lambda: self.is_well, lambda: None
        )
        runner = bot.run(resources.enter_async_context(self.listener.listening("127.0.0.1", 0)))
        self.port = runner.addresses[0][1]

    def request(self, method, path, **options):
        async def send():
            async with aiohttp.request(method, f"http://127.0.0.1:{self.port}{path}", **options) as answer:
                return SimpleNamespace(status=answer.status, headers=answer.headers, text=await answer.text())

        return self.bot.run(send())

    def post(self, token, text="laundry at 5pm", key=None):
        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
        return self.request("POST", "/say", json={"text": text}, headers=headers).status

    def feed(self, secret):
        return self.request("GET", f"/calendar/{secret}.ics")

    def secret(self, command="/token", user=ADA):
        return re.search(r"\w{32,}", self.bot.say(command, user).text)[0]


@pytest.fixture
def client(bot):
    resources = AsyncExitStack()
    yield Client(bot, resources)
    bot.run(resources.aclose())


def test_health_follows_the_daemon(client):
    assert client.request("GET", "/healthz").status == 200
    client.is_well = False
    assert client.request("HEAD", "/healthz").status == 503


@on_both_databases
def test_a_posted_message_is_answered_in_its_users_chat(bot, client):
    token = client.secret(user=BO)
    names = [user.name for user in bot.rows(User)]
    assert client.post(token) == 202
    [receipt] = bot.settle()
    assert receipt.chat == BO and bot.due() == [("laundry", "2026-03-10 17:00")]
    assert [user.name for user in bot.rows(User)] == names


def test_an_idempotency_key_stores_one_message_for_each_user(bot, client):
    adas, bos = client.secret(), client.secret(user=BO)
    assert [client.post(token, key="1") for token in (adas, adas, bos)] == [202] * 3
    assert client.post(adas, "tea at 6pm", key="1") == 422
    assert sorted(message.chat for message in bot.settle()) == [ADA, BO]


def test_a_feed_holds_only_its_users_reminders(bot, client):
    bot.say("pills every day at 8pm")
    bot.say("/remind bins on Thursday at 8pm", ADA, GROUP)
    bot.say("/remind cake on Thursday at 9pm", BO, GROUP)
    feed = client.feed(client.secret("/calendar"))
    assert sorted(re.findall(r"SUMMARY:(\w+)", feed.text)) == ["bins", "pills"]
    assert feed.headers["Content-Type"].startswith("text/calendar")


def test_each_secret_opens_only_its_own_route(client):
    token, feed = client.secret(), client.secret("/calendar")
    assert (client.post(feed), client.post(""), client.post("é"), client.feed(token).status) == (
        401,
        401,
        401,
        404,
    )


@pytest.mark.parametrize("ending", ["again", "off", "revoked", "unlisted", "forgotten", "deleted"])
def test_secrets_end(bot, client, ending):
    token, feed = client.secret(), client.secret("/calendar")
    if ending in ("again", "off"):
        for command in ("/token", "/calendar"):
            bot.say(command + " off" * (ending == "off"))
        bot.say("/undo")
    elif ending == "unlisted":
        client.listener.settings = replace(bot.settings, allowed_users=(str(OWNER),))
    elif ending == "forgotten":
        bot.press(bot.say("/forget"), "Delete all my data")
    else:
        with bot.database.writing() as session:
            if ending == "revoked":
                accounts.revoke(session, ADA, bot.clock())
                accounts.allow(session, ADA, bot.clock())
            else:
                erasing.delete_user(session, people.find_user(session, ADA), bot.clock())
    assert (client.post(token), client.feed(feed).status) == (401, 404)


def test_no_secret_reaches_the_disk_or_the_log(bot, client, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "aiohttp")
    caplog.set_level(logging.DEBUG, "reminderd")
    token, feed = client.secret(), client.secret("/calendar")
    assert (client.post(token), client.feed(feed).status) == (202, 200)

    async def send_malformed():
        reader, writer = await asyncio.open_connection("127.0.0.1", client.port)
        writer.write(f"GET /calendar/{feed}.ics HTTP/9\r\n\r\n".encode())
        assert b" 400 " in await reader.read()
        writer.close()

    bot.run(send_malformed())
    kept = caplog.text.encode() + b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert token.encode() not in kept and feed.encode() not in kept


def test_bad_bodies_are_refused_and_nothing_is_stored(bot, client):
    headers = {"Authorization": f"Bearer {client.secret()}"}
    malformed = [
        b"",
        b"\xff",
        b"[]",
        b"{}",
        b'{"text": 5}',
        b'{"text": " "}',
        b'{"text": "\\ud800"}',
        b"[" * 9000,
    ]
    too_long = [b'{"text": "%s"}' % (b"x" * size) for size in (4097, 40_000)]
    statuses = [
        client.request("POST", "/say", data=body, headers=headers).status for body in malformed + too_long
    ]
    assert statuses == [400] * len(malformed) + [413] * 2 and len(bot.rows(Turn)) == 1


def test_a_runaway_script_is_slowed_and_others_are_not(bot, client, monkeypatch):
    monkeypatch.setattr(http, "REQUESTS_A_MINUTE", 2)
    adas, bos = client.secret(), client.secret(user=BO)
    assert [client.post(token) for token in (adas, adas, adas, bos)] == [202, 202, 429, 202]
    bot.wait(minutes=1)
    assert client.post(adas) == 202


def test_a_post_for_a_chat_out_of_reach_is_refused(bot, client):
    token = client.secret()
    with bot.database.writing() as session:
        accounts.lose_chat(session, people.find_chat(session, people.TELEGRAM, ADA), bot.clock())
    assert client.post(token) == 409


@pytest.mark.parametrize("command", ["/token", "/calendar"])
def test_a_secret_is_given_only_in_private_and_with_http_on(bot, command):
    assert "REMINDERD_HTTP" in bot.say(command).text
    bot.restart(http=("::1", 8080))
    assert "private chat" in bot.say(command, ADA, GROUP).text
    assert "http://[::1]:8080/" in bot.say(command).text
    assert "https://example.org/r/" in bot.restart(public_url="https://example.org/r").say(command).text


def test_a_port_in_use_is_reported_and_tried_again(bot, monkeypatch):
    async def until_incidents(names):
        while await bot.database.read(overview.incidents) != names:
            await asyncio.sleep(0)

    async def start_beside(other):
        listener = http.Listener(bot.database, bot.settings, bot.clock, lambda: True, lambda: None)
        running = asyncio.create_task(listener.run())
        async with asyncio.timeout(30):
            await until_incidents(["http"])
            other.close()
            await until_incidents([])
        running.cancel()
        await asyncio.wait([running])

    monkeypatch.setattr(http, "RETRY_SECONDS", 0)
    with socket.create_server(("127.0.0.1", 0)) as other:
        bot.restart(http=other.getsockname()).run(start_beside(other))
    [alert] = bot.settle()
    assert alert.chat == OWNER and "REMINDERD_HTTP" in alert.text


@pytest.mark.parametrize(
    "text", ["8080", "localhost", "http://localhost:80", "a:0", "a:65536", "::1:80", "a..b:80"]
)
def test_an_address_needs_a_host_and_a_port(text):
    with pytest.raises(SettingsError, match="REMINDERD_HTTP"):
        read_setting("http", text)
