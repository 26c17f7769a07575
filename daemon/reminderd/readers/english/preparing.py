"""Prepares a message for a section of phrases: puts its verb first, takes a clause out, or passes over it."""

import re
from dataclasses import replace

from reminderd.readers.english.frames import Fallback, Frame, Prepared
from reminderd.readers.english.normaliser import Words, normalise
from reminderd.readers.english.references import NOUN
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.marks import Kind, Need
from reminderd.when.grammar.parser import asking_starts_at
from reminderd.when.grammar.words import REMINDER

NOT = r"(?:don't|won't|never|no longer|no need to)"
SUBJECT = r"(?:i|we|you|he|she|they|it|there|my|our|the|this|that|these|any\w*|all|event|today|tomorrow)\b"
I_HAVE = r"(?:i (?:have )?)?(?:just |already )?"
THE = r"(?:my|the|it|that|this|\w+'s)"
OF_THE_BOT = (
    rf"(?=.*(?:{REMINDER}|#\d|\b(?:everything|all|overdue|missed|calendar|schedule|my (?:day|week)|"
    r"events?|meetings?|appointments?)\b))"
)
# For each verb, the words that can only be meant for the bot, and those that may also begin a task.
SYNONYMS = {
    "ask": (
        r"(?=(?:what|which|who|why|how|any|anything|(?:do|have) (?:i|we|you|they)|"
        r"(?:when|where) (?:is|are|do|does|did|will|was|am|and|can)|"
        rf"(?:is|are|was|were|am|does|did|will|would|can|could|should|shall|has) {SUBJECT})\b)|"
        r"(?:tell|remind) me(?= wh(?:at|ich)\b)|(?:tell me|let me know)(?= (?:if|whether|how|when (?!it))\b)|"
        rf"(?:confirm|check|verify|see)(?= (?:if|whether) .*{REMINDER})|"
        r"i(?: would)? (?:want|need|like) to know|(?:confirm|check|verify|make sure)(?= .* (?:is|are) set)",
        "",
    ),
    "show": (
        r"(?:show|list|display)(?: me| us)|let me see|tell me(?: about)?(?! (?:to|at|in|when)\b)",
        r"show|list|display|look (?:up|for)",
    ),
    "find": ("", r"find|search(?: for)?"),
    "unskip": (
        rf"un-?skip|{NOT} skip|stop skipping|(?:undo|cancel|remove|take back) (?:the |my )?skips?(?: of)?",
        "",
    ),
    "release": (r"unmute|stop holding", rf"release{OF_THE_BOT}"),
    "resume": (r"unpause", rf"resume|restart{OF_THE_BOT}"),
    "silence": (
        r"sh+|hush|shut up|(?:be )?quiet(?! hours)|silence|enough|stop (?:ringing|beeping)|"
        r"i am (?:up|awake)$|mute(?=$| (?:it|(?:the |my )?alarm)$)",
        "",
    ),
    "dismiss": (
        rf"(?:stop|{NOT}) (?:remind|wak|alert|ping)(?:e|ing)? me(?: up)?(?: about| to| of)?|dismiss|"
        rf"(?:disable|deactivate|halt|quit|kill){OF_THE_BOT}|stop(?=.*(?:{NOUN}))",
        r"(?:turn|switch|shut)(?: off| down|(?= \w+ off$))",
    ),
    "end": ("", r"end"),
    "stop": ("", r"stop|no more|forget(?: about)?"),
    "no": ("", r"no(?= [a-z])"),
    "cancel": (
        rf"cancel|delete|remove|erase|eliminate|unset|unschedule|call off|(?:i )?{NOT} (?:need|want)|"
        rf"(?:clear|wipe|empty|scrap|scratch|discard|ditch|trash|disregard|undo|rm|never mind){OF_THE_BOT}",
        r"drop|get rid of",
    ),
    "skip": (r"skip", ""),
    "snooze": (r"(?:hit |press )?snooze", ""),
    "quieten": (rf"{NOT} disturb(?: me)?", ""),
    "pause": (rf"pause|suspend|hold{OF_THE_BOT}(?!.* off$)", r"mute"),
    "rename": (r"rename|reword|retitle", ""),
    "reschedule": (
        rf"reschedule|set(?= {THE} .*(?:(?:\d|[ap]m) {REMINDER} (?:to|for)|instead|later|earlier|back|"
        r"forward|ahead)\b)",
        r"reset|replace",
    ),
    "postpone": (r"postpone|defer", r"delay|extend|increase"),
    "prepone": (r"prepone", r"reduce|decrease"),
    "move": (r"move(?! (?:in|out|house)\b)", r"push"),
    "change": ("", r"change|update|modify|edit"),
    "adjust": ("", r"shift(?! \d)|bring|bump|switch|adjust|alter|amend|revise|correct|raise|lower"),
    "make": ("", rf"(?:make|repeat)(?= {THE} )(?!.* (?:empty|stop|quiet)$)"),
    "done": (
        rf"{I_HAVE}(?:(?:took|taken)(?: out)?|done(?: with)?)",
        rf"{I_HAVE}(?:put out|did|had|paid|finished)|tick(?: off)?",
    ),
}
MOVES = ("reschedule", "postpone", "prepone", "move", "change", "adjust", "make")
# Even where these are meant for the bot, what names no reminder may be something to do: "cancel netflix".
OF_ERRANDS = ("cancel", "stop", "dismiss", "end", "no", "resume", "release", "pause", *MOVES)
# Where a reminder is named, these are its verb wherever they stand.
BURIED = {
    "cancel": rf"cancel(?:led)?|deleted?|removed?|erased?|clear(?:ed)?|get rid of|empty|gone|"
    rf"{NOT} (?:need|want)(?:ed)?|take(?=(?: .+)? (?:off|out)\b)",
    "snooze": r"snoozed?|sleep",
    "change": r"changed?|moved?|rescheduled?|postponed?|updated?|modif(?:y|ied)|adjust(?:ed)?|edit(?:ed)?|"
    r"switch(?:ed)?(?! .*off)|pushed|instead|should be|needs to be",
    "dismiss": r"stop(?:ped)?|dismiss(?:ed)?|disabled?|silenced?|quiet|"
    r"(?:turn|switch|shut)(?:ed)?(?= .*off)|(?<!go )(?<!goes )off",
    "show": r"show|list(?:ed)?|display|see|view|check(?:out)?|read|open|review|hear|know|tell|give me|"
    r"pull up|go (?:through|over)|look|what|which|when|how many|(?:is|are) there|do i have",
}
WISH = r"i(?: would)? (?:want|need|like|have|wish) to (?!know)"
# These are cancelled, moved or removed in the world, and not in the bot.
IN_THE_WORLD = (
    r"\b(?:membership|subscription|trial|insurance|contract|policy|direct debit)\b|"
    r"^(?:move|remove) .+ (?:to|into|from|out of|off) (?!(?:my|the) list)"
)
# Each of these has words that would otherwise ask for a new reminder.
ABOUT_ONE_THAT_EXISTS = (
    rf"^{REMINDER}(?: (?:off|stop|now|list|snooze|cancel|delete))*$|"
    r"^(?:reminders|alarms)(?!.*\d ?[ap]m|.* at \d)|"
    rf"\b{NOT} (?:need|want)\b.*{REMINDER}|"
    r"^(?:remind me (?:of|about)|give me|get) (?:all|my|the|a list)\b.*\b(?:reminders|alarms|list of)\b|"
    rf"\b(?:need|want|like|get|have|make) {THE} .*{REMINDER}.* (?:\w+[^e]ed|stop|(?<!go )off)(?: to .*)?$"
)
_OPENINGS = [
    (verb, re.compile(rf"(?:also )?(?:{words})\b"), bool(may_be_task))
    for verb, kinds in SYNONYMS.items()
    for may_be_task, words in enumerate(kinds)
    if words
]
_BURIED = {
    verb: re.compile(rf"(?<!n't )(?<!not )(?<!never )\b(?:{words})\b") for verb, words in BURIED.items()
}

ABOUT_THE_LIST = (
    rf"{REMINDER}|\bcalendar\b|^what (?:did|have) i miss(?:ed)?$|"
    r"\b(?:did|have) i (?:got|set|list|schedule|ask you|tell you|(?:want|need) to)"
)


def any_sentence(words: Words) -> Prepared:
    return words, Frame()


def about_the_record(words: Words) -> Prepared:
    """Passes over a question about the list of reminders, such as "did I set the alarm?"."""
    return None if re.search(ABOUT_THE_LIST, words.text) else (words, Frame())


def adjustment(words: Words) -> Prepared:
    """Passes over a question. With a word such as "timer" ("add 5 minutes to my timer"), it is no task."""
    fallback = Fallback.OFFER if re.search(NOUN, words.text) else Fallback.SET
    return None if words.is_question else (words, Frame(fallback=fallback))


def verb_first(words: Words) -> Prepared:
    """Puts the verb of an order first, under its usual name: "delete the gym" becomes "cancel the gym".

    Returns None if the message has no such verb, or asks for a new reminder.
    """
    text = words.text
    asking, noun = asking_starts_at(text), re.search(NOUN, text)
    wish = re.match(WISH, text) if noun else None  # "I need to cancel the gym" is a task.
    for verb, opening, may_be_task in _OPENINGS:
        if said := opening.match(text, wish.end() if wish else 0):
            if _goes_on_to_ask(text, said, asking, verb):
                return None
            if words.is_question and verb == "done":
                break
            is_task = not noun and _may_be_task(verb, said, may_be_task)
            frame = Frame(is_early="already" in said[0], fallback=Fallback.SET if is_task else Fallback.OFFER)
            return _order(words, verb, said.end(), frame)
    if noun and (asking is None or _only_seems_to_ask(text, asking)):
        return _with_buried_verb(words, noun)
    if asking is None and (words.is_question or text in ("overdue", "missed", "next", "upcoming")):
        return _order(words, "ask", 0, Frame(fallback=Fallback.OFFER))
    return None


def _order(words: Words, verb: str, rest_starts: int, frame: Frame) -> Prepared:
    is_for_the_bot = verb not in OF_ERRANDS or bool(re.search(NOUN, words.text))
    return words.replaced(0, rest_starts, verb), replace(frame, is_for_the_bot=is_for_the_bot)


def _may_be_task(verb: str, said: re.Match[str], begins_tasks: bool) -> bool:
    rest = said.string[said.end() :]
    is_an_engagement = verb in MOVES and re.search(r"\b(?:meeting|appointment|appt)s?\b", rest)
    if is_an_engagement or re.match(r" (?:everything|all|it|that|them)\b", rest):
        return False
    return begins_tasks or bool(verb in ("cancel", *MOVES) and re.search(IN_THE_WORLD, said[0] + rest))


def _goes_on_to_ask(text: str, said: re.Match[str], asking: int | None, verb: str) -> bool:
    """Returns whether the verb begins the task of a request: "change the oil tomorrow, remind me"."""
    if asking is None or asking < said.end() or re.search(NOUN, text[:asking]):
        return False
    is_second_clause = re.search(r"[,.;?] |\bremind me", text[: asking + 10])
    return bool(is_second_clause) and not (verb == "ask" and re.search(r"\b(?:you|to) $", text[:asking]))


def _only_seems_to_ask(text: str, asking: int) -> bool:
    """Returns whether words that could ask for a reminder are about one that exists."""
    before = text[:asking]
    has_verb_first = re.search(NOUN, before) and any(verb.search(before) for verb in _BURIED.values())
    return bool(has_verb_first or re.search(ABOUT_ONE_THAT_EXISTS, text))


def _with_buried_verb(words: Words, noun: re.Match[str]) -> Prepared:
    """Reads an order that does not begin with its verb. With none, "my dentist reminder" is shown."""
    doubtful = Frame(is_doubtful=True, fallback=Fallback.OFFER)
    for verb, pattern in _BURIED.items():
        if said := pattern.search(words.text):
            start = said.start() if said.start() > noun.start() or verb == "show" else 0
            rest = words.replaced(start, said.end())
            particle = re.search(r"^(?:off|back)\b| (?:off|out|back|forward)$", rest.text)
            return _order(rest.replaced(*particle.span()) if particle else rest, verb, 0, doubtful)
    is_several = re.search(r"s$|calendar|schedule|agenda|diary", noun[0])
    is_a_known_one = re.search(rf"\b(?:my|the|that|this) (?:\S+ ){{0,3}}{REMINDER}", words.text)
    return _order(words, "show", 0, doubtful) if is_several or is_a_known_one else None


def without_limits(message: Words) -> Prepared:
    """Passes over all but a medicine that may be taken as needed. The frame's `when` is its whole label."""
    label = read_label(typed := message.as_typed())
    if label.need is Need.NO or message.is_question or (label.is_nameless and label.of(Kind.QUANTITY)):
        return None
    return normalise(label.without_limits), Frame(when=typed)
