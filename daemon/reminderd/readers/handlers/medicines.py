"""Medicines: the list, their names, their limits and their stock."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Literal

from reminderd.actions.creating import SetAsNeeded
from reminderd.actions.reminders import SetDependant
from reminderd.actions.undo import CloseQuestion
from reminderd.core import doses, record
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, NoMatch, NoTask, Reply, decide, do, paragraphs
from reminderd.medicines import cabinet, dependants, names
from reminderd.medicines.defining import DropCeiling, MarkAsMedicine, NameMedicine, SetCeiling
from reminderd.medicines.stock import CountStock, Discard, DropStock, Refill, SetDoseUse, SetStockWarning
from reminderd.readers import which_person, which_reminder
from reminderd.readers.english import phrases
from reminderd.readers.english.frames import Frame, frames
from reminderd.readers.english.record_phrases import MEDICINES
from reminderd.readers.english.references import SUBJECT, Which, keywords, read_medicine, read_which
from reminderd.readers.english.stock_phrases import STOCK
from reminderd.readers.handlers import requests
from reminderd.readers.handlers.registry import apply, first_reply, handle, handles
from reminderd.store import medicines as stored
from reminderd.store import versions
from reminderd.store.shapes import CareRequest, FirstCount
from reminderd.store.tables import Reminder
from reminderd.views import lists, medicine_list, plan_changes, wording
from reminderd.views import medicines as words
from reminderd.when import amounts, quantities
from reminderd.when.dosage import Dosage
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.marks import Need
from reminderd.when.grammar.parser import read_duration, read_request, read_time
from reminderd.when.grammar.past import read_past
from reminderd.when.grammar.results import Question, Request
from reminderd.when.instants import DAY, wall_time

USUAL_PACKS = (28, 30, 56, 60, 90)


@handles("set")
def set_as_needed(actor: Actor, frame: Frame) -> Reply | None:
    """Sets a medicine that is taken as needed, or gives new limits to one. It may be a linked person's."""
    if named := which_reminder.split_person(
        actor, frame.text, rf"(?:{SUBJECT})(?: (?:takes|can (?:take|have)))?"
    ):
        actor, frame = named[0], replace(frame, text=named[1])
    reply, link = _as_needed(actor, frame), which_reminder.link_of(actor)
    if not (reply and link):
        return reply
    return requests.involving(
        actor, reply, CareRequest(link_ids=[link.id], is_for_person=True, alert_seconds=None)
    )


def _as_needed(actor: Actor, frame: Frame) -> Reply | None:
    label, say = read_label(frame.when), actor.translator.say
    gap, most, setting = label.gap, label.most, SetAsNeeded(frame.text, label.gap, label.most)
    if label.need is Need.PERHAPS:
        asked = requests.set_or_ask(actor, frame.when)
        fixed = asked.choices or [Choice(say("At fixed times"), asked.intents)] * bool(asked.intents)
        question = say("Is that taken as needed, or at fixed times?")
        return decide(actor, [Choice(say("As needed"), [setting]), *fixed], question)
    theirs, said = which_person.for_text(actor, frame.text)
    is_limit = label.need is Need.ONLY_A_LIMIT
    known = _limited(theirs if said else actor, said, or_scheduled=is_limit)
    is_bare = is_limit and not amounts.amount_in(said)  # "Calpol max 4 doses a day" may be a child's.
    others = _limited(actor, said, or_scheduled=True) if is_bare and not (known or theirs.dependant) else []
    if (known or others) and (gap or most):
        each = _each_medicine(known or others)
        choices = [Choice(shorten(one.text, 40), [SetCeiling(one.id, gap, most)]) for one in each]
        choices += [Choice(say("For me"), [setting])] if others else []
        return decide(actor, choices)
    if not (known or gap or label.is_dose) and isinstance(read_request(frame.text, actor.context), Request):
        return None  # "Water the plants as needed every Sunday" does have times.
    if label.need is Need.ONLY_A_LIMIT and not label.is_dose:  # "The leaflet says max 8 a day"
        return decide(
            actor,
            [Choice(say("Yes"), [setting])],
            say("Is “{text}” a medicine that you take as needed?", text=shorten(frame.text, 60)),
        )
    return do(setting)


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
        reply = requests.set_or_ask(actor, text)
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
def drop_limit(actor: Actor, frame: Frame) -> Reply | None:
    said = frame.name.casefold()
    found = _each_medicine(list(filter(doses.is_medicine, _stocked(actor, frame.which))))
    found = [one for one in found if one.medicine and one.medicine.ceiling] or found
    which: Literal["gap", "most", "both"] = "both"
    if re.search("max|daily|dose limit|24", said):
        which = "most"
    elif re.search(r"gap|time|\d|between", said):
        which = "gap"
    choices = [Choice(shorten(one.text, 40), [DropCeiling(one.id, which)]) for one in found]
    return decide(actor, choices) if choices else None


@handles("set")
def refuse_limit(actor: Actor, frame: Frame) -> Reply:
    raise NoTask("I could not read that limit. Say it like: at most every 6 hours, max 4 doses a day")


@handles("show")
def show_next_allowed(actor: Actor, frame: Frame) -> Reply | None:
    known = _limited(actor, frame.which.words)
    known = known or [
        one
        for one in _limited(actor, frame.which.words, or_scheduled=True)
        if one.dependant or (one.medicine and one.medicine.ceiling)
    ]
    blocks = []
    for reminder in known:
        same = stored.reminders_of(actor.session, reminder.medicine) if reminder.medicine else []
        last = stored.last_taken(actor.session, [one.id for one in same if actor.can_see(one)])
        none = f"{reminder.text}\n{actor.translator.say('No dose is logged.')}"
        rows = list(
            filter(None, [last, record.unanswered(actor.session, reminder) if reminder.dependant else None])
        )
        blocks.append("\n".join([lists.record(actor, rows) or none, *words.standing(actor, reminder)]))
    return Reply("\n\n".join(blocks), about=known[0].id if len(known) == 1 else None) if known else None


@handles("show")
def show_medicines(actor: Actor, frame: Frame) -> Reply:
    if not frame.which.words:
        found = which_reminder.on_record(actor, doses.is_medicine)
        own = medicine_list.listing(actor, which_reminder.one_persons(actor, found))
        return Reply(paragraphs(own.text, *which_person.others(actor, "/meds")), is_page=True)
    if not (found := which_reminder.find_dosed(actor, frame.which, which_reminder.on_record)):
        raise which_reminder.no_match(frame.which)
    return Reply.page(medicine_list.listing(actor, found))


@handles("show")
def show_changes(actor: Actor, frame: Frame) -> Reply:
    found = which_reminder.find_dosed(actor, frame.which, which_reminder.on_record)
    if not found:
        raise which_reminder.no_match(frame.which)
    return Reply.page(plan_changes.answer(actor, found))


@handles("change")
def mark_as_medicine(actor: Actor, frame: Frame) -> Reply:
    return apply(actor, frame.which, lambda key: MarkAsMedicine(key, frame.how != "not"))


@handles("change")
def set_dependant(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "the calpol is for Leo" or "that is mine". None if the words name no medicine, or nobody."""
    if not (frame.which.words or frame.corrects):
        return None
    among = which_reminder.listed(actor, doses.is_medicine)
    found = which_reminder.find_medicines(actor, frame.which, among)
    if frame.which.is_it:
        found = [one for one in subject.meant_by_it(actor) if one in among]
    named = dependants.named_in(f"it is for {frame.name}", stored.dependants(actor.session, actor.chat.id))
    is_own = frame.name.casefold() in ("me", "mine", "myself")
    if not (found and (is_own or named)):
        return None
    name = "" if is_own else named[0].name
    found = [one for one in found if one.dependant != name] or found
    choices = [Choice(shorten(one.text, 40), [SetDependant(one.id, name)]) for one in found]
    question = actor.translator.say("Is that for someone called {name}?", name=name)
    return decide(actor, choices, None if is_own or named[0].is_sure else question)


@handles("change")
def name_medicine(actor: Actor, frame: Frame) -> Reply | None:
    """Takes "Tylenol is my paracetamol", if the user has the second."""
    among = which_reminder.listed(actor, doses.is_medicine)
    found = _each_medicine(_best_named(frame.which.words, which_reminder.with_name(frame.which.name, among)))
    is_a_name = not (read_time(frame.name, actor.context) or read_request(frame.name, actor.context))
    return do(NameMedicine(found[0].id, frame.name)) if is_a_name and len(found) == 1 else None


@handles("change")
def set_dose_use(actor: Actor, frame: Frame) -> Reply | None:
    found = [one for one in _stocked(actor, frame.which) if cabinet.stocks_seen(actor, one)]
    number = quantities.number_of(frame.amount) or 0
    choices = [Choice(shorten(one.text, 40), [SetDoseUse(one.id, number)]) for one in found]
    return decide(actor, choices) if choices else None


@handles("show")
def show_stock(actor: Actor, frame: Frame) -> Reply:
    if frame.which.words:
        return stock_page(actor, which_reminder.find_dosed(actor, frame.which, which_reminder.not_cancelled))
    return stock_page(actor, which_reminder.not_cancelled(actor, doses.is_medicine))


@handles("show")
def ask_stock(actor: Actor, frame: Frame) -> Reply | None:
    """Says how many are left. With no count, "how many antibiotics are left?" may be about a course."""
    found = _stocked(actor, frame.which)
    is_counted = any(cabinet.stocks_seen(actor, reminder) for reminder in found)
    is_course = any(reminder.rule and versions.plan_of(reminder).total for reminder in found)
    return stock_page(actor, found) if is_counted or (found and not is_course) else None


@handles("change")
def count_stock(actor: Actor, frame: Frame) -> Reply | None:
    if _ends_in_a_name(actor, frame):
        return None
    if not (found := _stocked(actor, frame.which, or_any=frame.is_boxed)):
        if frame.how in ("none", "if_named") or read_request(frame.which.words, actor.context):
            return None
        raise NoTask(
            "I count a stock for a medicine that has a repeat, or is taken as needed. Set that first."
        )
    _check_one_number(frame)
    number, unit = _quantity(frame)
    choices = _choices(
        actor, frame, found, lambda key: CountStock(key, number, unit, called=frame.which.words)
    )
    first, *others = (reminder.id for reminder in _each_medicine(found))
    if others and frame.amount and len({reminder.dependant for reminder in found}) == 1:
        together = [CountStock(first, number, unit, also_for=tuple(others)), *_warning(frame, first)]
        choices.append(Choice(actor.translator.say("One stock for all of these"), together))
    return decide(actor, choices)


@handles("change")
def refill(actor: Actor, frame: Frame) -> Reply | None:
    """Adds to a stock, and asks how many if that was not said."""
    is_sure = bool(frame.amount) and frame.is_for_the_bot
    if _ends_in_a_name(actor, frame) or not (found := _stocked(actor, frame.which, or_any=is_sure)):
        return None
    day = _day_of(actor, frame)
    if frame.amount and not frame.name:
        _check_one_number(frame)
        adding = _choices(
            actor, frame, found, lambda key: Refill(key, *_quantity(frame), frame.which.words, day)
        )
        return decide(actor, adding)
    if not (apart := _each_medicine(found))[1:]:
        return ask_refill(actor, found[0], day=day)
    if day:
        raise NoTask(
            "Say which and how many, like: refilled 28 {name} yesterday", name=cabinet.name_of(found[0])
        )
    return questions.ask_which(actor, apart, "/refill")


@handles("change")
def count_or_refill(actor: Actor, frame: Frame) -> Reply | None:
    """Asks about "3 packs of 14 and 5 loose", which has no verb."""
    found = _each_medicine(_stocked(actor, frame.which)) if frame.is_boxed else []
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
    found = [one for one in _stocked(actor, frame.which) if doses.is_medicine(one)]
    if _ends_in_a_name(actor, frame) or not found:
        return None
    found = [one for one in found if cabinet.stocks_seen(actor, one)] or found[:1]
    if frame.name or not frame.amount:
        raise NoTask("Say how many, like: threw away 5 {name}", name=cabinet.name_of(found[0]))
    _check_one_number(frame)
    (number, unit), day = _quantity(frame), _day_of(actor, frame)
    number = 1 if frame.amount.casefold() in ("a", "an") else number
    return decide(
        actor, _choices(actor, frame, found, lambda key: Discard(key, number, unit, frame.which.words, day))
    )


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
    found = (
        _stocked(actor, frame.which, or_any=bool(frame.warn_left)) if frame.length or frame.warn_left else []
    )
    found = [one for one in found if cabinet.stocks_seen(actor, one)] or found
    if found:
        _check_one_number(frame)
    return decide(actor, _choices(actor, frame, found)) if found else None


@handles("change")
def drop_stock(actor: Actor, frame: Frame) -> Reply | None:
    strength = Dosage.read(frame.which.words).strength or ""
    found = _stocked(actor, frame.which, or_any=False)
    return (
        decide(actor, _choices(actor, frame, found, lambda key: DropStock(key, strength))) if found else None
    )


def stock_page(actor: Actor, found: Sequence[Reminder]) -> Reply:
    counted = dict.fromkeys(
        stock for one in _each_medicine(found) for stock in cabinet.stocks_seen(actor, one)
    )
    if not counted:
        name = cabinet.name_of(found[0]) if found else "ramipril"
        raise NoTask("I have no count of that. Give me one, like: 30 {name} left", name=name)
    text = "\n\n".join("\n".join(words.stock_lines(actor, stock)) for stock in counted)
    text = paragraphs(text, *wording.partial(actor))
    return Reply(text, about=found[0].id if len(_each_medicine(found)) == 1 else None)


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


def _limited(actor: Actor, said: str, *, or_scheduled: bool = False) -> list[Reminder]:
    """Returns the as-needed medicines that have all the words, or failing those the scheduled ones."""
    running = which_reminder.listed(actor, doses.is_medicine)
    name = read_medicine(said).name
    found = which_reminder.with_name(name, running) if name else subject.meant_by_it(actor)
    found = _best_named(
        said, [one for one in found if one in running] or (running if actor.dependant and not name else [])
    )
    # A log may have another of the medicine's names.
    same = [one for one in running if any(one.medicine is each.medicine for each in found)]
    logs = list(filter(doses.is_as_needed, found)) or list(filter(doses.is_as_needed, same))
    return logs or (found if or_scheduled else [])


def _best_named(said: str, found: Sequence[Reminder]) -> list[Reminder]:
    """Returns those of the medicine with just this name, if any. "Iron" is then not "iron and zinc"."""
    name = names.name_in(said)
    exact = [one for one in found if one.medicine and name in (one.medicine.name, *one.medicine.other_names)]
    return exact or list(found)


def _stocked(actor: Actor, which: Which, or_any: bool = True) -> list[Reminder]:
    """Returns the running medicines that are meant. A form alone, such as "capsules", names none."""
    bare = re.sub(rf"(?i)\b{amounts.FORM}\b", "", which.words)
    wanted = which_reminder.like_dose(actor, which, Which(bare))
    running = [one for one in which_reminder.listed(actor, wanted) if one.rule or doses.is_medicine(one)]
    found = which_reminder.find_medicines(actor, which, running)
    if read_medicine(bare).name:
        found = found or which_reminder.find_medicines(actor, Which(names.name_in(bare)), running)
        return _best_named(bare, found)
    spoken_of = [
        reminder
        for reminder in subject.meant_by_it(actor)
        if reminder in running and doses.is_medicine(reminder)
    ]
    form = read_medicine(which.words).name
    if called_so := [one for one in found if form and form == keywords(cabinet.name_of(one))]:
        return [one for one in spoken_of if one in called_so] or called_so
    partly = [one for one in found if form and form <= keywords(amounts.AMOUNT.sub("", one.text))]
    others = found if or_any or which.words else []
    return [one for one in spoken_of if one in partly] or [*spoken_of, *partly] or others


def _ends_in_a_name(actor: Actor, frame: Frame) -> bool:
    """Returns whether the number is part of a medicine's name, as the 3 of "omega 3" is."""
    said = keywords(f"{frame.which.words} {frame.amount}")
    among = which_reminder.on_record(actor, which_reminder.like(said)) if frame.how == "last" else []
    return any(said <= keywords(cabinet.name_of(reminder)) for reminder in among)


def _quantity(frame: Frame) -> tuple[float, str]:
    """Returns the number, and "ml" or "units" or else a tablet's strength."""
    return quantities.number_of(frame.amount) or 0.0, frame.unit or Dosage.read(
        frame.which.words
    ).strength or ""


def _order_with_count(actor: Actor, text: str, count: Frame) -> Reply | None:
    """Does both parts of "took the ramipril, I have 24 left". None if the first names no medicine."""
    try:
        order = first_reply(actor, text, [*MEDICINES, *phrases.ORDERS])
    except NoMatch:
        return None
    if order is None:
        return None
    named = [actor.reminder(key) for one in order.all_intents if (key := getattr(one, "reminder_id", None))]
    if not (found := _each_medicine(list(filter(doses.is_medicine, named)))):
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
    return wall_time(past.start, actor.zone).date() if past and past.end - past.start < 2 * DAY else None


def _choices(
    actor: Actor, frame: Frame, found: Sequence[Reminder], *verbs: Callable[[int], Intent]
) -> list[Choice]:
    return [
        Choice(shorten(one.text, 40), [*(verb(one.id) for verb in verbs), *_warning(frame, one.id)])
        for one in _each_medicine(found)
    ]


def _warning(frame: Frame, reminder_id: int) -> list[Intent]:
    if frame.warn_left:
        return [
            SetStockWarning(
                reminder_id, left=quantities.number_of(frame.warn_left) or 0, unit=_quantity(frame)[1]
            )
        ]
    return [SetStockWarning(reminder_id, ahead.days)] if (ahead := read_duration(frame.length)) else []


def _each_medicine(found: Sequence[Reminder]) -> list[Reminder]:
    """Returns one reminder for each medicine. A chore stands for itself."""
    return list({reminder.medicine or reminder: reminder for reminder in found}.values())
