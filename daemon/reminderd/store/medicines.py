"""Finding medicines, their reminders and their stocks, and adding up their doses."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, exists, func, or_, select, union_all
from sqlalchemy.orm import Session, contains_eager

from reminderd.store.tables import Instant, Medicine, Occurrence, OccurrenceState, Reminder, Stock

UNMARKED = [
    state for state in OccurrenceState if state not in (OccurrenceState.DONE, OccurrenceState.SKIPPED)
]


# A message is dated in whole seconds by Telegram's clock, so a press before it can seem to come after.
AHEAD = timedelta(minutes=1)


class DoseCount(NamedTuple):
    """How many doses had the same numbers."""

    is_taken: bool  # Or else they are not marked.
    quantity: float | None
    unit: str | None
    strength: str | None
    taken_amount: str | None
    doses: int


# These run for every dose, and take longer to build than to run.
_IS_TAKEN = Occurrence.state == OccurrenceState.DONE
_TAKEN_AT = func.coalesce(Occurrence.taken_at, Occurrence.answered_at, Occurrence.due_at)
_OWN = Occurrence.reminder_id.in_(select(Reminder.id).where(Reminder.medicine_id == bindparam("id")))
_FORMER = Occurrence.former_medicine_id == bindparam("id")
_IS_MOVED_AHEAD = (
    (Occurrence.state == OccurrenceState.WAITING)
    & Occurrence.sent_at.is_(None)
    & (Occurrence.ring_at > bindparam("due_by"))
)
_WAS_TAKEN = _IS_TAKEN & _TAKEN_AT.between(bindparam("start"), bindparam("end"))
_IS_UNMARKED = Occurrence.state.in_(UNMARKED) & ~_IS_MOVED_AHEAD
_DUE = bindparam("start", type_=Instant), bindparam("due_by", type_=Instant)
# No index has this, or SQLite would read all the doses of the stretch to find the few that were put off.
_DUE_AT_UNINDEXED = func.coalesce(Occurrence.due_at, Occurrence.ring_at)
# Each part has an index that reads only the stretch. A dose is taken before it is ticked, or else when due.
_IN_STRETCH = (
    _WAS_TAKEN & (Occurrence.answered_at >= bindparam("start")),
    _WAS_TAKEN & Occurrence.answered_at.is_(None) & (Occurrence.due_at >= bindparam("start")),
    _IS_UNMARKED & Occurrence.answered_at.is_(None) & Occurrence.due_at.between(*_DUE),
    _IS_UNMARKED & Occurrence.answered_at.is_not(None) & _DUE_AT_UNINDEXED.between(*_DUE),
)
_PARTS = [
    *(_OWN & Occurrence.former_medicine_id.is_(None) & part for part in _IN_STRETCH),
    _FORMER & or_(*_IN_STRETCH),
]
_NUMBERS = (
    Occurrence.state,
    Occurrence.quantity,
    Occurrence.unit,
    Occurrence.strength,
    Occurrence.taken_amount,
)
_COUNTS = union_all(*(select(*_NUMBERS, func.count()).where(part).group_by(*_NUMBERS) for part in _PARTS))
_DOSES = select(Occurrence).from_statement(union_all(*(select(Occurrence).where(part) for part in _PARTS)))
_REMINDERS = select(Reminder).where(Reminder.medicine_id == bindparam("id")).order_by(Reminder.id)
_STOCKS = select(Stock).where(Stock.medicine_id == bindparam("id")).order_by(Stock.id)
_IS_KEPT_BY_USER = (Medicine.user_id == bindparam("user_id")) | (Medicine.dependant != "")
_OF_USER = (
    select(Medicine)
    .where(Medicine.chat_id == bindparam("chat_id"), _IS_KEPT_BY_USER)
    .where(
        exists().where(Reminder.medicine_id == Medicine.id)
        | exists().where(Occurrence.former_medicine_id == Medicine.id)
    )
    .order_by(Medicine.id)
)
_DEPENDANTS = (
    select(Medicine.dependant)
    .where(Medicine.chat_id == bindparam("chat_id"), Medicine.dependant != "")
    .where(exists().where(Reminder.medicine_id == Medicine.id))
    .distinct()
    .order_by(Medicine.dependant)
)


def get(session: Session, medicine_id: int) -> Medicine | None:
    return session.get(Medicine, medicine_id)


def find(session: Session, chat_id: int, user_id: int, name: str, dependant: str = "") -> Medicine | None:
    query = select(Medicine).filter_by(chat_id=chat_id, dependant=dependant, name=name)
    return session.scalar(query.where(_IS_KEPT_BY_USER), {"user_id": user_id})


def ensure(session: Session, chat_id: int, user_id: int, name: str, dependant: str = "") -> Medicine:
    if (medicine := find(session, chat_id, user_id, name, dependant)) is None:
        medicine = Medicine(chat_id=chat_id, user_id=user_id, dependant=dependant, name=name, other_names=[])
        session.add(medicine)
        session.flush()
    return medicine


def of_user(session: Session, chat_id: int, user_id: int) -> Sequence[Medicine]:
    """Returns a user's medicines in a chat, and its dependants'. One with no reminder or dose is left out."""
    return session.scalars(_OF_USER, {"chat_id": chat_id, "user_id": user_id}).all()


def dependants(session: Session, chat_id: int) -> list[str]:
    """Returns the names of those who have a medicine in a chat, and no account."""
    return list(session.scalars(_DEPENDANTS, {"chat_id": chat_id}))


def in_any_chat(session: Session, user_id: int) -> Sequence[Medicine]:
    chats = select(Reminder.chat_id).filter_by(user_id=user_id)
    query = select(Medicine).where(Medicine.chat_id.in_(chats), _IS_KEPT_BY_USER)
    return session.scalars(query, {"user_id": user_id}).all()


def reminders_of(session: Session, medicine: Medicine) -> Sequence[Reminder]:
    """Returns a medicine's reminders, ended ones too."""
    return session.scalars(_REMINDERS, {"id": medicine.id}).all()


def reminder_uids(session: Session, medicine: Medicine) -> list[str]:
    return list(session.scalars(_REMINDERS.with_only_columns(Reminder.uid), {"id": medicine.id}))


def all_reminders(session: Session) -> Sequence[Reminder]:
    """Returns the reminders of everyone's medicines."""
    query = (
        select(Reminder)
        .join(Medicine)
        .options(contains_eager(Reminder.medicine))
        .order_by(Medicine.id, Reminder.id)
    )
    return session.scalars(query).all()


def doses(session: Session, medicine: Medicine, start: datetime, end: datetime) -> Sequence[Occurrence]:
    """Returns the doses that were taken in a stretch, and those that were due in it and are not marked."""
    session.flush()
    return session.scalars(
        _DOSES, {"id": medicine.id, "start": start, "end": end + AHEAD, "due_by": end}
    ).all()


def past_doses(session: Session, reminder: Reminder) -> Sequence[Occurrence]:
    """Returns the doses of a reminder's present medicine that are not waiting to ring."""
    query = select(Occurrence).filter_by(reminder_id=reminder.id, former_medicine_id=None)
    return session.scalars(query.where(Occurrence.state != OccurrenceState.WAITING)).all()


def former_names(session: Session, reminder_ids: Collection[int]) -> list[tuple[int, str]]:
    """Returns each of these reminders that has gone over from another medicine, with that one's name."""
    query = select(Occurrence.reminder_id, Medicine.name).join(Occurrence.former_medicine).distinct()
    return [
        (key, name) for key, name in session.execute(query.where(Occurrence.reminder_id.in_(reminder_ids)))
    ]


def former_doses(session: Session, medicine: Medicine) -> Sequence[Occurrence]:
    return session.scalars(select(Occurrence).where(_FORMER), {"id": medicine.id}).all()


def count_doses(
    session: Session, medicine: Medicine, start: datetime, end: datetime, due_by: datetime
) -> list[DoseCount]:
    """Counts the doses taken in a stretch, and the unmarked ones up to `due_by`, without loading them."""
    session.flush()
    rows = session.execute(_COUNTS, {"id": medicine.id, "start": start, "end": end, "due_by": due_by})
    return [DoseCount(state == OccurrenceState.DONE, *numbers) for state, *numbers in rows]  # type: ignore[arg-type]


def last_taken(session: Session, reminder_ids: Collection[int]) -> Occurrence | None:
    query = select(Occurrence).where(Occurrence.reminder_id.in_(reminder_ids), _IS_TAKEN)
    return session.scalar(query.order_by(_TAKEN_AT.desc(), Occurrence.id.desc()).limit(1))


def stock(session: Session, stock_id: int) -> Stock | None:
    return session.get(Stock, stock_id)


def stocks_of(session: Session, medicine: Medicine | None) -> Sequence[Stock]:
    return session.scalars(_STOCKS, {"id": medicine.id}).all() if medicine else []


def stock_ids(session: Session, **owner: object) -> Sequence[int]:
    """Returns the ids of the stocks of a `chat_id`, of a `user_id`, or of everyone."""
    return session.scalars(select(Stock.id).join(Medicine).filter_by(**owner).order_by(Stock.id)).all()


def add_stock(session: Session, row: Stock) -> None:
    session.add(row)
    session.flush()


def remove_stock(session: Session, row: Stock) -> None:
    session.delete(row)
