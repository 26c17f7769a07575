"""A second opinion: where the grammar is certain of a message, Claude's result should agree with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from reminderd.assistant.claude.context import stamp
from reminderd.assistant.claude.scope import Scope
from reminderd.assistant.offline import drafts, reading, requests
from reminderd.assistant.reply import REFUSALS
from reminderd.core import revisions, timing
from reminderd.core.actions.undo import Offer
from reminderd.core.intake import details_of
from reminderd.store import journal
from reminderd.store.tables import Reminder
from reminderd.when.grammar.reader import read_request
from reminderd.when.grammar.readings import Request
from reminderd.when.schedule import Schedule

TIMES_COMPARED = 5


@dataclass(frozen=True)
class Objection:
    words: str
    offer: Offer


def asks(words: str) -> bool:
    return any(mark in words for mark in "?？؟")


def second_opinion(scope: Scope, since_entry: int, claudes_words: str) -> Objection | None:
    actor, turn = scope.actor, scope.actor.message
    text = reading.request_in(turn.text)
    continues = drafts.pending(actor) and "remind" not in text.casefold()
    if scope.held or continues or details_of(turn).keys() & {"forwarded", "attachment"}:
        return None
    request = read_request(text, actor.context)
    if not isinstance(request, Request) or not request.task:
        return None
    changes = [
        each for each in journal.changes(actor.session, turn.id, since_entry=since_entry) if each.reminder_id
    ]
    if any(each.before for each in changes) or (not changes and asks(claudes_words)):
        return None
    stored = [actor.session.get_one(Reminder, each.row_id) for each in changes if each.table == "reminders"]
    theirs, ours = _times(map(timing.schedule_of, stored)), _times(request.schedules)
    if len(theirs) == len(ours) and all(abs(a - b) < timing.GRACE for a, b in zip(theirs, ours, strict=True)):
        return None

    def use_the_grammars() -> None:
        revisions.revert(actor, changes)
        requests.store(actor, request, stored[0].text if len(stored) == 1 else request.task, scope.origin)

    try:
        instead = revisions.rehearse(actor, use_the_grammars)
    except REFUSALS:
        return None
    words = (
        f"Automatic check, not from the user: a strict parser reads their message as "
        f"{', '.join(stamp(actor, at) for at in ours)}, but you stored "
        f"{', '.join(stamp(actor, at) for at in theirs) or 'nothing'}. If the parser is right, correct that "
        "with the tools. Then write your whole reply to the user again, without mentioning this check."
    )
    when = requests.describe(actor, request)
    label = (
        actor.voice.say("Use {when} instead", when=when)
        if stored
        else actor.voice.say("Set it for {when}", when=when)
    )
    return Objection(words, Offer(label, instead))


def _times(schedules: Iterable[Schedule]) -> list[datetime]:
    return sorted(at for each in schedules for at in each.upcoming(each.first, TIMES_COMPARED))[
        :TIMES_COMPARED
    ]
