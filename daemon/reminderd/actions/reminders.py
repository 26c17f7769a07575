"""Verbs that change a whole reminder."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from reminderd.actions import notes
from reminderd.actions.checks import (
    check_time,
    checked_nag,
    checked_text,
    checked_warnings,
    follows_user,
    joined_part_way,
)
from reminderd.actions.intents import Doubt, Intent, ReminderIntent, only_its_author
from reminderd.core import doses, medicines, plans, record, series, timing, zones
from reminderd.core.actor import Actor
from reminderd.core.medicine_names import medicine_in
from reminderd.core.permissions import Action
from reminderd.core.plans import NewTimes
from reminderd.store import occurrences, reminders
from reminderd.store.tables import OccurrenceState, PausedBy, Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.plan import AMOUNT_LENGTH, MOST_STAGES, Plan
from reminderd.when.rules import MOST_COUNTED


class Move(ReminderIntent):
    """Gives a reminder a new next time, from which a series goes on.

    A naive start is in the reminder's zone.
    """

    action = Action.ADJUST
    start: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        times = plans.course_of(reminder).times
        start = wall_time(self.start, times.zone) if times.rule and not times.is_elapsed else self.start
        check_time(actor, localize(start, times.zone))
        moved = Plan.of(times.moved(start))
        plans.change_plan(actor, reminder, NewTimes(moved))
        if not moved.rule:
            reminder.follows_user = follows_user(actor, reminder.chat, moved)


class Reschedule(ReminderIntent):
    """Gives a reminder new times. A series keeps any end and stages that the new plan does not give."""

    action = Action.ADJUST
    plan: Plan
    is_exact: bool = False  # As a calendar gives it: it keeps no end, and leaves out its own times.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        plan, old = joined_part_way(actor, self.plan), timing.plan_of(reminder)
        check_time(actor, plan.first)
        if plan.stages and not (plan.total or self.is_exact) and old.rule and old.last:
            plan = plan.ending(day=wall_time(old.last, old.zone).date()).validated()
        keeps_its_zone = (
            old.rule and plan.rule and not (plan.zone_named or reminder.follows_user or self.is_exact)
        )
        if keeps_its_zone and not old.is_elapsed:
            plan = plan.in_zone(old.zone)
        elif reminder.user_id == actor.user.id:
            reminder.follows_user = follows_user(actor, reminder.chat, plan)
        plans.change_plan(actor, reminder, NewTimes(plan, is_exact=self.is_exact))
        if reminder.amounts and plan.stages != old.stages and any(stage.amount for stage in plan.stages):
            reminder.amounts = []  # They would overrule the new stages.
            _update_amounts(actor, reminder)


class ChooseNextTime(ReminderIntent):
    """After a change, takes the earlier or the later of two times for the next dose."""

    action = Action.ADJUST
    start: datetime
    instead_of: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        course = plans.course_of(reminder)
        was_answered_since = record.last_dose(actor.session, reminder, actor.now, or_rung=True)
        if course.next != self.instead_of or (was_answered_since or self.start) > self.start:
            raise Refusal("That question is no longer open.")
        check_time(actor, self.start)
        plans.change_plan(
            actor, reminder, NewTimes(Plan.of(course.times.begun_at(self.start)), is_chosen=True)
        )


class KeepInZone(ReminderIntent):
    """Makes a reminder ring by one zone's clock, wherever its user is."""

    action = Action.ADJUST
    zone: ZoneInfo

    def change(self, actor: Actor, reminder: Reminder) -> None:
        zones.change_zone(actor, reminder, self.zone)
        reminder.follows_user = False


class EndAfter(ReminderIntent):
    """Ends a series once a given day is over."""

    action = Action.STOP
    day: date

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not reminder.rule:
            raise Refusal("That reminder does not repeat.")
        timing.store_plan(reminder, timing.plan_of(reminder).ending(day=self.day).validated())
        reminder.made_up = []
        timing.refresh(actor.session, reminder)


class SetTimesLeft(ReminderIntent):
    """A series stops once so many more times have rung. Its last stage, if it has stages, goes on."""

    action = Action.ADJUST
    count: int

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not reminder.rule:
            raise Refusal("That reminder does not repeat.")
        wanted = min(self.count - len(timing.not_yet_rung(plans.catch_up(actor, reminder))), MOST_COUNTED + 1)
        course = plans.course_of(reminder)
        plan = replace(course.plan, rule=course.plan.endless.rule)
        if course.next is None:  # The added times must not lie in the past.
            plan = zones.rejoin_user(actor, reminder, plan)
            plan, reminder.counted = plan.continued(plan.after(actor.now) or plan.first), course.done
            timing.begin(reminder, plan, actor.now)
        resumes = (reminder.paused_until or reminder.fired_through) - SECOND
        slots = list(
            islice(timing.slots_after(reminder, max(reminder.fired_through, resumes), plan), max(wanted, 0))
        )
        timing.store_plan(reminder, plan.ending(count=plan.position(slots[-1]) if slots else 0).validated())
        reminder.made_up = []
        timing.refresh(actor.session, reminder)


class Reword(ReminderIntent):
    action = Action.REWORD
    text: str
    is_another: bool = False  # The user knows that they have the medicine that it now names.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        text, amount = checked_text(self.text), doses.usual_amount(reminder)
        if actor.turn and not self.is_another:
            self._check_not_doubled(actor, reminder)
        plans.catch_up(actor, reminder)
        reminder.text, reminder.note = text, notes.path_named_in(text) or reminder.note
        if reminder.kind in (ReminderKind.PLAIN, ReminderKind.AS_NEEDED):
            medicines.follow_new_text(actor.session, reminder)
        if doses.usual_amount(reminder) not in (None, amount):
            now = wall_time(actor.now, ZoneInfo(reminder.timezone)).isoformat()
            reminder.amounts = [change for change in reminder.amounts if change["start"] > now]
        _update_amounts(actor, reminder)

    def _check_not_doubled(self, actor: Actor, reminder: Reminder) -> None:
        known = medicines.known_to(actor.session, reminder.chat_id, reminder.user_id)
        other = known.get(medicine_in(self.text, known) or "")
        if other is None or other is reminder.medicine or not medicines.in_use(actor.session, other):
            return
        if actor.person:  # A question would show a carer what may not be shared.
            raise only_its_author(reminder)
        say = actor.translator.say
        question = say("💊 {name} is set already. Is this another reminder for it?", name=other.name)
        raise Doubt(question, [(say("Add another"), [replace(self, is_another=True)])])


class SetAmount(ReminderIntent):
    """Gives each dose from an instant on this amount. The record stays as it was."""

    action = Action.REWORD
    amount: str
    start: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not 0 < len(amount := " ".join(self.amount.split())) <= AMOUNT_LENGTH:
            raise Refusal("An amount can have up to {n} characters.", n=AMOUNT_LENGTH)
        check_time(actor, start := max(self.start, actor.now))
        live = plans.catch_up(actor, reminder)
        if next(timing.slots_after(reminder, start - SECOND), None) is None:
            raise Refusal("That reminder has no more times.")
        zone = ZoneInfo(reminder.timezone)
        wall, now = (wall_time(at, zone).isoformat(timespec="seconds") for at in (start, actor.now))
        in_effect = [change for change in reminder.amounts if change["start"] < min(now, wall)][-1:]
        later = [change for change in reminder.amounts if now <= change["start"] != wall]
        if len(later) >= MOST_STAGES:
            raise Refusal("A reminder can have up to {n} changes of amount ahead.", n=MOST_STAGES)
        medicines.of(actor.session, reminder)  # Whatever has an amount is one.
        later.append({"start": wall, "amount": amount})
        reminder.amounts = in_effect + sorted(later, key=lambda change: change["start"])
        for occurrence in live if start == actor.now else ():
            if occurrence.state == OccurrenceState.WAITING:
                doses.give_amount(occurrence, amount)  # A snoozed dose is still to be taken.
        _update_amounts(actor, reminder)


class SetNag(ReminderIntent):
    action = Action.ADJUST
    every: timedelta | None

    def change(self, actor: Actor, reminder: Reminder) -> None:
        reminder.nag_seconds = checked_nag(self.every)
        live = occurrences.live_of(actor.session, reminder)
        for occurrence in live:
            if occurrence.state == OccurrenceState.OPEN:
                occurrence.nags, occurrence.ring_at = 0, actor.now + self.every if self.every else None
        timing.settle(reminder, live)


class SetWarnings(ReminderIntent):
    action = Action.ADJUST
    leads: tuple[timedelta, ...]
    keeps_others: bool = False

    def change(self, actor: Actor, reminder: Reminder) -> None:
        kept = [timedelta(seconds=lead) for lead in reminder.warnings] if self.keeps_others else []
        reminder.warnings, reminder.warned_through = checked_warnings(list({*kept, *self.leads})), actor.now
        timing.refresh(actor.session, reminder)


class Cancel(ReminderIntent):
    action = Action.STOP

    def change(self, actor: Actor, reminder: Reminder) -> None:
        reminder.cancelled_at = actor.now
        series.hold_back(actor.session, reminder)


class CancelAll(Intent):
    def run(self, actor: Actor) -> list[Intent]:
        if not (ids := reminders.ids_of_user(actor.session, actor.user.id, chat_id=actor.chat.id)):
            raise Refusal("You have no reminders here.")
        return [Cancel(reminder_id) for reminder_id in ids]


class Retry(ReminderIntent):
    """Sends a reminder's failed deliveries again."""

    action = Action.STOP

    def change(self, actor: Actor, reminder: Reminder) -> None:
        live = occurrences.live_of(actor.session, reminder)
        has_failed = any(occurrence.state == OccurrenceState.FAILED for occurrence in live)
        if not (has_failed or reminder.problem or reminder.paused_by == PausedBy.UNREACHABLE):
            raise Refusal("That reminder has no failed delivery.")
        timing.plan_of(reminder).validated()  # One that was set aside must be sound now.
        series.retry(actor.session, reminder, actor.now)


def own(actor: Actor) -> list[Reminder]:
    """Returns the user's own reminders in this chat."""
    found = reminders.in_chat(actor.session, actor.chat.id)
    return [reminder for reminder in found if reminder.user_id == actor.user.id]


def _update_amounts(actor: Actor, reminder: Reminder) -> None:
    """Gives the current amount to each dose that has a row but has yet to ring, or to ring again."""
    plan, live = timing.plan_of(reminder), occurrences.live_of(actor.session, reminder)
    for occurrence in live:
        if occurrence.state == OccurrenceState.WAITING:
            doses.give_amount(occurrence, series.amount_now(reminder, plan, occurrence, actor.now))
    series.update_amounts_ahead(actor.session, reminder, actor.now)
    timing.settle(reminder, live)
