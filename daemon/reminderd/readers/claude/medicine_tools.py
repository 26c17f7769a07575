"""The tool for the record, as-needed doses and stock. Each call names one action."""

from datetime import date, timedelta
from typing import Literal

from reminderd.actions.creating import SetAsNeeded
from reminderd.actions.doses import MarkDose
from reminderd.actions.occurrences import DueTime
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.core.messages import Message
from reminderd.medicines import stock
from reminderd.medicines.cabinet import stocks_seen
from reminderd.medicines.defining import SetCeiling
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.claude import times
from reminderd.readers.claude.descriptions import stamp
from reminderd.readers.claude.scope import Scope, ToolError, tool
from reminderd.readers.handlers.medicines import stock_page
from reminderd.readers.handlers.record import USUAL_DAYS, Excerpt, every_medicine
from reminderd.store.tables import Reminder
from reminderd.views import medicines
from reminderd.when import quantities
from reminderd.when.grammar.past import Past


@tool
def medicine(
    scope: Scope,
    action: Literal[
        "done",
        "skipped",
        "unmarked",
        "as_needed",
        "count",
        "refill",
        "uncount",
        "status",
        "history",
        "report",
    ],
    reminder_id: int = 0,
    at: str = "",
    due: str = "",
    amount: str = "",
    content: str = "",
    gap_hours: float | None = None,
    warn_days: int = 0,
    first_day: date | None = None,
    last_day: date | None = None,
) -> str:
    """done, skipped, unmarked: records or corrects a past or as-needed dose. as_needed: a log that never
    rings, for "as needed" or "at most every". count, refill: stock. status: shows stock and when limits
    allow a dose. report: sends a chart and CSV.

    Args:
        at: When it was taken, if said.
        due: Which dose, unless the nearest.
        amount: Taken ("half"), in stock ("30"), or as_needed's most in 24 hours ("4", "1200 mg").
    """
    scope.is_beyond_grammar = True
    actor = scope.actor
    found = [actor.reminder(reminder_id)] if reminder_id else every_medicine(actor)
    gap = None if gap_hours is None else timedelta(hours=gap_hours)
    if action == "status":
        return scope.show(_status(actor, [one for one in found if not one.cancelled_at]), found)
    if action in ("history", "report"):
        excerpt = Excerpt(actor, found, *times.read_days(actor, first_day, last_day, USUAL_DAYS))
        reply = excerpt.page() if action == "history" else excerpt.report()
        scope.perform(*reply.intents)
        return scope.show(Message(reply.text, reply.buttons), found)
    if action == "as_needed" and not reminder_id:
        return _set_as_needed(scope, SetAsNeeded(content, gap, amount or None))
    reminder = scope.given_or_just_set(reminder_id)
    if action == "as_needed":
        scope.perform(SetCeiling(reminder.id, gap, amount or None))
    elif action in ("count", "refill", "uncount"):
        scope.perform(*_stock_intents(reminder, action, amount, warn_days))
    else:
        scope.perform(_marking(scope, reminder, Mark(action), at, due, amount or None))
    return "Recorded. The receipt gives any warning."


def _set_as_needed(scope: Scope, setting: SetAsNeeded) -> str:
    scope.perform(setting)
    logs = filter(doses.is_as_needed, which_reminder.not_cancelled(scope.actor))
    reminder = next(log for log in logs if log.text == setting.text.strip())
    scope.stored_ids.append(reminder.id)
    return f"Stored. {scope.line(reminder)}"


def _marking(scope: Scope, reminder: Reminder, mark: Mark, at: str, due: str, amount: str | None) -> Intent:
    actor = scope.actor
    taken_at, due_at = (scope.instant(given) if given else None for given in (at, due))
    if due_at:
        return MarkDose(reminder.id, DueTime(due_at), mark, taken_at, amount, catches_up=True)
    account = which_dose.Account(mark, Past(taken_at, taken_at, (taken_at,)) if taken_at else None, amount)
    match which_dose.markings(actor, reminder, account):
        case [only]:
            return only
        case possible:
            dues = ", ".join(stamp(actor, one.due.at) for one in possible if isinstance(one, MarkDose))
            raise ToolError(
                f"Give due, or ask. It could be: {dues}." if dues else "No such dose has come due."
            )


def _stock_intents(reminder: Reminder, action: str, amount: str, warn_days: int) -> list[Intent]:
    warning: list[Intent] = [stock.SetStockWarning(reminder.id, warn_days)] if warn_days else []
    if action == "uncount":
        return [stock.DropStock(reminder.id)]
    if warning and not amount:
        return warning
    given = next(iter(quantities.quantities_in(amount)), None)
    number = given.number if given else quantities.number_of(amount)
    if number is None or (given and given.milligrams):
        raise ToolError('Give amount as a number of tablets, or like "100 ml".')
    verb = stock.CountStock if action == "count" else stock.Refill
    return [verb(reminder.id, number, given.unit if given and not given.is_counted else ""), *warning]


def _status(actor: Actor, found: list[Reminder]) -> Message:
    logs = [
        "\n".join([reminder.text, *medicines.describe(actor, reminder), *medicines.standing(actor, reminder)])
        for reminder in filter(doses.is_as_needed, found)
    ]
    is_counted = any(stocks_seen(actor, reminder) for reminder in found)
    return Message("\n\n".join([*logs, stock_page(actor, found).text] if is_counted or not logs else logs))
