"""Checks what Claude has set against the grammar's reading of the same message."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import NamedTuple

from reminderd.actions.creating import SetAsNeeded, SetReminder
from reminderd.actions.undo import TakeBack
from reminderd.care.linking import SetShared
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.core.intents import Intent
from reminderd.core.messages import shorten
from reminderd.dialogue import questions
from reminderd.dialogue.reply import REFUSALS, Choice, refusal_of
from reminderd.medicines import names
from reminderd.readers import slash
from reminderd.readers.claude import context
from reminderd.readers.claude.context import quoted, stamp
from reminderd.readers.claude.state import ToolState
from reminderd.readers.english import phrases
from reminderd.readers.handlers import pasted, requests, times
from reminderd.readers.handlers.registry import first_reply
from reminderd.store import reminders, versions
from reminderd.store.tables import Reminder, Turn
from reminderd.views import lists
from reminderd.views.wording import LocalTimes
from reminderd.when.grammar.parser import is_guess, read_request
from reminderd.when.grammar.results import Question, Reason, Request
from reminderd.when.grammar.spelling import is_respelled
from reminderd.when.instants import DAY, GRACE
from reminderd.when.plan import Plan

TIMES_COMPARED = 100  # Enough to notice a course that ends a dose early.
TIMES_TOLD = 3
RATE_OVER = timedelta(days=28, hours=-2)  # Four weeks, whatever the clocks do.
ONE_DAY = re.compile(r"\b(?:\w+day|tonight|tomorrow|this|once|in \d+)\b", re.IGNORECASE)
ONLY_TIMES_UNKNOWN = (Reason.WHICH_TIMES, Reason.WHICH_DAYS, Reason.OWN_TIMES)

Setting = SetReminder | SetAsNeeded


@dataclass(frozen=True)
class Difference:
    grammars_reading: Choice
    claudes_reading: Choice | None  # None if it stored nothing.
    objection: str | None  # What to tell Claude. None where the grammar only guessed.
    is_grave: (
        bool  # A medicine is missing or has another direction, so Claude is told even if it has finished.
    )


class Reading(NamedTuple):
    """What the grammar makes of a message."""

    requests: list[list[Setting]]  # One for each line of a list.
    has_times: bool = True  # If not, it knows only how often and how long.


class Direction(NamedTuple):
    """How a medicine is taken, apart from the times of day."""

    in_four_weeks: int | None  # None is as needed.
    total: int | None

    def __str__(self) -> str:
        if self.in_four_weeks is None:
            return "as needed"
        end = f"{self.total} in all" if self.total else "with no end"
        days, period = (7, "week") if self.in_four_weeks < 28 else (1, "day")
        return f"{self.in_four_weeks * days / 28:.3g} doses a {period}, {end}" if self.in_four_weeks else end


class Pair(NamedTuple):
    """One request, as each has read it."""

    grammars: list[Setting]
    claudes: list[Intent]

    @property
    def is_grave(self) -> bool:
        own = list(map(_inner, self.claudes))
        is_medicine = any(one.medicine or names.medicine_in(one.text) for one in own or self.grammars)
        return is_medicine and (not own or _direction(self.grammars) != _direction(own))

    @property
    def first_difference(self) -> int | None:
        both = zip_longest(_times(self.grammars), _times(map(_inner, self.claudes)))
        return next((n for n, (a, b) in enumerate(both) if not (a and b and abs(a - b) < GRACE)), None)


def question_answered(actor: Actor) -> Turn | None:
    """Finds the turn whose question this message answers, unless it plainly starts a request of its own."""
    asked, text = questions.waiting_for_time(actor), slash.spelled_out(actor.this_turn.text)
    if asked and "remind" in text.casefold() and "is_option" not in actor.this_turn.details:
        request = read_request(text, actor.context)
        return None if request and request.task.casefold() not in ("", *requests.PRONOUNS) else asked
    return asked


def second_opinion(state: ToolState) -> Difference | None:
    """Returns how the grammar's reading differs from what Claude has stored or proposed, if it does."""
    actor, turn = state.actor, state.actor.this_turn
    if (reading := _grammars_reading(state)) is None:
        return None
    changed = context.changed_by(actor, turn, state.since_entry)
    if not all(Happened.SET in event.what and event.reminder_id in state.stored for event in changed):
        return None  # The message was about one that exists, which the grammar cannot know.
    rows = reminders.with_ids(actor.session, [event.reminder_id for event in changed])
    stored = [_as_it_stands(state, row) for row in rows if not row.cancelled_at]
    claudes = [*stored, *state.held]
    if not claudes and (state.views or state.has_changed_anything() or not reading.has_times):
        return None
    pairs = [pair for pair in _paired(reading, claudes) if _differs(actor, pair, reading.has_times)]
    if not pairs:
        return None
    replaced = [intent for pair in pairs for intent in pair.claudes]
    back: list[Intent] = [TakeBack(turn.id, state.since_entry)] if stored and replaced else []
    kept = [intent for intent in (claudes if back else state.held) if intent not in replaced]
    mended = [intent for pair in pairs for intent in _mended(pair)]
    is_list = len(reading.requests) > 1
    grammars = _choice(actor, mended, [*back, *kept], is_list=is_list, is_instead=bool(replaced))
    if refusal_of(actor, grammars):
        return None
    own = _choice(actor, stored, back, is_list=is_list, is_instead=True) if back else None
    is_grave = any(pair.is_grave for pair in pairs)
    is_sure = is_grave or is_list or not is_guess(turn.text, actor.context)
    return Difference(grammars, own, _objection(state, pairs) if is_sure else None, is_grave)


def _grammars_reading(state: ToolState) -> Reading | None:
    """Returns the grammar's reading of the message, where that is worth comparing with Claude's."""
    actor, turn = state.actor, state.actor.this_turn
    if state.unsure or state.held_changes() or state.continues or state.is_beyond_grammar:
        return None
    if turn.details.keys() & {"forwarded", "attachment"} or is_respelled(turn.text):
        return None
    # These reach Claude only once the grammar has abstained.
    if actor.settings.interpreter == "offline-first" or slash.spelled_out(turn.text) != turn.text:
        return None
    with suppress(*REFUSALS):
        if reply := pasted.read_list(actor, turn.text) or first_reply(actor, turn.text, phrases.REQUESTS):
            is_preview = not reply.intents and len(reply.choices) == 1
            by_text: dict[str, list[Setting]] = {}
            for intent in reply.choices[0].intents if is_preview else reply.intents:
                if isinstance(intent, Setting):
                    by_text.setdefault(intent.text, []).append(intent)
            return Reading(list(by_text.values()), has_times=not is_preview) if by_text else None
        match read_request(turn.text, actor.context):
            case Request(task=task) as request if task:
                return Reading([[*requests.intents(request, task, state.origin)]])
            case Question(reason, task, [request, *_]) if task and reason in ONLY_TIMES_UNKNOWN:
                return Reading([[*requests.intents(request, request.task, state.origin)]], has_times=False)
    return None


def _paired(reading: Reading, claudes: Sequence[Intent]) -> list[Pair]:
    """Gives each of Claude's reminders to the line that it is most like, if it is like any."""
    pairs = [Pair(settings, []) for settings in reading.requests]
    for intent in claudes:
        own = _inner(intent)
        likeness = [
            len(_words_of(pair.grammars[0].text) & _words_of(own.text))
            + (_times(pair.grammars)[:1] == _times([own])[:1]) / 2
            for pair in pairs
        ]
        if max(likeness) or len(pairs) == 1:
            pairs[likeness.index(max(likeness))].claudes.append(intent)
    return pairs


def _differs(actor: Actor, pair: Pair, has_times: bool) -> bool:
    first, words = next(iter(_times(pair.grammars)), None), _words_of(pair.grammars[0].text)
    if not pair.claudes:  # It may be set already.
        alike = lists.current(actor, lambda row: _words_of(row.text) & words)
        return not any(row.due_at == first or (row.medicine and not has_times) for row in alike)
    if _is_daily_with_no_day_said(actor, pair):
        return False
    zone_then = LocalTimes.of(actor).zone(first or actor.now)
    if zone_then != actor.zone and any(plan.zone == zone_then for plan in _plans(map(_inner, pair.claudes))):
        return pair.is_grave  # The grammar reads every time on the present clock.
    return pair.is_grave or (has_times and pair.first_difference is not None)


def _is_daily_with_no_day_said(actor: Actor, pair: Pair) -> bool:
    """Returns whether Claude has repeated what the grammar sets for once: "insulin 8am and 8pm"."""
    read, own = _times(pair.grammars), _times(map(_inner, pair.claudes))
    is_once = read and read[-1] <= actor.now + DAY and not any(plan.rule for plan in _plans(pair.grammars))
    is_daily = all(plan.is_frequent and not plan.is_elapsed for plan in _plans(map(_inner, pair.claudes)))
    is_alike = is_once and is_daily and pair.is_grave and own[: len(read)] == read
    return bool(is_alike and not ONE_DAY.search(actor.this_turn.text))


def _inner(intent: Intent) -> Setting:
    setting = intent.setting if isinstance(intent, SetShared) else intent
    assert isinstance(setting, Setting)
    return setting


def _around(intent: Intent, setting: Setting) -> Intent:
    """Returns a setting that is shared as an intent's own is."""
    return replace(intent, setting=setting) if isinstance(intent, SetShared) else setting


def _as_it_stands(state: ToolState, row: Reminder) -> Intent:
    """Returns what would set a reminder of this turn again, with any later change to its times."""
    setting = _inner(intent := state.stored[row.id])
    if isinstance(setting, SetReminder):
        setting = replace(setting, text=row.text, plan=versions.plan_of(row))
    return _around(intent, setting)


def _mended(pair: Pair) -> list[Intent]:
    """Returns the grammar's reading, with the words, the medicine, the stock and the carer of Claude's."""
    if len(pair.claudes) != 1:
        return [*pair.grammars]
    own = _inner(pair.claudes[0])
    has_stages = any(plan.stages for plan in _plans([own, *pair.grammars]))  # Those move the amount.
    kept = [replace(one, medicine=own.medicine or one.medicine, stock=own.stock) for one in pair.grammars]
    return [_around(pair.claudes[0], one if has_stages else replace(one, text=own.text)) for one in kept]


def _choice(
    actor: Actor, intents: Sequence[Intent], first: Sequence[Intent], *, is_list: bool, is_instead: bool
) -> Choice:
    translator, settings = actor.translator, list(map(_inner, intents))
    plans = tuple(_plans(settings))
    when = times.describe(actor, Request("", plans)) if plans else translator.say("As needed")
    if is_list or not (plans or is_instead):
        texts = translator.join([shorten(text, 25) for text in dict.fromkeys(one.text for one in settings)])
        label = translator.say("Set: {text}", text=translator.labelled(texts, when))
    elif is_instead:
        label = translator.say("Use {when} instead", when=when)
    else:
        label = translator.say("Set it for {when}", when=when)
    return Choice(label, [*first, *intents], by_word=False)


def _objection(state: ToolState, pairs: Sequence[Pair]) -> str:
    def told(settings: Sequence[Setting], pair: Pair) -> str:
        if pair.is_grave and settings:
            return str(_direction(settings))
        place = pair.first_difference or 0
        shown = ", ".join(stamp(state.actor, at) for at in _times(settings)[place : place + TIMES_TOLD])
        return f"{shown or 'nothing'} from time number {place + 1} on" if place else shown or "nothing"

    lines = [
        f"A simple parser reads {quoted(pair.grammars[0].text)} as {told(pair.grammars, pair)}, but you "
        f"stored {told(list(map(_inner, pair.claudes)), pair)}."
        for pair in pairs
    ]
    how = "set_reminder again, which replaces your earlier call for it" if state.held else "the tools"
    return (
        f"Automatic check, not from the user. {' '.join(lines)} It can be wrong. Only if it is right, "
        f"correct that with {how}. Then write your whole reply to the user again, "
        "without mentioning this check."
    )


def _direction(settings: Sequence[Setting]) -> Direction:
    if not (plans := _plans(settings)):
        return Direction(None, None)
    endless = [replace(plan, rule=plan.endless.rule) for plan in plans if plan.rule]
    totals = [plan.total for plan in plans]
    rate = sum(plan.position(plan.first + RATE_OVER) for plan in endless)
    return Direction(rate, sum(filter(None, totals)) if all(totals) else None)


def _words_of(text: str) -> set[str]:
    words = re.findall(r"[^\W\d]{3,}", names.name_in(text) if names.medicine_in(text) else text.casefold())
    return {word.removesuffix("s") for word in words} - {"the", "take", "and"}


def _plans(settings: Iterable[Setting]) -> list[Plan]:
    return [setting.plan for setting in settings if isinstance(setting, SetReminder)]


def _times(settings: Iterable[Setting]) -> list[datetime]:
    found = sorted(at for plan in _plans(settings) for at in plan.upcoming(plan.first, TIMES_COMPARED))
    return found[:TIMES_COMPARED]
