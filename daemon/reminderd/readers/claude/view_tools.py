"""The tools that change nothing: they count, look things up for Claude, show a view, or ask the user."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.messages import Message
from reminderd.dialogue.reply import MOST_CHOICES, paragraphs
from reminderd.readers.claude import loop
from reminderd.readers.claude.context import stamp
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.readers.claude.times import WEEKDAYS, Weekday, read_days, read_schedule, read_start
from reminderd.readers.handlers.record import USUAL_DAYS, Excerpt
from reminderd.store import occurrences
from reminderd.store.tables import Reminder
from reminderd.views import history, lists, outlook, plan_changes
from reminderd.views.rules import describe_rule
from reminderd.when.errors import TimeError
from reminderd.when.instants import SECOND, Unit, add_duration, localize, parse_moment

MOST_LISTED = 40
MOST_RECORDS_SHOWN = 8
LONGEST_OPTION = 60
PAST_WEEK = 8  # Days, with today.
EARLIEST = date(1970, 1, 1)


def get_current_datetime(state: ToolState, date_format: str = "%Y-%m-%d %H:%M:%S") -> str:
    """Gives the time at which the user sent their message, as ISO 8601 and in your format.

    Args:
        date_format: A strftime format, not empty.
    """
    if not 0 < len(date_format.strip()) <= 100:
        raise TimeError("date_format must be a short strftime format, such as %Y-%m-%d %H:%M:%S.")
    actor = state.actor
    return f"{stamp(actor, actor.now)}\nFormatted: {actor.now.astimezone(actor.zone):{date_format}}"


def add_duration_to_datetime(state: ToolState, datetime_str: str, duration: float, unit: Unit) -> str:
    """Adds a duration to a time, minding DST and month ends. Use it for every "in", "after" or "before".
    Hours and less are elapsed time; days and more keep the clock time.

    Args:
        duration: Negative goes back.
    """
    actor, start = state.actor, parse_moment(datetime_str)
    result = add_duration(start, duration, unit, actor.zone)
    instant = localize(start, actor.zone)
    from_now = abs(instant - actor.now) < timedelta(minutes=1) or instant in state.counted_from_now
    if from_now and unit in ("seconds", "minutes", "hours"):
        state.counted_from_now.add(result)
    return stamp(actor, result)


def find_weekday(state: ToolState, weekday: Weekday) -> str:
    """Gives a weekday's next three dates, if the calendar is too short."""
    actor = state.actor
    today = actor.today
    gap = (WEEKDAYS.index(weekday) - today.weekday() - 1) % 7 + 1
    lines = []
    for days in (gap, gap + 7, gap + 14):
        at = localize(datetime.combine(today + timedelta(days), actor.context.times.day), actor.zone)
        weeks = (today.weekday() + days) // 7
        lines.append(f"{stamp(actor, at)}: {('this week', 'next week', 'in 2 weeks', 'in 3 weeks')[weeks]}")
    return "\n".join([*lines, f"Today is {today:%A}."])


def preview_repeat(state: ToolState, timestamp: str, repeat: str) -> str:
    """Gives timestamp and an RRULE's next four matches. Use it to find a date such as a last Friday."""
    actor, schedule = state.actor, read_schedule(read_start(state.actor, timestamp), repeat)
    times = [stamp(actor, at) for at in schedule.upcoming(schedule.first, 5)]
    return "\n".join([*times, describe_rule(schedule, actor.translator)] if schedule.rule else times)


def list_reminders(
    state: ToolState, search: str = "", first_day: date | None = None, last_day: date | None = None
) -> str:
    """Finds reminders that the context leaves out, by part of their text or the days on which they ring.
    Only you see the result.
    """
    actor = state.actor
    found = [row for row in lists.current(actor) if search.casefold() in row.text.casefold()]
    notes = dict.fromkeys(found, "")
    if first_day or last_day:
        start, end = read_days(actor, first_day or actor.today, last_day or date(actor.today.year + 50, 1, 1))
        firsts = {row: at for row in found if (at := _first_time_from(actor, row, start)) and at < end}
        found = sorted(firsts, key=lambda row: firsts[row])
        notes = {row: f"; first on those days {stamp(actor, at)}" for row, at in firsts.items()}
    if not found:
        return "None has those exact words. Try without search." if search else "None."
    lines = [state.line(row) + notes[row] for row in found[:MOST_LISTED]]
    return "\n".join([*lines, _total(len(found), "soonest", "Narrow the search or the days.")])


def list_occurrences(
    state: ToolState, reminder_id: int = 0, first_day: date | None = None, last_day: date | None = None
) -> str:
    """Lists the times that came due and what became of each, with totals. By default the past week, or all
    of one reminder's. Only you see the result.
    """
    actor = state.actor
    ids = [actor.reminder(reminder_id).id] if reminder_id else []
    start, end = read_days(actor, first_day or (EARLIEST if ids else None), last_day, PAST_WEEK)
    counts = occurrences.count_in_range(actor.session, actor.chat.id, ids, start, end)
    if not counts:
        return "None came due on those days."
    found = occurrences.in_range(actor.session, actor.chat.id, ids, start, end, MOST_LISTED)
    total, done, skipped = sum(counts.values()), counts.get("done", 0), counts.get("skipped", 0)
    states = f"Of all {total}: {done} done, {skipped} skipped, {total - done - skipped} not marked done."
    return "\n".join([*map(state.line, found), states, _total(total, "newest", "Give fewer days.")])


def show(
    state: ToolState,
    view: Literal["reminders", "days", "next", "overdue", "record", "changes", "settings", "notes"],
    reminder_ids: Sequence[int] = (),
    first_day: date | None = None,
    last_day: date | None = None,
) -> str:
    """Shows the user their stored data, below your words.

    Args:
        view: days is what is due on some days; record is what was done or missed; changes is when amounts
            or times changed.
        reminder_ids: Only these.
    """
    actor = state.actor
    for reminder_id in reminder_ids:
        state.check_known(reminder_id)
    chosen = [actor.reminder(reminder_id) for reminder_id in dict.fromkeys(reminder_ids)]
    if view == "record":
        message = _record(state, chosen, first_day, last_day)
    elif view == "changes":
        on_their_clock = actor.about(chosen[0]) if chosen else actor
        message = plan_changes.answer(on_their_clock, chosen or lists.current(actor))
    elif view == "days" or (view == "reminders" and (first_day or last_day)):
        first = first_day or actor.today
        message = lists.between(actor, *read_days(actor, first, last_day or first), chosen or None)
    elif chosen and view in ("reminders", "next"):
        message = lists.selection(actor, chosen) if chosen[1:] else lists.details(actor, chosen[0])
    else:
        message = {
            "reminders": lists.listing,
            "next": lists.whats_next,
            "overdue": lists.overdue,
            "settings": lists.settings,
            "notes": lists.note_titles,
        }[view](actor)
    for reminder in lists.current(actor):
        if " ".join(reminder.text.split())[:20] in message.text:
            state.note_shown(reminder)
    return state.show(message)


def ask(state: ToolState, question: str, options: Sequence[str] = ()) -> str:
    """Puts one question to the user, and ends your turn.

    Args:
        options: Short, complete answers, which become buttons. The user can also type another.
    """
    labels = list(dict.fromkeys(" ".join(loop.without_marks(option).split()) for option in options))
    if len(labels) > MOST_CHOICES or not all(0 < len(label) <= LONGEST_OPTION for label in labels):
        raise ToolError(f"Give up to {MOST_CHOICES} options of 1 to {LONGEST_OPTION} characters.")
    if any(label.startswith("/") for label in labels):
        raise ToolError("An option is an answer in words, not a command.")
    if state.question:
        raise ToolError("Only the first question was put. Ask the other after its answer.")
    if not (text := loop.without_receipts(question, state.actor.translator)):
        raise ToolError("Write the question in plain words, with no emoji.")
    state.question, state.options = text, labels
    return "Asked."


def _record(
    state: ToolState, chosen: list[Reminder], first_day: date | None, last_day: date | None
) -> Message:
    """Returns the page of /history for medicines, followed by the latest times of any other reminders."""
    actor = state.actor.about(chosen[0]) if chosen else state.actor
    start, end = read_days(actor, first_day, last_day, USUAL_DAYS)
    if chosen and not first_day:  # A rare one is shown back to its latest time.
        ids, ever = [reminder.id for reminder in chosen], read_days(actor, EARLIEST, last_day)
        latest = occurrences.in_range(actor.session, actor.chat.id, ids, *ever, 1)
        start = min([start, *(row.due_at for row in latest)])
    found = chosen or occurrences.reminders_in_range(actor.session, actor.chat.id, start, end)
    on_page = [one for one in found if doses.is_medicine(one) or (chosen and one.rule)]
    medicines = Excerpt(actor, on_page, start, end).reminders
    rows = doses.within(actor.session, medicines, start, end, actor.now)
    rest = [reminder for reminder in found if reminder not in medicines]
    others = doses.within(actor.session, rest, start, end, actor.now)[-MOST_RECORDS_SHOWN:]
    for reminder in {row.reminder for row in [*rows, *others]}:
        state.note_shown(reminder)
    page = history.page(actor, rows, start, end) if rows else Message("")
    nothing = actor.translator.say("Nothing came due then, so I have no record of it.")
    return Message(paragraphs(page.text, lists.record(actor, others)) or nothing, page.buttons)


def _first_time_from(actor: Actor, reminder: Reminder, start: datetime) -> datetime | None:
    if reminder.problem or not reminder.due_at:
        return None
    if reminder.due_at >= start:
        return reminder.due_at
    return next((dose.at for dose in outlook.rings_after(actor, reminder, start - SECOND)), None)


def _total(count: int, order: str, advice: str) -> str:
    if count <= MOST_LISTED:
        return f"That is all {count}."
    return f"Cut short: these are the {order} {MOST_LISTED} of {count}. {advice}"
