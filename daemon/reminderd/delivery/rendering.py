"""An outbox row as it should be sent now. What no longer applies is withdrawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from reminderd.care.watching import News, news_of
from reminderd.core import doses, record, rounds, timing
from reminderd.core.actor import Actor, is_allowed, is_allowed_in, translator_of
from reminderd.core.messages import SECRET_PLACE, Message
from reminderd.delivery import late
from reminderd.settings import Settings
from reminderd.store import credentials, inbox, links, occurrences, outbox, people, reminders
from reminderd.store.tables import (
    Chat,
    Occurrence,
    OccurrenceState,
    OutboxKind,
    Outgoing,
    Reminder,
    ReminderStatus,
)
from reminderd.store.transactions import Session
from reminderd.text.language import in_one_language
from reminderd.views import care, glance, medicines, mishaps, rings
from reminderd.views import rounds as round_views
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
        ids = [] if outgoing.turn_id else [outgoing.reminder_id or 0, *outgoing.payload.get("about", ())]
        about = reminders.with_ids(session, ids) if any(ids) else ()
        if not all(_reader(session, settings, outgoing, each, now) for each in about):
            return None
        message, kind = Message.from_json(outgoing.payload["message"]), outgoing.payload.get("credential")
        return _with_secret(session, settings, message, outgoing.chat, kind, now) if kind else message
    if outgoing.kind == OutboxKind.PROBE:
        return _probe(session, settings, outgoing.chat)
    if outgoing.kind == OutboxKind.GLANCE:
        return _glance(session, settings, outgoing, now)
    if outgoing.kind == OutboxKind.NOT_SET:
        return _not_set(session, settings, outgoing, now)
    if outgoing.kind == OutboxKind.RESTORED:
        user = people.user_of(session, outgoing.chat)
        return mishaps.restored(Actor(session, settings, user, outgoing.chat, now)) if user else None
    if outgoing.kind == OutboxKind.ALERT or "news" in outgoing.payload:
        return _alert(session, settings, outgoing, now)
    rows = outbox.subjects(session, outgoing)
    if not (reminder := rows[0].reminder if rows else reminders.get(session, outgoing.reminder_id or 0)):
        return None
    if outgoing.kind in outbox.NOTICES:
        return _notice(session, settings, outgoing, reminder, now)
    author = Actor(session, settings, reminder.user, outgoing.chat, now)
    if outgoing.kind == OutboxKind.WARN:
        due = datetime.fromisoformat(outgoing.payload["due"])
        return (
            rings.warning(author, reminder, due) if now < due and _is_coming(session, reminder, due) else None
        )
    if outgoing.kind == OutboxKind.FALLBACK:
        return _fallback(replace(author, chat=reminder.chat), outgoing, rounds.unmarked(rows))
    if outgoing.kind == OutboxKind.OUTCOME:
        return rings.outcome(author, outgoing, rows) if rows else None
    view = rings.nag if outgoing.kind == OutboxKind.NAG else rings.ring
    return _fitted(session, outgoing, late.asked_for(session, outgoing), partial(view, author, outgoing))


def _fitted(
    session: Session,
    outgoing: Outgoing,
    rows: Sequence[Occurrence],
    view: Callable[[Sequence[Occurrence]], Message],
) -> Message | None:
    """Renders a message about some occurrences, and notes which it shows: its buttons reach only those.

    The doses of a round that do not fit into one message get a row of their own.
    """
    if not (shown := rows[: round_views.MOST_DOSES]):
        return None
    while not round_views.has_room(message := view(shown), shown):
        shown = shown[: len(shown) // 2]
    if rest := rows[len(shown) :]:
        outbox.queue_about(session, outgoing.chat_id, OutboxKind(outgoing.kind), rest, outgoing.payload)
    if outgoing.kind not in outbox.RINGING or outbox.is_round(outgoing):
        outbox.set_subjects(outgoing, shown)
    return message


def _fallback(author: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> Message | None:
    near = {
        row: following
        for row in rows
        if doses.is_medicine(row.reminder) and author.now - row.due_at > GRACE
        if (following := record.near_next_dose(author.session, row, author.now))
    }
    ringing = [row for row in rows if row not in near]
    texts = [rings.ring(author, outgoing, ringing).text] if ringing else []
    texts += [mishaps.unrung(author, row, following).text for row, following in near.items()]
    return Message("\n\n".join(texts)) if texts else None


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


def _glance(session: Session, settings: Settings, outgoing: Outgoing, now: datetime) -> Message | None:
    """Renders the daily glance, unless it has been stopped or held up until another day."""
    link, due = (
        links.get(session, outgoing.payload["link_id"]),
        datetime.fromisoformat(outgoing.payload["due"]),
    )
    if not (link and link.glance_at) or link.ended_at or link.suspended or link.person.allowed is False:
        return None
    carer = Actor(session, settings, link.carer, outgoing.chat, now, person=link.person)
    is_wanted = is_allowed(link.carer, settings) and due.astimezone(carer.zone).date() == carer.today
    return glance.today(carer, link) if is_wanted else None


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


def _told_of(session: Session, outgoing: Outgoing) -> list[Occurrence]:
    """Returns the doses that a notice is about."""
    if outbox.is_round(outgoing) or outgoing.kind == OutboxKind.OUTCOME:
        return outbox.subjects(session, outgoing)
    due = datetime.fromisoformat(outgoing.payload["due"])
    return [row] if (row := occurrences.due_at(session, outgoing.reminder_id or 0, due)) else []


def _alert(session: Session, settings: Settings, outgoing: Outgoing, now: datetime) -> Message | None:
    """Renders a carer's alert or its edit, with only the doses that are shared with them now."""
    readers = {
        row: _reader(session, settings, outgoing, row.reminder, now) for row in _told_of(session, outgoing)
    }
    if not (carer := next(filter(None, readers.values()), None)):
        return None
    rows, news = [row for row in readers if readers[row]], News(outgoing.payload["news"])
    if outgoing.kind == OutboxKind.OUTCOME:
        outbox.set_subjects(outgoing, rows)
        return care.answered_alert(carer, outgoing, rows)
    rows = [row for row in rows if news_of(row) is news and not row.reminder.cancelled_at]
    return _fitted(session, outgoing, rows, partial(care.alert, carer, outgoing, news))


def _notice(
    session: Session, settings: Settings, outgoing: Outgoing, reminder: Reminder, now: datetime
) -> Message | None:
    """Renders a stock warning, or the notice of doses that do not ring."""
    if not (reader := _reader(session, settings, outgoing, reminder, now)):
        return None
    if outgoing.kind == OutboxKind.STOCK:
        return medicines.stock_warning(reader, reminder, outgoing.payload.get("stock_id"))
    rows = [row for row in _told_of(session, outgoing) if not row.reminder.cancelled_at]
    if outgoing.kind == OutboxKind.RANG_EARLY:
        is_open = rows and not reminder.is_paused and record.has_rung_unanswered(rows[0])
        return mishaps.rang_early(reader, rows[0]) if is_open else None
    rows = [row for row in rows if row.state == OccurrenceState.MISSED]
    if outbox.is_round(outgoing):
        return _fitted(session, outgoing, rows, partial(rings.unrung, reader, outgoing))
    following = datetime.fromisoformat(outgoing.payload["next"]) if "next" in outgoing.payload else None
    return mishaps.unrung(reader, rows[0], following) if rows else None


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
