"""Measures the real daemon over loopback HTTP, beside the usual design and a bare send loop."""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks import calls, fairness, measures
from benchmarks.heavy_inputs import INPUTS
from benchmarks.rig import Cost, Ours, Usual, pending
from tests import postgres

SLOW_TELEGRAM = 0.1
# How many sends at once suit python-telegram-bot. Its pool slows as it grows.
WIDTHS, SLOW_WIDTHS = (2, 4), (16, 32)


def report(measure: str, figures: str, target: str, met: bool | None) -> None:
    print(
        f"| {measure} | {figures} | {target} | {({True: 'met', False: 'MISSED', None: ''})[met]} |",
        flush=True,
    )


class Bench:
    def __init__(self, folder: Path, many: int, only: Sequence[str], resources: ExitStack) -> None:
        self.folder, self.many, self.only = folder, many, only
        self.imports: dict[tuple[str, int], Cost] = {}
        self.server = cache(lambda: resources.enter_context(postgres.server(durable=True)))
        self.ours, self.usual = cache(self._ours), cache(self._usual)

    def lateness(self) -> None:
        for kind in ("SQLite", "PostgreSQL"):
            ours, usual = (measures.lateness(each(kind, self.many)) for each in (self.ours, self.usual))
            few = measures.lateness(self.ours(kind, 1_000))
            self._compare_lateness(f"Lateness, {self.many:,} pending, {kind}", ours, usual)
            ratio = ours.p99 / few.p99
            report(
                f"The same with 1,000, {kind}", f"p99 {few.p99:.1f} ms: {ratio:.2f}×", "≤ 1.5×", ratio <= 1.5
            )

    def burst(self) -> None:
        for kind in ("SQLite", "PostgreSQL"):
            self._compare_rates(f"5,000 due at once, {kind}", kind, WIDTHS)

    def slow(self) -> None:
        designs = self.ours("SQLite", self.many), self.usual("SQLite", self.many)
        late = (measures.lateness(each, SLOW_TELEGRAM) for each in designs)
        self._compare_lateness("Lateness, 100 ms a send", *late)
        self._compare_rates("5,000 at once, 100 ms a send", "SQLite", SLOW_WIDTHS, SLOW_TELEGRAM)

    def listing(self) -> None:
        count = self.many // 10
        ours, usual = (
            measures.listing(self.ours("SQLite", count), 21),
            measures.listing(self.usual("SQLite", count), 3),
        )
        figures = f"{ours:.1f} ms, usual {usual:,.0f} ms: {usual / ours:.0f}×"
        report(f"`/list` among {count:,}", figures, "≥ 100×", usual / ours >= 100)

    def rest(self) -> None:
        (many, busy), (few, _) = (
            measures.at_rest(self.ours("SQLite", count)) for count in (self.many, 1_000)
        )
        bare = measures.libraries_alone()
        figures = f"{many:.0f} MB; {many / few:.2f}× that with 1,000; {many / bare:.2f}× the libraries alone"
        report(
            f"Memory, {self.many:,} pending", figures, "≤ 1.2×; ≤ 1.3×", many <= min(1.2 * few, 1.3 * bare)
        )
        report("Idle", f"{busy:.2f}% of a core", "< 1%", busy < 1)

    def start(self) -> None:
        own, bare = measures.cold_start(self.ours("SQLite", 1_000))
        figures = f"{own:.2f} s, imports alone {bare:.2f} s: {own / bare:.2f}×"
        report("`jobs list` from cold", figures, "≤ 1.5×", own / bare <= 1.5)

    def transfer(self) -> None:
        counts = self.many // 10, self.many
        exports = [
            self.ours("SQLite", count).command("export", self.folder / f"{count}.jsonl") for count in counts
        ]
        for name, (few, many) in {
            "Import": [self.imports["SQLite", n] for n in counts],
            "Export": exports,
        }.items():
            figures = f"{few.seconds:.1f} s → {many.seconds:.1f} s; "
            figures += f"{few.megabytes:.0f} MB → {many.megabytes:.0f} MB"
            met = many.seconds <= 12 * few.seconds and many.megabytes <= 1.2 * few.megabytes
            report(f"{name}, {counts[0]:,} → {counts[1]:,}", figures, "time ≤ 12×; memory ≤ 1.2×", met)

    def claude(self) -> None:
        crowd = measures.crowd(self.ours("SQLite", 1_000))
        ratio, cacheable = crowd.slowest / crowd.alone, crowd.calls * crowd.fixed_tokens / crowd.tokens
        figures = f"slowest {crowd.slowest:.1f} s, alone {crowd.alone:.1f} s: {ratio:.2f}×"
        report("50 users at once, Claude taking 2 s", figures, "≤ 2×", ratio <= 2)
        figures = (
            f"{crowd.calls} calls, about {crowd.tokens:,.0f} input tokens, {cacheable:.0%} cacheable; "
            f"fixed prompt about {crowd.fixed_tokens:,.0f}"
        )
        report("A simple reminder through Claude", figures, "fixed < 5,000", crowd.fixed_tokens < 5_000)

    def fairness(self) -> None:
        plain = fairness.plain_hold()
        report("A plain message", f"longest hold {plain * 1e3:.1f} ms", "", None)
        for name, (_, size) in INPUTS.items():
            if self.only and not any(words in name for words in self.only):
                continue
            few, many = fairness.loads(name)
            hold, time, memory = many.hold / plain, many.total / few.total, many.memory / few.memory
            figures = (
                f"longest hold {many.hold * 1e3:.0f} ms: {hold:.0f}×; "
                f"another's ring {many.ring_delay * 1e3:.0f} ms late; {many.total:.2f} s in all; "
                f"against a tenth, time {time:.1f}× and memory {memory:.2f}×"
            )
            met = hold <= 20 and time <= 12 and memory <= 1.2
            report(f"{name}: {size:,}", figures, "hold ≤ 20×; time ≤ 12×; memory ≤ 1.2×", met)

    def importing(self) -> None:
        count = self.many // 10
        seconds, late = measures.beside_import(Ours(self._url("SQLite", "importing"), self.folder), count)
        figures = (
            f"{seconds:.0f} s; rings meanwhile {late.median:.0f} ms late at the median, p99 {late.p99:.0f} ms"
        )
        report(f"Importing {count:,} beside the daemon", figures, "p99 < 1 s", late.p99 < 1_000)

    def calls(self) -> None:
        for name, script in calls.SCRIPTS.items():
            count = calls.count(script)
            report(f"{name}, scripted", f"calls: {count}", f"≤ {script.target}", count <= script.target)

    def _compare_lateness(self, measure: str, ours: measures.Lateness, usual: measures.Lateness) -> None:
        figures = (
            f"p99 {ours.p99:.1f} ms, usual {usual.p99:.1f} ms: {ours.p99 / usual.p99:.2f}× "
            f"(medians {ours.median:.1f} and {usual.median:.1f}; our least {ours.least:.1f})"
        )
        report(measure, figures, "≤ 1.5×, never early", ours.p99 <= 1.5 * usual.p99 and ours.least >= 0)

    def _compare_rates(self, measure: str, kind: str, widths: Sequence[int], latency: float = 0) -> None:
        """A round for each number of sends at once. The references get their best, and ours its median."""
        ceilings, own, usuals = [], [], []
        for at_once in widths:
            ceilings.append(measures.ceiling(at_once, latency))
            own.append(measures.burst(self.ours(kind, 1_000), latency))
            usuals.append(measures.burst(replace(self.usual(kind, 1_000), at_once=at_once), latency))
        ceiling, ours, usual = max(ceilings), statistics.median(own), max(usuals)
        figures = f"{ours:.0f}/s, {ours / ceiling:.0%} of the ceiling's {ceiling:.0f}/s; usual {usual:.0f}/s"
        report(measure, figures, "≥ 70%, ≥ usual", ours >= max(0.7 * ceiling, usual))

    def _url(self, kind: str, name: str) -> str:
        return (
            f"sqlite:///{self.folder}/{name}.db"
            if kind == "SQLite"
            else postgres.fresh_database(self.server())
        )

    def _ours(self, kind: str, count: int) -> Ours:
        ours = Ours(self._url(kind, f"ours-{count}"), self.folder)
        self.imports[kind, count] = ours.load(pending(count))
        return ours

    def _usual(self, kind: str, count: int) -> Usual:
        (usual := Usual(self._url(kind, f"usual-{count}"))).load(pending(count))
        return usual


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        Bench.transfer,
        Bench.start,
        Bench.listing,
        Bench.rest,
        Bench.lateness,
        Bench.burst,
        Bench.slow,
        Bench.claude,
        Bench.fairness,
        Bench.importing,
        Bench.calls,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--pending", type=int, default=1_000_000)
    parser.add_argument(
        "--only", action="append", metavar="WORDS", help="for fairness: the inputs with these words"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="reminderd-bench-") as folder, ExitStack() as resources:
        bench = Bench(Path(folder), options.pending, options.only, resources)
        for part in options.parts or PARTS:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
