"""What reading gives: a frame, which is a verb and the words that go with it."""

from dataclasses import dataclass, field
from enum import IntEnum, auto

from reminderd.readers.english.references import Which


class Fallback(IntEnum):
    """What becomes of a message if its frame names no reminder that exists."""

    SET = auto()  # It may be a task, as "turn off the oven at 5" is.
    OFFER = auto()  # It is set only at the press of a button: "cancel netflix on Friday".
    REFUSE = auto()  # It tells of a medicine, and is never set: "took ibuprofen at 3pm".


@dataclass(frozen=True)
class Frame:
    """One way to read a message. Its words are as they were typed, and any that were not given are empty."""

    verb: str = ""  # The name of its handler.
    how: str = ""  # Which form of the verb it is, such as "earlier" for a shift.
    which: Which = field(default_factory=Which)
    person: str = ""  # Someone whom the user may look after: a name, or "she".
    when: str = ""
    day: str = ""  # A day, part of one, or a longer stretch.
    length: str = ""
    amount: str = ""
    unit: str = ""
    name: str = ""  # Of a note, a setting, a place or a carer.
    text: str = ""  # Words that are kept whole: a new text, a line of a list, a request, a setting's value.
    corrects: bool = False
    is_own: bool = False  # "I", so it is not about whoever was just spoken of.
    is_early: bool = False  # "Already"
    is_doubtful: bool = False  # The verb stood among other words, so nothing is done unasked.
    is_for_the_bot: bool = False  # No task begins so, and nobody is asked when to be reminded of it.
    fallback: Fallback = Fallback.SET
