"""Telling a message's time from its task, and noticing time words that the grammar did not read."""

import re
import string
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise

from reminderd.when.grammar import words
from reminderd.when.grammar.parts import DAY, OPTIONS, TIME_OF_DAY, Form, Parts, Phrase
from reminderd.when.grammar.phrases import find_phrases

# Unlike str.lower, this keeps every character in its place.
FOLD = str.maketrans(string.ascii_uppercase + "’‘\t\xa0\u202f\0", string.ascii_lowercase + "''   _")
POLITE = r"(?:hey|hi|hello|ok(?:ay)?|oh|also|bot|just|please|pls|plz|(?:can|could|would|will) (?:you|u))\b"
THANKS = r"(?:please|pls|plz|thanks|thank you|thx)\b"
GAP = re.compile(rf"(?:[\s,:;.!()–—-]|{POLITE}|{THANKS})*")
BREAK = re.compile(words.BREAK)
# After one of these, a time says something about the task: "the 5pm train", "a table for Friday".
DESCRIBES = re.compile(r"\b(?:the|an?|my|our|your|his|her|their|for|of|about|from|to|is|are|was|it's) $")
NO_REQUEST = re.compile(
    r"\b(?:don'?t|do not|never|stop|no need to|didn'?t|did you|why) (?:you )?(?:remind|nag|ping|set)|"
    r"^\W*(?:(?:cancel|delete|remove|stop|move|change|snooze|pause|skip|show|list)\b.{0,80}\breminders?\b)"
)
CHAT = re.compile(
    r"^\W*(?:what|when|where|why|who|how|which|did|is|are|was|were|am i|do (?:i|you)|have i|any\w*|see (?:you|ya|u)|"
    r"thanks?|thx|not|no|never ?mind|snooze|reschedule|postpone|list|show|happy|have a|lol|"
    r"(?:i|we|he|she|they|it|that) (?:just |already )?(?:(?!need|feed)\w+ed|went|was|were|had|did|took|saw|got(?! to)|met|"
    r"woke|forgot|left|made|ate|slept|came|paid|sent|love|hate|like|feel|can'?t|won'?t|don'?t|didn'?t))\b|"
    r"\b(?:was|were)\b|\?\s*$"
)
HOW_TOLD = (Form.LEAD_IN, Form.OPENER, Form.OPTION)


@dataclass
class Message:
    text: str
    folded: str  # Lower-case, with whatever cannot be a time blanked out.
    taken: list[Phrase] = field(default_factory=list)
    doubtful: list[Phrase] = field(default_factory=list)  # Perhaps a time, perhaps the task's own words.
    kept: list[Phrase] = field(default_factory=list)  # The task's own words.

    @property
    def times(self) -> list[Phrase]:
        return [phrase for phrase in self.taken if phrase.form not in HOW_TOLD]

    @property
    def asks(self) -> bool:
        return len(self.times) < len(self.taken)

    @property
    def is_other_talk(self) -> bool:
        return bool(NO_REQUEST.search(self.folded) or (not self.asks and CHAT.search(self.folded)))

    def between(self) -> list[str]:
        """The words between each time phrase and the next."""
        return [self.folded[one.end : other.start].strip(" ,") for one, other in pairwise(self.times)]

    def task(self) -> str:
        edges = [0, *(edge for phrase in self.taken for edge in phrase[:2]), len(self.text)]
        pieces: list[str] = []
        for n, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
            piece = self.text[start:end]
            if re.fullmatch(rf"(?:[\s,:;.!?()&–—-]|{POLITE}|{THANKS}|and\b|i (?:need|want) you to)*", piece, re.I):
                continue
            if n > 0:
                link = r"(?:(?:to|about|abt|of|that|re|for)\b:?\s+)?" if self.asks and not pieces else ""
                piece = re.sub(rf"^(?:[\s,;]|[:.!)–—-]+(?=\s)|{THANKS})*{link}", "", piece, flags=re.I)
            else:
                piece = re.sub(r"^\s*(?:please|pls|plz)\b[\s,]*", "", piece, flags=re.I)
            piece = re.sub(rf"(?<![\s,])[\s,]+{THANKS}[\s.!]*$", "", piece, flags=re.I)
            if n < len(self.taken):
                piece = piece.rstrip(string.whitespace + ",;:(–—").removesuffix(" -")
            pieces.append(piece.strip())
        return " ".join(filter(None, pieces))

    def rest(self) -> str:
        """The text with a NUL for each time phrase, and without the phrases that the task keeps."""
        rest = self.folded
        for phrase in sorted(self.taken + self.doubtful + self.kept, reverse=True):
            rest = rest[: phrase.start] + ("\0" if phrase in self.times else "_") + rest[phrase.end :]
        return " ".join(rest.split())

    def open_doubts(self, parts: Parts) -> list[Phrase]:
        """The doubtful phrases that would add to the time. "Look at 5 flats at 3pm" has its clock time."""
        settled = _settled(parts) - {"repeats", "every"} if not parts.repeats else _settled(parts)
        return [phrase for phrase in self.doubtful if not phrase.parts.filled() <= settled]

    def leaves_out(self, parts: Parts) -> bool:
        """Whether words that were not read may name the day or the time of day that the parts lack."""
        rest, settled = self.rest(), _settled(parts)
        return ("clocks" not in settled and bool(words.HINTS_AT_CLOCK.search(rest))) or (
            "month" not in settled and bool(words.HINTS_AT_DAY.search(rest))
        )

    def has_unread_words(self) -> bool:
        rest = self.rest()
        read = " ".join(self.folded[phrase.start : phrase.end] for phrase in self.taken)
        in_another_script = not re.search("[a-z]", read) and any(c.isalpha() and c > "ɏ" for c in rest)
        known = words.OFTEN_MISSPELT.split()
        misspelt = any(
            get_close_matches(word, [each for each in known if each[0] == word[0]], cutoff=0.82)
            for word in set(re.findall(r"\b[a-z]{5,11}\b", rest))
            if word.removesuffix("s") not in known
        )
        return in_another_script or misspelt or bool(words.HINTS_AT_MORE.search(rest)) or self._has_offset()

    def _has_offset(self) -> bool:
        """As in "2 hours before my flight at 6pm"."""
        lengths = (phrase for phrase in self.doubtful + self.kept if phrase.form is Form.LENGTH)
        offset = re.compile(r" (?:before|after|ago|earl(?:y|ier)|prior|ahead|in advance|from|past|to\b \d)")
        return any(offset.match(self.folded, phrase.end) for phrase in lengths)


def _settled(parts: Parts) -> set[str]:
    """The slots that need no more words."""
    filled = parts.filled()
    elapsed = any(length and length.seconds for length in (parts.delay, parts.every))
    has_day = elapsed or filled & (DAY | {"delay", "repeats"})
    has_clock = elapsed or filled & TIME_OF_DAY
    settled = filled | (DAY | {"delay"} if has_day else set()) | (TIME_OF_DAY | {"delay"} if has_clock else set())
    return settled | ({"every"} if parts.repeats else set())


def fold(text: str) -> str:
    return words.OPAQUE.sub(lambda found: "_" * len(found[0]), text.translate(FOLD))


def split_message(text: str) -> Message:
    """Sorts the phrases by the company that they keep."""
    message = Message(text, folded := fold(text))
    phrases = find_phrases(folded)
    rate = next((p.parts for p in phrases if p.parts.repeats and p.form is not Form.WEAK), None)
    for n, phrase in enumerate(phrases):
        last = message.taken[-1] if message.taken else None
        attached = bool(GAP.fullmatch(folded, last.end if last else 0, phrase.start))
        following = phrases[n + 1].start if n + 1 < len(phrases) else len(folded)
        closed = bool(BREAK.match(folded, phrase.end) or GAP.fullmatch(folded, phrase.end, following))
        previous = phrases[n - 1] if n else None
        described = DESCRIBES.search(folded, max(0, phrase.start - 8), phrase.start) or (
            previous
            and previous.form in (Form.SURE, Form.LOOSE)
            and previous is not last
            and GAP.fullmatch(folded, previous.end, phrase.start)
        )
        match phrase.form:
            case Form.LEAD_IN | Form.OPTION:
                take, doubt = True, False
            case Form.OPENER:
                take, doubt = attached and not message.asks, False
            case _ if described and not attached:
                take, doubt = False, not message.times and phrase.form in (Form.SURE, Form.LOOSE)
            case Form.SURE:
                take, doubt = True, False
            case Form.LOOSE:
                take, doubt = attached or closed, True
            case Form.WEAK:
                take, doubt = attached and closed, attached or closed
            case Form.LENGTH:
                alone = all(other is phrase or other.form in HOW_TOLD for other in phrases)
                take, doubt = alone and attached and closed, alone and (attached or closed)
            case Form.LIMIT:
                take, doubt = _weigh_limit(phrase.parts, rate, attached=attached, closed=closed)
        (message.taken if take else message.doubtful if doubt else message.kept).append(phrase)
    return message


def _weigh_limit(limit: Parts, rate: Parts | None, *, attached: bool, closed: bool) -> tuple[bool, bool]:
    """Whether to take a limit, and if not, whether to doubt it."""
    if limit.window:
        return any(clock.exact for clock in limit.window) or bool(rate and rate.every and rate.every.seconds), True
    if rate is None:
        return False, attached and not limit.span and not limit.count or bool(limit.start)
    if limit.span:  # "Stretch for 5 minutes every hour" has no end.
        shortest = rate.every.approximately().total_seconds() if rate.every else 86400
        return limit.span.approximately().total_seconds() > shortest, False
    return attached or not limit.count, True
