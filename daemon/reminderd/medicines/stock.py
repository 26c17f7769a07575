"""Verbs for the stocks of a medicine. Each names the medicine by one of its reminders."""

from collections.abc import Sequence
from datetime import date, datetime

from reminderd.core import events, limits
from reminderd.core.actor import Actor
from reminderd.core.intents import ReminderIntent, only_its_author
from reminderd.core.permissions import Action
from reminderd.medicines import cabinet, defining, names, supply
from reminderd.store import medicines as stored
from reminderd.store.shapes import LedgerEntry
from reminderd.store.tables import Medicine, Reminder, Stock
from reminderd.text.language import Refusal
from reminderd.when import quantities
from reminderd.when.dosage import Dosage, Pack, milligrams_of

USUAL_WARN_DAYS = 7


class CountStock(ReminderIntent):
    """Records how many of a medicine there are now."""

    action = Action.STOCK
    quantity: float
    unit: str = ""  # "ml" or "units" if it is not counted in tablets, or the strength of a tablet.
    also_for: tuple[int, ...] = ()  # Further reminders, which the user says are the same medicine.
    called: str = ""  # The user's words for what they counted.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _check_quantity(self.quantity)
        medicine = cabinet.make_medicine(actor.session, reminder)
        for other in map(actor.reminder, self.also_for):
            if len({(each.chat_id, each.dependant or each.user_id) for each in (other, reminder)}) > 1:
                raise Refusal("Only one person's reminders can share a stock.")
            if actor.person:  # That would say which medicine each is.
                raise only_its_author(other)
            if (its_own := cabinet.make_medicine(actor.session, other)) is not medicine:
                defining.merge(actor.session, its_own, medicine, actor.now)
        _check_is_whole(medicine, self.called)
        stock = _stock_for(actor, reminder, self.unit)
        was = supply.what_is_left(actor.session, stock, actor.now) if stock else None
        others = [each for each in stored.stocks_of(actor.session, medicine) if each is not stock]
        with supply.keeping_what_is_left(actor.session, others, actor.now):
            stock = stock or _new_stock(actor, medicine)
            _give_pack(actor, stock, reminder, self.unit)
        supply.count(actor.session, stock, self.quantity, actor.now)
        emit(actor, stock, was)


class Refill(ReminderIntent):
    action = Action.STOCK
    quantity: float
    unit: str = ""
    called: str = ""
    day: date | None = None  # When it was got, if that was said.

    def run(self, actor: Actor) -> str | None:
        reminder = actor.reminder(self.reminder_id)
        super().run(actor)
        stock = _stock_for(actor, reminder, self.unit)
        if (
            not stock
            or (used := self.quantity - supply.what_is_left(actor.session, stock, actor.now)) < 0.001
        ):
            return None
        return actor.translator.say(
            "The doses that you took meanwhile used {n} of the refill. If they did not, give me a new count.",
            n=quantities.plain(min(used, self.quantity)),
        )

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _check_quantity(self.quantity)
        _check_is_whole(cabinet.make_medicine(actor.session, reminder), self.called)
        stock = _stock_for(actor, reminder, self.unit)
        got_at = _counts_from(actor, self.day, stock)
        if stock is None or (self.unit and stock.is_strength_assumed and not _has_strength(stock, self.unit)):
            if stock:  # These are other tablets, so the old ones had the strength that was assumed.
                _confirm_strength(actor, stock)
            CountStock(reminder.id, self.quantity, self.unit).change(actor, reminder)
            stocks = stored.stocks_of(actor.session, reminder.medicine)
            if self.day and self.day < actor.today and len(stocks) == 1:  # Else the others gave those doses.
                stocks[0].ledger = [LedgerEntry(at=got_at.isoformat(), quantity=self.quantity)]
            return
        _check_room_in_ledger(stock)
        if (beyond := -supply.what_is_left(actor.session, stock, actor.now)) > 0:
            # What was taken beyond the count came out of this refill, unless it cannot have.
            undated = beyond if beyond < self.quantity else 0
            meanwhile = supply.used_since(actor.session, stock, got_at, actor.now) if self.day else undated
            supply.adjust(actor.session, stock, -min(beyond, meanwhile), actor.now)
        stock.ledger = [*stock.ledger, LedgerEntry(at=got_at.isoformat(), quantity=self.quantity)]
        emit(actor, stock, -beyond)


class Discard(ReminderIntent):
    """Takes from a stock what was thrown away or lost. It is no dose."""

    action = Action.STOCK
    quantity: float
    unit: str = ""
    called: str = ""
    day: date | None = None

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _check_quantity(self.quantity)
        stocks = stocks_or_refuse(actor, reminder)
        _check_is_whole(stocks[0].medicine, self.called)
        if (stock := _stock_for(actor, reminder, self.unit)) is None:
            raise _say_which(stocks, reminder)
        _check_room_in_ledger(stock)
        _counts_from(actor, self.day, stock)
        if self.quantity > (left := supply.what_is_left(actor.session, stock, actor.now)):
            raise Refusal(
                "That is more than the {n} that I have counted. Give me a new count, like: 30 {name} left",
                n=quantities.plain(max(left, 0)),
                name=cabinet.name_of(reminder),
            )
        supply.adjust(actor.session, stock, left - self.quantity, actor.now)
        emit(actor, stock, left)


class SetDoseUse(ReminderIntent):
    """Says how much of the stock a reminder's dose uses."""

    action = Action.STOCK
    quantity: float

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _check_quantity(self.quantity)
        dose, stocks = supply.next_dosage(reminder), stocks_or_refuse(actor, reminder)
        stock = _only([each for each in stocks if supply.use_of(actor.session, each)(dose) != 0], reminder)
        # Doses that came off the stock stay as they did. Those whose use was unknown come off now.
        settled = stocks if supply.use_of(actor.session, stock)(dose) else []
        with supply.keeping_what_is_left(actor.session, settled, actor.now):
            if dose.milligrams and self.quantity:  # A strength also gives what another amount uses.
                stock.strength = f"{dose.milligrams / self.quantity:.6f}".rstrip("0").rstrip(".") + " mg"
            stock.per_dose, stock.is_strength_assumed = self.quantity, False
        if not (used := supply.use_of(actor.session, stock)(dose)) or abs(used - self.quantity) > 0.001:
            raise Refusal("The reminder's own words say what a dose uses. Please change those.")
        emit(actor, stock)


class KeepTablets(ReminderIntent):
    """After a change of amount, confirms the strength of the tablets that were counted.

    With a `new_strength`, a stock of other tablets begins too, with none in it.
    """

    action = Action.STOCK
    new_strength: str = ""

    def run(self, actor: Actor) -> str:
        super().run(actor)
        say, name = actor.translator.say, cabinet.name_of(actor.reminder(self.reminder_id))
        count = say(
            "Tell me how many you have, like: 28 {name} {strength} left",
            name=name,
            strength=self.new_strength,
        )
        return count if self.new_strength else say("Confirmed.")

    def change(self, actor: Actor, reminder: Reminder) -> None:
        for stock in stocks_or_refuse(actor, reminder):
            _confirm_strength(actor, stock)
        if self.new_strength and not _stock_for(actor, reminder, self.new_strength):
            CountStock(reminder.id, 0, self.new_strength).change(actor, reminder)


class SetStockWarning(ReminderIntent):
    """Has the first warning come some days ahead, or else at a number left."""

    action = Action.STOCK
    days: int | None = None
    left: float | None = None
    unit: str = ""  # With `left`, the measure or strength of the one stock that is meant.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if self.days is not None and not 0 < self.days <= limits.WARNING_LEAD.days:
            raise Refusal("A stock warning can be from one day to a year ahead.")
        if self.left is not None and not 0 < self.left <= limits.LARGEST_STOCK:
            raise Refusal("A stock warning can be at up to {n} left, and not at 0.", n=limits.LARGEST_STOCK)
        stocks = stocks_or_refuse(actor, reminder)
        if self.unit and not (meant := _stock_for(actor, reminder, self.unit)):
            raise _say_which(stocks, reminder)
        for stock in [meant] if self.unit and meant else stocks:
            stock.warn_days, stock.warn_left = self.days or USUAL_WARN_DAYS, self.left
            emit(actor, stock)


class DropStock(ReminderIntent):
    action = Action.DEFINE
    strength: str = ""  # If given, only the tablets of this strength.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        stocks = stocks_or_refuse(actor, reminder)
        others = [each for each in stocks if self.strength and not _has_strength(each, self.strength)]
        others = others if stocks[1:] else []  # The strength in the words may be the dose's.
        if len(others) == len(stocks):
            raise _say_which(stocks, reminder)
        with supply.keeping_what_is_left(actor.session, others, actor.now):
            for stock in (each for each in stocks if each not in others):
                emit(actor, stock)
                stored.remove_stock(actor.session, stock)


def stocks_or_refuse(actor: Actor, reminder: Reminder) -> Sequence[Stock]:
    """Returns the stocks of a reminder's medicine, and refuses if the user can see none."""
    if not (stocks := cabinet.stocks_seen(actor, reminder)):
        raise Refusal(
            "I have no count of that. Give me one, like: 30 {name} left", name=cabinet.name_of(reminder)
        )
    return stocks


def usual_unit(reminder: Reminder) -> str:
    """Returns what a bare count is in, if that is a measure. International units are a capsule's strength."""
    dose = supply.next_dosage(reminder)
    return dose.unit if dose.unit and dose.is_drawn and dose.unit != "iu" else ""


def emit(actor: Actor, stock: Stock, was: float | None = None) -> None:
    events.emit_about(actor.session, stock, events.StockChanged(stock.id, stock.medicine.id, was))


def check_room_for_stock(actor: Actor, chat_id: int) -> None:
    if len(stored.stock_ids(actor.session, chat_id=chat_id)) >= limits.STOCKS_PER_CHAT:
        raise Refusal("A chat can keep count of up to {n} medicines.", n=limits.STOCKS_PER_CHAT)


def _stock_for(actor: Actor, reminder: Reminder, unit: str) -> Stock | None:
    """Returns the stock that a count in this unit or strength is of, or None if it is a new one."""
    stocks, dose = stored.stocks_of(actor.session, reminder.medicine), supply.next_dosage(reminder)
    if quantities.DRAWN.fullmatch(unit):
        drawn, is_volume = (each for each in stocks if each.unit), quantities.is_volume(unit)
        return next((each for each in drawn if quantities.is_volume(each.unit) == is_volume), None)
    if strength := unit or _own_tablets(dose):
        tablets = [each for each in stocks if not each.unit]
        unsure = (each for each in tablets if each.is_strength_assumed or not each.strength)
        return next((each for each in tablets if _has_strength(each, strength)), None) or next(unsure, None)
    used = [each for each in stocks if supply.use_of(actor.session, each)(dose) != 0]
    return _only(used or stocks, reminder) if stocks else None


def _give_pack(actor: Actor, stock: Stock, reminder: Reminder, unit: str) -> None:
    """Notes what a count is in. A bare count of a medicine that has one strength is of that strength."""
    if quantities.DRAWN.fullmatch(unit):
        stock.unit = quantities.unit_for(1, unit.casefold())
    elif unit:
        stock.strength, stock.is_strength_assumed = Dosage.read(unit).strength, False
    elif not stock.unit and (stock.is_strength_assumed or not stock.strength):
        dose, running = supply.next_dosage(reminder), cabinet.in_use(actor.session, stock.medicine)
        has_one_strength = {supply.next_dosage(each).strength for each in running} <= {dose.strength}
        # "Ramipril 5mg" is taken to be one tablet of 5 mg. A taper's "40mg" says nothing of its tablets.
        is_one_tablet = has_one_strength and dose.unit is None and not any(each.stages for each in running)
        if _own_tablets(dose) or is_one_tablet:
            stock.strength = dose.strength
            is_named = _own_tablets(dose) and stored.stocks_of(actor.session, stock.medicine)[1:]
            is_sure = is_named or reminder.stages or not has_one_strength
            stock.is_strength_assumed = bool(dose.strength) and not is_sure


def _confirm_strength(actor: Actor, stock: Stock) -> None:
    if stock.is_strength_assumed:
        stock.is_strength_assumed = False
        emit(actor, stock)


def _own_tablets(dose: Dosage) -> str | None:
    """Returns the strength of a dose's tablets, if it names them."""
    return dose.strength if dose.unit and not dose.is_drawn else None


def _has_strength(stock: Stock, strength: str) -> bool:
    return milligrams_of(stock.strength) == milligrams_of(strength)


def _only(stocks: Sequence[Stock], reminder: Reminder) -> Stock:
    if len(stocks) != 1:
        raise _say_which(stocks, reminder)
    return stocks[0]


def _say_which(stocks: Sequence[Stock], reminder: Reminder) -> Refusal:
    which = next((stock.strength or stock.unit for stock in stocks), "5mg")
    return Refusal(
        "Say which you mean, like: 30 {name} {strength} left", name=cabinet.name_of(reminder), strength=which
    )


def _new_stock(actor: Actor, medicine: Medicine) -> Stock:
    check_room_for_stock(actor, medicine.chat_id)
    stock = Stock(medicine=medicine, ledger=[], warn_days=USUAL_WARN_DAYS, **Pack()._asdict())
    stored.add_stock(actor.session, stock)
    return stock


def _check_is_whole(medicine: Medicine, called: str) -> None:
    parts = names.ingredients(medicine.name)
    named = [part for part in parts if set(part.split()) & set(called.casefold().split())]
    if 0 < len(named) < len(parts):
        raise Refusal(
            "“{name}” is one reminder, so I cannot count its parts. Set one for each, and count those.",
            name=medicine.name,
        )


def _counts_from(actor: Actor, day: date | None, stock: Stock | None) -> datetime:
    """Returns when a refill or a loss counts from. Refuses one that is part of a later count."""
    if day is None:
        return actor.now
    if not actor.today - limits.WARNING_LEAD <= day <= actor.today:
        raise Refusal("That must be today, or a day of the past year.")
    start = actor.start_of(day)
    counted = supply.counted_at(stock) if stock else start
    if day < actor.day_of(counted):
        raise Refusal(
            "Your count on {day} came after that, so I have changed nothing. If it is wrong, give a new one.",
            day=actor.translator.date(actor.day_of(counted)),
        )
    return max(start, counted)


def _check_room_in_ledger(stock: Stock) -> None:
    if len(stock.ledger) >= limits.LEDGER_ENTRIES:
        raise Refusal("That stock has had {n} refills. Please count it afresh.", n=limits.LEDGER_ENTRIES)


def _check_quantity(quantity: float) -> None:
    if not 0 <= quantity <= limits.LARGEST_STOCK:
        raise Refusal("A stock can be from 0 to {n}.", n=limits.LARGEST_STOCK)
