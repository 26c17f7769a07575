"""Reads what is said about a medicine's stock: a count, a refill, when to warn, or a question."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

from reminderd.actions.intents import Intent
from reminderd.actions.stock import CountStock, DropStock, Refill, SetStockWarning
from reminderd.actions.undo import CloseQuestion
from reminderd.assistant import subject
from reminderd.assistant.commands import dose_targets, stock
from reminderd.assistant.commands.said import Said
from reminderd.assistant.commands.targets import NoTask, ask_which
from reminderd.assistant.reply import Choice, Reply, decide, do
from reminderd.core import doses, supply, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import inbox
from reminderd.store.tables import Reminder
from reminderd.when import amounts, quantities
from reminderd.when.grammar.parser import read_duration, read_request

HAVE = r"^(?:(?:i|we)(?:'ve| have)?(?: got)?|there(?:'s| is| are)|(?:s?he )?has|have)(?: only| just| about)?"
LEFT = r"(?:left|remaining|in stock)$"
REFILLED = r"^(?:(?:i|we)(?:'ve| have)? )?(?:just )?(?:refill(?:ed)?|restocked)|refilled"
GOT = r"^(?:(?:i|we)(?:'ve| have)? )?(?:just )?(?:got|bought|picked up|collected|received)"
QUANTITY = (
    rf"(?:with |another |only )?(?P<number>{amounts.NUMBER}|no|zero)(?![.,]\d| ?(?:mg|mcg|g)\b)"
    r"(?: more| new)?(?: ?(?P<unit>mls?|units?|iu))?(?: ?x)?"
)
LEAD = (
    r"(?:and )?(?:warn|tell|remind|alert) me (?P<lead>.{1,30}?) (?:ahead|in advance|before(?: it runs out)?)"
)
AROUND_THE_NAME = r"(?:are|is|do|does|has|have|got|there|i|we|going to|of)$|^(?:i|we|of)"
RUNS_OUT = r"(?:(?:i|we) )?(?:runs?|running) out(?: of)?|last(?: me)?$"


def read(actor: Actor, text: str) -> Reply | None:
    if (answer := _stock_question(actor, Said(text.rstrip("?")))) or text.endswith("?"):
        return answer
    return _typed_refill(actor, text) or _stock(actor, Said(text))


def _stock_question(actor: Actor, said: Said) -> Reply | None:
    if said.take(r"^(?:show )?(?:my )?stocks?$"):
        return stock.show_stock(actor)
    if said.take(r"^how (?:many|much)"):
        is_asked = said.take(LEFT) or said.take("(?:do i|have i|does \\S+) (?:have|got)$")
    else:
        is_asked = said.take(r"^(?:when|how long) (?:will|do|does|is|are|am)") and said.take(RUNS_OUT)
    if not is_asked:
        return None
    said.take_all(AROUND_THE_NAME)
    link = said.take_person(actor, anywhere=True)
    said.take_all(AROUND_THE_NAME)
    actor, among = dose_targets.nameable(actor, link)
    found = _medicines(actor, said, among) or (
        [] if dose_targets.name_words(said.text) else dose_targets.named("", among)
    )
    is_counted = any(supply.stock_of(actor.session, reminder) for reminder in found)
    # "How many antibiotics are left?" may be about a course.
    is_course = any(reminder.rule and timing.plan_of(reminder).total for reminder in found)
    return stock.stock_of(actor, found) if is_counted or (found and not is_course) else None


def _typed_refill(actor: Actor, text: str) -> Reply | None:
    """Reads a number in answer to "How many did you get?"."""
    number = quantities.number_of(text.removeprefix("+"))
    asked = inbox.previous(actor.session, actor.message) if number else None
    offered = asked.question["choices"] if asked and asked.question else []
    last = subject.in_view(actor) if offered else None
    if not (number and asked and last and last.turn_id == asked.id):
        return None
    match [Intent.from_json(stored) for stored in offered[0]["intents"]]:
        case [Refill(reminder_id=reminder_id), *_]:
            return do(CloseQuestion(asked.id), Refill(reminder_id, number))
    return None


def _stock(actor: Actor, said: Said) -> Reply | None:
    """Reads a count, a refill, when to warn, or a wish to stop counting."""
    lead = said.take(LEAD)
    ahead = read_duration(lead["lead"]) if lead else None
    if lead and not ahead:
        return None
    # This is taken first: "warn me a week before I run out of iron" does not say that none is left.
    is_about_lead = lead and lead[0].casefold().endswith("before") and said.take(RUNS_OUT)
    if said.take(r"^stop (?:counting|tracking(?: the stock of)?)"):
        return _for_each_stock(actor, said, DropStock)
    if said.take(r"^(?:i(?:'m| am|'ve| have)? )?(?:ran |run )?out of"):
        return _for_each_stock(actor, said, partial(CountStock, quantity=0.0), ahead)
    if said.take(LEFT):
        return _count(actor, said, ahead)
    if verb := said.take(REFILLED) or said.take(GOT):
        return _refill(actor, said, ahead, is_sure=bool(re.search("(?i)refilled|restocked", verb[0])))
    if lead and ahead and (is_about_lead or said.take(RUNS_OUT) or "runs out" in lead[0].casefold()):
        return _for_each_stock(actor, said, partial(SetStockWarning, days=ahead.days))
    return None


def _for_each_stock(
    actor: Actor, said: Said, verb: Callable[[int], Intent], ahead: timedelta | None = None
) -> Reply | None:
    actor, among = _whose(actor, said)
    found = _medicines(actor, said, among)
    return decide(actor, _choices(actor, found, verb, ahead)) if found else None


def _count(actor: Actor, said: Said, ahead: timedelta | None) -> Reply | None:
    actor, among = _whose(actor, said)
    if read_duration(said.text) or not (quantity := _take_quantity(said, among)):  # "3 days left"
        return None
    if not (found := _medicines(actor, said, among)):
        if read_request(said.text, actor.context):
            return None
        raise NoTask(
            "I count a stock for a medicine that has a repeat, or is taken as needed. Set that first."
        )
    choices = _choices(actor, found, lambda number: CountStock(number, *quantity), ahead)
    first, *others = (reminder.id for reminder in _one_for_each_stock(actor, found))
    if others:
        together = [CountStock(first, *quantity, also_for=tuple(others)), *_warning(first, ahead)]
        choices.append(Choice(actor.translator.say("One stock for all of these"), together))
    return decide(actor, choices)


def _refill(actor: Actor, said: Said, ahead: timedelta | None, is_sure: bool) -> Reply | None:
    """Reads a refill. Without a number, "refill the pills" is a task and "got the pills" says too little."""
    actor, among = _whose(actor, said)
    if read_duration(said.text):
        return None
    quantity = _take_quantity(said, among)
    found = _medicines(actor, said, among)
    if found and quantity:
        return decide(actor, _choices(actor, found, lambda number: Refill(number, *quantity), ahead))
    if not (found and is_sure):
        return None
    apart = _one_for_each_stock(actor, found)
    return ask_which(actor, apart, "/refill") if apart[1:] else stock.ask_refill(actor, str(found[0].id))


def _whose(actor: Actor, said: Said) -> tuple[Actor, list[Reminder]]:
    """Takes out who has the stock, and returns the actor on their clock with their reminders."""
    link = said.take_person(actor, anywhere=True)
    if not (link or dose_targets.name_words(re.sub(r"\d", "", said.text))):
        link = dose_targets.link_in_view(actor)
    said.take(HAVE)
    return dose_targets.nameable(actor, link)


def _choices(
    actor: Actor, found: Sequence[Reminder], verb: Callable[[int], Intent], ahead: timedelta | None
) -> list[Choice]:
    return [
        Choice(shorten(reminder.text, 40), [verb(reminder.id), *_warning(reminder.id, ahead)])
        for reminder in _one_for_each_stock(actor, found)
    ]


def _warning(reminder_id: int, ahead: timedelta | None) -> list[Intent]:
    return [SetStockWarning(reminder_id, ahead.days)] if ahead else []


def _one_for_each_stock(actor: Actor, found: Sequence[Reminder]) -> list[Reminder]:
    by_stock = {
        supply.stock_of(actor.session, reminder) or supply.medicine_in(reminder.text).casefold(): reminder
        for reminder in found
    }
    return list(by_stock.values())


def _take_quantity(said: Said, among: Sequence[Reminder]) -> tuple[float, str] | None:
    """Returns the number, and "ml" or "units" or else a tablet's strength. The 3 of "omega 3" is none."""
    found = said.take(f"^{QUANTITY}")
    names = (dose_targets.name_words(supply.medicine_in(reminder.text)) for reminder in among)
    if not found and not any(dose_targets.name_words(said.text) <= name for name in names):
        found = said.take(rf"{QUANTITY}(?: {amounts.FORM})?$")
    if not found:
        return None
    return quantities.number_of(found["number"]) or 0.0, found["unit"] or amounts.strength_in(said.text)


def _medicines(actor: Actor, said: Said, among: Sequence[Reminder]) -> list[Reminder]:
    running = list(filter(doses.is_medicine, dose_targets.unfinished(among)))
    words = re.sub(rf"(?i)\b(?:more|{amounts.FORM})\b", "", said.text)
    if dose_targets.name_words(words):
        return dose_targets.named(said.text, running) or dose_targets.named(words, running)
    spoken_of = dose_targets.meant_by_it(actor, running)
    # Only a form is left, such as "pill". That may be a reminder's whole name, or a part of it.
    form = dose_targets.name_words(said.text) - {"more"}

    def is_in(name: str) -> bool:
        return bool(form) and form <= dose_targets.name_words(name)

    if called_so := [one for one in running if is_in(supply.medicine_in(one.text))]:
        return [one for one in spoken_of if one in called_so] or called_so
    if spoken_of:
        partly = [one for one in running if is_in(amounts.AMOUNT.sub("", one.text))]
        return [one for one in spoken_of if one in partly] or [*spoken_of, *partly]
    return dose_targets.named(said.text, running) if said.text else []
