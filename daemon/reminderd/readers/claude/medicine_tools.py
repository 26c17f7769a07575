"""The tools for a medicine that is set: its dose, its limits, its stock and its report."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from reminderd.actions.reminders import Reword, SetAmount, SetTimes
from reminderd.core import doses, timing
from reminderd.core.intents import Intent
from reminderd.core.messages import Message
from reminderd.medicines import cabinet, dependants, names, stock, supply
from reminderd.medicines.defining import DropCeiling, MarkAsMedicine, NameMedicine
from reminderd.medicines.given import GivenMedicine
from reminderd.readers.claude import context, slips
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.readers.claude.times import read_days
from reminderd.readers.handlers.record import USUAL_DAYS, Excerpt, for_doctor
from reminderd.store.tables import Reminder
from reminderd.when import quantities
from reminderd.when.dosage import Dosage, milligrams_of

JUST_NOW = timedelta(hours=12)


class Dose(BaseModel, extra="forbid"):
    name: str = Field(description="The drug alone. If the context has it, that name.")
    strength: str | None = Field(None, description='Of one tablet, "2.5 mg", or a liquid, "250 mg/5 ml".')
    quantity: float | None = Field(None, description="How many of unit one dose takes: 0.5 for half.")
    unit: str | None = Field(None, description="In English: tablet, puff, drop, ml, unit.")
    gap_hours: float | None = Field(None, description="Limit: least time between doses.")
    most_doses: int | None = Field(None, description="Limit: doses in 24 hours.")
    most_amount: str | None = Field(None, description='Or an amount in 24 hours: "8 tablets", "4 g".')
    is_for: str | None = Field(
        None, alias="for", description='The name of the child or pet that takes it, or "me".'
    )

    def given(self) -> GivenMedicine:
        if self.most_doses is not None and self.most_amount:
            raise ToolError("Give most_doses or most_amount, whichever is the stricter.")
        gap = None if self.gap_hours is None else timedelta(hours=self.gap_hours)
        most = self.most_amount if self.most_doses is None else str(self.most_doses)
        dependant = "" if (self.is_for or "").casefold() == "me" else self.is_for or None
        return GivenMedicine(self.name, self.strength, self.quantity, self.unit, gap, most, dependant)


class NewMedicine(Dose):
    as_needed: bool | None = Field(None, description="It never rings, and has no times.")


def change_medicine(
    state: ToolState,
    reminder_id: int,
    medicine: Dose | None = None,
    content: str = "",
    other_name: str = "",
    is_chore: bool = False,
    drop_limit: Literal["gap", "most", "both"] | None = None,
) -> str:
    """Changes a medicine's text, usual dose or limits from now on. Use it for a new strength or number of
    tablets, giving content too. Returns the reminder and what one dose uses.

    Args:
        medicine: Its name, and the fields that change.
        content: The whole new text, with the new amount.
        other_name: Another name that the user has for it.
        is_chore: It is no medicine after all.
        drop_limit: To remove.
    """
    reminder = state.actor.reminder(reminder_id)
    intents: list[Intent] = [NameMedicine(reminder_id, other_name)] if other_name else []
    intents += [DropCeiling(reminder_id, drop_limit)] if drop_limit else []
    if is_chore:
        intents.append(MarkAsMedicine(reminder_id, is_medicine=False))
    elif medicine:
        given = _with_the_rest(state, reminder, medicine.given(), content)
        if _has_other_tablets(state, reminder, given):
            intents.append(stock.KeepTablets(reminder_id))  # The new doses must not come off the old count.
        text = content or reminder.text
        if given.dependant is not None and not dependants.is_name_of(given.dependant, reminder.dependant):
            text = dependants.renamed(text, reminder.dependant, given.dependant)
        intents.append(Reword(reminder_id, text, medicine=given))
    elif content or not intents:
        raise ToolError("Give medicine too, with what one dose takes.")
    state.perform(*intents)
    if medicine and medicine.quantity and supply.next_dosage(reminder) != doses.dosage_of(reminder):
        raise ToolError("Not done: its plan gives the amounts. Use change_doses, or give it new stages.")
    return _result(state, reminder)


def change_doses(
    state: ToolState,
    reminder_id: int,
    amount: str = "",
    times: Sequence[time] = (),
    start: str = "",
    until: str = "",
) -> str:
    """Gives a series another amount or other times for some days, or another amount from a later date on.
    Use it for "4 mg tonight only" or "at 7pm next week". Returns the reminder.

    Args:
        amount: Of each dose, in digits and in its text's unit: "10 mg".
        times: One for each dose of a day.
        start: When it begins, if not now.
        until: When all is as before: 00:00 after the last day. Without it, the amount stays.
    """
    reminder, intents = state.actor.reminder(reminder_id), list[Intent]()
    begins, end = state.instant(start) if start else state.actor.now, state.instant(until) if until else None
    if amount:
        slips.check_amounts([amount])
        slips.check_label(state, reminder, amount)
        intents.append(SetAmount(reminder_id, amount, begins, end))
    if times:
        if end is None or any(clock.tzinfo for clock in times):
            raise ToolError("Give times with no offset, and until. For good, use change_reminder.")
        intents.append(SetTimes(reminder_id, tuple(times), begins, end))
    state.perform(*intents)
    return _result(state, reminder)


def count_stock(state: ToolState, reminder_id: int, quantity: float, unit: str = "") -> str:
    """Records how much of a medicine there is now, in place of any earlier count. Use it for "30 left".
    Returns the stock and what one dose uses.

    Args:
        quantity: Tablets, puffs, ml or units, never boxes.
    """
    reminder = state.actor.reminder(reminder_id)
    state.perform(stock.CountStock(reminder_id, quantity, _stock_unit(reminder, unit)))
    return _result(state, reminder)


def refill_stock(
    state: ToolState, reminder_id: int, quantity: float, unit: str = "", day: date | None = None
) -> str:
    """Adds to a medicine's stock. Use it once when the user has got more. Returns the new stock.

    Args:
        quantity: All that was added: 56 for two boxes of 28. Negative if thrown away.
        day: If before today.
    """
    reminder = state.actor.reminder(reminder_id)
    unit = _stock_unit(reminder, unit)
    refill = stock.Refill(reminder_id, quantity, unit, day=day)
    if (key := (reminder.medicine_id, quantity)) in state.refills or _was_just_added(
        state, reminder, quantity
    ):
        state.send_back_once(key, f"those {quantity:g} are counted already. {_result(state, reminder)}")
    state.refills.add(key)
    state.perform(refill if quantity >= 0 else stock.Discard(reminder_id, -quantity, unit, day=day))
    return _result(state, reminder)


def change_stock(
    state: ToolState,
    reminder_id: int,
    warn_days: int | None = None,
    warn_left: float | None = None,
    dose_uses: float | None = None,
    stop: bool = False,
) -> str:
    """Changes how a stock is kept. Use it only for one that is counted. Returns the stock.

    Args:
        warn_days: Warn this long before it runs out.
        warn_left: Or at this many left.
        dose_uses: What one dose takes from it, if its units are not the dose's.
        stop: Stop counting it.
    """
    intents: list[Intent] = [] if warn_days is None else [stock.SetStockWarning(reminder_id, warn_days)]
    intents += [] if warn_left is None else [stock.SetStockWarning(reminder_id, left=warn_left)]
    intents += [] if dose_uses is None else [stock.SetDoseUse(reminder_id, dose_uses)]
    state.perform(*intents, *[stock.DropStock(reminder_id)] * stop)
    return _result(state, state.actor.reminder(reminder_id))


def send_report(
    state: ToolState,
    reminder_id: int = 0,
    person: str = "",
    first_day: date | None = None,
    last_day: date | None = None,
) -> str:
    """Sends the user files with the record of doses, by default of 30 days. Use it when they want a report,
    as for a doctor. Returns the totals.

    Args:
        reminder_id: Only this one.
    """
    actor = state.act_for(person)
    found = [actor.reminder(reminder_id)] if reminder_id else for_doctor(actor)
    reply = Excerpt(actor, found, *read_days(actor, first_day, last_day, USUAL_DAYS)).report()
    state.perform(*reply.intents)
    return state.show(Message(reply.text, reply.buttons), found)


def _with_the_rest(state: ToolState, reminder: Reminder, given: GivenMedicine, content: str) -> GivenMedicine:
    """Fills in the fields that a change leaves out. The text and the numbers must change together."""
    old, read = doses.dosage_of(reminder), Dosage.read(content)
    if reminder.medicine and not content:  # It stays the same medicine.
        slips.check_name(state, reminder, given.name)
        given = replace(given, name=reminder.medicine.name)
    if not (reminder.medicine and names.are_related(reminder.medicine.name, given.checked_name())):
        old = Dosage()  # Another medicine takes nothing over.
    if content and old.quantity and not (given.quantity or read.quantity):
        raise ToolError(
            f"Not done: a dose was {old.quantity:g} {old.unit}. Give quantity, new or the same. If you do "
            "not know whether the tablets have changed, ask."
        )
    has_new_weight = read.strength and milligrams_of(read.strength) != milligrams_of(old.strength)
    if has_new_weight and not given.strength and given.quantity not in (None, read.quantity or 1):
        raise ToolError("Not done: give strength too, that of one tablet.")
    slips.check_text(state, content, given)
    whole = replace(
        given,
        strength=given.strength or (None if has_new_weight or old.is_drawn else old.strength),
        quantity=given.quantity or (None if content else old.quantity),
        unit=given.unit or (None if read.unit else old.unit),
    )
    if old.is_drawn and not (whole.strength or read.strength):  # The weight follows the volume.
        whole = replace(whole, strength=old.with_amount(str(whole.quantity or read.quantity)).strength)
    new = whole.checked_dosage()
    has_same_weight = old.milligrams and old.milligrams == new.milligrams
    is_other_dose = any(was and was != now for was, now in zip(old[::2], new[::2], strict=True))
    if not content and is_other_dose and not has_same_weight and not timing.has_planned_amounts(reminder):
        raise ToolError("Not done: give content too, or it would ring with the old amount.")
    slips.check_dose(state, content or reminder.text, whole)
    return whole


def _has_other_tablets(state: ToolState, reminder: Reminder, given: GivenMedicine) -> bool:
    """Returns whether a new dose names tablets of another strength than those that were counted."""
    old, new = doses.dosage_of(reminder), given.checked_dosage()
    # "10 mg" that becomes "2 tablets of 5 mg" only says which tablets they were.
    is_new = new.quantity and not new.is_drawn and (old.unit or new.milligrams != old.milligrams)
    stocks = cabinet.stocks_seen(state.actor, reminder)
    is_other = supply.tablets_in_doubt(stocks, Dosage(strength=new.strength))
    return bool(is_new and is_other and cabinet.may_count(state.actor, reminder))


def _was_just_added(state: ToolState, reminder: Reminder, quantity: float) -> bool:
    return any(
        entry["quantity"] == quantity and state.actor.now - datetime.fromisoformat(entry["at"]) < JUST_NOW
        for each in cabinet.stocks_seen(state.actor, reminder)
        for entry in each.ledger[1:]
    )


def _stock_unit(reminder: Reminder, unit: str) -> str:
    """Returns what a count is in, as the verbs take it: a measure, a strength, or nothing for things."""
    if quantities.DRAWN.fullmatch(unit) or Dosage.read(unit).strength:
        return unit
    if quantities.Quantity(1, unit).milligrams or any(map(str.isdigit, unit)):
        raise ToolError('unit is "ml", "units", or the strength of one tablet, like "5 mg".')
    return "" if unit else stock.usual_unit(reminder)


def _result(state: ToolState, reminder: Reminder) -> str:
    return "\n".join([state.line(reminder), *context.medicine_lines(state.actor, [reminder])])
