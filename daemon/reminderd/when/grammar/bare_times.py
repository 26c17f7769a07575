"""Reads text that holds a time or a plan and no task, such as the answer to a question."""

import re

from reminderd.when.grammar.outlines import split_plan
from reminderd.when.grammar.parts import (
    DAY,
    TIME_OF_DAY,
    BadPlan,
    Form,
    Parts,
    Unsettled,
    merge,
)
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.spelling import fold
from reminderd.when.grammar.splitting import SplitText, split_message

MAX_BARE_TIME = 200  # Characters.
PADDING = re.compile(r"(?:[\s,.!?]|(?:and|for|please|pls|ok(?:ay)?|then|instead|thanks)\b)*")


def bare_time(text: str, *, is_plan: bool = False) -> Parts | None:
    if len(text) > MAX_BARE_TIME:
        return None
    text = " ".join(text.split())
    for folded, _ in (fold(text), fold(f"at {text}")):
        phrases = find_phrases(folded)
        if any(phrase.form in (Form.LEAD_IN, Form.SETTING, Form.NAMING) for phrase in phrases):
            return None
        edges = [0, *(edge for phrase in phrases for edge in phrase[:2]), len(folded)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        if not all(PADDING.fullmatch(folded, *gap) for gap in gaps):
            continue
        parts = merge(*(phrase.parts for phrase in phrases))
        if parts.filled() == {"span"} and not is_plan:
            return Parts(delay=parts.span)
        is_time = is_plan or parts.filled() & (DAY | TIME_OF_DAY | {"delay", "repeats"})
        if is_time:
            return parts
    return None


def bare_plan(text: str) -> Parts | None:
    """Reads text that is a time or a plan, and holds no task."""
    try:
        rest, planned = split_plan(text)
    except BadPlan as fault:
        if task_in(fault.task):
            return None
        raise
    if not planned.outline:
        return bare_time(rest)
    parts = bare_time(rest, is_plan=True)
    return with_plan(parts, planned) if parts else None


def fold_short(text: str) -> str:
    """Folds a short text and drops its closing punctuation. A long text gives an empty one."""
    return fold(" ".join(text.split()).rstrip(".,!?"))[0] if len(text) <= MAX_BARE_TIME else ""


def split_or_whole(text: str) -> SplitText:
    try:
        return split_message(text, repeats=True)
    except Unsettled:
        return SplitText(*fold(text))


def task_in(text: str) -> str:
    return split_or_whole(text).task()


def names_one_day(parts: Parts) -> bool:
    return bool(not parts.repeats and parts.filled() & DAY and len(parts.weekdays or ()) < 2)


def with_plan(parts: Parts, planned: Parts) -> Parts:
    """Joins a plan to the rest of its message. A single day that is named there is when it starts."""
    if planned.outline and names_one_day(parts):
        parts = merge(parts.without(DAY), Parts(start=parts.only(DAY)))
    return merge(parts, planned)
