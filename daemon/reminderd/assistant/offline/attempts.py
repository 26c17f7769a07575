"""Tries to read a message as something other than a new reminder, and explains a failure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reminderd.assistant.commands import patterns, requests
from reminderd.assistant.commands.targets import NoMatch, NoTask
from reminderd.assistant.offline import ambiguity, phrasebook, sentences, verbs
from reminderd.assistant.offline.sentences import Sentence, Verb
from reminderd.assistant.reply import REFUSALS, Meaning, Reply
from reminderd.core.actor import Actor

MAY_BEGIN_A_TASK = (Verb.CANCEL, Verb.STOP, Verb.MOVE, Verb.RESUME, Verb.PAUSE)


@dataclass
class Attempt:
    """Keeps the first reply, and the first complaint that the words name nothing."""

    reply: Reply | None = None
    no_match: NoMatch | None = None
    sentence: Sentence | None = None
    is_no_request: bool = False  # Even if the message holds a time, nothing is set unasked.

    def look_up(self, actor: Actor, text: str, groups: Sequence[phrasebook.Group]) -> None:
        for meaning, table in groups:
            self.run(actor, meaning, partial(patterns.look_up, actor, text, table))

    def run(self, actor: Actor, meaning: Meaning, reader: Callable[[], Reply | None]) -> None:
        try:
            if not self.reply and (reply := reader()):
                self.reply = replace(reply, intent=reply.intent or meaning)
        except NoMatch as no_match:
            no_match.intent = meaning
            self.no_match = self.no_match or no_match
        except REFUSALS as refusal:
            self.reply = Reply(actor.translator.explain(refusal), refused=True, intent=meaning)


def read(actor: Actor, text: str) -> Attempt:
    """Tries the fixed phrases, then the message's verb, then statements such as "the dentist is at 4"."""
    attempt = Attempt()
    attempt.look_up(actor, text, phrasebook.PHRASES)
    sentence = None if attempt.reply else sentences.read(text, actor.context)
    if sentence and (sentence.said or not (attempt.no_match and attempt.no_match.intent == "change")):
        attempt.sentence, attempt.is_no_request = sentence, not sentence.may_be_task
        if sentence.names_reminder and not isinstance(attempt.no_match, NoTask):
            attempt.no_match = None  # "My alarm list" is not the name of a note.
        attempt.run(actor, verbs.meaning(sentence), partial(verbs.act, actor, sentence))
    elif attempt.no_match:  # "5 more minutes", "add 5 minutes to my timer"
        meaning = attempt.no_match.intent
        attempt.is_no_request = meaning == "snooze" or bool(
            meaning == "change" and sentences.NOUN.search(text)
        )
    if not attempt.is_no_request:
        attempt.look_up(actor, text, phrasebook.STATEMENTS)
    return attempt


def explain(actor: Actor, attempt: Attempt) -> Reply:
    """Says what is missing, and offers the nearest reminder or, where it may be a task, a new one."""
    no_match, sentence = attempt.no_match, attempt.sentence
    if no_match is None or (sentence and sentence.verb is Verb.ASK and no_match.intent == "other"):
        hint = actor.translator.say(
            "I did not understand that, and changed nothing. I can set, show, move and cancel reminders: "
            "/help has examples."
        )
        return Reply(hint, refused=True, intent="other")
    complaint = actor.translator.explain(no_match)
    is_for_the_bot = sentence and (sentence.names_reminder or sentence.verb not in MAY_BEGIN_A_TASK)
    if as_new := requests.as_new(actor):
        plain = Reply(complaint, choices=as_new, asks=True)
    elif is_for_the_bot or isinstance(no_match, NoTask):
        plain = Reply(complaint, refused=True)
    else:
        plain = requests.read(actor, actor.message.text, complaint)
    if sentence and not no_match.retry:
        no_match.retry = partial(verbs.act_on, actor, sentence)
    return replace(ambiguity.with_guess(actor, no_match, plain), intent=no_match.intent)
