"""The end of a turn: one transaction queues the reply with its receipt and marks the message handled."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from reminderd.actions.undo import Offer
from reminderd.assistant.reply import Reply
from reminderd.core import replay, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.store import journal, outbox, people
from reminderd.store.journal import Change
from reminderd.store.tables import Occurrence, OutboxKind, Reminder
from reminderd.views import receipts, wording

TOAST_LENGTH = 180
LABEL_LENGTH = 100


def close(actor: Actor, reply: Reply, now: datetime) -> str:
    """Returns what to flash on the screen if the turn was a button press."""
    turn, details = actor.message, actor.message.details
    actor.session.flush()
    changes = journal.changes(actor.session, turn.id)
    turn.handled_at = now
    pressed_on = details.get("pressed_on")
    if pressed_on and reply.refused:
        return shorten(reply.text, TOAST_LENGTH)
    behind = outbox.behind_message(actor.session, actor.chat.id, pressed_on) if pressed_on else None
    answered = _answered(actor, changes)
    if pressed_on and len(answered) == 1 and (not behind or behind.occurrence is answered[0]):
        _show_outcome(actor, answered[0], pressed_on)
        return wording.answer(actor, answered[0])
    for occurrence in answered:
        if occurrence.message_id:
            _show_outcome(actor, occurrence, occurrence.message_id)
    message = _compose(actor, reply, changes)
    turn.draft, turn.reply = reply.draft, None if reply.is_page or reply.erased else message.text
    can_edit = (not behind or behind.kind == OutboxKind.SAY) and not reply.file_name
    _say(actor, message, changes, pressed_on if can_edit else None, reply.about)
    _tell_privately(actor, changes)
    return ""


def _compose(actor: Actor, reply: Reply, changes: Sequence[Change]) -> Message:
    turn, translator, details = actor.message, actor.translator, actor.message.details
    blocks = [f"🎤 “{turn.text}”" if details.get("heard") else "", reply.text]
    if changes:
        blocks.append(receipts.receipt(actor, changes))
    elif reply.by_claude:
        blocks.append(translator.say("No reminders changed."))
    offers = [*reply.offers, *_home_time(actor, changes)]
    turn.offers = [offer.to_json() for offer in offers]
    buttons = [
        [Button(shorten(offer.label, LABEL_LENGTH), f"/pick {turn.id} {number}")]
        for number, offer in enumerate(offers, start=1)
    ]
    buttons += map(list, reply.buttons)
    if changes and not turn.undoes:
        buttons.append([Button(translator.say("Undo"), f"/undo {turn.id}")])
    elif offers:
        buttons.append([Button(translator.say("Never mind"), f"/pick {turn.id} 0")])
    text = "\n\n".join(filter(None, blocks)) or translator.say("No reminders changed.")
    reply_to = turn.message_id if actor.chat.is_group else None
    return Message(text, buttons, details.get("topic"), reply_to, file_name=reply.file_name)


def _say(
    actor: Actor,
    message: Message,
    changes: Sequence[Change],
    replaces: int | None = None,
    about: int | None = None,
) -> None:
    """The row notes the reminder that the message is about, so that a reply can mean "it"."""
    kept = [number for number in receipts.by_reminder(changes) if actor.session.get(Reminder, number)]
    outbox.queue(
        actor.session,
        actor.chat.id,
        OutboxKind.SAY,
        payload={"message": message.to_json(), "replaces": replaces},
        turn_id=actor.message.id,
        reminder_id=kept[0] if len(kept) == 1 else about,
    )


def _tell_privately(actor: Actor, changes: Sequence[Change]) -> None:
    """What was asked in a group but belongs to the private chat gets its receipt there."""
    chat = actor.chat.is_group and people.find_chat(actor.session, actor.chat.channel, actor.user.id)
    if not chat:
        return
    groups = receipts.by_reminder(changes).values()
    if own := [change for group in groups if receipts.chat_of(actor, group) == chat.id for change in group]:
        in_private = replace(actor, chat=chat)
        _say(in_private, Message(receipts.receipt(in_private, own)), own)


def _answered(actor: Actor, changes: Sequence[Change]) -> list[Occurrence]:
    """The occurrences whose messages no longer show how things stand."""
    found: list[Occurrence | None] = []
    for change in changes:
        fields = change.after or {}
        if change.table == "occurrences" and change.before and fields.keys() & {"state", "answered_at"}:
            found.append(actor.session.get(Occurrence, change.row_id))
        elif change.table == "reminders" and change.before and "cancelled_at" in fields:
            found += timing.live_of(actor.session, actor.session.get_one(Reminder, change.row_id))
    return list(dict.fromkeys(filter(None, found)))


def _show_outcome(actor: Actor, occurrence: Occurrence, message_id: int) -> None:
    chat_id = occurrence.reminder.chat_id
    shown = outbox.behind_message(actor.session, chat_id, message_id)
    outbox.queue(
        actor.session,
        chat_id,
        OutboxKind.OUTCOME,
        payload={"replaces": message_id, "briefing": shown and shown.payload.get("briefing")},
        turn_id=actor.message.id,
        reminder_id=occurrence.reminder_id,
        occurrence=occurrence,
    )


def _home_time(actor: Actor, changes: Sequence[Change]) -> list[Offer]:
    """After a change of zone, the reminders that moved can be put back and stay there."""
    travelled = any(each.table == "users" and "zone" in (each.after or ()) for each in changes)
    moved = [each for each in changes if each.reminder_id and each.before and "timezone" in each.before]
    if not (travelled and moved) or actor.message.undoes:
        return []

    def stay_at_home() -> None:
        replay.revert(actor, moved)
        for change in moved:
            actor.session.get_one(Reminder, change.row_id).follows_user = False

    label = actor.translator.say("Keep them on {zone} time", zone=(moved[0].before or {})["timezone"])
    return [Offer(label, replay.rehearse(actor, stay_at_home))]
