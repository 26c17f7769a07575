"""Looking at a chat's reminders, notes and settings."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby, islice

from reminderd.actions.notes import title_of
from reminderd.actions.occurrences import overdue_one_offs
from reminderd.actions.preferences import PREFERENCES
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.core.record import shown_at, unanswered
from reminderd.store import notes, occurrences, reminders, trips
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, ReminderKind, ReminderStatus
from reminderd.views import outlook, wording
from reminderd.when.amounts import with_amount
from reminderd.when.instants import localize, wall_time

DAY = timedelta(days=1)
PAGE = 15
BUTTONS_IN_A_ROW = 5
WIDTH = 90
MOST_OVERDUE = 8
MOST_TODAY = 25
MOST_TIMES_IN_A_LINE = 4
MARKS: dict[str, str] = {
    OccurrenceState.DONE: "✅",
    OccurrenceState.SKIPPED: "⏭",
    OccurrenceState.WAITING: "💤",
    OccurrenceState.FAILED: "⚠️",
}


def listing(actor: Actor, page: int = 1) -> Message:
    translator = actor.translator
    found = reminders.in_chat(actor.session, actor.chat.id, reminders.UNFINISHED)
    found = sorted(found, key=lambda reminder: reminder.status != ReminderStatus.ACTIVE)
    pages = max(1, -(-len(found) // PAGE))
    page = min(max(page, 1), pages)
    shown = found[(page - 1) * PAGE : page * PAGE]
    overdue = overdue_one_offs(actor) if page == 1 else []
    blocks, buttons = _opening(actor, overdue) if page == 1 else ([], [])
    for heading, entries in groupby(shown, lambda reminder: _heading(actor, reminder)):
        blocks.append("\n".join([heading, *(_line(actor, reminder) for reminder in entries)]))
    numbers = dict.fromkeys(
        [each.reminder_id for each in overdue[-MOST_OVERDUE:]] + [each.id for each in shown]
    )
    keys = [Button(f"#{number}", f"/show {number}") for number in numbers]
    buttons += [keys[start : start + BUTTONS_IN_A_ROW] for start in range(0, len(keys), BUTTONS_IN_A_ROW)]
    if pages > 1:
        blocks.append(translator.say("Page {page} of {pages}", page=page, pages=pages))
        turns = ((translator.say("‹ Earlier"), page - 1), (translator.say("Later ›"), page + 1))
        buttons.append([Button(label, f"/list {to}") for label, to in turns if 1 <= to <= pages])
    return Message(
        "\n\n".join(blocks if found else [*blocks, translator.say("No reminders are set.")]), buttons
    )


def today(actor: Actor) -> Message:
    day = actor.today
    lines = _day(actor, day) or [actor.translator.say("Nothing is due today.")]
    blocks, buttons = _opening(actor, overdue_one_offs(actor))
    return Message("\n\n".join([*blocks, "\n".join([actor.translator.date(day), *lines])]), buttons)


def on_day(actor: Actor, day: date) -> Message:
    lines = _day(actor, day) or [actor.translator.say("Nothing is due that day.")]
    return Message("\n".join([actor.translator.date(day), *lines]))


def _day(actor: Actor, day: date) -> list[str]:
    translator = actor.translator
    start, end = (localize(datetime.combine(day + timedelta(days=n), time()), actor.zone) for n in (0, 1))
    entries = [
        (at, f"{MARKS.get(row.state, '▫️')} {translator.clock(at)} {shorten(wording.dose(row), WIDTH)}")
        for row in occurrences.in_chat(actor.session, actor.chat.id, start)
        if start <= (at := shown_at(row)) < end
        if row.reminder.kind != ReminderKind.AGENDA and not row.reminder.cancelled_at
    ]
    for reminder in reminders.in_chat(actor.session, actor.chat.id, [ReminderStatus.ACTIVE]):
        if reminder.kind != ReminderKind.AGENDA and reminder.due_at and reminder.due_at < end + DAY:
            coming = islice(
                outlook.doses_after(actor, reminder, start - timing.SECOND), MOST_TIMES_IN_A_LINE + 1
            )
            for amount, doses in groupby(
                (dose for dose in coming if dose.at < end), lambda dose: dose.amount
            ):
                slots = [dose.at for dose in doses]
                clocks = [translator.clock(slot) for slot in slots]
                clocks[MOST_TIMES_IN_A_LINE:] = ["…"] * (len(clocks) > MOST_TIMES_IN_A_LINE)
                text = shorten(with_amount(reminder.text, amount), WIDTH)
                entries.append((slots[0], f"• {', '.join(clocks)} {text}"))
    lines = [line for _, line in sorted(entries)]
    ahead = sum(at > actor.now for at, _ in entries)
    return lines[max(0, len(lines) - ahead - MOST_TODAY) :]


def details(actor: Actor, reminder: Reminder) -> Message:
    translator, number = actor.translator, reminder.id
    lines = [f"#{number} {reminder.text}", *outlook.describe(actor, reminder)]
    if recent := occurrences.history(actor.session, number, limit=3):
        lines += [
            "",
            *(f"{translator.moment(each.due_at)} · {wording.answer(actor, each)}" for each in recent),
        ]
    rows = (
        [] if reminder.cancelled_at else [_answer_buttons(actor, reminder), _change_buttons(actor, reminder)]
    )
    return Message("\n".join(lines), [*filter(None, rows), [Button(translator.say("‹ List"), "/list")]])


def record(actor: Actor, found: Sequence[Occurrence]) -> str:
    """Answers "did I…?" from what was recorded."""
    return "\n\n".join(
        "\n".join(
            [
                shorten(wording.dose(each), WIDTH),
                actor.translator.say("The one due {when}:", when=actor.translator.moment(each.due_at)),
                wording.answer(actor, each),
            ]
        )
        for each in found
    )


def settings(actor: Actor) -> Message:
    lines = dict.fromkeys(preference.describe(actor) for preference in PREFERENCES.values())
    examples = [
        f"/settings {name} {setting.example}" for name, setting in PREFERENCES.items() if setting.example
    ]
    return Message("\n".join([*lines, "", actor.translator.say("To change one:"), *examples]))


def note_titles(actor: Actor) -> Message:
    found = notes.in_chat(actor.session, actor.chat.id)
    if not found:
        return Message(actor.translator.say("There are no notes. Try: add milk to my shopping list"))
    lines = [f"📝 {title_of(note.path)}: {shorten(', '.join(note.text.splitlines()), 50)}" for note in found]
    buttons = [[Button(shorten(title_of(note.path), 30), f"/notes #{note.id}")] for note in found]
    return Message("\n".join(lines), buttons)


def _answer_buttons(actor: Actor, reminder: Reminder) -> list[Button]:
    translator = actor.translator
    if not reminder.rule and (rang := unanswered(actor.session, reminder)):
        return [Button(translator.say("Done"), f"/done {reminder.id}.{rang.id}")]
    if (
        reminder.status != ReminderStatus.ACTIVE
        or reminder.kind == ReminderKind.AGENDA
        or not reminder.due_at
    ):
        return []
    # The button names its time, or a second press would take the one after.
    which = f"{reminder.id}@{int(reminder.due_at.timestamp())}"
    if not reminder.rule:
        return [Button(translator.say("Done"), f"/done {which}")]
    return [
        Button(translator.say("Mark the next done"), f"/done {which}"),
        Button(translator.say("Skip the next"), f"/skip {which}"),
    ]


def _change_buttons(actor: Actor, reminder: Reminder) -> list[Button]:
    translator, number = actor.translator, reminder.id
    buttons = [Button(translator.say("Move"), f"/move {number}")]
    if reminder.paused_by or any(
        pause.cause == Cause.PAUSED and pause.start <= actor.now < pause.end
        for pause in timing.silences(reminder)
    ):
        buttons.append(Button(translator.say("Resume"), f"/resume {number}"))
    elif reminder.status == ReminderStatus.ACTIVE:
        buttons.append(Button(translator.say("Pause"), f"/pause {number}"))
    return [*buttons, Button(translator.say("Cancel"), f"/cancel {number}")]


def _opening(actor: Actor, overdue: Sequence[Occurrence]) -> tuple[list[str], list[list[Button]]]:
    translator = actor.translator
    planned = [] if actor.chat.is_group else trips.of_user(actor.session, actor.user.id)
    blocks = list(filter(None, [wording.hold(actor), *(wording.trip(actor, trip) for trip in planned)]))
    if not overdue:
        return blocks, []
    lines = [translator.say("Not marked done:")]
    for each in overdue[-MOST_OVERDUE:]:
        lines.append(
            f"▫️ #{each.reminder_id} {shorten(each.reminder.text, WIDTH)} ({translator.moment(each.due_at)})"
        )
    if (more := len(overdue) - MOST_OVERDUE) > 0:
        lines.append(translator.plural("…and {n} more reminder.", "…and {n} more reminders.", more))
    listed_at = int(actor.now.timestamp())
    move = Button(translator.say("Move these to tomorrow"), f"/overdue tomorrow @{listed_at}")
    clear = Button(translator.say("Clear these"), f"/overdue clear @{listed_at}")
    return ["\n".join(lines), *blocks], [[move, clear]]


def _heading(actor: Actor, reminder: Reminder) -> str:
    if reminder.status == ReminderStatus.ACTIVE:
        return actor.translator.date(wall_time(_listed_under(actor, reminder), actor.zone).date())
    return (
        actor.translator.say("Paused")
        if reminder.status == ReminderStatus.PAUSED
        else actor.translator.say("Not delivered")
    )


def _listed_under(actor: Actor, reminder: Reminder) -> datetime:
    return reminder.due_at or reminder.wake_at or actor.now


def _line(actor: Actor, reminder: Reminder) -> str:
    text = f"#{reminder.id} {shorten(wording.title(reminder), WIDTH)}"
    if reminder.rule and not reminder.problem:
        text += f" · 🔁 {shorten(wording.repeat(actor, reminder), WIDTH)}"
    if reminder.status == ReminderStatus.ACTIVE:
        return f"{actor.translator.clock(_listed_under(actor, reminder))} {text}"
    return f"{text} · {wording.pause(actor, reminder)}" if reminder.paused_until else text
