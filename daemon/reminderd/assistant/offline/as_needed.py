"""Reads what is said about a medicine that is taken as needed: its limits, and when they allow another."""

import re
from datetime import timedelta

from reminderd.actions.as_needed import SetAsNeeded, SetCeiling
from reminderd.assistant.commands import dose_targets
from reminderd.assistant.commands.said import Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Choice, Reply, decide, do
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import occurrences
from reminderd.store.tables import Reminder
from reminderd.views import lists, medicines
from reminderd.when import amounts
from reminderd.when.grammar import mentions
from reminderd.when.grammar.parser import read_duration, read_request
from reminderd.when.grammar.results import Request
from reminderd.when.instants import DAY

AS_NEEDED = r"(?:only )?(?:as (?:and when )?(?:needed|required|necessary)|p\.?r\.?n\.?)"
IF_NEEDED = r"(?:only )?(?:if|when) (?:needed|required|necessary|i need (?:it|them))"
AT_MOST = r"(?:at most|max(?:imum)?\.?(?: of)?|(?:no|not|never) more (?:often )?than|up to)"
LENGTH = rf"(?P<length>{mentions.LENGTH})"
RANGE_END = r"(?<=\d) ?(?:-|–|to) ?\d+"  # Of "every 4-6 hours", the gap is the 4.
GAPS = (
    rf"(?P<limit>{AT_MOST} )?(?:(?:once|one dose|one) )?(?:every |q(?=\d)){LENGTH}"
    r"(?P<after> at (?:the )?most| max)?",
    rf"(?P<limit>(?:with |leave )?(?:at least|min(?:imum)?) )?{LENGTH} "
    r"(?:apart|between(?: doses)?|gap)(?P<after>)",
)
MOST = (
    rf"(?:and |but )?{AT_MOST} (?P<most>(?:{amounts.NUMBER})(?: ?{amounts.UNIT})?|once|twice)"
    r"(?: ?(?:times|x|doses?))?"
    rf"(?: daily|(?: ?/ ?| (?:an?|per|in(?: any| an?)?|every|each) ){LENGTH})"
)
WHEN_NEXT = (
    r"^(?:when|how soon|how long (?:until|till|before)) (?:can|may|could) i|^(?:can|may) i|"
    r"^how long (?:until|till|before) (?:i can|my next)|^when(?:'s| is) (?:my|the) next|"
    r"^is it (?:ok|too soon) to"
)
OPENING = (
    r"^(?:remind(?: me)?(?: to| about)?|i|add|log|track|set up|change|make|can|may)(?= )|^(?:take|use)(?= )"
)


def read(actor: Actor, text: str) -> Reply | None:
    return _next_dose(actor, Said(text.rstrip("?"))) or (None if text.endswith("?") else setting(actor, text))


def setting(actor: Actor, text: str) -> Reply | None:
    """Reads a medicine, "as needed", a gap and a most for the day. A ceiling alone also means as needed."""
    said = Said(text)
    is_sure, is_maybe = said.take(AS_NEEDED), said.take(IF_NEEDED)
    most = _take_most(said)
    gap, is_ceiling = _take_gap(said)
    is_medicine = bool(amounts.AMOUNT.search(text)) or (gap is not None and gap < DAY)
    # "Remind me to stretch every hour, up to 5 times a day" asks to be rung.
    is_limit = is_ceiling or (most and (amounts.AMOUNT.search(text) or "remind" not in text.casefold()))
    if not (is_sure or is_limit or (is_maybe and is_medicine)):
        return None
    if Said(said.text).take(rf"{AT_MOST}|at least|apart|(?:every|per) {LENGTH}"):
        raise NoTask("I could not read that limit. Say it like: at most every 6 hours, max 4 doses a day")
    said.take_all(OPENING)
    said.take(r"(?:and|but|is|to)$")
    if known := _known(actor, said):
        if gap or most:
            choices = [Choice(shorten(log.text, 40), [SetCeiling(log.id, gap, most)]) for log in known]
            return decide(actor, choices)
    elif not gap and isinstance(read_request(said.text, actor.context), Request):
        return None  # "Water the plants as needed every Sunday" does have times.
    return do(SetAsNeeded(said.text, gap, most))


def _known(actor: Actor, said: Said) -> list[Reminder]:
    """Returns the as-needed medicines that the words name. Another strength is another medicine."""
    logs = dose_targets.own_as_needed(actor)
    if not (wanted := dose_targets.name_words(said.text)):
        return dose_targets.meant_by_it(actor, logs)
    return [reminder for reminder in logs if wanted <= dose_targets.name_words(reminder.text)]


def _take_most(said: Said) -> str | None:
    rest = Said(said.text)
    found = rest.take(MOST)
    if not found or (found["length"] and read_duration(found["length"]) != DAY):
        return None
    said.text = rest.text
    return {"once": "1", "twice": "2"}.get(found["most"].casefold(), found["most"])


def _take_gap(said: Said) -> tuple[timedelta | None, bool]:
    """Returns the gap, and whether it was given as a limit."""
    for pattern in GAPS:
        rest = Said(re.sub(rf"{RANGE_END}(?= ?h)", "", said.text))
        if (found := rest.take(pattern)) and (gap := read_duration(found["length"])):
            said.text = rest.text
            return gap, bool(found["limit"] or found["after"]) and not re.match("(?i)up to", found[0])
    return None, False


def _next_dose(actor: Actor, said: Said) -> Reply | None:
    if not said.take(WHEN_NEXT):
        return None
    said.take_all(r"^(?:next|take|have|use|another|more|some|an?)|again|now|yet|next|due$")
    if not (known := _known(actor, said)):
        return None
    blocks = []
    for reminder in known:
        last = occurrences.last_done(actor.session, reminder.id)
        none = f"{reminder.text}\n{actor.translator.say('No dose is logged.')}"
        blocks.append(
            "\n".join([lists.record(actor, [last]) if last else none, *medicines.standing(actor, reminder)])
        )
    return Reply("\n\n".join(blocks), about=known[0].id if len(known) == 1 else None)
