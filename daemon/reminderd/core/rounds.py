"""A round is one person's doses that are due in the same minute. They share each message about them."""

from collections.abc import Hashable, Sequence
from datetime import datetime

from reminderd.core import doses
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, ReminderKind


def key_of(reminder: Reminder, at: datetime) -> Hashable:
    """Returns what the doses of one round have in common. Nothing else decides what belongs together."""
    if not doses.is_medicine(reminder) or reminder.kind != ReminderKind.PLAIN:
        return reminder.id, at
    whose = reminder.chat_id, reminder.user_id, reminder.dependant, reminder.origin.get("mention")
    return whose, reminder.origin.get("topic"), minute_of(at)


def minute_of(at: datetime) -> datetime:
    return at.replace(second=0, microsecond=0)


def unmarked(rows: Sequence[Occurrence]) -> list[Occurrence]:
    return [
        row for row in rows if doses.mark_of(row) is doses.Mark.UNMARKED and not row.reminder.cancelled_at
    ]


def ringing(rows: Sequence[Occurrence]) -> list[Occurrence]:
    """Returns the doses that are neither marked nor snoozed."""
    return [row for row in unmarked(rows) if row.state != OccurrenceState.WAITING]


def left(rows: Sequence[Occurrence]) -> list[Occurrence]:
    """Returns the doses that an answer to a whole ring is for. One that was snoozed by itself is not."""
    return ringing(rows) or unmarked(rows)
