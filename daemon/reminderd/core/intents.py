"""An intent is a verb with its arguments. Every door makes intents, and only this module runs them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, NamedTuple, TypeAlias, dataclass_transform

from reminderd.core import permissions, sharing
from reminderd.core.actor import Actor, name_of
from reminderd.core.permissions import Action, Who
from reminderd.store import journal
from reminderd.store.shapes import StoredIntent
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.store.transactions import one_batch, rolled_back
from reminderd.text.language import Refusal

VERBS: dict[str, type["Intent"]] = {}
MOST_REHEARSED = 25  # Reminders that a rehearsal really changes. It is more than a receipt shows.

Result: TypeAlias = "str | list[Intent] | None"


class Duplicate(Refusal):
    """Says that something is already set, which is no reason to refuse the rest of a message."""


@dataclass
class Doubt(Exception):
    """A question that a verb raises before it has changed anything. The rest of the message is still run."""

    question: str
    choices: Sequence[tuple[str, Sequence["Intent"]]]  # Each with its label.


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Intent:
    """A verb with its arguments.

    Each subclass is a frozen dataclass. It names rows by id, so that a question can store it.
    """

    def __init_subclass__(cls) -> None:
        VERBS[cls.__name__] = dataclass(frozen=True)(cls)

    def run(self, actor: Actor) -> Result:
        """Makes the change, or raises a Refusal. Returns anything that the receipt would not say.

        A verb that reaches many reminders returns its parts instead: small intents, which are run next.
        Other work may come between two of them.
        """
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


@dataclass(frozen=True)
class Work:
    """The intents that are left to run, and what has come of the others."""

    left: tuple[Intent, ...] = ()
    has_several: bool = False  # It began with more than one intent.
    remarks: tuple[str, ...] = ()
    waiting: tuple[Intent, ...] = ()  # These were not run: their reminders' author must confirm them.
    author_id: int | None = None
    doubts: tuple[tuple[Intent, Doubt], ...] = ()  # Nor were these.

    @classmethod
    def of(cls, intents: Sequence[Intent]) -> "Work":
        return cls(tuple(intents), has_several=len(intents) > 1)


def perform(actor: Actor, intents: Sequence[Intent]) -> Work:
    """Runs intents and all their parts in the present transaction.

    After a Refusal the caller rolls back, so that a request is never kept in part.
    """
    return _run(actor, Work.of(intents), pick=iter)


def run_batch(actor: Actor, work: Work) -> Work:
    """Runs as many intents as fit into one transaction. The caller commits, and comes back with the rest."""
    return _run(actor, work, pick=one_batch)


class Rehearsed(NamedTuple):
    since_entry: int  # The journal's later entries are the rehearsal's.
    left_out: list[int]  # The reminders that would be changed too.
    doubts: list[Doubt]  # What would be asked about, and not yet be done.


@contextmanager
def rehearsal(actor: Actor, intents: Sequence[Intent]) -> Iterator[Rehearsed]:
    """Runs intents for the length of the block, yields what they did, and then rolls them back.

    That must fit into one transaction, so of very many reminders only the first few are really changed.
    """
    rehearsed, left_out = set[int](), set[int]()

    def about_the_first_few(coming: Iterator[Intent]) -> Iterator[Intent]:
        for intent in coming:
            if reminder_id := getattr(intent, "reminder_id", None):
                has_room = reminder_id in rehearsed or len(rehearsed) < MOST_REHEARSED
                (rehearsed if has_room else left_out).add(reminder_id)
            if reminder_id not in left_out:
                yield intent

    with rolled_back(actor.session):
        mark = journal.last_entry(actor.session)
        work = _run(actor, Work.of(intents), pick=about_the_first_few)
        yield Rehearsed(mark, sorted(left_out), [doubt for _, doubt in work.doubts])


def only_its_author(reminder: Reminder) -> Refusal:
    return Refusal("Only {name}, whose reminder it is, can do that.", name=name_of(reminder.user))


def _run(actor: Actor, work: Work, pick: Callable[[Iterator[Intent]], Iterable[Intent]]) -> Work:
    """Runs the intents that `pick` takes from the front of the queue, under the table of permissions."""
    queue, remarks, waiting = deque(work.left), list(work.remarks), list(work.waiting)
    author_id, doubts = work.author_id, list(work.doubts)
    for intent in pick(_emptying(queue)):
        if confirming := _who_must_confirm(actor, intent, author_id):
            author_id = confirming
            waiting.append(intent)
            continue
        try:
            result = intent.run(actor)
        except Doubt as doubt:
            doubts.append((intent, doubt.with_traceback(None)))
            continue
        except Duplicate as duplicate:
            if not work.has_several:
                raise
            result = actor.translator.explain(duplicate)
        if isinstance(result, list):
            queue.extendleft(reversed(result))
        elif result:
            remarks.append(result)
    only_answers = all(getattr(intent, "action", None) is Action.ANSWER for intent in work.left)
    if not (queue or only_answers):
        sharing.follow_terms(actor)
    return Work(tuple(queue), work.has_several, tuple(remarks), tuple(waiting), author_id, tuple(doubts))


def _emptying(queue: deque[Intent]) -> Iterator[Intent]:
    while queue:
        yield queue.popleft()


def _who_must_confirm(actor: Actor, intent: Intent, already_asked: int | None) -> int | None:
    if not isinstance(intent, ReminderIntent):
        return None
    reminder = actor.reminder(intent.reminder_id)
    action = intent.action_on(actor, reminder)
    obstacle = permissions.obstacle(actor.user, action, reminder, actor.share_of(reminder))
    if obstacle is Who.AUTHOR or (obstacle and already_asked not in (None, reminder.user_id)):
        raise only_its_author(reminder)
    return reminder.user_id if obstacle else None


@cache
def _adapter(verb: str) -> Any:
    from pydantic import TypeAdapter  # It is slow to import, and only a question needs it.

    return TypeAdapter(VERBS[verb])
