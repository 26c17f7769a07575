"""Verbs that silence a series for a while, take that back, and add the doses that it used up."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from reminderd.actions.checks import check_time
from reminderd.actions.intents import ReminderIntent
from reminderd.core import limits, plans, record, series, states, timing, zones
from reminderd.core.actor import Actor
from reminderd.core.courses import Course
from reminderd.core.permissions import Action, obstacle
from reminderd.store import occurrences, reminders
from reminderd.store.shapes import SkippedRange
from reminderd.store.tables import Cause, OccurrenceState, PausedBy, Reminder
from reminderd.text.language import Refusal
from reminderd.when import routines
from reminderd.when.instants import SECOND, wall_time
from reminderd.when.plan import Plan

NO_SKIP = (Cause.MOVED, Cause.PAUSED)  # A row that was passed over for these cannot be unskipped.


class Pause(ReminderIntent):
    action = Action.STOP
    until: datetime | None = None
    start: datetime | None = None  # None is now.
    needs_times = True

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if reminder.status not in reminders.CURRENT:
            raise Refusal("That reminder has ended, so there is nothing to pause.")
        if self.until:
            check_time(actor, self.until)
        if self.start and self.start > actor.now:
            if self.until is None:
                raise Refusal("A pause that starts later needs an end.")
            _add_range(actor, reminder, self.start, self.until, is_pause=True)
            return
        if reminder.paused_by and (
            reminder.paused_by != PausedBy.USER or reminder.paused_until == self.until
        ):
            raise Refusal("That reminder is already paused.")
        with _keeping_the_count(actor, reminder):
            series.pause(actor.session, reminder, PausedBy.USER, self.until)


class Resume(ReminderIntent):
    """Ends the pause that it is in, or else calls off those that are still to come."""

    action = Action.STOP

    def change(self, actor: Actor, reminder: Reminder) -> None:
        now = _wall(reminder, actor.now)
        pauses = [skip for skip in reminder.skips if skip["is_pause"] and skip["end"] > now]
        begun = [pause for pause in pauses if pause["start"] <= now]
        if not (reminder.paused_by or pauses):
            raise Refusal("That reminder is not paused.")
        with _keeping_the_count(actor, reminder):
            ended = begun if begun or reminder.paused_by else pauses
            reminder.skips = [skip for skip in reminder.skips if skip not in ended]
            if reminder.paused_by == PausedBy.UNREACHABLE:
                series.retry(actor.session, reminder, actor.now)
            elif reminder.paused_by:
                series.resume(actor.session, reminder, actor.now)


class SkipRange(ReminderIntent):
    """Skips every time from `start` up to `end`."""

    action = Action.ADJUST
    start: datetime
    end: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _add_range(actor, reminder, self.start, self.end, is_pause=False)


class Unskip(ReminderIntent):
    """Takes back the skips from `start` up to `end`, or with neither all that are still to come."""

    action = Action.ANSWER
    start: datetime | None = None
    end: datetime | None = None

    def action_on(self, actor: Actor, reminder: Reminder) -> Action:
        """Returns ADJUST for a skipped stretch, since taking it back needs the same right as skipping it."""
        start, end = (_wall(reminder, edge) for edge in self._edges(actor))
        stretches = [skip for skip in reminder.skips if not skip["is_pause"]]
        is_in_one = any(skip["start"] < end and start < skip["end"] for skip in stretches)
        return Action.ADJUST if is_in_one else self.action

    def _edges(self, actor: Actor) -> tuple[datetime, datetime]:
        return self.start or actor.now, self.end or actor.now + limits.FURTHEST

    def change(self, actor: Actor, reminder: Reminder) -> None:
        with _keeping_the_count(actor, reminder):
            start, end = self._edges(actor)
            before = reminder.skips
            may_stop = not obstacle(actor.user, Action.STOP, reminder, actor.share_of(reminder))
            may_end_pauses = may_stop and self.start
            reminder.skips = [
                part
                for skip in before
                for part in (
                    _without(skip, _wall(reminder, start), _wall(reminder, end))
                    if may_end_pauses or not skip["is_pause"]
                    else [skip]
                )
            ]
            rows = occurrences.around(actor.session, reminder.id, actor.now)
            skipped = [
                row for row in rows if row.state == OccurrenceState.SKIPPED and row.cause not in NO_SKIP
            ]
            ahead = [
                row for row in skipped if row.due_at > reminder.fired_through and start <= row.due_at < end
            ]
            for row in ahead:
                series.put_back(actor.session, row)
            # The time that has just been skipped is owed again, unless the next is nearer by now.
            just_past = [row for row in skipped if row.due_at == reminder.fired_through]
            is_named = self.start and any(start <= row.due_at < end for row in just_past)
            found_nothing = not ahead and reminder.skips == before
            if (
                (is_named or (found_nothing and not self.start))
                and just_past
                and record.is_nearer(just_past[0], actor.now)
            ):
                states.reopen(just_past[0])
            elif found_nothing:
                raise Refusal("Nothing of that reminder is skipped then.")


class MakeUp(ReminderIntent):
    """Adds to a course as many doses as skips and pauses have used up."""

    action = Action.ADJUST

    def change(self, actor: Actor, reminder: Reminder) -> None:
        plans.catch_up(actor, reminder)
        if record.count_to_make_up(actor.session, reminder) <= 0:
            raise Refusal("No dose of that course is left to add.")
        if (course := plans.course_of(reminder)).next is None:  # The added doses must not lie in the past.
            _add_doses(reminder, _stages_ahead(course)[0], 1)
            reminder.counted, rest = course.done, plans.course_of(reminder)
            later = zones.rejoin_user(actor, reminder, rest.plan.continued(rest.times.first))
            times = later.times_at(later.first)
            later = replace(later, start=times.begun_at(times.after(actor.now) or actor.now).start)
            timing.begin(reminder, routines.aligned(later, course.plan), actor.now)
        _fit_added_doses(actor, reminder)
        timing.refresh(actor.session, reminder)


def _add_range(actor: Actor, reminder: Reminder, start: datetime, end: datetime, is_pause: bool) -> None:
    if not reminder.rule:
        raise Refusal("That reminder does not repeat.")
    check_time(actor, end)
    waiting = [row for row in plans.catch_up(actor, reminder) if start <= record.shown_at(row) < end]
    first = next(timing.slots_after(reminder, max(start - SECOND, reminder.fired_through)), end)
    if first >= end and not waiting:
        raise Refusal("Nothing like that is due then.")
    for occurrence in waiting:
        states.skip(occurrence, actor.user.id, actor.now)
    skips = [skip for skip in reminder.skips if skip["end"] > _wall(reminder, actor.now)]
    if len(skips) >= limits.SKIPPED_RANGES:
        raise Refusal("A reminder can have up to {n} skips and pauses ahead.", n=limits.SKIPPED_RANGES)
    skips.append({"start": _wall(reminder, start), "end": _wall(reminder, end), "is_pause": is_pause})
    reminder.skips = sorted(skips, key=lambda skip: skip["start"])
    timing.refresh(actor.session, reminder)


@contextmanager
def _keeping_the_count(actor: Actor, reminder: Reminder) -> Iterator[None]:
    """Removes a course's added doses again, if the block gives back the ones that they stood for."""
    plans.catch_up(actor, reminder)
    yield
    if reminder.made_up and record.count_to_make_up(actor.session, reminder) < 0:
        _fit_added_doses(actor, reminder)
    timing.refresh(actor.session, reminder)


def _fit_added_doses(actor: Actor, reminder: Reminder) -> None:
    """Lengthens each stage by the doses that it lacks, or takes back those that it no longer does."""
    stages = _stages_ahead(plans.course_of(reminder))
    for stage in stages:
        while True:  # An added dose may itself fall on a skipped day.
            course = plans.course_of(reminder)
            ahead = (course.plan.total or 0) - course.used
            is_last = stage == stages[-1]
            until = None if is_last else _end_of_stage(course.plan, stage)
            added = sum(is_last or earlier <= stage for earlier in reminder.made_up)
            lacking = record.count_left_out(actor.session, reminder, until) - added
            if not (by := max(lacking, -reminder.made_up.count(stage), -ahead)):
                break
            _add_doses(reminder, stage, by if by > 0 else -1)


def _stages_ahead(course: Course) -> range:
    """Returns the stages that may get added doses: that of the latest time, and those after it.

    A cycle's stages never grow.
    """
    plan = course.plan
    if plan.cycles or not plan.stages:
        return range(1)
    first = plan.stage_index(course.used + (not plan.is_even or not plan.begun + course.used))
    last = plan.stage_index(plan.total or 1)
    return range(min(first, last), last + 1)


def _end_of_stage(plan: Plan, index: int) -> datetime:
    count = sum(stage.count or 0 for stage in plan.stages[: index + 1]) - plan.begun
    last = plan.unskipped.ending(count=count).last if count > 0 else None
    return last or plan.first - SECOND


def _add_doses(reminder: Reminder, index: int, by: int) -> None:
    """Adds some to a stage and so to the course, or with -1 takes one back."""
    plan, made_up = timing.plan_of(reminder), [*reminder.made_up, *[index] * by]
    total = max((plan.total or 0) + by, 1)
    if by < 0:
        made_up.remove(index)
    if plan.stages and not plan.cycles and (count := plan.stages[index].count):
        resized = replace(plan.stages[index], count=max(count + by, 1))
        plan = replace(plan, stages=(*plan.stages[:index], resized, *plan.stages[index + 1 :]))
    timing.store_plan(reminder, plan.ending(count=total).validated())
    reminder.made_up = made_up


def _without(skip: SkippedRange, start: str, end: str) -> list[SkippedRange]:
    """Returns what is left of a range on either side of another."""
    parts = [skip | {"end": min(skip["end"], start)}, skip | {"start": max(skip["start"], end)}]
    return [part for part in parts if part["start"] < part["end"]]


def _wall(reminder: Reminder, instant: datetime) -> str:
    return wall_time(instant, ZoneInfo(reminder.timezone)).isoformat(timespec="seconds")
