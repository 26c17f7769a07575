"""Reading English without Claude. A message gets its one reading, or a question; never a guess."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta

from reminderd.when.grammar import settings_clocks, words
from reminderd.when.grammar.daily_times import times_wanted, with_times
from reminderd.when.grammar.moments import on_date, times_of_day
from reminderd.when.grammar.outlines import split_plan
from reminderd.when.grammar.parts import (
    DAY,
    PERIOD,
    REPEAT,
    TIME_OF_DAY,
    WIDE_PERIOD,
    BadPlan,
    Form,
    Parts,
    Unsettled,
    merge,
)
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.resolve import resolve
from reminderd.when.grammar.results import Context, Question, Reason, Request, Span
from reminderd.when.grammar.span_phrases import find_span
from reminderd.when.grammar.spans import resolve_span
from reminderd.when.grammar.spelling import fold
from reminderd.when.grammar.splitting import HOW_TOLD, SplitText, split_message
from reminderd.when.grammar.stray_words import refuse_stray_words
from reminderd.when.instants import wall_time
from reminderd.when.zones import known_zone

MAX_CHOICES = 4
MAX_BARE_TIME = 200  # Characters.
IN_PLACE = re.compile(r"(?: in)? (?!wake|easter|christmas)((\w{2,20})(?: \w{1,20})?)")
ONE_UNIT = re.compile(rf"(?:for )?(?:the )?(?=\w{{3}})({words.UNIT})(?<!s)")
BETWEEN_CLOCKS = re.compile(r"(?<=\d[ap]m) (?=\d\d?(?:[:.]\d\d)?[ap]m\b)", re.IGNORECASE)  # "8am 2pm 8pm"
PADDING = re.compile(r"(?:[\s,.!?]|(?:and|for|please|pls|ok(?:ay)?|then|instead|thanks)\b)*")


def read_request(text: str, context: Context) -> Request | Question | None:
    """Reads a message that asks for a reminder. None if it asks for none and holds no time."""
    try:
        rest, planned = split_plan(text)
        message = split_message(rest, repeats=bool(planned.outline))
    except BadPlan as fault:
        return Question(Reason.BAD_PLAN, _task_in(fault.task), detail=fault.detail)
    except Unsettled:
        return Question(Reason.UNCLEAR, text.strip())
    if not (message.taken or message.doubtful or planned.outline):
        return None
    if message.is_other_talk:
        return Question(Reason.UNCLEAR, text.strip())
    task = message.task()
    try:
        refuse_stray_words(rest, merge(planned, _repeats(message)))
        parts, *further = _alternatives(message)
        if further and planned.outline:
            raise Unsettled
        has_one_day = planned.outline and _names_one_day(parts)
        parts = _with_plan(parts, planned)
    except Unsettled as doubt:
        return Question(doubt.reason, task, detail=doubt.detail)
    if has_one_day:  # "Tomorrow, 40mg for 3 days, then…" may be its start, or a reminder about it.
        return Question(Reason.AMBIGUOUS, task, _choices(task, [parts], context))
    unsure = Reason.UNCLEAR if message.times or planned.outline else Reason.NO_TIME
    if _has_unread_words(message, parts):
        return Question(unsure, task)
    if doubts := message.open_doubts(parts):
        choices = _choices(task, [parts], context)
        with suppress(Unsettled):
            bolder = replace(message, taken=sorted(message.taken + doubts))
            choices += _choices(
                bolder.task(), [_with_plan(merge(*(p.parts for p in bolder.taken)), planned)], context
            )
        return Question(unsure, task, choices)
    if others := _other_readings(message, parts, context):
        choices = _choices(task, [*others, parts], context)
        if len(choices) > 1:
            return Question(Reason.AMBIGUOUS, task, choices)
    return _settle(task, parts, context, *further)


def read_time(text: str, context: Context, *, keep: datetime | None = None) -> Request | Question | None:
    """Reads text that is a time or a repeat and nothing else. `keep` supplies the day or time left out."""
    try:
        if (parts := _bare_plan(text)) is None:
            return None
    except Unsettled as doubt:
        return Question(doubt.reason, "", detail=doubt.detail)
    if keep is None:
        return _settle("", parts, context)
    kept = wall_time(keep, context.zone)
    context = replace(context, times=replace(context.times, day=kept.time()))
    if parts.filled() & (DAY | {"delay", "start"}) or keep <= context.now:
        return _settle("", parts, context)
    if parts.repeats:
        by_calendar = parts.every and not parts.every.seconds
        return _settle("", replace(parts, start=on_date(Parts(), kept)) if by_calendar else parts, context)
    readings = [on_date(parts, kept)]
    if parts.clocks and not parts.day_parts and not 7 <= kept.hour < 17:  # "8" for a dinner at 19:00.
        readings.append(replace(readings[0], day_parts=("morning" if kept.hour < 7 else "evening",)))
    choices = _choices("", readings, context)
    if len(choices) > 1:
        return Question(Reason.AMBIGUOUS, "", choices)
    return choices[0] if choices else _settle("", parts, context)


def read_duration(text: str) -> timedelta | None:
    """Reads "20 min", "in an hour" or "the day". A month counts as 30 days."""
    if unit := ONE_UNIT.fullmatch(_folded(text)):
        text = f"1 {unit[1]}"
    with suppress(Unsettled):
        if (parts := _bare_time(text)) and parts.delay and parts.filled() == {"delay"}:
            return parts.delay.approximately() or None
    return None


def read_span(text: str, context: Context) -> Span | None:
    """Reads text that is a stretch of time and nothing else. Raises TimeError if it names no one stretch."""
    parts = find_span(_folded(text))
    return resolve_span(parts, context) if parts else None


def read_clock(text: str, part: str = "") -> time | None:
    """Reads one clock time for a setting. `part`, a field of DayTimes, says which 7 a bare "7" is."""
    return settings_clocks.one_clock(_folded(text), part)


def read_clock_range(text: str) -> tuple[time, time] | None:
    """Reads quiet hours, such as "22:00-07:00" or "10 to 7"."""
    return settings_clocks.clock_range(_folded(text))


def read_clocks(text: str, context: Context) -> tuple[time, ...] | None:
    """Reads two or more times of day and nothing else. They are returned from the earliest on."""
    with suppress(Unsettled):
        if (parts := _bare_time(text)) and parts.filled() <= {"clocks", "day_parts"}:
            clocks = {(datetime.min + offset).time() for offset in times_of_day(parts, context)}
            return tuple(sorted(clocks)) if len(clocks) > 1 else None
    return None


def complete(original: str, answer: str, context: Context) -> Request | Question | None:
    """Joins a bare time to the message that was asked about. None if the answer is anything else."""
    planned, fault = Parts(), None
    try:
        original, planned = split_plan(original)
        message = split_message(original, repeats=bool(planned.outline))
    except BadPlan as bad:
        message, fault = _split_or_whole(bad.task), bad
    except Unsettled:
        message = SplitText(*fold(original))
    try:
        if (new := _bare_plan(answer)) is None:
            return None
        if fault and not new.outline:
            raise fault
        parts = _answered(message, Parts() if new.outline else planned, new)
        refuse_stray_words(original, parts)
    except Unsettled as doubt:
        return Question(doubt.reason, message.task(), detail=doubt.detail)
    stands_alone = new.delay or (new.filled() & TIME_OF_DAY and new.filled() & (DAY | {"repeats"}))
    if not stands_alone and _has_unread_words(message, parts):
        return Question(Reason.UNCLEAR, message.task(), _choices(message.task(), [parts], context))
    return _settle(message.task(), parts, context)


def _answered(message: SplitText, planned: Parts, answer: Parts) -> Parts:
    """The parts of a message, with what an answer adds or overrules."""
    said = [phrase.parts for phrase in message.taken if phrase.parts.days_ahead != -1]
    if planned.outline and answer.filled() <= TIME_OF_DAY:
        with suppress(Unsettled):
            if times_wanted(asked := merge(planned, *said)):  # They may be a later stage's times.
                return with_times(asked, answer)
    return _with_plan(merge(*(old.without(_replaced_by(answer, old)) for old in said), answer), planned)


def _names_one_day(parts: Parts) -> bool:
    return bool(not parts.repeats and parts.filled() & DAY and len(parts.weekdays or ()) < 2)


def _with_plan(parts: Parts, planned: Parts) -> Parts:
    """Joins a plan to the rest of its message. A single day that is named there is when it starts."""
    if planned.outline and _names_one_day(parts):
        parts = merge(parts.without(DAY), Parts(start=parts.only(DAY)))
    return merge(parts, planned)


def _has_unread_words(message: SplitText, parts: Parts) -> bool:
    # "After meals" says nothing against times that the user is about to choose.
    return message.has_unread_words(replace(parts, day_parts=()) if times_wanted(parts) else parts)


def _repeats(message: SplitText) -> Parts:
    return Parts(repeats=any(phrase.parts.repeats for phrase in message.times) or None)


def _split_or_whole(text: str) -> SplitText:
    try:
        return split_message(text, repeats=True)
    except Unsettled:
        return SplitText(*fold(text))


def _task_in(text: str) -> str:
    return _split_or_whole(text).task()


def _bare_plan(text: str) -> Parts | None:
    """The parts of text that is a time or a plan, and holds no task."""
    try:
        rest, planned = split_plan(text)
    except BadPlan as fault:
        if _task_in(fault.task):
            return None
        raise
    if not planned.outline:
        return _bare_time(rest)
    parts = _bare_time(rest, is_plan=True)
    return _with_plan(parts, planned) if parts else None


def _replaced_by(answer: Parts, old: Parts) -> set[str]:
    """The slots of the first message that an answer overrules. It adds to the others."""
    slots = answer.filled() | ({"times_each"} if answer.every and answer.every.seconds else set())
    if answer.delay and answer.delay.seconds:
        return DAY | TIME_OF_DAY | REPEAT | slots | {"zone"}
    if answer.clocks and (answer.clocks[0].exact or slots & DAY):
        slots |= TIME_OF_DAY
    elif answer.clocks or answer.window or (answer.day_parts and old.clocks and old.clocks[0].exact):
        slots |= {"clocks", "window"}
    narrows = not slots & (PERIOD | {"delay"}) and old.filled() <= WIDE_PERIOD
    if slots & (DAY | {"delay", "repeats"}) and not narrows:  # "Tuesday" narrows "next week".
        slots |= DAY | {"delay"}
    return slots


def _folded(text: str) -> str:
    """A short text as the phrases read it, without its closing punctuation. Empty if it is too long."""
    return fold(" ".join(text.split()).rstrip(".,!?"))[0] if len(text) <= MAX_BARE_TIME else ""


def _bare_time(text: str, *, is_plan: bool = False) -> Parts | None:
    if len(text) > MAX_BARE_TIME:
        return None
    text = BETWEEN_CLOCKS.sub(", ", " ".join(text.split()))
    for folded, _ in (fold(text), fold(f"at {text}")):
        phrases = find_phrases(folded)
        edges = [0, *(edge for phrase in phrases for edge in phrase[:2]), len(folded)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        if not all(PADDING.fullmatch(folded, *gap) for gap in gaps):
            continue
        parts = merge(*(phrase.parts for phrase in phrases))
        if parts.filled() == {"span"} and not is_plan:
            return Parts(delay=parts.span)
        is_time = is_plan or parts.filled() & (DAY | TIME_OF_DAY | {"delay", "repeats"})
        if is_time and not any(phrase.form is Form.LEAD_IN for phrase in phrases):
            return parts
    return None


def _alternatives(message: SplitText) -> list[Parts]:
    """One set of parts, or one for each side of "Monday at 5 and Friday at 6"."""
    if sum(phrase.form is Form.LEAD_IN and not phrase.parts.nag for phrase in message.taken) > 1:
        raise Unsettled
    groups = [merge(*(phrase.parts for phrase in message.taken if phrase.form in HOW_TOLD))]
    for phrase, gap in zip(message.times, ["", *message.between()], strict=False):
        if gap in ("and", "&") and phrase.form is not Form.LIMIT:
            groups.append(Parts(repeats=groups[0].repeats if phrase.parts.weekdays else None))
        elif re.match(r"(?:and|then|but)\b", gap) and phrase.form is not Form.LIMIT:
            raise Unsettled  # Two tasks, each with part of a time.
        groups[-1] = merge(groups[-1], phrase.parts)
    for group in groups if len(groups) > 1 else ():
        whole = group.filled() & TIME_OF_DAY and group.filled() & (DAY | {"repeats"})
        if not whole or group.filled() & (REPEAT - {"repeats"} | {"zone"}) - {"every"}:
            raise Unsettled
    return groups


def _other_readings(message: SplitText, parts: Parts, context: Context) -> list[Parts]:
    """Readings that the task makes likely: "dinner tomorrow at 7", "at 8pm, pack for the trip tomorrow"."""
    times, task = message.times, fold(message.task())[0] + " alarm" * ("alarm for" in message.folded)
    for phrase in times if parts.clocks and not parts.zone else ():  # "5pm in Sydney"
        place = IN_PLACE.match(message.folded, phrase.end)
        zone = place and (known_zone(place[1]) or known_zone(place[2]))
        if zone and wall_time(context.now, zone) != wall_time(context.now, context.zone):
            return [replace(parts, zone=zone)]
    about = any(re.search(r"\b(?:about|that|for|if|whether)\b", gap) for gap in message.between())
    if about and times[0].parts.filled() <= TIME_OF_DAY and not parts.repeats and parts.filled() & DAY:
        return [parts.without(DAY)]
    if (
        times_wanted(parts)
        or parts.day_parts
        or (parts.delay and not parts.clocks)
        or any(c.exact for c in parts.clocks or ())
    ):
        return []
    hints = words.SUGGESTS if parts.clocks else {name: name for name in words.SUGGESTS}
    names = [name for name, hint in hints.items() if re.search(rf"\b(?:{hint})\b", task)]
    return [replace(parts, day_parts=(name,)) for name in names]


def _settle(task: str, parts: Parts, context: Context, *further: Parts) -> Request | Question:
    try:
        return _request(task, parts, context, *further)
    except Unsettled as doubt:
        choices = () if further else _choices(task, doubt.instead, context)
        if doubt.reason is Reason.WHICH_TIMES and doubt.instead and not (choices or further):
            return _settle(task, doubt.instead[0], context)  # No times would do, so ask about what is wrong.
        return Question(doubt.reason, task, choices, doubt.detail)


def _request(task: str, parts: Parts, context: Context, *further: Parts) -> Request:
    nag_every = parts.nag_every.approximately() if parts.nag_every else None
    if nag_every is not None and nag_every < timedelta(minutes=1):
        raise Unsettled(Reason.BAD_REPEAT)
    return Request(
        task,
        tuple(schedule for each in (parts, *further) for schedule in resolve(each, context)),
        nag=bool(parts.nag),
        nag_every=nag_every,
        warnings=tuple(filter(None, (each.approximately() for each in parts.warnings or ()))),
        private=bool(parts.private),
        mention=parts.mention,
    )


def _choices(task: str, readings: Iterable[Parts], context: Context) -> tuple[Request, ...]:
    """The readings that can be set. One that is itself ambiguous gives way to its own readings."""
    found: list[Request] = []
    for parts in readings:
        try:
            found.append(_request(task, parts, context))
        except Unsettled as doubt:
            found += _choices(task, doubt.instead, context) if doubt.reason is Reason.AMBIGUOUS else ()
    return tuple(dict.fromkeys(found))[:MAX_CHOICES]
