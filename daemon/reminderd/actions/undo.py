"""Verbs about earlier messages: taking back what one changed, and closing the question that it raised."""

from datetime import timedelta

from reminderd.actions.intents import Intent
from reminderd.core import replay, supply
from reminderd.core.actor import Actor
from reminderd.store import inbox, journal, links, reminders, stocks
from reminderd.store.journal import Change
from reminderd.text.language import Refusal

LINK_RESTORED_WITHIN = timedelta(minutes=10)  # Time to notice a slip. Later, the other must agree again.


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
        _check_consent(actor, changes)
        if inbox.is_undone(session, turn):
            raise Refusal("That has already been undone.")
        actor.message.undoes = turn.id
        if replay.revert(actor, changes):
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
        _check_consent(actor, changes)
        if not replay.revert(actor, changes):
            raise Refusal("That reminder has changed since, so I left it. Please send a new message.")


class CloseQuestion(Intent):
    turn_id: int

    def run(self, actor: Actor) -> None:
        details, asked = actor.message.details, actor.earlier_turn(self.turn_id)
        actor.message.details = details | {"answers": [*details.get("answers", []), asked.id]}


def _check_consent(actor: Actor, changes: list[Change]) -> None:
    """Taking a change back must not give a carer what they no longer have."""
    for change in changes:
        reminder = reminders.get(actor.session, change.reminder_id) if change.reminder_id else None
        if reminder and reminder.user_id != actor.user.id and not actor.can_see(reminder):
            raise Refusal("That reminder is no longer shared with you.")
        stock = stocks.get(actor.session, change.row_id) if change.table == "stocks" else None
        if stock and not any(map(actor.can_see, supply.drawing_on(actor.session, stock))):
            raise Refusal("That reminder is no longer shared with you.")
        if change.table == "links" and change.before and not _may_restore(actor, change):
            raise Refusal("That link has ended. /care makes a new one.")


def _may_restore(actor: Actor, change: Change) -> bool:
    link = links.get(actor.session, change.row_id)
    if link is None or link.ended_at is None:
        return link is not None
    is_replaced = links.between(actor.session, link.person_id, link.carer_id)
    was_ended_here = (change.after or {}).get("ended_at") == link.ended_at.isoformat()
    return was_ended_here and not is_replaced and actor.now - link.ended_at <= LINK_RESTORED_WITHIN


def _is_authors(actor: Actor, change: Change) -> bool:
    reminder = reminders.get(actor.session, change.reminder_id) if change.reminder_id else None
    return reminder is not None and reminder.user_id == actor.user.id
