"""Reads clauses as stages that follow one another: a taper, a rising dose or a cycle."""

import re
from collections.abc import Sequence
from decimal import Decimal

from reminderd.when import amounts
from reminderd.when.grammar import stage_words
from reminderd.when.grammar.clauses import LENGTHS, SLOPES, Clause, PlanText, Token
from reminderd.when.grammar.parts import ENDS, BadPlan, Duration, Outline, Parts, StageParts, merge
from reminderd.when.grammar.stage_words import count_in
from reminderd.when.plan import MOST_STAGES
from reminderd.when.quantities import number_of, unit_for

_SIMPLE = re.compile(
    rf"(?P<number>{amounts.NUMBER}|an?(?: whole)?)(?P<space> ?)(?P<unit>{amounts.UNIT})?", re.IGNORECASE
)


def outline_of(text: PlanText, clauses: list[Clause], timings: list[Parts]) -> Outline:
    """The plan that the clauses describe. `timings` holds what the phrases of each one say."""
    everything = Clause.joined(clauses)
    stages = _stages(text, clauses, timings, stops=bool(everything.of("stop")))
    if period := everything.first("period"):
        stages.append(_rest_of_period(stages, period))
    rounds, today = (_only_count(everything, kind) for kind in ("rounds", "today"))
    # A break at the end would mean nothing, unless the plan then starts again.
    cycles = bool(everything.of("again", "rounds")) or (stages[-1].is_break and not everything.of("stop"))
    if not all(stage.parts.filled() & ENDS for stage in (stages if cycles else stages[:-1])):
        raise BadPlan("Each stage needs a length, such as “for 3 days”. Only the last may go without.")
    if everything.of("stop") and not rounds and (cycles or not stages[-1].parts.filled() & ENDS):
        raise BadPlan("Say how long it goes on before it stops.")
    return Outline(tuple(stages), cycles=cycles, rounds=rounds, day=today)


def amount_of(text: PlanText, clause: Clause) -> str | None:
    """A clause's amount, as it was typed."""
    if (token := clause.first("amount")) is None:
        return None
    amount = token.groups.get("amount") or token.text
    start = token.start + token.text.index(amount)
    return text.typed(start, start + len(amount))


def _only_count(clause: Clause, kind: str) -> int | None:
    counts = {count_in(token.groups["n"] or "") for token in clause.of(kind)}
    if len(counts) > 1 or 0 in counts:
        raise BadPlan("I cannot use “{words}”.", words=clause.of(kind)[-1].text)
    return next(iter(counts), None)


def _stages(text: PlanText, clauses: list[Clause], timings: list[Parts], *, stops: bool) -> list[StageParts]:
    stages: list[StageParts] = []
    typed = with_units([amount_of(text, clause) for clause in clauses])
    shared = next((t for clause in clauses for t in clause.of("length") if t.groups["each"]), None)
    change, unit = "", "days"
    for n, (clause, amount, timing) in enumerate(zip(clauses, typed, timings, strict=True)):
        last_dose = next((stage.amount for stage in reversed(stages) if not stage.is_break), None)
        for after in clause.of("after"):
            if not n and not clause.of(*LENGTHS):  # "25mg daily, after 2 weeks increase to 50mg"
                timing = merge(timing, _length(after.groups["length"] or ""))
            elif n and not stages[-1].parts.filled() & ENDS:
                stages[-1] = _lasting(stages[-1], _length(after.groups["length"] or ""))
            else:
                raise BadPlan(
                    "I cannot tell what “{words}” counts from. Give each stage a length.", words=after.text
                )
        if token := clause.first(*SLOPES):
            if not (last_dose and (change := token.groups["change"] or change)) or clause.of(*LENGTHS):
                raise BadPlan(
                    "For “{words}”, give the first amount and the last, and no other length.",
                    words=token.text,
                )
            if timing.filled():
                raise BadPlan("Give the times before the amounts that change.")
            _add_slope(text, stages, clause, token, change, ends=stops or n < len(clauses) - 1)
            continue
        if token := clause.first(*LENGTHS) or shared:
            unit = (re.findall(stage_words.UNIT, token.text) or [unit])[-1]
            timing = merge(timing, _length_of(token, stages, unit))
        is_break = bool(clause.of("break", "off"))
        stages.append(StageParts(None if is_break else amount or last_dose, timing, is_break))
    return stages


def _add_slope(
    text: PlanText, stages: list[StageParts], clause: Clause, token: Token, change: str, *, ends: bool
) -> None:
    """Adds a stage for each step. The last amount goes on, unless the plan `ends` it or it is nothing."""

    def typed(group: str) -> str | None:
        said = token.groups[group] or ""
        dose = re.search(rf"(?<![\w.])(?!a max){stage_words.DOSE}$", said)
        start = token.start + token.text.rindex(said)
        return text.typed(start + dose.start(), start + dose.end()) if dose else None

    interval = _length((token.groups["interval"] or "").replace("other", "2").replace("daily", "day"))
    if not stages[-1].parts.filled() & ENDS:
        stages[-1] = _lasting(stages[-1], interval)
    elif not clause.of("then") and stages[-1].parts.span != interval.span and len(stages) == 1:
        raise BadPlan("I cannot tell whether that length is of the first amount or of the whole plan.")
    rising = bool(re.match(rf"(?:\w+ly )?(?:more|{stage_words.RAISE})\b", change))
    steps, runs_out = slope(stages[-1].amount or "", typed("by") or "", typed("target"), rising=rising)
    stages += [StageParts(amount, interval) for amount in steps]
    if not (ends or runs_out):
        stages[-1] = stages[-1]._replace(parts=Parts())


def _lasting(stage: StageParts, length: Parts) -> StageParts:
    return stage._replace(parts=merge(stage.parts, length))


def _length_of(token: Token, before: list[StageParts], unit: str) -> Parts:
    """A stage's length. A bare number has the `unit` of the length before it."""
    if token.kind not in ("days", "nth"):
        said = token.groups["length"] or token.groups.get("later") or ""
        return _length(said if re.search(rf"{stage_words.UNIT}|dose|times", said) else f"{said} {unit}")
    first = count_in(token.groups["n"] or "") or 0
    last = count_in(token.groups.get("last") or "") or first
    one = _length(token.groups["unit"] or "").span or Duration()
    if last < first or _total(before) != Duration(one.months * (first - 1), one.days * (first - 1)):
        raise BadPlan("“{words}” does not follow on from the stage before it.", words=token.text)
    if token.groups.get("open") or (token.text.startswith("from") and last == first):
        return Parts()
    return _length(f"{last - first + 1} {token.groups['unit']}")


def _length(said: str) -> Parts:
    count = count_in(said)
    count = 1 if count is None else count
    if re.search("dose|times", said):
        return Parts(count=count)
    if re.search(r"m(?:on)?th", said):
        return Parts(span=Duration(months=count))
    size = 14 if "fortnight" in said else 7 if re.search(r"week|(?<![a-z])w(?:ks?)?\b", said) else 1
    return Parts(span=Duration(days=count * size))


def _total(stages: list[StageParts]) -> Duration | None:
    spans = [stage.parts.span for stage in stages if stage.parts.span]
    total = Duration(sum(span.months for span in spans), sum(span.days for span in spans))
    return total if len(spans) == len(stages) else None


def _rest_of_period(stages: list[StageParts], token: Token) -> StageParts:
    """The break that "3 weeks out of 4" and "days 1-21 of a 28-day cycle" imply."""
    said, used = token.groups["length"] or "", _total(stages)
    period = _length(said).span or Duration()
    if used and not re.search(stage_words.UNIT, said) and period.days < used.days:
        period = Duration(days=7 * period.days)
    if not used or used.months or period.days <= used.days:
        raise BadPlan("Give the cycle in days or weeks on and off, such as “21 days on, 7 days off”.")
    return StageParts(None, Parts(span=Duration(days=period.days - used.days)), is_break=True)


def with_units(typed: Sequence[str | None]) -> list[str | None]:
    """Gives each bare number the unit of the amount before it, or else of the first that has one."""
    parsed = [_SIMPLE.fullmatch(amount or "") for amount in typed]
    model = next((found for found in parsed if found and found["unit"]), None)
    filled = []
    for amount, found in zip(typed, parsed, strict=True):
        if found and found["unit"]:
            model = found
        elif found and model:
            if not amounts.is_counted(model[0]) and re.search("half|quarter", found[0], re.IGNORECASE):
                raise BadPlan("I cannot tell how much “{words}” is. Give it with its unit.", words=amount)
            amount = _written(found["number"], model)
        filled.append(amount)
    return filled


def slope(start: str, by: str, target: str | None, *, rising: bool) -> tuple[list[str], bool]:
    """The amounts after `start`, up to the target, and whether they come down to nothing."""
    found = [_SIMPLE.fullmatch(amount) for amount in (start, by, target or "0")]
    given = [match for match in found if match]
    units = [match for match in given if match["unit"]]
    unit_names = {unit_for(1, match["unit"].lower()).removesuffix("s") for match in units}
    if len(given) < len(found) or len(unit_names) > 1:
        raise BadPlan("Give the first amount, the step and the last amount in the same unit.")
    level, step, end = (_value(match["number"]) for match in given)
    if rising and not target:
        raise BadPlan("Say which amount it rises to.")
    if not step or (end <= level if rising else end >= level):
        fields = {"step": by, "first": start, "last": target or 0}
        if rising:
            raise BadPlan("Going up by {step} from {first} does not lead to {last}.", "", **fields)
        raise BadPlan("Going down by {step} from {first} does not lead to {last}.", "", **fields)
    if abs(end - level) / step > MOST_STAGES:
        raise BadPlan("A plan can have up to {n} stages.", n=MOST_STAGES)
    steps = []
    while level != end:
        level = min(level + step, end) if rising else max(level - step, end)
        number = f"{level.normalize():f}"
        steps.append(_written(number, units[0]) if units else number)
    return (steps, False) if end else (steps[:-1], True)


def _value(number: str) -> Decimal:
    if re.search(r"[-–/]", re.sub(r"\b(?:1/2|1/4|3/4)\b", "", number)):  # A range, or a third.
        raise BadPlan("I cannot count from “{words}”. Give one number.", words=number)
    value = number_of(number)
    return Decimal(1 if value is None else str(value))  # "A tablet" has no number.


def _written(number: str, model: re.Match[str]) -> str:
    """Writes a number with the unit of another amount: "1 tablet" after "2 tablets"."""
    unit = unit_for(number_of(number) or 1, model["unit"])
    if number.lower() == "half":
        number += " a"
    return f"{number}{' ' if number[-1].isalpha() else model['space']}{unit}"
