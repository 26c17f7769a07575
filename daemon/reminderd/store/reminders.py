"""Finding and adding reminders."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import ColumnElement, Select, bindparam, func, or_, select, tuple_, update
from sqlalchemy.orm import Session, aliased, contains_eager, joinedload, load_only

from reminderd.store import trips, watches
from reminderd.store.occurrences import LIVE
from reminderd.store.tables import (
    LONG_AGO,
    Chat,
    JournalEntry,
    Occurrence,
    OccurrenceState,
    Outgoing,
    Reminder,
    ReminderKind,
    ReminderStatus,
    StoppedBy,
    Trip,
    Turn,
)

CURRENT = (ReminderStatus.ACTIVE, ReminderStatus.PAUSED)
UNFINISHED = (*CURRENT, ReminderStatus.FAILED)
PAGE = 500
MOST_BATCHES_READ = 5  # How many full batches firing looks past, for other chats' reminders.
# The columns that a list shows.
LISTED = (
    *("uid", "user_id", "text", "kind", "status", "due_at", "wake_at", "medicine_id", "dosage"),
    *("timezone", "rule", "stages", "amount", "overrides", "anchor", "before", "before_course", "come"),
)
_SOONEST_FIRST = (Reminder.due_at.nulls_last(), Reminder.id)

# What an unfinished turn has changed may yet be reverted, so it must not fire.
_OPEN_TURNS = select(Turn.id).where(Turn.handled_at.is_(None))
_CHANGING = select(JournalEntry.reminder_id).where(
    JournalEntry.turn_id.in_(_OPEN_TURNS), JournalEntry.reminder_id.is_not(None)
)
_WAKING = (
    select(Reminder.id)
    .join(Chat)
    .where(Reminder.wake_at <= bindparam("by"), Chat.channel == bindparam("channel"))
    .where(Reminder.id.not_in(_CHANGING))
    .order_by(Reminder.wake_at)
)
_CHANGED = aliased(Reminder)
_CHANGING_ROUNDS = select(_CHANGED.chat_id, _CHANGED.wake_at).where(
    _CHANGED.id.in_(_CHANGING), _CHANGED.medicine_id.is_not(None), _CHANGED.wake_at.is_not(None)
)
_FIRING = _WAKING.where(
    # A user whose trip is due is passed over, since the new zone may move their times.
    Reminder.user_id.not_in(select(Trip.user_id).where(Trip.wake_at <= bindparam("trips_by"))),
    # Medicines that are due together wait together.
    Reminder.medicine_id.is_(None) | tuple_(Reminder.chat_id, Reminder.wake_at).not_in(_CHANGING_ROUNDS),
)
# Built once, since these run each second or for every message.
_FIRING_IN_OTHER_CHATS = (
    _FIRING.add_columns(Reminder.chat_id, Reminder.medicine_id)
    .where(Reminder.chat_id.not_in(bindparam("seen")))
    .limit(bindparam("limit"))
)
_FIRING_MEDICINES = (
    _FIRING.add_columns(Reminder.chat_id)
    .where(Reminder.chat_id.in_(bindparam("chats")), Reminder.medicine_id.is_not(None))
    .order_by(Reminder.id)
)
_EARLIEST = select(
    _FIRING.with_only_columns(Reminder.wake_at).limit(1).scalar_subquery(),
    trips.DUE.with_only_columns(Trip.wake_at).limit(1).scalar_subquery(),
    *watches.EARLIEST,
)
_WITH_IDS = select(Reminder).options(joinedload(Reminder.medicine)).where(Reminder.id.in_(bindparam("ids")))
_IN_CHAT = (
    select(Reminder)
    .where(Reminder.chat_id == bindparam("chat_id"), Reminder.status.in_(bindparam("statuses")))
    .order_by(*_SOONEST_FIRST)
)
_OUTLINES = _IN_CHAT.with_only_columns(
    Reminder.id, Reminder.text, Reminder.medicine_id, Reminder.kind, Reminder.status
)
_DUE_IN_CHAT = _IN_CHAT.where(Reminder.due_at <= bindparam("by"), Reminder.kind != ReminderKind.AGENDA)
_STOPPED_IN_CHAT = (
    select(Reminder)
    .filter_by(chat_id=bindparam("chat_id"), problem=None, cancelled_at=None)
    .where((Reminder.status == ReminderStatus.FAILED) | (Reminder.stopped_by == StoppedBy.UNREACHABLE))
)


class Outline(NamedTuple):
    """What a reminder is picked by. It costs a tenth of a whole row."""

    id: int
    text: str
    medicine_id: int | None
    kind: str
    status: str


Wanted = Callable[[Outline | Reminder], object]


def get(session: Session, reminder_id: int) -> Reminder | None:
    return session.get(Reminder, reminder_id)


def add(session: Session, reminder: Reminder) -> None:
    """Adds a reminder, and gives it its id."""
    session.add(reminder)
    session.flush()


def due_ids(session: Session, channel: str, by: datetime, limit: int) -> list[int]:
    """Returns about `limit` due reminders, taking one from each chat in turn so that no chat delays another.

    A medicine brings along its chat's other medicines that are due before the minute ends.
    """
    by_chat, chat_of_medicine = defaultdict[int, list[int]](list), dict[int, int]()
    values = {"channel": channel, "by": by, "trips_by": by, "limit": limit}
    for _ in range(MOST_BATCHES_READ):
        rows = session.execute(_FIRING_IN_OTHER_CHATS, values | {"seen": list(by_chat)}).all()
        for reminder_id, chat_id, medicine_id in rows:
            by_chat[chat_id].append(reminder_id)
            chat_of_medicine |= {reminder_id: chat_id} if medicine_id else {}
        if len(rows) < limit or len(by_chat) > limit // 2:
            break
    medicines, found = defaultdict[int | None, list[int]](list), dict[int, None]()
    if chats := list(set(chat_of_medicine.values())):
        values["by"] = by.replace(second=59, microsecond=999_999)
        for reminder_id, chat_id in session.execute(_FIRING_MEDICINES, values | {"chats": chats}):
            medicines[chat_id].append(reminder_id)
    in_turn = (key for turn in zip_longest(*by_chat.values()) for key in turn if key)
    lots = (medicines[chat_of_medicine.get(key)][:limit] or [key] for key in in_turn)
    for lot in sorted(lots, key=lambda lot: len(lot) == limit):  # One that fills a batch goes last.
        if len(found) < limit:
            found |= dict.fromkeys(lot)
    return list(found)


def all_due_ids(session: Session, channel: str, by: datetime) -> Sequence[int]:
    return session.scalars(_WAKING, {"channel": channel, "by": by}).all()


def with_uid(session: Session, chat_id: int, uid: str) -> Reminder | None:
    return session.scalar(select(Reminder).filter_by(chat_id=chat_id, uid=uid))


def uid_of(session: Session, reminder_id: int) -> str:
    """Returns a reminder's uid, even if its row cannot be loaded."""
    return session.scalars(select(Reminder.uid).filter_by(id=reminder_id)).one()


def free_uid(session: Session, reminder: Reminder) -> None:
    """Gives a reminder another uid, so that a new one can take the old."""
    reminder.uid = uuid4().hex
    session.flush()


def count_due(session: Session, channel: str, by: datetime) -> int:
    count = _WAKING.with_only_columns(func.count()).order_by(None)
    return session.scalar(count, {"channel": channel, "by": by}) or 0


def earliest_wakes(
    session: Session, channel: str, now: datetime, by: datetime
) -> tuple[datetime | None, datetime | None]:
    """Returns when a reminder, share or stock next has work, and when a trip does, up to `by`."""
    try:
        reminder, trip, *watching = session.execute(
            _EARLIEST, {"channel": channel, "by": by, "trips_by": now}
        ).one()
        return min(filter(None, [reminder, *watching]), default=None), trip
    except (TypeError, ValueError):
        return LONG_AGO, LONG_AGO  # A damaged row is due, so that it is set aside.


def with_ids(session: Session, ids: Collection[int]) -> Sequence[Reminder]:
    """Returns the reminders in the order of their ids in `ids`."""
    found = {row.id: row for row in session.scalars(_WITH_IDS, {"ids": list(ids)})}
    return [found[key] for key in ids if key in found]


def chats_of(session: Session, ids: Sequence[int]) -> dict[int, int]:
    """Returns the id of each reminder's chat."""
    query = select(Reminder.id, Reminder.chat_id)
    pages = (ids[start : start + PAGE] for start in range(0, len(ids), PAGE))
    return {key: chat for page in pages for key, chat in session.execute(query.where(Reminder.id.in_(page)))}


def set_aside(session: Session, reminder_id: int, problem: str) -> None:
    """Marks a reminder as failed, even if its row cannot be loaded."""
    aside = {"problem": problem, "status": ReminderStatus.FAILED, "wake_at": None, "due_at": None}
    session.execute(update(Reminder).filter_by(id=reminder_id).values(aside))


def in_chat(
    session: Session, chat_id: int, statuses: Collection[str] = CURRENT, wanted: Wanted | None = None
) -> Sequence[Reminder]:
    """Returns a chat's reminders, soonest first. Those that are not wanted are not loaded."""
    if wanted:
        return with_ids(session, [one.id for one in filter(wanted, outlines(session, chat_id, statuses))])
    return session.scalars(_IN_CHAT, {"chat_id": chat_id, "statuses": list(statuses)}).all()


def outlines(session: Session, chat_id: int, statuses: Collection[str]) -> Sequence[Outline]:
    """Returns the outlines of a chat's reminders, soonest first."""
    rows = session.execute(_OUTLINES, {"chat_id": chat_id, "statuses": list(statuses)})
    return list(map(Outline._make, rows.all()))


def due_in_chat(session: Session, chat_id: int, by: datetime) -> Sequence[Reminder]:
    """Returns a chat's active reminders that next ring by an instant, soonest first. No agenda is one."""
    values = {"chat_id": chat_id, "statuses": [ReminderStatus.ACTIVE], "by": by}
    return session.scalars(_DUE_IN_CHAT, values).all()


def ids_with_times(session: Session, chat_id: int, start: datetime, end: datetime) -> set[int]:
    """Returns the ids of all of a chat's reminders that may have a time in a stretch, and of some others."""
    own = select(Occurrence.id).where(Occurrence.reminder_id == Reminder.id)
    on_record = own.where(Occurrence.due_at >= start), own.where(Occurrence.state.in_(LIVE))
    may_have = or_(Reminder.due_at <= end, *(rows.exists() for rows in on_record))
    return set(session.scalars(select(Reminder.id).where(Reminder.chat_id == chat_id, may_have)))


def next_due_in_chat(session: Session, chat_id: int) -> datetime | None:
    query = select(func.min(Reminder.due_at)).filter_by(chat_id=chat_id, status=ReminderStatus.ACTIVE)
    return session.scalar(query.where(Reminder.kind != ReminderKind.AGENDA))


def stopped_in_chat(session: Session, chat_id: int) -> Sequence[Reminder]:
    """Returns the reminders that failed, or were paused, because the chat could not be reached."""
    return session.scalars(_STOPPED_IN_CHAT, {"chat_id": chat_id}).all()


def of_user(session: Session, user_id: int) -> Sequence[Reminder]:
    """Returns a user's active and paused reminders, soonest first."""
    return session.scalars(_current_of(user_id)).all()


def ids_of_user(session: Session, user_id: int, *, chat_id: int) -> Sequence[int]:
    query = _current_of(user_id).filter_by(chat_id=chat_id)
    return session.scalars(query.with_only_columns(Reminder.id)).all()


def routine_ids(session: Session, chat_id: int) -> Sequence[int]:
    """Returns the ids of a chat's repeats that follow their user's zone, soonest first."""
    query = _IN_CHAT.filter_by(follows_user=True).where(Reminder.rule.is_not(None))
    return session.scalars(
        query.with_only_columns(Reminder.id), {"chat_id": chat_id, "statuses": CURRENT}
    ).all()


def ids_to_move(session: Session, user_id: int, zone: str, *, with_one_offs: bool) -> Sequence[int]:
    """Returns the ids of the repeats that follow a user and are not yet in a zone, soonest first."""
    query = _current_of(user_id).filter_by(follows_user=True).where(Reminder.timezone != zone)
    query = query if with_one_offs else query.where(Reminder.rule.is_not(None))
    return session.scalars(query.with_only_columns(Reminder.id)).all()


def count_of_user(session: Session, user_id: int) -> int:
    return session.scalar(_current_of(user_id).with_only_columns(func.count()).order_by(None)) or 0


def _current_of(user_id: int) -> Select[Reminder]:
    query = select(Reminder).where(Reminder.user_id == user_id, Reminder.status.in_(CURRENT))
    return query.order_by(*_SOONEST_FIRST)


def with_text(session: Session, chat_id: int, user_id: int, text: str) -> Sequence[Reminder]:
    query = select(Reminder).filter_by(chat_id=chat_id, text=text, status=ReminderStatus.ACTIVE)
    return [reminder for reminder in session.scalars(query) if reminder.user_id == user_id]


def search(
    session: Session,
    statuses: Collection[str] | None = CURRENT,
    *,
    user_id: int | None = None,
    words: str | None = None,
    failed: bool = False,
) -> Iterator[Reminder]:
    """Streams the reminders of every chat, soonest first. `failed` picks those with a failed delivery."""
    # Only what a list shows is loaded, so that a row that is damaged elsewhere still appears.
    shown = load_only(*(getattr(Reminder, name) for name in LISTED))
    related = contains_eager(Reminder.chat), joinedload(Reminder.medicine)
    query = select(Reminder).join(Chat).options(shown, *related)
    if statuses is not None:
        query = query.where(Reminder.status.in_(statuses))
    if user_id is not None:
        query = query.where(Reminder.user_id == user_id)
    if failed:
        undelivered = select(Occurrence.reminder_id).filter_by(state=OccurrenceState.FAILED)
        query = query.where(Reminder.id.in_(undelivered) | Reminder.problem.is_not(None))
    found = session.scalars(query.order_by(*_SOONEST_FIRST), execution_options={"yield_per": PAGE})
    # SQLite folds only ASCII, so the words are matched here.
    return (reminder for reminder in found if not words or words.casefold() in reminder.text.casefold())


def active_ids(session: Session, after_id: int) -> Sequence[int]:
    """Returns a page of the ids of active reminders."""
    return _page_of_ids(session, after_id, Reminder.status == ReminderStatus.ACTIVE)


def ids_fired_beyond(session: Session, after_id: int, instant: datetime) -> Sequence[int]:
    """Returns a page of the reminders that have fired or warned after an instant, and could again."""
    sound = Reminder.cancelled_at.is_(None) & Reminder.problem.is_(None)
    rang = select(Outgoing.reminder_id).where(Outgoing.sent_at > instant)
    answered = select(Occurrence.reminder_id).where(Occurrence.answered_at > instant)
    messages = rang.with_only_columns(Outgoing.chat_id, Outgoing.message_id)
    in_rounds = select(Occurrence.reminder_id).join(Reminder).correlate(None)
    in_rounds = in_rounds.where(tuple_(Reminder.chat_id, Occurrence.message_id).in_(messages))
    has_run = (Reminder.fired_through > instant) | (Reminder.warned_through > instant)
    return _page_of_ids(
        session, after_id, sound & (has_run | Reminder.id.in_(rang.union(answered, in_rounds)))
    )


def _page_of_ids(session: Session, after_id: int, condition: ColumnElement[bool]) -> Sequence[int]:
    query = select(Reminder.id).where(Reminder.id > after_id, condition)
    return session.scalars(query.order_by(Reminder.id).limit(PAGE)).all()
