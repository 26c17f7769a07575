"""Tools that set, find and change reminders. Each is a thin layer over a verb of the core."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal

from reminderd.actions import occurrences, pauses, preferences, reminders, travel
from reminderd.actions.creating import SetReminder
from reminderd.actions.intents import Intent
from reminderd.actions.undo import Undo
from reminderd.assistant.claude.context import is_quoted, occurrence_line, reminder_line, stamp
from reminderd.assistant.claude.scope import Scope, Weekday, tool
from reminderd.core import record, timing
from reminderd.store.occurrences import history, in_chat
from reminderd.store.reminders import UNFINISHED
from reminderd.store.reminders import in_chat as reminders_in_chat
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError
from reminderd.when.instants import localize
from reminderd.when.plan import Plan, Step
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

MOST_LISTED = 40

if TYPE_CHECKING:
    Setting = str
else:
    Setting = Literal[tuple(preferences.PREFERENCES)]


@dataclass(frozen=True)
class Stage:
    """days: leave out for an open last stage. repeat: only if its times differ. off: a break."""

    days: int | None = None
    amount: str | None = None
    repeat: str | None = None
    off: bool = False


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
    stages: Sequence[Stage] = (),
    cycle: bool = False,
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
        stages: For a taper or days on and off, with repeat. Then content has no amount.
        cycle: The stages come round again. A past timestamp is day 1 of a cycle under way.
    """
    actor = scope.actor
    if look_up and not actor.settings.web_search:
        raise Refusal("Web search is switched off here, so only a plain reminder is possible.")
    plan = _plan(scope.schedule(timestamp, repeat, weekday, timezone), stages, cycle)
    intent = SetReminder(
        content,
        plan,
        nag=None if nag_minutes is None else timedelta(minutes=nag_minutes),
        warnings=tuple(timedelta(minutes=lead) for lead in warn_minutes),
        private=private,
        kind=ReminderKind.BRIEFING if look_up else ReminderKind.PLAIN,
        note=note.casefold() or None,
        origin=scope.origin | {"mention": mention[:64]} if mention and actor.chat.is_group else scope.origin,
    )
    reminder = intent.store(actor)  # A new reminder needs nobody's confirmation.
    return f"Stored for {stamp(actor, timing.plan_of(reminder).first)}. {reminder_line(actor, reminder)}"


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
    stages: Sequence[Stage] = (),
    cycle: bool = False,
    amount: str = "",
    amount_from: str = "",
) -> str:
    """Moves, rewords or otherwise changes a whole reminder or series. Use answer_occurrence for one time of
    a series. What you leave out stays, a course's doses left too. Returns the reminder as it now is.

    Args:
        reminder_id: Its id.
        content: New text.
        timestamp: New next time, ISO 8601.
        repeat: New RRULE, with timestamp; empty to stop repeating.
        weekday: The weekday that the user named.
        nag_minutes: New interval; 0 for no nags.
        warn_minutes: New warnings; empty for none.
        stages: New stages, from the next time on.
        cycle: They come round again.
        amount: New amount of each dose, such as 10 mg.
        amount_from: ISO 8601 time from which amount applies; default now.
    """
    actor, reminder = scope.actor, scope.actor.reminder(reminder_id)
    intents: list[Intent] = [reminders.Reword(reminder_id, content)] if content else []
    if repeat is not None or stages or (timestamp and not reminder.rule):
        slot = timing.next_slot(reminder)
        if not (start := timestamp or (slot and slot.astimezone(actor.zone).isoformat())):
            raise TimeError("That reminder has no time to come. Give timestamp too.")
        old = timing.plan_of(reminder)
        repeat = old.endless.rule if repeat is None else repeat
        new = scope.schedule(start, repeat, weekday)
        if repeat and old.rule and not old.is_elapsed and old.zone != actor.zone:  # It stays on that clock.
            new = scope.schedule(new.first.astimezone(old.zone).isoformat(), repeat, timezone=old.zone.key)
        intents.append(reminders.Reschedule(reminder_id, _plan(new, stages, cycle)))
    elif timestamp:
        moment = scope.start(timestamp, weekday, actor.zone, must_agree=False)
        intents.append(reminders.Move(reminder_id, localize(moment, actor.zone)))
    if amount:
        intents.append(
            reminders.SetAmount(reminder_id, amount, scope.instant(amount_from) if amount_from else actor.now)
        )
    if nag_minutes is not None:
        intents.append(reminders.SetNag(reminder_id, timedelta(minutes=nag_minutes)))
    if warn_minutes is not None:
        intents.append(
            reminders.SetWarnings(reminder_id, tuple(timedelta(minutes=lead) for lead in warn_minutes))
        )
    scope.perform(*intents)
    return _line(scope, reminder)


@tool
def cancel_reminder(scope: Scope, reminder_id: int) -> str:
    """Cancels a reminder, with all its future times. Use it when the user no longer wants it. Returns the
    reminder as it now is.

    Args:
        reminder_id: Its id.
    """
    scope.perform(reminders.Cancel(reminder_id))
    return _line(scope, scope.actor.reminder(reminder_id))


@tool
def cancel_all_reminders(scope: Scope) -> str:
    """Cancels all of the user's reminders in this chat. Use it only when they ask for all. Returns a
    confirmation.
    """
    scope.perform(reminders.CancelAll())
    return "All cancelled."


@tool
def pause_reminder(scope: Scope, reminder_id: int, paused: bool, until: str = "", start: str = "") -> str:
    """Pauses or resumes a reminder. Use it for a break: times during a pause are passed over. Returns the
    reminder as it now is.

    Args:
        reminder_id: Its id.
        paused: False resumes it.
        until: ISO 8601 time to resume by itself; 00:00 for "until" a day.
        start: ISO 8601 start of a pause that begins later.
    """
    end, beginning = (scope.instant(edge) if edge else None for edge in (until, start))
    scope.perform(pauses.Pause(reminder_id, end, beginning) if paused else pauses.Resume(reminder_id))
    return _line(scope, scope.actor.reminder(reminder_id))


@tool
def answer_occurrence(
    scope: Scope,
    reminder_id: int,
    action: Literal["done", "skip", "move", "unskip", "make_up"],
    which: str,
    to: str = "",
) -> str:
    """Marks one time of a reminder done, skips it, or moves (snoozes) it. Use it for one dose or one day:
    the rest of a series stays. Returns that occurrence as it now is.

    Args:
        reminder_id: The reminder's id.
        action: unskip takes a skip back; make_up adds a course's skipped doses at its end.
        which: "open" for the one that rang unanswered, "next" for the coming one, or its ISO 8601 time.
        to: For move, the new ISO 8601 time. For skip or unskip, the end of a stretch that starts at which.
    """
    actor, reminder = scope.actor, scope.actor.reminder(reminder_id)
    if action in ("make_up", "unskip") or (action == "skip" and to):
        scope.perform(_for_a_stretch(scope, reminder, action, which, to))
        return _line(scope, reminder)
    if which == "next":
        due = occurrences.coming(actor, reminder)
    elif which != "open":
        due = occurrences.DueTime(scope.instant(which))
    elif waiting := record.unanswered(actor.session, reminder):
        due = occurrences.DueTime.of(waiting)
    else:
        raise Refusal("No reminder is waiting for an answer.")
    if action == "move":
        scope.perform(occurrences.Snooze(reminder_id, due, scope.instant(to)))
    else:
        scope.perform(
            occurrences.Skip(reminder_id, due)
            if action == "skip"
            else occurrences.Complete(reminder_id, due, "early")
        )
    scope.untrusted |= is_quoted(reminder)
    answered = occurrences.row_of(actor, reminder, due)
    return occurrence_line(actor, answered) if answered else _line(scope, reminder)


def _for_a_stretch(scope: Scope, reminder: Reminder, action: str, which: str, to: str) -> Intent:
    if action == "make_up":
        return pauses.MakeUp(reminder.id)
    is_dated = which not in ("open", "next")
    start = scope.instant(which) if is_dated else scope.actor.now
    end = scope.instant(to) if to else start + timing.SECOND
    if action == "skip":
        return pauses.SkipRange(reminder.id, start, end)
    return pauses.Unskip(reminder.id, start, end) if is_dated or to else pauses.Unskip(reminder.id)


@tool
def hold_reminders(scope: Scope, until: str) -> str:
    """Holds back the user's reminders in this chat, which then arrive afterwards. Use it for "not before 3".
    Returns a confirmation.

    Args:
        until: ISO 8601 end of the hold; empty to end it now.
    """
    scope.perform(preferences.HoldReminders(scope.instant(until) if until else None))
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
    scope.perform(preferences.SetPreference(name, value))
    return f"Changed. It is now {stamp(scope.actor, scope.actor.now)}."


@tool
def plan_trip(
    scope: Scope, timezone: str, first_day: date | None = None, last_day: date | None = None
) -> str:
    """Changes the user's zone for the days of a trip, and back after it. Use it when they give dates.
    Returns a confirmation.

    Args:
        timezone: IANA zone of the place.
        first_day: Leave out both days to call the trip off.
        last_day: The last day there.
    """
    zone = find_zone(timezone)
    if bool(first_day) != bool(last_day):
        raise TimeError("Give both first_day and last_day.")
    scope.perform(
        travel.PlanTrip(zone, first_day, last_day) if first_day and last_day else travel.CancelTrips(zone)
    )
    return "Planned." if first_day else "Called off."


@tool
def undo_last_change(scope: Scope) -> str:
    """Takes back all that the user's previous message changed. Use it for "undo" or "I didn't mean that".
    Returns whether all of it was taken back.
    """
    return " ".join(scope.perform(Undo()))


def _plan(schedule: Schedule, stages: Sequence[Stage], cycle: bool) -> Plan:
    if not stages:
        return Plan.of(schedule)
    steps = [Step(stage.days, amount=stage.amount, rule=stage.repeat, is_break=stage.off) for stage in stages]
    return Plan.in_steps(schedule, steps, cycles=cycle)


def _line(scope: Scope, reminder: Reminder) -> str:
    scope.untrusted |= is_quoted(reminder)
    return reminder_line(scope.actor, reminder)
