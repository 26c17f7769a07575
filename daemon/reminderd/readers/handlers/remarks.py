"""Answers that say more than Done: a note ("done, left thigh") or a reading ("138/86")."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from reminderd.actions.doses import Annotate, LogDose, MarkDose
from reminderd.actions.occurrences import Answer, Complete, DueTime
from reminderd.core import doses, events, readings
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, NoMatch, Reply, decide, do, paragraphs
from reminderd.medicines import cabinet
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english import phrases
from reminderd.readers.english.frames import Frame, frames
from reminderd.readers.english.record_phrases import NOTE_BEGINS
from reminderd.readers.english.references import ANY_MEDICINE, NOT_A_NAME, keywords, split_amount
from reminderd.readers.handlers import answers, requests
from reminderd.readers.handlers.registry import handle, handles
from reminderd.readers.which_dose import OneTime
from reminderd.readers.which_round import EXCEPT
from reminderd.store import occurrences
from reminderd.store.tables import Occurrence, Reminder
from reminderd.views import receipts, wording
from reminderd.when.grammar.mentions import split_past
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Request
from reminderd.when.measurements import NUMBER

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
SAME_MEASURE = ("bp pressure", "weight weigh", "sugar glucose bg", "temp temperature", "sats oxygen")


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
        if not (reply := _answer(actor, head, frame)):
            return None
        pressure = PRESSURE.fullmatch(note)
        reading, note = (readings.parse(pressure[1]), pressure[2] or "") if pressure else ((), note)
        reply = _about_the_rest(actor, reply, head, note) or _saying(reply, note, reading)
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
    if not (rows := _last_spoken_of(actor, frame)):
        return None
    if frame.text:
        verbs = [Annotate(row.reminder_id, DueTime.of(row), comment=frame.text) for row in rows]
    else:
        rows = [row for row in rows if row.comment] or rows
        verbs = [
            Annotate(row.reminder_id, DueTime.of(row), True, reading=tuple(row.reading or ())) for row in rows
        ]
    if len({row.due_at for row in rows}) == 1:
        return do(*verbs)
    return decide(
        actor, [Choice(OneTime.of(row).label(actor), [verb]) for row, verb in zip(rows, verbs, strict=True)]
    )


@handles("done")
def take_reading(actor: Actor, frame: Frame) -> Reply | None:
    """Takes numbers as the answer to a ring that asks for a measurement, or as the one that is named."""
    if frame.name:
        return _named_reading(actor, frame)
    words, say = frame.amount, actor.translator.say
    is_plain = _can_only_be_reading(actor, words)
    rows = [row for row in _rings_answered(actor, frame, is_plain) if not row.reminder.cancelled_at]
    measured = [row for row in rows if readings.is_asked_by(row.reminder)]
    if not (
        measured or (subject.replied_to(actor) and len(rows) == 1 and is_plain and not words.isdecimal())
    ):
        return None
    first, *others = measured or rows
    choices = [choice for row in (first, *others) for choice in _ways_to_record(actor, row, frame)]
    if doses.is_medicine(first.reminder) and not others and re.fullmatch(NUMBER, words):
        taken = MarkDose(first.reminder_id, DueTime.of(first), amount=words, comment=frame.text)
        choices.append(Choice(say("The amount that I took"), [taken]))
    if doses.mark_of(first) is Mark.UNMARKED and not (is_plain or others or frame.how or frame.text):
        snoozes = answers.put_off(actor, [OneTime.of(first)], words, say("Which do you mean?")).choices
        choices += [replace(one, label=say("Snooze until {when}", when=one.label)) for one in snoozes]
    is_unsure = (
        doses.is_medicine(first.reminder) and not frame.how
    )  # A number does not say that it was taken.
    return decide(actor, choices, say("Which do you mean?") if is_unsure else None)


def offer_as_note(actor: Actor, text: str) -> Reply | None:
    """Offers to keep words that reply to a ring or its receipt, and mean nothing else, as a note."""
    rows = _last_spoken_of(actor, Frame()) if subject.replied_to(actor) else []
    if not rows or actor.this_turn.text.startswith("/") or not _is_note(actor, text):
        return None
    say, left = actor.translator.say, [row for row in rows if doses.mark_of(row) is Mark.UNMARKED]
    notes = [Annotate(row.reminder_id, DueTime.of(row), comment=text) for row in rows]
    marks = [Complete(row.reminder_id, DueTime.of(row), comment=text) for row in left]
    choices = [
        Choice(say("Add the note"), notes),
        *([Choice(say("Done, with the note"), marks)] * bool(left)),
    ]
    return decide(actor, choices, say("Shall I keep that as a note?"))


def _answer(actor: Actor, words: str, outer: Frame) -> Reply | None:
    """Returns the reply to some words, if they answer a reminder."""
    for frame in frames(words, actor.context, phrases.EVERYTHING):
        if frame.verb in ANSWERS and not frame.is_doubtful:
            try:
                reply = handle(actor, replace(frame, corrects=outer.corrects))
            except NoMatch:
                return None
            if reply:
                verbs = [*reply.intents, *(one for choice in reply.choices for one in choice.intents)]
                return reply if any(isinstance(one, Answer) for one in verbs) else None
    return None


def _done_and_a_request(actor: Actor, head: str, rest: str, frame: Frame) -> Reply | None:
    """Does both parts of "done, remind me at 9 to call the GP"."""
    request = read_request(rest, actor.context) if re.match(r"(?i)(?:and |now )?remind me", rest) else None
    if not (isinstance(request, Request) and keywords(request.task) - JOINING):
        return None
    answer, setting = _answer(actor, head, frame), requests.set_if_certain(actor, rest)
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


def _saying(reply: Reply, note: str, reading: tuple[float, ...]) -> Reply:
    def noted(intents: Sequence[Intent]) -> list[Intent]:
        return [
            replace(one, comment=note, reading=reading) if isinstance(one, Answer) else one for one in intents
        ]

    choices = [replace(choice, intents=noted(choice.intents)) for choice in reply.choices]
    return replace(reply, intents=noted(reply.intents), choices=choices)


def _is_note(actor: Actor, words: str) -> bool:
    """Returns False for words that go on with the answer: its time, its amount, or more medicines."""
    first = re.split(r"[,;] ", words)[0]
    rest, when = split_past(first, actor.context, lambda run: False)
    names = keywords(" ".join(one.text for one in _medicines(actor)))
    has_own_words = keywords(rest) - names - JOINING or re.match(NOTE_BEGINS, words)
    is_timed = (when and re.match(r"(?i)(?:at|about|around) ", first)) or read_time(first, actor.context)
    is_another = re.match(r"(?i)(?:and |but |i )*(?:had|missed|forgot|didn)", words) and _names(actor, words)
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
        or _names(actor, note, () if len(ids) > 1 else ids)
    )


def _medicines(actor: Actor) -> list[Reminder]:
    return which_reminder.listed(actor, doses.is_medicine)


def _names(actor: Actor, words: str, but: Collection[int] = ()) -> bool:
    """Returns whether some words name a medicine, other than those of some reminders."""
    names = (keywords(cabinet.name_of(one)) for one in _medicines(actor) if one.id not in but)
    return any(name and name <= keywords(words) for name in names)


def _last_spoken_of(actor: Actor, frame: Frame) -> list[Occurrence]:
    """Returns the times that are replied to, or else the last marked of what is named or was just marked."""
    if frame.which.is_it and (
        shown := subject.shown_in(actor, subject.replied_to(actor) or subject.in_view(actor))
    ):
        return shown
    if not frame.which.is_it:
        found = which_reminder.find_dosed(actor, frame.which, which_reminder.not_cancelled)
        return [row for one in found if (row := occurrences.last_marked(actor.session, one.id))]
    last = subject.in_view(actor)
    changed = (
        events.of_reminders(events.of_turn(actor.session, last.turn_id)) if last and last.turn_id else []
    )
    rows = (occurrences.get(actor.session, key) for event in changed for key in event.answers)
    return [row for row in rows if row and actor.can_see(row.reminder)]


def _rings_answered(actor: Actor, frame: Frame, is_plain: bool) -> list[Occurrence]:
    """Returns the times that a bare number may be for. With a unit or a slash it may come hours later."""
    if subject.replied_to(actor) or frame.corrects:
        return _last_spoken_of(actor, frame)
    is_asked = questions.just_offered(actor) or questions.waiting_for_time(actor)
    if is_asked and (not is_plain or frame.amount.isdecimal()):
        return []
    lately = subject.RANG_LATELY if re.search("[/a-z%]", frame.amount) else subject.STILL_THE_SUBJECT
    rang = [row for row, at in subject.rang(actor).items() if actor.now - at < lately]
    measured = list(
        {row.reminder: row for row in reversed(rang) if readings.is_asked_by(row.reminder)}.values()
    )
    if not is_plain and rang and rang[0] not in measured:  # It is a snooze of what has rung since.
        return []
    return [row for row in measured if not row.reading] or (measured[-1:] if is_plain else [])


def _can_only_be_reading(actor: Actor, words: str) -> bool:
    """Returns False for what may be a clock time, a date, or the minutes of a snooze."""
    if words.isdecimal():
        return int(words) > 60 or (int(words) > 24 and int(words) % 5 != 0)
    return not (re.fullmatch(r"\d\d?(?:[., ]\d\d|/\d\d?)", words) and read_time(words, actor.context))


def _ways_to_record(actor: Actor, row: Occurrence, frame: Frame) -> list[Choice]:
    """Returns the choice that gives a time its reading and, if it has one, the choice that keeps both."""
    numbers, say = readings.parse(frame.amount), actor.translator.say
    marking = MarkDose(row.reminder_id, DueTime.of(row), comment=frame.text, reading=numbers)
    if doses.is_medicine(row.reminder):
        only = Annotate(row.reminder_id, DueTime.of(row), comment=frame.text, reading=numbers)
        taken = [Choice(say("Taken, with this reading"), [marking])] * (not doses.taken_at(row))
        return taken if taken and frame.how else [*taken, Choice(say("Only the reading"), [only])]
    if not row.reading or frame.corrects:
        return [Choice(say("A reading: {text}", text=OneTime.of(row).label(actor)), [marking])]
    another = LogDose(row.reminder_id, is_extra=True, comment=frame.text, reading=numbers)
    instead = say("In place of {reading}", reading=readings.written(row.reading))
    return [Choice(say("Another reading"), [another]), Choice(instead, [marking])]


def _named_reading(actor: Actor, frame: Frame) -> Reply | None:
    """Records "blood pressure 138/86" for the time that waits for it, or else as a reading of its own."""
    if re.search(r"(?i)\b(?:at|to|in|on|by|for|every|check|test|take|read|measure|myself)\b", frame.name):
        return None  # It is a request.
    name = keywords(frame.name) - keywords("i blood reading level today")
    ways = [
        name,
        *(
            keywords(word)
            for same in SAME_MEASURE
            if name <= keywords(same) and name
            for word in same.split()
        ),
    ]
    measured = which_reminder.not_cancelled(actor, readings.is_asked_by)
    found = next(filter(None, (which_reminder.with_words(way, measured) for way in ways)), [])
    if not found or (any(map(doses.is_medicine, found)) and not readings.OF_HEALTH.search(frame.name)):
        return None
    choices, numbers = list[Choice](), readings.parse(frame.amount)
    for one in found:
        last = which_dose.just_ticked(actor, one)
        row = last if last and (frame.corrects or not last.reading) else which_dose.waiting(actor, one)
        verb: Answer = LogDose(one.id, is_extra=True)
        if row:  # A reading does not say that a dose was taken.
            verb = (Annotate if doses.is_medicine(one) else MarkDose)(one.id, DueTime.of(row))
        elif doses.is_medicine(one):
            continue
        choices.append(
            Choice(
                wording.label(actor, one, row.due_at if row else actor.now),
                [replace(verb, comment=frame.text, reading=numbers)],
            )
        )
    return decide(actor, choices) if choices else None
