"""The limits on what a reminder may hold."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.store.tables import Chat
from reminderd.text.language import Refusal
from reminderd.when.instants import GRACE, SECOND, wall_time
from reminderd.when.plan import Plan


def check_time(actor: Actor, instant: datetime) -> None:
    if instant < actor.now - GRACE:
        when, now = actor.translator.moment(instant), actor.translator.moment(actor.now)
        raise Refusal("{when} has already passed: it is now {now}.", when=when, now=now)
    if instant.year > actor.now.year + limits.YEARS_AHEAD:
        raise Refusal("That is more than {n} years away, which is the limit.", n=limits.YEARS_AHEAD)


def joined_part_way(actor: Actor, plan: Plan) -> Plan:
    """Returns a cycle whose first day has passed from its next time on, and any other plan as it is."""
    if plan.cycles and plan.first < actor.now - GRACE:
        return plan.continued(plan.after(actor.now) or plan.first)
    return plan


def check_room(held: int) -> None:
    """Refuses another reminder if the `held` ones have reached the user's limit."""
    if held >= limits.REMINDERS_PER_USER:
        raise Refusal(
            "You have {n} reminders, which is the limit. Cancel some first.", n=limits.REMINDERS_PER_USER
        )


def checked_text(text: str) -> str:
    if not (text := text.replace("\0", "").strip()):
        raise Refusal("A reminder needs some text.")
    if limits.length(text) > limits.TEXT_LENGTH:
        raise Refusal("That text is too long: the limit is {n} characters.", n=limits.TEXT_LENGTH)
    return text


def checked_nag(every: timedelta | None) -> int | None:
    shortest, longest = limits.NAG_INTERVALS
    if every and not shortest <= every <= longest:
        raise Refusal("Nags can be from one minute to {n} days apart.", n=longest.days)
    return int(every.total_seconds()) if every else None


def checked_warnings(leads: Sequence[timedelta]) -> list[int]:
    if len(leads) > limits.WARNINGS or not all(SECOND <= lead <= limits.WARNING_LEAD for lead in leads):
        raise Refusal("A reminder can have up to {n} warnings, each up to a year ahead.", n=limits.WARNINGS)
    return sorted({int(lead.total_seconds()) for lead in leads}, reverse=True)


def follows_user(actor: Actor, chat: Chat, plan: Plan) -> bool:
    """Returns whether it is a time on the user's own clock. "In 3 days" is not: it is counted from now."""
    if plan.zone_named or chat.is_group or plan.zone != actor.zone:
        return False
    clock = wall_time(actor.now, actor.zone)
    return bool(plan.rule) or (not plan.is_elapsed and f"{plan.start:%R}" != f"{clock:%R}")
