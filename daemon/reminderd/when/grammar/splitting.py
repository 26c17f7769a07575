"""Splits a message into its time and its task."""

import re
from dataclasses import replace
from itertools import pairwise

from reminderd.when.grammar import words
from reminderd.when.grammar.parts import CLEAR_FORMS, DAILY, DAY_SLOTS, Form, Parts, Phrase, Unsettled, merge
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.spelling import fold
from reminderd.when.grammar.split_text import LINK, POLITE, THANKS, SplitText, narrows, settled_slots
from reminderd.when.instants import DAY

BREAK = re.compile(words.BREAK)
# What may lie between two phrases that belong together.
GAP = re.compile(rf"(?:[\s,:;.!()–—-]|{POLITE}|{THANKS})*")
# After one of these, a time says something about the task: "the 5pm train", "a table for Friday".
DESCRIBES = re.compile(r"\b(?:the|an?|my|y?our|his|their|for|of|about|from|to(?: plan)?|is|are|was|it's) $")
# After one of these, a time adds to the one before or corrects it.
ADDS = re.compile(r"(?:\b(?:and|then|or|but|also|again|no|not|sorry)|[,&.*])\W{0,3}$")
FOR = re.compile(r"\b(?:for|to) $")


def split_message(text: str, *, repeats: bool = False) -> SplitText:
    """Sorts a message's phrases into time and task, by the words around them.

    With `repeats`, the message is known to be a series even if no phrase says so.
    """
    message = SplitText(*fold(text))
    phrases = find_phrases(folded := message.folded)
    rate = next((p.parts for p in phrases if p.parts.repeats and p.form is not Form.WEAK), None)
    rate = rate or (Parts(repeats=True) if repeats else None)
    stated = Parts()  # The time given in "remind me … to", before the task begins.
    for n, phrase in enumerate(phrases):
        last = message.taken[-1] if message.taken else None
        if linked := _with_its_link(message, phrase, phrases, repeats=bool(rate)):
            message.taken.append(linked)
            continue
        # A phrase is attached if no word of the task lies before it, and closed if no noun follows it.
        attached = bool(GAP.fullmatch(folded, message.end_of_taken, phrase.start))
        following = phrases[n + 1].start if n + 1 < len(phrases) else len(folded)
        closed = bool(BREAK.match(folded, phrase.end) or GAP.fullmatch(folded, phrase.end, following))
        opens_task = re.match(rf"\W*{LINK}", folded[message.end_of_taken : phrase.start])
        if opens_task and message.asks and not stated.filled():
            stated = merge(*(taken.parts for taken in message.times))
        before = folded[max(0, phrase.start - 12) : phrase.start]
        described = not attached and (
            DESCRIBES.search(before)
            or (phrase.parts.clocks and folded.startswith("for ", phrase.start))  # "an alarm for 6"
            or (before.endswith(" her ") and folded[phrase.start].isdigit() and not closed)
            or (_adds_nothing(phrase.parts, stated) and not ADDS.search(before))
            or (n and phrases[n - 1] is not last and _runs_into(phrases[n - 1], phrase, folded))
        )
        match phrase.form:
            case Form.LEAD_IN | Form.OPTION:
                take, doubt = True, False
            case Form.SETTING:
                take, doubt = not message.has(Form.LEAD_IN, Form.NAMING), False
            case Form.NAMING:
                is_first = not message.has(Form.LEAD_IN, Form.NAMING)
                take, doubt = is_first and (attached or message.has(Form.SETTING)), False
            case Form.OPENER:
                take, doubt = attached and not message.asks, False
            case _ if described:
                take, doubt = False, not message.times and phrase.form in CLEAR_FORMS
            case Form.SURE:
                take, doubt = True, False
            case Form.LOOSE:
                take, doubt = attached or closed or bool(ADDS.search(before)), True
            case Form.WEAK:
                take, doubt = attached and closed, attached or closed
            case Form.LENGTH:
                alone = all(other is phrase or not other.is_time for other in phrases)
                take, doubt = alone and attached and closed, alone and (attached or closed)
            case Form.LIMIT:
                take, doubt = _judge_limit(phrase, folded, rate, attached=attached)
        (message.taken if take else message.doubtful if doubt else message.kept).append(phrase)
    return message


def split_or_whole(text: str) -> SplitText:
    """Splits the text of a series, or leaves it all to the task if it cannot be split."""
    try:
        return split_message(text, repeats=True)
    except Unsettled:
        return SplitText(*fold(text))


def _day_after_about(message: SplitText, phrase: Phrase, phrases: tuple[Phrase, ...]) -> Phrase | None:
    """Takes the day in "remind me about tomorrow meeting at 10" as the day to ring."""
    is_only_day = not any(other.parts.filled() & DAY_SLOTS for other in phrases if other is not phrase)
    has_clock = any(other.parts.clocks for other in phrases)
    return phrase._replace(start=message.end_of_taken) if is_only_day and has_clock else None


def _is_timer(message: SplitText, phrase: Phrase, phrases: tuple[Phrase, ...]) -> bool:
    """Whether a length is that of a timer that is being set, as in "a 5 minute timer"."""
    names = (message.folded[other.start : other.end] for other in phrases if other.form is Form.NAMING)
    if message.has(Form.LEAD_IN) or not any(re.search("time|count ?down", name) for name in names):
        return False
    is_set = any(other.form is Form.SETTING or other.start == phrase.end + 1 for other in phrases)
    return is_set or message.has(Form.NAMING)


def _with_its_link(
    message: SplitText, phrase: Phrase, phrases: tuple[Phrase, ...], *, repeats: bool
) -> Phrase | None:
    """Takes a phrase with the "for" or "about" before it, where that stands for "at", "on" or "in".

    So it is in "a timer for 5 minutes" and "every day for 8pm". Gives None where it is not.
    """
    folded, parts, since = message.folded, phrase.parts, message.end_of_taken
    link = FOR.search(folded, since, phrase.start)
    start = link.start() if link else phrase.start
    follows = bool(message.taken and GAP.fullmatch(folded, since, start))
    if parts.filled() & DAY_SLOTS and folded[since:start] in (" about ", " of "):
        return _day_after_about(message, phrase, phrases)
    if parts.filled() == {"span"} or phrase.form is Form.LENGTH:
        is_only_time = not (repeats or message.times or any(other.form in CLEAR_FORMS for other in phrases))
        is_set_for = follows and message.has(Form.NAMING, Form.SETTING)
        if is_only_time and (is_set_for or _is_timer(message, phrase, phrases)):
            return Phrase(start, phrase.end, Form.SURE, Parts(delay=parts.span or parts.delay))
    elif link and phrase.form in CLEAR_FORMS:
        is_new = not any(parts.filled() & taken.parts.filled() - {"repeats"} for taken in message.times)
        later = [other for other in phrases if other.start > phrase.start and other.form is Form.SURE]
        is_last = all(GAP.fullmatch(folded, a.end, b.start) for a, b in pairwise([phrase, *later]))
        is_set_for = message.has(Form.NAMING) and not message.times and is_last
        can_link = link[0] == "for " or message.has(Form.NAMING, Form.OPENER)
        if is_new and can_link and (follows or is_set_for):
            return phrase._replace(start=start)
    return None


def _adds_nothing(new: Parts, stated: Parts) -> bool:
    """Whether a time inside the task says only what the time before the task has settled."""
    slots = {"days_ahead"} if new.delay and not new.delay.seconds else new.filled()
    is_narrower = narrows(new, stated) and not (stated.clocks and stated.weekdays)
    return slots <= settled_slots(replace(stated, repeats=None, every=None)) and not is_narrower


def _runs_into(kept: Phrase, phrase: Phrase, folded: str) -> bool:
    """Whether a phrase directly follows a time that the task keeps."""
    return kept.form in CLEAR_FORMS and bool(GAP.fullmatch(folded, kept.end, phrase.start))


def _judge_limit(phrase: Phrase, folded: str, rate: Parts | None, *, attached: bool) -> tuple[bool, bool]:
    """Decides whether a limit belongs to the time, and if not, whether that is in doubt."""
    limit = phrase.parts
    step = rate.every.approximately() if rate and rate.every else DAY
    if limit.window:
        is_bare = re.fullmatch(r"[\d\s–-]+", folded[phrase.start : phrase.end])  # "exercises 13-15"
        return (any(clock.exact for clock in limit.window) and not is_bare) or step < DAY, True
    is_one_day = rate and limit.span == DAILY == rate.every  # "3 times a day for 1 day"
    if limit.span and limit.span.approximately() <= step and not is_one_day:
        return False, False  # "Stretch for 5 minutes every hour" has no end.
    if rate is None:
        return False, attached or bool(limit.start)
    return attached or not limit.count or folded.endswith("doses", 0, phrase.end), True
