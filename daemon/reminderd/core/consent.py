"""Keeps an undo or an edit from giving a carer what has since been taken from them."""

from collections.abc import Sequence
from datetime import timedelta

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.core.intents import only_its_author
from reminderd.core.permissions import Action, obstacle
from reminderd.store import journal, links, medicines, reminders
from reminderd.store.journal import Change
from reminderd.text.language import Refusal

LINK_RESTORED_WITHIN = timedelta(minutes=10)  # Time to notice a slip. Later, the other must agree again.
GRANTS = ("shares_medicines", "may_manage")
TERMS = frozenset({*GRANTS, "withheld"})


def check_reverting(actor: Actor, changes: Sequence[Change], happened: Sequence[events.Event]) -> None:
    """Refuses if the user no longer has the right to what these changes touched."""
    for change in changes:
        if not _is_within_reach(actor, change):
            raise Refusal("That reminder is no longer shared with you.")
        if change.table == "links" and change.before and not _may_restore_link(actor, change):
            raise Refusal("That link has ended. /care makes a new one.")
    for event in events.of_reminders(happened):
        _check_carers_right(actor, event)
    for each in happened:
        if isinstance(each, events.StockChanged | events.MedicineChanged):
            _check_still_manages(actor, each.medicine_id)


def check_terms(actor: Actor, turn_id: int, changes: Sequence[Change], *, is_edit: bool = False) -> None:
    """Refuses to give back terms that were ended, unless the person corrects their own slip at once.

    An edit would ask for its terms again, so it is refused too once they have been changed.
    """
    for change in changes:
        before = change.before or {}
        link = change.table == "links" and links.get(actor.session, change.row_id)
        if link and TERMS & before.keys():
            is_overtaken = journal.was_changed_after(actor.session, turn_id, change, TERMS)
            is_recent = actor.now - actor.earlier_turn(turn_id).sent_at <= LINK_RESTORED_WITHIN
            is_slip = is_recent and actor.user.id == link.person_id and not is_overtaken
            if (is_edit and is_overtaken) or (any(map(before.get, GRANTS)) and not is_slip):
                raise Refusal("That needs to be agreed afresh, so I left it. /care shows how it stands.")


def withdrawn_since(actor: Actor, changes: Sequence[Change]) -> set[int]:
    """Returns the link of each share that these changes made and that has been withdrawn since."""
    return {
        change.after["link_id"]
        for change in changes
        if change.table == "shares" and change.before is None and change.after
        if journal.row_of(actor.session, change) is None
    }


def without_withdrawn(actor: Actor, changes: Sequence[Change]) -> list[Change]:
    """Leaves out the changes whose reversal would bring a withdrawn share back, as an edit's would."""
    withdrawn = withdrawn_since(actor, changes)
    return [
        change
        for change in changes
        if change.table != "shares" or (change.before or {}).get("link_id") not in withdrawn
    ]


def _is_within_reach(actor: Actor, change: Change) -> bool:
    session = actor.session
    if change.table == "reminders" and change.before and change.after is None:
        # The row was deleted, and reverting would put it back in its chat.
        user_id = change.before["user_id"]
        is_own = user_id == actor.user.id or change.before["chat_id"] == actor.chat.id
        link = None if is_own else links.between(session, user_id, actor.user.id)
        return is_own or (link is not None and not link.suspended and link.person.allowed is not False)
    reminder = reminders.get(session, change.reminder_id) if change.reminder_id else None
    return reminder is None or reminder.user_id == actor.user.id or actor.can_see(reminder)


def _check_carers_right(actor: Actor, event: events.ReminderChanged) -> None:
    """Holds a carer to the table of permissions as it applies now."""
    reminder = reminders.get(actor.session, event.reminder_id)
    if not (reminder and (share := actor.share_of(reminder))):
        return
    is_whole = set(event.what) - {Happened.CHANGED, Happened.SHARING_CHANGED}
    is_put_off = Happened.SNOOZED in event.answers.values()
    action = Action.STOP if is_whole else Action.PUT_OFF if is_put_off else Action.ANSWER
    if obstacle(actor.user, action, reminder, share):
        raise only_its_author(reminder)


def _check_still_manages(actor: Actor, medicine_id: int) -> None:
    medicine = medicines.get(actor.session, medicine_id)
    if medicine and medicine.chat_id != actor.chat.id and medicine.user_id != actor.user.id:
        shares = filter(None, map(actor.share_of, medicines.reminders_of(actor.session, medicine)))
        if all(obstacle(actor.user, Action.STOCK, share.reminder, share) for share in shares):
            raise Refusal("You no longer manage that medicine.")


def _may_restore_link(actor: Actor, change: Change) -> bool:
    link = links.get(actor.session, change.row_id)
    if link is None or link.ended_at is None:
        return link is not None
    is_replaced = links.between(actor.session, link.person_id, link.carer_id)
    was_ended_here = (change.after or {}).get("ended_at") == link.ended_at.isoformat()
    return was_ended_here and not is_replaced and actor.now - link.ended_at <= LINK_RESTORED_WITHIN
