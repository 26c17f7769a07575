"""Verbs about earlier messages: taking back what one changed, and closing the question that it raised."""

from reminderd.actions import consent
from reminderd.actions.intents import Intent
from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.store import inbox, journal, reminders
from reminderd.store.journal import Change
from reminderd.text.language import Refusal


class Undo(Intent):
    turn_id: int | None = None  # None is the user's last message that changed something.

    def run(self, actor: Actor) -> str:
        session = actor.session
        turn = (
            actor.earlier_turn(self.turn_id) if self.turn_id else inbox.last_undoable(session, actor.message)
        )
        changes = journal.changes(session, turn.id) if turn else []
        if turn is None or not changes:
            raise Refusal("There is nothing to undo.")
        if turn.user_id != actor.user.id and not all(_is_authors(actor, change) for change in changes):
            raise Refusal("Only the person who made that change, or who set the reminder, can undo it.")
        consent.check_reverting(actor, changes)
        if inbox.is_undone(session, turn):
            raise Refusal("That has already been undone.")
        actor.message.undoes = turn.id
        if replay.revert(actor, consent.without_withdrawn(actor, changes)):
            return actor.translator.say("Undone.")
        return actor.translator.say("I left as it is whatever has been changed again since.")


class TakeBack(Intent):
    """Reverts all that a message changed after a journal entry, so that another reading can replace it."""

    turn_id: int
    since_entry: int = 0

    def run(self, actor: Actor) -> None:
        turn = actor.earlier_turn(self.turn_id)
        if inbox.is_undone(actor.session, turn):
            return
        actor.message.details = actor.message.details | {"edited": True}
        changes = journal.changes(actor.session, turn.id, since_entry=self.since_entry)
        consent.check_reverting(actor, changes)
        if consent.withdrawn_since(actor, changes) or not replay.revert(actor, changes):
            raise Refusal("That reminder has changed since, so I left it. Please send a new message.")


class CloseQuestion(Intent):
    turn_id: int

    def run(self, actor: Actor) -> None:
        details, asked = actor.message.details, actor.earlier_turn(self.turn_id)
        actor.message.details = details | {"answers": [*details.get("answers", []), asked.id]}


def _is_authors(actor: Actor, change: Change) -> bool:
    reminder = reminders.get(actor.session, change.reminder_id) if change.reminder_id else None
    return reminder is not None and reminder.user_id == actor.user.id
