"""The schema. A change here needs a new file in migrations/versions."""

from datetime import UTC, date, datetime
from enum import IntEnum, StrEnum, auto
from typing import Annotated, Any, ClassVar
from uuid import uuid4

from sqlalchemy import JSON, BigInteger, DateTime, ForeignKey, Index, Table, Text, TypeDecorator, false, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from reminderd.store.shapes import (
    Ceiling,
    Details,
    Json,
    LedgerEntry,
    Origin,
    Payload,
    StockWarnings,
    StoredDosage,
    StoredOverride,
    StoredQuestion,
    StoredStages,
    ToolCall,
    WatchedDose,
)

LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)  # As a time to wake, it is due on any clock.

UserId = Annotated[int, mapped_column(BigInteger, ForeignKey("users.id"))]
ChatId = Annotated[int, mapped_column(ForeignKey("chats.id", ondelete="CASCADE"))]
ReminderId = Annotated[int, mapped_column(ForeignKey("reminders.id", ondelete="CASCADE"))]


class Instant(TypeDecorator[datetime]):
    """An aware datetime, kept as UTC because SQLite drops offsets."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: object) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: object) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class CleanText(TypeDecorator[str]):
    """Text without the two things that a driver refuses: NUL and half a surrogate pair."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: object) -> str | None:
        return value and value.replace("\0", "").encode(errors="replace").decode()


class ReminderStatus(StrEnum):
    ACTIVE = auto()
    PAUSED = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class ReminderKind(StrEnum):
    PLAIN = auto()
    BRIEFING = auto()
    AGENDA = auto()
    AS_NEEDED = auto()  # A log of doses, which never rings.


class InvitationKind(StrEnum):
    ASK = auto()  # Whoever accepts it looks after its maker.
    OFFER = auto()  # Its maker looks after whoever accepts it.
    ADMIT = auto()


class StoppedBy(StrEnum):
    UNREACHABLE = auto()
    REVOKED = auto()


class OccurrenceState(StrEnum):
    WAITING = auto()  # Snoozed or moved: it rings at ring_at.
    SENDING = auto()
    OPEN = auto()  # Delivered. If ring_at is set, that is the next nag.
    DONE = auto()
    SKIPPED = auto()
    MISSED = auto()  # The next one came first.
    FAILED = auto()


class Cause(StrEnum):
    """Why a time was late or never sent, where code depends on that. Other causes are free text."""

    MOVED = "moved"
    PAUSED = "paused"
    SKIPPED = "in a skipped range"
    ZONE = "the time zone changed"
    UNDONE = "a change was undone"
    HELD = "held by the user"
    DOWNTIME = "daemon down"
    NEXT_WAS_NEAR = "the next dose was near"
    LOST = "lost in a restore"
    EXTRA = "extra"  # A dose that was taken beside those of the plan.


class OutboxKind(StrEnum):
    SAY = auto()
    RING = auto()
    NAG = auto()
    WARN = auto()
    OUTCOME = auto()
    DELETE = auto()
    FALLBACK = auto()
    ALERT = auto()  # Tells a carer of a dose.
    UNRUNG = auto()  # Stands in for a ring that was held up until the next dose was near.
    RANG_EARLY = auto()  # Comes at the real time of what rang under a wrong clock.
    NOT_SET = auto()  # Tells a carer that the person has not taken up their reminder.
    GLANCE = auto()  # Gives a carer the person's day.
    RESTORED = auto()  # Tells a chat what a restore has lost, and asks about it.
    STOCK = auto()  # Warns that a medicine is running out.
    REPORT = auto()  # Never sent itself: once its file is made, that takes its place.
    PROBE = auto()  # Tries a chat that was out of reach.


class CredentialKind(StrEnum):
    TOKEN = auto()  # Posts messages.
    FEED = auto()  # Reads the calendar.
    SIGN_IN = auto()  # The link that /app gives.
    BROWSER = auto()  # The cookie of a browser that is signed in.


class Priority(IntEnum):
    REPLY = 0
    REMINDER = 1
    LAST = 2


class Row(DeclarativeBase):
    type_annotation_map: ClassVar = {
        datetime: Instant,
        str: CleanText,
        Json: JSON(none_as_null=True),
        list[int]: JSON,
        list[str]: JSON,
        dict[str, str]: JSON,
    }


class NumberedRow(Row):
    """A row whose id is never used again. SQLite would reuse it, and a stale button would meet a new row."""

    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)

    @classmethod
    def __table_cls__(cls, *arguments: Any, **options: Any) -> Table:
        return Table(*arguments, **options, sqlite_autoincrement=True)


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


class User(Row):
    """A Telegram user, or the terminal's user 0. An empty preference means the default."""

    __tablename__ = "users"

    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    name: Mapped[str] = mapped_column(default="")
    allowed: Mapped[bool | None]  # Overrides REMINDERD_ALLOWED_USERS either way.
    app_language: Mapped[str | None]
    language: Mapped[str | None]
    zone: Mapped[str | None]
    country: Mapped[str | None]
    hours: Mapped[int | None]
    day_times: Mapped[dict[str, str]] = mapped_column(default=dict)
    quiet_hours: Mapped[list[str]] = mapped_column(default=list)
    always_nag: Mapped[bool] = mapped_column(default=False)
    erased_at: Mapped[datetime | None]  # So that a restore does not bring their data back.


class Chat(NumberedRow):
    __tablename__ = "chats"
    # The channel comes second, so that no plan starts from "every Telegram chat".
    __table_args__ = (Index("chats_by_address", "external_id", "channel", unique=True),)

    channel: Mapped[str]
    external_id: Mapped[int] = mapped_column(BigInteger)
    url: Mapped[str | None]  # Of an Apprise fallback. It may hold a password.
    allowed: Mapped[bool] = mapped_column(default=False)  # An allowed user has opened it, and it is in reach.
    held_until: Mapped[datetime | None]  # For the whole chat. A member of a group gets a Hold.
    failing_since: Mapped[datetime | None]
    retry_at: Mapped[datetime | None]
    lost_at: Mapped[datetime | None]  # Since when it has been out of reach.

    @property
    def is_group(self) -> bool:
        return self.external_id < 0


class Medicine(NumberedRow):
    """Something that a user takes. Its limits and stocks count the doses of all its reminders."""

    __tablename__ = "medicines"
    __table_args__ = (Index("medicines_by_name", "chat_id", "user_id", "dependant", "name", unique=True),)

    chat_id: Mapped[ChatId]
    user_id: Mapped[UserId]
    # Whom it is for, if not the user. A dependant's medicine is the whole chat's, whoever first set it.
    dependant: Mapped[str] = mapped_column(default="")
    name: Mapped[str]  # In lower case.
    other_names: Mapped[list[str]] = mapped_column(default=list)
    ceiling: Mapped[Ceiling | None] = mapped_column(JSON(none_as_null=True))

    user: Mapped[User] = relationship()
    chat: Mapped[Chat] = relationship()

    @property
    def all_names(self) -> list[str]:
        return [self.name, *self.other_names]


class Reminder(NumberedRow):
    __tablename__ = "reminders"
    __table_args__ = (
        Index("reminders_by_wake", "wake_at"),
        Index("reminders_by_chat", "chat_id", "uid", unique=True),
        Index("reminders_by_user", "user_id"),
        Index("reminders_by_medicine", "medicine_id"),
    )

    uid: Mapped[str] = mapped_column(default=lambda: uuid4().hex)  # Its identity in exports.
    user_id: Mapped[UserId]
    chat_id: Mapped[ChatId]
    created_at: Mapped[datetime]
    text: Mapped[str]
    kind: Mapped[str] = mapped_column(default=ReminderKind.PLAIN)
    note: Mapped[str | None]
    origin: Mapped[Origin] = mapped_column(JSON, default=dict)
    medicine_id: Mapped[int | None] = mapped_column(ForeignKey("medicines.id"))  # Null for a chore.
    # The numbers of one dose of the usual amount.
    dosage: Mapped[StoredDosage | None] = mapped_column(JSON(none_as_null=True))
    nag_seconds: Mapped[int | None]
    warnings: Mapped[list[int]] = mapped_column(default=list)  # Seconds ahead.

    # The present `plans.version.Version`. Only `store.versions` writes these.
    anchor: Mapped[str]  # ISO 8601: wall time, or with an offset for a fixed instant.
    timezone: Mapped[str]
    rule: Mapped[str | None]
    stages: Mapped[StoredStages | None] = mapped_column(JSON(none_as_null=True))
    omitted: Mapped[list[str]] = mapped_column(default=list)  # A calendar's EXDATEs.
    follows_user: Mapped[bool] = mapped_column(default=False)
    amount: Mapped[str | None]
    overrides: Mapped[list[StoredOverride]] = mapped_column(JSON, default=list)
    before: Mapped[int] = mapped_column(default=0)
    before_course: Mapped[int] = mapped_column(default=0)
    added: Mapped[list[int]] = mapped_column(default=list)
    made_at: Mapped[datetime] = mapped_column(default=LONG_AGO)
    why: Mapped[str] = mapped_column(default="set")

    # How far it has got: the `plans.record.Record` that firing needs, and its warnings.
    come: Mapped[int] = mapped_column(default=0)
    fired_through: Mapped[datetime]
    ahead: Mapped[list[int]] = mapped_column(default=list)
    warned_through: Mapped[datetime]

    stopped_by: Mapped[str | None]  # What keeps it from ringing, other than its user's own pause.
    cancelled_at: Mapped[datetime | None]
    problem: Mapped[str | None]  # Why the row was set aside.

    # These follow from the rest, by core.timing.update_status.
    status: Mapped[str] = mapped_column(default=ReminderStatus.ACTIVE)
    due_at: Mapped[datetime | None]  # When the reminder itself next rings, or would if it were not paused.
    wake_at: Mapped[datetime | None]  # When firing next has work: a nag, a warning or a pause's end too.

    user: Mapped[User] = relationship()
    chat: Mapped[Chat] = relationship()
    medicine: Mapped[Medicine | None] = relationship()

    @property
    def dependant(self) -> str:
        return self.medicine.dependant if self.medicine else ""

    @property
    def is_paused(self) -> bool:
        return self.status == ReminderStatus.PAUSED


class OldVersion(NumberedRow):
    """A version of a reminder's plan that a change has replaced."""

    __tablename__ = "old_versions"
    __table_args__ = (Index("old_versions_by_reminder", "reminder_id"),)

    reminder_id: Mapped[ReminderId]
    replaced_at: Mapped[datetime]
    fields: Mapped[Json]  # The columns that held it in the reminder's row.


class Occurrence(NumberedRow):
    __tablename__ = "occurrences"
    __table_args__ = (
        # It holds all that a stock adds up, so that counting years of doses reads none of their rows.
        Index(
            "occurrences_by_state",
            *("reminder_id", "state", "answered_at", "due_at", "taken_at", "former_medicine_id"),
            *("quantity", "unit", "strength", "taken_amount"),
        ),
        _partial_index("occurrences_by_answerer", "answered_by", where="answered_by IS NOT NULL"),
        Index("occurrences_by_time", "reminder_id", "due_at"),
        _partial_index(
            "occurrences_by_answer", "reminder_id", "answered_at", where="answered_at IS NOT NULL"
        ),
        _partial_index(
            "occurrences_by_former_medicine", "former_medicine_id", where="former_medicine_id IS NOT NULL"
        ),
    )

    reminder_id: Mapped[ReminderId]
    due_at: Mapped[datetime]
    state: Mapped[str]
    ring_at: Mapped[datetime | None]
    serial: Mapped[int | None]  # Which dose of the plan it is.
    number: Mapped[int | None]  # Its place in a course or a cycle, as it is shown.
    amount: Mapped[str | None]
    # A dose keeps the words and the numbers that it had, whatever becomes of its reminder.
    label: Mapped[str | None]
    quantity: Mapped[float | None]
    unit: Mapped[str | None]
    strength: Mapped[str | None]
    # Null while it is a dose of its reminder's medicine. Set when the reminder goes over to another.
    former_medicine_id: Mapped[int | None] = mapped_column(ForeignKey("medicines.id"))
    missed: Mapped[int] = mapped_column(default=0)  # Earlier ones that were never sent.
    nags: Mapped[int] = mapped_column(default=0)
    sent_at: Mapped[datetime | None]  # The first time.
    message_id: Mapped[int | None] = mapped_column(BigInteger)  # The latest message.
    answered_at: Mapped[datetime | None]
    answered_by: Mapped[int | None] = mapped_column(BigInteger)
    taken_at: Mapped[datetime | None]  # By the user's account, if they gave a time.
    taken_amount: Mapped[str | None]  # Likewise, if it was not `amount`.
    cause: Mapped[str | None]  # Why it was late, or never sent.
    comment: Mapped[str | None]  # The user's note.
    reading: Mapped[list[float] | None] = mapped_column(JSON(none_as_null=True))  # What was measured.

    reminder: Mapped[Reminder] = relationship()
    former_medicine: Mapped[Medicine | None] = relationship()


class Hold(NumberedRow):
    """A time until which one member's reminders in a group wait."""

    __tablename__ = "holds"
    __table_args__ = (Index("holds_by_member", "chat_id", "user_id"),)

    chat_id: Mapped[ChatId]
    user_id: Mapped[UserId]
    until: Mapped[datetime]


class Trip(NumberedRow):
    """A stay in another zone that has not ended. Its chat gets a note at each change of zone."""

    __tablename__ = "trips"
    __table_args__ = (Index("trips_by_wake", "wake_at"), Index("trips_by_user", "user_id"))

    chat_id: Mapped[ChatId]
    user_id: Mapped[UserId]
    zone: Mapped[str]
    first_day: Mapped[str]  # ISO 8601 dates.
    last_day: Mapped[str]
    home: Mapped[str | None]  # The zone to go back to. Null until the trip begins.
    wake_at: Mapped[datetime]  # When the zone next changes.

    user: Mapped[User] = relationship()
    chat: Mapped[Chat] = relationship()


class Stock(NumberedRow):
    """The supply of one strength or bottle of a medicine. Its ledger and the doses give what is left."""

    __tablename__ = "stocks"
    __table_args__ = (Index("stocks_by_wake", "wake_at"), Index("stocks_by_medicine", "medicine_id"))

    medicine_id: Mapped[int] = mapped_column(ForeignKey("medicines.id", ondelete="CASCADE"))
    # The fields of a `when.dosage.Pack`.
    unit: Mapped[str] = mapped_column(default="")
    strength: Mapped[str | None]
    is_strength_assumed: Mapped[bool] = mapped_column(default=False)
    per_dose: Mapped[float | None]
    ledger: Mapped[list[LedgerEntry]] = mapped_column(JSON)
    warn_days: Mapped[int]
    warn_left: Mapped[float | None]  # If set, the first warning comes at this number, whatever the days.
    warned: Mapped[StockWarnings | None] = mapped_column(JSON(none_as_null=True))
    wake_at: Mapped[datetime | None] = mapped_column(default=LONG_AGO)

    medicine: Mapped[Medicine] = relationship()


class Link(NumberedRow):
    """An agreement that one user looks after another."""

    __tablename__ = "links"
    __table_args__ = (
        Index("links_by_person", "person_id"),
        Index("links_by_carer", "carer_id"),
        Index("links_by_wake", "wake_at"),
    )

    person_id: Mapped[UserId]
    carer_id: Mapped[UserId]
    ended_at: Mapped[datetime | None]
    # After a restore that may have undone its end, it opens nothing until the person confirms it.
    suspended: Mapped[bool] = mapped_column(default=False, server_default=false())
    # The person has been told that the carer cannot be alerted.
    is_carer_away: Mapped[bool] = mapped_column(default=False, server_default=false())
    # All the person's medicines are shared, also later ones, with alerts after `alert_seconds`.
    shares_medicines: Mapped[bool] = mapped_column(default=False, server_default=false())
    alert_seconds: Mapped[int | None]
    # The exceptions: the uid of each reminder that has been unshared, and the name of its medicine.
    withheld: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    may_manage: Mapped[bool] = mapped_column(default=False, server_default=false())
    glance_at: Mapped[str | None]  # When the carer gets each day at a glance, on the person's clock.
    glanced_on: Mapped[str | None]  # The last day that was sent.
    wake_at: Mapped[datetime | None] = mapped_column(default=LONG_AGO)

    person: Mapped[User] = relationship(foreign_keys="Link.person_id")
    carer: Mapped[User] = relationship(foreign_keys="Link.carer_id")


class Share(NumberedRow):
    """A reminder that a link's carer can see."""

    __tablename__ = "shares"
    __table_args__ = (
        Index("shares_by_wake", "wake_at"),
        Index("shares_by_reminder", "reminder_id", "link_id", unique=True),
        Index("shares_by_link", "link_id"),
    )

    link_id: Mapped[int] = mapped_column(ForeignKey("links.id", ondelete="CASCADE"))
    reminder_id: Mapped[ReminderId]
    set_by_carer: Mapped[bool] = mapped_column(default=False)
    # It lasts only while its link shares all medicines, and its reminder is one.
    is_one_of_all: Mapped[bool] = mapped_column(default=False, server_default=false())
    alert_seconds: Mapped[int | None]  # How long a dose may go unanswered. Null for no alerts.
    since: Mapped[datetime]  # When the alerts began.
    watched: Mapped[dict[str, WatchedDose]] = mapped_column(JSON, default=dict)  # By each dose's due time.
    wake_at: Mapped[datetime | None] = mapped_column(default=LONG_AGO)

    link: Mapped[Link] = relationship()
    reminder: Mapped[Reminder] = relationship()


class Invitation(NumberedRow):
    __tablename__ = "invitations"
    __table_args__ = (
        Index("invitations_by_digest", "digest", unique=True),
        Index("invitations_by_user", "user_id"),
    )

    digest: Mapped[str]  # Of its code.
    kind: Mapped[str]
    user_id: Mapped[UserId]
    expires_at: Mapped[datetime]
    opened_by: Mapped[int | None] = mapped_column(BigInteger)
    is_used: Mapped[bool] = mapped_column(default=False)

    user: Mapped[User] = relationship()


class Note(NumberedRow):
    __tablename__ = "notes"
    __table_args__ = (Index("notes_by_path", "chat_id", "path", unique=True),)

    chat_id: Mapped[ChatId]
    path: Mapped[str]
    text: Mapped[str]


class Turn(NumberedRow):
    """A message, an edit or a button press, and what came of it."""

    __tablename__ = "inbox"
    __table_args__ = (
        Index("inbox_by_key", "key", unique=True),
        Index("inbox_by_chat", "chat_id", "id"),
        Index("inbox_by_user", "user_id", "sent_at"),
        _partial_index("inbox_with_reply", "chat_id", "user_id", "id", where="reply IS NOT NULL"),
        _partial_index("inbox_unhandled", "chat_id", "id", where="handled_at IS NULL"),
    )

    key: Mapped[str]  # The same update always has the same key.
    chat_id: Mapped[ChatId]
    user_id: Mapped[UserId]
    sent_at: Mapped[datetime]
    text: Mapped[str]
    message_id: Mapped[int | None] = mapped_column(BigInteger)
    details: Mapped[Details] = mapped_column(JSON, default=dict)
    attempts: Mapped[int] = mapped_column(default=0)
    handled_at: Mapped[datetime | None]
    reply: Mapped[str | None]  # Set if the turn belongs in Claude's history.
    trace: Mapped[list[ToolCall]] = mapped_column(JSON, default=list)
    untrusted: Mapped[bool] = mapped_column(default=False)  # It brought in text that the user did not write.
    question: Mapped[StoredQuestion | None] = mapped_column(JSON(none_as_null=True))  # While it is open.
    undoes: Mapped[int | None]

    user: Mapped[User] = relationship()
    chat: Mapped[Chat] = relationship()


class JournalEntry(NumberedRow):
    """One change to one row, or an event about it. `before` is null for an insert, `after` for a delete."""

    __tablename__ = "journal"
    __table_args__ = (
        Index("journal_by_turn", "turn_id"),
        Index("journal_by_reminder", "reminder_id"),
        Index("journal_by_row", "table_name", "row_id"),
    )

    turn_id: Mapped[int | None] = mapped_column(ForeignKey("inbox.id", ondelete="CASCADE"))  # Null: the CLI.
    at: Mapped[datetime]
    table_name: Mapped[str]
    row_id: Mapped[int] = mapped_column(BigInteger)
    reminder_id: Mapped[int | None]
    before: Mapped[Json | None]
    after: Mapped[Json | None]
    event: Mapped[Json | None]


class Outgoing(NumberedRow):
    """Something to send. Once sent it stays, to tell what a reply or a press refers to."""

    __tablename__ = "outbox"
    __table_args__ = (
        Index("outbox_by_message", "chat_id", "message_id"),
        _partial_index("outbox_by_time", "chat_id", "sent_at", where="sent_at IS NOT NULL"),
        _partial_index("outbox_by_turn", "turn_id", where="turn_id IS NOT NULL"),
        _partial_index("outbox_unsent", "priority", "id", where="sent_at IS NULL"),
    )

    chat_id: Mapped[ChatId]
    kind: Mapped[str] = mapped_column("errand")
    priority: Mapped[int]
    payload: Mapped[Payload] = mapped_column(JSON, default=dict)
    # Not foreign keys: a row whose subject has gone is withdrawn when its time comes.
    turn_id: Mapped[int | None]
    reminder_id: Mapped[int | None]
    occurrence_id: Mapped[int | None]
    not_before: Mapped[datetime | None]
    parts_sent: Mapped[int] = mapped_column(default=0)
    sent_at: Mapped[datetime | None]
    message_id: Mapped[int | None] = mapped_column(BigInteger)

    chat: Mapped[Chat] = relationship()
    occurrence: Mapped[Occurrence | None] = relationship(
        primaryjoin="foreign(Outgoing.occurrence_id) == Occurrence.id"
    )


class Usage(Row):
    """What one user's calls to Claude took on one UTC day."""

    __tablename__ = "usage"

    day: Mapped[date] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    calls: Mapped[int]
    input_tokens: Mapped[int]
    cached_tokens: Mapped[int]
    output_tokens: Mapped[int]
    searches: Mapped[int]


class Credential(Row):
    """The hash of a secret with which a browser or another program acts for a user."""

    __tablename__ = "credentials"
    __table_args__ = (Index("credentials_by_user", "user_id", "kind"),)

    digest: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[UserId]
    kind: Mapped[str]
    expires_at: Mapped[datetime | None]
    suspended: Mapped[bool] = mapped_column(default=False, server_default=false())  # As for a link.


class Hole(NumberedRow):
    """A period in which the record may be incomplete, after a restore or messages that Telegram dropped."""

    __tablename__ = "holes"

    start: Mapped[datetime]
    end: Mapped[datetime]
    is_restore: Mapped[bool]
    asked_at: Mapped[datetime | None]  # The first start after the restore, when users are asked about it.


class SystemValue(Row):
    """Something about the installation: a heartbeat, an open incident, the zone data's version."""

    __tablename__ = "facts"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
