"""Giving a reminder its plan, and changing it. This is the one place that stores what `replan` returns."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from reminderd.core import doses, events, record, series, states
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.plans.changes import Impossible, PlanChange
from reminderd.plans.record import DoseEntry, Fate, Record
from reminderd.plans.replan import has_new_end, has_other_times, replan
from reminderd.plans.version import Version, Why
from reminderd.store import journal, occurrences, versions
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder
from reminderd.text.language import Refusal

TOLD_AS = {
    Why.TIMES: Happened.MOVED,
    Why.END: Happened.REPEAT_CHANGED,
    Why.MAKE_UP: Happened.REPEAT_CHANGED,
    Why.AMOUNT: Happened.AMOUNT_CHANGED,
    Why.SKIP: Happened.SKIPS_CHANGED,
    Why.UNSKIP: Happened.SKIPS_CHANGED,
}


def begin(reminder: Reminder, version: Version, now: datetime, *, is_under_way: bool = False) -> None:
    """Gives a new reminder its first version. A past time rings at once, unless it `is_under_way`."""
    version = replace(version, before=version.plan.begun)  # A cycle may be joined part-way.
    versions.write(reminder, version)
    versions.write_record(reminder, Record(version.serial_at(now) if is_under_way else 0, now))
    reminder.warned_through = now


def catch_up(actor: Actor, reminder: Reminder) -> list[Occurrence]:
    """Puts on record the doses that have come, and returns the unfinished ones.

    That is firing's work, done a moment early. So it is not in the journal, and Undo leaves it alone.
    """
    live = occurrences.live_of(actor.session, reminder)
    if reminder.rule and not reminder.problem:
        with journal.unrecorded(actor.session):
            series.catch_up(actor.session, reminder, live, actor.now)
    return [row for row in live if row.state in occurrences.LIVE]


def change(actor: Actor, reminder: Reminder, wanted: PlanChange) -> bool:
    """Replans a reminder, keeps the old version, and emits what happened. Returns False if nothing did."""
    catch_up(actor, reminder)
    session, old = actor.session, versions.version_of(reminder)
    rows = record.rows_for(session, reminder, actor.now)
    known = record.from_rows(reminder, rows, actor.now)
    try:
        new, replanned = replan(old, known, wanted, actor.now)
    except Impossible as why_not:
        raise Refusal(why_not.reason, **why_not.fields) from None
    if new is not old:
        if old.why is not Why.DONE:  # Those would be one for each dose, and the record has their times.
            versions.keep(session, reminder.id, versions.fields_of(old), new.made_at)
        versions.write(reminder, new)
        if (new.plan.first, new.plan.zone) != (old.plan.first, old.plan.zone):
            reminder.warned_through, reminder.problem = actor.now, None
        if what := _happened(old, new, known):
            old_zone = old.plan.zone.key if old.plan.zone != new.plan.zone else None
            events.emit(session, reminder, what, old_zone=old_zone, has_new_end=has_new_end(old, new))
    _update_rows(actor, rows, known, replanned)
    versions.write_record(reminder, replanned)
    series.hold_back(reminder, occurrences.live_of(session, reminder), actor.now)
    return (new, replanned) != (old, known)


def _happened(old: Version, new: Version, known: Record) -> Happened | None:
    """Returns how a new version is told. None if it only follows from something that is told already."""
    match new.why:
        case Why.PAUSE | Why.RESUME if old.pause == new.pause:
            return Happened.SKIPS_CHANGED
        case Why.PAUSE | Why.RESUME:
            return Happened.PAUSED if new.is_paused(new.made_at) else Happened.RESUMED
        case Why.ZONE:
            return Happened.CHANGED if old.plan == new.plan else Happened.MOVED
        case Why.EDIT:
            return (
                Happened.MOVED if has_other_times(old, new, known, new.made_at) else Happened.REPEAT_CHANGED
            )
    return TOLD_AS.get(new.why)


def _update_rows(actor: Actor, rows: Sequence[Occurrence], known: Record, replanned: Record) -> None:
    """Does to each row what `replan` has done to its entry."""
    entries = {entry.id: entry for entry in replanned.entries}
    for row, was in zip(rows, known.entries, strict=True):
        if (entry := entries.get(row.id)) is None:
            events.emit(actor.session, row, Happened.REOPENED)
            occurrences.remove(actor.session, row)
            continue
        row.serial, row.due_at, row.number = entry.serial, entry.due, entry.number
        if entry.amount != was.amount or row.state == OccurrenceState.WAITING:
            doses.give_amount(row, entry.amount)
        if (entry.fate, entry.rings_at) != (was.fate, was.rings_at):
            _give_fate(actor, row, entry)


def _give_fate(actor: Actor, row: Occurrence, entry: DoseEntry) -> None:
    if entry.fate is Fate.WAITING and entry.rings_at:
        states.put_off(row, entry.rings_at, actor.user.id, actor.now)
        events.emit(actor.session, row, Happened.SNOOZED)
    else:
        states.pass_over(row, Cause.MOVED)
        events.emit(actor.session, row, Happened.VOIDED)
