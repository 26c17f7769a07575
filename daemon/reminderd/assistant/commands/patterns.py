"""Matching a message against a table of patterns. The first that fits wins, and its groups are the arguments.

No pattern spells out time words. It leaves a slot, which the grammar must accept.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

from reminderd.assistant.commands.targets import NoMatch
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.when import amounts
from reminderd.when.errors import TimeError
from reminderd.when.grammar.mentions import is_length
from reminderd.when.grammar.parser import read_span, read_time

Table = Mapping[str, Callable[..., Reply | None]]

LONGEST = 300  # Some patterns backtrack, and nothing longer is a fixed phrase.
LONGEST_SLOT = 12  # Words.
LEAD = r"(?:(?:ok(?:ay)?|yes|yep|actually|oh|oops|wait|please|pls|just|(?:can|could|would) you),? |no, ){0,3}"
TAIL = r"(?:,? (?:please|pls|thanks|thank you|thx)|(?<=\w) ?[👍✅])?[.! ]*$"
ID = r"\d{1,10}"
AMOUNT = rf"(?P<amount>(?:{amounts.NUMBER}) ?{amounts.UNIT})"
WHICH = r"(?P<which>.+)"
SOME = r"(?P<which>.+?)"  # Where an optional ending follows.
NEXT = r"(?P<upcoming>next)"
WHEN = r"(?P<when>.+)"
DELAY = rf"(?:(?:for )?(?P<minutes>\d{{1,3}})|(?:for |until |till |to )?{WHEN})"
ALL = r"(?:everything|all|(?:all (?:of )?)?(?:my |the )?reminders)"

SLOT = "\0"  # A pattern has one at most.
DAYS = rf"(?P<day>{SLOT})"  # A day, part of one, or a longer stretch.
LENGTH = rf"(?P<length>{SLOT})"
A_TIME = rf"(?P<when>{SLOT})"


def look_up(actor: Actor, text: str, table: Table) -> Reply | None:
    """Returns the reply of the first pattern that fits.

    If every pattern that fits names nothing that exists, the first one's complaint is raised.
    """
    if len(text) > LONGEST:
        return None
    words = re.sub(TAIL, "", " ".join(text.split()), count=1, flags=re.IGNORECASE)
    words = actor.translator.bare_word(words) or words
    if re.match(r"(?:can|could|would) you ", words, re.IGNORECASE):
        words = words.rstrip("?")  # Any other question mark counts: "pills taken?" ticks nothing.
    complaints, fills = [], cache(partial(_fills, actor))
    for pattern, handler in table.items():
        for arguments in _fits(pattern, words, fills):
            try:
                if reply := handler(actor, **arguments):
                    return reply
                break
            except NoMatch as complaint:
                complaint.retry = partial(handler, actor, **arguments) if "which" in arguments else None
                complaints.append(complaint)
    if complaints:
        raise complaints[0]
    return None


def _fits(pattern: str, words: str, fills: Callable[[str, str], bool]) -> Iterator[dict[str, str]]:
    """Yields the arguments for each way in which the words fit, the longest filling of the slot first."""
    if not (found := _compiled(pattern.replace(SLOT, ".+")).fullmatch(words)):
        return
    if not (slot := re.search(f"<(\\w+)>{SLOT}", pattern)):
        yield {name: value for name, value in found.groupdict().items() if value}
        return
    starts = [word.start() for word in re.finditer(r"\S+", words)]
    ends = [end.start() for end in re.finditer(r"(?<=[\w.])(?=[ ,?]|['’]?s\b|$)", words)]
    spans = [(a, b) for a in starts for b in ends if a < b and words.count(" ", a, b) < LONGEST_SLOT]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        found = _compiled(pattern).fullmatch(words[:start] + SLOT + words[end:])
        if found and found[slot[1]] and fills(slot[1], words[start:end]):
            arguments = found.groupdict() | {slot[1]: words[start:end]}
            yield {name: value for name, value in arguments.items() if value}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{LEAD}(?:{pattern})".replace("'", "['’]"), re.IGNORECASE)


def _fills(actor: Actor, slot: str, words: str) -> bool:
    """Returns whether the grammar accepts the words for a slot."""
    if slot == "length":
        return is_length(words)
    if slot == "when":
        return read_time(words, actor.context) is not None
    try:
        return read_span(words, actor.context) is not None
    except TimeError:
        return True  # It is meant as a day, and the handler will say what is wrong with it.
