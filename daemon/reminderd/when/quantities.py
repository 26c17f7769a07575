"""Arithmetic on amounts: how many tablets a dose uses, and what half of it is."""

import re
from typing import NamedTuple

from reminderd.when import amounts
from reminderd.when.amounts import NUMBER_WORDS

FRACTIONS = {"half|½": 0.5, "quarter|¼": 0.25, "¾": 0.75}
FINEST_FRACTION = 8
NUMBER = re.compile(amounts.NUMBER, re.IGNORECASE)
# A measure that is drawn from a bottle or a pen. A weight is the strength of a tablet.
DRAWN = re.compile(amounts.DRAWN, re.IGNORECASE)
MILLIGRAMS = {amounts.MILLIGRAM: 1.0, amounts.MICROGRAM: 0.001, amounts.GRAM: 1000.0}


class Quantity(NamedTuple):
    number: float
    unit: str = ""

    def __str__(self) -> str:
        if not self.unit:
            return {0.25: "¼", 0.5: "½", 0.75: "¾"}.get(self.number) or plain(self.number)
        return f"{plain(self.number)} {unit_for(self.number, self.unit)}"

    @property
    def is_counted(self) -> bool:
        return not re.fullmatch(amounts.ANY_MEASURE, self.unit, re.IGNORECASE)

    @property
    def milligrams(self) -> float | None:
        sizes = (size for name, size in MILLIGRAMS.items() if re.fullmatch(name, self.unit, re.IGNORECASE))
        return next((self.number * size for size in sizes), None)


def plain(number: float) -> str:
    return f"{number:.3f}".rstrip("0").rstrip(".")


def unit_for(number: float, unit: str) -> str:
    """Gives the unit as it is written after a number: 1 tablet and 2 patches, but 2 mg."""
    if not re.fullmatch(f"{amounts.FORM}|units?", unit, re.IGNORECASE):
        return unit
    one = re.sub("(?<=ch)es$|s$", "", re.sub("ies$", "y", unit))
    many = f"{one}es" if one.endswith("ch") else re.sub("ys$", "ies", f"{one}s")
    return many if number > 1 else one


def number_of(words: str) -> float | None:
    """Reads "2", "1.5", "one and a half" or "half a".

    A range, such as "1-2", and two ingredients' strengths, such as "30/500", count as the larger number.
    """
    words = words.casefold().strip()
    if not NUMBER.fullmatch(words):
        return None
    words = words.replace(" 000", "000")
    if decimal := re.fullmatch(r"(\d*)[.,](\d+)", words):
        is_thousands = "," in words and len(decimal[2]) == 3 and int(decimal[1]) > 0
        return float(("" if is_thousands else ".").join(decimal.groups()))
    part = next((value for name, value in FRACTIONS.items() if re.search(name, words)), 0.0)
    if ratio := re.search(r"(\d+)/(\d+)", words):
        above, below = int(ratio[1]), int(ratio[2])
        if not above < below <= FINEST_FRACTION:
            return float(max(above, below))
        part, words = above / below, words[: ratio.start()]
    wholes = re.findall(rf"\d+|\b(?:{'|'.join(NUMBER_WORDS)})\b", words)[-1:]
    return part + sum(
        NUMBER_WORDS.index(whole) + 1 if whole in NUMBER_WORDS else int(whole) for whole in wholes
    )


def quantities_in(text: str) -> list[Quantity]:
    found = ((number_of(match["number"]), match["unit"]) for match in amounts.AMOUNT.finditer(text))
    return [Quantity(number, unit) for number, unit in found if number]


def amount_taken(said: str, planned: str | None) -> str | None:
    """Turns "half" or "2" into an amount like the planned one. None if the words are no amount."""
    times, each = (found[1], found[2]) if (found := re.fullmatch(r"(\d) ?[x×] ?(.+)", said)) else ("1", said)
    if amounts.AMOUNT.fullmatch(each):
        given = quantities_in(each)
        return str(given[0]._replace(number=int(times) * given[0].number)) if given else None
    if not (number := number_of(said)):
        return None
    usual = next(iter(quantities_in(planned or "")), Quantity(1))
    if number < 1:  # A share of the dose.
        return str(usual._replace(number=usual.number * number))
    return str(Quantity(number, usual.unit if usual.is_counted or DRAWN.fullmatch(usual.unit) else ""))


def is_volume(unit: str) -> bool:
    """Whether a measure that is drawn is millilitres, as against units."""
    return bool(re.fullmatch("mls?|мл|ｍｌ|ミリリットル|밀리리터", unit, re.IGNORECASE))
