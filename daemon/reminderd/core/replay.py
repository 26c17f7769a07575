"""Playing journalled changes backwards or forwards: Undo, an edit, a replay and an offer all use this."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from reminderd.core import series, timing
from reminderd.core.actor import Actor
from reminderd.store import journal, occurrences
from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, Row

# Firing and delivery move these on. That is no later change by a person, and it is never wound back.
PROGRESS = frozenset({"fired_through", "warned_through", "message_id", "sent_at", "cause"})


def revert(actor: Actor, changes: Sequence[Change]) -> bool:
    return apply(actor, [change.inverse() for change in changes], backwards=True)


def apply(actor: Actor, changes: Iterable[Change], *, backwards: bool = False) -> bool:
    """Each reminder's changes go in whole or not at all. False if any met a later change and was left."""
    groups: defaultdict[object, list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.reminder_id or object()].append(change)
    whole = True
    for group in groups.values():
        if any(_conflicts(actor, change) for change in group):
            whole = False
            continue
        rang = _rang_before_shift(actor, group, backwards)
        # A reminder is added before its occurrences, and removed after them.
        for change in sorted(group, key=lambda each: (each.table == "reminders") == (each.after is None)):
            _carry_out(actor, change)
        if group[0].reminder_id and (reminder := actor.session.get(Reminder, group[0].reminder_id)):
            series.pass_over_repeat(reminder, rang)
            is_stopped = reminder.paused_by or reminder.cancelled_at
            (series.hold_back if is_stopped else timing.refresh)(actor.session, reminder)
    return whole


def rehearse(actor: Actor, action: Callable[[], object]) -> list[Change]:
    """The changes that an action would make, without making them."""
    session = actor.session
    savepoint = session.begin_nested()
    try:
        mark = journal.last_entry(session)
        action()
        session.flush()
        changes = journal.changes(session, actor.message.id, since_entry=mark)
    finally:
        savepoint.rollback()
        # The journal can tell what a field was only if the row is loaded.
        session.refresh(actor.user)
        session.refresh(actor.chat)
    return [change if change.before else _without_id(change) for change in changes]


def _without_id(insert: Change) -> Change:
    """The id that it had in rehearsal will go to some other row."""
    return replace(
        insert, row_id=None, reminder_id=None if insert.table == "reminders" else insert.reminder_id
    )


def _row(actor: Actor, change: Change) -> Row | None:
    return None if change.row_id is None else actor.session.get(journal.TABLES[change.table], change.row_id)


def _rang_before_shift(actor: Actor, changes: Sequence[Change], backwards: bool) -> datetime | None:
    """The last time of a series that is about to shift to times that nobody has just picked."""
    shifting = {"timezone", "anchor", "rule"} if backwards else {"timezone"}
    for change in changes:
        if isinstance(row := _row(actor, change), Reminder) and shifting & set(change.after or ()):
            return series.last_slot(row)
    return None


def _has_come_since(actor: Actor, insert: Change) -> bool:
    """Whether a time that was still ahead in rehearsal now has an occurrence of its own."""
    if insert.table != "occurrences" or not (insert.after and insert.reminder_id):
        return False
    recorded = occurrences.history(actor.session, insert.reminder_id, limit=50)
    return any(each.sent_at and each.due_at.isoformat() == insert.after["due_at"] for each in recorded)


def _conflicts(actor: Actor, change: Change) -> bool:
    row = _row(actor, change)
    if change.before is None:
        return row is None and (
            not journal.can_insert(actor.session, change) or _has_come_since(actor, change)
        )
    if row is None:
        return change.after is not None
    present = journal.read_fields(row, change.before.keys() - PROGRESS)
    target = change.after or {}
    return any(
        value not in (change.before[name], target.get(name, change.before[name]))
        for name, value in present.items()
    )


def _carry_out(actor: Actor, change: Change) -> None:
    session, row = actor.session, _row(actor, change)
    if change.after is None:
        if isinstance(row, Reminder) and occurrences.history(session, row.id, limit=1):
            row.cancelled_at = actor.now  # It has rung, and that stays on record.
        elif row:
            session.delete(row)
    elif row is None:
        session.add(row := journal.TABLES[change.table](id=change.row_id))
        journal.write_fields(row, change.after)
        if isinstance(row, Reminder):
            timing.settle(row, [])
    else:
        journal.write_fields(row, _unless_moved_on(row, change.before or {}, change.after))
    if (
        isinstance(row, Occurrence)
        and row.state == OccurrenceState.SENDING
        and change.after
        and "state" in change.after
    ):
        row.state = (
            OccurrenceState.WAITING
        )  # Its outbox row may have been withdrawn, so it has to fire again.
    session.flush()


def _unless_moved_on(row: Row, before: Json, after: Json) -> Json:
    progress = journal.read_fields(row, PROGRESS & after.keys())
    return {name: value for name, value in after.items() if progress.get(name) in (None, before.get(name))}
