"""The tools that stop reminders, answer their times, share them, change settings and edit notes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time, timedelta
from typing import TYPE_CHECKING, Literal

from reminderd.actions import notes, occurrences, pauses, preferences, reminders, travel
from reminderd.actions.doses import LogDose, MarkDose
from reminderd.actions.undo import Undo
from reminderd.care import linking, terms
from reminderd.core import doses, record
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent, rehearsal
from reminderd.readers import which_dose
from reminderd.readers.claude import slips
from reminderd.readers.claude.context import medicine_lines, stamp
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.readers.handlers import stays
from reminderd.store.notes import find as find_note
from reminderd.store.notes import in_chat
from reminderd.store.tables import Reminder
from reminderd.views import care
from reminderd.when.grammar.past import Past
from reminderd.when.instants import SECOND
from reminderd.when.zones import find_zone

EDITOR = {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"}

if TYPE_CHECKING:
    Setting = str
else:
    Setting = Literal[tuple(preferences.PREFERENCES)]


def cancel_reminder(state: ToolState, reminder_id: int) -> str:
    """Cancels a reminder, with all its future times. Use it when something is stopped for good. Returns the
    reminder.
    """
    state.perform(reminders.Cancel(reminder_id))
    return state.line(state.actor.reminder(reminder_id))


def cancel_all_reminders(state: ToolState) -> str:
    """Cancels all the user's reminders here, medicines too. Use it only if they say all. Returns nothing."""
    state.perform(reminders.CancelAll())
    return "All cancelled."


def pause_reminder(state: ToolState, reminder_id: int, paused: bool, until: str = "", start: str = "") -> str:
    """Pauses or resumes a reminder. Use it when something stops for a while: its times are passed over.
    Returns the reminder.

    Args:
        paused: False resumes it.
        until: When it resumes by itself.
        start: If the pause begins later.
    """
    end, beginning = (state.instant(edge) if edge else None for edge in (until, start))
    state.perform(pauses.Pause(reminder_id, end, beginning) if paused else pauses.Resume(reminder_id))
    return state.line(state.actor.reminder(reminder_id))


def pause_medicines(state: ToolState, paused: bool, until: str = "", person: str = "") -> str:
    """Pauses all medicines and no chores, as for a stay in hospital. Use it only once they ask. Returns any
    list.

    Args:
        paused: False lists them, with buttons to resume.
        until: If an end is known.
    """
    actor = state.act_for(person)
    if paused:
        state.perform(stays.pausing(actor, state.instant(until) if until else None))
        return "Paused."
    return state.show(stays.listing(actor), stays.timed_medicines(actor))


def mark_occurrence(
    state: ToolState,
    reminder_id: int,
    mark: Mark,
    which: str = "",
    at: str = "",
    amount: str = "",
    comment: str = "",
    reading: Sequence[float] = (),
    extra: bool = False,
) -> str:
    """Records or corrects what became of one time of a reminder. Use it when a dose, also one as needed,
    was taken or is skipped, or a task is done. Returns the record.

    Args:
        mark: unmarked takes a mark back.
        at: When it was taken, if the user says.
        amount: What was taken, in digits, if not the usual: "2 tablets".
        comment: The user's note on it.
        reading: Measured numbers: [138, 86].
        extra: One more dose or reading than planned.
    """

    def perform(*intents: Intent) -> None:
        said = [
            replace(one, comment=comment, reading=tuple(reading))
            if isinstance(one, occurrences.Answer)
            else one
            for one in intents
        ]
        if any(isinstance(one, MarkDose) and one.as_extra(actor) for one in said):
            state.send_back_once(
                ("extra", reminder_id), "it was taken earlier. If this may be an extra dose, ask."
            )
        state.perform(*said)

    actor, reminder = state.actor, state.actor.reminder(reminder_id)
    slips.check_amounts([amount])
    taken_at, taken = state.instant(at) if at else None, amount or None
    if doses.is_as_needed(reminder) and mark is Mark.DONE and which == "next":
        which = ""
    if extra and mark is Mark.DONE:
        perform(LogDose(reminder_id, taken_at, taken, is_extra=True))
        return "\n".join([state.line(reminder), *medicine_lines(actor, [reminder])])
    last = (
        which_dose.just_ticked(actor, reminder)
        if (comment or reading) and not (which or at or amount)
        else None
    )
    if last and doses.mark_of(last) is mark and not which_dose.waiting(actor, reminder):
        perform(MarkDose(reminder_id, occurrences.DueTime.of(last), mark))
        return state.line(last)
    if not which and (at or mark is Mark.UNMARKED or not record.unanswered(actor.session, reminder)):
        told = which_dose.ToldDose(mark, Past(taken_at, taken_at, (taken_at,)) if taken_at else None, taken)
        perform(_only(actor, which_dose.markings(actor, reminder, told)))
        return "\n".join([state.line(reminder), *medicine_lines(actor, [reminder])])
    due = _due(state, reminder, which)
    row, is_past = occurrences.row_of(actor, reminder, due), due.at <= actor.now
    due = occurrences.DueTime.of(row) if row else due  # Once it is done, a moved dose loses its new time.
    is_done = row is not None and doses.mark_of(row) is Mark.DONE
    marking = MarkDose(reminder_id, due, mark, taken_at, taken, catches_up=bool(which) and is_past)
    if is_past or is_done or mark is Mark.SKIPPED:
        perform(marking)
    elif mark is Mark.DONE:  # It has not rung, so the verb may ask whether it is meant.
        perform(occurrences.Complete(reminder_id, due, "early", taken_at), *[marking] * bool(amount))
    else:
        state.perform(pauses.Unskip(reminder_id, due.at, due.at + SECOND))
    return state.line(occurrences.row_of(actor, reminder, due) or reminder)


def move_occurrence(state: ToolState, reminder_id: int, to: str, which: str = "") -> str:
    """Snoozes or moves one time of a reminder. Use it when the rest of a series is to stay. Returns that
    time.

    Args:
        to: The new time.
    """
    reminder = state.actor.reminder(reminder_id)
    due = _due(state, reminder, which)
    state.perform(occurrences.Snooze(reminder_id, due, state.instant(to)))
    return state.line(occurrences.row_of(state.actor, reminder, due) or reminder)


def skip_days(state: ToolState, reminder_id: int, skipped: bool, start: str = "", until: str = "") -> str:
    """Skips all of a series' times in a stretch, or takes skips back. Use it for "none for two days".
    Returns the reminder.

    Args:
        skipped: False takes them back: with no stretch, all.
        start: If not now.
        until: The time before which it ends.
    """
    begins = state.instant(start) if start else state.actor.now
    end = state.instant(until) if until else begins + SECOND
    if skipped and not until:
        raise ToolError("Give until. To skip one time, use mark_occurrence.")
    unskip = pauses.Unskip(reminder_id, begins, end) if start or until else pauses.Unskip(reminder_id)
    state.perform(pauses.SkipRange(reminder_id, begins, end) if skipped else unskip)
    return state.line(state.actor.reminder(reminder_id))


def share_reminder(
    state: ToolState, reminder_id: int, shared: bool, carer: str = "", alert_minutes: int = 60
) -> str:
    """Sets whether a carer sees a reminder and is told of a missed one. Use it for either of two linked
    people. Returns nothing.

    Args:
        shared: False ends the sharing.
        carer: Their name, unless it is the user.
        alert_minutes: Tell them after this long with no answer. Default 60; 0 is never.
    """
    own = state.actor.share_of(state.actor.reminder(reminder_id))
    link = own.link if own else state.link(carer, as_carer=False)
    delay = timedelta(minutes=alert_minutes) or None
    state.perform(
        linking.ShareReminder(reminder_id, link.id, delay)
        if shared
        else linking.Unshare(reminder_id, link.id)
    )
    return "Done."


def change_care(
    state: ToolState,
    change: Literal["share", "unshare", "manage", "unmanage", "glance"],
    name: str,
    alert_minutes: int | None = None,
    at: time | None = None,
) -> str:
    """Shares all medicines, later ones too, lets the carer manage them, or ends that. Use it for either
    person. Returns the terms.

    Args:
        change: glance is a daily summary.
        name: The other person.
        alert_minutes: With share, usually 60.
        at: Of the glance; none stops it.
    """
    is_person = change != "glance" and bool(linking.named(state.actor, name, carer=False))
    link = state.link(name, as_carer=not is_person)
    delay = None if alert_minutes is None else timedelta(minutes=alert_minutes)
    state.is_beyond_grammar = True
    if change == "glance":
        state.perform(terms.SetGlance(link.id, at))
    elif change in ("share", "manage"):
        state.perform(terms.ShareMedicines(link.id, delay, manage=change == "manage"))
    else:
        state.perform(terms.EndTerms(link.id, only_managing=change == "unmanage"))
    return " ".join([*care.rights(state.actor, link), *care.daily(state.actor, link)])


def hold_reminders(state: ToolState, until: str) -> str:
    """Holds back all the user's reminders, which arrive afterwards. Use it for "not before 3". Returns the
    hold's end.

    Args:
        until: Empty ends a hold.
    """
    state.perform(preferences.HoldReminders(state.instant(until) if until else None))
    return f"Held until {stamp(state.actor, state.instant(until))}." if until else "No longer held."


def change_setting(state: ToolState, name: Setting, value: str) -> str:
    """Changes one of the user's settings. A new timezone takes daily routines along. Returns the time now.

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
    """Changes the user's zone for the days of a trip, and back after it. It needs both days, and with
    neither calls the trip off. Returns nothing.

    Args:
        timezone: An IANA zone.
    """
    zone = find_zone(timezone)
    if bool(first_day) != bool(last_day):
        raise ToolError("Give both first_day and last_day. If the user named only one, ask for the other.")
    state.perform(
        travel.PlanTrip(zone, first_day, last_day) if first_day and last_day else travel.CancelTrips(zone)
    )
    return "Planned." if first_day else "Called off."


def undo_last_change(state: ToolState) -> str:
    """Takes back all that the user's previous message changed. Use it if they ask. Returns any remark."""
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
        if (old_note := find_note(actor.session, actor.chat.id, path)) and old_note.text.strip():
            state.send_back_once(
                path,
                f"{path} exists, and create would erase it. To add to it, use insert. It holds:\n"
                + _numbered(old_note.text.splitlines(), 1, -1),
            )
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
    """Deletes a whole note or list. For one line, use the editor. Returns nothing.

    Args:
        path: Such as /notes/shopping.md.
    """
    state.perform(notes.DeleteNote(path.casefold()))
    return "Deleted."


def _due(state: ToolState, reminder: Reminder, which: str) -> occurrences.DueTime:
    if which == "next":
        return occurrences.coming(state.actor, reminder)
    if which:
        return occurrences.DueTime(state.instant(which))
    if waiting := record.unanswered(state.actor.session, reminder):
        return occurrences.DueTime.of(waiting)
    raise ToolError('None has rung and is unanswered. Give "next" or its time as which.')


def _only(actor: Actor, markings: Sequence[Intent]) -> Intent:
    if len(markings) == 1:
        return markings[0]
    dues = ", ".join(stamp(actor, one.due.at) for one in markings if isinstance(one, MarkDose))
    raise ToolError(f"Give which, or ask. It could be: {dues or 'next, as none has come due'}.")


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
