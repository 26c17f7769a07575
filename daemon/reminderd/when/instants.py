"""Reads single moments, places them in a zone and adds to them."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from reminderd.when.errors import TimeError

Unit = Literal["seconds", "minutes", "hours", "days", "weeks", "months", "years"]

SECOND, MINUTE, DAY = timedelta(seconds=1), timedelta(minutes=1), timedelta(days=1)
GRACE = MINUTE  # Anything more is late.
YEARS = range(1900, 9001)


def localize(moment: datetime, zone: ZoneInfo) -> datetime:
    """Gives the instant in UTC. A skipped wall time moves forward, and a repeated one is the first."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone, fold=0)
    return moment.astimezone(UTC)


def wall_time(moment: datetime, zone: ZoneInfo) -> datetime:
    """Gives what clocks in the zone show, as a naive datetime."""
    return moment.astimezone(zone).replace(tzinfo=None, fold=0) if moment.tzinfo else moment


def midnight(moment: datetime, zone: ZoneInfo) -> datetime:
    """Gives the wall time at which a moment's day begins."""
    return datetime.combine(wall_time(moment, zone), time())


def check_year(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise TimeError(
            "The year {year} is out of range. Use one from {first} to {last}.",
            year=moment.year,
            first=YEARS[0],
            last=YEARS[-1],
        )
    return moment


def parse_moment(text: str, default_time: time | None = None) -> datetime:
    """Reads an ISO 8601 date and time, naive unless it has an offset. A bare date needs `default_time`."""
    problem = TimeError(
        "{words!r} is not a valid date and time. Write it like 2027-01-04T09:30.", words=text[:60]
    )
    text = text.strip().upper()
    if default_time is not None and re.fullmatch(r"[\dW-]+", text):
        text += f"T{default_time}"
    # Python alone would read a bare date as midnight, and the offset in "2027-01-04+02:00" as a time.
    if not re.match(r"[\dW-]+[T ]\d", text):
        raise problem
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise problem from None
    return check_year(moment)


def add_duration(moment: datetime, amount: float, unit: Unit, zone: ZoneInfo) -> datetime:
    """Adds a length of time to a moment.

    Hours and less are elapsed time. Days and more keep the wall clock, and stop at a month's end.
    """
    if unit in ("months", "years") and amount % 1:
        raise TimeError("Part of a month or a year has no exact length. Use whole months, or days.")
    try:
        if unit in ("seconds", "minutes", "hours") or amount == 0:
            result = localize(moment, zone) + timedelta(**{unit: amount})
        elif unit in ("days", "weeks"):
            result = localize(wall_time(moment, zone) + timedelta(**{unit: amount}), zone)
        else:
            months = int(amount) * (12 if unit == "years" else 1)
            result = localize(wall_time(moment, zone) + relativedelta(months=months), zone)
    except (OverflowError, ValueError):
        raise TimeError("That length of time is out of range. Use a shorter duration.") from None
    return check_year(result)
