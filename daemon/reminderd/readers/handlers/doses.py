"""Records what the user tells of a dose, such as "took half at 8:15" or "I forgot my pills"."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import Choice, NoMatch, NoTask, Reply, decide
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import Which, in_present, read_medicine, read_which, split_amount
from reminderd.readers.handlers import answers
from reminderd.readers.handlers.registry import handles
from reminderd.readers.which_dose import Account
from reminderd.store.tables import Reminder
from reminderd.when.instants import DAY


@handles("done")
def mark_dose(actor: Actor, frame: Frame) -> Reply | None:
    """Records what became of a dose, with its time and amount if those are given."""
    mark = Mark(frame.how) if frame.how in ("skipped", "unmarked") else Mark.DONE
    with_amount, past = which_reminder.split_time(actor, frame.which)
    words, amount = split_amount(with_amount.words) if mark is Mark.DONE else (with_amount.words, None)
    which = read_medicine(words)
    if words.isdecimal() and amount:  # "1 of 3" is not about #3.
        return None
    if not (actor.person or frame.is_own) and (theirs := which_reminder.for_owner(actor, which)):
        return mark_dose(theirs, frame)  # Any time is on their clock.
    found = _reminders_told_of(actor, with_amount, which)
    is_named = not which.is_it and bool(which_reminder.with_words(which.name, found))
    if mark is Mark.DONE and not (past or amount or frame.person):
        if frame.how == "given" and not any(map(doses.is_medicine, found)):
            return None
        # It is a plain "done", unless it is taken as needed or "my meds" must choose among several.
        is_general = which.is_any_medicine and not (is_named or frame.is_early)
        is_plain = (found or which.is_it) and not (is_general or any(map(doses.is_as_needed, found)))
        if is_plain or (which.is_them_all and subject.rang_together(actor)):
            return answers.done(actor, frame)
        if not found:
            return None
    if found:
        account = Account(mark, past, amount, frame.corrects or which.is_it)
        return None if past and past.start > actor.now + DAY else _mark(actor, found, account, is_named)
    if actor.person:
        raise NoTask("Nothing like that is shared with you.")
    if which.is_it or frame.is_for_the_bot:
        raise NoTask("I found no dose like “{words}”.", words=shorten(words or actor.this_turn.text, 60))
    return None


@handles("done")
def amend_dose(actor: Actor, frame: Frame) -> Reply | None:
    """Corrects the dose that was just marked, as "it was only half" does."""
    is_just_ticked = any(which_dose.just_ticked(actor, one) for one in subject.meant_by_it(actor))
    return mark_dose(actor, replace(frame, corrects=True)) if is_just_ticked else None


@handles("done")
def did(actor: Actor, frame: Frame) -> Reply | None:
    """Ticks "call Mum" for "called Mum"."""
    for words in in_present(frame.text):
        with suppress(NoMatch):
            which = which_reminder.settle(actor, read_which(words))
            if reply := mark_dose(actor, replace(frame, which=which)):
                return reply
    return None


def _reminders_told_of(actor: Actor, with_amount: Which, which: Which) -> list[Reminder]:
    among = which_reminder.not_cancelled(actor)
    if not (which.name or subject.meant_by_it(actor)):
        rang = dict.fromkeys(row.reminder for row in subject.ringing(actor)[0] if row.reminder in among)
        if rang:
            return list(rang)
    # An amount may be part of the name, as in "took the 5mg ramipril".
    by_amount = [] if which.is_it else which_reminder.find_medicines(actor, with_amount, among)
    return by_amount or which_reminder.find_medicines(actor, which, among)


def _mark(actor: Actor, found: Sequence[Reminder], account: Account, is_named: bool) -> Reply:
    """Marks the one dose that fits an account, or asks. An as-needed medicine among others must be named."""
    say, timed = actor.translator.say, [reminder for reminder in found if not doses.is_as_needed(reminder)]
    possible = [one for reminder in timed for one in which_dose.told_of(actor, reminder, account)]
    owed = [one for one in possible if one.mark is not account.mark and one.has_rung]
    # Of several medicines with one such dose each, those that have come due and are not marked so yet.
    if len(timed) > 1 and len({one.reminder for one in possible}) == len(possible):
        possible = [one for one in owed if one.mark is Mark.UNMARKED] or owed or possible
    choices = [Choice(one.label(actor), [account.marking(one)]) for one in possible]
    if len(possible) > 1 and all(one in owed for one in possible):
        choices.insert(0, Choice(say("All of these"), list(map(account.marking, possible)), by_word=False))
    for log in filter(doses.is_as_needed, found) if len(found) == 1 or not choices or is_named else ():
        choices += [Choice(shorten(log.text, 28), [one]) for one in which_dose.markings(actor, log, account)]
    if not choices:
        raise NoTask("Nothing like that came due then, so I have no record of it.")
    # Without a day, "I forgot my pills" must not quietly overwrite a dose that was taken.
    overwrites = account.mark is Mark.SKIPPED and not (account.past or account.corrects)
    is_doubtful = overwrites and len(choices) == 1 and all(one.mark is not Mark.UNMARKED for one in possible)
    return decide(actor, choices, say("Do you mean this one?") if is_doubtful else None)
