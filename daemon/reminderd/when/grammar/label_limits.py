"""Reads a label's limits, and decides whether its medicine rings or is taken as needed."""

import math
import re

from reminderd.when import amounts
from reminderd.when.dosage import Dosage, size_in
from reminderd.when.grammar import label_words as said
from reminderd.when.grammar import words
from reminderd.when.grammar.marks import Kind, Label, Need, Piece, Rate, compiled, whole_number
from reminderd.when.instants import DAY
from reminderd.when.quantities import Quantity, number_of, quantities_in

DOSES = " doses"


def find_limits(label: Label) -> Need:
    """Marks "as needed", a most for the day and a gap. "If needed" gives PERHAPS, as chores have it too."""

    def most(found: re.Match[str]) -> Piece | None:
        if label.most:
            return None
        typed = found["most"]
        rates = [rate.a_day for short, rate in said.SHORT_RATES.items() if compiled(short).fullmatch(typed)]
        if rates or found["doses"] or typed.lower() in ("once", "twice"):
            label.most = f"{rates[0] if rates else whole_number(typed)}{DOSES}"
        else:
            label.most = typed if number_of(typed) or quantities_in(typed) else str(whole_number(typed))
        return Piece(found[0])

    def gap(found: re.Match[str]) -> Piece:
        label.gap = Rate.of(found).gap
        return Piece(found[0])

    def with_reason(found: re.Match[str]) -> str:
        """Writes "prn pain" as "for pain"."""
        is_bare = found[0][0] in "pP" and compiled(said.BARE_REASON).match(label.text, found.end())
        return label.mark(Kind.LIMIT, Piece(found[0])) + " for" * bool(is_bare)

    if not label.has(said.ANY_LIMIT):
        return Need.NO
    for pattern in said.GAPS:
        label.find(Kind.LIMIT, pattern, gap)
    for pattern in said.MOSTS:
        label.find(Kind.LIMIT, pattern, most)
    if label.has(said.AS_WELL):
        return Need.NO
    if label.has(said.A_FIXED_TIME) and not label.gap:  # It is to ring, and the user will decide then.
        label.keep(f"{said.AS_NEEDED}|{said.IF_NEEDED}")
    is_sure = label.rewrite(said.AS_NEEDED, with_reason)
    is_likely = label.find(Kind.LIMIT, said.IF_NEEDED, lambda found: Piece(found[0]))
    if is_sure or is_likely:
        label.find(Kind.LIMIT, said.APART, gap)
    label.keep(said.APART)
    return Need.YES if is_sure else Need.PERHAPS if is_likely else Need.NO


def settle_limits(label: Label, need: Need) -> None:
    """Decides whether it rings. If it does not, its rate becomes a limit."""
    rates, most = label.rates, _most_in_doses(label)
    is_frequent = min([label.gap or DAY, *(rate.gap for rate in rates)]) < DAY
    has_times = label.has(rf"{Kind.RATE}|{Kind.TIME}|{said.CLOCK}|\b{words.DAYS}\b")
    if need is Need.YES or (need is Need.PERHAPS and (label.is_dose or is_frequent)):
        label.need = Need.YES
    elif (label.gap or label.most) and not has_times and (label.is_dose or not label.has("remind")):
        label.need = Need.ONLY_A_LIMIT
    elif not label.is_dose:
        label.need = Need.NO
    elif any(DAY / rate.gap > most or (rate.period == "hour" and rate.numbers[1:]) for rate in rates):
        label.need = Need.PERHAPS  # "Every 4-6 hours", or more doses than its own most.
    if label.need is not Need.NO:
        _rate_as_limit(label, most)


def _rate_as_limit(label: Label, most: float) -> None:
    gaps = [rate.gap for rate in label.rates if not rate.a_day and (not rate.times or rate.numbers == (1,))]
    label.gap = max(filter(None, [label.gap, *gaps]), default=None)
    doses = max((rate.a_day or 0 for rate in label.rates), default=0)
    if not label.gap and doses < 2:  # "At night when required"
        named = {moment.name for piece in label.of(Kind.TIME).values() for moment in piece.moments}
        doses = doses or len(named)
    if 0 < doses <= most:
        label.most = str(doses)


def _most_in_doses(label: Label) -> float:
    """Returns how many doses the most allows, and gives a bare number its unit.

    "Max 8" counts tablets, if a dose has several. A most that a dose cannot be measured by stays in the text.
    """
    if not label.most:
        return math.inf
    dose, is_bare = Dosage.read(label.without_limits), number_of(label.most)
    if is_bare and dose.unit and (dose.quantity or 1) != 1:
        label.most += f" {dose.unit if amounts.AMOUNT.fullmatch(f'1 {dose.unit}') else 'tablet'}"
    label.most = label.most.removesuffix(DOSES)
    most = next(iter(quantities_in(label.most)), Quantity(number_of(label.most) or 0))
    if size := size_in(dose, most.unit, dose):
        return most.number / size
    if label.rates:
        label.text += label.mark(Kind.KEPT, Piece(f", limit {label.most} a day"))
        label.most = None
    return math.inf
