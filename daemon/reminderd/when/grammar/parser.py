"""Reads English times without Claude. A message with no one reading gets a question."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta

from pyparsing import Opt

from reminderd.when.errors import TimeError
from reminderd.when.grammar import leftovers, phrases, words
from reminderd.when.grammar.bare_times import bare_plan, bare_time, fold_short, names_one_day, with_plan
from reminderd.when.grammar.combinators import maybe, whole, word
from reminderd.when.grammar.daily_times import times_wanted
from reminderd.when.grammar.directions import read_with, unknown_times
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.moments import on_date, times_of_day
from reminderd.when.grammar.outlines import split_plan
from reminderd.when.grammar.parts import (
    ASKING_FORMS,
    DAY_SLOTS,
    LIMITS,
    TIME_OF_DAY,
    BadPlan,
    ClockTime,
    Duration,
    Form,
    Parts,
    Unsettled,
    merge,
)
from reminderd.when.grammar.plain_words import in_plain_time, in_plain_words
from reminderd.when.grammar.resolve import choices_from, request_or_question
from reminderd.when.grammar.results import Context, Question, Reason, Request, Span
from reminderd.when.grammar.spans import find_span, resolve_span
from reminderd.when.grammar.spelling import fold, spell_out
from reminderd.when.grammar.splitting import REMARK, SplitText, split_message, split_or_whole
from reminderd.when.grammar.stray_words import refuse_stray_words
from reminderd.when.instants import DAY, wall_time
from reminderd.when.zones import known_zone

IN_PLACE = re.compile(r"(?: in)? (?!wake|easter|christmas)((\w{2,20})(?: \w{1,20})?)")
ONE_UNIT = re.compile(rf"(?:for )?(?:the )?(?=\w{{3}})({words.UNIT})(?<!s)")

NIGHT_ENDS = 6  # At night, a bare hour below this is after midnight.

_CLOCK = (
    Opt(phrases.at) + (phrases.sure_clock | phrases.any_hour) + Opt(maybe("in the|at") + phrases.day_part)
)
_RANGE = (
    maybe("from|between")
    + (phrases.marked_clock | phrases.with_colon | phrases.continental | phrases.bare_clock)
    + (phrases.through | word("and"))
    + phrases.any_hour
)

LENGTH = re.compile(rf"(?:\d ?|\b)(?:{words.UNIT})\b")


def read_request(text: str, context: Context) -> Request | Question | None:
    """Reads a message that asks for a reminder. None if it asks for none and holds no time."""
    reading = read_with(read_plain, text, context)
    if not (dose := leftovers.other_dose_in(text)):
        return reading
    if isinstance(reading, Question) and reading.reason is Reason.REPORT:
        return reading
    if not LENGTH.search(dose.lower()):
        is_asked = leftovers.ASKS_FOR_A_DOSE.match(text) and not isinstance(reading, Request)
        return from_another_dose(text) if is_asked else reading
    # Beside a clock time those words are an instruction, and ring with the dose.
    rest = re.sub(rf",? ?{re.escape(dose)}", "", text)
    if not re.search(r"(?i)\d(?: ?[ap]\.?m\b|:\d\d)|\bat \d", rest):
        return from_another_dose(text)
    timed = read_with(read_plain, rest, context)
    return replace(timed, task=f"{timed.task}, {dose}") if isinstance(timed, Request) else reading


def from_another_dose(text: str) -> Question:
    cause = TimeError("One medicine cannot be timed from another's dose. Send it again with a time of day.")
    return Question(Reason.BAD_PLAN, text.strip(), detail=cause)


def read_plain(text: str, context: Context) -> Request | Question | None:
    """Reads a request that has no words of a label, and none for a meal."""
    try:
        rest, planned = split_plan(text)
        message = split_message(rest, repeats=bool(planned.outline))
    except BadPlan as fault:
        return Question(Reason.BAD_PLAN, split_or_whole(fault.task).task(), detail=fault.detail)
    except Unsettled as doubt:
        reason = doubt.reason if doubt.reason is Reason.TOO_MANY_TIMES else Reason.UNCLEAR
        return Question(reason, text.strip())
    if not (message.taken or message.doubtful or planned.outline):
        return None
    if message.is_report:
        as_request = read_plain(f"remind me: {text}", context)
        return Question(Reason.REPORT, text.strip(), (as_request,) if isinstance(as_request, Request) else ())
    if message.is_other_talk:
        return Question(Reason.UNCLEAR, text.strip())
    task = message.task()
    try:
        repeats = any(phrase.parts.repeats for phrase in message.times)
        refuse_stray_words(rest, replace(planned, repeats=True) if repeats else planned)
        parts, *further = _alternatives(message)
        if further and planned.outline:
            raise Unsettled
        has_one_day = planned.outline and names_one_day(parts)
        parts = with_plan(parts, planned)
    except Unsettled as doubt:
        return Question(doubt.reason, task, detail=doubt.detail)
    if has_one_day:  # "Tomorrow, 40mg for 3 days, then…" may be its start, or a reminder about it.
        return Question(Reason.AMBIGUOUS, task, choices_from(task, [parts], context))
    has_clock = bool(parts.clocks or parts.delay)
    if condition := leftovers.condition_in(fold(task)[0], has_clock=has_clock):
        cause = TimeError("I go only by the clock, so I cannot act on “{words}”.", words=condition)
        choices = choices_from(task, [parts], context) if has_clock else ()
        return Question(Reason.CONDITION, task, choices, cause)
    unsure = Reason.UNCLEAR if message.times or planned.outline else Reason.NO_TIME
    if (unread := message.unread_words(parts)) is not None:
        is_named = unread and unsure is Reason.UNCLEAR
        return Question(
            unsure, task, detail=TimeError("I cannot place “{words}”.", words=unread) if is_named else None
        )
    if doubts := message.open_doubts(parts):
        choices = choices_from(task, [parts], context)
        with suppress(Unsettled):
            with_doubts = replace(message, taken=sorted(message.taken + doubts))
            all_parts = with_plan(merge(*(phrase.parts for phrase in with_doubts.taken)), planned)
            choices += choices_from(with_doubts.task(), [all_parts], context)
        return Question(unsure, task, choices)
    if others := _other_readings(message, parts, context):
        choices = choices_from(task, [*others, parts], context)
        if len(choices) > 1:
            return Question(Reason.AMBIGUOUS, task, choices)
    return request_or_question(task, parts, context, *further)


def asking_starts_at(text: str) -> int | None:
    """Finds where words such as "remind me" or "set an alarm" begin, if the text has any."""
    with suppress(Unsettled):
        message = split_message(text)
        if asking := next((phrase for phrase in message.taken if phrase.form in ASKING_FORMS), None):
            return len("".join(message.typed[: asking.start]))
    return None


def is_other_talk(text: str) -> bool:
    """Whether a message is worded as a question or a remark, and not as a request."""
    with suppress(Unsettled):
        return (message := split_message(text)).is_other_talk or message.is_report
    return False


def looks_like_a_task(text: str) -> bool:
    """Whether a message with no time could be something to be reminded of, and is no mere remark."""
    return asking_starts_at(text) is not None or not (is_other_talk(text) or REMARK.search(fold(text)[0]))


def read_time(text: str, context: Context, *, keep: datetime | None = None) -> Request | Question | None:
    """Reads text that is a time or a repeat and nothing else. `keep` supplies the day or time left out."""
    try:
        if (parts := bare_plan(in_plain_time(text, context))) is None:
            return None
    except Unsettled as doubt:
        return Question(doubt.reason, "", detail=doubt.detail)
    if keep is None:
        return request_or_question("", parts, context)
    kept = wall_time(keep, context.zone)
    context = replace(context, times=replace(context.times, day=kept.time()))
    if parts.filled() & (DAY_SLOTS | {"delay", "start"}) or keep <= context.now:
        return request_or_question("", parts, context)
    if parts.repeats:
        if parts.every and not parts.every.seconds:
            parts = replace(parts, start=on_date(Parts(), kept))
        return request_or_question("", parts, context)
    readings = [on_date(parts, kept)]
    if parts.clocks and not parts.day_parts and not 7 <= kept.hour < 17:  # "8" for a dinner at 19:00.
        readings.append(replace(readings[0], day_parts=("morning" if kept.hour < 7 else "evening",)))
    choices = choices_from("", readings, context)
    if len(choices) > 1:
        return Question(Reason.AMBIGUOUS, "", choices)
    return choices[0] if choices else request_or_question("", parts, context)


def read_duration(text: str) -> timedelta | None:
    """Reads "20 min", "in an hour" or "the day". A month counts as 30 days."""
    if unit := ONE_UNIT.fullmatch(fold_short(text)):
        text = f"1 {unit[1]}"
    with suppress(Unsettled):
        if (parts := bare_time(text)) and parts.delay and parts.filled() == {"delay"}:
            return parts.delay.approximately() or None
    return None


def read_span(text: str, context: Context) -> Span | None:
    """Reads text that is a stretch of time and nothing else. Raises TimeError if it names no one stretch."""
    parts = find_span(fold_short(text))
    return resolve_span(parts, context) if parts else None


def read_clock(text: str, part: str = "") -> time | None:
    """Reads one clock time for a setting. `part`, a field of DayTimes, says which 7 a bare "7" is."""
    return one_clock(fold_short(text), part)


def read_clock_range(text: str) -> tuple[time, time] | None:
    """Reads quiet hours, such as "22:00-07:00" or "10 to 7"."""
    return clock_range(fold_short(text))


def read_clocks(text: str, context: Context) -> tuple[time, ...] | None:
    """Reads two or more times of day and nothing else. They are returned from the earliest on."""
    with suppress(Unsettled):
        if (parts := bare_time(text)) and parts.filled() <= {"clocks", "day_parts"}:
            clocks = {(datetime.min + offset % DAY).time() for offset in times_of_day(parts, context)}
            return tuple(sorted(clocks)) if len(clocks) > 1 else None
    return None


def _alternatives(message: SplitText) -> list[Parts]:
    """Merges the phrases into one set of parts, or one for each side of "Monday at 5 and Friday at 6"."""
    if sum(phrase.form is Form.LEAD_IN and not phrase.parts.nag for phrase in message.taken) > 1:
        raise Unsettled
    groups = [merge(*(phrase.parts for phrase in message.taken if not phrase.is_time))]
    for phrase, gap in zip(message.times, ["", *message.between()], strict=False):
        if gap in ("and", "&") and phrase.form is not Form.LIMIT:
            groups.append(Parts(repeats=groups[0].repeats if phrase.parts.weekdays else None))
        elif re.match(r"(?:and|then|but)\b", gap) and phrase.form is not Form.LIMIT:
            raise Unsettled  # Two tasks, each with part of a time.
        groups[-1] = merge(groups[-1], phrase.parts)
    for group in groups if len(groups) > 1 else ():
        # An end or a zone may be meant for one side or for both.
        if not group.is_whole or group.filled() & (LIMITS | {"times_each", "from_done", "zone"}):
            raise Unsettled
    return groups


def _other_readings(message: SplitText, parts: Parts, context: Context) -> list[Parts]:
    """Lists other readings that the task makes likely, such as 19:00 for "dinner tomorrow at 7"."""
    times, task = message.times, fold(message.task())[0]
    if "alarm" in message.asking_words:
        task += " alarm"
    said = " ".join(message.folded[phrase.start : phrase.end] for phrase in times)
    if "of the month" in said and not (parts.repeats or message.asks):  # "Rent, 1st of the month"
        return [replace(parts, every=Duration(months=1), repeats=True)]
    for phrase in times if parts.clocks and not parts.zone else ():  # "5pm in Sydney"
        place = IN_PLACE.match(message.folded, phrase.end)
        zone = place and (known_zone(place[1]) or known_zone(place[2]))
        if zone and wall_time(context.now, zone) != wall_time(context.now, context.zone):
            return [replace(parts, zone=zone)]
    # "At 5pm about the trip on Friday" may ring today.
    about = any(re.search(r"\b(?:about|that|for|if|whether)\b", gap) for gap in message.between())
    if about and times[0].parts.filled() <= TIME_OF_DAY and not parts.repeats and parts.filled() & DAY_SLOTS:
        return [parts.without(DAY_SLOTS)]
    is_exact = any(clock.exact for clock in parts.clocks) if parts.clocks else parts.delay
    if is_exact or parts.day_parts or times_wanted(parts):
        return []
    hints = words.SUGGESTS if parts.clocks else {name: name for name in words.SUGGESTS}
    names = [name for name, hint in hints.items() if re.search(rf"\b(?:{hint})\b", task)]
    return [replace(parts, day_parts=(name,)) for name in names]


def one_clock(folded: str, part: str) -> time | None:
    found = whole(_CLOCK, folded)
    return _in_part(found[0], found[1] if found[1:] else part) if found else None


def clock_range(folded: str) -> tuple[time, time] | None:
    if not (found := whole(_RANGE, folded)):
        return None
    first, last = found
    opens, closes = _in_part(first), _in_part(last)
    if folded.endswith(("pm", "p.m")) and not first.exact:  # "1 to 3pm"
        opens = _in_part(first, "afternoon" if first.hour % 12 <= last.hour % 12 else "")
    elif opens > closes and not first.exact:  # "10 to 7"
        opens = _in_part(first, "evening")
    elif first.exact and 12 <= first.hour < last.hour + 12 <= 12 + NIGHT_ENDS:  # "1pm to 3"
        closes = _in_part(last, "afternoon")
    return opens, closes


def _in_part(clock: ClockTime, part: str = "") -> time:
    """Puts a bare hour in the half of the day that a part of the day suggests."""
    hour = clock.hour
    part = {
        "lunch": "afternoon" if hour < 7 or hour == 12 else "",
        "dinner": "evening",
        "bedtime": "night",
    }.get(part, part)
    if not clock.exact and part in ("afternoon", "evening", "night"):
        hour %= 12
        after_midnight = hour < {"afternoon": 0, "evening": 1, "night": NIGHT_ENDS}[part]
        hour += 0 if after_midnight else 12
    return time(*divmod((hour * 60 + clock.minute) % (24 * 60), 60))


def is_guess(text: str, context: Context) -> bool:
    """Tells whether a request that was read has a default time, a bare hour, or time words in its task."""
    if unknown_times([text], context):
        return True
    rest, planned = split_plan(spell_out(in_plain_words(read_label(text), context), context))
    message = split_message(rest, repeats=bool(planned.outline))
    if message.kept or message.doubtful or LENGTH.search(message.task().casefold()):
        return True
    parts = [phrase.parts for phrase in message.times] + [planned]
    if clocks := [clock for part in parts for clock in part.clocks or ()]:
        return not (all(clock.exact for clock in clocks) or any(part.day_parts for part in parts))
    return not any(part.delay or (part.every and part.every.seconds) for part in parts)
