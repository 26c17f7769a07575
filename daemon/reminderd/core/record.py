"""What a reminder's occurrences say about its doses."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from reminderd.core import doses, timing
from reminderd.plans import owed
from reminderd.plans.record import DoseEntry, Fate, Record
from reminderd.store import medicines, occurrences, outbox
from reminderd.store.tables import LONG_AGO, Cause, Medicine, Occurrence, OccurrenceState, Reminder
from reminderd.store.transactions import Session
from reminderd.store.versions import plan_of, record_of, version_of
from reminderd.when.instants import SECOND

FATES: dict[str, Fate] = {
    OccurrenceState.WAITING: Fate.WAITING,
    OccurrenceState.MISSED: Fate.MISSED,
    OccurrenceState.DONE: Fate.TAKEN,
    OccurrenceState.SKIPPED: Fate.SKIPPED,
}


class RecentDose(NamedTuple):
    at: datetime  # When it was taken, or else asked for.
    due: datetime
    row: Occurrence | None  # None if it rang under a wrong clock, and has been taken off the record.
    meant_for: datetime = LONG_AGO  # The time of the ring, snooze or nag that asked for it.

    @property
    def is_taken(self) -> bool:
        return self.row is not None and self.row.state == OccurrenceState.DONE


def load(session: Session, reminder: Reminder, now: datetime) -> Record:
    """Returns a reminder's record with its entries, as `replan` needs it."""
    return from_rows(reminder, rows_for(session, reminder, now), now)


def rows_for(session: Session, reminder: Reminder, now: datetime) -> list[Occurrence]:
    """Returns the rows that its record has entries for, oldest first."""
    rows = {*occurrences.around(session, reminder.id, now), *occurrences.live_of(session, reminder)}
    if reminder.rule and plan_of(reminder).end_parts:
        rows.update(occurrences.skipped_in_course(session, reminder.id))
    if reminder.ahead:  # A dose that was moved far forward may be older than the latest few.
        rows.update(occurrences.with_serials(session, reminder.id, reminder.ahead))
    return sorted(rows, key=lambda row: (row.due_at, row.id))


def from_rows(reminder: Reminder, rows: Sequence[Occurrence], now: datetime) -> Record:
    return record_of(reminder).with_entries([_entry(row, now) for row in rows])


def usual_gap(reminder: Reminder, slot: datetime) -> timedelta:
    """Returns how long its plan leaves between the dose at an instant, or the next, and the one before."""
    plan = plan_of(reminder)
    slot = plan.after(slot - SECOND) or slot
    return (plan.times_at(slot) if plan.stages else plan).gap_before(slot)


def near_next_dose(session: Session, row: Occurrence, now: datetime) -> datetime | None:
    """Returns the same medicine's next dose after a row, if it is under half a gap away or has come."""
    near = []
    for reminder in medicines.reminders_of(session, row.reminder.medicine) if row.reminder.medicine else ():
        if reminder.cancelled_at or reminder.problem or reminder.is_paused or doses.is_as_needed(reminder):
            continue
        later = [
            other for other in occurrences.around(session, reminder.id, now) if other.due_at > row.due_at
        ]
        coming = [shown_at(other) for other in later if other.state != OccurrenceState.SKIPPED]
        if following := min(filter(None, [timing.next_time(reminder), *coming]), default=None):
            gap = usual_gap(reminder, following) if reminder is row.reminder else following - row.due_at
            near += [following] if following > row.due_at and following - now < gap / 2 else []
    return min(near, default=None)


def recent_doses(session: Session, medicine: Medicine, since: datetime, now: datetime) -> list[RecentDose]:
    """Returns the doses of a medicine that were taken since an instant, or asked for and are not marked."""
    found = [
        RecentDose(min(at, now), row.due_at, row)
        for row in medicines.doses(session, medicine, since, now)
        if (at := doses.taken_at(row) or rang_at(row)) and at > since
    ]
    # Only the messages show a nag, a snooze, and a ring that a wrong clock has sent.
    for sent, rung in outbox.asking_since(session, medicine, since):
        due = datetime.fromisoformat(sent.payload.get("due", now.isoformat()))
        row = rung if sent.occurrence_id else occurrences.due_at(session, sent.reminder_id or 0, due)
        if sent.sent_at and not (row and doses.mark_of(row) is not doses.Mark.UNMARKED):
            found.append(RecentDose(min(sent.sent_at, now), row.due_at if row else due, row, due))
    return found


def unanswered(session: Session, reminder: Reminder) -> Occurrence | None:
    """Returns the latest occurrence that has come due and is neither done nor skipped."""
    live = occurrences.live_of(session, reminder)
    return next((row for row in reversed(live) if row.sent_at or row.state != OccurrenceState.WAITING), None)


def has_rung_unanswered(row: Occurrence) -> bool:
    """Returns whether a time has rung, is not marked, and is not snoozed."""
    return row.sent_at is not None and row.state in (OccurrenceState.OPEN, OccurrenceState.MISSED)


def rang_at(row: Occurrence) -> datetime | None:
    """Returns when a time first rang. One that a restore has lost is taken to have rung when it was due."""
    return row.sent_at or (row.due_at if row.cause == Cause.LOST else None)


def shown_at(occurrence: Occurrence) -> datetime:
    """Returns the time that it was snoozed or moved to, or else its own."""
    return (occurrence.state == OccurrenceState.WAITING and occurrence.ring_at) or occurrence.due_at


def is_nearer(occurrence: Occurrence, now: datetime) -> bool:
    """Returns whether it is nearer to now than its series' next time is."""
    slot = timing.next_time(occurrence.reminder)
    return (
        slot is None or occurrence.state == OccurrenceState.WAITING or now - occurrence.due_at <= slot - now
    )


def count_short(session: Session, reminder: Reminder, now: datetime) -> int:
    """Counts the doses of a course that skips and pauses have used up, and that have not been made up for."""
    version = version_of(reminder)
    return max(0, owed.count_short(version, load(session, reminder, now))) if version.total else 0


def _entry(row: Occurrence, now: datetime) -> DoseEntry:
    fate = FATES.get(row.state, Fate.OPEN)
    if fate is Fate.SKIPPED and row.answered_at is None:
        fate = Fate.PASSED_OVER
    return DoseEntry(
        row.id,
        row.serial,
        row.due_at,
        fate,
        row.number,
        row.amount,
        rings_at=row.ring_at if fate is Fate.WAITING else None,
        rang_at=rang_at(row) or (now if row.state == OccurrenceState.SENDING else None),
        taken_at=doses.taken_at(row),
        answered_at=row.answered_at,
    )
