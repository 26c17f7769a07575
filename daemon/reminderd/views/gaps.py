"""The gap between the last dose and the next, when a change has made it unusual."""

from datetime import datetime
from typing import NamedTuple

from reminderd.core import plans, record, timing
from reminderd.core.actor import Actor
from reminderd.store import occurrences
from reminderd.store.tables import Reminder, ReminderStatus

UNUSUAL_BY = 1 / 6  # Of the usual gap: four hours for a daily dose.
LONGEST_TOLD = 2.5  # Usual gaps. A longer one was plainly asked for.
SHORTEST_OFFERED = 1 / 3


class Gap(NamedTuple):
    last: datetime
    next: datetime
    other: datetime | None  # The time that could come next instead.


def unusual(actor: Actor, reminder: Reminder) -> Gap | None:
    course = plans.course_of(reminder)
    if reminder.status != ReminderStatus.ACTIVE or not (reminder.due_at and course.times.is_frequent):
        return None
    slot, live = reminder.due_at, occurrences.live_of(actor.session, reminder)
    is_own_row = any(row.ring_at == slot and row.sent_at for row in live)
    last = record.last_dose(actor.session, reminder, actor.now, or_rung=slot > actor.now)
    if last is None or course.break_ends or is_own_row or not (usual := record.usual_gap(reminder, slot)):
        return None
    share = (max(slot, actor.now) - last) / usual
    if not UNUSUAL_BY <= abs(share - 1) <= LONGEST_TOLD - 1:
        return None
    other = None
    if slot == course.next == timing.next_slot(reminder):
        other = course.times.after(slot) if share < 1 else course.times.previous(slot)
    is_possible = other and other > actor.now and other - last >= usual * SHORTEST_OFFERED
    return Gap(last, max(slot, actor.now), other if is_possible else None)


def line(actor: Actor, reminder: Reminder) -> list[str]:
    gap = unusual(actor, reminder)
    return (
        [
            actor.translator.say(
                "That is {gap} after your last.", gap=actor.translator.rough_duration(gap.next - gap.last)
            )
        ]
        if gap
        else []
    )
