"""A medicine's stock: showing it, counts, refills, losses and warnings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from reminderd.actions.undo import CloseQuestion
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Choice, NoMatch, NoTask, Reply, decide, do, paragraphs
from reminderd.medicines import cabinet, names
from reminderd.medicines.stock import CountStock, Discard, DropStock, Refill, SetDoseUse, SetStockWarning
from reminderd.readers import which_reminder
from reminderd.readers.english import phrases
from reminderd.readers.english.care_phrases import NEW_FOR_A_PERSON
from reminderd.readers.english.frames import Frame, frames
from reminderd.readers.english.record_phrases import MEDICINES
from reminderd.readers.english.references import keywords, read_which
from reminderd.readers.english.stock_phrases import STOCK
from reminderd.readers.handlers import requests
from reminderd.readers.handlers.medicines import by_text, find_stocked, one_per_medicine
from reminderd.readers.handlers.registry import first_reply, handle, handles
from reminderd.store import versions
from reminderd.store.shapes import FirstCount
from reminderd.store.tables import Reminder
from reminderd.views import medicines as words
from reminderd.views import wording
from reminderd.when import amounts, quantities
from reminderd.when.dosage import Dosage
from reminderd.when.grammar.parser import read_duration, read_request
from reminderd.when.grammar.past import read_past
from reminderd.when.grammar.results import Question, Request
from reminderd.when.instants import DAY

USUAL_PACKS = (28, 30, 56, 60, 90)


@handles("set")
def set_with_stock(actor: Actor, frame: Frame) -> Reply | None:
    """Sets a new medicine that comes with its count, as in "… every day at 8am, I have 24"."""
    said = f"{frame.name} left" if frame.how == "bare" else frame.name
    count = next((each for each in frames(said, actor.context, [STOCK]) if each.amount), None)
    if not count or count.verb != "count_stock":
        return None
    called, text = count.which.words, frame.text
    others = keywords(re.sub(rf"(?i)\b{amounts.FORM}\b|{amounts.NUMBER} ?{amounts.MEASURE}", "", called))
    if others - keywords(text):
        return None
    if not (reply := first_reply(actor, text, [phrases.AS_NEEDED])):
        if reply := _order_with_count(actor, text, count):
            return reply
        if requests.has_no_time(reading := requests.read(actor, text)) or requests.is_report(reading):
            is_name = names.only_names(text)
            return handle(actor, replace(count, which=read_which(text), how="if_named")) if is_name else None
        if not (names.medicine_in(f"{text} {called}") or _is_daily_name(reading)):
            return None
        theirs = (replace(one, when=text) for one in frames(text, actor.context, [NEW_FOR_A_PERSON]))
        reply = next(filter(None, (handle(actor, one) for one in theirs)), None)
        reply = reply or requests.set_or_ask(actor, text)
    _check_one_number(count)
    (number, unit), ahead = _quantity(count), read_duration(count.length)
    first = FirstCount(
        stock=number,
        stock_unit=unit or ("" if re.search(rf"(?i)\b{amounts.FORM}\b", called) else None),
        warn_days=ahead.days if ahead else None,
        warn_left=quantities.number_of(count.warn_left),
    )
    return requests.with_stock(reply, first)


@handles("change")
def set_dose_use(actor: Actor, frame: Frame) -> Reply | None:
    found = _counted(actor, find_stocked(actor, frame.which))
    number = quantities.number_of(frame.amount) or 0
    choices = by_text(found, lambda key: SetDoseUse(key, number))
    return decide(actor, choices) if choices else None


@handles("show")
def show_stock(actor: Actor, frame: Frame) -> Reply:
    if frame.which.words:
        return stock_page(actor, which_reminder.find_dosed(actor, frame.which, which_reminder.not_cancelled))
    return stock_page(actor, which_reminder.not_cancelled(actor, doses.is_medicine))


@handles("show")
def ask_stock(actor: Actor, frame: Frame) -> Reply | None:
    """Says how many are left. With no count, "how many antibiotics are left?" may be about a course."""
    found = find_stocked(actor, frame.which)
    is_counted = _counted(actor, found)
    is_course = any(reminder.rule and versions.plan_of(reminder).total for reminder in found)
    return stock_page(actor, found) if is_counted or (found and not is_course) else None


@handles("change")
def count_stock(actor: Actor, frame: Frame) -> Reply | None:
    if _ends_in_a_name(actor, frame):
        return None
    if not (found := find_stocked(actor, frame.which, or_any=frame.is_boxed)):
        if frame.how in ("none", "if_named") or read_request(frame.which.words, actor.context):
            return None
        raise NoTask(
            "I count a stock for a medicine that has a repeat, or is taken as needed. Set that first."
        )
    _check_one_number(frame)
    number, unit = _quantity(frame)
    choices = _choices(frame, found, lambda key: CountStock(key, number, unit, called=frame.which.words))
    first, *others = (reminder.id for reminder in one_per_medicine(found))
    if others and frame.amount and len({reminder.dependant for reminder in found}) == 1:
        together = [CountStock(first, number, unit, also_for=tuple(others)), *_warning(frame, first)]
        choices.append(Choice(actor.translator.say("One stock for all of these"), together))
    return decide(actor, choices)


@handles("change")
def refill(actor: Actor, frame: Frame) -> Reply | None:
    """Adds to a stock, and asks how many if that was not said."""
    is_sure = bool(frame.amount) and frame.is_for_the_bot
    if _ends_in_a_name(actor, frame) or not (found := find_stocked(actor, frame.which, or_any=is_sure)):
        return None
    day = _day_of(actor, frame)
    if frame.amount and not frame.name:
        _check_one_number(frame)
        return _apply(actor, frame, found, lambda key: Refill(key, *_quantity(frame), frame.which.words, day))
    if not (apart := one_per_medicine(found))[1:]:
        return ask_refill(actor, found[0], day=day)
    if day:
        raise NoTask(
            "Say which and how many, like: refilled 28 {name} yesterday", name=cabinet.name_of(found[0])
        )
    return questions.ask_which(actor, apart, "/refill")


@handles("change")
def count_or_refill(actor: Actor, frame: Frame) -> Reply | None:
    """Asks about "3 packs of 14 and 5 loose", which has no verb."""
    found = one_per_medicine(find_stocked(actor, frame.which)) if frame.is_boxed else []
    if not found or read_request(actor.this_turn.text, actor.context):
        return None
    (number, unit), say, name = _quantity(frame), actor.translator.say, cabinet.name_of(found[0])
    total = quantities.plain(number)
    if found[1:]:
        raise NoTask("Say which you mean, like: {n} {name} left", n=total, name=name)
    choices = [
        Choice(say("All that I have"), [CountStock(found[0].id, number, unit)]),
        Choice(say("A refill"), [Refill(found[0].id, number, unit)]),
    ]
    return decide(actor, choices, say("That is {n} {name}. Is it all that you have?", n=total, name=name))


@handles("change")
def discard(actor: Actor, frame: Frame) -> Reply | None:
    found = [one for one in find_stocked(actor, frame.which) if doses.is_medicine(one)]
    if _ends_in_a_name(actor, frame) or not found:
        return None
    found = _counted(actor, found) or found[:1]
    if frame.name or not frame.amount:
        raise NoTask("Say how many, like: threw away 5 {name}", name=cabinet.name_of(found[0]))
    _check_one_number(frame)
    (number, unit), day = _quantity(frame), _day_of(actor, frame)
    number = 1 if frame.amount.casefold() in ("a", "an") else number
    return _apply(actor, frame, found, lambda key: Discard(key, number, unit, frame.which.words, day))


@handles("change")
def stock_on_a_day(actor: Actor, frame: Frame) -> Reply | None:
    """Reads a refill or a loss that is told with its day."""
    told = (
        each
        for each in frames(frame.text, actor.context, [STOCK])
        if each.verb in ("refill", "discard") or each.how == "none"
    )
    return next(filter(None, (handle(actor, replace(each, day=frame.day)) for each in told)), None)


@handles("change")
def answer_refill(actor: Actor, frame: Frame) -> Reply | None:
    """Takes a number in answer to "How many did you get?"."""
    if not ((number := quantities.number_of(frame.amount)) and (offered := questions.just_offered(actor))):
        return None
    asked, choices = offered
    match [Intent.from_json(stored) for stored in choices[0]["intents"]]:
        case [Refill() as offered_refill, *_]:
            _check_one_number(frame)
            return do(CloseQuestion(asked.id), replace(offered_refill, quantity=number))
    return None


@handles("change")
def warn_of_stock(actor: Actor, frame: Frame) -> Reply | None:
    if not (frame.length or frame.warn_left):
        return None
    if not (found := find_stocked(actor, frame.which, or_any=bool(frame.warn_left))):
        return None
    _check_one_number(frame)
    return _apply(actor, frame, _counted(actor, found) or found)


@handles("change")
def drop_stock(actor: Actor, frame: Frame) -> Reply | None:
    strength = Dosage.read(frame.which.words).strength or ""
    found = find_stocked(actor, frame.which, or_any=False)
    return _apply(actor, frame, found, lambda key: DropStock(key, strength)) if found else None


def stock_page(actor: Actor, found: Sequence[Reminder]) -> Reply:
    counted = dict.fromkeys(
        stock for one in one_per_medicine(found) for stock in cabinet.stocks_seen(actor, one)
    )
    if not counted:
        name = cabinet.name_of(found[0]) if found else "ramipril"
        raise NoTask("I have no count of that. Give me one, like: 30 {name} left", name=name)
    text = "\n\n".join("\n".join(words.stock_lines(actor, stock)) for stock in counted)
    text = paragraphs(text, *wording.partial(actor))
    return Reply(text, about=found[0].id if len(one_per_medicine(found)) == 1 else None)


def ask_refill(
    actor: Actor, reminder: Reminder, stock_id: int | None = None, day: date | None = None
) -> Reply:
    """Asks how many were got. The size of a pack is never guessed, though the last one is offered first."""
    stocks = [stock for stock in cabinet.stocks_seen(actor, reminder) if stock_id in (None, stock.id)]
    ledger, unit = (
        (stocks[0].ledger, stocks[0].unit or stocks[0].strength) if len(stocks) == 1 else ([], None)
    )
    earlier = [entry["quantity"] for entry in ledger[1:] if "is_correction" not in entry]
    choices = [
        Choice(f"+{quantities.plain(size)}", [Refill(reminder.id, size, unit or "", day=day)], by_word=False)
        for size in dict.fromkeys([*earlier[-1:], *USUAL_PACKS])
    ]
    question = actor.translator.say(
        "How many {name} did you get? Pick a number, or type one.", name=cabinet.name_of(reminder)
    )
    return Reply(question, choices=choices, asks=True, about=reminder.id)


def _ends_in_a_name(actor: Actor, frame: Frame) -> bool:
    """Returns whether the number is part of a medicine's name, as the 3 of "omega 3" is."""
    said = keywords(f"{frame.which.words} {frame.amount}")
    among = which_reminder.on_record(actor, which_reminder.like(said)) if frame.how == "last" else []
    return any(said <= keywords(cabinet.name_of(reminder)) for reminder in among)


def _quantity(frame: Frame) -> tuple[float, str]:
    """Returns the number, and "ml" or "units" or else a tablet's strength."""
    unit = frame.unit or Dosage.read(frame.which.words).strength or ""
    return quantities.number_of(frame.amount) or 0.0, unit


def _order_with_count(actor: Actor, text: str, count: Frame) -> Reply | None:
    """Does both parts of "took the ramipril, I have 24 left". None if the first names no medicine."""
    try:
        order = first_reply(actor, text, [*MEDICINES, *phrases.ORDERS])
    except NoMatch:
        return None
    if order is None:
        return None
    named = [actor.reminder(key) for one in order.all_intents if (key := getattr(one, "reminder_id", None))]
    if not (found := one_per_medicine(list(filter(doses.is_medicine, named)))):
        return None
    if found[1:] or not order.intents:
        raise NoTask("That has two parts, so I have changed nothing. Send the count by itself.")
    _check_one_number(count)
    return do(*order.intents, CountStock(found[0].id, *_quantity(count)), *_warning(count, found[0].id))


def _is_daily_name(reading: Request | Question | None) -> bool:
    """Returns whether a request is one word every day, which with a count is taken to be a medicine."""
    if not isinstance(reading, Request):
        return False
    return len(reading.task.split()) == 1 and reading.schedules[0].parts.get("FREQ") in ("DAILY", "HOURLY")


def _check_one_number(frame: Frame) -> None:
    if re.search(rf"(?i)(?:\band|,) \d+\b(?![.,]\d| ?{amounts.MEASURE}\b)", frame.which.words):
        raise NoTask("That has several numbers, so I have changed nothing. Send one for each message.")
    if frame.name:
        raise NoTask("I do not know how many a box holds. Say it like: 2 boxes of 28")


def _day_of(actor: Actor, frame: Frame) -> date | None:
    """Returns the day that was named. A longer stretch, such as "last week", names none."""
    past = read_past(frame.day, actor.context)
    return actor.day_of(past.start) if past and past.end - past.start < 2 * DAY else None


def _counted(actor: Actor, found: Sequence[Reminder]) -> list[Reminder]:
    return [one for one in found if cabinet.stocks_seen(actor, one)]


def _apply(actor: Actor, frame: Frame, found: Sequence[Reminder], *verbs: Callable[[int], Intent]) -> Reply:
    return decide(actor, _choices(frame, found, *verbs))


def _choices(frame: Frame, found: Sequence[Reminder], *verbs: Callable[[int], Intent]) -> list[Choice]:
    """Returns a choice for each medicine, which also sets any warning that the frame asks for."""
    return [
        Choice(wording.short(one), [*(verb(one.id) for verb in verbs), *_warning(frame, one.id)])
        for one in one_per_medicine(found)
    ]


def _warning(frame: Frame, reminder_id: int) -> list[Intent]:
    if frame.warn_left:
        left = quantities.number_of(frame.warn_left) or 0
        return [SetStockWarning(reminder_id, left=left, unit=_quantity(frame)[1])]
    return [SetStockWarning(reminder_id, ahead.days)] if (ahead := read_duration(frame.length)) else []
