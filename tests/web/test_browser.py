"""The main jobs in a real Chromium, at a phone's size."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.record.people import link, record
from tests.web.visitor import Visitor

pytestmark = pytest.mark.slow

PHONE, ZOOMED = {"width": 390, "height": 800}, {"width": 195, "height": 400}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def chromium():
    """Playwright has an event loop of its own, so it gets a thread."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (path or os.environ.get("REMINDERD_TEST_REQUIRE_CHROMIUM")):
        pytest.skip("Chromium is not installed")
    with ThreadPoolExecutor(1) as thread:
        playwright = thread.submit(lambda: sync_playwright().start()).result()
        launch = playwright.chromium.launch
        browser = thread.submit(
            launch, executable_path=path, args=["--disable-gpu", "--disable-quic"]
        ).result()
        yield thread, browser
        thread.submit(browser.close).result()
        thread.submit(playwright.stop).result()


@pytest.fixture
def phone(bot, server, ada, chromium):
    """Runs a function of Ada's page, which is signed in, while the daemon serves it."""
    thread, browser = chromium

    def run(job, *arguments):
        async def wait():
            return await asyncio.wrap_future(thread.submit(job, *arguments))

        result = bot.run(wait())
        bot.settle()
        return result

    def sign_in(address):
        page = browser.new_page(viewport=PHONE, base_url=server.url)
        page.goto(address)
        press(page, "Sign in as Ada")
        page.goto(address)
        assert "has been used" in page.inner_text("main")
        page.goto("/app")
        return page

    page = run(sign_in, server.link(ada))
    yield lambda job: run(job, page)
    run(page.close)


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def test_a_medicine_is_added_taken_and_corrected(bot, ada, phone):
    def add(page):
        press(page, "Add a medicine", "link")
        assert page.get_by_label("Monday").is_hidden()
        page.get_by_label("Name of the medicine").fill(f"Ramipril {MARKUP}")
        page.get_by_label("Strength", exact=True).fill("five")
        page.get_by_label("Time", exact=True).fill("15:00")
        press(page, "Preview")
        assert "Give a number" in page.inner_text("#strength-error")
        page.get_by_label("Strength", exact=True).fill("5")
        for _ in ("preview", "save"):
            with page.expect_navigation():
                page.get_by_label("Strength", exact=True).press("Enter")
        assert MARKUP in page.inner_text("h2") and page.locator("main img").count() == 0

    def take(page):
        press(page, "Today", "link")
        assert page.get_by_role("button", name="Skip").is_hidden()
        page.locator("summary").press("Enter")
        press(page, "Skip")
        press(page, "Undo")
        press(page, "Done")

    def correct(page):
        press(page, "Record", "link")
        press(page, "Ramipril", "link")
        page.get_by_label("When it was taken").fill("2026-03-10T15:10")
        press(page, "Save")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the PDF").click()
        return Path(download.value.path()).read_bytes()

    phone(add)
    (ring,) = ada.wait("03-10 15:30")
    phone(take)
    assert "✅" in ring.text
    assert phone(correct).startswith(b"%PDF") and record(bot) == ["10 15:00 done 10 15:10"]


def test_another_users_reminder_is_not_found(bo, phone):
    bo.say("secret diary at 5pm")
    assert phone(lambda page: (page.goto("/app/reminders/1").status, "diary" in page.content())) == (
        404,
        False,
    )


@pytest.mark.parametrize(("scheme", "language"), [("light", "en"), ("dark", "de")])
def test_each_page_is_accessible_and_fits_at_twice_the_size(ada, bo, phone, scheme, language):
    from axe_playwright_python.sync_playwright import Axe

    link(bo, ada)
    for words in (
        "ramipril 5mg every day at 3pm",
        "aspirin 75mg every day at 3pm",
        "ibuprofen 400mg as needed",
    ):
        ada.say(words)
    ada.wait("03-11 15:00")
    ada.say(f"/settings language {language}")

    def look(page):
        page.emulate_media(color_scheme=scheme)
        axe, faults = Axe(), []
        options = {"rules": {"color-contrast-enhanced": {"enabled": True}, "target-size": {"enabled": True}}}
        for path in (
            "?turn=6",
            "/reminders",
            "/medicines",
            "/medicines/1",
            "/record",
            "/record/1.1",
            "/enter/ended",
        ):
            page.set_viewport_size(PHONE)
            page.goto(f"/app{path}")
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            found = axe.run(page, options=options).response["violations"]
            faults += [(path, each["id"], each["nodes"][0]["html"]) for each in found]
            page.set_viewport_size(ZOOMED)
            if page.evaluate("document.documentElement.scrollWidth") > ZOOMED["width"]:
                faults.append((path, "too wide"))
        return faults

    assert phone(look) == []


def test_the_terminal_chat_serves_the_pages_with_no_set_up(tmp_path, bot, server):
    command = [Path(sys.executable).with_name("reminderd"), "chat"]
    options = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "REMINDERD_TIMEZONE": "UTC"}, "text": True}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as chat:
        print("/app", file=chat.stdin, flush=True)
        address = next(line for line in chat.stdout if "http" in line).strip()
        server.url = re.match(r"http://127\.0\.0\.1:\d+", address)[0]
        visitor = Visitor(server).open(address).press("Sign in").press("Send", text="dentist in 3 days")
        assert "Reminder set: dentist" in visitor.text
