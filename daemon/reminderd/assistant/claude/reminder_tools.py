"""Tools that set, find and change reminders. Each is a thin layer over a verb of the core."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

from reminderd.actions import occurrences, preferences, reminders, undo
from reminderd.assistant.claude.context import is_quoted, occurrence_line, reminder_line, stamp
from reminderd.assistant.claude.scope import Scope, Weekday, tool
from reminderd.assistant.offline import preferences as settings
from reminderd.core import timing
from reminderd.store.occurrences import history, in_chat
from reminderd.store.reminders import UNFINISHED
from reminderd.store.reminders import in_chat as reminders_in_chat
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError

MOST_LISTED = 40
Setting = Literal[
    "timezone", "language", "clock", "country", "morning", "afternoon", "evening", "night", "day",
    "quiet", "nag", "agenda",
]  # fmt: skip


@tool
def set_reminder(
    scope: Scope,
    content: str,
    timestamp: str,
    repeat: str | None = None,
    weekday: Weekday | None = None,
    timezone: str | None = None,
    nag_minutes: int | None = None,
    warn_minutes: Sequence[int] = (),
    private: bool = False,
    mention: str = "",
    note: str = "",
    look_up: bool = False,
) -> str:
    """Stores a reminder that will be sent to this chat. Use it once you know what and when, once for each
    reminder. A past time is an error. Returns its first time and its id.

    Args:
        content: What to remind of, without the time.
        timestamp: ISO 8601 first occurrence; without an offset, local time.
        repeat: An RRULE, such as FREQ=WEEKLY;BYDAY=MO.
        weekday: The weekday that the user named, to be checked against timestamp.
        timezone: An IANA zone, only if the user named one.
        nag_minutes: Ask again at this interval until done; 15 for a plain "nag me".
        warn_minutes: Warn this many minutes ahead.
        private: In a group, send it to the user's private chat.
        mention: In a group, the @username that it is for.
        note: Path of a note to send with it, as that note then stands.
        look_up: Content is a question to answer by web search each time.
    """
    actor = scope.actor
    if look_up and not actor.settings.web_search:
        raise Refusal("Web search is switched off here, so only a plain reminder is possible.")
    schedule = scope.schedule(timestamp, repeat, weekday, timezone)
    reminder = reminders.set_reminder(
        actor,
        content,
        schedule,
        nag=None if nag_minutes is None else timedelta(minutes=nag_minutes),
        warnings=[timedelta(minutes=lead) for lead in warn_minutes],
        private=private,
        kind=ReminderKind.BRIEFING if look_up else ReminderKind.PLAIN,
        note=note.casefold() or None,
        origin=scope.origin | ({"mention": mention[:64]} if mention and actor.chat.is_group else {}),
    )
    return f"Stored for {stamp(actor, schedule.first)}. {reminder_line(actor, reminder)}"


@tool
def list_reminders(scope: Scope, search: str = "") -> str:
    """Lists this chat's reminders, soonest first. Use it to answer about them and to find an id. Returns
    a line for each, overdue ones too.

    Args:
        search: Only those whose text contains this.
    """
    actor = scope.actor
    current = reminders_in_chat(actor.session, actor.chat.id, UNFINISHED)
    overdue = [each.reminder for each in occurrences.overdue_one_offs(actor)]
    found = [
        each for each in dict.fromkeys([*overdue, *current]) if search.casefold() in each.text.casefold()
    ]
    lines = [
        _line(scope, each) + (" (overdue: rang, not marked done)" if each in overdue else "")
        for each in found[:MOST_LISTED]
    ]
    if len(found) > MOST_LISTED:
        lines.append(f"And {len(found) - MOST_LISTED} more: narrow the search.")
    return "\n".join(lines) or ("None has those exact words. Try without search." if search else "None.")


@tool
def list_occurrences(scope: Scope, reminder_id: int = 0) -> str:
    """Lists what has rung and whether it was marked done. Use it for "did I…?". Returns the newest first.

    Args:
        reminder_id: One reminder; leave out for the chat's past week.
    """
    actor = scope.actor
    if reminder_id:
        found = history(actor.session, actor.reminder(reminder_id).id, MOST_LISTED)
    else:
        found = in_chat(actor.session, actor.chat.id, actor.now - timedelta(days=7), limit=MOST_LISTED)
    scope.untrusted |= any(is_quoted(each.reminder) for each in found)
    return "\n".join(occurrence_line(actor, each) for each in found) or "None."


@tool
def change_reminder(
    scope: Scope,
    reminder_id: int,
    content: str = "",
    timestamp: str = "",
    repeat: str | None = None,
    weekday: Weekday | None = None,
    nag_minutes: int | None = None,
    warn_minutes: Sequence[int] | None = None,
) -> str:
    """Moves, rewords or otherwise changes a whole reminder or series. Use answer_occurrence for one time of
    a series. What you leave out stays. Returns the reminder as it now is.

    Args:
        reminder_id: Its id.
        content: New text.
        timestamp: New next time, ISO 8601.
        repeat: New RRULE, with timestamp; empty to stop repeating.
        weekday: The weekday that the user named.
        nag_minutes: New interval; 0 for no nags.
        warn_minutes: New warnings; empty for none.
    """
    actor, reminder = scope.actor, scope.actor.reminder(reminder_id)
    if content:
        reminders.reword(actor, reminder, content)
    if repeat is not None or (timestamp and not reminder.rule):
        slot = timing.next_slot(reminder)
        if not (start := timestamp or (slot and slot.astimezone(actor.zone).isoformat())):
            raise TimeError("That reminder has no time to come. Give timestamp too.")
        old, new = timing.schedule_of(reminder), scope.schedule(start, repeat, weekday)
        if repeat and old.rule and not old.is_elapsed and old.zone != actor.zone:  # It stays on that clock.
            new = scope.schedule(new.first.astimezone(old.zone).isoformat(), repeat, timezone=old.zone.key)
        reminders.reschedule(actor, reminder, new)
    elif timestamp:
        reminders.move(actor, reminder, scope.start(timestamp, weekday, actor.zone, must_agree=False))
    if nag_minutes is not None:
        reminders.set_nag(actor, reminder, timedelta(minutes=nag_minutes))
    if warn_minutes is not None:
        reminders.set_warnings(actor, reminder, [timedelta(minutes=lead) for lead in warn_minutes])
    return _line(scope, reminder)


@tool
def cancel_reminder(scope: Scope, reminder_id: int) -> str:
    """Cancels a reminder, with all its future times. Use it when the user no longer wants it. Returns the
    reminder as it now is.

    Args:
        reminder_id: Its id.
    """
    reminders.cancel(scope.actor, reminder := scope.actor.reminder(reminder_id))
    return _line(scope, reminder)


@tool
def cancel_all_reminders(scope: Scope) -> str:
    """Cancels all of the user's reminders in this chat. Use it only when they ask for all. Returns a
    confirmation.
    """
    reminders.cancel_all(scope.actor)
    return "All cancelled."


@tool
def pause_reminder(scope: Scope, reminder_id: int, paused: bool, until: str = "") -> str:
    """Pauses or resumes a reminder. Use it for a break: times during a pause are passed over. Returns the
    reminder as it now is.

    Args:
        reminder_id: Its id.
        paused: False resumes it.
        until: ISO 8601 time to resume by itself; 00:00 for "until" a day.
    """
    actor, reminder = scope.actor, scope.actor.reminder(reminder_id)
    if paused:
        reminders.pause(actor, reminder, scope.instant(until) if until else None)
    else:
        reminders.resume(actor, reminder)
    return _line(scope, reminder)


@tool
def answer_occurrence(
    scope: Scope, reminder_id: int, action: Literal["done", "skip", "move"], which: str, to: str = ""
) -> str:
    """Marks one time of a reminder done, skips it, or moves (snoozes) it. Use it for one dose or one day:
    the rest of a series stays. Returns that occurrence as it now is.

    Args:
        reminder_id: The reminder's id.
        action: What to do.
        which: "open" for the one that rang unanswered, "next" for the coming one, or its ISO 8601 time.
        to: For move, the new ISO 8601 time.
    """
    actor, reminder = scope.actor, scope.actor.reminder(reminder_id)
    if which == "next":
        occurrence = occurrences.coming(actor, reminder)
    elif which != "open":
        occurrence = occurrences.due_at(actor, reminder, scope.instant(which))
    elif waiting := occurrences.unanswered(actor, reminder):
        occurrence = waiting
    else:
        raise Refusal("No reminder is waiting for an answer.")
    if action == "move":
        occurrences.snooze(actor, occurrence, scope.instant(to))
    else:
        (occurrences.complete if action == "done" else occurrences.skip)(actor, occurrence)
    scope.untrusted |= is_quoted(reminder)
    return occurrence_line(actor, occurrence)


@tool
def hold_reminders(scope: Scope, until: str) -> str:
    """Holds back all of this chat's reminders, which then arrive afterwards. Use it for "not before 3".
    Returns a confirmation.

    Args:
        until: ISO 8601 end of the hold; empty to end it now.
    """
    preferences.hold(scope.actor, scope.instant(until) if until else None)
    return f"Held until {stamp(scope.actor, scope.instant(until))}." if until else "No longer held."


@tool
def change_setting(scope: Scope, name: Setting, value: str) -> str:
    """Changes one of the user's settings. Use it for their zone, language, default times and habits. A new
    zone takes their daily routines along. Returns a confirmation.

    Args:
        name: day is the time for a day with no time, quiet holds nags, nag is "always nag me", and agenda
            is a daily overview.
        value: Such as Asia/Tokyo, ja, 12, US, 07:30, 22:00-07:00, on or off.
    """
    settings.change(scope.actor, name, value)
    return f"Changed. It is now {stamp(scope.actor, scope.actor.now)}."


@tool
def undo_last_change(scope: Scope) -> str:
    """Takes back all that the user's previous message changed. Use it for "undo" or "I didn't mean that".
    Returns whether all of it was taken back.
    """
    return "Undone." if undo.undo(scope.actor) else "Undone, except what has been changed again since."


def _line(scope: Scope, reminder: Reminder) -> str:
    scope.untrusted |= is_quoted(reminder)
    return reminder_line(scope.actor, reminder)
