"""What will ring, as iCalendar, in the plain forms that calendar apps expand to the same times."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import islice
from zoneinfo import ZoneInfo

from icalendar import Alarm, Event, vRecur

from reminderd.actions import travel
from reminderd.core import record, timing
from reminderd.plans.replan import through_zones
from reminderd.plans.version import LONG_AGO
from reminderd.store import reminders, transfer, versions
from reminderd.store.tables import Occurrence, Reminder
from reminderd.store.transactions import Session
from reminderd.transfer.calendar_zones import time_zone
from reminderd.transfer.plain_series import plain_series
from reminderd.transfer.portable_rules import MOST_EVENTS, Portable, portable

# Each of the name and the refresh hint is given as RFC 7986 has it, and as the apps have long read it.
HEADING = (
    b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//reminderd//EN\r\n"
    b"NAME:Reminders\r\nX-WR-CALNAME:Reminders\r\n"
    b"REFRESH-INTERVAL;VALUE=DURATION:PT1H\r\nX-PUBLISHED-TTL:PT1H\r\n"
)
_FORBIDDEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def export_calendar(
    session: Session, now: datetime, on_damage: transfer.OnDamage, **scope: object
) -> Iterator[bytes]:
    """Yields a calendar in pieces. `scope` picks reminders by their columns, such as `user_id`."""
    yield HEADING
    described, trips = {ZoneInfo("UTC")}, cache(partial(travel.changes_ahead, session))
    for status in reminders.CURRENT:
        for reminder, past in transfer.to_come(session, on_damage, status=status, **scope):
            try:
                moves = (
                    trips(reminder.user_id, reminder.timezone)
                    if reminder.follows_user and reminder.rule
                    else []
                )
                events = _events(session, reminder, past, moves, now)
            except (ValueError, LookupError):
                on_damage(Reminder.__tablename__, reminder.id)
                continue
            for zone in (event.decoded("dtstart").tzinfo for event in events):
                if isinstance(zone, ZoneInfo) and zone not in described:
                    described.add(zone)
                    yield time_zone(zone, now.year).to_ical()
            yield b"".join(event.to_ical() for event in events)
    yield b"END:VCALENDAR\r\n"


def _events(
    session: Session,
    reminder: Reminder,
    past: list[Occurrence],
    moves: list[tuple[datetime, ZoneInfo]],
    now: datetime,
) -> list[Event]:
    held = timing.paused_until(reminder) if reminder.is_paused else LONG_AGO
    if held is None or reminder.stopped_by:
        return []
    known = record.load(session, reminder, now) if moves else versions.record_of(reminder)
    legs = list(through_zones(versions.version_of(reminder), known, moves))
    parts = plain_series(reminder, past, legs, now, held)
    found = list(
        islice(((part, times) for part in parts for times in portable(part.schedule, part.next)), MOST_EVENTS)
    )
    # Only an event that says it all has the reminder's uid. An import would take a part for a change.
    is_whole = len(found) == 1 and not (reminder.overrides or moves)
    return [
        _event(reminder, reminder.uid if is_whole else f"{reminder.uid}/{number}", part.text, times, now)
        for number, (part, times) in enumerate(found, 1)
    ]


def _event(reminder: Reminder, uid: str, words: str, times: Portable, now: datetime) -> Event:
    text, event = _FORBIDDEN.sub(" ", words), Event()
    fields = {"uid": uid, "dtstamp": now, "dtstart": times.start, "summary": text, "transp": "TRANSPARENT"}
    for name, value in fields.items():
        event.add(name, value)
    if times.rule:
        event.add("rrule", vRecur.from_ical(times.rule))
    for at in times.left_out:
        event.add("exdate", at)
    if details := reminder.origin.get("details"):
        event.add("description", _FORBIDDEN.sub(" ", details))
    for lead in (*reminder.warnings, 0):
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", text)
        alarm.add("trigger", -timedelta(seconds=lead))
        event.add_component(alarm)
    return event
