"""Takes a message apart into its verb, the words that say which reminder, and any new time."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from reminderd.assistant.commands.patterns import LONGEST
from reminderd.when.grammar.parser import asking_starts_at, read_clock, read_time
from reminderd.when.grammar.results import Context
from reminderd.when.grammar.words import REMINDER


class Verb(Enum):
    ASK = auto()
    SHOW = auto()
    UNSKIP = auto()
    RESUME = auto()
    SILENCE = auto()
    STOP = auto()
    CANCEL = auto()
    SKIP = auto()
    SNOOZE = auto()
    PAUSE = auto()
    RENAME = auto()
    MOVE = auto()
    DONE = auto()


@dataclass(frozen=True)
class Sentence:
    verb: Verb
    said: str  # The verb as it was put, in lower case.
    rest: str
    when: str = ""  # The new time, in a move.
    names_reminder: bool = False  # It has a word such as "reminder" or "calendar".
    may_be_task: bool = False  # Its verb begins everyday tasks too: "turn off the oven".
    is_buried: bool = False  # The verb stood among other words, so nothing is done unasked.


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(words.replace("'", "['’]"), re.IGNORECASE)


_NOT = r"(?:don'?t|do not|won'?t|will not|never|no longer|no need to)"
_SUBJECT = r"(?:i|we|you|u|he|she|they|it|there|my|our|the|this|that|these|any\w*|all|event|today|tomorrow)\b"
_I_HAVE = r"(?:i |i'?ve |i have )?(?:just |already )?"
_THE = r"(?:my|the|it|that|this|\w+'s)"
_OF_THE_BOT = (
    rf"(?=.*(?:{REMINDER}|#\d|\b(?:everything|all|overdue|missed|calend[ae]r|schedule|my (?:day|week)|"
    r"events?|meetings?|appointments?)\b))"
)
# For each verb, the words that can only be meant for the bot, and those that may also begin a task.
WORDS: dict[Verb, tuple[str, str]] = {
    Verb.ASK: (
        r"(?:what|which|who|why|how)(?:'?s)?|any(?:thing)?|(?:do|have)(?= (?:i|we|you|u|they)\b)|"
        r"(?:when|where)(?:'?s|(?= (?:is|are|do|does|did|will|was|am|and|can)\b))|"
        rf"(?:is|are|was|were|am|does|did|will|would|can|could|should|shall|has)(?= {_SUBJECT})|"
        r"(?:tell|remind) me(?= wh(?:at|ich)\b)|(?:tell me|let me know)(?= (?:if|whether|how|when (?!it))\b)|"
        rf"(?:confirm|check|verify|see)(?= (?:if|whether) .*{REMINDER})|"
        r"i(?:'d| would)? (?:want|need|like) to know|(?:confirm|check|verify|"
        r"make sure)(?= .* (?:is|are) set)",
        "",
    ),
    Verb.SHOW: (
        r"(?:show|list|display)(?: me| us)|let me see|tell me(?: about)?(?! (?:to|at|in|when)\b)",
        r"show|list|display|find|search(?: for)?|look (?:up|for)",
    ),
    Verb.UNSKIP: (
        rf"un-?skip|{_NOT} skip|stop skipping|(?:undo|cancel|remove|take back) (?:the |my )?skips?(?: of)?",
        "",
    ),
    Verb.RESUME: (r"unpause|unmute|stop holding", rf"resume|(?:release|restart){_OF_THE_BOT}"),
    Verb.SILENCE: (
        r"sh+|hush|shut up|(?:be )?quiet(?! hours)|silence|enough|stop (?:ringing|beeping)|"
        r"i(?:'?m| am) (?:up|awake)$|mute(?=$| (?:it|(?:the |my )?alarm)$)",
        "",
    ),
    Verb.STOP: (
        rf"(?:stop|{_NOT}) (?:remind|wak|alert|ping)(?:e|ing)? me(?: up)?(?: about| to| of)?|"
        rf"dismiss|(?:disable|deactivate|halt|quit|kill){_OF_THE_BOT}",
        r"stop|end|(?:turn|switch|shut)(?: off| down|(?= \w+ off$))|no more|no(?= [a-z])",
    ),
    Verb.CANCEL: (
        rf"cancel|delete|remove|erase|eliminate|unset|unschedule|call off|(?:i )?{_NOT} (?:need|want)|"
        rf"(?:clear|wipe|empty|scrap|scratch|discard|ditch|trash|disregard|undo|rm|never ?mind){_OF_THE_BOT}",
        r"drop|forget(?: about)?|get rid of",
    ),
    Verb.SKIP: (r"skip", ""),
    Verb.SNOOZE: (r"(?:hit |press )?snooze", ""),
    Verb.PAUSE: (rf"pause|suspend|{_NOT} disturb(?: me)?|hold{_OF_THE_BOT}(?!.* off$)", r"mute"),
    Verb.RENAME: (r"rename|reword|retitle", ""),
    Verb.MOVE: (
        r"reschedule|postpone|prepone|defer|move(?! (?:in|out|house)\b)|"
        rf"set(?= {_THE} .*(?:(?:\d|[ap]m) {REMINDER} (?:to|for)|instead|later|"
        r"earlier|back|forward|ahead)\b)",
        r"change|push|delay|shift(?! \d)|bring|bump|switch|update|modify|edit|adjust|alter|amend|revise|"
        r"correct|replace|reset|extend|increase|raise|reduce|lower|decrease|"
        rf"(?:make|repeat)(?= {_THE} )(?!.* (?:empty|stop|quiet)$)",
    ),
    Verb.DONE: (
        rf"{_I_HAVE}(?:(?:took|taken)(?: out)?|done(?: with)?)",
        rf"{_I_HAVE}(?:put out|did|had|paid|finished)|tick(?: off)?",
    ),
}
# Where a reminder is named, these are its verb wherever they stand.
BURIED = {
    Verb.CANCEL: (
        r"cancel(?:l?ed)?|deleted?|removed?|erased?|clear(?:ed)?|get rid of|empty|gone|"
        rf"{_NOT} (?:need|want)(?:ed)?|take(?=(?: .+)? (?:off|out)\b)"
    ),
    Verb.SNOOZE: r"snoozed?|sleep",
    Verb.MOVE: (
        r"changed?|moved?|rescheduled?|postponed?|updated?|modif(?:y|ied)|adjust(?:ed)?|edit(?:ed)?|"
        r"switch(?:ed)?(?! .*off)|pushed|instead|should be|needs to be"
    ),
    Verb.STOP: (
        r"stop(?:ped)?|dismiss(?:ed)?|disabled?|silenced?|quiet|(?:turn|switch|shut)(?:ed)?(?= .*off)|"
        r"(?<!go )(?<!goes )off"
    ),
    Verb.SHOW: (
        r"show|list(?:ed)?|display|see|view|check(?:out)?|read|open|review|hear|know|tell|give me|pull up|"
        r"go (?:through|over)|look|what|which|when|how many|(?:is|are) there|do i have"
    ),
}
COURTESY = _pattern(
    r"(?:(?:please|pls|plz|kindly|hey|hi|ok(?:ay)?|yes|yep|actually|oh|oops|wait|just|now|also|and|so|bot|"
    r"(?:can|could|would|will) (?:you|u)(?: mind)?|go ahead and|let'?s|you (?:should|can|need to)|"
    r"(?:can|could|may) (?:i|we)(?= (?:please|cancel|delete|change|move|see|get|have|set|add)\b)|"
    r"i(?:'d| would)? (?:want|need|like) you to)\b[, ]+|no, )*"
)
WISH = _pattern(r"i(?:'d| would)? (?:want|need|like|have|wish) to (?!know)")
THANKS = _pattern(r"(?:[, ]+(?:please|pls|plz|thanks|thank you|thx|for me|any ?more|after all|👍))*[.! ]*$")
NOUN = _pattern(
    rf"\b{REMINDER}|\bcalend[ae]r\b|\b(?:my|our|\w+'s) (?:\w+ )?(?:schedule|agenda|diary)\b|#\d|"
    r"\bevents?\b(?=$|,| '| (?:on|for|at|in|to|from|that|i|is|are|be|do|called|"
    r"scheduled|this|next|to[dm]\w+)\b)"
)
A_KNOWN_ONE = _pattern(rf"\b(?:my|the|that|this) (?:\S+ ){{0,3}}{REMINDER}")
SEVERAL = _pattern(r"s$|calend|schedule|agenda|diary")
NO_TASK = _pattern(r"(?:everything|all|it|that|them)\b")
# These are cancelled, moved or removed in the world, and not in the bot.
IN_THE_WORLD = _pattern(
    r"\b(?:membership|subscription|trial|insurance|contract|policy|direct debit)\b|"
    r"^(?:move|remove) .+ (?:to|into|from|out of|off) (?!(?:my|the) list)"
)
AN_ENGAGEMENT = _pattern(r"\b(?:meeting|appointment|appt)s?\b")
# Each of these has words that would otherwise ask for a new reminder.
ABOUT_ONE_THAT_EXISTS = _pattern(
    rf"^{REMINDER}(?: (?:off|stop|now|list|snooze|cancel|delete))*$|"
    r"^(?:reminders|alarms)(?!.*\d ?[ap]m|.* at \d)|"
    rf"\b{_NOT} (?:need|want)\b.*{REMINDER}|"
    r"^(?:remind me (?:of|about)|give me|get) (?:all|my|the|a list)\b.*\b(?:reminders|alarms|list of)\b|"
    rf"\b(?:need|want|like|get|have|make) {_THE} .*{REMINDER}.* (?:\w+[^e]ed|stop|(?<!go )off)(?: to .*)?$"
)
NEW_TIME = _pattern(r"(?:^| )(?:to|until|till|(?P<weak>for|with)) (?:(?:go off|ring|be|start|repeat) )?")
TO_THEN_FROM = _pattern(r"(.+)( to .+)( from (?!now).+)")
PARTICLE = _pattern(r"^(?:off|back) | (?:off|out|back|forward)$")
_OPENING = [
    (verb, _pattern(rf"(?:{words})\b[,.:!]? ?"), bool(may_be_task))
    for verb, kinds in WORDS.items()
    for may_be_task, words in enumerate(kinds)
    if words
]
_BURIED = [
    (verb, _pattern(rf"(?<!n't )(?<!not )(?<!never )\b(?:{words})\b")) for verb, words in BURIED.items()
]


def read(text: str, context: Context) -> Sentence | None:
    """Finds a message's verb and what it applies to.

    None if the message has no such verb, or asks for a new reminder.
    """
    if len(text) > LONGEST:
        return None
    text = " ".join(text.split())
    words = THANKS.sub("", COURTESY.sub("", text, count=1).rstrip("?"), count=1)
    is_question = text.endswith("?") and not re.search(r"\b(?:can|could|would|will|please)\b", text, re.I)
    asking, noun = asking_starts_at(words), NOUN.search(words)
    wish = WISH.match(words) if noun else None  # "I need to cancel the gym" is a task.
    for verb, pattern, may_be_task in _OPENING:
        if said := pattern.match(words, wish.end() if wish else 0):
            if _goes_on_to_ask(words, said, asking, verb):
                return None
            if is_question and verb is Verb.DONE:
                break
            return _sentence(verb, said[0], words[said.end() :], context, bool(noun), may_be_task)
    if noun and (asking is None or _only_seems_to_ask(words, asking)):
        return _with_buried_verb(words, noun, context)
    if asking is None and (is_question or words.casefold() in ("overdue", "missed", "next", "upcoming")):
        return Sentence(Verb.ASK, "", words)
    return None


def _goes_on_to_ask(words: str, said: re.Match[str], asking: int | None, verb: Verb) -> bool:
    """Returns whether the verb begins the task of a request: "change the oil tomorrow, remind me"."""
    if asking is None or asking < said.end() or NOUN.search(words, 0, asking):
        return False
    return bool(re.search(r"[,.;?] |\bremind me", words[: asking + 10], re.I)) and (
        verb is not Verb.ASK or not re.search(r"\b(?:you|to) $", words[:asking])
    )


def _only_seems_to_ask(words: str, asking: int) -> bool:
    """Returns whether words that could ask for a reminder are about one that exists."""
    has_verb_first = NOUN.search(words, 0, asking) and any(
        verb.search(words, 0, asking) for _, verb in _BURIED
    )
    return bool(has_verb_first or ABOUT_ONE_THAT_EXISTS.search(words))


def _with_buried_verb(words: str, noun: re.Match[str], context: Context) -> Sentence | None:
    """Reads a sentence that does not begin with its verb.

    With no verb at all, "my dentist reminder" and "tomorrow's alarms" are shown.
    """
    for verb, pattern in _BURIED:
        if said := pattern.search(words):
            before = words[: said.start()] if said.start() > noun.start() or verb is Verb.SHOW else ""
            rest = PARTICLE.sub("", f"{before.strip()} {words[said.end() :].strip()}".strip(" ,.:"))
            return _sentence(verb, said[0], rest, context, names_reminder=True, is_buried=True)
    if SEVERAL.search(noun[0]) or A_KNOWN_ONE.search(words):
        return Sentence(Verb.SHOW, "", words, names_reminder=True, is_buried=True)
    return None


def _sentence(
    verb: Verb,
    said: str,
    rest: str,
    context: Context,
    names_reminder: bool,
    may_be_task: bool = False,
    is_buried: bool = False,
) -> Sentence:
    said, when = said.strip(" ,.:!").casefold(), ""
    if verb is Verb.MOVE:
        rest, when = _split_new_time(
            rest, context, takes_for=said in ("reschedule", "reset", "replace", "set")
        )
    elif said in ("turn", "switch", "shut"):
        rest = PARTICLE.sub("", rest)
    if verb in (Verb.CANCEL, Verb.MOVE) and IN_THE_WORLD.search(f"{said} {rest}"):
        may_be_task = True
    if names_reminder or when or NO_TASK.match(rest) or (verb is Verb.MOVE and AN_ENGAGEMENT.search(rest)):
        may_be_task = False
    return Sentence(verb, said, rest, when, names_reminder, may_be_task, is_buried)


def _split_new_time(rest: str, context: Context, takes_for: bool) -> tuple[str, str]:
    """Parts "the pills from 8am to 9am" before its last time. The old one helps to say which is meant."""
    orders = [rest, TO_THEN_FROM.sub(r"\1\3\2", rest)]
    ends_with_old_clock = read_clock(rest.rpartition(" from ")[2])  # "From Monday" may be a repeat's start.
    for words in reversed(orders) if ends_with_old_clock else orders:
        for link in NEW_TIME.finditer(words):
            if (takes_for or not link["weak"]) and read_time(words[link.end() :], context):
                return PARTICLE.sub("", words[: link.start()]), words[link.end() :]
    return rest, ""
