"""Verbs for a whole reminder."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from reminderd.actions import notes
from reminderd.core import limits, series, timing
from reminderd.core.actor import Actor
from reminderd.store import journal, people, reminders
from reminderd.store.shapes import Json
from reminderd.store.tables import (
    Cause,
    Chat,
    OccurrenceState,
    PausedBy,
    Reminder,
    ReminderKind,
    ReminderStatus,
)
from reminderd.text.language import Refusal
from reminderd.when.instants import localize, wall_time
from reminderd.when.rules import write_rule
from reminderd.when.schedule import Schedule

USUAL_NAG = timedelta(minutes=15)


def set_reminder(
    actor: Actor,
    text: str,
    schedule: Schedule,
    *,
    nag: timedelta | None = None,
    warnings: Sequence[timedelta] = (),
    private: bool = False,
    kind: ReminderKind = ReminderKind.PLAIN,
    note: str | None = None,
    origin: Json | None = None,
    under_way: bool = False,
) -> Reminder:
    """A `nag` of None follows the user's default, and one of zero is none.

    A series that is `under_way` may have begun already, and its past times do not ring.
    """
    session, text = actor.session, checked_text(text)
    check_time(actor, max(schedule.first, actor.now) if under_way else schedule.first)
    if reminders.count_of_user(session, actor.user.id) >= limits.REMINDERS_PER_USER:
        raise Refusal(
            "You have {n} reminders, which is the limit. Cancel some first.", n=limits.REMINDERS_PER_USER
        )
    chat = _private_chat(actor) if private else actor.chat
    origin = {
        name: value for name, value in (origin or {}).items() if chat is actor.chat or name == "attachment"
    }
    if actor.turn:
        _refuse_twin(actor, chat, text, schedule, origin)
    edited = _series_being_edited(actor, chat) if schedule.rule else None
    reminder = edited or Reminder(user=actor.user, chat=chat, created_at=actor.now)
    reminder.text, reminder.kind, reminder.origin = text, kind, origin
    reminder.note = notes.checked_path(note) if note else notes.path_named_in(text)
    reminder.follows_user = _follows_user(actor, chat, schedule)
    if nag is None and actor.user.always_nag and kind == ReminderKind.PLAIN:
        nag = USUAL_NAG
    reminder.nag_seconds, reminder.warnings = checked_nag(nag), checked_warnings(warnings)
    if edited:
        _carry_on(actor, edited, schedule)
        return edited
    timing.begin(reminder, schedule, actor.now)
    if under_way:
        reminder.fired_through = actor.now
    timing.settle(reminder, [])
    session.add(reminder)
    session.flush()
    return reminder


def move(actor: Actor, reminder: Reminder, start: datetime) -> None:
    """Give it a new next time. A series keeps its rule, and what is left of its count."""
    schedule = timing.schedule_of(reminder)
    used = schedule.position(reminder.fired_through) if schedule.first <= reminder.fired_through else 0
    if start.tzinfo and schedule.rule and not schedule.is_elapsed:
        start = wall_time(start, schedule.zone)
    elif not start.tzinfo and schedule.zone != actor.zone:
        start = wall_time(localize(start, actor.zone), schedule.zone)
    counted = reminder.counted + (used if schedule.rule else 0)
    follows_user = reminder.follows_user
    _begin_again(actor, reminder, schedule.moved(start, used=used))
    reminder.counted = counted
    reminder.follows_user &= follows_user or not schedule.rule


def reschedule(actor: Actor, reminder: Reminder, schedule: Schedule) -> None:
    """Any member of a group may move a series, but replacing its rule could end it."""
    if reminder.rule:
        actor.require_owner(reminder)
    _begin_again(actor, reminder, schedule)


def _begin_again(actor: Actor, reminder: Reminder, schedule: Schedule) -> None:
    _require_not_cancelled(reminder)
    check_time(actor, schedule.first)
    old, live = timing.schedule_of(reminder), timing.live_of(actor.session, reminder)
    for occurrence in () if old.rule else live:
        occurrence.state, occurrence.ring_at, occurrence.cause = OccurrenceState.SKIPPED, None, Cause.MOVED
    skipped = _same_days(old, schedule) if old.rule and schedule.rule else frozenset()
    skipped |= {each.due_at for each in timing.fired_since(live, actor.now)}
    timing.begin(reminder, replace(schedule, skipped=skipped), actor.now)
    reminder.counted, reminder.problem = 0, None
    reminder.follows_user = _follows_user(actor, reminder.chat, schedule)
    timing.settle(reminder, live)


def end_after(actor: Actor, reminder: Reminder, day: date) -> None:
    """A series stops once that day is over."""
    _require_not_cancelled(reminder)
    actor.require_owner(reminder)
    if not reminder.rule:
        raise Refusal("That reminder does not repeat.")
    schedule = timing.schedule_of(reminder)
    parts = {name: value for name, value in schedule.parts.items() if name != "COUNT"}
    rule = write_rule(parts | {"UNTIL": f"{day:%Y%m%d}T235959"})
    timing.adopt(reminder, Schedule.checked(schedule.start, schedule.zone, rule, skipped=schedule.skipped))
    timing.refresh(actor.session, reminder)


def reword(actor: Actor, reminder: Reminder, text: str) -> None:
    _require_not_cancelled(reminder)
    actor.require_owner(reminder)
    reminder.text = checked_text(text)
    reminder.note = notes.path_named_in(text) or reminder.note


def set_nag(actor: Actor, reminder: Reminder, every: timedelta | None) -> None:
    _require_not_cancelled(reminder)
    reminder.nag_seconds = checked_nag(every)
    live = timing.live_of(actor.session, reminder)
    for occurrence in live:
        if occurrence.state == OccurrenceState.OPEN:
            occurrence.nags, occurrence.ring_at = 0, actor.now + every if every else None
    timing.settle(reminder, live)


def set_warnings(actor: Actor, reminder: Reminder, leads: Sequence[timedelta]) -> None:
    _require_not_cancelled(reminder)
    reminder.warnings, reminder.warned_through = checked_warnings(leads), actor.now
    timing.refresh(actor.session, reminder)


def cancel(actor: Actor, reminder: Reminder) -> None:
    _require_not_cancelled(reminder)
    actor.require_owner(reminder)
    reminder.cancelled_at = actor.now
    series.hold_back(actor.session, reminder)


def own(actor: Actor) -> list[Reminder]:
    """The user's own, in this chat."""
    return [each for each in reminders.in_chat(actor.session, actor.chat.id) if each.user_id == actor.user.id]


def cancel_all(actor: Actor) -> None:
    if not (found := own(actor)):
        raise Refusal("You have no reminders here.")
    for reminder in found:
        cancel(actor, reminder)


def pause(actor: Actor, reminder: Reminder, until: datetime | None = None) -> None:
    _require_not_cancelled(reminder)
    actor.require_owner(reminder)
    if reminder.status not in reminders.CURRENT:
        raise Refusal("That reminder has ended, so there is nothing to pause.")
    if reminder.paused_by and (reminder.paused_by != PausedBy.USER or reminder.paused_until == until):
        raise Refusal("That reminder is already paused.")
    if until:
        check_time(actor, until)
    series.pause(actor.session, reminder, PausedBy.USER, until)


def resume(actor: Actor, reminder: Reminder) -> None:
    _require_not_cancelled(reminder)
    actor.require_owner(reminder)
    if not reminder.paused_by:
        raise Refusal("That reminder is not paused.")
    if reminder.paused_by == PausedBy.UNREACHABLE:
        series.retry(actor.session, reminder, actor.now)
    else:
        series.resume(actor.session, reminder, actor.now)


def retry(actor: Actor, reminder: Reminder) -> None:
    _require_not_cancelled(reminder)
    failed = any(each.state == OccurrenceState.FAILED for each in timing.live_of(actor.session, reminder))
    if not (failed or reminder.problem or reminder.paused_by == PausedBy.UNREACHABLE):
        raise Refusal("That reminder has no failed delivery.")
    schedule = timing.schedule_of(reminder)
    # One that was set aside must be sound now.
    Schedule.checked(schedule.start, schedule.zone, schedule.rule)
    series.retry(actor.session, reminder, actor.now)


def check_time(actor: Actor, instant: datetime) -> None:
    if instant < actor.now - timing.GRACE:
        when, now = actor.translator.moment(instant), actor.translator.moment(actor.now)
        raise Refusal("{when} has already passed: it is now {now}.", when=when, now=now)
    if instant.year > actor.now.year + limits.YEARS_AHEAD:
        raise Refusal("That is more than {n} years away, which is the limit.", n=limits.YEARS_AHEAD)


def checked_text(text: str) -> str:
    if not (text := text.replace("\0", "").strip()):
        raise Refusal("A reminder needs some text.")
    if limits.length(text) > limits.TEXT_LENGTH:
        raise Refusal("That text is too long: the limit is {n} characters.", n=limits.TEXT_LENGTH)
    return text


def checked_nag(every: timedelta | None) -> int | None:
    shortest, longest = limits.NAG_INTERVALS
    if every and not shortest <= every <= longest:
        raise Refusal("Nags can be from one minute to {n} days apart.", n=longest.days)
    return int(every.total_seconds()) if every else None


def checked_warnings(leads: Sequence[timedelta]) -> list[int]:
    if len(leads) > limits.WARNINGS or not all(
        timing.SECOND <= lead <= limits.WARNING_LEAD for lead in leads
    ):
        raise Refusal("A reminder can have up to {n} warnings, each up to a year ahead.", n=limits.WARNINGS)
    return sorted({int(lead.total_seconds()) for lead in leads}, reverse=True)


def _require_not_cancelled(reminder: Reminder) -> None:
    if reminder.status == ReminderStatus.CANCELLED:
        raise Refusal("That reminder was cancelled.")


def _private_chat(actor: Actor) -> Chat:
    if not actor.chat.is_group:
        return actor.chat
    chat = people.find_chat(actor.session, actor.chat.channel, actor.user.id)
    if chat is None or not chat.allowed:
        raise Refusal(
            "I cannot write to you first. Open a private chat with me, send /start, then ask again."
        )
    return chat


def _series_being_edited(actor: Actor, chat: Chat) -> Reminder | None:
    """An edit first takes back its message, which cancels a series that has already rung."""
    if not (actor.turn and actor.turn.details.get("edited")):
        return None
    for change in journal.changes(actor.session, actor.turn.id):
        if change.before and (change.after or {}).get("cancelled_at"):
            reminder = actor.session.get_one(Reminder, change.row_id)
            if reminder.rule and reminder.chat is chat:
                return reminder
    return None


def _carry_on(actor: Actor, reminder: Reminder, schedule: Schedule) -> None:
    """Starting afresh would begin a course again, and could repeat today's dose."""
    reminder.cancelled_at = None
    timing.refresh(actor.session, reminder)
    old, rang = timing.schedule_of(reminder), series.last_slot(reminder)
    if (schedule.rule, schedule.zone) != (old.rule, old.zone):
        reschedule(actor, reminder, schedule)
    elif not schedule.is_elapsed and schedule.start.time() != old.start.time():
        following = wall_time(timing.next_slot(reminder) or schedule.first, old.zone)
        start = datetime.combine(following, schedule.start.time())
        move(actor, reminder, max(localize(start, old.zone), schedule.first))
    series.pass_over_repeat(reminder, rang)
    timing.refresh(actor.session, reminder)


def _refuse_twin(actor: Actor, chat: Chat, text: str, schedule: Schedule, origin: Json) -> None:
    for twin in reminders.twins(actor.session, chat.id, actor.user.id, text):
        if (timing.next_slot(twin), twin.rule, twin.origin) == (schedule.first, schedule.rule, origin):
            raise Refusal("That is already set for {when}.", when=actor.translator.moment(schedule.first))


def _follows_user(actor: Actor, chat: Chat, schedule: Schedule) -> bool:
    """Whether it is a time on the user's own clock. "In 3 days" is not: it is counted from now."""
    if schedule.zone_named or chat.is_group or schedule.zone != actor.zone:
        return False
    if schedule.rule:
        return True
    clock = wall_time(actor.now, actor.zone)
    return not schedule.is_elapsed and f"{schedule.start:%R}" != f"{clock:%R}"


def _same_days(old: Schedule, new: Schedule) -> frozenset[datetime]:
    """A day that was skipped or done early stays so when the series changes its time of day."""
    plain, kept = replace(new, skipped=frozenset()), set()
    for instant in old.skipped:
        day = wall_time(instant, old.zone).date()
        following = plain.upcoming(localize(datetime.combine(day, time()), new.zone), 2)
        that_day = [slot for slot in following if wall_time(slot, new.zone).date() == day]
        kept.add(that_day[0] if len(that_day) == 1 else instant)
    return frozenset(kept)
