"""What Claude's tools share during one turn, and how their intents are run or held back."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple, NoReturn

from reminderd.actions.notes import PREFERENCES_NOTE
from reminderd.actions.occurrences import NotDueYet
from reminderd.care import linking
from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.events import Event, Happened
from reminderd.core.intents import Intent, Work, perform, rehearsal, run_batch
from reminderd.core.messages import Message
from reminderd.dialogue import subject
from reminderd.medicines import dependants
from reminderd.readers import which_person
from reminderd.readers.claude import context, times
from reminderd.readers.claude.context import occurrence_line, reminder_line
from reminderd.store import journal, medicines, reminders
from reminderd.store.shapes import Json, Origin
from reminderd.store.tables import Link, Occurrence, Reminder
from reminderd.when.instants import localize

ASKED = "The program adds a question with buttons: say so, and do not repeat the call."
DOUBLED = f"Not done: it could double a medicine or a dose, or it is not clear whose it is. {ASKED}"
FOR_PERSON = "Not set yet: it waits for that person to answer. The program says so: do not repeat the call."
PROPOSED = "Not set yet. The user gets a preview with one Confirm button: do not repeat the call."
HELD = (
    "Not done yet. Outside content is in this conversation, so the user must confirm changes to what "
    "already exists. They get a Confirm button: say so, and do not repeat the call."
)


class ToolError(Exception):
    """Tells Claude how to correct its call."""


class Postponed(Exception):
    """Tells Claude that a change waits for a button."""


class Proposal(NamedTuple):
    intent: Intent
    name: str  # Of its medicine.
    round: int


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
    may_be_labels: bool = False  # The request is a file or a list of amounts, so its medicines get a preview.
    can_search: bool = False
    is_beyond_grammar: bool = False  # The message is about another person, so it is not checked.
    held: list[Intent] = field(default_factory=list)  # These wait for the user's confirmation.
    proposed: list[Proposal] = field(default_factory=list)  # The new medicines among those.
    unsure: list[Intent] = field(default_factory=list)  # Their verbs will put a question to someone.
    unfinished: list[Intent] = field(default_factory=list)  # These are run once the tool has returned.
    round: int = 0  # Which of Claude's replies is being run.
    checked_in: int = 0  # The round after which the grammar's check was sent to Claude.
    sent_back: dict[Hashable, int] = field(default_factory=dict)  # Likely slips, each with its first round.
    refills: set[Hashable] = field(default_factory=set)
    stored: dict[int, Intent] = field(default_factory=dict)  # What set each new reminder, by its id.
    counted_from_now: set[datetime] = field(default_factory=set)  # These stay fixed on a journey.
    views: list[Message] = field(default_factory=list)
    shown: list[Json] = field(default_factory=list)  # The arguments of each call to `show`.
    has_stale_views: bool = False  # Something has changed since one of those.
    question: str = ""  # What Claude asks the user, with `options` as its buttons.
    options: Sequence[str] = ()

    def has_changed_anything(self) -> bool:
        return bool(
            journal.changes(self.actor.session, self.actor.this_turn.id, since_entry=self.since_entry)
        )

    def held_changes(self) -> list[Intent]:
        """Returns what waits for Confirm, other than new medicines."""
        return [intent for intent in self.held if all(one.intent is not intent for one in self.proposed)]

    def perform(self, *intents: Intent) -> list[str]:
        """Runs what a tool call asks for, and returns any remarks. Raises Postponed if it must wait."""
        if not intents:
            raise ToolError("That call names nothing to change.")
        try:
            if self.untrusted and self._is_risky(intents):
                self._hold(intents)
                raise Postponed(HELD)
            # Only a lone verb, such as cancelling everything, can have more parts than fit into a batch.
            work = perform(self.actor, intents) if intents[1:] else run_batch(self.actor, Work.of(intents))
        except NotDueYet as doubt:
            self.unsure += intents
            raise Postponed(f"Not done. {doubt} {ASKED}") from None
        if work.doubts:
            self.unsure += [intent for intent, _ in work.doubts]
            is_for_person = isinstance(work.doubts[0][1], linking.DoubtForPerson)
            raise Postponed(FOR_PERSON if is_for_person else DOUBLED)
        if work.author_id:
            self.unsure += intents
            raise Postponed(f"Not done: another member set that series, and must confirm. {ASKED}")
        self.unfinished += work.left
        self.has_stale_views |= bool(self.shown)
        return list(work.remarks)

    def store(self, intent: Intent) -> Reminder:
        """Runs an intent that sets a reminder, and returns that. Raises Postponed if it must wait."""
        session, mark = self.actor.session, journal.last_entry(self.actor.session)
        self.perform(intent)
        changed = events.of_turn(session, self.actor.this_turn.id, since_entry=mark)
        if not (ids := [event.reminder_id for event in events.of_reminders(changed)]):
            raise Postponed("That was set already, and has the new limits.")
        self.stored[ids[-1]] = intent
        return reminders.with_ids(session, ids[-1:])[0]  # From a group, it may be in the private chat.

    def propose(self, intent: Intent, name: str) -> NoReturn:
        """Adds a medicine to the preview, in place of any that the grammar's check has objected to."""
        old = [one.intent for one in self.proposed if one.name == name and one.round <= self.checked_in]
        self._hold([intent], instead_of=[*old, intent])
        self.proposed.append(Proposal(intent, name, self.round))
        raise Postponed(PROPOSED)

    def send_back_once(self, key: Hashable, why: str) -> None:
        """Refuses what is probably a slip, unless Claude has read this refusal and makes the call again."""
        if self.sent_back.setdefault(key, self.round) == self.round:
            raise ToolError(f"Not done: {why}\nOnly if your call is right as it is, make it again.")

    @contextmanager
    def about(self, reminder_id: object) -> Iterator[Reminder | None]:
        """Puts a call on the clock of the reminder that it names, if any: for a carer, the person's."""
        actor, reminder = self.actor, None
        if reminder_id:
            self.check_known(reminder_id)
            self.actor = actor.about(reminder := actor.reminder(int(str(reminder_id))))
        try:
            yield reminder
        finally:
            self.actor = actor

    def act_for(self, person: str) -> Actor:
        """Makes the rest of a call about someone whom the user looks after, if it names anyone."""
        if person:
            known = (
                {}
                if linking.named(self.actor, person, carer=True)
                else which_person.dependants_of(self.actor)
            )
            found = next((one for name, one in known.items() if not dependants.without(person, name)), None)
            self.actor = found or replace(self.actor, person=self.link(person, as_carer=True).person)
            self.is_beyond_grammar = True
        return self.actor

    def link(self, name: str, *, as_carer: bool) -> Link:
        """Returns the user's link with someone. With no name, their only one."""
        links = linking.links_as(self.actor, carer=as_carer)
        if len(found := linking.named(self.actor, name, carer=as_carer) if name else links) == 1:
            return found[0]
        names = ", ".join(context.quoted(linking.other_of(self.actor, link)) for link in links) or "nobody"
        role = "The user looks after" if as_carer else "The user's carers are"
        raise ToolError(
            f"Not done. {role}: {names}. If none is meant, say that /care, in private, makes a link. "
            "A medicine for someone with no account takes their name in medicine.for."
        )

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
        """Adds a view to the reply, and returns the tool's result."""
        if view not in self.views:
            self.views.append(view)
        for reminder in of:
            self.note_shown(reminder)
        return f"The user will see this, so do not repeat it:\n{view.text}"

    def instant(self, timestamp: str) -> datetime:
        start, zone, _ = times.read_start(self.actor, timestamp, fixed=self.counted_from_now)
        return localize(start, zone)

    def _hold(self, intents: Sequence[Intent], instead_of: Sequence[Intent] = ()) -> None:
        """Keeps intents for the user to confirm. Refuses those that could not be run."""
        held = [*(intent for intent in self.held if intent not in instead_of), *intents]
        with rehearsal(self.actor, held):
            self.held = held

    def _is_risky(self, intents: Sequence[Intent]) -> bool:
        """Returns whether intents need confirming, with outside content in the conversation.

        They do if they touch what that content did not set, or would steer later turns.
        """
        session, turn_id = self.actor.session, self.actor.this_turn.id
        so_far, correctable = events.of_turn(session, turn_id), _set_by_outside_content(self.actor)
        with rehearsal(self.actor, self.held), rehearsal(self.actor, intents) as (since_entry, left_out, _):
            happened = events.of_turn(session, turn_id, since_entry=since_entry)
            return bool(left_out) or not all(
                self._is_harmless(event, [*so_far, *happened], correctable) for event in happened
            )

    def _is_harmless(self, event: Event, all_of_turn: Sequence[Event], correctable: Collection[int]) -> bool:
        """Returns whether an event is only about something new, which this turn has made."""
        new = {each.reminder_id for each in events.of_reminders(all_of_turn) if Happened.SET in each.what}
        match event:
            case events.ReminderChanged(reminder_id):
                is_plain = not (
                    event.link_ids or {Happened.DONE, Happened.LOGGED} & {*event.answers.values()}
                )
                return reminder_id in correctable or (reminder_id in new and is_plain)
            case events.NoteChanged(path=path):
                return path != PREFERENCES_NOTE and replace(event, is_new=True) in all_of_turn
            case events.MedicineChanged(medicine_id) | events.StockChanged(medicine_id=medicine_id):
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
