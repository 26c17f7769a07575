"""What reading a message gives: intents to run, words to say, or a question. Reading changes nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reminderd.core.actor import Actor
from reminderd.core.intents import Intent, rehearsal
from reminderd.core.messages import Keyboard, Message
from reminderd.store.shapes import MissingTime, StoredChoice
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError

MOST_CHOICES = 8
Purpose = Literal["set", "show", "change", "cancel", "snooze", "done", "other"]
REFUSALS = (Refusal, TimeError)


class NoMatch(Refusal):
    """Says that the words name nothing that exists. They may still be a task to be reminded of."""


class NoTask(NoMatch):
    """Says that the words name nothing that exists, and are not likely to be a task either."""


@dataclass(frozen=True)
class Choice:
    """One answer to a question. Its intents are run when its button is pressed, as things stand then."""

    label: str
    intents: Sequence[Intent]
    by_word: bool = True  # Typing "yes" or "the first" takes it too. A confirmation needs its button.

    def to_json(self) -> StoredChoice:
        intents = [intent.to_json() for intent in self.intents]
        return {"label": self.label, "intents": intents, "by_word": self.by_word}


@dataclass(frozen=True)
class Reply:
    """What is to be done and said in answer to a message. The receipt is added once its intents have run."""

    text: str = ""
    buttons: Keyboard = ()
    intents: Sequence[Intent] = ()  # These are run at once. Those of a choice wait for its button.
    choices: Sequence[Choice] = ()
    missing_time: MissingTime | None = None  # A request that the next message may give a time to.
    chooser_id: int | None = None  # The user who is to choose, if not the sender.
    file_name: str | None = None
    credential: str | None = None  # The kind of secret that takes the place of SECRET_PLACE in the text.
    asks: bool = False  # The text is a question.
    refused: bool = False
    may_claim_a_change: bool = False  # Claude wrote the text, so code says if nothing has changed.
    is_page: bool = False  # A list or a help text, which Claude's history has no use for.
    erased: bool = False  # The user's data has been deleted, so no copy of the reply is kept.
    about: int | None = None  # The reminder that it shows, which "it" will mean next.
    purpose: Purpose | None = None  # What the message was taken for, even if nothing came of it.

    @classmethod
    def page(cls, message: Message, about: int | None = None) -> "Reply":
        return cls(message.text, message.buttons, is_page=True, about=about)

    @property
    def all_intents(self) -> list[Intent]:
        """Those that are run at once, and those of every choice."""
        return [*self.intents, *(intent for choice in self.choices for intent in choice.intents)]

    def with_each_intent(self, changed: Callable[[Intent], Intent]) -> "Reply":
        """Returns it with every intent changed, those of its choices too."""
        choices = [replace(choice, intents=list(map(changed, choice.intents))) for choice in self.choices]
        return replace(self, intents=list(map(changed, self.intents)), choices=choices)

    def starting_with(self, intent: Intent) -> "Reply":
        return replace(self, intents=[intent, *self.intents])


def do(*intents: Intent) -> Reply:
    return Reply(intents=intents)


def refuse(actor: Actor, error: Exception, purpose: Purpose | None = None) -> Reply:
    return Reply(actor.translator.explain(error), refused=True, purpose=purpose)


def decide(actor: Actor, choices: Sequence[Choice], question: str | None = None) -> Reply:
    """Takes the only choice, or else asks which. With a question it always asks.

    A choice that would be refused is not offered.
    """
    if len(choices) == 1 and not question:
        return do(*choices[0].intents)
    refusals = [refusal_of(actor, choice) for choice in choices[:MOST_CHOICES]]
    possible = [choice for choice, refusal in zip(choices, refusals, strict=False) if not refusal]
    if not (possible or question) and (refusal := next(iter(refusals), None)):
        raise refusal
    text = question or actor.translator.say("Which do you mean?")
    if len(choices) > MOST_CHOICES:
        text += " " + actor.translator.say("These are the first {n}.", n=MOST_CHOICES)
    return Reply(text, choices=possible, asks=True)


def refusal_of(actor: Actor, choice: Choice) -> Exception | None:
    """Tries a choice without keeping the result, and returns the refusal that it meets, if any."""
    try:
        with rehearsal(actor, choice.intents):
            return None
    except REFUSALS as refusal:
        return refusal


def paragraphs(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
