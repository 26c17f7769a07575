"""The gap between the last dose and the next, when a change has made it unusual."""

from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.actions import travel
from reminderd.core import doses, limits, record, timing
from reminderd.core.actor import Actor
from reminderd.store import medicines, occurrences
from reminderd.store.tables import Occurrence, Reminder, ReminderKind, ReminderStatus

UNUSUAL_BY = 1 / 6  # Of the usual gap: four hours for a daily dose.
LONGEST_TOLD = timedelta(hours=60)  # A longer gap was plainly asked for.
SHORTEST_OFFERED = 1 / 3


class Gap(NamedTuple):
    last: datetime
    next: datetime
    other: datetime | None  # The time that could come next instead.


def unusual(actor: Actor, reminder: Reminder) -> Gap | None:
    if reminder.kind != ReminderKind.PLAIN:
        return None
    rest = timing.remainder_of(reminder)
    if reminder.status != ReminderStatus.ACTIVE or not (reminder.due_at and rest.times.is_frequent):
        return None
    slot, live = reminder.due_at, occurrences.live_of(actor.session, reminder)
    if reminder.follows_user and any(at < slot for at, _ in travel.zone_changes(actor, reminder.user_id)):
        return None  # That dose will move, and the note of the trip tells its gap.
    is_own_row = any(row.ring_at == slot and (row.sent_at or row.due_at <= actor.now < slot) for row in live)
    known, now = record.load(actor.session, reminder, actor.now), actor.now
    last = max(
        filter(None, [known.last_taken(now), known.last_asked(now) if slot > now else None]), default=None
    )
    if last is None or rest.break_ends or is_own_row or not (usual := record.usual_gap(reminder, slot)):
        return None
    # A skip does not make a gap unusual, but the gap that is told is from a dose that was not skipped.
    gap = max(slot, actor.now) - max(last, known.last_answered(now) or last)
    if abs(gap - usual) < usual * UNUSUAL_BY or gap > max(LONGEST_TOLD, usual * 2):
        return None
    other = None
    if slot == rest.next == timing.next_time(reminder):
        other = rest.times.after(slot) if gap < usual else rest.times.previous(slot)
    is_possible = (
        other
        and other > actor.now
        and other - last >= usual * SHORTEST_OFFERED
        and not occurrences.due_at(actor.session, reminder.id, other)
    )
    return Gap(last, max(slot, actor.now), other if is_possible else None)


def line(actor: Actor, reminder: Reminder) -> list[str]:
    if not (gap := unusual(actor, reminder)):
        return []
    length = actor.translator.rough_duration(gap.next - gap.last)
    return [actor.translator.say("That is {gap} after your last.", gap=length)]


def after_another(actor: Actor, row: Occurrence) -> list[str]:
    """Returns how long after the last dose an extra came, or a planned one after any logged since it rang."""
    translator, medicine, at = actor.translator, row.reminder.medicine, doses.taken_at(row)
    if not (medicine and at) or doses.is_as_needed(row.reminder):
        return []
    since = at - limits.LONGEST_GAP if doses.is_extra(row) else row.due_at
    others = medicines.doses(actor.session, medicine, since, at)
    if not doses.is_extra(row):
        others = [other for other in others if doses.is_logged(other) and since <= other.due_at <= at]
    seen = [other for other in others if other is not row and actor.can_see(other.reminder)]
    last, lines = max(filter(None, map(doses.taken_at, seen)), default=None), []
    if last:
        gap, when = translator.rough_duration(abs(at - last)), translator.brief(last, actor.now)
        lines.append(
            translator.say("⚠️ That is less than a minute after the last dose, taken {when}.", when=when)
            if abs(at - last) < timedelta(minutes=1)
            else translator.say("⚠️ That is {gap} after the last dose, taken {when}.", gap=gap, when=when)
        )
    unmarked = [other for other in seen if not doses.taken_at(other) and (not last or other.due_at > last)]
    if unmarked:
        when = translator.brief(max(other.due_at for other in unmarked), actor.now)
        lines.append(translator.say("⚠️ The one due {when} is still not marked.", when=when))
    return lines
