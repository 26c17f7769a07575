"""A request that waits for its time, and where a reminder came from."""

from datetime import timedelta

from reminderd.assistant.offline import targets
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Keyboard
from reminderd.store import inbox
from reminderd.store.shapes import Json
from reminderd.store.tables import Turn

ANSWER_WITHIN = timedelta(hours=12)


def pending(actor: Actor) -> Turn | None:
    """The question that this message would answer: the one that it replies to, or the last."""
    details = actor.message.details
    if (replied_to := targets.replied_to(actor)) and replied_to.turn_id:
        asked = actor.session.get(Turn, replied_to.turn_id)
    elif "quoted" in details or "attachment" in details:
        return None
    else:
        asked = inbox.previous(actor.session, actor.message)
    if asked and asked.draft and asked.user_id == actor.user.id and actor.now - asked.sent_at < ANSWER_WITHIN:
        return asked
    return None


def is_claudes(asked: Turn) -> bool:
    """Whether Claude put the question, and so alone knows what an answer means."""
    return "by_claude" in (asked.draft or ())


def origin(actor: Actor) -> Json:
    """What a reminder keeps of the message that asks for it."""
    details = actor.message.details
    name, member = details.get("member", (None, None))
    found = {
        "mention": name,
        "member": member,
        "topic": details.get("topic"),
        "attachment": details.get("attachment"),
        "reply_to": details.get("reply_to") if "quoted" in details else None,
        "quoted": bool(details.get("forwarded") or details.get("quoted")),
    }
    return {key: value for key, value in found.items() if value}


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
