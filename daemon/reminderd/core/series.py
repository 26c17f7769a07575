"""Turning a reminder's times into occurrences, and stopping and restarting that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice, takewhile

from reminderd.core import doses, limits, states, timing
from reminderd.store import occurrences
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, PausedBy, Reminder
from reminderd.store.transactions import Session
from reminderd.when.instants import SECOND, wall_time
from reminderd.when.plan import Plan

MOST_ROWS_FOR_A_GAP = 100  # Older times are kept as a count.
PAUSE_CAUSES: dict[str | None, str] = {
    PausedBy.USER: Cause.PAUSED,
    PausedBy.UNREACHABLE: "the chat was unreachable",
    PausedBy.REVOKED: "the user was revoked",
}


def amount_at(reminder: Reminder, plan: Plan, slot: datetime, position: int | None = None) -> str | None:
    """Returns a dose's amount: the latest that was given a date, or its stage's, or the one in the text."""
    if dated := _dated_amount(reminder, plan, slot):
        return dated
    staged = plan.stages[plan.stage_index(position or plan.position(slot))].amount if plan.stages else None
    return staged or doses.usual_amount(reminder)


def next_amount(reminder: Reminder) -> str | None:
    """Returns the amount that a plan gives its next dose, or None if that is only the one in its text."""
    slot = (
        timing.next_slot(reminder) if (reminder.plan or reminder.amounts) and not reminder.problem else None
    )
    return amount_at(reminder, timing.plan_of(reminder), slot) if slot else None


def amounts_between(reminder: Reminder, start: datetime, end: datetime) -> list[str | None]:
    """Returns the amounts of the first few doses to come in a stretch."""
    plan, slots = timing.plan_of(reminder), timing.slots_after(reminder, max(start, reminder.fired_through))
    return [amount_at(reminder, plan, slot) for slot in islice(takewhile(lambda at: at < end, slots), 24)]


def amount_now(reminder: Reminder, plan: Plan, row: Occurrence, now: datetime) -> str | None:
    """Returns the amount of a dose that is still to ring. One dated after it was due does not apply."""
    if dated := _dated_amount(reminder, plan, max(row.due_at, now)):
        return dated if row.due_at >= now else row.amount
    if not plan.stages or row.due_at >= plan.first:
        return amount_at(reminder, plan, row.due_at)
    return row.amount if any(stage.amount for stage in plan.stages) else doses.usual_amount(reminder)


def update_amounts_ahead(session: Session, reminder: Reminder, now: datetime) -> None:
    """Gives each time to come that was skipped or moved the amount that its plan now has for it."""
    plan = timing.plan_of(reminder)
    for row in occurrences.due_between(session, reminder.id, now, now + limits.FURTHEST):
        if row.state in (OccurrenceState.SKIPPED, OccurrenceState.WAITING):
            doses.give_amount(row, amount_now(reminder, plan, row, now))


def take_out(session: Session, reminder: Reminder, slot: datetime) -> Occurrence:
    """Gives a future time a row of its own, and takes it out of the series."""
    plan = timing.plan_of(reminder)
    occurrence = _owe(session, reminder, plan, slot, _position(plan, slot))
    still_ahead = {instant for instant in plan.skipped if instant > reminder.fired_through}
    timing.store_plan(reminder, replace(plan, skipped=frozenset({*still_ahead, slot})))
    return occurrence


def put_back(session: Session, occurrence: Occurrence) -> None:
    """Returns to the series a future time that was taken out."""
    plan = timing.plan_of(occurrence.reminder)
    timing.store_plan(occurrence.reminder, replace(plan, skipped=plan.skipped - {occurrence.due_at}))
    occurrences.remove(session, occurrence)


def catch_up(session: Session, reminder: Reminder, live: list[Occurrence], now: datetime) -> None:
    """Gives each time that has come a row. The latest that is owed waits to ring, and joins `live`."""
    plan, silences = timing.plan_of(reminder), timing.silences(reminder)
    since = reminder.fired_through
    come = list(_latest_slots(plan, since, now))
    # A time that was taken out has its row already, but it has come like any other.
    reminder.fired_through = max([since, *(at for at in plan.skipped if at <= now), *(at for at, _ in come)])
    if not come:
        return
    is_cut_short = len(come) == MOST_ROWS_FOR_A_GAP
    without_row = plan.count_between(since, come[0][0]) - len(come) if is_cut_short else 0
    rows = [_owe(session, reminder, plan, slot, position) for slot, position in reversed(come)]
    rows[0].missed = without_row
    for row in rows if plan.rule else ():
        if timing.is_paused_by_user(reminder, row.due_at):
            states.pass_over(row, Cause.PAUSED)
        elif causes := [cause for start, end, cause in silences if start <= row.due_at < end]:
            states.pass_over(row, causes[0])
    *unsent, latest = [row for row in rows if row.state == OccurrenceState.WAITING] or rows[-1:]
    stopped_by = None if reminder.paused_by == PausedBy.USER else reminder.paused_by  # That pause was over.
    for row in unsent:
        row.cause = PAUSE_CAUSES.get(stopped_by, Cause.DOWNTIME)
    for earlier in (*live, *unsent):
        if not (latest.ring_at or earlier.state == OccurrenceState.OPEN or reminder.paused_by):
            continue  # The latest will not ring, so nothing would say that this one was missed.
        if _is_overtaken(earlier, latest.due_at):
            latest.missed += 0 if earlier.sent_at or latest.ring_at is None else 1 + earlier.missed
            states.miss(earlier)
    live.append(latest)


def hold_back(session: Session, reminder: Reminder, live: Sequence[Occurrence] | None = None) -> None:
    """Takes back what is queued but not sent. It rings if the reminder comes to life again."""
    live = occurrences.live_of(session, reminder) if live is None else live
    for occurrence in live:
        if occurrence.state == OccurrenceState.SENDING:
            states.wait_again(occurrence)
    timing.settle(reminder, live)


def pause(session: Session, reminder: Reminder, by: PausedBy, until: datetime | None = None) -> None:
    reminder.paused_by, reminder.paused_until = by, until
    hold_back(session, reminder)


def pause_all(session: Session, found: Sequence[Reminder], by: PausedBy) -> None:
    live = occurrences.live(session, [reminder.id for reminder in found])
    for reminder in found:
        reminder.paused_by, reminder.paused_until = by, None
        hold_back(session, reminder, live[reminder.id])


def resume(session: Session, reminder: Reminder, now: datetime) -> None:
    """Ends a pause. A series passes over the times that its user paused it for. Anything else rings late."""
    live = occurrences.live_of(session, reminder)
    ended = min(now, reminder.paused_until - SECOND) if reminder.paused_until else now
    catch_up(session, reminder, live, ended)
    for occurrence in live:
        if occurrence.state == OccurrenceState.WAITING and occurrence.ring_at and occurrence.ring_at <= ended:
            occurrence.cause = PAUSE_CAUSES[reminder.paused_by]
    reminder.paused_by = reminder.paused_until = None
    timing.settle(reminder, live)


def retry(session: Session, reminder: Reminder, now: datetime) -> None:
    """Sends failed deliveries again, and takes up a reminder that a failure stopped."""
    stuck = [OccurrenceState.FAILED, *([OccurrenceState.SENDING] if reminder.problem else [])]
    reminder.problem = None
    for occurrence in occurrences.live_of(session, reminder):
        if occurrence.state in stuck:
            states.wait_again(occurrence)
    if reminder.paused_by == PausedBy.UNREACHABLE:
        resume(session, reminder, now)
    timing.refresh(session, reminder)


def _dated_amount(reminder: Reminder, plan: Plan, at: datetime) -> str | None:
    wall = wall_time(at, plan.zone).isoformat()
    return next((change["amount"] for change in reversed(reminder.amounts) if change["start"] <= wall), None)


def _owe(session: Session, reminder: Reminder, plan: Plan, slot: datetime, position: int) -> Occurrence:
    if plan.rule and plan.total:
        number = reminder.counted + position
    else:
        number = (plan.begun + position - 1) % plan.cycle_length + 1 if _has_breaks(plan) else 0
    amount = amount_at(reminder, plan, slot, position)
    return occurrences.add(session, states.owe(reminder, slot, number or None, amount))


def _has_breaks(plan: Plan) -> bool:
    return plan.cycles and any(stage.break_days for stage in plan.stages)


def _position(plan: Plan, slot: datetime) -> int:
    """Returns a time's place in a course or a plan in stages. Others get 0, since counting is slow."""
    return plan.position(slot) if plan.stages or (plan.rule and plan.total) else 0


def _latest_slots(plan: Plan, after: datetime, until: datetime) -> Iterator[tuple[datetime, int]]:
    """Yields the times in (after, until] that get a row, latest first, each with its position."""
    whole = plan.unskipped
    first, slot, rows = whole.after(after), whole.latest(until), 0
    position = _position(plan, slot) if slot else 0
    while first and slot and slot >= first and rows < MOST_ROWS_FOR_A_GAP:
        if slot not in plan.skipped:
            rows += 1
            yield slot, position
        slot, position = whole.latest(slot - SECOND) if slot > first else None, position - 1


def _is_overtaken(earlier: Occurrence, slot: datetime) -> bool:
    """Returns whether a later time makes an earlier one missed. One snoozed to after it still rings."""
    if earlier.state == OccurrenceState.WAITING:
        return earlier.due_at < slot and earlier.ring_at is not None and earlier.ring_at <= slot
    return earlier.due_at < slot and earlier.state in (OccurrenceState.SENDING, OccurrenceState.OPEN)
