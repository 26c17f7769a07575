"""Reads a change for a while, as a clinic gives it: "no warfarin for 2 days, then 2mg"."""

import re
from typing import NamedTuple

from reminderd.when import amounts, drug_words
from reminderd.when.grammar import label_words
from reminderd.when.grammar.mentions import split_stretch

MOST_STEPS, MOST_DAYS = 6, 7
THEN = re.compile(r"(?i)[,;.]? (?:and )?then,? |[,;] (?=back to|\d+(?:\.\d+)? ?[a-z]+ (?:for|on|to))")
AMOUNT = rf"(?:{amounts.NUMBER}) ?{amounts.UNIT}(?: of)?"
CLOCK = r"(?:\d\d?(?:[:.]\d\d)?(?: ?[ap]\.?m\.?)?|noon|midday)"
CLOCKS = (
    rf"(?:(?:at|to) {CLOCK}(?! ?{amounts.UNIT})|\d\d?(?::\d\d ?[ap]m|"
    rf":\d\d| ?[ap]m))(?:(?:,| and) (?:at )?{CLOCK})*"
)
OFF = (
    r"no(?: doses?(?: of)?)?|none(?: of)?|nothing|skip|miss|omit|hold|"
    r"withhold|stop|pause|off|(?:do not|don'?t) take"
)
AS_BEFORE = (
    r"(?:as |(?:the |my )(?=\w+ dose))?(?:before|normal|usual)(?: dose|"
    r" time)?|resume|restart|carry on|continue"
)
FOR_A_WHILE = r"only|just|instead|temporarily|(?:go )?back(?: (?:up|down))?(?: to)?"
FILLER = (
    r"take|have|give|i|should|my|the(?! next|\s+\d| weekend| rest)|is|it|dose|be|will|"
    r"(?:increase|reduce|change|move|lower|drop)(?: to)?|to(?= *$)"
)
ONWARDS = r"from|starting|onwards?"
LEAD_IN = re.compile(
    r"(?i)^(?:inr(?: is| was)? [\d.]+\W+(?:so )?)?"
    r"(?:(?:the |my )?(?:clinic|doctor|gp|nurse|pharmacist|hospital) (?:says?|said|told me)(?: to)?:? )?"
)
DAILY = r"daily|(?:a|per|each|every) (?:day|night|morning|evening)"


class Step(NamedTuple):
    """What holds on some days. With no days it holds from the end of the step before."""

    days: tuple[str, ...]  # Each is a stretch of time.
    amount: str = ""
    clocks: tuple[str, ...] = ()
    is_off: bool = False
    is_lasting: bool = False  # It holds from its first day on.


class Change(NamedTuple):
    name: str  # The words that are left, which should name a medicine.
    steps: tuple[Step, ...]
    is_plain: bool  # It says that it is only for a while.


def read_change(text: str) -> Change | None:
    """Returns None unless each clause gives an amount, times or a break, and all but the last some days."""
    clauses, steps, names = THEN.split(LEAD_IN.sub("", text)), list[Step](), []
    if drug_words.is_errand(clauses[0].casefold()):
        return None
    is_plain = bool(_take(text, f"{FOR_A_WHILE}|{AS_BEFORE}")[1])
    for n, clause in enumerate(clauses[:MOST_STEPS]):
        rest, returns = _take(clause, AS_BEFORE if n else "(?!)")
        rest, off = _take(rest, OFF)
        rest, given = _take(rest, AMOUNT)
        rest, clocks = _take(rest, CLOCKS)
        rest = _take(rest, FOR_A_WHILE + f"|{DAILY}" * (is_plain or any(step.is_off for step in steps)))[0]
        if n and not given:
            rest, given = _take(rest, rf"^(?:{amounts.NUMBER})(?! ?{label_words.PERIOD})")
        if len(given) > 1 or len(clocks) > 1 or (off and (given or clocks)):
            return None
        rest, days = _days(_take(rest, FILLER)[0])
        is_lasting = len(clauses) == 1 and bool(_take(rest, ONWARDS)[1])
        rest = _take(rest, ONWARDS)[0] if is_lasting else rest
        names.append(_take(rest, "and|on|for|to|,")[0])
        if not (off or given or clocks):
            if not (returns and n == len(clauses) - 1):
                return None
            continue
        amount = "".join(given).removesuffix(" of")
        steps.append(
            Step(days, amount, tuple(re.findall(f"(?i){CLOCK}", "".join(clocks))), bool(off), is_lasting)
        )
    if len(clauses) > MOST_STEPS or not all(step.days for step in steps[: max(1, len(clauses) - 1)]):
        return None
    if len({name.casefold() for name in names if name}) > 1 or (steps[-1].is_off and not steps[-1].days):
        return None
    return Change(max(names), tuple(steps), is_plain)


def _take(text: str, pattern: str) -> tuple[str, list[str]]:
    """Splits a text into its other words and the pattern's matches."""
    whole = re.compile(rf"(?<![\w.])(?:{pattern})(?![\w'])", re.IGNORECASE)
    return " ".join(whole.sub(" ", text).split()).strip(" ,.:-"), [found[0] for found in whole.finditer(text)]


def _days(text: str) -> tuple[str, tuple[str, ...]]:
    text = re.sub(r"(?i)(?<!for )(?<!next )(?<!in )\b(?=(?:\d+|two|three) (?:days|nights)\b)", "for ", text)
    split = [split_stretch(part) for part in re.split(r"(?i)(?:,? and |, | & )", text, maxsplit=MOST_DAYS)]
    return " ".join(rest for rest, _ in split), tuple(stretch for _, stretch in split if stretch)
