"""Verbs about earlier messages: taking back what one changed, and closing the question that it raised."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from reminderd.actions import consent, travel
from reminderd.actions.intents import Intent
from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.store import inbox, journal, reminders
from reminderd.store.journal import Change
from reminderd.text.language import Refusal


class Undo(Intent):
    turn_id: int | None = None  # None is the user's last message that changed something.

    def run(self, actor: Actor) -> list[Intent]:
        session = actor.session
        turn = (
            actor.earlier_turn(self.turn_id) if self.turn_id else inbox.last_undoable(session, actor.message)
        )
        changes = journal.changes(session, turn.id) if turn else []
        if turn is None or not changes:
            raise Refusal("There is nothing to undo.")
        if turn.user_id != actor.user.id and not _are_about_own_reminders(actor, changes):
            raise Refusal("Only the person who made that change, or who set the reminder, can undo it.")
        if inbox.is_undone(session, turn):
            raise Refusal("That has already been undone.")
        actor.message.undoes, blocked = turn.id, list[Change]()
        reverts = reverting(actor, consent.without_withdrawn(actor, changes), blocked)
        return [*_checking(changes), *reverts, SayUndone(blocked)]


class TakeBack(Intent):
    """Reverts all that a message changed after a journal entry, so that another reading can replace it."""

    turn_id: int
    since_entry: int = 0

    def run(self, actor: Actor) -> list[Intent]:
        turn = actor.earlier_turn(self.turn_id)
        if inbox.is_undone(actor.session, turn):
            return []
        actor.message.details = actor.message.details | {"edited": True}
        changes = journal.changes(actor.session, turn.id, since_entry=self.since_entry)
        if consent.withdrawn_since(actor, changes):
            raise _changed_since()
        return [*_checking(changes), *reverting(actor, changes, blocked=None)]


class CloseQuestion(Intent):
    turn_id: int

    def run(self, actor: Actor) -> None:
        details, asked = actor.message.details, actor.earlier_turn(self.turn_id)
        actor.message.details = details | {"answers": [*details.get("answers", []), asked.id]}


class CheckRight(Intent):
    """Refuses unless the user may still revert one group of changes."""

    reminder_id: int | None
    group: list[Change]

    def run(self, actor: Actor) -> None:
        consent.check_reverting(actor, self.group)


class Revert(Intent):
    """Reverts one group of changes, or adds them to `blocked` if a later change is in the way."""

    reminder_id: int | None
    group: list[Change]
    blocked: list[Change] | None  # All the parts of one verb share it. With None, the verb is refused.

    def run(self, actor: Actor) -> None:
        if replay.revert(actor, self.group):
            return
        if self.blocked is None:
            raise _changed_since()
        self.blocked.extend(self.group)


class LeaveZone(Intent):
    """If a revert has taken the user out of a zone, brings along the routines that were set there since."""

    zone: ZoneInfo

    def run(self, actor: Actor) -> list[Intent]:
        return [] if actor.zone == self.zone else travel.moves_to(actor, actor.zone, was_assumed=False)


class SayUndone(Intent):
    blocked: list[Change]

    def run(self, actor: Actor) -> str:
        if self.blocked:
            return actor.translator.say("I left as it is whatever has been changed again since.")
        return actor.translator.say("Undone.")


def reverting(actor: Actor, changes: Sequence[Change], blocked: list[Change] | None) -> list[Intent]:
    """Returns the intents that revert some changes. As they run, `blocked` collects any that must stay."""
    reverts = [Revert(group[0].reminder_id, group, blocked) for group in replay.by_reminder(changes)]
    return [*reverts, LeaveZone(actor.zone)]


def _checking(changes: Sequence[Change]) -> list[Intent]:
    return [CheckRight(group[0].reminder_id, group) for group in replay.by_reminder(changes)]


def _changed_since() -> Refusal:
    return Refusal("That reminder has changed since, so I left it. Please send a new message.")


def _are_about_own_reminders(actor: Actor, changes: Sequence[Change]) -> bool:
    ids = {change.reminder_id or 0 for change in changes}
    found = reminders.with_ids(actor.session, ids)
    return ids == {reminder.id for reminder in found if reminder.user_id == actor.user.id}
