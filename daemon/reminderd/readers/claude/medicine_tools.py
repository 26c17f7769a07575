"""The tools for doses, limits and stock, and for carers. Each call names one action."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

from reminderd.actions.creating import SetAsNeeded, SetReminder
from reminderd.actions.doses import MarkDose
from reminderd.actions.occurrences import DueTime
from reminderd.care import linking
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.checks import checked_text
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.core.messages import Message
from reminderd.medicines import stock
from reminderd.medicines.cabinet import stocks_seen
from reminderd.medicines.defining import SetCeiling
from reminderd.readers import which_dose
from reminderd.readers.claude import times
from reminderd.readers.claude.context import quoted, stamp
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.readers.handlers.medicines import stock_page
from reminderd.readers.handlers.record import USUAL_DAYS, Excerpt, every_medicine
from reminderd.store import reminders
from reminderd.store.tables import Link, Reminder
from reminderd.views import care as care_views
from reminderd.views import medicines
from reminderd.when import quantities
from reminderd.when.grammar.past import Past
from reminderd.when.plan import Plan


def medicine(
    state: ToolState,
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
    state.is_beyond_grammar = True
    actor = state.actor
    found = [actor.reminder(reminder_id)] if reminder_id else every_medicine(actor)
    gap = None if gap_hours is None else timedelta(hours=gap_hours)
    if action == "status":
        return state.show(_status(actor, [one for one in found if not one.cancelled_at]), found)
    if action in ("history", "report"):
        excerpt = Excerpt(actor, found, *times.read_days(actor, first_day, last_day, USUAL_DAYS))
        reply = excerpt.page() if action == "history" else excerpt.report()
        state.perform(*reply.intents)
        return state.show(Message(reply.text, reply.buttons), found)
    if action == "as_needed" and not reminder_id:
        return _set_as_needed(state, SetAsNeeded(content, gap, amount or None))
    reminder = state.given_or_just_set(reminder_id)
    if action == "as_needed":
        state.perform(SetCeiling(reminder.id, gap, amount or None))
    elif action in ("count", "refill", "uncount"):
        state.perform(*_stock_intents(reminder, action, amount, warn_days))
    else:
        state.perform(_marking(state, reminder, Mark(action), at, due, amount or None))
    return "Recorded. The receipt gives any warning."


def _set_as_needed(state: ToolState, setting: SetAsNeeded) -> str:
    state.perform(setting)
    actor = state.actor
    own = reminders.with_text(actor.session, actor.chat.id, actor.user.id, checked_text(setting.text))
    reminder = next(filter(doses.is_as_needed, own))
    state.stored_ids.append(reminder.id)
    return f"Stored. {state.line(reminder)}"


def _marking(
    state: ToolState, reminder: Reminder, mark: Mark, at: str, due: str, amount: str | None
) -> Intent:
    actor = state.actor
    taken_at, due_at = (state.instant(given) if given else None for given in (at, due))
    if due_at:
        return MarkDose(reminder.id, DueTime(due_at), mark, taken_at, amount, catches_up=True)
    told = which_dose.ToldDose(mark, Past(taken_at, taken_at, (taken_at,)) if taken_at else None, amount)
    match which_dose.markings(actor, reminder, told):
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


def carer(
    state: ToolState,
    action: Literal["alert", "share", "unshare", "remind", "show"],
    name: str,
    reminder_id: int = 0,
    minutes: int = 0,
    content: str = "",
    timestamp: str = "",
    repeat: str | None = None,
) -> str:
    """For a person linked by /care. alert: the carer is told if a dose has no answer after minutes (60).
    remind: sets a reminder for name, on their clock. show: what name shares, with ids.

    Args:
        reminder_id: Default: the one just set.
    """
    actor, delay = state.actor, timedelta(minutes=minutes) if minutes else None
    if action == "show":
        link = _link(actor, name, as_carer=True)
        return state.show(care_views.shared_list(actor, link), linking.shared_through(actor, link))
    if action == "remind":
        link, state.is_beyond_grammar = _link(actor, name, as_carer=True), True
        actor = replace(actor, person=link.person)
        start = times.read_start(actor, timestamp, fixed=state.counted_from_now)
        setting = SetReminder(content, Plan.of(times.read_schedule(start, repeat)), origin=state.origin)
        state.perform(linking.SetForPerson(setting, link.id, delay))
        return f"Stored for {stamp(actor, setting.plan.first)}. They are told."
    reminder = state.given_or_just_set(reminder_id)
    own_share = actor.share_of(reminder)
    link = own_share.link if own_share else _link(actor, name, as_carer=False)
    if action == "unshare":
        state.perform(linking.Unshare(reminder.id, link.id))
    else:
        alert_after = (delay or linking.USUAL_DELAY) if action == "alert" else None
        state.perform(linking.ShareReminder(reminder.id, link.id, alert_after))
    return "Done."


def _link(actor: Actor, name: str, *, as_carer: bool) -> Link:
    if len(found := linking.named(actor, name, carer=as_carer)) == 1:
        return found[0]
    names = ", ".join(
        quoted(linking.other_of(actor, link)) for link in linking.links_as(actor, carer=as_carer)
    )
    role = "The user looks after" if as_carer else "The user's carers are"
    raise ToolError(
        f"{role}: {names or 'nobody'}. If none is meant, say that /care, in private, makes a link."
    )
