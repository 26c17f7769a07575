"""Reads a direction for a medicine, or a time that goes by a meal, by saying it in the grammar's words."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time

from reminderd.when import drug_words
from reminderd.when.errors import TimeError
from reminderd.when.grammar import label_words as said
from reminderd.when.grammar.labels import MAIN_MEALS, read_label
from reminderd.when.grammar.marks import MARK, Kind, Label, Moment, Need, Piece, compiled
from reminderd.when.grammar.parts import ASKING_FORMS, DAY_SLOTS, Form, Unsettled
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.results import OWN_TIMES, Context, Question, Reason, Request
from reminderd.when.grammar.spelling import as_typed, fold, spell_out

Reading = Request | Question | None
Reader = Callable[[str, Context], Reading]
NOON = time(12)
SHIFTS_OFFERED = (0, -1, 1)  # Hours from the usual times of meals.


def read_with(read: Reader, text: str, context: Context) -> Reading:
    """Has a reader of plain requests read any message. Gives None for what is only taken as needed."""
    label = read_label(text)
    if label.need in (Need.YES, Need.ONLY_A_LIMIT):
        return None
    if not (label.is_dose or label.pieces):
        return _plainly(read, text, context)
    if unknown := unknown_times([text], context):
        reading = _ask_own_times(read, label, context, unknown)
    else:
        reading = _read_label(read, label, context)
    if not (label.is_doubtful and reading):
        return reading
    ways = [*requests_in(reading), *requests_in(_plainly(read, text, context))]
    if isinstance(reading, Question) and reading.reason is not Reason.EVERY_DAY:
        return reading
    return Question(Reason.AMBIGUOUS, reading.task, tuple(dict.fromkeys(ways)))


def unknown_times(lines: Iterable[str], context: Context) -> tuple[str, ...]:
    """Names the meals and the like that some requests go by, and whose times the user has yet to give."""
    labels = (label for label in map(read_label, lines) if label.need in (Need.NO, Need.PERHAPS))
    named = {moment.name for label in labels for moment in _all(_times(label))}
    return tuple(name for name in OWN_TIMES if name in named and getattr(context.times, name) is None)


def moment_named(words: str) -> Moment | None:
    """Reads words such as "supper" or "after lunch"."""
    labels = (read_label(f"{link}{words}", True) for link in ("", "at ", "on "))
    found = next(
        (_all(label.of(Kind.TIME)) for label in labels if compiled(f"{Kind.TIME}").fullmatch(label.text)), []
    )
    return found[0] if len(found) == 1 and found[0].name in OWN_TIMES else None


def requests_in(reading: Reading) -> tuple[Request, ...]:
    return (reading,) if isinstance(reading, Request) else reading.choices if reading else ()


def in_plain_words(label: Label, context: Context, end: int = 0) -> str:
    """Gives the message with the grammar's words for its rates, times and lengths. Other marks stay."""
    times, counts = _times(label), label.of(Kind.QUANTITY)
    has_stages = bool(label.has(said.STAGES))
    varies = has_stages or len({piece.plain.rstrip("s") for piece in counts.values()}) > 1
    plain = dict.fromkeys(label.of(Kind.LIMIT), "") | _rates(label, end)
    plain |= {mark: piece.plain for mark, piece in label.of(Kind.LENGTH).items()}
    by_clock = any(moment.name in ("noon", *OWN_TIMES) for moment in _all(times))
    plain |= {mark: _time(piece, context, by_clock=by_clock) for mark, piece in times.items()}
    # The same quantity need be given only once: "one in the morning and one at night".
    plain |= {mark: piece.plain if varies else "" for mark, piece in list(counts.items())[not varies :]}
    text = label.text
    if len(counts) > int(has_stages):  # Then a weight is each tablet's strength, and no stage.
        text = _with_strength_kept(label, text)
    if label.is_label and not varies:
        text = compiled(rf"\b{said.WEEKDAYS}\b").sub(r"every \g<days>", text)
    text = text.translate(str.maketrans({mark: f" {words} " for mark, words in plain.items()}))
    return re.sub(r"[^\S\n]+(?=[^\S\n]|[,;.](?!\d)|$)", "", text).strip()


def in_plain_time(text: str, context: Context) -> str:
    """Gives text that is only a time, such as "tds" or "after lunch", in the grammar's words."""
    label = read_label(text, bool(compiled(said.ONLY_LABELS_HAVE).search(text)))
    if not label.pieces or label.need is not Need.NO or _lacks_times(label, context):
        return spell_out(text, context)
    return spell_out(
        in_plain_words(label, context) + ", every day" * (label.is_daily and not label.rates), context
    )


def _lacks_times(label: Label, context: Context) -> bool:
    return any(getattr(context.times, moment.name, NOON) is None for moment in _all(_times(label)))


def _with_strength_kept(label: Label, text: str) -> str:
    first = compiled(f"{Kind.QUANTITY}|{Kind.RATE}|{Kind.TIME}|{Kind.LENGTH}").search(text)
    start = first.start() if first and compiled(str(Kind.QUANTITY)).match(first[0]) else 0
    head = compiled(rf"\b{said.AMOUNT}\b").sub(lambda found: _kept(label, found[0]), text[:start])
    return head + text[start:]


def _kept(label: Label, typed: str) -> str:
    known = (mark for mark, piece in label.pieces.items() if piece == Piece(typed))
    return next(known, None) or label.mark(Kind.KEPT, Piece(typed))


def _all(times: dict[str, Piece]) -> list[Moment]:
    return [moment for piece in times.values() for moment in piece.moments]


def _rates(label: Label, end: int) -> dict[str, str]:
    """Gives the words for each rate. "Four times a day" adds nothing to "every 6 hours"."""
    rates = {mark: piece.rate for mark, piece in label.of(Kind.RATE).items() if piece.rate}
    hourly = [rate.gap for rate in rates.values() if rate.period == "hour" and not label.has(said.STAGES)]
    return {
        mark: "" if hourly and rate.a_day and (rate.a_day == 1 or rate.gap in hourly) else rate.words(end)
        for mark, rate in rates.items()
    }


def _times(label: Label) -> dict[str, Piece]:
    """Gives the times of day that count. Meals that do not fit the rate are only instructions."""
    times = label.of(Kind.TIME)
    meals = {mark for mark, piece in times.items() if piece.moments[0].name in OWN_TIMES}
    for one, other in compiled(rf"({Kind.TIME}),? \(?(?=({Kind.TIME}))").findall(label.text):
        if (one in meals) != (other in meals) and not label.has(f"{one}, {other},? and"):
            times.pop(other if one in meals else one, None)  # "Each morning before breakfast"
    if label.has(said.STAGES):
        return times
    said_once = label.has(rf"{Kind.QUANTITY},? {Kind.RATE}") or any(
        not piece.typed.lower().startswith(("every", "each")) for piece in label.of(Kind.RATE).values()
    )
    wanted = max((rate.a_day or 1 for rate in label.rates), default=0)
    is_hourly = any(rate.period in ("hour", "minute") and rate.gap.days < 1 for rate in label.rates)
    if wanted == 2 and [moment.name for moment in _all(times)] == list(MAIN_MEALS) and len(times) == 1:
        return {mark: piece._replace(moments=piece.moments[::2]) for mark, piece in times.items()}
    if is_hourly or (wanted != len(_all(times)) and (wanted > 1 or (wanted and said_once))):
        return {mark: piece for mark, piece in times.items() if mark not in meals}
    return times


def _time(piece: Piece, context: Context, *, by_clock: bool) -> str:
    def words(moment: Moment) -> str:
        if not by_clock:
            return "at night" if moment.name == "night" else f"in the {moment.name}"
        at = datetime.combine(date(2000, 1, 2), getattr(context.times, moment.name, NOON)) + moment.offset
        return f"at {at:%I:%M}{'pm' if at.hour >= 12 else 'am'}"

    return f"{' and '.join(map(words, piece.moments))} {piece.plain}".strip()


def _read_label(read: Reader, label: Label, context: Context) -> Reading:
    plain = in_plain_words(label, context)
    ends = [plain, in_plain_words(label, context, -1)] if any(r.numbers[1:] for r in label.rates) else [plain]
    slots, asks = _said_in(plain)
    has_day = bool(slots & (DAY_SLOTS | {"delay"}))
    lacks_repeat = label.is_dose and "repeats" not in slots and not label.has(said.STAGES)
    is_course = "span" in slots and slots & {"clocks", "day_parts"}
    is_daily = label.is_daily or is_course or len(_all(_times(label))) > 1
    if lacks_repeat and is_daily and (not has_day or (label.has(f"{Kind.TIME}") and _says_every(label))):
        ends = [f"{words}, every day" for words in ends]
    readings = [_with_label(_plainly(read, words, context), label, words) for words in ends]
    first = readings[0]
    if first and readings[1:]:  # "Two or three times a day"
        ways = [requests_in(reading)[:1] for reading in readings]
        return Question(Reason.AMBIGUOUS, first.task, tuple(request for way in ways for request in way))
    is_once = isinstance(first, Request) and not first.schedules[0].rule
    if isinstance(first, Request) and is_once and lacks_repeat and not (has_day or asks):
        lower = label.as_typed(label.text).casefold()
        has_amount = label.of(Kind.QUANTITY) or compiled(said.AMOUNT).search(lower)
        if has_amount or (not label.has(said.CLOCK) and re.search(drug_words.NAMED, lower)):
            daily = _with_label(_plainly(read, f"{plain}, every day", context), label, plain)
            return Question(Reason.EVERY_DAY, first.task, (*requests_in(daily)[:1], first))
    return first


def _says_every(label: Label) -> bool:
    return any(piece.typed.lower().startswith(("every", "each")) for piece in label.of(Kind.TIME).values())


def _said_in(plain: str) -> tuple[set[str], bool]:
    """Gives the slots that a request's phrases fill, and whether it has words such as "remind me"."""
    with suppress(Unsettled):
        found = [phrase for phrase in find_phrases(fold(plain)[0]) if phrase.form is not Form.LENGTH]
        slots = {slot for phrase in found for slot in phrase.parts.filled()}
        return slots, any(phrase.form in ASKING_FORMS for phrase in found)
    return set(), False


def _plainly(read: Reader, text: str, context: Context) -> Reading:
    reading = read(spell_out(text, context), context)
    return reading and as_typed(reading, text, context)


def _with_label(reading: Reading, label: Label, plain: str) -> Reading:
    """Puts back the words that ring with the dose, and asks about any that may change the direction."""
    if reading is None:
        return None
    times = label.of(Kind.TIME)
    meals = [
        mark for mark, piece in times.items() if piece.moments[0].name in OWN_TIMES and mark not in plain
    ]
    staying = [
        mark for mark in meals if mark not in _times(label) or not times[mark].typed.lower().startswith("at ")
    ]

    def text_of(task: str) -> str:
        dropped = [mark for mark in re.findall(MARK, plain) if mark not in task and mark not in times]
        return label.task_in(" ".join([task, *dropped, *(staying if task else ())]))

    def settled(request: Request) -> Request:
        has_limits = label.need is Need.NO
        return replace(
            request,
            task=text_of(request.task),
            is_label=label.is_label,
            gap=label.gap if has_limits else None,
            most=label.most if has_limits else None,
        )

    left_over = compiled(said.UNACCOUNTED).search(reading.task) if label.is_label else None
    done = _each_request(reading, settled)
    assert done
    if left_over and (isinstance(done, Request) or done.reason is Reason.WHICH_TIMES):
        words = label.task_in(re.split(r"[,;.]", reading.task[left_over.start() :])[0])[:60]
        cause = TimeError("I cannot place “{words}”.", words=words)
        return Question(Reason.UNCLEAR, text_of(reading.task), requests_in(done), cause)
    return replace(done, task=text_of(reading.task))


def _each_request(reading: Reading, change: Callable[[Request], Request]) -> Reading:
    if isinstance(reading, Question):
        return replace(reading, choices=tuple(map(change, reading.choices)))
    return reading and change(reading)


def _ask_own_times(read: Reader, label: Label, context: Context, unknown: Iterable[str]) -> Reading:
    """Asks when some meals are, and offers the usual times. Any other question comes first."""
    choices: list[Request] = []
    for hours in SHIFTS_OFFERED:
        times = {name: OWN_TIMES[name].replace(hour=OWN_TIMES[name].hour + hours) for name in unknown}
        reading = _read_label(read, label, replace(context, times=replace(context.times, **times)))
        if isinstance(reading, Question) and reading.reason is Reason.PAST:
            continue
        if reading is None or (isinstance(reading, Question) and reading.reason is not Reason.EVERY_DAY):
            return reading
        choices += [replace(request, own_times=tuple(times.items())) for request in requests_in(reading)[:1]]
    return Question(Reason.OWN_TIMES, reading.task if reading else "", tuple(choices), unknown=tuple(unknown))
