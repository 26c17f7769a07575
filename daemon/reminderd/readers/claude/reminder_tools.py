"""Tools that stop reminders, answer their times and change settings. Each is a thin layer over a verb."""

from datetime import date
from typing import TYPE_CHECKING, Literal

from reminderd.actions import occurrences, pauses, preferences, reminders, travel
from reminderd.actions.undo import Undo
from reminderd.core import record
from reminderd.core.intents import Intent
from reminderd.readers.claude.descriptions import stamp
from reminderd.readers.claude.scope import Scope, ToolError, tool
from reminderd.store.tables import Reminder
from reminderd.when.instants import SECOND
from reminderd.when.zones import find_zone

if TYPE_CHECKING:
    Setting = str
else:
    Setting = Literal[tuple(preferences.PREFERENCES)]


@tool
def cancel_reminder(scope: Scope, reminder_id: int) -> str:
    """Cancels a reminder, with all its future times."""
    scope.perform(reminders.Cancel(reminder_id))
    return scope.line(scope.actor.reminder(reminder_id))


@tool
def cancel_all_reminders(scope: Scope) -> str:
    """Cancels all of the user's reminders in this chat."""
    scope.perform(reminders.CancelAll())
    return "All cancelled."


@tool
def pause_reminder(scope: Scope, reminder_id: int, paused: bool, until: str = "", start: str = "") -> str:
    """Pauses or resumes a reminder. Times during a pause are passed over.

    Args:
        until: When it resumes by itself.
        start: If the pause begins later.
    """
    end, beginning = (scope.instant(edge) if edge else None for edge in (until, start))
    scope.perform(pauses.Pause(reminder_id, end, beginning) if paused else pauses.Resume(reminder_id))
    return scope.line(scope.actor.reminder(reminder_id))


@tool
def answer_occurrence(
    scope: Scope,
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
    actor, reminder = scope.actor, scope.actor.reminder(reminder_id)
    if action in ("make_up", "unskip") or (action == "skip" and to):
        scope.perform(_for_a_stretch(scope, reminder, action, which, to))
        return scope.line(reminder)
    if which == "next":
        due = occurrences.coming(actor, reminder)
    elif which != "open":
        due = occurrences.DueTime(scope.instant(which))
    elif waiting := record.unanswered(actor.session, reminder):
        due = occurrences.DueTime.of(waiting)
    else:
        raise ToolError('None has rung and is unanswered. Give "next" or its time as which.')
    if action == "move":
        if not to:
            raise ToolError("move needs the new time in to.")
        scope.perform(occurrences.Snooze(reminder_id, due, scope.instant(to)))
    elif action == "skip":
        scope.perform(occurrences.Skip(reminder_id, due))
    else:
        scope.perform(occurrences.Complete(reminder_id, due, "early"))
    answered = occurrences.row_of(actor, reminder, due)
    return scope.line(answered or reminder)


def _for_a_stretch(scope: Scope, reminder: Reminder, action: str, which: str, to: str) -> Intent:
    if action == "make_up":
        return pauses.MakeUp(reminder.id)
    is_dated = which not in ("open", "next")
    start = scope.instant(which) if is_dated else scope.actor.now
    end = scope.instant(to) if to else start + SECOND
    if action == "skip":
        return pauses.SkipRange(reminder.id, start, end)
    return pauses.Unskip(reminder.id, start, end) if is_dated or to else pauses.Unskip(reminder.id)


@tool
def hold_reminders(scope: Scope, until: str) -> str:
    """Holds back the user's reminders, which arrive afterwards. Use it for "not before 3".

    Args:
        until: Empty ends a hold.
    """
    scope.perform(preferences.HoldReminders(scope.instant(until) if until else None))
    return f"Held until {stamp(scope.actor, scope.instant(until))}." if until else "No longer held."


@tool
def change_setting(scope: Scope, name: Setting, value: str) -> str:
    """Changes a setting. A new timezone takes daily routines along.

    Args:
        name: day is the time for a day with no time; quiet holds nags; nag is "always nag me"; agenda is a
            daily overview.
        value: Such as Asia/Tokyo, ja, 12, US, 07:30, 22:00-07:00, on or off.
    """
    scope.perform(preferences.SetPreference(name, value))
    return f"Changed. It is now {stamp(scope.actor, scope.actor.now)}."


@tool
def plan_trip(
    scope: Scope, timezone: str, first_day: date | None = None, last_day: date | None = None
) -> str:
    """Changes the user's IANA zone for the days of a trip, and back after it. It needs both days: ask
    for a missing one. Neither calls it off.
    """
    zone = find_zone(timezone)
    if bool(first_day) != bool(last_day):
        raise ToolError("Give both first_day and last_day. If the user named only one, ask for the other.")
    scope.perform(
        travel.PlanTrip(zone, first_day, last_day) if first_day and last_day else travel.CancelTrips(zone)
    )
    return "Planned." if first_day else "Called off."


@tool
def undo_last_change(scope: Scope) -> str:
    """Takes back all that the user's previous message changed."""
    return " ".join(scope.perform(Undo()))
