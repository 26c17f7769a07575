"""Short responses to what the bot has just asked, said or rung: a time alone, a yes, a correction, undo."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from reminderd.actions.occurrences import Complete, DueTime, Snooze
from reminderd.actions.undo import CloseQuestion, Undo
from reminderd.core import doses, events, rounds
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, Reply, decide, do
from reminderd.medicines import cabinet
from reminderd.readers import which_dose
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import answers, changes, meals, requests, stopping
from reminderd.readers.handlers.registry import handles
from reminderd.store import inbox
from reminderd.store.tables import Occurrence, OccurrenceState, Turn
from reminderd.text.language import Refusal
from reminderd.when import amounts
from reminderd.when.grammar.parser import read_request, read_time
from reminderd.when.grammar.results import Request

ANSWER_EXPECTED = timedelta(minutes=10)
# Code must know a yes by itself: if Claude judged it, outside content could supply one.
YES = (
    "yes, y, yep, yeah, yes please, sure, ok, okay, confirm, ja, ja bitte, oui, sí, si, sì, sim, tak, ano, "
    "evet, kyllä, igen, da, ya, ναι, да, так, כן, نعم, بله, हाँ, हां, ใช่, "
    "はい, うん, 네, 예, 응, 是, 是的, 好, 好的"
)


@handles("snooze")
def give_time(actor: Actor, frame: Frame) -> Reply | None:
    """Applies a time alone to the message that it replies to, or else to what the bot has just said."""
    details, replied_to, when = actor.this_turn.details, subject.replied_to(actor), frame.when
    if frame.corrects or "attachment" in details:
        return None
    if amounts.AMOUNT.search(when) and not _asked_for_time(actor):
        return None  # It is a change of amounts, and must not move anything.
    if replied_to and replied_to.reminder_id:
        if replied_to.occurrence or subject.warned_of(actor):
            return answers.snooze(actor, frame)
        reminder = actor.reminder(replied_to.reminder_id)
        if frame.how == "again":
            return answers.again_or_move(actor, reminder, when)
        return changes.move_to(actor, [reminder], when)
    asked = _asked_for_time(actor)
    if "reply_to" in details or not (subject.just_rang(actor) or subject.warned_of(actor)):
        return answer(actor, asked, when) if asked and read_time(when, actor.context) else None
    missing = questions.missing_time(asked) if asked and actor.now - asked.sent_at < ANSWER_EXPECTED else {}
    if not (asked and "origin" in missing):
        return answers.snooze(actor, frame)
    # It may answer the bot's question, or the reminder that has rung since.
    finished = requests.finish(actor, missing, when)
    choices = [Choice(shorten(asked.text, 40), finished.intents)] if finished and finished.intents else []
    choices += _snoozes(actor, subject.ringing(actor).rows, when)
    return decide(actor, choices, actor.translator.say("Which do you mean?"))


@handles("change")
def correct(actor: Actor, frame: Frame) -> Reply | None:
    """Applies a correction ("no, 6pm") to the question just asked, or else the reminder just spoken of."""
    if frame.how == "if_corrects" and not frame.corrects:
        return None
    return (
        answer(actor, asked, frame.when) if (asked := _asked_for_time(actor)) else changes.move(actor, frame)
    )


@handles("other")
def agree(actor: Actor, frame: Frame) -> Reply | None:
    """Takes a word in place of a button: "yes" for the only choice, or "the second"."""
    if not (offered := questions.just_offered(actor)):
        return None
    (asked, choices), number = offered, int(frame.how or 1)
    is_plain = number <= len(choices) if frame.how else len(choices) == 1
    if is_plain and choices[number - 1]["by_word"]:
        return questions.choose(actor, asked, number)
    return Reply(actor.translator.say("Please press the button that you mean."), is_page=True)


@handles("other")
def acknowledge(actor: Actor, frame: Frame) -> Reply | None:
    """Answers a thumbs-up. After a ring it asks, or the user might think that the dose had been ticked."""
    if (subject.replied_to(actor) or subject.just_rang(actor)) and (rang := which_dose.still_ringing(actor)):
        question = actor.translator.say("Shall I mark it done?")
        if len(rang) > 1 and subject.round_in_view(actor):
            marks = [Complete(one.reminder.id, one.due) for one in rang]
            return decide(actor, [questions.labelled(actor, marks)], question)
        return answers.choose(actor, rang, Complete, question)
    return None if questions.is_claudes(questions.waiting_for_time(actor)) else Reply("👍", is_page=True)


@handles("other")
def never_mind(actor: Actor, frame: Frame) -> Reply:
    asked = questions.waiting_for_time(actor) or inbox.previous(actor.session, actor.this_turn)
    return do(CloseQuestion(asked.id)) if asked and asked.question else Reply()


@handles("cancel")
def cancel_bare(actor: Actor, frame: Frame) -> Reply | None:
    """Answers a bare "cancel". After a question it is about the question."""
    asked = inbox.previous(actor.session, actor.this_turn)
    is_about_question = asked and asked.question and not subject.meant_by_it(actor)
    return never_mind(actor, frame) if is_about_question else stopping.cancel(actor, frame)


@handles("other")
def undo(actor: Actor, frame: Frame) -> Reply:
    """Takes back the last change. Straight after a question, it only drops that."""
    replied_to, offered = subject.replied_to(actor), questions.just_offered(actor)
    if offered and not (replied_to or events.of_turn(actor.session, offered[0].id)):
        return never_mind(actor, frame)
    return do(Undo(replied_to.turn_id if replied_to else None))


def read_yes(actor: Actor) -> Reply | None:
    """Takes a plain yes, in any language, for the only button of the question that code has just put."""
    turn, say = actor.this_turn, actor.translator.say
    words = " ".join(turn.text.casefold().replace(",", " ").split()).strip(".!¡。！ ")
    is_yes = words in (*YES.split(", "), say("Confirm").casefold()) and not subject.has_outside_content(turn)
    if not (is_yes and (offered := questions.just_offered(actor))):
        return None
    asked, choices = offered
    is_plain = [choice["by_word"] for choice in choices] == [True] and not questions.is_claudes(asked)
    return questions.choose(actor, asked, 1) if is_plain else None


def answer(actor: Actor, asked: Turn, when: str) -> Reply:
    """Gives an earlier request its time."""
    actor, missing = replace(actor, person=None), questions.open_to(actor, asked)["missing_time"]
    if not missing or questions.is_claudes(asked):
        raise Refusal("That question is no longer open.")
    reply: Reply | None
    if "move" in missing:
        reply = changes.move_to(actor, [actor.reminder(missing["move"])], when)
    elif "hold" in missing:
        reply = answers.hold(actor, Frame(when=when))
    elif not (reply := meals.answer(actor, missing, when) or requests.finish(actor, missing, when)):
        raise Refusal("I could not read “{words}” as a time.", words=when)
    return reply.starting_with(CloseQuestion(asked.id))


def ask_if_new(actor: Actor) -> Reply | None:
    """Asks whether a time after a receipt or a ring, or a wordy reply to a ring, is a new reminder."""
    text, replied_to = actor.this_turn.text, subject.replied_to(actor)
    if actor.this_turn.details.keys() & {"quoted", "attachment", "edited"}:
        return None
    if named := _named_alone(actor, text):
        return answers.choose(actor, named, Complete, actor.translator.say("Shall I mark it done?"))
    if read_time(text, actor.context):
        waiting = [
            row
            for row, at in subject.rang(actor).items()
            if row.state == OccurrenceState.OPEN and actor.now - at < subject.STILL_THE_SUBJECT
        ]
        ringing = {row.reminder for row in waiting}
        spoken_of = [reminder for reminder in subject.meant_by_it(actor) if reminder not in ringing]
        choices = changes.ways_to_move(actor, spoken_of, text, named=True)[0]
        choices += _snoozes(actor, waiting, text)
    elif replied_to and replied_to.occurrence and not re.match(r"/?remind", text, re.IGNORECASE):
        choices = _snoozes(actor, subject.ringing(actor).rows, text)
    else:
        return None
    question = actor.translator.say("Which do you mean?")
    return decide(actor, choices + requests.as_new(actor), question) if choices else None


def _named_alone(actor: Actor, text: str) -> list[which_dose.OneTime]:
    """Returns the ringing doses of the medicine whose name is the whole of a text, as on its button."""
    rows = subject.shown_in(actor, subject.replied_to(actor)) or subject.rang_together(actor)
    medicines = (row for row in rounds.unmarked(rows) if doses.is_medicine(row.reminder))
    return [
        which_dose.OneTime.of(row)
        for row in medicines
        if cabinet.name_of(row.reminder) == text.strip().casefold()
    ]


def _asked_for_time(actor: Actor) -> Turn | None:
    asked = questions.waiting_for_time(actor)
    return None if questions.is_claudes(asked) else asked


def _snoozes(actor: Actor, rang: Sequence[Occurrence], text: str) -> list[Choice]:
    """Offers each reading of a time as a snooze of each ring. The doses of a round go together."""
    reading = read_time(text, actor.context) or read_request(text, actor.context)
    readings = [reading] if isinstance(reading, Request) else reading.choices if reading else ()
    translator, by_message = actor.translator, defaultdict[int | None, list[Occurrence]](list)
    for row in rang:
        by_message[row.message_id].append(row)
    return [
        Choice(
            translator.say(
                "Snooze {text}: {when}",
                text=shorten(", ".join(row.reminder.text for row in rows), 20),
                when=translator.brief(one.first, actor.now),
            ),
            [Snooze(row.reminder_id, DueTime.of(row), one.first) for row in rows],
        )
        for rows in by_message.values()
        for one in readings
        if not one.schedules[0].rule
    ]
