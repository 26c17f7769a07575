"""The vocabulary, as regular expressions over lower-case text."""

import re


def _numbered(patterns: str, start: int) -> dict[str, int]:
    return {pattern: number for number, pattern in enumerate(patterns.split(), start)}


WEEKDAYS = _numbered(
    "mon(?:day)? tue(?:s|sday)? wed(?:s|ne?sday|ensday)? thu(?:rs?|rsday)? fri(?:day)? "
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
    "m|mn|min(?:ute|uet|ut)?s?": (0, 0, 60),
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
DAY_PARTS = {"morn(?:ing)?": "morning", "afternoon|arvo": "afternoon", "eve(?:ning)?": "evening"}
DAY_PARTS["night|nite"] = "night"
TODAY = "today|2day|tdy"
TONIGHT = "toni(?:ght|te)|2ni(?:ght|te)|tn"
TOMORROW = "(?:tom{1,2}|2m)or{1,2}ow?|tmrw?|tmw|tmoro|tomo|tomoz|2moz|2mrw?"


def any_of(*tables: object) -> str:
    """One pattern for every word of these tables and patterns."""
    return "(?:" + "|".join("|".join(each) if isinstance(each, dict) else str(each) for each in tables) + ")"


UNIT = any_of(UNITS)
PERIOD = r"(?:min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|weekend|weekday|fortnight|month|year)s?\b"
# A number before one of these is a quantity or an address.
MEASURE = (
    r"\s?(?:[%°$€£]|(?:of )?(?:an? )?(?:mg|ml|k?g|km|cm|mm|lbs?|oz|inch|cup|tsp|tbsp|pill|tablet|degree|"
    r"percent|dollar|euro|pound|floor)e?s?\b|(?:\w+ )?(?:street|st|road|rd|avenue|ave|lane)\b)"
)
# Before one of these, or the end of a clause, a word cannot be describing a noun.
BREAK = (
    r"\s*(?:$|[^\w\s]|(?:to|about|that|and|with|for|at|on|in|so|re|if|because|from|starting|until|till?|"
    r"every|each|the|my|i|please|pls|plz|thanks|thx|remind)\b)"
)
# Every phrase has one of these within its first few words.
KEYWORD = (
    r"(?:\d|(?:ping|nag|keep|remind(?:er)?|tell|alert|notify|nudge|buzz|warn|warning|forget|remember|alarm|"
    r"timer|need|privately|private|until|till?|time|noon(?:ish)?|mid|midday|midnight|now|yesterday|nightly|"
    r"weekends?|(?:week|work)days?|holidays|utc|gmt|[a-z]{1,3}[sde]t|"
    + any_of(WEEKDAYS, MONTHS, DAY_PARTS) + "s?|"
    + any_of(ONES, TEENS, TENS, ORDINALS, UNITS, ADVERBS, TODAY, TONIGHT, TOMORROW)
    + r")(?![a-z])|[a-z]{4,10}/)"
)  # fmt: skip

# Links, addresses, quotations and idioms: whatever they hold is not a time.
OPAQUE = re.compile(
    r"""(?<!\S)(?:\S*://|www\.|[^\s@]+@[a-z])\S+|"[^"\n]{1,200}"|“[^”\n]{1,200}”|`[^`\n]{1,200}`"""
    r"|\b(?:(?:the|some) sun|sun ?(?:cream|screen|block|lotion|glasses|hat)|sat ?nav|24/7|7-11|"
    r"good (?:morning|afternoon|evening|night)|(?:black|good) friday|cyber monday)\b"
)
