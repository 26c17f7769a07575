"""The earlier turns that Claude sees."""

from datetime import timedelta

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.store import inbox
from reminderd.store.tables import Turn

TURNS = 10
AGE = timedelta(days=1)


def earlier_turns(actor: Actor) -> list[Turn]:
    """Returns them oldest first."""
    return inbox.conversation(actor.session, actor.message, actor.now - AGE, TURNS)


def changed_by(actor: Actor, turn: Turn, since_entry: int = 0) -> list[events.ReminderChanged]:
    return events.of_reminders(events.of_turn(actor.session, turn.id, since_entry=since_entry))
