"""What is left of a stock, and when it runs out. Both are worked out from its ledger and the record."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from reminderd.core import doses, limits, series, timing
from reminderd.core.doses import Mark
from reminderd.store import occurrences, reminders, stocks
from reminderd.store.shapes import LedgerEntry
from reminderd.store.tables import Occurrence, Reminder, Stock
from reminderd.store.transactions import Session
from reminderd.when import amounts, quantities
from reminderd.when.instants import SECOND

LAST_WARNING = timedelta(days=2)
MOST_FORESEEN = 1_000  # Doses.
USUAL_USE_OVER = timedelta(days=14)  # What is taken as needed is expected to go on at this stretch's rate.
NOT_THE_NAME = re.compile(r"\b(?:take|my|your|her|his|their|the|of)\b|[,;()]", re.IGNORECASE)
FORM = re.compile(rf"\b{amounts.FORM}\b", re.IGNORECASE)


@dataclass(frozen=True)
class Forecast:
    left: float  # Less the doses that were taken.
    unmarked: float  # What the unmarked doses would have used. `runs_out` counts it as used.
    runs_out: datetime | None  # The last dose that it covers. None if it outlasts all that is foreseen.


def medicine_in(text: str) -> str:
    """Returns a reminder's text without its amounts: "ramipril" for "take 2 tablets of ramipril 5mg"."""
    bare = NOT_THE_NAME.sub(" ", amounts.AMOUNT.sub(" ", text))
    return " ".join(FORM.sub(" ", bare).split() or bare.split() or text.split())


def draws_on(reminder: Reminder, stock: Stock) -> bool:
    """Returns whether the stock was counted for this reminder, or has its medicine's name."""
    is_owners = (reminder.chat_id, reminder.user_id) == (stock.chat_id, stock.user_id)
    is_named = doses.is_medicine(reminder) and medicine_in(reminder.text).casefold() == stock.name.casefold()
    return is_owners and (is_named or reminder.uid in stock.reminder_uids)


def stock_of(session: Session, reminder: Reminder) -> Stock | None:
    found = stocks.matching(session, chat_id=reminder.chat_id)
    return next((stock for stock in found if draws_on(reminder, stock)), None)


def drawing_on(session: Session, stock: Stock) -> list[Reminder]:
    return [reminder for reminder in stocks.owners_reminders(session, stock) if draws_on(reminder, stock)]


def in_use(session: Session, stock: Stock) -> list[Reminder]:
    """Returns the reminders that will draw on it again."""
    return [reminder for reminder in drawing_on(session, stock) if reminder.status in reminders.UNFINISHED]


def count(session: Session, stock: Stock, quantity: float, unit: str, now: datetime) -> None:
    """Starts the ledger afresh from what is there now."""
    stock.ledger = [LedgerEntry(at=now.isoformat(), quantity=quantity, unit=unit)]
    # A dose ticked in the same second came before the count, and must not come off it again.
    if used := _used(stock, _since_count(session, stock, now), Mark.DONE):
        stock.ledger = [*stock.ledger, LedgerEntry(at=now.isoformat(), quantity=used, is_correction=True)]


def forecast(session: Session, stock: Stock, now: datetime) -> Forecast:
    rows = _since_count(session, stock, now)
    left, unmarked = _balance(stock, rows), _used(stock, rows, Mark.UNMARKED)
    return Forecast(max(left, 0), unmarked, _runs_out(session, stock, left - unmarked, now))


def shortfall(session: Session, stock: Stock, now: datetime) -> float:
    """Returns how many more were taken than the ledger ever held."""
    return max(0, -_balance(stock, _since_count(session, stock, now)))


def carry_forward(session: Session, stock: Stock, until: datetime) -> None:
    """Takes the doses before an instant into the ledger itself, so that their rows can be pruned."""
    first, *rest = stock.ledger
    if datetime.fromisoformat(first["at"]) < until:
        old = [row for row in _since_count(session, stock, until) if _when(row) < until]
        used = LedgerEntry(at=until.isoformat(), quantity=-_used(stock, old, Mark.DONE), is_correction=True)
        used["quantity"] += sum(entry["quantity"] for entry in rest if entry.get("is_correction"))
        refills = [entry for entry in rest if not entry.get("is_correction")]
        sent = warnings_sent(stock)
        stock.ledger = [first | {"at": until.isoformat()}, used, *refills]
        note_warnings_sent(stock, sent)  # The count has a new date, but it is no new count.


def warnings_sent(stock: Stock) -> int:
    """Returns how many warnings have gone out since the count, the refills or the lead last changed."""
    return stock.warned["count"] if stock.warned and stock.warned["about"] == _warned_about(stock) else 0


def note_warnings_sent(stock: Stock, count: int) -> None:
    stock.warned = {"count": count, "about": _warned_about(stock)}


def warning_times(stock: Stock, runs_out: datetime) -> list[datetime]:
    lead = timedelta(days=stock.warn_days)
    return sorted({runs_out - lead, runs_out - min(lead, LAST_WARNING)})


def _warned_about(stock: Stock) -> str:
    refills = sum(not entry.get("is_correction") for entry in stock.ledger)
    return f"{stock.ledger[0]['at']} {refills} {stock.warn_days}"


def _when(row: Occurrence) -> datetime:
    return doses.taken_at(row) or row.due_at


def _since_count(session: Session, stock: Stock, now: datetime) -> list[Occurrence]:
    ids = [reminder.id for reminder in drawing_on(session, stock)]
    counted_at = datetime.fromisoformat(stock.ledger[0]["at"])
    rows = occurrences.due_or_answered_since(session, ids, counted_at)
    return [row for row in rows if doses.is_dose(row, now) and _when(row) >= counted_at]


def _balance(stock: Stock, rows: Sequence[Occurrence]) -> float:
    return round(sum(entry["quantity"] for entry in stock.ledger) - _used(stock, rows, Mark.DONE), 3)


def _used(stock: Stock, rows: Sequence[Occurrence], mark: Mark) -> float:
    marked = (row for row in rows if doses.mark_of(row) == mark)
    return sum(_tablets(stock, row.reminder, row.amount, row.taken_amount) for row in marked)


def _tablets(stock: Stock, reminder: Reminder, amount: str | None, taken: str | None = None) -> float:
    unit = stock.ledger[0].get("unit", "")
    # In "prednisolone 5mg tablets" the weight is each tablet's, and a stage's "40mg" is eight of them.
    strength = unit if quantities.quantities_in(unit) else amounts.strength_in(reminder.text)
    dose = amounts.with_amount(reminder.text, amount)
    return quantities.used_by(dose, taken, strength=strength, drawn=bool(quantities.DRAWN.fullmatch(unit)))


def _runs_out(session: Session, stock: Stock, left: float, now: datetime) -> datetime | None:
    coming = heapq.merge(*(_coming(session, stock, reminder, now) for reminder in in_use(session, stock)))
    covered = now
    for at, tablets in islice(coming, MOST_FORESEEN):
        if (left := round(left - tablets, 6)) < 0:
            return covered
        covered = max(at, now)
    return None


def _coming(
    session: Session, stock: Stock, reminder: Reminder, now: datetime
) -> Iterator[tuple[datetime, float]]:
    """Yields each dose to come, and what it will use."""
    if doses.is_as_needed(reminder):
        lately = doses.times_taken(session, reminder, now - USUAL_USE_OVER, now)
        one = _tablets(stock, reminder, None)
        step = USUAL_USE_OVER * one / _used(stock, lately, Mark.DONE) if lately else None
        at = now
        while step and at < now + limits.FURTHEST:
            yield (at := at + min(step, limits.FURTHEST)), one
        return
    if reminder.problem or (reminder.paused_by and timing.is_paused_by_user(reminder, now + limits.FURTHEST)):
        return
    live = timing.not_yet_rung(occurrences.live_of(session, reminder))
    moved = [(row.ring_at, row.amount) for row in live if row.ring_at and not doses.is_dose(row, now)]
    plan = timing.plan_of(reminder)
    after = max(reminder.fired_through, (reminder.paused_until or reminder.fired_through) - SECOND)
    slots = ((slot, series.amount_at(reminder, plan, slot)) for slot in timing.slots_after(reminder, after))
    for at, amount in heapq.merge(sorted(moved, key=lambda dose: dose[0]), slots, key=lambda dose: dose[0]):
        yield at, _tablets(stock, reminder, amount)
