"""What reading a message gives: intents to run, words to say, or a question. Reading changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reminderd.core.actor import Actor
from reminderd.core.intents import Intent, rehearsal
from reminderd.core.messages import Keyboard, Message
from reminderd.store.shapes import MissingTime
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError

MOST_CHOICES = 8
Purpose = Literal["set", "show", "change", "cancel", "snooze", "done", "other"]
REFUSALS = (Refusal, TimeError)


class NoMatch(Refusal):
    """The words name nothing that exists, so another reading of the message may be tried."""


class NoTask(NoMatch):
    """The words name nothing that exists, and nobody is to be asked when to be reminded of them."""


@dataclass(frozen=True)
class Choice:
    """One answer to a question. Its intents are run when its button is pressed, as things stand then."""

    label: str
    intents: Sequence[Intent]
    by_word: bool = True  # Typing "yes" or "the first" takes it too. A confirmation needs its button.


@dataclass(frozen=True)
class Reply:
    """What reading a message gives. The receipt is no part of it: that is written from the journal."""

    text: str = ""
    buttons: Keyboard = ()
    intents: Sequence[Intent] = ()
    choices: Sequence[Choice] = ()
    missing_time: MissingTime | None = None
    asks_user: int | None = None  # Who is to choose, if not the sender.
    file_name: str | None = None
    credential: str | None = None  # The kind of secret that takes the place of SECRET_PLACE in the text.
    asks: bool = False
    refused: bool = False
    by_claude: bool = False
    is_page: bool = False  # A list or a help text, which Claude's history has no use for.
    erased: bool = False
    about: int | None = None  # The reminder that it shows, which "it" will mean next.
    purpose: Purpose | None = None  # What the message was taken for, even if nothing came of it.

    @classmethod
    def page(cls, message: Message) -> "Reply":
        return cls(message.text, message.buttons, is_page=True)

    def after(self, intent: Intent) -> "Reply":
        return replace(self, intents=[intent, *self.intents])


def do(*intents: Intent) -> Reply:
    return Reply(intents=intents)


def decide(actor: Actor, choices: Sequence[Choice], question: str | None = None) -> Reply:
    """Takes a lone choice. Of several, or any that come with a question, it offers the possible ones."""
    if len(choices) == 1 and not question:
        return do(*choices[0].intents)
    possible, refusals = [], []
    for choice in choices[:MOST_CHOICES]:
        try:
            with rehearsal(actor, choice.intents):
                possible.append(choice)
        except REFUSALS as refusal:
            refusals.append(refusal)
    if refusals and not possible and not question:
        raise refusals[0]
    text = question or actor.translator.say("Which do you mean?")
    if len(choices) > MOST_CHOICES:
        text += " " + actor.translator.say("These are the first {n}.", n=MOST_CHOICES)
    return Reply(text, choices=possible, asks=True)
