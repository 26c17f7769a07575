"""Gives a message one spelling and drops its courtesies, so that no phrase has to allow for either."""

import re
from dataclasses import dataclass, replace
from string import ascii_lowercase, ascii_uppercase

# A "not" is joined to its verb, so that a phrase with "did" can never match "did not".
NEGATED = ("do", "does", "did", "have", "has", "was", "were", "could")
SPELLINGS = {
    **{f"{verb}n't": f"{verb}nt|{verb} not" for verb in NEGATED},
    "won't": "wont|will not",
    "can't": "cant|cannot",
    **{f"{word} is": f"{word}'?s" for word in ("it", "what", "when", "where", "who", "how", "there")},
    "i am": "i'?m",
    "i have": "i'?ve",
    "i will": "i'll|ill(?= (?:take|have|do|be) )",
    "i would": "i'd",
    "we are": "we're",
    "we have": "we've",
    "we will": "we'll",
    "you will": "you'?ll",
    "you": "u",
    "please": "pls|plz",
    "thanks": "thx|thank you",
    "ok": "okay",
    "yes": "yep|yeah",
    "any more": "anymore",
    "never mind": "nevermind",
    "calendar": "calender",
    "cancelled": "canceled",
    "until": "till",
}
REQUESTING = (
    r"please|kindly|(?:can|could|would|will) you(?: mind)?(?! remind me$)|go ahead and|let'?s|"
    r"you (?:should|can|need to)|i(?: would)? (?:want|need|like) you to|"
    r"(?:can|could|may) (?:i|we)(?= (?:please|cancel|delete|change|move|see|get|have|set|add)\b(?! another))"
)
CORRECTING = r"actually|sorry|oops|correction|i meant?|no(?=,| i\b| \d)"
OPENING = re.compile(rf"(?:(?:{REQUESTING}|{CORRECTING}|hey|hi|ok|yes|oh|wait|just|now|and|so|bot)[,: ]+)*")
CLOSING = re.compile(
    r"(?P<afterthought>(?: for me| any more| after all)*)"
    r"(?:[,.! ]+(?:please|thanks)|(?<=[\w,]) ?[👍✅])*[.!? ]*$"
)
_RESPELLED = re.compile(r"(?<![\w'])(?:" + "|".join(f"({way})" for way in SPELLINGS.values()) + r")(?![\w'])")
_LOWER = str.maketrans(f"{ascii_uppercase}’\0", f"{ascii_lowercase}'_")  # Each character keeps its place.


@dataclass(frozen=True)
class Words:
    """A message in the spelling that the phrases use. Any part of it can be had back as it was typed."""

    text: str
    typed: tuple[str, ...]  # What was typed for each character of the text.
    is_question: bool = False
    corrects: bool = False  # It began with "no," or the like.
    afterthought: str = ""  # A closing "for me", which belongs to a reminder's text but to no phrase.

    def as_typed(self, start: int = 0, end: int | None = None) -> str:
        return "".join(self.typed[start:end])

    def replaced(self, start: int, end: int, new: str = "") -> "Words":
        """Returns the words with others, or none, in place of a part and the punctuation around it."""
        before, after = self.text[:start].rstrip(" ,.;:!-–"), self.text[end:].lstrip(" ,.;:!-–")
        text = " ".join(filter(None, [before, new, after]))
        between = text[len(before) : len(text) - len(after)]
        typed = (*self.typed[: len(before)], *between, *self.typed[len(self.text) - len(after) :])
        return replace(self, text=text, typed=typed)


def normalise(message: str) -> Words:
    text, typed = _respelled(" ".join(message.split()))
    closing = CLOSING.search(text)
    opening = closing and OPENING.match(text, 0, closing.start())
    assert opening and closing  # Both can be empty.
    kept = slice(opening.end(), closing.start())
    return Words(
        text[kept],
        tuple(typed[kept]),
        is_question="?" in closing[0] and not re.search(REQUESTING, opening[0] + closing[0]),
        corrects=bool(re.search(rf"\b(?:{CORRECTING}|no)\b", opening[0])),
        afterthought="".join(typed[slice(*closing.span("afterthought"))]),
    )


def _respelled(message: str) -> tuple[str, list[str]]:
    """Returns the message in lower case and in the usual spellings, and what was typed for each character."""
    text, typed = message.translate(_LOWER), list(message)
    for found in reversed(list(_RESPELLED.finditer(text))):
        usual, (start, end) = list(SPELLINGS)[(found.lastindex or 1) - 1], found.span()
        same = max(n for n in range(len(usual)) if found[0].startswith(usual[:n]))
        typed[start + same : end] = [*[""] * (len(usual) - same - 1), message[start + same : end]]
        text = text[:start] + usual + text[end:]
    return text, typed
