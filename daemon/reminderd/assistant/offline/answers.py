"""Done, skip and snooze, which act on one occurrence."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from reminderd.actions import occurrences, reminders
from reminderd.assistant.offline import days, drafts, requests, targets, times
from reminderd.assistant.offline.targets import NoMatch, NoTask
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.store.occurrences import history
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder
from reminderd.text.language import Refusal
from reminderd.views import lists
from reminderd.when.grammar.parser import read_time
from reminderd.when.grammar.results import Request
from reminderd.when.instants import wall_time

SURELY_THE_NEXT = timedelta(hours=4)
IRREGULAR = {"fed": "feed", "bought": "buy", "sent": "send", "made": "make", "rang": "ring", "wrote": "write"}


class Candidate(NamedTuple):
    """An occurrence that is still to come has no row until it is fetched."""

    label: str
    fetch: Callable[[], Occurrence]
    has_rung: bool = False


def done(actor: Actor, which: str = "", upcoming: str = "") -> Reply:
    return _answer(actor, occurrences.complete, *_candidates(actor, which, bool(upcoming), ticking=True))


def did(actor: Actor, verb: str, rest: str) -> Reply | None:
    """ "Called Mum" ticks "call Mum"."""
    verb = verb.casefold()
    for present in [IRREGULAR[verb]] if verb in IRREGULAR else [verb[:-2], verb[:-1], verb[:-3]]:
        with suppress(NoMatch):
            if targets.keywords(present):
                return done(actor, f"{present} {rest}")
    return None


def already_done(actor: Actor, which: str = "") -> Reply:
    """Unlike a bare "done", this may be about one that has yet to ring."""
    replied_to = targets.replied_to(actor)
    if targets.PRONOUN.fullmatch(which) and (
        targets.just_rang(actor) or (replied_to and replied_to.occurrence)
    ):
        return done(actor, which)
    return _answer(actor, occurrences.complete, *_of_reminders(actor, which, ticking=True, early=True))


def skip(actor: Actor, which: str = "", upcoming: str = "", day: str = "") -> Reply:
    if day:
        return decide(actor, skips(actor, targets.matching(actor, which), day))
    return _answer(actor, occurrences.skip, *_candidates(actor, which, bool(upcoming)))


def skips(actor: Actor, found: Sequence[Reminder], day: str) -> list[Choice]:
    """Each time in a stretch and, if they are one reminder's, all of them."""
    due, translator = days.due_within(actor, found, day), actor.translator
    choices = [
        Choice(
            translator.say("Skip: {text}", text=targets.label(actor, *each)),
            partial(skip_each, actor, [each]),
        )
        for each in due
    ]
    if len(due) > 1 and len({reminder for reminder, _ in due}) == 1:
        choices.insert(0, Choice(translator.say("Skip all {n}", n=len(due)), partial(skip_each, actor, due)))
    return choices


def skip_each(actor: Actor, due: Sequence[tuple[Reminder, datetime]]) -> None:
    for reminder, at in due:
        occurrences.skip(actor, occurrences.due_at(actor, reminder, at))


def snooze(actor: Actor, which: str = "", when: str = "10 min", minutes: str = "") -> Reply:
    when = f"{minutes} min" if minutes else when
    if targets.PRONOUN.fullmatch(which) and (warned_of := targets.warned_of(actor)):
        return again_or_move(actor, warned_of, when)
    candidates, question = _candidates(actor, which, upcoming=False)
    if rung := [each for each in candidates if each.has_rung]:
        candidates = rung
    else:
        question = actor.translator.say("That one has not rung yet. Move it?")
    if when.casefold() == "tomorrow":
        return _answer(actor, _snooze_until_tomorrow, candidates, question)
    return put_off(actor, candidates, when, question)


def put_off(
    actor: Actor,
    candidates: list[Candidate],
    when: str,
    question: str | None = None,
    keep: datetime | None = None,
) -> Reply:
    if when.isdecimal() and not keep:  # "10" may be minutes, or o'clock.
        ways = [f"{when} min", *([when] if read_time(when, actor.context) else [])]
        readings, doubt = [each for way in ways for each in times.readings(actor, way)[0]], None
    else:
        found, doubt = times.readings(actor, when, keep)
        readings = list(found)

    def action(fetch: Callable[[], Occurrence], request: Request) -> None:
        if (schedule := request.schedules[0]).rule:
            reminders.reschedule(actor, fetch().reminder, schedule)
        else:
            _snooze(actor, fetch(), schedule.first)

    choices = [
        Choice(_label(actor, label, request, several=len(candidates) > 1), partial(action, fetch, request))
        for label, fetch, _ in candidates
        for request in readings
    ]
    return decide(actor, choices, doubt or question)


def overdue(actor: Actor, when: str = "", shown_at: str = "") -> Reply:
    """Move all that rang and were never marked done or, with no time, clear them."""
    # An old list's button must not take what has rung since.
    loose = [
        each
        for each in occurrences.overdue_one_offs(actor)
        if not shown_at or each.due_at.timestamp() <= int(shown_at)
    ]
    if not loose:
        raise Refusal("Nothing is overdue.")

    def for_each(verb: Callable[[Actor, Occurrence], None]) -> None:
        for occurrence in loose:
            verb(actor, occurrence)

    if when.casefold() in ("", "tomorrow"):
        for_each(_snooze_until_tomorrow if when else occurrences.skip)
        return Reply()
    readings, doubt = times.readings(actor, when)
    choices = [
        Choice(
            requests.describe(actor, each),
            partial(for_each, partial(occurrences.snooze, until=each.first)),
        )
        for each in readings
    ]
    return decide(actor, choices, doubt)


def again_or_move(actor: Actor, reminder: Reminder, when: str) -> Reply:
    """Putting off a warning about a flight does not move the flight."""
    choices, translator = [], actor.translator
    for request in times.readings(actor, when)[0]:
        at = requests.describe(actor, request)
        again = partial(requests.store, actor, request, reminder.text, drafts.origin(actor))
        move = partial(_move_next, actor, reminder, request.first)
        choices += [
            Choice(translator.say("Also remind me: {when}", when=at), again),
            Choice(translator.say("Move it to {when}", when=at), move),
        ]
    return decide(actor, choices, translator.say("Which do you mean?"))


def _move_next(actor: Actor, reminder: Reminder, to: datetime) -> None:
    occurrences.snooze(actor, occurrences.coming(actor, reminder), to)


def _answer(
    actor: Actor, verb: Callable[[Actor, Occurrence], None], candidates: list[Candidate], question: str | None
) -> Reply:
    def action(fetch: Callable[[], Occurrence]) -> None:
        verb(actor, fetch())

    return decide(actor, [Choice(label, partial(action, fetch)) for label, fetch, _ in candidates], question)


def _candidates(
    actor: Actor, which: str, upcoming: bool, ticking: bool = False
) -> tuple[list[Candidate], str | None]:
    """The occurrences that may be meant and, unless that is certain, the question to ask."""
    if numbers := re.fullmatch(r"(\d{1,10})([.@])(\d{1,10})", which):
        reminder, number = actor.reminder(int(numbers[1])), int(numbers[3])
        if numbers[2] == ".":
            return [_recorded(actor, actor.occurrence(reminder, number))], None
        return [
            _recorded(actor, occurrences.due_at(actor, reminder, datetime.fromtimestamp(number, UTC)))
        ], None
    replied_to = targets.replied_to(actor)
    on_a_receipt = replied_to and replied_to.reminder_id and not replied_to.occurrence
    if upcoming or on_a_receipt or not targets.PRONOUN.fullmatch(which):
        return _of_reminders(actor, which, upcoming, ticking, early=bool(targets.warned_of(actor)))
    rang, certain = targets.ringing(actor)
    candidates = [_recorded(actor, each) for each in rang]
    if warned_of := targets.warned_of(actor):
        candidates, certain = [coming(actor, warned_of), *candidates], False
    if not candidates:
        raise NoTask("No reminder is waiting for an answer.")
    if ticking and rang and not replied_to and not targets.just_rang(actor) and not is_nearer(actor, rang[0]):
        candidates.append(coming(actor, rang[0].reminder))
    return candidates, None if certain else actor.translator.say("Which do you mean?")


def _of_reminders(
    actor: Actor, which: str, upcoming: bool = False, ticking: bool = False, early: bool = False
) -> tuple[list[Candidate], str | None]:
    """Each one's occurrence that is nearest to now. Ticking the wrong dose is worse than a question."""
    candidates, question = [], None
    found, words = targets.matching(actor, which), targets.keywords(which)
    if ticking and not (which.lstrip("#").isdigit() or targets.PRONOUN.fullmatch(which)):
        likely = [each for each in found if not targets.is_errand_for(each, words)]
        found, question = likely or found, None if likely else actor.translator.say("Do you mean this one?")
    for reminder in found:
        if not upcoming and (waiting := occurrences.unanswered(actor, reminder)):
            candidates.append(_recorded(actor, waiting))
            candidates += [] if is_nearer(actor, waiting) else [coming(actor, reminder)]
            continue
        candidates.append(coming(actor, reminder))
        if upcoming or not (reminder.rule and reminder.due_at):
            continue
        last = history(actor.session, reminder.id, 1)
        is_doubtful = last and is_nearer(actor, last[0])
        if (
            is_doubtful
            and ticking
            and last[0].state == OccurrenceState.SKIPPED
            and last[0].cause != Cause.MOVED
        ):
            candidates.insert(-1, _recorded(actor, last[0]))  # A change of mind.
        elif is_doubtful or (ticking and _is_far_off(actor, reminder, early)):
            doubt = actor.translator.say("Do you mean the next one?")
            question = f"{lists.record(actor, last)}\n\n{doubt}".strip()
    return candidates, question if len(candidates) == 1 else None


def is_nearer(actor: Actor, occurrence: Occurrence) -> bool:
    """Whether it is nearer to now than its series' next time."""
    slot = timing.next_slot(occurrence.reminder)
    return (
        slot is None
        or occurrence.state == OccurrenceState.WAITING
        or actor.now - occurrence.due_at <= slot - actor.now
    )


def _is_far_off(actor: Actor, reminder: Reminder, early: bool) -> bool:
    """Nobody takes tomorrow's dose today, though they may well pay next week's bill `early`."""
    schedule, due = timing.schedule_of(reminder), reminder.due_at or actor.now
    ahead, gap = due - actor.now, (schedule.after(due) or due + timedelta(days=1)) - due
    if not schedule.is_frequent:
        return not early and ahead > gap / 2
    is_today = wall_time(due, actor.zone).date() == actor.today
    return ahead > SURELY_THE_NEXT and not (is_today and gap >= timedelta(hours=23))


def coming(actor: Actor, reminder: Reminder) -> Candidate:
    return Candidate(targets.label(actor, reminder), partial(occurrences.coming, actor, reminder))


def _recorded(actor: Actor, occurrence: Occurrence) -> Candidate:
    return Candidate(targets.label(actor, occurrence.reminder, occurrence.due_at), lambda: occurrence, True)


def _label(actor: Actor, occurrence: str, request: Request, several: bool) -> str:
    when = requests.describe(actor, request)
    return f"{occurrence} → {when}" if several else when


def _snooze(actor: Actor, occurrence: Occurrence, until: datetime) -> None:
    is_press = "press" in actor.message.details
    if (
        is_press
        and occurrence.state == OccurrenceState.WAITING
        and occurrence.answered_at
        and occurrence.ring_at
    ):
        raise Refusal(
            "That one is already snoozed until {when}.", when=actor.translator.moment(occurrence.ring_at)
        )
    occurrences.snooze(actor, occurrence, until)


def _snooze_until_tomorrow(actor: Actor, occurrence: Occurrence) -> None:
    _snooze(actor, occurrence, occurrences.tomorrow(actor, occurrence))
