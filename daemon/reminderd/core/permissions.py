"""Who may do what to a reminder. Only members of its own chat, and its carers, can reach it at all."""

from enum import Enum, auto
from typing import NamedTuple

from reminderd.core import sharing
from reminderd.core.actor import Actor
from reminderd.store.tables import Reminder, Share, User


class Action(Enum):
    ANSWER = auto()  # Mark one time done or skipped.
    PUT_OFF = auto()  # Snooze or move one time.
    ADJUST = auto()  # Change when it rings, nags or warns.
    REWORD = auto()  # Change its text or its amount.
    STOP = auto()  # Pause, resume, end or cancel it.
    STOCK = auto()  # Count or refill its medicine.
    DEFINE = auto()  # Give its medicine limits, or stop counting it.
    NAME = auto()  # Say whether it is a medicine, which, or whose.
    SHARE = auto()  # Change what a carer sees of it and is told.


class Who(Enum):
    ANY_MEMBER = auto()
    AUTHOR_CONFIRMS = auto()  # Any member may ask, and the change waits for the author's button.
    AUTHOR = auto()


class Carer(Enum):
    ANY = auto()  # One with whom it was shared, or who set it.
    WHO_SET_IT = auto()  # Or who manages it.
    WHO_MANAGES = auto()  # The person lets them manage their medicines, and they see all of this one.
    NONE = auto()


class Permission(NamedTuple):
    one_off: Who
    series: Who
    carer: Carer


PERMISSIONS = {
    Action.ANSWER: Permission(Who.ANY_MEMBER, Who.ANY_MEMBER, Carer.ANY),
    Action.PUT_OFF: Permission(Who.ANY_MEMBER, Who.ANY_MEMBER, Carer.WHO_SET_IT),
    Action.ADJUST: Permission(Who.ANY_MEMBER, Who.AUTHOR_CONFIRMS, Carer.WHO_SET_IT),
    Action.REWORD: Permission(Who.AUTHOR, Who.AUTHOR, Carer.WHO_SET_IT),
    Action.STOP: Permission(Who.AUTHOR, Who.AUTHOR, Carer.WHO_SET_IT),
    Action.STOCK: Permission(Who.ANY_MEMBER, Who.ANY_MEMBER, Carer.WHO_MANAGES),
    Action.DEFINE: Permission(Who.AUTHOR, Who.AUTHOR, Carer.WHO_MANAGES),
    # Another name could join it to a medicine that is not shared.
    Action.NAME: Permission(Who.AUTHOR, Who.AUTHOR, Carer.NONE),
    Action.SHARE: Permission(Who.AUTHOR, Who.AUTHOR, Carer.ANY),  # A carer reaches only their own share.
}


def obstacle(user: User, action: Action, reminder: Reminder, share: Share | None = None) -> Who | None:
    """Returns the entry of the table that keeps a user from acting at once, if any.

    A carer comes with a `share`.
    """
    permission = PERMISSIONS[action]
    if share and reminder.user.allowed is False and action is not Action.SHARE:
        return Who.AUTHOR  # A carer must not make it ring for someone whom the operator has shut out.
    if share:
        return None if _is_one_of(permission.carer, share) else Who.AUTHOR
    who = permission.series if reminder.rule else permission.one_off
    if action is Action.DEFINE and reminder.dependant:  # The other parent may ask for new limits.
        who = Who.AUTHOR_CONFIRMS
    return None if who is Who.ANY_MEMBER or reminder.user_id == user.id else who


def allows(actor: Actor, action: Action, reminder: Reminder) -> bool:
    """Returns whether the actor may act at once."""
    return obstacle(actor.user, action, reminder, actor.share_of(reminder)) is None


def _is_one_of(carers: Carer, share: Share) -> bool:
    manages = share.link.may_manage and sharing.is_covered(share.reminder)
    if carers is Carer.WHO_MANAGES:
        return manages and sharing.shows_medicine(share.link, share.reminder.medicine)
    return carers is Carer.ANY or (carers is Carer.WHO_SET_IT and (share.set_by_carer or manages))
