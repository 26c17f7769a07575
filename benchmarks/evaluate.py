"""Scores an interpreter on labelled messages: how many it reads rightly, asks about, or gets wrong.

A case has `kind`, `text`, `now` (wall time in `tz`), `tz` and `times`: the first five wall times at most,
or none where nothing may be set. Each stored text must contain `task`. The cases in cases.jsonl are
model-written and model-labelled, and the grammar was developed against them: new phrases score lower.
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

Json = dict[str, Any]

VERDICTS = ("right", "asked", "wrong")
TIMES_SHOWN = 5


def judge(case: Json, reading: Json) -> str:
    if reading["outcome"] != "set":
        return "asked" if case["times"] else "right"
    reminders, zone = reading["reminders"], ZoneInfo(case["tz"])
    instants = sorted(datetime.fromisoformat(time) for each in reminders for time in each["times"])
    times = [f"{instant.astimezone(zone):%Y-%m-%dT%H:%M}" for instant in instants[:TIMES_SHOWN]]
    keeps_task = all(case.get("task", "").casefold() in each["text"].casefold() for each in reminders)
    return "right" if times and times == case["times"] and keeps_task else "wrong"


def report(cases: list[Json], readings: list[Json]) -> str:
    """Each miss, then the counts by kind, then the totals."""
    lines = []
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for case, reading in zip(cases, readings, strict=True):
        verdict = judge(case, reading)
        by_kind[case["kind"]][verdict] += 1
        if verdict != "right":
            lines.append(f"{verdict}: {case['text']!r} gave {json.dumps(reading)}")
    lines.append("  ".join(VERDICTS))
    for kind, counts in by_kind.items():
        lines.append("  ".join([*(f"{counts[verdict]:5}" for verdict in VERDICTS), kind]))
    total = sum(by_kind.values(), Counter[str]())
    shares = ", ".join(f"{verdict} {total[verdict] / len(cases):.1%}" for verdict in VERDICTS)
    return "\n".join([*lines, f"{shares} of {len(cases)}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", type=Path, default=Path(__file__).with_name("cases.jsonl"))
    parser.add_argument("--interpreter", default="offline")
    parser.add_argument("--program", default=Path(sys.executable).with_name("reminderd"))
    options = parser.parse_args()
    command = [options.program, "parse", "--batch", options.cases, "--interpreter", options.interpreter]
    try:
        cases = _rows(options.cases.read_bytes())
        readings = _rows(subprocess.check_output(command))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot score {options.cases}: {error}")
    if not cases or len(readings) != len(cases):
        sys.exit(f"Cannot score {options.cases}: {len(cases)} cases gave {len(readings)} readings.")
    print(report(cases, readings))


def _rows(lines: bytes) -> list[Json]:
    return [json.loads(line) for line in lines.splitlines() if line.strip()]


if __name__ == "__main__":
    main()
