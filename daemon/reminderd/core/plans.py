"""Changing when a reminder rings. A move, an edit, an undo and a change of zone all come through here."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from reminderd.core import courses, limits, record, series, states, timing
from reminderd.core.actor import Actor
from reminderd.core.courses import Course
from reminderd.store import occurrences
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, PausedBy, Reminder
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal
from reminderd.when import routines
from reminderd.when.instants import localize, wall_time
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule

TIMES_COMPARED = 8


def course_of(reminder: Reminder) -> Course:
    return Course(timing.plan_of(reminder), reminder.counted, reminder.fired_through)


def answered_ahead(session: Session, reminder: Reminder) -> frozenset[datetime]:
    """Returns the times to come that were skipped, moved or done early, as against left out by a calendar."""
    if not (skipped := timing.plan_of(reminder).skipped):
        return skipped
    rows = occurrences.due_between(session, reminder.id, reminder.fired_through, max(skipped))
    return skipped & {row.due_at for row in rows}


def catch_up(actor: Actor, reminder: Reminder) -> list[Occurrence]:
    """Puts on record the times that have come, before the plan changes. Returns the unfinished ones."""
    live = occurrences.live_of(actor.session, reminder)
    if reminder.rule and not reminder.problem:
        series.catch_up(actor.session, reminder, live, actor.now)
    return [occurrence for occurrence in live if occurrence.state in occurrences.LIVE]


def change_plan(
    actor: Actor,
    reminder: Reminder,
    wanted: Schedule,
    *,
    whole_from: int | None = None,
    rings_late: bool = False,
    chosen: bool = False,
    is_exact: bool = False,
) -> None:
    """Builds the future from new times and the record, so that no dose comes twice and none is dropped.

    An end and stages that `wanted` does not give stay as they were. With `whole_from`, it is instead the
    whole plan, as it stood after that many doses. With `rings_late`, a time of it that has just passed may
    ring at once. If the user has `chosen` its first time knowing the gap, that time is kept. If `wanted`
    `is_exact`, it alone gives the end and the times left out, besides those that the user has answered.
    """
    live = catch_up(actor, reminder)
    if reminder.rule and wanted.rule:
        _carry_on(actor, reminder, Plan.of(wanted), live, whole_from, rings_late, chosen, is_exact)
    else:
        for occurrence in () if reminder.rule else live:
            states.pass_over(occurrence, Cause.MOVED)
        timing.begin(reminder, wanted, actor.now)
        reminder.counted, reminder.skips, reminder.made_up = Plan.of(wanted).begun, [], []
    reminder.problem = None
    timing.refresh(actor.session, reminder)


def change_zone(actor: Actor, reminder: Reminder, zone: ZoneInfo, *, rings_late: bool = True) -> None:
    """Keeps its times on the clock, in another zone."""
    catch_up(actor, reminder)
    old = course_of(reminder)
    if reminder.paused_until and reminder.rule:
        reminder.paused_until = localize(wall_time(reminder.paused_until, old.plan.zone), zone)
    if old.next is None or old.plan.zone == zone:
        timing.refresh(actor.session, reminder)
    elif not reminder.rule:
        change_plan(actor, reminder, old.plan.in_zone(zone))
    elif old.times.is_elapsed:
        timing.store_plan(reminder, _elapsed_in(old.plan, zone))
        timing.refresh(actor.session, reminder)
    else:
        now = max(actor.now, old.through)
        last = record.last_dose(actor.session, reminder, now, or_rung=True)
        times = courses.in_zone(old, zone, now, last)
        change_plan(actor, reminder, times, rings_late=rings_late or last is not None)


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


def preview_zone(old: Course, zone: ZoneInfo, at: datetime, last_dose: datetime | None) -> Course:
    """Returns what `change_zone` would make of a series at a later instant."""
    if old.next is None:
        return old
    if old.times.is_elapsed:
        return replace(old, plan=_elapsed_in(old.plan, zone))
    times = courses.in_zone(old, zone, at, last_dose)
    old, times = courses.resumed(old, times.begun_at(courses.first_allowed(times, at, last_dose, True)))
    plan, counted = courses.carried_over(
        old, times, frozenset(_counterparts(old, times).values()), len(old.taken_out)
    )
    return Course(routines.aligned(plan, old.plan), counted, plan.first - timing.SECOND)


def follow_clock_back(session: Session, reminder: Reminder, now: datetime, rings_again: bool) -> None:
    """Owes again the unanswered times that lie ahead after the clock was set back.

    Those that rang are owed only if `rings_again`.
    """
    ahead = occurrences.due_between(session, reminder.id, now, reminder.fired_through)
    kept, paused = set(), []
    for row in ahead:
        is_settled = row.sent_at or row.state in (OccurrenceState.SENDING, OccurrenceState.SKIPPED)
        if row.state == OccurrenceState.DONE or row.answered_at or (is_settled and not rings_again):
            kept.add(row.due_at)
        else:
            paused += (
                [row.due_at] if (row.state, row.cause) == (OccurrenceState.SKIPPED, Cause.PAUSED) else []
            )
            occurrences.remove(session, row)
    for row in occurrences.around(session, reminder.id, now):
        if row.state == OccurrenceState.MISSED and row.ring_at and row.ring_at > now:
            states.wait_again(row)
    if rings_again or len(kept) < len(ahead):
        plan = timing.plan_of(reminder)
        timing.store_plan(reminder, replace(plan, skipped=plan.skipped | kept))
        reminder.fired_through = reminder.warned_through = now
    if paused and not reminder.paused_by:
        _pause_again(reminder, paused)
    timing.refresh(session, reminder)


def _pause_again(reminder: Reminder, paused: list[datetime]) -> None:
    """Restores a pause that ended by a wrong clock, over the times that it had covered."""
    plan, silences = timing.plan_of(reminder), timing.silences(reminder)
    if covered := [at for at in paused if not any(start <= at < end for start, end, _ in silences)]:
        day_ends = localize(courses.midnight(covered[-1], plan.zone) + courses.DAY, plan.zone)
        reminder.paused_by = PausedBy.USER
        reminder.paused_until = min(plan.after(covered[-1]) or day_ends, day_ends)


def _carry_on(
    actor: Actor,
    reminder: Reminder,
    wanted: Plan,
    live: list[Occurrence],
    whole_from: int | None,
    rings_late: bool,
    chosen: bool,
    is_exact: bool,
) -> None:
    if is_exact:
        reminder.exceptions = sorted(at.isoformat() for at in answered_ahead(actor.session, reminder))
    old, now = course_of(reminder), max(actor.now, reminder.fired_through + timing.SECOND)
    source = old if whole_from is None else courses.restated(old, wanted, whole_from)
    is_carried = whole_from is not None or (not is_exact and old.is_restated_by(wanted))
    times = wanted.endless if whole_from is None else source.times
    times = times if chosen else _from_first_silenced(reminder, old, times, now)
    is_travel = times.zone != old.plan.zone
    is_as_before = old.next and _coming_times(times, now) == _coming_times(old.times, now)
    pending = next((row for row in reversed(live) if row.due_at <= old.through), None)
    # An edit or an undo does not ask to be rung again, so a ring with no answer may have been taken.
    is_open = pending and pending.state != OccurrenceState.WAITING
    ring_counts = is_travel or bool(is_open and whole_from is not None)
    last = record.last_dose(actor.session, reminder, now, or_rung=ring_counts)
    start = (
        times.first
        if chosen
        else courses.first_allowed(
            times, now, None if is_as_before else last, rings_late and not is_as_before
        )
    )

    stands_for = pending.due_at if pending else start
    is_claimed = start in _counterparts(old, times.begun_at(start)).values()  # As by a skip, which stays.
    may_take_it = not (ring_counts or is_as_before or chosen or is_claimed)
    if pending and may_take_it and _is_same_dose(pending, times, start):
        states.put_off(pending, start, actor.user.id, actor.now)
        stands_for, start = start, times.after(start) or start
    elif is_carried and whole_from is None and old.next is None:
        raise Refusal("That series has no times left to move. Set a new one.")
    times = times.begun_at(start)
    if (source.plan.stages if is_carried else not wanted.stages) and not chosen:
        old, times = courses.resumed(old, times)
        source = old if whole_from is None else source

    old = _merge_skips(actor, reminder, old, times)
    counterparts = _counterparts(old, times)
    taken_out = frozenset(counterparts.values()) | (wanted.skipped if is_exact else frozenset())
    if not is_carried:
        plan, counted = courses.with_new_end(old, wanted, times)
        plan, reminder.made_up = replace(plan, skipped=taken_out), []
    else:
        plan, counted = courses.carried_over(source, times, taken_out, len(old.taken_out))
    plan = routines.aligned(plan, wanted if wanted.stages else old.plan)
    timing.begin(reminder, plan if is_carried else plan.validated(), actor.now)
    reminder.counted = counted
    if pending and pending.state == OccurrenceState.WAITING:
        is_new = not is_carried and wanted.stages != old.plan.stages
        is_given = wanted.stages and (is_new or (routines.period_days(plan) and not reminder.amounts))
        given = routines.amount_before(plan, stands_for) if is_given else None
        pending.amount = given or series.amount_now(reminder, plan, pending, actor.now)
    _follow_counterparts(actor, reminder, old, counterparts)
    if rings_late and timing.next_slot(reminder) == start < now:
        series.catch_up(actor.session, reminder, live, now)
        live[-1].cause = live[-1].cause or Cause.ZONE


def _elapsed_in(plan: Plan, zone: ZoneInfo) -> Plan:
    return replace(plan, start=plan.first).in_zone(zone)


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
        elif old.plan.is_even or old.plan.count_between(day_begins, day_begins + courses.DAY):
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


def _counterparts(old: Course, times: Schedule) -> dict[datetime, datetime]:
    """Maps each time that was skipped or done early to the new time that stands for it."""
    one_for_each_new = {courses.counterpart(at, old.plan.zone, times): at for at in old.taken_out}
    return {at: new for new, at in one_for_each_new.items() if new}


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
