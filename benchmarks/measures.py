"""One measurement each. Arrival is when the fake Telegram has read a send."""

import json
import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.calls import in_three_days
from benchmarks.rig import FIRST_CHAT, REFERENCE, Ours, Usual, cost_of, pending, running
from tests.fakes.claude import KEY, FakeClaude, Reply, Request, call
from tests.fakes.telegram import FakeTelegram

PROBES = 400
PROBE_GAP = 0.05
IMPORT_PROBES = 2_000
IMPORT_PROBE_GAP = 0.25
IMPORTED_A_SECOND = 1_000  # At the least, with a new chat for each reminder.
IDLE_SECONDS = 20
CLAUDE_SECONDS = 2
CHARACTERS_A_TOKEN = 3.5
LIBRARIES = "sqlalchemy.orm, telegram, aiohttp, apscheduler.schedulers.asyncio, typer, babel.dates, anthropic"


@dataclass(frozen=True)
class Lateness:
    least: float
    median: float
    p99: float


def lateness(design: Ours | Usual, set_up: float, latency: float = 0) -> Lateness:
    """In milliseconds, over reminders that fall due one after another in different chats.

    The first is due after `set_up` seconds, in which they are loaded and the design starts.
    """
    start = time.time() + set_up
    due = {chat: start + chat * PROBE_GAP for chat in range(1, PROBES + 1)}
    design.load((chat, f"probe {start}", at) for chat, at in due.items())
    with FakeTelegram() as telegram, design.start(telegram):
        telegram.latency = latency
        _wait_for_sends(telegram, PROBES, start)
    late = [(each.at - due[each.chat]) * 1_000 for each in telegram.sent]
    return Lateness(min(late), statistics.median(late), statistics.quantiles(late, n=100)[98])


def beside_import(ours: Ours, count: int, set_up: float) -> tuple[float, Lateness]:
    """The seconds that an import takes beside the daemon, and the lateness of the rings due meanwhile."""
    start = time.time() + set_up
    due = {chat: start + chat * IMPORT_PROBE_GAP for chat in range(1, IMPORT_PROBES + 1)}
    ours.load((chat, "probe", at) for chat, at in due.items())
    with FakeTelegram() as telegram, ours.start(telegram):
        time.sleep(max(0, start - time.time()))
        seconds = ours.load(pending(count)).seconds
        meanwhile = {chat for chat, at in due.items() if at < time.time()}
        telegram.wait_for(lambda: meanwhile <= {sent.chat for sent in telegram.sent}, timeout=60)
    late = [(sent.at - due[sent.chat]) * 1_000 for sent in telegram.sent if sent.chat in meanwhile]
    return seconds, Lateness(
        min(late), statistics.median(late), statistics.quantiles(late, n=100, method="inclusive")[98]
    )


def burst(design: Ours | Usual, count: int, set_up: float, latency: float = 0) -> float:
    """Messages a second, from the moment that all fall due to the last arrival."""
    due = round(time.time() + set_up + count / IMPORTED_A_SECOND)
    design.load((chat, f"burst {due}", due) for chat in range(1, count + 1))
    with FakeTelegram() as telegram, design.start(telegram):
        telegram.latency = latency
        _wait_for_sends(telegram, count, due)
    return count / (telegram.sent[-1].at - due)


def ceiling(at_once: int, count: int, latency: float = 0) -> float:
    with FakeTelegram() as telegram:
        telegram.latency = latency
        with running([*REFERENCE, "ceiling", telegram.url, str(at_once), str(count)], telegram):
            _wait_for_sends(telegram, count)
    return count / (telegram.sent[-1].at - telegram.sent[0].at + latency)


def listing(design: Ours | Usual, times: int) -> float:
    """Median milliseconds from a /list reaching Telegram to its answer doing so."""
    taken = []
    with FakeTelegram() as telegram, design.start(telegram):
        time.sleep(2)
        for number in range(times):
            asked = time.time()
            telegram.say("/list", FIRST_CHAT + number)
            telegram.wait_for(lambda sends=number + 1: len(telegram.sent) == sends, timeout=120)
            assert "pending" in telegram.sent[-1].text
            taken.append(telegram.sent[-1].at - asked)
            time.sleep(0.1)
    return statistics.median(taken) * 1_000


def at_rest(ours: Ours) -> tuple[float, float]:
    """Resident megabytes and percent of a core, with Claude's SDK loaded."""
    with FakeTelegram() as telegram, FakeClaude() as claude, ours.start(telegram, **_using(claude)) as daemon:
        telegram.say("/list", FIRST_CHAT)
        time.sleep(10)
        before = sum(daemon.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        return daemon.memory_info().rss / 1e6, (sum(daemon.cpu_times()[:2]) - before) / IDLE_SECONDS * 100


def libraries_alone() -> float:
    return cost_of([sys.executable, "-c", f"import time, {LIBRARIES}; time.sleep(0.5)"]).megabytes


def cold_start(versions: Sequence[Ours]) -> list[float]:
    """Median seconds of `jobs list` in each version, and lastly of its two largest imports, in turns."""
    bare = [sys.executable, "-c", "import sqlalchemy.orm, typer"]
    rounds = [
        [*(version.command("jobs", "list", "--user", FIRST_CHAT) for version in versions), cost_of(bare)]
        for _ in range(9)
    ]
    return [statistics.median(cost.seconds for cost in costs) for costs in zip(*rounds, strict=True)]


@dataclass(frozen=True)
class Crowd:
    alone: float
    slowest: float
    calls: int
    tokens: float
    fixed_tokens: float


def crowd(ours: Ours, users: int = 50) -> Crowd:
    """Seconds to a receipt. Claude is scripted to count and then store; tokens are estimated."""
    with FakeTelegram() as telegram, FakeClaude() as claude, ours.start(telegram, **_using(claude)):
        claude.respond = _scripted
        time.sleep(8)
        taken = []
        for chats in ([1], [2], range(3, 3 + users)):  # The first only warms up.
            asked, sends = time.time(), len(telegram.sent) + len(chats)
            for chat in chats:
                telegram.say("remind me about the dentist in 3 days", chat)
            telegram.wait_for(lambda sends=sends: len(telegram.sent) == sends, timeout=60)
            taken.append(telegram.sent[-1].at - asked)
        assert all("Scripted" in each.text and "Undo" in each.buttons for each in telegram.sent)
    one_turn = claude.requests[: len(claude.requests) // (users + 2)]
    fixed = _tokens([one_turn[0]["system"], one_turn[0]["tools"]])
    total = sum(fixed + _tokens(request["messages"]) for request in one_turn)
    return Crowd(taken[1], taken[2], len(one_turn), total, fixed)


def _scripted(request: Request) -> Reply:
    (schema,) = (tool["input_schema"] for tool in request["tools"] if tool["name"] == "set_reminder")
    if "final" in schema["properties"]:
        return Reply("Scripted.", in_three_days(request), delay=CLAUDE_SECONDS)
    # In 0.1.0 no tool call can end a turn, so it takes one more request.
    if len(request["messages"]) > 3:
        return Reply("Scripted.", delay=CLAUDE_SECONDS)
    block = in_three_days(request)
    arguments = {name: value for name, value in json.loads(block["input"]).items() if name != "final"}
    return Reply(call(block["name"], **arguments), delay=CLAUDE_SECONDS)


def _tokens(value: object) -> float:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) / CHARACTERS_A_TOKEN


def _using(claude: FakeClaude) -> dict[str, str]:
    return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": claude.url, "REMINDERD_INTERPRETER": "claude"}


def _wait_for_sends(telegram: FakeTelegram, count: int, first_due: float | None = None) -> None:
    if first_due and time.time() > first_due:
        raise RuntimeError("Setting up took so long that reminders were already due. Raise --set-up.")
    deadline = time.time() + 300
    while len(telegram.sent) < count:
        if time.time() > deadline:
            raise RuntimeError(f"Only {len(telegram.sent)} of {count} arrived.")
        time.sleep(0.2)
    time.sleep(0.5)  # Lets the last results be recorded, so that the next run does not repeat them.
