"""One dose in numbers, and how much of each pack of a medicine it uses."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reminderd.when import amounts, quantities
from reminderd.when.quantities import Quantity

# A number of tablets that has no unit, as in "6 x 2.5mg", "500mg x2" and "two paracetamol".
BARE_COUNT = re.compile(
    r"\b(\d{1,2}) ?[x×] ?(?=[\d.]+ ?m)|(?<=g) ?[x×] ?(\d{1,2})$|"
    rf"(?:^|: )(?:(?:{'|'.join(amounts.VERBS)}) )?({amounts.NUMBER}) (?!inch|cm|mg/|mcg/|"
    r"min|hour|day|week|month|[ap]m\b|o'clock)(?=[^\W\d])",
    re.IGNORECASE,
)
SWALLOWED = re.compile(r"(?:tablet|tab|pill|capsule|caplet|cap|sachet|drop|)s?", re.IGNORECASE)
# The weight of the whole dose, as in "3 tablets (6mg)".
IN_ALL = re.compile(rf"{amounts.FORM} \([\d.]+ ?m(?:c?g)(?: total)?\)", re.IGNORECASE)
WASHED_DOWN = re.compile(
    r"\b(?:with|in) (?:\d+ ?mls? (?:of )?(?:water|milk|juice|saline)|(?:d5w|ns|saline) \d+ ?ml)",
    re.IGNORECASE,
)


class Dosage(NamedTuple):
    """A dose such as "2 tablets of 5 mg". Any part may be unknown.

    The strength is that of each tablet if the unit counts things, and otherwise that of the whole dose.
    """

    quantity: float | None = None
    unit: str | None = None  # Singular, such as "tablet" or "ml". Empty for a bare number.
    strength: str | None = None  # A weight, such as "500 mg".

    @classmethod
    def read(cls, words: str) -> "Dosage":
        """Reads the amounts in some words. In "5mg tablets, 40mg" the first weight is each tablet's."""
        words = WASHED_DOWN.sub("", words)
        if not (amounts.amounts_in(words) or BARE_COUNT.search(words)):
            return cls()
        found = quantities.quantities_in(words)
        weights = [str(given) for given in found if given.milligrams]
        strength = weights[0] if weights else None
        # In "20,000 units 1 capsule", the units are its strength.
        counts = sorted(
            (it for it in found if not it.milligrams), key=lambda it: not SWALLOWED.fullmatch(it.unit)
        )
        if count := next(iter(counts), None):
            if (
                (whole := IN_ALL.search(words))
                and len(weights) == 1
                and not quantities.DRAWN.fullmatch(count.unit)
            ):
                total = quantities.quantities_in(whole[0])[-1]
                strength = str(total._replace(number=total.number / count.number))
            unit = count.unit or next(iter(re.findall(rf"(?i)\b{amounts.FORM}\b", words)), "tablet")
            return cls(count.number, quantities.unit_for(1, unit.casefold()), strength)
        if bare := BARE_COUNT.search(amounts.AMOUNT.sub(lambda amount: amount[0].replace(" ", ""), words)):
            return cls(quantities.number_of(next(filter(None, bare.groups()))), "tablet", strength)
        if not (
            each := cls.read(amounts.strength_in(words)).strength if amounts.strength_in(words) else None
        ):
            return cls(strength=strength)
        tablets = cls(None, amounts.form_with_strength(words), each)
        others = [w for w in weights if w != each]
        return tablets.with_amount(others[-1]) if others else tablets

    @property
    def is_drawn(self) -> bool:
        """Whether it is measured out of a bottle or a pen."""
        return bool(self.unit and quantities.DRAWN.fullmatch(self.unit))

    @property
    def milligrams(self) -> float | None:
        weight = milligrams_of(self.strength)
        return weight and weight * (1 if self.is_drawn else self.quantity or 1)

    def with_amount(self, amount: str | None) -> "Dosage":
        """Returns the dose that a stage or a change of amount, such as "40mg" or "2 tablets", makes of it."""
        given = Dosage.read(amount or "")
        if given.quantity is None and (number := quantities.number_of(amount or "")):
            return self._resized(number)._replace(unit=self.unit or "")
        if given.quantity and given.unit == self.unit and not given.strength:
            return self._resized(given.quantity)
        if given.quantity:
            return given._replace(strength=given.strength or self.strength)
        if self.unit and self.quantity is None and given.milligrams and self.milligrams:
            return self._replace(quantity=round(given.milligrams / self.milligrams, 6))
        if given.milligrams and self.milligrams and self.quantity and not self.is_drawn:
            return given  # The weight is that of the whole dose, however many tablets it was.
        return self._replace(strength=given.strength or self.strength)

    def as_taken(self, amount: str | None) -> "Dosage":
        """Returns the dose as it was taken. Another weight, or "half", is a share of the planned one."""
        given, number = Dosage.read(amount or ""), quantities.number_of(amount or "")
        if given.is_drawn and given.unit != self.unit:
            return given  # How much of the drug is in that, nobody has said.
        if given.quantity is None and given.milligrams and self.milligrams:
            number = given.milligrams / self.milligrams
        elif not (number and number < 1):
            return self.with_amount(amount)
        return self._resized(round(number * (self.quantity or 1), 6))

    def _resized(self, quantity: float) -> "Dosage":
        if self.is_drawn and self.quantity and self.milligrams:
            weight = str(Quantity(self.milligrams * quantity / self.quantity, "mg"))
            return self._replace(quantity=quantity, strength=weight)
        return self._replace(quantity=quantity)


class Pack(NamedTuple):
    """What a stock or a limit is counted in."""

    unit: str = ""  # "ml" or "unit", or empty for tablets and the like.
    strength: str | None = None  # Of one tablet or millilitre.
    is_strength_assumed: bool = False  # The user gave a bare count, and a dose of this weight uses one.
    per_dose: float | None = None  # What the user says that a dose uses, where the units do not meet.


def milligrams_of(weight: str | None) -> float | None:
    return next((given.milligrams for given in quantities.quantities_in(weight or "")), None)


def size_in(dose: Dosage, unit: str, usual: Dosage) -> float | None:
    """Returns a dose's size in a limit's unit, or None if that cannot be known.

    An empty unit counts doses. Tablets are those of the `usual` dose.
    """
    if not unit:
        return 1
    if weight := Quantity(1, unit).milligrams:
        return dose.milligrams and dose.milligrams / weight
    if quantities.DRAWN.fullmatch(unit):
        return dose.quantity if dose.is_drawn else None
    if dose.unit is None and dose.milligrams and (tablet := milligrams_of(usual.strength)):
        return max(dose.quantity or 1, dose.milligrams / tablet)
    return None if dose.is_drawn else dose.quantity or 1


def uses(dose: Dosage, packs: Sequence[Pack]) -> list[float] | None:
    """Returns how much of each pack a dose uses, or None if their units do not meet.

    The dose's own number comes first, then its weight, and then what a dose is said or assumed to use.
    """
    return _by_number(dose, packs) or _by_weight(dose, packs) or _by_the_dose(dose, packs)


def _by_number(dose: Dosage, packs: Sequence[Pack]) -> list[float] | None:
    """For "2 tablets" or "5 ml". Tablets of a stated strength come only from a pack that may hold those."""
    if dose.unit is None or not (alike := [pack for pack in packs if _is_same_kind(dose, pack)]):
        return None
    if dose.unit and dose.strength and not dose.is_drawn:
        same = [pack for pack in alike if milligrams_of(pack.strength) == milligrams_of(dose.strength)]
        alike = same or [pack for pack in alike if pack.is_strength_assumed or not pack.strength]
    return _all_from(alike, packs, dose.quantity or 1)


def _by_the_dose(dose: Dosage, packs: Sequence[Pack]) -> list[float] | None:
    share = dose.quantity if dose.unit is None and dose.quantity else 1
    if told := [pack for pack in packs if pack.per_dose]:
        return _all_from(told, packs, share * (told[0].per_dose or 0))
    # International units are the strength of a capsule more often than something to measure out.
    counted = [pack for pack in packs if not pack.unit]
    return _all_from(counted, packs, share) if counted and dose.unit in (None, "iu") else None


def _all_from(fitting: Sequence[Pack], packs: Sequence[Pack], quantity: float) -> list[float]:
    """Takes a quantity from the first pack that fits, if any does."""
    first = packs.index(fitting[0]) if fitting else None
    return [quantity if place == first else 0 for place in range(len(packs))]


def _is_same_kind(dose: Dosage, pack: Pack) -> bool:
    if not (dose.is_drawn and pack.unit):
        return not (dose.is_drawn or pack.unit)
    return quantities.is_volume(dose.unit or "") == quantities.is_volume(pack.unit)


def _by_weight(dose: Dosage, packs: Sequence[Pack]) -> list[float] | None:
    """Makes up a weight from the strongest tablets first. The weakest supplies what is left."""
    strengths = {n: weight for n, pack in enumerate(packs) if (weight := milligrams_of(pack.strength))}
    if not (strengths and (left := dose.milligrams)):
        return None
    used = [0.0] * len(packs)
    *stronger, weakest = sorted(strengths, key=strengths.__getitem__, reverse=True)
    for n in stronger:
        used[n] = round(left / strengths[n], 6) // 1
        left -= used[n] * strengths[n]
    used[weakest] = round(left / strengths[weakest], 6)
    if packs[weakest].is_strength_assumed and not stronger:  # The tablets may have changed with the dose.
        used[weakest] = max(used[weakest], dose.quantity or 1)
    return used
