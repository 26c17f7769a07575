"""Verbs that say what a medicine is: its names, its limits, and whether it is one at all."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

from reminderd.core import doses, events, limits
from reminderd.core.actor import Actor, name_of
from reminderd.core.checks import checked_text
from reminderd.core.events import Happened
from reminderd.core.intents import Duplicate, ReminderIntent
from reminderd.core.permissions import Action
from reminderd.medicines import cabinet, ceilings, supply
from reminderd.medicines.given import GivenMedicine
from reminderd.store import medicines as stored
from reminderd.store.shapes import Ceiling
from reminderd.store.tables import Medicine, Reminder, Stock, User
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal
from reminderd.when import quantities
from reminderd.when.dosage import size_in
from reminderd.when.quantities import Quantity


class SetCeiling(ReminderIntent):
    """Changes the limits of a reminder's medicine that are given, and keeps the other."""

    action = Action.DEFINE
    gap: timedelta | None = None
    most: str | None = None

    def action_on(self, actor: Actor, reminder: Reminder) -> Action:
        """Any member may hear that a dependant's medicine has these limits already."""
        old = reminder.medicine.ceiling or {} if reminder.medicine else {}
        is_everyones = actor.chat.is_group and reminder.dependant
        is_same = is_everyones and _checked(reminder, self.gap, self.most).items() <= old.items()
        return Action.ANSWER if is_same else self.action

    def change(self, actor: Actor, reminder: Reminder) -> None:
        medicine = cabinet.make_medicine(actor.session, reminder)
        ceiling = (medicine.ceiling or Ceiling()) | _checked(reminder, self.gap, self.most)
        if ceiling == (medicine.ceiling or {}):
            raise Duplicate("That is how it is already set.")
        medicine.ceiling = ceiling
        _emit(actor.session, medicine)


class DropCeiling(ReminderIntent):
    """Removes one of the limits of a reminder's medicine, or both."""

    action = Action.DEFINE
    which: Literal["gap", "most", "both"] = "both"

    def run(self, actor: Actor) -> str:
        super().run(actor)
        medicine = actor.reminder(self.reminder_id).medicine
        has_another = medicine and medicine.ceiling
        say = actor.translator.say
        return say("That limit is removed.") if has_another else say("It has no limits now.")

    def change(self, actor: Actor, reminder: Reminder) -> None:
        medicine = reminder.medicine
        kept = Ceiling(**((medicine and medicine.ceiling) or {}))
        if self.which != "most":
            kept.pop("gap_seconds", None)
        if self.which != "gap":
            kept.pop("most", None)
            kept.pop("unit", None)
        if not medicine or kept == (medicine.ceiling or {}):
            raise Duplicate("That has no such limit.")
        medicine.ceiling = kept or None
        _emit(actor.session, medicine)


class MarkAsMedicine(ReminderIntent):
    """Corrects whether a reminder is a dose of a medicine or a chore."""

    action = Action.NAME
    is_medicine: bool

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if self.is_medicine == doses.is_medicine(reminder):
            raise Duplicate("That is how it is already set.")
        if doses.is_as_needed(reminder):
            raise Refusal("What is taken as needed is always a medicine. Cancel it if you do not take it.")
        reminder.medicine = cabinet.make_medicine(actor.session, reminder) if self.is_medicine else None
        events.emit(actor.session, reminder, Happened.MEDICINE_CHANGED)


class NameMedicine(ReminderIntent):
    """Gives a reminder's medicine another name. One that the user has under that name becomes part of it."""

    action = Action.NAME
    name: str

    def change(self, actor: Actor, reminder: Reminder) -> None:
        medicine = cabinet.make_medicine(actor.session, reminder)
        name = cabinet.read_name(checked_text(self.name), reminder.dependant)
        known = cabinet.known_to(actor.session, medicine.chat_id, medicine.user_id, medicine.dependant)
        if known.get(name) is medicine:
            raise Duplicate("That is how it is already set.")
        if len(medicine.other_names) >= limits.OTHER_NAMES:
            raise Refusal("A medicine can have up to {n} other names.", n=limits.OTHER_NAMES)
        if name in known:
            merge(actor.session, known[name], medicine, actor.now)
        else:
            medicine.other_names = [*medicine.other_names, name]
            _emit(actor.session, medicine)


def hand_over(actor: Actor, reminder: Reminder, dependant: str, name: str) -> None:
    """Corrects whom a reminder is for. Its doses go with it, and so do limits and stocks that only it had."""
    session, old = actor.session, cabinet.make_medicine(actor.session, reminder)
    new = cabinet.ensure(session, reminder.chat_id, reminder.user_id, name, dependant)
    if len(stored.reminders_of(session, old)) == 1:
        others = {*new.other_names, *old.other_names} - {new.name}
        merge(session, old, new, actor.now)
        new.other_names = sorted(others)
    reminder.medicine = new
    events.emit(session, reminder, Happened.MEDICINE_CHANGED)


def set_limits(actor: Actor, reminder: Reminder, given: GivenMedicine | None) -> None:
    """Gives a reminder's medicine any limits that came with its fields."""
    if given and given.has_limits:
        if actor.person and not cabinet.may_count(actor, reminder):
            raise not_for_a_carer(actor.person)
        with suppress(Duplicate):
            SetCeiling(reminder.id, given.gap, given.most).change(actor, reminder)


def not_for_a_carer(person: User) -> Refusal:
    return Refusal(
        "Only {name} can give a medicine limits or a stock, so I have not set those.", name=name_of(person)
    )


def merge(session: Session, other: Medicine, into: Medicine, now: datetime) -> None:
    """Makes two medicines one, on the user's word. The stricter limits stay, and like stocks are added up."""
    usual = {
        each: stored.reminders_of(session, each) or stored.reminders_of(session, into)
        for each in (into, other)
    }
    limited = [
        (each.ceiling, doses.dosage_of(own[-1])) for each, own in usual.items() if each.ceiling and own
    ]
    into.ceiling = ceilings.strictest(limited)
    into.other_names = sorted({*into.other_names, *other.all_names} - {into.name})
    other.other_names, other.ceiling = [], None
    _emit(session, into)
    kept: dict[object, Stock] = {}  # One for each unit and strength.
    left: dict[Stock, float] = defaultdict(float)
    stocks = [*stored.stocks_of(session, into), *stored.stocks_of(session, other)]
    for stock in stocks:
        left[kept.setdefault(supply.pack_of(stock)[:2], stock)] += supply.what_is_left(session, stock, now)
    for reminder in stored.reminders_of(session, other):
        reminder.medicine = into
        events.emit(session, reminder, Happened.MEDICINE_CHANGED)
    for row in stored.former_doses(session, other):
        row.former_medicine_id = into.id
    for stock in stocks:
        if stock in left:
            stock.medicine = into
            events.emit_about(session, stock, events.StockChanged(stock.id, into.id))
        else:
            stored.remove_stock(session, stock)
    for stock, quantity in left.items():
        supply.adjust(session, stock, quantity, now)


def _emit(session: Session, medicine: Medicine) -> None:
    events.emit_about(session, medicine, events.MedicineChanged(medicine.id))


def _checked(reminder: Reminder, gap: timedelta | None, most: str | None) -> Ceiling:
    ceiling = Ceiling()
    if gap is not None:
        if not timedelta(minutes=1) <= gap <= limits.LONGEST_GAP:
            raise Refusal("The gap can be from one minute to {n} days.", n=limits.LONGEST_GAP.days)
        ceiling["gap_seconds"] = int(gap.total_seconds())
    if most is not None:
        given = next(iter(quantities.quantities_in(most)), Quantity(quantities.number_of(most) or 0))
        if not given.number:
            raise Refusal("Give the most for a day like 4 doses, 8 tablets or 1200 mg.")
        dose = doses.dosage_of(reminder)
        if given.milligrams and not dose.milligrams:
            raise Refusal("For a limit by weight I need the weight of a dose, like: ibuprofen 400mg")
        if size_in(dose, given.unit, dose) is None:
            raise Refusal(
                "For a limit in {unit}, the dose must be in that too. Or give a number of doses.",
                unit=given.unit,
            )
        ceiling["most"], ceiling["unit"] = given
    return ceiling
