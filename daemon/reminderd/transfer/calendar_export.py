"""Active reminders as iCalendar, in the plain forms that other calendars expand to the same times."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from icalendar import Alarm, Event, Timezone, vRecur

from reminderd.core import limits, series, timing
from reminderd.store import people, transfer
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderStatus
from reminderd.store.transactions import Session
from reminderd.transfer.records import display_zone
from reminderd.when.amounts import with_amount
from reminderd.when.instants import localize, wall_time
from reminderd.when.recurrence import seconds_of_day
from reminderd.when.rules import parse_rule, write_rule
from reminderd.when.schedule import Schedule, standard_rule

LISTED_AHEAD = timedelta(days=5 * 366)  # A rule cannot say holidays or breaks, so they are listed this far.
_FORBIDDEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def export_calendar(
    session: Session,
    now: datetime,
    on_damage: Callable[[int], object],
    chat_id: int | None = None,
    user_id: int | None = None,
) -> Iterator[bytes]:
    scope: dict[str, object] = {"status": ReminderStatus.ACTIVE}
    if user_id is not None:
        scope["user_id"] = user_id
    if chat_id is not None:
        chat = people.find_chat(session, people.TELEGRAM, chat_id)
        scope["chat_id"] = chat and chat.id
    yield b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//reminderd//EN\r\n"
    years = date(now.year - 10, 1, 1), date(now.year + limits.YEARS_AHEAD + 1, 1, 1)
    for zone in map(display_zone, transfer.zones(session, **scope)):
        if isinstance(zone, ZoneInfo):
            yield Timezone.from_tzinfo(zone, zone.key, *years).to_ical()
    for reminder, past in transfer.reminders(session, on_damage, **scope):
        try:
            yield b"".join(event.to_ical() for event in _events(reminder, past, now))
        except (ValueError, LookupError):
            on_damage(reminder.id)
    yield b"END:VCALENDAR\r\n"


def _events(reminder: Reminder, past: list[Occurrence], now: datetime) -> Iterator[Event]:
    """A time that was moved or snoozed is an event of its own, which every calendar understands."""
    if not reminder.rule:
        if reminder.due_at:
            yield _event(reminder, reminder.uid, reminder.due_at, now)
        return
    for number, part in enumerate(_parts(reminder, now) if timing.next_slot(reminder) else ()):
        amount = series.amount_at(reminder, timing.plan_of(reminder), part.first)
        yield _series(reminder, f"{reminder.uid}/{number}" if number else reminder.uid, part, now, amount)
    for row in past:
        if row.state == OccurrenceState.WAITING and row.ring_at:
            yield _event(
                reminder, f"{reminder.uid}/{row.due_at:%Y%m%dT%H%M%SZ}", row.ring_at, now, row.amount
            )


def _parts(reminder: Reminder, now: datetime) -> Iterator[Schedule]:
    """Its plan as plain series. A new one begins with each stage, each amount and each end of a skip."""
    plan, silences = timing.plan_of(reminder), timing.silences(reminder)
    if not (plan.stages or reminder.amounts or silences):
        yield plan
        return
    amounts = [localize(datetime.fromisoformat(change["start"]), plan.zone) for change in reminder.amounts]
    edges = [*amounts, *(silence.start for silence in silences)]
    through, horizon = reminder.fired_through, max(now, plan.first) + LISTED_AHEAD
    while (slot := next(timing.slots_after(reminder, through), None)) and slot < horizon:
        times = plan.times_at(slot)
        stage_end = next(plan.continued(slot).stretches()).times.last if plan.stages else None
        ends = [stage_end, plan.last, *(edge - timing.SECOND for edge in edges if edge > slot)]
        if (end := min(filter(None, ends), default=None)) is None:
            yield replace(times, skipped=plan.skipped)
            return
        yield replace(
            times,
            rule=write_rule({**times.parts, "UNTIL": f"{end:%Y%m%dT%H%M%SZ}"}),
            skipped=frozenset(at for at in plan.skipped if slot < at <= end),
        )
        through = end


def _event(reminder: Reminder, uid: str, start: datetime, now: datetime, amount: str | None = None) -> Event:
    text = _FORBIDDEN.sub(" ", with_amount(reminder.text, amount))
    event = Event()
    for name, value in {"uid": uid, "dtstamp": now, "dtstart": start, "summary": text}.items():
        event.add(name, value)
    for lead in (*reminder.warnings, 0):
        alarm = Alarm()
        for name, value in {
            "action": "DISPLAY",
            "description": text,
            "trigger": -timedelta(seconds=lead),
        }.items():
            alarm.add(name, value)
        event.add_component(alarm)
    return event


def _series(reminder: Reminder, uid: str, schedule: Schedule, now: datetime, amount: str | None) -> Event:
    wall = wall_time(schedule.start, schedule.zone).replace(tzinfo=schedule.zone)
    start = schedule.first if schedule.is_elapsed else wall
    parts: dict[str, object] = dict(parse_rule(standard_rule(schedule) or "").parts)
    left_out, added = set(schedule.skipped), set[datetime]()
    has_holidays = "X-HOLIDAYS" in schedule.parts
    if "COUNT" in parts and (has_holidays or not _starts_on_its_rule(schedule)):
        del parts["COUNT"]  # Other calendars would count these differently.
        parts["UNTIL"] = f"{schedule.last:%Y%m%dT%H%M%SZ}"
    if has_holidays:
        since = max(schedule.first, now)
        ours, theirs = _times(schedule, since), _times(replace(schedule, rule=write_rule(parts)), since)
        left_out, added = left_out | (theirs - ours), ours - theirs
    event = _event(reminder, uid, start, now, amount)
    event.add("rrule", vRecur.from_ical(write_rule(parts)))
    for name, instants in (("exdate", left_out), ("rdate", added)):
        for instant in sorted(instants):
            event.add(name, instant.astimezone(start.tzinfo))
    return event


def _starts_on_its_rule(schedule: Schedule) -> bool:
    assert schedule.pattern
    start = schedule.pattern.start
    today = schedule.pattern.days(start.toordinal(), start.toordinal())
    return any(seconds_of_day(start) in times for _, times in today)


def _times(schedule: Schedule, since: datetime) -> set[datetime]:
    until = since + LISTED_AHEAD
    return set(schedule.upcoming(since, schedule.count_between(since - timing.SECOND, until)))
