"""Changing when a reminder rings. A move, an edit, an undo and a change of zone all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reminderd.core import courses, doses, limits, record, series, states, timing
from reminderd.core.actor import Actor
from reminderd.core.courses import Course
from reminderd.store import occurrences
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal
from reminderd.when import routines
from reminderd.when.instants import DAY, SECOND, localize, wall_time
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule

TIMES_COMPARED = 8


@dataclass(frozen=True)
class NewTimes:
    """What a change asks for. An end and stages that its plan does not give stay as they were."""

    plan: Plan
    # For an edit or an undo: the plan is the whole of it, as it stood after this many doses.
    whole_from: int | None = None
    # For a calendar: the plan alone gives the end and the times left out, besides those already answered.
    is_exact: bool = False
    # The user has picked its first time knowing the gap, so that time is kept.
    is_chosen: bool = False
    # If given, a time that has just passed may ring at once, for this cause.
    late_cause: Cause | None = None

    @property
    def is_whole(self) -> bool:
        return self.whole_from is not None


def course_of(reminder: Reminder) -> Course:
    return Course(timing.plan_of(reminder), reminder.counted, reminder.fired_through)


def answered_ahead(session: Session, reminder: Reminder) -> frozenset[datetime]:
    """Returns the times to come that were skipped, moved or done early, as against left out by a calendar."""
    return timing.plan_of(reminder).skipped & {row.due_at for row in _rows_ahead(session, reminder)}


def done_early(session: Session, reminder: Reminder) -> frozenset[datetime]:
    """Returns the times to come that stand for a dose already taken. Its row keeps the time that it had."""
    not_taken = {row.due_at for row in _rows_ahead(session, reminder) if row.state != OccurrenceState.DONE}
    return timing.plan_of(reminder).skipped - not_taken


def _rows_ahead(session: Session, reminder: Reminder) -> Sequence[Occurrence]:
    """Returns the occurrences to come, as far as the last time that was taken out of the series."""
    last = max(timing.plan_of(reminder).skipped, default=None)
    return occurrences.due_between(session, reminder.id, reminder.fired_through, last) if last else []


def catch_up(actor: Actor, reminder: Reminder) -> list[Occurrence]:
    """Puts on record the times that have come, before the plan changes. Returns the unfinished ones."""
    live = occurrences.live_of(actor.session, reminder)
    if reminder.rule and not reminder.problem:
        series.catch_up(actor.session, reminder, live, actor.now)
    return [occurrence for occurrence in live if occurrence.state in occurrences.LIVE]


def change_plan(actor: Actor, reminder: Reminder, new: NewTimes) -> None:
    """Builds the future from new times and the record, so that no dose comes twice and none is dropped."""
    live = catch_up(actor, reminder)
    if reminder.rule and new.plan.rule:
        _carry_on(actor, reminder, new, live)
    else:
        for occurrence in () if reminder.rule else live:
            states.pass_over(occurrence, Cause.MOVED)
        timing.begin(reminder, new.plan, actor.now)
        reminder.counted, reminder.skips, reminder.made_up = new.plan.begun, [], []
    reminder.problem = None
    timing.refresh(actor.session, reminder)


def restart(actor: Actor, reminder: Reminder, times: Schedule) -> None:
    """Begins anew a repeat that counts from Done. A skip that is still to come passes to the nearest time."""
    catch_up(actor, reminder)
    taken_out = set()
    for row in occurrences.due_between(actor.session, reminder.id, actor.now, actor.now + limits.FURTHEST):
        if row.state == OccurrenceState.SKIPPED and row.cause != Cause.MOVED:
            if (at := courses.counterpart(row.due_at, times.zone, times.endless)) and at not in taken_out:
                row.due_at = at
                taken_out.add(at)
            else:
                occurrences.remove(actor.session, row)
    timing.begin(reminder, replace(times, skipped=frozenset(taken_out)), actor.now)
    series.update_amounts_ahead(actor.session, reminder, actor.now)


def _carry_on(actor: Actor, reminder: Reminder, new: NewTimes, live: list[Occurrence]) -> None:
    """Carries a series over to new times."""
    if new.is_exact:
        reminder.exceptions = sorted(at.isoformat() for at in answered_ahead(actor.session, reminder))
    old, now = course_of(reminder), max(actor.now, reminder.fired_through + SECOND)
    whole = None if new.whole_from is None else courses.restated(old, new.plan, new.whole_from)
    keeps_end = new.is_whole or (not new.is_exact and old.is_restated_by(new.plan))
    pending = next((row for row in reversed(live) if row.due_at <= old.through), None)

    times = whole.times if whole else new.plan.endless
    if new.is_chosen:
        start, is_for_pending = times.first, False
    else:
        times = _from_first_silenced(reminder, old, times, now)
        start, is_for_pending = _first_time(actor.session, reminder, old, new, times, live, pending, now)
    pending_at = pending.due_at if pending else start
    if pending and is_for_pending:
        states.put_off(pending, start, actor.user.id, actor.now)
        pending_at, start = start, times.after(start) or start
    elif keeps_end and not whole and old.next is None:
        raise Refusal("That series has no times left to move. Set a new one.")
    times = times.begun_at(start)
    if not new.is_chosen and ((whole or old).plan.stages if keeps_end else not new.plan.stages):
        old, times = courses.resumed(old, times)

    source, old = whole or old, _merge_skips(actor, reminder, old, times)
    counterparts = courses.counterparts(old, times)
    counterparts |= {
        at: at for at in _left_behind(actor, reminder, old, times) if at not in counterparts.values()
    }
    taken_out = frozenset(counterparts.values()) | (new.plan.skipped if new.is_exact else frozenset())
    if keeps_end:
        plan, counted = courses.carried_over(source, times, taken_out, len(old.taken_out))
        counterparts = dict(zip(sorted(counterparts), sorted(plan.skipped), strict=False))
    else:
        plan, counted = courses.with_new_end(old, new.plan, times)
        plan, reminder.made_up = replace(plan, skipped=taken_out), []
    plan = routines.aligned(plan, new.plan if new.plan.stages else old.plan)
    timing.begin(reminder, plan if keeps_end else plan.validated(), actor.now)
    reminder.counted = counted

    if pending and pending.state == OccurrenceState.WAITING:
        has_new_stages = not keeps_end and new.plan.stages != old.plan.stages
        goes_by_time = routines.period_days(plan) and not reminder.amounts
        is_given = new.plan.stages and (has_new_stages or goes_by_time)
        given = routines.amount_before(plan, pending_at) if is_given else None
        doses.give_amount(pending, given or series.amount_now(reminder, plan, pending, actor.now))
    _follow_counterparts(actor, reminder, old, counterparts)
    if new.late_cause and timing.next_slot(reminder) == start < now:
        series.catch_up(actor.session, reminder, live, now)
        live[-1].cause = live[-1].cause or new.late_cause


def _first_time(
    session: Session,
    reminder: Reminder,
    old: Course,
    new: NewTimes,
    times: Schedule,
    live: Sequence[Occurrence],
    pending: Occurrence | None,
    now: datetime,
) -> tuple[datetime, bool]:
    """Returns the first of the new times that may ring, and whether the unanswered dose takes it."""
    if old.next and _coming_times(times, now) == _coming_times(old.times, now):
        return courses.first_allowed(times, now, None, False), False
    # A new zone, an edit or an undo does not ask to be rung again, and an unanswered dose may be taken.
    has_rung = pending is not None and pending.state != OccurrenceState.WAITING
    ring_counts = times.zone != old.plan.zone or (has_rung and new.is_whole)
    last = record.last_dose(session, reminder, now, or_rung=ring_counts)
    # A moved dose that an earlier change passed over still rings, so the next keeps its distance from it.
    passed_over = [
        row.due_at
        for row in timing.not_yet_rung(live)
        if old.next and old.through < row.due_at < old.next and row.due_at not in old.plan.skipped
    ]
    last = max(filter(None, [last, *passed_over]), default=None)
    start = courses.first_allowed(times, now, last, new.late_cause is not None)
    if not pending or ring_counts:
        return start, False
    is_claimed = start in courses.counterparts(old, times.begun_at(start)).values()  # As by a skip.
    return start, not is_claimed and _is_same_dose(pending, times, start)


def _from_first_silenced(reminder: Reminder, old: Course, times: Schedule, now: datetime) -> Schedule:
    """Starts the new times at the skipped ones before their first ring, which still count."""
    if old.next is None:
        return times
    since = max(now, localize(courses.midnight(old.next, old.plan.zone), times.zone))
    silences = timing.silences(reminder, times.zone)
    earlier: datetime | None = times.first
    while earlier and (earlier := times.previous(earlier)) and earlier >= since:
        day_begins = localize(courses.midnight(earlier, times.zone), old.plan.zone)
        if any(start <= earlier < end for start, end, _ in silences):
            times = times.begun_at(earlier)
        elif old.plan.is_even or old.plan.count_between(day_begins, day_begins + DAY):
            break  # Only the days of a break may lie in between.
    return times


def _coming_times(times: Schedule, now: datetime) -> list[datetime]:
    return times.upcoming(now, TIMES_COMPARED)


def _is_same_dose(pending: Occurrence, times: Schedule, slot: datetime) -> bool:
    """Returns whether a new time is only the one that has rung or is snoozed, come round again."""
    gap = record.gap_before(times, slot)
    is_same_day = wall_time(slot, times.zone).date() == wall_time(pending.due_at, times.zone).date()
    return slot - pending.due_at < gap / 2 or (is_same_day and gap > timedelta(hours=22))


def _merge_skips(actor: Actor, reminder: Reminder, old: Course, times: Schedule) -> Course:
    """Removes each skip ahead whose new time another already stands for, so that it counts once."""
    if len(old.taken_out) < 2:
        return old
    rows = occurrences.due_between(actor.session, reminder.id, old.through, old.taken_out[-1])
    claimed, merged = set(), set()
    for row in sorted(rows, key=lambda row: row.state == OccurrenceState.SKIPPED):
        new = courses.counterpart(row.due_at, old.plan.zone, times)
        if new and new in claimed and row.state == OccurrenceState.SKIPPED and not row.sent_at:
            merged.add(row.due_at)
            occurrences.remove(actor.session, row)
        claimed.add(new)
    return replace(old, plan=replace(old.plan, skipped=old.plan.skipped - merged))


def _left_behind(actor: Actor, reminder: Reminder, old: Course, times: Schedule) -> list[datetime]:
    """Returns the new times that have a row already: an earlier change passed over their skip or Done."""
    rows = occurrences.due_between(actor.session, reminder.id, actor.now, actor.now + limits.FURTHEST)
    ahead = {row.due_at for row in rows} - old.plan.skipped
    return [at for at in ahead if times.after(at - SECOND) == at]


def _follow_counterparts(
    actor: Actor, reminder: Reminder, old: Course, counterparts: dict[datetime, datetime]
) -> None:
    """Passes each skip or move that is still to come on to its new time. A dose taken stays as it was."""
    if not counterparts:
        return
    plan = timing.plan_of(reminder)
    for row in occurrences.due_between(actor.session, reminder.id, old.through, max(counterparts)):
        if row.due_at in counterparts and row.state != OccurrenceState.DONE and not row.sent_at:
            row.due_at = counterparts[row.due_at]
            row.number = reminder.counted + plan.position(row.due_at) if plan.total else row.number
            doses.give_amount(row, series.amount_at(reminder, plan, row.due_at))
