"""Finds the doses that words for several mean: "my morning pills", "all but the aspirin", "iron and zinc"."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from reminderd.actions.occurrences import SURELY_THE_NEXT, DueTime
from reminderd.core import doses, record, rounds, timing
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import NoTask
from reminderd.readers import which_dose, which_reminder
from reminderd.readers.english.references import ANY_MEDICINE, Which, keywords, read_medicine, split_amount
from reminderd.readers.which_dose import SURELY_THAT_DOSE, OneTime, ToldDose
from reminderd.store import occurrences
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.when.grammar.mentions import split_past
from reminderd.when.grammar.past import Past, read_past
from reminderd.when.instants import DAY, MINUTE, localize

EXCEPT = r"(?i)[ ,]*\b(?:except(?: for)?|apart from|other than|besides|(?:but|and) not|but|not)\b"
BETWEEN_NAMES = r"(?i) ?(?:,? and |,? plus |[,&+])"
ALL_THAT_IS_DUE = ANY_MEDICINE | keywords("rest others remaining else lot usual")
THE_REST = r"(?i) (?:the|my) (?:rest|others?|other \w+)(?: yet)?"
PILLS = keywords("pills tablets")
NO_PILL = (
    r"(?i)\d ?(?:ml|units?|iu)\b|\b(?:insulin|inhaler|inject\w+|(?:puff|drop|spray)s?|patch|cream|gel)\b"
)
A_VERB = r"(?i)\b(?:took|taken?|had|skip(?:ped)?|missed|forgot)\b"
# The hours in which "my breakfast pills" and the like are due, unless the user has said when that is.
MEALS = {"breakfast": (5, 11), "lunch": (11, 15), "dinner": (16, 21), "bedtime": (20, 27)}
ABOUT_TO_RING = timedelta(hours=1)


class Several(NamedTuple):
    options: list[list[OneTime]]  # The likeliest first. There is none if all are marked already.
    is_sure: bool = False  # The first is meant, so nobody need be asked.
    logs: Sequence[Reminder] = ()  # Those that were named and are taken as needed.
    past: Past | None = None


def together(actor: Actor, which: Which) -> list[OneTime]:
    """Returns a time for each of several reminders, as in "#1 and #2", or "them all" after rings."""
    if (which.is_it or which.is_them_all) and (sent := subject.round_in_view(actor)):
        if not (left := subject.left_of(actor, sent)):
            raise Refusal("Nothing in that message is left to answer.")
        return list(map(OneTime.of, left))
    if which.is_them_all:
        return [OneTime.of(row) for row in subject.rang_together(actor)]
    found = None if which.day else several(actor, which.words, Mark.DONE)
    is_sure = found and found.is_sure and found.options and not found.logs
    if found and is_sure and actor.now - found.options[0][0].due.at < DAY / 2:
        return found.options[0]
    is_every_medicine = which.is_all and which.is_any_medicine
    named = (which_dose.reminders if is_every_medicine else which_reminder.find_together)(actor, which)
    rows = {reminder: which_dose.waiting(actor, reminder) for reminder in named}
    return [
        OneTime.of(row) if row else OneTime.next_of(actor, reminder)
        for reminder, row in rows.items()
        if row or not which.is_all  # "All my pills" are those that are waiting.
    ]


def several(actor: Actor, words: str, mark: Mark) -> Several | None:
    """Returns the doses that some words may mean. None if they are not words for several medicines."""
    medicines = which_reminder.not_cancelled(actor, doses.is_medicine)
    if len(medicines) < 2 or (words and _is_one_reminders_name(words, medicines)):
        return None
    if re.search(A_VERB, words):  # The words tell of more than one thing.
        return None
    words, past = _split_time(actor, words)
    head, *tail = re.split(EXCEPT, words, maxsplit=1)
    left_out = [one for named in _each_named(actor, tail[0], medicines) for one in named] if tail else []
    if tail and not (left_out or (re.fullmatch(THE_REST, tail[0]) and _each_named(actor, head, medicines))):
        if re.search("(?i)except|apart|other than", words):
            raise NoTask("I found no medicine like “{words}”.", words=shorten(tail[0], 60))
        return None
    told, which = ToldDose(mark, past, None), read_medicine(head)
    if which.number is None and which.name <= ALL_THAT_IS_DUE:
        found = _all_due(actor, which, medicines, told, has_exception=bool(tail))
    elif len(named := _each_named(actor, head, medicines)) + bool(tail) > 1:
        found = _by_name(actor, named, told)
    else:
        return None
    if found is None:
        return None
    options = [
        kept for each in found.options if (kept := [one for one in each if one.reminder not in left_out])
    ]
    is_sure = found.is_sure and (not options or options[0][0] in found.options[0])
    return Several(options, is_sure, found.logs, past)


def _is_one_reminders_name(words: str, medicines: Sequence[Reminder]) -> bool:
    """Returns whether words such as "morning pills" or "iron and zinc" are what a reminder is called."""
    name = read_medicine(words).name
    is_general = name <= ALL_THAT_IS_DUE
    texts = (keywords(split_amount(one.text)[0]) for one in medicines)
    return bool(name) and any(name == own if is_general else name <= own for own in texts)


def _split_time(actor: Actor, words: str) -> tuple[str, Past | None]:
    """Takes out the time. In "my 8am pills" and "my evening pills" it names the nearest such doses."""
    if meal := re.search(rf"(?i)\b({'|'.join(MEALS)})(?: ?time)? (?=\w)", words):
        return words.replace(meal[0], ""), _around_meal(actor, meal[1].lower())
    rest, when = split_past(words, actor.context, lambda run: not re.search(r"(?i)[a-z:]", run))
    if not (past := read_past(when, actor.context)):
        return words, None
    if past.moments and not (words.endswith(when) or re.search(r"(?i)\b(?:at|ago|now|about|around)\b", when)):
        at = min((at + DAY * n for at in past.moments for n in (0, 1)), key=lambda at: abs(at - actor.now))
        return rest, Past(at, at + MINUTE)
    if not past.moments and past.start - actor.now > SURELY_THE_NEXT and " " not in when and when[:2] != "to":
        return rest, Past(past.start - DAY, past.end - DAY)
    return rest, past


def _around_meal(actor: Actor, meal: str) -> Past:
    """Returns the latest hours of a meal that have begun, or soon will."""
    own = getattr(actor.context.times, meal, None)
    first, last = (own.hour - 1, own.hour + 2) if own else MEALS[meal]
    start = datetime.combine(actor.today, time()) + timedelta(hours=first)
    start -= DAY * (localize(start, actor.zone) - actor.now > SURELY_THE_NEXT)
    return Past(localize(start, actor.zone), localize(start + timedelta(hours=last - first), actor.zone))


def _each_named(actor: Actor, words: str, medicines: Sequence[Reminder]) -> list[list[Reminder]]:
    """Returns the reminders of each medicine in a list of names. It is empty unless all are known."""

    def named(part: str) -> list[Reminder]:
        which = read_medicine(part.strip())
        is_name = which.number is not None or not which.name <= ALL_THAT_IS_DUE
        found = which_reminder.find_medicines(actor, which, medicines) if is_name else []
        # An amount that is not the reminder's own must not be lost.
        return which_reminder.with_words(which.name, found) if split_amount(part.strip())[1] else found

    word_by_word = re.sub(r"(?i),|\b(?:and|the|my)\b", " ", words).split()
    for parts in (re.split(BETWEEN_NAMES, words), word_by_word):
        found = [named(part) for part in parts if part.strip()]
        if found and all(found):
            return list(map(list, dict.fromkeys(map(tuple, found))))
    return []


def _all_due(
    actor: Actor, which: Which, medicines: Sequence[Reminder], told: ToldDose, *, has_exception: bool
) -> Several | None:
    is_about_ring = which.is_it or which.is_them_all or subject.replied_to(actor)
    sent = subject.round_in_view(actor) if is_about_ring else None
    # A carer's own ring says nothing of what the person took.
    if (
        sent
        and not told.is_stretch
        and any(row.reminder in medicines for row in subject.shown_in(actor, sent))
    ):
        rows = subject.left_of(actor, sent) or subject.shown_in(actor, sent)
        times = [which_dose.shown(actor, row, told.past) for row in rows]
        times = [
            one for one in times if one.mark is Mark.UNMARKED or (one.mark is told.mark and one.taken_at)
        ]
        return Several([times] if times else [], is_sure=True)
    if which.is_it and not has_exception and not re.search("(?i)ones", which.words):
        return None
    if subject.shown_in(actor, subject.replied_to(actor)) and not told.is_stretch:
        return None
    timed = [one for one in which_reminder.one_persons(actor, medicines) if not doses.is_as_needed(one)]
    own = [one for one in timed if one.dependant or one.user is (actor.person or actor.user)] or timed
    possible = [one for reminder in own for one in _possible(actor, reminder, told)]
    if len(own) < 2 or not (told.is_stretch or has_exception or len(_by_round(possible)) < len(possible)):
        return None
    if not possible:
        raise NoTask("Nothing like that came due then, so I have no record of it.")
    found = _choose(actor, possible, told, SURELY_THE_NEXT if told.is_stretch else ABOUT_TO_RING)
    first = found.options[0] if found.options else []
    pills = [one for one in first if not re.search(NO_PILL, one.reminder.text)]
    if which.name & PILLS and 0 < len(pills) < len(first):  # "My pills" may leave out the insulin.
        return Several([first, pills, *found.options[1:]])
    return found


def _by_name(actor: Actor, named: Sequence[Sequence[Reminder]], told: ToldDose) -> Several:
    times, logs, is_sure = list[OneTime](), list[Reminder](), True
    for reminders in named:
        timed = [one for one in reminders if not doses.is_as_needed(one)]
        possible = [one for reminder in timed for one in _possible(actor, reminder, told)]
        if not (possible or told.past):
            possible = [OneTime.next_of(actor, reminder) for reminder in timed if reminder.due_at]
        if timed and not possible:
            raise NoTask("Nothing like that came due then, so I have no record of it.")
        found = _choose(actor, possible, told, SURELY_THE_NEXT) if timed else Several([], is_sure=True)
        times += found.options[0] if found.options else []
        logs += [] if timed else reminders[:1]
        is_sure &= found.is_sure and (not timed or len(timed) == len(reminders))
    return Several([list(dict.fromkeys(times))] if times else [], is_sure, logs)


def _possible(actor: Actor, reminder: Reminder, told: ToldDose) -> list[OneTime]:
    """Returns the doses of a reminder that may be meant. In a stretch, those are only the ones due in it."""
    if not (past := told.past) or past.moments:
        found = which_dose.told_of(actor, reminder, told)
        return [one._replace(has_rung=one.due.at <= actor.now) for one in found]
    rows = which_dose.planned_in(actor, reminder, past)
    found = [OneTime.of(row, None if doses.taken_at(row) else min(row.due_at, actor.now)) for row in rows]
    for row in timing.not_yet_rung(occurrences.live_of(actor.session, reminder)):
        if max(past.start, actor.now) <= (at := record.shown_at(row)) < past.end:
            found.append(OneTime(reminder, DueTime.of(row), at))
    slot = None if reminder.is_paused else next(timing.times_between(reminder, past.start, past.end), None)
    return [*found, OneTime.planned(reminder, slot)] if slot else found


def _choose(actor: Actor, possible: Sequence[OneTime], told: ToldDose, early: timedelta) -> Several:
    """Picks among rounds. A round that has not rung is taken unasked only if it is under `early` away."""
    moments = (told.past and told.past.moments) or (actor.now,)

    def distance(times: Sequence[OneTime]) -> timedelta:
        return min(abs(_time_of(times[0]) - at) for at in moments)

    nearest, *_ = every = sorted(_by_round(possible), key=distance)
    every = [each for each in every if each is nearest or _time_of(each[0]) - actor.now <= SURELY_THE_NEXT]
    meant = list(possible) if told.is_stretch else nearest
    if all(one.mark not in (told.mark, Mark.UNMARKED) for one in meant):  # Taken after all, or not.
        return Several([meant, *(each for each in every if all(one.mark is Mark.UNMARKED for one in each))])
    unmarked = [left for each in every if (left := [one for one in each if one.mark is Mark.UNMARKED])]
    owed = [each for each in unmarked if each[0].has_rung]
    is_near = distance(nearest) <= SURELY_THAT_DOSE
    rivals = [each for each in owed if told.is_stretch or not is_near or distance(each) <= SURELY_THAT_DOSE]
    if not unmarked or unmarked[0][0] not in nearest:  # The nearest is marked: this repeats or corrects that.
        taken = [one for one in nearest if one.mark is Mark.DONE is told.mark and one.taken_at]
        corrections = [taken] if taken else []
        if not rivals and (told.is_stretch or is_near):
            return Several(corrections, is_sure=True)
        return Several(unmarked + corrections)
    first = unmarked[0]
    if not (others := [one for each in rivals if each is not first for one in each]):
        return Several(unmarked, first[0].has_rung or distance(nearest) <= early)
    both = sorted([*first, *others], key=_time_of)
    is_close = _time_of(both[-1]) - _time_of(both[0]) <= SURELY_THAT_DOSE
    is_one_each = len({one.reminder for one in both}) == len(both)
    options = [both, *unmarked] if is_one_each else unmarked
    return Several(options, told.is_stretch and is_close and is_one_each and first[0].has_rung)


def _by_round(times: Sequence[OneTime]) -> list[list[OneTime]]:
    found = defaultdict[Hashable, list[OneTime]](list)
    for one in sorted(times, key=lambda one: one.reminder.id):
        found[rounds.key_of(one.reminder, _time_of(one))].append(one)
    return list(found.values())


def _time_of(one: OneTime) -> datetime:
    return one.shown_at or one.due.at
