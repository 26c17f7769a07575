"""The tool for sharing with a carer, and for what a carer asks."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

from reminderd.actions.creating import SetReminder
from reminderd.care import linking
from reminderd.core.actor import Actor
from reminderd.readers.claude import times
from reminderd.readers.claude.descriptions import quoted, stamp
from reminderd.readers.claude.scope import Scope, ToolError, tool
from reminderd.store.tables import Link
from reminderd.views import care as care_views
from reminderd.when.plan import Plan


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
        return scope.show(care_views.shared_list(actor, link), linking.shared_through(actor, link))
    if action == "remind":
        link, scope.is_beyond_grammar = _link(actor, name, as_carer=True), True
        actor = replace(actor, person=link.person)
        start = times.read_start(actor, timestamp, fixed=scope.counted_from_now)
        setting = SetReminder(content, Plan.of(times.read_schedule(start, repeat)), origin=scope.origin)
        scope.perform(linking.SetForPerson(setting, link.id, delay))
        return f"Stored for {stamp(actor, setting.plan.first)}. They are told."
    reminder = scope.given_or_just_set(reminder_id)
    own_share = actor.share_of(reminder)
    link = own_share.link if own_share else _link(actor, name, as_carer=False)
    if action == "unshare":
        scope.perform(linking.Unshare(reminder.id, link.id))
    else:
        alert_after = (delay or linking.USUAL_DELAY) if action == "alert" else None
        scope.perform(linking.ShareReminder(reminder.id, link.id, alert_after))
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
