"""The tools that stop reminders, answer their times, change settings and edit notes."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal

from reminderd.actions import notes, occurrences, pauses, preferences, reminders, travel
from reminderd.actions.undo import Undo
from reminderd.core import record
from reminderd.core.intents import Intent, rehearsal
from reminderd.readers.claude.context import stamp
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.store.notes import in_chat
from reminderd.store.tables import Reminder
from reminderd.when.instants import SECOND
from reminderd.when.zones import find_zone

EDITOR = {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"}

if TYPE_CHECKING:
    Setting = str
else:
    Setting = Literal[tuple(preferences.PREFERENCES)]


def cancel_reminder(state: ToolState, reminder_id: int) -> str:
    """Cancels a reminder, with all its future times."""
    state.perform(reminders.Cancel(reminder_id))
    return state.line(state.actor.reminder(reminder_id))


def cancel_all_reminders(state: ToolState) -> str:
    """Cancels all of the user's reminders in this chat."""
    state.perform(reminders.CancelAll())
    return "All cancelled."


def pause_reminder(state: ToolState, reminder_id: int, paused: bool, until: str = "", start: str = "") -> str:
    """Pauses or resumes a reminder. Times during a pause are passed over.

    Args:
        until: When it resumes by itself.
        start: If the pause begins later.
    """
    end, beginning = (state.instant(edge) if edge else None for edge in (until, start))
    state.perform(pauses.Pause(reminder_id, end, beginning) if paused else pauses.Resume(reminder_id))
    return state.line(state.actor.reminder(reminder_id))


def answer_occurrence(
    state: ToolState,
    reminder_id: int,
    action: Literal["done", "skip", "move", "unskip", "make_up"],
    which: str = "open",
    to: str = "",
) -> str:
    """Marks one time of a reminder done, skips it, or moves (snoozes) it. The rest of a series stays.
    If the user says when it was done, use medicine with at.

    Args:
        action: unskip takes a skip back; make_up adds a course's skipped doses at its end.
        which: "open" for the one that rang unanswered, "next" for the coming one, or its time.
        to: For move, the new time. To skip or unskip a stretch from which on, the time before which it ends.
    """
    actor, reminder = state.actor, state.actor.reminder(reminder_id)
    if action in ("make_up", "unskip") or (action == "skip" and to):
        state.perform(_for_a_stretch(state, reminder, action, which, to))
        return state.line(reminder)
    if which == "next":
        due = occurrences.coming(actor, reminder)
    elif which != "open":
        due = occurrences.DueTime(state.instant(which))
    elif waiting := record.unanswered(actor.session, reminder):
        due = occurrences.DueTime.of(waiting)
    else:
        raise ToolError('None has rung and is unanswered. Give "next" or its time as which.')
    if action == "move":
        if not to:
            raise ToolError("move needs the new time in to.")
        state.perform(occurrences.Snooze(reminder_id, due, state.instant(to)))
    elif action == "skip":
        state.perform(occurrences.Skip(reminder_id, due))
    else:
        state.perform(occurrences.Complete(reminder_id, due, "early"))
    answered = occurrences.row_of(actor, reminder, due)
    return state.line(answered or reminder)


def _for_a_stretch(state: ToolState, reminder: Reminder, action: str, which: str, to: str) -> Intent:
    if action == "make_up":
        return pauses.MakeUp(reminder.id)
    is_dated = which not in ("open", "next")
    start = state.instant(which) if is_dated else state.actor.now
    end = state.instant(to) if to else start + SECOND
    if action == "skip":
        return pauses.SkipRange(reminder.id, start, end)
    return pauses.Unskip(reminder.id, start, end) if is_dated or to else pauses.Unskip(reminder.id)


def hold_reminders(state: ToolState, until: str) -> str:
    """Holds back the user's reminders, which arrive afterwards. Use it for "not before 3".

    Args:
        until: Empty ends a hold.
    """
    state.perform(preferences.HoldReminders(state.instant(until) if until else None))
    return f"Held until {stamp(state.actor, state.instant(until))}." if until else "No longer held."


def change_setting(state: ToolState, name: Setting, value: str) -> str:
    """Changes a setting. A new timezone takes daily routines along.

    Args:
        name: day is the time for a day with no time; quiet holds nags; nag is "always nag me"; agenda is a
            daily overview.
        value: Such as Asia/Tokyo, ja, 12, US, 07:30, 22:00-07:00, on or off.
    """
    state.perform(preferences.SetPreference(name, value))
    return f"Changed. It is now {stamp(state.actor, state.actor.now)}."


def plan_trip(
    state: ToolState, timezone: str, first_day: date | None = None, last_day: date | None = None
) -> str:
    """Changes the user's IANA zone for the days of a trip, and back after it. It needs both days: ask
    for a missing one. Neither calls it off.
    """
    zone = find_zone(timezone)
    if bool(first_day) != bool(last_day):
        raise ToolError("Give both first_day and last_day. If the user named only one, ask for the other.")
    state.perform(
        travel.PlanTrip(zone, first_day, last_day) if first_day and last_day else travel.CancelTrips(zone)
    )
    return "Planned." if first_day else "Called off."


def undo_last_change(state: ToolState) -> str:
    """Takes back all that the user's previous message changed."""
    return " ".join(state.perform(Undo()))


def edit_note(
    state: ToolState,
    command: Literal["view", "create", "str_replace", "insert"],
    path: str,
    view_range: tuple[int, int] | None = None,
    file_text: str | None = None,
    old_str: str = "",
    new_str: str = "",
    insert_line: int | None = None,
    insert_text: str | None = None,
) -> str:
    """Serves Anthropic's text editor tool over a chat's notes. No path reaches the host's files."""
    actor, path = state.actor, path.casefold()  # "The Shopping list" must find it too.
    if command == "view" and path.rstrip("/") in (notes.DIRECTORY, ""):
        return "\n".join(note.path for note in in_chat(actor.session, actor.chat.id)) or "There are no notes."
    if command == "view":
        return _numbered(notes.find(actor, path).text.splitlines(), *view_range or (1, -1))
    if command == "create":
        if file_text is None:
            raise ToolError("create needs file_text.")
        state.perform(notes.WriteNote(path, file_text))
        return f"Saved {path}."
    with rehearsal(actor, state.held):  # Or two edits that wait for Confirm would each undo the other.
        old = notes.find(actor, path).text
    if command == "str_replace":
        text = _replaced(old, old_str, new_str)
    else:
        text = _inserted(old.splitlines(), insert_line, insert_text or new_str)
    state.perform(notes.WriteNote(path, text, replaces=old))
    return f"Saved {path}."


def delete_note(state: ToolState, path: str) -> str:
    """Deletes a whole note or list."""
    state.perform(notes.DeleteNote(path.casefold()))
    return "Deleted."


def _numbered(lines: Sequence[str], first: int, last: int) -> str:
    if not lines:
        return "(empty)"
    if not 1 <= first <= len(lines) or (last != -1 and last < first):
        raise ToolError(f"view_range must be within lines 1 to {len(lines)}.")
    shown = lines[first - 1 : None if last == -1 else last]
    return "\n".join(f"{number}: {line}" for number, line in enumerate(shown, start=first))


def _replaced(text: str, old: str, new: str) -> str:
    if (matches := text.count(old) if old else 0) != 1:
        advice = "Include more of the text around it." if matches else "View the note and copy it exactly."
        raise ToolError(f"old_str must match exactly once, but it has {matches} matches. {advice}")
    return text.replace(old, new)


def _inserted(lines: list[str], after: int | None, text: str) -> str:
    if after is None or not 0 <= after <= len(lines) or not text:
        raise ToolError(f"insert needs insert_text, and an insert_line from 0 to {len(lines)}.")
    return "".join(f"{line}\n" for line in (*lines[:after], *text.splitlines(), *lines[after:]))
