"""Works out the amounts of stages: a unit that is given only once, and the steps of "down by 5 mg"."""

import re
from collections.abc import Sequence
from decimal import Decimal

from reminderd.when import amounts
from reminderd.when.grammar.parts import BadPlan
from reminderd.when.plan import MOST_STAGES
from reminderd.when.quantities import number_of, unit_for

_SIMPLE = re.compile(
    rf"(?P<number>{amounts.NUMBER}|an?(?: whole)?)(?P<space> ?)(?P<unit>{amounts.UNIT})?", re.IGNORECASE
)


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
