"""What an import would set or change, in words."""

from collections.abc import Iterator
from datetime import datetime

from reminderd.actions.imports import TIMES_COMPARED, AddFromFile, FollowEvent
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.views.rules import describe_rule
from reminderd.when.plan import Plan

TEXT_SHOWN = 80
DATES_SHOWN = 3


def addition(actor: Actor, adding: AddFromFile) -> str:
    when = actor.translator.say("As needed") if adding.is_as_needed else _times(actor, adding.plan)
    paused = f" ({actor.translator.say('paused')})" if adding.is_paused else ""
    return actor.translator.labelled(shorten(adding.text, TEXT_SHOWN), when + paused)


def restored(actor: Actor, reminder: Reminder) -> str:
    translator, text = actor.translator, shorten(reminder.text, TEXT_SHOWN)
    if reminder.is_paused:
        return translator.labelled(text, translator.say("paused"))
    if reminder.due_at and reminder.due_at <= actor.now:
        when = translator.moment(reminder.due_at)
        return translator.say("{text}: rings at once, since it was due {when}", text=text, when=when)
    return translator.labelled(text, translator.moment(reminder.due_at)) if reminder.due_at else text


def difference(actor: Actor, change: FollowEvent) -> str:
    """Returns how the newer copy of an event differs from its reminder."""
    reminder = actor.reminder(change.reminder_id)
    text = shorten(reminder.text, TEXT_SHOWN)
    return actor.translator.labelled(text, "; ".join(_differences(actor, change, reminder)))


def _differences(actor: Actor, change: FollowEvent, reminder: Reminder) -> Iterator[str]:
    translator, say = actor.translator, actor.translator.say
    if change.cancels:
        when = translator.moment(reminder.due_at or versions.plan_of(reminder).first)
        yield say("cancelled, so no longer {when}", when=when)
        return
    if change.plan:
        yield from _new_times(actor, reminder, change.plan)
    if change.text != reminder.text:
        yield say("now called “{text}”", text=shorten(change.text, TEXT_SHOWN))
    if change.details:
        yield say("now with “{details}”", details=shorten(change.details, TEXT_SHOWN))
    elif change.details is not None:
        yield say("now without its place, notes or link")
    if change.warnings:
        leads = translator.join([translator.duration(lead) for lead in change.warnings])
        yield say("now with a warning {leads} before", leads=leads)
    elif change.warnings is not None:
        yield say("now without warnings")


def _new_times(actor: Actor, reminder: Reminder, new: Plan) -> Iterator[str]:
    say, old = actor.translator.say, versions.plan_of(reminder)
    old_rule, new_rule = old.unskipped, new.unskipped
    if old.rule and new.rule and _outline(actor, old_rule) == _outline(actor, new_rule):
        if gone := _dates(actor, new.skipped - old.skipped - timing.answered_ahead(reminder)):
            yield say("no longer on {dates}", dates=gone)
        if back := _dates(actor, old.skipped - new.skipped):
            yield say("now also on {dates}", dates=back)
    else:
        yield say("now {new}, instead of {old}", new=_times(actor, new), old=_times(actor, old))


def _outline(actor: Actor, plan: Plan) -> object:
    return plan.upcoming(actor.now, TIMES_COMPARED), plan.last


def _dates(actor: Actor, instants: frozenset[datetime]) -> str:
    coming = sorted(at for at in instants if at > actor.now)
    return ", ".join(map(actor.translator.moment, coming[:DATES_SHOWN])) + ", …" * (len(coming) > DATES_SHOWN)


def _times(actor: Actor, plan: Plan) -> str:
    translator, following = actor.translator, plan.after(actor.now)
    when = translator.moment(following or plan.last or plan.first)
    if not (plan.rule and following):
        return when
    # A count would take in the times that have passed or are left out.
    is_counted = "COUNT" in plan.parts and plan.last and (plan.skipped or following != plan.first)
    rule = describe_rule(plan.ending_at(plan.last) if is_counted and plan.last else plan, translator)
    zone = "" if plan.zone == actor.zone or plan.is_elapsed else f" ({plan.zone.key})"
    return translator.say("{rule}, next {when}", rule=rule + zone, when=when)
