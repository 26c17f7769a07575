"""Verbs for the stock of a medicine. Each names it by a reminder that draws on it."""

from reminderd.actions.intents import ReminderIntent
from reminderd.core import limits, supply
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.core.permissions import Action
from reminderd.store import stocks
from reminderd.store.shapes import LedgerEntry
from reminderd.store.tables import Reminder, Stock
from reminderd.text.language import Refusal

USUAL_WARN_DAYS = 7
NAME_LENGTH = 60


class CountStock(ReminderIntent):
    """Records how many of a medicine there are now."""

    action = Action.STOCK
    quantity: float
    unit: str = ""  # "ml" or "units" if it is not counted in tablets, or the strength of a tablet.
    also_for: tuple[int, ...] = ()  # Further reminders that draw on it.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _check_quantity(self.quantity)
        drawing = [reminder, *map(actor.reminder, self.also_for)]
        if any((other.chat_id, other.user_id) != (reminder.chat_id, reminder.user_id) for other in drawing):
            raise Refusal("Only one person's reminders can share a stock.")
        known = list(dict.fromkeys(filter(None, (supply.stock_of(actor.session, one) for one in drawing))))
        stock = known[0] if known else _new_stock(actor, reminder)
        for merged in known[1:]:
            stocks.remove(actor.session, merged)
        drawing += supply.drawing_on(actor.session, stock)
        stock.reminder_uids = sorted(
            {one.uid for one in drawing}
        )  # They keep the stock even if they are reworded.
        unit = self.unit or (stock.ledger[0].get("unit", "") if stock.ledger else "")
        supply.count(actor.session, stock, self.quantity, unit[:NAME_LENGTH], actor.now)


class Refill(ReminderIntent):
    action = Action.STOCK
    quantity: float
    unit: str = ""

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _check_quantity(self.quantity)
        if (stock := supply.stock_of(actor.session, reminder)) is None:
            CountStock(reminder.id, self.quantity, self.unit).change(actor, reminder)
            return
        if len(stock.ledger) >= limits.LEDGER_ENTRIES:
            raise Refusal("That stock has had {n} refills. Please count it afresh.", n=limits.LEDGER_ENTRIES)
        now, entries = actor.now.isoformat(), stock.ledger
        if short := supply.shortfall(
            actor.session, stock, actor.now
        ):  # Taken beyond the count, not from the refill.
            entries = [*entries, LedgerEntry(at=now, quantity=short, is_correction=True)]
        stock.ledger = [*entries, LedgerEntry(at=now, quantity=self.quantity)]


class SetStockWarning(ReminderIntent):
    action = Action.STOCK
    days: int

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not 0 < self.days <= limits.WARNING_LEAD.days:
            raise Refusal("A stock warning can be from one day to a year ahead.")
        counted(actor, reminder).warn_days = self.days


class DropStock(ReminderIntent):
    action = Action.DROP_STOCK

    def change(self, actor: Actor, reminder: Reminder) -> None:
        stocks.remove(actor.session, counted(actor, reminder))


def counted(actor: Actor, reminder: Reminder) -> Stock:
    if (stock := supply.stock_of(actor.session, reminder)) is None:
        name = shorten(supply.medicine_in(reminder.text), NAME_LENGTH)
        raise Refusal("I have no count of that. Give me one, like: 30 {name} left", name=name)
    return stock


def check_room_for_stock(actor: Actor, chat_id: int) -> None:
    if len(stocks.matching(actor.session, chat_id=chat_id)) >= limits.STOCKS_PER_CHAT:
        raise Refusal("A chat can keep count of up to {n} medicines.", n=limits.STOCKS_PER_CHAT)


def _new_stock(actor: Actor, reminder: Reminder) -> Stock:
    check_room_for_stock(actor, reminder.chat_id)
    stock = Stock(
        chat_id=reminder.chat_id,
        user_id=reminder.user_id,
        name=supply.medicine_in(reminder.text),
        reminder_uids=[],
        ledger=[],
        warn_days=USUAL_WARN_DAYS,
    )
    stocks.add(actor.session, stock)
    return stock


def _check_quantity(quantity: float) -> None:
    if not 0 <= quantity <= limits.LARGEST_STOCK:
        raise Refusal("A stock can be from 0 to {n}.", n=limits.LARGEST_STOCK)
