"""Notices the words of a plan that was not read, so that none is stored in part."""

import re

from reminderd.when import amounts
from reminderd.when.grammar.parts import BadPlan, Parts
from reminderd.when.grammar.spelling import fold
from reminderd.when.grammar.stage_words import (
    AMOUNT,
    CHANGE,
    COUNT,
    DOSE,
    LENGTH,
    LOWER,
    NUMBER,
    PAUSE,
    TOKENS,
    UNIT,
)

_OPENS = r"(?:[,;:\n]|\b(?:then|and|with))"
_SLOWLY, _LATER = r"(?:(?:gradually|slowly) )?", r".{0,200}?"
_NOT_LEAVE = r"(?<!book )(?<!for )(?<!request )(?<!about )(?<!my )(?<!plan )(?<![\w-])"  # "book a week off"
_FOR_A_WHILE = rf"[\d.,]{{0,8}}\d ?{amounts.UNIT}\b.{{0,40}}? for .{{1,12}}{UNIT}"
_ALWAYS = (
    rf"{_FOR_A_WHILE}\W{{1,3}}(?:(?:and|then) ){{0,2}}{_FOR_A_WHILE}",
    rf"\b(?:then|followed by)(?: take| {CHANGE} to)? {AMOUNT}(?= *(?:$|[\n,;.]|(?:for|daily|every|a day)\b))",
)
_IN_A_REPEAT = (
    rf"(?:\b(?:then|followed by|after that)|->|→),?(?: take| {CHANGE} to)? {AMOUNT}",
    rf"{_NOT_LEAVE}(?:{LENGTH}) (?:off\b(?! work)|{PAUSE})",
    rf"\b{COUNT} on\W+{COUNT} off\b|\b{UNIT} on\W+{UNIT} off\b|\b(?:off|{PAUSE}) for {LENGTH}",
    rf"{_OPENS} ?{CHANGE} by {AMOUNT}|\b{AMOUNT}{_LATER}\b{CHANGE} (?:by|(?<!up )to) {DOSE}",
    rf"\b{AMOUNT}{_LATER}{_OPENS} ?{_SLOWLY}(?:halv|doubl|taper|wean|reduc|increas|decreas|titrat)\w*",
    rf"\b{AMOUNT}{_LATER}\bthen {NUMBER}(?= *(?:$|[\n,;.]))",
    rf"\bthen {_SLOWLY}(?:half\b|halve|taper|wean|as needed|when needed|prn\b|(?:{LOWER}) (?:it|the dose))",
    rf"\balternat(?:e|ing|ely)\b(?! \w*days?\b){_LATER}\b{AMOUNT}",
    rf"\b{AMOUNT}{_LATER}\balternat(?:ing|ely)\b(?! days)",
    rf"\b{AMOUNT}{_LATER}\b{DOSE} (?:less|fewer)\b",
    # A second amount in the same unit, with no name of its own: "5mg on odd days and 2.5mg on even days".
    rf"[\d.,]{{0,8}}\d ?(?P<unit>{amounts.UNIT})\b{_LATER}{_OPENS} ?"
    rf"{NUMBER} ?(?P=unit) (?:on|for|from|after|until)\b",
    rf"\b(?:for|x) ?{COUNT} cycles\b",
    TOKENS["today"],
)
_IN_A_PLAN = (
    rf"\b{COUNT} (?:or|to)(?=$|,)",  # The start of an amount: "1 or 2 tablets".
    rf"\b(?:cycle|day|week|round) {COUNT}\b",
    r"\b(?:placebo|double|halve|skip|instead|unless|if|started|began|as needed|when needed|prn)\b",
)
_PATTERNS = [re.compile("|".join(group)) for group in (_ALWAYS, _IN_A_REPEAT, _IN_A_PLAN)]


def refuse_stray_words(text: str, parts: Parts) -> None:
    """Raises BadPlan if the text, which the parts were read from, speaks of a stage that they lack."""
    lower = re.sub(r"[^\S\n]+", " ", fold(text, keep_labels=True)[0])
    for pattern, applies in zip(_PATTERNS, (True, parts.repeats, parts.outline), strict=True):
        if applies and (found := pattern.search(lower)):
            last_words = " ".join(found[0].strip(",;: ").split()[-10:])
            raise BadPlan(
                "I cannot place “{words}” in a plan. Give each stage a length, "
                "as in “40mg for 3 days, then 20mg” or “21 days on, 7 days off”.",
                words=last_words,
            )
    for stage in parts.outline.stages if parts.outline else ():
        if stage.amount and (others := amounts.amounts_like(text, stage.amount)):
            raise BadPlan("I cannot tell which stage “{words}” belongs to.", words=others[0][0])
