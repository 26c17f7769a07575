"""Answering, dropping, correcting or undoing what the bot has just asked or said."""

from functools import partial

from reminderd.actions import occurrences, undo
from reminderd.assistant.offline import changes, drafts, requests, targets
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core.actor import Actor
from reminderd.store import inbox
from reminderd.store.tables import OccurrenceState
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_time

PLACES = ("first", "second", "third", "fourth")


def answer(actor: Actor, turn: str, when: str) -> Reply:
    """Give an earlier request its time."""
    asked = actor.earlier_turn(int(turn))
    if asked.user_id != actor.user.id:
        raise Refusal("That question was for someone else.")
    if (draft := asked.draft) is None or drafts.is_claudes(asked):
        raise Refusal("That question is no longer open.")
    inbox.close_question(asked, actor.message)
    if "move" in draft:
        return changes.move(actor, str(draft["move"]), when)
    if "hold" in draft:
        return changes.hold(actor, when)
    if reply := requests.finish(actor, draft, when):
        return reply
    raise Refusal("I could not read “{words}” as a time.", words=when)


def take_back(actor: Actor, turn: str = "") -> Reply:
    replied_to = targets.replied_to(actor)
    number = int(turn) if turn else replied_to and replied_to.turn_id
    if undo.undo(actor, actor.earlier_turn(number) if number else None):
        return Reply(actor.translator.say("Undone."))
    return Reply(actor.translator.say("I left as it is whatever has been changed again since."))


def pick(actor: Actor, turn: str, number: str) -> Reply:
    if undo.take_offer(actor, actor.earlier_turn(int(turn)), int(number)):
        return Reply()
    return Reply(actor.translator.say("I left as it is whatever has been changed again since."))


def correct(actor: Actor, when: str) -> Reply | None:
    """A correction ("no, 6pm") is about the question just asked, or else the reminder just spoken of."""
    if not read_time(when, actor.context):
        return None
    if (asked := drafts.pending(actor)) and not drafts.is_claudes(asked):
        return answer(actor, str(asked.id), when)
    return changes.move(actor, when=when)


def agree(actor: Actor, place: str = "") -> Reply | None:
    """A word in place of a button: "yes" for the only choice, or "the second"."""
    asked, last = inbox.previous(actor.session, actor.message), targets.in_view(actor)
    if not (asked and asked.offers and last and last.turn_id == asked.id):
        return None
    number = PLACES.index(place.casefold()) + 1 if place else 1
    is_plain = number <= len(asked.offers) if place else len(asked.offers) == 1
    if is_plain and asked.offers[number - 1].get("by_word"):
        return pick(actor, str(asked.id), str(number))
    return Reply(actor.translator.say("Please press the button that you mean."), is_page=True)


def acknowledge(actor: Actor) -> Reply | None:
    """A thumbs-up to a ring would let the user think that it had been ticked."""
    rang = targets.ringing(actor)[0] if targets.replied_to(actor) or targets.just_rang(actor) else []
    choices = [
        Choice(targets.label(actor, each.reminder, each.due_at), partial(occurrences.complete, actor, each))
        for each in rang
        if each.state == OccurrenceState.OPEN
    ]
    if choices:
        return decide(actor, choices, actor.translator.say("Shall I mark it done?"))
    asked = drafts.pending(actor)
    return None if asked and drafts.is_claudes(asked) else Reply("👍", is_page=True)


def never_mind(actor: Actor) -> Reply:
    if asked := drafts.pending(actor) or inbox.previous(actor.session, actor.message):
        asked.draft, asked.offers = None, []
    return Reply()


def stop(actor: Actor) -> Reply:
    """A bare "cancel" after a question is about the question."""
    asked = inbox.previous(actor.session, actor.message)
    if asked and (asked.draft or asked.offers) and not targets.subject(actor):
        return never_mind(actor)
    return changes.cancel(actor)
