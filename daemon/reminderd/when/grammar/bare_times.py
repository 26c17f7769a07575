"""Reads text that holds a time or a plan and no task, such as the answer to a question."""

import re

from reminderd.when.grammar.outlines import split_plan
from reminderd.when.grammar.parts import DAY_SLOTS, TIME_OF_DAY, BadPlan, Form, Parts, merge
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.spelling import fold
from reminderd.when.grammar.splitting import split_or_whole

MAX_BARE_TIME = 200  # Characters.
PADDING = re.compile(r"(?:[\s,.!?]|(?:and|for|please|pls|ok(?:ay)?|then|instead|thanks)\b)*")


def bare_time(text: str, *, is_plan: bool = False) -> Parts | None:
    """Reads text that is a time and nothing else. With `is_plan`, it is what a plan's words left over."""
    if len(text) > MAX_BARE_TIME:
        return None
    text = " ".join(text.split())
    for folded, _ in (fold(text), fold(f"at {text}")):
        phrases = find_phrases(folded)
        if any(phrase.form in (Form.LEAD_IN, Form.SETTING, Form.NAMING) for phrase in phrases):
            return None
        starts, ends = [0, *(phrase.end for phrase in phrases)], [*(p.start for p in phrases), len(folded)]
        if not all(PADDING.fullmatch(folded, *gap) for gap in zip(starts, ends, strict=True)):
            continue
        parts = merge(*(phrase.parts for phrase in phrases))
        if parts.filled() == {"span"} and not is_plan:
            return Parts(delay=parts.span)
        if is_plan or parts.filled() & (DAY_SLOTS | TIME_OF_DAY | {"delay", "repeats"}):
            return parts
    return None


def bare_plan(text: str) -> Parts | None:
    """Reads text that is a time or a plan, and holds no task."""
    try:
        rest, planned = split_plan(text)
    except BadPlan as fault:
        if split_or_whole(fault.task).task():
            return None
        raise
    if not planned.outline:
        return bare_time(rest)
    parts = bare_time(rest, is_plan=True)
    return with_plan(parts, planned) if parts else None


def fold_short(text: str) -> str:
    """Folds a short text and drops its closing punctuation. A long text gives an empty one."""
    return fold(" ".join(text.split()).rstrip(".,!?"))[0] if len(text) <= MAX_BARE_TIME else ""


def names_one_day(parts: Parts) -> bool:
    return bool(not parts.repeats and parts.filled() & DAY_SLOTS and len(parts.weekdays or ()) < 2)


def with_plan(parts: Parts, planned: Parts) -> Parts:
    """Joins a plan to the rest of its message. A single day that is named there is when it starts."""
    if planned.outline and names_one_day(parts):
        parts = merge(parts.without(DAY_SLOTS), Parts(start=parts.only(DAY_SLOTS)))
    return merge(parts, planned)
