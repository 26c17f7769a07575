"""What an interpreter hands back. The receipt is no part of it: that is written from the journal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from reminderd.actions.undo import Offer
from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.core.messages import Keyboard, Message
from reminderd.store.shapes import Json
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError

MOST_CHOICES = 8
REFUSALS = (Refusal, TimeError)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    buttons: Keyboard = ()
    offers: Sequence[Offer] = ()
    draft: Json | None = None
    file_name: str | None = None
    asks: bool = False
    refused: bool = False
    by_claude: bool = False
    is_page: bool = False  # A list or a help text, which Claude's history has no use for.
    erased: bool = False
    about: int | None = None  # The reminder that it shows, which "it" will mean next.

    @classmethod
    def page(cls, message: Message) -> "Reply":
        return cls(message.text, message.buttons, is_page=True)


@dataclass(frozen=True)
class Choice:
    """One thing that a message may have meant."""

    label: str
    action: Callable[[], object] = field(repr=False)


def decide(actor: Actor, choices: Sequence[Choice], question: str | None = None) -> Reply:
    """Carry out a lone choice. Several, or any that come with a question, wait behind buttons."""
    if len(choices) == 1 and not question:
        choices[0].action()
        return Reply()
    offers, refusals = [], []
    for choice in choices[:MOST_CHOICES]:
        try:
            offers.append(Offer(choice.label, replay.rehearse(actor, choice.action), by_word=True))
        except REFUSALS as refusal:
            refusals.append(refusal)
    if refusals and not offers and not question:
        raise refusals[0]
    text = question or actor.translator.say("Which do you mean?")
    if len(choices) > MOST_CHOICES:
        text += " " + actor.translator.say("These are the first {n}.", n=MOST_CHOICES)
    return Reply(text, offers=offers, asks=True)
