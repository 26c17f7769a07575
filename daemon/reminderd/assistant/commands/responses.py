"""Answering, dropping, correcting or undoing what the bot has just asked or said."""

from reminderd.actions import notes
from reminderd.actions.occurrences import Complete, DueTime
from reminderd.actions.undo import CloseQuestion, Undo
from reminderd.assistant import questions, subject
from reminderd.assistant.commands import changes, moves, pauses, requests
from reminderd.assistant.reply import Choice, Reply, decide, do
from reminderd.core.actor import Actor
from reminderd.store import inbox
from reminderd.store.tables import OccurrenceState
from reminderd.text.language import Refusal
from reminderd.views import wording
from reminderd.when.grammar.parser import read_request, read_time

PLACES = ("first", "second", "third", "fourth")


def answer(actor: Actor, turn: str, when: str) -> Reply:
    """Gives an earlier request its time."""
    asked = actor.earlier_turn(int(turn))
    missing = questions.open_to(actor, asked)["missing_time"]
    if not missing or questions.is_claudes(asked):
        raise Refusal("That question is no longer open.")
    reply: Reply | None
    if "move" in missing:
        reply = moves.move(actor, str(missing["move"]), when)
    else:
        reply = pauses.hold(actor, when) if "hold" in missing else requests.finish(actor, missing, when)
    if reply is None:
        raise Refusal("I could not read “{words}” as a time.", words=when)
    return reply.after(CloseQuestion(asked.id))


def to_do(actor: Actor, turn: str) -> Reply:
    """Puts a request that had no time on the to-do list."""
    asked = actor.earlier_turn(int(turn))
    missing = questions.open_to(actor, asked)["missing_time"] or {}
    reading = read_request(missing.get("text", ""), actor.context)
    if not (task := (reading and reading.task) or missing.get("task")):
        raise Refusal("That question is no longer open.")
    return do(CloseQuestion(asked.id), notes.AddLine(notes.TO_DO, " ".join(task.split())))


def undo(actor: Actor, turn: str = "") -> Reply:
    replied_to = subject.replied_to(actor)
    return do(Undo(int(turn) if turn else replied_to.turn_id if replied_to else None))


def pick(actor: Actor, turn: str, number: str) -> Reply:
    return questions.choose(actor, actor.earlier_turn(int(turn)), int(number))


def correct(actor: Actor, when: str) -> Reply | None:
    """Applies a correction ("no, 6pm") to the question just asked, or else the reminder just spoken of."""
    if not read_time(when, actor.context):
        return None
    if (asked := questions.waiting_for_time(actor)) and not questions.is_claudes(asked):
        return answer(actor, str(asked.id), when)
    return moves.move(actor, when=when)


def agree(actor: Actor, place: str = "") -> Reply | None:
    """Takes a word in place of a button: "yes" for the only choice, or "the second"."""
    asked, last = inbox.previous(actor.session, actor.message), subject.in_view(actor)
    choices = asked.question["choices"] if asked and asked.question else []
    if not (asked and choices and last and last.turn_id == asked.id):
        return None
    number = PLACES.index(place.casefold()) + 1 if place else 1
    is_plain = number <= len(choices) if place else len(choices) == 1
    if is_plain and choices[number - 1]["by_word"]:
        return questions.choose(actor, asked, number)
    return Reply(actor.translator.say("Please press the button that you mean."), is_page=True)


def acknowledge(actor: Actor) -> Reply | None:
    """Answers a thumbs-up. After a ring it asks, or the user might think that the dose had been ticked."""
    rang = subject.ringing(actor)[0] if subject.replied_to(actor) or subject.just_rang(actor) else []
    choices = [
        Choice(wording.label(actor, row.reminder, row.due_at), [Complete(row.reminder_id, DueTime.of(row))])
        for row in rang
        if row.state == OccurrenceState.OPEN
    ]
    if choices:
        return decide(actor, choices, actor.translator.say("Shall I mark it done?"))
    asked = questions.waiting_for_time(actor)
    return None if asked and questions.is_claudes(asked) else Reply("👍", is_page=True)


def never_mind(actor: Actor) -> Reply:
    asked = questions.waiting_for_time(actor) or inbox.previous(actor.session, actor.message)
    return do(CloseQuestion(asked.id)) if asked and asked.question else Reply()


def stop(actor: Actor) -> Reply:
    """Answers a bare "cancel". After a question it is about the question."""
    asked = inbox.previous(actor.session, actor.message)
    if asked and asked.question and not subject.meant_by_it(actor):
        return never_mind(actor)
    return changes.cancel(actor)
