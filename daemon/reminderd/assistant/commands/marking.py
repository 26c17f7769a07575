"""Finds the dose that an account such as "taken at 8:15" is about, and marks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from reminderd.actions.doses import LogDose, MarkDose
from reminderd.actions.intents import Intent
from reminderd.actions.occurrences import DueTime
from reminderd.assistant import subject
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core import doses, record, timing
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import shorten
from reminderd.store import occurrences
from reminderd.store.tables import Occurrence, Reminder
from reminderd.views import wording
from reminderd.when.grammar.past import Past
from reminderd.when.instants import DAY, SECOND

SURELY_THAT_DOSE = timedelta(hours=3)
JUST_TICKED = timedelta(minutes=15)


@dataclass(frozen=True)
class Account:
    """What the user says of a dose."""

    mark: Mark
    past: Past | None
    amount: str | None
    corrects: bool = False  # It is about the dose that has just been spoken of.


@dataclass(frozen=True)
class Dose:
    """A dose that an account may be about, with the time at which it would then have been taken."""

    reminder: Reminder
    due: DueTime
    mark: Mark
    at: datetime | None = None


def reply_to(actor: Actor, found: Sequence[Reminder], account: Account, is_named: bool) -> Reply:
    """Marks the one dose that fits, or asks. An as-needed medicine among others must be named."""
    say = actor.translator.say
    timed = [reminder for reminder in found if not doses.is_as_needed(reminder)]
    possible = [dose for reminder in timed for dose in _doses(actor, reminder, account)]
    owed = [dose for dose in possible if dose.mark is not account.mark and dose.due.occurrence_id]
    # Of several medicines with one such dose each, those that have come due and are not marked so yet.
    if len(timed) > 1 and len({dose.reminder for dose in possible}) == len(possible):
        possible = [dose for dose in owed if dose.mark is Mark.UNMARKED] or owed or possible
    choices = [
        Choice(wording.label(actor, dose.reminder, dose.due.at), [_marking(dose, account)])
        for dose in possible
    ]
    if len(possible) > 1 and all(dose in owed for dose in possible):
        every = [_marking(dose, account) for dose in possible]
        choices.insert(0, Choice(say("All of these"), every, by_word=False))
    for reminder in filter(doses.is_as_needed, found) if len(found) == 1 or not choices or is_named else ():
        choices += [
            Choice(shorten(reminder.text, 28), [intent]) for intent in _logged(actor, reminder, account)
        ]
    if not choices:
        raise NoTask("Nothing like that came due then, so I have no record of it.")
    # Without a day, "I forgot my pills" must not quietly overwrite a dose that was taken.
    overwrites = account.mark is Mark.SKIPPED and not (account.past or account.corrects)
    is_doubtful = (
        overwrites and len(choices) == 1 and not any(dose.mark is Mark.UNMARKED for dose in possible)
    )
    return decide(actor, choices, say("Do you mean this one?") if is_doubtful else None)


def intents_for(actor: Actor, reminder: Reminder, account: Account) -> list[Intent]:
    """Returns an intent for each dose of one reminder that the account may be about."""
    if doses.is_as_needed(reminder):
        return _logged(actor, reminder, account)
    return [_marking(dose, account) for dose in _doses(actor, reminder, account)]


def just_ticked(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """Returns the dose that was marked a moment ago, if any."""
    rows = _around(actor, reminder, actor.now)[0]
    marked = [row for row in rows if row.answered_at and doses.mark_of(row) is not Mark.UNMARKED]
    last = max(reversed(marked), key=lambda row: row.answered_at or row.due_at, default=None)
    return last if last and actor.now - (last.answered_at or last.due_at) < JUST_TICKED else None


def _marking(dose: Dose, account: Account) -> MarkDose:
    return MarkDose(dose.reminder.id, dose.due, account.mark, dose.at, account.amount)


def _logged(actor: Actor, reminder: Reminder, account: Account) -> list[Intent]:
    """Returns, for a medicine taken as needed, a new dose or a correction of the last."""
    past, last = account.past, occurrences.last_done(actor.session, reminder.id)
    if account.mark is not Mark.DONE:
        if past:
            rows = doses.within(actor.session, [reminder], past.start, past.end + SECOND, actor.now)
            last = rows[-1] if rows else None
        return [MarkDose(reminder.id, DueTime.of(last), account.mark)] if last else []
    if past and not past.moments and not past.start <= actor.now < past.end:
        raise NoTask("The gap counts from the time, so please give it, like: took it yesterday at 9pm")
    at = next(iter(_moments(actor, past)), None) if past else None
    if account.corrects and (at or account.amount) and (last := just_ticked(actor, reminder)):
        return [MarkDose(reminder.id, DueTime.of(last), Mark.DONE, at, account.amount)]
    return [LogDose(reminder.id, at, account.amount)]


def _moments(actor: Actor, past: Past) -> list[datetime]:
    """Returns the instants that the words may mean.

    A time that is still to come is kept only for the verb to refuse.
    """
    return [at for at in past.moments if at <= actor.now + timing.GRACE] or list(past.moments[-1:])


def _doses(actor: Actor, reminder: Reminder, account: Account) -> list[Dose]:
    past, replied_to = account.past, subject.replied_to(actor)
    ring = replied_to.occurrence if replied_to and replied_to.reminder_id == reminder.id else None
    if past and not past.moments:
        return _in_stretch(actor, reminder, past, account)
    moments = _moments(actor, past) if past else []
    if ring:
        return [_dose(ring, min(moments, key=lambda at: abs(at - ring.due_at), default=None))]
    last = just_ticked(actor, reminder) if account.corrects else None
    if last and moments and abs(moments[0] - last.due_at) <= SURELY_THAT_DOSE:
        return [_dose(last, moments[0])]
    if past:
        return _nearest(actor, reminder, moments, is_given=True)
    waiting = record.unanswered(actor.session, reminder) if account.mark is not Mark.UNMARKED else None
    if account.mark is Mark.DONE and not (waiting and record.is_nearer(waiting, actor.now)):
        return _nearest(actor, reminder, [actor.now], is_given=False)
    return [_dose(row) for row in ([waiting] if waiting else _around(actor, reminder, actor.now)[0][-1:])]


def _in_stretch(actor: Actor, reminder: Reminder, past: Past, account: Account) -> list[Dose]:
    """Returns the doses that a day, or part of one, may mean.

    With no clock time, a dose is put down at its own time, or at the nearest that the words allow.
    """
    rows = doses.within(actor.session, [reminder], past.start, past.end, actor.now)
    slot = timing.next_slot(reminder)
    if not rows and slot and past.start <= slot < past.end:
        return [Dose(reminder, DueTime(slot), Mark.UNMARKED)]
    if not rows and past.end - past.start < DAY / 2:  # The morning's dose, taken "last night".
        earlier = doses.within(actor.session, [reminder], past.end - DAY, past.start, actor.now)
        rows = [row for row in earlier[-1:] if doses.mark_of(row) is Mark.UNMARKED]
    rows = [row for row in rows if doses.mark_of(row) is not account.mark] or rows
    return [
        _dose(row, None if doses.taken_at(row) else min(max(row.due_at, past.start), actor.now))
        for row in rows
    ]


def _nearest(actor: Actor, reminder: Reminder, moments: Sequence[datetime], is_given: bool) -> list[Dose]:
    """Returns the dose that was due nearest to a time. If none is near, the one before and the one after."""
    near, far = list[Dose](), list[Dose]()
    slot = None if reminder.paused_by else timing.next_slot(reminder)
    for at in moments:
        before, after = _around(actor, reminder, at)
        taken = at if is_given else None
        sides = [_dose(row, taken) for row in (*before[-1:], *after[:1])]
        if slot and not after:
            sides.append(Dose(reminder, DueTime(slot), Mark.UNMARKED, taken))
        best = min(sides, key=lambda dose: abs(dose.due.at - at), default=None)
        is_owed = bool(best and best.mark is Mark.UNMARKED and best.due.at <= at and at == moments[0])
        if best and abs(best.due.at - at) <= SURELY_THAT_DOSE:
            near.append(best)
        elif best and not far:
            far = [best] if is_owed else sides
    if near and (near[0].mark is Mark.UNMARKED or all(dose.mark is near[0].mark for dose in near)):
        return near[:1]
    if near or len(far) != 1 or far[0].due.occurrence_id:
        return near or far
    return []  # Only a dose that is far ahead, which cannot be the one.


def _around(actor: Actor, reminder: Reminder, at: datetime) -> tuple[list[Occurrence], list[Occurrence]]:
    """Returns its doses up to an instant, and those after it, oldest first."""
    rows = occurrences.around(actor.session, reminder.id, at)
    rows = sorted((row for row in rows if doses.is_dose(row, actor.now)), key=lambda row: row.due_at)
    return [row for row in rows if row.due_at <= at], [row for row in rows if row.due_at > at]


def _dose(row: Occurrence, at: datetime | None = None) -> Dose:
    return Dose(row.reminder, DueTime.of(row), doses.mark_of(row), at)
