"""The commands for the stock: /stock, and the Refilled button."""

from collections.abc import Sequence

from reminderd.actions.stock import Refill
from reminderd.assistant.commands import dose_targets
from reminderd.assistant.commands.said import Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Choice, Reply
from reminderd.core import supply
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store.tables import Reminder
from reminderd.views import medicines
from reminderd.when.quantities import plain

USUAL_PACKS = (28, 30, 56, 60, 90)


def show_stock(actor: Actor, words: str = "") -> Reply:
    said = Said(words)
    actor, among = dose_targets.nameable(actor, said.take_person(actor))
    return stock_of(actor, dose_targets.named(said.text, dose_targets.not_cancelled(among)))


def stock_of(actor: Actor, found: Sequence[Reminder]) -> Reply:
    counted = dict.fromkeys(filter(None, (supply.stock_of(actor.session, reminder) for reminder in found)))
    if not counted:
        name = shorten(supply.medicine_in(found[0].text), 60) if found else "ramipril"
        raise NoTask("I have no count of that. Give me one, like: 30 {name} left", name=name)
    text = "\n\n".join("\n".join(medicines.stock_lines(actor, stock)) for stock in counted)
    return Reply(text, about=found[0].id if len(counted) == 1 else None)


def ask_refill(actor: Actor, which: str) -> Reply:
    """Asks how many were got, after the Refilled button.

    The size of a pack is never guessed, though the last one is offered first.
    """
    reminder, say = actor.reminder(int(which)), actor.translator.say
    stock = supply.stock_of(actor.session, reminder)
    earlier = (
        [entry["quantity"] for entry in stock.ledger[1:] if "is_correction" not in entry] if stock else []
    )
    choices = [
        Choice(f"+{plain(size)}", [Refill(reminder.id, size)], by_word=False)
        for size in dict.fromkeys([*earlier[-1:], *USUAL_PACKS])
    ]
    name = shorten(supply.medicine_in(reminder.text), 60)
    question = say("How many {name} did you get? Pick a number, or type one.", name=name)
    return Reply(question, choices=choices, asks=True, about=reminder.id)
