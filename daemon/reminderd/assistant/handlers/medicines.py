"""A medicine's stock and limits: counts, refills, warnings, and medicines that are taken as needed."""

import re
from collections.abc import Callable, Sequence

from reminderd.actions.as_needed import SetAsNeeded, SetCeiling
from reminderd.actions.creating import SetReminder
from reminderd.actions.intents import Intent
from reminderd.actions.stock import CountStock, DropStock, Refill, SetStockWarning
from reminderd.actions.undo import CloseQuestion
from reminderd.assistant import questions, subject, which_reminder
from reminderd.assistant.english.frames import Frame
from reminderd.assistant.english.references import Which, keywords, read_medicine
from reminderd.assistant.handlers.registry import handles
from reminderd.assistant.reply import Choice, NoTask, Reply, decide, do
from reminderd.core import doses, supply, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import occurrences
from reminderd.store.tables import Reminder
from reminderd.views import lists, medicines
from reminderd.when import amounts, quantities
from reminderd.when.grammar.parser import read_duration, read_request
from reminderd.when.grammar.results import Request

USUAL_PACKS = (28, 30, 56, 60, 90)

Setting = SetReminder | SetAsNeeded  # The intents that make a new reminder.


@handles("set")
def set_as_needed(actor: Actor, frame: Frame) -> Reply | None:
    """Sets a medicine that is taken as needed, or gives new limits to one that exists."""
    gap, most = read_duration(frame.length), frame.amount or None
    if (known := _as_needed(actor, frame.text)) and (gap or most):
        return decide(
            actor, [Choice(shorten(log.text, 40), [SetCeiling(log.id, gap, most)]) for log in known]
        )
    if not (known or gap) and isinstance(read_request(frame.text, actor.context), Request):
        return None  # "Water the plants as needed every Sunday" does have times.
    return do(SetAsNeeded(frame.text, gap, most))


@handles("set")
def refuse_limit(actor: Actor, frame: Frame) -> Reply:
    raise NoTask("I could not read that limit. Say it like: at most every 6 hours, max 4 doses a day")


@handles("show")
def show_next_allowed(actor: Actor, frame: Frame) -> Reply | None:
    blocks, known = [], _as_needed(actor, frame.which.words)
    for log in known:
        last = occurrences.last_done(actor.session, log.id)
        latest = (
            lists.record(actor, [last])
            if last
            else f"{log.text}\n{actor.translator.say('No dose is logged.')}"
        )
        blocks.append("\n".join([latest, *standing(actor, log)]))
    return Reply("\n\n".join(blocks), about=known[0].id if len(known) == 1 else None) if known else None


@handles("show")
def show_stock(actor: Actor, frame: Frame) -> Reply:
    which = frame.which if frame.which.words else Which("all")
    return stock_page(actor, which_reminder.find_medicines(actor, which, which_reminder.not_cancelled(actor)))


@handles("show")
def ask_stock(actor: Actor, frame: Frame) -> Reply | None:
    """Says how many are left. With no count, "how many antibiotics are left?" may be about a course."""
    found = _stocked(actor, frame.which)
    is_counted = any(supply.stock_of(actor.session, reminder) for reminder in found)
    is_course = any(reminder.rule and timing.plan_of(reminder).total for reminder in found)
    return stock_page(actor, found) if is_counted or (found and not is_course) else None


@handles("change")
def count_stock(actor: Actor, frame: Frame) -> Reply | None:
    if _ends_in_a_name(actor, frame):
        return None
    if not (found := _stocked(actor, frame.which, or_any=False)):
        if frame.how == "none" or read_request(frame.which.words, actor.context):
            return None
        raise NoTask(
            "I count a stock for a medicine that has a repeat, or is taken as needed. Set that first."
        )
    number, unit = _quantity(frame)
    choices = _choices(actor, frame, found, lambda key: CountStock(key, number, unit))
    first, *others = (reminder.id for reminder in _one_for_each_stock(actor, found))
    if others and frame.amount:
        together = [CountStock(first, number, unit, also_for=tuple(others)), *_warning(frame, first)]
        choices.append(Choice(actor.translator.say("One stock for all of these"), together))
    return decide(actor, choices)


@handles("change")
def refill(actor: Actor, frame: Frame) -> Reply | None:
    """Adds to a stock, and asks how many if that was not said."""
    if _ends_in_a_name(actor, frame) or not (found := _stocked(actor, frame.which, or_any=False)):
        return None
    if frame.amount:
        return decide(actor, _choices(actor, frame, found, lambda key: Refill(key, *_quantity(frame))))
    apart = _one_for_each_stock(actor, found)
    return questions.ask_which(actor, apart, "/refill") if apart[1:] else ask_refill(actor, found[0])


@handles("change")
def answer_refill(actor: Actor, frame: Frame) -> Reply | None:
    """Takes a number in answer to "How many did you get?"."""
    if not ((number := quantities.number_of(frame.amount)) and (offered := questions.just_offered(actor))):
        return None
    asked, choices = offered
    match [Intent.from_json(stored) for stored in choices[0]["intents"]]:
        case [Refill(reminder_id=reminder_id), *_]:
            return do(CloseQuestion(asked.id), Refill(reminder_id, number))
    return None


@handles("change")
def warn_of_stock(actor: Actor, frame: Frame) -> Reply | None:
    found = _stocked(actor, frame.which, or_any=False) if frame.length else []
    return decide(actor, _choices(actor, frame, found)) if found else None


@handles("change")
def drop_stock(actor: Actor, frame: Frame) -> Reply | None:
    found = _stocked(actor, frame.which, or_any=False)
    return decide(actor, _choices(actor, frame, found, DropStock)) if found else None


def standing(actor: Actor, reminder: Reminder) -> list[str]:
    """Returns when the user's limits allow another dose, for a medicine that is taken as needed."""
    return medicines.after_logging(actor, reminder, [])


def stock_page(actor: Actor, found: Sequence[Reminder]) -> Reply:
    counted = dict.fromkeys(filter(None, (supply.stock_of(actor.session, reminder) for reminder in found)))
    if not counted:
        name = shorten(supply.medicine_in(found[0].text), 60) if found else "ramipril"
        raise NoTask("I have no count of that. Give me one, like: 30 {name} left", name=name)
    text = "\n\n".join("\n".join(medicines.stock_lines(actor, stock)) for stock in counted)
    return Reply(text, about=found[0].id if len(counted) == 1 else None)


def ask_refill(actor: Actor, reminder: Reminder) -> Reply:
    """Asks how many were got. The size of a pack is never guessed, though the last one is offered first."""
    stock = supply.stock_of(actor.session, reminder)
    earlier = [
        entry["quantity"] for entry in (stock.ledger[1:] if stock else ()) if "is_correction" not in entry
    ]
    choices = [
        Choice(f"+{quantities.plain(size)}", [Refill(reminder.id, size)], by_word=False)
        for size in dict.fromkeys([*earlier[-1:], *USUAL_PACKS])
    ]
    name = shorten(supply.medicine_in(reminder.text), 60)
    question = actor.translator.say("How many {name} did you get? Pick a number, or type one.", name=name)
    return Reply(question, choices=choices, asks=True, about=reminder.id)


def _as_needed(actor: Actor, words: str) -> list[Reminder]:
    """Returns the as-needed medicines that have all the words. Another strength is another medicine."""
    logs = list(filter(doses.is_as_needed, which_reminder.not_cancelled(actor)))
    name = read_medicine(words).name
    return (
        which_reminder.with_words(name, logs)
        if name
        else [one for one in subject.meant_by_it(actor) if one in logs]
    )


def _stocked(actor: Actor, which: Which, or_any: bool = True) -> list[Reminder]:
    """Returns the running medicines that are meant. A form alone, such as "capsules", names none."""
    running = list(filter(doses.is_medicine, which_reminder.listed(actor)))
    found = which_reminder.find_medicines(actor, which, running)
    if read_medicine(bare := re.sub(rf"(?i)\b{amounts.FORM}\b", "", which.words)).name:
        return found or which_reminder.find_medicines(actor, Which(bare), running)
    spoken_of = [reminder for reminder in subject.meant_by_it(actor) if reminder in running]
    form = read_medicine(which.words).name
    if called_so := [one for one in found if form and form <= keywords(supply.medicine_in(one.text))]:
        return [one for one in spoken_of if one in called_so] or called_so
    partly = [one for one in found if form and form <= keywords(amounts.AMOUNT.sub("", one.text))]
    others = found if or_any or which.words else []
    return [one for one in spoken_of if one in partly] or [*spoken_of, *partly] or others


def _ends_in_a_name(actor: Actor, frame: Frame) -> bool:
    """Returns whether the number is part of a medicine's name, as the 3 of "omega 3" is."""
    words = keywords(f"{frame.which.words} {frame.amount}")
    names = (keywords(supply.medicine_in(reminder.text)) for reminder in which_reminder.on_record(actor))
    return frame.how == "last" and any(words <= name for name in names)


def _quantity(frame: Frame) -> tuple[float, str]:
    """Returns the number, and "ml" or "units" or else a tablet's strength."""
    return quantities.number_of(frame.amount) or 0.0, frame.unit or amounts.strength_in(frame.which.words)


def _choices(
    actor: Actor, frame: Frame, found: Sequence[Reminder], *verbs: Callable[[int], Intent]
) -> list[Choice]:
    return [
        Choice(shorten(one.text, 40), [*(verb(one.id) for verb in verbs), *_warning(frame, one.id)])
        for one in _one_for_each_stock(actor, found)
    ]


def _warning(frame: Frame, reminder_id: int) -> list[Intent]:
    return [SetStockWarning(reminder_id, ahead.days)] if (ahead := read_duration(frame.length)) else []


def _one_for_each_stock(actor: Actor, found: Sequence[Reminder]) -> list[Reminder]:
    by_stock = {
        supply.stock_of(actor.session, reminder) or supply.medicine_in(reminder.text).casefold(): reminder
        for reminder in found
    }
    return list(by_stock.values())
