"""Reads what became of a dose: who, a verb, how much, which medicine and when, in any that are given."""

import re
from collections.abc import Sequence

from reminderd.assistant import subject
from reminderd.assistant.commands import dose_targets, due_times
from reminderd.assistant.commands.marking import Account, just_ticked, reply_to
from reminderd.assistant.commands.said import Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Reply
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import shorten
from reminderd.store.tables import Reminder
from reminderd.when import amounts
from reminderd.when.instants import DAY

CORRECTING = r"^(?:no|actually|sorry|oops|correction|wait|i meant?)"
TAKE = r"(?:take|taken|have|had|use|do)"
VERBS = {
    Mark.UNMARKED: r"^un-?(?:mark|tick)",
    Mark.SKIPPED: rf"^(?:skipped|missed|forgot(?:ten)?(?: to {TAKE}|(?! to))(?: about)?|"
    rf"(?:did ?n'?t|did not|never|could ?n'?t|could not|was ?n'?t able to) (?:take|took|have|use))|"
    r"(?:(?:was|were|is|are) )?(?:not taken|skipped|missed)|(?:was|were)n'?t taken",
    Mark.DONE: r"^(?:took|taken|had|did|done|used|applied|injected|gave)|"
    r"(?:(?:was|were|is|are) )?(?:taken|done)",
}
NEVER_A_TASK = re.compile(r"^(?:took|taken|skipped)|(?:not|n.?t) take", re.IGNORECASE)
ONLY = r"(?:only |just |about )?"
AMOUNTS = (
    rf"{ONLY}(?P<amount>(?:{amounts.NUMBER}) ?{amounts.UNIT})(?: of)?",
    rf"^{ONLY}(?P<amount>(?:{amounts.NUMBER}))(?![:.]\d)(?: of)?(?: (?:an?|the|my) dose| dose)?",
    rf"(?:but )?{ONLY}(?P<amount>half|a quarter)(?: of it| a dose)?$",
    r"^(?:the |a )?(?:whole|full) (?:dose|one|tablet|thing)(?P<amount>)",
)


def read(actor: Actor, text: str) -> Reply | None:
    """Reads an account of a dose.

    A plain "took my pills" is left to the reader of Done, unless that cannot tell what is meant.
    """
    said = Said(text)
    if "?" in text or said.take(r"remind|yet|tomorrow"):
        return None
    corrects = bool(said.take(CORRECTING))
    link = said.take_person(actor)
    if not link and said.take("^(?:s?he|they)"):
        link = dose_targets.link_in_view(actor)
    said.take(r"^(?:i(?:'?ve| have)?|has|'s)")
    is_early = said.take("already|early")
    said.take(r"^(?:just|only|actually|also)")
    if said.take(r"^(?:it|that) was(?= (?:at|only|half|about))") and _is_about_a_dose_taken(actor):
        said.text, corrects = f"took {said.text}", True
    if not (verb := _take_verb(said)):
        return None
    mark, verb_words = verb
    whose = link or (None if _names_one(said) else dose_targets.link_in_view(actor))
    actor, among = dose_targets.nameable(actor, whose)
    past = said.take_past(actor, among)
    # An amount may be part of the name, as in "took the 5mg ramipril", so the name is tried with it first.
    by_amount = dose_targets.named(said.text, dose_targets.not_cancelled(among)) if _names_one(said) else []
    amount = _take_amount(said) if mark is Mark.DONE else None
    said.take(r"^(?:another|one more|an?|some)")
    is_named = _names_one(said)
    found = by_amount or _meant(actor, said, among)
    is_plain = mark is Mark.DONE and not (past or amount or link or any(map(doses.is_as_needed, found)))
    is_literal = is_named and bool(found) and _is_literal(said, found)
    is_all_that_rang = due_times.ALL_THAT_RANG.fullmatch(said.text) and subject.rang_together(actor)
    if is_plain and (is_early or is_literal or is_all_that_rang or not (is_named and found)):
        return None
    if not found:
        if link:
            raise NoTask("Nothing like that is shared with you.")
        if not is_named or (verb_words.start() == 0 and NEVER_A_TASK.search(verb_words[0])):
            raise NoTask("I found no dose like “{words}”.", words=shorten(said.text or text, 60))
        return None
    account = Account(mark, past, amount, corrects or not is_named)
    if past and past.start > actor.now + DAY:
        return None
    return reply_to(actor, found, account, is_literal)


def _take_verb(said: Said) -> tuple[Mark, re.Match[str]] | None:
    for mark, pattern in VERBS.items():
        if found := said.take(pattern):
            return mark, found
    return None


def _names_one(said: Said) -> bool:
    rest = Said(said.text)
    _take_amount(rest)
    return bool(dose_targets.name_words(rest.text) - {"dose"})


def _take_amount(said: Said) -> str | None:
    found = said.take_any(AMOUNTS)
    return found and (found["amount"] or "all")


def _is_literal(said: Said, found: Sequence[Reminder]) -> bool:
    """Returns whether the words are a reminder's own. "My meds" is not, where no reminder has that word."""
    return dose_targets.name_words(said.text) <= dose_targets.name_words(found[0].text)


def _is_about_a_dose_taken(actor: Actor) -> bool:
    return any(just_ticked(actor, reminder) for reminder in subject.meant_by_it(actor))


def _meant(actor: Actor, said: Said, among: Sequence[Reminder]) -> list[Reminder]:
    among = dose_targets.not_cancelled(among)
    if _names_one(said):
        return dose_targets.named(said.text, among)
    spoken_of = subject.meant_by_it(actor) or [row.reminder for row in subject.ringing(actor)[0]]
    return list(dict.fromkeys(one for one in spoken_of if one in among)) or dose_targets.named("", among)
