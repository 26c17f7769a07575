"""Giving back what a clock that was ahead has used up: times, snoozes, nags, and warnings."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from reminderd.core import doses, limits, record, states, timing
from reminderd.core.doses import Mark
from reminderd.medicines import supply
from reminderd.plans import owed
from reminderd.store import occurrences, outbox, versions
from reminderd.store.outbox import SentRing
from reminderd.store.shapes import Payload
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, OutboxKind, Reminder, Stock
from reminderd.store.transactions import Session
from reminderd.when.instants import GRACE

# After a smaller step back, ringing a time again would be a double dose. After a larger, silence is worse.
CLOCK_WAS_WRONG = timedelta(hours=12)
WORTH_A_NOTICE = timedelta(minutes=10)  # What rang less early than this was as good as on time.
LOOK_BACK = timedelta(days=7)  # For times that came while the clock was wrong.


def rewind_reminder(
    session: Session, reminder: Reminder, now: datetime, ahead_by: timedelta, sent: Sequence[SentRing]
) -> None:
    """Owes again the unanswered times that lie ahead after the clock was set back.

    After a small step back, those that have rung get a notice at their time instead.
    """
    has_kept_a_ring = _rewind_plan(session, reminder, now, rings_again=ahead_by > CLOCK_WAS_WRONG)
    rows = sorted(occurrences.around(session, reminder.id, now), key=lambda row: row.due_at)
    taken_since = [row.due_at for row in rows if (doses.taken_at(row) or now) > now]
    for row in rows:
        # A snooze that came back now could ring minutes after a later dose was taken.
        if all(due <= row.due_at for due in taken_since):
            _rewind_row(row, now, [ring for ring in sent if ring.occurrence_id == row.id])
        if row.sent_at and row.sent_at > now and record.has_rung_unanswered(row):
            _rewind_first_ring(session, row, now, really_at=row.sent_at - ahead_by)
    if not has_kept_a_ring and (latest := _latest_owed(rows, now)):
        _no_longer_missed(session, latest, now)
    reminder.warned_through = min(reminder.warned_through, now)
    timing.refresh(session, reminder, now)


def redate_doses(session: Session, now: datetime, ahead_by: timedelta) -> None:
    """Gives the doses that were ticked under the wrong clock their real times."""
    for row in occurrences.done_after(session, now + GRACE):
        assert row.answered_at
        row.answered_at = min(now, row.answered_at - ahead_by)
        if row.taken_at and row.taken_at > now:
            row.taken_at = row.answered_at


def rewind_stock(session: Session, stock: Stock, now: datetime) -> None:
    """Forgets the warnings that were sent before their time."""
    sent, (first, *rest) = supply.warnings_sent(stock), stock.ledger
    if datetime.fromisoformat(first["at"]) > now:
        stock.ledger = [first | {"at": now.isoformat()}, *rest]
    supply.note_warnings_sent(stock, min(sent, supply.forecast(session, stock, now).warnings_due(now)))


def _rewind_plan(session: Session, reminder: Reminder, now: datetime, *, rings_again: bool) -> bool:
    """Takes the doses that came too soon off the record. Returns whether one that has rung must stay."""
    version, known = versions.version_of(reminder), versions.record_of(reminder)
    ahead, kept = _came_too_soon(session, reminder, now), []
    for row in ahead:
        is_settled = row.sent_at or row.state in (OccurrenceState.SENDING, OccurrenceState.SKIPPED)
        if rings_again and reminder.rule and row.answered_at and row.sent_at and row.sent_at > now:
            _take_off_plan(session, row, now)
        elif row.state == OccurrenceState.DONE or row.answered_at or (is_settled and not rings_again):
            row.serial = row.serial or version.serial_at(row.due_at)  # Format 2 stored none.
            kept.append(row)
        else:
            occurrences.remove(session, row)
    if known.last_slot > now and (rings_again or len(kept) < len(ahead)):
        # A long jump leaves its oldest times without rows, and the clock may have been wrong during one.
        rows = occurrences.around(session, reminder.id, now)
        past = (row.due_at for row in rows if row.due_at <= now and not _is_answered_ahead(row))
        on_record = max([now - LOOK_BACK, reminder.created_at, *past])
        back_to = min(now, on_record) if any(row.missed for row in ahead) else now
        versions.write_record(reminder, owed.rewound(version, known, back_to))
    versions.write_record(reminder, record.load(session, reminder, now))
    return any(row.sent_at for row in kept)


def _take_off_plan(session: Session, row: Occurrence, now: datetime) -> None:
    """Frees a time whose ring came far too early and was answered. A dose that was taken stays on record.

    That is the unanswered dose of that time, if there is one, and otherwise one outside the plan.
    """
    if (taken := doses.taken_at(row)) is None:
        occurrences.remove(session, row)
        return
    half_gap = record.usual_gap(row.reminder, taken) / 2
    near = occurrences.due_between(session, row.reminder_id, taken - half_gap, min(now, taken + half_gap))
    if meant := [each for each in near if doses.mark_of(each) is Mark.UNMARKED]:
        states.complete(meant[-1], row.answered_by or row.reminder.user_id, taken)
        states.correct(meant[-1], row.taken_at, row.taken_amount)
        meant[-1].comment, meant[-1].reading = row.comment, row.reading
        occurrences.remove(session, row)
    else:
        row.serial, row.number, row.due_at, row.sent_at = None, None, taken, taken


def _came_too_soon(session: Session, reminder: Reminder, now: datetime) -> list[Occurrence]:
    """Returns the rows of the doses that have come, though their plan has them after now."""
    if reminder.fired_through <= now:
        return []
    reached = versions.version_of(reminder).serial_at(now)
    return [
        row
        for row in sorted(occurrences.around(session, reminder.id, now), key=lambda row: row.due_at)
        if (
            reached < row.serial <= reminder.come
            if row.serial
            else now < row.due_at <= reminder.fired_through
        )
    ]


def _latest_owed(rows: Sequence[Occurrence], now: datetime) -> Occurrence | None:
    """Returns the latest time that has come. Those left out ahead do not overtake one that never rang."""
    past = [row for row in rows if row.due_at <= now]
    for row in reversed(past):
        if not (row.state == OccurrenceState.SKIPPED and _was_left_out_ahead(row)):
            return row if row is past[-1] or not row.sent_at else None
    return None


def _was_left_out_ahead(row: Occurrence) -> bool:
    """Returns whether a skip covered it, or a pause that was set for a later day."""
    if row.cause == Cause.PAUSED and not row.answered_at:
        span = versions.version_of(row.reminder).silence_at(row.due_at)
        return bool(span and span.override.start)
    return row.cause == Cause.SKIPPED or _is_answered_ahead(row)


def _is_answered_ahead(row: Occurrence) -> bool:
    return row.answered_at is not None and row.answered_at < row.due_at


def _no_longer_missed(session: Session, row: Occurrence, now: datetime) -> None:
    """Opens again the latest time if it was missed, since nothing has really overtaken it.

    A notice in place of its ring stands if it was sent by now, or if the right clock finds the next near.
    """
    if row.state != OccurrenceState.MISSED or row.cause == Cause.LOST:
        return
    for notice in outbox.notices_of(session, row, OutboxKind.UNRUNG):
        if (notice.sent_at and notice.sent_at <= now) or record.near_next_dose(session, row, now):
            return
    if row.ring_at or not row.sent_at:
        states.wait_again(row)
    else:
        states.deliver(row, now)


def _rewind_row(row: Occurrence, now: datetime, sent: Sequence[SentRing]) -> None:
    """Gives back a snooze and the nags that rang early, and shortens one that began under the wrong clock."""
    snoozes = [ring.meant_for for ring in sent if not ring.is_nag and ring.meant_for > now]
    if row.state == OccurrenceState.MISSED and row.ring_at and row.ring_at > now:
        states.wait_again(row)
    elif record.has_rung_unanswered(row) and snoozes and row.answered_at and row.answered_at <= now:
        row.ring_at = snoozes[0]
        states.wait_again(row)
    elif row.state == OccurrenceState.WAITING and row.sent_at and row.due_at <= now:
        if row.ring_at and row.answered_at and row.answered_at > now:
            row.ring_at, row.answered_at = now + (row.ring_at - row.answered_at), now
    elif row.state == OccurrenceState.OPEN and row.due_at <= now and sent:
        row.nags = min(max(0, row.nags - sum(ring.is_nag for ring in sent)), limits.NAGS)
        states.deliver(row, now)


def _rewind_first_ring(session: Session, row: Occurrence, now: datetime, really_at: datetime) -> None:
    """Makes up for the first ring of an unanswered time, which went out under the wrong clock."""
    row.sent_at = max(row.due_at, really_at)  # If it was early, it counts as asked for at its time.
    if row.due_at - now >= WORTH_A_NOTICE:
        _queue_notice(session, row)
    elif row.due_at - really_at > CLOCK_WAS_WRONG:  # That was far too early to stand for this dose.
        row.sent_at = None
        states.miss(row)


def _queue_notice(session: Session, row: Occurrence) -> None:
    if all(notice.sent_at for notice in outbox.notices_of(session, row, OutboxKind.RANG_EARLY)):
        outbox.queue(
            session,
            row.reminder.chat_id,
            OutboxKind.RANG_EARLY,
            payload=Payload(due=row.due_at.isoformat()),
            reminder_id=row.reminder_id,
            not_before=row.due_at,
        )
