"""Extra doses: "took another ramipril", and the question whether a second "took" is one."""

import re
from dataclasses import replace

from reminderd.actions.doses import LogDose, MarkDose
from reminderd.actions.occurrences import SURELY_THE_NEXT, row_of
from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.dialogue.reply import Choice, NoTask, Reply, decide, paragraphs
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import keywords, read_medicine, split_amount
from reminderd.readers.handlers.registry import handles
from reminderd.readers.which_dose import OneTime, ToldDose
from reminderd.store.tables import Reminder
from reminderd.views import lists, wording
from reminderd.when.grammar.past import Past
from reminderd.when.instants import DAY, SECOND

ONCE_MORE = re.compile(
    r"(?i)\b(?:(?:an? |the )?(?:extra|additional|second|2nd|third|double)|another|(?:one |some )?more|again|"
    r"twice|by (?:mistake|accident))\b(?: (?:one|dose|time)\b)?(?: of\b)?"
)


@handles("done")
def log_extra(actor: Actor, frame: Frame) -> Reply | None:
    """Logs a dose beside the plan's. It asks if "again" may as well be the one that is due."""
    said, say = frame.which.words, actor.translator.say
    among = which_reminder.not_cancelled(actor, doses.is_medicine)
    for word in ("extra", "double"):  # It may be part of a name, as in "Panadol Extra".
        if which_reminder.with_words(keywords(word), among):
            said = re.sub(rf"(?i)(?<!\ban )(?<!\ba )\b{word}\b", "", said)
    if not ONCE_MORE.search(said):
        return None
    rest = " ".join(ONCE_MORE.sub(" ", said).split())
    with_amount, past = which_reminder.split_time(actor, replace(frame.which, words=rest))
    words, amount = split_amount(with_amount.words)
    if not (found := which_reminder.find_medicines(actor, which := read_medicine(words), among)):
        return None
    if frame.how == "unmarked":
        return _take_back(actor, found)
    which_dose.check_gives_time(actor, past)
    each_of = found
    if re.search(r"(?i)\b(?:them|all|both)\b", words) or (
        which.is_any_medicine and words.endswith("s") and found[1:]
    ):
        found = _in_latest_round(actor, which_reminder.one_persons(actor, among), past) or found
    at = next(iter(which_dose.moments_of(actor, past)), None)
    choices: list[Choice] = []
    logs = list(filter(doses.is_as_needed, found))
    is_one_medicine, each_extra = len({one.medicine_id for one in found}) == 1, list[Intent]()
    told = ToldDose(Mark.DONE, Past(at, at, (at,)) if at else None, amount)
    for one in logs if logs and is_one_medicine else found:
        extra, label = LogDose(one.id, at, amount, is_extra=True), wording.short(one, 28)
        owed = [] if one in logs or re.search(r"(?i)extra|additional", said) else _owed(actor, one, told)
        if owed and owed[0].has_rung and re.search(r"(?i)twice|double", said):  # That one, and one more.
            choices.append(Choice(label, [told.marking(owed[0]), extra]))
            continue
        choices += [Choice(each.label(actor), [told.marking(each)]) for each in owed]
        choices.append(Choice(say("An extra dose: {text}", text=label), [extra]))
        each_extra += [] if one in logs else [extra]
    if len(each_extra) > 1 and not is_one_medicine:
        choices.insert(
            0, Choice(say("An extra dose of all {n}", n=len(each_extra)), each_extra, by_word=False)
        )
    return decide(actor, choices, None if found == each_of else say("Which do you mean?"))


def ask_if_extra(actor: Actor, reply: Reply) -> Reply:
    """Asks before a dose that was taken gets a later time or another amount, which may be a second dose."""
    say = actor.translator.say
    if re.search(r"(?i)\bonly\b", actor.this_turn.text):
        return reply
    marks = [one for one in reply.all_intents if isinstance(one, MarkDose)]
    extras: dict[Intent, Intent] = {one: extra for one in marks if (extra := one.as_extra(actor))}
    if not extras:
        return reply
    instead = [extras.get(one, one) for one in reply.intents or extras]
    as_extra = Choice(say("An extra dose"), instead, by_word=False)
    if reply.choices:
        return replace(reply, choices=[*reply.choices, as_extra])
    marked = [one for one in extras if isinstance(one, MarkDose)]
    rows = filter(None, (row_of(actor, actor.reminder(one.reminder_id), one.due) for one in marked))
    question = say("Is that a correction, or an extra dose?")
    choices = [Choice(say("A correction"), reply.intents, by_word=False), as_extra]
    return decide(actor, choices, paragraphs(lists.record(actor, list(rows)), question))


def _in_latest_round(actor: Actor, among: list[Reminder], past: Past | None) -> list[Reminder]:
    """Returns what "them" or "my morning pills" are. The evening's must not be among those."""
    is_stretch = past and not past.moments
    start = past.start if past and is_stretch else actor.now - DAY / 2
    rows = doses.within(actor.session, among, start, actor.now + SECOND, actor.now)
    rows = [row for row in rows if not (doses.is_logged if is_stretch else doses.is_extra)(row)]
    return list(dict.fromkeys(row.reminder for row in rows if is_stretch or row.due_at == rows[-1].due_at))


def _owed(actor: Actor, reminder: Reminder, told: ToldDose) -> list[OneTime]:
    """Returns the doses that are not marked and have come, or are near enough to be taken early."""
    at, following = told.past.start if told.past else actor.now, timing.next_time(reminder)
    found = [one for one in which_dose.told_of(actor, reminder, told) if one.has_rung]
    if following and following - at <= SURELY_THE_NEXT and not reminder.is_paused:
        found.append(OneTime.planned(reminder, following, at if told.past else None))
    return [one for one in found if one.mark is Mark.UNMARKED]


def _take_back(actor: Actor, found: list[Reminder]) -> Reply:
    week = doses.within(actor.session, found, actor.now - 7 * DAY, actor.now + DAY, actor.now)
    extras = [OneTime.of(row) for row in reversed(week) if doses.is_extra(row)]
    choices = [
        Choice(one.label(actor), [MarkDose(one.reminder.id, one.due, Mark.UNMARKED)]) for one in extras
    ]
    if not choices:
        raise NoTask("No extra dose was logged in the past week.")
    return decide(actor, choices)
