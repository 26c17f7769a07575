"""What a line of a JSON Lines import may hold."""

from datetime import UTC, datetime, time
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainValidator,
    Tag,
    TypeAdapter,
    ValidationError,
)

from reminderd.actions.notes import checked_path
from reminderd.actions.reminders import checked_text
from reminderd.core import limits
from reminderd.store.tables import OccurrenceState, PausedBy, ReminderKind, ReminderStatus
from reminderd.text.language import Refusal
from reminderd.when.instants import parse_moment
from reminderd.when.zones import find_zone


def checked_by(check: Any) -> AfterValidator:
    """One of the core's own checks, with its refusal reported against the field."""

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


def _no_truth(value: object) -> object:
    return str(value) if isinstance(value, bool) else value  # Otherwise true is read as 1.


zone_named = lru_cache(maxsize=1024)(find_zone)

Id = Annotated[int, Field(gt=-(2**63), lt=2**63), BeforeValidator(_no_truth)]
Count = Annotated[int, Field(ge=0, lt=2**30)]
Moment = Annotated[datetime, PlainValidator(_moment)]
Instant = Annotated[datetime, PlainValidator(_instant)]
ClockTime = Annotated[str, AfterValidator(lambda text: f"{time.fromisoformat(text):%H:%M}")]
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
    zone: Annotated[str, AfterValidator(lambda name: zone_named(name).key)] | None = None
    country: str | None = None
    hours: Literal[12, 24] | None = None
    day_times: dict[Literal["morning", "afternoon", "evening", "night", "day"], ClockTime] = {}
    quiet_hours: Annotated[list[ClockTime], Field(min_length=2, max_length=2)] | None = None
    always_nag: bool = False


class ChatLine(Strict):
    type: Literal["chat"]
    channel: Literal[Channel, "apprise"] = "telegram"
    chat_id: Id
    allowed: bool = False
    held_until: Instant | None = None
    url: str | None = None


class NoteLine(Strict):
    type: Literal["note"]
    channel: Channel = "telegram"
    chat_id: Id
    path: NotePath
    content: Annotated[str, Field(max_length=limits.NOTE_LENGTH)]


class Progress(Strict):
    anchor: str
    follows_user: bool = False
    exceptions: tuple[str, ...] = ()
    counted: Count = 0
    fired_through: Instant
    warned_through: Instant
    paused_by: PausedBy | None = None
    paused_until: Instant | None = None
    cancelled_at: Instant | None = None
    problem: str | None = None
    status: ReminderStatus
    due_at: Instant | None = None
    wake_at: Instant | None = None


class Past(Strict):
    id: Count = 0
    due_at: Instant
    state: OccurrenceState
    ring_at: Instant | None = None
    number: Count | None = None
    missed: Count = 0
    nags: Count = 0
    sent_at: Instant | None = None
    message_id: Id | None = None
    answered_at: Instant | None = None
    answered_by: Id | None = None
    cause: str | None = None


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
    created_at: Instant | None = None
    kind: ReminderKind = ReminderKind.PLAIN
    note: NotePath | None = None
    origin: dict[str, Any] | None = None
    nag_seconds: Nag | None = None
    warnings: Annotated[tuple[Lead, ...], Field(max_length=limits.WARNINGS)] = ()
    progress: Progress | None = None
    history: tuple[Past, ...] = ()

    @property
    def author(self) -> int:
        return self.chat_id if self.user_id is None else self.user_id


Line = UserLine | ChatLine | NoteLine | ReminderLine

_reader: TypeAdapter[Line] = TypeAdapter(
    Annotated[
        Annotated[UserLine, Tag("user")]
        | Annotated[ChatLine, Tag("chat")]
        | Annotated[NoteLine, Tag("note")]
        | Annotated[ReminderLine, Tag("reminder")],
        Discriminator(
            lambda value: value.get("type", "reminder") if isinstance(value, dict) else None,
            custom_error_type="not_a_line",
            custom_error_message="Write one JSON object a line, of type reminder, user, chat or note",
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
    return Refusal("{place}: {problem}. Nothing was imported.", place=place, problem=str(problem).rstrip("."))
