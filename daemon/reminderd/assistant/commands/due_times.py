"""Which times of a reminder some words mean: one that has rung, the next, or those in a stretch."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from reminderd.actions import occurrences
from reminderd.actions.occurrences import DueTime
from reminderd.assistant import subject
from reminderd.assistant.commands import targets, times
from reminderd.assistant.commands.targets import NoTask
from reminderd.core import record, timing
from reminderd.core.actor import Actor
from reminderd.store.occurrences import live
from reminderd.store.tables import Occurrence, Reminder
from reminderd.text.language import Refusal
from reminderd.views import wording
from reminderd.when.instants import SECOND

MOST_TIMES = 200
NEAR_ENOUGH_TO_TICK = timedelta(days=1)
ALL_THAT_RANG = re.compile(r"(?:them |those )?(?:all|both|everything)(?: of them)?", re.IGNORECASE)


class OneTime(NamedTuple):
    reminder: Reminder
    due: DueTime
    shown_at: datetime | None = None  # None stands for the reminder's next time.
    has_rung: bool = False

    def label(self, actor: Actor) -> str:
        return wording.label(actor, self.reminder, self.shown_at)


def coming(actor: Actor, reminder: Reminder) -> OneTime:
    return OneTime(reminder, occurrences.coming(actor, reminder))


def recorded(row: Occurrence) -> OneTime:
    return OneTime(row.reminder, DueTime.of(row), row.due_at, has_rung=True)


def waiting(actor: Actor, reminder: Reminder) -> Occurrence | None:
    """Returns the time that has rung and has no answer, unless the next one is nearer."""
    row = record.unanswered(actor.session, reminder)
    return row if row and record.is_nearer(row, actor.now) else None


def within(
    actor: Actor, found: Sequence[Reminder], stretch: times.Stretch, most: int = MOST_TIMES
) -> list[OneTime]:
    """Returns each reminder's first times in a stretch that are neither done nor skipped."""
    due = []
    rows = live(actor.session, [reminder.id for reminder in found])
    for reminder in found:
        for row in rows[reminder.id]:
            if stretch.start <= (at := record.shown_at(row)) < stretch.resumes:
                due.append(OneTime(reminder, DueTime.of(row), at))
        slots = timing.slots_after(reminder, max(stretch.start - SECOND, reminder.fired_through))
        slots = takewhile(lambda slot: slot < stretch.resumes, slots)
        due += [OneTime(reminder, DueTime(slot), slot) for slot in islice(slots, most)]
    if not due:
        raise NoTask("Nothing like that is due then.")
    return due


def reminders_due(actor: Actor, found: Sequence[Reminder], stretch: times.Stretch) -> list[Reminder]:
    return list(dict.fromkeys(one.reminder for one in within(actor, found, stretch, most=1)))


def together(actor: Actor, which: str) -> list[OneTime]:
    """Returns a time for each of several reminders, as in "#1 and #2", or "them all" after rings."""
    if ALL_THAT_RANG.fullmatch(which):
        return [recorded(row) for row in subject.rang_together(actor)]
    reminders = [] if re.match(r"\d+[.@]", which) else targets.named_together(actor, which)
    rows = {reminder: waiting(actor, reminder) for reminder in reminders}
    if re.match(r"all |both ", which, re.IGNORECASE):  # "All my pills" are those that are waiting.
        return [recorded(row) for row in rows.values() if row]
    return [recorded(row) if row else coming(actor, reminder) for reminder, row in rows.items()]


def meant(
    actor: Actor, which: str, upcoming: bool, ticking: bool = False
) -> tuple[list[OneTime], str | None]:
    """Returns the times that may be meant and, unless that is certain, the question to ask.

    A button names its time after the reminder's number: "7.12" by its row, or "7@…" by its timestamp.
    """
    if numbers := re.fullmatch(r"(\d{1,10})([.@])(\d{1,10})", which):
        reminder, number = actor.reminder(int(numbers[1])), int(numbers[3])
        if numbers[2] == ".":
            return [recorded(actor.occurrence(reminder, number))], None
        at = datetime.fromtimestamp(number, UTC)
        return [OneTime(reminder, DueTime(at), at, has_rung=True)], None
    replied_to, which = subject.replied_to(actor), "" if ALL_THAT_RANG.fullmatch(which) else which
    on_a_receipt = replied_to and replied_to.reminder_id and not replied_to.occurrence
    if upcoming or on_a_receipt or not targets.PRONOUN.fullmatch(which):
        return of_reminders(actor, which, upcoming, ticking)
    rang, certain = subject.ringing(actor)
    found = [recorded(row) for row in rang]
    if (warned_of := subject.warned_of(actor)) and warned_of.due_at:
        found, certain = [coming(actor, warned_of), *found], False
    if not found:
        raise NoTask("No reminder is waiting for an answer.")
    is_about_the_ring = replied_to or subject.just_rang(actor)
    if ticking and rang and not (is_about_the_ring or record.is_nearer(rang[0], actor.now)):
        found.append(coming(actor, rang[0].reminder))
    return found, None if certain else actor.translator.say("Which do you mean?")


def of_reminders(
    actor: Actor, which: str, upcoming: bool = False, ticking: bool = False
) -> tuple[list[OneTime], str | None]:
    """Returns each named reminder's time that is nearest to now, and any question to ask.

    Ticking the wrong dose is worse than a question.
    """
    found, question = [], None
    matches, words = targets.matching(actor, which), targets.keywords(which)
    if ticking and not (which.lstrip("#").isdigit() or targets.PRONOUN.fullmatch(which)):
        likely = [reminder for reminder in matches if not targets.is_errand_for(reminder, words)]
        question = None if likely else actor.translator.say("Do you mean this one?")
        matches = likely or matches
    for reminder in matches:
        rang = None if upcoming else record.unanswered(actor.session, reminder)
        found += [recorded(rang)] if rang else []
        if not (rang and record.is_nearer(rang, actor.now)) and (reminder.due_at or len(matches) == 1):
            found.append(coming(actor, reminder))
    if not found:
        raise Refusal("That reminder has no more times.")
    if ticking and (near := [one for one in found if one.due.at - actor.now <= NEAR_ENOUGH_TO_TICK]):
        question = question or (actor.translator.say("Do you mean this one?") if near != found else None)
        found = near
    return found, question if len(found) == 1 else None
