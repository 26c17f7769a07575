"""A medicine that is given as data, by Claude or a form. Then nothing is read from the reminder's text."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from reminderd.core import doses, limits
from reminderd.core.checks import checked_text
from reminderd.medicines import dependants, names
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.when import amounts, quantities
from reminderd.when.dosage import Dosage, milligrams_of
from reminderd.when.plan import AMOUNT_LENGTH
from reminderd.when.quantities import Quantity

CONCENTRATION = re.compile(r"(?P<weight>.+?) ?/ ?(?P<volume>[\d.,]*) ?ml", re.IGNORECASE)


@dataclass(frozen=True)
class GivenMedicine:
    """Which medicine a reminder is, what one dose takes, and any limits. Only the name is needed."""

    name: str
    strength: str | None = None  # Of one tablet: "500 mg". For a liquid also "250 mg/5 ml".
    quantity: float | None = None  # What one dose takes, in `unit`.
    unit: str | None = None  # Such as "tablet", "puff" or "ml". A quantity with no unit counts tablets.
    gap: timedelta | None = None  # Left out, a limit stays as it is.
    most: str | None = None  # For any 24 hours: "4" doses, "8 tablets" or "1200 mg".
    dependant: str | None = None  # Whom it is for. "" is the user, and left out it is read from the text.

    @classmethod
    def of(cls, reminder: Reminder, amount: str | None = None) -> Self | None:
        """Returns the fields that would set a reminder's medicine again, perhaps with another amount."""
        if not reminder.medicine:
            return None
        dose, name = doses.dosage_of(reminder, amount), reminder.medicine.name
        return cls(name, dose.strength, dose.quantity, dose.unit, dependant=reminder.dependant)

    @property
    def has_limits(self) -> bool:
        return self.gap is not None or self.most is not None

    def checked_name(self, dependant: str = "") -> str:
        """Returns the name as it is stored, which leaves out that of the dependant whom it is for."""
        name = " ".join((dependants.without(self.name, dependant) or self.name).casefold().split())
        if not 0 < len(name) <= names.NAME_LENGTH:
            raise Refusal("A medicine's name can have from 1 to {n} characters.", n=names.NAME_LENGTH)
        return names.name_in(name) if amounts.AMOUNT.search(name) else checked_text(name)

    def checked_dosage(self) -> Dosage:
        quantity, unit = self.quantity, quantities.unit_for(1, (self.unit or "").strip().casefold())
        if quantity is not None and not 0 < quantity <= limits.LARGEST_STOCK:
            raise Refusal("A dose must be more than 0, and at most {n}.", n=limits.LARGEST_STOCK)
        if len(unit) > AMOUNT_LENGTH or re.search(r"\d", unit):
            raise Refusal("Give a unit as one word, like tablet or ml.")
        if Quantity(1, unit).milligrams:  # "40 mg" is the weight of the dose, and counts nothing.
            whole = str(Quantity(quantity, unit)) if quantity else None
            each = self._read_strength().strength
            if each and whole and milligrams_of(each) != milligrams_of(whole):
                return Dosage(None, "tablet", each).with_amount(whole)
            return Dosage(strength=whole or each)
        dose = Dosage(quantity, unit or ("tablet" if quantity else None))
        if liquid := CONCENTRATION.fullmatch((self.strength or "").strip()):
            weight, volume = milligrams_of(liquid["weight"]), quantities.number_of(liquid["volume"]) or 1
            if weight and quantity and quantities.is_volume(unit):
                return dose._replace(strength=str(Quantity(weight * quantity / volume, "mg")))
            return dose
        read = self._read_strength()
        return read if read.is_drawn and not quantity else dose._replace(strength=read.strength)

    def _read_strength(self) -> Dosage:
        """A strength that is no weight, such as "0.5%", counts towards nothing, and stays in the text."""
        if self.strength and not re.search(r"\d.*[^\d\s.,]", self.strength):
            raise Refusal("Give a strength with its unit, like 500 mg.")
        return Dosage.read(self.strength or "")
