"""Reads amounts that take turns: on alternate days, by weekday or by time of day."""

import re
from itertools import chain

from reminderd.when.grammar.clauses import LENGTHS, Clause, PlanText, Token
from reminderd.when.grammar.parts import (
    TIME_OF_DAY,
    WEEKDAY_SLOTS,
    BadPlan,
    Order,
    Outline,
    Parts,
    StageParts,
    merge,
)
from reminderd.when.grammar.stage_words import AMOUNT, DOSE, FILLER
from reminderd.when.grammar.stages import amount_of, with_units

_LIST = rf"{DOSE}(?: ?(?:,? ?(?:and|&|or|then|with)|[,/]) ?{DOSE}){{1,6}}"
_ALTERNATE_DAYS = r"(?:on )?alternat(?:e|ing) (?:days|nights|evenings|mornings)"
_ALTERNATING = re.compile(
    rf"(?<![\w.:])(?:alternat(?:e|es|ing|ely)(?: days| daily| doses)?(?: between| of)?:? {_LIST}"
    rf"(?:,? {_ALTERNATE_DAYS})?|"
    rf"{_ALTERNATE_DAYS}:? {_LIST}|"
    rf"(?:{_LIST}|{AMOUNT}/{AMOUNT}),? (?:{_ALTERNATE_DAYS}|alternat(?:ing|ely)|in turn)|"
    rf"{DOSE},? alternat(?:ing|ed) with {DOSE}(?:,? {_ALTERNATE_DAYS})?|"
    rf"{DOSE} (?:on )?one day,? (?:and |then )*{DOSE} (?:on )?the (?:next|other)(?: day)?)"
)
_DOSE = re.compile(rf"(?<![\w.])(?!one day){DOSE}")


def alternating(text: PlanText, plan_words: list[Token]) -> tuple[str, Parts] | None:
    """Reads "alternating 5mg and 2.5mg". Gives the rest of the message, and the plan's parts."""
    if not (found := _ALTERNATING.search(text.lower)) or not re.search(AMOUNT, found[0]):
        return None
    typed = [text.typed(*dose.span()) for dose in _DOSE.finditer(text.lower, *found.span())]
    rest = text.without([Token("cut", *found.span(), found[0])])
    others = [token for token in plan_words if not found.start() <= token.start < found.end()]
    if any(token.kind not in ("length", "amount") for token in others):
        raise BadPlan("Amounts that alternate cannot also have stages. Set each part by itself.", rest)
    order = Order.BY_DAY if re.search("day|daily|nights|evenings|mornings", found[0]) else Order.BY_DOSE
    stages = tuple(StageParts(amount) for amount in with_units(typed))
    return rest, Parts(outline=Outline(stages, order, cycles=True), repeats=True)


def by_clock_or_weekday(text: PlanText, clauses: list[Clause]) -> tuple[str, Parts] | None:
    """Reads "5mg on weekdays, 2.5mg at weekends" and "2 tablets at 8am and 1 at 8pm", if they repeat."""
    if len(clauses) < 2 or not any(clause.of("amount") for clause in clauses):
        return None
    clauses = [clause.with_number_as_amount() for clause in clauses]
    everything = Clause.joined(clauses)
    by_weekday = bool(clauses[1].of("others") or _phrases_with(clauses[1], WEEKDAY_SLOTS))
    slots = WEEKDAY_SLOTS if by_weekday else TIME_OF_DAY
    picks = [_phrases_with(clause, slots) for clause in clauses]
    days = {day for token in everything.of("phrase") for day in token.parts.weekdays or ()}
    repeats = everything.of("others", "length") or everything.repeats
    if not (repeats or len(days) == 7) or not all(clause.of("amount") for clause in clauses):
        return None
    may_lack_times = 1 if by_weekday else 0  # One clause may be for "the other days".
    if sum(not tokens for tokens in picks) > may_lack_times or len(everything.of(*LENGTHS)) > 1:
        return None
    cuts = everything.of("amount", "others", "except", "then") + list(chain(*picks))
    known = {token.text for token in clauses[0].of("word")}
    for clause, tokens in zip(clauses[1:], picks[1:], strict=True):
        end = max(token.end for token in tokens + clause.of("amount", "others"))
        inner = [
            token
            for token in clause.of("word", "number", "separator")
            if token.end <= end or clause is not clauses[-1]
        ]
        if any(
            token.kind != "separator" and token.text not in known and not FILLER.fullmatch(token.text)
            for token in inner
        ):
            return None  # Perhaps another medicine.
        cuts += inner
    amounts = with_units([amount_of(text, clause) for clause in clauses])
    stages = tuple(
        StageParts(amount, merge(*(token.parts for token in tokens)))
        for amount, tokens in zip(amounts, picks, strict=True)
    )
    outline = Outline(stages, Order.BY_WEEKDAY if by_weekday else Order.BY_CLOCK, cycles=True)
    return text.without(cuts), Parts(outline=outline, repeats=True)


def _phrases_with(clause: Clause, slots: set[str]) -> list[Token]:
    return [token for token in clause.of("phrase") if token.parts.filled() & slots]
