"""An intent is a verb with its arguments. Every door makes intents, and only `perform` runs them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, dataclass_transform

from reminderd.core import permissions
from reminderd.core.actor import Actor, name_of
from reminderd.core.permissions import Action, Who
from reminderd.store import journal, steps
from reminderd.store.journal import Change
from reminderd.store.shapes import StoredIntent
from reminderd.store.tables import Reminder, ReminderKind, User
from reminderd.store.transactions import rolled_back
from reminderd.text.language import Refusal

VERBS: dict[str, type["Intent"]] = {}


class Duplicate(Refusal):
    """Says that something is already set, which is no reason to refuse the rest of a message."""


@dataclass_transform(frozen_default=True)
class Intent:
    """A verb with its arguments.

    Each subclass is a frozen dataclass. It names rows by id, so that a question can store it.
    """

    def __init_subclass__(cls) -> None:
        VERBS[cls.__name__] = dataclass(frozen=True)(cls)

    def run(self, actor: Actor) -> str | None:
        """Makes the change, or raises a Refusal. Returns anything that the receipt would not say."""
        raise NotImplementedError

    def to_json(self) -> StoredIntent:
        return {
            "verb": type(self).__name__,
            "arguments": _adapter(type(self).__name__).dump_python(self, mode="json"),
        }

    @staticmethod
    def from_json(stored: StoredIntent) -> "Intent":
        intent: Intent = _adapter(stored["verb"]).validate_python(stored["arguments"])
        return intent


class ReminderIntent(Intent):
    """A change to a reminder that exists."""

    action: ClassVar[Action]
    reminder_id: int

    @property
    def needs_times(self) -> bool:
        return self.action is Action.ADJUST

    def action_on(self, actor: Actor, reminder: Reminder) -> Action:
        """Returns the row of the table of permissions that applies to this change."""
        return self.action

    def run(self, actor: Actor) -> str | None:
        reminder = actor.reminder(self.reminder_id)
        if reminder.cancelled_at:
            raise Refusal("That reminder was cancelled.")
        if reminder.kind == ReminderKind.AS_NEEDED and self.needs_times:
            raise Refusal("That medicine is taken as needed, so it has no times.")
        self.change(actor.about(reminder), reminder)
        return None

    def change(self, actor: Actor, reminder: Reminder) -> None:
        raise NotImplementedError


@dataclass
class Outcome:
    remarks: list[str] = field(default_factory=list)
    waiting: list[Intent] = field(default_factory=list)  # These were not run: `author` must confirm them.
    author: User | None = None


def perform(actor: Actor, intents: Sequence[Intent]) -> Outcome:
    """Runs intents under the table of permissions.

    After a Refusal the caller rolls back, so that a request is never kept in part.
    """
    outcome = Outcome()
    for intent in steps.changing(actor.session, intents, _reminder_id):
        if author := _who_must_confirm(actor, intent, outcome.author):
            outcome.author = author
            outcome.waiting.append(intent)
            continue
        try:
            remark = intent.run(actor)
        except Duplicate as duplicate:
            if len(intents) == 1:
                raise
            remark = actor.translator.explain(duplicate)
        outcome.remarks += [remark] if remark else []
    return outcome


@contextmanager
def rehearsal(actor: Actor, intents: Sequence[Intent]) -> Iterator[list[Change]]:
    """Runs intents for the length of the block, yields their changes, and then rolls them back.

    Of very many reminders only the first few are really changed. The others get a change with no fields.
    """
    with rolled_back(actor.session) as left_out:
        mark = journal.last_entry(actor.session)
        perform(actor, intents)
        changes = journal.changes(actor.session, actor.message.id, since_entry=mark)
        yield [*changes, *(Change("reminders", key, key, {}, {}) for key in sorted(left_out))]


def only_its_author(reminder: Reminder) -> Refusal:
    return Refusal("Only {name}, whose reminder it is, can do that.", name=name_of(reminder.user))


def _reminder_id(intent: Intent) -> int | None:
    return intent.reminder_id if isinstance(intent, ReminderIntent) else None


def _who_must_confirm(actor: Actor, intent: Intent, already_asked: User | None) -> User | None:
    if not isinstance(intent, ReminderIntent):
        return None
    reminder = actor.reminder(intent.reminder_id)
    action = intent.action_on(actor, reminder)
    obstacle = permissions.obstacle(actor.user, action, reminder, actor.share_of(reminder))
    author = reminder.user
    if obstacle is Who.AUTHOR or (obstacle and already_asked not in (None, author)):
        raise only_its_author(reminder)
    return author if obstacle else None


@cache
def _adapter(verb: str) -> Any:
    from pydantic import TypeAdapter  # It is slow to import, and only a question needs it.

    return TypeAdapter(VERBS[verb])
