"""Links between a person and a carer, what is shared through them, and the invitations that make them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session, contains_eager

from reminderd.store.tables import Invitation, Link, Reminder, ReminderKind, Share, Turn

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


def between(session: Session, person_id: int, carer_id: int) -> Link | None:
    return session.scalar(_LINKS.filter_by(person_id=person_id, carer_id=carer_id))


def share(session: Session, reminder_id: int, carer_id: int) -> Share | None:
    return session.scalar(_SHARES.where(Share.reminder_id == reminder_id, Link.carer_id == carer_id))


def shares_of(session: Session, reminder_id: int) -> Sequence[Share]:
    return session.scalars(_SHARES_OF_REMINDER, {"id": reminder_id}).all()


def shares_through(session: Session, link: Link) -> Sequence[Share]:
    return session.scalars(_SHARES.where(Share.link_id == link.id)).all()


def all_shares(session: Session, link: Link) -> Sequence[Share]:
    """Returns a link's shares, even if it is suspended."""
    return session.scalars(select(Share).filter_by(link_id=link.id).order_by(Share.id)).all()


def copy_shares(session: Session, old: Reminder, new: Reminder, now: datetime) -> None:
    """Shares a reminder as the one that it replaces was shared."""
    for each in shares_of(session, old.id):
        copy = Share(link=each.link, reminder=new, since=now, set_by_carer=each.set_by_carer)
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
