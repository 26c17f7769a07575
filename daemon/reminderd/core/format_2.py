"""Brings across a stock from format 2, which kept no medicines and read each dose from its reminder's text.

The migration and the import of an old export both use this, so that what was left reads the same afterwards.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reminderd.store.shapes import Json, LedgerEntry
from reminderd.when import amounts, quantities
from reminderd.when.dosage import Dosage, Pack, uses


class OldDose(NamedTuple):
    """A dose that was taken since a stock's count."""

    text: str
    amount: str | None
    taken_amount: str | None
    drew_on_it: bool


def has_name(text: str, stock_name: str) -> bool:
    """Returns whether a repeat drew on a stock by its name."""
    bare = re.sub(r"(?i)\b(?:take|my|your|her|his|their|the|of)\b|[,;()]", " ", amounts.AMOUNT.sub(" ", text))
    words = re.sub(rf"(?i)\b{amounts.FORM}\b", " ", bare).split() or bare.split() or text.split()
    return " ".join(words).casefold() == stock_name.casefold()


def pack_of(ledger: Sequence[Json]) -> Pack:
    """Reads the unit of the count, which was "ml", "units" or the strength of a tablet."""
    unit = ledger[0].get("unit", "")
    if quantities.DRAWN.fullmatch(unit):
        return Pack(quantities.unit_for(1, unit.casefold()))
    return Pack(strength=Dosage.read(unit).strength)


def new_ledger(
    ledger: Sequence[Json], taken: Iterable[OldDose], packs: Sequence[Pack], place: int
) -> list[LedgerEntry]:
    """Returns the ledger, with a correction for whatever its doses now count differently."""
    difference = 0.0
    for dose in taken:
        used = uses(Dosage.read(dose.text).with_amount(dose.amount).as_taken(dose.taken_amount), packs)
        difference += used[place] if used else 0
        difference -= _tablets(dose, ledger[0].get("unit", "")) if dose.drew_on_it else 0
    entries = [LedgerEntry(at=entry["at"], quantity=entry["quantity"]) for entry in ledger]
    for entry, old in zip(entries, ledger, strict=True):
        if old.get("is_correction"):
            entry["is_correction"] = True
    correction = LedgerEntry(at=entries[0]["at"], quantity=round(difference, 6), is_correction=True)
    return [*entries, correction] if correction["quantity"] else entries


def _tablets(dose: OldDose, unit: str) -> float:
    """Returns what format 2 took off a stock for a dose: the number in its words, or else one."""
    tablet = Dosage.read(
        unit if quantities.quantities_in(unit) else amounts.strength_in(dose.text)
    ).milligrams
    is_drawn = quantities.DRAWN.fullmatch(unit)

    def number_in(words: str) -> float | None:
        found = quantities.quantities_in(words)
        counts = [
            q.number for q in found if (quantities.DRAWN.fullmatch(q.unit) if is_drawn else q.is_counted)
        ]
        weights = [q.milligrams / tablet for q in found if q.milligrams and tablet]
        return next(iter(counts or weights[-1:]), None)

    words, taken = amounts.with_amount(dose.text, dose.amount), dose.taken_amount or ""
    if said := quantities.number_of(taken) or number_in(taken):
        return said
    actual, planned = (Dosage(strength=Dosage.read(each).strength).milligrams for each in (taken, words))
    return (number_in(words) or 1) * (actual / planned if actual and planned else 1)
