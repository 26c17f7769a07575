"""The tools that change nothing: they count, look things up for Claude, show a view, or ask the user."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.messages import Message
from reminderd.dialogue.reply import MOST_CHOICES, paragraphs
from reminderd.medicines import cabinet
from reminderd.readers import which_reminder
from reminderd.readers.claude import loop
from reminderd.readers.claude.context import shared_with, stamp
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.readers.claude.times import read_days, read_schedule, read_start
from reminderd.readers.handlers.record import USUAL_DAYS, Excerpt
from reminderd.readers.handlers.stock import stock_page
from reminderd.store import medicines as stored
from reminderd.store import occurrences
from reminderd.store.reminders import Outline
from reminderd.store.tables import Reminder
from reminderd.views import care, glance, history, lists, medicine_list, medicines, outlook, plan_changes
from reminderd.views.rules import describe_rule
from reminderd.when.errors import TimeError
from reminderd.when.instants import SECOND, Unit, add_duration, localize, parse_moment

MOST_LISTED = 40
MOST_RECORDS_SHOWN = 8
LONGEST_OPTION = 60
PAST_WEEK = 8  # Days, with today.
EARLIEST = date(1970, 1, 1)

View = Literal[
    "reminders",
    "days",
    "next",
    "overdue",
    "record",
    "changes",
    "medicines",
    "stock",
    "limits",
    "settings",
    "notes",
]


def get_current_datetime(state: ToolState, date_format: str = "%Y-%m-%d %H:%M:%S") -> str:
    """Gives the time at which the user sent their message. The context has it too, so use this only for
    another format. Returns it in ISO 8601 and in yours.

    Args:
        date_format: A strftime format, not empty.
    """
    if not 0 < len(date_format.strip()) <= 100:
        raise TimeError("date_format must be a short strftime format, such as %Y-%m-%d %H:%M:%S.")
    actor = state.actor
    return f"{stamp(actor, actor.now)}\nFormatted: {actor.now.astimezone(actor.zone):{date_format}}"


def add_duration_to_datetime(state: ToolState, datetime_str: str, duration: float, unit: Unit) -> str:
    """Adds a duration to a time, minding DST and month ends. Use it for every "in", "after" or "before".
    Returns the new time.

    Args:
        datetime_str: ISO 8601.
        duration: Negative goes back.
        unit: Days and more keep the clock time.
    """
    actor, start = state.actor, parse_moment(datetime_str)
    result = add_duration(start, duration, unit, actor.zone)
    instant = localize(start, actor.zone)
    from_now = abs(instant - actor.now) < timedelta(minutes=1) or instant in state.counted_from_now
    if from_now and unit in ("seconds", "minutes", "hours"):
        state.counted_from_now.add(result)
    return stamp(actor, result)


def preview_repeat(state: ToolState, timestamp: str, repeat: str) -> str:
    """Tries an RRULE, and stores nothing. Use it to find a date beyond the calendar, such as a last Friday.
    Returns timestamp and the next four matches.

    Args:
        timestamp: Where to start.
        repeat: An RRULE.
    """
    actor, schedule = state.actor, read_schedule(read_start(state.actor, timestamp), repeat)
    times = [stamp(actor, at) for at in schedule.upcoming(schedule.first, 5)]
    return "\n".join([*times, describe_rule(schedule, actor.translator)] if schedule.rule else times)


def list_reminders(
    state: ToolState, search: str = "", first_day: date | None = None, last_day: date | None = None
) -> str:
    """Finds reminders, by their text or the days on which they ring. Use it for those that the context
    leaves out. Returns them with their ids, to you alone.

    Args:
        search: Part of the text.
    """
    actor = state.actor

    def fits(row: Outline | Reminder) -> bool:
        return search.casefold() in row.text.casefold()

    found = [*lists.current(actor, fits), *filter(fits, shared_with(actor))]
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
    """Looks up the times that came due, by default in the past week. Use it to find a past dose. Returns
    what became of each, with totals, to you alone.

    Args:
        reminder_id: Only this one's, of all time.
    """
    actor = state.actor
    ids, chat_id = (
        ([reminder_id], actor.reminder(reminder_id).chat_id) if reminder_id else ([], actor.chat.id)
    )
    start, end = read_days(actor, first_day or (EARLIEST if ids else None), last_day, PAST_WEEK)
    counts = occurrences.count_in_range(actor.session, chat_id, ids, start, end)
    if not counts:
        return "None came due on those days."
    found = occurrences.in_range(actor.session, chat_id, ids, start, end, MOST_LISTED)
    total, done, skipped = sum(counts.values()), counts.get("done", 0), counts.get("skipped", 0)
    states = f"Of all {total}: {done} done, {skipped} skipped, {total - done - skipped} not marked done."
    return "\n".join([*map(state.line, found), states, _total(total, "newest", "Give fewer days.")])


def show(
    state: ToolState,
    view: View,
    reminder_ids: Sequence[int] = (),
    person: str = "",
    first_day: date | None = None,
    last_day: date | None = None,
) -> str:
    """Shows the user their stored data, below your words. Use it to answer any question about that. Returns
    what they will see.

    Args:
        view: days is what is due on some days, or how a person is doing today; record is what was done or
            missed; changes is when amounts or times changed;
            limits is the last dose and when another is
            allowed.
        reminder_ids: Only these.
    """
    for reminder_id in reminder_ids:
        state.check_known(reminder_id)
    actor = state.act_for(person)
    chosen = [actor.reminder(reminder_id) for reminder_id in dict.fromkeys(reminder_ids)]
    theirs = actor.about(chosen[0]) if chosen else actor
    link = which_reminder.link_of(theirs)
    needs_chores = link or actor.dependant or view == "changes"
    listed = chosen or which_reminder.listed(actor, None if needs_chores else doses.is_medicine)
    if view == "record":
        message = _record(state, listed if link or actor.dependant else chosen, first_day, last_day)
    elif view == "changes":
        message = plan_changes.answer(theirs, listed)
    elif view == "medicines":
        own = which_reminder.one_persons(actor, which_reminder.on_record(actor, doses.is_medicine))
        message = medicine_list.listing(theirs, chosen or own)
    elif view == "stock":
        message = Message(stock_page(theirs, listed).text)
    elif view == "limits":
        message = _standing(theirs, listed)
    elif link and view == "days" and not chosen and {first_day, last_day} <= {None, theirs.today}:
        message = glance.today(theirs, link)
    elif link and view in ("settings", "notes"):
        raise ToolError("A carer sees only the reminders that are shared with them.")
    elif link and not (len(chosen) == 1 and view in ("reminders", "next")):
        first = first_day or theirs.today
        span = read_days(theirs, first, last_day or first) if view == "days" or first_day else None
        message = (
            _record(state, listed, first, None) if view == "overdue" else care.shared_list(actor, link, span)
        )
    elif view == "days" or (view == "reminders" and (first_day or last_day)):
        first = first_day or actor.today
        message = lists.between(
            actor, *read_days(actor, first, last_day or first), listed if chosen or actor.dependant else None
        )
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

    def is_in_view(one: Outline | Reminder) -> bool:
        return " ".join(one.text.split())[:20] in message.text

    among = [*listed, *which_reminder.listed(theirs, lambda one: one.medicine_id or is_in_view(one))]
    shown = [
        one
        for one in dict.fromkeys(among)
        if is_in_view(one) or (one.medicine and one.medicine.name in message.text)
    ]
    return state.show(message, shown)


def ask(state: ToolState, question: str, options: Sequence[str] = ()) -> str:
    """Puts one question to the user, and ends your turn. Use it rather than guess. Their answer is the next
    message.

    Args:
        question: In their language.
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


def _standing(actor: Actor, found: Sequence[Reminder]) -> Message:
    """Returns each medicine's last dose, and when its limits allow another."""
    blocks = []
    for medicine, own in medicine_list.by_medicine(found).items():
        seen = [one.id for one in stored.reminders_of(actor.session, medicine) if actor.can_see(one)]
        last, reminder = stored.last_taken(actor.session, seen), own[-1]
        none = f"{reminder.text}\n{actor.translator.say('No dose is logged.')}"
        limits = medicines.standing(actor, reminder) if cabinet.sees_limits(actor, reminder) else ()
        blocks.append("\n".join([lists.record(actor, [last]) if last else none, *limits]))
    return Message(paragraphs(*blocks)) if blocks else medicine_list.listing(actor, [])


def _record(
    state: ToolState, chosen: list[Reminder], first_day: date | None, last_day: date | None
) -> Message:
    """Returns the page of /history for medicines, followed by the latest times of any other reminders."""
    actor = state.actor.about(chosen[0]) if chosen else state.actor
    start, end = read_days(actor, first_day, last_day, USUAL_DAYS)
    if chosen and not first_day:  # A rare one is shown back to its latest time.
        ids, ever = [reminder.id for reminder in chosen], read_days(actor, EARLIEST, last_day)
        latest = occurrences.in_range(actor.session, chosen[0].chat_id, ids, *ever, 1)
        start = min([start, *(row.due_at for row in latest)])
    own = (
        []
        if chosen or actor.person
        else occurrences.reminders_in_range(actor.session, actor.chat.id, start, end)
    )
    found = chosen or [one for one in own if not one.dependant]
    on_page = [one for one in found if doses.is_medicine(one) or (chosen and one.rule)]
    rows = Excerpt(actor, on_page, start, end).rows()
    rest = [reminder for reminder in found if reminder not in on_page]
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
