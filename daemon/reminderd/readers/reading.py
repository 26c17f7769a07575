"""Reads a message without Claude: only as a command, only if it is certain, or else by asking."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.dialogue import attachments, questions
from reminderd.dialogue.reply import REFUSALS, NoMatch, NoTask, Reply, refuse
from reminderd.readers import buttons, slash, which_reminder
from reminderd.readers.english import phrases
from reminderd.readers.english.frames import LONGEST, Fallback, Frame, Section, frames
from reminderd.readers.english.normaliser import normalise
from reminderd.readers.english.references import Which
from reminderd.readers.handlers import (  # noqa: F401 (they register)
    account,
    answers,
    carers,
    changes,
    extras,
    for_a_while,
    marking,
    meals,
    measuring,
    medicines,
    pages,
    pasted,
    record,
    remarks,
    requests,
    responses,
    stays,
    stock,
    stopping,
)
from reminderd.readers.handlers.registry import PURPOSES, first_reply, handle
from reminderd.text.language import Refusal
from reminderd.when.grammar.parser import read_time

COMMAND_NAMES = frozenset(re.findall(r"/(\w+)", " ".join([*slash.COMMANDS.phrases, *buttons.FORMS])))


@dataclass
class Outcome:
    """What came of a message's frames: a reply, or else the first complaint that the words name nothing."""

    reply: Reply | None = None
    complaint: tuple[NoMatch, Frame] | None = None
    may_be_request: bool = True  # If not, nothing is set unasked, even if the message holds a time.

    def note(self, no_match: NoMatch, frame: Frame) -> None:
        """Keeps the first complaint, unless a later frame knows better: "my alarm list" is no note's name."""
        first, its_frame = self.complaint or (no_match, frame)
        if (frame.which.says_reminder or frame.fallback is Fallback.REFUSE) and not isinstance(first, NoTask):
            first, its_frame = no_match, frame
        self.complaint = first, replace(its_frame, is_for_the_bot=frame.is_for_the_bot)


def read_before_claude(actor: Actor) -> Reply | None:
    """Reads what Claude is not to be asked about. None leaves the message to Claude."""
    read = read_if_certain if actor.settings.interpreter == "offline-first" else read_command
    return responses.read_yes(actor) or read(actor)


def read_command(actor: Actor) -> Reply | None:
    """Reads what needs no understanding: a button, a command, "done", or a bare time that answers the bot."""
    turn = actor.this_turn
    if turn.details.get("forwarded") or not turn.text.strip():
        return None if attachments.claude_can_read(turn) or turn.text.strip() else requests.ask_when(actor)
    if (words := slash.spelled_out(turn.text)) != turn.text:
        if attachments.claude_can_read(turn):
            return None
        reply = pasted.read_list(actor, words.removeprefix("remind me "))
        reply = reply or first_reply(actor, turn.text[1:], phrases.REQUESTS)
        return reply or requests.set_if_certain(actor, words)
    if not turn.text.startswith("/"):
        return _try_frames(actor, phrases.SHORTCUTS).reply
    outcome = Outcome(reply) if (reply := buttons.read(actor)) else _try_frames(actor, [slash.COMMANDS])
    if outcome.complaint and not outcome.reply:
        return _refusal(actor, *outcome.complaint)
    if not outcome.reply:
        raise Refusal("I do not know that command, or how it was written. /help lists them.")
    return outcome.reply


def read_if_certain(actor: Actor) -> Reply | None:
    """Reads commands, sentences about reminders that exist, and a request that has only one reading."""
    turn = actor.this_turn
    try:
        if not _is_sentence(actor) or attachments.claude_can_read(turn):
            return read_command(actor)
        if listed := pasted.read_list(actor, turn.text):
            return None if listed.asks else listed
    except NoMatch:
        return None
    outcome = _try_frames(actor, phrases.EVERYTHING)
    if outcome.reply or not outcome.may_be_request:
        return outcome.reply
    return responses.ask_if_new(actor) or requests.set_if_certain(actor, turn.text)


def read_or_ask(actor: Actor) -> Reply:
    """Reads any message. What is not certain gets a question."""
    text, asked = slash.spelled_out(actor.this_turn.text), questions.waiting_for_time(actor)
    if not _is_sentence(actor):
        if reply := read_command(actor):
            return reply
        if actor.this_turn.details.get("forwarded") or not text.strip():
            return requests.ask_when(actor)
    elif asked and questions.is_claudes(asked) and read_time(text, actor.context):
        # Claude asked, and is not there to hear the answer.
        missing = requests.awaiting_time(actor, slash.spelled_out(asked.text)) | questions.missing_time(asked)
        if reply := read_command(actor) or requests.finish(actor, missing, text):
            return reply
    outcome = Outcome(pasted.read_list(actor, text))
    if _is_sentence(actor) and not outcome.reply:
        outcome = _try_frames(actor, phrases.EVERYTHING)
    if outcome.may_be_request and not outcome.reply:
        outcome.reply = responses.ask_if_new(actor) or requests.set_if_certain(actor, text)
    if reply := outcome.reply or (None if outcome.complaint else remarks.offer_as_note(actor, text)):
        return reply
    if outcome.complaint:
        return _explain(actor, *outcome.complaint)
    return requests.set_or_ask(actor, text) if outcome.may_be_request else requests.not_understood(actor)


def _is_sentence(actor: Actor) -> bool:
    turn = actor.this_turn
    return bool(turn.text.strip()) and not (turn.text.startswith("/") or turn.details.get("forwarded"))


def _try_frames(actor: Actor, table: Sequence[Section]) -> Outcome:
    """Gives each of the message's frames to its handler, until one has a reply.

    It stops early at a frame that names nothing, unless the words may also be a task.
    """
    outcome, text, ruled_out = Outcome(), actor.this_turn.text, set()
    translated = len(text) <= LONGEST and actor.translator.bare_word(normalise(text).as_typed())
    for frame in frames(translated or text, actor.context, table):
        if frame.verb in ruled_out or (frame.fallback is Fallback.SET and not outcome.may_be_request):
            continue
        try:
            if reply := _reply_to(actor, frame):
                return Outcome(reply)
        except NoMatch as no_match:
            outcome.note(no_match, frame)
            if frame.fallback is not Fallback.SET:
                return replace(outcome, may_be_request=False)
            if isinstance(no_match, NoTask):  # The verb knew what was meant, and must not try a looser row.
                ruled_out.add(frame.verb)
        except REFUSALS as refusal:
            return Outcome(_refusal(actor, refusal, frame))
        if frame.fallback is Fallback.OFFER:
            outcome.may_be_request = False
    return outcome


def _reply_to(actor: Actor, frame: Frame) -> Reply | None:
    """Runs a frame's handler. If the frame is doubtful, its change is offered instead of made."""
    reply = handle(actor, frame)
    if not (reply and frame.is_doubtful):
        return reply
    if reply.is_page:  # "Check the alarm at 9pm" may be a task.
        return replace(reply, choices=requests.as_new(actor))
    return replace(questions.as_question(actor, reply), purpose=reply.purpose)


def _refusal(actor: Actor, refusal: Exception, frame: Frame) -> Reply:
    return refuse(actor, refusal, PURPOSES[frame.verb])


def _explain(actor: Actor, no_match: NoMatch, frame: Frame) -> Reply:
    """Says what is missing, and offers the nearest reminder or, where it may be a task, a new one."""
    reply = _refusal(actor, no_match, frame)
    if frame.fallback is Fallback.REFUSE:
        return reply
    complaint = reply.text
    if as_new := requests.as_new(actor):
        reply = replace(reply, choices=as_new, asks=True, refused=False)
    elif not (frame.is_for_the_bot or isinstance(no_match, NoTask)):
        reply = replace(requests.set_or_ask(actor, actor.this_turn.text, complaint), purpose=reply.purpose)
    if isinstance(no_match, NoTask) or not (nearest := which_reminder.find_nearest(actor, frame.which)):
        return reply
    try:
        guess = handle(actor, replace(frame, which=Which.numbered(nearest.id, frame.which.day)))
        guess = guess and questions.as_question(actor, guess)
    except REFUSALS:
        return reply  # It is not worth offering.
    if not (guess and guess.choices):
        return guess if guess and guess.is_page else reply
    question = actor.translator.say("Do you mean “{text}”?", text=shorten(nearest.text, 60))
    choices = list({choice.label: choice for choice in [*guess.choices, *reply.choices]}.values())
    return replace(reply, text=f"{complaint} {question}", choices=choices, asks=True, refused=False)
