"""The vocabulary, as regular expressions over lower-case text."""

import re
from collections.abc import Iterable


def any_of(*tables: Iterable[str]) -> str:
    return "(?:" + "|".join(pattern for table in tables for pattern in table) + ")"


def _numbered(patterns: str, start: int) -> dict[str, int]:
    return {pattern: number for number, pattern in enumerate(patterns.split(), start)}


WEEKDAYS = _numbered(
    "mon(?:day)? tues?(?:day)?|teusday weds?|wed[nes]{1,4}day thu(?:rs?)?(?:day)?|thrusday fri(?:day)?|firday "
    "sat(?:[ue]rday)? sun(?:day)?",
    start=0,
)
MONTHS = _numbered(
    "jan(?:uary)? feb(?:r?uary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? "
    "oct(?:ober)? nov(?:ember)? dec(?:ember)?",
    start=1,
)
ONES = _numbered("one two three four five six seven eight nine", start=1)
TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", start=10)
TENS = {"twenty": 20, "thirty": 30, "fou?rty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
ORDINALS = {"thirtieth": 30} | _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    start=1,
)
UNITS = {  # In months, days and seconds.
    "s|sec(?:ond)?s?": (0, 0, 1),
    "m|mns?|min(?:ute|uet|ut|ite)?s?": (0, 0, 60),
    "h|h(?:ou)?rs?": (0, 0, 3600),
    "d|days?": (0, 1, 0),
    "w|w(?:ee)?ks?": (0, 7, 0),
    "fortnights?": (0, 14, 0),
    "mos?|m(?:on)?ths?": (1, 0, 0),
    "quarters?": (3, 0, 0),
    "y|y(?:ea)?rs?": (12, 0, 0),
}
ADVERBS = {
    "hourly": (0, 0, 3600),
    "daily|everyday": (0, 1, 0),
    "weekly": (0, 7, 0),
    "fortnightly|bi-?weekly": (0, 14, 0),
    "monthly": (1, 0, 0),
    "quarterly": (3, 0, 0),
    "yearly|annually": (12, 0, 0),
}
DAY_PARTS = {
    "morn(?:ing)?": "morning",
    "afternoon|arvo": "afternoon",
    "eve(?:ning)?": "evening",
    "night|nite": "night",
}
TODAY = "today|2day|tdy"
TONIGHT = "toni(?:ght|te)|2ni(?:ght|te)|tn"
TOMORROW = "(?:tom{1,2}|2m)[oa]r{1,2}ow?|tomm?r{1,2}o?w|tmrr?o?w?|tml?w|tmoro?|tomoz?|2moz|2mrw?"
ZONES = "utc|gmt|[ecmp][sd]t|[ce]es?t|ae[sd]t|nz[sd]t|[bjkh]st|sgt|hkt|msk"

MONTH, UNIT = any_of(MONTHS), any_of(UNITS)
NAMED_DAY = any_of(WEEKDAYS, [TODAY, TONIGHT, TOMORROW])
_DAYS = any_of(WEEKDAYS, DAY_PARTS, ["weekend|(?:week|work)day|holiday"]) + "s?"
_NUMBERS = any_of(ONES, TEENS, TENS, ORDINALS)
# Every phrase has a keyword, with only fillers before it.
KEYWORD = (
    rf"(?:[\d½]|(?:{_DAYS}|{NAMED_DAY}|{_NUMBERS}|{any_of(MONTHS, ADVERBS)}|(?=\w\w){UNIT}|{ZONES}|[ecmp]t|"
    r"noon(?:ish)?|mid ?(?:day|night)|yesterday|nightly|eastern|pacific|central|now|done|i (?=\w)|it|me|us|"
    r"remind(?:er)?|rem?ember|forget|alarm|timer|private(?:ly)?|nag(?:ging)?|time)\b|@\w|[a-z]{4,10}/[a-z])"
)
FILLER = (
    r"(?:an?|the|at|on|in|by|of|for|from|to|up|and|also|with|but|not|this|next|nxt|current|(?:up)?coming|last|"
    r"ever?y|evry|each|other|alternate|single|once|twice|half|couple|pair|about|around|like|approx|exactly|"
    r"another|just|after|within|between|early|late|later|over|start(?:ing|s)?|beginning|end(?:ing)?|un?till?|"
    r"till?|through|thru|except|excluding|skip(?:ping)?|public|bank|work(?:ing)?|business|re?mi?nd|remid|"
    r"ping|alert|notify|nudge|buzz|tell|bug|pester|keep|reminding|warn|set|add|create|make|new|send|give|"
    r"don'?t|do|let|my|local|need|[@+~])"
)
# A number before one of these is a quantity or an address.
MEASURE = (
    r" ?(?:[%°$€£]|(?:of )?(?:an? )?(?:mg|ml|k?g|km|cm|mm|mile|lb|oz|inch|cup|tsp|tbsp|pill|tablet|dose|degree|"
    r"percent|dollar|euro|pound|floor)e?s?\b|(?:[a-z]+ )?(?:street|st|road|rd|avenue|ave|lane)\b)"
)
# Before one of these, a word cannot be describing a noun.
BREAK = (
    r"\s*(?:$|(?<=\n)|[^\w\s'\"-]|-\s|(?:to|about|that|and|with|w|for|at|on|in|by|so|re|if|because|from|"
    rf"starting|until|till?|except|every|each|this|next|the|my|i|please|pls|plz|thanks|thx|remind|{NAMED_DAY})\b)"
)

# Links, quotations, labels, names and idioms: whatever they hold is not a time.
OPAQUE = re.compile(
    r"""(?<![^\s(<\[])(?:[a-z]{2,10}://|www\.|[\w.+-]{1,64}@[a-z]|[\w.-]{1,64}\.[a-z]{2,6}/)\S+"""
    r"""|"[^"\n]{1,200}"|“[^”\n]{1,200}”|`[^`\n]{1,200}`|(?<!\S)'[^'\n]{1,200}'(?!\w)"""
    r"|\b(?:room|rm|no\.?|number|page|chapter|unit|gate|bus|flight|line|level|platform|table|apt|flat|season|"
    r"episode|ep|part|step|size|version|ticket|invoice|order|pr|take|buy|pay|for)s? #?\d+(?:(?:-| to )\d+)?\b"
    rf"(?![-:./]\d| ?(?:[ap]\.?m|o'?clock|times|x|doses|and a|{UNIT}|{MONTH})\b)"
    r"|\b(?:(?:call|ring|text|email|ask|tell|meet|visit|with) (?:sun|may|april|june|jan)(?! \d\d?(?:\b|th))|"
    r"(?:the|some|i|we) (?:sun|sat)|sun ?(?:cream|screen|block|lotion|glasses|hat)|sat ?nav|ct scan|24/7|7-11|"
    r"(?:1|one)[ -](?:on|to)[ -](?:1|one)|\d for \d(?= )|(?:stop|drop|come|swing) by|"
    r"good (?:morning|afternoon|evening|night))\b"
)

# What may be left of a message once its phrases are cut out. \0 stands where a time was.
_PERIOD = r"(?:w(?:ee)?k|weekend|weekday|fortnight|month|year)s?"
_SHORT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r)s?"
HINTS_AT_CLOCK = re.compile(
    r"\d ?[ap]\.?m\b|\d:\d\d\b|(?:\bat|@) ?\d+\b(?!" + MEASURE + r")|\0,? ?-? ?\d[\d.]{0,4}(?:h\d*)?\b|"
    r"(?<![\w$€£#.-])(?<!\d )(?:[01]?\d|2[0-3])(?:\.?[0-5]\d)? \0|\0 (?:[ap]m|early|late)\b|\bearly \0|"
    rf"\0 (?:at )?{any_of(ONES, TEENS)}\b|\b(?:o'?clock|noon|midnight|later|soon|eod|cob|first thing|sometime|"
    r"(?:lunch|bed|dinner|tea) ?time|sun(?:rise|set)|dawn|dusk|end of (?:the )?day|when (?:i|we)|"
    r"(?:at|after|before|during|around) (?:breakfast|lunch|dinner|supper|work|school|class|bed))\b"
)
HINTS_AT_DAY = re.compile(
    rf"\b(?:(?!sun|sat){NAMED_DAY}|(?:on|in|of|mid|early|late)[ -]{MONTH}|{MONTH}\.? ?\d+|\d+ ?{MONTH}|"
    r"\d\d?[/.]\d\d?[/.]\d+|\d\d?/\d\d?|on \d\d?[-.]\d\d?|on the \d+|in 20\d\d|(?:this|the|that) (?:weekend|day)|"
    r"christmas|xmas|easter|halloween|thanksgiving|new year'?s?|valentine'?s|payday|on (?:\w+'?s?|my) \w*day|"
    r"[a-z]+[td]ag|mittwoch|(?:über)?morgen|ma[ñn]ana|demain|domani|amanh[ãa]|(?:lun|mar|mercre|jeu|vendre|same)di|"
    r"dimanche|lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|domingo)\b"
)
HINTS_AT_MORE = re.compile(
    r"\b(?:before|after|until|till?|since|not|except|last|past|next|every|each|other|or|half|quarter|"
    r"black|good|cyber|easter|christmas|xmas|year'?s|following|um|à|às|las|alle|kl) \0|\0,? ?(?:or|ago|except|unless|but|[+-]\d|:\d)\b|"
    r"\0 (?:(?:before|after) (?:next|last|that|\0)|(?:until|till?|to|through|-) ?(?:\0|\d)|of\b|(?:20|19)\d\d\b)|"
    r"\0 (?:ist|[a-z]{1,2}[sd]t(?<![aeiou]st)|(?!bed|bath|story|screen|nap|tea|lunch|dinner)[a-z]+ time)\b|"
    rf"\b(?:every|each) (?:\S+ ){{0,2}}(?:{_PERIOD}|{_SHORT}|{_DAYS}|days?|\d\w*)\b|\0 (?:ever?y|each|repeat\w*)\b|"
    rf"\b(?:in|next|last|following) (?:\S+ ){{0,3}}(?:{_PERIOD}|{_SHORT}|days?)\b|\bin a (?:bit|while)\b|"
    rf"\b(?:{_PERIOD}|{_SHORT}|days?|night) (?:before|after|ago|earl(?:y|ier)|prior|ahead|in advance)\b|"
    r"\b(?:week \d|on the hour|twice a|times a|no wait|i mean|actually|utc|gmt|again)\b"
)
OFTEN_MISSPELT = "tomorrow tonight monday tuesday wednesday thursday friday saturday sunday january february"
OFTEN_MISSPELT += " august september october november december morning afternoon evening everyday weekdays"
# Words in a task that say which half of the day "at 7" is in.
SUGGESTS = {
    "morning": "morning|breakfast|wake|get up|alarm",
    "afternoon": "afternoon",
    "evening": "evening|dinner|supper|party|drinks|concert|movie",
    "night": "night|bed|bedtime|sleep",
}
