"""Defines each time phrase, and the parts that it stands for."""

import re
from dataclasses import replace
from functools import lru_cache

import pyparsing as pp
from pyparsing import Opt, ParserElement

from reminderd.when.grammar import asking, words
from reminderd.when.grammar.combinators import (
    MAX_LISTED,
    fills,
    listed,
    mark,
    maybe,
    means,
    merged,
    one_of,
    token,
    within,
    word,
)
from reminderd.when.grammar.parts import (
    WEEKEND,
    WORKDAYS,
    ClockTime,
    Duration,
    Form,
    Parts,
    Phrase,
    Unsettled,
    merge,
)
from reminderd.when.grammar.results import Reason
from reminderd.when.rules import DAY_SECONDS
from reminderd.when.zones import known_zone

# A message with more phrases, or more places where one could begin, is not read.
MAX_PHRASES, MAX_STARTS = 20, 200


def scaled(amount: float, unit: tuple[int, ...]) -> Duration:
    """Multiplies a length. Part of a month becomes days, and part of a day seconds."""
    months, days, seconds = (amount * size for size in unit)
    days += months % 1 * 30
    return Duration(int(months), int(days), round(seconds + days % 1 * DAY_SECONDS))


the, on, comma, hyphen = maybe("the"), maybe("on"), mark(",?"), mark("-?")
# Tests that the phrase ends here, and does not describe a noun.
closed = mark(rf"(?={words.BREAK}| \d| {words.any_of(words.ADVERBS)}| noon)")
through = word("to|till|until|through|thru") | mark(r" ?[-–]")

# Numbers and durations
ones, tens, teens = one_of(words.ONES), one_of(words.TENS), one_of(words.TEENS)
above_nine = means(tens + Opt(hyphen + ones), lambda ten, one=0: ten + one) | teens
number = token(r"(\d{1,5})(?!\d)", int) | above_nine | ones
ordinal = (
    token(r"(\d\d?)(?:st|nd|rd|th)\b", int)
    | means(tens + hyphen + one_of(words.ORDINALS), lambda ten, one: ten + one)
    | one_of(words.ORDINALS)
)
unit = one_of(words.UNITS)
and_a_half = one_of(
    {"(?:and|&) (?:an? )?half|1/2|½": 0.5, "and a quarter": 0.25, "and three[ -]quarters": 0.75}
)
fractions = {"(?:a )?half(?: an?)?|½": 0.5, "(?:a )?quarter(?: of)?(?: an)?": 0.25}
fractions |= {"three[ -]quarters of an": 0.75, "(?:a )?(?:couple|pair)(?: of)?": 2}
amount = (
    one_of(fractions)
    | token(r"([13])/([24])(?: of)?(?: an\b)?", lambda above, below: int(above) / int(below))
    | token(r"(\d{1,3}|(?=\.))[.,](\d\d?)", lambda whole, part: float(f"{whole}.{part}"))
    | means((number | one_of({"an?": 1})) + Opt(and_a_half), lambda whole, part=0: whole + part)
)
one_duration = token(
    r"(\d\d?)(?: ?h(?:ou)?rs? |hr?s?)([0-5]\d)\b(?! ?(?:[ap]m|m|mins?|minutes?)\b)",
    lambda hours, minutes: Duration(seconds=3600 * int(hours) + 60 * int(minutes)),
) | means(
    amount + mark("(?:-(?=[a-z]{3}))?") + maybe("more|extra") + unit + Opt(and_a_half + ~unit),
    lambda count, unit, part=0: scaled(count + part, unit),
)


def total(*lengths: Duration) -> Duration | None:
    """Adds lengths, if each is smaller than the last. "In 2 hours 3 day pass" is not one length."""
    sizes = [length.approximately() for length in lengths]
    return Duration(*map(sum, zip(*lengths, strict=True))) if sizes == sorted(set(sizes))[::-1] else None


duration = means(one_duration + (comma + maybe("and|&") + one_duration)[0, 3], total)
one_unit = means(unit, lambda unit: scaled(1, unit))
roughly = maybe("about|around|like|approx(?:imately)?|exactly|another|just") + mark("(?: ?~)?")
delay = fills(
    word("in|after|within") + roughly + duration + maybe("from now|(?:'s?)? ?time|or so|-?ish")
    | maybe("now") + mark(r" ?\+") + duration
    | duration + word("from now|later|hence"),
    "delay",
)


# Clock times
def digits(hour: str, minute: str = "") -> ClockTime:
    if int(hour) > 24 or int(minute or 0) > 59:
        raise Unsettled
    return ClockTime(int(hour), int(minute or 0), exact=hour[0] == "0" or int(hour) > 12)


def in_half(clock: ClockTime, half: str) -> ClockTime | None:
    """Applies the "a" of am or the "p" of pm. None if the hour contradicts it."""
    if not 1 <= clock.hour <= 12:
        return clock if (clock.hour > 12) == (half == "p") else None
    return ClockTime(clock.hour % 12 + 12 * (half == "p"), clock.minute, exact=True)


half_of_day = token(r"([ap])(?: ?\. ?m\b(?: ?\.)?| ?m\b)", str) | mark(r"(?=[ap]\b)") + pp.Char("ap")
minute_words = within(above_nine, 10, 59) | word("oh?") + ones
with_colon = token(r"(?<!\bin )(\d\d?):(\d\d)(?::00)?(?!\d)(?: ?h(?:rs|ours)?\b)?", digits)
in_digits = token(r"(\d\d?)(?:[.;]?(\d\d))?(?![:.]?\d)", digits)
bare_clock = (
    token(r"(\d\d?) ([0-5]\d)(?![:./]?\w)", digits) + ~(unit | one_of(words.MONTHS))
    | means(within(number, 1, 12) + hyphen + minute_words + ~unit, ClockTime)
    | in_digits
    | means(within(teens | ones, 1, 12), ClockTime)
)
ish, oclock = maybe("-?ish"), word("o[' ]?clock")
named = {
    "(?:12 ?)?(?:noon|mid-? ?day)": ClockTime(12, 0, True),
    "(?:12 ?)?mid-? ?night": ClockTime(24, 0, True),
}
# "Noon", "5pm" and "5 o'clock" can be nothing but clock times.
marked_clock = (
    one_of(named, "(?:ish)?")
    | means((with_colon | bare_clock) + Opt(oclock) + ish + half_of_day, in_half)
    | bare_clock + (oclock | word("-?ish"))
)
continental = token(r"(\d\d?)h(\d\d)?\b", lambda hour, minute: digits(hour.zfill(2), minute))
continental |= token(r"(\d\d)(\d\d) ?h(?:rs|ours)?\b", digits)
plain_clock = bare_clock + mark(rf"(?!{words.MEASURE}|[/-]\d| ?{words.UNIT}\b(?!/))")
any_hour = marked_clock | with_colon | continental | plain_clock
minutes = one_of({"(?:a )?quarter": 15}) | within(number, 1, 59) + word("min(?:ute)?s?")
round_minutes = means(number, lambda count: count if count in (5, 10, 15, 20, 25) else None)
past = (minutes | round_minutes) + word("past|after") | one_of({"half(?: past)?": 30})
short_of = means(
    (minutes | round_minutes) + word("to|till|until|before|(?<=quarter )of"), lambda count: -count
)
spoken_clock = means(
    (past | short_of) + any_hour,
    lambda minute, clock: None if clock.minute else clock._replace(minute=minute),
)
sure_clock = (spoken_clock | marked_clock) + ish
at = (word("at|by|around|(?:(?<=alarm )|(?<=reminder )|(?<=set ))for") | mark(r" ?@")) + roughly
further_clock = mark(r" ?(?:,? ?(?:and\b|&)|,|\+(?!\d\d:))") + maybe("then") + maybe("again")
further_clock += at + (sure_clock | any_hour) | sure_clock | with_colon | plain_clock + closed
further_clock |= mark(r"(?<=\d[ap]m)(?= \d\d?(?:[:.]\d\d)?[ap]m\b)") + sure_clock  # "8am 2pm 8pm"


def clocks(first: ParserElement) -> ParserElement:
    return means(first + further_clock[0, MAX_LISTED] + maybe("sharp"), lambda *found: Parts(clocks=found))


def from_to(first: ClockTime, last: ClockTime) -> Parts:
    if last.exact and not first.exact:  # "8-10pm" opens at 20:00, and "9-5pm" at 09:00.
        first = ClockTime((last.hour - (last.hour - first.hour) % 12) % 24, first.minute, exact=True)
    return Parts(window=(first, last))


day_part = maybe("early|late") + one_of(words.DAY_PARTS)
day_parts = fills(listed(maybe("in the|at|every") + day_part), "day_parts")
pairs = listed(pp.Group(Opt(at) + any_hour + word("in the|at") + day_part))
paired = means(  # "8 in the morning and 9 at night"
    pairs, lambda found: Parts(tuple(p[0] for p in found), tuple(p[1] for p in found)) if found[1:] else None
)
opening = marked_clock | with_colon | bare_clock
window = means(
    maybe(r"from|at(?= \d+-)") + opening + through + any_hour
    | word("between") + opening + word("and") + any_hour,
    from_to,
)
place = pp.Regex(r"[^\W\d_]{1,20}\b")
zone = fills(
    token(rf"({words.ZONES}|[a-z]{{4,10}}(?:/[a-z_-]{{1,30}}){{1,2}})\b", known_zone) + maybe("time")
    | pp.MatchFirst(
        means(place * n + word("time"), lambda *name: known_zone(" ".join(name))) for n in (1, 2, 3)
    )
    | mark(r"(?:(?<=\d )|(?<=[ap]m )|(?<=noon ))")
    + token(r"([ecmp]t|eastern|pacific|central)\b", known_zone),
    "zone",
) | fills(word("(?:my|local) time"))


# Days
def day_list(some_days: ParserElement) -> ParserElement:
    days = listed(maybe("every|on") + some_days, r"(?: ?(?:,? ?(?:and\b|&)|[,/+]))?")
    return means(days, lambda found: tuple(sorted({day for some in found for day in some})))


def numeric_date(first: str, second: str, year: str = "") -> Parts | None:
    month, day = sorted((int(first), int(second)))
    full_year = int(year) + (2000 if len(year) == 2 else 0) if year else None
    parts = Parts(month=month, monthdays=(day,), year=full_year, swappable=month < day <= 12 or None)
    return parts if 1 <= month <= 12 and day <= 31 else None


dot = mark(r"(?:(?<!day)\.)?")
weekday = one_of(words.WEEKDAYS) + dot
one_day = means(weekday, lambda day: (day,))
weekdays = fills(day_list(one_day), "weekdays")
day_range = means(
    weekday + through + weekday, lambda a, b: tuple((a + n) % 7 for n in range((b - a) % 7 + 1))
)
WORKDAY = "(?:week ?|work ?|working |business )day"
day_kinds = {WORKDAY: WORKDAYS, "weekend": WEEKEND}
interval = one_of({"other|alternate": 2}) | ordinal | number
some_weeks = means(interval, lambda weeks: Duration(days=7 * weeks))
plural_days = means(one_of(words.WEEKDAYS, "(?<=day)s"), lambda day: (day,)) | one_of(day_kinds, "s")
any_days = day_list(day_range | plural_days | one_of(day_kinds) | one_day)
month = one_of(words.MONTHS) + dot
in_year = Opt(mark(r"[/-]|,? ?") + token(r"((?:19|20)\d\d)(?![\d:]| ?h)", int), default=None)
day_number = within(number, 1, 39) + mark(rf"(?![:.]\d|{words.MEASURE}| ?(?:[ap]\.?m|{words.UNIT})\b)")
ordinals = listed(the + ordinal + mark(f"(?!{words.MEASURE})"))
monthdays = ordinals | means(day_number, lambda day: (day,))
link = mark("[/,-]?")
named_date = fills(month + link + monthdays + in_year, "month", "monthdays", "year") | fills(
    the + monthdays + maybe("day of|of") + link + month + ~ordinal + in_year, "monthdays", "month", "year"
)
iso_date = token(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)",
    lambda year, month, day: Parts(year=int(year), month=int(month), monthdays=(int(day),)),
)
full_date = merged(iso_date + Opt(mark("t") + clocks(with_colon)))
full_date |= token(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)", numeric_date)
short_date = token(rf"(\d\d?) ?/ ?(\d\d?)(?!\d|{words.MEASURE})", numeric_date)
ahead = one_of({"(?:this|the current)": 0, "next": 1})
every, alternate = word("(?:each and )?every|each"), pp.FollowedBy(word("alternate"))
named_month = fills(month + in_year, "month", "year")
a_month = (
    named_month
    | fills(ahead + word("month"), "months_ahead")
    | fills(word("(?:the )?month"))
    | means(every + Opt(interval) + word("months?"), lambda n=1: Parts(every=Duration(n), repeats=True))
)
position = means(ordinal + maybe("to the|to") + word("last"), lambda n: -n) | ordinal | one_of({"last": -1})
positions = listed(the + position)
nth_weekday = fills(positions + any_days, "positions", "weekdays")
nth_day = fills(positions + maybe("day") | the + one_of({"beginning|start": (1,), "end": (-1,)}), "monthdays")
day_in_month = merged((nth_weekday | nth_day | fills(monthdays, "monthdays")) + word("of|in") + a_month)
date = day_in_month | full_date | named_date
near_day = (
    fills(one_of({"today": 0, "tomorrow": 1, "yesterday": -1}), "days_ahead")
    | fills(the + word("day after tomorrow"), days_ahead=2)
    | fills(word("tonight"), days_ahead=0, day_parts=("night",))
    | merged(word("this") + day_parts, days_ahead=0)
)
dated_weekday = weekdays + Opt(comma + (date | short_date | fills(ordinals, "monthdays") + ~word("of")))
upcoming = merged(
    word("(?:this |the )?(?:up)?coming|this") + dated_weekday | fills(ahead, "weeks_ahead") + dated_weekday
)
period = (
    maybe("of") + fills(ahead + word("w(?:ee)?k"), "weeks_ahead")
    | fills(ahead + word("month"), "months_ahead")
    | fills(word("next weekend"), weeks_ahead=1, weekdays=WEEKEND)
    | fills(word("(?:this|(?:at|on|over) the) weekend"), weekdays=WEEKEND)
)
day_of_month = fills(ordinals, "monthdays")
day = near_day | on + (upcoming | date | merged(dated_weekday) | short_date | day_of_month)
shifted_day = means(  # "3 days after Friday", "a week on Monday"
    maybe("in") + (duration | the + one_unit) + one_of({"from|after": 1, "before": -1}) + day
    | one_of({"a week": Duration(days=7), "a fortnight": Duration(days=14)})
    + (one_of({"on": 1}) | means(pp.FollowedBy(word("today|tomorrow")), lambda *_: 1))
    + day,
    lambda length, sign, day: None if length.seconds else replace(day, shift=scaled(sign, length)),
)
# "Two Thursdays from now" is a week after the coming one.
counted_day = means(
    maybe("in") + within(number, 1, 52) + one_of(words.WEEKDAYS, "s?") + word("from (?:now|today)|'? ?time"),
    lambda n, day: Parts(weekdays=(day,), shift=Duration(days=7 * (n - 1))),
)
# Alone, "sat" and "sun" may be ordinary words.
bare_weekday = merged(~word("sat|sun") + dated_weekday | dated_weekday + (closed | day_parts))
sure_day = (
    shifted_day
    | counted_day
    | merged(on + word("the") + day_parts + word("of") + (date | day_of_month))
    | maybe("later|by") + (near_day | on + upcoming | period)
    | maybe("on|by|at(?= the)") + date
    | merged(word("on|by") + dated_weekday)
    | word("on|by") + (short_date | token(r"(\d\d?)[-.](\d\d?)(?![\d:]| ?[ap]m)\.?", numeric_date))
)
# After a day, these need no "at".
time_after_day = Opt(
    fills(listed(day_part), "day_parts") + ~word("shift")
    | fills(one_of({"am": ("morning",), "pm": ("afternoon",)}), "day_parts")
) + Opt(
    ~window
    + ~sure_clock
    + ~word(r"(?:1[3-9]|2\d)(?![.\d])")  # "Thu 19" may be a date.
    + comma
    + clocks(
        in_digits
        + mark(rf"(?:(?={words.BREAK})|(?<=\.(?:00|15|[2-5][05]))|(?<= 0\d\d\d))(?![/:]|{words.MEASURE})")
    )
)


# Repeats
def repeating(length: ParserElement) -> ParserElement:
    return means(length, lambda every: Parts(every=Duration(*every), repeats=True))


adverb = repeating(one_of(words.ADVERBS)) | fills(word("nightly"), day_parts=("night",), repeats=True)
how_long = duration | means(interval + unit, scaled) | maybe("single") + one_unit
how_often = one_of({"once": 1, "twice": 2, "thrice": 3}) | number + word("times?|x")
since_done = word(
    r"(?:after|from|since) (?:i(?:'ve)? (?:last \w+|did|do|done)(?: it| them| so)?|"
    r"(?:it'?s |it is |it was |the )?(?:last )?done|(?:the )?last (?:time|one|dose))"
)
plural_parts = listed(one_of(words.DAY_PARTS, "s"))
some_workdays = means(
    (one_of({"other|alternate": 2}) | number) + word(f"{WORKDAY}s?"),
    lambda n: Parts(every=Duration(days=n), weekdays=WORKDAYS, counts_workdays=True),
)
repeat = merged(
    maybe("every") + repeating(duration) + fills(since_done, from_done=True)
    | (every | on + alternate) + some_workdays
    | fills(how_often, "times_each")
    + ((word("an?|per|every|each") | mark(" ?/")) + repeating(how_long) | adverb)
    | repeating(means(within(number, 2, 72) + hyphen + word("hourly"), lambda n: Duration(seconds=3600 * n)))
    | repeating(means(number + mark("-") + one_of(words.ADVERBS), scaled))
    | every + fills(one_of({"other": Duration(days=2)}), "every") + day_parts
    | merged(every + nth_weekday + word("(?:of|in) (?:the|a) month"), every=Duration(months=1))
    | on + every + (date | fills(any_days, "weekdays") | day_parts)
    | (every | on + alternate) + repeating(how_long)
    | every + nth_weekday
    | (every | on + alternate) + fills(some_weeks + ~word(f"{WORKDAY}s?") + any_days, "every", "weekdays")
    | on + fills(pp.FollowedBy(day_range | plural_days) + any_days, "weekdays")
    | on + fills(any_days + plural_parts, "weekdays", "day_parts")
    | word("in the") + fills(plural_parts, "day_parts") + closed
    | adverb + closed,
    repeats=True,
)
# The starts and ends of a repeat.
bound_clock = clocks(Opt(at) + sure_clock | Opt(at) + any_hour + closed)
now = fills(word("now"))
bound_day = near_day | period | day
bound = merged(
    bound_day + Opt(day_parts) + Opt(bound_clock + mark(rf"(?!{words.any_of(words.ADVERBS)})"))
    | bound_clock + Opt(near_day)
    | maybe("in") + named_month
)
last_day = bound_day | merged(clocks(sure_clock | with_colon | any_hour + closed) + Opt(near_day))
# "Through next week" lasts to its Sunday, but "until next week" only to its Monday.
through_period = word("through|thru") + (
    fills(ahead + word("w(?:ee)?k"), "weeks_ahead", weekdays=(6,))
    | fills(ahead + word("month"), "months_ahead", monthdays=(-1,))
    | merged(~named_date + named_month + closed, monthdays=(-1,))
)
holidays = fills(word("(?:public |bank )?holidays"), skips_holidays=True)
times_sign = word("x") + ~(duration + since_done)  # In "post on X 3 days after I last did it", it is a name.
limit = (
    fills(word("from") + day_range + closed, "weekdays")
    | fills(word("from") + (now | bound_day) + (through_period | through + bound_day), "start", "until")
    | fills(word("start(?:ing|s)?|beginning") + maybe("from") + (delay | now | bound), "start")
    | fills(word("from now(?! on)"))
    | fills(word("from") + bound + maybe("onwards?"), "start")
    | fills(through_period, "until")
    | fills(word("until|till") + (last_day | named_month) | word("through|thru|ending") + last_day, "until")
    | fills(word("for") + (maybe("up to|(?:the )?next") + duration | word("the next") + one_unit), "span")
    | fills(
        word("for") + means(number + word("nights|mornings|evenings"), lambda n: Duration(days=n)), "span"
    )
    | fills(times_sign + duration, "span")
    | fills(maybe("for|up to") + number + word("times|x|doses|occurrences") | times_sign + number, "count")
    | means(
        word("except|excluding|apart from|but(?: not)?|not|skip(?:ping)?")
        + listed(maybe("on|for") + (holidays | fills(any_days, "skipped_weekdays"))),
        lambda found: merge(*found),
    )
)

# Who is reminded, and how
whom = fills(word("me|us")) | fills(token(r"(@\w{1,32})", str), "mention")
nag_every = fills(every + means(how_long, lambda length: length if length.seconds else None), "nag_every")
until_done = word(
    r"(?:until|till) (?:(?:it'?s |it is |i'?m |i am )?done|"
    r"i(?:'ve| have)? (?:do|did|done|take|taken|confirm|finish)(?: it| them)?|i \w+ (?:it|them))"
)
nagging = word("nag|bug|pester") + whom | word("keep (?:nagging|bugging|reminding)") + (whom | closed)
lead_in = maybe("and") + merged(nagging + Opt(nag_every), nag=True) + Opt(until_done) | maybe(
    "(?:and|to)(?= remind| wake)"
) + (word("remind") + whom + maybe("again") | asking.telling)
beforehand = word("before(?:hand| it| that)?|ahead|earlier|early|in advance") + maybe("too|as well")
beforehand += mark(r"(?= *(?:$|[\n,.!]|(?:and|about|to|please|pls|nag)\b))")  # Not "before my flight".
warnings = listed((one_duration | word("the") + one_unit) + maybe("before(?=(?: and|,) (?:\\d|an? |the ))"))
option = (
    fills(
        maybe("and|also")
        + word("(?:warn|remind|ping|alert) me|(?:give me )?an? heads[ -]up")
        + warnings
        + beforehand,
        "warnings",
    )
    | fills(word("with(?: an?)?") + warnings + word("warning|notice|heads[ -]up"), "warnings")
    | merged(maybe("(?:and )?nag") + Opt(nag_every) + fills(until_done), nag=True)
    | fills(word("privately|in private"), private=True)
)

FORMS = {
    Form.LEAD_IN: lead_in,
    Form.SETTING: asking.setting,
    Form.NAMING: asking.naming,
    Form.OPENER: asking.opening,
    Form.OPTION: option | asking.on_calendar,
    Form.SURE: (
        merged((maybe("(?:and )?repeat(?:ing)?") + repeat | sure_day) + time_after_day)
        ^ delay
        ^ paired
        ^ clocks(at + (sure_clock | with_colon | continental) | ~(round_minutes + through) + sure_clock)
        ^ pp.FollowedBy(word("in the|at")) + day_parts
    ),
    Form.LOOSE: (
        clocks(at + plain_clock | with_colon)
        | merged((bare_weekday | short_date | word("on|by") + (nth_weekday | day_of_month)) + time_after_day)
        | merged(every + day_of_month + time_after_day, repeats=True)
        | merged(day_of_month + pp.FollowedBy(word("monthly")) + adverb)
        | merged(day_of_month + ~word("of") + pp.FollowedBy(mark(r",? \d\d?[.:]\d\d\b")) + time_after_day)
        | fills(word("on the last day"), monthdays=(-1,))
        | pp.FollowedBy(word("daily|everyday|nightly")) + adverb
        | zone
    ),
    Form.WEAK: (
        weekdays
        | day_of_month
        | adverb
        | day_parts
        | word("in") + named_month
        | fills(plural_parts, "day_parts", repeats=True)
    ),
    Form.LENGTH: fills(
        duration | means(word("in") + number + closed, lambda n: scaled(n, (0, 0, 60))), "delay"
    ),
    Form.LIMIT: window | limit,
}

# A phrase is made of whole words: "10:30b", "5.txt" and "tomorrow's" hold none.
_START = re.compile(
    r"(?:(?<![\w$€£#@/\\=+])(?<!\w[-.:'])(?<!\d,(?=\d))|(?=@\d))(?=\S)"
    rf"(?=(?:\S{{1,20}}\s{{1,9}}){{0,5}}\S{{0,20}}?{words.KEYWORD})"
)
_END = mark(r"(?!\w|[:/'_]\w|(?<=\d)[.,]\d|[.-][a-z]|(?<=\d)-\d)|(?<=\s)")
_PHRASE = pp.Regex(_START).suppress() + pp.Or(
    means(expression + _END, lambda parts, form=form: (form, parts)) for form, expression in FORMS.items()
)
_PHRASE.parse_with_tabs().streamline()


def find_phrases(text: str) -> tuple[Phrase, ...]:
    """Finds the longest phrase at each point of lower-case text, from left to right."""
    if len(_START.findall(text)) > MAX_STARTS or len(found := _scan(text)) > MAX_PHRASES:
        raise Unsettled(Reason.TOO_MANY_TIMES)
    return found


@lru_cache(maxsize=256)  # A turn puts several questions to the same text.
def _scan(text: str) -> tuple[Phrase, ...]:
    found = _PHRASE.scan_string(text, max_matches=MAX_PHRASES + 1)
    return tuple(Phrase(start, start + len(text[start:end].rstrip()), *read[0]) for read, start, end in found)
