"""Times on the clock that will apply to them, which a trip ahead may change."""

from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from reminderd.actions import travel
from reminderd.core.actor import Actor
from reminderd.text.language import Translator
from reminderd.when.instants import wall_time


@dataclass(frozen=True)
class LocalTimes:
    translator: Translator
    present_zone: ZoneInfo
    changes: list[tuple[datetime, ZoneInfo]]

    @classmethod
    def of(cls, actor: Actor) -> "LocalTimes":
        changes = [] if actor.chat.is_group else travel.zone_changes(actor, (actor.person or actor.user).id)
        return cls(actor.translator, actor.zone, changes)

    def zone(self, instant: datetime) -> ZoneInfo:
        return next((zone for at, zone in reversed(self.changes) if at <= instant), self.present_zone)

    def wall(self, instant: datetime) -> datetime:
        return wall_time(instant, self.zone(instant))

    def clock(self, instant: datetime) -> str:
        return self.translator.clock(self.wall(instant).time())

    def zone_note(self, instant: datetime) -> str:
        """Names the zone, unless it is the present one."""
        return "" if (zone := self.zone(instant)) == self.present_zone else f" ({zone})"

    def moment(self, instant: datetime) -> str:
        return replace(self.translator, zone=self.zone(instant)).moment(instant) + self.zone_note(instant)
