"""Marks the doses that a message tells of: "took half at 8:15", "all but the aspirin"."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import Choice, NoMatch, NoTask, Reply, decide, do, paragraphs
from reminderd.readers import which_dose, which_person, which_reminder, which_round
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import Which, in_present, read_medicine, read_which, split_amount
from reminderd.readers.handlers import answers, extras
from reminderd.readers.handlers.registry import handles
from reminderd.readers.which_dose import OneTime, ToldDose
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.when.instants import DAY

MOST_OPTIONS = 4


@handles("done")
def mark_dose(actor: Actor, frame: Frame) -> Reply | None:
    """Records what became of a dose, with its time and amount if those are given."""
    reply = _mark_dose(actor, frame)
    return reply if frame.corrects or not reply else extras.ask_if_extra(actor, reply)


def _mark_dose(actor: Actor, frame: Frame) -> Reply | None:
    mark = Mark(frame.how) if frame.how in ("skipped", "unmarked") else Mark.DONE
    with_amount, past = which_reminder.split_time(actor, frame.which)
    words, amount = split_amount(with_amount.words) if mark is Mark.DONE else (with_amount.words, None)
    which = read_medicine(words)
    if words.isdecimal() and amount:  # "1 of 3" is not about #3.
        return None
    if not (actor.person or frame.is_own) and (theirs := which_person.for_owner(actor, which)):
        return _mark_dose(theirs, frame)  # Any time is on their clock.
    is_for_rings = which.is_them_all and not past and mark is Mark.DONE and subject.rang_together(actor)
    if not is_for_rings and (reply := _mark_several(actor, frame.which.words, mark)):
        return reply
    found = _reminders_told_of(actor, with_amount, which)
    is_named = not which.is_it and bool(which_reminder.with_words(which.name, found))
    if mark is Mark.DONE and not (past or amount or frame.person or actor.dependant):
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
        told = ToldDose(mark, past, amount, frame.corrects or which.is_it)
        return None if past and past.start > actor.now + DAY else _mark(actor, found, told, is_named)
    if actor.person:
        raise NoTask("Nothing like that is shared with you.")
    if which.is_it or frame.is_for_the_bot or actor.dependant:
        said = actor.this_turn.text if actor.dependant else words or actor.this_turn.text
        raise NoTask("I found no dose like “{words}”.", words=shorten(said, 60))
    return None


@handles("done")
def all_but(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "all except the aspirin", with no verb, as the answer to a ring."""
    is_ringing = subject.round_in_view(actor) or subject.rang_together(actor)
    return _mark_several(actor, frame.which.words, Mark.DONE) if is_ringing else None


@handles("done")
def take_and_skip(actor: Actor, frame: Frame) -> Reply | None:
    """Marks both parts of "took the iron, skipped the zinc", if each is plain."""
    taken = mark_dose(actor, replace(frame, how="taken"))
    skipped = mark_dose(actor, replace(frame, how="skipped", which=read_which(frame.name)))
    if not (taken and taken.intents and skipped and skipped.intents):
        return None
    skipped_ids = {getattr(intent, "reminder_id", None) for intent in skipped.intents}
    kept = [one for one in taken.intents if getattr(one, "reminder_id", None) not in skipped_ids]
    return do(*kept, *skipped.intents)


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
            which = which_reminder.prefer_name(actor, read_which(words))
            if reply := mark_dose(actor, replace(frame, which=which)):
                return reply
    return None


def _reminders_told_of(actor: Actor, with_amount: Which, which: Which) -> list[Reminder]:
    among = which_reminder.not_cancelled(actor, which_reminder.like_dose(actor, with_amount, which))
    if not (which.is_named or subject.meant_by_it(actor)):
        rang = dict.fromkeys(row.reminder for row in subject.ringing(actor).rows if row.reminder in among)
        if rang and (not which.is_them_all or any(map(doses.is_medicine, rang))):
            return list(rang)
    # An amount may be part of the name, as in "took the 5mg ramipril".
    is_settled = which.is_it or which.number
    by_amount = [] if is_settled else which_reminder.find_medicines(actor, with_amount, among)
    return by_amount or which_reminder.find_medicines(actor, which, among)


def _mark_several(actor: Actor, words: str, mark: Mark) -> Reply | None:
    """Marks the doses of several medicines, or asks which. None if the words are not for several."""
    if mark is Mark.UNMARKED or not (found := which_round.several(actor, words, mark)):
        return None
    say, told = actor.translator.say, ToldDose(mark, found.past, None)
    logged = [one for log in found.logs if mark is Mark.DONE for one in which_dose.markings(actor, log, told)]

    def markings(times: Sequence[OneTime]) -> list[Intent]:
        return [*(replace(told.marking(one), keeps_mark=one.mark is Mark.UNMARKED) for one in times), *logged]

    if not (found.options or logged):
        raise Refusal("Those are all marked already.")
    if found.is_sure or not found.options:
        return do(*markings(found.options[0] if found.options else []))
    options, blocks, choices = found.options[:MOST_OPTIONS], [], []
    for times in options:
        when = ", ".join(
            dict.fromkeys(actor.translator.brief(one.shown_at or one.due.at, actor.now) for one in times)
        )
        label = f"{say('All {n}', n=len(times) + len(logged))} · {when}"
        choices.append(Choice(label if times[1:] or logged else times[0].label(actor), markings(times)))
        blocks.append("\n".join([*(one.label(actor) for one in times), *(log.text for log in found.logs)]))
    question = say("Which do you mean?") if options[1:] else say("Do you mean this?")
    return decide(actor, choices, paragraphs(question, *blocks))


def _mark(actor: Actor, found: Sequence[Reminder], told: ToldDose, is_named: bool) -> Reply:
    """Marks the one dose that fits, or asks. An as-needed medicine among others must be named."""
    say, timed = actor.translator.say, [reminder for reminder in found if not doses.is_as_needed(reminder)]
    possible = [one for reminder in timed for one in which_dose.told_of(actor, reminder, told)]
    owed = [one for one in possible if one.mark is not told.mark and one.has_rung]
    # Of several medicines with one such dose each, those that have come due and are not marked so yet.
    is_one_person = len({reminder.dependant for reminder in timed}) == 1
    if len(timed) > 1 and is_one_person and len({one.reminder for one in possible}) == len(possible):
        possible = [one for one in owed if one.mark is Mark.UNMARKED] or owed or possible
    choices = [Choice(one.label(actor), [told.marking(one)]) for one in possible]
    if len(possible) > 1 and all(one in owed for one in possible):
        choices.insert(0, Choice(say("All of these"), list(map(told.marking, possible)), by_word=False))
    for log in filter(doses.is_as_needed, found) if len(found) == 1 or not choices or is_named else ():
        choices += [Choice(shorten(log.text, 28), [one]) for one in which_dose.markings(actor, log, told)]
    if not choices:
        raise NoTask("Nothing like that came due then, so I have no record of it.")
    # Without a day, "I forgot my pills" must not quietly overwrite a dose that was taken.
    overwrites = told.mark is Mark.SKIPPED and not (told.past or told.corrects)
    is_doubtful = overwrites and len(choices) == 1 and all(one.mark is Mark.DONE for one in possible)
    return decide(actor, choices, say("Do you mean this one?") if is_doubtful else None)
