"""Turning the doses that a plan owes into occurrences, and stopping and restarting that."""

from collections.abc import Sequence
from datetime import datetime

from reminderd.core import states, timing
from reminderd.plans import owed
from reminderd.plans.owed import Dose
from reminderd.plans.version import Silence, Version
from reminderd.store import occurrences, versions
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, StoppedBy
from reminderd.store.transactions import Session
from reminderd.when.instants import SECOND

SILENCED = {Silence.SKIP: Cause.SKIPPED, Silence.PAUSE: Cause.PAUSED}
STOPPED: dict[str | None, str] = {
    StoppedBy.UNREACHABLE: "the chat was unreachable",
    StoppedBy.REVOKED: "the user was revoked",
}


def catch_up(session: Session, reminder: Reminder, live: list[Occurrence], now: datetime) -> None:
    """Gives each dose that has come a row. The latest that is owed waits to ring, and joins `live`."""
    version = versions.version_of(reminder)
    doses, left_out, record = owed.arrived(version, versions.record_of(reminder), now)
    versions.write_record(reminder, record)
    if not doses:
        return
    rows = [_add_row(session, reminder, version, dose) for dose in doses]
    rows[0].missed = left_out
    *unsent, latest = [row for row in rows if row.state == OccurrenceState.WAITING] or rows[-1:]
    for row in unsent:
        row.cause = STOPPED.get(reminder.stopped_by, Cause.DOWNTIME)
    for earlier in (*live, *unsent):
        if not (latest.ring_at or earlier.state == OccurrenceState.OPEN or version.is_paused(latest.due_at)):
            continue  # The latest will not ring, so nothing would say that this one was missed.
        if _is_overtaken(earlier, latest.due_at):
            latest.missed += 0 if earlier.sent_at or latest.ring_at is None else 1 + earlier.missed
            states.miss(earlier)
    live.append(latest)


def add_row_ahead(session: Session, reminder: Reminder, dose: Dose) -> Occurrence:
    """Gives a dose its row before its time, so that it can be taken, skipped or moved."""
    reminder.ahead = sorted([*reminder.ahead, dose.serial])
    return _add_row(session, reminder, versions.version_of(reminder), dose)


def hold_back(reminder: Reminder, live: Sequence[Occurrence], now: datetime) -> None:
    """Updates its status. If it is not to ring now, what is queued waits until it comes to life again."""
    timing.update_status(reminder, live, now)
    for occurrence in live if reminder.is_paused or reminder.cancelled_at else ():
        if occurrence.state == OccurrenceState.SENDING:
            states.wait_again(occurrence)


def stop(session: Session, found: Sequence[Reminder], by: StoppedBy, now: datetime) -> None:
    """Keeps reminders from ringing, with no change to their plans."""
    live = occurrences.live(session, [reminder.id for reminder in found])
    for reminder in found:
        reminder.stopped_by = by
        hold_back(reminder, live[reminder.id], now)


def carry_on(session: Session, reminder: Reminder, now: datetime) -> None:
    """Takes up a reminder that was stopped or paused. What was held up rings late, and its row says why."""
    live = occurrences.live_of(session, reminder)
    pause = None if reminder.stopped_by else versions.version_of(reminder).pause
    held_until = min(now, pause.end - SECOND) if pause else now
    catch_up(session, reminder, live, held_until)
    for row in live:
        if row.state == OccurrenceState.WAITING and row.ring_at and row.ring_at <= held_until:
            row.cause = STOPPED.get(reminder.stopped_by, Cause.PAUSED)
        if pause and pause.override.is_stay and row.ring_at and row.ring_at <= held_until:
            _let_go(row)
    reminder.stopped_by = None
    timing.update_status(reminder, live, now)


def retry(session: Session, reminder: Reminder, now: datetime) -> None:
    """Sends failed deliveries again, and takes up a reminder that a failure stopped."""
    stuck = [OccurrenceState.FAILED, *([OccurrenceState.SENDING] if reminder.problem else [])]
    reminder.problem = None
    for occurrence in occurrences.live_of(session, reminder):
        if occurrence.state in stuck:
            states.wait_again(occurrence)
    if reminder.stopped_by == StoppedBy.UNREACHABLE:
        carry_on(session, reminder, now)
    timing.refresh(session, reminder, now)


def _let_go(row: Occurrence) -> None:
    """Ends a time that a stay has held up. One that had rung may have been taken."""
    if row.sent_at:
        states.miss(row)
    else:
        states.pass_over(row, Cause.PAUSED)
        row.answered_at = row.answered_by = None  # Of any move.


def _add_row(session: Session, reminder: Reminder, version: Version, dose: Dose) -> Occurrence:
    row = states.new_occurrence(reminder, dose.at, dose.amount)
    row.serial, row.number = dose.serial, version.number_of(dose.serial)
    if dose.silence:
        states.pass_over(row, SILENCED[dose.silence])
    return occurrences.add(session, row)


def _is_overtaken(earlier: Occurrence, due_at: datetime) -> bool:
    """Returns whether a later dose makes an earlier one missed. One snoozed to after it still rings."""
    if earlier.state == OccurrenceState.WAITING:
        return earlier.due_at < due_at and earlier.ring_at is not None and earlier.ring_at <= due_at
    return earlier.due_at < due_at and earlier.state in (OccurrenceState.SENDING, OccurrenceState.OPEN)
