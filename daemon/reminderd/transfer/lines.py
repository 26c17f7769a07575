"""What a line of a JSON Lines import may hold."""

from dataclasses import fields
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import Annotated, Any, Literal, NotRequired, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainValidator,
    Tag,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from typing_extensions import TypedDict

from reminderd.actions.notes import checked_path
from reminderd.core import limits
from reminderd.core.checks import checked_text
from reminderd.medicines.names import NAME_LENGTH
from reminderd.plans.overriding import MOST_SILENCES
from reminderd.plans.version import Why
from reminderd.store import versions
from reminderd.store.shapes import (
    Ceiling,
    LedgerEntry,
    Origin,
    StockWarnings,
    StoredDosage,
    StoredOverride,
    StoredStage,
    StoredVersion,
    WatchedDose,
)
from reminderd.store.tables import OccurrenceState, ReminderKind, ReminderStatus, StoppedBy
from reminderd.text.language import Refusal
from reminderd.when.grammar.results import DayTimes
from reminderd.when.instants import check_year, parse_moment
from reminderd.when.plan import AMOUNT_LENGTH, LONGEST_STAGE_DAYS, MOST_STAGES
from reminderd.when.rules import MOST_COUNTED
from reminderd.when.schedule import Schedule
from reminderd.when.zones import find_zone


class DatedAmount(TypedDict):
    """The amount of every dose from a wall time on."""

    start: str
    amount: str


class SkippedRange(TypedDict):
    """Wall times, from `start` up to `end`, in which a series does not ring."""

    start: str
    end: str
    is_pause: bool


def checked_by(check: Any) -> AfterValidator:
    """Wraps one of the core's checks, so that its refusal is reported against the field."""

    def validate(value: object) -> object:
        try:
            return check(value)
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None

    return AfterValidator(validate)


def _moment(value: object) -> datetime:
    return parse_moment(str(value))


def _instant(value: object) -> datetime:
    if (moment := _moment(value)).tzinfo is None:
        raise ValueError("Give it an offset, like 2027-01-04T09:30Z.")
    return moment.astimezone(UTC)


def _wall(text: str) -> str:
    if (moment := parse_moment(text)).tzinfo:
        raise ValueError("Give a wall time, with no offset.")
    return moment.isoformat(timespec="seconds")


def _checked_amount(change: DatedAmount) -> DatedAmount:
    if not 0 < len(change["amount"]) <= AMOUNT_LENGTH:
        raise ValueError(f"An amount can have up to {AMOUNT_LENGTH} characters.")
    return change | {"start": _wall(change["start"])}


def _checked_range(skip: SkippedRange) -> SkippedRange:
    return skip | {"start": _wall(skip["start"]), "end": _wall(skip["end"])}


def _checked_override(stored: StoredOverride) -> StoredOverride:
    override = versions.read_override(stored)
    for at in filter(None, (override.start, override.end)):
        _wall(at.isoformat())
    if len(override.amount or "") > AMOUNT_LENGTH or any(clock.tzinfo for clock in override.clocks):
        raise ValueError(f"Give an amount of up to {AMOUNT_LENGTH} characters, and times with no offset.")
    return stored


def _checked_version(fields: StoredVersion) -> StoredVersion:
    for override in fields["overrides"]:
        _checked_override(override)
    _checked_stages(fields["stages"]["stages"] if fields["stages"] else [])
    for at in fields["omitted"]:
        _instant(at)
    fields |= {
        "timezone": zone_named(fields["timezone"]).key,
        "made_at": _instant(fields["made_at"]).isoformat(),
    }
    versions.from_fields(dict(fields)).plan.validated()
    return fields


def _checked_stages(stages: list[StoredStage]) -> list[StoredStage]:
    for stage in stages:
        count_is_sound = stage["count"] is None or 0 < stage["count"] <= MOST_COUNTED
        if not (count_is_sound and 0 <= stage.get("break_days", 0) <= LONGEST_STAGE_DAYS):
            raise ValueError(
                f"A stage has 1 to {MOST_COUNTED} times, and 0 to {LONGEST_STAGE_DAYS} break_days."
            )
    return stages


def _checked_origin(origin: Origin) -> Origin:
    if len(origin.get("details", "")) > limits.TEXT_LENGTH:
        raise ValueError(f"Its details can have up to {limits.TEXT_LENGTH} characters.")
    if event := origin.get("event"):
        zone = zone_named(event["timezone"])
        Schedule.checked(parse_moment(event["anchor"]), zone, event["rule"])
        if not all(0 < lead <= limits.WARNING_LEAD.total_seconds() for lead in event["warnings"]):
            raise ValueError("A warning can be up to a year ahead.")
        origin["event"] = event | {"timezone": zone.key, "anchor": parse_moment(event["anchor"]).isoformat()}
    return origin


def _checked_entry(entry: LedgerEntry) -> LedgerEntry:
    if not (entry.get("is_correction") or entry["quantity"] >= 0) or not abs(entry["quantity"]) < 1e9:
        raise ValueError("Give a quantity of 0 or more.")
    return entry | {"at": _instant(entry["at"]).isoformat()}


def _checked_watch(dose: WatchedDose) -> WatchedDose:
    _instant(dose.get("snoozed_until", dose["ring_at"]))
    return dose | {"ring_at": _instant(dose["ring_at"]).isoformat()}


def _checked_ceiling(ceiling: Ceiling) -> Ceiling:
    is_sound = 0 <= ceiling.get("gap_seconds", 0) <= limits.LONGEST_GAP.total_seconds()
    if not (is_sound and 0 < ceiling.get("most", 1) < 1e9):
        raise ValueError(f"Give a gap of up to {limits.LONGEST_GAP.days} days, and a most above 0.")
    return ceiling


def _day_part(name: str) -> str:
    if name not in (parts := [part.name for part in fields(DayTimes)]):
        raise ValueError(f"The parts of a day are {', '.join(parts)}.")
    return name


def _bool_as_text(value: object) -> object:
    return str(value) if isinstance(value, bool) else value  # Otherwise true is read as 1.


zone_named = lru_cache(maxsize=1024)(find_zone)

Id = Annotated[int, Field(gt=-(2**63), lt=2**63), BeforeValidator(_bool_as_text)]
Count = Annotated[int, Field(ge=0, lt=2**30)]
Serial = Annotated[int, Field(gt=-(2**30), lt=2**30)]
Moment = Annotated[datetime, PlainValidator(_moment)]
Instant = Annotated[datetime, PlainValidator(_instant)]
ClockTime = Annotated[str, AfterValidator(lambda text: f"{time.fromisoformat(text):%H:%M}")]
Zone = Annotated[str, AfterValidator(lambda name: zone_named(name).key)]
Day = Annotated[
    str,
    AfterValidator(
        lambda text: check_year(datetime.combine(date.fromisoformat(text), time())).date().isoformat()
    ),
]
NotePath = Annotated[str, checked_by(checked_path)]
Channel = Literal["telegram", "terminal"]
Nag = Annotated[
    int,
    Field(ge=int(limits.NAG_INTERVALS[0].total_seconds()), le=int(limits.NAG_INTERVALS[1].total_seconds())),
]
Lead = Annotated[int, Field(ge=1, le=int(limits.WARNING_LEAD.total_seconds()))]


class Strict(BaseModel):
    # A misspelt "repeat" must not quietly make a one-off.
    model_config = ConfigDict(extra="forbid")


class UserLine(Strict):
    type: Literal["user"]
    user_id: Id
    name: str = ""
    allowed: bool | None = None
    app_language: str | None = None
    language: str | None = None
    zone: Zone | None = None
    country: str | None = None
    hours: Literal[12, 24] | None = None
    day_times: dict[Annotated[str, AfterValidator(_day_part)], ClockTime] = {}
    quiet_hours: Annotated[list[ClockTime], Field(min_length=2, max_length=2)] | None = None
    always_nag: bool = False


class ChatLine(Strict):
    type: Literal["chat"]
    channel: Literal[Channel, "apprise"] = "telegram"
    chat_id: Id
    allowed: bool = False
    held_until: Instant | None = None
    url: str | None = None


class HoldLine(Strict):
    type: Literal["hold"]
    chat_id: Annotated[Id, Field(lt=0)]
    user_id: Id
    until: Instant


class TripLine(Strict):
    type: Literal["trip"]
    channel: Channel = "telegram"
    chat_id: Id
    user_id: Id
    zone: Zone
    first_day: Day
    last_day: Day
    home: Zone | None = None
    wake_at: Instant | None = None


class NoteLine(Strict):
    type: Literal["note"]
    channel: Channel = "telegram"
    chat_id: Id
    path: NotePath
    content: Annotated[str, Field(max_length=limits.NOTE_LENGTH)]


Name = Annotated[str, Field(min_length=1, max_length=NAME_LENGTH), AfterValidator(str.casefold)]
Unit = Annotated[str, Field(max_length=AMOUNT_LENGTH)]
Size = Annotated[float, Field(gt=0, lt=1e9)]


class StockEntry(LedgerEntry):
    unit: NotRequired[str]  # In format 2, the count gave the stock's unit or strength.


class MedicineField(Strict):
    name: Name
    dependant: None = Field(None, alias="for")
    strength: Unit | None = None
    quantity: Size | None = None
    unit: Unit | None = None
    as_needed: bool = False
    gap_hours: Annotated[float, Field(gt=0, le=limits.LONGEST_GAP.days * 24)] | None = None
    most_doses: Size | None = None


class StockLine(Strict):
    type: Literal["stock"]
    channel: Channel = "telegram"
    chat_id: Id
    user_id: Id
    name: Annotated[str, checked_by(checked_text)]
    reminder_uids: list[str] = []
    unit: Unit | None = None  # Format 2 has none.
    strength: Unit | None = None
    is_strength_assumed: bool = False
    per_dose: Size | None = None
    ledger: Annotated[
        list[Annotated[StockEntry, AfterValidator(_checked_entry)]],
        Field(min_length=1, max_length=limits.LEDGER_ENTRIES + 2),
    ]
    warn_days: Annotated[int, Field(ge=1, le=limits.WARNING_LEAD.days)] = 7
    warned: StockWarnings | None = None


class Pair(Strict):
    person_id: Annotated[Id, Field(gt=0)]
    carer_id: Annotated[Id, Field(gt=0)]

    @model_validator(mode="after")
    def _are_two(self) -> Self:
        if self.person_id == self.carer_id:
            raise ValueError("The person and the carer must differ.")
        return self


class LinkLine(Pair):
    type: Literal["link"]
    suspended: bool = False


class ShareLine(Pair):
    type: Literal["share"]
    uid: str
    set_by_carer: bool = False
    alert_seconds: Annotated[int, Field(ge=60, le=int(limits.LONGEST_ALERT_DELAY.total_seconds()))] | None = (
        None
    )
    since: Instant | None = None
    watched: dict[str, Annotated[WatchedDose, AfterValidator(_checked_watch)]] = {}


class Progress(Strict):
    anchor: str
    follows_user: bool = False
    omitted: list[str] = Field([], validation_alias=AliasChoices("omitted", "exceptions"))
    amount: str | None = None
    # Those that `amounts` and `skips` cannot hold.
    overrides: Annotated[
        list[Annotated[StoredOverride, AfterValidator(_checked_override)]], Field(max_length=MOST_STAGES + 1)
    ] = []
    before: Serial = Field(0, validation_alias=AliasChoices("before", "counted"))
    before_course: Serial = 0
    added: list[Count] = Field([], validation_alias=AliasChoices("added", "made_up"))
    made_at: Instant | None = None  # Format 2 has none. The second of each pair of names is from that too.
    why: Why = Why.SET
    come: Count = 0
    fired_through: Instant
    warned_through: Instant
    stopped_by: StoppedBy | Literal["user"] | None = Field(
        None, validation_alias=AliasChoices("stopped_by", "paused_by")
    )
    paused_until: Instant | None = None  # Only in format 2.
    cancelled_at: Instant | None = None
    problem: str | None = None
    status: ReminderStatus
    due_at: Instant | None = None
    wake_at: Instant | None = None


class HistoryRow(Strict):
    id: Count = 0
    due_at: Instant
    state: OccurrenceState
    ring_at: Instant | None = None
    serial: Count | None = None
    number: Count | None = None
    amount: str | None = None
    missed: Count = 0
    nags: Count = 0
    sent_at: Instant | None = None
    message_id: Id | None = None
    answered_at: Instant | None = None
    answered_by: Id | None = None
    taken_at: Instant | None = None
    taken_amount: str | None = None
    label: str | None = None
    quantity: Size | None = None
    unit: Unit | None = None
    strength: Unit | None = None
    cause: str | None = None


class VersionRow(Strict):
    replaced_at: Instant
    fields: Annotated[StoredVersion, AfterValidator(_checked_version)]


class PlanField(Strict):
    rule: str | None = None  # Default: the line's repeat.
    stages: Annotated[
        list[StoredStage], Field(min_length=1, max_length=MOST_STAGES), AfterValidator(_checked_stages)
    ]
    cycles: bool = False
    begun: Count = 0


class ReminderLine(Strict):
    type: Literal["reminder"] = "reminder"
    chat_id: Id
    text: Annotated[str, checked_by(checked_text)]
    next_at: Moment | None
    id: int = 0
    uid: Annotated[str, Field(min_length=1, max_length=255)] | None = None
    channel: Channel = "telegram"
    user_id: Id | None = None
    status: ReminderStatus = ReminderStatus.ACTIVE
    timezone: str | None = None
    repeat: str | None = None
    medicine: MedicineField | None = None  # Left out, it is read from the text.
    other_names: Annotated[list[Name], Field(max_length=10 * limits.OTHER_NAMES)] | None = None
    dosage: StoredDosage | None = None
    left: int | None = None  # It follows from the rest, and is not read.
    plan: PlanField | None = None
    amounts: Annotated[
        list[Annotated[DatedAmount, AfterValidator(_checked_amount)]], Field(max_length=MOST_STAGES + 1)
    ] = Field(default_factory=list)  # A default of [] would be deep-copied for each line.
    skips: Annotated[
        list[Annotated[SkippedRange, AfterValidator(_checked_range)]],
        Field(max_length=2 * MOST_SILENCES),
    ] = Field(default_factory=list)
    created_at: Instant | None = None
    kind: ReminderKind = ReminderKind.PLAIN
    note: NotePath | None = None
    origin: Annotated[Origin, AfterValidator(_checked_origin)] | None = None
    nag_seconds: Nag | None = None
    warnings: Annotated[tuple[Lead, ...], Field(max_length=limits.WARNINGS)] = ()
    ceiling: Annotated[Ceiling, AfterValidator(_checked_ceiling)] | None = None
    progress: Progress | None = None
    history: tuple[HistoryRow, ...] = ()
    versions: tuple[VersionRow, ...] = ()

    @property
    def author(self) -> int:
        return self.chat_id if self.user_id is None else self.user_id


CareLine = StockLine | LinkLine | ShareLine
Line = UserLine | ChatLine | HoldLine | TripLine | NoteLine | ReminderLine | CareLine

_reader: TypeAdapter[Line] = TypeAdapter(
    Annotated[
        Annotated[UserLine, Tag("user")]
        | Annotated[ChatLine, Tag("chat")]
        | Annotated[HoldLine, Tag("hold")]
        | Annotated[TripLine, Tag("trip")]
        | Annotated[NoteLine, Tag("note")]
        | Annotated[StockLine, Tag("stock")]
        | Annotated[LinkLine, Tag("link")]
        | Annotated[ShareLine, Tag("share")]
        | Annotated[ReminderLine, Tag("reminder")],
        Discriminator(
            lambda value: value.get("type", "reminder") if isinstance(value, dict) else None,
            custom_error_type="not_a_line",
            custom_error_message="Write one JSON object a line: "
            "a reminder, user, chat, note, trip, hold, stock, link or share",
        ),
    ]
)


def read_line(number: int, raw: bytes) -> Line:
    try:
        return _reader.validate_json(raw)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
    if raw.startswith(b"["):
        raise fault(number, "", "This is a JSON array. Write one object a line, as `reminderd export` does")
    if first["type"] == "json_invalid":
        cause = first["ctx"]["error"].replace("line 1 ", "")
        raise fault(number, "", f"This is not a whole JSON object ({cause}). Write one a line, in UTF-8")
    said = {"extra_forbidden": "There is no such field", "missing": "This field is needed"}
    problem = said.get(first["type"], first["msg"].removeprefix("Value error, "))
    raise fault(number, ".".join(map(str, first["loc"][1:]))[:80], problem)


def fault(number: int, field: str, problem: object) -> Refusal:
    place = f"Line {number}, {field}" if field else f"Line {number}"
    cause = ValueError(str(problem).rstrip("."))  # Like the fields that it names, it is only in English.
    return Refusal("{place}: {problem}. Nothing was imported.", place=place, problem=cause)
