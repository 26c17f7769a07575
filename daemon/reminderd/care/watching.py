"""What a carer should be told of a shared reminder's doses, and when to look again."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from reminderd.core import doses, rounds, series, timing
from reminderd.core.actor import is_allowed
from reminderd.settings import Settings
from reminderd.store import holes, occurrences, people
from reminderd.store.shapes import WatchedDose
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Share, StoppedBy, User
from reminderd.store.transactions import Session

LONGEST_SNOOZE = timedelta(hours=3)  # Snoozing puts an alert off by this much at most.
DOSES_WATCHED = 50
# What was told of older doses is kept too, since they are watched again if a wrong clock is put right.
OLDER_KEPT = 100


class News(StrEnum):
    UNANSWERED = auto()
    DONE = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Review:
    news: list[tuple[Occurrence, News]]
    next_at: datetime | None  # A change to the reminder brings the next review forward.


def news_of(row: Occurrence) -> News | None:
    """Returns what a carer is told of a dose, or None for a time that a pause or a move passed over."""
    if row.state == OccurrenceState.SKIPPED:
        return News.SKIPPED if row.answered_at and row.answered_by else None
    return News.DONE if row.state == OccurrenceState.DONE else News.UNANSWERED


def can_be_told(session: Session, settings: Settings, carer: User) -> bool:
    """Returns whether an alert would reach a carer, as far as the bot knows."""
    chat = people.find_chat(session, people.TELEGRAM, carer.id)
    return is_allowed(carer, settings) and not (chat and chat.lost_at)


def is_watching(share: Share) -> bool:
    link, reminder = share.link, share.reminder
    is_stopped = link.ended_at or link.suspended or reminder.cancelled_at or reminder.problem
    return bool(share.alert_seconds) and not is_stopped


def review(session: Session, share: Share, now: datetime) -> Review:
    """Finds what has not been told yet, and notes it as told."""
    reminder = share.reminder
    if not (share.alert_seconds and is_watching(share)):
        return Review([], None)
    delay, news, watched = timedelta(seconds=share.alert_seconds), [], {}
    later = [_record_undelivered(session, share, now)]
    for row in reversed(rows := occurrences.history(session, reminder.id, DOSES_WATCHED)):
        dose = _updated(share.watched.get(row.due_at.isoformat()), row)
        if doses.is_extra(row) or datetime.fromisoformat(dose["ring_at"]) + delay <= share.since:
            continue
        watched[row.due_at.isoformat()], state = dose, news_of(row)
        if state is None or state == dose.get("told") or (state is News.DONE and "told" not in dose):
            continue
        if (at := _time_to_tell(session, row, dose, state, delay, now)) and at > now:
            later.append(at)
        elif at:
            dose["told"], dose["owed_at"] = state, at.isoformat()
            is_known = state is not News.UNANSWERED and (
                row.answered_by == share.link.carer_id
                or max(row.due_at, row.answered_at or now) < share.since
            )
            news += [] if is_known else [(row, state)]
    oldest = rows[-1].due_at.isoformat() if rows else ""
    older = sorted(due for due, dose in share.watched.items() if due < oldest and "told" in dose)
    share.watched = {due: share.watched[due] for due in older[-OLDER_KEPT:]} | watched
    return Review(news, min(filter(None, later), default=None))


def forget_early_alerts(session: Session, share: Share, now: datetime) -> None:
    """Forgets the alerts that a wrong clock has sent before their time, so that they are owed again."""
    share.since = min(share.since, now)
    share.watched = {
        due: dose
        for due, dose in share.watched.items()
        if dose.get("told") != News.UNANSWERED or datetime.fromisoformat(dose.get("owed_at", due)) <= now
    }


def _record_undelivered(session: Session, share: Share, now: datetime) -> datetime | None:
    """Gives rows to the doses of a chat that is out of reach, where nothing fires. Returns the next time."""
    reminder = share.reminder
    if reminder.stopped_by != StoppedBy.UNREACHABLE:
        return None
    series.catch_up(session, reminder, occurrences.live_of(session, reminder), now)
    timing.refresh(session, reminder, now)
    return timing.next_time(reminder)


def _updated(known: WatchedDose | None, row: Occurrence) -> WatchedDose:
    """Keeps the time of a snooze or a move, which the row forgets once it rings."""
    dose = known.copy() if known else WatchedDose(ring_at=row.due_at.isoformat())
    if row.state == OccurrenceState.WAITING and row.ring_at and row.sent_at:
        dose["snoozed_until"] = row.ring_at.isoformat()
    elif row.state == OccurrenceState.WAITING and row.ring_at:
        dose["ring_at"] = row.ring_at.isoformat()
    elif not row.answered_at:  # Any snooze has been undone.
        dose.pop("snoozed_until", None)
    return dose


def _time_to_tell(
    session: Session, row: Occurrence, dose: WatchedDose, state: News, delay: timedelta, now: datetime
) -> datetime | None:
    rings_at, stopped_by = datetime.fromisoformat(dose["ring_at"]), row.reminder.stopped_by
    if state is not News.UNANSWERED:
        return rings_at if state is News.SKIPPED else now
    if row.cause == Cause.LOST:  # It may well have been answered, so the person is asked first.
        return max(holes.asked_at(session) or now, rings_at) + delay
    if row.state == OccurrenceState.FAILED or (stopped_by == StoppedBy.UNREACHABLE and not row.sent_at):
        return rings_at
    if row.reminder.is_paused and not stopped_by and not row.sent_at:
        return None
    snoozed_until = datetime.fromisoformat(dose.get("snoozed_until", dose["ring_at"]))
    if doses.is_medicine(row.reminder):  # It rang with its round, which is told of in one alert.
        rings_at = rounds.minute_of(rings_at)
        snoozed_until = snoozed_until if "snoozed_until" in dose else rings_at
    return min(max(rings_at, snoozed_until), rings_at + LONGEST_SNOOZE) + delay
