"""The shapes of the JSON columns. An import checks what it brings against these."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # Before Python 3.12, pydantic cannot check the standard one.

Json = dict[str, Any]


class Attachment(TypedDict):
    """A file that the channel keeps."""

    kind: str
    id: str
    name: NotRequired[str]
    mime: NotRequired[str]
    size: NotRequired[int]
    seconds: NotRequired[int]
    more: NotRequired[list["Attachment"]]  # The other files of the same request, as in an album.


class EventCopy(TypedDict):
    """One version of a calendar's event."""

    digest: str  # Of its text, details and times.
    sequence: int
    stamp: str
    series: NotRequired[str]  # The uid of the event that it is a moved time, extra date or later alarm of.


class ImportedEvent(TypedDict):
    """The event that a reminder was imported from, and the fields as imported.

    Any difference is its user's doing.
    """

    copy: EventCopy
    text: str
    anchor: str
    timezone: str
    rule: str | None
    warnings: list[int]
    cancelled: bool


class Origin(TypedDict, total=False):
    """What a reminder keeps of the message or the file that asked for it."""

    topic: int
    reply_to: int
    mention: str  # The name of whom it is for.
    member: int  # Their id, if they have no username.
    attachment: Attachment
    quoted: bool  # Its text is someone else's words.
    details: str  # A place, notes and a link, which ring with it.
    event: ImportedEvent


class StoredStage(TypedDict):
    count: int | None
    amount: NotRequired[str | None]
    rule: NotRequired[str | None]
    break_days: NotRequired[int]


class StoredStages(TypedDict):
    """The fields that `when.plan.Plan` adds to a schedule."""

    stages: list[StoredStage]
    cycles: bool
    begun: int


class StoredOverride(TypedDict, total=False):
    """The fields of a `plans.version.Override` that it has."""

    start: str
    end: str
    silence: str
    amount: str
    clocks: list[str]
    is_stay: bool


class StoredVersion(TypedDict):
    """The columns that hold a `plans.version.Version`."""

    anchor: str
    timezone: str
    rule: str | None
    stages: StoredStages | None
    omitted: list[str]
    follows_user: bool
    amount: str | None
    overrides: list[StoredOverride]
    before: int
    before_course: int
    added: list[int]
    made_at: str
    why: str


class StoredDosage(TypedDict, total=False):
    """The fields of a `when.dosage.Dosage` that are known."""

    quantity: float
    unit: str
    strength: str


class Ceiling(TypedDict, total=False):
    """The limits that a user gave for a medicine."""

    gap_seconds: int
    most: float  # In any 24 hours.
    unit: str  # Of `most`. Empty for doses.


class LedgerEntry(TypedDict):
    """One line of a stock's ledger: first a count, then refills, and corrections such as a loss."""

    at: str
    quantity: float
    is_correction: NotRequired[bool]


class StockWarnings(TypedDict):
    count: int
    about: str  # The count, refills and lead that they were about. After a change, warnings start again.


class WatchedDose(TypedDict):
    """What a carer has been told of one dose."""

    ring_at: str  # Its time, or the one that it was moved to before it rang.
    snoozed_until: NotRequired[str]
    told: NotRequired[str]  # A `core.watching.News`.
    owed_at: NotRequired[str]  # When it was time to tell that.


class ReportRequest(TypedDict):
    user_id: int
    reminder_ids: list[int]
    start: str
    end: str
    topic: int | None
    is_chart: bool  # The pictures and the PDF, or else the CSV file.


class Part(TypedDict):
    """One message of a request that came as several."""

    message_id: int
    text: str
    attachment: Attachment | None
    forwarded: bool
    album: str | None


class Details(TypedDict, total=False):
    """What came with a message besides its text."""

    topic: int
    reply_to: int
    quoted: str  # What a person wrote in the message that this replies to.
    attachment: Attachment
    forwarded: bool
    edited: bool
    erased: bool  # Its words were deleted with the data of someone whom they were about.
    heard: bool  # The text was transcribed from a voice note.
    press: str  # The channel's handle for answering a button press.
    pressed_on: int
    member: tuple[str, int]  # The name and id of whom it is for, if they have no username.
    answers: list[int]  # While it is being handled: the turns whose questions it closes.
    asks_for: int  # It stands for a carer's request, and this is their link.
    answered_in: int  # The later turn that answered the bot's question about this one.
    refused: bool  # Claude refused it, so it is left out of later requests.
    is_option: bool  # The text is that of a button under Claude's question.
    album: str  # The channel's id for files that were sent together.
    parts: list[Part]  # The messages that were gathered into this one, as they came.
    answer_on: Literal["page", "both"]  # From a page. What is typed there is answered in the chat too.
    answer: Json  # The `core.messages.Message` that the page shows.
    intents: list["StoredIntent"]  # What a form asks for, so that there is nothing to read.


class ToolCall(TypedDict):
    name: str
    input: Json
    result: NotRequired[str]
    is_error: NotRequired[bool]


class StoredIntent(TypedDict):
    verb: str
    arguments: Json


class StoredChoice(TypedDict):
    label: str
    intents: list[StoredIntent]
    by_word: bool


class CareRequest(TypedDict):
    """Whom a request involves besides its sender."""

    link_ids: list[int]
    is_for_person: bool  # A carer sets it for the person. Otherwise it is shared with carers.
    alert_seconds: float | None


class FirstCount(TypedDict):
    """A count that came with a request, as the fields of its `Setting`."""

    stock: float
    stock_unit: str | None
    warn_days: int | None
    warn_left: float | None


class MissingTime(TypedDict, total=False):
    """What the bot is waiting for a time for."""

    text: str  # A request whose time was missing or unclear.
    task: str  # The reminder's text, if the request names none.
    origin: Origin
    care: CareRequest
    count: FirstCount
    move: int  # Or the reminder to move.
    hold: bool  # Or a hold.
    by_claude: bool  # Claude asked, so only it knows what the answer means.


class StoredQuestion(TypedDict):
    choices: list[StoredChoice]
    missing_time: MissingTime | None
    user_id: int  # Who may answer.


class Payload(TypedDict, total=False):
    """What an outbox row needs in order to be rendered."""

    message: Json  # A `core.messages.Message`.
    replaces: int | None  # The message to edit or delete.
    at: str  # When it was fired.
    due: str  # The time that a warning or a notice is about, or that a ring was meant for.
    doses: list[int]  # The occurrences of a round that it shows. Its buttons reach no others.
    next: str  # The dose that was too near for a ring.
    briefing: str | None
    stock_id: int
    link_id: int
    about: list[int]  # The reminders of a notice that names several. Its reader must still see them all.
    text: str  # What a carer asked for.
    credential: str | None  # The kind of secret to put in the message when it is sent.
    report: ReportRequest
    news: str  # For a carer: a `core.watching.News`, about the dose that was `due`.
    fell_back: bool  # A copy has gone to the user's fallback.
    is_alert: bool  # It is for the owner or a carer, and is kept until it is delivered.
    failing_since: str  # When this row, unlike the rest of its chat, began to fail.
