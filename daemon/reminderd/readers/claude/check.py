"""Checks the times that Claude has stored against the grammar's reading of the same message."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import zip_longest

from reminderd.actions.creating import SetReminder
from reminderd.actions.undo import TakeBack
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.core.intents import Intent
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Choice, refusal_of
from reminderd.medicines.given import GivenMedicine
from reminderd.readers import slash
from reminderd.readers.claude import context
from reminderd.readers.claude.context import stamp
from reminderd.readers.claude.state import ToolState
from reminderd.readers.handlers import requests, times
from reminderd.store import reminders, versions
from reminderd.store.tables import Reminder, ReminderKind, Turn
from reminderd.views import lists
from reminderd.views.wording import LocalTimes
from reminderd.when.grammar.parser import is_guess, read_request
from reminderd.when.grammar.results import Request
from reminderd.when.grammar.spelling import is_respelled
from reminderd.when.instants import GRACE
from reminderd.when.schedule import Schedule

TIMES_COMPARED = 100  # Enough to notice a course that ends a dose early.
TIMES_TOLD = 3


@dataclass(frozen=True)
class Difference:
    grammars_reading: Choice
    claudes_reading: Choice | None  # None if it stored nothing.
    objection: str | None  # What to tell Claude. None where the grammar only guessed.
    is_grave: bool = False  # It is about a medicine, so Claude is told even if it has finished.


def question_answered(actor: Actor) -> Turn | None:
    """Finds the turn whose question this message answers, unless it plainly starts a request of its own."""
    asked, text = questions.waiting_for_time(actor), slash.spelled_out(actor.this_turn.text)
    if asked and "remind" in text.casefold() and "is_option" not in actor.this_turn.details:
        request = read_request(text, actor.context)
        return None if request and request.task.casefold() not in ("", *requests.PRONOUNS) else asked
    return asked


def second_opinion(state: ToolState) -> Difference | None:
    """Returns how the grammar's times differ from those that Claude has stored, if they do."""
    actor, turn, since_entry = state.actor, state.actor.this_turn, state.since_entry
    if (request := _grammars_request(state)) is None:
        return None
    changed = context.changed_by(actor, turn, since_entry)
    rows = reminders.with_ids(actor.session, [event.reminder_id for event in changed])
    new_ids = {event.reminder_id for event in changed if Happened.SET in event.what}
    stored = [row for row in rows if row.id in new_ids and not row.cancelled_at]
    if any(row.id not in new_ids for row in rows):
        return None  # The message was about one that exists, which the grammar cannot know.
    if not stored and _is_dealt_with(state, request):
        return None
    zone_then = LocalTimes.of(actor).zone(request.first)
    if zone_then != actor.zone and any(row.timezone == zone_then.key for row in stored):
        return None  # The grammar reads every time on the present clock.
    stored_times, read_times = _times(map(versions.plan_of, stored)), _times(request.schedules)
    agreed = [bool(a and b and abs(a - b) < GRACE) for a, b in zip_longest(stored_times, read_times)]
    if all(agreed):
        return None
    replacing = [TakeBack(turn.id, since_entry)] if stored else []
    text = stored[0].text if len(stored) == 1 else request.task
    grammars = _choice(actor, request, replacing, requests.intents(request, text, state.origin))
    if refusal_of(actor, grammars):
        return None
    claudes = None
    if replacing:
        as_stored = Request(text, tuple(map(versions.plan_of, stored)))
        claudes = _choice(actor, as_stored, replacing, [_set_again(actor, row) for row in stored])
    guessed = is_guess(turn.text, actor.context)
    objection = None if guessed else _objection(actor, read_times, stored_times, agreed.index(False))
    return Difference(grammars, claudes, objection)


def _is_dealt_with(state: ToolState, request: Request) -> bool:
    """Returns whether the turn showed or changed something else, or the request is set already."""
    actor, words = state.actor, _words_of(request.task)
    if state.views or state.has_changed_anything():
        return True
    return any(row.due_at == request.first and _words_of(row.text) & words for row in lists.current(actor))


def _grammars_request(state: ToolState) -> Request | None:
    """Returns the grammar's reading of the message, where that is worth comparing with Claude's."""
    actor, turn = state.actor, state.actor.this_turn
    if state.held or state.unsure or state.continues or state.is_beyond_grammar:
        return None
    if turn.details.get("forwarded") or is_respelled(turn.text):
        return None
    # These reach Claude only once the grammar has abstained, or with a file that it cannot see.
    if actor.settings.interpreter == "offline-first" or slash.spelled_out(actor.this_turn.text) != turn.text:
        return None
    request = None if "attachment" in turn.details else read_request(turn.text, actor.context)
    return request if isinstance(request, Request) and request.task else None


def _choice(actor: Actor, request: Request, first: Sequence[Intent], then: Sequence[Intent]) -> Choice:
    say, when = actor.translator.say, times.describe(actor, request)
    label = say("Use {when} instead", when=when) if first else say("Set it for {when}", when=when)
    return Choice(label, [*first, *then], by_word=False)


def _set_again(actor: Actor, reminder: Reminder) -> SetReminder:
    return SetReminder(
        reminder.text,
        versions.plan_of(reminder),
        nag=timedelta(seconds=reminder.nag_seconds or 0),
        warnings=tuple(timedelta(seconds=lead) for lead in reminder.warnings),
        private=reminder.chat_id != actor.chat.id,
        kind=ReminderKind(reminder.kind),
        note=reminder.note,
        origin=reminder.origin,
        medicine=GivenMedicine.of(reminder),
    )


def _objection(actor: Actor, read: list[datetime], stored: list[datetime], place: int) -> str:
    def from_there(times: list[datetime]) -> str:
        return ", ".join(stamp(actor, at) for at in times[place : place + TIMES_TOLD]) or "nothing"

    return (
        f"Automatic check, not from the user: from time number {place + 1} on, a simple parser reads their "
        f"message as {from_there(read)}, but you stored {from_there(stored)}. It can be wrong. Only if it is "
        "right, correct that with the tools. Then write your whole reply to the user again, without "
        "mentioning this check."
    )


def _words_of(text: str) -> set[str]:
    words = re.findall(r"\w{3,}", text.casefold())
    return {word.removesuffix("s") for word in words} - {"the", "take", "and"}


def _times(schedules: Iterable[Schedule]) -> list[datetime]:
    times = sorted(at for schedule in schedules for at in schedule.upcoming(schedule.first, TIMES_COMPARED))
    return times[:TIMES_COMPARED]
