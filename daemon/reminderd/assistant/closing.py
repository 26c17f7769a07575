"""Ends a turn: one transaction queues the reply with its receipt and marks the message handled."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from reminderd.actions import rings
from reminderd.assistant import follow_ups, notices, questions
from reminderd.assistant.reply import Reply
from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.store import inbox, outbox, people
from reminderd.store.tables import OutboxKind, Outgoing
from reminderd.views import receipts, wording

TOAST_LENGTH = 180


def events_of_turn(actor: Actor) -> list[events.Event]:
    return events.of_turn(actor.session, actor.message.id)


def long_receipt(actor: Actor) -> tuple[list[events.Event], str]:
    """Returns the turn's events and their receipt, for `close`. It only reads, so it needs no write lock."""
    happened = events_of_turn(actor)
    return happened, receipts.receipt(actor, happened)


def close(
    actor: Actor, reply: Reply, happened: Sequence[events.Event], receipt: str | None, now: datetime
) -> str:
    """Queues a turn's reply and notices, and returns what to flash on the screen after a button press."""
    turn = actor.message
    pressed_on = turn.details.get("pressed_on")
    if pressed_on and reply.refused:
        _mark_handled(actor, now)
        return shorten(reply.text, TOAST_LENGTH)
    behind = outbox.behind_message(actor.session, actor.chat.id, pressed_on) if pressed_on else None
    outdated = rings.outdated(actor, happened)
    # A press on a ring is answered by the ring itself.
    pressed_ring = behind.occurrence if behind else next(iter(outdated), None)
    is_here = pressed_ring and pressed_ring.reminder.chat_id == actor.chat.id
    is_on_a_ring = pressed_on and is_here and pressed_ring in outdated
    rings.update(
        actor,
        outdated,
        {pressed_ring.id: pressed_on} if is_on_a_ring and pressed_ring and pressed_on else None,
    )
    notices.tell_others(actor, happened)
    if is_on_a_ring and pressed_ring:
        _mark_handled(actor, now)
        return wording.answer(actor, pressed_ring)
    message = _compose(actor, reply, happened, receipt)
    turn.reply = None if reply.is_page or reply.erased else message.text
    can_edit = (not behind or behind.kind in (OutboxKind.SAY, *outbox.NOTICES)) and not reply.file_name
    can_edit = can_edit and not _leaves_receipt(actor, behind, happened)
    _mark_handled(actor, now)
    _say(actor, message, happened, pressed_on if can_edit else None, reply.about, reply.credential)
    _tell_privately(actor, happened)
    return ""


def _leaves_receipt(actor: Actor, pressed: Outgoing | None, happened: Sequence[events.Event]) -> bool:
    """Returns whether a press under a receipt changed only a setting or a note, so the receipt stays."""
    if (
        actor.message.undoes
        or not (happened and pressed and pressed.turn_id)
        or events.of_reminders(happened)
    ):
        return False
    return bool(events.of_reminders(events.of_turn(actor.session, pressed.turn_id)))


def _mark_handled(actor: Actor, now: datetime) -> None:
    actor.message.handled_at = now
    inbox.close_questions(actor.session, actor.message)


def _compose(actor: Actor, reply: Reply, happened: Sequence[events.Event], receipt: str | None) -> Message:
    turn, translator = actor.message, actor.translator
    blocks = [f"🎤 “{turn.text}”" if turn.details.get("heard") else "", reply.text]
    if happened:
        blocks.append(receipt or receipts.receipt(actor, happened))
    elif reply.by_claude:
        blocks.append(translator.say("No reminders changed."))
    choices = [*reply.choices, *(() if reply.asks_user else follow_ups.choices(actor, happened))]
    buttons = questions.leave_open(actor, reply, choices[:9])  # A button's number has one digit.
    buttons += [*follow_ups.buttons(actor, happened), *map(list, reply.buttons)]
    if happened and not turn.undoes:
        buttons.append([Button(translator.say("Undo"), f"/undo {turn.id}")])
    elif choices:
        buttons.append([Button(translator.say("Never mind"), f"/pick {turn.id} 0")])
    text = "\n\n".join(filter(None, blocks)) or translator.say("No reminders changed.")
    reply_to = turn.message_id if actor.chat.is_group else None
    return Message(text, buttons, turn.details.get("topic"), reply_to, file_name=reply.file_name)


def _say(
    actor: Actor,
    message: Message,
    happened: Sequence[events.Event],
    replaces: int | None = None,
    about: int | None = None,
    credential: str | None = None,
) -> None:
    """Queues a reply. The row notes the reminder that the message is about, so that a reply can mean "it"."""
    kept = [event.reminder_id for event in events.of_reminders(happened) if not event.removed]
    outbox.queue(
        actor.session,
        actor.chat.id,
        OutboxKind.SAY,
        payload={"message": message.to_json(), "replaces": replaces, "credential": credential},
        turn_id=actor.message.id,
        reminder_id=kept[0] if len(kept) == 1 else about,
    )


def _tell_privately(actor: Actor, happened: Sequence[events.Event]) -> None:
    """Sends to the user's private chat the receipt of what they asked in a group but belongs there."""
    chat = actor.chat.is_group and people.find_chat(actor.session, actor.chat.channel, actor.user.id)
    if not chat:
        return
    if own := receipts.in_chat(actor, chat.id, events.of_reminders(happened)):
        in_private = replace(actor, chat=chat)
        _say(in_private, Message(receipts.receipt(in_private, own)), own)
