"""Notes on a dose: "done, left thigh", or words that are added afterwards."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from reminderd.actions.doses import Annotate, LogDose, MarkDose
from reminderd.actions.occurrences import Answer, Complete, DueTime
from reminderd.core import doses, readings
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.dialogue import subject
from reminderd.dialogue.reply import Choice, NoMatch, Reply, decide, do, paragraphs
from reminderd.medicines import cabinet
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english import phrases
from reminderd.readers.english.frames import Frame, frames
from reminderd.readers.english.record_phrases import NOTE_BEGINS
from reminderd.readers.english.references import ANY_MEDICINE, NOT_A_NAME, Which, keywords, split_amount
from reminderd.readers.handlers import requests
from reminderd.readers.handlers.registry import handle, handles
from reminderd.readers.which_dose import OneTime
from reminderd.readers.which_round import EXCEPT
from reminderd.views import receipts
from reminderd.when.grammar.mentions import split_past
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Request

ANSWERS = {"done", "skip", "snooze", "mark_dose", "all_but", "take_and_skip", "log_extra", "did"}
BEFORE_A_NOTE = re.compile(
    rf"(?i)[,.;]? \(?(?P<is_named>note:) |[,.;:!] (?!note:)| [-–—] | \(| {NOTE_BEGINS}"
)
# These go on to tell of the dose, or ask for something else.
NO_NOTE = re.compile(
    r"(?i)(?:(?:and|but|so|i|also|now|then|please) )*(?:took|taken?|skip(?:ped)?|done|except|apart|snooze|"
    r"other than|cancel|move|pause|stop|undo|set|add|tell|change|delete|show|what|when|how|not (?:yet|now))"
    r"\b|.*\b(?:remind|(?:will|i['’]?ll|going to|gonna) (?:take|have|do)\b)"
)
DENIAL = re.compile(r"(?i)\b(?:not|\w+n['’]?t|never|will|going to|i['’]?ll)\b.*\b(?:tak|took|it\b|them\b)")
TAKING = re.compile(r"(?i)\b(?:took|taken|taking|had (?:it|them))\b")
JOINING = keywords("and but plus also too as well not just only now again") | ANY_MEDICINE | NOT_A_NAME
PRESSURE = re.compile(
    r"(?i)(?:(?:bp|(?:blood )?pressure)(?: was| is|:)? )?(\d{2,3} ?/ ?\d{2,3}(?: \d{2,3})?)(?:[,;] (.+))?"
)


@handles("done")
def answer_with_note(actor: Actor, frame: Frame) -> Reply | None:
    """Reads the words before a note as an answer. It asks if the note may change what that means."""
    for mark in BEFORE_A_NOTE.finditer(frame.text):
        head, note = frame.text[: mark.start()], frame.text[mark.end() :]
        note = note.removesuffix(")") if "(" in mark[0] else note
        if both := _done_and_a_request(actor, head, note, frame):
            return both
        if not (mark["is_named"] or PRESSURE.fullmatch(note) or _is_note(actor, note)):
            continue
        if not (reply := _read_answer(actor, head, frame)):
            return None
        pressure = PRESSURE.fullmatch(note)
        reading, note = (readings.parse(pressure[1]), pressure[2] or "") if pressure else ((), note)
        reply = _about_the_rest(actor, reply, head, note) or _with_note(reply, note, reading)
        if mark["is_named"] or not (reply.intents and _is_doubtful(actor, note, reply.intents)):
            return reply
        question = paragraphs(
            actor.translator.say("Do you mean this?"), receipts.preview(actor, reply.intents)
        )
        return decide(actor, [Choice(actor.translator.say("Yes"), reply.intents)], question)
    return None


@handles("done")
def add_note(actor: Actor, frame: Frame) -> Reply | None:
    """Adds a note to the dose that was last marked or, with no words, takes its note away."""
    if not (rows := which_dose.last_spoken_of(actor, frame.which)):
        return None
    if frame.text:
        verbs = [Annotate(row.reminder_id, DueTime.of(row), comment=frame.text) for row in rows]
    else:
        rows = [row for row in rows if row.comment] or rows
        verbs = [
            Annotate(row.reminder_id, DueTime.of(row), replaces=True, reading=tuple(row.reading or ()))
            for row in rows
        ]
    if len({row.due_at for row in rows}) == 1:
        return do(*verbs)
    return decide(
        actor, [Choice(OneTime.of(row).label(actor), [verb]) for row, verb in zip(rows, verbs, strict=True)]
    )


def offer_as_note(actor: Actor, text: str) -> Reply | None:
    """Offers to keep words that reply to a ring or its receipt, and mean nothing else, as a note."""
    rows = which_dose.last_spoken_of(actor, Which()) if subject.replied_to(actor) else []
    if not rows or actor.this_turn.text.startswith("/") or not _is_note(actor, text):
        return None
    say, left = actor.translator.say, [row for row in rows if doses.mark_of(row) is Mark.UNMARKED]
    notes = [Annotate(row.reminder_id, DueTime.of(row), comment=text) for row in rows]
    marks = [Complete(row.reminder_id, DueTime.of(row), comment=text) for row in left]
    choices = [Choice(say("Add the note"), notes)]
    if marks:
        choices.append(Choice(say("Done, with the note"), marks))
    return decide(actor, choices, say("Shall I keep that as a note?"))


def _read_answer(actor: Actor, words: str, outer: Frame) -> Reply | None:
    """Returns the reply to some words, if they answer a reminder."""
    for frame in frames(words, actor.context, phrases.EVERYTHING):
        if frame.verb in ANSWERS and not frame.is_doubtful:
            try:
                reply = handle(actor, replace(frame, corrects=outer.corrects))
            except NoMatch:
                return None
            if reply:
                return reply if any(isinstance(one, Answer) for one in reply.all_intents) else None
    return None


def _done_and_a_request(actor: Actor, head: str, rest: str, frame: Frame) -> Reply | None:
    """Does both parts of "done, remind me at 9 to call the GP"."""
    request = read_request(rest, actor.context) if re.match(r"(?i)(?:and |now )?remind me", rest) else None
    if not (isinstance(request, Request) and keywords(request.task) - JOINING):
        return None
    answer, setting = _read_answer(actor, head, frame), requests.set_if_certain(actor, rest)
    is_done = answer and setting and _marks_taken(answer.intents)
    return do(*answer.intents, *setting.intents) if answer and setting and is_done else None


def _marks_taken(intents: Sequence[Intent]) -> bool:
    return any(isinstance(one, Complete | LogDose) or vars(one).get("mark") is Mark.DONE for one in intents)


def _about_the_rest(actor: Actor, reply: Reply, words: str, note: str) -> Reply | None:
    """Gives the note of "all but the iron, ran out" to the dose that was not taken."""
    verbs = [one for one in reply.intents if isinstance(one, MarkDose)]
    taken = {one.reminder_id for one in verbs if one.mark is Mark.DONE}
    if taken and len(taken) < len(verbs):
        return do(*(one if one.reminder_id in taken else replace(one, comment=note) for one in verbs))
    if not (taken and re.search(EXCEPT, words)):
        return None
    left = (row for row in subject.rang_together(actor) if row.reminder_id not in taken)
    named = [row for row in left if keywords(cabinet.name_of(row.reminder)) & keywords(words)]
    notes = [Annotate(row.reminder_id, DueTime.of(row), comment=note) for row in named]
    return do(*reply.intents, *notes) if notes else None


def _with_note(reply: Reply, note: str, reading: tuple[float, ...]) -> Reply:
    return reply.with_each_intent(
        lambda one: replace(one, comment=note, reading=reading) if isinstance(one, Answer) else one
    )


def _is_note(actor: Actor, words: str) -> bool:
    """Returns False for words that go on with the answer: its time, its amount, or more medicines."""
    first = re.split(r"[,;] ", words)[0]
    rest, when = split_past(first, actor.context, lambda run: False)
    names = keywords(" ".join(one.text for one in which_reminder.listed(actor, doses.is_medicine)))
    has_own_words = keywords(rest) - names - JOINING or re.match(NOTE_BEGINS, words)
    is_timed = (when and re.match(r"(?i)(?:at|about|around) ", first)) or read_time(first, actor.context)
    is_another = re.match(r"(?i)(?:and |but |i )*(?:had|missed|forgot|didn)", words) and _names_a_medicine(
        actor, words
    )
    return bool(has_own_words) and not (
        is_timed or is_another or NO_NOTE.match(words) or split_amount(words)[1]
    )


def _is_doubtful(actor: Actor, note: str, intents: Sequence[Intent]) -> bool:
    """Returns whether a note may be a request, or may take back some of the answer: "out of aspirin"."""
    ids = {one.reminder_id for one in intents if isinstance(one, Answer)}
    request = read_request(note, actor.context)
    is_request = isinstance(request, Request) and not re.match(r"(?i)(?:i )?(?:felt|was|had|\w+ed)\b", note)
    return bool(
        is_request
        or (DENIAL if _marks_taken(intents) else TAKING).search(note)
        or _names_a_medicine(actor, note, () if len(ids) > 1 else ids)
    )


def _names_a_medicine(actor: Actor, words: str, but: Collection[int] = ()) -> bool:
    """Returns whether some words name a medicine, other than those of some reminders."""
    medicines = which_reminder.listed(actor, doses.is_medicine)
    names = (keywords(cabinet.name_of(one)) for one in medicines if one.id not in but)
    return any(name and name <= keywords(words) for name in names)
