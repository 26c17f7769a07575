"""A second opinion: where the grammar is certain of a message, Claude's result should agree with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest

from reminderd.actions.intents import rehearsal
from reminderd.actions.undo import TakeBack
from reminderd.assistant import questions
from reminderd.assistant.claude.context import stamp
from reminderd.assistant.claude.scope import Scope
from reminderd.assistant.commands import requests
from reminderd.assistant.offline import interpreter
from reminderd.assistant.reply import REFUSALS, Choice
from reminderd.core import events, timing
from reminderd.core.actor import Actor
from reminderd.store import journal, reminders
from reminderd.store.tables import Turn
from reminderd.when.grammar.parser import read_request
from reminderd.when.grammar.results import Request
from reminderd.when.schedule import Schedule

TIMES_COMPARED = 100  # Enough to notice a course that ends a dose early.
TIMES_TOLD = 3


@dataclass(frozen=True)
class Objection:
    words: str
    choice: Choice


def asks(words: str) -> bool:
    return any(mark in words for mark in "?？؟")


def question_answered(actor: Actor) -> Turn | None:
    """The turn whose question this message answers, unless it plainly starts a request of its own."""
    asked, text = questions.waiting_for_time(actor), interpreter.request_in(actor.message.text)
    if asked and "remind" in text.casefold():
        request = read_request(text, actor.context)
        return None if request and request.task.casefold() not in ("", *requests.PRONOUNS) else asked
    return asked


def second_opinion(scope: Scope, since_entry: int, claudes_words: str) -> Objection | None:
    actor, turn = scope.actor, scope.actor.message
    # These reach Claude only once the grammar has abstained, so it need not read them again.
    abstained = (
        actor.settings.interpreter == "offline-first" or interpreter.request_in(turn.text) != turn.text
    )
    if abstained or scope.held or scope.unsure or turn.details.keys() & {"forwarded", "attachment"}:
        return None
    changed = events.of_reminders(
        events.events_of(journal.changes(actor.session, turn.id, since_entry=since_entry))
    )
    if any(events.Happened.SET not in event.what for event in changed) or (
        not changed and asks(claudes_words)
    ):
        return None
    request = None if scope.continues else read_request(turn.text, actor.context)
    if not isinstance(request, Request) or not request.task:
        return None
    added = (reminders.get(actor.session, event.reminder_id) for event in changed)
    stored = [reminder for reminder in added if reminder and not reminder.cancelled_at]
    theirs, ours = _times(map(timing.plan_of, stored)), _times(request.schedules)
    agreed = [bool(a and b and abs(a - b) < timing.GRACE) for a, b in zip_longest(theirs, ours)]
    if all(agreed):
        return None
    place = agreed.index(False)

    def from_there(times: list[datetime]) -> str:
        return ", ".join(stamp(actor, at) for at in times[place : place + TIMES_TOLD]) or "nothing"

    text = stored[0].text if len(stored) == 1 else request.task
    instead = [
        *([TakeBack(turn.id, since_entry)] if stored else []),
        *requests.intents(request, text, scope.origin),
    ]
    try:
        with rehearsal(actor, instead):
            pass  # If it would be refused, it is not worth offering.
    except REFUSALS:
        return None
    words = (
        f"Automatic check, not from the user: from time number {place + 1} on, a strict parser reads their "
        f"message as {from_there(ours)}, but you stored {from_there(theirs)}. If it is right, correct that "
        "with the tools. Then write your whole reply to the user again, without mentioning this check."
    )
    when = requests.describe(actor, request)
    label = (
        actor.translator.say("Use {when} instead", when=when)
        if stored
        else actor.translator.say("Set it for {when}", when=when)
    )
    return Objection(words, Choice(label, instead, by_word=False))


def _times(schedules: Iterable[Schedule]) -> list[datetime]:
    times = sorted(at for each in schedules for at in each.upcoming(each.first, TIMES_COMPARED))
    return times[:TIMES_COMPARED]
