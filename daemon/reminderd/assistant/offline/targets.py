"""Which reminder, and which time, some words mean."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from difflib import get_close_matches

from reminderd.actions.occurrences import overdue_one_offs
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import outbox, reminders
from reminderd.store.tables import Occurrence, OccurrenceState, OutboxKind, Outgoing, Reminder, ReminderKind
from reminderd.text.language import Refusal

PRONOUN = re.compile(r"(?:it|(?:this|that)(?: one| reminder)?|them|the reminder|the last one)?", re.I)
FILLER = re.compile(r"a|an|the|my|our|to|about|for|of|with|reminder|one|next|take|took|taken|pay|paid")
ERRANDS = {"buy", "order", "reorder", "refill", "renew", "collect", "pick", "get", "book", "pack", "ask"}
# "The dentist appointment" is still the reminder "dentist".
GENERIC = {"appointment", "appt", "alarm", "dose", "time", "thing"}
STILL_THE_SUBJECT = timedelta(hours=1)
RANG_TOGETHER = timedelta(minutes=30)
RANG_LATELY = timedelta(days=1)
CLOCKS_DIFFER = timedelta(seconds=5)
MOST_GUESSED_AMONG = 100


class NoMatch(Refusal):
    """The words name nothing that exists, so they may mean something else altogether."""

    nearest: Reminder | None = None
    retry: Callable[..., Reply | None] | None = None  # The phrase's handler, waiting for another `which`.


class NoTask(NoMatch):
    """Whatever else they mean, they are nothing to be reminded of."""


def replied_to(actor: Actor) -> Outgoing | None:
    message_id = actor.message.details.get("reply_to")
    return outbox.behind_message(actor.session, actor.chat.id, message_id) if message_id else None


def matching(actor: Actor, which: str) -> Sequence[Reminder]:
    """By number, as "it", or by words that its text has."""
    if number := re.fullmatch(r"#?(\d{1,10})", which):
        return [actor.reminder(int(number[1]))]
    if PRONOUN.fullmatch(which):
        if found := subject(actor) or _candidates(actor):
            return found
        raise NoTask("You have no reminders here.")
    candidates = _candidates(actor)
    for wanted in (keywords(which), keywords(which) - GENERIC):
        if found := [each for each in candidates if wanted and wanted <= keywords(each.text)]:
            return found
    no_match = NoMatch("I found no reminder like “{words}”.", words=shorten(which, 60))
    no_match.nearest = _nearest(keywords(which), candidates)
    raise no_match


def each_of(actor: Actor, which: str) -> Sequence[Reminder]:
    """Several that are plainly meant together, as in "all the pills" or "#2 and the gym". Else none."""
    if every := re.fullmatch(r"(?:all|both) (.+)", which, re.IGNORECASE):
        return matching(actor, every[1])
    names = re.split(r",? and |, ", which, flags=re.IGNORECASE)
    if len(names) == 1 or any(keywords(which) <= keywords(each.text) for each in _candidates(actor)):
        return []
    found = [matching(actor, name) for name in names]
    return list(dict.fromkeys(each[0] for each in found)) if all(len(each) == 1 for each in found) else []


def is_errand_for(reminder: Reminder, words: set[str]) -> bool:
    """Having taken the pills says nothing about "refill the pills"."""
    return bool(words and set(reminder.text.casefold().split()[:1]) & ERRANDS - words)


def keywords(text: str) -> set[str]:
    words = re.findall(r"\w+", re.sub(r"['’]s\b", "", text.casefold()))
    return {word.removesuffix("s") for word in words if not FILLER.fullmatch(word.removesuffix("s"))}


def label(actor: Actor, reminder: Reminder, at: datetime | None = None) -> str:
    at = at or reminder.due_at
    text = shorten(reminder.text, 28)
    return f"{text} · {actor.translator.brief(at, actor.now)}" if at else text


def rang(actor: Actor) -> dict[Occurrence, datetime]:
    """What has rung here in the past week and when, latest first. Other topics are out of sight."""
    found: dict[Occurrence, datetime] = {}
    topic = actor.message.details.get("topic")
    for at, sent in _seen(actor, timedelta(days=7)):
        if (
            sent.kind in outbox.RINGING
            and sent.occurrence
            and sent.occurrence.reminder.kind != ReminderKind.AGENDA
        ):
            found.setdefault(sent.occurrence, at)
    return {each: at for each, at in found.items() if topic in (None, each.reminder.origin.get("topic"))}


def ringing(actor: Actor) -> tuple[list[Occurrence], bool]:
    """What a bare "done" may mean, latest first, and whether that is certain."""
    if (replied := replied_to(actor)) and replied.occurrence:
        return [replied.occurrence], True
    if not (rung := rang(actor)):
        return [], False
    latest, latest_at = next(iter(rung.items()))
    waiting = [each for each in rung if each.state == OccurrenceState.OPEN and not each.reminder.cancelled_at]
    if latest.state in (OccurrenceState.DONE, OccurrenceState.SKIPPED) or latest.reminder.cancelled_at:
        return waiting, False
    rivals = [each for each in waiting if each is not latest and latest_at - rung[each] < RANG_TOGETHER]
    return [latest, *rivals], not rivals and actor.now - latest_at < RANG_LATELY


def just_rang(actor: Actor) -> bool:
    """Whether the last thing that the bot said is a reminder that waits for its answer."""
    return any(
        each.kind in outbox.RINGING and each.occurrence and each.occurrence.state == OccurrenceState.OPEN
        for _, each in _seen(actor, STILL_THE_SUBJECT)[:1]
    )


def in_view(actor: Actor) -> Outgoing | None:
    """The bot's message that this one replies to, or else has just followed."""
    return replied_to(actor) or next((each for _, each in _seen(actor, STILL_THE_SUBJECT)), None)


def warned_of(actor: Actor) -> Reminder | None:
    last = in_view(actor)
    return next(iter(subject(actor)), None) if last and last.kind == OutboxKind.WARN else None


def subject(actor: Actor) -> list[Reminder]:
    """What "it" is: the one replied to or last spoken of, or any of those that rang together."""
    if (replied := replied_to(actor)) and replied.reminder_id:
        return [actor.reminder(replied.reminder_id)]
    seen = _seen(actor, STILL_THE_SUBJECT)
    if not seen or not (last := seen[0][1]).reminder_id or not actor.session.get(Reminder, last.reminder_id):
        return []
    rivals = ringing(actor)[0] if just_rang(actor) else []
    return list(dict.fromkeys([actor.reminder(last.reminder_id), *(each.reminder for each in rivals)]))


def _seen(actor: Actor, within: timedelta) -> list[tuple[datetime, Outgoing]]:
    """What the bot had sent when the user wrote, newest first. The message may be read much later."""
    found = outbox.latest_sent(actor.session, actor.chat.id, actor.now - within, limit=50)
    return [(at, each) for each in found if (at := each.sent_at) and at <= actor.now + CLOCKS_DIFFER]


def _nearest(wanted: set[str], candidates: Sequence[Reminder]) -> Reminder | None:
    """The one that has most of the words, allowing for slips of the thumb."""
    shared = {
        each: sum(bool(get_close_matches(word, own, 1, cutoff=0.8)) for word in wanted if len(word) > 2)
        for each in candidates[:MOST_GUESSED_AMONG]
        if (own := keywords(each.text[:100]))
    }
    best = [each for each, count in shared.items() if count and count == max(shared.values())]
    return best[0] if len(best) == 1 else None


def _candidates(actor: Actor) -> list[Reminder]:
    current = reminders.in_chat(actor.session, actor.chat.id, reminders.UNFINISHED)
    return list(dict.fromkeys([*current, *(each.reminder for each in overdue_one_offs(actor))]))
