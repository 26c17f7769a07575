"""An outbox row as it should be sent now. What no longer applies is withdrawn."""

from dataclasses import dataclass, replace
from datetime import datetime

from reminderd.care.watching import News
from reminderd.core import doses, record, timing
from reminderd.core.actor import Actor, is_allowed, is_allowed_in, translator_of
from reminderd.core.messages import SECRET_PLACE, Message
from reminderd.delivery import late
from reminderd.settings import Settings
from reminderd.store import credentials, inbox, links, occurrences, outbox, people, reminders
from reminderd.store.tables import Chat, OccurrenceState, OutboxKind, Outgoing, Reminder, ReminderStatus
from reminderd.store.transactions import Session
from reminderd.text.language import in_one_language
from reminderd.views import care, medicines, mishaps, rings
from reminderd.when.instants import GRACE


@dataclass(frozen=True)
class PreparedSend:
    outgoing_id: int
    chat: Chat
    message: Message | None  # None deletes the message that it replaces.
    replaces: int | None = None
    is_last: bool = True


def prepare(session: Session, settings: Settings, outgoing: Outgoing, now: datetime) -> PreparedSend | None:
    replaces = outgoing.payload.get("replaces")
    if outgoing.kind == OutboxKind.DELETE:
        return PreparedSend(outgoing.id, outgoing.chat, None, replaces)
    late.give_up_if_next_is_near(session, outgoing, now)
    if (message := in_one_language(lambda: _render(session, settings, outgoing, now))) is None:
        return None
    parts = message.parts()
    if outgoing.kind == OutboxKind.OUTCOME:
        return PreparedSend(outgoing.id, outgoing.chat, parts[-1], replaces)
    place = min(outgoing.parts_sent, len(parts) - 1)
    is_last = place == len(parts) - 1
    return PreparedSend(outgoing.id, outgoing.chat, parts[place], None if place else replaces, is_last)


def _render(session: Session, settings: Settings, outgoing: Outgoing, now: datetime) -> Message | None:
    if outgoing.kind == OutboxKind.SAY:
        about = reminders.get(session, outgoing.reminder_id or 0) if outgoing.turn_id is None else None
        if about and not _reader(session, settings, outgoing, about, now):
            return None
        message, kind = Message.from_json(outgoing.payload["message"]), outgoing.payload.get("credential")
        return _with_secret(session, settings, message, outgoing.chat, kind, now) if kind else message
    if outgoing.kind == OutboxKind.PROBE:
        return _probe(session, settings, outgoing.chat)
    if outgoing.kind == OutboxKind.NOT_SET:
        return _not_set(session, settings, outgoing, now)
    if outgoing.kind == OutboxKind.RESTORED:
        user = people.user_of(session, outgoing.chat)
        return mishaps.restored(Actor(session, settings, user, outgoing.chat, now)) if user else None
    reminder = reminders.get(session, outgoing.reminder_id) if outgoing.reminder_id else None
    if reminder is None:
        return None
    if outgoing.kind in outbox.NOTICES:
        return _notice(session, settings, outgoing, reminder, now)
    author = Actor(session, settings, reminder.user, outgoing.chat, now)
    occurrence, running = outgoing.occurrence, not (reminder.cancelled_at or reminder.is_paused)
    if outgoing.kind == OutboxKind.WARN:
        due = datetime.fromisoformat(outgoing.payload["due"])
        return (
            rings.warning(author, reminder, due) if now < due and _is_coming(session, reminder, due) else None
        )
    if occurrence is None:
        return None
    match outgoing.kind, occurrence.state:
        case OutboxKind.RING, OccurrenceState.SENDING if running:
            return rings.ring(author, occurrence, outgoing.payload.get("briefing"))
        case OutboxKind.NAG, OccurrenceState.OPEN if running and occurrence.ring_at is None:
            return rings.nag(author, occurrence)
        case OutboxKind.OUTCOME, _:
            return rings.outcome(author, occurrence, outgoing.turn_id, outgoing.payload.get("briefing"))
        case OutboxKind.FALLBACK, state if (
            state not in (OccurrenceState.DONE, OccurrenceState.SKIPPED) and not reminder.cancelled_at
        ):
            author = replace(author, chat=reminder.chat)
            is_late = doses.is_medicine(reminder) and now - occurrence.due_at > GRACE
            if following := is_late and record.near_next_dose(session, occurrence, now):
                return Message(mishaps.unrung(author, occurrence, following).text)
            return Message(rings.ring(author, occurrence, None).text)
    return None


def _probe(session: Session, settings: Settings, chat: Chat) -> Message | None:
    if stopped := reminders.stopped_in_chat(session, chat.id):
        translator = translator_of(stopped[0].user, settings)
        return Message(translator.say("I could not write here for a while. Your reminders are back on."))
    cared_for = [
        link for link in links.of_user(session, chat.external_id) if link.carer_id == chat.external_id
    ]
    if cared_for:
        translator = translator_of(cared_for[0].carer, settings)
        return Message(translator.say("I could not write here for a while. Your alerts are back on."))
    return None


def _not_set(session: Session, settings: Settings, outgoing: Outgoing, now: datetime) -> Message | None:
    asked = inbox.get(session, outgoing.turn_id or 0)
    link = links.between(session, asked.user_id, outgoing.chat.external_id) if asked else None
    if not (asked and link and is_allowed(link.carer, settings)):
        return None
    return care.not_set(
        Actor(session, settings, link.carer, outgoing.chat, now), asked, outgoing.payload["text"]
    )


def _reader(
    session: Session, settings: Settings, outgoing: Outgoing, reminder: Reminder, now: datetime
) -> Actor | None:
    """Returns whom a notice about a reminder is for, or None for a carer who may no longer see it."""
    if outgoing.chat_id == reminder.chat_id:
        is_shut_out = reminder.user.allowed is False
        return None if is_shut_out else Actor(session, settings, reminder.user, outgoing.chat, now)
    carer = people.find_user(session, outgoing.chat.external_id)
    reader = Actor(session, settings, carer, outgoing.chat, now) if carer else None
    return reader if reader and is_allowed(reader.user, settings) and reader.can_see(reminder) else None


def _notice(
    session: Session, settings: Settings, outgoing: Outgoing, reminder: Reminder, now: datetime
) -> Message | None:
    """Renders an alert, a stock warning, or the notice of a dose that does not ring."""
    if not (reader := _reader(session, settings, outgoing, reminder, now)):
        return None
    if outgoing.kind == OutboxKind.STOCK:
        return medicines.stock_warning(reader, reminder, outgoing.payload.get("stock_id"))
    if not (
        dose := occurrences.due_at(session, reminder.id, datetime.fromisoformat(outgoing.payload["due"]))
    ):
        return None
    if outgoing.kind == OutboxKind.ALERT:
        return care.alert(reader, dose, News(outgoing.payload["news"]))
    if outgoing.kind == OutboxKind.RANG_EARLY:
        is_running = not (reminder.cancelled_at or reminder.is_paused)
        return mishaps.rang_early(reader, dose) if is_running and record.has_rung_unanswered(dose) else None
    is_open = dose.state == OccurrenceState.MISSED and not reminder.cancelled_at
    return mishaps.unrung(reader, dose, datetime.fromisoformat(outgoing.payload["next"])) if is_open else None


def _with_secret(
    session: Session, settings: Settings, message: Message, chat: Chat, kind: str, now: datetime
) -> Message | None:
    """Puts a new secret into a message.

    It is made at each attempt to send, so that the outbox never holds it.
    """
    user = people.find_user(session, chat.external_id)
    if not (user and is_allowed_in(user, chat, settings)):
        return None
    secret = credentials.issue(session, user.id, kind, now)
    return replace(message, text=message.text.replace(SECRET_PLACE, secret))


def _is_coming(session: Session, reminder: Reminder, due: datetime) -> bool:
    moved = (
        row.ring_at for row in occurrences.live_of(session, reminder) if row.state == OccurrenceState.WAITING
    )
    in_series = timing.dose_at(reminder, due) is not None
    return reminder.status == ReminderStatus.ACTIVE and (in_series or due in moved)
