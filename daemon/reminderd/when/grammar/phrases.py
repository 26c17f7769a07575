"""The grammar proper: each phrase of the language, and the parts that it stands for."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

import pyparsing as pp
from pyparsing import Opt, ParserElement

from reminderd.when.errors import TimeError
from reminderd.when.grammar import words
from reminderd.when.grammar.parts import Clock, Duration, Form, Parts, Phrase, Unsettled, merge
from reminderd.when.zones import find_zone

WORKDAYS, WEEKEND = (0, 1, 2, 3, 4), (5, 6)


def word(pattern: str) -> ParserElement:
    """Words that must be there, and yield nothing."""
    return pp.Regex(rf"(?:{pattern})(?![^\W\d])").suppress()


def maybe(pattern: str) -> ParserElement:
    return Opt(word(pattern))


def mark(pattern: str) -> ParserElement:
    """Punctuation, or a test of what comes next."""
    return pp.Regex(pattern).leave_whitespace().suppress()


def means(expression: ParserElement, meaning: Callable[..., object]) -> ParserElement:
    """Yields `meaning` of what the expression yields. There is no match where that is None."""

    def action(text: str, position: int, values: pp.ParseResults) -> list[object]:
        try:
            if (value := meaning(*values)) is not None:
                return [value]
        except (Unsettled, TimeError):
            pass
        raise pp.ParseException(text, position)

    return pp.And([expression]).add_parse_action(action, call_during_try=True)


def token(pattern: str, meaning: Callable[..., object]) -> ParserElement:
    """Yields `meaning` of the pattern's groups."""
    return means(pp.Regex(pattern, as_match=True), lambda match: meaning(*match.groups()))


def one_of(table: Mapping[str, object], suffix: str = "") -> ParserElement:
    def look_up(found: str) -> object:
        return next(value for pattern, value in table.items() if re.fullmatch(pattern, found))

    return token(rf"({words.any_of(table)}){suffix}(?![^\W\d])", look_up)


def fills(expression: ParserElement, *slots: str, **fixed: Any) -> ParserElement:
    """Yields parts: what the expression yields goes to `slots`, in order."""
    return means(expression, lambda *values: Parts(**dict(zip(slots, values, strict=False)), **fixed))


def within(number: ParserElement, least: int, most: int) -> ParserElement:
    return means(number, lambda value: value if least <= value <= most else None)


def listed(item: ParserElement, separator: str = r"\s?(?:,? ?(?:and\b|&)|,)") -> ParserElement:
    return means(item + up_to(6, mark(separator) + item), lambda *items: items)


def up_to(most: int, item: ParserElement) -> ParserElement:
    """Bounded repetition is what keeps parsing linear."""
    return Opt(item + up_to(most - 1, item)) if most > 1 else Opt(item)


def total(*durations: Duration) -> Duration:
    return Duration(*map(sum, zip(*durations, strict=True)))


def times(amount: float, unit: tuple[float, ...]) -> Duration:
    months, days, seconds = (amount * each for each in unit)
    days += months % 1 * 30
    return Duration(int(months), int(days), round(seconds + days % 1 * 86400))


the, on, comma, hyphen = maybe("the"), maybe("on"), Opt(mark(",")), Opt(mark("-"))
closed = mark(f"(?={words.BREAK})")

# Numbers
ones, tens, teens = one_of(words.ONES), one_of(words.TENS), one_of(words.TEENS)
above_nine = means(tens + Opt(hyphen + ones), lambda ten, one=0: ten + one) | teens
number = token(r"(\d{1,4})(?!\d)", int) | above_nine | ones
ordinal = (
    token(r"(\d\d?)(?:st|nd|rd|th)\b", int)
    | means(tens + hyphen + one_of(words.ORDINALS), lambda ten, one: ten + one)
    | one_of(words.ORDINALS)
)
position = means(ordinal + maybe("to the|to") + word("last"), lambda nth: -nth) | ordinal | one_of({"last": -1})

# Durations
unit = one_of(words.UNITS)
and_a_half = one_of({"(?:and|&) (?:an? )?half|1/2|½": 0.5, "and a quarter": 0.25})
amount = (
    one_of({"(?:a )?half(?: an?)?|½|1/2(?: an)?": 0.5, "(?:a )?quarter(?: of)?(?: an)?|1/4": 0.25})
    | one_of({"three quarters of an|3/4(?: of an)?": 0.75, "(?:a )?(?:couple|pair)(?: of)?": 2})
    | token(r"(\d{0,3}\.\d\d?)", float)
    | means((number | one_of({"an?": 1})) + Opt(and_a_half), lambda whole, part=0: whole + part)
)
one_duration = token(
    r"(\d\d?)(?: ?h(?:ou)?rs? |hr?s?|:)([0-5]\d)\b(?! ?[ap]m|\s?(?:m|mins?|minutes?)\b)(?: ?h(?:ou)?rs?\b)?",
    lambda hours, minutes: Duration(seconds=3600 * int(hours) + 60 * int(minutes)),
) | means(
    amount + maybe("more") + unit + Opt(and_a_half + ~unit),
    lambda count, unit, part=0: times(count + part, unit),
)
duration = means(one_duration + up_to(3, comma + maybe("and|&") + one_duration), total)
roughly = maybe("about|around|like|approx|roughly|exactly|another|just") + Opt(mark(" ?~"))
delay = fills(
    word("in|after|within") + roughly + duration + maybe("from now|['’]? ?time|or so|-?ish")
    | maybe("now") + mark(r"\s?\+") + duration
    | duration + word("from now|later|hence"),
    "delay",
)


# Clock times
def clock_of(clock: Clock, half: str | None = None) -> Clock | None:
    if not half:
        return clock
    if clock.hour > 12 or clock.hour == 0:
        return clock if (clock.hour > 12) == (half == "p") else None
    return Clock(clock.hour % 12 + 12 * (half == "p"), clock.minute, exact=True)


def digits(hour: str, minute: str | None = None) -> Clock:
    return Clock(int(hour), int(minute or 0), exact=hour[0] == "0" or int(hour) > 12)


HOUR, MINUTE = r"(2[0-3]|[01]?\d)", r"([0-5]\d)"
half_of_day = token(r"([ap])(?: ?\. ?m\b(?: ?\.)?| ?m\b|(?<=\d[ap])\b)", str)
hour_word = within(teens | ones, 1, 12)
minute_words = within(above_nine, 10, 59) | word("oh?") + ones
with_colon = token(rf"{HOUR}:{MINUTE}(?::00)?(?!\d)(?: ?h(?:rs)?\b)?", digits)
bare_clock = (
    token(rf"{HOUR}[.]{MINUTE}(?!\d)", digits)
    | token(rf"{HOUR} {MINUTE}(?= ?[ap]\.?m\b|{words.BREAK}| {words.KEYWORD})(?![:./]\d)", digits) + ~unit
    | token(rf"{HOUR}{MINUTE}?(?![:.]?\d)", digits)
    | means(hour_word + Opt(hyphen + minute_words + ~unit), Clock)
)
ish, oclock = maybe("-?ish"), word("o['’ ]?clock")
named_clock = one_of({"(?:12 ?)?(?:noon|mid-? ?day)": Clock(12, 0, True)}, "(?:ish)?") | one_of(
    {"(?:12 ?)?mid-? ?night": Clock(24, 0, True)}
)
marked_clock = (
    named_clock
    | means((with_colon | bare_clock) + Opt(oclock) + ish + half_of_day, clock_of)
    | bare_clock + (oclock | word("-?ish"))
)
continental = token(rf"{HOUR}h{MINUTE}?\b", digits) | token(rf"{HOUR}{MINUTE} ?h(?:ou)?rs\b", digits)
any_hour = marked_clock | with_colon | continental | bare_clock
quarter = one_of({"(?:a )?(?:quarter|qtr)": 15})
minutes = quarter | within(number, 1, 59) + word("min(?:ute)?s?")
round_minutes = means(number, lambda count: count if count in (5, 10, 15, 20, 25) else None)
past = (minutes | one_of({"half": 30}) | round_minutes) + word("past") | (quarter | round_minutes) + word("after")
before = means((minutes | round_minutes) + word("to|till?"), lambda count: -count)
spoken_clock = means(
    (past | before | one_of({"half": 30})) + any_hour + mark(f"(?!{words.MEASURE})") + ~unit,
    lambda minute, clock: None if clock.minute else clock._replace(minute=minute),
)
sure_clock = (spoken_clock | marked_clock) + ish
plain_clock = bare_clock + mark(rf"(?!{words.MEASURE}|[/-]\d)") + ~(unit + ~word("quarter"))
at = (word("at|by|around") | mark(r"\s?@")) + roughly
clock = sure_clock | with_colon | continental | plain_clock
further_clocks = up_to(
    6,
    mark(r"\s?(?:,? ?(?:and\b|&)|,|\+)")
    + maybe("then|again")
    + (at + clock | sure_clock | with_colon | plain_clock + closed),
)


def clocks(first: ParserElement) -> ParserElement:
    return means(first + further_clocks + maybe("sharp"), lambda *found: Parts(clocks=found))


day_part = maybe("early|late") + one_of(words.DAY_PARTS, "s?")
day_parts = listed(maybe("in the|at|every") + day_part)
through = word("to|till?|until|through|thru") | mark(r"\s?[-–]")
window = fills(
    means(
        maybe("from") + any_hour + through + any_hour | word("between") + any_hour + word("and") + any_hour,
        lambda *ends: ends,
    ),
    "window",
)


def zone_named(*name: str) -> ZoneInfo:
    return find_zone(" ".join(name))


place = pp.Regex(r"[^\W\d_]{1,20}\b")
zone = fills(
    token(r"((?:utc|gmt)(?: ?[+-]\d\d?(?::\d\d)?)?|(?!sat|set|eat|get)[a-z]{1,3}t)\b", zone_named)
    + maybe("time")
    | token(r"([a-z]{4,10}(?:/[a-z_-]{1,30}){1,2})", zone_named) + maybe("time")
    | pp.MatchFirst(means(place * count + word("time"), zone_named) for count in (1, 2, 3))
    | token(r"(eastern|pacific|central)\b", zone_named) + closed,
    "zone",
) | fills(word("(?:my|local) time"))


# Days
def day_range(first: int, last: int) -> tuple[int, ...]:
    return tuple((first + step) % 7 for step in range((last - first) % 7 + 1))


def day_list(day: ParserElement) -> ParserElement:
    days = listed(day, r"\s?(?:,? ?(?:and\b|&)|[,/+])?")
    return means(days, lambda found: tuple(sorted({each for some in found for each in some})))


def numeric_date(first: str, second: str, year: str | None = None) -> Parts | None:
    month, day = sorted((int(first), int(second)))
    if not (1 <= month <= 12 and day <= 31):
        return None
    full_year = int(year) + (2000 if len(year) == 2 else 0) if year else None
    return Parts(month=month, monthdays=(day,), year=full_year, swappable=month < day <= 12 or None)


dot = Opt(mark(r"(?<!day)\."))
weekday = one_of(words.WEEKDAYS) + dot
weekday_range = means(weekday + through + weekday, day_range)
weekdays = day_list(means(weekday, lambda day: (day,)))
day_kinds = {"(?:week|work|working |business |week )day": WORKDAYS, "weekend": WEEKEND}
plural_days = means(one_of(words.WEEKDAYS, "(?<=day)s"), lambda day: (day,)) | one_of(day_kinds, "s")
any_days = day_list(weekday_range | plural_days | one_of(day_kinds) | means(weekday, lambda day: (day,)))
month = one_of(words.MONTHS) + dot
year = token(r"((?:19|20|21)\d\d)(?![\d:]| ?h)", int)
in_year = Opt(mark(r",? ?|[/-]") + year, default=None)
day_number = within(ordinal | number + mark(rf"(?![:.]\d|{words.MEASURE})") + ~(half_of_day | unit), 1, 31)
monthdays = listed(the + within(ordinal, 1, 31)) | means(day_number, lambda day: (day,))
link = Opt(mark("[/,-]"))
named_date = fills(month + link + monthdays + in_year, "month", "monthdays", "year") | fills(
    the + monthdays + maybe("day of|of") + hyphen + Opt(mark("/")) + month + ~ordinal + in_year,
    *("monthdays", "month", "year"),
)
full_date = token(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:t(?=\d))?",
    lambda year, month, day: Parts(year=int(year), month=int(month), monthdays=(int(day),)),
) | token(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)", numeric_date)
short_date = token(rf"(\d\d?) ?/ ?(\d\d?)(?!\d|{words.MEASURE})", numeric_date)
ahead = one_of({"(?:this|the current)(?: coming)?": 0, "next|nxt": 1})
every = word("every|each|evry")
interval = one_of({"other|alternate": 2}) | within(ordinal | number, 0, 999)
a_month = (
    fills(month + in_year, "month", "year")
    | fills(ahead + word("month"), "months_ahead")
    | fills(word("the month"))
    | means(
        every + Opt(interval, default=1) + word("months?"),
        lambda count: Parts(every=Duration(months=count), repeats=True),
    )
)
positions = listed(the + position)
nth_weekday = fills(positions + any_days, "positions", "weekdays")
nth_day = fills(positions + maybe("day"), "monthdays")
month_edge = fills(the + one_of({"beginning|start": (1,), "end": (-1,)}), "monthdays")
day_in_month = means(
    (nth_weekday | nth_day | month_edge | fills(monthdays, "monthdays")) + word("of|in") + a_month
    | month_edge + fills(word("of month")),
    merge,
)
near_day = (
    fills(one_of({words.TODAY: 0, words.TOMORROW: 1, "yesterday": -1}), "days_ahead")
    | fills(the + word("day after") + word(words.TOMORROW), days_ahead=2)
    | fills(word(words.TONIGHT), days_ahead=0, day_parts=("night",))
    | fills(word("this") + day_parts, "day_parts", days_ahead=0)
)
upcoming = word("(?:this |the )?(?:up)?coming") + fills(weekdays, "weekdays") | fills(
    ahead + weekdays, "weeks_ahead", "weekdays"
)
date = day_in_month | full_date | named_date
weekday_and_date = means(fills(weekdays, "weekdays") + comma + (date | fills(monthdays, "monthdays")), merge)
vague = (
    fills(ahead + word("w(?:ee)?k"), "weeks_ahead")
    | fills(ahead + word("month"), "months_ahead")
    | fills(word("next") + word("weekend"), weeks_ahead=1, weekdays=WEEKEND)
    | fills(word("(?:this|(?:at|on|over) the) weekend"), weekdays=WEEKEND)
)
day = near_day | on + (
    upcoming | date | weekday_and_date | short_date | fills(weekdays, "weekdays") | the + nth_day
)
shifted_day = means(
    maybe("in") + duration + one_of({"from|after": 1, "before": -1}) + day
    | word("the") + means(unit, lambda unit: times(1, unit)) + one_of({"after": 1, "before": -1}) + day
    | one_of({"a week": Duration(days=7)}) + one_of({f"on|(?={words.TODAY}|{words.TOMORROW})": 1}) + day,
    lambda length, sign, day: None if length.seconds else replace(day, shift=times(sign, length)),
)


# Repeats
def repeat(length: tuple[float, ...], count: int = 1) -> Parts:
    length = times(count, length)
    if length.seconds or not any(length):
        return Parts(step=length.approximately().total_seconds(), repeats=True)
    return Parts(every=length, repeats=True)


def repeated(expression: ParserElement) -> ParserElement:
    return means(expression, lambda *parts: merge(*parts, Parts(repeats=True)))


how_often = one_of({"once": 1, "twice": 2, "thrice": 3}) | number + word("times|x")
adverb = means(one_of(words.ADVERBS), repeat) | fills(word("nightly"), day_parts=("night",), repeats=True)
every_period = maybe("once") + every + (
    means(duration, repeat)
    | means(interval + unit, lambda count, unit: repeat(unit, count))
    | means(maybe("single") + unit, repeat)
)
times_a_period = means(
    fills(how_often, "times_each") + (word("an?|per|every|each") + means(unit, repeat) | adverb), merge
)
every_nth_week = means(
    (one_of({"other|alternate": 2}) | within(number, 1, 52)) + any_days,
    lambda count, days: Parts(every=Duration(days=7 * count), weekdays=days),
)
every_day = repeated(
    every + (date | every_nth_week | fills(any_days, "weekdays") | fills(day_parts, "day_parts"))
    | every + means(word("other") + day_parts, lambda found: Parts(day_parts=found, every=Duration(days=2)))
    | every + fills(listed(within(ordinal, 1, 31)), "monthdays") + closed + ~weekday
    | on + fills(pp.FollowedBy(weekday_range | plural_days) + any_days, "weekdays")
    | maybe("in the") + fills(one_of(words.DAY_PARTS, "s").copy().add_parse_action(tuple), "day_parts")
)
from_done = means(
    maybe("every")
    + means(duration, repeat)
    + word(r"after (?:i(?:['’]ve)? (?:last \w+|did|do|done)(?: it| them)?|(?:it['’]?s |the last )?done)"),
    lambda parts: replace(parts, from_done=True),
)
bound_day = near_day | vague | day | fills(maybe("in") + month + in_year, "month", "year")
bound_clock = clocks(at + clock | sure_clock | with_colon)
bound = means(bound_clock + Opt(near_day) | bound_day | clocks(plain_clock + closed), merge)
start = fills(
    word("start(?:ing|s)?|beginning") + maybe("from") + (delay | fills(word("now")) | bound)
    | word("from") + bound_day,
    "start",
)
until = fills(word("until|un?till?|till?|through|thru|ending") + bound, "until")
dates = fills(word("from") + bound_day + through + bound_day, "start", "until")
span = fills(
    word("for") + maybe("up to|the next|next") + (duration | means(unit, lambda unit: times(1, unit))), "span"
)
count = fills(maybe("for|up to") + number + word("times|x|doses"), "count")
holidays = fills(word("(?:public |bank )?holidays"), skips_holidays=True)
exceptions = means(
    word("except|excluding|but not|not|skip(?:ping)?|apart from")
    + maybe("on|for")
    + listed(holidays | fills(any_days, "skipped_weekdays")),
    lambda found: merge(*found),
)

# Who is reminded, and how
polite = word(
    "hey|hi|hello|ok(?:ay)?|oh|also|and|bot|just|please|pls|plz|(?:can|could|would|will) (?:you|u)|"
    "i (?:need|want) you to"
)
whom = fills(word("me|us")) | fills(pp.Regex(r"@\w{1,32}"), "mention")
nag_every = fills(every + (duration | means(unit, lambda unit: times(1, unit))), "nag_every")
short_nag = means(nag_every, lambda parts: parts if parts.nag_every.seconds else None)
until_done = word(
    r"(?:until|till?) (?:(?:it['’]?s |it is |i['’]?m )?done|"
    r"i(?:['’]ve| have)? (?:do|did|done|take|taken|confirm|finish)(?: it| them)?)"
)
nag = means(
    fills(word("nag|bug|pester|keep (?:nagging|reminding)"), nag=True)
    + whom
    + Opt(short_nag)
    + Opt(until_done),
    merge,
)
remind = (
    word("re?mi?nd|remid|ping|alert|notify|nudge|buzz|tell") + whom + maybe("again")
    | fills(word("(?:set|add|create|make|new|send me|give me|i need)(?: up| me)?(?: an?)? reminder"))
    + maybe("for")
    | fills(word("set(?: an?)? (?:alarm|timer)") + maybe("for"))
    | fills(word("remind(?:er)?|remember|(?:don['’]?t|do not) (?:let me )?forget|i need(?= to)"))
)
lead_in = up_to(4, polite + comma) + (nag | remind) + maybe("please|pls|plz")
warnings = fills(
    maybe("and|with")
    + (
        word("warn me") + listed(one_duration) + word("before(?:hand)?|ahead|earlier|early|in advance")
        | word("(?:also )?remind me") + listed(one_duration) + word("before(?:hand)?") + mark(r"(?=\W*$)")
    ),
    "warnings",
)
modifier = (
    warnings
    | means(Opt(short_nag) + fills(until_done, nag=True), merge)
    | fills(word("privately|in private"), private=True)
)

FORMS = {
    Form.LEAD_IN: lead_in,
    Form.MODIFIER: modifier,
    Form.SURE: (
        delay
        ^ clocks(Opt(at) + sure_clock | at + (with_colon | continental))
        ^ shifted_day
        ^ maybe("later|on|by") + (near_day | upcoming | vague)
        ^ maybe("on|by|at") + (date + Opt(mark(r"[.-](?=\d\d:)")) | weekday_and_date + ~word("of"))
        ^ word("on|by") + (short_date | token(r"(\d\d?)[-.](\d\d?)(?![\d:])", numeric_date))
        ^ (word("on|by") | mark(r"(?!s(?:at|un)\b)")) + fills(weekdays, "weekdays")
        ^ fills(pp.FollowedBy(word("in the|at")) + maybe("at") + day_parts, "day_parts")
        ^ (every_period | times_a_period | every_day | from_done)
        ^ on + nth_weekday + closed
        ^ fills(word("in") + month + in_year + closed, "month", "year")
    ),
    Form.LOOSE: (
        clocks(at + plain_clock | with_colon)
        | short_date
        | fills(weekdays, "weekdays")
        | word("on|by") + nth_day + mark(f"(?!{words.MEASURE})")
    ),
    Form.ORDINAL: fills(listed(the + within(ordinal, 1, 31)), "monthdays"),
    Form.ADVERB: adverb,
    Form.DAY_PART: fills(listed(day_part), "day_parts"),
    Form.ZONE: zone,
    Form.LENGTH: fills(duration, "delay")
    | means(word("in") + within(number, 1, 120) + closed, lambda count: Parts(delay=Duration(0, 0, 60 * count))),
    Form.NUMBER: clocks(plain_clock),
    Form.RANGE: window,
    Form.LIMIT: dates | start | until | span | count | exceptions,
}

# A phrase is made of whole words: "10:30b", "5.txt" and "tomorrow's" hold none.
_START = rf"(?<![\w$€£#@/\\=+])(?<!\w[-.:'’])(?=\S)(?=(?:[^\s\d]{{1,20}}\s{{1,3}}){{0,6}}\W?{words.KEYWORD})"
_END = r"(?!\w|[:/'’_]\w|[.,]\d(?<=\d.\d)|[.-][a-z]|-\d)|(?<=\d[t.-])(?=\d\d:)"


def _phrase(form: Form, expression: ParserElement) -> ParserElement:
    return means(expression + mark(_END), lambda parts: (form, parts))


_PHRASE = (pp.Regex(_START).suppress() + pp.Or(_phrase(*each) for each in FORMS.items())).parse_with_tabs()


def find_phrases(text: str) -> list[Phrase]:
    """The longest phrase at each point of lower-case text, from left to right."""
    return [Phrase(start, end, *found[0]) for found, start, end in _PHRASE.scan_string(text)]
