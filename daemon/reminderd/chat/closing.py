"""Ends a turn: one transaction queues the reply, with its receipt and buttons, and marks it handled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from reminderd.actions import rings
from reminderd.actions.reminders import ChooseNextTime, KeepInZone
from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.dialogue import notices, questions
from reminderd.dialogue.reply import MOST_CHOICES, Choice, Reply
from reminderd.medicines import cabinet, supply
from reminderd.medicines.stock import KeepTablets
from reminderd.store import inbox, outbox, people, reminders, trips
from reminderd.store.tables import OutboxKind, Outgoing, Reminder
from reminderd.views import gaps, receipts, wording

TOAST_LENGTH = 180

MOST_NAMED = 3


def events_of_turn(actor: Actor) -> list[events.Event]:
    return events.of_turn(actor.session, actor.this_turn.id)


def long_receipt(actor: Actor) -> tuple[list[events.Event], str]:
    """Returns the turn's events and their receipt, for `close`. It only reads, so it needs no write lock."""
    happened = events_of_turn(actor)
    return happened, receipts.receipt(actor, happened)


def close(
    actor: Actor, reply: Reply, happened: Sequence[events.Event], receipt: str | None, now: datetime
) -> str:
    """Queues a turn's reply and notices, and returns what to flash on the screen after a button press."""
    turn = actor.this_turn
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
        actor.this_turn.undoes
        or not (happened and pressed and pressed.turn_id)
        or events.of_reminders(happened)
    ):
        return False
    return bool(events.of_reminders(events.of_turn(actor.session, pressed.turn_id)))


def _mark_handled(actor: Actor, now: datetime) -> None:
    actor.this_turn.handled_at = now
    inbox.close_questions(actor.session, actor.this_turn)


def _compose(actor: Actor, reply: Reply, happened: Sequence[events.Event], receipt: str | None) -> Message:
    turn, translator = actor.this_turn, actor.translator
    blocks = [f"🎤 “{turn.text}”" if turn.details.get("heard") else "", reply.text]
    if happened:
        blocks.append(receipt or receipts.receipt(actor, happened))
    elif reply.by_claude:
        blocks.append(translator.say("No reminders changed."))
    choices = [*reply.choices, *(() if reply.asks_user else choices_after(actor, happened))]
    buttons = questions.leave_open(actor, reply, choices[:9])  # A button's number has one digit.
    buttons += [*buttons_after(actor, happened), *map(list, reply.buttons)]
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
        turn_id=actor.this_turn.id,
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


def choices_after(actor: Actor, happened: Sequence[events.Event]) -> list[Choice]:
    if actor.this_turn.undoes:
        return []
    return [*_home_time(actor, happened), *_other_times(actor, happened), *_tablets(actor, happened)][
        :MOST_CHOICES
    ]


def buttons_after(actor: Actor, happened: Sequence[events.Event]) -> list[list[Button]]:
    short = [
        reminder for event, reminder in _shown(actor, happened) if receipts.used_up(actor, event, reminder)
    ]
    rows = [
        [wording.make_up_button(actor, reminder, named=len(short) > 1)] for reminder in short[:MOST_NAMED]
    ]
    if receipts.assumes_zone(actor, happened):
        rows.append([Button(actor.translator.say("That zone is right"), "/keepzone")])
    return rows


def _shown(
    actor: Actor, happened: Sequence[events.Event]
) -> Iterator[tuple[events.ReminderChanged, Reminder]]:
    for event in events.of_reminders(happened)[: receipts.MOST_ENTRIES]:
        reminder = reminders.get(actor.session, event.reminder_id)
        if reminder and reminder.chat is actor.chat and not reminder.cancelled_at:
            yield event, reminder


def _home_time(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers to keep on the old zone's clock the reminders that travel has moved, or will move."""
    home, moving = actor.zone.key, list[int]()
    for event in happened:
        if isinstance(event, events.TripChanged) and (trip := trips.get(actor.session, event.trip_id)):
            home, moving = (
                trip.home or home,
                [reminder.id for reminder in receipts.routines_on_own_clock(actor)],
            )
    if not moving and events.SettingChanged("zone") in happened:
        for changed in receipts.in_chat(actor, actor.chat.id, events.of_reminders(happened)):
            if changed.old_zone:
                home = changed.old_zone
                moving.append(changed.reminder_id)
    say, intents = actor.translator.say, [KeepInZone(key, ZoneInfo(home)) for key in moving]
    if moving:
        yield Choice(say("Keep them on {zone} time", zone=home), intents, by_word=False)
    for intent in intents if 1 < len(moving) <= MOST_NAMED else ():
        reminder = actor.reminder(intent.reminder_id)
        yield Choice(
            say("Only {text} on home time", text=shorten(reminder.text, 28)), [intent], by_word=False
        )


def _other_times(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    translator = actor.translator
    for event, reminder in _shown(actor, happened):
        gap = gaps.unusual(actor, reminder) if events.Happened.MOVED in event.what else None
        if gap and gap.other:
            label = translator.say(
                "{text} · {when} instead, {gap} after",
                text=shorten(reminder.text, 20),
                when=translator.brief(gap.other, actor.now),
                gap=translator.rough_duration(gap.other - gap.last),
            )
            yield Choice(label, [ChooseNextTime(reminder.id, gap.other, gap.next)], by_word=False)


def _tablets(actor: Actor, happened: Sequence[events.Event]) -> Iterator[Choice]:
    """Offers the answers to "Have the tablets changed too?"."""
    for event, reminder in _shown(actor, happened):
        if receipts.CHANGES_THE_DOSE & set(event.what) and reminder.medicine:
            dose = supply.newest_dosage(reminder)
            if supply.tablets_in_doubt(cabinet.stocks_seen(actor, reminder), dose):
                say = actor.translator.say
                yield Choice(say("Same tablets"), [KeepTablets(reminder.id)], by_word=False)
                yield Choice(
                    say("New tablets"), [KeepTablets(reminder.id, dose.strength or "")], by_word=False
                )
                return
