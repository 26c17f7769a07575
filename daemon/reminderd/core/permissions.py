"""Who may do what to a reminder. Only members of its own chat can reach it at all."""

from enum import Enum, auto

from reminderd.store.tables import Reminder, User


class Action(Enum):
    ANSWER = auto()  # Mark one time done, or skip, snooze or move it.
    ADJUST = auto()  # Change when it rings, nags or warns.
    REWORD = auto()  # Change its text or its amount.
    STOP = auto()  # Pause, resume, end or cancel it.


class Who(Enum):
    ANY_MEMBER = auto()
    AUTHOR_CONFIRMS = auto()  # Any member may ask, and the change waits for the author's button.
    AUTHOR = auto()


# For a one-off, and for a series.
PERMISSIONS = {
    Action.ANSWER: (Who.ANY_MEMBER, Who.ANY_MEMBER),
    Action.ADJUST: (Who.ANY_MEMBER, Who.AUTHOR_CONFIRMS),
    Action.REWORD: (Who.AUTHOR, Who.AUTHOR),
    Action.STOP: (Who.AUTHOR, Who.AUTHOR),
}


def obstacle(user: User, action: Action, reminder: Reminder) -> Who | None:
    """The entry of the table that keeps a user from acting at once, if any."""
    who = PERMISSIONS[action][bool(reminder.rule)]
    return None if who is Who.ANY_MEMBER or reminder.user_id == user.id else who
