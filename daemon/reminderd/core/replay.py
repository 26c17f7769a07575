"""Taking back journalled changes. Undo, an edited message and a turn that crashed all use this."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from reminderd.core import courses, plans, series, states, timing
from reminderd.core.actor import Actor
from reminderd.core.plans import NewTimes
from reminderd.store import journal, occurrences, reminders
from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, PausedBy, Reminder, Row
from reminderd.store.transactions import Session

# Firing and delivery move these on. That is no later change by a person, and it is never wound back.
PROGRESS = frozenset({"fired_through", "warned_through", "message_id", "sent_at", "cause"})
PLAN = frozenset({"anchor", "timezone", "rule", "plan", "exceptions", "counted", "fired_through"})


def by_reminder(changes: Sequence[Change]) -> list[list[Change]]:
    """Groups the changes that must be reverted together: those of each reminder. Any other is by itself."""
    groups: defaultdict[object, list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.reminder_id or object()].append(change)
    return list(groups.values())


def revert(actor: Actor, group: Sequence[Change]) -> bool:
    """Takes back one group of changes, whole or not at all. False if a later change is in the way."""
    inverses = [change.inverse() for change in group]
    if _is_blocked(actor, inverses):
        return False
    _carry_out_together(actor, inverses)
    return True


def rewind_trips(session: Session, now: datetime) -> None:
    """Takes back the changes of zone that trips made under a clock that was ahead."""
    for instant in journal.trip_instants(session, after=now):
        changes = [change.inverse() for change in journal.take_changes_at(session, instant)]
        kept = {change.reminder_id for change in changes if _has_other_plan(session, change)}
        for change in changes:
            row = journal.row_of(session, change)
            if change.reminder_id in kept or (row is None and change.before):
                continue
            if change.after:
                # `rewind_reminder` takes back what firing did, and needs to see how far that got.
                has_resumed = isinstance(row, Reminder) and not row.paused_by
                left = PROGRESS | {"paused_until"} if has_resumed else PROGRESS
                journal.write_row(session, change, {k: v for k, v in change.after.items() if k not in left})
            elif isinstance(row, Occurrence) and row.cause == Cause.ZONE and not row.answered_at:
                occurrences.remove(session, row)


def _has_other_plan(session: Session, change: Change) -> bool:
    before = {name: value for name, value in (change.before or {}).items() if name in PLAN - {"exceptions"}}
    return change.table == "reminders" and _conflicts(session, replace(change, before=before))


def _is_blocked(actor: Actor, changes: list[Change]) -> bool:
    """Returns whether a later change is in the way. What became of a time that stays on record is not."""
    in_the_way = [change for change in changes if _conflicts(actor.session, change)]
    if not (in_the_way and all(_is_on_record(change, actor.now) for change in in_the_way)):
        return bool(in_the_way)
    reminder = reminders.get(actor.session, changes[0].reminder_id or 0)
    return not (reminder and _has_run_on(actor, reminder, changes))


def _carry_out_together(actor: Actor, changes: list[Change]) -> None:
    reminder_id = changes[0].reminder_id
    reminder = reminders.get(actor.session, reminder_id) if reminder_id else None
    if reminder:
        _record_silent_times(actor, reminder)
    has_run_on = reminder and _has_run_on(actor, reminder, changes)
    is_overdue = reminder and not has_run_on and _is_overdue(reminder, changes, actor.now)
    running = journal.read_fields(reminder, PLAN) if reminder and (has_run_on or is_overdue) else None
    # A reminder is added before its occurrences, and removed after them.
    for change in sorted(changes, key=lambda change: (change.table == "reminders") == (change.after is None)):
        if not (running and _is_on_record(change, actor.now)):
            _carry_out(actor, change)
    if not (reminder_id and (reminder := reminders.get(actor.session, reminder_id))):
        return
    if running:
        # The old plan comes back as any new one would, or its next time could repeat a dose.
        earlier, counted = timing.plan_of(reminder), reminder.counted
        journal.write_fields(reminder, running)
        course = plans.course_of(reminder)
        earlier, counted = courses.caught_up(course, earlier, counted)
        is_jumped_over = course.is_jumped_over(earlier.zone, actor.now)
        late_cause = Cause.ZONE if is_jumped_over else Cause.UNDONE if is_overdue else None
        plans.change_plan(actor, reminder, NewTimes(earlier, whole_from=counted, late_cause=late_cause))
    _record_silent_times(actor, reminder)
    is_stopped = reminder.paused_by or reminder.cancelled_at
    (series.hold_back if is_stopped else timing.refresh)(actor.session, reminder)


def _record_silent_times(actor: Actor, reminder: Reminder) -> None:
    """Gives rows to a series' past times in a pause or a skipped stretch, since firing passes those by."""
    if (reminder.paused_by == PausedBy.USER or reminder.skips) and not reminder.cancelled_at:
        plans.catch_up(actor, reminder)


def _has_run_on(actor: Actor, reminder: Reminder, changes: list[Change]) -> bool:
    """Returns whether these changes shift a series that has rung or been answered under its new times."""
    if not (shift := _shift_of_series(reminder, changes)):
        return False
    since = _made_at(reminder, shift[0])
    touched = {change.row_id for change in changes if change.table == "occurrences"}
    rows = occurrences.around(actor.session, reminder.id, actor.now)
    answered = any(row.answered_at and row.answered_at > since and row.id not in touched for row in rows)
    has_rung = any(_has_come(change, actor.now) for change in changes)
    return answered or has_rung or timing.plan_of(reminder).first <= reminder.fired_through


def _is_overdue(reminder: Reminder, changes: list[Change], now: datetime) -> bool:
    """Returns whether these changes shift a series back to a next time that has passed meanwhile."""
    if not (shift := _shift_of_series(reminder, changes)):
        return False
    earlier = Reminder()
    journal.write_fields(earlier, journal.read_fields(reminder, PLAN) | shift[1])
    slot = timing.plan_of(earlier).after(max(earlier.fired_through, _made_at(reminder, shift[0])))
    return slot is not None and slot < now - timing.GRACE


def _made_at(reminder: Reminder, fields: Json) -> datetime:
    """Returns when a series was given new times. Its warnings began anew then."""
    return datetime.fromisoformat(fields.get("warned_through") or reminder.warned_through.isoformat())


def _shift_of_series(reminder: Reminder, changes: list[Change]) -> tuple[Json, Json] | None:
    """Returns a series' fields before and after these changes, if they move its times. A new end does not."""
    own = next((change for change in changes if change.table == "reminders"), None)
    if not (own and own.before and own.after and reminder.rule and own.after.get("rule", reminder.rule)):
        return None
    fields = own.before, own.after
    old, new = (re.sub(r";(COUNT|UNTIL)=\w+", "", side.get("rule") or "") for side in fields)
    return fields if old != new or own.after.keys() & {"anchor", "timezone"} else None


def _is_on_record(change: Change, now: datetime) -> bool:
    """Returns whether a change would rewrite a time that came, or reopen one that it overtook."""
    if change.table != "occurrences":
        return False
    was_overtaken = (change.before or {}).get("state") == OccurrenceState.MISSED
    return change.after is None or "due_at" in change.after or was_overtaken or _has_come(change, now)


def _has_come(change: Change, now: datetime) -> bool:
    """Returns whether a change would take back a ring's new time, which has passed since."""
    ring_at = change.after and (change.before or {}).get("ring_at")
    return bool(ring_at and datetime.fromisoformat(ring_at) <= now)


def _conflicts(session: Session, change: Change) -> bool:
    row = journal.row_of(session, change)
    if change.before is None:
        return row is None and not journal.can_insert(session, change)
    if row is None:
        return change.after is not None
    present = journal.read_fields(row, change.before.keys() - PROGRESS)
    target = change.after or {}
    return any(
        value not in (change.before[name], target.get(name, change.before[name]))
        for name, value in present.items()
    )


def _carry_out(actor: Actor, change: Change) -> None:
    row, fields = journal.row_of(actor.session, change), change.after
    if fields is None and isinstance(row, Reminder) and occurrences.history(actor.session, row.id, limit=1):
        row.cancelled_at = actor.now  # It has rung, and that stays on record.
        return
    if fields and row:
        fields = _unless_moved_on(row, change.before or {}, fields)
    row = journal.write_row(actor.session, change, fields)
    if isinstance(row, Occurrence) and (fields or {}).get("state") == OccurrenceState.SENDING:
        states.wait_again(row)  # Its outbox row may have been withdrawn.


def _unless_moved_on(row: Row, before: Json, after: Json) -> Json:
    progress = journal.read_fields(row, PROGRESS & after.keys())
    return {name: value for name, value in after.items() if progress.get(name) in (None, before.get(name))}
