"""Holds a message whose phrases are sorted into time and task, and writes out the task."""

import re
import string
from dataclasses import dataclass, field, replace
from itertools import pairwise

from reminderd.when.grammar import leftovers
from reminderd.when.grammar.daily_times import times_wanted
from reminderd.when.grammar.parts import (
    ASKING_FORMS,
    CLEAR_FORMS,
    DAY_SLOTS,
    PERIOD,
    TIME_OF_DAY,
    WIDE_PERIOD,
    Form,
    Parts,
    Phrase,
)
from reminderd.when.instants import DAY

POLITE = r"(?:hey|hi|yo|hello|ok(?:ay)?|oh|also|bot|just|(?:can|could|would|will) (?:you|u))\b"
THANKS = r"(?:please|pls|plz|thanks|thank you|thx)\b"
NO_TASK = re.compile(rf"(?:[\s,:;.!?()&–—-]|{POLITE}|{THANKS}|and\b|i (?:need|want) you to)*", re.I)
LINK = r"(?:to|about|abt|of|that|re|for)\b:?\s+"
# These are no request, even with "remind" in them.
NO_REQUEST = re.compile(
    r"\b(?:don'?t|do not|never|stop|no|no longer|didn'?t|did|why) (?:(?:you|have|need|want|to|bother) ){0,3}"
    r"(?:(?:the|an?|my|that) )?(?:remind|nag|ping|set|wake|alarm)|"
    r"^\W*(?:cancel|delete|remove|stop|move|change|snooze|pause|skip|show|list)\b.{0,80}\breminders?\b"
)
# These are no request, unless the message also asks for a reminder.
CHAT = re.compile(
    r"^\W*(?:what'?s?|when|where|why|who|how|which|did|is|are|am i|do (?:i|you)|have i|any\w*|"
    r"see (?:you|ya|u)|thanks|thx|not|no|never ?mind|snooze|postpone|skip|(?:list|show) (?:me|my|all)|"
    r"happy|have a (?:good|nice)|lol|already|took|"
    r"i'?ll|i will|(?:make|move|change|push|reschedule) (?:it|that)|"
    r"(?:i|we|he|she|they|it|that) (?:just |already )?(?:(?!need|feed)\w+ed|went|had|did|took|saw|met|woke|"
    r"got(?! to)|forgot|left|made|ate|slept|came|paid|sent|love|hate|like|feel|(?:ca|wo|do|did)n'?t))\b|"
    r"\binstead\b(?! of)|\b(?:moved|rescheduled|changed) to\b|\bcancell?ed\b|"
    r"^\W*(?:book|find|get|give|tell|play|order|read|send) me\b|"
    r"^(?!\W*check).*\b(?:weather|forecast|traffic|directions to)\b|"
    r"\b(?:was|were)\b|\?\s*$|^\W*(?:i'?m|we'?re|(?:my|our|the) \w+ \w+[^e\W]ed (?:at|on|in))\b|"
    r"^\W*(?:(?:morning|afternoon|evening|night)\W*){1,2}(?:all|bot)?\W*$"
)
# What leads up to the asking, as in "…, so can you please remind me".
BEFORE_ASKING = re.compile(
    rf"(?:[\s,;:.]|\b(?:{POLITE}|{THANKS}|(?:and|so|to)\b|(?:be|make) sure\b|"
    r"i(?:['’]d| would)? (?:need|want|like)(?: you)?\b|(?:can|could) i\b)){1,20}$",
    re.IGNORECASE,
)
LAST_LATIN_LETTER = "ɏ"
# The text of a reminder that was given none, by the words that asked for it.
TITLES = {"wake|woken|me up": "Wake up", "time|count ?down": "Timer", "alarm": "Alarm"}


@dataclass
class SplitText:
    """A message with its phrases. Those that are `taken` give the time or ask for the reminder."""

    folded: str
    typed: list[str]  # What the user wrote for each folded character.
    taken: list[Phrase] = field(default_factory=list)
    doubtful: list[Phrase] = field(default_factory=list)  # Perhaps a time, perhaps the task's own words.
    kept: list[Phrase] = field(default_factory=list)  # The task's own words.

    @property
    def times(self) -> list[Phrase]:
        return [phrase for phrase in self.taken if phrase.is_time]

    @property
    def end_of_taken(self) -> int:
        return self.taken[-1].end if self.taken else 0

    @property
    def asks(self) -> bool:
        return len(self.times) < len(self.taken)

    @property
    def is_other_talk(self) -> bool:
        return bool(NO_REQUEST.search(self.folded) or (not self.asks and CHAT.search(self.folded)))

    def between(self) -> list[str]:
        """Lists the words between each time phrase and the next."""
        return [self.folded[one.end : other.start].strip(" ,") for one, other in pairwise(self.times)]

    @property
    def asking_words(self) -> str:
        asking = (phrase for phrase in self.taken if not phrase.is_time)
        return " ".join(self.folded[phrase.start : phrase.end] for phrase in asking)

    def has(self, *forms: Form) -> bool:
        return any(phrase.form in forms for phrase in self.taken)

    def task(self) -> str:
        """Joins what was typed between the phrases, less courtesies and the words that linked it to them."""
        task, is_newly_asked = "", False
        for before, after in pairwise([None, *self.taken, None]):
            is_newly_asked |= bool(before and before.form in ASKING_FORMS)
            piece = "".join(self.typed[before.end if before else 0 : after.start if after else None])
            if after and after.form in ASKING_FORMS:
                piece = BEFORE_ASKING.sub("", piece)
            if NO_TASK.fullmatch(piece):
                continue
            lead = rf"(?:[\s,;]|[:.!)–—-]{{1,3}}(?=\s)|{THANKS})*" if before else r"\s*(?:please|pls|plz)\b,?"
            link = f"(?:{LINK})?" if before and self.asks and not task else ""
            piece = re.sub(rf"^{lead}{link}|(?<![\s,])[\s,]+{THANKS}[\s.!?]*$", "", piece, flags=re.I)
            if after:
                piece = piece.rstrip(string.whitespace + ",;:(–—").removesuffix(" -")
            elif self.asks:
                piece = re.sub(r"(?<=\w\w\w)[.?]\s*$", "", piece)
            if task and is_newly_asked and before and before.form is not Form.NAMING:
                task, piece = f"{task}:", re.sub(f"^{LINK}", "", piece, flags=re.I)
            task, is_newly_asked = f"{task} {piece.strip()}".strip(), False
        titles = (title for asked, title in TITLES.items() if re.search(asked, self.asking_words))
        return task or next(titles, "")

    def open_doubts(self, parts: Parts) -> list[Phrase]:
        """Lists the doubtful phrases that would add to the time.

        In "look at 5 flats at 3pm", "at 5" would not, since the clock time is known.
        """
        settled = settled_slots(parts)
        return [
            phrase
            for phrase in self.doubtful
            if not phrase.parts.filled() <= settled
            or narrows(phrase.parts, parts)
            or (parts.weekdays and phrase.parts.weekdays)  # "monday gym tuesday swim"
        ]

    def has_unread_words(self, parts: Parts) -> bool:
        """Whether words outside the phrases that were taken may change the time that the parts give."""
        if times_wanted(parts):  # "After meals" says nothing against times that are yet to be chosen.
            parts = replace(parts, day_parts=())
        marks = dict.fromkeys(self.taken, leftovers.ASKED) | dict.fromkeys(self.times, leftovers.READ)
        for phrase in self.doubtful + self.kept:
            if phrase.form is Form.LENGTH or phrase.parts.span:
                marks[phrase] = leftovers.LENGTH
            elif phrase.form in CLEAR_FORMS:
                marks[phrase] = leftovers.KEPT
        marks |= dict.fromkeys(self.open_doubts(parts), "_")
        rest, settled = self.folded, settled_slots(parts)
        for phrase in sorted(marks, reverse=True):
            rest = f"{rest[: phrase.start]}{marks[phrase]}{rest[phrase.end :]}"
        read = "".join(self.folded[phrase.start : phrase.end] for phrase in self.taken)
        has_other_script = any(c.isalpha() and c > LAST_LATIN_LETTER for c in rest)
        in_another_script = has_other_script and read and not re.search("[a-z]", read)
        is_vague = not parts.clocks and re.search(r"\b(?:early|late) ", read)
        is_vague = is_vague or (not parts.repeats and re.search("repeat|curring", self.asking_words))
        return bool(in_another_script or is_vague) or leftovers.holds_a_time(" ".join(rest.split()), settled)


def settled_slots(parts: Parts) -> set[str]:
    """Names the slots that need no more words. "Tonight" may yet get a time, and "every month" a day."""
    settled = parts.filled() | ({"every"} if parts.repeats else set())
    elapsed = any(length and length.seconds for length in (parts.delay, parts.every))
    is_daily = parts.repeats and (not parts.every or parts.every.approximately() <= DAY)
    if is_daily or settled & (DAY_SLOTS | {"delay"}):
        settled |= DAY_SLOTS | {"delay"}
    if elapsed or parts.clocks or parts.window:
        settled |= TIME_OF_DAY | {"delay"}
    return settled


def narrows(one: Parts, other: Parts) -> bool:
    """Whether the two make one day between them, like "on Friday" and "next week"."""
    days = [parts.filled() & (DAY_SLOTS | {"delay"}) for parts in (one, other)]
    return any(a and a <= WIDE_PERIOD and not b & (PERIOD | {"delay"}) for a, b in (days, days[::-1]))
