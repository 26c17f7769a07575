"""The pages that show a chat's reminders, notes and settings."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from itertools import groupby
from math import ceil

from reminderd.actions.notes import title_of
from reminderd.actions.occurrences import overdue_one_offs
from reminderd.actions.preferences import PREFERENCES
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.doses import is_as_needed, is_logged
from reminderd.core.messages import Button, Message, shorten
from reminderd.core.record import unanswered
from reminderd.plans.version import Silence
from reminderd.store import notes, occurrences, reminders, trips, versions
from reminderd.store.reminders import Outline, Wanted
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderKind, ReminderStatus
from reminderd.views import days, outlook, wording
from reminderd.views.days import WIDTH
from reminderd.views.wording import LocalTimes
from reminderd.when.instants import SECOND

PAGE = 15
BUTTONS_IN_A_ROW = 5
MOST_OVERDUE = 8
MOST_LINES = 40
MOST_PAST_TODAY = 25
MISSED_LATELY = timedelta(days=1)


def listing(actor: Actor, page: int = 1) -> Message:
    """Returns one page of /list."""
    translator = actor.translator
    found = reminders.outlines(actor.session, actor.chat.id, reminders.UNFINISHED)
    found = sorted(found, key=lambda one: (one.status != ReminderStatus.ACTIVE, is_as_needed(one)))
    pages = max(1, ceil(len(found) / PAGE))
    page = min(max(page, 1), pages)
    shown = reminders.with_ids(actor.session, [one.id for one in found[(page - 1) * PAGE : page * PAGE]])
    overdue = overdue_one_offs(actor) if page == 1 else []
    blocks, buttons = _list_header(actor, overdue) if page == 1 else ([], [])
    blocks += _by_day(actor, shown)
    buttons += _numbers([*(row.reminder for row in overdue[-MOST_OVERDUE:]), *shown])
    if pages > 1:
        blocks.append(translator.say("Page {page} of {pages}", page=page, pages=pages))
        turns = ((translator.say("‹ Earlier"), page - 1), (translator.say("Later ›"), page + 1))
        buttons.append([Button(label, f"/list {to}") for label, to in turns if 1 <= to <= pages])
    if not (found or overdue):
        blocks.append(translator.say("No reminders are set."))
    return Message("\n\n".join(blocks), buttons)


def today(actor: Actor) -> Message:
    start, end = days.edges(actor, actor.today, actor.today)
    entries = days.entries(actor, _with_times(actor, start, end), start, end)
    past = sum(entry.at <= actor.now for entry in entries)
    lines = [entry.line for entry in entries[max(0, past - MOST_PAST_TODAY) :]]
    lines = [actor.translator.date(actor.today), *(lines or [actor.translator.say("Nothing is due today.")])]
    blocks, buttons = _list_header(actor, overdue_one_offs(actor))
    return Message("\n\n".join([*blocks, "\n".join(lines)]), buttons)


def on_days(actor: Actor, first: date, last: date) -> Message:
    """Returns what is due from one day to another, both included."""
    return today(actor) if first == last == actor.today else between(actor, *days.edges(actor, first, last))


def between(actor: Actor, start: datetime, end: datetime, only: Sequence[Reminder] | None = None) -> Message:
    """Returns what is due from `start` up to `end`. What is the same on each day is shown once."""
    translator = actor.translator
    found = _with_times(actor, start, end) if only is None else only
    first, last = actor.day_of(start), actor.day_of(end - SECOND)
    daily = days.same_every_day(actor, found, start, end) if first < last else []
    shown_once = set(daily)
    entries = days.entries(actor, [reminder for reminder in found if reminder not in shown_once], start, end)
    blocks = [
        "\n".join([translator.date(day), *(entry.line for entry in same)])
        for day, same in groupby(entries[:MOST_LINES], lambda entry: entry.day)
    ]
    if (more := len(entries) - MOST_LINES) > 0:
        rest = LocalTimes.of(actor).moment(entries[MOST_LINES].at)
        blocks.append(translator.say("…and {n} more, from {when} on.", n=more, when=rest))
    if daily:
        lines = [_entry(actor, reminder) for reminder in daily[:MOST_LINES]]
        lines += wording.more_reminders(translator, len(daily) - MOST_LINES)
        blocks.append("\n".join([translator.say("Most days"), *lines]))
    text = "\n\n".join(blocks) or translator.say("Nothing is due then.")
    if first < last:
        return Message(f"{wording.day_range(translator, first, last)}\n\n{text}")
    return Message(text if blocks else f"{translator.date(first)}\n{text}")


def whats_next(actor: Actor) -> Message:
    """Returns the soonest reminder, with any that ring at the same time."""
    if not (soonest := reminders.next_due_in_chat(actor.session, actor.chat.id)):
        return Message(actor.translator.say("Nothing is coming up."))
    return selection(actor, reminders.due_in_chat(actor.session, actor.chat.id, soonest))


def matching(words: str) -> Wanted:
    """Picks the reminders whose text has each of the words, whole or in part."""
    wanted = [word.removesuffix("s") or word for word in re.findall(r"\w+", words.casefold())] or [words]
    return lambda one: all(word in one.text.casefold() for word in wanted)


def find(actor: Actor, words: str) -> Message:
    if not (found := current(actor, matching(words))):
        return Message(actor.translator.say("I found no reminder like “{words}”.", words=shorten(words, 60)))
    return selection(actor, found)


def selection(actor: Actor, found: Sequence[Reminder]) -> Message:
    """Returns some reminders, laid out as the whole list is."""
    shown = sorted(found, key=lambda reminder: reminder.status)[:MOST_LINES]
    blocks = [*_by_day(actor, shown), *wording.more_reminders(actor.translator, len(found) - MOST_LINES)]
    return Message("\n\n".join(blocks), _numbers(shown))


def overdue(actor: Actor) -> Message:
    """Returns the one-offs that were never marked done, and the past day's unanswered times of repeats."""
    unmarked = [OccurrenceState.OPEN, OccurrenceState.MISSED]
    lately = occurrences.in_chat(actor.session, actor.chat.id, actor.now - MISSED_LATELY, unmarked)
    repeats = [
        row
        for row in reversed(lately)
        if row.reminder.rule and row.reminder.kind == ReminderKind.PLAIN and not row.reminder.cancelled_at
    ]
    one_offs = overdue_one_offs(actor)
    blocks = [_overdue_block(actor, one_offs, MOST_LINES)] if one_offs else []
    if repeats:
        heading = actor.translator.say("Repeats that went unanswered in the past day:")
        blocks.append("\n".join([heading, *(_overdue_line(actor, row) for row in repeats[-PAGE:])]))
    buttons = _numbers(row.reminder for row in [*one_offs[-MOST_LINES:], *repeats[-PAGE:]])
    buttons += [_overdue_buttons(actor)] if one_offs else []
    return Message("\n\n".join(blocks) or actor.translator.say("Nothing is overdue."), buttons)


def current(actor: Actor, wanted: Wanted | None = None) -> list[Reminder]:
    """Returns all that the list shows: those with times to come, soonest first, and then the overdue."""
    unfinished = reminders.in_chat(actor.session, actor.chat.id, reminders.UNFINISHED, wanted)
    overdue = filter(wanted, (row.reminder for row in overdue_one_offs(actor)))
    return list(dict.fromkeys([*unfinished, *overdue]))


def outlines(actor: Actor) -> list[Outline | Reminder]:
    """Returns the same as `current`, for a caller that will load only a few."""
    unfinished = reminders.outlines(actor.session, actor.chat.id, reminders.UNFINISHED)
    overdue = (row.reminder for row in overdue_one_offs(actor))
    found: list[Outline | Reminder] = [*unfinished, *overdue]
    return list({one.id: one for one in found}.values())


def details(actor: Actor, reminder: Reminder) -> Message:
    """Returns one reminder's page: its plan, its latest times, and the buttons that change it."""
    actor = actor.about(reminder)
    translator, number = actor.translator, reminder.id
    lines = [*wording.whose(actor), f"#{number} {reminder.text}", *outlook.describe(actor, reminder)]
    if recent := occurrences.history(actor.session, number, limit=3):
        lines += ["", *(f"{translator.moment(row.due_at)} · {wording.answer(actor, row)}" for row in recent)]
    rows = [[Button(translator.say("‹ List"), "/list")]]
    if not reminder.cancelled_at:
        rows[:0] = filter(None, [_answer_buttons(actor, reminder), _change_buttons(actor, reminder)])
    return Message("\n".join(lines), rows)


def record(actor: Actor, found: Sequence[Occurrence]) -> str:
    """Returns what became of each of some doses, in answer to "did I…?"."""
    translator, blocks = actor.translator, []
    for row in found:
        lines = [shorten(wording.dose(row), WIDTH)]
        if not is_logged(row):
            lines.append(translator.say("The one due {when}:", when=translator.moment(row.due_at)))
        blocks.append("\n".join([*lines, wording.answer(actor, row)]))
    return "\n\n".join(blocks)


def settings(actor: Actor) -> Message:
    lines = dict.fromkeys(preference.describe(actor) for preference in PREFERENCES.values())
    examples = [f"/settings {name} {one.example}" for name, one in PREFERENCES.items() if one.example]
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
    is_running = reminder.status == ReminderStatus.ACTIVE and reminder.kind != ReminderKind.AGENDA
    if not (is_running and reminder.due_at):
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
    if is_as_needed(reminder):
        return [Button(translator.say("Cancel"), f"/cancel {number}")]
    buttons = [Button(translator.say("Move"), f"/move {number}")]
    silence = versions.version_of(reminder).silence_at(actor.now)
    if reminder.is_paused or (silence and silence.override.silence is Silence.PAUSE):
        buttons.append(Button(translator.say("Resume"), f"/resume {number}"))
    elif reminder.status == ReminderStatus.ACTIVE:
        buttons.append(Button(translator.say("Pause"), f"/pause {number}"))
    return [*buttons, Button(translator.say("Cancel"), f"/cancel {number}")]


def _with_times(actor: Actor, start: datetime, end: datetime) -> list[Reminder]:
    active = reminders.due_in_chat(actor.session, actor.chat.id, end + 2 * days.TRAVEL_SHIFTS_BY)
    recorded = (row.reminder for row in occurrences.in_chat(actor.session, actor.chat.id, start))
    return [
        reminder
        for reminder in dict.fromkeys([*active, *recorded])
        if reminder.kind != ReminderKind.AGENDA and not reminder.cancelled_at
    ]


def _list_header(actor: Actor, overdue: Sequence[Occurrence]) -> tuple[list[str], list[list[Button]]]:
    planned = [] if actor.chat.is_group else trips.of_user(actor.session, actor.user.id)
    blocks = list(filter(None, [wording.hold(actor), *(wording.trip(actor, trip) for trip in planned)]))
    if not overdue:
        return blocks, []
    see_all = [[Button(actor.translator.say("All that is overdue"), "/overdue")]]
    buttons = [_overdue_buttons(actor), *(see_all if len(overdue) > MOST_OVERDUE else [])]
    return [_overdue_block(actor, overdue, MOST_OVERDUE), *blocks], buttons


def _overdue_block(actor: Actor, overdue: Sequence[Occurrence], most: int) -> str:
    lines = [_overdue_line(actor, row) for row in overdue[-most:]]
    lines += wording.more_reminders(actor.translator, len(overdue) - most)
    return "\n".join([actor.translator.say("Not marked done:"), *lines])


def _overdue_line(actor: Actor, row: Occurrence) -> str:
    return f"▫️ #{row.reminder_id} {shorten(row.reminder.text, WIDTH)} ({actor.translator.moment(row.due_at)})"


def _overdue_buttons(actor: Actor) -> list[Button]:
    listed_at = int(actor.now.timestamp())
    return [
        Button(actor.translator.say("Move to tomorrow"), f"/overdue tomorrow @{listed_at}"),
        Button(actor.translator.say("Clear these"), f"/overdue clear @{listed_at}"),
    ]


def _numbers(shown: Iterable[Reminder]) -> list[list[Button]]:
    keys = [Button(f"#{reminder.id}", f"/show {reminder.id}") for reminder in dict.fromkeys(shown)]
    return [keys[start : start + BUTTONS_IN_A_ROW] for start in range(0, len(keys), BUTTONS_IN_A_ROW)]


def _by_day(actor: Actor, shown: Sequence[Reminder]) -> list[str]:
    local = LocalTimes.of(actor)
    return [
        "\n".join([heading, *(_line(actor, local, reminder) for reminder in same)])
        for heading, same in groupby(shown, partial(_heading, actor, local))
    ]


def _heading(actor: Actor, local: LocalTimes, reminder: Reminder) -> str:
    translator = local.translator
    match reminder.status:
        case ReminderStatus.ACTIVE if is_as_needed(reminder):
            return translator.say("As needed")
        case ReminderStatus.ACTIVE:
            return translator.date(local.wall(_listed_under(actor, local, reminder)).date())
        case ReminderStatus.PAUSED:
            return translator.say("Paused")
        case ReminderStatus.DONE:
            return translator.say("Not marked done:")
    return translator.say("Not delivered")


def _listed_under(actor: Actor, local: LocalTimes, reminder: Reminder) -> datetime:
    """Returns the time under which a reminder is listed."""
    if reminder.due_at and local.zone(reminder.due_at) != local.present_zone:  # A trip may move it.
        return next((dose.at for dose in outlook.coming(actor, reminder, 1)), reminder.due_at)
    return reminder.due_at or reminder.wake_at or actor.now


def _line(actor: Actor, local: LocalTimes, reminder: Reminder) -> str:
    text = _entry(actor, reminder)
    if reminder.status == ReminderStatus.ACTIVE and not is_as_needed(reminder):
        at = _listed_under(actor, local, reminder)
        return f"{local.clock(at)}{local.zone_note(at)} {text}"
    return f"{text} · {wording.pause(actor, reminder)}" if timing.paused_until(reminder) else text


def _entry(actor: Actor, reminder: Reminder) -> str:
    text = f"#{reminder.id} {shorten(wording.title(reminder), WIDTH)}"
    if reminder.rule and not reminder.problem:
        text += f" · 🔁 {shorten(wording.repeat(actor, reminder), WIDTH)}"
    return text + wording.marks(actor, reminder)
