"""The lines of a calendar: what is due in a stretch of time, and what became of it."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.core.record import shown_at
from reminderd.store import occurrences
from reminderd.store.tables import OccurrenceState, Reminder, ReminderStatus
from reminderd.views import outlook, wording
from reminderd.when.amounts import with_amount
from reminderd.when.instants import wall_time

WIDTH = 90
MOST_TIMES_IN_A_LINE = 4
MOST_TIMES = 60  # Of one reminder.
TRAVEL_SHIFTS_BY = timedelta(days=1)
MARKS: dict[str, str] = {
    OccurrenceState.DONE: "✅",
    OccurrenceState.SKIPPED: "⏭",
    OccurrenceState.WAITING: "💤",
    OccurrenceState.FAILED: "⚠️",
}


class Entry(NamedTuple):
    at: datetime
    line: str


def entries(actor: Actor, found: Sequence[Reminder], start: datetime, end: datetime) -> list[Entry]:
    """Those of the given reminders, in order. A reminder's coming times on one day share a line."""
    wanted, clock = set(found), actor.translator.clock
    recorded = [
        Entry(at, f"{MARKS.get(row.state, '▫️')} {clock(at)} {_title(actor, row.reminder, row.amount)}")
        for row in occurrences.in_chat(actor.session, actor.chat.id, start)
        if row.reminder in wanted and start <= (at := shown_at(row)) < end
    ]
    return sorted(
        [*recorded, *(entry for reminder in found for entry in _coming(actor, reminder, start, end))]
    )


def day_of(actor: Actor, instant: datetime) -> date:
    return wall_time(instant, actor.zone).date()


def doses(actor: Actor, reminder: Reminder, start: datetime, end: datetime) -> Iterator[outlook.Dose]:
    """The times of its plan that are still to ring in a stretch."""
    if (
        reminder.status == ReminderStatus.ACTIVE
        and reminder.due_at
        and reminder.due_at < end + TRAVEL_SHIFTS_BY
    ):
        coming = outlook.doses_after(actor, reminder, start - timing.SECOND)
        yield from takewhile(lambda dose: dose.at < end, coming)


def _coming(actor: Actor, reminder: Reminder, start: datetime, end: datetime) -> Iterator[Entry]:
    coming = islice(doses(actor, reminder, start, end), MOST_TIMES)
    for (_, amount), same in groupby(coming, lambda dose: (day_of(actor, dose.at), dose.amount)):
        slots = [dose.at for dose in same]
        clocks = [actor.translator.clock(slot) for slot in slots[:MOST_TIMES_IN_A_LINE]]
        clocks += ["…"] if len(slots) > MOST_TIMES_IN_A_LINE else []
        yield Entry(slots[0], f"• {', '.join(clocks)} {_title(actor, reminder, amount)}")


def _title(actor: Actor, reminder: Reminder, amount: str | None) -> str:
    return shorten(with_amount(reminder.text, amount), WIDTH) + wording.marks(actor, reminder)
