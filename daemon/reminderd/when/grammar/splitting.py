"""Splits a message into its time and its task."""

import re
import string
from dataclasses import dataclass, field, replace
from itertools import pairwise

from reminderd.when.grammar import leftovers, words
from reminderd.when.grammar.daily_times import times_wanted
from reminderd.when.grammar.parts import (
    ASKING_FORMS,
    CLEAR_FORMS,
    DAILY,
    DAY_SLOTS,
    PERIOD,
    TIME_OF_DAY,
    WIDE_PERIOD,
    Form,
    Parts,
    Phrase,
    Unsettled,
    merge,
)
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.spelling import fold
from reminderd.when.instants import DAY

POLITE = r"(?:hey|hi|yo|hello|ok(?:ay)?|oh|also|bot|just|(?:can|could|would|will) (?:you|u))\b"
THANKS = r"(?:please|pls|plz|thanks|thank you|thx)\b"
NO_TASK = re.compile(rf"(?:[\s,:;.!?()&–—-]|{POLITE}|{THANKS}|and\b|i (?:need|want) you to)*", re.I)
LINK = r"(?:to|about|abt|of|that|re|for)\b:?\s+"
# These are no request, even with "remind" in them.
NO_REQUEST = re.compile(
    r"\b(?:don'?t|do not|never|stop|no|no longer|didn'?t|did|why) (?:(?:you|have|need|want|to|bother) ){0,3}"
    r"(?:(?:the|an?|my|that) )?(?:remind|nag|ping|set|wake|alarm)|"
    r"^\W*(?:cancel|delete|remove|stop|move|change|snooze|pause|skip|show|list)\b.{0,80}\breminders?\b|"
    r"^\W*(?:that|your) (?:\S+ ){0,2}(?:reminder|alarm)s? "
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
    r"\b(?:it'?s|is) off\W*$|\b(?:lol|haha)\W*$|^\W*forget (?:the|about|my)\b|"
    r"^\W*(?:book|find|get|give|tell|play|order|read|send) me\b|"
    r"^(?!\W*check).*\b(?:weather|forecast|traffic|directions to)\b|"
    r"\b(?:was|were)\b|\?\s*$|^\W*(?:i'?m|we'?re|(?:my|our|the) \w+ \w+[^e\W]ed (?:at|on|in))\b|"
    r"^\W*(?:(?:morning|afternoon|evening|night)\W*){1,2}(?:all|bot)?\W*$"
)
# A message that begins with one of these tells of what has happened.
_NO_VERBS = r"(?:\w*eed|\w*bed|shed|shred|sled|pred|\w*med|\w*[fd]red|jared|wed)\b"
_IRREGULAR = (
    "had|felt|forgot|took|went|saw|woke|slept|ate|drank|gave|threw|ran|"
    "fell|came|met|made|did|didn'?t|paid|sent|"
    "bought|rang|spoke|told|left(?= (?:the|my|it|at|work|home))|lost|found|kept|began|been|was|got(?! to)"
)
REPORT = re.compile(
    r"^\W*(?:(?:i|we|he|she|they|mum|mom|dad)(?:'ve| have| has)? )?(?:(?:just|already|only|also|finally) )*"
    rf"(?:(?:{_IRREGULAR})\b|(?!{_NO_VERBS})[a-z]{{2,}}ed\b"
    r"(?: (?:my|the|an?|it|to|up|out|off|him|her|them|\d+)\b|(?!.*\b(?:tomorrow|next|every|in \d))))|"
    r"\b(?:ago|last (?:night|week|month))\W*$|"
    # The same after a subject: "the nurse came at 10".
    r"^\W*(?:(?:the|my|our) \w+|doctor|dr \w+|gp|nurse) (?:just )?"
    rf"(?:(?:{_IRREGULAR})\b|(?!{_NO_VERBS})[a-z]{{2,}}ed (?:my|me|the|it)\b)|"
    # Nor does a habit, a doubt or a measurement ask for anything.
    r"^\W*(?:s?he|it|(?:the|my|our) \w+) "
    r"(?:takes|hurts|aches|comes|goes|gets|snores|wakes|sleeps|coughs|"
    r"cries|feels|keeps|says|itches)\b.*\bevery\b|"
    rf"^\W*(?:s?he|(?:my|our) \w+) takes (?:his|hers|theirs)\b(?! \w+ (?:at|on))|"
    rf"^\W*{words.DAYS} (?:are|were)\b|"
    r"^\W*(?:maybe|perhaps)\b|\bidk\b|^\W*(?:bp|blood pressure)\W+\d+/\d+|^(?:just )?(?:one|a) sec(?:ond)?$"
)
# With no time in it, a message like these is no task.
REMARK = re.compile(
    r"^[\W\d]*$|^\W*(?:i|we|you|he|she|they|it|that|this|there|im|ive|its|thats|"
    r"(?:my|the|our) \w+(?: \w+)? (?:is|are|has|have|hurts?|keeps?|\w+n'?t))\b"
    r"(?!.*\b(?:(?:need|have|got|want|ought) to|must|should|gotta|due|expires?)\b)|"
    r"^\W*(?:feeling|sorry|oops|ugh|hm+|wow|ha(?:ha)+|yes|yeah|nope|ok(?:ay)?|good|great|nice|fine|bye|"
    r"cheers|well|still|maybe|wrong|help me|(?:can|could|should|shall|will|would|do|does) (?:i|we|you|it))\b"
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

BREAK = re.compile(words.BREAK)
# What may lie between two phrases that belong together.
GAP = re.compile(rf"(?:[\s,:;.!()–—-]|{POLITE}|{THANKS})*")
# After one of these, a time says something about the task: "the 5pm train", "a table for Friday".
DESCRIBES = re.compile(r"\b(?:the|an?|my|y?our|his|their|for|of|about|from|to(?: plan)?|is|are|was|it's) $")
# After one of these, a time adds to the one before or corrects it.
ADDS = re.compile(r"(?:\b(?:and|then|or|but|also|again|no|not|sorry)|[,&.*])\W{0,3}$")
COUNTS = re.compile(
    rf"(?<![\w$€£#.,:/-])(?:\d\d?|{words.NUMBER}|few|couple(?: of)?|several|bi|semi|tri)[ -]$"
)
CAN_BE_COUNTED = re.compile(rf"(?:{words.DAYS}(?<=s)|{words.any_of(words.ADVERBS)}|nightly)\b")
FOR = re.compile(r"\b(?:for|to) $")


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

    @property
    def is_report(self) -> bool:
        return not self.asks and bool(REPORT.search(self.folded))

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

    def unread_words(self, parts: Parts) -> str | None:
        """Finds words outside the phrases that were taken which may change the time that the parts give."""
        for phrase in self.times:  # "Two Thursdays", "3 monthly"
            counted = COUNTS.search(self.folded, 0, phrase.start)
            if counted and CAN_BE_COUNTED.match(self.folded, phrase.start):
                return counted[0].strip(" -")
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
        return (
            "" if in_another_script or is_vague else leftovers.time_left_in(" ".join(rest.split()), settled)
        )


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


def split_message(text: str, *, repeats: bool = False) -> SplitText:
    """Sorts a message's phrases into time and task, by the words around them.

    With `repeats`, the message is known to be a series even if no phrase says so.
    """
    message = SplitText(*fold(text))
    phrases = find_phrases(folded := message.folded)
    rate = next((p.parts for p in phrases if p.parts.repeats and p.form is not Form.WEAK), None)
    rate = rate or (Parts(repeats=True) if repeats else None)
    stated = Parts()  # The time given in "remind me … to", before the task begins.
    for n, phrase in enumerate(phrases):
        last = message.taken[-1] if message.taken else None
        if linked := _with_its_link(message, phrase, phrases, repeats=bool(rate)):
            message.taken.append(linked)
            continue
        # A phrase is attached if no word of the task lies before it, and closed if no noun follows it.
        attached = bool(GAP.fullmatch(folded, message.end_of_taken, phrase.start))
        following = phrases[n + 1].start if n + 1 < len(phrases) else len(folded)
        closed = bool(BREAK.match(folded, phrase.end) or GAP.fullmatch(folded, phrase.end, following))
        opens_task = re.match(rf"\W*{LINK}", folded[message.end_of_taken : phrase.start])
        if opens_task and message.asks and not stated.filled():
            stated = merge(*(taken.parts for taken in message.times))
        before = folded[max(0, phrase.start - 12) : phrase.start]
        described = not attached and (
            DESCRIBES.search(before)
            or (phrase.parts.clocks and folded.startswith("for ", phrase.start))  # "an alarm for 6"
            or (before.endswith(" her ") and folded[phrase.start].isdigit() and not closed)
            or (_adds_nothing(phrase.parts, stated) and not ADDS.search(before))
            or (n and phrases[n - 1] is not last and _runs_into(phrases[n - 1], phrase, folded))
        )
        match phrase.form:
            case Form.LEAD_IN | Form.OPTION:
                take, doubt = True, False
            case Form.SETTING:
                take, doubt = not message.has(Form.LEAD_IN, Form.NAMING), False
            case Form.NAMING:
                is_first = not message.has(Form.LEAD_IN, Form.NAMING)
                take, doubt = is_first and (attached or message.has(Form.SETTING)), False
            case Form.OPENER:
                take, doubt = attached and not message.asks, False
            case _ if described:
                take, doubt = False, not message.times and phrase.form in CLEAR_FORMS
            case Form.SURE:
                take, doubt = True, False
            case Form.LOOSE:
                take, doubt = attached or closed or bool(ADDS.search(before)), True
            case Form.WEAK:
                take, doubt = attached and closed, attached or closed
            case Form.LENGTH:
                alone = all(other is phrase or not other.is_time for other in phrases)
                take, doubt = alone and attached and closed, alone and (attached or closed)
            case Form.LIMIT:
                take, doubt = _judge_limit(phrase, folded, rate, attached=attached)
        (message.taken if take else message.doubtful if doubt else message.kept).append(phrase)
    return message


def split_or_whole(text: str) -> SplitText:
    """Splits the text of a series, or leaves it all to the task if it cannot be split."""
    try:
        return split_message(text, repeats=True)
    except Unsettled:
        return SplitText(*fold(text))


def _day_after_about(message: SplitText, phrase: Phrase, phrases: tuple[Phrase, ...]) -> Phrase | None:
    """Takes the day in "remind me about tomorrow meeting at 10" as the day to ring."""
    is_only_day = not any(other.parts.filled() & DAY_SLOTS for other in phrases if other is not phrase)
    has_clock = any(other.parts.clocks for other in phrases)
    return phrase._replace(start=message.end_of_taken) if is_only_day and has_clock else None


def _is_timer(message: SplitText, phrase: Phrase, phrases: tuple[Phrase, ...]) -> bool:
    """Whether a length is that of a timer that is being set, as in "a 5 minute timer"."""
    names = (message.folded[other.start : other.end] for other in phrases if other.form is Form.NAMING)
    if message.has(Form.LEAD_IN) or not any(re.search("time|count ?down", name) for name in names):
        return False
    is_set = any(other.form is Form.SETTING or other.start == phrase.end + 1 for other in phrases)
    return is_set or message.has(Form.NAMING)


def _with_its_link(
    message: SplitText, phrase: Phrase, phrases: tuple[Phrase, ...], *, repeats: bool
) -> Phrase | None:
    """Takes a phrase with the "for" or "about" before it, where that stands for "at", "on" or "in".

    So it is in "a timer for 5 minutes" and "every day for 8pm". Gives None where it is not.
    """
    folded, parts, since = message.folded, phrase.parts, message.end_of_taken
    link = FOR.search(folded, since, phrase.start)
    start = link.start() if link else phrase.start
    follows = bool(message.taken and GAP.fullmatch(folded, since, start))
    if parts.filled() & DAY_SLOTS and folded[since:start] in (" about ", " of "):
        return _day_after_about(message, phrase, phrases)
    if parts.filled() == {"span"} or phrase.form is Form.LENGTH:
        is_only_time = not (repeats or message.times or any(other.form in CLEAR_FORMS for other in phrases))
        is_set_for = follows and message.has(Form.NAMING, Form.SETTING)
        if is_only_time and (is_set_for or _is_timer(message, phrase, phrases)):
            return Phrase(start, phrase.end, Form.SURE, Parts(delay=parts.span or parts.delay))
    elif link and phrase.form in CLEAR_FORMS:
        is_new = not any(parts.filled() & taken.parts.filled() - {"repeats"} for taken in message.times)
        later = [other for other in phrases if other.start > phrase.start and other.form is Form.SURE]
        is_last = all(GAP.fullmatch(folded, a.end, b.start) for a, b in pairwise([phrase, *later]))
        is_set_for = message.has(Form.NAMING) and not message.times and is_last
        can_link = link[0] == "for " or message.has(Form.NAMING, Form.OPENER)
        if is_new and can_link and (follows or is_set_for):
            return phrase._replace(start=start)
    return None


def _adds_nothing(new: Parts, stated: Parts) -> bool:
    """Whether a time inside the task says only what the time before the task has settled."""
    slots = {"days_ahead"} if new.delay and not new.delay.seconds else new.filled()
    is_narrower = narrows(new, stated) and not (stated.clocks and stated.weekdays)
    return slots <= settled_slots(replace(stated, repeats=None, every=None)) and not is_narrower


def _runs_into(kept: Phrase, phrase: Phrase, folded: str) -> bool:
    """Whether a phrase directly follows a time that the task keeps."""
    return kept.form in CLEAR_FORMS and bool(GAP.fullmatch(folded, kept.end, phrase.start))


def _judge_limit(phrase: Phrase, folded: str, rate: Parts | None, *, attached: bool) -> tuple[bool, bool]:
    """Decides whether a limit belongs to the time, and if not, whether that is in doubt."""
    limit = phrase.parts
    step = rate.every.approximately() if rate and rate.every else DAY
    if limit.window:
        is_bare = re.fullmatch(r"[\d\s–-]+", folded[phrase.start : phrase.end])  # "exercises 13-15"
        return (any(clock.exact for clock in limit.window) and not is_bare) or step < DAY, True
    is_one_day = rate and limit.span == DAILY == rate.every  # "3 times a day for 1 day"
    if limit.span and limit.span.approximately() <= step and not is_one_day:
        return False, False  # "Stretch for 5 minutes every hour" has no end.
    if rate is None:
        return False, attached or bool(limit.start)
    return attached or not limit.count or folded.endswith("doses", 0, phrase.end), True
