"""What a message is about: the one that it replies to, what has just rung, and what "it" means."""

from datetime import datetime, timedelta
from typing import NamedTuple, cast

from reminderd.core import events, rounds
from reminderd.core.actor import Actor
from reminderd.store import occurrences, outbox, reminders
from reminderd.store.shapes import Origin
from reminderd.store.tables import (
    Occurrence,
    OccurrenceState,
    OutboxKind,
    Outgoing,
    Reminder,
    ReminderKind,
    Turn,
)

STILL_THE_SUBJECT = timedelta(hours=1)
RANG_TOGETHER = timedelta(minutes=30)
RANG_LATELY = timedelta(days=1)
MOST_ANSWERED = 100
CLOCKS_DIFFER = timedelta(seconds=5)


class Ringing(NamedTuple):
    rows: list[Occurrence]  # Latest first.
    is_certain: bool = False  # The first is meant, so nobody need be asked.


def replied_to(actor: Actor) -> Outgoing | None:
    message_id = actor.this_turn.details.get("reply_to")
    sent = outbox.behind_message(actor.session, actor.chat.id, message_id) if message_id else None
    return sent if sent and _is_in_scope(actor, sent) else None


def shown_in(actor: Actor, sent: Outgoing | None) -> list[Occurrence]:
    """Returns the occurrences that a message of the bot's showed, as far as the user can still see them."""
    return (
        [row for row in outbox.subjects(actor.session, sent) if actor.can_see(row.reminder)] if sent else []
    )


def left_of(actor: Actor, sent: Outgoing) -> list[Occurrence]:
    """Returns what an answer to a whole message is for. A carer is alerted to a snoozed dose too."""
    return (rounds.unmarked if "news" in sent.payload else rounds.left)(shown_in(actor, sent))


def round_in_view(actor: Actor) -> Outgoing | None:
    """Returns the message about a round that this one replies to, or that is plainly what it follows."""
    if sent := replied_to(actor):
        return sent if outbox.is_round(sent) else None
    sent = next((sent for _, sent in _seen(actor, RANG_LATELY)), None)
    if not (sent and outbox.is_round(sent) and (left := left_of(actor, sent))):
        return None
    is_in_sight = actor.this_turn.details.get("topic") in (None, left[0].reminder.origin.get("topic"))
    return sent if is_in_sight and set(rang_together(actor)) <= set(left) else None


def origin(actor: Actor) -> Origin:
    """Returns what a reminder keeps of the message that asks for it."""
    details = actor.this_turn.details
    name, member = details.get("member", (None, None))
    found = {
        "mention": name,
        "member": member,
        "topic": details.get("topic"),
        "attachment": details.get("attachment"),
        "reply_to": details.get("reply_to") if "quoted" in details else None,
        "quoted": bool(details.get("forwarded") or details.get("quoted")),
    }
    return cast(Origin, {key: value for key, value in found.items() if value})


def has_outside_content(turn: Turn) -> bool:
    """Returns whether a turn brought words that its sender may not have written."""
    return turn.untrusted or bool(turn.details.keys() & {"forwarded", "quoted", "attachment"})


def rang(actor: Actor) -> dict[Occurrence, datetime]:
    """Returns what has rung here in the past week and when, latest first. Other topics are out of sight."""
    found: dict[Occurrence, datetime] = {}
    topic = actor.this_turn.details.get("topic")
    for at, sent in _seen(actor, timedelta(days=7)):
        for row in reversed(outbox.subjects(actor.session, sent)) if sent.kind in outbox.RINGING else ():
            found.setdefault(row, at)
    in_sight = [row for row in found if topic in (None, row.reminder.origin.get("topic"))]
    return {row: found[row] for row in in_sight if row.reminder.kind != ReminderKind.AGENDA}


def ringing(actor: Actor) -> Ringing:
    """Returns the occurrences that a bare "done" may mean."""
    if (replied := replied_to(actor)) and outbox.is_round(replied):
        return Ringing(left_of(actor, replied))
    if replied and replied.occurrence:
        return Ringing([replied.occurrence], is_certain=True)
    if not (rung := rang(actor)):
        return Ringing([])
    latest, latest_at = next(iter(rung.items()))
    waiting = [row for row in rung if row.state == OccurrenceState.OPEN and not row.reminder.cancelled_at]
    if latest.state in (OccurrenceState.DONE, OccurrenceState.SKIPPED) or latest.reminder.cancelled_at:
        return Ringing(waiting)
    together = [row for row in waiting if row is not latest and latest_at - rung[row] < RANG_TOGETHER]
    return Ringing([latest, *together], not together and actor.now - latest_at < RANG_LATELY)


def rang_together(actor: Actor) -> list[Occurrence]:
    """Returns the unanswered occurrences of the latest ring and of any that came just before it."""
    rung = rang(actor)
    latest = max(rung.values(), default=actor.now)
    return [
        row
        for row, at in reversed(rung.items())
        if row.state == OccurrenceState.OPEN and not row.reminder.cancelled_at
        if latest - at < RANG_TOGETHER and actor.now - latest < RANG_LATELY
    ]


def just_rang(actor: Actor) -> bool:
    """Returns whether the last thing that the bot said is a reminder that waits for its answer."""
    return any(
        sent.kind in outbox.RINGING and row.state == OccurrenceState.OPEN
        for _, sent in _seen(actor, STILL_THE_SUBJECT)[:1]
        for row in outbox.subjects(actor.session, sent)
    )


def in_view(actor: Actor) -> Outgoing | None:
    """Returns the bot's message that this one replies to, or else has just followed."""
    return replied_to(actor) or next((sent for _, sent in _seen(actor, STILL_THE_SUBJECT)), None)


def warned_of(actor: Actor) -> Reminder | None:
    """Returns the reminder whose advance warning this message answers, if it answers one."""
    last = in_view(actor)
    return next(iter(meant_by_it(actor)), None) if last and last.kind == OutboxKind.WARN else None


def just_answered(actor: Actor) -> list[Occurrence]:
    """Returns the times whose answers the message in view tells of."""
    last = in_view(actor)
    happened = events.of_turn(actor.session, last.turn_id) if last and last.turn_id else []
    ids = [key for event in events.of_reminders(happened) for key in event.answers][:MOST_ANSWERED]
    rows = (occurrences.get(actor.session, key) for key in ids)
    return [row for row in rows if row and actor.can_see(row.reminder)]


def meant_by_it(actor: Actor) -> list[Reminder]:
    """Returns what "it" is: the one replied to or last spoken of, or any of those that rang together."""
    if (sent := in_view(actor)) and outbox.is_round(sent):
        rows = left_of(actor, sent) or shown_in(actor, sent)
        return list(dict.fromkeys(row.reminder for row in (*rows, *ringing(actor).rows)))
    if (replied := replied_to(actor)) and replied.reminder_id:
        return [actor.reminder(replied.reminder_id)]
    seen = _seen(actor, STILL_THE_SUBJECT)
    if not seen or not (last := seen[0][1]).reminder_id or not reminders.get(actor.session, last.reminder_id):
        return list(
            dict.fromkeys(row.reminder for row in just_answered(actor) if actor.has_in_scope(row.reminder))
        )
    together = ringing(actor).rows if just_rang(actor) else []
    return list(dict.fromkeys([actor.reminder(last.reminder_id), *(row.reminder for row in together)]))


def _seen(actor: Actor, within: timedelta) -> list[tuple[datetime, Outgoing]]:
    """Returns what the bot had sent when the user wrote, newest first. The message may be read much later."""
    found = outbox.latest_sent(actor.session, actor.chat.id, actor.now - within, limit=50)
    found = [sent for sent in found if _is_in_scope(actor, sent)]
    return [(at, sent) for sent in found if (at := sent.sent_at) and at <= actor.now + CLOCKS_DIFFER]


def _is_in_scope(actor: Actor, sent: Outgoing) -> bool:
    """A message about Leo's medicine is out of sight of words about Emma's."""
    if actor.dependant is None:
        return True
    about = [row.reminder for row in outbox.subjects(actor.session, sent)]
    about += reminders.with_ids(actor.session, [sent.reminder_id]) if sent.reminder_id and not about else []
    return all(map(actor.has_in_scope, about))
