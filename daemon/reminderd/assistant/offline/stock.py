"""Reads what is said about a medicine's stock: a count, a refill, when to warn, or a question."""

import re
from collections.abc import Sequence

from reminderd.actions import care
from reminderd.actions.intents import Intent
from reminderd.actions.stock import CountStock, DropStock, Refill, SetStockWarning
from reminderd.actions.undo import CloseQuestion
from reminderd.assistant import subject
from reminderd.assistant.commands import dose_words, stock
from reminderd.assistant.commands.dose_words import Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Choice, Reply, decide, do
from reminderd.core import doses, supply, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import inbox, reminders
from reminderd.store.tables import Link, Reminder
from reminderd.when import amounts, quantities
from reminderd.when.grammar.parser import read_duration, read_request

NUMBER = rf"(?:{amounts.NUMBER})"
HAVE = r"^(?:(?:i|we)(?:'ve| have)?(?: got)?|there(?:'s| is| are)|(?:s?he )?has|have)(?: only| just| about)?"
LEFT = r"(?:left|remaining|in stock)$"
REFILLED = r"^(?:(?:i|we)(?:'ve| have)? )?(?:just )?(?P<sure>refill(?:ed)?|restocked)|(?P<also>refilled)"
GOT = r"^(?:(?:i|we)(?:'ve| have)? )?(?:just )?(?:got|bought|picked up|collected|received)"
QUANTITY = (
    rf"(?:with |another |only )?(?P<number>{NUMBER}|no|zero)(?![.,]\d| ?(?:mg|mcg|g)\b)(?: more| new)?"
    r"(?: ?(?P<unit>mls?|units?|iu))?(?: ?x)?"
)
LEAD = (
    r"(?:and )?(?:warn|tell|remind|alert) me (?P<lead>.{1,30}?) (?:ahead|in advance|before(?: it runs out)?)"
)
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
    link = None
    while said.take(r"(?:are|is|do|does|has|have|got|there|i|we|going to|of)$|^(?:i|we|of)") or (
        not link and (link := _take_person(actor, said))
    ):
        pass
    actor, among = dose_words.nameable(actor, link)
    found = _medicines(actor, said, among) or (
        [] if dose_words.name_words(said.text) else dose_words.named("", among)
    )
    is_counted = any(supply.stock_of(actor.session, reminder) for reminder in found)
    # "How many antibiotics are left?" may be about a course.
    is_course = any(reminder.rule and timing.plan_of(reminder).total for reminder in found)
    return stock.stock_of(actor, found) if is_counted or (found and not is_course) else None


def _take_person(actor: Actor, said: Said) -> Link | None:
    for link in care.links_as(actor, carer=True):
        if said.take(rf"(?:for )?{dose_words.name_pattern(actor, link)}(?:'s)?"):
            return link
    return None


def _typed_refill(actor: Actor, text: str) -> Reply | None:
    """Reads a number in answer to "How many did you get?"."""
    number = quantities.number_of(text.removeprefix("+"))
    asked = inbox.previous(actor.session, actor.message) if number else None
    offered = asked.question["choices"] if asked and asked.question else []
    last = subject.in_view(actor) if offered else None
    if not (number and asked and last and last.turn_id == asked.id):
        return None
    first = Intent.from_json(offered[0]["intents"][0]) if offered[0]["intents"] else None
    return (
        do(CloseQuestion(asked.id), Refill(first.reminder_id, number)) if isinstance(first, Refill) else None
    )


def _stock(actor: Actor, said: Said) -> Reply | None:
    """Reads a count or a refill, with its number and its medicine, and when to warn."""
    lead = said.take(LEAD)
    ahead = read_duration(lead["lead"]) if lead else None
    is_dropped = said.take(r"^stop (?:counting|tracking(?: the stock of)?)")
    is_out = said.take(r"^(?:i(?:'m| am|'ve| have)? )?(?:ran |run )?out of")
    is_count = is_out or said.take(LEFT)
    refilled = None if is_count else said.take(REFILLED)
    got = None if is_count or refilled else said.take(GOT)
    is_about_lead = ahead and (said.take(RUNS_OUT) or (lead and "runs out" in lead[0].casefold()))
    if not (is_dropped or is_count or refilled or got or is_about_lead) or (lead and not ahead):
        return None
    link = _take_person(actor, said) or (
        None if dose_words.name_words(re.sub(r"\d", "", said.text)) else dose_words.link_in_view(actor)
    )
    said.take(HAVE)
    if read_duration(said.text):  # "3 days left"
        return None
    number, unit = (0.0, "") if is_out else _take_quantity(said)
    actor, among = dose_words.nameable(actor, link)
    found = _medicines(actor, said, among)
    if (
        not found
        and is_count
        and number is not None
        and not is_out
        and not read_request(said.text, actor.context)
    ):
        raise NoTask(
            "I count a stock for a medicine that has a repeat, or is taken as needed. Set that first."
        )
    if not found or (
        number is None and (is_count or got or (refilled and refilled[0].casefold() == "refill"))
    ):
        return None
    if refilled and number is None and len({supply.medicine_in(reminder.text) for reminder in found}) == 1:
        return stock.ask_refill(actor, str(found[0].id))

    def intents(reminder: Reminder, others: Sequence[Reminder] = ()) -> list[Intent]:
        warning = [SetStockWarning(reminder.id, ahead.days)] if ahead else []
        if number is None:
            return [DropStock(reminder.id)] if is_dropped else [*warning]
        count = CountStock(reminder.id, number, unit, tuple(other.id for other in others))
        return [count if is_count else Refill(reminder.id, number, unit), *warning]

    apart = list(
        {
            supply.stock_of(actor.session, one) or supply.medicine_in(one.text).casefold(): one
            for one in found
        }.values()
    )
    choices = [Choice(shorten(reminder.text, 40), intents(reminder)) for reminder in apart]
    if len(apart) > 1 and is_count:
        choices.append(
            Choice(actor.translator.say("One stock for all of these"), intents(apart[0], apart[1:]))
        )
    return decide(actor, choices)


def _take_quantity(said: Said) -> tuple[float | None, str]:
    """Returns the number, and "ml" or "units" or else a tablet's strength."""
    if not (found := said.take(f"^{QUANTITY}") or said.take(rf"{QUANTITY}(?: {amounts.FORM})?$")):
        return None, ""
    return quantities.number_of(found["number"]) or 0.0, found["unit"] or amounts.strength_in(said.text)


def _medicines(actor: Actor, said: Said, among: Sequence[Reminder]) -> list[Reminder]:
    running = [one for one in among if doses.is_medicine(one) and one.status in reminders.UNFINISHED]
    words = re.sub(rf"(?i)\b(?:more|{amounts.FORM})\b", "", said.text)
    if dose_words.name_words(words):
        return dose_words.named(said.text, running) or dose_words.named(words, running)
    spoken_of = [reminder for reminder in subject.meant_by_it(actor) if reminder in running]
    # Only a form is left, such as "pill". That may be a reminder's whole name, or a part of it.
    form = dose_words.name_words(said.text) - {"more"}

    def is_in(name: str) -> bool:
        return bool(form) and form <= dose_words.name_words(name)

    if called_so := [one for one in running if is_in(supply.medicine_in(one.text))]:
        return [one for one in spoken_of if one in called_so] or called_so
    if spoken_of:
        partly = [one for one in running if is_in(amounts.AMOUNT.sub("", one.text))]
        return [one for one in spoken_of if one in partly] or [*spoken_of, *partly]
    return dose_words.named(said.text, running) if said.text else []
