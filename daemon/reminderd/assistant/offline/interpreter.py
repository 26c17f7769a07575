"""Reads a message without Claude: as a command, only if certain, or else by asking."""

import re
from datetime import timedelta

from reminderd.assistant import attachments, questions, subject
from reminderd.assistant.commands import answers, moves, pasted_lists, requests, responses, table
from reminderd.assistant.commands.targets import NoMatch
from reminderd.assistant.offline import ambiguity, attempts, medicines, phrasebook
from reminderd.assistant.offline.attempts import Attempt
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.when.grammar.parser import read_time

ANSWER_EXPECTED = timedelta(minutes=10)
PUT_OFF = re.compile(
    r"^(?:(?:not (?:now|yet)|(?:i )?can['’]?t(?: right)?(?: now)?|(?:i['’]?m )?(?:busy|driving)|ok)[,.]? )?"
    r"(?:(?:remind|ask|tell|ping) me (?:(?:about|of) (?:this|that|it) )?)?(?:again )?",
    re.IGNORECASE,
)


def read_command(actor: Actor) -> Reply | None:
    """Reads what needs no understanding: a command, "done", or a bare time that answers the bot."""
    turn = actor.message
    if turn.details.get("forwarded") or not turn.text.strip():
        return None if attachments.claude_can_read(turn) or turn.text.strip() else requests.ask_when(actor)
    if (words := requests.spelled_out(turn.text)) != turn.text:
        if attachments.claude_can_read(turn):
            return None
        reply = medicines.read(actor, _read_change) or pasted_lists.read(
            actor, words.removeprefix("remind me ")
        )
        return reply or requests.set_if_certain(actor, words)
    if turn.text.startswith("/"):
        return table.read(actor)
    attempt = Attempt()
    attempt.look_up(actor, turn.text, phrasebook.SHORTCUTS)
    return attempt.reply or _bare_time(actor)


def read_if_certain(actor: Actor) -> Reply | None:
    """Reads commands, sentences about reminders that exist, and a request that has only one reading."""
    try:
        reply = medicines.read(actor, _read_change)
    except NoMatch:
        return None
    if reply := reply or read_command(actor):
        return reply
    if actor.message.details.get("forwarded") or attachments.claude_can_read(actor.message):
        return None
    text = actor.message.text
    if listed := pasted_lists.read(actor, text):
        return None if listed.asks else listed
    attempt = attempts.read(actor, text)
    if attempt.reply or attempt.is_no_request:
        return attempt.reply
    return ambiguity.question(actor) or requests.set_if_certain(actor, text)


def read_or_ask(actor: Actor) -> Reply:
    """Reads any message. What is not certain gets a question."""
    try:
        if reply := medicines.read(actor, _read_change) or read_command(actor):
            return reply
    except NoMatch as no_match:
        return Reply(actor.translator.explain(no_match), refused=True, intent=no_match.intent)
    text = requests.spelled_out(actor.message.text)
    if actor.message.details.get("forwarded") or not text.strip():
        return requests.ask_when(actor)
    if (asked := questions.waiting_for_time(actor)) and read_time(text, actor.context):
        # Claude asked, and is not there to hear the answer.
        missing = requests.awaiting_time(actor, requests.spelled_out(asked.text)) | questions.missing_time(
            asked
        )
        if reply := requests.finish(actor, missing, text):
            return reply
    if reply := pasted_lists.read(actor, text):
        return reply
    attempt = attempts.read(actor, text) if text == actor.message.text else Attempt()
    if attempt.reply:
        return attempt.reply
    if not attempt.is_no_request and (
        reply := ambiguity.question(actor) or requests.set_if_certain(actor, text)
    ):
        return reply
    if not (attempt.no_match or attempt.is_no_request):
        return requests.read(actor, text)
    return attempts.explain(actor, attempt)


def _read_change(actor: Actor, text: str) -> Reply | None:
    attempt = attempts.read(actor, text)
    if attempt.no_match and not attempt.reply:
        raise attempt.no_match
    return attempt.reply


def _bare_time(actor: Actor) -> Reply | None:
    """Applies a time alone to the message that it replies to, or else to what the bot has just said."""
    text = PUT_OFF.sub("", actor.message.text)
    details, replied_to = actor.message.details, subject.replied_to(actor)
    if "attachment" in details or not (re.fullmatch(r"[0-9]{1,3}", text) or read_time(text, actor.context)):
        return None
    if replied_to and replied_to.reminder_id:
        if replied_to.occurrence or subject.warned_of(actor):
            return answers.snooze(actor, when=text)
        if text == actor.message.text:
            return moves.move(actor, when=text)
        return answers.again_or_move(actor, actor.reminder(replied_to.reminder_id), text)
    if (asked := questions.waiting_for_time(actor)) and questions.is_claudes(asked):
        asked = None
    if "reply_to" not in details and (subject.just_rang(actor) or subject.warned_of(actor)):
        is_recent = asked and actor.now - asked.sent_at < ANSWER_EXPECTED
        if asked and is_recent and "origin" in questions.missing_time(asked):
            return ambiguity.interrupted(actor, asked, text)
        return answers.snooze(actor, when=text)
    return responses.answer(actor, str(asked.id), text) if asked and read_time(text, actor.context) else None
