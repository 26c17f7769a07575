"""Who gets to see the pages, and what keeps others out."""

import re

import pytest

from reminderd.actions import accounts
from reminderd.store import withdrawals
from reminderd.store.tables import Credential, Outgoing, Turn
from reminderd.web import site
from tests.harness import ADA, GROUP, on_both_databases
from tests.web.visitor import Visitor


def is_signed_in(visitor):
    return visitor.open("/app").status == 200


def test_without_http_the_reply_says_what_to_set(bot):
    assert "REMINDERD_HTTP" in bot.say("/app").text


def test_a_group_gets_no_link(bot, server):
    assert "private chat" in bot.say("/app", chat=GROUP).text and bot.rows(Credential) == []


@on_both_databases
def test_a_link_signs_in_one_browser_and_only_hashes_are_stored(bot, server, ada):
    ada.say("ramipril 5mg every day at 9pm")
    link, first = server.link(ada), Visitor(server)
    assert "ramipril" not in first.open(link).text and not first.cookie
    assert "ramipril" in first.press("Sign in as Ada").text
    assert "has been used" in Visitor(server).open(link, {}).text
    assert {"HttpOnly", "SameSite=Lax", "Path=/app"} <= set(first.set_cookie.split("; "))
    stored = str([vars(row) for table in (Credential, Outgoing, Turn) for row in bot.rows(table)])
    assert link[-48:] not in stored and first.cookie[-48:] not in stored
    assert is_signed_in(server.sign_in(ada)) and is_signed_in(first)


def test_a_link_ends_after_ten_minutes_or_with_the_next(bot, server, ada):
    old, new = server.link(ada), server.link(ada)
    assert [Visitor(server).open(link).status for link in (old, new)] == [403, 200]
    bot.wait(minutes=10)
    assert Visitor(server).open(new, {}).status == 403


def test_a_link_is_no_cookie(server, ada):
    visitor = Visitor(server)
    visitor.cookie = f"reminderd-telegram={server.link(ada)[-48:]}"
    assert not is_signed_in(visitor)


def revoke(bot, ada, browser):
    with bot.database.writing() as session:
        accounts.revoke(session, ADA, bot.clock())


@pytest.mark.parametrize(
    "end",
    [
        lambda bot, ada, browser: bot.jump(days=30),
        lambda bot, ada, browser: ada.say("/app off"),
        lambda bot, ada, browser: ada.press(ada.say("/forget"), "Delete"),
        lambda bot, ada, browser: browser.press("Send", text="/forget").press("Delete"),
        lambda bot, ada, browser: browser.press("Sign out"),
        lambda bot, ada, browser: browser.server.start(allowed_users=("1000",)),
        revoke,
    ],
)
def test_a_session_ends(bot, ada, browser, end):
    cookie = browser.cookie
    end(bot, ada, browser)
    browser.cookie = cookie
    assert not is_signed_in(browser) and "Send /app" in browser.text


def test_after_a_restore_a_session_waits_for_its_user(bot, ada, browser):
    with bot.database.writing() as session:
        withdrawals.suspend_all(session)
    assert not is_signed_in(browser)
    asked = ada.say("/restored")
    assert "/app off" in asked.text
    ada.press(asked, "Confirm")
    assert is_signed_in(browser)


def test_behind_https_the_cookie_is_secure_and_links_keep_the_prefix(server, ada):
    server.start(public_url="https://example.org/bot")
    visitor = Visitor(server).open(server.link(ada))
    assert "https://example.org/bot/app/enter/" in ada.last.text
    assert b'href="/bot/app/style.css"' in visitor.body
    visitor.press("Sign in")
    assert {"Secure", "Path=/bot/app"} <= set(visitor.set_cookie.split("; ")) and visitor.url.endswith(
        "/bot/app"
    )


@pytest.mark.parametrize(
    ("fields", "headers"),
    [
        ({"token": "ü"}, {}),
        ({}, {"Sec-Fetch-Site": "same-site"}),
        ({}, {"Origin": "https://example.org"}),
        ({}, {"Origin": "null"}),
    ],
)
def test_a_form_from_another_site_changes_nothing(bot, browser, fields, headers):
    address, own = browser.form("Send", text="tea at 5pm")
    assert browser.open(address, own | fields, **headers).status == 403 and bot.due() == []


def test_a_form_leads_back_only_to_the_pages(server, browser):
    assert re.fullmatch(
        rf"{server.url}/app\?turn=\d+", browser.press("Send", text="/list", back="//example.org/app").url
    )


def test_pages_allow_no_script_and_are_not_kept(browser):
    assert browser.headers["Content-Security-Policy"].startswith("default-src 'none'; style-src 'self'")
    assert "no-store" in browser.headers["Cache-Control"]


def test_sizes_and_rates_are_limited(bot, browser):
    address, fields = browser.form("Send", text="x" * site.FORM_BYTES)
    assert browser.open(address, fields).status == 413
    statuses = [browser.open("/app/record/doses.csv").status for _ in range(site.FILES_A_MINUTE + 1)]
    assert statuses[-2:] == [200, 429]
    bot.wait(minutes=1)
    assert browser.open("/app/record/doses.csv").status == 200


@pytest.mark.parametrize("words", ["/token", "/app", "/export"])
def test_secrets_and_files_go_only_to_the_chat(ada, browser, words):
    ada.say("tea at 5pm")
    sent = len(ada.inbox)
    assert (
        "answered in our chat"
        in browser.open("/app/press", browser.form("Send")[1] | {"command": words}).text
    )
    assert len(ada.inbox) == sent + 1
