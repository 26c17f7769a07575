"""Takes out the clauses that can stand anywhere in a message: a medicine's limits, a stock's warning."""

import re

from reminderd.readers.english.frames import Frame
from reminderd.readers.english.matching import Prepared
from reminderd.readers.english.normaliser import Words
from reminderd.when import amounts
from reminderd.when.grammar.mentions import LENGTH
from reminderd.when.grammar.parser import read_duration
from reminderd.when.instants import DAY

AS_NEEDED = r"(?:only )?(?:as (?:and when )?(?:needed|required|necessary)|p\.?r\.?n\.?)"
IF_NEEDED = r"(?:only )?(?:if|when) (?:needed|required|necessary|i need (?:it|them))"
AT_MOST = r"(?:at most|max(?:imum)?\.?(?: of)?|(?:no|not|never) more (?:often )?than|up to)"
SHORTEST = r"(?:(?P<shortest>\d+) ?(?:-|–|to) ?(?=\d+ ?h))?"  # Of "every 4-6 hours", the gap is the 4.
GAPS = (
    rf"(?P<limit>{AT_MOST} )?(?:(?:once|one dose|one) )?(?:every |q(?=\d)){SHORTEST}(?P<length>{LENGTH})"
    r"(?P<after> at (?:the )?most| max)?",
    rf"(?P<limit>(?:with |leave )?(?:at least|min(?:imum)?) )?{SHORTEST}(?P<length>{LENGTH}) "
    r"(?:apart|between(?: doses)?|gap)(?P<after>)",
)
MOST = (
    rf"(?:and |but )?{AT_MOST} (?P<most>(?:{amounts.NUMBER})(?: ?{amounts.UNIT})?|once|twice)"
    r"(?: ?(?:times|x|doses?))?"
    rf"(?: daily|(?: ?/ ?| (?:an?|per|in(?: any| an?)?|every|each) )(?P<length>{LENGTH}))"
)
WARNING = (
    r"(?:and )?(?:warn|tell|remind|alert) me (?P<lead>.{1,30}?) "
    r"(?:ahead|in advance|before(?P<runs_out> it runs out)?)"
)


def without_limits(message: Words) -> Prepared:
    """Takes out "as needed", a gap and a most for the day. A limit alone also means as needed."""
    words, is_sure = _take(message, AS_NEEDED)
    words, is_maybe = _take(words, IF_NEEDED)
    words, most = _take_most(words)
    words, gap, is_limit = _take_gap(words)
    has_amount = amounts.AMOUNT.search(message.text)
    is_medicine = has_amount or (read_duration(gap) or DAY) < DAY
    # "Remind me to stretch every hour, up to 5 times a day" asks to be rung.
    has_most = most and (has_amount or "remind" not in message.text)
    is_as_needed = is_sure or is_limit or has_most or (is_maybe and is_medicine)
    how = "" if is_sure or is_maybe else "limit"
    return (
        (words, Frame(how=how, length=gap, amount=most)) if is_as_needed and not words.is_question else None
    )


def without_warning(message: Words) -> Prepared:
    """Takes out "warn me a week ahead". What is left of "before it runs out" is a phrase of its own."""
    words, warning = _take(message, WARNING)
    if words.is_question or (warning and not read_duration(warning["lead"])):
        return None
    if warning and warning["runs_out"] and not re.search(r"\d|\bout of\b", words.text):
        words = words.replaced(0, 0, "runs out")
    return words, Frame(length=warning["lead"] if warning else "")


def _take_most(words: Words) -> tuple[Words, str]:
    rest, found = _take(words, MOST)
    if not found or (found["length"] and read_duration(found["length"]) != DAY):
        return words, ""
    return rest, {"once": "1", "twice": "2"}.get(found["most"]) or words.as_typed(*found.span("most"))


def _take_gap(words: Words) -> tuple[Words, str, bool]:
    """Returns the other words, the gap, and whether it was given as a limit."""
    for way in GAPS:
        rest, found = _take(words, way)
        if found and read_duration(gap := re.sub(r"^\d+", found["shortest"] or r"\g<0>", found["length"])):
            return rest, gap, bool(found["limit"] or found["after"]) and not found[0].startswith("up to")
    return words, "", False


def _take(words: Words, clause: str) -> tuple[Words, re.Match[str] | None]:
    found = re.search(rf"(?<![\w@])(?:{clause})(?!\w)", words.text)
    return words.replaced(*found.span()) if found else words, found
