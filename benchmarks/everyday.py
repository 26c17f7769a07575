"""What each everyday reply costs through each door, for a new user and for one at the limit after two years.

The bot is the one in `fairness`. Times are the process's processor time, less that of the fakes and of the
visitor who reads the pages. Every run starts from the same rows, and fails unless its reply shows the work.
"""

import gc
import json
import resource
import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

import typer.main

from benchmarks import databases, fairness, patients
from benchmarks.heavy_inputs import MOST, operate
from benchmarks.rig import Ours
from reminderd.service.daemon import COLLECT_AFTER
from reminderd.transfer.importer import FileImporter
from reminderd.transfer.reading import read_lines
from reminderd.web.guard import Rates
from tests.durability.mishaps import plant
from tests.fakes.claude import KEY, FakeClaude, call
from tests.fakes.telegram import FakeTelegram, Sent
from tests.harness import ADA, BO, OWNER, Bot
from tests.record.people import Person, link
from tests.web.visitor import Page, Server, Visitor

MOST_RATIO = 10
RUNS = 3  # After one that warms up.
NEW, OLD = (20, 2), (MOST - 10, 730)  # Reminders, and days of record. A pasted list still has room.
VERBS = ("renew", "email about", "clean", "sort out", "look at", "return", "ask about", "fix", "send off")
THINGS = ("passport", "boiler", "car tax", "gutters", "school trip", "invoice", "library books", "insurance")
REPEATS = (*[None] * 14, *["FREQ=YEARLY"] * 3, *["FREQ=MONTHLY"] * 2, "FREQ=WEEKLY")
RAMIPRIL, BINS, DENTIST = 1, 12, 13  # Their ids.
LABELS = """Levothyroxine 50mcg take ONE each morning before food
Simvastatin 40mg tablets take one at night
Amoxicillin 500mg capsules 1 tds for 7 days
Gliclazide 80mg 1-0-1
Codeine 30mg two 4 hourly when required
Alendronic acid 70mg once a week on Sunday
Salbutamol inhaler 2 puffs twice daily
Prednisolone 5mg 6 daily for 5 days"""


@dataclass
class Home:
    """Ada's medicines have just rung. Cy looks after her, and she has a daughter."""

    bot: Bot
    ring: Sent
    browser: Visitor
    start_again: Callable[[], None]

    def shown(self, act: Callable[[], object]) -> str:
        """Returns all that the bot sent or edited in Telegram."""
        known = len(self.bot.telegram.calls)
        act()
        return str([each.params for each in self.bot.telegram.calls[known:] if each.method != "getUpdates"])


class Entry(NamedTuple):
    name: str
    sign: str  # What the reply must hold.
    prepare: Callable[[Home], Callable[[], str]]  # Returns what is timed, which returns the reply.


class Cost(NamedTuple):
    seconds: float
    ratio: float  # To a plain request in the same home.

    def __str__(self) -> str:
        return f"{self.seconds * 1e3:.0f} ms, {self.ratio:.1f}×"


def said(text: str, sign: str = "Undo", *, after: str = "", user: int = ADA) -> Entry:
    def prepare(home: Home) -> Callable[[], str]:
        if after:
            home.bot.say(after)
        return partial(home.shown, partial(home.bot.say, text, user, name="Ada" if user == ADA else "Cy"))

    return Entry(f"Phrase: {_in_short(text)}", sign, prepare)


def pressed(label: str, sign: str, *, after: str = "") -> Entry:
    def prepare(home: Home) -> Callable[[], str]:
        message = home.bot.say(after) if after else home.ring
        return partial(home.shown, partial(Person(home.bot, ADA, "Ada").press, message, label))

    return Entry(f"Button: {label}, after {_in_short(after or 'a ring')}", sign, prepare)


def tool(name: str, sign: str = "Undo", **arguments: object) -> Entry:
    def ask(home: Home) -> str:
        home.bot.claude.script(call(name, **arguments), *([] if "final" in arguments else ["There."]))
        shown = home.shown(partial(home.bot.say, "please see to what we spoke of"))
        return f"{shown} {'' if 'final' in arguments else home.bot.claude.requests[-1].tool_results}"

    return Entry(f"Tool: {name} {arguments.get('view', '')}".strip(), sign, lambda home: partial(ask, home))


def command(line: str, sign: str) -> Entry:
    return Entry(f"CLI: {line}", sign, lambda home: partial(operate, home.bot, line))


def page(path: str, sign: str) -> Entry:
    return Entry(f"Page: {path}", sign, lambda home: lambda: home.browser.open(path).text)


def form(path: str, label: str, sign: str, **typed: str) -> Entry:
    def prepare(home: Home) -> Callable[[], str]:
        home.browser.open(path)
        if label == "Save":
            home.browser.press("Preview", **typed)
        return lambda: home.browser.press(label, **typed).text

    return Entry(f"Form: {label} on {path}", sign, prepare)


def _in_short(text: str) -> str:
    first, *others = text.splitlines()
    return f"{first.split()[0]} and {len(others)} more lines" if others else text


PLAIN = said("remind me about the dentist in 3 days")
NEW_MEDICINE = {"name": "Zinc", "time0": "08:00", "stock": "30"}
PAGES = [
    page("/app", "ramipril"),
    page("/app/reminders", "dentist"),
    page("/app/medicines", "furosemide"),
    page("/app/record", "ramipril"),
    page("/app/record/doses.csv?first=2026-02-09&last=2026-03-10", "ramipril"),
    page(f"/app/medicines/{RAMIPRIL}", "Preview"),
]
ENTRIES = [
    said("piano every Tuesday and Thursday at 6pm, nag me"),
    said("levothyroxine 50mcg take ONE each morning"),
    said("prednisolone daily at 8am: 40mg for 3 days, then 30mg for 3 days"),
    said("ramipril 10mg every day at 9am", "Change it"),
    said(LABELS, "Confirm"),
    said("the weather has been odd lately and my knee knows it", "did not understand"),
    said("done"),
    said("snooze 1h"),
    said("took all except the amlodipine"),
    said("took my ramipril at 2:55pm"),
    said("took ibuprofen"),
    said("gave Emma her cetirizine", "cetirizine"),
    said("move the dentist to Friday"),
    said("cancel the dentist"),
    said("delete my 10am reminder tomorrow", "dentist"),
    said("cancel tomorrow's reminder", "Which"),
    said("skip everything tomorrow", "Cancel them too"),
    said("do I have anything at 10am?", "dentist"),
    said("anything in May?", "May"),
    said("I'm in Chicago from March 12 to March 13"),
    said("hold everything until 6"),
    said("cancel the zebra", "no reminder"),
    said("skip the bins next week"),
    said("pause the ramipril until Monday"),
    said("pause all my medicines"),
    said("ramipril 10mg tomorrow only"),
    said("undo", "Undone", after="cancel #13"),
    said("refilled 28 ramipril"),
    said("how many ramipril are left?", "left"),
    said("did I take my meds today?", "ramipril"),
    said("when did I last take my metformin?", "metformin"),
    said("did I miss any pills this month?", " of "),
    said("when can I take ibuprofen again?", "allow"),
    said("when is the dentist?", "dentist"),
    said("what's on Friday?", "ramipril"),
    said("what's next", "#"),
    said("what did I miss?", "ramipril"),
    said("add milk to my shopping list"),
    said("tell Cy if I miss the bins"),
    said("did Ada take her pills today?", "ramipril", user=OWNER),
    said("/today", "ramipril"),
    said("/week", "dentist"),
    said("/list", "ramipril"),
    said("/find dent", "dentist"),
    said("/meds", "furosemide"),
    said("/history", " of "),
    said("/stock", "furosemide"),
    said("/care", "Cy"),
    said("/settings", "language"),
    pressed("All taken", "✅"),
    pressed("10 min", "Snoozed"),
    pressed("Undo", "Undone", after="tea at 6pm"),
    pressed("Later", "Page 2", after="/list"),
    pressed("Change it", "10mg", after="ramipril 10mg every day at 9am"),
    pressed("Confirm", "Undo", after=LABELS),
    command("jobs list", "ramipril"),
    command(f"jobs show {RAMIPRIL}", "ramipril"),
    command(f"jobs history {RAMIPRIL}", "done"),
    command(f"jobs add tea --chat {ADA} --at 2026-03-12T09:00", "Nothing rings"),
    command(f"jobs done {RAMIPRIL}", "Next: Wed"),
    command(f"meds --chat {ADA}", "furosemide"),
    command("status", "Reminders"),
    *PAGES,
    form("/app", "All taken", "Undo"),
    form("/app/reminders/new", "Preview", "The next times", text="tea", time0="18:00"),
    form("/app/reminders/new", "Save", "Reminder set", text="tea", time0="18:00"),
    form("/app/medicines/new", "Preview", "The next times", **NEW_MEDICINE),
    form("/app/medicines/new", "Save", "Undo", **NEW_MEDICINE),
    tool("set_reminder", content="piano", timestamp="2026-03-13T10:00", final=True),
    tool("change_reminder", reminder_id=DENTIST, timestamp="2026-03-13T10:00", final=True),
    tool("mark_occurrence", reminder_id=RAMIPRIL, medicine_name="ramipril", mark="done", final=True),
    tool("refill_stock", reminder_id=RAMIPRIL, medicine_name="ramipril", quantity=28, final=True),
    tool("show", "dentist", view="reminders", final=True),
    tool("show", "Mar 13", view="days", first_day="2026-03-13", final=True),
    tool("show", " of ", view="record", final=True),
    tool("show", "No change", view="changes", final=True),
    tool("list_reminders", "dentist", search="dentist"),
    tool("list_occurrences", "done", reminder_id=RAMIPRIL),
    # These were written after the tuning, to check it.
    said("put the recycling out every other Wednesday evening"),
    said("flight Friday 6pm, warn me a day and 3 hours before"),
    said("Monday:\nbank at 9am\nlunch with Sam at 1pm\nswim at 6pm"),
    said("lansoprazole 30mg capsules take one twice a day for 14 days", "time"),
    said("purple monkey dishwasher", "no time"),
    said("took my afternoon pills"),
    said("took an extra bisoprolol"),
    said("skipped the amlodipine, felt dizzy"),
    said("rename the dentist to check-up"),
    said("cancel the passport", "passport ref"),
    said("move tomorrow's dentist to 11am"),
    said("cancel the last reminder", "Cancelled: tea", after="tea at 6pm"),
    said("cancel my next reminder", "Cancel: "),
    said("stop the losartan after Friday"),
    said("no apixaban for 2 days then 2.5mg"),
    said("30 metformin left"),
    said("when did my ramipril change?", "No change"),
    said("did Emma have her cetirizine yesterday?", "cetirizine"),
    said("what repeats do I have?", "#"),
    said("what's on next week?", "Most days"),
    said("I'm in hospital", "ause"),
    said("morning means 7:30"),
    said("how is Ada doing?", "ramipril", user=OWNER),
    said("/history metformin this year", " of "),
    said("/history Emma", "cetirizine"),
    said("/show 13", "dentist"),
    said("/overdue", "ramipril"),
    pressed("ramipril", "✅"),
    pressed("Pause", "Paused", after=f"/show {BINS}"),
    command("jobs list --search dentist --json", "dentist"),
    command(f"jobs move {DENTIST} --at 2026-03-20T10:00", "2026-03-20"),
    page("/app?day=2026-03-14", "ramipril"),
    page("/app/reminders?page=2&words=ref", "ref"),
    page("/app/record?day=2026-03-09", "ramipril"),
    form(f"/app/reminders/{DENTIST}", "Save", "Undo", time0="11:30"),
    tool("cancel_reminder", reminder_id=DENTIST, final=True),
    tool("pause_medicines", paused=True, final=True),
    tool("show", "furosemide", view="medicines", final=True),
    tool("list_reminders", "first on those days", first_day="2026-04-01", last_day="2026-04-07"),
]
# These have no target. An export writes every reminder, and another process draws a report.
FILES = [
    said("/export csv", "reminders.csv"),
    said("/export calendar", "reminders.ics"),
    said("/export", "reminders.jsonl"),
    page("/app/record/doses.pdf?first=2026-02-09&last=2026-03-10", "%PDF"),
]


@contextmanager
def home_of(reminders: int, days: int) -> Iterator[Home]:
    with fairness.scratch_bot() as bot, closing(sqlite3.connect(":memory:")) as saved, ExitStack() as stack:
        _furnish(bot, reminders, days)
        server = Server(bot, listening := AsyncExitStack())
        stack.callback(lambda: bot.run(listening.aclose()))
        browser = server.sign_in(Person(bot, ADA, "Ada"))
        ring = next(each for each in bot.wait("2026-03-10 15:01") if "All taken" in each.buttons)
        as_rung = dict(vars(ring))
        with closing(sqlite3.connect(bot.database.location)) as live:
            live.backup(saved)

        def start_again() -> None:
            vars(ring).update(as_rung)
            with closing(sqlite3.connect(bot.database.location)) as live:
                saved.backup(live)
            bot.settle()

        stack.enter_context(patch.object(Rates, "wait_for", lambda *_: 0))  # The clock stands still.
        stack.enter_context(patch.object(typer.main, "get_command", cache(typer.main.get_command)))
        for holder, name in ((FakeTelegram, "serve"), (FakeClaude, "serve"), (Page, "feed")):
            stack.enter_context(patch.object(holder, name, _uncounted(getattr(holder, name))))
        gc.collect()
        gc.freeze()  # As the daemon does.
        gc.set_threshold(COLLECT_AFTER)
        yield Home(bot, ring, browser, start_again)


def cost(home: Home, entry: Entry) -> Cost:
    """Takes turns with a plain request, since the machine's speed drifts. The grammar reads that itself."""
    interpreter = "offline-first" if entry.name.startswith("Tool") else "offline"
    if interpreter != home.bot.settings.interpreter:
        home.browser.server.start(anthropic_api_key=KEY, interpreter=interpreter, model_timeout=900)
    _, *runs = ((_seconds(home, entry), _seconds(home, PLAIN)) for _ in range(1 + RUNS))
    own, plain = map(statistics.median, zip(*runs, strict=True))
    return Cost(own, own / plain)


def ring_delay(home: Home, entry: Entry) -> float:
    """How late another user's ring is, if it falls due as the work begins."""
    home.start_again()
    plant(home.bot, "another user's pills", chat=BO, seconds=1)
    return fairness.measure(home.bot, entry.prepare(home)).ring_delay


def first_messages(version: Ours) -> list[float]:
    """The real daemon's processor time for its first messages, which come a while after it has started."""
    costs = []
    with FakeTelegram() as telegram, version.start(telegram) as daemon:
        time.sleep(3)
        for text in ("remind me about the dentist in 3 days", "remind me about the vet in 4 days"):
            before, known = sum(daemon.cpu_times()[:2]), len(telegram.sent)
            telegram.say(text)
            assert "Undo" in telegram.wait_for(lambda known=known: telegram.sent[known:], 60)[0].buttons
            time.sleep(0.3)  # The result is recorded.
            costs.append(sum(daemon.cpu_times()[:2]) - before)
    return costs


def _seconds(home: Home, entry: Entry) -> float:
    home.start_again()
    timed = entry.prepare(home)
    _not_ours.clear()
    began = _used()
    reply = timed()
    seconds = _used() - began - sum(_not_ours)
    assert entry.sign in reply, f"{entry.name}: {reply}"
    return seconds


def _used() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _furnish(bot: Bot, count: int, days: int) -> None:
    now = bot.clock.now
    daily = {"repeat": "FREQ=DAILY", "created_at": (now - timedelta(days + 1)).isoformat()}
    regular = [*((name, f"{name} 5mg") for name in patients.NAMES), ("emma", "Emma's cetirizine 5ml")]
    lines = [
        daily | {"uid": uid, "text": text, "next_at": f"2026-03-10T{15 if n < 6 else 21}:00"}
        for n, (uid, text) in enumerate([*regular, ("bins", "bins")])
    ]
    lines += [patients.stock(ADA, name, now.timestamp(), days) for name in patients.NAMES]
    _load(bot, lines)
    databases.give_past(str(bot.settings.database_url), days)
    chores = [{"text": "dentist", "next_at": "2026-03-11T10:00"}]
    tasks = [" ".join(words) for words in product(VERBS, THINGS)]
    for n in range(count - len(regular) - 3):
        rule = REPEATS[n % len(REPEATS)]
        at = now + timedelta(hours=20 + n * 7_919 % (157 if rule == "FREQ=WEEKLY" else 8_700))
        chores.append({"text": f"{tasks[n % len(tasks)]} ref{n}", "next_at": at.isoformat(), "repeat": rule})
    chores += [{"text": f"old job ref{n}", "next_at": None, "status": "done"} for n in range(count // 10)]
    _load(bot, chores)
    link(ada := Person(bot, ADA, "Ada"), Person(bot, OWNER, "Cy"))
    for text in ("ibuprofen 400mg as needed, at most every 6 hours", "tell Cy if I miss any of my medicines"):
        assert "Undo" in ada.say(text).buttons


def _load(bot: Bot, lines: list[dict]) -> None:
    raw = (json.dumps({"chat_id": ADA} | line).encode() for line in lines)
    with bot.database.writing() as session:
        FileImporter(session, bot.settings, bot.clock.now).store(session, [list(read_lines(raw))])


_not_ours: list[float] = []


def _uncounted(work: Callable[..., object]) -> Callable[..., None]:
    def timed(*arguments: object) -> None:
        began = time.thread_time()
        work(*arguments)
        _not_ours.append(time.thread_time() - began)

    return timed
