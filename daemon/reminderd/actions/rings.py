"""Edits the messages that have rung, once their occurrences are answered, moved or cancelled."""

from collections.abc import Mapping, Sequence

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.store import occurrences, outbox, reminders
from reminderd.store.tables import Occurrence, OutboxKind, ReminderKind


def outdated(actor: Actor, happened: Sequence[events.Event]) -> list[Occurrence]:
    """Returns the occurrences whose messages no longer show how things stand."""
    found: list[Occurrence | None] = []
    changed, stopped_or_back = events.of_reminders(happened), {Happened.CANCELLED, Happened.RESTORED}
    ids = [event.reminder_id for event in changed if stopped_or_back & set(event.what)]
    live = occurrences.live(actor.session, ids) if ids else {}
    for event in changed:
        found += (occurrences.get(actor.session, occurrence_id) for occurrence_id in event.outdated)
        found += live.get(event.reminder_id, [])
    return list(dict.fromkeys(filter(None, found)))


def update(actor: Actor, rows: Sequence[Occurrence], pressed_on: Mapping[int, int] | None = None) -> None:
    """Queues an edit of each occurrence's latest message, or of the one in `pressed_on` under its id."""
    session, ids = actor.session, {row.reminder_id for row in rows}
    # There may be thousands, so the loop should need no query.
    by_id = {reminder.id: reminder for reminder in reminders.with_ids(session, ids)} if rows else {}
    for row in rows:
        if not (message_id := (pressed_on or {}).get(row.id, row.message_id)):
            continue
        chat_id, is_briefing = (
            by_id[row.reminder_id].chat_id,
            by_id[row.reminder_id].kind == ReminderKind.BRIEFING,
        )
        shown = outbox.behind_message(session, chat_id, message_id) if is_briefing else None
        outbox.queue(
            session,
            chat_id,
            OutboxKind.OUTCOME,
            payload={"replaces": message_id, "briefing": shown and shown.payload.get("briefing")},
            turn_id=actor.turn.id if actor.turn and actor.chat.id == chat_id else None,
            reminder_id=row.reminder_id,
            occurrence_id=row.id,
        )
