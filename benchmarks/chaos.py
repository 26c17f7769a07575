"""Kills real daemons at random while they work, and counts what was lost or repeated.

Nine reminders in ten are imported, and the rest are asked for in chat messages during the run. Most kills
hit the active node just after a random number of sends, so that they land in work on a machine of any speed.
The others hit any node at any time, start-up included. Each killed node is started again.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta

from tests import postgres
from tests.durability.nodes import Site
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import FakeTelegram

NODES = {"sqlite": 1, "postgresql": 3}
CHATS = range(1_000, 1_500)
SEND_SECONDS = 0.02
SECONDS_PER_KILL = 2  # Imported reminders fall due over this long for each kill.
BLIND_KILLS = 0.15
PATIENCE_SECONDS = 120


class Trial:
    def __init__(self, site: Site, telegram: FakeTelegram, reminders: int, kills: int, seed: int) -> None:
        self.site, self.telegram, self.kills = site, telegram, kills
        self.random = random.Random(seed)
        self.texts = [f"parcel p{number}" for number in range(reminders)]
        self.asked, self.imported = self.texts[: reminders // 10], self.texts[reminders // 10 :]
        self.due: dict[str, datetime] = {}
        self.kills_during_sends = 0

    def run(self, node_count: int) -> dict[str, int]:
        start, span = datetime.now(UTC), timedelta(seconds=self.kills * SECONDS_PER_KILL)
        for text in self.imported:
            self.due[text] = (start + span * self.random.random()).replace(microsecond=0)
        self.site.load((self.random.choice(CHATS), text, at) for text, at in self.due.items())
        self.nodes = [self.site.start() for _ in range(node_count)]
        for done in range(self.kills):
            for text in self.asked[done :: self.kills]:
                self._ask(text)
            self._kill_one(left=self.kills - done)
            print(f"\r{done + 1} kills, {len(self.telegram.sent)} sends", end="", file=sys.stderr)
        print(file=sys.stderr)
        last_due = max(self.due.values()).timestamp()
        with suppress(TimeoutError):
            patience = max(0, last_due - time.time()) + PATIENCE_SECONDS
            self.telegram.wait_for(lambda: self._is_quiet(since=last_due), patience)
        return self._tally()

    def _ask(self, text: str) -> None:
        seconds = self.random.randint(5, 30)
        message = self.telegram.say(f"remind me in {seconds} seconds: {text}", self.random.choice(CHATS))
        self.due[text] = datetime.fromtimestamp(message.date + seconds, UTC)

    def _kill_one(self, left: int) -> None:
        sent = self.telegram.sent
        if self.random.random() < BLIND_KILLS:
            victim = self.random.choice(self.nodes)
            time.sleep(self.random.uniform(0, 2))
        else:
            victim = self.telegram.wait_for(self._active, PATIENCE_SECONDS)
            owed = len(self.texts) - len(self._seen("⏰"))
            goal = len(sent) + self.random.randint(1, 1 + owed // left)
            with suppress(TimeoutError):
                self.telegram.wait_for(lambda: len(sent) >= goal, SECONDS_PER_KILL)
            time.sleep(self.random.uniform(0, 3 * SEND_SECONDS))
        if victim.poll() is not None:
            sys.exit(f"A node stopped by itself:\n{victim.log}")
        self.kills_during_sends += bool(victim.is_active and sent and time.time() - sent[-1].at < 0.1)
        victim.crash()
        self.nodes[self.nodes.index(victim)] = self.site.start()

    def _active(self):
        return next((node for node in self.nodes if node.is_active), None)

    def _is_quiet(self, since: float) -> bool:
        return time.time() - max(since, self.telegram.sent[-1].at) > 20

    def _seen(self, mark: str) -> dict[str, list[float]]:
        """When each reminder's text arrived in a message that starts with the mark."""
        arrivals: dict[str, list[float]] = {}
        for message in self.telegram.sent[:]:
            if message.text.startswith(mark) and (found := re.search(r"parcel p\d+", message.text)):
                arrivals.setdefault(found[0], []).append(message.at)
        return arrivals

    def _tally(self) -> dict[str, int]:
        rings, receipts = self._seen("⏰"), self._seen("✅")
        listed = json.loads(self.site.command("jobs", "list", "--all", "--json"))
        stored = Counter(reminder["text"] for reminder in listed)
        return {
            "reminders": len(self.texts),
            "kills": self.kills,
            "kills during sends": self.kills_during_sends,
            "lost": sum(text not in rings for text in self.texts),
            "unconfirmed": sum(text not in receipts for text in self.asked),
            "stored twice": sum(count > 1 for count in stored.values()),
            "early": sum(times[0] < self.due[text].timestamp() for text, times in rings.items()),
            "duplicated": sum(len(times) - 1 for times in rings.values()),
        }


def measure(database: str, reminders: int, kills: int, seed: int) -> dict[str, int]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        url = f"sqlite:///{folder}/chaos.db"
        if database == "postgresql":
            url = postgres.fresh_database(stack.enter_context(postgres.server(durable=True)))
        telegram, claude = stack.enter_context(FakeTelegram()), stack.enter_context(FakeClaude())
        telegram.latency = SEND_SECONDS
        site = stack.enter_context(Site(folder, url, telegram, claude))
        return Trial(site, telegram, reminders, kills, seed).run(NODES[database])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=NODES, help="default: each in turn")
    parser.add_argument("--reminders", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    faults = 0
    for database in [options.database] if options.database else NODES:
        figures = measure(database, options.reminders, options.kills, options.seed)
        print(f"{database}:", ", ".join(f"{name} {count}" for name, count in figures.items()), flush=True)
        faults += sum(figures[name] for name in ("lost", "unconfirmed", "stored twice", "early"))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
