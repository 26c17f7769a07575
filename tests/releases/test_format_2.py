"""What the release at commit f0c846f stored still opens, and carries on as it would have there.

That commit wrote the files in format_2. Its `bot` fixture was told two days of Ada's life, with Bo as her
carer, until Thursday 12 March 2026, 08:05 in New York. The inbox in the dump has each message and press.

    database.sql    SQLite's `iterdump`, without spaces at the ends of lines
    export.jsonl    `reminderd export`
    messages.jsonl  the bot's messages since the evening before
    jobs.json       `jobs list --all --json`
    history.json    the public fields of `jobs history --json`, by reminder
    stock.json      `/stock`, read by `stock` below
    coming.json     the next ten days with no answer from anyone, read by `coming` below

Never write them again with later code. These tests look only at the chat, the command line and HTTP.

    prednisolone  a taper under way, with an open ring; counted in 5mg tablets
    sertraline    one change of amount in effect and one ahead; this morning's dose is snoozed
    estradiol     a cycle with its break ahead; counted in tablets, with a refill
    amoxicillin   a course with a made-up dose and a half dose; counted in ml
    vitamin       the next dose is skipped, and so are three days of next week
    iron, gym     paused until Monday, and paused with no end
    insulin       Bo gets alerts, and last night's is open; Saturday's dose is moved
    plants        counts from Done
    metformin     two reminders with one stock; this morning's Done can be undone
    ibuprofen     a log with limits, and a reminder of the same medicine
    bins          a chore with history, and an open question about moving it
    dentist       a one-off
    drops         set by Bo; Ada's move of the series can be undone

Ada also has a trip to Chicago ahead, a note, a token and a calendar feed.
"""

import re
from collections.abc import Iterator
from contextlib import AsyncExitStack
from datetime import datetime

import pytest

from tests.cli.operator import Operator
from tests.fakes.telegram import Sent
from tests.harness import ADA, BO, NEW_YORK, Bot, at, on_both_databases
from tests.lifecycle.test_http import Client
from tests.releases.release import Release, expect_at_least, old_message

RELEASE = Release("format_2", migration="0005", stopped_at=at("2026-03-12 08:05"))
COUNTED = ("amoxicillin", "estradiol", "metformin", "prednisolone")
NAMES = (
    *COUNTED,
    "sertraline",
    "vitamin",
    "iron",
    "gym",
    "insulin",
    "plants",
    "ibuprofen",
    "bins",
    "dentist",
    "drops",
)
# A message is known by a button, since those keep their names.
KINDS = {"Done": "ring", "Taken": "alert", "Refilled": "low"}

pytestmark = on_both_databases
# An export has no Undo, questions or secrets.
database_only = pytest.mark.parametrize("source", ["database"])


@pytest.fixture(params=["database", "export"])
def source(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
def operator(source, database_url, tmp_path, cli) -> Operator:
    cli.use(database_url)
    cli.now = RELEASE.stopped_at
    if source == "database":
        RELEASE.restore(database_url, tmp_path)
    else:
        cli("import", RELEASE.files / "export.jsonl")
    return cli


@pytest.fixture
def bot(operator, database_url, telegram, claude, clock) -> Iterator[Bot]:
    with RELEASE.carrying_on(database_url, telegram, claude, clock) as running:
        assert running.settle() == []  # Nothing is sent a second time.
        yield running


def stock(bot: Bot) -> dict[str, dict[str, float | str | None]]:
    """What is left of each medicine, and the day on which it runs out."""
    _, *parts = re.split(f"({'|'.join(COUNTED)})", bot.say("/stock").text)
    return {
        name: {"left": float(first(r"\d+(\.\d+)?", said)), "until": first(r"(Mar|Apr|May) \d+", said)}
        for name, said in zip(parts[::2], parts[1::2], strict=True)
    }


def coming(bot: Bot, until: str = "2026-03-22 08:05", about: str = "") -> list[str]:
    """Lets time pass. Returns each ring, alert and stock warning, in New York's time."""
    return sorted(line for line in map(gist, bot.wait(until)) if line and about in line)


def gist(message: Sent) -> str | None:
    if not (kind := next((KINDS[label] for label in message.buttons if label in KINDS), None)):
        return None
    when = f"{datetime.fromtimestamp(message.date, NEW_YORK):%d %R}"
    parts = [when, {ADA: "Ada", BO: "Bo"}[message.chat], kind, first("|".join(NAMES), message.text)]
    if kind == "ring":
        amount = first(r"[\d.]+ ?(mg|ml|tablet)", message.text)
        parts += [amount and amount.replace(" ", ""), first(r"\d+ of \d+", message.text)]
    return " ".join(filter(None, parts))


def first(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text)
    return found and found[0]


def history(operator: Operator, words: str) -> list[dict]:
    (number,) = (job["id"] for job in RELEASE.read("jobs.json") if words in job["text"])
    return operator("jobs", "history", number, "--json").json


def test_the_reminders_and_their_record_are_the_same(operator):
    RELEASE.expect_the_same_jobs(operator)
    for number, times in RELEASE.read("history.json").items():
        expect_at_least(times, operator("jobs", "history", number, "--json").json)


def test_the_next_ten_days_are_the_same(bot):
    assert coming(bot) == RELEASE.read("coming.json")


def test_the_stocks_are_the_same_and_each_dose_uses_its_own_amount(bot, telegram):
    assert stock(bot) == RELEASE.read("stock.json")
    bot.press(old_message(telegram, "prednisolone 40mg"), "Done")
    for ring in bot.wait("2026-03-13 06:45"):
        if ring.chat == ADA and "Done" in ring.buttons:
            bot.press(ring, "Done")
    now = stock(bot)
    used = {name: old["left"] - now[name]["left"] for name, old in RELEASE.read("stock.json").items()}
    assert used == {"prednisolone": 8, "amoxicillin": 5, "estradiol": 1, "metformin": 3}


def test_the_log_keeps_its_limits_and_the_note_its_text(bot):
    answer = bot.say("when can I take ibuprofen again?").text
    assert "13:00" in answer and "1200" in answer  # Six hours after the last, and the most in a day.
    assert "milk" in bot.say("show my shopping list").text


def test_a_pause_with_no_end_can_be_ended(bot):
    bot.say("resume the gym")
    assert coming(bot, "2026-03-16 19:00", "gym") == ["16 18:00 Ada ring gym"]


def test_a_repeat_still_counts_from_done(bot):
    (ring,) = (message for message in bot.wait("2026-03-15 12:00") if "plants" in message.text)
    bot.press(ring, "Done")
    assert [line[:2] for line in coming(bot, "2026-03-19 00:00", "plants")] == ["18"]


def test_the_buttons_of_old_rings_work(bot, operator, telegram):
    bot.press(old_message(telegram, "estradiol"), "Skip")
    bot.press(old_message(telegram, "ibuprofen 200mg"), "Done")
    bot.press(old_message(telegram, "prednisolone 40mg"), "10 min")
    assert [time["state"] for time in history(operator, "estradiol")] == ["done", "skipped"]
    assert [time["state"] for time in history(operator, "ibuprofen 200mg")] == ["done", "done"]
    assert coming(bot, "2026-03-12 08:30") == ["12 08:15 Ada ring prednisolone 40mg 2 of 8"]


def test_the_carer_can_answer_an_old_alert(bot, operator, telegram):
    assert history(operator, "insulin")[1]["state"] == "open"
    bot.press(old_message(telegram, "insulin", BO), "Taken")
    assert history(operator, "insulin")[1]["state"] == "done"


def test_the_carer_sees_what_was_shared_and_changes_only_what_he_set(bot, operator):
    seen = bot.say("/history Ada", BO, name="Bo").text
    assert {name for name in NAMES if name in seen} == {"insulin", "drops"}
    for name in ("insulin", "drops"):
        bot.say(f"cancel Ada's {name}", BO, name="Bo")
    assert [job["text"] for job in operator.jobs("--all") if job["status"] == "cancelled"] == [
        "take her drops"
    ]


@database_only
def test_the_move_of_a_series_can_be_undone(bot, telegram):
    bot.press(old_message(telegram, "Moved: take her drops"), "Undo")
    assert coming(bot, "2026-03-13 12:00", "drops") == ["12 09:00 Ada ring drops", "13 09:00 Ada ring drops"]


@database_only
def test_the_changes_in_the_journal_become_versions(bot):
    assert bot.say("when did my sertraline change?").text.splitlines()[2:] == [
        "• Wed, Mar 11: 50mg → 75 mg, from Thu, Mar 12",
        "• Thu, Mar 12: 75 mg → 100 mg, from Mon, Mar 16",
    ]


@database_only
@pytest.mark.parametrize(
    ("turn", "about", "first"),
    [
        (40, "iron", ["12 13:00"]),  # A pause.
        (50, "vitamin", ["12 12:00"]),  # The skip of one dose.
        (52, "insulin", ["12 20:00", "13 20:00", "14 20:00"]),  # The move of one.
    ],
)
def test_other_old_changes_can_be_undone(bot, turn, about, first):
    assert bot.say(f"/undo {turn}").text.startswith("Undone.")
    assert [line[:8] for line in coming(bot, about=f"ring {about}")][: len(first)] == first


@database_only
def test_a_done_can_be_undone(bot, operator, telegram):
    bot.press(old_message(telegram, "metformin 2 tablets"), "Undo")
    assert [time["state"] for time in history(operator, "metformin 2")] == ["done", "open"]
    assert stock(bot)["metformin"]["left"] == RELEASE.read("stock.json")["metformin"]["left"] + 2


@database_only
def test_the_open_question_can_be_answered(bot, telegram):
    question = old_message(telegram, "Which do you mean?")
    bot.press(question, next(label for label in question.buttons if label.startswith("All")))
    # Those days are spent in Chicago, where it is then 18:00.
    assert coming(bot, "2026-03-19 00:00", "bins") == ["17 19:00 Ada ring bins", "18 19:00 Ada ring bins"]


@database_only
def test_the_secrets_still_open_their_routes(bot, operator, telegram):
    token, feed = (first(r"\w{32,}", old_message(telegram, words).text) for words in ("Your token", ".ics"))
    resources = AsyncExitStack()
    try:
        client = Client(bot, resources)
        assert "SUMMARY:dentist" in client.feed(feed).text
        assert (client.post(token, "laundry at 5pm"), client.post(feed)) == (202, 401)
    finally:
        bot.run(resources.aclose())
    bot.settle()
    assert [job["chat_id"] for job in operator.jobs("--search", "laundry")] == [ADA]
