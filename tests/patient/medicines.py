"""What a patient with several medicines expects of their doses, stock and limits.

A medicine is a set of names. Its reminders and its doses are those that have one of them.

When a plan rings after a change is for `model.py` to judge. These are the other choices that the rules leave:

- After new times or downtime, the bot's word is taken for which ring comes first.
- A dose that is not marked may have been taken when it was due, or when it rang if that was later.
- A medicine with no reminder left need not show its stock, but has it again with the next reminder.
- On a day with several amounts, `/meds` must give those still to come, and may give the others.
- New words that repeat the amount of the old ones need not end an amount that was given for a date.
- Change it may end a log and begin another. A dose that is open may take the new time and amount.
- A question may close once time has passed, and Undo may be refused once another dose has come.
"""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tests.patient.model import DAY, Times

ZONE = ZoneInfo("America/New_York")
LONG_AGO = datetime(2000, 1, 1, tzinfo=ZONE)


class Kind(NamedTuple):
    """What is on the packet. A chore has only words."""

    name: str
    brand: str = ""
    unit: str = ""  # Of a dose.
    amounts: tuple = (None,)
    mosts: tuple = ()  # Limits that one might have for 24 hours: a number and a unit.
    strengths: tuple = (None,)  # Each can have a stock.
    tablet_mg: int | None = None  # If each reminder says it.


CHORE = Kind("water the plants")
MIXTURE = Kind("paracetamol and caffeine", unit="tablet", amounts=(1, 2))
KINDS = (
    Kind("paracetamol", "tylenol", "mg", (1000, 500, 750), ((2000, "mg"), (3000, "mg"), (3, "dose")), (500,)),
    Kind("codeine", "galcodine", "tablet", (2, 1, 3), ((5, "tablet"), (3, "dose"), (2, "dose"))),
    Kind("ibuprofen", "advil", "tablet", (2, 1, 3), ((1000, "mg"), (800, "mg"), (4, "tablet")), (200,), 200),
    Kind("lactulose", "duphalac", "ml", (10, 5, 7.5), ((25, "ml"), (15, "ml"), (2, "dose"))),
    Kind("prednisolone", "deltacortril", "mg", (6, 12, 3), ((20, "mg"), (12, "mg"), (3, "dose")), (5, 1)),
)


def spoken(number, unit):
    return f"{number:g} {unit}" + "s" * (unit in ("tablet", "dose") and number != 1) if number else ""


def day_of(moment):
    return moment.astimezone(ZONE).date()


@dataclass
class Stock:
    counted_at: datetime
    quantity: float  # With refills.


@dataclass
class Dose:
    due: datetime
    kind: Kind
    name: str
    words: str
    amount: float | None
    taken: datetime | None = None
    share: float = 1  # Of the amount.
    is_skipped: bool = False
    is_extra: bool = False
    ring: object = None
    rings_at: datetime | None = None  # Until that is heard.

    @property
    def is_open(self):
        return not (self.taken or self.is_skipped)

    @property
    def used(self):
        return self.amount * self.share

    @property
    def latest(self):
        """When it was taken, or may have been."""
        return self.taken or (self.ring.at if self.ring else self.due)

    def mark(self, taken=None, share=None, is_skipped=False):
        """A new time for a dose that was taken keeps the amount."""
        self.share = share or (self.share if taken else 1)
        self.taken, self.is_skipped, self.rings_at = taken, is_skipped, None


@dataclass
class Reminder:
    kind: Kind
    name: str
    clocks: tuple  # With none, it is taken as needed.
    amounts: dict  # By the day from which each holds.
    through: datetime  # Each time up to here has been counted.
    id: int | None = None
    direction: str = ""
    written: float | None = None  # The amount in the words that she last gave it.
    is_cancelled: bool = False
    is_paused: bool = False  # Its times pass, and are no doses.
    doses: list[Dose] = field(default_factory=list)

    def amount_on(self, day):
        return self.amounts[max(since for since in self.amounts if since <= day)]

    def other_amounts(self, day):
        return [amount for amount in self.kind.amounts if amount != self.amount_on(day)]

    def words(self, day):
        strength, amount = spoken(self.kind.tablet_mg, "mg"), spoken(self.amount_on(day), self.kind.unit)
        return " ".join(filter(None, (self.name, strength, amount, self.direction)))

    def times(self, until):
        """Returns the times that have not been counted."""
        if self.is_cancelled or self.is_paused or not self.clocks:
            return []
        return list(takewhile(lambda due: due <= until, Times(self.clocks).after(self.through, ZONE)))

    def live(self, until):
        for due in self.times(until):
            self.add_dose(due, day_of(due)).rings_at = due
        self.through = max(self.through, until)

    def add_dose(self, due, day):
        dose = Dose(due, self.kind, self.name, self.words(day), self.amount_on(day))
        self.doses = sorted([*self.doses, dose], key=lambda each: each.due)
        return dose

    def todays_amounts(self, now, names):
        """Returns those that `/meds` must give, and those that it may."""
        today, coming = day_of(now), self.times(now + 3 * DAY)
        must = {self.amount_on(today) for due in coming if day_of(due) == today}
        had = [dose for dose in self.doses if day_of(dose.due) == today and dose.name in names]
        may = {self.amount_on(today), *(dose.amount for dose in had if self.clocks)}
        if not (must or had):  # With none today, the next will do.
            may |= {self.amount_on(day_of(due)) for due in coming[:1]}
        return must, may


@dataclass
class Medicine:
    kind: Kind
    names: list  # The bot lists it under the first, and she calls it by the last.
    stocks: dict = field(default_factory=dict)  # By strength.
    gap: object = None
    most: tuple | None = None
    settled_at: datetime = LONG_AGO  # She corrects no dose from before a merge or a new strength.

    def is_related(self, other):
        """One name holds the other."""
        pairs = [(f" {mine} ", f" {its} ") for mine in self.names for its in other.names]
        return other is not self and any(mine in its or its in mine for mine, its in pairs)

    def uses(self, amount, strength):
        """A dose by weight is made up of the tablets that were counted, the stronger first."""
        if self.kind.unit != "mg":
            return amount
        if len(self.stocks) == 1:
            return amount / strength
        stronger = max(self.stocks)
        return amount // stronger if strength == stronger else amount % stronger / strength

    def size(self, amount):
        """In the unit of the most."""
        if (unit := self.most[1]) == "dose":
            return 1
        return amount if unit == self.kind.unit else amount * self.kind.tablet_mg


@dataclass
class Model:
    medicines: list[Medicine] = field(default_factory=list)  # The chore is among them.
    reminders: list[Reminder] = field(default_factory=list)

    @property
    def running(self):
        return [reminder for reminder in self.reminders if not reminder.is_cancelled]

    @property
    def doses(self):
        return [dose for reminder in self.reminders for dose in reminder.doses]

    def named(self, name):
        return next((medicine for medicine in self.medicines if name in medicine.names), None)

    def ensure(self, kind, name):
        if not self.named(name):
            self.medicines.append(Medicine(kind, [name]))
        return self.named(name)

    def reminders_of(self, *medicines):
        return [each for each in self.running if self.named(each.name) in medicines]

    def log_of(self, medicine):
        return next((each for each in self.reminders_of(medicine) if not each.clocks), None)

    def doses_of(self, *medicines):
        return [dose for dose in self.doses if self.named(dose.name) in medicines and not dose.is_skipped]

    def related_to(self, medicine):
        return list(filter(medicine.is_related, self.medicines))

    def left(self, medicine, strength):
        stock = medicine.stocks[strength]
        since = (dose for dose in self.doses_of(medicine) if dose.taken and dose.taken > stock.counted_at)
        return stock.quantity - sum(medicine.uses(dose.used, strength) for dose in since)

    def settle(self, medicine, now):
        """What is left stays as it is, whatever the doses draw on from now."""
        medicine.stocks = {each: Stock(now, self.left(medicine, each)) for each in medicine.stocks}
        medicine.settled_at = now

    def merge(self, other, into, now):
        """Like stocks are added up, and the stricter limits stay."""
        for medicine in (other, into):
            self.settle(medicine, now)
        for strength, stock in other.stocks.items():
            into.stocks.setdefault(strength, Stock(now, 0)).quantity += stock.quantity
        into.gap = max(filter(None, (into.gap, other.gap)), default=None)
        into.most = min(filter(None, (into.most, other.most)), default=None)
        into.names += other.names
        self.medicines.remove(other)

    def allows_another(self, medicine, amount, now):
        """It must hold also if every dose that is not marked was taken."""
        doses, counted_for = self.doses_of(medicine), DAY if medicine.most else medicine.gap
        if any(now - dose.latest < counted_for for dose in self.doses_of(*self.related_to(medicine))):
            return False
        if medicine.gap and any(now - dose.latest < medicine.gap for dose in doses):
            return False
        amounts = [amount, *(dose.used for dose in doses if now - dose.latest < DAY)]
        return not medicine.most or sum(map(medicine.size, amounts)) <= medicine.most[0]
