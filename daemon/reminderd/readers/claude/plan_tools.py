"""The tools that set a reminder and change its plan."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time, timedelta

from reminderd.actions import pauses, reminders
from reminderd.actions.creating import SetAsNeeded, SetReminder
from reminderd.care import linking
from reminderd.core import doses, timing
from reminderd.core.actor import name_of
from reminderd.core.intents import Intent
from reminderd.medicines import names
from reminderd.plans.retiming import gives_no_new_end
from reminderd.readers import which_reminder
from reminderd.readers.claude import slips
from reminderd.readers.claude.context import medicine_lines, stamp
from reminderd.readers.claude.medicine_tools import NewMedicine
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.readers.claude.times import (
    StageArgument,
    Start,
    Weekday,
    doses_in,
    first_times,
    next_start,
    read_plan,
    read_schedule,
    read_start,
    with_clocks,
)
from reminderd.store import versions
from reminderd.store.shapes import Origin
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.when.dosage import milligrams_of
from reminderd.when.instants import GRACE, localize, wall_time
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

SAME_COUNT = "\nThat COUNT is the course's own, so no doses were added. To add some, give doses_left."


def set_reminder(
    state: ToolState,
    content: str,
    timestamp: str = "",
    repeat: str | None = None,
    days: int | None = None,
    times: Sequence[time] = (),
    amounts: Sequence[str] = (),
    stages: Sequence[StageArgument] = (),
    cycle: bool = False,
    weekday: Weekday | None = None,
    timezone: str | None = None,
    nag_minutes: int | None = None,
    warn_minutes: Sequence[int] = (),
    medicine: NewMedicine | None = None,
    stock: float | None = None,
    is_chore: bool = False,
    person: str = "",
    carer: str = "",
    alert_minutes: int | None = None,
    private: bool = False,
    mention: str = "",
    note: str = "",
    look_up: bool = False,
) -> str:
    """Stores a new reminder or medicine. Use it only for what is not set yet. One call sets a whole course,
    with its stock and a carer's alert. Returns its id, its first time and what one dose uses.

    Args:
        content: What to remind of, with a medicine's amount and without the time.
        timestamp: The first time. It always rings, so it must fit repeat.
        repeat: An RRULE.
        days: The length of a course, in place of COUNT.
        times: With repeat, several times a day: ["08:00","20:30"].
        amounts: One for each of times, in digits, if they differ: ["2 tablets","1 tablet"].
        stages: With repeat, a taper, alternating amounts, or days on and off. With these or amounts, content
            has no amount.
        cycle: The stages come round again. A past timestamp is day 1 of a cycle under way.
        weekday: Checks timestamp. Only if the user named the very day on which it rings.
        timezone: IANA zone of the times, only if the user named one or will be on a trip.
        nag_minutes: Ask again at this interval until done; 15 for a plain "nag me".
        warn_minutes: Warn this long ahead.
        medicine: Give it for every dose of a medicine.
        stock: How many of medicine.unit the user has.
        is_chore: It names a medicine but is no dose, like fetching one.
        carer: The name of the user's carer, to be told of a missed one.
        alert_minutes: Tell that carer, or with person the user, after this long with no answer; usually 60.
        private: In a group, ring in the user's private chat.
        mention: In a group, the @username that it is for.
        note: Path of a note to send with it.
        look_up: Content is a question to answer by web search each time.
    """
    if look_up and not state.can_search:
        raise ToolError("Web search is switched off here, so only a plain reminder is possible.")
    given = medicine.given() if medicine else None
    whom = person or (given and given.dependant) or ""
    is_dependant = given and not linking.named(state.actor, whom, carer=True)
    actor = state.act_for("" if is_dependant else whom)
    if given and whom:
        given = replace(given, dependant=whom if is_dependant else "")
    origin = state.origin | {"mention": mention[:64]} if mention and actor.chat.is_group else state.origin
    each_amount = [*amounts, *(stage.amount for stage in stages if stage.amount)]
    slips.check_amounts(each_amount)
    if given and given.strength and not given.unit and any(map(milligrams_of, each_amount)):
        given = replace(given, unit="tablet")  # The weights are made up from tablets of that strength.
    if not (is_chore or each_amount):
        slips.check_dose(state, content, given)
    is_label = state.may_be_labels and bool(given or (not is_chore and names.medicine_in(content)))
    setting: SetReminder | SetAsNeeded
    if medicine and medicine.as_needed:
        if repeat or times or stages:
            raise ToolError(
                "What is taken as needed has no times. Give gap_hours and a most, or no as_needed."
            )
        setting = SetAsNeeded(content, medicine=given, stock=stock)
    else:
        if not timestamp:
            raise ToolError("Give timestamp. Only a medicine that is taken as needed has none.")
        start = read_start(actor, timestamp, weekday, timezone, state.counted_from_now)
        times = first_times(times, stages)
        schedule = read_schedule(start, with_clocks(repeat, times), weekday)
        plan = read_plan(schedule, times, amounts, stages, cycle)
        if days is not None and schedule.end_parts:
            raise ToolError("Give days, or an end in repeat, but not both.")
        setting = SetReminder(
            content,
            plan if days is None else plan.ending(count=doses_in(plan, days)),
            nag=None if nag_minutes is None else timedelta(minutes=nag_minutes),
            warnings=tuple(timedelta(minutes=lead) for lead in warn_minutes),
            private=private,
            kind=ReminderKind.BRIEFING if look_up else ReminderKind.PLAIN,
            note=note.casefold() or None,
            origin=_without_file(origin) if is_label else origin,
            is_chore=is_chore,
            medicine=given,
            stock=stock,
        )
        if given or (not is_chore and names.medicine_in(content)):
            slips.check_course(state, plan, has_count="COUNT" in schedule.parts)
    slips.check_is_new(state, setting)
    intent = _involving(state, setting, carer, alert_minutes)
    if is_label:
        state.propose(intent, (given.checked_name() if given else names.name_in(content)) + whom)
    reminder = state.store(intent)
    if stock is not None:
        state.refills.add((reminder.medicine_id, stock))
    first = "" if doses.is_as_needed(reminder) else f" for {stamp(actor, versions.plan_of(reminder).first)}"
    return "\n".join([f"Stored{first}. {state.line(reminder)}", *medicine_lines(actor, [reminder])])


def change_reminder(
    state: ToolState,
    reminder_id: int,
    content: str = "",
    timestamp: str = "",
    repeat: str | None = None,
    days: int | None = None,
    doses_left: int | None = None,
    make_up: bool = False,
    times: Sequence[time] = (),
    amounts: Sequence[str] = (),
    stages: Sequence[StageArgument] = (),
    cycle: bool | None = None,
    weekday: Weekday | None = None,
    timezone: str | None = None,
    nag_minutes: int | None = None,
    warn_minutes: Sequence[int] | None = None,
) -> str:
    """Moves or changes a one-off, or a whole series for good. Give only what changes, as for set_reminder:
    the rest stays, a course's doses left too. Returns the reminder as it now stands.

    Args:
        content: New text. For a medicine use change_medicine.
        timestamp: New next time. A series goes on from it.
        repeat: Empty stops repeating. Add UNTIL only for a new last day.
        days: Ends, extends or restarts a course: the days left, from its next dose on.
        doses_left: The same, in doses.
        make_up: Adds a course's skipped doses at its end.
        times: All its new times of day.
        amounts: One for each of times.
        stages: From the next time on.
        cycle: The stages come round again.
        weekday: Checks timestamp.
        timezone: Only if the user named one.
        nag_minutes: 0 for none.
        warn_minutes: Replaces all warnings.
    """
    actor, reminder = state.actor, state.actor.reminder(reminder_id)
    if content and reminder.medicine:
        raise ToolError("Not done: a medicine's text changes with its fields, by change_medicine.")
    each_amount = [*amounts, *(stage.amount for stage in stages if stage.amount)]
    slips.check_amounts(each_amount)
    if each_amount and not reminder.stages:
        slips.check_label(state, reminder, each_amount[0])
    intents: list[Intent] = [reminders.Reword(reminder_id, content)] if content else []
    start = read_start(actor, timestamp, weekday, timezone, state.counted_from_now) if timestamp else None
    course, times, remark = timing.remainder_of(reminder), first_times(times, stages), ""
    plan = course.plan if course.next else versions.plan_of(reminder)
    is_more_than_a_move = start and (start.zone_named or cycle or not reminder.rule)
    if (doses_left or days) and reminder.rule and course.next is None:  # It has nothing to move yet.
        intents.append(reminders.SetTimesLeft(reminder_id, doses_left or 1))
    if repeat is not None or times or amounts or stages or timezone or is_more_than_a_move:
        rule = with_clocks(course.times.rule if repeat is None else repeat, times)
        start = start or next_start(actor, reminder, rule, find_zone(timezone) if timezone else None)
        schedule = _on_its_clock(reminder, start, rule, weekday if repeat else None)
        cycles = course.plan.cycles if cycle is None else cycle
        plan = read_plan(schedule, times, amounts, stages, cycles and bool(stages))
        if cycle and not plan.stages and plan.first < actor.now - GRACE:  # Only its day 1 is new.
            plan = replace(plan, stages=course.plan.stages, cycles=course.plan.cycles)
        if "COUNT" in schedule.parts and reminder.rule and not doses_left:
            is_same = gives_no_new_end(versions.version_of(reminder), versions.record_of(reminder), plan)
            remark = SAME_COUNT if is_same else ""
        if reminder.medicine and reminder.rule and repeat:
            slips.check_course(state, plan, has_count="COUNT" in schedule.parts and not remark)
        intents.append(reminders.Reschedule(reminder_id, plan))
    elif start:
        intents.append(reminders.Move(reminder_id, localize(start.moment, start.zone)))
    if cycle is not None and not (stages or amounts) and cycle != course.plan.cycles:
        raise ToolError("To change cycle, give the stages too.")
    if days is not None:
        doses_left = doses_in(plan, days)
    if doses_left is not None:
        intents.append(reminders.SetTimesLeft(reminder_id, doses_left))
    if make_up:
        intents.append(pauses.MakeUp(reminder_id))
    if nag_minutes is not None:
        intents.append(reminders.SetNag(reminder_id, timedelta(minutes=nag_minutes)))
    if warn_minutes is not None:
        leads = tuple(timedelta(minutes=lead) for lead in warn_minutes)
        intents.append(reminders.SetWarnings(reminder_id, leads))
    state.perform(*intents)
    return state.line(reminder) + remark


def _involving(
    state: ToolState, setting: SetReminder | SetAsNeeded, carer: str, minutes: int | None
) -> Intent:
    """Returns what sets a reminder for the person whom the call is about, or shares it with a carer."""
    delay = timedelta(minutes=minutes) if minutes else None
    if link := which_reminder.link_of(state.actor):
        if (isinstance(setting, SetAsNeeded) or setting.has_limits_or_stock) and not link.may_manage:
            raise ToolError(
                f"Not done. Only {name_of(link.person)} can give limits or a stock, or add a medicine that "
                "is taken as needed. Leave those out, and tell the user so."
            )
        return linking.SetForPerson(setting, link.id, delay)
    if carer or minutes:
        delay = linking.USUAL_DELAY if minutes is None else delay
        return linking.SetShared(setting, (state.link(carer, as_carer=False).id,), delay)
    return setting


def _without_file(origin: Origin) -> Origin:
    """Leaves out the photo of a label, which would otherwise come back with every dose."""
    kept = origin.copy()
    kept.pop("attachment", None)
    return kept


def _on_its_clock(reminder: Reminder, start: Start, rule: str | None, weekday: Weekday | None) -> Schedule:
    """Returns the new schedule in the zone that applies.

    A series that is kept in another zone stays there, unless the call names one.
    """
    old = versions.plan_of(reminder)
    if rule and old.rule and not old.is_elapsed and not start.zone_named and old.zone != start.zone:
        start = Start(wall_time(localize(start.moment, start.zone), old.zone), old.zone, zone_named=True)
    return read_schedule(start, rule, weekday)
