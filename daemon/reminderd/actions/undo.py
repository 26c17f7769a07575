"""Verbs about earlier messages: taking back what one changed, and closing the question that it raised."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple
from zoneinfo import ZoneInfo

from reminderd.actions import travel
from reminderd.actions.reminders import ask_if_another
from reminderd.core import consent, events, replay
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.medicines import cabinet
from reminderd.store import inbox, journal, reminders
from reminderd.store.journal import Change, Emitted
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal


class Group(NamedTuple):
    """What a turn did to one reminder, or to one other row. It is reverted whole or not at all."""

    reminder_id: int | None
    changes: list[Change]
    emitted: list[Emitted]


class Undo(Intent):
    turn_id: int | None = None  # None is the user's last message that changed something.
    is_another: bool = False  # The user knows that it brings back a medicine which has been set again.

    def run(self, actor: Actor) -> list[Intent]:
        session = actor.session
        turn = (
            actor.earlier_turn(self.turn_id)
            if self.turn_id
            else inbox.last_undoable(session, actor.this_turn)
        )
        changes = journal.changes(session, turn.id) if turn else []
        if turn is None or not changes:
            raise Refusal("There is nothing to undo.")
        if turn.user_id != actor.user.id and not _are_about_own_reminders(actor, changes):
            raise Refusal("Only the person who made that change, or who set the reminder, can undo it.")
        if inbox.is_undone(session, turn):
            raise Refusal("That has already been undone.")
        consent.check_terms(actor, turn.id, changes)
        if not self.is_another:
            ask_if_another(actor, _set_again(actor, changes), Undo(turn.id, is_another=True))
        actor.this_turn.undoes, blocked = turn.id, list[Change]()
        groups = _groups(consent.without_withdrawn(actor, changes), journal.emitted(session, turn.id))
        return [*_checking(groups), *_reverting(actor, groups, blocked), SayUndone(blocked)]


class TakeBack(Intent):
    """Reverts all that a message changed after a journal entry, so that another reading can replace it."""

    turn_id: int
    since_entry: int = 0

    def run(self, actor: Actor) -> list[Intent]:
        turn = actor.earlier_turn(self.turn_id)
        if inbox.is_undone(actor.session, turn):
            return []
        actor.this_turn.details = actor.this_turn.details | {"edited": True}
        changes = journal.changes(actor.session, turn.id, since_entry=self.since_entry)
        consent.check_terms(actor, turn.id, changes, is_edit=True)
        if consent.withdrawn_since(actor, changes):
            raise _changed_since()
        groups = _groups(changes, journal.emitted(actor.session, turn.id, since_entry=self.since_entry))
        return [*_checking(groups), *_reverting(actor, groups, blocked=None)]


class CloseQuestion(Intent):
    turn_id: int

    def run(self, actor: Actor) -> None:
        details, asked = actor.this_turn.details, actor.earlier_turn(self.turn_id)
        actor.this_turn.details = details | {"answers": [*details.get("answers", []), asked.id]}


class CheckRight(Intent):
    """Refuses unless the user may still revert one group of changes."""

    reminder_id: int | None
    group: Group

    def run(self, actor: Actor) -> None:
        consent.check_reverting(actor, self.group.changes, events.summed_up(self.group.emitted))


class Revert(Intent):
    """Reverts one group of changes, or adds them to `blocked` if a later change is in the way."""

    reminder_id: int | None
    group: Group
    blocked: list[Change] | None  # All the parts of one verb share it. With None, the verb is refused.

    def run(self, actor: Actor) -> None:
        reminder = reminders.get(actor.session, self.reminder_id) if self.reminder_id else None
        was = (reminder.text, reminder.chat_id, reminder.timezone) if reminder else None
        is_renamed = any(
            each.before and each.after and "medicine_id" in each.after for each in self.group.changes
        )
        with cabinet.keeping_doses(actor.session, reminder) if reminder and is_renamed else nullcontext():
            is_reverted = not self.group.changes or replay.revert(actor, self.group.changes)
        if is_reverted:
            for emitted in reversed(self.group.emitted):
                events.emit_opposite(actor.session, emitted, was)
        elif self.blocked is None:
            raise _changed_since()
        else:
            self.blocked.extend(self.group.changes)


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


def reverting(actor: Actor, changes: Sequence[Change], blocked: list[Change]) -> list[Intent]:
    """Returns the intents that revert some changes, with no events. `blocked` collects any that must stay."""
    return _reverting(actor, _groups(changes, ()), blocked)


def _reverting(actor: Actor, groups: Sequence[Group], blocked: list[Change] | None) -> list[Intent]:
    return [*(Revert(group.reminder_id, group, blocked) for group in groups), LeaveZone(actor.zone)]


def _checking(groups: Sequence[Group]) -> list[Intent]:
    return [CheckRight(group.reminder_id, group) for group in groups]


def _groups(changes: Sequence[Change], emitted: Sequence[Emitted]) -> list[Group]:
    groups: dict[object, Group] = {}
    for change in changes:
        groups.setdefault(journal.subject_of(change), Group(change.reminder_id, [], [])).changes.append(
            change
        )
    for event in emitted:
        groups.setdefault(journal.subject_of(event), Group(event.reminder_id, [], [])).emitted.append(event)
    return list(groups.values())


def _set_again(actor: Actor, changes: Sequence[Change]) -> list[Reminder]:
    """Returns the reminders that have since been set for the medicines which these changes cancelled."""
    touched = {change.reminder_id for change in changes}
    cancelled = {change.row_id for change in changes if (change.after or {}).get("cancelled_at")}
    return [
        other
        for old in reminders.with_ids(actor.session, cancelled)
        if old.medicine and old.cancelled_at
        for other in cabinet.running_like(
            actor.session, old.chat_id, old.user_id, old.medicine.name, old.dependant
        )
        if other.created_at >= old.cancelled_at and other.id > old.id and other.id not in touched
    ]


def _changed_since() -> Refusal:
    return Refusal("That reminder has changed since, so I left it. Please send a new message.")


def _are_about_own_reminders(actor: Actor, changes: Sequence[Change]) -> bool:
    ids = {change.reminder_id or 0 for change in changes}
    found = reminders.with_ids(actor.session, ids)
    return ids == {reminder.id for reminder in found if reminder.user_id == actor.user.id}
