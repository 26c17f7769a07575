"""The earlier turns that Claude sees, and what is held back after words that the user did not write."""

from datetime import timedelta

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Reply
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import responses
from reminderd.store import inbox, reminders
from reminderd.store.tables import Reminder, Turn

TURNS = 10
AGE = timedelta(days=1)

# Code must know a yes by itself: if Claude judged it, outside content could supply one.
YES = (
    "yes, y, yep, yeah, yes please, sure, ok, okay, confirm, ja, ja bitte, oui, sí, si, sì, sim, tak, ano, "
    "evet, kyllä, igen, da, ya, ναι, да, так, כן, نعم, بله, हाँ, हां, ใช่, "
    "はい, うん, 네, 예, 응, 是, 是的, 好, 好的"
)


def earlier_turns(actor: Actor) -> list[Turn]:
    """Returns them oldest first."""
    return inbox.conversation(actor.session, actor.this_turn, actor.now - AGE, TURNS)


def changed_by(actor: Actor, turn: Turn, since_entry: int = 0) -> list[events.ReminderChanged]:
    return events.of_reminders(events.of_turn(actor.session, turn.id, since_entry=since_entry))


def is_quoted(reminder: Reminder) -> bool:
    """Returns whether its text may be someone else's, word for word."""
    return bool(reminder.origin.get("quoted"))


def came_with(turn: Turn) -> bool:
    return turn.untrusted or bool(turn.details.keys() & {"forwarded", "quoted", "attachment"})


def just_set(actor: Actor) -> set[int]:
    """Returns the ids of the reminders that the latest outside content set, if this message brings none."""
    if came_with(actor.this_turn):
        return set()
    found: set[int] = set()
    for turn in reversed(earlier_turns(actor)):
        added = [event.reminder_id for event in changed_by(actor, turn) if Happened.SET in event.what]
        if came_with(turn):
            return found.union(added)
        # The answer to a question about that content sets a reminder with the content's origin.
        rows = reminders.with_ids(actor.session, added)
        found.update(row.id for row in rows if row.origin.keys() & {"quoted", "attachment"})
    return set()


def read_yes(actor: Actor) -> Reply | None:
    """Takes a plain yes for the only button of the question that code has just put."""
    turn, say = actor.this_turn, actor.translator.say
    words = " ".join(turn.text.casefold().replace(",", " ").split()).strip(".!¡。！ ")
    if words not in (*YES.split(", "), say("Confirm").casefold()) or came_with(turn):
        return None
    asked = inbox.previous(actor.session, turn)
    if not (asked and asked.question) or questions.is_claudes(asked):
        return None
    is_plain = [row["by_word"] for row in asked.question["choices"]] == [True]
    return responses.agree(actor, Frame()) if is_plain else None
