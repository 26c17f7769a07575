"""Reading a message without Claude, at three levels of daring."""

import re

from reminderd.assistant import attachments
from reminderd.assistant.offline import answers, changes, drafts, phrasebook, questions, requests, targets
from reminderd.assistant.offline.targets import NoMatch, NoTask
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.intake import details_of
from reminderd.core.language import Refusal
from reminderd.when.grammar.reader import read_time


def shortcut(actor: Actor) -> Reply | None:
    """What needs no understanding: a command, "done", a bare time that answers the bot."""
    turn = actor.message
    if details_of(turn).get("forwarded") or not turn.text.strip():
        return None if attachments.claude_can_read(turn) else requests.ask_when(actor)
    if (words := request_in(turn.text)) != turn.text:
        return None if attachments.claude_can_read(turn) else requests.set_if_certain(actor, words)
    if turn.text.startswith("/"):
        if reply := phrasebook.look_up(actor, turn.text, phrasebook.COMMANDS):
            return reply
        raise Refusal("I do not know that command, or how it was written. /help lists them.")
    return _if_it_matches(actor, phrasebook.SHORTCUTS) or _bare_time(actor)


def certainty(actor: Actor) -> Reply | None:
    """Also everyday phrases, and a request that has only one reading."""
    if reply := shortcut(actor):
        return reply
    if details_of(actor.message).get("forwarded") or attachments.claude_can_read(actor.message):
        return None
    return _if_it_matches(actor, phrasebook.PHRASES) or requests.set_if_certain(actor, actor.message.text)


def anything(actor: Actor) -> Reply:
    """Whatever is left gets a question."""
    if reply := shortcut(actor):
        return reply
    text = request_in(actor.message.text)
    if details_of(actor.message).get("forwarded") or not text.strip():
        return requests.ask_when(actor)
    if (asked := drafts.pending(actor)) and read_time(text, actor.context):
        # Claude asked, and is not there to hear the answer.
        draft = requests.draft_of(actor, request_in(asked.text)) | (asked.draft or {})
        if reply := requests.finish(actor, draft, text):
            return reply
    try:
        phrases = {**phrasebook.SHORTCUTS, **phrasebook.PHRASES}
        return phrasebook.look_up(actor, actor.message.text, phrases) or requests.read(actor, text)
    except NoTask:
        if reply := requests.set_if_certain(actor, text):
            return reply
        raise
    except NoMatch as no_match:
        # "Cancel the gym on Friday" may be a task after all.
        return requests.read(actor, text, doubt=actor.voice.explain(no_match))


def request_in(text: str) -> str:
    """The text, with /remind spelled out."""
    command = re.match(r"/remind\s+(?:me\b\s*)?(?=\S)", text, re.IGNORECASE)
    if command is None:
        return text
    words = text[command.end() :]
    return f"remind {words}" if words.startswith("@") else f"remind me {words}"


def _if_it_matches(actor: Actor, table: phrasebook.Table) -> Reply | None:
    try:
        return phrasebook.look_up(actor, actor.message.text, table)
    except NoMatch:
        return None


def _bare_time(actor: Actor) -> Reply | None:
    """A time alone is about the message that it replies to, or else what the bot has just said."""
    text = re.sub(r"^remind me (?:again )?", "", actor.message.text, flags=re.IGNORECASE)
    details, replied_to = details_of(actor.message), targets.replied_to(actor)
    if ("attachment" in details and "heard" not in details) or not read_time(text, actor.context):
        return None
    if replied_to and replied_to.reminder_id:
        return answers.snooze(actor, when=text) if replied_to.occurrence else changes.move(actor, when=text)
    if "reply_to" not in details and targets.just_rang(actor):
        return answers.snooze(actor, when=text)
    asked = drafts.pending(actor)
    if asked and "by_claude" not in (asked.draft or ()):
        return questions.answer(actor, str(asked.id), text)
    return None
