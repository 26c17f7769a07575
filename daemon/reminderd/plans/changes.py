"""Everything that can be asked of a plan. `replan` carries these out."""

from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from reminderd.plans.version import Override, Version
from reminderd.when.errors import Complaint
from reminderd.when.plan import Plan


class Impossible(Complaint):
    """The plan, as it stands, cannot be changed in that way."""


@dataclass(frozen=True)
class NewTimes:
    """Gives it new times. An end and stages that `plan` does not give stay as they were."""

    plan: Plan
    follows_user: bool
    is_exact: bool = (
        False  # As a calendar gives it: `plan` alone says when it ends, and which dates it omits.
    )


@dataclass(frozen=True)
class ChosenStart:
    """Puts the next dose at an earlier or later one of its times. The user knows what gap that leaves."""

    start: datetime


@dataclass(frozen=True)
class NewZone:
    """Keeps its clock times in another zone."""

    zone: ZoneInfo
    follows_user: bool = True
    was_assumed: bool = False  # The old zone was only a guess, so no time has been jumped over.


@dataclass(frozen=True)
class Edited:
    """Replaces the request that set it. The doses that have come count as the first of the new one."""

    version: Version


@dataclass(frozen=True)
class BackTo:
    """Returns to an earlier version, with the doses that have come since."""

    version: Version


@dataclass(frozen=True)
class CountFromDone:
    """Begins anew a repeat that counts from Done."""

    start: datetime


@dataclass(frozen=True)
class EndOn:
    day: date


@dataclass(frozen=True)
class EndAfterRings:
    """Ends it once so many more doses have rung. Its last stage, if it has stages, goes on until then."""

    count: int
    zone: ZoneInfo  # Its user's. A series that has ended does not travel with them.


@dataclass(frozen=True)
class AddUnusedDoses:
    """Adds to a course as many doses as skips and pauses have used up."""

    zone: ZoneInfo  # As above.


@dataclass(frozen=True)
class UsualAmount:
    """Gives it the amount of a new text."""

    amount: str | None
    is_new_medicine: bool = False


@dataclass(frozen=True)
class EndPause:
    """Ends the pause that it is in, or else calls off those that are still to come."""


@dataclass(frozen=True)
class TakeBackSkips:
    """Takes back the skips in a stretch: those of single doses, and the overrides."""

    start: datetime
    end: datetime
    ends_pauses: bool = False  # Also those that were set to begin on a date.


# An override is a change too: it is added.
PlanChange = (
    NewTimes
    | ChosenStart
    | NewZone
    | Edited
    | BackTo
    | CountFromDone
    | EndOn
    | EndAfterRings
    | AddUnusedDoses
    | UsualAmount
    | Override
    | EndPause
    | TakeBackSkips
)
