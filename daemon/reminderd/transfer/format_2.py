"""Brings across what format 2 stored otherwise: its plans, and stocks that read each dose from a text.

The migrations and the import of an old export both use this, so that all reads the same afterwards.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reminderd.medicines.cabinet import read_dosage
from reminderd.medicines.ceilings import strictest
from reminderd.medicines.dependants import is_name_of, named_in, surely, without
from reminderd.medicines.names import medicine_in, name_in
from reminderd.store.shapes import Json, LedgerEntry, StoredOverride
from reminderd.store.tables import Occurrence, Reminder
from reminderd.store.versions import version_of
from reminderd.when import amounts, quantities
from reminderd.when.amounts import amount_in, with_amount
from reminderd.when.dosage import Dosage, Pack, uses
from reminderd.when.instants import wall_time

# A released migration cannot be edited, so it imports only from here. These names must stay.
__all__ = [
    "Dosage",
    "amount_in",
    "dependant_in",
    "medicine_in",
    "name_in",
    "read_dosage",
    "strictest",
    "version_of",
    "with_amount",
    "without",
]


class OldDose(NamedTuple):
    """A dose that was taken since a stock's count."""

    text: str
    amount: str | None
    taken_amount: str | None
    drew_on_it: bool


def dependant_in(text: str, accounts: Sequence[str]) -> str:
    """Returns whom a text is surely for, unless that is one of some people who have an account."""
    return surely([one for one in named_in(text) if not any(is_name_of(one.name, own) for own in accounts)])


def overrides_of(amounts: Sequence[Json], skips: Sequence[Json]) -> list[StoredOverride]:
    """Reads changes of amount and skipped stretches, which an export still has in this form."""
    given = [StoredOverride(start=each["start"], amount=each["amount"]) for each in amounts]
    return sorted(given, key=lambda each: each["start"]) + [
        StoredOverride(start=each["start"], end=each["end"], silence="pause" if each["is_pause"] else "skip")
        for each in skips
    ]


def pause_of(paused_by: str | None, until: datetime | None, zone: str) -> list[StoredOverride]:
    """Reads the user's own pause. One with an end outlasted a revocation."""
    if until:
        return [
            StoredOverride(
                end=wall_time(until, ZoneInfo(zone)).isoformat(timespec="seconds"), silence="pause"
            )
        ]
    return [StoredOverride(silence="pause")] if paused_by == "user" else []


def number_doses(reminder: Reminder, rows: Sequence[Occurrence]) -> None:
    """Works out how far a plan has got, and gives its rows ahead their serials.

    Format 2 knew those rows by their times, which it kept among the dates that the plan omits.
    """
    version, through = version_of(reminder), reminder.fired_through
    omitted = {at for at in version.plan.skipped if at > through}
    ahead = [row for row in rows if row.due_at in omitted]
    for row in ahead:
        row.serial = version.serial_at(row.due_at)
    reminder.come, reminder.ahead = version.serial_at(through), sorted({row.serial or 0 for row in ahead})
    reminder.omitted = sorted(at.isoformat() for at in omitted - {row.due_at for row in ahead})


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

    words, taken = with_amount(dose.text, dose.amount), dose.taken_amount or ""
    if said := quantities.number_of(taken) or number_in(taken):
        return said
    actual, planned = (Dosage(strength=Dosage.read(each).strength).milligrams for each in (taken, words))
    return (number_in(words) or 1) * (actual / planned if actual and planned else 1)
