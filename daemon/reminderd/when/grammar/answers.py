"""Joins the answer to a question about a time to the message that was asked about."""

from contextlib import suppress

from reminderd.when.grammar.bare_times import bare_plan, with_plan
from reminderd.when.grammar.daily_times import times_wanted, with_times
from reminderd.when.grammar.directions import read_with, unknown_times
from reminderd.when.grammar.label_words import CLOCK
from reminderd.when.grammar.marks import compiled
from reminderd.when.grammar.outlines import split_plan
from reminderd.when.grammar.parts import (
    DAY_SLOTS,
    PERIOD,
    REPEAT,
    TIME_OF_DAY,
    WIDE_PERIOD,
    BadPlan,
    Parts,
    Unsettled,
    merge,
)
from reminderd.when.grammar.plain_words import in_plain_time
from reminderd.when.grammar.resolve import choices_from, request_or_question
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.grammar.spelling import fold, spell_out
from reminderd.when.grammar.splitting import SplitText, split_message, split_or_whole
from reminderd.when.grammar.stray_words import refuse_stray_words


def complete(original: str, answer: str, context: Context) -> Request | Question | None:
    """Joins a bare time to the message that was asked about. None if the answer is anything else."""
    if unknown_times([original], context) and compiled(CLOCK).search(f"at {answer}"):
        original = spell_out(original, context)  # A clock time takes the place of the meal.
        return _complete(original, spell_out(answer, context), context)
    return read_with(
        lambda text, known: _complete(text, in_plain_time(answer, known), known), original, context
    )


def _complete(original: str, answer: str, context: Context) -> Request | Question | None:
    planned, fault = Parts(), None
    try:
        original, planned = split_plan(original)
        message = split_message(original, repeats=bool(planned.outline))
    except BadPlan as bad:
        message, fault = split_or_whole(bad.task), bad
    except Unsettled:
        message = SplitText(*fold(original))
    try:
        if (new := bare_plan(answer)) is None:
            return None
        if fault and not new.outline:
            raise fault
        parts = _answered(message, Parts() if new.outline else planned, new)
        refuse_stray_words(original, parts)
    except Unsettled as doubt:
        return Question(doubt.reason, message.task(), detail=doubt.detail)
    if not (new.delay or new.is_whole) and message.unread_words(parts) is not None:
        return Question(Reason.UNCLEAR, message.task(), choices_from(message.task(), [parts], context))
    return request_or_question(message.task(), parts, context)


def _answered(message: SplitText, planned: Parts, answer: Parts) -> Parts:
    """Gives the parts of a message, with what an answer adds or overrules."""
    said = [phrase.parts for phrase in message.taken if phrase.parts.days_ahead != -1]  # Not "yesterday".
    if planned.outline and answer.filled() <= TIME_OF_DAY:
        with suppress(Unsettled):
            if times_wanted(asked := merge(planned, *said)):  # They may be a later stage's times.
                return with_times(asked, answer)
    return with_plan(merge(*(old.without(_replaced_by(answer, old)) for old in said), answer), planned)


def _replaced_by(answer: Parts, old: Parts) -> set[str]:
    """Names the slots of the first message that an answer overrules. It adds to the others."""
    slots = answer.filled() | ({"times_each"} if answer.every and answer.every.seconds else set())
    if answer.delay and answer.delay.seconds:
        return DAY_SLOTS | TIME_OF_DAY | REPEAT | slots | {"zone"}
    if answer.clocks and (answer.clocks[0].exact or slots & DAY_SLOTS):
        slots |= TIME_OF_DAY
    elif answer.clocks or answer.window or (answer.day_parts and old.clocks and old.clocks[0].exact):
        slots |= {"clocks", "window"}
    narrows = not slots & (PERIOD | {"delay"}) and old.filled() <= WIDE_PERIOD
    if slots & (DAY_SLOTS | {"delay", "repeats"}) and not narrows:  # "Tuesday" narrows "next week".
        slots |= DAY_SLOTS | {"delay"}
    return slots
