"""Verbs for one occurrence. They leave the rest of its series alone."""

from dataclasses import replace
from datetime import datetime, timedelta

from reminderd.actions.reminders import check_time
from reminderd.core import series, timing
from reminderd.core.actor import Actor
from reminderd.store import occurrences
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.instants import localize, wall_time

DAY_TURNS_AT = timedelta(hours=4)
OVERDUE_KEPT = timedelta(days=7)


def unanswered(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """The latest that has come due and is neither done nor skipped."""
    live = timing.live_of(actor.session, reminder)
    return next(
        (each for each in reversed(live) if each.sent_at or each.state != OccurrenceState.WAITING), None
    )


def coming(actor: Actor, reminder: Reminder) -> Occurrence:
    """The next that had yet to ring when the actor spoke."""
    slot = timing.next_slot(reminder)
    live = timing.live_of(actor.session, reminder)
    if overtaken := timing.fired_since(live, actor.now):
        return overtaken[0]
    moved = {
        each.ring_at: each
        for each in live
        if each.state == OccurrenceState.WAITING and each.ring_at and not each.sent_at
    }
    if moved and (slot is None or min(moved) < slot):
        return moved[min(moved)]
    if slot is None:
        raise Refusal("That reminder has no more times.")
    return _take_out(actor, reminder, slot)


def current(actor: Actor, reminder: Reminder) -> Occurrence:
    return unanswered(actor, reminder) or coming(actor, reminder)


def due_at(actor: Actor, reminder: Reminder, instant: datetime) -> Occurrence:
    """The occurrence that was, is or will be due at an instant."""
    for occurrence in occurrences.history(actor.session, reminder.id, limit=200):
        if instant in (occurrence.due_at, occurrence.ring_at):
            return occurrence
    if (
        instant > reminder.fired_through
        and timing.schedule_of(reminder).after(instant - timing.SECOND) == instant
    ):
        return _take_out(actor, reminder, instant)
    raise Refusal("That reminder is not due on {when}.", when=actor.translator.moment(instant))


def complete(actor: Actor, occurrence: Occurrence) -> None:
    was_missed = occurrence.state == OccurrenceState.MISSED
    _answer(actor, occurrence, OccurrenceState.DONE)
    reminder = occurrence.reminder
    schedule = timing.schedule_of(reminder)
    if not was_missed and (restarted := schedule.restarted(actor.now)):
        timing.begin(reminder, replace(restarted, skipped=frozenset()), actor.now)
    timing.refresh(actor.session, reminder)


def skip(actor: Actor, occurrence: Occurrence) -> None:
    _answer(actor, occurrence, OccurrenceState.SKIPPED)
    timing.refresh(actor.session, occurrence.reminder)


def snooze(actor: Actor, occurrence: Occurrence, until: datetime) -> None:
    """Also how one time of a series is moved."""
    if occurrence.state == OccurrenceState.MISSED:
        raise Refusal("The next one has come since, so that one cannot be snoozed.")
    check_time(actor, until)
    _answer(actor, occurrence, OccurrenceState.WAITING)
    occurrence.ring_at, occurrence.nags = until, 0
    occurrence.cause = occurrence.cause if occurrence.sent_at else Cause.MOVED
    occurrence.reminder.warned_through = max(actor.now, occurrence.reminder.warned_through)
    timing.refresh(actor.session, occurrence.reminder)


def tomorrow(actor: Actor, occurrence: Occurrence) -> datetime:
    """Its own clock time on the user's next day. Someone who is up at 01:00 has not reached tomorrow."""
    today = (wall_time(actor.now, actor.zone) - DAY_TURNS_AT).date()
    clock = (wall_time(occurrence.due_at, actor.zone) - DAY_TURNS_AT).time()
    return localize(datetime.combine(today + timedelta(days=1), clock) + DAY_TURNS_AT, actor.zone)


def overdue_one_offs(actor: Actor) -> list[Occurrence]:
    """The past week's one-offs that rang and were never marked done, oldest first."""
    found = occurrences.in_chat(
        actor.session, actor.chat.id, actor.now - OVERDUE_KEPT, [OccurrenceState.OPEN]
    )
    return [
        each
        for each in reversed(found)
        if not (each.reminder.rule or each.reminder.cancelled_at) and each.reminder.kind == ReminderKind.PLAIN
    ]


def _take_out(actor: Actor, reminder: Reminder, slot: datetime) -> Occurrence:
    """Give a future time a row of its own, and take it out of the series."""
    schedule = timing.schedule_of(reminder)
    actor.session.add(occurrence := series.new_occurrence(reminder, schedule, slot))
    still_ahead = {instant for instant in schedule.skipped if instant > reminder.fired_through}
    timing.adopt(reminder, replace(schedule, skipped=frozenset({*still_ahead, slot})))
    return occurrence


def _answer(actor: Actor, occurrence: Occurrence, state: OccurrenceState) -> None:
    if occurrence.reminder.cancelled_at:
        raise Refusal("That reminder was cancelled.")
    if occurrence.state == OccurrenceState.DONE:
        when = actor.translator.brief(occurrence.answered_at or occurrence.due_at, actor.now)
        raise Refusal("That one was already marked done: {when}.", when=when)
    if occurrence.state == OccurrenceState.SKIPPED and (
        state != OccurrenceState.DONE or occurrence.cause == Cause.MOVED
    ):
        raise Refusal("That one was already skipped or moved.")
    occurrence.state, occurrence.ring_at = state, None
    occurrence.answered_at, occurrence.answered_by = actor.now, actor.user.id
