"""Takes a reading, such as "138/86" after a ring, or "weight 82 kg"."""

import re
from dataclasses import replace

from reminderd.actions.doses import Annotate, LogDose, MarkDose
from reminderd.actions.occurrences import Answer, DueTime
from reminderd.core import doses, readings
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, Reply, decide
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english.frames import Frame
from reminderd.readers.english.references import keywords
from reminderd.readers.handlers import answers
from reminderd.readers.handlers.registry import handles
from reminderd.readers.which_dose import OneTime
from reminderd.store.tables import Occurrence
from reminderd.views import units, wording
from reminderd.when.grammar.parser import read_time
from reminderd.when.measurements import NUMBER

SAME_MEASURE = ("bp pressure", "weight weigh", "sugar glucose bg", "temp temperature", "sats oxygen")


@handles("done")
def take_reading(actor: Actor, frame: Frame) -> Reply | None:
    """Takes numbers as the answer to a ring that asks for a measurement, or as the one that is named."""
    if frame.name:
        return _named_reading(actor, frame)
    words, say = frame.amount, actor.translator.say
    is_plain = _can_only_be_reading(actor, words)
    rows = [row for row in _rings_answered(actor, frame, is_plain) if not row.reminder.cancelled_at]
    measured = [row for row in rows if readings.is_asked_by(row.reminder)]
    is_for_one_ring = len(rows) == 1 and is_plain and not words.isdecimal() and subject.replied_to(actor)
    if not (measured or is_for_one_ring):
        return None
    first, *others = measured or rows
    choices = [choice for row in (first, *others) for choice in _ways_to_record(actor, row, frame)]
    if doses.is_medicine(first.reminder) and not others and re.fullmatch(NUMBER, words):
        taken = MarkDose(first.reminder_id, DueTime.of(first), amount=words, comment=frame.text)
        choices.append(Choice(say("The amount that I took"), [taken]))
    if doses.mark_of(first) is Mark.UNMARKED and not (is_plain or others or frame.how or frame.text):
        snoozes = answers.put_off(actor, [OneTime.of(first)], words, say("Which do you mean?")).choices
        choices += [replace(one, label=say("Snooze until {when}", when=one.label)) for one in snoozes]
    # A number does not say that a dose was taken.
    is_unsure = doses.is_medicine(first.reminder) and not frame.how
    return decide(actor, choices, say("Which do you mean?") if is_unsure else None)


def _rings_answered(actor: Actor, frame: Frame, is_plain: bool) -> list[Occurrence]:
    """Returns the times that a bare number may be for. With a unit or a slash it may come hours later."""
    if subject.replied_to(actor) or frame.corrects:
        return which_dose.last_spoken_of(actor, frame.which)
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
    instead = say("In place of {reading}", reading=units.reading(actor.translator, row.reading))
    return [Choice(say("Another reading"), [another]), Choice(instead, [marking])]


def _named_reading(actor: Actor, frame: Frame) -> Reply | None:
    """Records "blood pressure 138/86" for the time that waits for it, or else as a reading of its own."""
    if re.search(r"(?i)\b(?:at|to|in|on|by|for|every|check|test|take|read|measure|myself)\b", frame.name):
        return None  # It is a request.
    name = keywords(frame.name) - keywords("i blood reading level today")
    synonyms = [word for same in SAME_MEASURE if name and name <= keywords(same) for word in same.split()]
    ways = [name, *map(keywords, synonyms)]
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
        label = wording.label(actor, one, row.due_at if row else actor.now)
        choices.append(Choice(label, [replace(verb, comment=frame.text, reading=numbers)]))
    return decide(actor, choices) if choices else None
