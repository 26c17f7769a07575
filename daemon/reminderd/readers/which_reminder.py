"""Finds which reminders a message means. Every door that names one in words asks here.

The actor says where to look: with a `person`, among what that person shares with the user.
Only the reminders that are `wanted` are loaded, so that words cost little however many others a chat has.
"""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from difflib import get_close_matches
from itertools import islice, takewhile

from reminderd.care import linking
from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import NoMatch, NoTask
from reminderd.readers.english import references
from reminderd.readers.english.references import ANY_MEDICINE, Which, keywords, read_medicine
from reminderd.store import medicines, reminders, versions
from reminderd.store.reminders import Wanted
from reminderd.store.tables import Link, Reminder, ReminderKind, ReminderStatus
from reminderd.views import days, lists
from reminderd.when import amounts
from reminderd.when.grammar.mentions import TimesOfDay, split_past
from reminderd.when.grammar.parser import read_span
from reminderd.when.grammar.past import Past, read_past
from reminderd.when.instants import DAY, localize, wall_time

MOST_GUESSED_AMONG = 100
TIMES_COMPARED = 60  # Or as many days of them.
TOO_SHORT = 3  # Letters, for a shortened name.

Scope = Callable[[Actor, Wanted], list[Reminder]]


def like(name: Collection[str], ids: Collection[int | None] = ()) -> Wanted:
    """Picks all that some keywords could name: the medicines, and any chore with a word that begins so."""
    ways = (re.escape(word) + ("" if len(word) > TOO_SHORT else r"s?\b") for word in name)
    beginnings = re.compile(rf"\b(?:{'|'.join(ways)})")
    return lambda one: one.medicine_id or one.id in ids or (name and beginnings.search(one.text.casefold()))


def like_dose(actor: Actor, *said: Which) -> Wanted:
    """Picks all that words about a dose could mean, also by number, as "it" or as what has rung."""
    ways = [read_medicine(which.words) for which in said]
    ids = {which.number for which in ways}
    if any(which.is_it for which in ways):
        ids.update(one.id for one in subject.meant_by_it(actor))
        ids.update(row.reminder_id for row in subject.ringing(actor).rows)
    return like({word for which in ways for word in which.name}, ids)


def with_times(actor: Actor, start: datetime, end: datetime) -> Wanted:
    """Picks all that may have a time in a stretch, wherever a trip takes the user."""
    margin = 2 * days.TRAVEL_SHIFTS_BY
    ids = reminders.ids_with_times(actor.session, actor.chat.id, start - margin, end + margin)
    return lambda one: actor.person or one.id in ids


def on_record(actor: Actor, wanted: Wanted | None = None) -> list[Reminder]:
    """Returns all the reminders that words can mean, also those that have ended."""
    if link := link_of(actor):
        return list(filter(actor.has_in_scope, filter(wanted, linking.shared_through(actor, link))))
    found = reminders.in_chat(actor.session, actor.chat.id, list(ReminderStatus), wanted)
    return [
        reminder
        for reminder in found
        if reminder.kind != ReminderKind.AGENDA and actor.has_in_scope(reminder)
    ]


def one_persons(actor: Actor, among: Sequence[Reminder]) -> list[Reminder]:
    """Returns the medicines that general words mean. A dependant's are among them only when asked for."""
    return [one for one in among if doses.is_medicine(one) and (actor.dependant or not one.dependant)]


def not_cancelled(actor: Actor, wanted: Wanted | None = None) -> list[Reminder]:
    return [reminder for reminder in on_record(actor, wanted) if not reminder.cancelled_at]


def listed(actor: Actor, wanted: Wanted | None = None) -> list[Reminder]:
    """Returns the reminders that have times to come, or wait for an answer."""
    if not actor.person:
        return list(filter(actor.has_in_scope, lists.current(actor, wanted)))
    return [reminder for reminder in on_record(actor, wanted) if reminder.status in reminders.UNFINISHED]


def find(actor: Actor, which: Which, within: tuple[datetime, datetime] | None = None) -> list[Reminder]:
    """Returns the listed reminders that fit all that was said. Raises NoMatch if there are none.

    A caller that wants only those with a time `within` a stretch may say so, and get fewer of the others.
    """
    if which.number is not None:
        found = [actor.reminder(which.number)]
    elif which.name:
        if not (found := with_name(which.name, listed(actor, like(which.name)))):
            raise no_match(which)
    elif not (which.is_it or which.is_any):
        raise no_match(which)
    elif not (found := (which.is_it and subject.meant_by_it(actor)) or _any(actor, which, within)):
        raise NoTask("You have no reminders here.")
    if not (found := due(actor, found, which.day, which.times)):
        raise NoTask("Nothing like that is due then.")
    if which.is_latest:
        return [max(found, key=lambda reminder: reminder.id)]
    return found[:1] if which.is_next and not (which.name or which.is_it) else found


def find_together(actor: Actor, which: Which) -> list[Reminder]:
    """Returns the reminders that are plainly meant together, as in "all the pills" or "#2 and the gym"."""
    if which.is_all and re.match(r"(?i)(?:all|both) ", which.words):
        return find(actor, which)
    parts = which.each()
    if any(part.number is None for part in parts) and is_a_name(actor, keywords(which.words)):
        return []
    found = [find(actor, prefer_name(actor, part)) for part in parts]
    return list(dict.fromkeys(one[0] for one in found)) if all(len(one) == 1 for one in found) else []


def find_dosed(actor: Actor, which: Which, among: Scope = listed) -> list[Reminder]:
    return find_medicines(actor, which, among(actor, like_dose(actor, which)))


def find_medicines(
    actor: Actor, which: Which, among: Sequence[Reminder], *, loosely: bool = False
) -> list[Reminder]:
    """Returns the reminders that words about a dose mean, if any. With `loosely`, most words are enough.

    A chore is found only by its name, or as "it". General words, such as "my meds", mean only medicines.
    """
    which = read_medicine(which.words)
    if which.number is not None:
        return [reminder for reminder in among if reminder.id == which.number]
    spoken_of = [one for one in subject.meant_by_it(actor) if one in among] if which.is_it else []
    if which.is_any_medicine or not which.name:
        medicines = one_persons(actor, among)
        called_so = [
            one
            for one in (among if which.name else ())
            if which.name == (own := keywords(amounts.AMOUNT.sub("", one.text)))
            or (one in medicines and which.name <= own)
        ]
        return (
            [one for one in spoken_of if doses.is_medicine(one) or not which.name] or called_so or medicines
        )
    among = [reminder for reminder in among if not references.is_errand(reminder.text, which)]
    without_amounts = read_medicine(amounts.AMOUNT.sub("", which.words))
    for wanted in (which, without_amounts):
        if not wanted.is_any_medicine and (found := with_name(wanted.name, among)):
            return found
    each = [find_medicines(actor, part, among) if part.name else [] for part in which.each()]
    if each and all(each):
        return list(dict.fromkeys(reminder for found in each for reminder in found))
    return _with_most_words(which.name, among) if loosely else []


def find_nearest(actor: Actor, which: Which) -> Reminder | None:
    """Returns the one reminder that has most of the words, allowing for typing slips."""
    soonest = {one.id for one in lists.outlines(actor)[:MOST_GUESSED_AMONG]}
    among = listed(actor, None if actor.person or actor.dependant else lambda one: one.id in soonest)
    wanted = [word for word in which.name - ANY_MEDICINE if len(word) > 2]
    shared = {
        reminder: sum(bool(get_close_matches(word, keywords(reminder.text[:100]), 1, 0.8)) for word in wanted)
        for reminder in among[:MOST_GUESSED_AMONG]
    }
    best = [reminder for reminder, count in shared.items() if count and count == max(shared.values())]
    return best[0] if len(best) == 1 else None


def with_words(wanted: Collection[str], among: Sequence[Reminder]) -> list[Reminder]:
    return [reminder for reminder in among if keywords(reminder.text).issuperset(wanted)] if wanted else []


def is_a_name(actor: Actor, words: Collection[str], among: Scope = listed) -> bool:
    """Returns whether one reminder's text has all of some keywords."""
    return bool(words and among(actor, _with_all(words)))


def with_name(name: frozenset[str], among: Sequence[Reminder]) -> list[Reminder]:
    """Returns the reminders that have all the words, or else a medicine's other name or a shortened one."""
    if (found := with_words(name, among)) or not name:
        return found
    if found := [one for one in among if any(name == keywords(other) for other in _names_of_medicine(one))]:
        return found
    if name & ANY_MEDICINE and name - ANY_MEDICINE:
        return with_name(name - ANY_MEDICINE, list(filter(doses.is_medicine, among)))
    return [
        reminder
        for reminder, own in ((reminder, keywords(reminder.text)) for reminder in among)
        if all(
            any(len(short) > TOO_SHORT and word[:-3].startswith(short) for word in own)
            for short in name - own
        )
    ]


def prefer_name(actor: Actor, which: Which) -> Which:
    """Takes words that are all in one reminder's text as its name, even if some could be a time."""
    return which.literal() if is_a_name(actor, keywords(which.words)) else which


def split_time(actor: Actor, which: Which) -> tuple[Which, Past | None]:
    """Splits words about a dose, such as "pills at 8", into the medicine and the time that has been.

    Words that are in a reminder's text are never taken as the time.
    """
    among = on_record(actor, like(keywords(which.words))) if which.words else []
    own = {word for reminder in among for word in keywords(reminder.text)}
    words, when = split_past(which.words, actor.context, lambda run: keywords(run) <= own)
    return read_medicine(words), read_past(when, actor.context)


def rings_at(actor: Actor, reminder: Reminder, times: TimesOfDay) -> list[datetime]:
    """Returns its coming times that fit what was said, or a one-off's own time even if that has passed."""
    if reminder.problem or (times.repeats and not reminder.rule):
        return []
    own = _coming(actor, reminder) if reminder.rule else [reminder.due_at or versions.plan_of(reminder).first]
    return [at for at in own if times.fits(wall_time(at, actor.zone))]


def due(actor: Actor, among: list[Reminder], day: str, times: TimesOfDay | None = None) -> list[Reminder]:
    """Returns the reminders that ring on a day and at some times of day, as far as either was said."""
    if among and (stretch := _stretch(actor, day)):
        ids = {entry.reminder_id for entry in days.entries(actor, among, *stretch)}
        among = [reminder for reminder in among if reminder.id in ids]
    return [reminder for reminder in among if not times or rings_at(actor, reminder, times)]


def no_match(which: Which) -> NoMatch:
    return NoMatch("I found no reminder like “{words}”.", words=shorten(which.words, 60))


def link_of(actor: Actor) -> Link | None:
    """Returns the link to the person whom the actor is acting for, if there is one."""
    links = linking.links_as(actor, carer=True) if actor.person else []
    return next((link for link in links if link.person is actor.person), None)


def formerly_for(actor: Actor, which: Which, among: Sequence[Reminder]) -> list[Reminder]:
    """Returns the reminders that have doses of a medicine on record, but are now for another."""
    former = medicines.former_names(actor.session, [one.id for one in among if one.medicine_id])
    ids = {reminder_id for reminder_id, name in former if which.name and which.name <= keywords(name)}
    return [one for one in among if one.id in ids]


def _coming(actor: Actor, reminder: Reminder) -> list[datetime]:
    coming = islice(timing.times_after(reminder, actor.now), TIMES_COMPARED)
    if not (first := next(coming, None)):
        return []
    return [first, *takewhile(lambda at: at < first + TIMES_COMPARED * DAY, coming)]


def _any(actor: Actor, which: Which, within: tuple[datetime, datetime] | None) -> list[Reminder]:
    within = None if which.is_next or which.is_latest else within or _stretch(actor, which.day)
    return (within and listed(actor, with_times(actor, *within))) or listed(actor)


def _stretch(actor: Actor, day: str) -> tuple[datetime, datetime] | None:
    span = read_span(day, actor.context) if day else None
    return (localize(span.start, actor.zone), localize(span.end, actor.zone)) if span else None


def _with_all(words: Collection[str]) -> Wanted:
    longest = max(words, key=len)
    return lambda one: longest in one.text.casefold() and keywords(one.text).issuperset(words)


def _names_of_medicine(reminder: Reminder) -> list[str]:
    return [reminder.medicine.name, *reminder.medicine.other_names] if reminder.medicine else []


def _with_most_words(name: frozenset[str], among: Sequence[Reminder]) -> list[Reminder]:
    # One word in common is too little where both have others: "call Mum" is not "call Bo".
    counts = {
        reminder: len(common)
        for reminder in among
        if (common := name & (own := keywords(reminder.text))) and (len(common) > 1 or common == own)
    }
    return [reminder for reminder, count in counts.items() if count == max(counts.values())]
