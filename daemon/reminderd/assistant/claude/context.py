"""What Claude is told: the conversation so far, and the facts around the new message."""

from datetime import datetime, timedelta
from json import dumps

from reminderd.actions.notes import PREFERENCES
from reminderd.assistant import subject
from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import holds, inbox, notes, occurrences, reminders, trips
from reminderd.store.shapes import Json
from reminderd.store.tables import Occurrence, OccurrenceState, Reminder, Turn
from reminderd.views import stages, wording

HISTORY_TURNS = 10
HISTORY_AGE = timedelta(days=1)
HISTORY_LENGTH = 1_500  # Of each message.
RANG_SHOWN = 5
STATES: dict[str, str] = {
    OccurrenceState.OPEN: "not marked done",
    OccurrenceState.MISSED: "never marked done",
}


def stamp(actor: Actor, instant: datetime) -> str:
    local = instant.astimezone(actor.zone)
    return f"{local.isoformat(timespec='seconds')} ({local:%A}, {actor.zone.key})"


def reminder_line(actor: Actor, reminder: Reminder) -> str:
    facts = {
        "next": reminder.due_at and stamp(actor, reminder.due_at),
        "repeat": reminder.rule,
        "times left": reminder.rule
        and not reminder.problem
        and timing.count_left(reminder, occurrences.live_of(actor.session, reminder)),
        "stages": not reminder.problem and " ".join(stages.lines(actor, reminder)),
        "skipped": ", ".join(f"{skip['start']} up to {skip['end']}" for skip in reminder.skips),
        "resumes": reminder.paused_until and stamp(actor, reminder.paused_until),
        "zone": reminder.timezone != actor.zone.key and reminder.timezone,
        "nags every (s)": reminder.nag_seconds,
        "warnings (s)": reminder.warnings,
        "set by": actor.chat.is_group and reminder.user.name,
    }
    listed = "; ".join(f"{name} {value}" for name, value in facts.items() if value)
    return f"Reminder {reminder.id} {_quoted(reminder.text)}: {reminder.status}; {listed}"


def occurrence_line(actor: Actor, occurrence: Occurrence) -> str:
    moments = {"sent": occurrence.sent_at, "answered": occurrence.answered_at, "rings": occurrence.ring_at}
    listed = "".join(f"; {name} {stamp(actor, at)}" for name, at in moments.items() if at)
    return (
        f"Reminder {occurrence.reminder_id} {_quoted(wording.dose(occurrence))} due "
        f"{stamp(actor, occurrence.due_at)}: {STATES.get(occurrence.state, occurrence.state)}{listed}"
    )


def conversation(actor: Actor, shown: list[Json]) -> tuple[list[Json], bool]:
    """The messages, and whether any holds words that the user did not write."""
    turn = actor.message
    messages: list[Json] = []
    earlier = inbox.conversation(actor.session, turn, actor.now - HISTORY_AGE, HISTORY_TURNS)
    for each in earlier:
        words = _in_context([_sent(actor, each)], each)
        messages.append({"role": "user", "content": words[:HISTORY_LENGTH]})
        messages.append({"role": "assistant", "content": (each.reply or "")[:HISTORY_LENGTH]})
    rang = occurrences.in_chat(actor.session, actor.chat.id, actor.now - HISTORY_AGE, limit=RANG_SHOWN)
    replied_to = subject.replied_to(actor)
    about = (
        reminders.get(actor.session, replied_to.reminder_id)
        if replied_to and replied_to.reminder_id
        else None
    )
    facts = [
        _sent(actor, turn),
        *_habits(actor),
        *(f"Lately: {occurrence_line(actor, each)}" for each in rang),
    ]
    if replied_to and replied_to.occurrence:
        facts.append(f"It replies to: {occurrence_line(actor, replied_to.occurrence)}")
    elif about:
        facts.append(f"It replies to the receipt of: {reminder_line(actor, about)}")
    messages.append({"role": "user", "content": [*shown, {"type": "text", "text": _in_context(facts, turn)}]})
    mentioned = filter(None, [about, *(each.reminder for each in rang)])
    return messages, any(map(_is_untrusted, [*earlier, turn])) or any(map(is_quoted, mentioned))


def is_quoted(reminder: Reminder) -> bool:
    """Whether its text is someone else's, word for word."""
    return bool(reminder.origin.get("quoted"))


def _is_untrusted(turn: Turn) -> bool:
    return turn.untrusted or bool(turn.details.keys() & {"forwarded", "quoted", "attachment"})


def _sent(actor: Actor, turn: Turn) -> str:
    sender = f" by {_quoted(turn.user.name)} in a group" if actor.chat.is_group else ""
    return f"Sent {stamp(actor, turn.sent_at)}{sender}"


def _habits(actor: Actor) -> list[str]:
    context = actor.context
    times = ", ".join(f"{part} {at:%H:%M}" for part, at in vars(context.times).items())
    lines = [
        f"Language {actor.translator.language}; country {context.country or 'unknown'}; defaults: {times}"
    ]
    if note := notes.find(actor.session, actor.chat.id, PREFERENCES):
        lines.append(f"{PREFERENCES}: {dumps(note.text, ensure_ascii=False)}")
    if (until := holds.until(actor.session, actor.chat, actor.user.id)) and until > actor.now + timing.SECOND:
        lines.append(f"All reminders are held until {stamp(actor, until)}")
    for trip in [] if actor.chat.is_group else trips.of_user(actor.session, actor.user.id):
        lines.append(f"Trip to {trip.zone} from {trip.first_day} to {trip.last_day}")
    return lines


def _in_context(facts: list[str], turn: Turn) -> str:
    details, text = turn.details, turn.text
    if details.get("edited"):
        facts.append("This is an edit. What the first version changed has been taken back.")
    if details.get("quoted"):
        facts.append(f"It replies to someone's message: {_quoted(details['quoted'], 1_000)}")
    if "attachment" in details:
        facts.append(f"It came with an attachment ({details['attachment']['kind']})")
    if details.get("forwarded"):
        facts.append(f"The user forwarded this, and did not write it: {_quoted(text, 4_000)}")
        text = ""
    return "\n".join(["<context>", *facts, "</context>", text]).strip()


def _quoted(text: str, width: int = 200) -> str:
    return dumps(shorten(text, width), ensure_ascii=False).replace("<", "\\u003c")
