"""Keeps a link's shares as its terms say, and tells how much of the person's medicines they show."""

from datetime import datetime

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.store import journal, links, medicines, reminders
from reminderd.store.tables import Link, Medicine, Reminder, ReminderKind, Share, Turn
from reminderd.store.transactions import Session


def is_own_medicine(reminder: Reminder) -> bool:
    return reminder.medicine is not None and not reminder.dependant


def is_covered(reminder: Reminder) -> bool:
    """Returns whether "all my medicines" includes a reminder."""
    return is_own_medicine(reminder) and not reminder.chat.is_group


def follow_terms(actor: Actor) -> None:
    """Updates the shares of the user, and of those whom they look after. No verb has to remember to."""
    session, user_id = actor.session, actor.user.id
    for person_id in {link.person_id for link in links.of_user(session, user_id)}:
        for link in (each for each in links.of_user(session, person_id) if each.person_id == person_id):
            for reminder in update(session, link, actor.now, actor.turn):
                if user_id in (person_id, link.carer_id) or actor.can_see(reminder):
                    events.emit(session, reminder, events.Happened.SHARING_CHANGED, link_id=link.id)


def update(session: Session, link: Link, now: datetime, turn: Turn | None = None) -> list[Reminder]:
    """Shares each running medicine that a link's terms cover, and unshares what they no longer do."""
    link.may_manage &= link.shares_medicines
    changed = []
    for share in links.shared_as_one_of_all(session, link):
        if not (link.shares_medicines and is_covered(share.reminder)):
            changed.append(share.reminder)
            links.remove_share(session, share)
    for reminder in links.unshared(session, link) if link.shares_medicines and not link.suspended else ():
        if is_covered(reminder) and not set(link.withheld) & identifiers_of(session, reminder):
            changed.append(reminder)
            set_alerts(add(session, link, reminder, now, turn, is_one_of_all=True), link.alert_seconds, now)
    return changed


def identifiers_of(session: Session, reminder: Reminder) -> set[str]:
    """Returns what an unshared medicine is known by. Its name outlasts a reminder, and a uid a rename."""
    if not reminder.medicine:
        return {reminder.uid}
    return {reminder.medicine.name, *medicines.reminder_uids(session, reminder.medicine)}


def add(
    session: Session, link: Link, reminder: Reminder, now: datetime, turn: Turn | None, **fields: bool
) -> Share:
    """Shares a reminder. A share that this turn's edit took back keeps its id, so the edit can be undone."""
    taken_back = (
        change.row_id
        for change in (journal.changes(session, turn.id) if turn and turn.details.get("edited") else ())
        if (change.table, change.reminder_id, change.after) == ("shares", reminder.id, None)
        if change.before and change.before["link_id"] == link.id
    )
    share_id = next(taken_back, None)
    links.add(session, share := Share(id=share_id, link=link, reminder=reminder, since=now, **fields))
    return share


def set_alerts(share: Share, seconds: int | None, now: datetime) -> bool:
    """Returns whether that changed anything. What asks for no answer has no alerts."""
    seconds = None if share.reminder.kind in (ReminderKind.AS_NEEDED, ReminderKind.AGENDA) else seconds
    if share.alert_seconds == seconds:
        return False
    share.since, share.alert_seconds = share.since if share.alert_seconds else now, seconds
    return True


def shows_medicine(link: Link, medicine: Medicine | None) -> bool:
    """Returns whether a carer may see a medicine's stock, which falls with each dose.

    Every reminder in use must be shared with them. If ended ones are hidden, they need a share that the
    person gave, and not only a reminder that they set themselves.
    """
    own = links.by_reminder_of(link, medicine) if medicine else {}
    hidden = [reminder for reminder, share in own.items() if share is None]
    was_shared = any(share and not share.set_by_carer for share in own.values())
    return not hidden or (was_shared and all(each.status not in reminders.UNFINISHED for each in hidden))


def is_partial(carer: Actor, since: datetime | None = None, *, with_chores: bool = False) -> bool:
    """Returns whether a carer's view lacks a medicine that is running, or has been since some time."""
    link = carer.person and links.between(carer.session, carer.person.id, carer.user.id)
    hidden = links.unshared(carer.session, link, since, with_chores=with_chores) if link else ()
    return any(with_chores or is_own_medicine(reminder) for reminder in hidden)
