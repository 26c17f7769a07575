"""Deleting for good: what a user has stored, for /forget and `reminderd users delete`, and old history."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from sqlalchemy import Select, delete, exists, func, select, union, update
from sqlalchemy.orm import Session

from reminderd.store.occurrences import UNDONE_ONE_OFF
from reminderd.store.people import APPRISE, TELEGRAM
from reminderd.store.shapes import Details
from reminderd.store.tables import (
    Chat,
    Credential,
    Hold,
    Invitation,
    JournalEntry,
    Link,
    Medicine,
    Note,
    Occurrence,
    OccurrenceState,
    OldVersion,
    Outgoing,
    Reminder,
    ReminderKind,
    ReminderStatus,
    Share,
    Stock,
    Trip,
    Turn,
    Usage,
    User,
)

PAGE = 1_000
TURNS = 200  # In a page of those that are cleared one by one.
PRUNE_BATCH = 2_000


def erase_some_history(session: Session, user: User, cleared_to: int) -> int | None:
    """Erases one page of what grows with use, so that `erase_user` is quick. Returns None if none is full.

    Otherwise it returns the next `cleared_to`: the last of other people's turns that has been cleared.
    """
    own_reminders = select(Reminder.id).filter_by(user_id=user.id)
    own_chats = select(Chat.id).filter_by(external_id=user.id)
    # `erase_user` finds its way by the journal of what others did, and of what has been removed.
    is_by_another = exists().where(Turn.id == JournalEntry.turn_id, Turn.user_id != user.id)
    is_old_press = Turn.details["press"].as_string().is_not(None) & Turn.handled_at.is_not(None)
    is_old_press &= ~exists().where(JournalEntry.turn_id == Turn.id)
    for table, is_own in (
        (Occurrence, Occurrence.reminder_id.in_(own_reminders)),
        (Outgoing, Outgoing.chat_id.in_(own_chats)),
        (JournalEntry, JournalEntry.reminder_id.in_(own_reminders) & ~is_by_another),
        (Turn, Turn.chat_id.in_(own_chats) & is_old_press),
    ):
        if len(ids := session.scalars(select(table.id).where(is_own).limit(PAGE)).all()) == PAGE:
            session.execute(delete(table).where(table.id.in_(ids)))
            return cleared_to
    chats = _chats_that_know(session, user)
    if len(turns := session.scalars(_others_turns(user, chats, cleared_to).limit(TURNS)).all()) == TURNS:
        _clear(session, user, turns)
        return turns[-1].id
    return None


def erase_user(
    session: Session, user: User, now: datetime, *, cleared_to: int = 0, except_turn_id: int | None = None
) -> None:
    """Deletes all that a user stored. Only their id, whether they are allowed, and the date remain."""
    chats = _chats_that_know(session, user)
    _clear(session, user, session.scalars(_others_turns(user, chats, cleared_to)).all())
    _hand_on_medicines(session, user)
    _erase_journal(session, user)
    _delete_rows(session, user, chats, now.date(), except_turn_id)
    blank = {
        column.name: None if column.default is None else _default(column.default)
        for column in User.__table__.c
        if column.name not in ("id", "allowed")
    }
    session.execute(update(User).filter_by(id=user.id).values(blank | {"erased_at": now}))


def delete_user(session: Session, user: User, now: datetime, cleared_to: int = 0) -> None:
    """Erases a user, with their private chat and unread messages. Only a revocation is remembered."""
    erase_user(session, user, now, cleared_to=cleared_to)
    session.execute(delete(Turn).filter_by(user_id=user.id))
    session.execute(delete(Usage).filter_by(user_id=user.id))
    session.execute(delete(Chat).filter_by(channel=TELEGRAM, external_id=user.id))
    if user.allowed is not False:
        session.execute(delete(User).filter_by(id=user.id))


def _chats_that_know(session: Session, user: User) -> Sequence[int]:
    """Returns the user's own chats, their groups, and the chats of all who were ever linked with them."""
    linked = union(
        select(Link.carer_id).filter_by(person_id=user.id), select(Link.person_id).filter_by(carer_id=user.id)
    )
    chats = union(
        select(Reminder.chat_id).filter_by(user_id=user.id),
        select(Turn.chat_id).filter_by(user_id=user.id),
        select(Chat.id).where(Chat.external_id.in_(linked) | (Chat.external_id == user.id)),
    )
    return session.scalars(chats).all()


def _others_turns(user: User, chats: Sequence[int], after_id: int) -> Select[Turn]:
    shared = select(Chat.id).where(Chat.id.in_(chats), Chat.external_id != user.id)
    turns = select(Turn).where(Turn.chat_id.in_(shared), Turn.user_id != user.id, Turn.id > after_id)
    return turns.where(Turn.handled_at.is_not(None)).order_by(Turn.id)


def _clear(session: Session, user: User, others_turns: Sequence[Turn]) -> None:
    """Clears the replies and quotations that may show the user's name or texts to someone else.

    What the others wrote goes too, if it names the user or was about one of their reminders.
    """
    own, ids = set(_ids_ever_owned(session, Reminder, user)), [turn.id for turn in others_turns]
    changed = select(JournalEntry.turn_id, JournalEntry.reminder_id).where(JournalEntry.turn_id.in_(ids))
    said = select(Outgoing.turn_id, Outgoing.reminder_id).where(Outgoing.turn_id.in_(ids))
    about_user = {turn_id for turn_id, key in session.execute(union(changed, said)) if key in own}
    name = re.compile(rf"\b{re.escape((user.name.split() or [str(user.id)])[0])}", re.IGNORECASE)
    for turn in others_turns:
        details = turn.details.copy()
        if turn.id in about_user or name.search(f"{turn.text} {turn.reply} {turn.trace}"):
            turn.text, details = "", Details(erased=True)
        details.pop("quoted", None)
        details.pop("member", None)
        details.pop("answer", None)
        details.pop("intents", None)
        turn.reply, turn.trace, turn.question, turn.details = None, [], None, details


def _hand_on_medicines(session: Session, user: User) -> None:
    """Leaves a dependant's medicine, with its limits and stock, to any other member who has set it."""
    others = (Reminder.medicine_id == Medicine.id) | Reminder.id.in_(
        select(Occurrence.reminder_id).filter_by(former_medicine_id=Medicine.id).correlate(Medicine)
    )
    heir = select(Reminder.user_id).where(others, Reminder.user_id != user.id).limit(1).scalar_subquery()
    shared = update(Medicine).where(Medicine.user_id == user.id, Medicine.dependant != "", heir.is_not(None))
    session.execute(shared.values(user_id=heir))


def _erase_journal(session: Session, user: User) -> None:
    """Deletes the entries about the user's rows, also those that a trip, a carer or the operator made."""
    own_links = select(Link.id).where((Link.person_id == user.id) | (Link.carer_id == user.id))
    own_ids = {
        User.__tablename__: [user.id],
        Link.__tablename__: list(session.scalars(own_links)),
        **{table.__tablename__: _ids_ever_owned(session, table, user) for table in (Hold, Medicine, Trip)},
        Stock.__tablename__: _stock_ids_ever_owned(session, user),
    }
    for name, ids in own_ids.items():
        session.execute(delete(JournalEntry).filter_by(table_name=name).where(JournalEntry.row_id.in_(ids)))
    own_reminders = _ids_ever_owned(session, Reminder, user)
    session.execute(delete(JournalEntry).where(JournalEntry.reminder_id.in_(own_reminders)))


def _ids_ever_owned(
    session: Session, table: type[Hold | Medicine | Reminder | Trip], user: User
) -> list[int]:
    """Returns the ids of the user's rows, with those that are gone and that only the journal remembers."""
    deletions = select(JournalEntry.row_id, JournalEntry.before).filter_by(table_name=table.__tablename__)
    deletions = deletions.where(JournalEntry.before.is_not(None), JournalEntry.after.is_(None))
    gone = [key for key, before in session.execute(deletions) if before and before["user_id"] == user.id]
    return [*gone, *session.scalars(select(table.id).filter_by(user_id=user.id))]


def _stock_ids_ever_owned(session: Session, user: User) -> list[int]:
    own = select(Medicine.id).filter_by(user_id=user.id)
    gone = select(JournalEntry.row_id).filter_by(table_name=Stock.__tablename__)
    gone = gone.where(JournalEntry.before["medicine_id"].as_integer().in_(own))
    return list(session.scalars(union(gone, select(Stock.id).where(Stock.medicine_id.in_(own)))))


def _delete_rows(
    session: Session, user: User, chats: Sequence[int], today: date, except_turn_id: int | None
) -> None:
    own_chats = select(Chat.id).filter_by(external_id=user.id)
    own_reminders = select(Reminder.id).filter_by(user_id=user.id)
    own_turns = select(Turn.id).filter_by(user_id=user.id)
    is_about_user = Outgoing.reminder_id.in_(own_reminders) | Outgoing.turn_id.in_(own_turns)
    for statement in (
        update(Occurrence).filter_by(answered_by=user.id).values(answered_by=None),
        delete(Credential).filter_by(user_id=user.id),
        delete(Hold).filter_by(user_id=user.id),
        delete(Trip).filter_by(user_id=user.id),
        delete(Link).where((Link.person_id == user.id) | (Link.carer_id == user.id)),
        delete(Invitation).where((Invitation.user_id == user.id) | (Invitation.opened_by == user.id)),
        delete(Outgoing).where(Outgoing.chat_id.in_(chats), is_about_user),
        delete(Reminder).filter_by(user_id=user.id),
        delete(Medicine).filter_by(user_id=user.id),
        delete(Turn).where(Turn.user_id == user.id, Turn.id != except_turn_id, Turn.handled_at.is_not(None)),
        delete(Note).where(Note.chat_id.in_(own_chats)),
        delete(Outgoing).where(Outgoing.chat_id.in_(own_chats)),
        delete(Chat).filter_by(channel=APPRISE, external_id=user.id),
        update(Chat).filter_by(external_id=user.id).values(held_until=None),
        # Today's count stays for the day, or forgetting would refill the budget.
        delete(Usage).where(Usage.user_id == user.id, Usage.day < today),
    ):
        session.execute(statement)


def _default(default: Any) -> object:
    return default.arg(None) if default.is_callable else default.arg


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
