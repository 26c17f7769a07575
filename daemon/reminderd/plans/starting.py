"""Which of some new times is the first to be used, and which of them stands for an old one.

Each function takes the new times as an endless series, and most return it with another start.
"""

from collections.abc import Collection
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from reminderd.plans.record import DoseEntry, Record
from reminderd.plans.remainder import Remainder
from reminderd.plans.version import Version
from reminderd.when.instants import DAY, SECOND, localize, midnight, wall_time
from reminderd.when.schedule import Schedule

ABOUT_A_DAY = timedelta(hours=22)  # A day is shorter when the clocks go forward.
TIMES_COMPARED = 8


def are_the_same(one: Schedule, other: Schedule, now: datetime) -> bool:
    return one.upcoming(now, TIMES_COMPARED) == other.upcoming(now, TIMES_COMPARED)


def not_before(times: Schedule, instant: datetime) -> Schedule:
    return times.begun_at(times.after(instant - SECOND) or times.first)


def clear_of(times: Schedule, last: datetime | None, now: datetime, *, may_be_late: bool = False) -> Schedule:
    """Starts at the first time to come that is at least half a gap after the last dose.

    With `may_be_late` it starts at the one that has just passed, if ringing that now crowds no other.
    """

    def is_clear(slot: datetime, rings_at: datetime, earlier: datetime | None) -> bool:
        return earlier is None or rings_at - earlier >= times.gap_before(slot) / 2

    slot = not_before(times, now).first
    passed = times.latest(now - SECOND) if may_be_late else None
    if passed and is_clear(passed, now, last) and is_clear(slot, slot, now):
        return times.begun_at(passed)
    while not is_clear(slot, slot, last) and (following := times.after(slot)):
        slot = following
    return times.begun_at(slot)


def from_now(times: Schedule, now: datetime) -> Schedule:
    """Starts at the first of the rule's times after now, even if that is before their start."""
    while (earlier := times.previous(times.first)) and earlier > now:
        times = times.begun_at(earlier)
    return times


def with_silent_times(
    times: Schedule, version: Version, rest: Remainder, dealt_with: Collection[datetime], now: datetime
) -> Schedule:
    """Starts at the times that will not ring, if they come just before the start.

    People name the next time that rings. Starting there would give back the doses that are skipped before it.
    `dealt_with` has the old times that were skipped, moved or taken ahead, one by one.
    """
    old, zone = version.plan, times.zone
    if rest.next is None:
        return times
    since = max(now, localize(midnight(rest.next, old.zone), zone))
    silences = [span.override for span in version.unpaused.silences]
    slot: datetime | None = times.first
    while slot and (slot := times.previous(slot)) and slot >= since:
        wall, day_begins = wall_time(slot, zone), localize(midnight(slot, zone), old.zone)
        around = with_one_earlier(times.begun_at(slot))
        if any(each.covers(wall) for each in silences) or any(
            counterpart(at, old.zone, around) == slot for at in dealt_with
        ):
            times = times.begun_at(slot)
        elif old.is_even or old.count_between(day_begins, day_begins + DAY):
            break  # Only the days of a break may lie in between.
    return times


def after_doses_left_behind(times: Schedule, version: Version, record: Record, now: datetime) -> Schedule:
    """Starts after the doses that an earlier change left at their old times, if those are still to come."""
    for entry in record.entries:
        is_left_behind = not record.has_come(entry) and (entry.serial or 0) <= version.before
        if is_left_behind and entry.due > now:
            times = not_before(times, nearest(entry.due, version.plan.zone, times) + SECOND)
    return times


def is_same_dose(entry: DoseEntry, times: Schedule) -> bool:
    """Returns whether the first new time belongs to a dose that has come, and not to the next dose.

    So it does for today's 08:00, unanswered, moved to 09:00.
    """
    gap, slot = times.gap_before(times.first), times.first
    is_same_day = midnight(slot, times.zone) == midnight(entry.due, times.zone)
    return slot - entry.due < gap / 2 or (is_same_day and gap > ABOUT_A_DAY)


def nearest(instant: datetime, old_zone: ZoneInfo, times: Schedule) -> datetime:
    """Returns the new time for an old one, which may be the one before the start. With none, the old time."""
    return counterpart(instant, old_zone, with_one_earlier(times)) or instant


def counterpart(instant: datetime, old_zone: ZoneInfo, times: Schedule) -> datetime | None:
    """Returns the time that stands for an old one, if any does.

    That is the one on its day if there is one a day, and else the nearest on its day or within half a gap.
    """
    wall = wall_time(instant, old_zone)
    at = instant if times.is_elapsed else localize(wall, times.zone)
    around = [slot for slot in (times.latest(at), times.after(at)) if slot]
    if not around:
        return None
    gap = max(times.gap_before(slot) for slot in around)
    same_day = [slot for slot in around if midnight(slot, times.zone) == datetime.combine(wall, time())]
    if len(same_day) == 1 and times.gap_before(same_day[0]) > ABOUT_A_DAY:
        return same_day[0]
    near = [slot for slot in around if abs(slot - at) <= gap / 2] or same_day
    return min(near, key=lambda slot: abs(slot - at), default=None)


def with_one_earlier(times: Schedule) -> Schedule:
    return times.begun_at(times.previous(times.first) or times.first)
