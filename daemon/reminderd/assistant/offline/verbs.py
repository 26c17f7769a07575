"""What each verb of a sentence does with the reminders and times that the rest of it names."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from reminderd.assistant import subject
from reminderd.assistant.commands import (
    answers,
    changes,
    due_times,
    moves,
    pages,
    pauses,
    requests,
    targets,
    times,
)
from reminderd.assistant.commands.patterns import A_TIME, AMOUNT, DAYS, LENGTH, SOME, Table, look_up
from reminderd.assistant.commands.targets import Named, NoTask
from reminderd.assistant.offline import ambiguity, enquiries
from reminderd.assistant.offline.phrasebook import FROM_DAY
from reminderd.assistant.offline.sentences import Sentence, Verb
from reminderd.assistant.reply import Meaning, Reply
from reminderd.core.actor import Actor
from reminderd.when.grammar.mentions import split_stretch

WAYS = r"back|up|forward|ahead|earlier|later"
UNTIL = re.compile(r"(?:^| )(?:until|till|for(?: the next)?(?= (?:\d|an? |\w+ \w+s$))) ", re.IGNORECASE)
PUTS_OFF = ("postpone", "delay", "defer", "extend", "increase")
TAKES_A_BARE_TIME = ("move", "reschedule", "postpone", "push", "change")


def act(actor: Actor, sentence: Sentence) -> Reply | None:
    """Raises NoMatch if the sentence names no reminder. None if its verb makes no sense with the rest."""
    handler, intent = ACTS[sentence.verb]
    reply = handler(actor, sentence)
    reply = reply and replace(reply, intent=intent)
    if not (reply and sentence.is_buried):
        return reply
    if reply.is_page:  # "Check the alarm at 9pm" may be a task.
        return replace(reply, choices=requests.as_new(actor))
    return ambiguity.as_question(actor, reply)


def act_on(actor: Actor, sentence: Sentence, which: str) -> Reply | None:
    """Runs `act` on the reminder with a given number, in place of one that the words failed to name."""
    rest = f"#{which} {split_stretch(sentence.rest)[1]}".strip()
    if sentence.verb in (Verb.ASK, Verb.SHOW):
        return pages.show(actor, which) if enquiries.is_about_reminders(sentence) else None
    return act(actor, replace(sentence, rest=rest, may_be_task=False))


def meaning(sentence: Sentence) -> Meaning:
    if sentence.verb is Verb.ASK and not enquiries.is_about_reminders(sentence):
        return "other"
    return ACTS[sentence.verb][1]


def _cancel(actor: Actor, sentence: Sentence) -> Reply | None:
    ending = "(?:after|on)" if sentence.said == "end" else "after"
    if reply := look_up(actor, sentence.rest, {rf"{SOME} {ending} {DAYS}": changes.end}):
        return reply
    named = targets.named(actor, sentence.rest)
    if named.is_overdue:
        return answers.overdue(actor)
    if sentence.said == "no" and not named.day:
        return None
    if named.day and not named.is_all and times.stretch(actor, named.day).starts_now:
        return _pause(actor, sentence)
    if named.day:
        is_it = any(targets.is_due(actor, reminder, named.day) for reminder in subject.meant_by_it(actor))
        which = named.which or ("" if is_it else "all")
        reply = (pauses.clear if named.is_all else pauses.call_off)(actor, named.day, which)
    elif named.is_everything:
        reply = changes.cancel_all(actor)
    elif named.has_clock:
        reply = changes.cancel_at_clock(actor, named.which)
    elif sentence.may_be_task and sentence.said not in ("stop", "no more", "forget", "forget about"):
        reply = changes.get_rid_of(actor, named.which)
    else:
        reply = changes.cancel(actor, named.which)
    is_bold = sentence.verb is Verb.STOP and sentence.said != "stop" and not _names_one(named)
    return ambiguity.as_question(actor, reply) if named.is_vague or is_bold else reply


def _stop(actor: Actor, sentence: Sentence) -> Reply | None:
    """Asks after a ring, when "turn off the alarm" is no wish to be rid of every later dose."""
    named = targets.named(actor, sentence.rest)
    is_plain_stop = sentence.said == "stop" and not sentence.names_reminder
    if subject.just_rang(actor) and not (_names_one(named) or named.day or is_plain_stop):
        return answers.silence(actor)
    return _cancel(actor, sentence)


def _names_one(named: Named) -> bool:
    return named.has_words and not targets.PRONOUN.fullmatch(named.which)


def _silence(actor: Actor, sentence: Sentence) -> Reply | None:
    if _names_one(targets.named(actor, sentence.rest)):
        raise targets.no_match(actor, sentence.rest)
    return answers.silence(actor)


def _skip(actor: Actor, sentence: Sentence) -> Reply | None:
    named = targets.named(actor, re.sub(r"(?i) (?:this time|once)$", "", sentence.rest))
    if named.is_overdue:
        return answers.overdue(actor)
    if not named.day:
        return answers.skip(actor, named.which, "next" * named.is_next)
    if named.is_all:
        return pauses.clear(actor, named.day, named.which)
    if times.stretch(actor, named.day).starts_now:
        return _pause(actor, sentence)
    return pauses.skip_on(actor, named.day, named.which)


def _unskip(actor: Actor, sentence: Sentence) -> Reply:
    named = targets.named(actor, sentence.rest)
    return pauses.unskip(actor, named.which, named.day)


def _snooze(actor: Actor, sentence: Sentence) -> Reply | None:
    def snooze(actor: Actor, which: str = "", when: str = "", minutes: str = "") -> Reply:
        when = f"{minutes} min" if minutes else when
        means_rings = due_times.ALL_THAT_RANG.fullmatch(which) and subject.rang_together(actor)
        if targets.named(actor, which).is_everything and (which == "everything" or not means_rings):
            return pauses.hold(actor, when)
        return answers.snooze(actor, which, when or "10 min")

    delays = (r"(?:for )?(?P<minutes>\d{1,3})", rf"(?:(?:for|until|till|to|by) )?(?:another )?{A_TIME}")
    table: Table = {rf"(?:{SOME} )??{delay}": snooze for delay in delays}
    return look_up(actor, sentence.rest, table) or snooze(actor, sentence.rest)


def _pause(actor: Actor, sentence: Sentence) -> Reply | None:
    named = targets.named(actor, sentence.rest)
    is_everything = (named.is_all and not named.has_words) or "disturb" in sentence.said
    if named.day and not (within := times.stretch(actor, named.day)).starts_now:
        if is_everything:
            return pauses.hold_over(actor, within)
        return pauses.pause_for(actor, named.day, named.which) or pauses.call_off(
            actor, named.day, named.which
        )
    which, *until = UNTIL.split(sentence.rest)
    when = until[-1] if until else ""
    if is_everything or targets.named(actor, which).is_everything:
        return pauses.hold(actor, when)
    return pauses.pause(actor, which, when)


def _resume(actor: Actor, sentence: Sentence) -> Reply | None:
    is_everything = targets.named(actor, sentence.rest).is_everything
    if sentence.said == "stop holding" or (is_everything and sentence.said in ("release", "unmute")):
        return pauses.release(actor)
    if is_everything:
        return pauses.resume_all(actor)
    dated = look_up(actor, sentence.rest, {rf"{SOME} (?:from )?{A_TIME}": pauses.resume})
    return dated or pauses.resume(actor, sentence.rest)


def _rename(actor: Actor, sentence: Sentence) -> Reply:
    if reply := look_up(actor, sentence.rest, {rf"{SOME} (?:to|as) (?P<text>.+)": changes.reword}):
        return reply
    raise NoTask("Give the new text too, like: rename the dentist to check-up")


def _move(actor: Actor, sentence: Sentence) -> Reply | None:
    if sentence.when:
        return _move_to(actor, targets.named(actor, sentence.rest), sentence.when)
    said = sentence.said
    table: dict[str, Callable[..., Reply | None]] = {
        rf"{SOME}(?: dose)? to {AMOUNT}(?: (?:from )?now(?: on)?)?": changes.set_amount,
        rf"{SOME}(?: dose)? to {AMOUNT} {FROM_DAY}": changes.set_amount,
        rf"(?:(?P<first>back) )?{SOME}(?: (?P<way>{WAYS}))?(?: (?P<by>by|"
        rf"for))? {LENGTH}(?: (?P<then>{WAYS}))?": partial(_shift, said=said),
    }
    if said in ("make", "repeat"):
        table[rf"{SOME} (?:an? )?{A_TIME}(?: reminder| alarm)?"] = moves.repeat_or_set
    elif said in TAKES_A_BARE_TIME or not sentence.may_be_task:
        table[rf"{SOME} {A_TIME}"] = moves.move_or_set
    if said in ("change", "update", "edit", "modify"):
        table[rf"{SOME} to (?P<text>.+)"] = changes.offer_rewording
    reply = look_up(actor, sentence.rest, table)
    return reply or (None if sentence.may_be_task else moves.move(actor, sentence.rest))


def _move_to(actor: Actor, named: Named, when: str) -> Reply:
    if named.is_overdue:
        return answers.overdue(actor, when)
    if named.day or named.is_next:
        return moves.move_one(actor, when, named.which, named.day)
    return (named.has_clock and moves.move_clock(actor, named.which, when)) or moves.move(
        actor, named.which, when
    )


def _shift(
    actor: Actor,
    said: str,
    which: str,
    length: str,
    first: str = "",
    way: str = "",
    by: str = "",
    then: str = "",
) -> Reply | None:
    way = (first or way or then).casefold()
    if not way and said in ("prepone", "reduce", "decrease"):
        way = "earlier"
    elif way == "back" or (not way and (by or said in PUTS_OFF)):
        way = "later"
    return moves.shift(actor, length, which, way or "either") if way or said in TAKES_A_BARE_TIME else None


def _done(actor: Actor, sentence: Sentence) -> Reply | None:
    rest, is_early = re.subn(r"(?i)(?:^| )(?:already|early)$", "", re.sub(r"(?i) now$", "", sentence.rest))
    if rest.isdecimal() and "done" not in sentence.said:  # "Took 2" names no reminder.
        return None
    if is_early or "already" in sentence.said:
        return answers.already_done(actor, rest)
    named = targets.named(actor, rest)
    reply = answers.done(actor, rest)
    return ambiguity.as_question(actor, reply) if named.day or named.has_clock else reply


ACTS: dict[Verb, tuple[Callable[[Actor, Sentence], Reply | None], Meaning]] = {
    Verb.ASK: (enquiries.answer, "show"),
    Verb.SHOW: (enquiries.answer, "show"),
    Verb.CANCEL: (_cancel, "cancel"),
    Verb.STOP: (_stop, "cancel"),
    Verb.SKIP: (_skip, "cancel"),
    Verb.SILENCE: (_silence, "snooze"),
    Verb.SNOOZE: (_snooze, "snooze"),
    Verb.UNSKIP: (_unskip, "change"),
    Verb.PAUSE: (_pause, "change"),
    Verb.RESUME: (_resume, "change"),
    Verb.RENAME: (_rename, "change"),
    Verb.MOVE: (_move, "change"),
    Verb.DONE: (_done, "done"),
}
