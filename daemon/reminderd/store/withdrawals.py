"""Keeping withdrawn, across a restore, whatever access was withdrawn after the backup.

`session` is on the backup, and `replaced` on the database whose place it takes.
"""

from collections import Counter
from datetime import datetime

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from reminderd.store import links, people, upkeep
from reminderd.store.backups import Backup
from reminderd.store.database import CREATED
from reminderd.store.tables import (
    LONG_AGO,
    Chat,
    Credential,
    Hole,
    Invitation,
    JournalEntry,
    Link,
    Outgoing,
    Share,
    Turn,
    User,
)

RESTORES = "restores"  # The system value that lists when each backup behind a database was made.


def note_restore(session: Session, backup: Backup) -> None:
    upkeep.set_system_value(session, RESTORES, " ".join([*_restores(session), backup.written_at.isoformat()]))


def is_related(session: Session, backup: Backup, replaced: Session) -> bool:
    """Returns whether the replaced database belongs to the same bot as the backup, and is not outdated.

    Say the bot moves from server A to B, and later a backup from B is restored on A. The database that is
    still on A began as the same one, but knows nothing of what happened on B. It is not related.
    """
    ours, theirs = _restores(session), _restores(replaced)
    is_left_behind = len(theirs) < len(ours) and theirs == ours[: len(theirs)]
    return (upkeep.system_value(replaced, CREATED) or "") == backup.created and not is_left_behind


def is_descendant(session: Session, backup: Backup, replaced: Session) -> bool:
    """Returns whether a related database is a later state of the backup, so what it lacks was withdrawn.

    Say Monday's backup is restored by mistake, and then Friday's. The database from Monday never had a link
    that was made on Wednesday, so that link was not ended there. It is no descendant of Friday's backup.
    """
    ours, theirs = _restores(session), _restores(replaced)
    since = map(datetime.fromisoformat, theirs[len(ours) :])
    has_its_past = theirs[: len(ours)] == ours and all(made >= backup.written_at for made in since)
    ran_until = [last_run(each) or backup.written_at for each in (session, replaced)]
    return has_its_past and ran_until[0] <= ran_until[1]


def has_moved_on(session: Session, replaced: Session) -> bool:
    """Whether anything was received, changed or sent after the backup."""
    marks = select(
        *(
            select(func.max(column)).scalar_subquery()
            for column in (Turn.id, Turn.handled_at, JournalEntry.id, Outgoing.sent_at, Hole.id)
        )
    )
    return session.execute(marks).one() != replaced.execute(marks).one()


def last_run(session: Session) -> datetime | None:
    """Returns the last time at which a database is known to have been in use."""
    latest = [session.scalar(select(func.max(at))) for at in (Turn.handled_at, Outgoing.sent_at, Hole.end)]
    return max(filter(None, [upkeep.system_instant(session, "clock"), *latest]), default=None)


def chats_written_in(session: Session, since: datetime) -> set[int]:
    return set(session.scalars(select(Turn.chat_id).where(Turn.handled_at > since).distinct()))


def revoked(session: Session) -> set[int]:
    return set(session.scalars(select(User.id).filter_by(allowed=False)))


def forgotten_since(session: Session, replaced: Session) -> dict[int, datetime]:
    """Returns when each user sent /forget, if that was after the backup."""
    query = select(User.id, User.erased_at).where(User.erased_at.is_not(None))
    known = dict(session.execute(query).all())
    return {key: at for key, at in replaced.execute(query) if at and at > (known.get(key) or LONG_AGO)}


def deleted_since(session: Session, replaced: Session) -> set[int]:
    """Returns the users whom the operator deleted. One who has written again since has a new chat."""
    chats = select(Chat.id, Chat.external_id).where(Chat.channel == people.TELEGRAM, Chat.external_id > 0)
    gone = set(session.execute(chats)) - set(replaced.execute(chats))
    users = set(session.scalars(select(User.id))) - set(replaced.scalars(select(User.id)))
    return users | {user_id for _, user_id in gone}


def carry_over(session: Session, replaced: Session, now: datetime) -> Counter[str]:
    """Withdraws each link, share, alert and secret that a descendant no longer has, and counts them."""
    count = Counter[str]()
    for link in links.all_in_force(session):
        if (later := replaced.get(Link, link.id)) and not later.ended_at:
            link.suspended, link.withheld = later.suspended, sorted({*link.withheld, *later.withheld})
            for name in ("shares_medicines", "may_manage", "alert_seconds", "glance_at"):
                setattr(link, name, getattr(later, name) and getattr(link, name))
        else:
            link.ended_at = (later and later.ended_at) or now
            count["links"] += 1
    shared = select(Share.id, Share.link_id, Share.reminder_id, Share.alert_seconds)
    delays = {(link_id, reminder_id): delay for _, link_id, reminder_id, delay in replaced.execute(shared)}
    for share_id, link_id, reminder_id, delay in session.execute(shared).all():
        if (link_id, reminder_id) not in delays:
            session.execute(delete(Share).filter_by(id=share_id))
            count["shares"] += 1
        elif delay and not delays[link_id, reminder_id]:
            session.execute(update(Share).filter_by(id=share_id).values(alert_seconds=None))
            count["alerts"] += 1
    secrets = {row.digest: row for row in replaced.scalars(select(Credential))}
    for secret in session.scalars(select(Credential)).all():
        if secret.digest in secrets:
            secret.suspended = secrets[secret.digest].suspended
        else:
            session.delete(secret)
            count["secrets"] += 1
    for invitation in session.scalars(select(Invitation).filter_by(is_used=False)):
        same = replaced.get(Invitation, invitation.id)
        invitation.is_used, invitation.opened_by = (same.is_used, same.opened_by) if same else (True, None)
    for fallback in session.scalars(select(Chat).filter_by(channel=people.APPRISE)).all():
        current = people.find_chat(replaced, people.APPRISE, fallback.external_id)
        fallback.url = current.url if current else None
    return count


def suspend_all(session: Session) -> Counter[str]:
    """Makes every link and secret wait for its user's word, and counts them. Unused invitations end."""
    count = Counter(
        links=len(links.all_in_force(session)),
        secrets=session.scalar(select(func.count(Credential.digest))) or 0,
    )
    session.execute(update(Link).filter_by(ended_at=None).values(suspended=True))
    session.execute(update(Credential).values(suspended=True))
    session.execute(update(Invitation).values(is_used=True))
    return count


def _restores(session: Session) -> list[str]:
    return (upkeep.system_value(session, RESTORES) or "").split()
