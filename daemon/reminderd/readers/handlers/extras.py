"""Extra doses: "took another ramipril", and the question whether a second "took" is one."""

import re
from dataclasses import replace

from reminderd.actions.doses import LogDose, MarkDose
from reminderd.actions.occurrences import DueTime, row_of
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, paragraphs
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import read_medicine, split_amount
from reminderd.readers.handlers.registry import handles
from reminderd.readers.which_dose import OneTime, ToldDose
from reminderd.readers.which_round import ABOUT_TO_RING
from reminderd.store.tables import Reminder
from reminderd.views import lists, wording
from reminderd.when.grammar.past import Past
from reminderd.when.instants import DAY

ONCE_MORE = re.compile(
    r"(?i)\b(?:(?:an? |the )?(?:extra|additional|second|2nd|third|double)|another|(?:one |some )?more|again|"
    r"twice|by (?:mistake|accident))\b(?: (?:one|dose|time)\b)?(?: of\b)?"
)


@handles("done")
def log_extra(actor: Actor, frame: Frame) -> Reply | None:
    """Logs a dose beside the plan's. It asks if "again" may as well be the one that is due."""
    said, say = frame.which.words, actor.translator.say
    rest = " ".join(ONCE_MORE.sub(" ", said).split())
    with_amount, past = which_reminder.split_time(actor, replace(frame.which, words=rest))
    words, amount = split_amount(with_amount.words)
    among = list(filter(doses.is_medicine, which_reminder.not_cancelled(actor)))
    found = which_reminder.find_medicines(actor, read_medicine(words), among)
    if not found or any(word in one.text.casefold() for one in found for word in _marks(said)):
        return None
    if frame.how == "unmarked":
        return _take_back(actor, found)
    if past and not past.moments and not past.start <= actor.now < past.end:
        raise NoTask("The gap counts from the time, so please give it, like: took it yesterday at 9pm")
    at = next((at for at in (past.moments if past else ()) if at <= actor.now), None)
    at, choices = at or next(iter(past.moments if past else ()), None), list[Choice]()
    logs = list(filter(doses.is_as_needed, found))
    is_one_medicine = len({one.medicine_id for one in found}) == 1
    for one in logs if logs and is_one_medicine else found:
        extra, label = LogDose(one.id, at, amount, is_extra=True), shorten(one.text, 28)
        told = ToldDose(Mark.DONE, Past(at, at, (at,)) if at else None, amount)
        owed = [] if logs or re.search(r"(?i)extra|additional", said) else _owed(actor, one, told)
        if owed and re.search(r"(?i)twice|double", said):  # The one that was due, and one more.
            choices.append(Choice(label, [told.marking(owed[0]), extra]))
            continue
        choices += [Choice(each.label(actor), [told.marking(each)]) for each in owed]
        choices.append(Choice(say("An extra dose: {text}", text=label), [extra]))
    return decide(actor, choices)


def ask_if_extra(actor: Actor, reply: Reply) -> Reply:
    """Asks before a dose that was taken gets a later time or another amount, which may be a second dose."""
    say = actor.translator.say
    if re.search(r"(?i)\bonly\b", actor.this_turn.text):
        return reply
    offered = [one for choice in reply.choices for one in choice.intents]
    extras: dict[Intent, Intent] = {
        one: extra
        for one in (*reply.intents, *offered)
        if isinstance(one, MarkDose) and (extra := one.as_extra(actor))
    }
    if not extras:
        return reply
    as_extra = Choice(say("An extra dose"), [extras.get(one, one) for one in reply.intents or extras], False)
    if reply.choices:
        return replace(reply, choices=[*reply.choices, as_extra])
    marked = [one for one in extras if isinstance(one, MarkDose)]
    rows = filter(None, (row_of(actor, actor.reminder(one.reminder_id), one.due) for one in marked))
    question = say("Is that a correction, or an extra dose?")
    choices = [Choice(say("A correction"), reply.intents, by_word=False), as_extra]
    return decide(actor, choices, paragraphs(lists.record(actor, list(rows)), question))


def _marks(words: str) -> list[str]:
    """Returns the words that say it was one more. In "extra strength" they are part of a name."""
    return re.findall(r"\b(?:extra|second|double)\b", words.casefold())


def _owed(actor: Actor, reminder: Reminder, told: ToldDose) -> list[OneTime]:
    """Returns the doses that are not marked and have come, or are about to."""
    return [
        one
        for one in which_dose.told_of(actor, reminder, told)
        if one.mark is Mark.UNMARKED
        and one.due.at - (told.past.start if told.past else actor.now) <= ABOUT_TO_RING
    ]


def _take_back(actor: Actor, found: list[Reminder]) -> Reply:
    rows = filter(
        doses.is_extra, doses.within(actor.session, found, actor.now - 7 * DAY, actor.now + DAY, actor.now)
    )
    choices = [
        Choice(
            wording.label(actor, row.reminder, row.due_at),
            [MarkDose(row.reminder_id, DueTime.of(row), Mark.UNMARKED)],
        )
        for row in rows
    ]
    if not choices:
        raise NoTask("No extra dose was logged in the past week.")
    return decide(actor, choices[::-1])
