"""What Claude is told: the conversation so far, and the facts around the new message."""

import re
from datetime import timedelta
from itertools import groupby
from json import dumps
from typing import NamedTuple

from reminderd.actions.notes import PREFERENCES
from reminderd.core.actor import Actor
from reminderd.dialogue import subject
from reminderd.readers.claude import history
from reminderd.readers.claude.descriptions import occurrence_line, quoted, reminder_line, stamp
from reminderd.store import holds, notes, reminders, trips
from reminderd.store.shapes import Json
from reminderd.store.tables import Outgoing, Reminder, Turn
from reminderd.views import lists
from reminderd.when.instants import SECOND

HISTORY_LENGTH = 1_500  # Of each message.
RANG_SHOWN = 5
NEAREST_SHOWN = 10
NAMED_SHOWN = 8
CALENDAR_DAYS = 15
WEEKS = ("This week", "Next week", "The week after")


class Prompt(NamedTuple):
    messages: list[Json]
    untrusted: bool  # It holds words that the user did not write.
    known_ids: set[int]


def conversation(actor: Actor, files: list[Json]) -> Prompt:
    turn, earlier = actor.this_turn, history.earlier_turns(actor)
    replied_to = subject.replied_to(actor)
    about = _reminder_behind(actor, replied_to)
    untrusted = any(map(history.came_with, [*earlier, turn])) or bool(about and history.is_quoted(about))

    def is_withheld(reminder: Reminder) -> bool:
        """Returns whether a reminder's text is kept from Claude.

        One old forward in the list would otherwise make every change need confirming.
        """
        return history.is_quoted(reminder) and not untrusted

    current = lists.current(actor)
    listed = _worth_showing(actor, current, earlier, about)
    rang = [row for row, at in subject.rang(actor).items() if actor.now - at <= history.AGE][:RANG_SHOWN]
    facts = [
        _sent(actor, turn),
        *_calendar(actor),
        *_habits(actor),
        *(reminder_line(actor, reminder, withheld=is_withheld(reminder)) for reminder in listed),
        _rest(len(set(current) - set(listed))),
        *(f"Lately: {occurrence_line(actor, row, withheld=is_withheld(row.reminder))}" for row in rang),
    ]
    if about and replied_to and replied_to.occurrence:
        facts.append(f"It replies to: {occurrence_line(actor, replied_to.occurrence)}")
    elif about:
        facts.append(f"It replies to the receipt of reminder {about.id}.")
    messages: list[Json] = []
    for past in earlier:
        words = _in_context([_sent(actor, past)], past)
        messages.append({"role": "user", "content": words[:HISTORY_LENGTH]})
        messages.append({"role": "assistant", "content": (past.reply or "")[:HISTORY_LENGTH]})
    messages.append({"role": "user", "content": [*files, {"type": "text", "text": _in_context(facts, turn)}]})
    return Prompt(messages, untrusted, {row.id for row in listed} | {row.reminder_id for row in rang})


def _reminder_behind(actor: Actor, sent: Outgoing | None) -> Reminder | None:
    """Returns the reminder that a message of the bot's was about, if the user can still see it."""
    reminder = reminders.get(actor.session, sent.reminder_id) if sent and sent.reminder_id else None
    return reminder if reminder and actor.can_see(reminder) else None


def _worth_showing(
    actor: Actor, current: list[Reminder], earlier: list[Turn], about: Reminder | None
) -> list[Reminder]:
    """Picks the nearest, those that the message may name, and those that were just spoken of."""
    text = actor.this_turn.text.casefold()
    numbers = set(re.findall(r"#(\d+)", text))
    named = [
        reminder
        for reminder in current[NEAREST_SHOWN:]
        if str(reminder.id) in numbers
        or any(word in text for word in re.findall(r"\w{4,}", reminder.text[:100].casefold()))
    ]
    named.sort(key=lambda reminder: str(reminder.id) not in numbers)
    changed = [event.reminder_id for turn in earlier[-3:] for event in history.changed_by(actor, turn)]
    recent = [row for row in current if row.id in changed[-NAMED_SHOWN:]]
    replied_to = [about] if about else []
    return list(dict.fromkeys([*current[:NEAREST_SHOWN], *named[:NAMED_SHOWN], *recent, *replied_to]))


def _rest(count: int) -> str:
    return f"{count} more reminders are not shown: use list_reminders." if count else "No other reminders."


def _calendar(actor: Actor) -> list[str]:
    days = [actor.today + timedelta(days=ahead) for ahead in range(CALENDAR_DAYS)]
    weeks = groupby(days, lambda day: (day - actor.today).days - day.weekday())
    return [
        f"{name}: {', '.join(f'{day:%a %F}' for day in week)}"
        for name, (_, week) in zip(WEEKS, weeks, strict=False)
    ]


def _sent(actor: Actor, turn: Turn) -> str:
    sender = f" by {quoted(turn.user.name)} in a group" if actor.chat.is_group else ""
    return f"Sent {stamp(actor, turn.sent_at)}{sender}"


def _habits(actor: Actor) -> list[str]:
    context = actor.context
    times = ", ".join(f"{part} {at:%H:%M}" for part, at in vars(context.times).items() if at)
    lines = [
        f"Language {actor.translator.language}; country {context.country or 'unknown'}; defaults: {times}"
    ]
    if note := notes.find(actor.session, actor.chat.id, PREFERENCES):
        lines.append(f"{PREFERENCES}: {dumps(note.text, ensure_ascii=False)}")
    if (until := holds.until(actor.session, actor.chat, actor.user.id)) and until > actor.now + SECOND:
        lines.append(f"All reminders are held until {stamp(actor, until)}")
    for trip in [] if actor.chat.is_group else trips.of_user(actor.session, actor.user.id):
        lines.append(
            f"Trip to {trip.zone} from {trip.first_day} to {trip.last_day}: "
            "give it as timezone for a one-off then"
        )
    return lines


def _in_context(facts: list[str], turn: Turn) -> str:
    details, text = turn.details, turn.text
    if text.startswith("/pick "):
        facts.append("The user pressed one of the buttons.")
        text = ""
    elif details.get("edited"):
        facts.append("This is an edit. What the first version changed has been taken back.")
    if details.get("quoted"):
        facts.append(f"It replies to someone's message: {quoted(details['quoted'], 1_000)}")
    if "attachment" in details:
        facts.append(f"It came with an attachment ({details['attachment']['kind']})")
    if details.get("forwarded"):
        facts.append(f"The user forwarded this, and did not write it: {quoted(text, 4_000)}")
        text = ""
    return "\n".join(["<context>", *facts, "</context>", text]).strip()
