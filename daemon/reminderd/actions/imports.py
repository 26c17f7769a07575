"""Verbs for the items of an imported file. One that is refused says so, and the others still run."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from reminderd.actions.creating import SetReminder
from reminderd.actions.pauses import Pause
from reminderd.actions.reminders import Cancel, Reschedule, Reword, SetWarnings
from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.core.intents import Intent, Result, perform
from reminderd.core.messages import shorten
from reminderd.medicines.given import GivenMedicine
from reminderd.store import occurrences, overview, reminders, versions
from reminderd.store.shapes import EventCopy
from reminderd.store.tables import OccurrenceState, Reminder, ReminderKind
from reminderd.store.transactions import all_or_nothing
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError
from reminderd.when.plan import Plan

TITLE_LENGTH = 40
TIMES_COMPARED = 20
USERS_CHOICES = {Happened.REWORDED, Happened.MOVED, Happened.REPEAT_CHANGED, Happened.CANCELLED}


class FileItem(Intent):
    text: str

    def run(self, actor: Actor) -> Result:
        try:
            with all_or_nothing(actor.session):
                return self.apply(actor)
        except (Refusal, TimeError) as reason:
            title, why = shorten(self.text, TITLE_LENGTH), actor.translator.explain(reason)
            return actor.translator.say("Skipped “{title}”: {reason}", title=title, reason=why)

    def apply(self, actor: Actor) -> list[Intent] | None:
        """Makes the change. It may return parts, as a verb does."""
        raise NotImplementedError


class AddFromFile(FileItem):
    """Sets a reminder from its next time on."""

    uid: str
    plan: Plan
    warnings: tuple[timedelta, ...] = ()
    details: str = ""
    is_paused: bool = False
    copy: EventCopy | None = None
    medicine: GivenMedicine | None = None
    is_as_needed: bool = False

    def apply(self, actor: Actor) -> None:
        if not self.is_as_needed:
            _next_time(actor, self.plan)
        if earlier := reminders.with_uid(actor.session, actor.chat.id, self.uid):
            if not was_withdrawn(earlier):
                raise Refusal("It was imported before.")
            reminders.free_uid(actor.session, earlier)
        setting = SetReminder(
            self.text,
            self.plan,
            warnings=self.warnings,
            under_way=True,
            uid=self.uid,
            is_another=True,
            medicine=self.medicine,
        )
        if self.is_as_needed:
            setting = replace(setting, plan=Plan(actor.now, actor.zone), kind=ReminderKind.AS_NEEDED)
        reminder = setting.store(actor)
        _keep_origin(reminder, self.details, self.copy, self.warnings)
        if self.is_paused and not self.is_as_needed:
            Pause(reminder.id).run(actor)


class FollowEvent(FileItem):
    """Changes a reminder to what a newer copy of its event says. What is None stays."""

    reminder_id: int
    copy: EventCopy
    follows: EventCopy | None  # The copy that the reminder had when this was proposed.
    cancels: bool = False
    plan: Plan | None = None
    warnings: tuple[timedelta, ...] | None = None
    details: str | None = None

    def apply(self, actor: Actor) -> None:
        reminder = actor.reminder(self.reminder_id)
        if copy_of(reminder) != self.follows or has_changed_since_import(actor, reminder):
            raise Refusal("That reminder has changed since, so I left it.")
        if reminder.user_id != actor.user.id:
            raise Refusal("Someone else set its reminder, so I left it.")
        warnings = imported_warnings(reminder) if self.warnings is None else self.warnings
        perform(actor, self._verbs(actor, reminder))
        details = reminder.origin.get("details", "") if self.details is None else self.details
        _keep_origin(reminder, details, self.copy, warnings)
        events.emit(actor.session, reminder, Happened.CHANGED)

    def _verbs(self, actor: Actor, reminder: Reminder) -> list[Intent]:
        if self.cancels:
            return [Cancel(reminder.id)]
        verbs: list[Intent] = []
        if self.plan:
            verbs.append(Reschedule(reminder.id, _rest(actor, self.plan), is_exact=True))
        if self.text != reminder.text:
            verbs.append(Reword(reminder.id, self.text, is_another=True))
        if self.warnings is not None:
            verbs.append(SetWarnings(reminder.id, self.warnings))
        return verbs


def copy_of(reminder: Reminder) -> EventCopy | None:
    return reminder.origin["event"]["copy"] if "event" in reminder.origin else None


def was_withdrawn(reminder: Reminder) -> bool:
    """Returns whether it was its calendar that cancelled it, rather than its user."""
    return bool(
        reminder.cancelled_at and "event" in reminder.origin and reminder.origin["event"]["cancelled"]
    )


def imported_warnings(reminder: Reminder) -> tuple[timedelta, ...]:
    seconds = reminder.origin["event"]["warnings"] if "event" in reminder.origin else reminder.warnings
    return tuple(timedelta(seconds=lead) for lead in sorted(seconds))


def has_changed_since_import(actor: Actor, reminder: Reminder) -> bool:
    """Returns whether its user has given it another text or other times.

    Travel and one skipped time do not count.
    """
    if reminder.cancelled_at or reminder.problem or reminder.stages or _is_answered_ahead(actor, reminder):
        return True
    if "event" not in reminder.origin:  # Only the journal can tell, for as long as that is kept.
        emitted = (event for event, _, _ in overview.events_about(actor.session, reminder.id))
        return any(
            USERS_CHOICES & set(each.what)
            for event in emitted
            for each in events.of_reminders(events.summed_up([event]))
        )
    event, plan = reminder.origin["event"], versions.plan_of(reminder).unskipped
    imported = Plan(datetime.fromisoformat(event["anchor"]), ZoneInfo(event["timezone"]), event["rule"])
    if reminder.follows_user:
        imported = imported.in_zone(plan.zone)
    return reminder.text != event["text"] or not have_same_times(imported, plan, actor.now)


def have_same_times(one: Plan, other: Plan, now: datetime) -> bool:
    def outline(plan: Plan) -> object:
        return plan.upcoming(now, TIMES_COMPARED), plan.last, {at for at in plan.skipped if at > now}

    return outline(one) == outline(other)


def _is_answered_ahead(actor: Actor, reminder: Reminder) -> bool:
    """Returns whether a one-off is snoozed, or was done or skipped before its time."""
    if reminder.rule:
        return False
    rows = occurrences.history(actor.session, reminder.id, limit=1)
    return any(row.answered_at and (row.state == OccurrenceState.WAITING or not row.sent_at) for row in rows)


def _next_time(actor: Actor, plan: Plan) -> datetime:
    if (slot := plan.after(actor.now)) is None:
        raise Refusal("It is in the past.")
    return slot


def _rest(actor: Actor, plan: Plan) -> Plan:
    slot = _next_time(actor, plan)
    if not plan.rule:
        return plan
    # A count would run on past the calendar's last time, if the first came too soon after a dose.
    return (plan.ending_at(plan.last) if plan.last else plan).continued(slot)


def _keep_origin(
    reminder: Reminder, details: str, copy: EventCopy | None, warnings: tuple[timedelta, ...]
) -> None:
    origin = reminder.origin.copy()
    origin.pop("details", None)
    if details:
        origin["details"] = details
    if copy:
        origin["quoted"] = True  # Anyone can send an invitation.
        origin["event"] = {
            "copy": copy,
            "text": reminder.text,
            "anchor": reminder.anchor,
            "timezone": reminder.timezone,
            "rule": reminder.rule,
            "warnings": [int(lead.total_seconds()) for lead in warnings],
            "cancelled": bool(reminder.cancelled_at),
        }
    reminder.origin = origin
