"""Answering, dropping or correcting what the bot has just asked or said."""

from reminderd.assistant.offline import changes, drafts, requests, targets
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.language import Refusal
from reminderd.store import inbox
from reminderd.when.grammar.reader import read_time


def answer(actor: Actor, turn: str, when: str) -> Reply:
    """Give an earlier request its time."""
    asked = actor.earlier_turn(int(turn))
    if asked.user_id != actor.user.id:
        raise Refusal("That question was for someone else.")
    if (draft := asked.draft) is None or "by_claude" in draft:
        raise Refusal("That question is no longer open.")
    asked.draft, asked.offers = None, []
    if "move" in draft:
        return changes.move(actor, str(draft["move"]), when)
    if reply := requests.finish(actor, draft, when):
        return reply
    raise Refusal("I could not read “{words}” as a time.", words=when)


def correct(actor: Actor, when: str) -> Reply | None:
    """A correction such as "no, 6pm" is about the question just asked, or else the reminder just spoken of."""
    if not read_time(when, actor.context):
        return None
    if (asked := drafts.pending(actor)) and "by_claude" not in (asked.draft or ()):
        return answer(actor, str(asked.id), when)
    return changes.move(actor, when=when)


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
