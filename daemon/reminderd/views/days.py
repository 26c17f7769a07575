"""The lines of a calendar: what is due in a stretch of time, and what became of it."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain, groupby, islice, takewhile
from typing import NamedTuple

from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.core.record import shown_at
from reminderd.store import occurrences, versions
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderStatus
from reminderd.views import outlook, wording
from reminderd.views.wording import LocalTimes
from reminderd.when.amounts import with_amount
from reminderd.when.instants import DAY, SECOND, check_year, localize

WIDTH = 90
MOST_TIMES_IN_A_LINE = 4
MOST_TIMES = 60  # Of one reminder in a day.
MOST_LINES = 60  # Of one reminder.
TRAVEL_SHIFTS_BY = timedelta(days=1)
MARKS: dict[str, str] = {
    OccurrenceState.DONE: "✅",
    OccurrenceState.SKIPPED: "⏭",
    OccurrenceState.WAITING: "💤",
    OccurrenceState.FAILED: "⚠️",
}


class DayLine(NamedTuple):
    day: date  # Where the user will be.
    at: datetime
    line: str
    reminder_id: int


def entries(actor: Actor, found: Sequence[Reminder], start: datetime, end: datetime) -> list[DayLine]:
    """Returns the lines of some reminders, in order. One's coming times on a day share a line."""
    wanted, local = set(found), LocalTimes.of(actor)
    recorded = [
        _line(actor, local, _mark(row), [at], row.reminder, wording.dose(row), _given(actor, row))
        for row in occurrences.in_chat(actor.session, actor.chat.id, start - _margin(local))
        if row.reminder in wanted and _is_within(local, at := shown_at(row), start, end)
    ]
    coming = (islice(_coming(actor, local, reminder, start, end), MOST_LINES) for reminder in found)
    return sorted(chain(recorded, *coming))


def same_every_day(actor: Actor, found: Sequence[Reminder], start: datetime, end: datetime) -> list[Reminder]:
    """Returns the daily repeats that are the same on every day of a stretch, so that one line will do."""
    titles = {
        reminder: with_amount(reminder.text, dose.amount)
        for reminder in found
        if (dose := next(rings(actor, reminder, start, end), None)) and _is_even(actor, reminder, start, end)
    }
    exceptions = {
        row.reminder
        for row in occurrences.in_chat(actor.session, actor.chat.id, start)
        if row.reminder in titles and min(row.due_at, shown_at(row)) < end
        if row.state == OccurrenceState.SKIPPED
        or row.due_at > actor.now
        or wording.dose(row) != titles[row.reminder]
    }
    return [reminder for reminder in titles if reminder not in exceptions]


def edges(actor: Actor, first: date, last: date) -> tuple[datetime, datetime]:
    """Returns when the first day begins and the last one ends."""
    start, end = (check_year(datetime.combine(day, time())) for day in (first, last))
    return localize(start, actor.zone), localize(end + DAY, actor.zone)


def rings(actor: Actor, reminder: Reminder, start: datetime, end: datetime) -> Iterator[outlook.Ring]:
    """Yields the times of its plan that are still to ring in a stretch."""
    is_due_by_then = reminder.due_at and reminder.due_at < end + TRAVEL_SHIFTS_BY
    if reminder.status == ReminderStatus.ACTIVE and is_due_by_then:
        coming = outlook.rings_after(actor, reminder, start - SECOND)
        yield from takewhile(lambda dose: dose.at < end, coming)


def _mark(row: Occurrence) -> str:
    return "⏸" if doses.is_paused(row) else "➕" if doses.is_extra(row) else MARKS.get(row.state, "▫️")


def _is_even(actor: Actor, reminder: Reminder, start: datetime, end: datetime) -> bool:
    """Returns whether it is a daily repeat that runs through a stretch, with one amount and no gap."""
    plan = versions.plan_of(reminder)
    if plan.stages or not plan.is_frequent:
        return False
    spans = [one for one in versions.version_of(reminder).spans if one.override.end or one.start > actor.now]
    return not (
        plan.first > max(start, actor.now) + DAY
        or (plan.last or end) < end - DAY
        or any(start <= at < end for at in plan.skipped | timing.answered_ahead(reminder))
        or any(span.start < end and start < span.end for span in spans)
    )


def _coming(
    actor: Actor, local: LocalTimes, reminder: Reminder, start: datetime, end: datetime
) -> Iterator[DayLine]:
    """Yields a line for each day and amount. The rest of a day with very many times is passed over."""
    nearby = rings(actor, reminder, start - _margin(local), end + _margin(local))
    coming = (dose for dose in nearby if _is_within(local, dose.at, start, end))
    for (day, _, amount), same in groupby(
        coming, lambda dose: (local.wall(dose.at).date(), local.zone(dose.at), dose.amount)
    ):
        slots = [dose.at for dose in islice(same, MOST_TIMES)]
        yield _line(actor, local, "•", slots, reminder, with_amount(reminder.text, amount))
        if len(slots) == MOST_TIMES:
            next_day = actor.start_of(day + DAY)
            yield from _coming(actor, local, reminder, next_day, end)
            return


def _given(actor: Actor, row: Occurrence) -> str:
    """Returns when a dependant's dose was given, and by whom if that is not plain."""
    if not (row.reminder.dependant and (at := doses.taken_at(row))):
        return ""
    when, name = actor.translator.brief(at, row.due_at), wording.marked_by(actor, row)
    return f" · {actor.translator.say('given {when}', when=when)}" + (f" ({name})" if name else "")


def _margin(local: LocalTimes) -> timedelta:
    return TRAVEL_SHIFTS_BY if local.changes else timedelta()


def _is_within(local: LocalTimes, instant: datetime, start: datetime, end: datetime) -> bool:
    """Returns whether an instant lies in a stretch. During a trip, that is meant on the clock there."""
    if local.zone(instant) != local.present_zone:
        instant = localize(local.wall(instant), local.present_zone)
    return start <= instant < end


def _line(
    actor: Actor,
    local: LocalTimes,
    mark: str,
    slots: Sequence[datetime],
    reminder: Reminder,
    label: str,
    after: str = "",
) -> DayLine:
    clocks = [local.clock(slot) for slot in slots[:MOST_TIMES_IN_A_LINE]]
    clocks += ["…"] if len(slots) > MOST_TIMES_IN_A_LINE else []
    when = ", ".join(clocks) + local.zone_note(slots[0])
    what = shorten(label, WIDTH) + wording.marks(actor, reminder) + after
    return DayLine(local.wall(slots[0]).date(), slots[0], f"{mark} {when} {what}", reminder.id)
