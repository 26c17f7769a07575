"""When a reminder will ring, and what else it will do."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reminderd.actions import travel
from reminderd.actions.notes import title_of
from reminderd.core import doses, plans, record, series, timing, zones
from reminderd.core.actor import Actor
from reminderd.core.courses import Course
from reminderd.core.messages import shorten
from reminderd.store import notes, occurrences
from reminderd.store.tables import Cause, OccurrenceState, Reminder, ReminderKind, ReminderStatus
from reminderd.views import care, medicines, stages, wording
from reminderd.views.local_times import LocalTimes
from reminderd.when.instants import SECOND, wall_time
from reminderd.when.rules import CLOCK_PARTS, END_PARTS

TIMES_SHOWN = 3
DETAILS_SHOWN = 100


class Dose(NamedTuple):
    at: datetime
    amount: str | None


def doses_after(actor: Actor, reminder: Reminder, instant: datetime) -> Iterator[Dose]:
    """Yields the times of its plan that are still to ring, as the trips ahead will leave them."""
    since = reminder.fired_through
    for course, _, until in _course_in_each_zone(actor, reminder):
        for slot in timing.slots_after(reminder, max(instant, course.through), course.plan):
            if until and slot >= until:
                since = until
                break
            yield Dose(max(slot, since), series.amount_at(reminder, course.plan, slot))


def _course_in_each_zone(
    actor: Actor, reminder: Reminder
) -> Iterator[tuple[Course, ZoneInfo | None, datetime | None]]:
    """Yields its course now and after each change of zone, with that zone and the time of the next change."""
    course, zone = plans.course_of(reminder), None
    changes = travel.zone_changes(actor, reminder.user_id) if reminder.follows_user and reminder.rule else []
    last = record.last_dose(actor.session, reminder, actor.now, or_rung=True) if changes else None
    done_early = plans.done_early(actor.session, reminder) if changes else frozenset()
    for at, new_zone in changes:
        yield course, zone, at
        rang = timing.last_ring(reminder, course.plan, at - SECOND)
        last, zone = rang if rang and rang > course.through else last, new_zone
        course = replace(course, through=max(course.through, at - SECOND))
        course = zones.preview_zone(course, zone, at, last, done_early)
    yield course, zone, None


def _own(actor: Actor, reminder: Reminder) -> list[Dose]:
    """Returns the doses that have a row and wait to ring."""
    live = occurrences.live_of(actor.session, reminder)
    waiting = (OccurrenceState.WAITING, OccurrenceState.SENDING)
    return [Dose(row.ring_at, row.amount) for row in live if row.ring_at and row.state in waiting]


def coming(actor: Actor, reminder: Reminder, limit: int) -> list[Dose]:
    # Of the times that have passed, only the latest will ring.
    passed = timing.plan_of(reminder).latest(actor.now) or reminder.fired_through
    planned = islice(doses_after(actor, reminder, passed - SECOND), limit)
    return sorted([*_own(actor, reminder), *planned], key=lambda dose: dose.at)[:limit]


def last_dose(actor: Actor, reminder: Reminder) -> Dose | None:
    """Returns a course's last dose that is still to ring, as skips and trips will leave it."""
    *_, (course, zone, _) = _course_in_each_zone(actor, reminder)
    last = timing.last_ring(reminder, course.plan)
    doses = [Dose(last, None)] if last and last > course.through else []
    doses = doses or list(doses_after(actor, reminder, reminder.fired_through) if zone else ())
    return max([*doses, *_own(actor, reminder)], key=lambda dose: dose.at, default=None)


def moment(actor: Actor, dose: Dose) -> str:
    """Returns a dose's time on the clock of the zone that will apply."""
    return LocalTimes.of(actor).moment(dose.at)


def describe(actor: Actor, reminder: Reminder, *, with_medicine: bool = True) -> list[str]:
    times = [] if doses.is_as_needed(reminder) else _times(actor, reminder)
    medicine = medicines.describe(actor, reminder) if with_medicine or not times else ()
    return [*times, *medicine, *care.sharing(actor, reminder)]


def _times(actor: Actor, reminder: Reminder) -> list[str]:
    translator, lines = actor.translator, []
    if reminder.problem:
        return [translator.say("This reminder is damaged and will not ring. Please set it again.")]
    if reminder.rule:
        lines.append(f"🔁 {wording.repeat(actor, reminder)}")
    if reminder.status == ReminderStatus.PAUSED:
        return [*lines, f"⏸ {wording.pause(actor, reminder)}"]
    if reminder.status != ReminderStatus.ACTIVE:
        for row in occurrences.live_of(actor.session, reminder):
            if row.state == OccurrenceState.OPEN:
                when = translator.moment(row.due_at)
                lines.append(translator.say("It was due {when} and is not marked done.", when=when))
        return [*lines, translator.say("Nothing more is due.")]
    plan = timing.plan_of(reminder)
    lines += [*stages.lines(actor, reminder), *_silences(actor, reminder)]
    is_plain = plan.stages or _is_plain_daily(actor, reminder)
    lines += [f"🗓 {moment(actor, dose)}" for dose in coming(actor, reminder, 1 if is_plain else TIMES_SHOWN)]
    lines += ending(actor, reminder)
    if not reminder.rule and plan.zone != LocalTimes.of(actor).zone(plan.first):
        there = translator.clock(plan.first.astimezone(plan.zone).time())
        lines.append(translator.say("That is {time} in {zone}.", time=there, zone=reminder.timezone))
    return lines + _extras(actor, reminder)


def ending(actor: Actor, reminder: Reminder) -> list[str]:
    """Returns how many times a course has, how many of them are left once it has begun, and when it ends."""
    plan, translator = timing.plan_of(reminder), actor.translator
    if not (plan.rule and plan.total and (last := last_dose(actor, reminder))):
        return []
    total, when = reminder.counted + plan.total, moment(actor, last)
    left = timing.count_left(reminder, occurrences.live_of(actor.session, reminder))
    if left == total:
        return [translator.say("{total} in all, ending {when}", total=total, when=when)]
    return [translator.say("{left} left of {total} in all, ending {when}", left=left, total=total, when=when)]


def _is_plain_daily(actor: Actor, reminder: Reminder) -> bool:
    """Returns whether its rule says all that further dates would."""
    parts = timing.plan_of(reminder).parts
    is_daily = parts.get("FREQ") == "DAILY" and parts.keys() <= {"FREQ", *END_PARTS, *CLOCK_PARTS}
    has_gap = any(end > actor.now for _, end, _ in timing.silences(reminder))
    has_moved = any(
        row.state == OccurrenceState.WAITING for row in occurrences.live_of(actor.session, reminder)
    )
    return is_daily and not (has_gap or has_moved or travel.zone_changes(actor, reminder.user_id))


def _silences(actor: Actor, reminder: Reminder) -> Iterator[str]:
    translator = actor.translator
    for start, end, cause in timing.silences(reminder):
        if end > actor.now and cause == Cause.PAUSED:
            yield translator.say(
                "⏸ Paused from {start} until {end}", start=_edge(actor, start), end=_edge(actor, end)
            )
        elif end > actor.now:
            first, last = _edge(actor, start), _edge(actor, end, is_included=True)
            span = first if first == last else translator.say("{first} to {last}", first=first, last=last)
            yield translator.say("⏭ Skipped: {span}", span=span)


def _edge(actor: Actor, instant: datetime, is_included: bool = False) -> str:
    """Words the start or end of a skip or a pause.

    Midnight is told as a day: the one that it begins or, if it `is_included`, the one that it ends.
    """
    wall = wall_time(instant, actor.zone)
    if wall.hour or wall.minute:
        return actor.translator.brief(instant, actor.now)
    return actor.translator.date(wall.date() - timedelta(days=is_included))


def _whom(actor: Actor, reminder: Reminder, name: str) -> list[str]:
    say = actor.translator.say
    if reminder.chat.is_group:
        return [say("For {name}", name=name), say("The times are {zone} time.", zone=reminder.timezone)]
    return [say("It rings only in this chat: I will not message {name}. To link with them: /care", name=name)]


def _extras(actor: Actor, reminder: Reminder) -> list[str]:
    translator, lines = actor.translator, []
    for seconds in reminder.warnings:
        lead = timedelta(seconds=seconds)
        words = translator.duration(lead)
        if not reminder.rule and reminder.due_at and reminder.due_at - lead <= actor.now:
            lines.append(translator.say("🔕 The time to warn you {lead} before has passed.", lead=words))
        else:
            lines.append(translator.say("🔔 Warning {lead} before", lead=words))
    if reminder.nag_seconds:
        lines.append(wording.nags(translator, reminder.nag_seconds))
    if "mention" in reminder.origin:
        lines += _whom(actor, reminder, reminder.origin["mention"])
    if "details" in reminder.origin:
        lines.append(shorten(reminder.origin["details"], DETAILS_SHOWN))
    if "attachment" in reminder.origin:
        lines.append(translator.say("📎 With the attachment"))
    if (
        reminder.note
        and reminder.chat_id == actor.chat.id
        and notes.find(actor.session, reminder.chat_id, reminder.note)
    ):
        lines.append(
            translator.say("📝 With the note {name}, as it stands then", name=title_of(reminder.note))
        )
    if reminder.kind == ReminderKind.BRIEFING:
        lines.append(translator.say("🔎 I will look this up each time."))
    return lines
