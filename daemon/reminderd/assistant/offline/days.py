"""Stretches of time that pick out some of a reminder's times: "Friday", "tonight", "next week"."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from reminderd.assistant.offline import times
from reminderd.assistant.offline.targets import NoTask
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.store.tables import OccurrenceState, Reminder
from reminderd.when.instants import localize, wall_time

HOURS = {"morning": (0, 12), "afternoon": (12, 17), "evening": (17, 24), "night": (17, 24)}
MOST_TIMES = 200


def date_of(actor: Actor, day: str) -> date:
    if day.casefold() in ("today", "this"):
        return actor.today
    readings, doubt = times.readings(actor, day)
    if doubt:
        raise NoTask("I am not sure which day that is. Please name its weekday or date.")
    return wall_time(readings[0].first, actor.zone).date()


def due_within(actor: Actor, found: Sequence[Reminder], words: str) -> list[tuple[Reminder, datetime]]:
    """The times that are neither done nor skipped."""
    start, end = (localize(edge, actor.zone) for edge in _span(actor, words))
    due = [(each, at) for each in found for at in _unanswered(actor, each, start) if start <= at < end]
    if not due:
        raise NoTask("Nothing like that is due then.")
    return due


def _span(actor: Actor, words: str) -> tuple[datetime, datetime]:
    words = words.casefold().replace("tonight", "this night")
    day, _, part = words.rpartition(" ")
    today, ahead = datetime.combine(wall_time(actor.now, actor.zone), time()), int(day == "next")
    if part == "month":
        first = today + relativedelta(months=ahead, day=1)
        return first, first + relativedelta(months=1)
    if part in ("week", "weekend"):
        monday = today + timedelta(days=-today.weekday(), weeks=ahead)
        return monday + timedelta(days=5 * (part == "weekend")), monday + timedelta(weeks=1)
    midnight = datetime.combine(date_of(actor, day if part in HOURS else words), time())
    opens, closes = HOURS.get(part, (0, 24))
    return midnight + timedelta(hours=opens), midnight + timedelta(hours=closes)


def _unanswered(actor: Actor, reminder: Reminder, since: datetime) -> Iterator[datetime]:
    for each in timing.live_of(actor.session, reminder):
        yield each.ring_at if each.state == OccurrenceState.WAITING and each.ring_at else each.due_at
    unfired = max(since, reminder.fired_through + timing.SECOND)
    yield from timing.schedule_of(reminder).upcoming(unfired, MOST_TIMES)
