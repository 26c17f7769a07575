"""The phrases for a medicine's stock and for removing its limits. `phrases` gives them their place."""

import re
from dataclasses import replace

from reminderd.readers.english.frames import ANY, PAST, SOME, WHICH, Fallback, Frame, Prepared, Section
from reminderd.readers.english.normaliser import Words, normalise
from reminderd.when import amounts, quantities
from reminderd.when.grammar import mentions
from reminderd.when.grammar.parser import read_duration

# Clauses that can stand anywhere in a message.
WARN_ME = r"(?:and )?(?:(?:warn|tell|remind|alert|notify) me|let me know)"
WARNING = rf"{WARN_ME} (?P<lead>.{{1,30}}?) (?:ahead|in advance|before(?P<runs_out> it runs out)?)"
NAME = r"(?!to )(?:\S+ ){0,3}?\S+"
WARNING_AT = (
    rf"(?P<warn>(?=(?:and )?warn))?{WARN_ME}(?: to (?:re-?order|refill|(?:order|get|buy) more))?"
    rf"(?: (?:about )?(?P<first>{NAME}))?? "
    rf"(?:at|(?:when|if|once)(?: (?:i|we|there))?(?: (?P<second>{NAME}))??(?: only)?"
    r"(?:(?P<down> (?:(?:am|are|is|gets?|goes|drops?|falls?) )?(?:(?:down|drops?|falls?) to|below|under)|"
    r" (?:have|has|gets? to)(?: got)?)| are| is)?)"
    rf"(?: only| just| my last)? (?P<number>{amounts.NUMBER})"
    r"(?![:.]\d| ?(?:[ap]m|days?|weeks?|months?|hours?|min\w*|mg|mcg)\b) ?(?P<unit>mls?|units?)?"
    rf"(?: (?P<third>{NAME}))??(?: (?:are|is))?"
    rf"(?: (?:left|remain(?:ing)?)|(?(down)$|(?(warn)(?(unit)| {amounts.FORM})$|(?!))))"
    r"(?: (?:of|for) (?P<fourth>.+))?"
)
DAYS_LEFT = (
    rf"{WARN_ME} when (?:(?:i|we) have|there (?:is|are))(?: only)? (?P<lead>{mentions.LENGTH})(?:'s?)?"
    r"(?: worth| supply)?(?: of)?(?P<what> .+)? left"
)
BOX = r"(?:box(?:es)?|(?:pack(?:et)?|(?:blister )?strip|blister|sheet|bottle|tub|carton)s?)"
SOME_BOXES = rf"(?P<boxes>{amounts.NUMBER}|an?|another)(?: more| new| full| unopened)?"
BOXES = (
    rf"{SOME_BOXES}(?: (?:{BOX}|(?:pen|vial|inhaler)s?)(?: of (?P<what>[^\d,][^,]{{0,40}}?))?"
    r",?(?: of| with| x)? \(?| ?[x×] ?)"
    rf"(?P<each>\d{{1,5}})(?![.,]?\d| ?(?:mg|mcg|g)\b)(?P<unit> ?(?:mls?|units?)| {amounts.FORM})?"
    r"(?: (?:in )?each| (?:in a|per) \w+)?\)?"
)
PLUS = r"(?:and|plus|\+)"
LOOSE = (
    rf"(?:{PLUS} )?(?P<n>{amounts.NUMBER}) (?:loose|odd|spare|singles?)(?: ones| {amounts.FORM})?"
    rf"(?: {PLUS})?|{PLUS} (?P<more>{amounts.NUMBER})(?: more| extra)?(?: {amounts.FORM})?(?= left|$)"
)


def about_stock(message: Words) -> Prepared:
    """Multiplies out "2 boxes of 28", and takes out "warn me a week ahead" or "warn me at 10 left".

    A warning that stood alone leaves "runs out", which is a phrase of its own.
    """
    if message.is_question:
        return None
    message, frame = _without_boxes(message)
    if re.search(r"\d", message.text):
        message, _ = _take(message, r"(?:prescription|script)(?: of| for)?")
    words, low = _take(message, WARNING_AT)
    if low:
        named = (low[group] or "" for group in ("first", "second", "third", "fourth"))
        words = words if words.text else normalise(" ".join(["runs out", *named]))
        return words, replace(frame, warn_left=low["number"], unit=low["unit"] or "")
    if days := re.fullmatch(DAYS_LEFT, message.text):
        return normalise(f"runs out{days['what'] or ''}"), Frame(length=days["lead"])
    words, warning = _take(message, WARNING)
    if warning and not read_duration(warning["lead"]):
        return None
    if warning and warning["runs_out"] and not re.search(r"\d|\bout of\b", words.text):
        words = words.replaced(0, 0, "runs out")
    return words, replace(frame, length=warning["lead"] if warning else "")


def _without_boxes(words: Words) -> tuple[Words, Frame]:
    """Puts the contents in place of any boxes. The frame's `name` is the word for a box of unknown size."""
    if not (found := _find(words, BOXES)):
        box = _find(words, rf"{SOME_BOXES} (?P<box>{BOX})(?: of)?")
        return (words.replaced(*box.span(), "1"), Frame(name=box["box"])) if box else (words, Frame())
    total, end = _contents(found), found.end()
    while more := re.compile(rf"(?:,|,? {PLUS}) {BOXES}(?!\w)").match(words.text, end):
        if more["what"] not in (None, found["what"]):
            break
        total, end = total + _contents(more), more.end()
    words, loose = _take(words.replaced(found.start(), end, "\0"), LOOSE)
    total += (quantities.number_of(loose["n"] or loose["more"]) or 0) if loose else 0
    contents = f"{quantities.plain(total)}{found['unit'] or ''} {found['what'] or ''}".strip()
    place = words.text.index("\0")
    return words.replaced(place, place + 1, contents), Frame(is_boxed=bool(re.search(BOX, found[0])))


def _contents(boxes: re.Match[str]) -> float:
    number = quantities.number_of(boxes["boxes"])
    return (1 if number is None else number) * int(boxes["each"])


def _find(words: Words, clause: str) -> re.Match[str] | None:
    return re.search(rf"(?<![\w@.])(?:{clause})(?!\w)", words.text)


def _take(words: Words, clause: str) -> tuple[Words, re.Match[str] | None]:
    found = _find(words, clause)
    return words.replaced(*found.span()) if found else words, found


PERSON = r"(?P<person>[^\s,]+(?: [^\s,]+){0,2}?)"
LEFT = r"(?:left|remaining|in stock)"
RUN_OUT = r"(?:going to )?(?:runs?|running) out(?: of)?"
HAS = rf"(?:(?P<is_own>i|we)(?: have)?(?: got)? |there (?:is|are) |got |(?:{PERSON} )??ha(?:s|ve)(?: got)? )?"
QUANTITY = (
    rf"(?:(?:with|another|only|just|about) )?(?!{mentions.LENGTH}(?: {LEFT})?$)"
    rf"(?P<amount>{amounts.NUMBER}|no|zero)(?![.,]\d| ?(?:mg|mcg|g)\b)(?: more| new)?"
    r"(?: ?(?P<unit>mls?|units?|iu))?(?: ?x)?"
)
FORM = rf"(?P<which__2> {amounts.FORM})?"
COUNT_LAST = rf"{SOME}[,:]? {QUANTITY}{FORM}"
WE_HAVE = r"(?:(?:i|we)(?: have)? )?(?:just |accidentally |forgot to (?:say|tell you),? (?:that )?(?:i )?)?"
IS = r"(?: (?:was|were|is|are))?"
REFILLED = r"(?P<is_for_the_bot>refilled|restocked)"
GETTING = r"refill|got|bought|picked up|collected|received|was given|(?:the |my )?\w+ (?:gave|sent) me"
GOT = rf"(?:{PERSON} )??{WE_HAVE}(?:{REFILLED}|{GETTING})"
LOSING = (
    r"(?!.* (?:(?:up|remind|took|taken|left)\b|to \d))"
    r"(?:(?:threw|thrown|chucked|tossed|gave(?= .*\baway\b)|"
    r"had to (?:throw|bin|discard))(?: away| out)?|"
    r"binned|discarded|disposed of|lost|dropped|spill?(?:ed|t)|wasted|flushed|returned)"
)
LOST = rf"(?:{PERSON} )??{WE_HAVE}(?:{LOSING})"
HOW_MANY_LOST = rf"(?:{QUANTITY}|(?P<amount__2>an?))(?! dose)(?: (?:expired|out of date|old|damaged|broken))?"
WHY_LOST = r"(?: away| out)?(?:(?:,| -| (?:because|as|that|which|down|in|into|(?:on|to|at) the|by)\b).*)?"
STOCK = Section(
    {
        rf"(?:an?|one|each) dose(?: of {SOME})? (?:is|uses|takes) "
        rf"(?P<amount>{amounts.NUMBER})(?: ?{amounts.UNIT})?": "set_dose_use",
        rf"\+?{QUANTITY}{FORM}": "answer_refill",
        rf"stop (?:counting|tracking(?: the stock of)?){ANY}": "drop_stock",
        rf"(?:(?:i|we) )?{RUN_OUT}{ANY}": "warn_of_stock",
        rf"{SOME} {RUN_OUT}": "warn_of_stock",
        rf"(?:i(?: am| have)? )?(?:ran |run )?out of{ANY}": "count_stock none",
        rf"{HAS}{QUANTITY}(?: {SOME})? {LEFT}(?P<which__2> for .+)?": "count_stock",
        rf"{HAS}{COUNT_LAST},? {LEFT}": "count_stock last",
        rf"(?:(?P<is_own>i|we) have(?: got)?|{PERSON} has(?: got)?) {QUANTITY}{ANY}": "count_stock if_named",
        rf"{GOT} {QUANTITY}{ANY}": "refill",
        rf"{GOT} (?:some )?(?:more|new) {WHICH}": "refill",
        rf"{GOT} {COUNT_LAST}": "refill last",
        rf"{SOME}{IS} {REFILLED}(?:,? {QUANTITY}{FORM})?": "refill",
        rf"{WE_HAVE}{REFILLED}{ANY}": "refill",
        rf"{LOST} (?:all|the rest)(?: of)?(?: {SOME})??{WHY_LOST}": "count_stock none",
        rf"{LOST} {HOW_MANY_LOST}(?: {SOME})??{WHY_LOST}": "discard",
        rf"{LOST} {SOME}[,:]? {QUANTITY}(?P<which__2> {amounts.FORM})": "discard last",
        rf"{HOW_MANY_LOST}(?: {SOME})??(?: (?:was|were|got|are|have|has))? "
        r"(?:lost|thrown (?:away|out)|binned|expired|out of date|damaged|ruined|(?:gone|went) missing|"
        rf"fell(?= ))(?: (?:out|off))?{WHY_LOST}": "discard",
        rf"(?:take|knock|subtract|remove) {QUANTITY} (?:off|from)(?: {SOME})?? (?:count|stock)": "discard",
        rf"{LOST} (?:some (?:of )?)?{SOME}{WHY_LOST}": "discard",
        rf"{QUANTITY}{ANY}": "count_or_refill",
        COUNT_LAST: "count_or_refill",
    },
    about_stock,
    Fallback.REFUSE,
)
# The handlers of these two read what is left with `STOCK`.
CHANGE = rf"(?=.*\b(?:refilled|restocked|{GETTING}|{LOSING})\b)"
ON_A_DAY = Section(
    {
        rf"{CHANGE}(?P<text>.+?),? {PAST}(?:, (?P<text__2>.+))?": "stock_on_a_day",
        rf"{CHANGE}{PAST},? (?P<text>.+)": "stock_on_a_day",
    },
    fallback=Fallback.REFUSE,
)
WITH_A_COUNT = Section(
    {
        r"(?P<text>.+?)[,.;:!–-]* \(?(?:and )?"
        r"(?P<name>(?:(?:i|we) (?:have|got)|s?he has|there are) .+?)\)?": "set_with_stock",
        rf"(?P<text>.+?)(?:[,.;–-]+ | \()(?P<name>\d[^,]* {LEFT}\b.*?)\)?": "set_with_stock",
        # Nobody's dose is twenty tablets.
        r"(?P<text>.+?)[,.;] (?P<name>(?:[2-9]\d|\d{3}) (?:tablets|capsules|pills))": "set_with_stock bare",
        rf"(?P<name>(?:i|we) have(?: got)? (?:\S+ {BOX} of )?\d+ (?!{BOX}|x )(?:{amounts.FORM} of )?"
        r"(?P<text>[^,]+?)(?: left)?)[,.;] "
        r"(?P<text__2>(?:remind me )?(?:take|to take|every|daily) .+)": "set_with_stock",
    },
    fallback=Fallback.REFUSE,
)

LIMIT = (
    r"(?P<name>(?:(?:daily|dose|max(?:imum)?|minimum|time|\d+ ?-?h(?:ours?)?) )*?(?:limits?|max(?:imum)?|gap)"
    r"(?: between doses)?)"
)
REMOVE = r"(?:remove|delete|drop|clear|cancel|lift|forget|turn off|take (?:off|away)|get rid of|no(?: more)?)"
THE = r"(?:(?:all )?(?:the|my) |all |both |its )?"
NO_LIMIT = Section(
    {
        rf"{REMOVE} (?!(?:max|gap)$){THE}{LIMIT}(?: (?:on|for|from|of|off) {WHICH})?": "drop_limit",
        rf"{REMOVE} {SOME}(?:'s)? {LIMIT}": "drop_limit",
        rf"take {THE}{LIMIT} off{ANY}": "drop_limit",
        rf"{SOME}[,:]? (?:has no|no longer has an?|doesn't have an?|no) {LIMIT}(?: now)?": "drop_limit",
        rf"stop limiting{ANY}": "drop_limit",
    },
    fallback=Fallback.REFUSE,
)
