"""Reads a direction for a medicine, or a time that goes by a meal, and asks about what it leaves open."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from reminderd.when import drug_words
from reminderd.when.errors import TimeError
from reminderd.when.grammar import label_words as said
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.marks import MARK, Kind, Label, Moment, Need, compiled
from reminderd.when.grammar.parts import ASKING_FORMS, DAY_SLOTS, Form, Unsettled
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.plain_words import in_plain_words, moments_in, unknown_in
from reminderd.when.grammar.results import OWN_TIMES, Context, Question, Reason, Request
from reminderd.when.grammar.spelling import as_typed, fold, spell_out

Reading = Request | Question | None
Reader = Callable[[str, Context], Reading]
HOURS_OFFERED = (0, -1, 1)  # From the usual times of meals.
RINGS = (Need.NO, Need.PERHAPS)


def read_with(read: Reader, text: str, context: Context) -> Reading:
    """Has a reader of plain requests read any message. Gives None for what is only taken as needed."""
    if (label := read_label(text)).is_nameless and (label.of(Kind.QUANTITY) or label.is_label):
        return Question(Reason.NO_NAME, "")
    if label.need not in RINGS:
        return None
    if not (label.is_dose or label.pieces):
        return _plainly(read, text, context)
    unknown = unknown_times([text], context)
    reading = _ask_own_times(read, label, context, unknown) if unknown else _read_label(read, label, context)
    is_settled = isinstance(reading, Request) or (reading and reading.reason is Reason.EVERY_DAY)
    if not (reading and is_settled and label.is_doubtful):
        return reading
    ways = [*requests_in(reading), *requests_in(_plainly(read, text, context))]
    return Question(Reason.AMBIGUOUS, reading.task, tuple(dict.fromkeys(ways)))


def unknown_times(lines: Iterable[str], context: Context) -> tuple[str, ...]:
    """Names the meals and the like that some requests wait for, in the order of the day."""
    labels = [label for label in map(read_label, lines) if label.need in RINGS]
    return tuple(name for name in OWN_TIMES if any(name in unknown_in(label, context) for label in labels))


def moment_named(words: str) -> Moment | None:
    """Reads words such as "supper" or "after lunch"."""
    labels = (read_label(f"{link}{words}", True) for link in ("", "at ", "on "))
    found = next((moments_in(label) for label in labels if label.has(f"^{Kind.TIME}$")), [])
    return found[0] if len(found) == 1 and found[0].name in OWN_TIMES else None


def requests_in(reading: Reading) -> tuple[Request, ...]:
    return (reading,) if isinstance(reading, Request) else reading.choices if reading else ()


def _plainly(read: Reader, text: str, context: Context) -> Reading:
    reading = read(spell_out(text, context), context)
    return reading and as_typed(reading, text, context)


def _read_label(read: Reader, label: Label, context: Context) -> Reading:
    def reading_of(*, is_daily: bool, end: int = 0) -> Reading:
        plain = in_plain_words(label, context, end) + ", every day" * is_daily
        reading = _plainly(read, plain, context)
        return reading and _with_label(reading, label, plain)

    slots, asks = _said_in(in_plain_words(label, context))
    may_repeat = label.is_dose and "repeats" not in slots and not label.has(said.STAGES)
    has_no_day = may_repeat and not slots & (DAY_SLOTS | {"delay"})
    has_time = bool(slots & {"clocks", "day_parts"})
    is_course = "span" in slots and has_time
    has_several = has_time and (len(moments_in(label)) > 1 or len(label.of(Kind.QUANTITY)) > 1)
    says_every = any(compiled("every|each").match(piece.typed) for piece in label.of(Kind.TIME).values())
    is_daily = (may_repeat and says_every) or (has_no_day and (label.is_daily or is_course or has_several))
    if not (reading := reading_of(is_daily=is_daily)):
        return None
    if any(rate.numbers[1:] for rate in label.rates):  # "Two or three times a day"
        ways = requests_in(reading)[:1] + requests_in(reading_of(is_daily=is_daily, end=-1))[:1]
        return Question(Reason.AMBIGUOUS, reading.task, ways)
    is_once = isinstance(reading, Request) and not reading.schedules[0].rule
    if is_once and has_no_day and not asks and _is_likely_daily(label):
        ways = requests_in(reading_of(is_daily=True))[:1] + requests_in(reading)
        return Question(Reason.EVERY_DAY, reading.task, ways)
    return reading


def _is_likely_daily(label: Label) -> bool:
    """Whether a dose has an amount, or else a medicine's name and only a part of the day."""
    typed = label.as_typed(label.text).casefold()
    is_named = re.search(drug_words.NAMED, typed) and not label.has(said.CLOCK)
    return bool(is_named or label.is_label or label.of(Kind.QUANTITY) or drug_words.has_amount(typed))


def _said_in(plain: str) -> tuple[set[str], bool]:
    """Gives the slots that a request's phrases fill, and whether it has words such as "remind me"."""
    with suppress(Unsettled):
        found = [phrase for phrase in find_phrases(fold(plain)[0]) if phrase.form is not Form.LENGTH]
        slots = {slot for phrase in found for slot in phrase.parts.filled()}
        return slots, any(phrase.form in ASKING_FORMS for phrase in found)
    return set(), False


def _with_label(reading: Request | Question, label: Label, plain: str) -> Request | Question:
    """Puts back the words that ring with the dose, and asks about any that may change the direction."""

    def text_of(task: str) -> str:
        if not label.is_dose and compiled(rf"\W*{Kind.TIME}\W*").fullmatch(task):
            return ""
        return label.task_in(
            " ".join([task, *(mark for mark in re.findall(MARK, plain) if mark not in task)])
        )

    def settled(request: Request) -> Request:
        gap, most = (label.gap, label.most) if label.need is Need.NO else (None, None)
        return replace(request, task=text_of(request.task), is_label=label.is_label, gap=gap, most=most)

    task, requests = text_of(reading.task), tuple(map(settled, requests_in(reading)))
    is_checked = requests and (label.is_label or (label.is_dose and requests[0].schedules[0].rule))
    left_over = is_checked and compiled(said.UNACCOUNTED if label.is_label else said.A_LENGTH).search(
        reading.task
    )
    if left_over:
        words = label.task_in(re.split(r"[,;.]", reading.task[left_over.start() :])[0])[:60]
        cause = TimeError("I cannot place “{words}”.", words=words)
        return Question(Reason.UNCLEAR, task, () if label.has(said.STAGES) else requests, cause)
    return requests[0] if isinstance(reading, Request) else replace(reading, task=task, choices=requests)


def _ask_own_times(read: Reader, label: Label, context: Context, unknown: tuple[str, ...]) -> Reading:
    """Asks when some meals are, and offers the usual times. Any other question comes first."""
    task, choices = "", list[Request]()
    for hours in HOURS_OFFERED:
        times = {name: OWN_TIMES[name].replace(hour=OWN_TIMES[name].hour + hours) for name in unknown}
        reading = _read_label(read, label, replace(context, times=replace(context.times, **times)))
        reason = reading.reason if isinstance(reading, Question) else None
        if reading is None or reason not in (None, Reason.EVERY_DAY, Reason.PAST):
            return reading
        task, offered = reading.task, () if reason is Reason.PAST else requests_in(reading)[:1]
        choices += [replace(request, own_times=tuple(times.items())) for request in offered]
    return Question(Reason.OWN_TIMES, task, tuple(choices), unknown=unknown)
