"""Verbs about the record: correcting a dose, logging one, notes on it, and asking for a report."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from datetime import datetime, timedelta

from reminderd.actions.occurrences import (
    Answer,
    Complete,
    DueTime,
    Skip,
    answered,
    count_from_last_taken,
    row_of,
)
from reminderd.core import doses, events, record, states, timing
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.events import Happened
from reminderd.core.intents import Doubt, Intent
from reminderd.core.messages import shorten
from reminderd.medicines import ceilings
from reminderd.store import medicines, occurrences, outbox, people
from reminderd.store.shapes import Payload, ReportRequest
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, OutboxKind, Reminder
from reminderd.text.language import Refusal
from reminderd.when import quantities
from reminderd.when.instants import DAY, GRACE
from reminderd.when.quantities import Quantity

DOUBLE_PRESS = timedelta(seconds=5)
SAME_DOSE_WITHIN = timedelta(minutes=10)  # Of its tick. Someone may press Done, and then fetch the tablet.
USUAL_GAP = timedelta(hours=4)  # For what has neither times nor a gap of its own.

MOST_WAITING = 3


class MarkDose(Answer):
    """Records what became of one dose, whatever the record said before."""

    due: DueTime
    mark: Mark = Mark.DONE
    at: datetime | None = None  # When it was taken. None is now, or what the record already has.
    amount: str | None = None  # How much was taken, such as "half" or "2 tablets".
    catches_up: bool = False  # With no `at`, a dose that is ticked long afterwards was taken on time.
    keeps_mark: bool = False  # It is one of several, so a mark that it has got meanwhile stays.
    is_confirmed: bool = False  # The user has heard of another dose near it.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        row = row_of(actor, reminder, self.due)
        if self.keeps_mark and row and doses.mark_of(row) is not Mark.UNMARKED:
            return
        if self.mark is Mark.DONE:
            self._take(actor, reminder, row)
        elif row and doses.is_logged(row):
            events.emit(actor.session, row, Happened.UNLOGGED if doses.is_extra(row) else Happened.REOPENED)
            occurrences.remove(actor.session, row)  # Only what was taken is logged.
        elif self.mark is Mark.SKIPPED and not (row and row.state == OccurrenceState.DONE):
            Skip(reminder.id, self.due, comment=self.comment, reading=self.reading).change(actor, reminder)
        elif row is None or doses.mark_of(row) is Mark.UNMARKED:
            raise Refusal("That one is not marked.")
        elif self.mark is Mark.SKIPPED:
            states.skip(row, actor.user.id, actor.now)
            self.add_to(row)
            answered(actor, row, Happened.SKIPPED)
        else:
            states.unmark(row, is_past=row.due_at < reminder.fired_through)
            answered(actor, row, Happened.REOPENED)

    def as_extra(self, actor: Actor) -> "LogDose | None":
        """Returns the extra dose that this may also be, if it tells of one taken after this was ticked."""
        reminder = actor.reminder(self.reminder_id)
        row = row_of(actor, reminder, self.due)
        if not (self.mark is Mark.DONE and (self.at or self.amount) and doses.is_medicine(reminder)):
            return None
        if not (row and row.state == OccurrenceState.DONE) or doses.is_as_needed(reminder):
            return None
        if (self.at or actor.now) - doses.time_of(row) <= SAME_DOSE_WITHIN:
            return None
        return LogDose.instead_of(self, self.at, self.amount)

    def _ask_if_second_dose(self, actor: Actor, reminder: Reminder, row: Occurrence | None) -> None:
        say, confirmed = actor.translator.say, replace(self, is_confirmed=True)
        if not (row and row.state == OccurrenceState.DONE):
            _warn_of_earlier_dose(
                actor, _taken_near(actor, reminder, self.at), [(say("Another dose"), [confirmed])]
            )
            return
        another = LogDose.instead_of(self, self.at, self.amount)
        is_correction = self.at or (self.amount and _checked_amount(self.amount, row) != row.taken_amount)
        if not (is_correction or self.comment or self.reading):
            _warn_of_earlier_dose(actor, [row], [(say("Another dose"), [another])])
        elif is_correction and row.answered_by != actor.user.id and not self.as_extra(actor):
            _warn_of_earlier_dose(
                actor, [row], [(say("Another dose"), [another]), (say("A correction"), [confirmed])]
            )

    def _take(self, actor: Actor, reminder: Reminder, row: Occurrence | None) -> None:
        at = checked_past(actor, self.at)
        if reminder.dependant and not (self.is_confirmed or self.catches_up):
            self._ask_if_second_dose(actor, reminder, row)
        if row is None or row.state != OccurrenceState.DONE:
            if self.catches_up and not at and actor.now - self.due.at > doses.LATE_AFTER:
                at = checked_past(actor, self.due.at)
            due = DueTime.of(row) if row else self.due  # Once done, a moved dose loses its new time.
            Complete(reminder.id, due, taken_at=at).change(actor, reminder)
            row = row_of(actor, reminder, due)
            assert row
            row.taken_amount = _checked_amount(self.amount, row)
            self.add_to(row)
            return
        before = (doses.taken_at(row), row.taken_amount)
        amount = _checked_amount(self.amount, row) if self.amount else row.taken_amount
        states.correct(row, at or row.taken_at, amount)
        if not self.add_to(row) and before == (doses.taken_at(row), row.taken_amount):
            when = actor.translator.brief(before[0] or row.due_at, actor.now)
            raise Refusal("That one was already marked done: {when}.", when=when)
        if at and doses.is_logged(row):
            row.due_at = at
        elif at:
            count_from_last_taken(actor, reminder, row.due_at)
        events.emit(actor.session, row, Happened.CORRECTED)


class LogDose(Answer):
    """Records a dose that no plan owed: one taken as needed, or an extra. A chore's extra is a reading."""

    at: datetime | None = None
    amount: str | None = None
    _: KW_ONLY
    is_extra: bool = False
    is_confirmed: bool = False  # The user has heard of another dose near it.

    @classmethod
    def instead_of(cls, told: Answer, at: datetime | None, amount: str | None = None) -> "LogDose":
        """Returns the extra dose that an answer turns out to be, with its note and its reading."""
        return cls(
            told.reminder_id,
            at,
            amount,
            is_extra=True,
            is_confirmed=True,
            comment=told.comment,
            reading=told.reading,
        )

    def change(self, actor: Actor, reminder: Reminder) -> None:
        is_extra = not doses.is_as_needed(reminder)
        if is_extra and not (self.is_extra and (self.reading or doses.is_medicine(reminder))):
            raise Refusal("That reminder has times of its own, so mark one of those.")
        at = checked_past(actor, self.at) or actor.now
        if reminder.dependant and not self.is_confirmed:
            again = (actor.translator.say("Another dose"), [replace(self, is_confirmed=True)])
            _warn_of_earlier_dose(actor, _taken_near(actor, reminder, at), [again])
        near = occurrences.due_between(actor.session, reminder.id, at - DOUBLE_PRESS, at + DOUBLE_PRESS)
        if any(map(doses.is_logged, near)) and not self.is_confirmed and doses.is_medicine(reminder):
            when = actor.translator.brief(at, actor.now)
            raise Refusal("A dose is already logged for {when}. For a larger one, say how much.", when=when)
        usual = _planned_amount(actor, reminder, at) if is_extra else reminder.amount
        row = occurrences.add(actor.session, states.new_occurrence(reminder, at, usual))
        states.complete(row, actor.user.id, actor.now, taken_at=at)
        row.taken_amount = _checked_amount(self.amount, row)
        row.cause = Cause.EXTRA if is_extra else None
        self.add_to(row)
        events.emit(actor.session, row, Happened.LOGGED if is_extra else Happened.DONE)


class Annotate(Answer):
    """Gives a time a note or a reading, and leaves its mark alone."""

    due: DueTime
    _: KW_ONLY
    replaces: bool = False  # What it had goes.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if (row := row_of(actor, reminder, self.due)) is None:
            raise Refusal("That one is not marked.")
        before = row.comment, row.reading
        if self.replaces:
            row.comment = row.reading = None
        self.add_to(row)
        if before == (row.comment, row.reading):
            raise Refusal("The record says that already.")
        events.emit(actor.session, row, Happened.CORRECTED)


def _taken_near(actor: Actor, reminder: Reminder, at: datetime | None) -> list[Occurrence]:
    """Returns the doses of a reminder's medicine that were taken within its gap, or half a usual one."""
    assert reminder.medicine
    at = at or actor.now
    gap = ceilings.gap_of(reminder.medicine) or (
        record.usual_gap(reminder, at) / 2 if reminder.rule else USUAL_GAP
    )
    rows = medicines.doses(actor.session, reminder.medicine, at - gap, at + gap)
    near = (row for row in rows if (taken := doses.taken_at(row)) and abs(taken - at) < gap)
    return sorted((row for row in near if actor.can_see(row.reminder)), key=doses.time_of)


def _warn_of_earlier_dose(
    actor: Actor, rows: Sequence[Occurrence], choices: Sequence[tuple[str, Sequence[Intent]]]
) -> None:
    """Warns before a dependant's second dose is recorded. Someone else may have given the first."""
    if not (rows and actor.turn):
        return
    say, last = actor.translator.say, rows[-1]
    who = people.find_user(actor.session, last.answered_by) if last.answered_by else None
    when = actor.translator.brief(doses.time_of(last), actor.now)
    if who and who.name:
        when += f" ({who.name})"
    warning = say("⚠️ “{dose}” was already given: {when}.", dose=shorten(doses.label_of(last), 100), when=when)
    raise Doubt(f"{warning}\n{say('I have not recorded this one. Was it another dose?')}", choices)


def _planned_amount(actor: Actor, reminder: Reminder, at: datetime) -> str | None:
    """Returns the amount of the plan's dose before an instant or, with none in a day, of its next."""
    earlier = occurrences.due_between(actor.session, reminder.id, at - DAY, at)
    return earlier[-1].amount if earlier else timing.next_amount(reminder) or reminder.amount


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
        unsent = outbox.unsent(actor.session, actor.chat.id)
        if sum(row.kind == OutboxKind.REPORT for row in unsent) >= MOST_WAITING:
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
