"""An item's alarms: those before its time warn, and those after it ring."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reminderd.core import limits
from reminderd.transfer.calendar_items import Item
from reminderd.transfer.calendar_times import Times
from reminderd.when.errors import TimeError
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.schedule import Schedule

TIMES_CHECKED = 30


@dataclass(frozen=True)
class Alarms:
    schedule: Schedule
    warnings: tuple[timedelta, ...]  # The nearest first.
    later: list[Schedule]
    lost: int  # How many cannot be read or kept.


def read_alarms(times: Times, item: Item, schedule: Schedule) -> Alarms:
    """Reads an item's alarms. For a whole day, an alarm on that day takes the place of the default time."""
    instants, lost = set(), 0
    for alarm in item.walk("VALARM"):
        try:
            if "TRIGGER" in alarm and alarm.get("ACTION") != "NONE":
                instants.add(times.alarm(item, alarm["TRIGGER"], schedule))
        except (ValueError, TypeError, AttributeError, OverflowError):
            lost += 1
    after = sorted(at for at in instants if timedelta() <= at - schedule.first <= limits.WARNING_LEAD)
    if after and times.is_whole_day(item) and _day(after[0], schedule) == _day(schedule.first, schedule):
        schedule = _shifted(schedule, after[0]) or schedule
    leads = sorted(schedule.first - at for at in instants)
    warnings = [lead for lead in leads if SECOND <= lead <= limits.WARNING_LEAD]
    later = [_shifted(schedule, at) for at in after if at > schedule.first]
    kept = list(filter(None, later))[: limits.WARNINGS]
    lost += len(later) - len(kept) + len(warnings[limits.WARNINGS :])
    return Alarms(schedule, tuple(warnings[: limits.WARNINGS]), kept, lost)


def _day(instant: datetime, schedule: Schedule) -> int:
    return wall_time(instant, schedule.zone).toordinal()


def _shifted(schedule: Schedule, first: datetime) -> Schedule | None:
    """Shifts each time of a schedule by as much as its first. Returns None if no rule can say that."""
    zone = schedule.zone
    if not schedule.rule:
        return replace(schedule, start=first if schedule.start.tzinfo else wall_time(first, zone))
    delay = wall_time(first, zone) - wall_time(schedule.first, zone)

    def shift(at: datetime) -> datetime:
        return localize(wall_time(at, zone) + delay, zone)

    whole = schedule.unskipped
    try:
        moved = (whole.ending_at(shift(whole.last)) if whole.last else whole).moved(wall_time(first, zone))
    except TimeError:
        return None
    if moved.upcoming(first, TIMES_CHECKED) != list(map(shift, whole.upcoming(whole.first, TIMES_CHECKED))):
        return None
    return replace(moved, skipped=frozenset(map(shift, schedule.skipped)))
