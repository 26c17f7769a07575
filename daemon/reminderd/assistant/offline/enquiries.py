"""Answers a question about the reminders with the view that it asks for."""

import re
from dataclasses import replace

from reminderd.assistant.commands import pages, targets, times
from reminderd.assistant.offline.sentences import Sentence, Verb
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.views import lists
from reminderd.when.grammar.mentions import split_stretch, split_times_of_day

# Without a word such as "reminder", these show that a question is about one.
ABOUT_REMINDERS = re.compile(
    r"\b(?:do|did|have) (?:i|we) (?:have|got|set|miss|need to)\b|\b(?:am i|are we) (?:free|busy|doing)\b|"
    r"\b(?:overdue|missed|remember|recall|remind\w*|scheduled|planned|plans|to-?dos?|"
    r"agenda|my (?:day|week))\b|"
    r"^(?:what(?:['’]?s| is| else is)?|(?:is there )?anything) "
    r"(?:on|next|due|left|coming|happening|going on|up)\b|"
    r"^(?:when(?:['’]?s| is| are| and)|what (?:time|day|date) (?:is|are)(?! it\b)|(?:next|upcoming)$)",
    re.IGNORECASE,
)
OVERDUE = re.compile(r"\b(?:overdue|miss(?:ed)?|outstanding|undone)\b", re.IGNORECASE)
SOONEST = re.compile(r"\b(?:next|soonest|until|till?|time left|how long|remaining time)\b", re.IGNORECASE)
REPEATING = re.compile(r"\b(?:recurring|repeating|repeats|regular)\b", re.IGNORECASE)
# The words of a question that say nothing about which reminder it is after.
ASKING_WORDS = targets.keywords(
    "what which when where how many much long do does did am was were will would can could should has been "
    "be you we got get there anything something else more other if whether and or like tell show see know "
    "give let check open read list listed display view look go goes going off through up coming due left "
    "happening planned plans free busy doing active currently day date hours minutes until till total number "
    "detail description item thing stuff entry agenda todo remember recall remind wanted asked trying made "
    "created ve d ll so far already still yet now here soonest recurring repeating repeats regular ring need "
    "again don t not never cancel delete remove"
)


def is_about_reminders(sentence: Sentence) -> bool:
    return sentence.names_reminder or bool(ABOUT_REMINDERS.search(f"{sentence.said} {sentence.rest}".strip()))


def answer(actor: Actor, sentence: Sentence) -> Reply | None:
    """Answers a question about reminders, or returns None if it is about something else."""
    if OVERDUE.search(sentence.rest) and len(targets.keywords(sentence.rest) - ASKING_WORDS) < 4:
        return pages.overdue(actor)
    is_meant = is_about_reminders(sentence) or (sentence.verb is Verb.SHOW and not sentence.may_be_task)
    rest, day = split_stretch(sentence.rest)
    rest, times_of_day = split_times_of_day(rest)
    topic = targets.keywords(rest) - ASKING_WORDS - targets.GENERIC
    if sentence.may_be_task and (day or times_of_day) and (topic or not day):  # "Find my passport tomorrow"
        return None
    words = " ".join(word for word in rest.split() if targets.keywords(word) & topic)
    if sentence.said.startswith(("find", "search")) and topic and not day:
        return pages.find(actor, words)
    found = targets.with_words(topic, lists.current(actor), by_start=True)
    if topic and not found:
        no_match = targets.no_match(actor, words)
        if not (is_meant and (day or sentence.names_reminder)):
            raise no_match
        view = _view(actor, rest, day)
        return replace(view, text=f"{actor.translator.explain(no_match)}\n\n{view.text}")
    if not (found or day or is_meant or sentence.verb is Verb.SHOW):
        return None
    if not (found or day) and (times_of_day or REPEATING.search(rest)):
        found = [
            reminder
            for reminder in lists.current(actor)
            if (targets.rings_at(actor, reminder, times_of_day) if times_of_day else reminder.rule)
        ]
    if len(found) == 1:
        return pages.show(actor, str(found[0].id))
    if found and day:
        within = times.stretch(actor, day)
        return Reply.page(lists.between(actor, within.start, within.end, found))
    return Reply.page(lists.selection(actor, found)) if found else _view(actor, rest, day)


def _view(actor: Actor, rest: str, day: str) -> Reply:
    if day:
        return pages.on_day(actor, day)
    is_several = re.search(r"\b(?:reminders|alarms|events|few)\b", rest, re.IGNORECASE)
    return pages.whats_next(actor) if SOONEST.search(rest) and not is_several else pages.listing(actor)
