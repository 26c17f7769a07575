"""Tools that read for Claude, show the user a view, and ask the user."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal

from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.messages import Message
from reminderd.dialogue.reply import MOST_CHOICES
from reminderd.readers.claude import words
from reminderd.readers.claude.descriptions import stamp
from reminderd.readers.claude.scope import Asked, Scope, ToolError, tool, tool_without_final
from reminderd.readers.claude.times import read_days
from reminderd.readers.handlers.record import USUAL_DAYS, Excerpt
from reminderd.store import occurrences
from reminderd.store.tables import Reminder
from reminderd.views import history, lists, outlook, plan_changes
from reminderd.when.instants import SECOND

MOST_LISTED = 40
MOST_RECORDS_SHOWN = 8
LONGEST_OPTION = 60
PAST_WEEK = 8  # Days, with today.
EARLIEST = date(1970, 1, 1)


@tool_without_final
def list_reminders(
    scope: Scope, search: str = "", first_day: date | None = None, last_day: date | None = None
) -> str:
    """Finds reminders that the context leaves out, by part of their text or the days on which they ring.
    Only you see the result.
    """
    actor = scope.actor
    found = [row for row in lists.current(actor) if search.casefold() in row.text.casefold()]
    notes = dict.fromkeys(found, "")
    if first_day or last_day:
        start, end = read_days(actor, first_day or actor.today, last_day or date(actor.today.year + 50, 1, 1))
        firsts = {row: at for row in found if (at := _first_time_from(actor, row, start)) and at < end}
        found = sorted(firsts, key=lambda row: firsts[row])
        notes = {row: f"; first on those days {stamp(actor, at)}" for row, at in firsts.items()}
    if not found:
        return "None has those exact words. Try without search." if search else "None."
    lines = [scope.line(row) + notes[row] for row in found[:MOST_LISTED]]
    return "\n".join([*lines, _total(len(found), "soonest", "Narrow the search or the days.")])


@tool_without_final
def list_occurrences(
    scope: Scope, reminder_id: int = 0, first_day: date | None = None, last_day: date | None = None
) -> str:
    """Lists the times that came due and what became of each, with totals. By default the past week, or all
    of one reminder's. Only you see the result.
    """
    actor = scope.actor
    ids = [actor.reminder(reminder_id).id] if reminder_id else []
    start, end = read_days(actor, first_day or (EARLIEST if ids else None), last_day, PAST_WEEK)
    counts = occurrences.count_in_range(actor.session, actor.chat.id, ids, start, end)
    if not counts:
        return "None came due on those days."
    found = occurrences.in_range(actor.session, actor.chat.id, ids, start, end, MOST_LISTED)
    total, done, skipped = sum(counts.values()), counts.get("done", 0), counts.get("skipped", 0)
    states = f"Of all {total}: {done} done, {skipped} skipped, {total - done - skipped} not marked done."
    return "\n".join([*map(scope.line, found), states, _total(total, "newest", "Give fewer days.")])


@tool
def show(
    scope: Scope,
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
    actor = scope.actor
    for reminder_id in reminder_ids:
        scope.check_known(reminder_id)
    chosen = [actor.reminder(reminder_id) for reminder_id in dict.fromkeys(reminder_ids)]
    if view == "record":
        message = _record(scope, chosen, first_day, last_day)
    elif view == "changes":
        message = plan_changes.answer(
            actor.about(chosen[0]) if chosen else actor, chosen or lists.current(actor)
        )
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
            scope.note_shown(reminder)
    return scope.show(message)


@tool_without_final
def ask(scope: Scope, question: str, options: Sequence[str] = ()) -> str:
    """Puts one question to the user, and ends your turn.

    Args:
        options: Short, complete answers, which become buttons. The user can also type another.
    """
    labels = list(dict.fromkeys(" ".join(words.without_marks(option).split()) for option in options))
    if len(labels) > MOST_CHOICES or not all(0 < len(label) <= LONGEST_OPTION for label in labels):
        raise ToolError(f"Give up to {MOST_CHOICES} options of 1 to {LONGEST_OPTION} characters.")
    if any(label.startswith("/") for label in labels):
        raise ToolError("An option is an answer in words, not a command.")
    if scope.question:
        raise ToolError("Only the first question was put. Ask the other after its answer.")
    if not (text := words.without_receipts(question, scope.actor.translator)):
        raise ToolError("Write the question in plain words, with no emoji.")
    scope.question = Asked(text, labels)
    return "Asked."


def _record(scope: Scope, chosen: list[Reminder], first_day: date | None, last_day: date | None) -> Message:
    """Returns the page of /history. The latest of what is not on it follow."""
    actor = scope.actor.about(chosen[0]) if chosen else scope.actor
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
        scope.note_shown(reminder)
    page = history.page(actor, rows, start, end) if rows else Message("")
    text = "\n\n".join(filter(None, [page.text, lists.record(actor, others)]))
    return Message(
        text or actor.translator.say("Nothing came due then, so I have no record of it."), page.buttons
    )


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
