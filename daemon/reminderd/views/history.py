"""The record of doses in a chat: totals, each time lately, and buttons for those that are not marked."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from babel.dates import format_skeleton

from reminderd.core import doses, rounds, timing
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import Button, Keyboard, Message, shorten
from reminderd.store.tables import Occurrence, Reminder
from reminderd.views import units, wording
from reminderd.when.instants import SECOND, wall_time

MOST_LINES = 40
MOST_MEDICINES = 20
MOST_BUTTONS = 8
WIDTH = 90
SIGNS = {Mark.DONE: "✅", Mark.SKIPPED: "⏭"}


def page(
    actor: Actor, rows: Sequence[Occurrence], start: datetime, end: datetime, left_out: Mark | None = None
) -> Message:
    """Returns the page of /history. The totals count every dose, but the lines omit those `left_out`."""
    translator, groups = actor.translator, by_reminder(rows)
    blocks, room = [heading(actor, start, end)], MOST_LINES // min(len(groups), MOST_MEDICINES)
    for own in list(groups.values())[:MOST_MEDICINES]:
        listed = [row for row in own if doses.mark_of(row) is not left_out]
        lines = [summary(actor, own)]
        if (more := len(listed) - room) > 0:
            lines.append(translator.plural("…{n} earlier is in /report", "…{n} earlier are in /report", more))
        blocks.append("\n".join([*lines, *(line(actor, row) for row in listed[-room:])]))
    blocks += wording.more_reminders(translator, len(groups) - MOST_MEDICINES)
    if keys := buttons(actor, rows):
        for_doses = translator.say("Press ✅ for a dose that was taken, or ⏭ for one that was skipped.")
        for_chores = translator.say("Press ✅ for one that was done, or ⏭ for one that was skipped.")
        blocks.append(for_doses if any(map(doses.is_medicine, groups)) else for_chores)
    return Message("\n\n".join(blocks), keys)


def totals(actor: Actor, rows: Sequence[Occurrence], start: datetime, end: datetime) -> str:
    groups = list(by_reminder(rows).values())[:MOST_MEDICINES]
    return "\n".join([heading(actor, start, end), *(summary(actor, own) for own in groups)])


def heading(actor: Actor, start: datetime, end: datetime) -> str:
    edges = (start, max(start, min(end - SECOND, actor.now)))
    days = wording.day_range(actor.translator, *(actor.day_of(edge) for edge in edges))
    return "\n".join([*wording.whose(actor), f"📋 {days}", *wording.partial(actor, start)])


def title(rows: Sequence[Occurrence]) -> str:
    """Returns what one reminder's doses were called: the first and the latest, if they differ."""
    first, last, reminder = doses.label_of(rows[0]), doses.label_of(rows[-1]), rows[0].reminder
    if reminder.stages:  # Its stages give the amounts, and each dose shows its own.
        return reminder.text
    return last if first == last else f"{first} → {last}"


def total(actor: Actor, rows: Sequence[Occurrence]) -> str:
    """Returns the total of one reminder's doses, such as "28 of 30 taken"."""
    taken, owed = doses.count_marks(doses.owed(rows))[Mark.DONE], len(doses.owed(rows))
    if doses.is_as_needed(rows[0].reminder):
        return actor.translator.plural("{n} dose, as needed", "{n} doses, as needed", taken)
    if not doses.is_medicine(rows[0].reminder):
        return actor.translator.plural("{n} of {total} done", "{n} of {total} done", taken, total=owed)
    return actor.translator.plural("{n} of {total} taken", "{n} of {total} taken", taken, total=owed)


def summary(actor: Actor, rows: Sequence[Occurrence]) -> str:
    return actor.translator.labelled(shorten(title(rows), WIDTH), " · ".join(counts(actor, rows)))


def counts(actor: Actor, rows: Sequence[Occurrence]) -> list[str]:
    """Returns the total of one reminder's doses, and then how many there were of each other kind."""
    plural, marks = actor.translator.plural, doses.count_marks(doses.owed(rows))
    extra, paused = sum(map(doses.is_extra, rows)), sum(map(doses.is_paused, rows))
    late, skipped, unmarked = sum(map(doses.is_late, rows)), marks[Mark.SKIPPED], marks[Mark.UNMARKED]
    parts = [
        total(actor, rows),
        late and plural("{n} of them late", "{n} of them late", late),
        skipped and plural("{n} skipped", "{n} skipped", skipped),
        unmarked and plural("{n} not marked", "{n} not marked", unmarked),
        extra and plural("{n} extra", "{n} extra", extra),
        paused and plural("{n} paused", "{n} paused", paused),
    ]
    return [part for part in parts if part]


def line(actor: Actor, row: Occurrence, called: str = "") -> str:
    translator, taken = actor.translator, doses.taken_at(row)
    due, amount = called or translator.moment(row.due_at), doses.amount_of(row)
    is_unusual = amount and (amount != row.reminder.amount or timing.has_dated_amounts(row.reminder))
    after = [units.amount(translator, amount)] if amount and is_unusual and amount not in called else []
    after += [name] if (name := wording.marked_by(actor, row)) else []
    if doses.is_extra(row) and doses.is_medicine(row.reminder):
        words = translator.say("➕ {when}: extra dose", when=due)
    elif doses.is_paused(row):
        words = translator.say("⏸ {due}: paused", due=due)
    elif taken and doses.is_logged(row):
        words = f"✅ {due}"
    elif taken and not doses.is_medicine(row.reminder):
        words = translator.say("✅ {due}: done {when}", due=due, when=translator.brief(taken, row.due_at))
    elif taken:
        words = translator.say("✅ {due}: taken {when}", due=due, when=translator.brief(taken, row.due_at))
    elif doses.mark_of(row) is Mark.SKIPPED:
        words = translator.say("⏭ {due}: skipped", due=due)
    else:
        words = translator.say("▫️ {due}: not marked", due=due)
    return " · ".join([words, *after, *wording.remarks(actor, row)])


def buttons(actor: Actor, rows: Sequence[Occurrence], command: str = "/mark") -> Keyboard:
    translator, is_one = actor.translator, len({row.reminder_id for row in rows}) == 1
    keys = []
    for row in rounds.unmarked(rows)[-MOST_BUTTONS:]:  # A phone shows about twenty characters of each.
        day = format_skeleton("MMMd", wall_time(row.due_at, actor.zone), locale=translator.locale)
        dose = f"{day} {translator.clock(row.due_at)} {'' if is_one else shorten(doses.label_of(row), 12)}"
        which = f"{command} {row.reminder_id}.{row.id}"
        keys.append([Button(f"{sign} {dose}".strip(), f"{which} {mark}") for mark, sign in SIGNS.items()])
    return keys


def by_reminder(rows: Sequence[Occurrence]) -> dict[Reminder, list[Occurrence]]:
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.reminder_id):
        groups[row.reminder].append(row)
    return groups
