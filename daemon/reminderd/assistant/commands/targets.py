"""Which reminders some words mean."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from reminderd.assistant import subject
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.views import lists

PRONOUN = re.compile(r"(?:it|(?:this|that)(?: one| reminder)?|them|the reminder|the last one)?", re.I)
FILLER = re.compile(r"a|an|the|my|our|to|about|for|of|with|reminder|one|next|take|took|taken|pay|paid")
ERRANDS = {"buy", "order", "reorder", "refill", "renew", "collect", "pick", "get", "book", "pack", "ask"}
# "The dentist appointment" is still the reminder "dentist".
GENERIC = {"appointment", "appt", "alarm", "dose", "time", "thing"}
MOST_GUESSED_AMONG = 100


class NoMatch(Refusal):
    """The words name nothing that exists, so they may mean something else altogether."""

    nearest: Reminder | None = None
    retry: Callable[..., Reply | None] | None = None  # The phrase's handler, waiting for another `which`.


class NoTask(NoMatch):
    """Whatever else they mean, they are nothing to be reminded of."""


def matching(actor: Actor, which: str) -> Sequence[Reminder]:
    """By number, as "it", or by words that its text has."""
    if number := re.fullmatch(r"#?(\d{1,10})", which):
        return [actor.reminder(int(number[1]))]
    if PRONOUN.fullmatch(which):
        if found := subject.meant_by_it(actor) or lists.current(actor):
            return found
        raise NoTask("You have no reminders here.")
    candidates = lists.current(actor)
    for wanted in (keywords(which), keywords(which) - GENERIC):
        if found := [each for each in candidates if wanted and wanted <= keywords(each.text)]:
            return found
    no_match = NoMatch("I found no reminder like “{words}”.", words=shorten(which, 60))
    no_match.nearest = _nearest(keywords(which), candidates)
    raise no_match


def each_of(actor: Actor, which: str) -> Sequence[Reminder]:
    """Several that are plainly meant together, as in "all the pills" or "#2 and the gym". Else none."""
    if every := re.fullmatch(r"(?:all|both) (.+)", which, re.IGNORECASE):
        return matching(actor, every[1])
    names = re.split(r",? and |, ", which, flags=re.IGNORECASE)
    if len(names) == 1 or any(keywords(which) <= keywords(each.text) for each in lists.current(actor)):
        return []
    found = [matching(actor, name) for name in names]
    return list(dict.fromkeys(each[0] for each in found)) if all(len(each) == 1 for each in found) else []


def is_errand_for(reminder: Reminder, words: set[str]) -> bool:
    """Having taken the pills says nothing about "refill the pills"."""
    return bool(words and set(reminder.text.casefold().split()[:1]) & ERRANDS - words)


def keywords(text: str) -> set[str]:
    words = re.findall(r"\w+", re.sub(r"['’]s\b", "", text.casefold()))
    return {word.removesuffix("s") for word in words if not FILLER.fullmatch(word.removesuffix("s"))}


def _nearest(wanted: set[str], candidates: Sequence[Reminder]) -> Reminder | None:
    """The one that has most of the words, allowing for slips of the thumb."""
    shared = {
        each: sum(bool(get_close_matches(word, own, 1, cutoff=0.8)) for word in wanted if len(word) > 2)
        for each in candidates[:MOST_GUESSED_AMONG]
        if (own := keywords(each.text[:100]))
    }
    best = [each for each, count in shared.items() if count and count == max(shared.values())]
    return best[0] if len(best) == 1 else None
