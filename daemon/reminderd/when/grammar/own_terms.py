"""Spells out the time words whose meaning depends on who wrote them."""

import re

from reminderd.when.grammar.results import Context
from reminderd.when.zones import has_initials

BEDTIME = re.compile(r"\bat bed ?time\b", re.IGNORECASE)
INITIALS = re.compile(r"(?:(?<=\d )|(?<=[ap]m )|(?<=noon ))[a-z]{1,3}[sd]t\b", re.IGNORECASE)


def spell_out(text: str, context: Context) -> str:
    """Puts in the user's bedtime, and their own zone for its initials: in China, CST is not Chicago's."""

    def zone_for(initials: re.Match[str]) -> str:
        is_own = "/" in context.zone.key and has_initials(context.zone, initials[0], context.now.year)
        return context.zone.key if is_own else initials[0]

    if bedtime := context.times.bedtime:
        text = BEDTIME.sub(f"at {bedtime:%I:%M}{'pm' if bedtime.hour >= 12 else 'am'}", text)
    return INITIALS.sub(zone_for, text)
