"""Which reminders some words mean."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from reminderd.actions.intents import Intent
from reminderd.assistant import subject
from reminderd.assistant.reply import MOST_CHOICES, Choice, Meaning, Reply
from reminderd.core import timing
from reminderd.core.actor import LARGEST_ID, Actor
from reminderd.core.messages import Button, shorten
from reminderd.store import reminders
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.views import days, lists, wording
from reminderd.when.grammar.mentions import TimesOfDay, split_stretch, split_times_of_day
from reminderd.when.grammar.parser import read_span
from reminderd.when.grammar.words import REMINDER
from reminderd.when.instants import localize, wall_time

IT = r"it|(?:this|that)(?: one| reminder)?|them|the reminder|the last one"
PRONOUN = re.compile(
    rf"(?:{IT}|(?:(?:the|this|that|my) )?(?:current )?(?:alarm|timer|alert|reminder))?", re.I
)
NUMBER = re.compile(r"(?:(?:reminder|alarm|number|no\.?) )?#?(\d{1,10})", re.IGNORECASE)
LISTED_NUMBER = re.compile(r"#?(\d{1,10})(?:[.@]\d+)?")  # A button adds one of the reminder's times.
NUMBERS = re.compile(rf"{LISTED_NUMBER.pattern}(?:,? (?:and )?{LISTED_NUMBER.pattern})*", re.IGNORECASE)
ALL = re.compile(r"\b(?:all|both|every(?:thing)?|any|calend[ae]r|schedule|(?:reminder|alarm|timer)s)\b", re.I)
ANY_ONE = re.compile(rf"\b(?:{REMINDER}|event|next)", re.IGNORECASE)
NEXT = re.compile(r"\bnext\b", re.IGNORECASE)
OVERDUE = re.compile(r"(?:all |everything )?(?:the |my )?(?:overdue|missed)(?: ones| reminders)?", re.I)
LATEST = re.compile(r"\b(?:last|latest|most recent|newest|just (?:set|made|added|created))\b", re.IGNORECASE)
FILLER = re.compile(r"a|an|the|my|our|to|about|for|of|with|reminder|one|next|take|took|taken|pay|paid")
ERRANDS = {"buy", "order", "reorder", "refill", "renew", "collect", "pick", "get", "book", "pack", "ask"}
MOST_GUESSED_AMONG = 100
TIMES_COMPARED = 60


def keywords(text: str) -> set[str]:
    words = re.findall(r"\w+", re.sub(r"['’]s\b", "", text.casefold()))
    return {word.removesuffix("s") for word in words if not FILLER.fullmatch(word.removesuffix("s"))}


# These do not narrow it down: "the dentist appointment that I set" is still the reminder "dentist".
GENERIC = keywords(
    "appointment appt alarm timer alert notification event calendar calender schedule list dose time thing "
    "all both every everything any them those this that it which i me have is are on "
    "at in from set scheduled "
    "called named regarding current existing remaining upcoming just only permanently entire whole day week"
)


class Named(NamedTuple):
    """The words for a reminder, with the day that they give taken out."""

    which: str
    day: str = ""
    has_words: bool = True  # Some of them would have to be in its text.
    has_clock: bool = False
    is_all: bool = False
    is_next: bool = False
    is_overdue: bool = False

    @property
    def is_everything(self) -> bool:
        return self.is_all and not (self.has_words or self.has_clock or self.day)

    @property
    def is_vague(self) -> bool:
        """Whether it is little more than "my alarm"."""
        is_it = re.fullmatch(f"(?:{IT})?", self.which, re.IGNORECASE) and not self.day
        return not (self.has_words or self.has_clock or self.is_all or is_it)


class NoMatch(Refusal):
    """The words name nothing that exists, so another reading of the message may be tried."""

    intent: Meaning | None = None  # What the words were taken for.
    nearest: Reminder | None = None
    retry: Callable[..., Reply | None] | None = None  # The phrase's handler, waiting for another `which`.


class NoTask(NoMatch):
    """The words name nothing that exists, and must not be offered as a new reminder either."""


def named(actor: Actor, words: str) -> Named:
    """Takes apart words such as "all my gym reminders for Friday". A reminder's own words stay whole."""
    if OVERDUE.fullmatch(words):
        return Named(words, is_overdue=True)
    is_literal = NUMBER.fullmatch(words) or with_words(keywords(words), lists.current(actor))
    which, day = (words, "") if is_literal and not PRONOUN.fullmatch(words) else split_stretch(words)
    rest, times = (which, None) if is_literal else split_times_of_day(which)
    has_words = bool(
        keywords(rest) - GENERIC or (is_literal and not ALL.search(rest)) or (times and times.repeats)
    )
    is_next = bool(NEXT.search(rest))
    is_all = (
        bool(ALL.search(rest)) and not is_next and not (has_words and not re.match(r"(?i)all |both ", rest))
    )
    if not (has_words or times):
        has_noun = keywords(rest) or "reminder" in rest.casefold()
        if is_next:
            which = "the next reminder" if has_noun else ""
        elif day and not re.fullmatch(IT, rest, re.IGNORECASE):
            which = "all" if has_noun else ""
    in_day = split_times_of_day(day)[1]
    has_clock = bool((times and times.names_clock) or (in_day and in_day.parts.clocks))
    return Named(which, day, has_words, has_clock, is_all, is_next)


def matching(actor: Actor, which: str) -> Sequence[Reminder]:
    """Returns the reminders that words name: by number, as "it", or by text, day, time or being next."""
    if number := NUMBER.fullmatch(which):
        return [actor.reminder(int(number[1]))]
    candidates = lists.current(actor)
    if not re.fullmatch(f"{IT}|all", which, re.IGNORECASE) and (
        found := with_words(keywords(which), candidates)
    ):
        return found
    if PRONOUN.fullmatch(which):
        if found := subject.meant_by_it(actor) or candidates:
            return found
        raise NoTask("You have no reminders here.")
    return _described(actor, which, candidates)


def on_their_clock(actor: Actor, which: str) -> Actor:
    """Returns the actor on the person's clock, if the words are about someone whom the user looks after.

    A carer names another's reminders only by number, or as "it".
    """
    if PRONOUN.fullmatch(which):
        last = subject.in_view(actor)
        ids = [last.reminder_id] if last and last.reminder_id else []
    elif number := NUMBER.fullmatch(which):
        ids = [int(number[1])]
    else:
        ids = list(map(int, LISTED_NUMBER.findall(which))) if NUMBERS.fullmatch(which) else []
    found = [reminders.get(actor.session, number) for number in ids if number <= LARGEST_ID]
    shares = [actor.share_of(reminder) if reminder else None for reminder in found]
    is_one_persons = len({share and share.link_id for share in shares}) == 1
    return actor.about(shares[0].reminder) if is_one_persons and shares[0] else actor


def named_together(actor: Actor, which: str) -> Sequence[Reminder]:
    """Returns the reminders that are plainly meant together, as in "all the pills" or "#2 and the gym"."""
    if every := re.fullmatch(r"(?:all|both) (.+)", which, re.IGNORECASE):
        return matching(actor, every[1])
    names = re.split(r",? and |, ?(?=#?\d)|, |(?<=\d) (?=#\d|[\d ]+$)", which, flags=re.IGNORECASE)
    is_numbers = all(map(NUMBER.fullmatch, names))
    if len(names) == 1 or (not is_numbers and with_words(keywords(which), lists.current(actor))):
        return []
    found = [matching(actor, name) for name in names]
    return list(dict.fromkeys(one[0] for one in found)) if all(len(one) == 1 for one in found) else []


def with_words(wanted: set[str], among: Sequence[Reminder], by_start: bool = False) -> list[Reminder]:
    """Returns the reminders whose text has all the words.

    Failing that, `by_start` lets "pred" stand for "prednisolone".
    """
    own = {reminder: keywords(reminder.text) for reminder in among} if wanted else {}
    found = [reminder for reminder in own if wanted <= own[reminder]]
    if found or not by_start:
        return found
    return [
        reminder
        for reminder, words in own.items()
        if all(
            any(len(short) > 3 and word[:-3].startswith(short) for word in words) for short in wanted - words
        )
    ]


def rings_at(actor: Actor, reminder: Reminder, times: TimesOfDay) -> list[datetime]:
    """Returns its coming times that fit what was said, or a one-off's own time even if that has passed."""
    if reminder.problem or (times.repeats and not reminder.rule):
        return []
    coming = [*islice(timing.slots_after(reminder, actor.now), TIMES_COMPARED)]
    own = coming if reminder.rule else [reminder.due_at or timing.plan_of(reminder).first]
    return [at for at in own if times.fits(wall_time(at, actor.zone))]


def no_match(actor: Actor, which: str) -> NoMatch:
    complaint = NoMatch("I found no reminder like “{words}”.", words=shorten(which, 60))
    complaint.nearest = _nearest(keywords(which) - GENERIC, lists.current(actor))
    return complaint


def choices(actor: Actor, found: Sequence[Reminder], verb: Callable[[int], Intent]) -> list[Choice]:
    """Returns a choice for each reminder, which applies the verb to it."""
    return [Choice(wording.label(actor, reminder), [verb(reminder.id)]) for reminder in found]


def ask_which(actor: Actor, found: Sequence[Reminder], command: str) -> Reply:
    """Offers a button for each reminder, which sends the command with its number."""
    buttons = [[Button(wording.label(actor, reminder), f"{command} {reminder.id}")] for reminder in found]
    return Reply(actor.translator.say("Which do you mean?"), buttons[:MOST_CHOICES], asks=True)


def is_errand_for(reminder: Reminder, words: set[str]) -> bool:
    """Returns whether a reminder is only an errand about the words, as "refill the pills" is."""
    return bool(words and set(reminder.text.casefold().split()[:1]) & ERRANDS - words)


def is_due(actor: Actor, reminder: Reminder, day: str, times: TimesOfDay | None = None) -> bool:
    if times and not rings_at(actor, reminder, times):
        return False
    if not (span := read_span(day, actor.context) if day else None):
        return True
    return bool(
        days.entries(actor, [reminder], localize(span.start, actor.zone), localize(span.end, actor.zone))
    )


def _described(actor: Actor, which: str, found: Sequence[Reminder]) -> Sequence[Reminder]:
    """Narrows them down by each part of words such as "my next 8am pill reminder"."""
    rest, day = split_stretch(which)
    rest, times = split_times_of_day(rest)
    wanted = keywords(LATEST.sub("", rest)) - GENERIC
    if number := NUMBER.fullmatch(rest):
        found = [actor.reminder(int(number[1]))]
    elif wanted:
        if not (found := with_words(wanted, found, by_start=True)):
            raise no_match(actor, which)
    elif not (day or times or ALL.search(rest) or ANY_ONE.search(rest)):
        raise no_match(actor, which)
    elif not found:
        raise NoTask("You have no reminders here.")
    if not (found := [reminder for reminder in found if is_due(actor, reminder, day, times)]):
        raise NoTask("Nothing like that is due then.")
    if LATEST.search(rest):
        return [max(found, key=lambda reminder: reminder.id)]
    return found[:1] if not wanted and NEXT.search(rest) else found


def _nearest(wanted: set[str], candidates: Sequence[Reminder]) -> Reminder | None:
    """Returns the reminder that has most of the words, allowing for typing slips."""
    shared = {
        reminder: sum(bool(get_close_matches(word, own, 1, cutoff=0.8)) for word in wanted if len(word) > 2)
        for reminder in candidates[:MOST_GUESSED_AMONG]
        if (own := keywords(reminder.text[:100]))
    }
    best = [reminder for reminder, count in shared.items() if count and count == max(shared.values())]
    return best[0] if len(best) == 1 else None
