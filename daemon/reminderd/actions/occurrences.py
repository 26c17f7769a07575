"""Verbs for one time of a reminder. They leave the rest of its series alone."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from reminderd.core import doses, events, planning, readings, record, series, states, timing
from reminderd.core.actor import Actor
from reminderd.core.checks import check_time
from reminderd.core.events import Happened
from reminderd.core.intents import ReminderIntent
from reminderd.core.permissions import Action
from reminderd.plans.changes import CountFromDone
from reminderd.store import occurrences, versions
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.instants import SECOND, localize, wall_time

DAY_TURNS_AT = timedelta(hours=4)
SURELY_THE_NEXT = timedelta(hours=4)


@dataclass(frozen=True)
class DueTime:
    """Names one time of a reminder. One that is still to come may have no row yet."""

    at: datetime
    occurrence_id: int | None = None

    @classmethod
    def of(cls, occurrence: Occurrence) -> "DueTime":
        return cls(occurrence.due_at, occurrence.id)


class Answer(ReminderIntent):
    """A verb for one time, which may carry a note and a reading."""

    action = Action.ANSWER
    comment: str | None = field(default=None, kw_only=True)
    reading: tuple[float, ...] = field(default=(), kw_only=True)

    def add_to(self, row: Occurrence) -> bool:
        """Adds its note to any that a row has, and gives it its reading. Returns whether either is new."""
        before, note = (row.comment, row.reading), readings.checked_note(self.comment or "")
        if note and f"; {note}; " not in f"; {row.comment}; ":
            row.comment = readings.checked_note("; ".join(filter(None, [row.comment, note])))
        if self.reading:
            row.reading = readings.checked(self.reading)
        return before != (row.comment, row.reading)

    def only_adds(self, actor: Actor, row: Occurrence | None, state: OccurrenceState) -> bool:
        """Adds what is new to a row that has this answer already. Returns whether there was anything."""
        if row and row.state == state and self.add_to(row):
            events.emit(actor.session, row, Happened.CORRECTED)
            return True
        return False


class NotDueYet(Refusal):
    """Asks which dose is meant. Marking one that has not rung would silence it, and `last` may be meant."""

    intent: "Complete"
    last: Occurrence | None


class Complete(Answer):
    """Marks one time done."""

    due: DueTime
    # How surely a time that has not rung is meant: not at all, as something done early, as the coming
    # one unless the last has only just been done, or by its date and time.
    meant: Literal["perhaps", "early", "coming", "named"] = "named"
    taken_at: datetime | None = None  # None is now.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if self.meant != "named" and reminder.rule:
            self._check_is_meant(actor, reminder)
        if self.only_adds(actor, row_of(actor, reminder, self.due), OccurrenceState.DONE):
            return
        self.add_to(row := _unanswered_row(actor, reminder, self.due, may_be_skipped=True))
        states.complete(row, actor.user.id, actor.now, self.taken_at)
        count_from_last_taken(actor, reminder, self.due.at)
        answered(actor, row, Happened.DONE)

    def _check_is_meant(self, actor: Actor, reminder: Reminder) -> None:
        row = row_of(actor, reminder, self.due)
        if (row and (row.sent_at or row.state != OccurrenceState.WAITING)) or self.due.at <= actor.now:
            return
        at = record.shown_at(row) if row else self.due.at
        rows = occurrences.around(actor.session, reminder.id, actor.now)
        last = max(
            (row for row in rows if row.due_at < self.due.at), key=lambda row: row.due_at, default=None
        )
        is_last_nearer = last and actor.now - last.due_at <= at - actor.now
        if self.meant == "coming":
            is_doubtful = is_last_nearer and last and last.state == OccurrenceState.DONE
        else:
            is_doubtful = is_last_nearer or _is_far_off(actor, reminder, at, early=self.meant == "early")
        if is_doubtful:
            doubt = NotDueYet("The next one is not due until {when}.", when=actor.translator.moment(at))
            doubt.intent, doubt.last = self, last
            raise doubt


class Skip(Answer):
    due: DueTime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if self.only_adds(actor, row_of(actor, reminder, self.due), OccurrenceState.SKIPPED):
            return
        self.add_to(row := _unanswered_row(actor, reminder, self.due))
        states.skip(row, actor.user.id, actor.now)
        answered(actor, row, Happened.SKIPPED)


class Snooze(Answer):
    """Puts off a time that has rung, or moves one that has not."""

    action = Action.PUT_OFF
    due: DueTime
    until: datetime
    amount: str | None = None  # For this one dose.

    def action_on(self, actor: Actor, reminder: Reminder) -> Action:
        return Action.REWORD if self.amount else self.action

    def change(self, actor: Actor, reminder: Reminder) -> None:
        check_time(actor, self.until)
        occurrence = _unanswered_row(actor, reminder, self.due)
        if occurrence.state == OccurrenceState.MISSED:
            raise Refusal("The next one has come since, so that one cannot be snoozed.")
        states.put_off(occurrence, self.until, actor.user.id, actor.now)
        self.add_to(occurrence)
        if self.amount:
            doses.give_amount(occurrence, self.amount)
        reminder.warned_through = max(actor.now, reminder.warned_through)
        answered(actor, occurrence, Happened.SNOOZED)


def answered(actor: Actor, row: Occurrence, what: Happened) -> None:
    """Emits what was done with one time, and works out what its reminder does next."""
    events.emit(actor.session, row, what)
    timing.refresh(actor.session, row.reminder, actor.now)


def count_from_last_taken(actor: Actor, reminder: Reminder, due_at: datetime) -> None:
    """Restarts a repeat that counts from Done. If that would leave it overdue, it goes on as it was."""
    if not (plan := versions.plan_of(reminder)).counts_from_done:
        return
    last = record.load(actor.session, reminder, actor.now).last_taken(actor.now)
    if (restarted := plan.restarted(last or actor.now)) and restarted.first > actor.now:
        for later in planning.catch_up(actor, reminder):
            if later.due_at > due_at:  # It rang only because this one had not been done.
                states.pass_over(later, Cause.MOVED)
                events.emit(actor.session, later, Happened.VOIDED)
        planning.change(actor, reminder, CountFromDone(restarted.start))


def coming(actor: Actor, reminder: Reminder) -> DueTime:
    """Returns the next time that had yet to ring when the user wrote."""
    is_paused = reminder.rule and reminder.is_paused and not reminder.stopped_by
    after = (timing.paused_until(reminder) or actor.now) - SECOND if is_paused else None
    slot, live = next(timing.times_after(reminder, after), None), occurrences.live_of(actor.session, reminder)
    if overtaken := timing.fired_since(live, actor.now):
        return DueTime.of(overtaken[0])
    moved = min(timing.not_yet_rung(live), key=record.shown_at, default=None)
    if moved and (slot is None or record.shown_at(moved) < slot):
        return DueTime.of(moved)
    if slot is None:
        raise Refusal("That reminder has no more times.")
    return DueTime(slot)


def current(actor: Actor, reminder: Reminder) -> DueTime:
    """Returns the time that rang and waits for an answer, or else the next."""
    rang = record.unanswered(actor.session, reminder)
    return DueTime.of(rang) if rang else coming(actor, reminder)


def tomorrow(actor: Actor, due_at: datetime) -> datetime:
    """Returns the same clock time on the user's next day.

    Someone who is up at 01:00 has not reached tomorrow.
    """
    today = (wall_time(actor.now, actor.zone) - DAY_TURNS_AT).date()
    clock = (wall_time(due_at, actor.zone) - DAY_TURNS_AT).time()
    return localize(datetime.combine(today + timedelta(days=1), clock) + DAY_TURNS_AT, actor.zone)


def overdue_one_offs(actor: Actor) -> list[Occurrence]:
    """Returns the one-offs that rang and were never marked done, oldest first."""
    found = occurrences.open_one_offs(actor.session, actor.chat.id)
    return [row for row in found if row.reminder.kind == ReminderKind.PLAIN]


def row_of(actor: Actor, reminder: Reminder, due: DueTime) -> Occurrence | None:
    if due.occurrence_id:
        return actor.occurrence(reminder, due.occurrence_id)
    if recorded := occurrences.due_at(actor.session, reminder.id, due.at):
        return recorded
    return next((row for row in occurrences.live_of(actor.session, reminder) if row.ring_at == due.at), None)


def _unanswered_row(
    actor: Actor, reminder: Reminder, due: DueTime, may_be_skipped: bool = False
) -> Occurrence:
    """Returns a time's row, and refuses if it has been answered. A time to come gets its row here."""
    if (occurrence := row_of(actor, reminder, due)) is None:
        if (dose := timing.dose_at(reminder, due.at)) is None:
            raise Refusal("That reminder is not due on {when}.", when=actor.translator.moment(due.at))
        return series.add_row_ahead(actor.session, reminder, dose)
    if occurrence.state == OccurrenceState.DONE:
        when = actor.translator.brief(doses.taken_at(occurrence) or occurrence.due_at, actor.now)
        raise Refusal("That one was already marked done: {when}.", when=when)
    if doses.is_void(occurrence) or (occurrence.state == OccurrenceState.SKIPPED and not may_be_skipped):
        raise Refusal("That one was already skipped or moved.")
    return occurrence


def _is_far_off(actor: Actor, reminder: Reminder, due: datetime, early: bool) -> bool:
    """Returns whether a time is too far ahead to be marked done without asking.

    Nobody takes tomorrow's dose today, though they may well pay next week's bill `early`.
    """
    plan = versions.plan_of(reminder)
    ahead, gap = due - actor.now, (plan.after(due) or due + timedelta(days=1)) - due
    if not plan.is_frequent:
        return not early and ahead > gap / 2
    is_today = actor.day_of(due) == actor.today
    return ahead > SURELY_THE_NEXT and not (is_today and gap >= timedelta(hours=23))
