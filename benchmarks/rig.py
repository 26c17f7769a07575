"""Loading and running reminderd and the usual design, as real processes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil

from benchmarks import references
from tests.fakes.telegram import TOKEN, FakeTelegram

REMINDERD = str(Path(sys.executable).with_name("reminderd"))
REFERENCE = (sys.executable, "-m", "benchmarks.references")
PER_CHAT = 20
FIRST_CHAT = 1_000_000
YEAR = 365 * 86_400

Rows = Iterable[tuple[int, str, float]]  # A chat, a text and a Unix time.


def pending(count: int) -> Rows:
    """One-offs that lie between a day and a year ahead."""
    tomorrow = int(time.time()) + 86_400
    return ((FIRST_CHAT + n // PER_CHAT, f"pending {n}", tomorrow + n * 7_919 % YEAR) for n in range(count))


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat()


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost_of(command: Sequence[object], environment: dict[str, str] | None = None) -> Cost:
    """Wall time and peak resident memory of a whole process."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, command)), env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    # Sampled, since the kernel's own peak would include this process's memory at the fork.
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005 if time.perf_counter() - began < 3 else 0.1)
    if process.returncode:
        raise RuntimeError(f"{command} failed: {process.stderr.read().decode()}")
    return Cost(time.perf_counter() - began, peak / 1e6)


@contextmanager
def running(
    command: Sequence[str], telegram: FakeTelegram, environment: dict[str, str] | None = None
) -> Iterator[psutil.Process]:
    process = psutil.Popen(command, env=environment)
    try:
        telegram.wait_for(lambda: telegram.calls, timeout=60)
        yield process
    finally:
        process.terminate()
        process.wait()


@dataclass(frozen=True)
class Ours:
    url: str
    folder: Path
    program: str = REMINDERD

    def environment(self, **more: str) -> dict[str, str]:
        # Every setting that could spend money or reach a real service is given, so that no .env applies.
        return {
            "PATH": os.environ["PATH"],
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "REMINDERD_DATABASE_URL": self.url,
            "REMINDERD_ALLOWED_USERS": "*",
            "REMINDERD_INTERPRETER": "offline",
            "REMINDERD_TIMEZONE": "UTC",
            "REMINDERD_SEND_RATE": "0",
            "REMINDERD_LOG_LEVEL": "warning",
        } | more

    def command(self, *arguments: object) -> Cost:
        return cost_of([self.program, *arguments], self.environment())

    def load(self, rows: Rows) -> Cost:
        return self.load_lines({"chat_id": chat, "text": text, "next_at": iso(at)} for chat, text, at in rows)

    def load_lines(self, lines: Iterable[dict]) -> Cost:
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl", dir=self.folder) as file:
            file.writelines(f"{json.dumps(line)}\n" for line in lines)
            file.flush()
            return self.command("import", file.name)

    def start(self, telegram: FakeTelegram, rate: int = 0, **more: str):
        more["REMINDERD_SEND_RATE"] = str(rate)
        environment = self.environment(REMINDERD_TELEGRAM_API_URL=telegram.url, **more)
        return running([self.program, "run"], telegram, environment)


@dataclass(frozen=True)
class Usual:
    url: str
    at_once: int = 8

    def load(self, rows: Rows) -> None:
        references.store_jobs(self.url, rows)

    def start(self, telegram: FakeTelegram, rate: int = 0):
        return running([*REFERENCE, "usual", telegram.url, str(self.at_once), self.url, str(rate)], telegram)
