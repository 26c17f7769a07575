"""What is left of a stock, and when it runs out. Both are worked out from its ledger and the record."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from itertools import islice, tee

from reminderd.core import doses, limits, record, timing
from reminderd.medicines import cabinet
from reminderd.plans.owed import owed
from reminderd.plans.version import NEVER
from reminderd.store import medicines as stored
from reminderd.store import occurrences
from reminderd.store.shapes import LedgerEntry
from reminderd.store.tables import Reminder, Stock
from reminderd.store.transactions import Session
from reminderd.store.versions import record_of, version_of
from reminderd.when.dosage import Dosage, Pack, milligrams_of, uses
from reminderd.when.instants import GRACE

LAST_WARNING = timedelta(days=2)
MOST_FORESEEN = 1_000  # Doses.
USUAL_USE_OVER = timedelta(days=14)  # What is taken as needed is expected to go on at this stretch's rate.

Use = Callable[[Dosage], float | None]


@dataclass(frozen=True)
class Forecast:
    left: float  # Less the doses that were taken.
    unmarked: float  # What the unmarked doses would have used. `runs_out` counts it as used.
    is_known: bool  # If not, the units of a dose and the stock do not meet, and there is no date.
    runs_out: datetime | None  # The last dose that it covers. None if it outlasts all that is foreseen.
    long_after: datetime | None  # The first dose that it does not cover, if that is planned for days later.
    warnings: list[datetime]  # When each is due, earliest first.

    def warnings_due(self, now: datetime) -> int:
        return sum(at <= now for at in self.warnings)


def pack_of(stock: Stock) -> Pack:
    return Pack(stock.unit, stock.strength, stock.is_strength_assumed, stock.per_dose)


def use_of(session: Session, stock: Stock) -> Use:
    """Returns a function that gives how much of this stock a dose uses, or None if that is not known."""
    stocks = list(stored.stocks_of(session, stock.medicine))
    packs, place = [pack_of(each) for each in stocks], stocks.index(stock)
    return cache(lambda dose: used[place] if (used := uses(dose, packs)) else None)


def next_dosage(reminder: Reminder) -> Dosage:
    """Returns the numbers of the dose that a reminder gives next."""
    return doses.dosage_of(reminder, timing.next_amount(reminder))


def newest_dosage(reminder: Reminder) -> Dosage:
    """Returns the numbers of a reminder's dose once every change of amount has come into effect."""
    lasting = [each["amount"] for each in reminder.overrides if "amount" in each and "end" not in each]
    return doses.dosage_of(reminder, lasting[-1]) if lasting else next_dosage(reminder)


def tablets_in_doubt(stocks: Sequence[Stock], dose: Dosage) -> Stock | None:
    """Returns the stock whose tablets may have changed, since a dose no longer has their weight."""
    if dose.unit or not dose.milligrams or len(stocks) != 1 or stocks[0].unit or not stocks[0].strength:
        return None
    return stocks[0] if milligrams_of(stocks[0].strength) != dose.milligrams else None


def counted_at(stock: Stock) -> datetime:
    return datetime.fromisoformat(stock.ledger[0]["at"])


def count(session: Session, stock: Stock, quantity: float, now: datetime) -> None:
    """Starts the ledger afresh from what is there now."""
    stock.ledger = [LedgerEntry(at=now.isoformat(), quantity=quantity)]
    # A dose ticked in the same second came before the count, and must not come off it again.
    if used := _used(session, stock, now, now + GRACE)[0]:
        stock.ledger = [*stock.ledger, LedgerEntry(at=now.isoformat(), quantity=used, is_correction=True)]


def balance(session: Session, stock: Stock, now: datetime) -> tuple[float, float]:
    """Returns what is left, which may be below zero, and what the unmarked doses would have used."""
    taken, unmarked = _used(session, stock, counted_at(stock), now + GRACE, due_by=now)
    return round(sum(entry["quantity"] for entry in stock.ledger) - taken, 3), unmarked


def what_is_left(session: Session, stock: Stock, now: datetime) -> float:
    return balance(session, stock, now)[0]


@contextmanager
def keeping_what_is_left(session: Session, stocks: Sequence[Stock], now: datetime) -> Iterator[None]:
    """Keeps these stocks as they stand, while the block changes which of them a dose draws on."""
    before = [what_is_left(session, stock, now) for stock in stocks]
    yield
    for stock, left in zip(stocks, before, strict=True):
        adjust(session, stock, left, now)


def adjust(session: Session, stock: Stock, left: float, now: datetime) -> None:
    """Makes a stock come to `left`. Unlike a new count, this lets earlier doses still be corrected."""
    if difference := round(left - what_is_left(session, stock, now), 3):
        stock.ledger = [
            *stock.ledger,
            LedgerEntry(at=now.isoformat(), quantity=difference, is_correction=True),
        ]


def forecast(session: Session, stock: Stock, now: datetime, until: datetime | None = None) -> Forecast:
    """Looks ahead as far as `until`, or else as far as is worth while."""
    (left, unmarked), use = balance(session, stock, now), use_of(session, stock)
    drawing = cabinet.in_use(session, stock.medicine)
    is_known = all(use(next_dosage(reminder)) is not None for reminder in drawing)
    each = [_coming(session, reminder, use, now) for reminder in drawing if is_known]
    coming, again = tee(islice(heapq.merge(*each), MOST_FORESEEN))
    runs_out, lacking = _covered_and_not(coming, left - unmarked, now, until)
    is_days_later = runs_out and lacking and lacking - runs_out >= LAST_WARNING
    long_after = lacking if is_days_later and not any(map(doses.is_as_needed, drawing)) else None
    end, lead = long_after or runs_out, timedelta(days=stock.warn_days)
    if stock.warn_left is None:
        warnings = sorted({end - lead, end - min(lead, LAST_WARNING)}) if end else []
    else:
        # A dose that is not marked counts only once it takes the stock below the number.
        spare = left - unmarked - stock.warn_left
        low = now if left <= stock.warn_left or spare < 0 else _covered_and_not(again, spare, now, until)[1]
        warnings = sorted(filter(None, [low, end and end - LAST_WARNING]))
    return Forecast(max(left, 0), unmarked, is_known, runs_out, long_after, warnings)


def used_since(session: Session, stock: Stock, start: datetime, now: datetime) -> float:
    """Returns how much the doses used that were taken since an instant."""
    return _used(session, stock, start, now + GRACE)[0]


def carry_forward(session: Session, stock: Stock, until: datetime) -> None:
    """Takes the doses before an instant into the ledger itself, so that their rows can be pruned."""
    if counted_at(stock) >= until:
        return
    (first, *rest), sent = stock.ledger, warnings_sent(stock)
    taken, _ = _used(session, stock, counted_at(stock), until - timedelta.resolution)
    corrections = sum(entry["quantity"] for entry in rest if entry.get("is_correction"))
    used = LedgerEntry(at=until.isoformat(), quantity=corrections - taken, is_correction=True)
    refills = [entry for entry in rest if not entry.get("is_correction")]
    stock.ledger = [first | {"at": until.isoformat()}, used, *refills]
    note_warnings_sent(stock, sent)  # The count has a new date, but it is no new count.


def warnings_sent(stock: Stock) -> int:
    """Returns how many warnings have gone out since the count, the refills or the lead last changed."""
    return stock.warned["count"] if stock.warned and stock.warned["about"] == _warned_about(stock) else 0


def note_warnings_sent(stock: Stock, count: int) -> None:
    stock.warned = {"count": count, "about": _warned_about(stock)}


def _warned_about(stock: Stock) -> str:
    refills = sum(not entry.get("is_correction") for entry in stock.ledger)
    lead = f"{stock.warn_left:g} left" if stock.warn_left else stock.warn_days
    return f"{stock.ledger[0]['at']} {refills} {lead}"


def _used(
    session: Session, stock: Stock, start: datetime, end: datetime, due_by: datetime | None = None
) -> tuple[float, float]:
    """Returns how much the doses of a stretch used: those that were taken, and those that are not marked."""
    use, total = use_of(session, stock), {True: 0.0, False: 0.0}
    for same in stored.count_doses(session, stock.medicine, start, end, due_by or end):
        total[same.is_taken] += same.doses * (use(doses.as_taken(same)) or 0)
    return total[True], total[False]


def _covered_and_not(
    coming: Iterator[tuple[datetime, float]], left: float, now: datetime, until: datetime | None
) -> tuple[datetime | None, datetime | None]:
    """Returns the last dose that a quantity covers and the first that it does not, unless it is enough."""
    covered = now
    for at, used in coming:
        if used and (left := round(left - used, 6)) < 0:
            return covered, max(at, now)
        if until and used and at > until:
            break
        covered = max(at, now) if used else covered
    return None, None


def _coming(
    session: Session, reminder: Reminder, use: Use, now: datetime
) -> Iterator[tuple[datetime, float]]:
    """Yields each dose to come, and what it will use."""
    if doses.is_as_needed(reminder):
        yield from _at_recent_rate(session, reminder, use, now)
        return
    if reminder.problem or (
        reminder.is_paused and not (reminder.stopped_by or timing.paused_until(reminder))
    ):
        return
    live = timing.not_yet_rung(occurrences.live_of(session, reminder))
    moved = [(row.ring_at, row.amount) for row in live if row.ring_at and not doses.is_dose(row, now)]
    ahead = occurrences.due_between(session, reminder.id, now, NEVER)
    moved += [(row.due_at, row.amount) for row in ahead if record.has_rung_unanswered(row)]  # Rang early.
    used_by = cache(lambda amount: use(doses.dosage_of(reminder, amount)) or 0)
    planned = ((dose.at, dose.amount) for dose in owed(version_of(reminder), record_of(reminder)))
    for at, amount in heapq.merge(sorted(moved, key=lambda dose: dose[0]), planned, key=lambda dose: dose[0]):
        yield at, used_by(amount)


def _at_recent_rate(
    session: Session, reminder: Reminder, use: Use, now: datetime
) -> Iterator[tuple[datetime, float]]:
    lately = occurrences.due_between(session, reminder.id, now - USUAL_USE_OVER, now)
    one = use(doses.dosage_of(reminder)) or 0
    used = sum(use(doses.as_taken(row)) or 0 for row in lately if doses.taken_at(row))
    at = now
    while one and used and at < now + limits.FURTHEST:
        yield (at := at + min(USUAL_USE_OVER * one / used, limits.FURTHEST)), one
