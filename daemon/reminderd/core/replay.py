"""Taking back journalled changes. Undo, an edited message and a turn that crashed all use this."""

from collections.abc import Sequence
from datetime import datetime

from reminderd.core import doses, planning, record, series, states
from reminderd.core.actor import Actor
from reminderd.plans.changes import BackTo
from reminderd.plans.owed import planned
from reminderd.plans.replan import can_be_erased
from reminderd.plans.version import Version
from reminderd.store import journal, occurrences, reminders, versions
from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, Row
from reminderd.store.transactions import Session

# Firing and delivery move these on. That is no later change by a person, and it is never wound back.
PROGRESS = frozenset({"come", "fired_through", "warned_through", "message_id", "sent_at", "cause"})
# Nor are these in the way, though every version has its own.
STAMP = frozenset({"made_at", "why"})


def revert(actor: Actor, group: Sequence[Change]) -> bool:
    """Takes back one row's changes, or all those of one reminder. False if a later change is in the way.

    A change of plan is erased if nothing has followed it. Otherwise the reminder is replanned back.
    """
    session, inverses = actor.session, [change.inverse() for change in group]
    reminder = reminders.get(session, group[0].reminder_id) if group[0].reminder_id else None
    own = next((change for change in inverses if change.table == Reminder.__tablename__), None)
    is_replanned = bool(reminder and own and own.after and own.after.keys() & versions.COLUMNS)
    followed = [change for change in inverses if is_replanned and _only_followed_the_plan(change, actor.now)]
    in_the_way = [change for change in inverses if _conflicts(session, change)]
    if any(change not in followed for change in in_the_way):
        return False
    if reminder and own and is_replanned:
        _record_silent_doses(actor, reminder)
        if earlier := _version_to_replan_to(actor, reminder, own, is_disturbed=bool(in_the_way)):
            _write(actor, [change for change in inverses if change not in followed], but=versions.COLUMNS)
            planning.change(actor, reminder, BackTo(earlier))
            inverses = []
    _write(actor, inverses)
    if group[0].reminder_id and (reminder := reminders.get(session, group[0].reminder_id)):
        versions.write_record(reminder, record.load(session, reminder, actor.now))
        series.hold_back(reminder, occurrences.live_of(session, reminder), actor.now)
    return True


def rewind_trips(session: Session, now: datetime) -> None:
    """Erases the changes of zone that trips made under a wrong clock, unless a plan has changed since."""
    for instant in journal.trip_instants(session, after=now):
        inverses = [change.inverse() for change in journal.take_changes_at(session, instant)]
        kept = {
            each.reminder_id for each in inverses if each.table == "reminders" and _conflicts(session, each)
        }
        for change in inverses:
            if change.reminder_id not in kept and not (
                change.before and journal.row_of(session, change) is None
            ):
                journal.write_row(session, change, change.after and _without(change.after, PROGRESS))


def _only_followed_the_plan(change: Change, now: datetime) -> bool:
    """Returns whether a change is one that replanning makes, and that can stay if the plan is replanned back.

    That is the keeping of the old version, the new place of a dose, and a new time that has since rung.
    """
    if change.table != Occurrence.__tablename__:
        return change.table == "old_versions"
    rings_at = change.after and (change.before or {}).get("ring_at")
    has_rung = bool(rings_at and datetime.fromisoformat(rings_at) <= now)
    return has_rung or (
        change.before is not None and bool((change.after or {}).keys() & {"due_at", "serial"})
    )


def _record_silent_doses(actor: Actor, reminder: Reminder) -> None:
    """Gives rows to the doses that have come in a pause or a skip, since firing passes those by."""
    if reminder.overrides and not reminder.cancelled_at:
        dose = next(planned(versions.version_of(reminder), versions.record_of(reminder)), None)
        if dose and dose.silence:
            planning.catch_up(actor, reminder)


def _version_to_replan_to(
    actor: Actor, reminder: Reminder, own: Change, *, is_disturbed: bool
) -> Version | None:
    """Returns the version that a change replaced, or None if the change can simply be erased."""
    present = journal.read_fields(reminder, versions.COLUMNS)
    earlier = versions.from_fields(present | {k: v for k, v in (own.after or {}).items() if k in present})
    made_at = datetime.fromisoformat((present | (own.before or {}))["made_at"])
    known = record.load(actor.session, reminder, actor.now)
    is_untouched = can_be_erased(versions.version_of(reminder), known, earlier, made_at, actor.now)
    return None if is_untouched and not is_disturbed else earlier


def _conflicts(session: Session, change: Change) -> bool:
    row = journal.row_of(session, change)
    if change.before is None:
        return row is None and not journal.can_insert(session, change)
    if row is None:
        return change.after is not None
    present = journal.read_fields(row, change.before.keys() - PROGRESS - STAMP)
    target = change.after or {}
    return any(
        value not in (change.before[name], target.get(name, change.before[name]))
        for name, value in present.items()
    )


def _write(actor: Actor, changes: Sequence[Change], but: frozenset[str] = frozenset()) -> None:
    """Carries out changes, without some fields of the reminder."""
    session = actor.session
    own = [change for change in changes if change.table == Reminder.__tablename__]
    others = [change for change in changes if change not in own]
    removes_reminder = any(change.after is None for change in own)
    for change in [*others, *own] if removes_reminder else [*own, *others]:
        row, fields = journal.row_of(session, change), change.after
        if fields is None and isinstance(row, Reminder) and occurrences.history(session, row.id, limit=1):
            row.cancelled_at = actor.now  # It has rung, and that stays on record.
        elif fields is None and isinstance(row, Occurrence) and not (removes_reminder or _can_go(row)):
            if row.answered_at:
                states.unmark(row, is_past=row.due_at < row.reminder.fired_through)
        else:
            if fields and row:
                fields = _without(fields, _moved_on(change, row) | (but if change in own else frozenset()))
            row = journal.write_row(session, change, fields)
            if isinstance(row, Occurrence) and (fields or {}).get("state") == OccurrenceState.SENDING:
                states.wait_again(row)  # Its outbox row may have been withdrawn.


def _can_go(row: Occurrence) -> bool:
    """Returns whether removing a row loses no dose: it is a line of a log, or its plan will owe it again."""
    reminder = row.reminder
    return doses.is_logged(row) or (row.serial or 0) > max(reminder.come, reminder.before)


def _moved_on(change: Change, row: Row) -> frozenset[str]:
    """Returns the fields of a change that firing or delivery has moved on since."""
    progress = journal.read_fields(row, PROGRESS & (change.after or {}).keys())
    return frozenset(
        name for name, value in progress.items() if value not in (None, (change.before or {}).get(name))
    )


def _without(fields: Json, names: frozenset[str]) -> Json:
    return {name: value for name, value in fields.items() if name not in names}
