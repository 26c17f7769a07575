"""Each type of line in a JSON Lines file: its fields, and how it is added. A reminder has its own module."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Annotated, ClassVar, Literal

from reminderd.core import events, limits
from reminderd.core.actor import zone_of
from reminderd.medicines import defining, supply
from reminderd.medicines.stock import USUAL_WARN_DAYS
from reminderd.settings import Settings
from reminderd.store import holds, links, medicines, notes, people, reminders, transfer, trips
from reminderd.store.shapes import Json, StockWarnings
from reminderd.store.tables import Chat, Hole, Link, Medicine, Reminder, Row, Share, Stock, Trip, User
from reminderd.store.transactions import Session
from reminderd.transfer import fields
from reminderd.transfer.fields import Check, Fields, Id, Instant
from reminderd.when.instants import localize

LEDGER_LENGTH = Check(min_length=1, max_length=limits.LEDGER_ENTRIES + 2)
QuietHours = Annotated[list[fields.ClockTime], Check(min_length=2, max_length=2)]
AlertDelay = Annotated[int, fields.seconds(timedelta(minutes=1), limits.LONGEST_ALERT_DELAY)]


@dataclass
class Destination:
    """The database that lines are added to, and what the import has done to it so far."""

    session: Session
    settings: Settings
    now: datetime
    last_old_reminder: int = 0  # The highest id that was used before the import began.
    added: Counter[str] = field(default_factory=Counter)  # How many lines of each type.
    new_links: set[int] = field(default_factory=set)
    new_stocks: dict[int, object] = field(default_factory=dict)  # By id, the identity of each one's line.

    def user(self, user_id: int) -> User:
        return people.ensure_user(self.session, user_id)

    def chat(self, channel: str, chat_id: int) -> Chat:
        return people.ensure_chat(self.session, channel, chat_id)


FORMS: dict[str, type["Line"]] = {}  # By their type.


class Line(Fields):
    """One line. An import adds it if it is new, and overwrites nothing."""

    type: ClassVar[str]
    needs_reminders: ClassVar = False  # It is added after the reminders that are read with it.
    number = 0  # Its place in the file.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "type" in vars(cls):
            FORMS[cls.type] = cls

    def is_new(self, into: Destination) -> bool:
        raise NotImplementedError

    def add(self, into: Destination) -> None:
        raise NotImplementedError


class LineInChat(Line):
    channel: fields.Channel = "telegram"
    chat_id: Id

    def chat(self, into: Destination) -> Chat:
        return into.chat(self.channel, self.chat_id)


class FillingLine(Line):
    """A line about a row that may be there already. It fills the columns that are still empty."""

    def stored(self, into: Destination) -> Row:
        raise NotImplementedError

    def is_new(self, into: Destination) -> bool:
        return bool(self.gaps_in(self.stored(into)))

    def add(self, into: Destination) -> None:
        for column, value in self.gaps_in(row := self.stored(into)).items():
            setattr(row, column, value)

    def gaps_in(self, row: Row) -> Json:
        def is_empty(name: str, value: object) -> bool:
            return value is None if row.__table__.c[name].nullable else not value  # False revokes a user.

        given = {name: value for name, value in self.columns(type(row)).items() if not is_empty(name, value)}
        return {name: value for name, value in given.items() if is_empty(name, getattr(row, name))}


class UserLine(FillingLine):
    type = "user"
    user_id: Id
    name: str = ""
    allowed: bool | None = None
    app_language: str | None = None
    language: str | None = None
    zone: fields.Zone | None = None
    country: str | None = None
    hours: Literal[12, 24] | None = None
    day_times: dict[fields.DayPart, fields.ClockTime] = field(default_factory=dict)
    quiet_hours: QuietHours | None = field(default_factory=list)
    always_nag: bool = False

    def stored(self, into: Destination) -> User:
        return into.user(self.user_id)


class ChatLine(FillingLine):
    type = "chat"
    channel: Literal[fields.Channel, "apprise"] = "telegram"
    chat_id: Id
    allowed: bool = False
    held_until: Instant | None = None
    url: str | None = None

    def stored(self, into: Destination) -> Chat:
        return into.chat(self.channel, self.chat_id)


class HoldLine(Line):
    type = "hold"
    chat_id: fields.GroupId
    user_id: Id
    until: Instant

    def is_new(self, into: Destination) -> bool:
        stored = holds.until(into.session, into.chat(people.TELEGRAM, self.chat_id), self.user_id)
        return (stored or into.now) < self.until

    def add(self, into: Destination) -> None:
        chat, user = into.chat(people.TELEGRAM, self.chat_id), into.user(self.user_id)
        holds.put(into.session, chat, user.id, self.until)


class HoleLine(Line):
    type = "hole"
    start: Instant
    end: Instant
    is_restore: bool = False
    asked_at: Instant | None = None

    def is_new(self, into: Destination) -> bool:
        return not transfer.has_row(into.session, Hole, start=self.start, end=self.end)

    def add(self, into: Destination) -> None:
        transfer.add(into.session, [Hole(**self.columns(Hole))])


class TripLine(LineInChat):
    type = "trip"
    writes_empty_fields = True
    user_id: Id
    zone: fields.Zone
    first_day: fields.Day
    last_day: fields.Day
    home: fields.Zone | None = None
    wake_at: Instant | None = None

    def is_new(self, into: Destination) -> bool:
        return not transfer.has_row(into.session, Trip, user_id=self.user_id, first_day=self.first_day)

    def add(self, into: Destination) -> None:
        home = zone_of(into.user(self.user_id), into.settings)
        wake_at = self.wake_at or localize(datetime.fromisoformat(self.first_day), home)
        trip = Trip(**self.columns(Trip) | {"chat_id": self.chat(into).id, "wake_at": wake_at})
        trips.add(into.session, trip)
        events.emit_about(into.session, trip, events.TripChanged(trip.id, trip.zone))


class NoteLine(LineInChat):
    type = "note"
    path: fields.NotePath
    content: Annotated[str, Check(max_length=limits.NOTE_LENGTH)]

    def is_new(self, into: Destination) -> bool:
        return notes.find(into.session, self.chat(into).id, self.path) is None

    def add(self, into: Destination) -> None:
        notes.add(into.session, self.chat(into).id, self.path, self.content)


class MedicineLine(FillingLine, LineInChat):
    """A medicine that no reminder has now. Any other is on its reminders' lines."""

    type = "medicine"
    user_id: Id
    name: fields.MedicineName
    dependant: fields.Dependant = ""
    other_names: fields.OtherNames = field(default_factory=list)
    ceiling: fields.CheckedCeiling | None = None

    def is_new(self, into: Destination) -> bool:
        found = medicines.find(into.session, self.chat(into).id, self.user_id, self.name, self.dependant)
        return found is None or bool(self.gaps_in(found))

    def stored(self, into: Destination) -> Medicine:
        return medicines.ensure(
            into.session, self.chat(into).id, into.user(self.user_id).id, self.name, self.dependant
        )

    def add(self, into: Destination) -> None:
        super().add(into)
        medicine = self.stored(into)
        events.emit_about(into.session, medicine, events.MedicineChanged(medicine.id))


class StockLine(LineInChat):
    type = "stock"
    writes_empty_fields = True
    needs_reminders = True
    user_id: Id
    name: fields.Text  # Its medicine's.
    dependant: fields.Dependant = ""
    reminder_uids: list[str] = field(default_factory=list)
    unit: fields.Unit = ""
    strength: fields.Unit | None = None
    is_strength_assumed: bool = False
    per_dose: fields.Size | None = None
    ledger: Annotated[list[fields.CheckedEntry], LEDGER_LENGTH]
    warn_days: Annotated[int, Check(ge=1, le=limits.WARNING_LEAD.days)] = USUAL_WARN_DAYS
    warn_left: fields.Size | None = None
    warned: StockWarnings | None = None

    @property
    def identity(self) -> object:
        """What tells it from another stock in the same file."""
        return self.name, self.dependant, self.unit, self.strength

    def is_new(self, into: Destination) -> bool:
        def is_the_same(stock: Stock) -> bool:
            if stock.id in into.new_stocks:
                return into.new_stocks[stock.id] == self.identity
            has_strength = stock.is_strength_assumed or self.strength in (None, stock.strength)
            return stock.unit == self.unit and has_strength

        return not any(map(is_the_same, medicines.stocks_of(into.session, self.medicine(into))))

    def add(self, into: Destination) -> None:
        owner = self.chat(into).id, into.user(self.user_id).id
        medicine = self.medicine(into) or medicines.ensure(
            into.session, *owner, self.name.casefold(), self.dependant
        )
        medicines.add_stock(into.session, stock := Stock(medicine=medicine, **self.columns(Stock)))
        into.new_stocks[stock.id] = self.identity
        events.emit_about(into.session, stock, events.StockChanged(stock.id, medicine.id))
        for reminder in self.reminders(into):  # Reminders that share a stock are one medicine.
            if reminder.dependant != medicine.dependant and reminder.medicine:
                continue
            if reminder.medicine and reminder.medicine is not medicine:
                defining.merge(into.session, reminder.medicine, medicine, supply.counted_at(stock))
            reminder.medicine = medicine

    def reminders(self, into: Destination) -> list[Reminder]:
        chat = self.chat(into)
        found = (reminders.with_uid(into.session, chat.id, uid) for uid in self.reminder_uids)
        return [reminder for reminder in found if reminder and reminder.user_id == self.user_id]

    def medicine(self, into: Destination) -> Medicine | None:
        listed = next((each.medicine for each in self.reminders(into) if each.medicine), None)
        return listed or medicines.find(
            into.session, self.chat(into).id, self.user_id, self.name.casefold(), self.dependant
        )


class CareLine(Line):
    person_id: fields.UserId
    carer_id: fields.UserId

    def __post_init__(self) -> None:
        if self.person_id == self.carer_id:
            raise ValueError("The person and the carer must differ.")


class LinkLine(CareLine):
    type = "link"
    suspended: bool = False
    shares_medicines: bool = False
    alert_seconds: AlertDelay | None = None
    withheld: list[str] = field(default_factory=list)
    may_manage: bool = False
    glance_at: fields.ClockTime | None = None
    glanced_on: fields.Day | None = None

    def is_new(self, into: Destination) -> bool:
        """A file must not bring back a link that has ended."""
        return not transfer.has_row(into.session, Link, person_id=self.person_id, carer_id=self.carer_id)

    def add(self, into: Destination) -> None:
        link = Link(person=into.user(self.person_id), carer=into.user(self.carer_id), **self.columns(Link))
        links.add(into.session, link)
        into.new_links.add(link.id)


class ShareLine(CareLine):
    type = "share"
    needs_reminders = True
    uid: str  # Its reminder's.
    set_by_carer: bool = False
    is_one_of_all: bool = False
    alert_seconds: AlertDelay | None = None
    since: Instant | None = None
    watched: dict[str, fields.CheckedWatch] = field(default_factory=dict)

    def is_new(self, into: Destination) -> bool:
        """Where its link and its reminder were both here before, a missing share has been withdrawn."""
        link, reminder = self._ends(into)
        if not (link and reminder and reminder.user_id == self.person_id):
            return False
        is_stored = transfer.has_row(into.session, Share, link_id=link.id, reminder_id=reminder.id)
        return not is_stored and (link.id in into.new_links or reminder.id > into.last_old_reminder)

    def add(self, into: Destination) -> None:
        link, reminder = self._ends(into)
        columns = self.columns(Share) | {"since": self.since or into.now}
        links.add(into.session, Share(link=link, reminder=reminder, **columns))

    def _ends(self, into: Destination) -> tuple[Link | None, Reminder | None]:
        chat = people.find_chat(into.session, people.TELEGRAM, self.person_id)
        reminder = reminders.with_uid(into.session, chat.id, self.uid) if chat else None
        return links.between(into.session, self.person_id, self.carer_id), reminder
