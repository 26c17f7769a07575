"""The one question that a turn may leave open: choices behind buttons, a missing time, or both."""

from collections.abc import Sequence
from datetime import timedelta

from reminderd.actions.intents import Intent
from reminderd.actions.undo import CloseQuestion
from reminderd.assistant import subject
from reminderd.assistant.reply import Choice, Reply, do
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Keyboard, shorten
from reminderd.store import inbox
from reminderd.store.shapes import MissingTime, StoredChoice, StoredQuestion
from reminderd.store.tables import Turn
from reminderd.text.language import Refusal

OPEN_FOR = timedelta(days=1)
TYPED_ANSWER_WITHIN = timedelta(hours=12)
LABEL_LENGTH = 100


def leave_open(actor: Actor, reply: Reply, choices: Sequence[Choice]) -> list[list[Button]]:
    """Stores the turn's question, and returns the buttons of its choices."""
    turn = actor.message
    stored = [
        StoredChoice(
            label=choice.label,
            intents=[intent.to_json() for intent in choice.intents],
            by_word=choice.by_word,
        )
        for choice in choices
    ]
    if stored or reply.missing_time:
        turn.question = {
            "choices": stored,
            "missing_time": reply.missing_time,
            "user_id": reply.asks_user or turn.user_id,
        }
    return [
        [Button(shorten(choice.label, LABEL_LENGTH), f"/pick {turn.id} {number}")]
        for number, choice in enumerate(choices, start=1)
    ]


def open_to(actor: Actor, asked: Turn) -> StoredQuestion:
    """Refuses unless the turn's question is still open, and is for this user."""
    if (asked.question["user_id"] if asked.question else actor.user.id) != actor.user.id:
        raise Refusal("That question was for someone else.")
    if asked.question is None or actor.now - asked.sent_at > OPEN_FOR:
        raise Refusal("That question is no longer open.")
    return asked.question


def choose(actor: Actor, asked: Turn, number: int) -> Reply:
    """Returns the intents of a question's choice.

    Number 0 declines all the choices. Whoever raised the question may do that too.
    """
    if number == 0 and asked.question and asked.user_id == actor.user.id:
        return do(CloseQuestion(asked.id))
    choices = open_to(actor, asked)["choices"]
    if number > len(choices):
        raise Refusal("That question is no longer open.")
    chosen = choices[number - 1]["intents"] if number else []
    return do(CloseQuestion(asked.id), *map(Intent.from_json, chosen))


def waiting_for_time(actor: Actor) -> Turn | None:
    """Returns the turn whose missing time this message would give: the one replied to, or the last."""
    details = actor.message.details
    if (replied_to := subject.replied_to(actor)) and replied_to.turn_id:
        asked = inbox.get(actor.session, replied_to.turn_id)
    elif "quoted" in details or "attachment" in details:
        return None
    else:
        asked = inbox.previous(actor.session, actor.message)
    is_open = asked and missing_time(asked) and actor.now - asked.sent_at < TYPED_ANSWER_WITHIN
    return asked if is_open and asked and asked.user_id == actor.user.id else None


def missing_time(asked: Turn) -> MissingTime:
    return (asked.question and asked.question["missing_time"]) or {}


def is_claudes(asked: Turn) -> bool:
    """Returns whether Claude put the question, and so alone knows what an answer means."""
    return "by_claude" in missing_time(asked)


def time_buttons(actor: Actor) -> Keyboard:
    translator = actor.translator
    phrases = {
        translator.say("In 1 hour"): "in 1 hour",
        translator.say("In 3 hours"): "in 3 hours",
        translator.say("Tomorrow morning"): "tomorrow morning",
        translator.say("In a week"): "in 1 week",
    }
    buttons = [Button(label, f"/when {actor.message.id} {phrase}") for label, phrase in phrases.items()]
    return [buttons[:2], buttons[2:]]
