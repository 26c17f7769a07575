"""How a part of a JSON Lines file is described, and what its fields may hold.

Only reading a file needs pydantic, which is slow to import. So a description is a plain dataclass.
"""

import dataclasses
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Annotated, Any, ClassVar, Literal, dataclass_transform

from reminderd.actions.notes import checked_path
from reminderd.core import limits
from reminderd.core.checks import checked_text
from reminderd.medicines.dependants import checked_name
from reminderd.medicines.names import NAME_LENGTH
from reminderd.store import shapes, versions
from reminderd.store.shapes import Json
from reminderd.store.tables import Row
from reminderd.text.language import Refusal
from reminderd.when.grammar.results import DayTimes
from reminderd.when.instants import check_year, parse_moment
from reminderd.when.plan import AMOUNT_LENGTH, LONGEST_STAGE_DAYS
from reminderd.when.rules import MOST_COUNTED
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone


@dataclass_transform(kw_only_default=True, field_specifiers=(dataclasses.field,))
class Fields:
    """A JSON object in the file. A field that is named like a column is written from it, and read into it."""

    __pydantic_config__: ClassVar[Json] = {"extra": "forbid"}  # A misspelt "repeat" must not make a one-off.
    _defaults: ClassVar[Json]  # By each field's name.
    writes_empty_fields: ClassVar = False

    def __init_subclass__(cls) -> None:
        form: Any = dataclasses.dataclass(kw_only=True, eq=False)(cls)
        cls._defaults = {
            each.name: each.default_factory() if callable(each.default_factory) else each.default
            for each in dataclasses.fields(form)
        }

    @classmethod
    def written(cls, row: Row, /, **given: object) -> Json:
        """Returns a row in this form. The fields that are not `given` are its columns."""
        record, loaded = {}, vars(row) | given  # That is much faster than asking the row for each.
        for name, default in cls._defaults.items():
            value = loaded[name] if name in loaded else getattr(row, name)
            if value or value != default or cls.writes_empty_fields:
                record[name] = value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value
        return record

    def columns(self, table: type[Row]) -> Json:
        """Returns the fields that are columns of a table."""
        names = _column_names(table.__tablename__)
        return {name: value for name, value in vars(self).items() if name in names}


@cache
def _column_names(table: str) -> frozenset[str]:
    return frozenset(Row.metadata.tables[table].c.keys())


class Check:
    """What a field may hold, for use in `Annotated`.

    `before` gets the value as the file has it, and `after` gets it once it has its type. Each returns the
    value to keep, or raises. `bounds` are pydantic's, such as `gt` and `max_length`.
    """

    def __init__(
        self,
        after: Callable[[Any], Any] | None = None,
        before: Callable[[Any], Any] | None = None,
        **bounds: float,
    ) -> None:
        self.after, self.before, self.bounds = after, before, bounds

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        schema = handler(source) | self.bounds
        if self.before:
            schema = core_schema.no_info_before_validator_function(self.before, schema)
        return core_schema.no_info_after_validator_function(self._after, schema) if self.after else schema

    def _after(self, value: object) -> object:
        try:
            return self.after and self.after(value)
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None  # pydantic names the field only for this kind.


def fault(number: int, field: str, problem: object) -> Refusal:
    place = f"Line {number}, {field}" if field else f"Line {number}"
    cause = ValueError(str(problem).rstrip("."))  # Like the fields that it names, it is only in English.
    return Refusal("{place}: {problem}. Nothing was imported.", place=place, problem=cause)


def _instant(value: object) -> datetime:
    if (moment := parse_moment(str(value))).tzinfo is None:
        raise ValueError("Give it an offset, like 2027-01-04T09:30Z.")
    return moment.astimezone(UTC)


def _wall(text: str) -> str:
    if (moment := parse_moment(text)).tzinfo:
        raise ValueError("Give a wall time, with no offset.")
    return moment.isoformat(timespec="seconds")


def _day(text: str) -> str:
    return check_year(datetime.combine(date.fromisoformat(text), time())).date().isoformat()


def _bool_as_text(value: object) -> object:
    return str(value) if isinstance(value, bool) else value  # Otherwise true is read as 1.


def _day_part(name: str) -> str:
    if name not in (parts := [part.name for part in dataclasses.fields(DayTimes)]):
        raise ValueError(f"The parts of a day are {', '.join(parts)}.")
    return name


def checked_entry(entry: shapes.LedgerEntry) -> shapes.LedgerEntry:
    if not (entry.get("is_correction") or entry["quantity"] >= 0) or not abs(entry["quantity"]) < 1e9:
        raise ValueError("Give a quantity of 0 or more.")
    return entry | {"at": _instant(entry["at"]).isoformat()}


def _checked_watch(dose: shapes.WatchedDose) -> shapes.WatchedDose:
    _instant(dose.get("snoozed_until", dose["ring_at"]))
    return dose | {"ring_at": _instant(dose["ring_at"]).isoformat()}


def _checked_override(stored: shapes.StoredOverride) -> shapes.StoredOverride:
    override = versions.read_override(stored)
    for at in filter(None, (override.start, override.end)):
        _wall(at.isoformat())
    if len(override.amount or "") > AMOUNT_LENGTH or any(clock.tzinfo for clock in override.clocks):
        raise ValueError(f"Give an amount of up to {AMOUNT_LENGTH} characters, and times with no offset.")
    return stored


def _checked_stage(stage: shapes.StoredStage) -> shapes.StoredStage:
    count_is_sound = stage["count"] is None or 0 < stage["count"] <= MOST_COUNTED
    if not (count_is_sound and 0 <= stage.get("break_days", 0) <= LONGEST_STAGE_DAYS):
        raise ValueError(f"A stage has 1 to {MOST_COUNTED} times, and 0 to {LONGEST_STAGE_DAYS} break_days.")
    return stage


def _checked_version(stored: shapes.StoredVersion) -> shapes.StoredVersion:
    for override in stored["overrides"]:
        _checked_override(override)
    for stage in stored["stages"]["stages"] if stored["stages"] else []:
        _checked_stage(stage)
    for at in stored["omitted"]:
        _instant(at)
    stored["timezone"] = zone_named(stored["timezone"]).key
    stored["made_at"] = _instant(stored["made_at"]).isoformat()
    versions.from_fields(dict(stored)).plan.validated()
    return stored


def _checked_origin(origin: shapes.Origin) -> shapes.Origin:
    if len(origin.get("details", "")) > limits.TEXT_LENGTH:
        raise ValueError(f"Its details can have up to {limits.TEXT_LENGTH} characters.")
    if event := origin.get("event"):
        zone = zone_named(event["timezone"])
        Schedule.checked(parse_moment(event["anchor"]), zone, event["rule"])
        if not all(0 < lead <= limits.WARNING_LEAD.total_seconds() for lead in event["warnings"]):
            raise ValueError("A warning can be up to a year ahead.")
        origin["event"] = event | {"timezone": zone.key, "anchor": parse_moment(event["anchor"]).isoformat()}
    return origin


def _checked_ceiling(ceiling: shapes.Ceiling) -> shapes.Ceiling:
    is_sound = 0 <= ceiling.get("gap_seconds", 0) <= limits.LONGEST_GAP.total_seconds()
    if not (is_sound and 0 < ceiling.get("most", 1) < 1e9):
        raise ValueError(f"Give a gap of up to {limits.LONGEST_GAP.days} days, and a most above 0.")
    return ceiling


def seconds(least: timedelta, most: timedelta) -> Check:
    return Check(ge=int(least.total_seconds()), le=int(most.total_seconds()))


zone_named = lru_cache(maxsize=1024)(find_zone)

Id = Annotated[int, Check(before=_bool_as_text, gt=-(2**63), lt=2**63)]
UserId = Annotated[int, Check(before=_bool_as_text, gt=0, lt=2**63)]
GroupId = Annotated[int, Check(gt=-(2**63), lt=0)]
Count = Annotated[int, Check(ge=0, lt=2**30)]
Serial = Annotated[int, Check(gt=-(2**30), lt=2**30)]
Size = Annotated[float, Check(gt=0, lt=1e9)]
SizeOrZero = Annotated[float, Check(ge=0, lt=1e9)]
Moment = Annotated[datetime, Check(before=lambda value: parse_moment(str(value)))]  # Perhaps a wall time.
Instant = Annotated[datetime, Check(before=_instant)]
WallTime = Annotated[str, Check(_wall)]
ClockTime = Annotated[str, Check(lambda text: f"{time.fromisoformat(text):%H:%M}")]
Day = Annotated[str, Check(_day)]
Zone = Annotated[str, Check(lambda name: zone_named(name).key)]
Text = Annotated[str, Check(checked_text)]
NotePath = Annotated[str, Check(checked_path)]
MedicineName = Annotated[str, Check(str.casefold, min_length=1, max_length=NAME_LENGTH)]
Dependant = Annotated[str, Check(lambda name: name and checked_name(name))]
OtherNames = Annotated[list[MedicineName], Check(max_length=10 * limits.OTHER_NAMES)]
Unit = Annotated[str, Check(max_length=AMOUNT_LENGTH)]
Channel = Literal["telegram", "terminal"]
DayPart = Annotated[str, Check(_day_part)]
# The shapes of JSON columns, with the checks that the code which reads them relies on.
CheckedCeiling = Annotated[shapes.Ceiling, Check(_checked_ceiling)]
CheckedEntry = Annotated[shapes.LedgerEntry, Check(checked_entry)]
CheckedOrigin = Annotated[shapes.Origin, Check(_checked_origin)]
CheckedOverride = Annotated[shapes.StoredOverride, Check(_checked_override)]
CheckedStage = Annotated[shapes.StoredStage, Check(_checked_stage)]
CheckedVersion = Annotated[shapes.StoredVersion, Check(_checked_version)]
CheckedWatch = Annotated[shapes.WatchedDose, Check(_checked_watch)]
