"""Measures the real daemon over loopback HTTP, beside the usual design and a bare send loop."""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from uuid import uuid4

from benchmarks import calls, databases, everyday, fairness, measures, patients
from benchmarks.heavy_inputs import INPUTS
from benchmarks.rig import REMINDERD, Cost, Ours, Usual, pending
from tests import postgres

FEW = 1_000
SLOW_TELEGRAM = 0.1
DATABASES = ("SQLite", "PostgreSQL")
LONGEST_WAIT = 0.25  # Seconds, behind another user's input.
# How many sends at once suit python-telegram-bot. Its pool slows as it grows.
WIDTHS, SLOW_WIDTHS = (2, 4), (16, 32)


def report(measure: str, figures: str, target: str, met: bool | None) -> None:
    print(
        f"| {measure} | {figures} | {target} | {({True: 'met', False: 'MISSED', None: ''})[met]} |",
        flush=True,
    )


def report_beside(measure: str, unit: str, figures: Sequence[float], *, is_rate: bool = False) -> None:
    """Compares our figure with the other version's, if there is one. Ours may be a fifth behind."""
    ours, *others = figures
    for other in others:
        ratio = ours / other
        target, met = ("≥ 0.8×", ratio >= 0.8) if is_rate else ("≤ 1.2×", ratio <= 1.2)
        compared = f"{ours:,.2f}{unit}, other {other:,.2f}{unit}: {ratio:.2f}×"
        report(f"{measure}, beside the other version", compared, target, met)


def _by_design(figures: Sequence[str]) -> str:
    return "; ".join(name + figure for name, figure in zip(("", "usual ", "other "), figures, strict=False))


class Bench:
    def __init__(self, folder: Path, options: argparse.Namespace, resources: ExitStack) -> None:
        self.folder, self.many, self.only = folder, options.pending, options.only
        self.at_once, self.set_up = options.at_once, options.set_up
        self.people, self.kinds = options.people, [options.database] if options.database else DATABASES
        self.programs = [REMINDERD, *([str(options.beside.absolute())] if options.beside else [])]
        self.server = cache(lambda: resources.enter_context(postgres.server(durable=True)))
        self.version, self.usual = cache(self._version), cache(self._usual)

    def versions(self, kind: str, count: int) -> list[Ours]:
        """Ours and then the other version, if there is one, each with so many reminders pending."""
        return [self.version(program, kind, count) for program in self.programs]

    def morning(self) -> None:
        """The designs run side by side, since each spends most of its time waiting for the rate."""
        least = self.people / patients.RATE
        for pressing, target in ((False, 1.1), (True, 1.25)):
            measure = partial(patients.morning, people=self.people, set_up=self.set_up, pressing=pressing)
            with ThreadPoolExecutor() as pool:
                ours, *_ = mornings = list(pool.map(measure, self._empty_designs()))
            figures = _by_design(
                [f"{each.last_ring:.1f} s, {each.last_ring / least:.2f}×" for each in mornings]
            )
            name = (
                "The same, while half press Done"
                if pressing
                else f"{self.people} with three medicines at once"
            )
            report(f"{name}: the last ring", figures, f"≤ {target}×", ours.last_ring <= target * least)
        report("The last edit", _by_design([f"{each.last_edit:.1f} s" for each in mornings]), "", None)
        report(
            "The slowest toast", _by_design([f"{each.longest_press:.2f} s" for each in mornings]), "", None
        )

    def years(self) -> None:
        """All run side by side, so that a change in the machine's speed affects them alike."""
        young, (ours, _, *others) = self._empty_designs(), self._empty_designs()
        runs = [*((design, 14) for design in young), *((design, 730) for design in (ours, *others))]
        with ThreadPoolExecutor(len(runs)) as pool:
            costs = list(pool.map(lambda run: patients.dose_and_done(*run, 2 * self.set_up), runs))
        (new, usual, *others_new), (old, *others_old) = costs[: len(young)], costs[len(young) :]
        figures = f"{new:.1f} ms → {old:.1f} ms: {old / new:.2f}×; usual, with no record, {usual:.1f} ms"
        report("CPU for a dose and its Done, two weeks → two years", figures, "≤ 1.2×", old <= 1.2 * new)
        for other, other_old in zip(others_new, others_old, strict=True):
            figures = (
                f"other {other:.1f} ms → {other_old:.1f} ms; ours after two weeks {new / other:.2f}× that"
            )
            report("The same, beside the other version", figures, "≤ 0.5×", new <= other / 2)

    def lateness(self) -> None:
        for kind in self.kinds:
            ours = self._compare_lateness(f"Lateness, {self.many:,} pending, {kind}", kind)
            few = measures.lateness(self.version(REMINDERD, kind, FEW), self.set_up)
            ratio = ours.p99 / few.p99
            report(
                f"The same with {FEW:,}, {kind}",
                f"p99 {few.p99:.1f} ms: {ratio:.2f}×",
                "≤ 1.5×",
                ratio <= 1.5,
            )

    def burst(self) -> None:
        for kind in self.kinds:
            self._compare_rates(f"{self.at_once:,} due at once, {kind}", kind, WIDTHS)

    def slow(self) -> None:
        self._compare_lateness("Lateness, 100 ms a send", "SQLite", SLOW_TELEGRAM)
        self._compare_rates(f"{self.at_once:,} at once, 100 ms a send", "SQLite", SLOW_WIDTHS, SLOW_TELEGRAM)

    def listing(self) -> None:
        count = self.many // 10
        times = [measures.listing(version, 21) for version in self.versions("SQLite", count)]
        ours, usual = times[0], measures.listing(self.usual("SQLite", count), 3)
        figures = f"{ours:.1f} ms, usual {usual:,.0f} ms: {usual / ours:.0f}×"
        report(f"`/list` among {count:,}", figures, "≥ 100×", usual / ours >= 100)
        report_beside("`/list`", " ms", times)

    def rest(self) -> None:
        memory, busy = zip(*map(measures.at_rest, self.versions("SQLite", self.many)), strict=True)
        few, _ = measures.at_rest(self.version(REMINDERD, "SQLite", FEW))
        many, bare = memory[0], measures.libraries_alone()
        figures = (
            f"{many:.0f} MB; {many / few:.2f}× that with {FEW:,}; {many / bare:.2f}× the libraries alone"
        )
        report(
            f"Memory, {self.many:,} pending", figures, "≤ 1.2×; ≤ 1.3×", many <= min(1.2 * few, 1.3 * bare)
        )
        report_beside("Memory", " MB", memory)
        report("Idle", f"{busy[0]:.2f}% of a core", "< 1%", busy[0] < 1)
        report_beside("Idle", "%", busy)

    def start(self) -> None:
        *times, bare = measures.cold_start(self.versions("SQLite", FEW))
        figures = f"{times[0]:.2f} s, imports alone {bare:.2f} s: {times[0] / bare:.2f}×"
        report("`jobs list` from cold", figures, "≤ 1.5×", times[0] / bare <= 1.5)
        report_beside("`jobs list` from cold", " s", times)

    def transfer(self) -> None:
        """The other version is measured only at the smaller size, since the larger takes minutes."""
        tenth = self.many // 10
        smaller = [self._import_and_export(program, tenth) for program in self.programs]
        for name, many in self._import_and_export(REMINDERD, self.many).items():
            few, *_ = costs = [version[name] for version in smaller]
            figures = f"{few.seconds:.1f} s → {many.seconds:.1f} s; "
            figures += f"{few.megabytes:.0f} MB → {many.megabytes:.0f} MB"
            met = many.seconds <= 12 * few.seconds and many.megabytes <= 1.2 * few.megabytes
            report(f"{name}, {tenth:,} → {self.many:,}", figures, "time ≤ 12×; memory ≤ 1.2×", met)
            report_beside(f"{name} of {tenth:,}", " s", [cost.seconds for cost in costs])
            report_beside("Its memory", " MB", [cost.megabytes for cost in costs])

    def claude(self) -> None:
        crowd, *_ = crowds = [measures.crowd(version) for version in self.versions("SQLite", FEW)]
        ratio, cacheable = crowd.slowest / crowd.alone, crowd.calls * crowd.fixed_tokens / crowd.tokens
        figures = f"slowest {crowd.slowest:.1f} s, alone {crowd.alone:.1f} s: {ratio:.2f}×"
        report("50 users at once, Claude taking 2 s", figures, "≤ 2×", ratio <= 2)
        report_beside("The slowest receipt", " s", [each.slowest for each in crowds])
        figures = (
            f"{crowd.calls} calls, about {crowd.tokens:,.0f} input tokens, {cacheable:.0%} cacheable; "
            f"fixed prompt about {crowd.fixed_tokens:,.0f}"
        )
        report("A simple reminder through Claude", figures, "fixed < 8,000", crowd.fixed_tokens < 8_000)

    def fairness(self) -> None:
        plain = fairness.plain_hold()
        report("A plain message", f"longest hold {plain * 1e3:.1f} ms", "", None)
        for name, (_, size) in INPUTS.items():
            if not self._is_chosen(name):
                continue
            few, many = fairness.loads(name)
            hold, time, memory = many.hold / plain, many.total / few.total, many.memory / few.memory
            late = f"another's ring {many.ring_delay * 1e3:.0f} ms late; " if many.ring_delay else ""
            figures = (
                f"longest hold {many.hold * 1e3:.0f} ms: {hold:.0f}×; "
                f"{late}{many.total:.2f} s in all; "
                f"against a tenth, time {time:.1f}× and memory {memory:.2f}×"
            )
            met = max(many.hold, many.ring_delay) <= LONGEST_WAIT and time <= 12 and memory <= 1.2
            report(f"{name}: {size:,}", figures, f"wait ≤ {LONGEST_WAIT} s; time ≤ 12×; memory ≤ 1.2×", met)

    def everyday(self) -> None:
        entries = [each for each in (*everyday.ENTRIES, *everyday.FILES) if self._is_chosen(each.name)]
        with everyday.home_of(*everyday.NEW) as home:
            at_first = [everyday.cost(home, entry) for entry in entries]
        with everyday.home_of(*everyday.OLD) as home:
            for entry, new in zip(entries, at_first, strict=True):
                old, most = everyday.cost(home, entry), everyday.MOST_RATIO
                judged = (
                    ("", None)
                    if entry in everyday.FILES
                    else (f"≤ {most}×", max(new.ratio, old.ratio) <= most)
                )
                report(entry.name, f"new {new}; after two years {old}", *judged)
            late = max(everyday.ring_delay(home, entry) for entry in everyday.PAGES)
        target = f"≤ {LONGEST_WAIT} s"
        report(
            "Another's ring, behind the slowest page",
            f"{late * 1e3:.0f} ms late",
            target,
            late <= LONGEST_WAIT,
        )
        first, second = everyday.first_messages(Ours(self._url("SQLite"), self.folder))
        report("The first message after a start", f"{first:.2f} s, the second {second:.2f} s", "", None)

    def importing(self) -> None:
        count = self.many // 10
        seconds, late = measures.beside_import(Ours(self._url("SQLite"), self.folder), count, self.set_up)
        figures = (
            f"{seconds:.0f} s; rings meanwhile {late.median:.0f} ms late at the median, p99 {late.p99:.0f} ms"
        )
        report(f"Importing {count:,} beside the daemon", figures, "p99 < 1 s", late.p99 < 1_000)

    def calls(self) -> None:
        for name, script in calls.SCRIPTS.items():
            count = calls.count(script)
            report(f"{name}, scripted", f"calls: {count}", f"≤ {script.target}", count <= script.target)

    def _is_chosen(self, name: str) -> bool:
        return not self.only or any(words in name for words in self.only)

    def _compare_lateness(self, measure: str, kind: str, latency: float = 0) -> measures.Lateness:
        """Returns ours. The other version's is shown but not judged, since 0.1.0 fired ahead of time."""
        designs = self.usual(kind, self.many), *self.versions(kind, self.many)
        usual, ours, *others = (measures.lateness(design, self.set_up, latency) for design in designs)
        figures = (
            f"p99 {ours.p99:.1f} ms, usual {usual.p99:.1f} ms: {ours.p99 / usual.p99:.2f}× "
            f"(medians {ours.median:.1f} and {usual.median:.1f}; "
            f"least {ours.least:.1f} and {usual.least:.1f})"
        )
        report(measure, figures, "≤ 1×, never early", ours.p99 <= usual.p99 and ours.least >= 0)
        for other in others:
            figures = f"p99 {ours.p99:.1f} ms, other {other.p99:.1f} ms: {ours.p99 / other.p99:.2f}×"
            report("The same, beside the other version", figures, "", None)
        return ours

    def _compare_rates(self, measure: str, kind: str, widths: Sequence[int], latency: float = 0) -> None:
        """A round for each number of sends at once. The references get their best, and reminderd its mean."""
        rounds = []
        for width in widths:
            designs = replace(self.usual(kind, FEW), at_once=width), *self.versions(kind, FEW)
            rates = [measures.burst(design, self.at_once, self.set_up, latency) for design in designs]
            rounds.append([measures.ceiling(width, self.at_once, latency), *rates])
        ceilings, usuals, *versions = zip(*rounds, strict=True)
        ceiling, usual = max(ceilings), max(usuals)
        ours, *_ = rates = [statistics.mean(version) for version in versions]
        figures = f"{ours:.0f}/s, {ours / ceiling:.0%} of the ceiling's {ceiling:.0f}/s; usual {usual:.0f}/s"
        report(measure, figures, "≥ 80%, ≥ usual", ours >= max(0.8 * ceiling, usual))
        report_beside("The same", "/s", rates, is_rate=True)

    def _import_and_export(self, program: str, count: int) -> dict[str, Cost]:
        version = Ours(self._url("SQLite"), self.folder, program)
        imported = version.load(pending(count))
        return {"Import": imported, "Export": version.command("export", self.folder / f"{uuid4()}.jsonl")}

    def _empty_designs(self) -> list[Ours | Usual]:
        """Ours, the usual design, and any other version."""
        ours, *others = (Ours(self._url("SQLite"), self.folder, program) for program in self.programs)
        return [ours, Usual(self._url("SQLite")), *others]

    def _url(self, kind: str) -> str:
        if kind == "SQLite":
            return f"sqlite:///{self.folder}/{uuid4()}.db"
        return postgres.fresh_database(self.server())

    def _version(self, program: str, kind: str, count: int) -> Ours:
        version = Ours(self._url(kind), self.folder, program)
        version.load(pending(min(count, FEW)))
        databases.multiply(version.url, count // FEW)
        databases.settle(version.url)
        return version

    def _usual(self, kind: str, count: int) -> Usual:
        (usual := Usual(self._url(kind))).load(pending(count))
        databases.settle(usual.url)
        return usual


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        Bench.transfer,
        Bench.start,
        Bench.listing,
        Bench.rest,
        Bench.morning,
        Bench.years,
        Bench.lateness,
        Bench.burst,
        Bench.slow,
        Bench.claude,
        Bench.fairness,
        Bench.everyday,
        Bench.importing,
        Bench.calls,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--pending", type=int, default=1_000_000)
    parser.add_argument("--people", type=int, default=500, help="for morning")
    parser.add_argument("--database", choices=DATABASES, help="for lateness and burst. Default: each in turn")
    parser.add_argument("--at-once", type=int, default=5_000, help="the size of a burst")
    parser.add_argument(
        "--beside", type=Path, metavar="PROGRAM", help="another version's reminderd, to measure in turn"
    )
    parser.add_argument(
        "--set-up", type=float, default=14, metavar="SECONDS", help="the time to start before anything is due"
    )
    parser.add_argument(
        "--only",
        action="append",
        metavar="WORDS",
        help="for fairness and everyday: the inputs with these words",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="reminderd-bench-") as folder, ExitStack() as resources:
        bench = Bench(Path(folder), options, resources)
        for part in options.parts or PARTS:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
