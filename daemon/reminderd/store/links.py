"""Links between a person and a carer, what is shared through them, and the invitations that make them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, func, select, update
from sqlalchemy.orm import Session, contains_eager, joinedload, object_session

from reminderd.store.reminders import UNFINISHED
from reminderd.store.tables import (
    Invitation,
    Link,
    Medicine,
    Occurrence,
    Reminder,
    ReminderKind,
    Share,
    Turn,
    User,
)

# The one place that says which shares count: an ended or suspended link shares nothing.
_SHARES = (
    select(Share)
    .join(Link)
    .options(contains_eager(Share.link))
    .where(Link.ended_at.is_(None), ~Link.suspended)
    .order_by(Share.id)
)
_LINKS = select(Link).where(Link.ended_at.is_(None)).order_by(Link.id)
# These run for nearly every message, and take longer to build than to run.
_LINKS_OF_USER = _LINKS.where((Link.person_id == bindparam("id")) | (Link.carer_id == bindparam("id")))
_SHARES_OF_REMINDER = _SHARES.where(Share.reminder_id == bindparam("id"))


def get(session: Session, link_id: int) -> Link | None:
    return session.get(Link, link_id)


def add(session: Session, row: Link | Share | Invitation) -> None:
    """Adds a row, and gives it its id."""
    session.add(row)
    session.flush()


def of_user(session: Session, user_id: int) -> Sequence[Link]:
    """Returns the links in force in which the user is either the person or the carer."""
    return session.scalars(_LINKS_OF_USER, {"id": user_id}).all()


def all_in_force(session: Session) -> Sequence[Link]:
    return session.scalars(_LINKS).all()


def sharing_medicines(session: Session) -> Sequence[Link]:
    return session.scalars(_LINKS.where(Link.shares_medicines)).all()


def between(session: Session, person_id: int, carer_id: int) -> Link | None:
    return session.scalar(_LINKS.filter_by(person_id=person_id, carer_id=carer_id))


def other_than(link: Link, user: User) -> User:
    """Returns the other of a link's two users."""
    return link.person if link.carer_id == user.id else link.carer


def share(session: Session, reminder_id: int, carer_id: int) -> Share | None:
    return session.scalar(_SHARES.where(Share.reminder_id == reminder_id, Link.carer_id == carer_id))


def shares_of(session: Session, reminder_id: int) -> Sequence[Share]:
    return session.scalars(_SHARES_OF_REMINDER, {"id": reminder_id}).all()


def shares_through(session: Session, link: Link) -> Sequence[Share]:
    return session.scalars(_SHARES.where(Share.link_id == link.id)).all()


def all_shares(session: Session, link: Link) -> Sequence[Share]:
    """Returns a link's shares, even if it is suspended."""
    return session.scalars(select(Share).filter_by(link_id=link.id).order_by(Share.id)).all()


def shared_as_one_of_all(session: Session, link: Link) -> Sequence[Share]:
    query = select(Share).filter_by(link_id=link.id, is_one_of_all=True)
    return session.scalars(query.options(joinedload(Share.reminder).joinedload(Reminder.medicine))).all()


def unshared(
    session: Session, link: Link, since: datetime | None = None, *, with_chores: bool = False
) -> Sequence[Reminder]:
    """Returns the person's medicines that a link does not share, if they run, or have since some time."""
    counts: ColumnElement[bool] = Reminder.status.in_(UNFINISHED)
    if since:
        came = select(Occurrence.id).where(Occurrence.reminder_id == Reminder.id, Occurrence.due_at >= since)
        counts |= came.exists()
    query = select(Reminder).where(Reminder.user_id == link.person_id, counts).order_by(Reminder.id)
    query = query.where(Reminder.id.not_in(select(Share.reminder_id).filter_by(link_id=link.id)))
    if with_chores:  # One is enough to know that there are some.
        return session.scalars(query.where(Reminder.kind != ReminderKind.AGENDA).limit(1)).all()
    return session.scalars(query.where(Reminder.medicine_id.is_not(None))).all()


def by_reminder_of(link: Link, medicine: Medicine) -> dict[Reminder, Share | None]:
    """Returns each of a medicine's reminders, with its share through a link if it has one."""
    session, is_its = object_session(link), (Share.reminder_id == Reminder.id) & (Share.link_id == link.id)
    assert session
    query = select(Reminder, Share).outerjoin(Share, is_its).where(Reminder.medicine_id == medicine.id)
    return dict(session.execute(query).all())


def copy_shares(session: Session, old: Reminder, new: Reminder, now: datetime) -> None:
    """Shares a reminder as the one that it replaces was shared."""
    for each in shares_of(session, old.id):
        copy = Share(link=each.link, reminder=new, since=now, set_by_carer=each.set_by_carer)
        copy.is_one_of_all = each.is_one_of_all
        copy.alert_seconds = None if new.kind == ReminderKind.AS_NEEDED else each.alert_seconds
        add(session, copy)


def remove_share(session: Session, row: Share) -> None:
    session.delete(row)


def invitation(session: Session, invitation_id: int) -> Invitation | None:
    return session.get(Invitation, invitation_id)


def invitation_with(session: Session, digest: str) -> Invitation | None:
    return session.scalar(select(Invitation).filter_by(digest=digest))


def claim(session: Session, row: Invitation, user_id: int, *, is_used: bool) -> None:
    """Binds an invitation to the user who opened it.

    The journal does not see this, so Undo cannot free a code.
    """
    session.execute(update(Invitation).filter_by(id=row.id).values(opened_by=user_id, is_used=is_used))


def count_open_invitations(session: Session, user_id: int, now: datetime) -> int:
    query = select(func.count()).where(Invitation.user_id == user_id, Invitation.expires_at > now)
    return session.scalar(query.where(~Invitation.is_used)) or 0


def count_codes_tried(session: Session, user_id: int, since: datetime) -> int:
    query = select(func.count()).where(Turn.user_id == user_id, Turn.sent_at > since)
    return session.scalar(query.where(Turn.text.ilike("%/start_%"))) or 0
