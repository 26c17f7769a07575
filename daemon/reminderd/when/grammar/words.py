"""Defines the vocabulary, as regular expressions over lower-case text."""

from collections.abc import Iterable


def any_of(*tables: Iterable[str]) -> str:
    return "(?:" + "|".join(pattern for table in tables for pattern in table) + ")"


def _numbered(patterns: str, start: int, step: int = 1) -> dict[str, int]:
    return {pattern: start + n * step for n, pattern in enumerate(patterns.split())}


WEEKDAYS = _numbered(
    "mon(?:day)? tues?(?:day)? wed(?:nesday)? thu(?:rs?|rsday)? fri(?:day)? sat(?:urday)? sun(?:day)?",
    start=0,
)
MONTHS = _numbered(
    "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? "
    "oct(?:ober)? nov(?:ember)? dec(?:ember)?",
    start=1,
)
ONES = _numbered("one two three four five six seven eight nine", start=1)
TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", start=10)
TENS = _numbered("twenty thirty fou?rty fifty sixty seventy eighty ninety", start=20, step=10)
ORDINALS = {"thirtieth": 30} | _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    start=1,
)
UNITS = {  # In months, days and seconds.
    "s|sec(?:ond)?s?": (0, 0, 1),
    "m|min(?:ute)?s?": (0, 0, 60),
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
DAY_PARTS = {"morning": "morning", "afternoon": "afternoon", "eve(?:ning)?": "evening", "night": "night"}
ZONES = "utc|gmt|[ecmp][sd]t|[ce]es?t|ae[sd]t|nz[sd]t|[bjkh]st|sgt|hkt|msk"

MONTH, UNIT = any_of(MONTHS), any_of(UNITS)
NAMED_DAY = any_of(WEEKDAYS, ["today|tonight|tomorrow"])
NUMBER = any_of(ONES, TEENS, TENS, ORDINALS, ["hundred|thousand"])
DAYS = any_of(WEEKDAYS, DAY_PARTS, ["weekend|(?:week|work)day|holiday"]) + "s?"
# What people call a reminder. A smoke alarm is not one.
REMINDER = (
    r"(?<!smoke )(?<!fire )(?<!burglar )(?<!house )(?<!car )(?<!security )"
    r"(?:reminder|alarm|timer|alert|notification|countdown|wake[ -]?up call)s?\b(?! batter| system| code)"
)
# Every phrase has one of these among its first few words.
KEYWORD = (
    rf"(?:[\d½]|@\w|[a-z]/[a-z]|\b(?:{DAYS}|{NAMED_DAY}|{NUMBER}|{any_of(MONTHS, ADVERBS)}|(?=\w\w){UNIT}|"
    rf"{ZONES}|[ecmp]t|noon(?:ish)?|mid(?:day|night)|yesterday|nightly|eastern|pacific|central|now|done|"
    rf"me|us|until|till?|remind(?:er)?|remember|forget|need|nagging|reminding|heads|{REMINDER}|"
    r"reminded|notified|alerted|woken|note|write|event|meeting|appointment|entry|calend[ae]r|schedule|diary|"
    r"add|put|mark|set|save|enter|count|"
    rf"timer?|private(?:ly)?)\b)"
)
# A number before one of these is a quantity or an address.
MEASURE = (
    r" ?(?:[%°$€£]|(?:of )?(?:an? )?(?:mg|ml|k?g|km|cm|mm|mile|lb|oz|inch|cup|tsp|tbsp|pill|tablet|dose|"
    r"degree|percent|dollar|euro|pound|floor)e?s?\b|(?:[a-z]+ )?(?:street|st|road|rd|avenue|ave|lane)\b)"
)
# A time word that comes before one of these does not describe a noun, as in "the Friday meeting".
BREAK = (
    r"(?: *\n| *(?:$|[^\w\s'\"-]|-\s|(?:to|about|that|and|with|w|for|at|on|in|by|so|re|if|because|from|"
    r"starting|until|till?|except|every|each|this|next|the|my|i|please|pls|plz|thanks|thx|remind|"
    rf"{NAMED_DAY})\b))"
)
# Links and quotations: whatever they hold is not read.
QUOTED = (
    r"(?<![^\s(<\[])(?:[a-z]{2,10}://|www\.|[\w.+-]{1,64}@[a-z]|[\w.-]{1,64}\.[a-z]{2,6}/)\S+"
    r"""|"[^"\n]{1,200}"|“[^”\n]{1,200}”|`[^`\n]{1,200}`|(?<!\S)'[^'\n]{1,200}'(?!\w)"""
)
# Labels, names and idioms hold no time either: "room 5", "call April", "24/7".
OPAQUE = QUOTED + (
    r"|\b(?:room|rm|no\.?|number|page|chapter|unit|gate|bus|flight|line|level|platform|table|apt|flat|season|"
    r"episode|ep|part|step|size|version|ticket|invoice|order|pr|"
    r"take|buy|pay|(?<!alarm )(?<!reminder )(?<!set )for)s? #?\d+(?:(?:-| to )\d+)?\b"
    rf"(?![-:./]\d| ?(?:[ap]\.?m|o'?clock|times|x|doses|occurrences|and a|more|"
    rf"{UNIT}|{MONTH}|{DAYS}(?<=s))\b)"
    r"|\b(?:(?:call|ring|text|email|ask|tell|meet|visit|with) (?:sun|may|april|june|jan)(?! \d\d?(?:\b|th))|"
    r"(?:the|some|i|we) (?:sun|sat)|sun ?(?:cream|screen|block|lotion|glasses|hat)|sat ?nav|ct scan|24/7|"
    r"(?:1|one)[ -](?:on|to)[ -](?:1|one)|1:1|\d{3,5} \d{3,4} \d{3,4}|\d{3}-\d{4}|"
    r"(?:stop|drop|come|swing) by|good (?:morning|afternoon|evening|night))\b"
)
# Words in a task that say which half of the day "at 7" is in.
SUGGESTS = {
    "morning": "morning|breakfast|wake|get up|alarm",
    "afternoon": "afternoon",
    "evening": "evening|dinner|supper|(?:drinks|movie|party|concert)(?=$| with| at)",
    "night": "night|bedtime|(?<!the )bed|sleep",
}
