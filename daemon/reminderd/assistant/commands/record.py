"""The commands for the record: /history, /report and their buttons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reminderd.actions.accounts import ConfirmAccess
from reminderd.actions.doses import MarkDose
from reminderd.actions.occurrences import DueTime
from reminderd.actions.reports import SendReport
from reminderd.assistant.commands import dose_targets, times
from reminderd.assistant.commands.said import Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Reply
from reminderd.core import doses, limits
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import shorten
from reminderd.store import occurrences
from reminderd.store.tables import Occurrence, Reminder
from reminderd.text.language import Refusal
from reminderd.views import history, mishaps
from reminderd.when.grammar.past import Past

USUAL_DAYS = 30


@dataclass(frozen=True)
class Selection:
    """Some reminders over a stretch of time. The actor is on the clock of whoever's they are."""

    actor: Actor
    reminders: Sequence[Reminder]
    start: datetime
    end: datetime

    def __post_init__(self) -> None:
        ids, most = [reminder.id for reminder in self.reminders], limits.DOSES_AT_ONCE
        if occurrences.has_more_than(self.actor.session, most, ids, self.start, self.end):
            raise Refusal("I can go through up to {n} doses at once. Name a reminder, or fewer days.", n=most)

    @classmethod
    def lately(cls, actor: Actor, found: Sequence[Reminder]) -> "Selection":
        first = actor.today - timedelta(days=USUAL_DAYS - 1)
        return cls(actor, found, *times.day_edges(actor, first, actor.today))

    @classmethod
    def during(cls, actor: Actor, found: Sequence[Reminder], past: Past) -> "Selection":
        """A clock time stands for the doses that were due near it."""
        margin = doses.LATE_AFTER if past.moments else timedelta()
        return cls(actor, found, past.start - margin, past.end + margin)

    def rows(self) -> list[Occurrence]:
        actor = self.actor
        if not (rows := doses.within(actor.session, self.reminders, self.start, self.end, actor.now)):
            raise NoTask("Nothing like that came due then, so I have no record of it.")
        return rows

    def page(self, left_out: Mark | None = None) -> Reply:
        page = Reply.page(history.page(self.actor, self.rows(), self.start, self.end, left_out))
        return replace(page, about=self.reminders[0].id if len(self.reminders) == 1 else None)

    def report(self) -> Reply:
        rows = self.rows()
        ids = tuple(dict.fromkeys(row.reminder_id for row in rows))
        coming = self.actor.translator.say("The chart and the CSV file follow.")
        text = f"{history.totals(self.actor, rows, self.start, self.end)}\n\n{coming}"
        return Reply(text, intents=[SendReport(ids, self.start, self.end)], is_page=True)


def select(actor: Actor, words: str) -> Selection:
    """Reads "Alice's ramipril last month", of which any part may be left out."""
    said = Said(words)
    actor, among = dose_targets.nameable(actor, said.take_person(actor))
    past = said.take_past(actor, among)
    if not (found := dose_targets.named(said.text, among, loosely=True)):
        if dose_targets.name_words(said.text):
            raise NoTask("I found no reminder like “{words}”.", words=shorten(said.text, 60))
        raise NoTask("There is no record yet. It is kept for repeats, and for medicines taken as needed.")
    return Selection.during(actor, found, past) if past else Selection.lately(actor, found)


def show_history(actor: Actor, words: str = "") -> Reply:
    return select(actor, words).page()


def report(actor: Actor, words: str = "") -> Reply:
    return select(actor, words).report()


def mark(actor: Actor, which: str, row_id: str, state: str) -> Reply:
    """Marks a dose from a button of /history, and offers the others that are not marked."""
    reminder = actor.reminder(int(which))
    row, share = actor.occurrence(reminder, int(row_id)), actor.share_of(reminder)
    marking = _marking(row, state)
    actor, among = dose_targets.nameable(actor, share.link if share else None)
    lately = Selection.lately(actor, dose_targets.named("", among))
    others = doses.within(actor.session, lately.reminders, lately.start, lately.end, actor.now)
    buttons = history.buttons(actor, [other for other in others if other is not row])
    return Reply(buttons=buttons, intents=[marking])


def after_restore(actor: Actor) -> Reply:
    if not (asking := mishaps.questions(actor)).text:
        raise Refusal("That question is no longer open.")
    return Reply.page(asking)


def mark_lost(actor: Actor, which: str, row_id: str, state: str) -> Reply:
    """Marks a dose that a restore has lost, and asks again about all else that is open."""
    row = actor.occurrence(actor.reminder(int(which)), int(row_id))
    return replace(Reply.page(mishaps.questions(actor, row)), intents=[_marking(row, state)])


def confirm_access(actor: Actor) -> Reply:
    return replace(Reply.page(mishaps.questions(actor, is_confirmed=True)), intents=[ConfirmAccess()])


def _marking(row: Occurrence, state: str) -> MarkDose:
    if doses.mark_of(row) is not Mark.UNMARKED:
        raise Refusal("That one has been marked since.")
    return MarkDose(row.reminder_id, DueTime.of(row), Mark(state.casefold()), catches_up=True)
