"""What every tool is given, and the registry of tools."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeVar, get_args
from zoneinfo import ZoneInfo

from reminderd.core.actor import Actor
from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.when.errors import TimeError
from reminderd.when.instants import localize, parse_moment, wall_time
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
WEEKDAYS = get_args(Weekday)
Tool = TypeVar("Tool", bound=Callable[..., str])

TOOLS: dict[str, Callable[..., str]] = {}


def tool(function: Tool) -> Tool:
    """Offer a function to Claude. It takes a Scope first; the rest, and its docstring, make its schema."""
    TOOLS[function.__name__] = function
    return function


@dataclass
class Scope:
    """The user and chat come from the message, so no tool can be talked into reaching another's."""

    actor: Actor  # Replaced for each call, which has a transaction of its own.
    origin: Json
    untrusted: bool
    continues: bool  # The message answers a question, so it cannot be read alone.
    held: list[Change] = field(default_factory=list)  # These wait for the user's confirmation.
    counted_from_now: set[datetime] = field(default_factory=set)

    def instant(self, timestamp: str) -> datetime:
        return localize(parse_moment(timestamp), self.actor.zone)

    def schedule(
        self, timestamp: str, repeat: str | None, weekday: Weekday | None = None, timezone: str | None = None
    ) -> Schedule:
        zone = find_zone(timezone) if timezone else self.actor.zone
        start = self.start(timestamp, weekday, zone, must_agree=bool(timezone))
        schedule = Schedule.checked(start, zone, repeat or None, zone_named=bool(timezone))
        if schedule.rule and not schedule.is_elapsed:
            return Schedule.checked(wall_time(start, zone), zone, repeat, zone_named=bool(timezone))
        return schedule

    def start(self, timestamp: str, weekday: Weekday | None, zone: ZoneInfo, must_agree: bool) -> datetime:
        """Naive if it is a time on the user's clock, aware if it is a fixed instant."""
        moment = parse_moment(timestamp)
        instant = localize(moment, zone)
        local = instant.astimezone(zone)
        if weekday and weekday != WEEKDAYS[local.weekday()]:
            raise TimeError(f"{local:%F} is a {local:%A}, not a {weekday}. Use find_weekday, or ask.")
        if moment.tzinfo and moment.utcoffset() != local.utcoffset():
            if must_agree:
                raise TimeError(f"That offset is wrong for {zone.key} on that date. Leave the offset out.")
            return instant
        wall = moment.replace(tzinfo=None)
        is_fixed = local.second or instant in self.counted_from_now or localize(wall, zone) != instant
        return instant if is_fixed else wall
