"""Defines the phrases that ask for a reminder, as against those that give its time."""

from pyparsing import Opt

from reminderd.when.grammar import words
from reminderd.when.grammar.combinators import fills, word

_SETS = (
    r"set(?: ?up)?|add|create|make|put|place|schedule|start|begin|generate|program|activate|enable|turn on|"
    r"have|get|give|send|ring|sound|new|(?:i )?(?:need|want|would like)|i'd like"
)
_ARTICLE = r"(?: (?:an?|s|the|my|another|one more))?"
_REPEATING = r"(?:repeat(?:ing|ed)?|re(?:oc|c)c?urring)"
_KINDS = rf"(?: (?:new|quick|second|third|calendar|one[ -](?:time|off)|{_REPEATING}))*"
# The words of its name, in "set the egg timer".
_NAME = r"(?: (?!(?:and|to|the|an?|my|for|of|about|in|on|at|off|with|set|then)\b)[\w':.-]+){0,4}?"
_RINGS = r"(?:go(?:es)? off|go(?= at)|rings?(?= (?:at|in|on|every)\b)|sounds?|repeats?|be set|run(?= for))"
_EVENT = r"(?:event|meeting|appointment|entry)\b"
_CALENDAR = r"(?:(?:to|on|in|into|onto) (?:(?:my|the|our) )?(?:calend[ae]r|(?<!to )schedule|diary|reminders))"
# The "for" of "a reminder for 6" stands for "at", and that of "a timer for 5 minutes" for "in".
_BARE_HOUR = rf"(?:\d\d?(?:[:.]?\d\d)?|{words.any_of(words.ONES, words.TEENS)})\b"
_FOR = Opt(word(rf"for(?! {_BARE_HOUR}(?![/-]| ?(?:{words.UNIT}|{words.MONTH}|and a|more|[ap]\.?m)\b))"))

# "Set a", where "reminder" or its like is about to follow.
setting = fills(
    word(
        rf"(?:{_SETS})(?: up| me| on)?{_ARTICLE}{_KINDS}(?={_NAME}(?: on (?:the|my|"
        rf"an?)(?= timer))? {words.REMINDER})"
    )
)
naming = fills(
    word(
        rf"(?:(?:on (?:the|my|an?) |wake[ -]?up )?{words.REMINDER}(?: reminder| clock)?|time me|count down)"
        rf"(?: (?:for me|set(?: up)?|on(?= for)|starting now|(?:to |that (?:will )?)?{_RINGS}))*"
        r"(?: (?:called|named|titled|labell?ed|saying|that says))?"
    )
    + _FOR
)
telling = fills(
    word(r"(?:ping|alert|notify|nudge|buzz) (?:me|us)|(?:be|get) (?:reminded|notified|alerted|woken(?: up)?)")
    | word(r"wake (?:me|us)(?: up)?|get me up|give me a (?:buzz|nudge|shout|ring)|send me (?:a )?notice")
)
opening = fills(
    word(r"(?:don'?t|do not) (?:let me )?forget|(?:(?:help me )?remember|(?:i )?need)(?= to\b)")
    | word(r"(?:tell me|let me know)(?: when (?:it'?s|it is)|(?= (?:to|about|at|in|on)\b))")
    | word(r"remind(?= (?:to|about|at|in|on|that|of)\b)|(?:write down|make a note|note)(?= that\b)")
    | word(rf"(?:set(?: up)?|add|create|new){_ARTICLE}{_KINDS} (?:event|entry)(?: called| named)?")
    | word(
        rf"(?:(?:set(?: up)?|add|create|new){_ARTICLE}{_KINDS}|{_REPEATING}(?: event)?)(?={_NAME} {_EVENT})"
    )
    | word(rf"(?:add|put|mark|set|save|enter)(?=.{{1,80}} {_CALENDAR})")
)
on_calendar = fills(word(_CALENDAR) + _FOR)
