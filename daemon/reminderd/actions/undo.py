"""Taking back a turn's changes, and taking up what a turn offered."""

from dataclasses import asdict, dataclass
from datetime import timedelta

from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.store import inbox, journal
from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.store.tables import Reminder, Turn
from reminderd.text.language import Refusal

OFFERS_LAST = timedelta(days=1)


@dataclass(frozen=True)
class Offer:
    """Rehearsed changes that wait behind a button."""

    label: str
    changes: list[Change]
    by_word: bool = False  # Typing "yes" takes it too. A confirmation needs its button.

    def to_json(self) -> Json:
        return asdict(self)


def undo(actor: Actor, turn: Turn | None = None) -> bool:
    """The given turn, or the user's last that changed something. False if later changes kept some of it."""
    turn = turn or inbox.last_undoable(actor.session, actor.message)
    changes = journal.changes(actor.session, turn.id) if turn else []
    if turn is None or not changes:
        raise Refusal("There is nothing to undo.")
    if turn.user_id != actor.user.id and not all(_owns(actor, change) for change in changes):
        raise Refusal("Only the person who made that change, or who set the reminder, can undo it.")
    if inbox.is_undone(actor.session, turn):
        raise Refusal("That has already been undone.")
    actor.message.undoes = turn.id
    return replay.revert(actor, changes)


def take_offer(actor: Actor, turn: Turn, number: int) -> bool:
    """Number 0 declines them all. False if later changes kept some of it from being made."""
    if turn.user_id != actor.user.id:
        raise Refusal("That question was for someone else.")
    if not 0 <= number <= len(turn.offers) > 0 or actor.now - turn.sent_at > OFFERS_LAST:
        raise Refusal("That question is no longer open.")
    chosen = turn.offers[number - 1]["changes"] if number else []
    inbox.close_question(turn, actor.message)
    return replay.apply(actor, [Change(**change) for change in chosen])


def _owns(actor: Actor, change: Change) -> bool:
    reminder = actor.session.get(Reminder, change.reminder_id) if change.reminder_id else None
    return reminder is not None and reminder.user_id == actor.user.id
