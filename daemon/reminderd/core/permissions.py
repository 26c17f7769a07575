"""Who may do what to a reminder. Only members of its own chat, and its carers, can reach it at all."""

from enum import Enum, auto
from typing import NamedTuple

from reminderd.store.tables import Reminder, Share, User


class Action(Enum):
    ANSWER = auto()  # Mark one time done or skipped.
    PUT_OFF = auto()  # Snooze or move one time.
    ADJUST = auto()  # Change when it rings, nags or warns.
    REWORD = auto()  # Change its text or its amount.
    STOP = auto()  # Pause, resume, end or cancel it.
    STOCK = auto()  # Count or refill its medicine.
    DEFINE = auto()  # Say what its medicine is, give that limits, or stop counting it.
    SHARE = auto()  # Change what a carer sees of it and is told.


class Who(Enum):
    ANY_MEMBER = auto()
    AUTHOR_CONFIRMS = auto()  # Any member may ask, and the change waits for the author's button.
    AUTHOR = auto()


class Carer(Enum):
    ANY = auto()  # One with whom it was shared, or who set it.
    WHO_SET_IT = auto()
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
    # A link's terms let a carer only see a stock, which may also serve reminders that are not shared.
    Action.STOCK: Permission(Who.ANY_MEMBER, Who.ANY_MEMBER, Carer.NONE),
    Action.DEFINE: Permission(Who.AUTHOR, Who.AUTHOR, Carer.NONE),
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
        is_theirs = permission.carer is Carer.WHO_SET_IT and share.set_by_carer
        return None if permission.carer is Carer.ANY or is_theirs else Who.AUTHOR
    who = permission.series if reminder.rule else permission.one_off
    return None if who is Who.ANY_MEMBER or reminder.user_id == user.id else who
