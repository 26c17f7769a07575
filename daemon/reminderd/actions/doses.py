"""Verbs about the record: correcting a dose, and asking for a report."""

from datetime import datetime, timedelta

from reminderd.actions.occurrences import Complete, DueTime, Skip, answered, count_from_last_taken, row_of
from reminderd.core import doses, events, states
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.events import Happened
from reminderd.core.intents import Intent, ReminderIntent
from reminderd.core.permissions import Action
from reminderd.store import occurrences, outbox, people
from reminderd.store.shapes import Payload, ReportRequest
from reminderd.store.tables import Occurrence, OccurrenceState, OutboxKind, Reminder
from reminderd.text.language import Refusal
from reminderd.when import quantities
from reminderd.when.instants import GRACE
from reminderd.when.quantities import Quantity

DOUBLE_PRESS = timedelta(seconds=5)

MOST_WAITING = 3


class MarkDose(ReminderIntent):
    """Records what became of one dose, whatever the record said before."""

    action = Action.ANSWER
    due: DueTime
    mark: Mark = Mark.DONE
    at: datetime | None = None  # When it was taken. None is now, or what the record already has.
    amount: str | None = None  # How much was taken, such as "half" or "2 tablets".
    catches_up: bool = False  # With no `at`, a dose that is ticked long afterwards was taken on time.
    keeps_mark: bool = False  # It is one of several, so a mark that it has got meanwhile stays.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        row = row_of(actor, reminder, self.due)
        if self.keeps_mark and row and doses.mark_of(row) is not Mark.UNMARKED:
            return
        if self.mark is Mark.DONE:
            self._take(actor, reminder, row)
        elif row and doses.is_as_needed(reminder):
            events.emit(actor.session, row, Happened.REOPENED)
            occurrences.remove(actor.session, row)  # Only what was taken is logged.
        elif self.mark is Mark.SKIPPED and not (row and row.state == OccurrenceState.DONE):
            Skip(reminder.id, self.due).change(actor, reminder)
        elif row is None or doses.mark_of(row) is Mark.UNMARKED:
            raise Refusal("That one is not marked.")
        elif self.mark is Mark.SKIPPED:
            states.skip(row, actor.user.id, actor.now)
            answered(actor, row, Happened.SKIPPED)
        else:
            states.unmark(row, is_past=row.due_at < reminder.fired_through)
            answered(actor, row, Happened.REOPENED)

    def _take(self, actor: Actor, reminder: Reminder, row: Occurrence | None) -> None:
        at = checked_past(actor, self.at)
        if row is None or row.state != OccurrenceState.DONE:
            if self.catches_up and not at and actor.now - self.due.at > doses.LATE_AFTER:
                at = checked_past(actor, self.due.at)
            due = DueTime.of(row) if row else self.due  # Once done, a moved dose loses its new time.
            Complete(reminder.id, due, taken_at=at).change(actor, reminder)
            row = row_of(actor, reminder, due)
            assert row
            row.taken_amount = _checked_amount(self.amount, row)
            return
        before = (doses.taken_at(row), row.taken_amount)
        states.correct(
            row, at or row.taken_at, _checked_amount(self.amount, row) if self.amount else before[1]
        )
        if before == (doses.taken_at(row), row.taken_amount):
            when = actor.translator.brief(before[0] or row.due_at, actor.now)
            raise Refusal("That one was already marked done: {when}.", when=when)
        if at and doses.is_as_needed(reminder):
            row.due_at = at
        elif at:
            count_from_last_taken(actor, reminder, row.due_at)
        events.emit(actor.session, row, Happened.CORRECTED)


class LogDose(ReminderIntent):
    """Records a dose of a medicine that is taken as needed."""

    action = Action.ANSWER
    at: datetime | None = None
    amount: str | None = None

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not doses.is_as_needed(reminder):
            raise Refusal("That reminder has times of its own, so mark one of those.")
        at = checked_past(actor, self.at) or actor.now
        if occurrences.due_between(actor.session, reminder.id, at - DOUBLE_PRESS, at + DOUBLE_PRESS):
            when = actor.translator.brief(at, actor.now)
            raise Refusal("A dose is already logged for {when}. For a larger one, say how much.", when=when)
        row = occurrences.add(actor.session, states.new_occurrence(reminder, at, reminder.amount))
        states.complete(row, actor.user.id, actor.now, taken_at=at)
        row.taken_amount = _checked_amount(self.amount, row)
        events.emit(actor.session, row, Happened.DONE)


def checked_past(actor: Actor, at: datetime | None) -> datetime | None:
    if at and at > actor.now + GRACE:
        raise Refusal("{when} is still to come.", when=actor.translator.moment(at))
    if at and actor.now - at > timedelta(days=actor.settings.days_of_record):
        raise Refusal("The record goes back {n} days.", n=actor.settings.days_of_record)
    return at and min(at, actor.now)


def _checked_amount(said: str | None, row: Occurrence) -> str | None:
    """Returns the amount that was taken, or None for the planned one, which "all" also means."""
    if not said or said.casefold() == "all":
        return None
    counted = str(Quantity(row.quantity, row.unit)) if row.quantity and row.unit else None
    if not (amount := quantities.amount_taken(said.strip(), row.amount or counted)):
        raise Refusal("Give an amount like half, 2 tablets or 5 mg.")
    return None if amount == quantities.amount_taken(row.amount or "", None) else amount


class SendReport(Intent):
    reminder_ids: tuple[int, ...]
    start: datetime
    end: datetime

    def run(self, actor: Actor) -> None:
        if actor.chat.channel == people.TERMINAL:
            raise Refusal("A terminal cannot show files. `reminderd report FILE` writes them.")
        waiting = [
            row for row in outbox.unsent(actor.session, actor.chat.id) if row.kind == OutboxKind.REPORT
        ]
        if len(waiting) >= MOST_WAITING:
            raise Refusal("I am still drawing the reports that you asked for.")
        for is_chart in (False, True):
            request = ReportRequest(
                user_id=actor.user.id,
                reminder_ids=[actor.reminder(number).id for number in self.reminder_ids],
                start=self.start.isoformat(),
                end=self.end.isoformat(),
                topic=actor.this_turn.details.get("topic"),
                is_chart=is_chart,
            )
            outbox.queue(actor.session, actor.chat.id, OutboxKind.REPORT, payload=Payload(report=request))
