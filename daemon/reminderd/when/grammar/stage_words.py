"""Defines the vocabulary of plans, as regular expressions over lower-case text with single spaces."""

import re

from reminderd.when import amounts
from reminderd.when.grammar import words

_NUMBERS = words.ONES | words.TEENS | words.TENS
COUNT = rf"(?:\d{{1,5}}|{words.any_of(words.TENS)}[ -]{words.any_of(words.ONES)}|{words.any_of(_NUMBERS)})"
UNIT = r"(?:days?|nights?|d|w(?:ee)?ks?|w|fortnights?|m(?:on)?ths?)\b"
LENGTH = rf"(?:{COUNT}[ -]?(?:more )?{UNIT}|(?:an?|another|a further) {UNIT})"
DOSES = rf"{COUNT} (?:more )?(?:doses?|times)\b"
NUMBER = rf"(?:{amounts.NUMBER})"
_PLAIN = rf"{NUMBER} ?{amounts.UNIT}"
# "two 5mg tablets", "a tablet" and "40mg (8 tablets)" are each one amount.
AMOUNT = (
    rf"(?:{NUMBER}(?: ?[x\u00d7] ?| ){NUMBER} ?{amounts.MEASURE} {amounts.FORM}|"
    rf"{NUMBER} ?[x\u00d7] ?{_PLAIN}|"
    rf"{_PLAIN}|an? (?:whole )?{amounts.FORM})(?![^\Wx])(?: ?\((?:{NUMBER} ?x ?)?{_PLAIN}\))?"
)
# An amount whose unit may be given elsewhere.
DOSE = rf"(?:{AMOUNT}|{NUMBER}(?!\w|[.:]\d| ?(?:%|[ap]m\b|{UNIT})))"
PAUSE = r"(?:break|pause|rest|gap|holiday)\b"
_ENDING, _GOING = r"(?:e[sd]?|s|ing)?", r"(?:(?:go|step+)(?:ing)? )?"
LOWER = rf"(?:reduc|decreas|lower|taper|drop+|cut+|wean){_ENDING}(?: down| off)?|{_GOING}down"
RAISE = rf"(?:increas|rais|ris|titrat|build|add){_ENDING}(?: up)?|{_GOING}up"
CHANGE = rf"(?:(?:gradually|slowly) )?(?:{LOWER}|{RAISE})(?: it| this| the dose| dose)?"
INTERVAL = rf"(?:(?:every|each|per|a) (?:{COUNT} |other )?{UNIT}|daily|weekly|fortnightly|monthly)"
TARGET = (
    r"(?:(?:down |up )?to(?: a max(?:imum)?(?: of)?)?|"
    rf"(?:until|till)(?: (?:i|you) (?:reach|get to)| reaching| at| on| down to)?) "
    rf"(?:{DOSE}|zero|nothing|stopped|finished)"
)
_BY = rf"(?:by )?{DOSE}"
_FREE, _TAKE = r"(?:pill|tablet|drug)[ -]free\b", r"(?:take |have |with )?(?:an? )?"
_BREAK = (
    rf"(?:{_TAKE}(?:{LENGTH}|{UNIT})(?:'?s|')? (?:off\b|(?:of )?{PAUSE}|{_FREE}|without\b)|"
    rf"{COUNT} (?:{_FREE}|rest) days\b|"
    rf"(?:{_TAKE}{PAUSE}|off|stop|none|nothing|skip|no {amounts.FORM}) (?:for |of )?{LENGTH})"
)
_FILL = r"[\s,;/&-]*(?:(?:and|then|followed by) )*"
_EACH = r"(?P<each> each\b(?! (?:day|morning|evening|night)))?"
_REST_OF_LIST = rf"(?:, {NUMBER}){{0,20}}(?:,|,? and|,? then) {AMOUNT},? (?:for )?{LENGTH} each\b"
_ORDINAL = rf"(?:{words.any_of(words.ORDINALS)}|\d\d?(?:st|nd|rd|th))"

# Where several match at one place, the first wins.
TOKENS = {
    "today": (
        r"(?:(?:i'?m|i am|we'?re|she'?s|he'?s)(?: now| currently| already)? (?:on|at)|today(?: is|'s)|"
        rf"it'?s|(?:currently|now|already|start(?:ing)?)(?: on| at| from)?) day (?P<n>{COUNT})\b"
        rf"(?: of (?:{COUNT}\b|(?:the|my|this) (?:cycle|pack|course|taper)))?(?: today| now)?"
    ),
    "rounds": (
        rf"(?:repeat(?:ed|ing)? )?(?:for |x ?)?(?:a total of )?(?P<n>{COUNT}) "
        r"(?:cycles?|rounds?|packs?)\b(?! of)(?: in (?:total|all))?"
    ),
    "period": (
        rf"(?:out of(?: every)?|(?:of|in) (?:every|each)|(?:and )?repeat(?:ed|ing)? every|"
        r"(?:of|in) an?(?= \S+[ -]\w+ cycle)) "
        rf"(?P<length>{COUNT}[ -]?(?:{UNIT})?|{UNIT})(?: cycle)?(?!\w| ?h)"
    ),
    "again": (
        r"(?:repeat(?:ed|ing)?(?: (?:the|this) cycle| this| that)?|(?:start|begin) (?:again|over)|restart|"
        r"and so on|(?:on|in) (?:repeat|a loop|cycles)|(?<=then )again)(?= *(?:$|[\n,;.)]|for |until |start))"
    ),
    "slope": (
        rf"(?:(?P<change>{CHANGE})|then(?= by ))"
        rf"(?=(?:,? (?:{INTERVAL}|{TARGET})){{0,2}} {_BY})(?=(?:,? (?:{_BY}|{TARGET})){{0,2}},? {INTERVAL})"
        rf"(?:,? (?:(?P<interval>{INTERVAL})|(?P<target>{TARGET})|(?P<by>{_BY}))){{2,3}}"
    ),
    "less": (
        rf"(?P<by>{DOSE}) (?P<change>less|fewer|more) (?P<interval>{INTERVAL})"
        rf"(?:,? (?P<target>{TARGET}))?"
    ),
    "break": rf"(?:for )?(?P<length>{_BREAK})",
    "on": (
        rf"(?:for )?(?P<length>{LENGTH}|{UNIT}|{COUNT}) on"
        rf"(?={_FILL}(?:{_BREAK}|{COUNT} off\b)| *(?:$|[\n,;.]))|"
        rf"on for (?P<later>{LENGTH})(?={_FILL}off\b)"
    ),
    "off": rf"(?P<length>{COUNT}) off\b",
    "days": (
        rf"(?:(?:on|for|in|from) )?(?P<unit>day|week)s? (?P<n>{COUNT})"
        rf"(?:(?: ?[-–&] ?| (?:to|through|and) )(?P<last>{COUNT})(?! ?{amounts.UNIT}))?"
        rf"(?![\w/]|[.:]\d| ?(?:{amounts.UNIT}|[ap]m|times|x|{UNIT})\b)(?P<open> onwards?| on\b|\+)?"
    ),
    "nth": rf"(?:(?:on|for|in) )?the (?P<n>{_ORDINAL}) (?P<unit>day|week|month)\b(?! of)",
    "after": rf"after (?P<length>{LENGTH})",
    "length": (
        r"(?:(?:for )?(?:the )?(?:first|next|last|final) (?=\d)|"
        r"for (?:the (?:first|next|last|final) |another |a further )?|[x\u00d7] ?|(?<=then )|(?!an? ))"
        r"(?<!\d[-–])(?<!\d to )(?<!\d or )"  # "3-5 days" is no one length.
        rf"(?P<length>{LENGTH}|(?:(?<=next )|(?<=last )|(?<=final )){UNIT}|"
        rf"(?:(?<=for )|(?<=x)|(?<=x )){DOSES})"
        rf"(?! (?:before|ahead|earl|ago|later|from now|after(?! that)|an? {UNIT}|per |warning|notice))"
        rf"{_EACH}(?: (?:of|at|on)(?= {AMOUNT}))?"
    ),
    "amount": (
        rf"(?:start(?:ing)? (?:at|on|with) |take (?={NUMBER},))?"
        rf"(?<![gl]/)(?P<amount>{AMOUNT}(?!/(?! ?day))|(?<=take ){NUMBER}(?=,)|"  # Not "5mg/5ml".
        rf"(?<!at ){NUMBER}(?={_REST_OF_LIST})|(?<=[ap]m and ){NUMBER}(?= at \d))"
        r"(?:(?<=[\d½¼¾]),)?(?: of\b)?"
    ),
    "stop": (
        r"(?:(?:and )?then |and |(?<=[,;.] )|(?<=\n))(?:stop|finish|discontinue|end)(?: it| taking it)?"
        r"(?= *(?:$|[\n,;.!]))"
    ),
    "then": (
        rf"(?:and )?(?:then(?: {CHANGE} to)?|followed by|after (?:that|which)|afterwards|"
        rf"{CHANGE} to(?= {DOSE})(?<!up to))\b"
    ),
    "others": r"(?:on )?(?:(?:all )?(?:the )?(?:other|remaining) days|the rest(?: of the week)?|otherwise)\b",
    "except": (
        rf"(?:except|but)(?= (?:(?:on )?{words.DAYS}(?:(?:,| and) {words.DAYS})*:? (?:take )?)?{AMOUNT})"
    ),
}
# A length or a day in one of these belongs to the ordinary phrases.
ORDINARY = (
    rf"me (?:(?:{LENGTH}),? (?:and )?){{2,9}}before|"  # A list of warnings.
    rf"(?:every|each|in|within|me|starting|per) (?:other |single )?(?:{LENGTH}|{UNIT}(?! (?:off|on)\b))|"
    rf"(?:once|twice|times|\d ?x) (?:an? )?{UNIT}|from then on"
)
SEPARATOR = re.compile(r"[,;\n]|\.(?!\S)|\band\b|&")
# Words in a later stage that add nothing to it.
FILLER = re.compile(
    r"take|taking|use|give|just|only|of|it|the|a|to|at|on|is|dose|continue|continuing|stay|back|finally|"
    r"for|thereafter|ongoing|onwards?|indefinitely|forever|good|life|maintenance|as|from|now|with|by|"
    rf"then|mouth|orally|po|{amounts.FORM}"
)


def count_in(text: str) -> int | None:
    """The first whole number in a text, in digits or in words."""
    if not (found := re.search(rf"(?<![a-z])(?:\d+|{_ORDINAL}\b|{COUNT}\b)", text)):
        return None
    if found[0].isdigit():
        return int(found[0])
    values = (_NUMBERS | words.ORDINALS).items()
    return sum(n for word in re.split("[ -]", found[0]) for name, n in values if re.fullmatch(name, word))
