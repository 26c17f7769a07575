"""Storing the lines of a JSON Lines file other than reminders.

Each function adds only what is missing, and returns whether it added anything.
"""

from datetime import datetime
from typing import cast

from reminderd.core import doses, events, format_2, limits
from reminderd.core.actor import zone_of
from reminderd.medicines import supply
from reminderd.medicines.cabinet import known_to, strictest
from reminderd.medicines.defining import merge
from reminderd.medicines.names import medicine_in, name_in
from reminderd.settings import Settings
from reminderd.store import holds, links, medicines, notes, people, reminders, trips
from reminderd.store.shapes import Ceiling, Json, LedgerEntry
from reminderd.store.tables import Link, Medicine, Reminder, ReminderKind, Row, Share, Stock, Trip
from reminderd.store.transactions import Session
from reminderd.transfer.lines import (
    ChatLine,
    HoldLine,
    LinkLine,
    NoteLine,
    ReminderLine,
    ShareLine,
    StockLine,
    TripLine,
    UserLine,
)
from reminderd.transfer.lines_export import SHARE_FIELDS
from reminderd.when.amounts import with_amount
from reminderd.when.dosage import Dosage, Pack
from reminderd.when.instants import localize


def merge_user(session: Session, line: UserLine) -> bool:
    return _fill(people.ensure_user(session, line.user_id), line.model_dump(exclude={"type", "user_id"}))


def merge_chat(session: Session, line: ChatLine) -> bool:
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    return _fill(chat, line.model_dump(include={"allowed", "held_until", "url"}))


def merge_hold(session: Session, line: HoldLine, now: datetime) -> bool:
    chat = people.ensure_chat(session, people.TELEGRAM, line.chat_id)
    people.ensure_user(session, line.user_id)
    if is_new := (holds.until(session, chat, line.user_id) or now) < line.until:
        holds.put(session, chat, line.user_id, line.until)
    return is_new


def merge_trip(session: Session, line: TripLine, settings: Settings) -> bool:
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    user = people.ensure_user(session, line.user_id)
    if is_new := not trips.has_one_from(session, user.id, line.first_day):
        begins = localize(datetime.fromisoformat(line.first_day), zone_of(user, settings))
        fields = line.model_dump(include={"zone", "first_day", "last_day", "home"})
        trip = trips.add(session, Trip(user=user, chat=chat, wake_at=line.wake_at or begins, **fields))
        events.emit_about(session, trip, events.TripChanged(trip.id, trip.zone))
    return is_new


def merge_note(session: Session, line: NoteLine) -> bool:
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    if is_new := notes.find(session, chat.id, line.path) is None:
        notes.add(session, chat.id, line.path, line.content)
    return is_new


def merge_link(session: Session, line: LinkLine) -> bool:
    """Adds a link, unless the two have ever had one. A file must not bring back one that has ended."""
    if is_new := not links.has_ever_linked(session, line.person_id, line.carer_id):
        person, carer = (people.ensure_user(session, number) for number in (line.person_id, line.carer_id))
        links.add(session, Link(person=person, carer=carer, suspended=line.suspended))
    return is_new


class MedicineFinder:
    """Gives imported reminders their medicines. It remembers each user's for as long as it is kept."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._known: dict[tuple[int, int], dict[str, Medicine]] = {}

    def id_for(self, line: ReminderLine, chat_key: int, user_id: int) -> int | None:
        medicine = self._find(line, chat_key, user_id)
        return medicine.id if medicine else None

    def complete(self, line: ReminderLine, medicine_id: int | None) -> None:
        """Once a line's reminder is added, gives its doses their labels and its medicine its limits."""
        if not (medicine := medicine_id and medicines.get(self._session, medicine_id)):
            return
        for past in line.history:
            past.label = past.label or with_amount(line.text, past.amount)
        if (given := _ceiling(line)) and given != medicine.ceiling:  # Format 2 kept limits for each reminder.
            dose = Dosage.read(line.text)
            medicine.ceiling = strictest([(each, dose) for each in (medicine.ceiling, given) if each])
        if line.other_names and not medicine.other_names:
            medicine.other_names = line.other_names

    def _find(self, line: ReminderLine, chat_key: int, user_id: int) -> Medicine | None:
        is_given = "medicine" in line.model_fields_set
        is_sure = line.kind == ReminderKind.AS_NEEDED or (not is_given and _has_amounts(line))
        if not (is_sure or line.medicine) and (is_given or line.kind != ReminderKind.PLAIN):
            return None
        if (owner := (chat_key, user_id)) not in self._known:
            self._known[owner] = known_to(self._session, *owner)
        known = self._known[owner]
        if line.medicine:
            name: str | None = line.medicine.name
        else:
            name = name_in(line.text) if is_sure else medicine_in(line.text, known, repeats=bool(line.repeat))
        if name and name not in known:
            known[name] = medicines.ensure(self._session, *owner, name)
        return known[name] if name else None


def _has_amounts(line: ReminderLine) -> bool:
    return bool(line.amounts or (line.plan and any(stage.get("amount") for stage in line.plan.stages)))


def _ceiling(line: ReminderLine) -> Ceiling | None:
    if line.ceiling or not line.medicine:
        return line.ceiling
    ceiling = (
        Ceiling(gap_seconds=round(line.medicine.gap_hours * 3600)) if line.medicine.gap_hours else Ceiling()
    )
    return ceiling | (
        Ceiling(most=line.medicine.most_doses, unit="") if line.medicine.most_doses else Ceiling()
    )


def has_stock(session: Session, line: StockLine) -> bool:
    medicine, pack = _medicine_of(session, line), _pack(line)
    return any(
        stock.unit == pack.unit
        and (stock.is_strength_assumed or stock.strength == pack.strength or not pack.strength)
        for stock in medicines.stocks_of(session, medicine)
    )


def merge_stock(session: Session, line: StockLine) -> bool:
    if has_stock(session, line):
        return False
    chat = people.ensure_chat(session, line.channel, line.chat_id)
    user, listed = people.ensure_user(session, line.user_id), _listed(session, line)
    medicine = _medicine_of(session, line) or medicines.ensure(session, chat.id, user.id, name_in(line.name))
    stock = Stock(
        medicine=medicine,
        ledger=line.ledger,
        warn_days=line.warn_days,
        warned=line.warned,
        **_pack(line)._asdict(),
    )
    medicines.add_stock(session, stock)
    events.emit_about(session, stock, events.StockChanged(stock.id, medicine.id))
    for reminder in listed:  # Reminders that share a stock are one medicine.
        if reminder.medicine and reminder.medicine is not medicine:
            merge(session, reminder.medicine, medicine, supply.counted_at(stock))
        reminder.medicine = medicine
    if line.unit is None:
        stock.ledger = _from_format_2(session, stock, line)
    return True


def _listed(session: Session, line: StockLine) -> list[Reminder]:
    chat = people.find_chat(session, line.channel, line.chat_id)
    found = (reminders.with_uid(session, chat.id, uid) for uid in line.reminder_uids) if chat else ()
    return [reminder for reminder in found if reminder and reminder.user_id == line.user_id]


def _medicine_of(session: Session, line: StockLine) -> Medicine | None:
    if medicine := next(
        (reminder.medicine for reminder in _listed(session, line) if reminder.medicine), None
    ):
        return medicine
    chat = people.find_chat(session, line.channel, line.chat_id)
    return medicines.find(session, chat.id, line.user_id, name_in(line.name)) if chat else None


def _pack(line: StockLine) -> Pack:
    if line.unit is None:
        return format_2.pack_of(cast(list[Json], line.ledger))
    return Pack(line.unit, line.strength, line.is_strength_assumed, line.per_dose)


def _from_format_2(session: Session, stock: Stock, line: StockLine) -> list[LedgerEntry]:
    def drew_on_it(reminder: Reminder) -> bool:
        is_named = (reminder.rule or doses.is_as_needed(reminder)) and format_2.has_name(
            reminder.text, line.name
        )
        return bool(is_named) or reminder.uid in line.reminder_uids

    counted_at, stocks = supply.counted_at(stock), list(medicines.stocks_of(session, stock.medicine))
    taken = [
        format_2.OldDose(row.reminder.text, row.amount, row.taken_amount, drew_on_it(row.reminder))
        for row in medicines.doses(session, stock.medicine, counted_at, counted_at + limits.FURTHEST)
        if doses.taken_at(row)
    ]
    packs = [supply.pack_of(each) for each in stocks]
    return format_2.new_ledger(cast(list[Json], line.ledger), taken, packs, stocks.index(stock))


def merge_share(session: Session, line: ShareLine, now: datetime, *, above_id: int) -> bool:
    """Shares a reminder, if its id is greater than `above_id`."""
    link = links.between(session, line.person_id, line.carer_id)
    chat = people.find_chat(session, people.TELEGRAM, line.person_id)
    reminder = chat and reminders.with_uid(session, chat.id, line.uid)
    if not (link and reminder and reminder.user_id == line.person_id):
        return False
    if reminder.id <= above_id or reminder.id in {
        share.reminder_id for share in links.all_shares(session, link)
    }:
        return False
    fields = line.model_dump(include=set(SHARE_FIELDS))
    links.add(session, Share(link=link, reminder=reminder, since=line.since or now, **fields))
    return True


def _fill(row: Row, fields: Json) -> bool:
    """Sets the fields that are still empty, and returns whether any was.

    An `allowed` of False is a revocation, and stays.
    """
    changed = False
    for name, value in fields.items():
        stored, may_be_null = getattr(row, name), row.__table__.c[name].nullable
        if (stored is None and value is not None) if may_be_null else (value and not stored):
            setattr(row, name, value)
            changed = True
    return changed
