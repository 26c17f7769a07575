"""Reads the times in a spreadsheet's cells, which programs write as well as people."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from reminderd.when.errors import TimeError
from reminderd.when.grammar.bare_times import bare_plan
from reminderd.when.grammar.parser import read_time
from reminderd.when.grammar.parts import DAY_SLOTS, Unsettled
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.grammar.spelling import spell_out
from reminderd.when.instants import SECOND, localize, midnight, parse_moment
from reminderd.when.schedule import Schedule

DateOrder = Literal["dmy", "mdy"]

LONGEST_CELL = 500
LONG_AGO = datetime(1901, 1, 1, tzinfo=UTC)
NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/:-])")
YEARLESS_DATE = re.compile(r"(?<![\d/.:-])(\d\d?)/(\d\d?)(?![\d/:-])")
PACKED_DATE = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?= |$)")
CLOCK = re.compile(r"(?<![\d:+-])(\d\d?):\d\d(?::\d\d)?(?![\d:]| ?[ap]\.?m)", re.IGNORECASE)
NO_REPEAT = re.compile(r"(?i)|-|no|none|never|once|one.off|false|does not repeat")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
LENGTH = r"(?:minute|hour|day|week|month|year)s?\b"
MONTH_DAY = r"\d\d?(?:st|nd|rd|th)?"
START = re.compile(r"(?i)\b(?:start(?:ing|s)?(?: from)?|beginning|from) (.+?)(?=$| (?:for|until|ending|to) )")


def _month_days(found: re.Match[str]) -> str:
    days = [int(day) for day in re.findall(r"\d+", found[1])]
    endings = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
    return "every month on the " + " and ".join(f"{day}{endings.get(day, 'th')}" for day in days)


# What Todoist and spreadsheets write, in the grammar's words.
REWRITES: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^ev\b": "every",
    rf"^after (?=\d+ {LENGTH}$)": "every! ",
    r"^every! ?other ": "every! 2 ",
    rf"^every! ?(?={LENGTH})": "every! 1 ",
    rf"^every! ?(\d+ {LENGTH})": r"every \1 after done",
    r"^every! ?": "every ",  # The next Monday after Done is the next Monday.
    rf"^every ({MONTH_DAY}(?:, ?{MONTH_DAY})*)(?=$| (?:at|@|starting|from|until|ending|for)\b)": _month_days,
    r"^every (\w+) workday, ?(\w+) workday": r"every month on the \1 and \2 workday",
    rf"^every (\d(?:st|nd|rd|th)|last) (\w+) ((?:{'|'.join(MONTHS)})\w*)": r"every year on the \1 \2 of \3",
    r"^every last day\b": "every month on the last day",
    r"\b(\d\d?)-([a-z]{3})-(\d\d)\b(?!:)": r"\1 \2 20\3",
    r"(:\d\d|[ap]m) ?[/;|] ?(?=\d\d?(?::\d\d| ?[ap]m))": r"\1 and ",
    r"(:\d\d:\d\d)\.\d+": r"\1",
}


@dataclass(frozen=True)
class Habits:
    """How one sheet writes its times."""

    order: DateOrder | None = None
    is_24_hour: bool = False

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Habits":
        """Goes by the cells that can be read in only one way, if they all agree."""
        text = "\n".join(cells)
        pairs = [(int(found[1]), int(found[3])) for found in NUMERIC_DATE.finditer(text)]
        pairs += [(int(found[1]), int(found[2])) for found in YEARLESS_DATE.finditer(text)]
        orders: set[DateOrder] = {
            "dmy" if one > 12 else "mdy" for one, two in pairs if (one > 12) != (two > 12)
        }
        is_24_hour = any(hour[0] == "0" or int(hour) > 12 for hour in CLOCK.findall(text))
        return cls(orders.pop() if len(orders) == 1 else None, is_24_hour)


def two_way_date(cell: str) -> str | None:
    """Finds a date such as 04/05/2031, which is another day if its month comes first."""
    for found in (*NUMERIC_DATE.finditer(cell), *YEARLESS_DATE.finditer(cell)):
        one, two = map(int, re.findall(r"\d+", found[0])[:2])
        if one != two and 0 < min(one, two) <= max(one, two) <= 12:
            return found[0]
    return None


def read_cells(when: str, repeat: str, context: Context, habits: Habits) -> Request | Question | None:
    """Reads a row's time and its repeat, which is in words or an RRULE. Either may be empty."""
    if len(when) > LONGEST_CELL:
        return None
    when = _in_words(when, habits)
    if rule := re.fullmatch(r"(?i)(?:RRULE:)?((?:.*;)?FREQ=.*)", repeat):
        start = _read_start(when, context)
        if not isinstance(start, Request):
            return start
        first, *others = start.schedules
        if others or first.rule:
            return None
        series = Schedule.checked(first.start, first.zone, rule[1], zone_named=first.zone_named)
        return replace(start, schedules=(series,))
    if NO_REPEAT.fullmatch(repeat):
        began = START.search(when)
        return _read_moment(when, context) or read_time(when, _as_of(began[1], context) if began else context)
    if len(repeat) > LONGEST_CELL:
        return None
    repeat = _in_words(repeat, habits)
    if fixed := _read_moment(when, context):
        when = f"{fixed.first.astimezone(context.zone):%F %R}"
    context = _as_of(began[1] if (began := START.search(repeat)) else when, context)
    readings = [read_time(f"{repeat} {link}{when}", context) for link in ("starting ", "")]
    whole = [found for found in readings if isinstance(found, Request) and found.schedules[0].rule]
    return whole[0] if whole else next((found for found in readings if isinstance(found, Question)), None)


def gives_a_day(when: str, repeat: str, context: Context, habits: Habits) -> bool:
    """Whether a row says on which day it falls or starts, and not only at what time or how often."""
    when, repeats = _in_words(when, habits), not NO_REPEAT.fullmatch(repeat)
    starts = (found[1] for cell in (when, _in_words(repeat, habits)) for found in START.finditer(cell))
    if _read_moment(when, context) or any(_names_a_day(start, context, DAY_SLOTS) for start in starts):
        return True
    # Beside "every 2 weeks", "Friday" does not say which.
    return _names_a_day(when, context, DAY_SLOTS - {"weekdays"} if repeats else DAY_SLOTS)


def as_direction(
    medicine: str, cells: Iterable[str], date: str, end: str, context: Context, habits: Habits
) -> tuple[str, Context, bool]:
    """Joins a medicine's cells into one message. Also gives its context, and whether it has a first day."""
    date = re.sub(r"[ T]00:00(:00)?$", "", _in_words(date, habits))
    is_start = bool(_read_moment(date, context)) or _names_a_day(date, context, DAY_SLOTS - {"weekdays"})
    said = [_in_words(cell, habits) for cell in (*cells, "" if is_start else date) if cell]
    said = [re.sub(r"^(?=\d\d?(?::\d\d| ?[ap]m\b))", "at ", words, flags=re.IGNORECASE) for words in said]
    if is_start:
        said.append(f"starting {date}")
    if end and not any("until" in words for words in said):
        said.append(f"until {_in_words(end, habits)}")
    words = " ".join([medicine, *said])
    began = next(
        (found[1] for found in START.finditer(words) if _names_a_day(found[1], context, DAY_SLOTS)), ""
    )
    return words, _as_of(date if is_start else began, context), is_start or bool(began)


def _names_a_day(words: str, context: Context, slots: set[str]) -> bool:
    with suppress(Unsettled):
        parts = bare_plan(spell_out(words, context))
        return bool(parts and not parts.repeats and parts.filled() & (slots | {"delay"}))
    return False


def _as_of(start: str, context: Context) -> Context:
    """Goes back to the eve of a first day that has passed. A course under way must not begin again."""
    found = _read_start(start, context) if re.search(r"\d{4}", start) else None
    if not isinstance(found, Request) or found.first >= context.now:
        return context
    return replace(context, now=localize(midnight(found.first, context.zone), context.zone) - SECOND)


def _read_start(when: str, context: Context) -> Request | Question | None:
    """A series may have begun long ago."""
    reading = _read_moment(when, context) or read_time(when, context)
    if isinstance(reading, Question) and reading.reason is Reason.PAST and re.search(r"\d{4}", when):
        return read_time(when, replace(context, now=LONG_AGO))
    return reading


def _read_moment(when: str, context: Context) -> Request | None:
    with suppress(TimeError):
        if re.match(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d", when):
            return Request("", (Schedule(parse_moment(when), context.zone),))
    return None


def _in_words(cell: str, habits: Habits) -> str:
    cell = PACKED_DATE.sub(r"\1-\2-\3", " ".join(cell.split()))
    for pattern, words in REWRITES.items():
        cell = re.sub(pattern, words, cell, flags=re.IGNORECASE)
    if habits.is_24_hour and not re.search(r"[^\W\d]", cell):  # "Friday 3:30" was written by a person.
        cell = CLOCK.sub(lambda found: "0" * (len(found[1]) == 1) + found[0], cell)
        cell += " am" * bool(re.fullmatch(r"1[01]:\d\d", cell))
    if habits.order:
        cell = NUMERIC_DATE.sub(lambda found: _dated(found[0], habits), cell)
        cell = YEARLESS_DATE.sub(lambda found: _dated(found[0], habits), cell)
    return cell


def _dated(numbers: str, habits: Habits) -> str:
    """Names the month, if only the order of the numbers could tell it from the day."""
    if not two_way_date(numbers):
        return numbers
    one, two, *year = re.findall(r"\d+", numbers)
    day, month = (one, two) if habits.order == "dmy" else (two, one)
    return " ".join([day, MONTHS[int(month) - 1], *(f"20{digits}"[-4:] for digits in year)])
