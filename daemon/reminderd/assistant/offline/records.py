"""Questions about what has rung and what was done, answered from the record."""

from datetime import timedelta

from reminderd.assistant import subject
from reminderd.assistant.commands import targets
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Reply
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.store import occurrences
from reminderd.store.tables import OccurrenceState, Reminder
from reminderd.views import lists
from reminderd.when.instants import wall_time

LOOKED_BACK = timedelta(days=62)  # Last month's bill too.
MOST_SHOWN = 6


def did_i(actor: Actor, what: str, yesterday: str = "", last: str = "") -> Reply:
    wanted = targets.keywords(what) - {"morning", "evening", "night"}
    recorded = occurrences.in_chat(actor.session, actor.chat.id, actor.now - LOOKED_BACK)
    likeness = {each: _likeness(wanted, each) for each in {each.reminder for each in recorded}}
    best = max(likeness.values(), default=0)
    found = [each for each in recorded if best and likeness[each.reminder] == best]
    if not found:
        raise NoTask("Nothing like that has come due lately, so I have no record of it.")
    if last:
        return Reply(
            lists.record(actor, ([each for each in found if each.state == OccurrenceState.DONE] or found)[:1])
        )
    day = actor.today - timedelta(days=bool(yesterday))
    if that_days := [each for each in found if wall_time(each.due_at, actor.zone).date() == day]:
        return Reply(lists.record(actor, that_days[::-1][-MOST_SHOWN:]))
    latest = lists.record(actor, found[:1])
    if not timing.plan_of(found[0].reminder).is_frequent:
        return Reply(latest)
    none = actor.translator.say(
        "None has come due on {day}. This is the latest:", day=actor.translator.date(day)
    )
    return Reply(f"{none}\n\n{latest}")


def last_rang(actor: Actor) -> Reply:
    if not (rang := list(subject.rang(actor))):
        raise NoTask("No reminder has rung in the past week.")
    return Reply(lists.record(actor, rang[:1]), about=rang[0].reminder_id)


def _likeness(wanted: set[str], reminder: Reminder) -> int:
    """One word in common is too little where both have others: "call Mum" is not "call Bo"."""
    own = targets.keywords(reminder.text)
    shared = wanted & own
    is_alike = len(shared) > 1 or shared in (wanted, own)
    return len(shared) if is_alike and not targets.is_errand_for(reminder, wanted) else 0
