"""Reads the words that say which reminder is meant, such as "my next 8am pills" or "#2 and the gym"."""

import re
from dataclasses import dataclass, replace

from reminderd.when import amounts
from reminderd.when.grammar.mentions import TimesOfDay, split_stretch, split_times_of_day
from reminderd.when.grammar.words import REMINDER

FILLER = re.compile(r"a|an|the|my|our|to|about|for|of|with|reminder|one|next|take|took|taken|pay|paid")


def keywords(text: str) -> frozenset[str]:
    """Returns the words by which a text is recognised, in the singular."""
    words = (word.removesuffix("s") for word in re.findall(r"\w+", re.sub(r"['’]s\b", "", text.casefold())))
    return frozenset(word for word in words if not FILLER.fullmatch(word))


# These do not narrow it down: "the dentist appointment that I set" is still the reminder "dentist".
GENERIC = keywords(
    "appointment appt alarm timer alert notification event calendar calender schedule list dose time thing "
    "all both every everything any them those this that it which i me have is are on at in from set "
    "scheduled called named regarding current existing remaining upcoming just only permanently entire whole "
    "day week"
)
# Nor do these, in a question.
ASKING = GENERIC | keywords(
    "what when where how many much long do does did am was were will would can could should has been "
    "be you we got get there anything something else more other if whether and or like tell show see know "
    "give let check open read listed display view look go goes going off through up coming due left "
    "happening planned plans free busy doing active currently date hours minutes until till total number "
    "detail description item stuff entry agenda todo remember recall remind wanted asked trying made "
    "created ve d ll so far already still yet now here soonest recurring repeating repeats regular ring need "
    "again don t not never cancel delete remove"
)
ANY_MEDICINE = keywords("meds medicine medication pills tablets doses drugs anything everything all any both")
NOT_A_NAME = keywords(
    "her his him its their myself your yet already just only more another some it them those this that "
    "ever so far in"
)
ERRANDS = {"buy", "order", "reorder", "refill", "renew", "collect", "pick", "get", "book", "pack", "ask"}
IRREGULAR = {"fed": "feed", "bought": "buy", "sent": "send", "made": "make", "rang": "ring", "wrote": "write"}

IT = r"it|(?:this|that)(?: one| reminder)?|them|the reminder|the last one"
PRONOUN = rf"{IT}|(?:(?:the|this|that|my) )?(?:current )?(?:alarm|timer|alert|reminder)|"
NUMBER = r"(?:(?:reminder|alarm|number|no\.?) )?#?(\d{1,10})"
ALL = r"\b(?:all|both|every(?:thing)?|any|calend[ae]r|schedule|(?:reminder|alarm|timer)s)\b"
THEM_ALL = r"(?:them |those )?(?:all|both|everything)(?: of them)?"
OVERDUE = r"(?:all |everything )?(?:the |my )?(?:overdue|missed)(?: ones| reminders)?"
LATEST = r"\b(?:last|latest|most recent|newest|just (?:set|made|added|created))\b"
SOONEST = r"\b(?:next|soonest|until|till?|time left|how long|remaining time)\b"
NOUN = (
    rf"\b{REMINDER}|\bcalend[ae]r\b|\b(?:my|our|\w+['’]s) (?:\w+ )?(?:schedule|agenda|diary)\b|#\d|"
    r"\bevents?\b(?=$|,| ['’]| (?:on|for|at|in|to|from|that|i|is|are|be|do|called|scheduled|this|next|"
    r"to[dm]\w+)\b)"
)
# Where a person's name can stand: as the reminder's owner or, when a page is asked for, also first.
OWNER = r"(?:for )?NAME['’]?s\b|for NAME"
SUBJECT = rf"{OWNER}|^NAME"
ONLY = r"(?:only |just |about )?"
AMOUNTS_TAKEN = (
    rf"(?<!\w){ONLY}(?P<amount>(?:\d ?[x×] ?)?(?:{amounts.NUMBER}) ?{amounts.UNIT})(?: of)?\b",
    rf"^{ONLY}(?P<amount>{amounts.NUMBER})(?![:.]\d)(?: of)?(?: (?:an?|the|my) dose| dose)?(?!\w)",
    rf"\b(?:but )?{ONLY}(?P<amount>half|a quarter)(?: of it| a dose)?$",
    r"^(?:the |a )?(?:whole|full) (?:dose|one|tablet|thing)\b(?P<amount>)",
)


@dataclass(frozen=True)
class Which:
    """What some words say of the reminders that they mean. No words at all mean "it"."""

    words: str = ""
    name: frozenset[str] = frozenset()  # Keywords that must be in the reminder's text.
    number: int | None = None
    day: str = ""
    times: TimesOfDay | None = None
    is_it: bool = True
    is_all: bool = False
    is_next: bool = False
    is_latest: bool = False
    is_overdue: bool = False
    is_any: bool = False  # Any reminder will do that fits the rest, as in "tomorrow's" or "the next".
    has_noun: bool = False  # "Tomorrow's appointment", as against a bare "tomorrow".

    @classmethod
    def numbered(cls, number: int, day: str = "") -> "Which":
        return cls(f"#{number}", number=number, day=day, is_it=False)

    @property
    def is_named(self) -> bool:
        repeats = self.times and self.times.repeats
        return bool(self.name or self.number is not None or self.is_latest or repeats)

    @property
    def has_clock(self) -> bool:
        in_day = split_times_of_day(self.day)[1]
        return bool((self.times and self.times.names_clock) or (in_day and in_day.parts.clocks))

    @property
    def is_everything(self) -> bool:
        return self.is_all and not (self.is_named or self.has_clock or self.day)

    @property
    def is_vague(self) -> bool:
        """Whether it is little more than "my alarm"."""
        return not (self.is_named or self.has_clock or self.is_all or _is(f"{IT}|", self.words))

    @property
    def is_any_medicine(self) -> bool:
        """Whether it has only general words for medicines, such as "my meds"."""
        return bool(self.name) and self.name <= ANY_MEDICINE

    @property
    def is_them_all(self) -> bool:
        return _is(THEM_ALL, self.words)

    @property
    def says_reminder(self) -> bool:
        return _has(NOUN, self.words)

    @property
    def topic(self) -> str:
        """The words that give the name, as they were typed."""
        return " ".join(word for word in self.words.split() if keywords(word) & self.name)

    def literal(self) -> "Which":
        """Returns it with every word as part of the name, as a reminder called "Friday prayers" needs."""
        is_no_name = not self.name and (self.is_all or _is(IT, self.words))
        if is_no_name or self.is_overdue or self.number is not None:
            return self
        is_all = _is("(?:all|both) .+", self.words)
        return Which(self.words, keywords(self.words), is_it=self.is_it, is_all=is_all, is_next=self.is_next)

    def on_any_day(self) -> "Which":
        """Returns it for a verb that applies the day itself. A bare "tomorrow" or "the next" leaves "it"."""
        on_the_day = split_times_of_day(self.day)[1]
        has_time = self.times or (on_the_day and on_the_day.parts.clocks)
        is_bare = self.is_any and not (self.is_named or has_time or self.has_noun)
        words = split_stretch(self.words)[0] if self.day else self.words
        return replace(self, words=words, day="", is_it=self.is_it or is_bare)

    def without_person(self, words: str) -> "Which":
        """Returns it with the words that are left beside a person's name. It is then never "everything"."""
        name = self.name & keywords(words)
        return replace(self, words=words, name=name, is_any=True, is_all=self.is_all and bool(name))

    def each(self) -> list["Which"]:
        """Returns the parts of a list such as "#2 and the gym". It is empty if the words are no list."""
        parts = re.split(r"(?i),? and |, ?(?=#?\d)|, |(?<=\d) (?=#\d|[\d ]+$)", self.words)
        return [read_which(part) for part in parts] if len(parts) > 1 else []


def read_which(words: str) -> Which:
    if number := re.fullmatch(NUMBER, words, re.IGNORECASE):
        return Which(words, number=int(number[1]), is_it=False)
    rest, day = split_stretch(words)
    rest, times = split_times_of_day(rest)
    number = re.fullmatch(rf"{NUMBER}(?: next)?", rest, re.IGNORECASE)
    name = frozenset[str]() if number else keywords(re.sub(f"(?i){LATEST}", "", rest)) - GENERIC
    is_it, is_next = _is(PRONOUN, words), _has(r"\bnext\b", rest)
    is_named = name or number or (times and times.repeats)
    return Which(
        words,
        name,
        int(number[1]) if number else None,
        day,
        times,
        is_it,
        is_all=not is_next and _has("^(?:all|both) " if is_named else ALL, rest),
        is_next=is_next,
        is_latest=_has(LATEST, rest) and not is_it,
        is_overdue=_is(OVERDUE, words),
        is_any=bool(day or times) or _has(rf"{ALL}|\b(?:{REMINDER}|event|next)", rest),
        has_noun=bool(keywords(rest) or _has("reminder", rest)) and not _is(IT, rest),
    )


def read_medicine(words: str) -> Which:
    """Reads words that name a medicine and no time. A bare "dose" means "it", if that is a medicine."""
    if number := re.fullmatch(r"#?(\d{1,10})", words):
        return Which(words, number=int(number[1]), is_it=False)
    name = keywords(words) - NOT_A_NAME
    return Which(words, name, is_it=name <= {"dose"})


def read_topic(question: str) -> Which:
    """Reads which reminders a question is after, passing over the words that only ask."""
    rest, day = split_stretch(question)
    rest, times = split_times_of_day(rest)
    number = re.search(r"#(\d{1,10})\b", rest)
    is_next = _has(SOONEST, rest) and not _has(r"\b(?:reminders|alarms|events|few)\b", rest)
    name = keywords(rest) - ASKING
    key = int(number[1]) if number else None
    return Which(question, name, key, day, times, is_it=False, is_all=not name, is_next=is_next)


def split_amount(words: str) -> tuple[str, str | None]:
    """Splits the words for a dose into the others and how much was taken. The whole dose is "all"."""
    found = next(filter(None, (re.search(way, words, re.IGNORECASE) for way in AMOUNTS_TAKEN)), None)
    rest = f"{words[: found.start()]} {words[found.end() :]}".strip(" ,") if found else words
    return re.sub(r"(?i)^(?:another|one more|an?|some)\b ?", "", rest), found and (found["amount"] or "all")


def in_present(words: str) -> list[str]:
    """Returns each way in which words such as "called Mum" may have stood in a reminder's text."""
    past, _, rest = words.casefold().partition(" ")
    presents = [IRREGULAR[past]] if past in IRREGULAR else [past[:-2], past[:-1], past[:-3]]
    return [f"{present} {rest}" for present in presents if keywords(present)]


def is_errand(text: str, which: Which) -> bool:
    """Returns whether a reminder is only an errand about what is named, as "refill the pills" is."""
    return bool(set(text.casefold().split()[:1]) & ERRANDS - keywords(which.words))


def is_someone(words: str) -> bool:
    return _is("s?he|they", words)


def _is(pattern: str, words: str) -> bool:
    return bool(re.fullmatch(pattern, words, re.IGNORECASE))


def _has(pattern: str, words: str) -> bool:
    return bool(re.search(pattern, words, re.IGNORECASE))
