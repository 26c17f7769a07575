"""The page of one day, and what its buttons and its box ask for."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby, islice
from typing import NamedTuple

from reminderd.actions.doses import LogDose
from reminderd.actions.occurrences import Complete, DueTime
from reminderd.core import doses, record
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import Button
from reminderd.readers import which_reminder
from reminderd.store import occurrences
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderKind
from reminderd.views import days, lists, medicines, wording
from reminderd.views.wording import LocalTimes
from reminderd.web.fields import Form
from reminderd.web.visits import PAGE, Change, Visit
from reminderd.when.amounts import with_amount
from reminderd.when.instants import DAY

SECTIONS = ("due", "coming", "answered")


class Slot(NamedTuple):
    """One time of a reminder. One that is still to come may have no row yet."""

    at: datetime
    reminder: Reminder
    label: str
    row: Occurrence | None = None

    @property
    def is_answered(self) -> bool:
        return self.row is not None and doses.mark_of(self.row) is not Mark.UNMARKED


class Card(NamedTuple):
    slot: Slot
    status: str
    first: list[Button]  # These are in plain sight, and the others behind "More".
    others: list[Button]


class Group(NamedTuple):
    """What is due at one time."""

    when: str
    cards: list[Card]
    doses: list[str]  # Those that "All taken" would mark.


def slots(actor: Actor, found: Sequence[Reminder], start: datetime, end: datetime) -> list[Slot]:
    """Returns the times of some reminders in a stretch, in order: those on record, and those to come."""
    rows = occurrences.of_reminders(actor.session, [each.id for each in found], start, end)
    waiting = (
        row for own in occurrences.live(actor.session, [each.id for each in found]).values() for row in own
    )
    recorded = [
        _slot(row)
        for row in {*rows, *waiting}
        if start <= record.shown_at(row) < end and not doses.is_void(row)
    ]
    coming = [
        Slot(ring.at, reminder, with_amount(reminder.text, ring.amount))
        for reminder in found
        for ring in islice(days.rings(actor, reminder, start, end), days.MOST_TIMES)
    ]
    return sorted([*recorded, *coming], key=lambda slot: (slot.at, slot.reminder.dependant, slot.reminder.id))


def page(visit: Visit) -> str:
    actor = visit.actor
    day = Form(visit.query).day("day") or actor.today
    start, end = days.edges(actor, day, day)
    has_times = which_reminder.with_times(actor, start, end)
    found = which_reminder.not_cancelled(actor, lambda one: has_times(one) or doses.is_as_needed(one))
    shown = slots(actor, found, start, end)
    if day == actor.today:
        shown[:0] = _overdue(actor, found, start)
    paged = visit.paged(sorted(shown, key=lambda slot: SECTIONS.index(_section(actor, slot))))
    sections = {
        name: list(_groups(visit, [slot for slot in paged.items if _section(actor, slot) == name], day))
        for name in SECTIONS
    }
    logs = list(filter(doses.is_as_needed, found))[:PAGE] if day == actor.today else []
    return visit.page(
        "today",
        since=start,
        day=day,
        days=(day - DAY, day + DAY),
        sections=sections,
        paged=paged,
        logs={log: list(medicines.standing(actor, log)) for log in logs},
        hold=None if actor.person else wording.hold(actor),
    )


def say(visit: Visit, form: Form) -> Change:
    return Change(text=form.text("text") or "/help", is_typed=True)


def press(visit: Visit, form: Form) -> Change:
    return Change(text=form.text("command") or "/help")


def take_all(visit: Visit, form: Form) -> Change:
    """Marks those of a group's doses that nobody has marked since the page was shown."""
    actor, named = visit.actor, re.findall(r"(\d{1,10})\.(\d{1,10})", form.text("doses"))[:PAGE]
    rows = [actor.occurrence(actor.reminder(int(reminder)), int(row)) for reminder, row in named]
    still_open = [row for row in rows if doses.mark_of(row) is Mark.UNMARKED] or rows
    return Change([Complete(row.reminder_id, DueTime.of(row)) for row in still_open])


def log_dose(visit: Visit, form: Form) -> Change:
    return Change([LogDose(visit.reminder().id)])


def _overdue(actor: Actor, found: Sequence[Reminder], before: datetime) -> list[Slot]:
    """Returns what /overdue shows of earlier days, and whatever has rung and still waits for its answer."""
    ids = [each.id for each in found if each.kind == ReminderKind.PLAIN]
    lately = occurrences.of_reminders(actor.session, ids, actor.now - lists.MISSED_LATELY, before)
    live = (row for own in occurrences.live(actor.session, ids).values() for row in own)
    unmarked = (_slot(row) for row in {*lately, *live} if doses.mark_of(row) is Mark.UNMARKED)
    return sorted(
        (slot for slot in unmarked if slot.at < before), key=lambda slot: (slot.at, slot.reminder.id)
    )


def _slot(row: Occurrence) -> Slot:
    return Slot(record.shown_at(row), row.reminder, wording.dose(row), row)


def _section(actor: Actor, slot: Slot) -> str:
    return "answered" if slot.is_answered else "due" if slot.at <= actor.now else "coming"


def _groups(visit: Visit, shown: Sequence[Slot], day: date) -> Iterator[Group]:
    local = LocalTimes.of(visit.actor)
    for (at, _), same in groupby(shown, lambda slot: (slot.at, slot.reminder.dependant)):
        cards = [_card(visit, slot) for slot in same]
        rung = [
            f"{row.reminder_id}.{row.id}"
            for card in cards
            if card.first and (row := card.slot.row) and doses.is_medicine(row.reminder)
        ]
        when = local.clock(at) + local.zone_note(at) if local.wall(at).date() == day else local.moment(at)
        yield Group(when, cards, rung if len(rung) > 1 else [])


def _card(visit: Visit, slot: Slot) -> Card:
    """Gives a time the buttons that its ring or /history would have."""
    actor, say, (at, reminder, _, row) = visit.actor, visit.actor.translator.say, slot
    status = wording.answer(actor, row) if row and (row.answered_at or slot.is_answered) else ""
    if slot.is_answered or not visit.may("ANSWER", reminder):
        return Card(slot, status, [], [])
    which = f"{reminder.id}.{row.id}" if row else f"{reminder.id}@{int(at.timestamp())}"
    if row and row.state == OccurrenceState.MISSED:
        # The next has come since. Its buttons put the record right, and must not ask for the dose now.
        done = Button(say("Taken") if doses.is_medicine(reminder) else say("Done"), f"/mark {which} done")
        return Card(slot, say("Not marked"), [], [done, Button(say("Skipped"), f"/mark {which} skipped")])
    buttons = [Button(say("Done"), f"/done {which}"), Button(say("Skip"), f"/skip {which}")]
    if not (row and (row.sent_at or at <= actor.now)):  # A slip of the thumb must not silence it.
        return Card(slot, status, [], buttons)
    if visit.may("PUT_OFF", reminder):
        snoozes = {"10 min": say("In 10 minutes"), "1 h": say("In 1 hour")}
        snoozes |= {} if reminder.rule else {"tomorrow": say("Move to tomorrow")}
        buttons += [Button(label, f"/snooze {which} {when}") for when, label in snoozes.items()]
    return Card(slot, status, buttons[:1], buttons[1:])
