"""Edits the messages that have rung, once their occurrences are answered, moved or cancelled."""

from collections.abc import Sequence

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.store import occurrences, outbox, reminders
from reminderd.store.tables import Occurrence, OutboxKind


def outdated(actor: Actor, happened: Sequence[events.Event]) -> list[Occurrence]:
    """Returns the occurrences whose messages no longer show how things stand."""
    found: list[Occurrence | None] = []
    for event in events.of_reminders(happened):
        found += (occurrences.get(actor.session, occurrence_id) for occurrence_id in event.outdated)
        is_stopped_or_back = {events.Happened.CANCELLED, events.Happened.RESTORED} & set(event.what)
        if is_stopped_or_back and (reminder := reminders.get(actor.session, event.reminder_id)):
            found += occurrences.live_of(actor.session, reminder)
    return list(dict.fromkeys(filter(None, found)))


def update(actor: Actor, occurrence: Occurrence, pressed_on: int | None = None) -> None:
    """Queues an edit of its latest message, or of the one whose button was pressed."""
    chat_id = occurrence.reminder.chat_id
    if not (message_id := pressed_on or occurrence.message_id):
        return
    shown = outbox.behind_message(actor.session, chat_id, message_id)
    outbox.queue(
        actor.session,
        chat_id,
        OutboxKind.OUTCOME,
        payload={"replaces": message_id, "briefing": shown and shown.payload.get("briefing")},
        turn_id=actor.turn.id if actor.turn and actor.chat.id == chat_id else None,
        reminder_id=occurrence.reminder_id,
        occurrence=occurrence,
    )
