"""Notices time words that the grammar did not read, so that it asks instead of reading half a time."""

import re

from reminderd.when import drug_words
from reminderd.when.grammar.spelling import is_near_miss
from reminderd.when.grammar.words import DAYS, MEASURE, MONTH, NAMED_DAY, NUMBER, ONES, TEENS, any_of

# Each of these replaces a phrase before the search: a time that was read, a time that the task keeps,
# a length of time that the task keeps, and "remind me".
READ, KEPT, LENGTH, ASKED = "\0", "\1", "\2", "\3"

_UNIT = r"(?:(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|weekend|fortnight|month|quarter|year)s?)"
_FEAST = r"(?:christmas|xmas|easter|halloween|thanksgiving|new year'?s?|valentine'?s|payday)"
_CALENDAR = rf"(?:{_UNIT}|{NAMED_DAY}|{MONTH}|{_FEAST}|\d+(?:st|nd|rd|th)|first|last)\b"
_SMALL = r"(?:an?|the|of|on|in|at|and|or|from|before|after|past|this|that|next|last|following|same)\b"
_AMOUNT = rf"(?:{NUMBER}\b|[':x]?\d{{1,4}}(?:[-:./h]\d{{1,4}}){{0,2}}h?\b)"

_CLOCK = (
    r"\d ?[ap]\.?m\b|\d:\d\d\b",
    rf"(?:\bat|@) ?(?:\d+|{NUMBER})\b(?!{MEASURE})",
    rf"(?<![\w$€£#.,-])(?<!\d )(?:[01]?\d|2[0-3])(?:\.?[0-5]\d)? {READ}",
    rf"(?<!for )(?<!the )\b(?:{any_of(ONES, TEENS)}(?<!one)|half) {READ}|{READ} {any_of(ONES, TEENS)}$",
    rf"{READ},? \d\d?(?:\.?\d\d)?\b(?!{MEASURE})",
    r"(?<![\w-])(?:(?:1?\d|2[0-3]),? ){3}",
    rf"{READ} (?:about|abt|like|near|approx\w*) \d",
)
_PART_OF_DAY = (
    rf"{READ} (?:early|late)\b|\b(?:early|late) {READ}",
    r"\b(?:o'?clock|noon|midnight|later|soon|eod|cob|first thing|sometime|mid-?(?:morning|afternoon))\b",
    r"\b(?:sun(?:rise|set)|by dawn|dusk)\b",
    r"\b(?:(?:lunch|bed|dinner|tea|same|this) ?time|end of (?:the )?day|when i)\b",
    r"\b(?:at|after|before|during|around|with) (?:breakfast|lunch|dinner|supper|tea|work|school|class|bed)\b",
)
_DAY = (
    rf"\b(?!sun|sat){NAMED_DAY}\b|\b{_FEAST}(?= day| eve| *$| *[,.{READ}])|\bon {_FEAST}",
    rf"\b(?:(?:on|in|of|mid|early|late)[ -]{MONTH}|{MONTH}\.? ?\d+|\d+ ?{MONTH})\b",
    r"\b(?:\d\d?[/.]\d\d?[/.]\d+|on (?:the |day )?\d+(?:st|nd|rd|th)?|in 20\d\d)\b",
    rf"\b\d\d?/\d\d?\b(?!{MEASURE})|\b\d\d?[.-]\d\d?\.? {READ}",
    r"\b(?:(?:this|the|that) weekend|that day|on (?:\w+'?s?|my) \w*day)\b",
    r"\b(?:mwf|tth|(?:m|tu?|w|th|f|sa|su)[/-](?:tu?|w|th|f|sa|su)|(?:in|over) the holidays)\b",
    r"\b(?:[a-z]+[td]ag|mittwoch|(?:über)?morgen|ma[ñn]ana|demain|domani|amanh[ãa]|dimanche|domingo)\b",
    r"\b(?:(?:lun|mar|mercre|jeu|vendre|same)di|lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado)\b",
)
_ALWAYS = (
    # The time goes on to the right or the left, with only small words between: "Friday of week 12".
    rf"{READ},? ?(?:(?:{_SMALL}|to|till?|-) ?){{0,4}}(?:{_CALENDAR}|{_AMOUNT}|{KEPT}|now|twice|[ap]m|bit)"
    rf"(?=$|[^\w\s'-]| (?:[{READ}{LENGTH}{ASKED}]|to\b|{_SMALL}|{_CALENDAR}|{_AMOUNT}))",
    rf"\b(?<!for )(?<!the )(?<!my )(?!hours|minutes){_CALENDAR}[.,]? (?:{_SMALL} ){{0,4}}{READ}",
    rf"\b(?:in|on|at|every|next|first|last) {_AMOUNT} (?:{_SMALL} ){{0,4}}{READ}",
    rf"{READ},? (?:and|&) (?:{_SMALL} )?(?:{_CALENDAR}|{KEPT}|\d)",
    rf"{ASKED} (?!to |about |that |of |re\b|please|pls)(?:[^\s{READ}{ASKED}]+ ){{1,6}}(?:{READ} )+to\b",
    rf"{READ} (?:week|fortnight|[apo]m|pn|'\d\d|(?:morning|afternoon|evening|night)s)\b",
    # A word changes its meaning: "not tomorrow", "before 5pm", "Good Friday", "5pm or 6".
    rf"\b(?:before|after|until|till?|since|not|except|last|past|next|every|each|other|or|half|of) {READ}",
    rf"\b(?:black|good|cyber|following|previous|um|à|às|las|alle|kl) {READ}",
    rf"{READ},? ?(?:or|ago|except|unless|but|past|of|until|during|is|ever?y|each|repeat\w*|[+-]\d+)\b",
    rf"{READ} (?:before|after|till?|to|through|-) ?(?:next|last|that|{READ})",
    rf"{READ} (?:in {MONTH}|ist|[a-z]{{1,2}}[sd]t(?<![aeiou]st)|(?!bed|bath|nap|tea|lunch)[a-z]+ time)\b",
    # A clock time in another language.
    r"\d ?(?:uhr|uur|heures?|horas?)\b|\b(?:um|às?|a las?|alle(?: ore)?|kl\.?|klokken) \d",
    # Another time, repeat or correction stands elsewhere.
    rf"\b(?:every|each) (?:\S+ ){{0,2}}(?:{_UNIT}\b|{DAYS}\b|\d|{LENGTH})",
    rf"\b(?:in|next|following) (?:\S+ ){{0,3}}(?:{_UNIT}\b(?!')|{LENGTH})",
    rf"(?:\b{_UNIT}|\bnight|{LENGTH}) (?:before|after|ago|later|earl(?:y|ier)|prior|ahead|in advance|from)\b",
    rf"\b{_UNIT} of (?:{MONTH}\b|{KEPT})",
    r"\b(?:week \d+|on the hour|in a (?:bit|while)|twice a|times a|no wait|i mean|(?<!to )actually|"
    r"instead(?! of [a-z])|utc|gmt)\b",
    r"\b(?:(?:half|quarter) past|at :\d\d|recurring|repeating|regularly|from now on|in a row)\b",
    rf"\balways {ASKED}|{ASKED} always",
)
# Any of these may be the end of a repeat, or an exception to it.
_LIMIT = (
    r"\b(?:until|till|thru|except|excluding|apart from|other than|unless|while|during|overnight|rest of)\b",
    rf"\b(?:(?!sun|sat){NAMED_DAY}|only(?! \d| one)|(?:stop|end)(?:s|p?ing)? (?:on|after|in|when))\b",
    r"\b(?:and|then|plus|also),? (?:\S+ ){0,3}(?:(?:as|if|when) (?:needed|required|necessary)|prn)\b",
    rf"\b(?:after|before|from|not|stop\w*|end\w*) {KEPT}",
    rf"\b(?:{NUMBER}|\d+|few|couple(?: of)?|several) (?:more )?(?:times|doses|days|nights|weeks|months)\b",
)
# The bot knows the clock and nothing else: not where the user is, the weather, or whose turn it is.
_CONDITION = (
    r"(?:if|unless|in case) (?:i|we|he|she|they|nobody|no one) (?:do(?:es)?n'?t|"
    r"do not|have?n'?t|miss|forget)\w*",
    r"on (?:the )?(?:days|nights|mornings|weeks) (?:when|that|i|we)|only (?:if|when)|whenever|every time",
    r"(?:if|unless|when) it(?:'?s| is)? (?:rain|snow|sunn|free?z|cold|hot|dry|dark)\w*",
    r"tak(?:e|ing) (?:it in )?turns|in turns?(?= *(?:$|[,.@]))|(?:at|before|"
    r"after) (?:sun(?:rise|set)|dawn|dusk)",
)
_CONDITIONS = re.compile(rf"\b(?:{'|'.join(_CONDITION)})\b[^,.;\n]{{0,30}}")
_PLACE = re.compile(
    r"\b(?:when|once|as soon as) (?:i|we)(?:'m| am)? (?:get|arrive|leave|reach|at|near|home)\b[^,.;\n]{0,30}"
)
_A_WHILE = rf"(?:{NUMBER}|[\d.]+|(?:half )?an?) ?{_UNIT}"
_TAKING = r"(?:\w+(?:['’]ve| have| has)? (?:takes?|took|taken)|taking|dose of) (?:my |the |her |his )?"
_OTHER_DOSE = re.compile(
    rf"(?:{_A_WHILE} (?:(?:apart|away) from|after|before)|\bafter|\bbefore) (?:(?:my|the|each|every) )?"
    rf"(?:{_TAKING})?(?:{drug_words.NAMED})(?: dose)?|\b(?:when|once) {_TAKING}(?:{drug_words.NAMED})|"
    rf"{_A_WHILE} after {_TAKING}(?!(?:it|them|my|the|her|his|last|a|an|out|off)\b)\w+",
    re.IGNORECASE,
)
ASKS_FOR_A_DOSE = re.compile(rf"remind|take |{drug_words.NAMED}", re.IGNORECASE)
_CHANGES_TIME, _LIMITS_REPEAT = re.compile("|".join(_ALWAYS)), re.compile("|".join(_LIMIT))
# Each is searched for only while its slot is open. "month" stands for all the slots of a day.
_NAMES_SLOT = {
    slot: re.compile("|".join(patterns))
    for slot, patterns in {"clocks": _CLOCK, "day_parts": _PART_OF_DAY, "month": _DAY}.items()
}


def condition_in(task: str, *, has_clock: bool) -> str | None:
    """Finds words that make a reminder depend on something that the bot cannot know."""
    found = _CONDITIONS.search(task) or (None if has_clock else _PLACE.search(task))
    return found[0].strip() if found else None


def other_dose_in(text: str) -> str | None:
    """Finds words that time a reminder from a dose of something else: "2 hours after I take the zinc"."""
    found = re.search("(?i)after|before|apart|away|when|once ", text) and _OTHER_DOSE.search(text)
    return found[0] if found else None


def time_left_in(rest: str, settled: set[str]) -> str | None:
    """Finds words in the rest of a message that may change the time that was read, or fill an open slot.

    The result is empty where they cannot be named.
    """
    patterns = [_CHANGES_TIME, *(pattern for slot, pattern in _NAMES_SLOT.items() if slot not in settled)]
    for pattern in [*patterns, *[_LIMITS_REPEAT] * ("repeats" in settled)]:
        if found := pattern.search(rest):
            return (
                ""
                if re.search(rf"[{KEPT}{LENGTH}{ASKED}_]|\S\s*{READ}\s*\S", found[0])
                else " ".join(re.findall(r"[^\0-\3 ,]+", found[0]))
            )
    return next(filter(is_near_miss, re.findall(r"\b[a-z]{5,11}\b", rest)), None)
