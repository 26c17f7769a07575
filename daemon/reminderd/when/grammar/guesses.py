"""Tells a reading that the words settle from one that rests on a convention."""

import re

from reminderd.when.grammar import words
from reminderd.when.grammar.outlines import split_plan
from reminderd.when.grammar.own_terms import spell_out
from reminderd.when.grammar.results import Context
from reminderd.when.grammar.splitting import split_message

LENGTH = re.compile(rf"(?:\d ?|\b)(?:{words.UNIT})\b")


def is_guess(text: str, context: Context) -> bool:
    """Tells whether a request that was read has a default time, a bare hour, or time words in its task."""
    rest, planned = split_plan(spell_out(text, context))
    message = split_message(rest, repeats=bool(planned.outline))
    if message.kept or message.doubtful or LENGTH.search(message.task().casefold()):
        return True
    parts = [phrase.parts for phrase in message.times] + [planned]
    if clocks := [clock for part in parts for clock in part.clocks or ()]:
        return not (all(clock.exact for clock in clocks) or any(part.day_parts for part in parts))
    return not any(part.delay or (part.every and part.every.seconds) for part in parts)
