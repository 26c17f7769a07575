"""Edits the messages that have rung, once their occurrences are answered, moved or cancelled."""

from collections.abc import Sequence
from datetime import datetime

from reminderd.core import doses, events
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.store import occurrences, outbox, reminders
from reminderd.store.shapes import Payload
from reminderd.store.tables import Occurrence, OutboxKind, Outgoing, ReminderKind
from reminderd.store.transactions import Session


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


def update(actor: Actor, rows: Sequence[Occurrence], but: int | None = None) -> None:
    """Queues one edit of each message that is the latest of any of the occurrences, `but` for one here."""
    session, ids = actor.session, {row.reminder_id for row in rows}
    # There may be thousands, so the loop should need no query for a plain chore.
    by_id = {reminder.id: reminder for reminder in reminders.with_ids(session, ids)} if rows else {}
    latest = {(by_id[row.reminder_id].chat_id, row.message_id): row for row in rows}
    for (chat_id, message_id), row in latest.items():
        if message_id and (chat_id, message_id) != (actor.chat.id, but):
            is_plain = row.reminder.kind != ReminderKind.BRIEFING and not doses.is_medicine(row.reminder)
            shown = None if is_plain else outbox.behind_message(session, chat_id, message_id)
            _edit(actor, chat_id, message_id, shown, row)


def answer_press(actor: Actor, rows: Sequence[Occurrence], pressed: Outgoing | None) -> Occurrence | None:
    """Queues the edits after a press on a message that shows its own answer: a ring, or a round's alert.

    Returns an occurrence that was answered, or None if it is no such message.
    """
    if not (rows and (message_id := actor.this_turn.details.get("pressed_on"))):
        return None
    if pressed:
        shown = outbox.subjects(actor.session, pressed) if pressed.kind != OutboxKind.UNRUNG else []
    elif rows[0].reminder.chat_id == actor.chat.id:  # Its send is not on record, as after a crash.
        shown, pressed = [rows[0]], outbox.latest_ring_of(actor.session, rows[0])
    else:
        return None
    if answered := next((row for row in shown if row in rows), None):
        _edit(actor, actor.chat.id, message_id, pressed, answered)
        update(actor, rows, but=message_id)
    return answered


def take_out_of_messages(session: Session, rows: Sequence[Occurrence], now: datetime) -> None:
    """Takes what a nag has asked about again out of its earlier messages. One that is left empty goes."""
    for message_id, row in {row.message_id: row for row in rows if row.message_id}.items():
        chat_id, payload = row.reminder.chat_id, Payload(at=now.isoformat(), replaces=message_id)
        shown = (
            outbox.behind_message(session, chat_id, message_id) if doses.is_medicine(row.reminder) else None
        )
        if rest := [
            other for other in (outbox.subjects(session, shown) if shown else ()) if other not in rows
        ]:
            outbox.queue_about(session, chat_id, OutboxKind.OUTCOME, rest, payload)
        else:
            outbox.queue(session, chat_id, OutboxKind.DELETE, payload=payload)


def _edit(actor: Actor, chat_id: int, message_id: int, shown: Outgoing | None, row: Occurrence) -> None:
    """Queues an edit of a message, which goes on showing all that it showed."""
    payload, rows = Payload(at=actor.now.isoformat(), replaces=message_id), [row]
    if shown:
        payload["briefing"] = shown.payload.get("briefing")
        rows = outbox.subjects(actor.session, shown) or rows
    if shown and "news" in shown.payload:
        payload["news"] = shown.payload["news"]
    turn_id = actor.turn.id if actor.turn and actor.chat.id == chat_id else None
    outbox.queue_about(actor.session, chat_id, OutboxKind.OUTCOME, rows, payload, turn_id=turn_id)
