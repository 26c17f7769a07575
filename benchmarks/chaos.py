"""Kills real daemons at random while they work, and counts what was lost or repeated.

Before each kill a share of the reminders is added, all due within seconds: nine in ten by `reminderd import`
and the rest by chat messages. Most kills hit the active node after a random number of sends, so that they
land in work on a machine of any speed. The others hit any node at any time, start-up included.
Each killed node is started again.

Each share also has some patients, each with a round of three medicines and a carer. Every other patient
presses All taken. The carers of the rest must be alerted.

With --takeover it times instead how long a standby takes to answer once the active node is killed or frozen.
"""

import argparse
import json
import random
import re
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta

from tests import postgres
from tests.durability.nodes import Node, Site
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import FakeTelegram, Sent

NODES = {"sqlite": 1, "postgresql": 3}
CHATS = range(1_000, 1_500)
SEND_SECONDS = 0.02
DUE_WITHIN_SECONDS = 4
BLIND_KILLS = 0.15
QUIET_SECONDS = 20
PATIENCE_SECONDS = 120
BACKLOG_SECONDS = 1_200
TAKEOVER_LIMITS = {signal.SIGKILL: 15, signal.SIGSTOP: 60}
MEDICINES = ("ramipril", "amlodipine", "metformin")
FIRST_PATIENT, TO_CARER = 10_000, 1_000_000  # A carer's id is this much above their patient's.
REMINDERS_A_ROUND = 10
LONG_AGO = "2020-01-01T00:00:00+00:00"
ALERT_SECONDS = 60  # The shortest delay.
MAY_BE_ABOVE_ZERO = {"reminders", "rounds", "alerts", "kills", "during sends", "duplicated"}
REPEATS_PER_KILL = 2  # On average, with pacing on.


class Trial:
    def __init__(self, site: Site, telegram: FakeTelegram, node_count: int, seed: int) -> None:
        self.site, self.telegram, self.random = site, telegram, random.Random(seed)
        self.nodes = [site.start() for _ in range(node_count)]
        self.due: dict[str, datetime] = {}
        self.asked: dict[str, int] = {}  # Each text's chat.
        self.rounds: dict[int, datetime] = {}  # By patient.
        self.pressed: dict[int, Sent] = {}

    def chaos(self, reminders: int, kills: int) -> dict[str, int]:
        during_sends = 0
        for done in range(kills):
            self._add([f"parcel p{number}" for number in range(done, reminders, kills)])
            self._press()
            during_sends += self._kill_one(share=reminders // kills + 1)
            print(f"\r{done + 1} kills, {len(self.telegram.sent)} sends", end="", file=sys.stderr)
        print(file=sys.stderr)
        self._active()
        began, sent = time.time(), self.telegram.sent
        time.sleep(ALERT_SECONDS)
        # Counting while a backlog is still going out would take it for lost.
        self.telegram.wait_for(lambda: time.time() - self._last_send(began) > QUIET_SECONDS, BACKLOG_SECONDS)
        print(f"The backlog took {max(0, sent[-1].at - began):.0f} s", file=sys.stderr)
        figures = Counter({"reminders": len(self.due), "kills": kills, "during sends": during_sends})
        figures.update(self._tally())
        figures.update(self._tally_rounds())
        return figures

    def takeover(self, blow: signal.Signals) -> float:
        """Seconds from the blow until a message that is sent just after it has its reply."""
        self.telegram.wait_for(lambda: all(node.is_ready for node in self.nodes), PATIENCE_SECONDS)
        time.sleep(self.random.uniform(1, 2))
        victim, chat, began = self._active(), CHATS[len(self.telegram.sent)], time.time()
        victim.send_signal(blow)
        self.telegram.say("/list", chat)
        reply, *_ = self.telegram.wait_for(lambda: self.telegram.messages(chat), PATIENCE_SECONDS)
        self._replace(victim)
        return reply.at - began

    def _add(self, texts: list[str]) -> None:
        asked, imported = texts[: len(texts) // 10], texts[len(texts) // 10 :]
        now = datetime.now(UTC).replace(microsecond=0)
        for text in imported:
            self.due[text] = now + timedelta(seconds=self.random.randint(1, DUE_WITHIN_SECONDS + 1))
        rounds = [line for _ in texts[::REMINDERS_A_ROUND] for line in self._new_round(now)]
        self.site.load(((self.random.choice(CHATS), text, self.due[text]) for text in imported), rounds)
        for text in asked:
            seconds = self.random.randint(2, DUE_WITHIN_SECONDS + 1)
            message = self.telegram.say(f"remind me in {seconds} seconds: {text}", self.random.choice(CHATS))
            self.due[text] = datetime.fromtimestamp(message.date + seconds, UTC)
            self.asked[text] = message.chat

    def _new_round(self, now: datetime) -> Iterator[dict]:
        patient = FIRST_PATIENT + len(self.rounds)
        self.rounds[patient] = due = now + timedelta(seconds=self.random.randint(1, DUE_WITHIN_SECONDS + 1))
        link = {"person_id": patient, "carer_id": patient + TO_CARER}
        yield {"type": "link"} | link
        for name in MEDICINES:
            dose = {"chat_id": patient, "uid": name, "text": f"{name} 5mg", "next_at": due.isoformat()}
            yield dose | {"repeat": "FREQ=DAILY"}
            yield {"type": "share", "uid": name, "alert_seconds": ALERT_SECONDS, "since": LONG_AGO} | link

    def _press(self) -> None:
        for patient in list(self.rounds)[::2]:
            rings = [] if patient in self.pressed else self.telegram.messages(patient)
            if rings and "All taken" in rings[0].buttons:
                self.telegram.press(self.pressed.setdefault(patient, rings[0]), "All taken")

    def _last_send(self, began: float) -> float:
        sends = (call.at for call in reversed(self.telegram.calls) if "chat_id" in call.params)
        return max(began + ALERT_SECONDS, next(sends))

    def _kill_one(self, share: int) -> bool:
        """Tells whether the victim had sent something in the last tenth of a second."""
        sent, is_blind = self.telegram.sent, self.random.random() < BLIND_KILLS
        victim = self.random.choice(self.nodes) if is_blind else self._active()
        if is_blind:
            time.sleep(self.random.uniform(0, DUE_WITHIN_SECONDS / 2))
        else:
            goal = len(sent) + self.random.randint(1, 2 * share)
            with suppress(TimeoutError):
                self.telegram.wait_for(lambda: len(sent) >= goal, DUE_WITHIN_SECONDS)
            time.sleep(self.random.uniform(0, 3 * SEND_SECONDS))
        if stopped := [node.log for node in self.nodes if node.poll() is not None]:
            sys.exit(f"A node stopped by itself:\n{stopped[0]}")
        was_sending = bool(victim.is_active and sent and time.time() - sent[-1].at < 0.1)
        self._replace(victim)
        return was_sending

    def _replace(self, victim: Node) -> None:
        victim.crash()
        self.nodes[self.nodes.index(victim)] = self.site.start()

    def _active(self) -> Node:
        return self.telegram.wait_for(
            lambda: [each for each in self.nodes if each.is_active], PATIENCE_SECONDS
        )[0]

    def _arrivals(self, mark: str) -> dict[str, list[float]]:
        """When each reminder's text arrived in a message that starts with the mark."""
        arrivals = defaultdict(list)
        for message in self.telegram.sent[:]:
            if message.text.startswith(mark) and (found := re.search(r"parcel p\d+", message.text)):
                arrivals[found[0]].append(message.at)
        return arrivals

    def _tally(self) -> dict[str, int]:
        rings, receipts = self._arrivals("⏰"), self._arrivals("✅")
        listed = json.loads(self.site.command("jobs", "list", "--all", "--json"))
        stored = Counter((reminder["chat_id"], reminder["text"]) for reminder in listed)
        promised = (text for text in self.due if text in receipts or text not in self.asked)
        unconfirmed = Counter(chat for text, chat in self.asked.items() if text not in receipts)
        apologies = Counter(message.chat for message in self.telegram.sent if "set it aside" in message.text)
        return {
            "lost": sum(text not in rings for text in promised),
            "unanswered": (unconfirmed - apologies).total(),
            "stored twice": sum(count > 1 for count in stored.values()),
            "early": sum(times[0] < self.due[text].timestamp() for text, times in rings.items()),
            "duplicated": sum(len(times) - 1 for times in rings.values()),
            "set aside with an apology": (unconfirmed & apologies).total(),
        }

    def _tally_rounds(self) -> Counter[str]:
        """Every copy of a ring or an alert must name all three medicines. The record must show each press."""
        figures = Counter({"rounds": len(self.rounds)})
        lines = map(json.loads, self.site.command("export", "-").splitlines())
        states = defaultdict(list)
        for line in (line for line in lines if line.get("uid") in MEDICINES and "text" in line):
            states[line["chat_id"]] += [dose["state"] for dose in line["history"]]
        for patient, due in self.rounds.items():
            rings, told = self.telegram.messages(patient), self.telegram.messages(patient + TO_CARER)
            alerts = [each for each in told if "has not answered" in each.original]
            pressed = self.pressed.get(patient)
            wanted = ["done" if pressed else "open"] * len(MEDICINES)
            figures.update(
                {
                    "alerts": bool(alerts),
                    "lost": not rings,
                    "early": any(ring.at < due.timestamp() for ring in rings),
                    "duplicated": len(rings[1:] + alerts[1:]),
                    "split or partly repeated": sum(
                        not all(name in each.original for name in MEDICINES) for each in rings + told
                    ),
                    "alerts lost": not (alerts or pressed),
                    "wrong records": states[patient] != wanted,
                    "edits lost": bool(pressed) and pressed.text.count("✅ ") < len(MEDICINES),
                }
            )
        return figures


@contextmanager
def trial_on(database: str, seed: int, rate: float = 0) -> Iterator[Trial]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        url = f"sqlite:///{folder}/chaos.db"
        if database == "postgresql":
            url = postgres.fresh_database(stack.enter_context(postgres.server(durable=True)))
        telegram, claude = stack.enter_context(FakeTelegram()), stack.enter_context(FakeClaude())
        telegram.latency = SEND_SECONDS
        site = stack.enter_context(Site(folder, url, telegram, claude))
        site.variables["REMINDERD_SEND_RATE"] = f"{rate:g}"
        yield Trial(site, telegram, NODES[database], seed)


def run_chaos(options: argparse.Namespace) -> Iterator[bool]:
    for database in [options.database] if options.database else NODES:
        with trial_on(database, options.seed, options.rate) as trial:
            figures = trial.chaos(options.reminders, options.kills)
        print(f"{database}:", ", ".join(f"{name} {count}" for name, count in figures.items()), flush=True)
        repeats_too_often = options.rate and figures["duplicated"] > REPEATS_PER_KILL * options.kills
        yield not (repeats_too_often or any(figures[name] for name in figures.keys() - MAY_BE_ABOVE_ZERO))


def run_takeovers(options: argparse.Namespace) -> Iterator[bool]:
    with trial_on("postgresql", options.seed) as trial:
        for blow, limit in TAKEOVER_LIMITS.items():
            times = sorted(trial.takeover(blow) for _ in range(options.takeover))
            print(f"{blow.name}:", *(f"{each:.1f}" for each in times), f"s, limit {limit} s", flush=True)
            yield times[-1] <= limit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=NODES, help="default: each in turn")
    parser.add_argument("--reminders", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--rate", type=float, default=30, help="messages a second; 0 turns pacing off")
    parser.add_argument("--takeover", type=int, metavar="TIMES")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    passed = list(run_takeovers(options) if options.takeover else run_chaos(options))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
