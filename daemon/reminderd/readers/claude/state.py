"""What Claude's tools share during one turn, and how their intents are run or held back."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime

from reminderd.actions.creating import SetReminder
from reminderd.actions.notes import PREFERENCES_NOTE
from reminderd.actions.occurrences import NotDueYet
from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.events import Event, Happened
from reminderd.core.intents import Doubt, Intent, Work, perform, rehearsal, run_batch
from reminderd.core.messages import Message
from reminderd.dialogue import subject
from reminderd.readers.claude import context, times
from reminderd.readers.claude.context import occurrence_line, reminder_line
from reminderd.store import journal, medicines, reminders
from reminderd.store.shapes import Origin
from reminderd.store.tables import Occurrence, Reminder
from reminderd.when.instants import localize

MOST_SHARED = 20
ASKED = "The program adds a question with buttons: say so, and do not repeat the call."
DOUBLED = f"Not done: it could double a medicine that is already set. {ASKED}"
HELD = (
    "Not done yet. Outside content is in this conversation, so the user must confirm changes to what "
    "already exists. They get a Confirm button: say so, and do not repeat the call."
)


class ToolError(Exception):
    """Tells Claude how to correct its call."""


class Postponed(Exception):
    """Tells Claude that a change waits for a button."""


@dataclass
class ToolState:
    """What Claude has been shown and has done so far in a turn. Every tool is given it.

    The user and chat come from the message, so no tool can be talked into reaching another's.
    """

    actor: Actor  # Replaced for each call, which has a transaction of its own.
    origin: Origin
    since_entry: int  # The last journal entry before Claude's changes.
    untrusted: bool  # The conversation holds words that the user did not write.
    continues: bool  # The message answers a question, so it cannot be read alone.
    known_ids: set[int]  # The reminders that Claude has been shown.
    can_search: bool = False
    is_beyond_grammar: bool = False  # The message is about a dose or another person, so it is not checked.
    held: list[Intent] = field(default_factory=list)  # These wait for the user's confirmation.
    unsure: list[Intent] = field(default_factory=list)  # Their verbs will put a question to someone.
    unfinished: list[Intent] = field(default_factory=list)  # These are run once the tool has returned.
    stored_ids: list[int] = field(default_factory=list)
    counted_from_now: set[datetime] = field(default_factory=set)  # These stay fixed on a journey.
    views: list[Message] = field(default_factory=list)
    question: str = ""  # What Claude asks the user, with `options` as its buttons.
    options: Sequence[str] = ()

    def has_changed_anything(self) -> bool:
        return bool(
            journal.changes(self.actor.session, self.actor.this_turn.id, since_entry=self.since_entry)
        )

    def perform(self, *intents: Intent) -> list[str]:
        """Runs what a tool call asks for, and returns any remarks. Raises Postponed if it must wait."""
        try:
            if self.untrusted and self._is_risky(intents):
                with rehearsal(self.actor, [*self.held, *intents]):
                    self.held += intents
                raise Postponed(HELD)
            # Only a lone verb, such as cancelling everything, can have more parts than fit into a batch.
            work = perform(self.actor, intents) if intents[1:] else run_batch(self.actor, Work.of(intents))
        except NotDueYet as doubt:
            self.unsure += intents
            raise Postponed(f"Not done. {doubt} {ASKED}") from None
        if work.doubts:
            self.unsure += [intent for intent, _ in work.doubts]
            raise Postponed(DOUBLED)
        if work.author_id:
            self.unsure += intents
            raise Postponed(f"Not done: another member set that series, and must confirm. {ASKED}")
        self.unfinished += work.left
        return list(work.remarks)

    def store(self, setting: SetReminder) -> Reminder:
        """Stores a new reminder, also beside outside content. Raises Postponed if it must wait."""
        try:
            return setting.store(self.actor)
        except Doubt:
            self.unsure.append(setting)
            raise Postponed(DOUBLED) from None

    @contextmanager
    def about(self, reminder_id: object) -> Iterator[None]:
        """Puts a call on the clock of the reminder that it names, if any: for a carer, the person's."""
        actor = self.actor
        if reminder_id:
            self.check_known(reminder_id)
            self.actor = actor.about(actor.reminder(int(str(reminder_id))))
        try:
            yield
        finally:
            self.actor = actor

    def check_known(self, reminder_id: object) -> None:
        if str(reminder_id) not in map(str, self.known_ids):
            raise ToolError(
                f"You were shown no reminder with the id {reminder_id}. Find the id with list_reminders."
            )

    def note_shown(self, reminder: Reminder) -> None:
        self.known_ids.add(reminder.id)
        self.untrusted |= context.is_quoted(reminder)

    def line(self, row: Reminder | Occurrence) -> str:
        """Describes a row to Claude, who may use its id from then on."""
        if isinstance(row, Occurrence):
            self.note_shown(row.reminder)
            return occurrence_line(self.actor, row)
        self.note_shown(row)
        return reminder_line(self.actor, row)

    def show(self, view: Message, of: Sequence[Reminder] = ()) -> str:
        """Adds a view to the reply. Returns the tool's result, with the ids of any shared reminders."""
        if view not in self.views:
            self.views.append(view)
        for reminder in of:
            self.note_shown(reminder)
        theirs = [self.line(one) for one in of[:MOST_SHARED] if one.chat is not self.actor.chat]
        return "\n".join([f"The user will see this, so do not repeat it:\n{view.text}", *theirs])

    def given_or_just_set(self, reminder_id: int) -> Reminder:
        if not (reminder_id or self.stored_ids):
            raise ToolError("Give reminder_id.")
        return self.actor.reminder(reminder_id or self.stored_ids[-1])

    def instant(self, timestamp: str) -> datetime:
        start, zone, _ = times.read_start(self.actor, timestamp, fixed=self.counted_from_now)
        return localize(start, zone)

    def _is_risky(self, intents: Sequence[Intent]) -> bool:
        """Returns whether intents need confirming, with outside content in the conversation.

        They do if they touch what that content did not set, or would steer later turns.
        """
        session, turn_id = self.actor.session, self.actor.this_turn.id
        so_far, correctable = events.of_turn(session, turn_id), _set_by_outside_content(self.actor)
        with rehearsal(self.actor, self.held), rehearsal(self.actor, intents) as (since_entry, left_out):
            happened = events.of_turn(session, turn_id, since_entry=since_entry)
            return bool(left_out) or not all(
                self._is_harmless(event, [*so_far, *happened], correctable) for event in happened
            )

    def _is_harmless(self, event: Event, all_of_turn: Sequence[Event], correctable: Collection[int]) -> bool:
        """Returns whether an event is only about something new, which this turn has made."""
        new = {each.reminder_id for each in events.of_reminders(all_of_turn) if Happened.SET in each.what}
        match event:
            case events.ReminderChanged(reminder_id):
                is_plain = not (event.link_ids or Happened.DONE in event.answers.values())
                return reminder_id in correctable or (reminder_id in new and is_plain)
            case events.NoteChanged(path=path):
                return path != PREFERENCES_NOTE and replace(event, is_new=True) in all_of_turn
            case events.MedicineChanged(medicine_id):
                medicine = medicines.get(self.actor.session, medicine_id)
                own = medicines.reminders_of(self.actor.session, medicine) if medicine else ()
                return all(reminder.id in new for reminder in own)
        return False


def _set_by_outside_content(actor: Actor) -> set[int]:
    """Returns the ids of the reminders that the latest outside content set, if this message brings none."""
    if subject.has_outside_content(actor.this_turn):
        return set()
    found: set[int] = set()
    for turn in reversed(context.earlier_turns(actor)):
        added = [event.reminder_id for event in context.changed_by(actor, turn) if Happened.SET in event.what]
        if subject.has_outside_content(turn):
            return found.union(added)
        # The answer to a question about that content sets a reminder with the content's origin.
        rows = reminders.with_ids(actor.session, added)
        found.update(row.id for row in rows if row.origin.keys() & {"quoted", "attachment"})
    return set()
