"""Active reminders as iCalendar, in the plain forms that other calendars expand to the same times."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from icalendar import Alarm, Event, Timezone, vRecur

from reminderd.core import limits
from reminderd.store import transfer
from reminderd.store.tables import Occurrence, Reminder, ReminderStatus
from reminderd.store.transactions import Session
from reminderd.transfer.plain_series import LISTED_AHEAD, PlainSeries, plain_series
from reminderd.transfer.records import display_zone
from reminderd.when.instants import SECOND, wall_time
from reminderd.when.recurrence import seconds_of_day
from reminderd.when.rules import parse_rule, write_rule
from reminderd.when.schedule import Schedule, standard_rule

_FORBIDDEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def export_calendar(
    session: Session, now: datetime, on_damage: transfer.OnDamage, **scope: object
) -> Iterator[bytes]:
    """Yields a calendar in pieces. `scope` picks reminders by their columns, such as `user_id`."""
    scope["status"] = ReminderStatus.ACTIVE
    yield b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//reminderd//EN\r\n"
    years = date(now.year - 10, 1, 1), date(now.year + limits.YEARS_AHEAD + 1, 1, 1)
    for zone in map(display_zone, transfer.zones(session, **scope)):
        if isinstance(zone, ZoneInfo):
            yield Timezone.from_tzinfo(zone, zone.key, *years).to_ical()
    for reminder, past, _ in transfer.reminders(session, on_damage, **scope):
        try:
            yield b"".join(event.to_ical() for event in _events(reminder, past, now))
        except (ValueError, LookupError):
            on_damage(Reminder.__tablename__, reminder.id)
    yield b"END:VCALENDAR\r\n"


def _events(reminder: Reminder, past: list[Occurrence], now: datetime) -> Iterator[Event]:
    for part in plain_series(reminder, past, now):
        yield (
            _series(reminder, part, now)
            if part.schedule.rule
            else _event(reminder, part, part.schedule.first, now)
        )


def _event(reminder: Reminder, part: PlainSeries, start: datetime, now: datetime) -> Event:
    text = _FORBIDDEN.sub(" ", part.text)
    event = Event()
    for name, value in {"uid": part.uid, "dtstamp": now, "dtstart": start, "summary": text}.items():
        event.add(name, value)
    if details := reminder.origin.get("details"):
        event.add("description", _FORBIDDEN.sub(" ", details))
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


def _series(reminder: Reminder, part: PlainSeries, now: datetime) -> Event:
    schedule = part.schedule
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
    event = _event(reminder, part, start, now)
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
    return set(schedule.upcoming(since, schedule.count_between(since - SECOND, until)))
