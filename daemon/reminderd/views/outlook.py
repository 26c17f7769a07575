"""When a reminder will ring, and what else it will do."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from reminderd.actions import travel
from reminderd.actions.notes import title_of
from reminderd.core import doses, record, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.plans import owed
from reminderd.plans.replan import Leg, through_zones
from reminderd.plans.version import LONG_AGO, Silence
from reminderd.store import notes, occurrences, versions
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderKind, ReminderStatus
from reminderd.views import care, medicines, stages, wording
from reminderd.views.wording import LocalTimes
from reminderd.when.instants import SECOND, wall_time
from reminderd.when.rules import CLOCK_PARTS, END_PARTS

TIMES_SHOWN = 3
DETAILS_SHOWN = 100


class Ring(NamedTuple):
    at: datetime
    amount: str | None


def rings_after(actor: Actor, reminder: Reminder, instant: datetime) -> Iterator[Ring]:
    """Yields the rings that its plan owes, as the trips ahead will leave them."""
    since = instant
    for version, known, until in _in_each_zone(actor, reminder):
        # A dose that a change of zone jumps over rings at that change.
        for dose in owed.owed(version, known, instant if since <= instant else None):
            if dose.at > until:
                break
            yield Ring(max(dose.at, since), dose.amount)
        since = until


def coming(actor: Actor, reminder: Reminder, limit: int) -> list[Ring]:
    # Of the times that have passed, only the latest will ring.
    passed = versions.plan_of(reminder).latest(actor.now) or actor.now
    planned = islice(rings_after(actor, reminder, passed - SECOND), limit)
    return sorted([*_own(actor, reminder), *planned], key=lambda ring: ring.at)[:limit]


def last_ring(actor: Actor, reminder: Reminder) -> datetime | None:
    """Returns when a course rings for the last time, as skips and trips will leave it."""
    *earlier, (version, known, _) = _in_each_zone(actor, reminder)
    times = [ring.at for ring in _own(actor, reminder)]
    if last := owed.last_owed(version, known):
        times.append(max(last, earlier[-1].until) if earlier else last)
    elif earlier:
        times += (ring.at for ring in rings_after(actor, reminder, reminder.fired_through))
    return max(times, default=None)


def moment(actor: Actor, at: datetime) -> str:
    """Returns a time on the clock of the zone that will apply then."""
    return LocalTimes.of(actor).moment(at)


def due_moment(actor: Actor, row: Occurrence) -> str:
    """Returns when a dose that has a row is due, as the trips ahead will leave it."""
    due, since = row.due_at, LONG_AGO
    for _, known, until in _in_each_zone(actor, row.reminder):
        # A time that a change of zone jumps over keeps its old name.
        due = next((entry.due for entry in known.entries if entry.id == row.id and entry.due > since), due)
        if due <= (since := until):
            break
    return moment(actor, due)


def _in_each_zone(actor: Actor, reminder: Reminder) -> Iterator[Leg]:
    zones = travel.zone_changes(actor, reminder.user_id) if reminder.follows_user and reminder.rule else []
    known = record.load(actor.session, reminder, actor.now) if zones else versions.record_of(reminder)
    return through_zones(versions.version_of(reminder), known, zones)


def _own(actor: Actor, reminder: Reminder) -> list[Ring]:
    """Returns the rings of the doses that have a row."""
    live = occurrences.live_of(actor.session, reminder)
    waiting = (OccurrenceState.WAITING, OccurrenceState.SENDING)
    return [Ring(row.ring_at, row.amount) for row in live if row.ring_at and row.state in waiting]


def describe(actor: Actor, reminder: Reminder, *, with_medicine: bool = True) -> list[str]:
    times = [] if doses.is_as_needed(reminder) else _times(actor, reminder)
    medicine = medicines.describe(actor, reminder) if with_medicine or not times else ()
    is_one_dose = with_medicine and reminder.due_at and doses.is_medicine(reminder) and not reminder.rule
    return [
        *times,
        *[actor.translator.say("Just once")] * bool(is_one_dose),
        *medicine,
        *(() if timing.is_in_stay(reminder) else care.sharing(actor, reminder)),
    ]


def _times(actor: Actor, reminder: Reminder) -> list[str]:
    translator, lines = actor.translator, []
    if reminder.problem:
        return [translator.say("This reminder is damaged and will not ring. Please set it again.")]
    if reminder.rule:
        lines.append(f"🔁 {wording.repeat(actor, reminder)}")
    if reminder.status == ReminderStatus.PAUSED:
        after = (
            [*stages.lines(actor, reminder), *_silences(actor, reminder)] if reminder.overrides[1:] else []
        )
        return [*lines, f"⏸ {wording.pause(actor, reminder)}", *after]
    if reminder.status != ReminderStatus.ACTIVE:
        for row in occurrences.live_of(actor.session, reminder):
            if row.state == OccurrenceState.OPEN:
                when = translator.moment(row.due_at)
                lines.append(translator.say("It was due {when} and is not marked done.", when=when))
        return [*lines, translator.say("Nothing more is due.")]
    plan = versions.plan_of(reminder)
    lines += [*stages.lines(actor, reminder), *_silences(actor, reminder)]
    is_plain = plan.stages or _is_plain_daily(actor, reminder)
    lines += [
        f"🗓 {moment(actor, ring.at)}" for ring in coming(actor, reminder, 1 if is_plain else TIMES_SHOWN)
    ]
    lines += ending(actor, reminder)
    if not reminder.rule and plan.zone != LocalTimes.of(actor).zone(plan.first):
        there = translator.clock(plan.first.astimezone(plan.zone).time())
        lines.append(translator.say("That is {time} in {zone}.", time=there, zone=reminder.timezone))
    return lines + _extras(actor, reminder)


def ending(actor: Actor, reminder: Reminder) -> list[str]:
    """Returns how many times a course has, how many of them are left once it has begun, and when it ends."""
    total, translator = versions.version_of(reminder).total, actor.translator
    if not (total and (last := last_ring(actor, reminder))):
        return []
    when = moment(actor, last)
    left = timing.count_left(reminder, occurrences.live_of(actor.session, reminder))
    if left == total:
        return [translator.say("{total} in all, ending {when}", total=total, when=when)]
    return [translator.say("{left} left of {total} in all, ending {when}", left=left, total=total, when=when)]


def _is_plain_daily(actor: Actor, reminder: Reminder) -> bool:
    """Returns whether its rule says all that further dates would."""
    parts = versions.plan_of(reminder).parts
    is_daily = parts.get("FREQ") == "DAILY" and parts.keys() <= {"FREQ", *END_PARTS, *CLOCK_PARTS}
    has_gap = any(
        span.end > actor.now and (span.override.silence or span.override.clocks)
        for span in versions.version_of(reminder).spans
    )
    has_moved = any(
        row.state == OccurrenceState.WAITING for row in occurrences.live_of(actor.session, reminder)
    )
    return is_daily and not (has_gap or has_moved or travel.zone_changes(actor, reminder.user_id))


def _silences(actor: Actor, reminder: Reminder) -> Iterator[str]:
    translator = actor.translator
    for start, end, override in versions.version_of(reminder).unpaused.silences:
        if end > actor.now and override.silence is Silence.PAUSE:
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
    path = reminder.note if reminder.chat_id == actor.chat.id else None
    if path and notes.find(actor.session, reminder.chat_id, path):
        lines.append(translator.say("📝 With the note {name}, as it stands then", name=title_of(path)))
    if reminder.kind == ReminderKind.BRIEFING:
        lines.append(translator.say("🔎 I will look this up each time."))
    return lines
