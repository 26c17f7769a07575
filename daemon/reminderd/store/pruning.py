"""Deleting old history."""

from datetime import datetime

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from reminderd.store.occurrences import UNDONE_ONE_OFF
from reminderd.store.tables import (
    Invitation,
    JournalEntry,
    Link,
    Medicine,
    Occurrence,
    OccurrenceState,
    OldVersion,
    Outgoing,
    Reminder,
    ReminderKind,
    ReminderStatus,
    Share,
    Turn,
    Usage,
)

PRUNE_BATCH = 2_000


def prune(session: Session, before: datetime, doses_before: datetime) -> bool:
    """Deletes a batch of old history, and tells whether there may be more. What is still to ring is kept."""
    owed = [OccurrenceState.WAITING, OccurrenceState.SENDING, OccurrenceState.FAILED]
    finished = Occurrence.state.not_in(owed) & (
        Occurrence.ring_at.is_(None) | (Occurrence.state == OccurrenceState.MISSED)
    )
    finished &= ~exists().where(Reminder.id == Occurrence.reminder_id, UNDONE_ONE_OFF)
    ended = Reminder.status.in_([ReminderStatus.DONE, ReminderStatus.CANCELLED])
    # A repeat counts, in case it is a medicine that has not been recognised.
    is_kept = Reminder.medicine_id.is_not(None) | (
        Reminder.rule.is_not(None) & (Reminder.kind != ReminderKind.AGENDA)
    )
    is_dose = Occurrence.reminder_id.in_(select(Reminder.id).where(is_kept).correlate(None))
    is_on_record = is_dose & (Occurrence.due_at >= doses_before)
    old = {
        Occurrence: finished
        & (Occurrence.due_at < before)
        & ~is_on_record
        & (func.coalesce(Occurrence.answered_at, Occurrence.sent_at, Occurrence.due_at) < before),
        Reminder: ended
        & (func.coalesce(Reminder.cancelled_at, Reminder.fired_through) < before)
        & ~exists().where(Occurrence.reminder_id == Reminder.id, is_on_record)
        & (Reminder.cancelled_at.is_not(None) | ~exists().where(Occurrence.reminder_id == Reminder.id)),
        Medicine: ~exists().where(Reminder.medicine_id == Medicine.id)
        & ~exists().where(Occurrence.former_medicine_id == Medicine.id)
        & Medicine.id.not_in(_journalled_medicines(session)),
        OldVersion: OldVersion.replaced_at < doses_before,
        Invitation: Invitation.expires_at < before,
        # The link itself stays, so that importing an old export cannot bring it back.
        Share: Share.link_id.in_(select(Link.id).where(Link.ended_at < before)),
        Turn: Turn.handled_at < before,
        JournalEntry: JournalEntry.at < before,
        Outgoing: Outgoing.sent_at < before,
    }
    more = False
    for table, condition in old.items():
        key = table.__table__.c.id
        ids = session.scalars(select(key).where(condition).limit(PRUNE_BATCH)).all()
        session.execute(delete(table).where(key.in_(ids)))
        more |= len(ids) == PRUNE_BATCH
    session.execute(delete(Usage).where(Usage.day < before.date()))
    return more


def _journalled_medicines(session: Session) -> set[int]:
    """Returns the medicines that an Undo could give a reminder again."""
    medicine_id = JournalEntry.before["medicine_id"].as_integer()
    query = select(medicine_id).where(
        JournalEntry.table_name == Reminder.__tablename__, medicine_id.is_not(None)
    )
    return set(session.scalars(query.distinct()))
