"""Done, skip and snooze, which act on one occurrence."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from reminderd.assistant.offline import requests, targets, times
from reminderd.assistant.offline.targets import NoTask
from reminderd.assistant.reply import Choice, Reply, decide
from reminderd.core import timing
from reminderd.core.actions import occurrences, reminders
from reminderd.core.actor import Actor
from reminderd.core.intake import details_of
from reminderd.core.language import Refusal
from reminderd.core.views import lists
from reminderd.store.occurrences import history, in_chat
from reminderd.store.tables import Occurrence, Reminder, State
from reminderd.when.grammar.readings import Request
from reminderd.when.instants import localize, wall_time

SURELY_THE_NEXT = timedelta(hours=4)


class Candidate(NamedTuple):
    """An occurrence that is still to come has no row until it is fetched."""

    label: str
    fetch: Callable[[], Occurrence]
    has_rung: bool = False


def done(actor: Actor, which: str = "", upcoming: str = "") -> Reply:
    return _answer(actor, occurrences.complete, *_candidates(actor, which, bool(upcoming), ticking=True))


def already_done(actor: Actor, which: str = "") -> Reply:
    """Unlike a bare "done", this may be about one that has yet to ring."""
    replied_to = targets.replied_to(actor)
    if targets.just_rang(actor) or (replied_to and replied_to.occurrence):
        return done(actor, which)
    return _answer(actor, occurrences.complete, *_of_reminders(actor, which, upcoming=False, ticking=True))


def skip(actor: Actor, which: str = "", upcoming: str = "", day: str = "") -> Reply:
    if day:
        return _answer(actor, occurrences.skip, on_day(actor, which, day), None)
    return _answer(actor, occurrences.skip, *_candidates(actor, which, bool(upcoming)))


def snooze(actor: Actor, which: str = "", when: str = "10 min", minutes: str = "") -> Reply:
    candidates, question = _candidates(actor, which, upcoming=False)
    if rung := [each for each in candidates if each.has_rung]:
        candidates = rung
    else:
        question = actor.voice.say("That one has not rung yet. Move it?")
    if when.casefold() == "tomorrow":
        return _answer(actor, _snooze_until_tomorrow, candidates, question)
    return put_off(actor, candidates, f"{minutes} min" if minutes else when, question)


def put_off(
    actor: Actor,
    candidates: list[Candidate],
    when: str,
    question: str | None = None,
    keep: datetime | None = None,
) -> Reply:
    readings, doubt = times.readings(actor, when, keep)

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


def on_day(actor: Actor, which: str, day: str) -> list[Candidate]:
    return [
        Candidate(targets.label(actor, reminder, at), partial(occurrences.due_at, actor, reminder, at))
        for reminder, at in times_on_day(actor, which, day)
    ]


def times_on_day(actor: Actor, which: str, day: str) -> list[tuple[Reminder, datetime]]:
    reminders_meant, date = targets.matching(actor, which), wall_time(actor.now, actor.zone).date()
    if day.casefold() not in ("today", "tonight"):
        readings, doubt = times.readings(actor, day)
        if doubt:
            raise NoTask("I am not sure which day that is. Please name its weekday or date.")
        date = wall_time(readings[0].schedules[0].first, actor.zone).date()
    start = localize(datetime.combine(date, time(17 if day.casefold() == "tonight" else 0)), actor.zone)
    found = [
        (reminder, at)
        for reminder in reminders_meant
        for at in _unanswered_times(actor, reminder, start)
        if at >= start and wall_time(at, actor.zone).date() == date
    ]
    if not found:
        raise NoTask("That reminder is not due on {when}.", when=actor.voice.date(date))
    return found


def did_i(actor: Actor, what: str, yesterday: str = "") -> Reply:
    wanted = targets.keywords(what)
    recorded = in_chat(actor.session, actor.chat.id, actor.now - occurrences.LOOSE_ENDS_KEPT)
    shared = {each: len(wanted & targets.keywords(each.reminder.text)) for each in recorded}
    best = max(shared.values(), default=0)
    found = [each for each in recorded if best and shared[each] == best]
    if not found:
        raise NoTask("Nothing like that has come due in the past week, so I have no record of it.")
    day = wall_time(actor.now, actor.zone).date() - timedelta(days=bool(yesterday))
    if that_days := [each for each in found if wall_time(each.due_at, actor.zone).date() == day]:
        return Reply(lists.record(actor, that_days[::-1][-6:]))
    none = actor.voice.say("None has come due on {day}. This is the latest:", day=actor.voice.date(day))
    return Reply(f"{none}\n\n{lists.record(actor, found[:1])}")


def overdue(actor: Actor, when: str = "") -> Reply:
    """Move all that rang and were never marked done or, with no time, clear them."""
    if not (loose := occurrences.loose_ends(actor)):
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
            partial(for_each, partial(occurrences.snooze, until=each.schedules[0].first)),
        )
        for each in readings
    ]
    return decide(actor, choices, doubt)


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
        return _of_reminders(actor, which, upcoming, ticking)
    rang, certain = targets.ringing(actor)
    if not rang:
        raise NoTask("No reminder is waiting for an answer.")
    candidates = [_recorded(actor, each) for each in rang]
    if ticking and not replied_to and not targets.just_rang(actor) and not is_nearer(actor, rang[0]):
        candidates.append(coming(actor, rang[0].reminder))
    return candidates, None if certain else actor.voice.say("Which do you mean?")


def _of_reminders(
    actor: Actor, which: str, upcoming: bool, ticking: bool
) -> tuple[list[Candidate], str | None]:
    """Each one's occurrence that is nearest to now. Ticking the wrong dose is worse than a question."""
    candidates, doubts = [], []
    for reminder in targets.matching(actor, which):
        if not upcoming and (waiting := occurrences.unanswered(actor, reminder)):
            candidates.append(_recorded(actor, waiting))
            candidates += [] if is_nearer(actor, waiting) else [coming(actor, reminder)]
            continue
        candidates.append(coming(actor, reminder))
        if upcoming or not (reminder.rule and reminder.due_at):
            continue
        last = history(actor.session, reminder.id, 1)
        if (last and is_nearer(actor, last[0])) or (ticking and _is_for_another_day(actor, reminder)):
            doubts.append(lists.record(actor, last))
    if not doubts or len(candidates) > 1:
        return candidates, None
    return candidates, f"{doubts[0]}\n\n{actor.voice.say('Do you mean the next one?')}".strip()


def is_nearer(actor: Actor, occurrence: Occurrence) -> bool:
    """Whether it is nearer to now than its series' next time."""
    slot = timing.next_slot(occurrence.reminder)
    return (
        slot is None or occurrence.state == State.WAITING or actor.now - occurrence.due_at <= slot - actor.now
    )


def _is_for_another_day(actor: Actor, reminder: Reminder) -> bool:
    """Nobody takes tomorrow's dose today, though they may well pay next week's bill."""
    due = reminder.due_at or actor.now
    is_today = wall_time(due, actor.zone).date() == wall_time(actor.now, actor.zone).date()
    return timing.schedule_of(reminder).is_frequent and not is_today and due - actor.now > SURELY_THE_NEXT


def coming(actor: Actor, reminder: Reminder) -> Candidate:
    return Candidate(targets.label(actor, reminder), partial(occurrences.coming, actor, reminder))


def _recorded(actor: Actor, occurrence: Occurrence) -> Candidate:
    return Candidate(targets.label(actor, occurrence.reminder, occurrence.due_at), lambda: occurrence, True)


def _unanswered_times(actor: Actor, reminder: Reminder, since: datetime) -> Iterator[datetime]:
    for each in timing.live_of(actor.session, reminder):
        yield each.ring_at if each.state == State.WAITING and each.ring_at else each.due_at
    yield from timing.schedule_of(reminder).upcoming(max(since, reminder.fired_through + timing.SECOND), 24)


def _label(actor: Actor, occurrence: str, request: Request, several: bool) -> str:
    when = requests.describe(actor, request)
    return f"{occurrence} → {when}" if several else when


def _snooze(actor: Actor, occurrence: Occurrence, until: datetime) -> None:
    is_press = "press" in details_of(actor.message)
    if is_press and occurrence.state == State.WAITING and occurrence.answered_at and occurrence.ring_at:
        raise Refusal(
            "That one is already snoozed until {when}.", when=actor.voice.moment(occurrence.ring_at)
        )
    occurrences.snooze(actor, occurrence, until)


def _snooze_until_tomorrow(actor: Actor, occurrence: Occurrence) -> None:
    _snooze(actor, occurrence, occurrences.tomorrow(actor, occurrence))
