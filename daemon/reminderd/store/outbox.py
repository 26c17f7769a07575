"""Queueing messages, and choosing the next to send."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session, joinedload

from reminderd.store import occurrences
from reminderd.store.shapes import Payload
from reminderd.store.tables import (
    Chat,
    Hold,
    Medicine,
    Occurrence,
    OccurrenceState,
    OutboxKind,
    Outgoing,
    Priority,
    Reminder,
    ReminderStatus,
    StoppedBy,
    Turn,
    User,
)

REPLIES = (OutboxKind.SAY, OutboxKind.OUTCOME)
RINGING = (OutboxKind.RING, OutboxKind.NAG)
NOTICES = (OutboxKind.ALERT, OutboxKind.STOCK, OutboxKind.UNRUNG, OutboxKind.RANG_EARLY, OutboxKind.RESTORED)
SENT_AT_A_TIME = (OutboxKind.RANG_EARLY, OutboxKind.NOT_SET)  # Their `not_before` is no wait after a failure.
NEW_MESSAGES = (OutboxKind.SAY, OutboxKind.WARN, OutboxKind.GLANCE, *RINGING, *NOTICES)
PRIORITIES = dict.fromkeys((OutboxKind.SAY, OutboxKind.ALERT, OutboxKind.RESTORED), Priority.REPLY)
# An edit can wait for the rings: a press has had its toast, and a message its receipt.
PRIORITIES |= dict.fromkeys((OutboxKind.OUTCOME, OutboxKind.DELETE, OutboxKind.PROBE), Priority.LAST)
RING_OVERDUE_AFTER = timedelta(seconds=2)  # A ring that has been in the outbox this long is overdue.
RECENT_RINGS = 50


class SentRing(NamedTuple):
    occurrence_id: int
    is_nag: bool
    meant_for: datetime


class _Ready(NamedTuple):
    id: int
    priority: int


def _passed(column: InstrumentedAttribute[datetime | None]) -> ColumnElement[bool]:
    return column.is_(None) | (column <= bindparam("now"))


# As a join, PostgreSQL would read every reminder to find those whose author has a hold.
_AUTHOR = select(Reminder.user_id).where(Reminder.id == Outgoing.reminder_id).correlate(Outgoing)
_HELD_BY_AUTHOR = (
    select(Hold.id)
    .where(Hold.chat_id == Outgoing.chat_id, Hold.until > bindparam("now"))
    .where(Hold.user_id == _AUTHOR.scalar_subquery())
    .exists()
)
_PASSES_HOLDS = (Outgoing.priority == Priority.REPLY) | (Outgoing.kind == OutboxKind.OUTCOME)
# These run for every send, and take longer to build than to run.
_READY = (
    select(Outgoing.chat_id, Outgoing.id, Outgoing.priority)
    .join(Chat)
    .where(Outgoing.sent_at.is_(None), Chat.channel.in_(bindparam("channels")))
    .where(Outgoing.kind != OutboxKind.REPORT)
    .where(_passed(Outgoing.not_before), _passed(Chat.retry_at), Outgoing.chat_id.not_in(bindparam("busy")))
    .where(_PASSES_HOLDS | (_passed(Chat.held_until) & ~_HELD_BY_AUTHOR))
    .order_by(Outgoing.priority, Outgoing.id)
    .limit(bindparam("room"))
)
_READY_RINGS = _READY.where(Outgoing.priority == Priority.REMINDER, Outgoing.kind.in_(RINGING))
_READY_RINGS_IN = _READY_RINGS.where(Outgoing.chat_id.in_(bindparam("replying")))
_DELAYED_RINGS = (
    select(Outgoing)
    .join(Chat)
    .where(Outgoing.sent_at.is_(None), Outgoing.not_before.is_not(None))
    .where(Chat.channel == bindparam("channel"), Outgoing.kind == OutboxKind.RING)
    .order_by(Outgoing.priority, Outgoing.id)
)
_NEXT_REPORT = (
    select(Outgoing.id)
    .join(Chat)
    .where(Outgoing.sent_at.is_(None), Chat.channel == bindparam("channel"))
    .where(Outgoing.priority == Priority.REMINDER, Outgoing.kind == OutboxKind.REPORT)
    .order_by(Outgoing.id)
    .limit(1)
)
_WITH_SUBJECTS = (
    select(Outgoing, Chat, Occurrence, Reminder)
    .join(Chat, Chat.id == Outgoing.chat_id)
    .outerjoin(Occurrence, Occurrence.id == Outgoing.occurrence_id)
    .outerjoin(Reminder, Reminder.id == Outgoing.reminder_id)
    .where(Outgoing.id.in_(bindparam("ids")))
)
_WITH_USERS = _WITH_SUBJECTS.add_columns(User).outerjoin(User, User.id == Reminder.user_id)
_DOSES = (
    select(Occurrence)
    .options(joinedload(Occurrence.reminder).joinedload(Reminder.medicine))
    .where(Occurrence.id.in_(bindparam("ids")))
)
_IS_ROUND = Outgoing.payload["doses"].as_string().is_not(None)
_OF_MEDICINE = select(Reminder.id).filter_by(medicine_id=bindparam("medicine_id"))
_ASKING = (
    select(Outgoing)
    .where(Outgoing.chat_id == bindparam("chat_id"), Outgoing.sent_at > bindparam("since"))
    .where(Outgoing.kind.in_((*RINGING, OutboxKind.RANG_EARLY)))
    .where(Outgoing.reminder_id.in_(_OF_MEDICINE) | _IS_ROUND)
)
_OWN_DOSES = select(Occurrence).where(
    Occurrence.id.in_(bindparam("ids")), Occurrence.reminder_id.in_(_OF_MEDICINE)
)
_UNSENT = select(Outgoing).filter_by(chat_id=bindparam("chat_id"), message_id=None, sent_at=None)


def queue(session: Session, chat_id: int, kind: OutboxKind, **columns: object) -> Outgoing:
    priority = PRIORITIES.get(kind, Priority.REMINDER)
    session.add(outgoing := Outgoing(chat_id=chat_id, kind=kind, priority=priority, **columns))
    return outgoing


def queue_about(
    session: Session,
    chat_id: int,
    kind: OutboxKind,
    rows: Sequence[Occurrence],
    payload: Payload,
    **columns: object,
) -> Outgoing:
    """Queues one message about an occurrence, or about the doses of a round."""
    if not all(row.id for row in rows):
        session.flush()
    outgoing = queue(session, chat_id, kind, payload=payload, **columns)
    set_subjects(outgoing, rows)
    return outgoing


def set_subjects(outgoing: Outgoing, rows: Sequence[Occurrence]) -> None:
    """Says which occurrences a row is about. Its columns name the first."""
    outgoing.reminder_id = rows[0].reminder_id
    if outgoing.kind not in NOTICES:  # A lone notice finds its dose by the time, which outlasts the row.
        outgoing.occurrence = rows[0]
    if len(rows) > 1 or is_round(outgoing):
        outgoing.payload = outgoing.payload | {"doses": [row.id for row in rows]}


def subjects(session: Session, outgoing: Outgoing) -> list[Occurrence]:
    """Returns the occurrence that a row is about, or the doses of its round, as far as they still exist."""
    if not is_round(outgoing):
        return [outgoing.occurrence] if outgoing.occurrence else []
    return [row for key in outgoing.payload["doses"] if (row := occurrences.get(session, key))]


def is_round(outgoing: Outgoing) -> bool:
    return "doses" in outgoing.payload


def handle_of(outgoing: Outgoing) -> str:
    """Returns what names a round's message in a button. After a restore, the id alone may be another's."""
    return f"{outgoing.id}@{int(datetime.fromisoformat(outgoing.payload['at']).timestamp())}"


def split_round(session: Session, outgoing_id: int) -> bool:
    """Gives each dose of a round its own row, even one that cannot be loaded. False if it is no round."""
    if not ((whole := get(session, outgoing_id)) and is_round(whole)):
        return False
    payload = whole.payload.copy()
    for key, reminder_id in _reminders_of(session, payload.pop("doses")):
        columns = {"reminder_id": reminder_id, "occurrence_id": None if whole.kind in NOTICES else key}
        queue(session, whole.chat_id, OutboxKind(whole.kind), payload=payload, **columns)
    withdraw(session, whole)
    return True


def _reminders_of(session: Session, occurrence_ids: Collection[int]) -> list[tuple[int, int]]:
    query = select(Occurrence.id, Occurrence.reminder_id).where(Occurrence.id.in_(occurrence_ids))
    return [(key, reminder_id) for key, reminder_id in session.execute(query.order_by(Occurrence.id))]


def get(session: Session, outgoing_id: int) -> Outgoing | None:
    return session.get(Outgoing, outgoing_id)


def withdraw(session: Session, outgoing: Outgoing) -> None:
    session.delete(outgoing)


def next_ids(
    session: Session,
    channels: Collection[str],
    now: datetime,
    busy_chats: Collection[int],
    limit: int,
    rings_first: bool = False,
) -> list[int]:
    """Picks one row for each of up to `limit` chats, so that no chat can hold up another.

    Replies go first and edits last, each oldest first. An overdue ring goes before its own chat's replies,
    and with `rings_first` before those of other chats too.
    """
    values: dict[str, object] = {"channels": list(channels), "now": now}

    def first_rows(query: Select[int, int, int], busy: Collection[int], room: int) -> dict[int, _Ready]:
        found: dict[int, _Ready] = {}
        while (left := room - len(found)) > 0:
            rows = session.execute(query, values | {"busy": [*busy, *found], "room": left}).all()
            for chat_id, outgoing_id, priority in rows:
                found.setdefault(chat_id, _Ready(outgoing_id, priority))
            if len(rows) < left:
                break
        return found

    def overdue_rings(query: Select[int, int, int]) -> dict[int, _Ready]:
        rings = first_rows(query, busy_chats, limit)
        return {chat_id: ring for chat_id, ring in rings.items() if _is_overdue(session, ring.id, now)}

    chosen = first_rows(_READY, busy_chats, limit)
    if replying := [chat_id for chat_id, row in chosen.items() if row.priority == Priority.REPLY]:
        values["replying"] = replying
        chosen |= overdue_rings(_READY_RINGS_IN)
        if rings_first and len(chosen) == limit:
            ahead = overdue_rings(_READY_RINGS)
            chosen = ahead | chosen | ahead
    return [row.id for row in chosen.values()][:limit]


def _is_overdue(session: Session, ring_id: int, now: datetime) -> bool:
    try:
        payload = session.scalars(select(Outgoing.payload).filter_by(id=ring_id)).one()
        return now - datetime.fromisoformat(payload["at"]) >= RING_OVERDUE_AFTER
    except (KeyError, TypeError, ValueError):
        return True  # A damaged row goes first, so that the sender sets it aside.


def load(session: Session, ids: Collection[int], *, with_users: bool = True) -> list[tuple[Outgoing, object]]:
    """Loads rows, each with what it refers to. While that is held, following a reference costs no query."""
    rows = (
        session.execute(_WITH_USERS if with_users else _WITH_SUBJECTS, {"ids": list(ids)}).all()
        if ids
        else []
    )
    in_rounds = [key for row in rows for key in row[0].payload.get("doses", ())]
    doses = session.scalars(_DOSES, {"ids": in_rounds}).all() if in_rounds else ()
    return [(row[0], (row, doses)) for row in rows]


def discard(session: Session, outgoing_id: int) -> int | None:
    """Deletes a row, even one that cannot be loaded. Returns the reminder that it was to ring, if any."""
    row = delete(Outgoing).filter_by(id=outgoing_id).returning(Outgoing.kind, Outgoing.reminder_id)
    kind, reminder_id = session.execute(row).one()
    return None if kind in (*REPLIES, *NOTICES) else reminder_id


def remove(session: Session, outgoing_id: int) -> None:
    """Deletes a row if it is still there, even one that cannot be loaded."""
    session.execute(delete(Outgoing).filter_by(id=outgoing_id))


def unsent(session: Session, chat_id: int) -> Sequence[Outgoing]:
    return session.scalars(_UNSENT, {"chat_id": chat_id}).all()


def awaiting_briefing(session: Session, channel: str) -> Sequence[Outgoing]:
    found = session.scalars(_DELAYED_RINGS, {"channel": channel})
    return [ring for ring in found if "failing_since" not in ring.payload]


def next_report(session: Session, channel: str) -> int | None:
    return session.scalar(_NEXT_REPORT, {"channel": channel})


def retry_now(session: Session, chat: Chat) -> None:
    """For a chat that is back in reach: withdraws its probes, and ends the waits of rows that have failed."""
    for outgoing in unsent(session, chat.id):
        if outgoing.kind == OutboxKind.PROBE:
            withdraw(session, outgoing)
        elif "failing_since" in outgoing.payload:
            outgoing.not_before = None


def drop_overtaken(session: Session, reminder: Reminder, now: datetime) -> None:
    """Withdraws a reminder's unsent rings whose next time has come, and its warnings of past times."""
    own = _UNSENT.where((Outgoing.reminder_id == reminder.id) | _IS_ROUND)
    for outgoing in session.scalars(own, {"chat_id": reminder.chat_id}).all():
        if outgoing.kind == OutboxKind.WARN:
            is_overtaken = datetime.fromisoformat(outgoing.payload["due"]) <= now
        else:
            rung = subjects(session, outgoing) if outgoing.kind in RINGING else []
            is_overtaken = {row.state for row in rung} == {OccurrenceState.MISSED}
        if is_overtaken:
            withdraw(session, outgoing)


def lost_chat_ids(session: Session, channel: str) -> Sequence[int]:
    """Returns the chats whose reminders are paused because they were out of reach."""
    paused = select(Reminder.chat_id).filter_by(
        status=ReminderStatus.PAUSED, stopped_by=StoppedBy.UNREACHABLE
    )
    return session.scalars(paused.join(Chat).where(Chat.channel == channel).distinct()).all()


def behind_message(session: Session, chat_id: int, message_id: int) -> Outgoing | None:
    query = select(Outgoing).filter_by(chat_id=chat_id, message_id=message_id)
    return session.scalar(query.order_by(Outgoing.id.desc()).limit(1))


def latest_ring_of(session: Session, row: Occurrence) -> Outgoing | None:
    """Returns the latest ring or nag of an occurrence, even if its send is not on record yet."""
    query = select(Outgoing).filter_by(chat_id=row.reminder.chat_id).where(Outgoing.kind.in_(RINGING))
    found = session.scalars(query.order_by(Outgoing.id.desc()).limit(RECENT_RINGS)).all()
    return next((each for each in found if row.id in each.payload.get("doses", [each.occurrence_id])), None)


def last_rung_at(session: Session, row: Occurrence) -> datetime | None:
    """Returns when an occurrence last rang or nagged."""
    query = select(Outgoing.sent_at).filter_by(chat_id=row.reminder.chat_id, message_id=row.message_id)
    found = session.scalar(query.where(Outgoing.kind.in_(RINGING)).limit(1)) if row.message_id else None
    return found or row.sent_at


def reply_to(session: Session, turn: Turn) -> Outgoing | None:
    query = select(Outgoing).filter_by(chat_id=turn.chat_id, turn_id=turn.id, kind=OutboxKind.SAY)
    return session.scalar(query.order_by(Outgoing.id.desc()).limit(1))


def latest_sent(session: Session, chat_id: int, since: datetime, limit: int) -> Sequence[Outgoing]:
    """Returns the chat's messages since an instant, newest first."""
    query = select(Outgoing).where(Outgoing.chat_id == chat_id, Outgoing.sent_at >= since)
    query = query.where(Outgoing.message_id.is_not(None), Outgoing.kind.in_(NEW_MESSAGES))
    return session.scalars(query.order_by(Outgoing.sent_at.desc(), Outgoing.id.desc()).limit(limit)).all()


def asking_since(
    session: Session, medicine: Medicine, since: datetime
) -> list[tuple[Outgoing, Occurrence | None]]:
    """Returns the messages after an instant that asked for a dose of a medicine, each with any such dose."""
    values = {"chat_id": medicine.chat_id, "medicine_id": medicine.id, "since": since}
    found = session.scalars(_ASKING, values).all()
    ids = [key for sent in found for key in sent.payload.get("doses", ())]
    own = {row.id: row for row in session.scalars(_OWN_DOSES, values | {"ids": ids})} if ids else {}
    alone = [(sent, sent.occurrence) for sent in found if not is_round(sent)]
    return alone + [(sent, own[key]) for sent in found for key in sent.payload.get("doses", ()) if key in own]


def notices_of(session: Session, row: Occurrence, kind: OutboxKind) -> list[Outgoing]:
    """Returns a dose's notices of one kind, sent or not."""
    return [
        each
        for each in session.scalars(select(Outgoing).filter_by(chat_id=row.reminder.chat_id, kind=kind))
        if (each.reminder_id, each.payload.get("due")) == (row.reminder_id, row.due_at.isoformat())
        or row.id in each.payload.get("doses", ())
    ]


def has_glance(session: Session, chat: Chat, payload: Payload) -> bool:
    query = select(Outgoing.payload).filter_by(chat_id=chat.id, kind=OutboxKind.GLANCE)
    return any(payload.items() <= each.items() for each in session.scalars(query))


def rings_sent_after(session: Session, instant: datetime) -> dict[int, list[SentRing]]:
    """Returns, for each reminder, the rings and nags that were sent under a clock that was ahead."""
    found = defaultdict(list)
    query = select(Outgoing).where(Outgoing.sent_at > instant, Outgoing.kind.in_(RINGING))
    for row in session.scalars(query.order_by(Outgoing.id)).all():
        if row.reminder_id and row.occurrence_id and "due" in row.payload:
            due, own = datetime.fromisoformat(row.payload["due"]), [(row.occurrence_id, row.reminder_id)]
            for key, reminder_id in _reminders_of(session, row.payload["doses"]) if is_round(row) else own:
                found[reminder_id].append(SentRing(key, row.kind == OutboxKind.NAG, due))
    return found


def correct_sent_times(session: Session, now: datetime, ahead_by: timedelta) -> None:
    """Gives the messages that were sent under a clock that was ahead the times at which they really went."""
    wrong = session.execute(select(Outgoing.id, Outgoing.sent_at).where(Outgoing.sent_at > now))
    session.execute(update(Outgoing), [{"id": key, "sent_at": at - ahead_by} for key, at in wrong if at])


def end_waits_beyond(session: Session, instant: datetime) -> None:
    """Ends the waits that would last far too long now that the clock has been set back."""
    session.execute(update(Chat).where(Chat.retry_at > instant).values(retry_at=None))
    waiting = update(Outgoing).where(Outgoing.sent_at.is_(None), Outgoing.not_before > instant)
    session.execute(waiting.where(Outgoing.kind.not_in(SENT_AT_A_TIME)).values(not_before=None))
