"""Moving a reminder to another zone's clock, and foreseeing what that will do."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from reminderd.core import courses, plans, record, series, timing
from reminderd.core.actor import Actor, zone_of
from reminderd.core.courses import Course
from reminderd.core.plans import NewTimes
from reminderd.store.tables import Cause, Reminder
from reminderd.when import routines
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.plan import Plan


def change_zone(actor: Actor, reminder: Reminder, zone: ZoneInfo, *, rings_late: bool = True) -> None:
    """Keeps its times on the clock, in another zone."""
    plans.catch_up(actor, reminder)
    old = plans.course_of(reminder)
    if old.next and reminder.rule:
        _move_pause(reminder, old.plan.zone, zone)
    if old.next is None or old.plan.zone == zone:
        timing.refresh(actor.session, reminder)
    elif not reminder.rule:
        plans.change_plan(actor, reminder, NewTimes(old.plan.in_zone(zone)))
    elif old.times.is_elapsed:
        timing.store_plan(reminder, _elapsed_in(old.plan, zone))
        series.update_amounts_ahead(actor.session, reminder, actor.now)  # Their dates are on the new clock.
        timing.refresh(actor.session, reminder)
    else:
        now = max(actor.now, old.through)
        last = record.last_dose(actor.session, reminder, now, or_rung=True)
        times = courses.in_zone(old, zone, now, last, plans.done_early(actor.session, reminder))
        late_cause = Cause.ZONE if rings_late or last else None
        plans.change_plan(actor, reminder, NewTimes(Plan.of(times), late_cause=late_cause))


def rejoin_user(actor: Actor, reminder: Reminder, plan: Plan) -> Plan:
    """Brings a finished series' pause and plan to its user's zone, since it did not travel with them."""
    zone = zone_of(reminder.user, actor.settings) if reminder.follows_user else plan.zone
    _move_pause(reminder, plan.zone, zone)
    return plan if zone == plan.zone else plan.in_zone(zone)


def preview_zone(
    old: Course, zone: ZoneInfo, at: datetime, last_dose: datetime | None, done_early: frozenset[datetime]
) -> Course:
    """Returns what `change_zone` would make of a series at a later instant."""
    if old.next is None:
        return old
    if old.times.is_elapsed:
        return replace(old, plan=_elapsed_in(old.plan, zone))
    times = courses.in_zone(old, zone, at, last_dose, done_early)
    old, times = courses.resumed(old, times.begun_at(courses.first_allowed(times, at, last_dose, True)))
    plan, counted = courses.carried_over(
        old, times, frozenset(courses.counterparts(old, times).values()), len(old.taken_out)
    )
    return Course(routines.aligned(plan, old.plan), counted, plan.first - SECOND)


def _move_pause(reminder: Reminder, old: ZoneInfo, new: ZoneInfo) -> None:
    if reminder.paused_until:
        reminder.paused_until = localize(wall_time(reminder.paused_until, old), new)


def _elapsed_in(plan: Plan, zone: ZoneInfo) -> Plan:
    return replace(plan, start=plan.first).in_zone(zone)
