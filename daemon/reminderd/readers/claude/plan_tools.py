"""The tools that set a reminder and change its plan."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time, timedelta
from typing import Any

from reminderd.actions import reminders
from reminderd.actions.creating import SetReminder
from reminderd.core import timing
from reminderd.core.intents import Intent
from reminderd.medicines.given import GivenMedicine
from reminderd.plans.retiming import gives_no_new_end
from reminderd.readers.claude.context import reminder_line, stamp
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.readers.claude.times import (
    StageArgument,
    Start,
    Weekday,
    first_times,
    next_start,
    read_plan,
    read_schedule,
    read_start,
    with_clocks,
)
from reminderd.store import versions
from reminderd.store.reminders import with_ids
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.when.amounts import with_amount
from reminderd.when.instants import GRACE, localize, wall_time
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

SAME_COUNT = (
    "\nThat COUNT is the course's own, so no doses were added. To set how many are left, give doses_left."
)


def set_reminder(
    state: ToolState,
    content: str,
    timestamp: str,
    repeat: str | None = None,
    times: Sequence[time] = (),
    amounts: Sequence[str] = (),
    weekday: Weekday | None = None,
    timezone: str | None = None,
    nag_minutes: int | None = None,
    warn_minutes: Sequence[int] = (),
    private: bool = False,
    mention: str = "",
    note: str = "",
    look_up: bool = False,
    stages: Sequence[StageArgument] = (),
    cycle: bool = False,
    medicine: dict[str, Any] | None = None,
) -> str:
    """Stores a new reminder for this chat.

    Args:
        content: What to remind of, without the time.
        timestamp: The first time. It always rings, so it must fit repeat.
        repeat: An RRULE.
        times: With repeat, several times a day: ["08:00","20:30"].
        amounts: One for each of times, if they differ. Content then has no amount.
        weekday: Checks timestamp. Only if the user named the very day on which it rings.
        timezone: IANA zone of the times, only if the user named one or will be on a trip.
        nag_minutes: Ask again at this interval until done; 15 for a plain "nag me".
        warn_minutes: Warn this long ahead.
        private: In a group, ring in the user's private chat.
        mention: In a group, the @username that it is for.
        note: Path of a note to send with it.
        look_up: Content is a question to answer by web search each time.
        stages: With repeat, a taper, alternating amounts, or days on and off. Content then has no amount.
        cycle: The stages come round again. A past timestamp is day 1 of a cycle under way.
    """
    actor = state.actor
    if look_up and not state.can_search:
        raise ToolError("Web search is switched off here, so only a plain reminder is possible.")
    start = read_start(actor, timestamp, weekday, timezone, state.counted_from_now)
    times = first_times(times, stages)
    schedule = read_schedule(start, with_clocks(repeat, times))
    plan = read_plan(schedule, times, amounts, stages, cycle)
    _refuse_second_part(state, content, plan)
    intent = SetReminder(
        content,
        plan,
        nag=None if nag_minutes is None else timedelta(minutes=nag_minutes),
        warnings=tuple(timedelta(minutes=lead) for lead in warn_minutes),
        private=private,
        medicine=_given(**medicine) if medicine else None,
        kind=ReminderKind.BRIEFING if look_up else ReminderKind.PLAIN,
        note=note.casefold() or None,
        origin=state.origin | {"mention": mention[:64]} if mention and actor.chat.is_group else state.origin,
    )
    reminder = state.store(intent)
    result = f"Stored for {stamp(actor, versions.plan_of(reminder).first)}. {reminder_line(actor, reminder)}"
    state.known_ids.add(reminder.id)
    state.stored_ids.append(reminder.id)
    return result


def change_reminder(
    state: ToolState,
    reminder_id: int,
    content: str = "",
    timestamp: str = "",
    repeat: str | None = None,
    times: Sequence[time] = (),
    amounts: Sequence[str] = (),
    weekday: Weekday | None = None,
    timezone: str | None = None,
    nag_minutes: int | None = None,
    warn_minutes: Sequence[int] | None = None,
    stages: Sequence[StageArgument] = (),
    cycle: bool | None = None,
    amount: str = "",
    amount_from: str = "",
    doses_left: int | None = None,
) -> str:
    """Moves or changes a one-off or a whole series. Give only what changes, as for set_reminder: the rest
    stays, a course's end and doses left too.

    Args:
        timestamp: New next time. A series goes on from it.
        repeat: Empty stops repeating. Add UNTIL only for a new last day. A COUNT equal to the course's
            total changes nothing: use doses_left.
        times: All the new times of day of a series.
        nag_minutes: 0 for none.
        warn_minutes: Replaces all warnings.
        stages: From the next time on.
        amount: New amount of each dose, such as 10 mg. It replaces the text's, so use the same unit, or
            else take the old one out of content.
        amount_from: When it starts, if not now.
        doses_left: How many are to ring from now on. Alone, it extends, shortens or restarts a course.
    """
    actor, reminder = state.actor, state.actor.reminder(reminder_id)
    intents: list[Intent] = [reminders.Reword(reminder_id, content)] if content else []
    start = read_start(actor, timestamp, weekday, timezone, state.counted_from_now) if timestamp else None
    course, times, remark = timing.remainder_of(reminder), first_times(times, stages), ""
    is_more_than_a_move = start and (start.zone_named or cycle or not reminder.rule)
    if doses_left and reminder.rule and course.next is None:  # A finished course has nothing to move yet.
        intents.append(reminders.SetTimesLeft(reminder_id, doses_left))
    if repeat is not None or times or amounts or stages or timezone or is_more_than_a_move:
        rule = with_clocks(course.times.rule if repeat is None else repeat, times)
        start = start or next_start(actor, reminder, rule, find_zone(timezone) if timezone else None)
        schedule = _on_its_clock(reminder, start, rule)
        cycles = course.plan.cycles if cycle is None else cycle
        plan = read_plan(schedule, times, amounts, stages, cycles and bool(stages))
        if cycle and not plan.stages and plan.first < actor.now - GRACE:  # Only its day 1 is new.
            plan = replace(plan, stages=course.plan.stages, cycles=course.plan.cycles)
        if "COUNT" in schedule.parts and reminder.rule and not doses_left:
            is_same = gives_no_new_end(versions.version_of(reminder), versions.record_of(reminder), plan)
            remark = SAME_COUNT if is_same else ""
        intents.append(reminders.Reschedule(reminder_id, plan))
    elif start:
        intents.append(reminders.Move(reminder_id, localize(start.moment, start.zone)))
    if cycle is not None and not (stages or amounts) and cycle != course.plan.cycles:
        raise ToolError("To change cycle, give the stages too.")
    if doses_left is not None:
        intents.append(reminders.SetTimesLeft(reminder_id, doses_left))
    if amount:
        since = state.instant(amount_from) if amount_from else actor.now
        intents.append(reminders.SetAmount(reminder_id, amount, since))
    if nag_minutes is not None:
        intents.append(reminders.SetNag(reminder_id, timedelta(minutes=nag_minutes)))
    if warn_minutes is not None:
        leads = tuple(timedelta(minutes=lead) for lead in warn_minutes)
        intents.append(reminders.SetWarnings(reminder_id, leads))
    if not intents:
        raise ToolError("That call names nothing to change.")
    state.perform(*intents)
    return state.line(reminder) + remark


def _given(gap_hours: float = 0, most_doses: int = 0, **fields: Any) -> GivenMedicine:
    if fields.pop("for", None):
        raise ToolError("A medicine cannot be kept for someone who is not linked.")
    gap = timedelta(hours=gap_hours) if gap_hours else None
    return GivenMedicine(**fields, gap=gap, most=str(most_doses) if most_doses else None)


def _on_its_clock(reminder: Reminder, start: Start, rule: str | None) -> Schedule:
    """Returns the new schedule in the zone that applies.

    A series that is kept in another zone stays there, unless the call names one.
    """
    old = versions.plan_of(reminder)
    if rule and old.rule and not old.is_elapsed and not start.zone_named and old.zone != start.zone:
        start = Start(wall_time(localize(start.moment, start.zone), old.zone), old.zone, zone_named=True)
    return read_schedule(start, rule)


def _refuse_second_part(state: ToolState, content: str, plan: Plan) -> None:
    """Refuses a further daily time, or a further stage, of a medicine that this turn has just set."""
    for other in with_ids(state.actor.session, state.stored_ids) if plan.rule else ():
        first, texts = versions.plan_of(other), (content.casefold(), other.text.casefold())
        if not first.rule or other.cancelled_at or first.first == plan.first:
            continue
        is_another_time = texts[0] == texts[1] and first.is_frequent and plan.is_frequent
        is_same_medicine = with_amount(texts[0], "1 mg") == with_amount(texts[1], "1 mg")
        if is_another_time or (is_same_medicine and first.last and first.last < plan.first):
            raise ToolError(
                f"Not stored: one medicine is one reminder. Give reminder {other.id} all its times or "
                "stages with change_reminder, and its whole COUNT or UNTIL in repeat."
            )
