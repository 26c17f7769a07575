"""Verbs that silence a series for a while, take that back, and add the doses that it used up."""

from datetime import datetime

from reminderd.actions.reminders import Cancel
from reminderd.core import events, limits, planning, record, series, states, timing
from reminderd.core.actor import Actor, zone_of
from reminderd.core.checks import check_time
from reminderd.core.events import Happened
from reminderd.core.intents import Doubt, Intent, ReminderIntent
from reminderd.core.messages import shorten
from reminderd.core.permissions import Action, allows
from reminderd.medicines import cabinet
from reminderd.plans import changes
from reminderd.plans.version import NEVER, Override, Silence
from reminderd.store import occurrences, reminders, versions
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, StoppedBy
from reminderd.text.language import Refusal
from reminderd.when.instants import SECOND

NO_SKIP = (Cause.MOVED, Cause.PAUSED)  # A row that was passed over for these cannot be unskipped.


class Pause(ReminderIntent):
    action = Action.STOP
    until: datetime | None = None
    start: datetime | None = None  # None is now.
    is_stay: bool = False
    needs_times = True

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if reminder.status not in reminders.CURRENT:
            raise Refusal("That reminder has ended, so there is nothing to pause.")
        if self.until:
            check_time(actor, self.until)
        if self.start and self.start > actor.now:
            if self.until is None:
                raise Refusal("A pause that starts later needs an end.")
            _silence(actor, reminder, self.start, self.until, Silence.PAUSE)
        elif reminder.stopped_by or (reminder.is_paused and timing.paused_until(reminder) == self.until):
            raise Refusal("That reminder is already paused.")
        else:
            version, was_in_stay = versions.version_of(reminder), timing.is_in_stay(reminder)
            end, own_end = self.until and version.wall(self.until), timing.paused_until(reminder)
            if self.is_stay and own_end and not was_in_stay:  # Its own pause holds if the stay ends first.
                planning.change(
                    actor, reminder, Override(version.wall(actor.now), version.wall(own_end), Silence.PAUSE)
                )
            if self.is_stay:
                reminder.warned_through = actor.now  # The weekly question counts from this.
            is_stay = self.is_stay or was_in_stay
            planning.change(actor, reminder, Override(end=end, silence=Silence.PAUSE, is_stay=is_stay))


class Resume(ReminderIntent):
    """Ends the pause that it is in, or else calls off those that are still to come."""

    action = Action.STOP
    is_another: bool = False  # The user knows that another reminder gives the medicine at about that time.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if reminder.is_paused and actor.turn and not self.is_another:
            _ask_if_doubled(actor, reminder)
        planning.catch_up(actor, reminder)
        if reminder.stopped_by == StoppedBy.UNREACHABLE:
            series.retry(actor.session, reminder, actor.now)
            events.emit(actor.session, reminder, Happened.RESUMED)
            return
        if reminder.is_paused:
            series.carry_on(actor.session, reminder, actor.now)
        planning.change(actor, reminder, changes.EndPause())


class PauseMedicines(Intent):
    """Pauses some medicines together, as for a stay in hospital. One that has no end to its pause is left."""

    reminder_ids: tuple[int, ...]
    until: datetime | None = None
    start: datetime | None = None

    def run(self, actor: Actor) -> list[Intent]:
        found = (one for one in map(actor.reminder, self.reminder_ids) if one.status in reminders.CURRENT)
        is_later = self.start and self.start > actor.now
        parts: list[Intent] = [
            Pause(one.id, self.until, self.start, is_stay=True)
            for one in found
            if (self._is_due_then(one) if is_later else self._is_new_to(one))
        ]
        if not parts:
            raise Refusal("No medicine is left to pause.")
        return parts

    def _is_due_then(self, reminder: Reminder) -> bool:
        first = next(timing.times_after(reminder, self.start and self.start - SECOND), None)
        return bool(reminder.rule and first and first < (self.until or NEVER))

    def _is_new_to(self, reminder: Reminder) -> bool:
        if timing.is_in_stay(reminder):
            return timing.paused_until(reminder) != self.until
        return not reminder.is_paused or (timing.paused_until(reminder) or NEVER) < (self.until or NEVER)


class ResumeMedicines(Intent):
    """Resumes those of some reminders that are still paused."""

    reminder_ids: tuple[int, ...]

    def run(self, actor: Actor) -> list[Intent]:
        if not (paused := [key for key in self.reminder_ids if actor.reminder(key).is_paused]):
            raise Refusal("No medicine is paused.")
        return [Resume(key) for key in sorted(paused)]


class SkipRange(ReminderIntent):
    """Skips every time from `start` up to `end`."""

    action = Action.ADJUST
    start: datetime
    end: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        _silence(actor, reminder, self.start, self.end, Silence.SKIP)


class Unskip(ReminderIntent):
    """Takes back the skips from `start` up to `end`, or with neither all that are still to come."""

    action = Action.ANSWER
    start: datetime | None = None
    end: datetime | None = None

    def action_on(self, actor: Actor, reminder: Reminder) -> Action:
        """Returns ADJUST for a skipped stretch, since taking it back needs the same right as skipping it."""
        start, end = self._edges(actor)
        skips = (
            span for span in versions.version_of(reminder).spans if span.override.silence is Silence.SKIP
        )
        return Action.ADJUST if any(skip.start < end and start < skip.end for skip in skips) else self.action

    def change(self, actor: Actor, reminder: Reminder) -> None:
        start, end = self._edges(actor)
        may_stop = allows(actor, Action.STOP, reminder)
        took_back = planning.change(
            actor, reminder, changes.TakeBackSkips(start, end, bool(may_stop and self.start))
        )
        row = _just_skipped(actor, reminder)
        if row and (start <= row.due_at < end if self.start else not took_back):
            states.reopen(row)
            events.emit(actor.session, row, Happened.REOPENED)
            planning.change(actor, reminder, changes.TakeBackSkips(start, start))  # A dose added for it goes.
        elif not took_back:
            raise Refusal("Nothing of that reminder is skipped then.")

    def _edges(self, actor: Actor) -> tuple[datetime, datetime]:
        return self.start or actor.now, self.end or actor.now + limits.FURTHEST


class MakeUp(ReminderIntent):
    """Adds to a course as many doses as skips and pauses have used up."""

    action = Action.ADJUST

    def change(self, actor: Actor, reminder: Reminder) -> None:
        planning.change(actor, reminder, changes.AddUnusedDoses(zone_of(reminder.user, actor.settings)))


def _ask_if_doubled(actor: Actor, reminder: Reminder) -> None:
    """Asks before a medicine is resumed beside a single dose of it that was set during the pause."""
    own = cabinet.in_use(actor.session, reminder.medicine) if reminder.medicine else []
    for other in own:
        repeat, single = (reminder, other) if reminder.rule else (other, reminder)
        is_later = other.id > reminder.id and not other.is_paused and actor.can_see(other)
        if not (is_later and repeat.rule and repeat.due_at and not single.rule and (at := single.due_at)):
            continue
        half_gap = record.usual_gap(repeat, at) / 2
        if (near := next(timing.times_after(repeat, max(actor.now, at - half_gap)), NEVER)) <= at + half_gap:
            say, resume = actor.translator.say, Resume(reminder.id, is_another=True)
            question = say(
                "💊 Not resumed yet: “{text}” would ring {when}, and “{single}” {other}.",
                text=shorten(repeat.text, 60),
                when=actor.translator.moment(near),
                single=shorten(single.text, 60),
                other=actor.translator.moment(at),
            )
            instead = [Cancel(single.id), *([Resume(reminder.id)] if single is other else [])]
            raise Doubt(question, [(say("Cancel the single dose"), instead), (say("Keep both"), [resume])])


def _silence(actor: Actor, reminder: Reminder, start: datetime, end: datetime, silence: Silence) -> None:
    if not reminder.rule:
        raise Refusal("That reminder does not repeat.")
    check_time(actor, end)
    waiting = [row for row in planning.catch_up(actor, reminder) if start <= record.shown_at(row) < end]
    if next(timing.times_after(reminder, start - SECOND), end) >= end and not waiting:
        raise Refusal("Nothing like that is due then.")
    for row in waiting:
        states.skip(row, actor.user.id, actor.now)
        events.emit(actor.session, row, Happened.SKIPPED)
    version = versions.version_of(reminder)
    planning.change(actor, reminder, Override(version.wall(start), version.wall(end), silence))


def _just_skipped(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """Returns the latest dose if it was skipped and can be owed again, as the next is not yet nearer."""
    row = occurrences.due_at(actor.session, reminder.id, reminder.fired_through)
    is_skipped = row and row.state == OccurrenceState.SKIPPED and row.cause not in NO_SKIP
    return row if row and is_skipped and record.is_nearer(row, actor.now) else None
