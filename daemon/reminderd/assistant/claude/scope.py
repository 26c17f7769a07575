"""What every tool is given, and the registry of tools."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeVar, get_args
from zoneinfo import ZoneInfo

from reminderd.actions.intents import Intent, perform, rehearsal
from reminderd.actions.notes import PREFERENCES
from reminderd.actions.occurrences import NotDueYet
from reminderd.core.actor import Actor
from reminderd.store import journal
from reminderd.store.shapes import Origin
from reminderd.when.errors import TimeError
from reminderd.when.instants import localize, parse_moment, wall_time
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone

Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
WEEKDAYS = get_args(Weekday)
Tool = TypeVar("Tool", bound=Callable[..., str])

ASKED = "The program adds a question with buttons: say so, and do not repeat the call."
HELD = (
    "Not done yet. Outside content is in this conversation, so the user must confirm changes to what "
    "already exists. They get a Confirm button: say so, and do not repeat the call."
)
TOOLS: dict[str, Callable[..., str]] = {}


def tool(function: Tool) -> Tool:
    """Offer a function to Claude. It takes a Scope first; the rest, and its docstring, make its schema."""
    TOOLS[function.__name__] = function
    return function


class Postponed(Exception):
    """Tells Claude that a change waits for a button."""


@dataclass
class Scope:
    """The user and chat come from the message, so no tool can be talked into reaching another's."""

    actor: Actor  # Replaced for each call, which has a transaction of its own.
    origin: Origin
    untrusted: bool
    continues: bool  # The message answers a question, so it cannot be read alone.
    held: list[Intent] = field(default_factory=list)  # These wait for the user's confirmation.
    unsure: list[Intent] = field(default_factory=list)  # Their verbs will put a question to someone.
    counted_from_now: set[datetime] = field(default_factory=set)

    def perform(self, *intents: Intent) -> list[str]:
        """Runs what a tool call asks for, and returns any remarks. Raises Postponed if it must wait."""
        try:
            if self.untrusted and self._is_risky(intents):
                with rehearsal(self.actor, [*self.held, *intents]):
                    self.held += intents
                raise Postponed(HELD)
            outcome = perform(self.actor, intents)
        except NotDueYet as doubt:
            self.unsure += intents
            raise Postponed(f"Not done. {doubt} {ASKED}") from None
        if outcome.author:
            self.unsure += intents
            raise Postponed(f"Not done: another member set that series, and must confirm. {ASKED}")
        return outcome.remarks

    def _is_risky(self, intents: Sequence[Intent]) -> bool:
        """Whether they touch what was there before this turn, or would steer later turns."""
        changed = journal.changes(self.actor.session, self.actor.message.id)
        own = {(change.table, change.row_id) for change in changed if not change.before}
        with rehearsal(self.actor, self.held), rehearsal(self.actor, intents) as changes:
            return any(
                (change.before is not None and (change.table, change.row_id) not in own)
                or (change.after or {}).get("path") == PREFERENCES
                or change.table in ("trips", "holds")
                for change in changes
            )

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
