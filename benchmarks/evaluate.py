"""Scores an interpreter on labelled messages: how many it reads rightly, asks about, or gets wrong.

A case has `kind`, `text`, `now` (wall time in `tz`), `tz` and `times`: the first five wall times at most,
or none where nothing may be set. Each stored text must contain `task`. The cases in cases.jsonl are
model-written and model-labelled, and the grammar was developed against them: new phrases score lower.
A file whose cases have `say` holds conversations: see conversations.py. Those are model-labelled too.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from benchmarks import conversations
from reminderd.settings import Settings, SettingsError, load_settings

Json = dict[str, Any]

VERDICTS = ("right", "asked", "wrong")
TIMES_SHOWN = 5
FILES = ("cases.jsonl", "conversations.jsonl")


def judge(case: Json, reading: Json) -> str:
    if reading["outcome"] != "set":
        return "asked" if case["times"] else "right"
    reminders, zone = reading["reminders"], ZoneInfo(case["tz"])
    instants = sorted(datetime.fromisoformat(time) for each in reminders for time in each["times"])
    times = [f"{instant.astimezone(zone):%Y-%m-%dT%H:%M}" for instant in instants[:TIMES_SHOWN]]
    keeps_task = all(case.get("task", "").casefold() in each["text"].casefold() for each in reminders)
    return "right" if times and times == case["times"] and keeps_task else "wrong"


def report(cases: list[Json], verdicts: list[tuple[str, str]]) -> str:
    """Lists each miss with its details, then the counts by kind, then the totals."""
    lines = []
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for case, (verdict, details) in zip(cases, verdicts, strict=True):
        by_kind[case["kind"]][verdict] += 1
        if verdict != "right":
            lines.append(f"{verdict}: {case.get('text') or case['say']!r} gave {details}")
    lines.append("  ".join(VERDICTS))
    for kind, counts in by_kind.items():
        lines.append("  ".join([*(f"{counts[verdict]:5}" for verdict in VERDICTS), kind]))
    total = sum(by_kind.values(), Counter[str]())
    shares = ", ".join(f"{verdict} {total[verdict] / len(cases):.1%}" for verdict in VERDICTS)
    return "\n".join([*lines, f"{shares} of {len(cases)}"])


def score_messages(cases: list[Json], command: list[Any]) -> str:
    readings = _rows(subprocess.check_output(command))
    if len(readings) != len(cases):
        raise ValueError(f"{len(cases)} cases gave {len(readings)} readings")
    pairs = zip(cases, readings, strict=True)
    return report(cases, [(judge(case, reading), json.dumps(reading)) for case, reading in pairs])


def score_conversations(cases: list[Json], settings: Settings) -> str:
    results = []
    for case in cases:
        with conversations.scratch_bot() as bot:
            results.append(conversations.play(bot, case, settings))
    lines = [report(cases, [(result.verdict, f"{result.stored} and {result.reply!r}") for result in results])]
    if settings.uses_claude:
        calls = [result.calls for result in results]
        lines.append(f"{sum(calls)} calls. The model gave no answer in {calls.count(0)} conversations.")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[Path(__file__).with_name(n) for n in FILES])
    parser.add_argument("--interpreter", default="offline")
    parser.add_argument("--program", default=Path(sys.executable).with_name("reminderd"))
    options = parser.parse_args()
    for file in options.files:
        command = [options.program, "parse", "--batch", file, "--interpreter", options.interpreter]
        try:
            if not (cases := _rows(file.read_bytes())):
                raise ValueError("it has no cases")
            if "say" in cases[0]:
                score = score_conversations(cases, load_settings(interpreter=options.interpreter))
            else:
                score = score_messages(cases, command)
        except (OSError, ValueError, SettingsError, subprocess.CalledProcessError) as error:
            sys.exit(f"Cannot score {file}: {error}")
        print(f"{file.name}\n{score}\n", flush=True)


def _rows(lines: bytes) -> list[Json]:
    return [json.loads(line) for line in lines.splitlines() if line.strip()]


if __name__ == "__main__":
    main()
