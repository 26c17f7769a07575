"""Two tools for the record, as-needed doses, stock and carers. Each call names one action."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from reminderd.actions import care, stock
from reminderd.actions.as_needed import SetAsNeeded, SetCeiling
from reminderd.actions.creating import SetReminder
from reminderd.actions.doses import MarkDose
from reminderd.actions.intents import Intent
from reminderd.actions.occurrences import DueTime
from reminderd.assistant.claude import times
from reminderd.assistant.claude.lines import quoted, stamp
from reminderd.assistant.claude.scope import Scope, ToolError, tool
from reminderd.assistant.commands import dose_words, marking
from reminderd.assistant.commands.record import Selection
from reminderd.assistant.commands.stock import stock_of
from reminderd.core import doses, supply
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import Message
from reminderd.store.tables import Link, Reminder
from reminderd.views import care as care_views
from reminderd.views import medicines
from reminderd.when import quantities
from reminderd.when.grammar.past import Past
from reminderd.when.instants import check_year, localize
from reminderd.when.plan import Plan

MOST_LISTED = 20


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
    reminder = scope.actor.reminder(reminder_id) if reminder_id else None
    actor = scope.actor.about(reminder) if reminder else scope.actor
    found = [reminder] if reminder else dose_words.named("", dose_words.nameable(actor, None)[1])
    gap = None if gap_hours is None else timedelta(hours=gap_hours)
    if action == "status":
        return _show(scope, found, _status(actor, dose_words.in_use(found)))
    if action in ("history", "report"):
        selection = _selection(actor, found, first_day, last_day)
        reply = selection.page() if action == "history" else selection.report()
        scope.perform(*reply.intents)
        return _show(scope, found, Message(reply.text, reply.buttons))
    if action == "as_needed" and not reminder:
        log = SetAsNeeded(content, gap, amount or None)
        return _new(scope, log)
    if not (reminder := reminder or _just_stored(scope)):
        raise ToolError("Give reminder_id.")
    if action == "as_needed":
        scope.perform(SetCeiling(reminder.id, gap, amount or None))
    elif action in ("count", "refill", "uncount"):
        scope.perform(*_stock_intents(reminder, action, amount, warn_days))
    else:
        scope.perform(_marking(actor, reminder, Mark(action), at, due, amount or None))
    return "Recorded. The receipt gives any warning."


@tool
def carer(
    scope: Scope,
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
    actor, delay = scope.actor, timedelta(minutes=minutes) if minutes else None
    if action == "show":
        link = _link(actor, name, as_carer=True)
        return _show(scope, care.shared_through(actor, link), care_views.shared_list(actor, link))
    if action == "remind":
        link, scope.is_beyond_grammar = _link(actor, name, as_carer=True), True
        start = times.read_start(replace(actor, person=link.person), timestamp, fixed=scope.counted_from_now)
        setting = SetReminder(content, Plan.of(times.read_schedule(start, repeat)), origin=scope.origin)
        scope.perform(care.SetForPerson(setting, link.id, delay))
        return f"Stored for {stamp(replace(actor, person=link.person), setting.plan.first)}. They are told."
    if not (reminder := actor.reminder(reminder_id) if reminder_id else _just_stored(scope)):
        raise ToolError("Give reminder_id.")
    own = actor.share_of(reminder)
    link = own.link if own else _link(actor, name, as_carer=False)
    sharing = care.ShareReminder(
        reminder.id, link.id, (delay or care.USUAL_DELAY) if action == "alert" else None
    )
    scope.perform(care.Unshare(reminder.id, link.id) if action == "unshare" else sharing)
    return "Done."


def _link(actor: Actor, name: str, *, as_carer: bool) -> Link:
    if len(found := care.named(actor, name, carer=as_carer)) == 1:
        return found[0]
    names = ", ".join(quoted(care.other_of(actor, link)) for link in care.links_as(actor, carer=as_carer))
    role = "The user looks after" if as_carer else "The user's carers are"
    raise ToolError(
        f"{role}: {names or 'nobody'}. If none is meant, say that /care, in private, makes a link."
    )


def _just_stored(scope: Scope) -> Reminder | None:
    return scope.actor.reminder(scope.stored_ids[-1]) if scope.stored_ids else None


def _new(scope: Scope, log: SetAsNeeded) -> str:
    scope.perform(log)
    actor = scope.actor
    logs = filter(doses.is_as_needed, dose_words.in_use(dose_words.nameable(actor, None)[1]))
    reminder = next(reminder for reminder in logs if reminder.text == log.text.strip())
    scope.stored_ids.append(reminder.id)
    return f"Stored. {scope.line(reminder)}"


def _marking(actor: Actor, reminder: Reminder, mark: Mark, at: str, due: str, amount: str | None) -> Intent:
    taken_at, due_at = (
        localize(*times.read_start(actor, given)[:2]) if given else None for given in (at, due)
    )
    if due_at:
        return MarkDose(reminder.id, DueTime(due_at), mark, taken_at, amount, catches_up=True)
    account = marking.Account(mark, Past(taken_at, taken_at, (taken_at,)) if taken_at else None, amount)
    match marking.intents_for(actor, reminder, account):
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


def _selection(actor: Actor, found: list[Reminder], first: date | None, last: date | None) -> Selection:
    def midnight(day: date) -> datetime:
        return localize(check_year(datetime.combine(day, time())), actor.zone)

    lately = Selection.lately(actor, found)
    end = midnight(last + timedelta(days=1)) if last else lately.end
    return Selection(actor, found, midnight(first) if first else end - (lately.end - lately.start), end)


def _status(actor: Actor, found: list[Reminder]) -> Message:
    logs = [
        "\n".join([reminder.text, *medicines.limits(actor, reminder), *medicines.standing(actor, reminder)])
        for reminder in filter(doses.is_as_needed, found)
    ]
    is_counted = any(supply.stock_of(actor.session, reminder) for reminder in found)
    return Message("\n\n".join([*logs, stock_of(actor, found).text] if is_counted or not logs else logs))


def _show(scope: Scope, found: list[Reminder], view: Message) -> str:
    if view not in scope.views:
        scope.views.append(view)
    for reminder in found:
        scope.note_shown(reminder)
    theirs = [
        scope.line(reminder) for reminder in found[:MOST_LISTED] if reminder.chat is not scope.actor.chat
    ]
    return "\n".join([f"The user will see this, so do not repeat it:\n{view.text}", *theirs])
