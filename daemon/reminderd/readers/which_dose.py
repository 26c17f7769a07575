"""Finds which time of a reminder a message means: one that rang, the next, or one that is told of later."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from reminderd.actions.doses import LogDose, MarkDose
from reminderd.actions.occurrences import DueTime, coming
from reminderd.core import doses, record, timing
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent
from reminderd.dialogue import subject
from reminderd.dialogue.reply import NoTask
from reminderd.readers import which_reminder
from reminderd.readers.english.references import Which, is_errand
from reminderd.store import occurrences, outbox, versions
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder
from reminderd.text.language import Refusal
from reminderd.views import wording
from reminderd.when.grammar.past import Past
from reminderd.when.instants import DAY, GRACE, MINUTE, SECOND

MOST_TIMES = 200
NEAR_ENOUGH_TO_TICK = timedelta(days=1)
SURELY_THAT_DOSE = timedelta(hours=3)
JUST_TICKED = timedelta(minutes=15)


class OneTime(NamedTuple):
    """One time of a reminder that a message may be about."""

    reminder: Reminder
    due: DueTime
    shown_at: datetime | None = None  # None stands for the reminder's next time.
    has_rung: bool = False
    mark: Mark = Mark.UNMARKED
    taken_at: datetime | None = None  # When the message says that it was taken, if this is the one.

    @classmethod
    def of(cls, row: Occurrence, taken_at: datetime | None = None) -> "OneTime":
        due, mark = DueTime.of(row), doses.mark_of(row)
        return cls(row.reminder, due, row.due_at, has_rung=True, mark=mark, taken_at=taken_at)

    @classmethod
    def planned(cls, reminder: Reminder, at: datetime, taken_at: datetime | None = None) -> "OneTime":
        """Returns a time that has no row yet."""
        return cls(reminder, DueTime(at), at, taken_at=taken_at)

    @classmethod
    def next_of(cls, actor: Actor, reminder: Reminder) -> "OneTime":
        return cls(reminder, coming(actor, reminder))

    def label(self, actor: Actor) -> str:
        return wording.label(actor, self.reminder, self.shown_at)


class ToldDose(NamedTuple):
    """What the user tells of a dose, as in "took half at 8:15"."""

    mark: Mark
    past: Past | None
    amount: str | None
    corrects: bool = False  # It is about the dose that has just been spoken of.

    @property
    def is_stretch(self) -> bool:
        """It names a day or part of one, and no clock time."""
        return bool(self.past and not self.past.moments)

    def marking(self, one: OneTime) -> MarkDose:
        return MarkDose(one.reminder.id, one.due, self.mark, one.taken_at, self.amount)


def waiting(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """Returns the time that has rung and has no answer, unless the next one is nearer."""
    row = record.unanswered(actor.session, reminder)
    return row if row and record.is_nearer(row, actor.now) else None


def still_ringing(actor: Actor) -> list[OneTime]:
    """Returns the latest times that have rung in this chat and have no answer."""
    return [OneTime.of(row) for row in subject.ringing(actor).rows if row.state == OccurrenceState.OPEN]


def within(
    actor: Actor, found: Sequence[Reminder], start: datetime, end: datetime, most: int = MOST_TIMES
) -> list[OneTime]:
    """Returns each reminder's first times in a stretch that are neither done nor skipped."""
    due = []
    rows = occurrences.live(actor.session, [reminder.id for reminder in found])
    for reminder in found:
        for row in rows[reminder.id]:
            if start <= (at := record.shown_at(row)) < end:
                due.append(OneTime(reminder, DueTime.of(row), at))
        due += [
            OneTime.planned(reminder, slot)
            for slot in islice(timing.times_between(reminder, start, end), most)
        ]
    if not due:
        raise NoTask("Nothing like that is due then.")
    return due


def due_in(actor: Actor, found: Sequence[Reminder], start: datetime, end: datetime) -> list[Reminder]:
    """Returns the reminders that are due in a stretch. Raises NoTask if none is."""
    due = within(actor, found, start, end, most=1)
    return list(dict.fromkeys(one.reminder for one in due))


def meant(actor: Actor, which: Which, ticking: bool = False) -> tuple[list[OneTime], str | None]:
    """Returns the times that an answer may be for and, unless that is certain, the question to ask."""
    replied_to, which = subject.replied_to(actor), Which() if which.is_them_all else which
    on_a_receipt = replied_to and replied_to.reminder_id and not replied_to.occurrence
    if which.is_next or on_a_receipt or not which.is_it:
        return nearest(actor, which, ticking)
    rang, certain = subject.ringing(actor)
    found = [OneTime.of(row) for row in rang]
    if (warned_of := subject.warned_of(actor)) and warned_of.due_at:
        found, certain = [OneTime.next_of(actor, warned_of), *found], False
    if not found:
        raise NoTask("No reminder is waiting for an answer.")
    is_about_the_ring = replied_to or subject.just_rang(actor)
    if ticking and rang and not (is_about_the_ring or record.is_nearer(rang[0], actor.now)):
        found.append(OneTime.next_of(actor, rang[0].reminder))
    return found, None if certain else actor.translator.say("Which do you mean?")


def nearest(actor: Actor, which: Which, ticking: bool) -> tuple[list[OneTime], str | None]:
    """Returns each named reminder's time that is nearest to now, and any question to ask.

    Ticking the wrong dose is worse than a question.
    """
    found, matches, is_doubtful = [], reminders(actor, which), False
    if ticking and which.number is None and not which.is_it:
        likely = [reminder for reminder in matches if not is_errand(reminder.text, which)]
        matches, is_doubtful = likely or matches, not likely
    is_in_round = not which.is_next and (sent := subject.replied_to(actor)) and outbox.is_round(sent)
    if is_in_round and (rows := [row for one in matches if (row := _replied_to(actor, one))]):
        return list(map(OneTime.of, rows)), None
    for reminder in matches:
        rang = None if which.is_next else record.unanswered(actor.session, reminder)
        found += [OneTime.of(rang)] if rang else []
        if not (rang and record.is_nearer(rang, actor.now)) and (reminder.due_at or len(matches) == 1):
            found.append(OneTime.next_of(actor, reminder))
    if not found:
        raise Refusal("That reminder has no more times.")
    if ticking and (near := [one for one in found if one.due.at - actor.now <= NEAR_ENOUGH_TO_TICK]):
        found, is_doubtful = near, is_doubtful or near != found
    return found, actor.translator.say("Do you mean this one?") if is_doubtful and len(found) == 1 else None


def told_of(actor: Actor, reminder: Reminder, told: ToldDose) -> list[OneTime]:
    """Returns the doses of a scheduled reminder that the user may be telling of."""
    past, ring = told.past, _replied_to(actor, reminder)
    if past and not past.moments:
        return _in_stretch(actor, reminder, past, told.mark)
    moments = moments_of(actor, past)
    if ring:
        return [shown(actor, ring, past)]
    last = just_ticked(actor, reminder) if told.corrects else None
    if extra := _extra_told_of(actor, reminder, told, last, moments):
        return [OneTime.of(extra, next(iter(moments), None))]
    if last and moments and not doses.is_extra(last) and abs(moments[0] - last.due_at) <= SURELY_THAT_DOSE:
        return [OneTime.of(last, moments[0])]
    if past:
        return _around(actor, reminder, moments, is_given=True)
    row = record.unanswered(actor.session, reminder) if told.mark is not Mark.UNMARKED else None
    if told.mark is Mark.DONE and not waiting(actor, reminder):
        return _around(actor, reminder, [actor.now], is_given=False)
    return [OneTime.of(row) for row in ([row] if row else _until(actor, reminder, actor.now)[-1:])]


def shown(actor: Actor, row: Occurrence, past: Past | None) -> OneTime:
    """Returns a dose that a ring showed, with the reading of any time that is nearest to it."""
    return OneTime.of(row, min(moments_of(actor, past), key=lambda at: abs(at - row.due_at), default=None))


def markings(actor: Actor, reminder: Reminder, told: ToldDose) -> list[Intent]:
    """Returns an intent for each dose that the user may be telling of, or for a new one taken as needed."""
    if not doses.is_as_needed(reminder):
        return [told.marking(one) for one in told_of(actor, reminder, told)]
    past, last = told.past, occurrences.last_done(actor.session, reminder.id)
    if told.mark is not Mark.DONE:
        if past:
            rows = doses.within(actor.session, [reminder], past.start, past.end + SECOND, actor.now)
            last = rows[-1] if rows else None
        return [MarkDose(reminder.id, DueTime.of(last), told.mark)] if last else []
    check_gives_time(actor, past)
    at = next(iter(moments_of(actor, past)), None)
    if told.corrects and (at or told.amount) and (last := just_ticked(actor, reminder)):
        return [told.marking(OneTime.of(last, at))]
    return [LogDose(reminder.id, at, told.amount)]


def check_gives_time(actor: Actor, past: Past | None) -> None:
    """Refuses to log a dose that is told of only by an earlier day, or part of one."""
    if past and not past.moments and not past.start <= actor.now < past.end:
        raise NoTask("The gap counts from the time, so please give it, like: took it yesterday at 9pm")


def just_ticked(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """Returns the dose that was marked a moment ago, if any."""
    last = occurrences.last_marked(actor.session, reminder.id)
    if last and last.due_at > actor.now:  # It was marked ahead.
        rows = _until(actor, reminder, actor.now)
        marked = [row for row in rows if row.answered_at and doses.mark_of(row) is not Mark.UNMARKED]
        last = max(reversed(marked), key=lambda row: row.answered_at or row.due_at, default=None)
    return last if last and actor.now - (last.answered_at or last.due_at) < JUST_TICKED else None


def last_spoken_of(actor: Actor, which: Which) -> list[Occurrence]:
    """Returns the last marked time of what is named, or else those that the message in view is about."""
    if not which.is_it:
        found = which_reminder.find_dosed(actor, which, which_reminder.not_cancelled)
        return [row for one in found if (row := occurrences.last_marked(actor.session, one.id))]
    return subject.shown_in(actor, subject.in_view(actor)) or subject.just_answered(actor)


def planned_in(actor: Actor, reminder: Reminder, past: Past) -> list[Occurrence]:
    rows = doses.within(actor.session, [reminder], past.start, past.end, actor.now)
    return [row for row in rows if not doses.is_extra(row)]


def recent(actor: Actor, reminder: Reminder, at: datetime) -> list[Occurrence]:
    """Returns its doses on either side of an instant, oldest first."""
    rows = occurrences.around(actor.session, reminder.id, at)
    return sorted((row for row in rows if doses.is_dose(row, actor.now)), key=lambda row: row.due_at)


def _extra_told_of(
    actor: Actor, reminder: Reminder, told: ToldDose, last: Occurrence | None, moments: Sequence[datetime]
) -> Occurrence | None:
    """Returns an extra dose that is taken back by its time, or that has just been logged and is corrected."""
    if told.mark is Mark.UNMARKED and moments:
        near = (
            occurrences.due_between(actor.session, reminder.id, at - SECOND, at + MINUTE) for at in moments
        )
        return next((row for rows in near for row in rows if doses.is_extra(row)), None)
    last = just_ticked(actor, reminder) if told.mark is Mark.UNMARKED else last
    is_meant = told.mark is Mark.UNMARKED or not waiting(actor, reminder)
    return last if last and doses.is_extra(last) and is_meant else None


def _replied_to(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """Returns the time of a reminder that the message which is replied to showed."""
    return next(
        (row for row in subject.shown_in(actor, subject.replied_to(actor)) if row.reminder is reminder), None
    )


def _until(actor: Actor, reminder: Reminder, at: datetime) -> list[Occurrence]:
    """Returns its latest doses up to an instant, oldest first."""
    return [row for row in recent(actor, reminder, at) if row.due_at <= at]


def reminders(actor: Actor, which: Which) -> list[Reminder]:
    if not which.is_any_medicine or which.day or which.times:
        return which_reminder.find(actor, which)
    listed = which_reminder.listed(actor, which_reminder.like_dose(actor, which))
    timed = [reminder for reminder in listed if not doses.is_as_needed(reminder)]
    if found := which_reminder.find_medicines(actor, which, timed):
        return found
    raise which_reminder.no_match(which)


def moments_of(actor: Actor, past: Past | None) -> list[datetime]:
    """Returns the instants that may be meant. One still to come is kept only for the verb to refuse."""
    moments = past.moments if past else ()
    return [at for at in moments if at <= actor.now + GRACE] or list(moments[-1:])


def _in_stretch(actor: Actor, reminder: Reminder, past: Past, mark: Mark) -> list[OneTime]:
    """Returns the doses that a day, or part of one, may mean.

    With no clock time, a dose is put down at its own time, or at the nearest that the words allow.
    """
    rows = planned_in(actor, reminder, past)
    slot = timing.next_time(reminder)
    if not rows and slot and past.start <= slot < past.end:
        return [OneTime.planned(reminder, slot)]
    if not rows and past.end - past.start < DAY / 2:  # The morning's dose, taken "last night".
        earlier = doses.within(actor.session, [reminder], past.end - DAY, past.start, actor.now)
        rows = [row for row in earlier[-1:] if doses.mark_of(row) is Mark.UNMARKED]
    rows = [row for row in rows if doses.mark_of(row) is not mark] or rows
    return [
        OneTime.of(row, None if doses.taken_at(row) else min(max(row.due_at, past.start), actor.now))
        for row in rows
    ]


def _around(
    actor: Actor, reminder: Reminder, moments: Sequence[datetime], *, is_given: bool
) -> list[OneTime]:
    """Returns the dose that was due nearest to a time. If none is near, the one before and the one after."""
    near, far = list[OneTime](), list[OneTime]()
    slot = None if reminder.is_paused else timing.next_time(reminder)
    for at in moments:
        rows, taken_at = recent(actor, reminder, at), at if is_given else None
        before, after = [row for row in rows if row.due_at <= at], [row for row in rows if row.due_at > at]
        sides = [OneTime.of(row, taken_at) for row in (*before[-1:], *after[:1])]
        if slot and not after:
            sides.append(OneTime.planned(reminder, slot, taken_at))
        best = min(sides, key=lambda one: abs(one.due.at - at), default=None)
        is_owed = bool(best and best.mark is Mark.UNMARKED and best.due.at <= at and at == moments[0])
        if best and abs(best.due.at - at) <= SURELY_THAT_DOSE:
            near.append(best)
        elif best and not far:
            far = [best] if is_owed else sides
    if near and (near[0].mark is Mark.UNMARKED or all(one.mark is near[0].mark for one in near)):
        return near[:1]
    # A time that is far ahead cannot be the one, unless the repeat counts from whenever it is done.
    is_only_ahead = len(far) == 1 and not far[0].has_rung and not versions.plan_of(reminder).counts_from_done
    return near or ([] if is_only_ahead else far)
