"""Says a marked label in the words that the grammar reads. What is to ring with the dose stays a mark."""

import re
from datetime import date, datetime, time

from reminderd.when.grammar import label_words as said
from reminderd.when.grammar.labels import MAIN_MEALS, read_label
from reminderd.when.grammar.marks import MARK, Kind, Label, Moment, Need, Piece, compiled
from reminderd.when.grammar.results import OWN_TIMES, Context
from reminderd.when.grammar.spelling import spell_out

NOON = time(12)


def in_plain_words(label: Label, context: Context, end: int = 0) -> str:
    """Gives the request. Of a rate that is a range, `end` picks one end."""
    counts, text = label.of(Kind.QUANTITY), label.text
    plain = dict.fromkeys(label.of(Kind.LIMIT), "") | _rates(label, end) | _times_of_day(label, context)
    plain |= {mark: piece.plain for mark, piece in label.of(Kind.LENGTH).items()}
    differ = len({piece.plain.rstrip("s") for piece in counts.values()}) > 1
    is_second = len(counts) == 1 and label.has(said.SECOND_AMOUNT)
    if differ or is_second or (label.has(said.STAGES) and (len(counts) > 1 or label.has(said.OTHER_AMOUNTS))):
        plain |= {mark: piece.plain for mark, piece in counts.items()}
    else:  # The same quantity need be given only once: "one in the morning, one at night".
        plain |= {mark: "and" * bool(label.has(f"{Kind.TIME},? {mark}")) for mark in list(counts)[1:]}
        text = compiled(rf"\b{said.WEEKDAYS}\b").sub(r"every \g<days>", text) if label.is_label else text
    text = re.sub(rf"({MARK})(?=\w)", r"\1 ", text)
    text = text.translate(str.maketrans({mark: f" {words}" for mark, words in plain.items()}))
    return re.sub(r"[^\S\n]+(?=[^\S\n]|[,;.](?!\d)|$)", "", text).strip()


def in_plain_time(text: str, context: Context) -> str:
    """Gives text that is only a time, such as "tds" or "after lunch"."""
    label = read_label(text, bool(compiled(said.ONLY_LABELS_HAVE).search(text)))
    if label.pieces and label.need is Need.NO and not unknown_in(label, context):
        text = re.sub(f"{Kind.TIME}", "", in_plain_words(label, context))
        text += ", every day" * (label.is_daily and not label.rates)
    return spell_out(text, context)


def moments_in(label: Label) -> list[Moment]:
    return [moment for piece in _times(label).values() for moment in piece.moments]


def unknown_in(label: Label, context: Context) -> set[str]:
    """Names the meals and the like that a label goes by, and whose times the user has yet to give."""
    return {moment.name for moment in moments_in(label) if getattr(context.times, moment.name, NOON) is None}


def _rates(label: Label, end: int) -> dict[str, str]:
    """Gives the words for each rate. "Four times a day" adds nothing to "every 6 hours"."""
    rates = {mark: piece.rate for mark, piece in label.of(Kind.RATE).items() if piece.rate}
    hourly = [rate.gap for rate in rates.values() if rate.period == "hour" and not label.has(said.STAGES)]
    return {
        mark: "" if hourly and rate.a_day and (rate.a_day == 1 or rate.gap in hourly) else rate.words(end)
        for mark, rate in rates.items()
    }


def _times_of_day(label: Label, context: Context) -> dict[str, str]:
    """Gives the words for each time of day. Those for a meal also stay, unless they are only "at lunch"."""
    times, found = _times(label), label.of(Kind.TIME)
    by_clock = any(moment.name in ("noon", *OWN_TIMES) for moment in moments_in(label))

    def words(moment: Moment) -> str:
        if not by_clock:
            return "at night" if moment.name == "night" else f"in the {moment.name}"
        at = datetime.combine(date(2000, 1, 2), getattr(context.times, moment.name, NOON)) + moment.offset
        return f"at {at:%I:%M}{'pm' if at.hour >= 12 else 'am'}"

    plain = dict.fromkeys(found, "")
    plain |= {mark: " and ".join(map(words, each.moments)) + each.plain for mark, each in times.items()}
    meals = [mark for mark, piece in found.items() if _is_a_meal(piece)]
    staying = [mark for mark in meals if mark not in times or not found[mark].typed.lower().startswith("at ")]
    return plain | {first: " ".join([*staying, plain[first]]) for first in list(found)[:1]}


def _times(label: Label) -> dict[str, Piece]:
    """Gives the times of day that count. Meals that do not fit the rest are only instructions."""
    times = label.of(Kind.TIME)
    meals = {mark for mark, piece in times.items() if _is_a_meal(piece)}
    for pair in compiled(rf"({Kind.TIME}),? \(?(?=({Kind.TIME})(?!,? and {Kind.TIME}))").findall(label.text):
        part, meal = sorted(pair, key=meals.__contains__)
        if (
            meal in meals and part not in meals
        ):  # "Each morning before breakfast", "each morning before meals"
            are_as_many = len(label.pieces[meal].moments) == len(label.pieces[part].moments)
            times.pop(part if are_as_many else meal, None)
    if label.has(said.STAGES) or not label.rates:
        return times
    names = tuple(moment.name for piece in times.values() for moment in piece.moments)
    wanted = max(rate.a_day or 1 for rate in label.rates)
    if wanted == 2 and names == MAIN_MEALS and len(times) == 1:
        return {mark: piece._replace(moments=piece.moments[::2]) for mark, piece in times.items()}
    # "Every day with meals" leaves the number to the meals, but "once daily" and "1 every day" do not.
    is_open = not label.has(rf"{Kind.QUANTITY},? {Kind.RATE}") and all(
        piece.typed.lower() in ("every day", "each day") for piece in label.of(Kind.RATE).values()
    )
    is_hourly = any(rate.period in ("hour", "minute") and rate.gap.days < 1 for rate in label.rates)
    if is_hourly or not (wanted == len(names) or is_open or (wanted == 1 and names != MAIN_MEALS)):
        return {mark: piece for mark, piece in times.items() if mark not in meals}
    return times


def _is_a_meal(piece: Piece) -> bool:
    return piece.moments[0].name in OWN_TIMES
