"""Finding, adding and removing occurrences."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, func, literal, select
from sqlalchemy.orm import Session, contains_eager

from reminderd.store.tables import Cause, Instant, Occurrence, OccurrenceState, Reminder
from reminderd.when.instants import SECOND

RECENT = 10
LIVE = (OccurrenceState.WAITING, OccurrenceState.SENDING, OccurrenceState.OPEN, OccurrenceState.FAILED)
UNDONE_ONE_OFF = (
    (Occurrence.state == OccurrenceState.OPEN) & Reminder.rule.is_(None) & Reminder.cancelled_at.is_(None)
)
IS_PLANNED = Occurrence.cause.is_distinct_from(Cause.EXTRA)
_NEWEST_FIRST = Occurrence.due_at.desc(), Occurrence.id.desc()
_WITH_REMINDER = select(Occurrence).join(Reminder).options(contains_eager(Occurrence.reminder))
# These run for nearly every message, and take longer to build than to run.
_LIVE = select(Occurrence).where(Occurrence.reminder_id.in_(bindparam("ids")), Occurrence.state.in_(LIVE))
_OPEN_ONE_OFFS = _WITH_REMINDER.where(Reminder.chat_id == bindparam("chat_id"), UNDONE_ONE_OFF).order_by(
    Occurrence.due_at, Occurrence.id
)


def get(session: Session, occurrence_id: int) -> Occurrence | None:
    return session.get(Occurrence, occurrence_id)


def add(session: Session, occurrence: Occurrence) -> Occurrence:
    session.add(occurrence)
    return occurrence


def remove(session: Session, occurrence: Occurrence) -> None:
    session.delete(occurrence)


def live(session: Session, reminder_ids: Collection[int]) -> defaultdict[int, list[Occurrence]]:
    """Returns each reminder's unfinished occurrences, oldest first."""
    grouped = defaultdict(list)
    for occurrence in sorted(session.scalars(_LIVE, {"ids": list(reminder_ids)}), key=lambda row: row.due_at):
        grouped[occurrence.reminder_id].append(occurrence)
    return grouped


def live_of(session: Session, reminder: Reminder) -> list[Occurrence]:
    return live(session, [reminder.id])[reminder.id]


def due_between(session: Session, reminder_id: int, after: datetime, until: datetime) -> Sequence[Occurrence]:
    """Returns a reminder's occurrences that are due in (after, until], oldest first."""
    query = select(Occurrence).filter_by(reminder_id=reminder_id).order_by(Occurrence.due_at, Occurrence.id)
    return session.scalars(query.where(Occurrence.due_at > after, Occurrence.due_at <= until)).all()


def due_at(session: Session, reminder_id: int, instant: datetime) -> Occurrence | None:
    """Returns a reminder's newest occurrence that its plan had at an instant."""
    rows = due_between(session, reminder_id, instant - SECOND, instant)
    return next((row for row in reversed(rows) if row.cause != Cause.EXTRA), None)


def of_reminders(
    session: Session, reminder_ids: Collection[int], start: datetime, end: datetime
) -> Sequence[Occurrence]:
    """Returns the reminders' occurrences that are due from `start` up to `end`, oldest first."""
    query = select(Occurrence).where(Occurrence.reminder_id.in_(reminder_ids), Occurrence.due_at >= start)
    found = session.scalars(query.where(Occurrence.due_at < end))
    return sorted(found, key=lambda row: (row.due_at, row.id))


def has_more_than(
    session: Session, most: int, reminder_ids: Collection[int], start: datetime, end: datetime
) -> bool:
    """Whether `of_reminders` would return more than so many. It reads only an index."""
    query = select(Occurrence.id).where(Occurrence.reminder_id.in_(reminder_ids), Occurrence.due_at >= start)
    return session.scalar(query.where(Occurrence.due_at < end).offset(most).limit(1)) is not None


def around(session: Session, reminder_id: int, instant: datetime) -> Sequence[Occurrence]:
    """Returns the latest few occurrences that were due by an instant, and any after it. None is an extra."""
    own = (Occurrence.reminder_id == reminder_id) & IS_PLANNED
    past = select(Occurrence.due_at).where(own, Occurrence.due_at <= instant)
    latest = past.order_by(Occurrence.due_at.desc()).limit(RECENT).subquery()
    since = select(func.coalesce(func.min(latest.c.due_at), literal(instant, Instant))).scalar_subquery()
    return session.scalars(select(Occurrence).where(own, Occurrence.due_at >= since)).all()


def done_after(session: Session, instant: datetime) -> Sequence[Occurrence]:
    query = select(Occurrence).filter_by(state=OccurrenceState.DONE).where(Occurrence.answered_at > instant)
    return session.scalars(query).all()


def with_serials(session: Session, reminder_id: int, serials: Collection[int]) -> Sequence[Occurrence]:
    query = select(Occurrence).filter_by(reminder_id=reminder_id).where(Occurrence.serial.in_(serials))
    return session.scalars(query).all()


def in_range(
    session: Session, chat_id: int, reminder_ids: Collection[int], start: datetime, end: datetime, limit: int
) -> Sequence[Occurrence]:
    """Returns the newest occurrences due from `start` up to `end`.

    No ids means all of the chat's reminders.
    """
    query = select(Occurrence).join(Reminder).where(*_in_range(chat_id, reminder_ids, start, end))
    return session.scalars(query.order_by(*_NEWEST_FIRST).limit(limit)).all()


def reminders_in_range(session: Session, chat_id: int, start: datetime, end: datetime) -> Sequence[Reminder]:
    """Returns the chat's reminders that were due from `start` up to `end`."""
    ids = select(Occurrence.reminder_id).join(Reminder).where(*_in_range(chat_id, (), start, end))
    return session.scalars(select(Reminder).where(Reminder.id.in_(ids.correlate(None)))).all()


def count_in_range(
    session: Session, chat_id: int, reminder_ids: Collection[int], start: datetime, end: datetime
) -> dict[str, int]:
    """Counts by state the occurrences due from `start` up to `end`."""
    query = select(Occurrence.state, func.count()).join(Reminder).group_by(Occurrence.state)
    return {
        row[0]: row[1] for row in session.execute(query.where(*_in_range(chat_id, reminder_ids, start, end)))
    }


def _in_range(
    chat_id: int, ids: Collection[int], start: datetime, end: datetime
) -> list[ColumnElement[bool]]:
    conditions = [Reminder.chat_id == chat_id, Occurrence.due_at >= start, Occurrence.due_at < end]
    return [*conditions, Reminder.id.in_(ids)] if ids else conditions


def unanswered_between(session: Session, start: datetime, end: datetime) -> Sequence[Occurrence]:
    """Returns every chat's unanswered occurrences that were due, or waited for an answer, in a stretch."""
    was_due = (Occurrence.state == OccurrenceState.MISSED) & (Occurrence.due_at > start)
    waits = Occurrence.state.in_([OccurrenceState.SENDING, OccurrenceState.OPEN, OccurrenceState.FAILED])
    is_snoozed = (Occurrence.state == OccurrenceState.WAITING) & Occurrence.sent_at.is_not(None)
    query = _WITH_REMINDER
    query = query.where(Reminder.cancelled_at.is_(None), Reminder.problem.is_(None))
    return session.scalars(query.where(was_due | waits | is_snoozed, Occurrence.due_at <= end)).all()


def lost_in(session: Session, chat_id: int) -> Sequence[Occurrence]:
    """Returns a chat's doses that a restore has lost and nobody has marked since, oldest first."""
    query = select(Occurrence).filter_by(state=OccurrenceState.MISSED, cause=Cause.LOST).join(Reminder)
    query = query.filter_by(chat_id=chat_id, cancelled_at=None)
    return session.scalars(query.order_by(Occurrence.due_at, Occurrence.id)).all()


def last_done(session: Session, reminder_id: int) -> Occurrence | None:
    query = select(Occurrence).filter_by(reminder_id=reminder_id, state=OccurrenceState.DONE)
    return session.scalar(query.order_by(*_NEWEST_FIRST).limit(1))


def last_marked(session: Session, reminder_id: int) -> Occurrence | None:
    """Returns the occurrence that someone most lately marked done or skipped."""
    query = select(Occurrence).filter_by(reminder_id=reminder_id).where(Occurrence.answered_at.is_not(None))
    query = query.order_by(Occurrence.answered_at.desc(), Occurrence.id.desc())
    marked = OccurrenceState.DONE, OccurrenceState.SKIPPED
    return next((row for row in session.scalars(query.limit(RECENT)) if row.state in marked), None)


def has_readings(session: Session, reminder_id: int) -> bool:
    query = select(Occurrence.id).filter_by(reminder_id=reminder_id).where(Occurrence.reading.is_not(None))
    return session.scalar(query.limit(1)) is not None


def skipped_in_course(session: Session, reminder_id: int) -> Sequence[Occurrence]:
    """Returns a course's skipped doses, oldest first."""
    query = select(Occurrence).filter_by(reminder_id=reminder_id, state=OccurrenceState.SKIPPED)
    return session.scalars(query.where(Occurrence.number.is_not(None)).order_by(Occurrence.due_at)).all()


def history(session: Session, reminder_id: int, limit: int | None = None) -> Sequence[Occurrence]:
    """Returns a reminder's occurrences, newest first."""
    query = select(Occurrence).filter_by(reminder_id=reminder_id)
    return session.scalars(query.order_by(*_NEWEST_FIRST).limit(limit)).all()


def open_one_offs(session: Session, chat_id: int) -> Sequence[Occurrence]:
    """Returns the chat's one-offs that rang and are not yet done, oldest first."""
    return session.scalars(_OPEN_ONE_OFFS, {"chat_id": chat_id}).all()


def in_chat(
    session: Session,
    chat_id: int,
    since: datetime,
    states: Collection[str] | None = None,
    limit: int | None = None,
) -> Sequence[Occurrence]:
    """Returns the chat's occurrences that were due or answered since an instant, newest first."""
    query = _WITH_REMINDER
    query = query.where(
        Reminder.chat_id == chat_id, (Occurrence.due_at >= since) | (Occurrence.answered_at >= since)
    )
    if states:
        query = query.where(Occurrence.state.in_(states))
    return session.scalars(query.order_by(*_NEWEST_FIRST).limit(limit)).all()
