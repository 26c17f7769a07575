"""Verbs that change a whole reminder."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from reminderd.actions import notes
from reminderd.core import doses, events, planning, record, series, timing
from reminderd.core.actor import Actor, zone_of
from reminderd.core.checks import (
    check_time,
    checked_nag,
    checked_text,
    checked_warnings,
    follows_user,
    joined_part_way,
)
from reminderd.core.events import Happened
from reminderd.core.intents import Doubt, Duplicate, Intent, ReminderIntent, only_its_author
from reminderd.core.messages import shorten
from reminderd.core.permissions import Action
from reminderd.medicines import cabinet, dependants, names
from reminderd.medicines.defining import NameMedicine, hand_over, set_limits
from reminderd.medicines.given import GivenMedicine
from reminderd.plans import changes
from reminderd.plans.version import Override
from reminderd.store import medicines, occurrences, reminders, versions
from reminderd.store.tables import OccurrenceState, Reminder, ReminderKind, StoppedBy
from reminderd.text.language import Refusal
from reminderd.when.amounts import amount_in, with_amount
from reminderd.when.drug_words import NAMED
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.plan import AMOUNT_LENGTH, Plan
from reminderd.when.schedule import Schedule


class Move(ReminderIntent):
    """Gives a reminder a new next time, from which a series goes on.

    A naive start is in the reminder's zone.
    """

    action = Action.ADJUST
    start: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        times = timing.remainder_of(reminder).times
        start = wall_time(self.start, times.zone) if times.rule and not times.is_elapsed else self.start
        check_time(actor, localize(start, times.zone))
        moved = Plan.of(times.moved(start))
        follows = reminder.follows_user if moved.rule else follows_user(actor, reminder.chat, moved)
        planning.change(actor, reminder, changes.NewTimes(moved, follows))


class Reschedule(ReminderIntent):
    """Gives a reminder new times. A series keeps any end and stages that the new plan does not give."""

    action = Action.ADJUST
    plan: Plan
    is_exact: bool = False  # As a calendar gives it: it keeps no end, and leaves out its own times.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        plan, old = joined_part_way(actor, self.plan), versions.plan_of(reminder)
        check_time(actor, plan.first)
        follows = reminder.follows_user
        if old.rule and plan.rule and not (plan.zone_named or follows or self.is_exact or old.is_elapsed):
            plan = plan.in_zone(old.zone)
        elif reminder.user_id == actor.user.id:
            follows = follows_user(actor, reminder.chat, plan)
        planning.change(actor, reminder, changes.NewTimes(plan, follows, self.is_exact))


class Repeat(ReminderIntent):
    """Makes a series of a one-off, at its own time of day."""

    action = Action.ADJUST
    rule: str
    is_another: bool = False  # The user knows that its medicine has a series already.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if (once := versions.plan_of(reminder)).rule:
            raise Refusal("That question is no longer open.")
        if reminder.medicine and not self.is_another:
            others = [each for each in cabinet.in_use(actor.session, reminder.medicine) if each.rule]
            not_just_set = [each for each in others if each.created_at != reminder.created_at]
            ask_if_another(actor, not_just_set, replace(self, is_another=True))
        plan = Plan.of(Schedule.checked(wall_time(once.first, once.zone), once.zone, self.rule))
        Reschedule(reminder.id, plan.begun_at(plan.after(actor.now) or plan.first)).change(actor, reminder)


class ChooseNextTime(ReminderIntent):
    """After a change, takes the earlier or the later of two times for the next dose."""

    action = Action.ADJUST
    start: datetime
    instead_of: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        last = record.load(actor.session, reminder, actor.now).last_dose(actor.now)
        if timing.remainder_of(reminder).next != self.instead_of or (last and last > self.start):
            raise Refusal("That question is no longer open.")
        check_time(actor, self.start)
        planning.change(actor, reminder, changes.ChosenStart(self.start))


class KeepInZone(ReminderIntent):
    """Makes a reminder ring by one zone's clock, wherever its user is."""

    action = Action.ADJUST
    zone: ZoneInfo

    def change(self, actor: Actor, reminder: Reminder) -> None:
        planning.change(actor, reminder, changes.NewZone(self.zone, follows_user=False))


class EndAfter(ReminderIntent):
    """Ends a series once a given day is over."""

    action = Action.STOP
    day: date

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not reminder.rule:
            raise Refusal("That reminder does not repeat.")
        planning.change(actor, reminder, changes.EndOn(self.day))


class SetTimesLeft(ReminderIntent):
    """A series stops once so many more times have rung. Its last stage, if it has stages, goes on."""

    action = Action.ADJUST
    count: int

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not reminder.rule:
            raise Refusal("That reminder does not repeat.")
        planning.change(
            actor, reminder, changes.EndAfterRings(self.count, zone_of(reminder.user, actor.settings))
        )


class Reword(ReminderIntent):
    action = Action.REWORD
    text: str
    is_another: bool = False  # The user knows that it now names another medicine.
    medicine: GivenMedicine | None = None  # Left out, it is read from the text.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        text, was = checked_text(self.text), reminder.dependant
        if reminder.medicine and (dependant := self._dependant(actor, reminder)) != was:
            self._hand_over(actor, reminder, dependant, reminder.medicine.name)
        text = checked_text(dependants.labelled(text, reminder.dependant))
        given = self.medicine or cabinet.fields_kept(reminder, text)
        if given and reminder.medicine and reminder.dependant != was:
            given = replace(given, name=reminder.medicine.name)
        name, old = cabinet.name_in(actor.session, reminder, text, given), reminder.medicine
        is_same_name = name is None or (old is not None and name in old.all_names)
        if not is_same_name and (share := actor.share_of(reminder)) and not share.set_by_carer:
            raise only_its_author(reminder)  # The new name may be that of a medicine that is not shared.
        if name and actor.turn and not (self.is_another or is_same_name or reminder.dependant != was):
            self._ask_if_unsure(actor, reminder, name)
        has_new_fields = given and not (is_same_name and reminder.dosage == cabinet.read_dosage(text, given))
        if text != reminder.text or has_new_fields:
            self._reword(actor, reminder, text, given)
        for row in medicines.past_doses(actor.session, reminder) if reminder.dependant != was else ():
            row.label = dependants.renamed(doses.label_of(row), was, reminder.dependant)
        set_limits(actor, reminder, given)

    def _dependant(self, actor: Actor, reminder: Reminder) -> str:
        """Returns whom it is to be for. A text that names nobody new leaves that as it is."""
        whose = actor.session, reminder.chat, reminder.user
        if self.medicine and self.medicine.dependant not in (None, reminder.dependant):
            return cabinet.checked_dependant(*whose, self.medicine.dependant or "")
        old, new = (
            dependants.surely(cabinet.dependants_in(*whose, each)) for each in (reminder.text, self.text)
        )
        return new if new and new != old else reminder.dependant

    def _hand_over(self, actor: Actor, reminder: Reminder, dependant: str, name: str) -> None:
        if actor.person:  # That could join it to a medicine that is not shared.
            raise only_its_author(reminder)
        new = self.medicine.name.casefold() if self.medicine else dependants.without(self.text, dependant)
        if not any(names.are_related(name, each) for each in (new, names.name_in(new))):
            raise Refusal("That is another medicine for another person. Cancel this one, and set a new one.")
        if not (dependant or re.search(NAMED, name)):  # "Addison's tablets" are not just any tablets.
            name = names.name_in(self.text)
        name = dependants.without(name, dependant) or name
        if actor.turn and not self.is_another:
            running = cabinet.running_like(actor.session, reminder.chat_id, reminder.user_id, name, dependant)
            ask_if_another(actor, running, replace(self, is_another=True))
        hand_over(actor, reminder, dependant, name)

    def _reword(self, actor: Actor, reminder: Reminder, text: str, given: GivenMedicine | None) -> None:
        planning.catch_up(actor, reminder)  # What has come keeps the old words.
        reminder.text, reminder.note = text, notes.path_named_in(text) or reminder.note
        events.emit(actor.session, reminder, Happened.REWORDED)
        if reminder.kind in (ReminderKind.PLAIN, ReminderKind.AS_NEEDED):
            is_another = cabinet.follow_new_text(actor.session, reminder, given)
            planning.change(actor, reminder, changes.UsualAmount(amount_in(text), is_another))
            if is_another:
                cabinet.check_no_amounts_left_over(reminder)

    def _ask_if_unsure(self, actor: Actor, reminder: Reminder, name: str) -> None:
        """Asks if the text names another medicine that is set, or would leave a stock or a limit behind."""
        session, owner, old = actor.session, (reminder.chat_id, reminder.user_id), reminder.medicine
        as_another = replace(self, is_another=True)
        alike = cabinet.running_like(session, *owner, name, reminder.dependant)
        ask_if_another(actor, [each for each in alike if each.medicine is not old], as_another)
        if old is None or actor.person:  # A question would tell a carer of the stock or the limits.
            return
        if cabinet.is_counted(session, old) and not cabinet.can_rename(session, reminder, name):
            say = actor.translator.say
            raise Doubt(
                say(
                    "💊 Is {new} another name for {old}? If so, your stock and limits carry over.",
                    new=name,
                    old=old.name,
                ),
                [
                    (say("The same medicine"), [NameMedicine(reminder.id, name), self]),
                    (say("A different medicine"), [as_another]),
                ],
            )


class SetDependant(ReminderIntent):
    """Corrects whom a medicine is for."""

    action = Action.NAME
    dependant: str  # "" is the user.

    def change(self, actor: Actor, reminder: Reminder) -> None:
        dependant = cabinet.checked_dependant(actor.session, reminder.chat, reminder.user, self.dependant)
        if not (given := GivenMedicine.of(reminder)):
            raise Refusal("Only a medicine can be for a dependant.")
        if dependant == reminder.dependant:
            raise Duplicate("That is how it is already set.")
        text = dependants.renamed(reminder.text, reminder.dependant, dependant)
        Reword(reminder.id, text, medicine=replace(given, dependant=dependant)).change(actor, reminder)


class SetAmount(ReminderIntent):
    """Gives this amount to each dose from an instant on, or until another. The record stays as it was."""

    action = Action.REWORD
    amount: str
    start: datetime
    end: datetime | None = None

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not 0 < len(amount := " ".join(self.amount.split())) <= AMOUNT_LENGTH:
            raise Refusal("An amount can have up to {n} characters.", n=AMOUNT_LENGTH)
        check_time(actor, start := max(self.start, actor.now))
        if doses.is_as_needed(reminder) and start == actor.now and not self.end:
            # It has no plan to keep the amount in.
            text = with_amount(reminder.text, amount)
            given = cabinet.fields_kept(reminder, text) and GivenMedicine.of(reminder, amount)
            Reword(reminder.id, text, medicine=given).change(actor, reminder)
            return
        days = _days_with_a_dose(actor, reminder, start, self.end)
        cabinet.make_medicine(actor.session, reminder)  # Whatever has an amount is one.
        planning.change(actor, reminder, replace(days, amount=amount))


class SetTimes(ReminderIntent):
    """Gives the doses of some days other times of day: one for each dose that a day has."""

    action = Action.ADJUST
    clocks: tuple[time, ...]
    start: datetime
    end: datetime

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not reminder.rule or len(self.clocks) != len(timing.remainder_of(reminder).times.clocks):
            raise Refusal("For some days I can only move the doses that a day has. Give one time for each.")
        days = _days_with_a_dose(actor, reminder, max(self.start, actor.now), self.end)
        planning.change(actor, reminder, replace(days, clocks=tuple(sorted(self.clocks))))


class SetNag(ReminderIntent):
    action = Action.ADJUST
    every: timedelta | None

    def change(self, actor: Actor, reminder: Reminder) -> None:
        seconds, live = checked_nag(self.every), occurrences.live_of(actor.session, reminder)
        rung = [row for row in live if row.state == OccurrenceState.OPEN]
        if seconds == reminder.nag_seconds and not (seconds and rung):
            return
        reminder.nag_seconds = seconds
        for row in rung:
            row.nags, row.ring_at = 0, actor.now + self.every if self.every else None
        events.emit(actor.session, reminder, Happened.NAGS_CHANGED)
        timing.update_status(reminder, live, actor.now)


class SetWarnings(ReminderIntent):
    action = Action.ADJUST
    leads: tuple[timedelta, ...]
    keeps_others: bool = False

    def change(self, actor: Actor, reminder: Reminder) -> None:
        kept = [timedelta(seconds=lead) for lead in reminder.warnings] if self.keeps_others else []
        if (leads := checked_warnings(list({*kept, *self.leads}))) != reminder.warnings:
            reminder.warnings, reminder.warned_through = leads, actor.now
            events.emit(actor.session, reminder, Happened.WARNINGS_CHANGED)
            timing.refresh(actor.session, reminder, actor.now)


class Cancel(ReminderIntent):
    action = Action.STOP

    def change(self, actor: Actor, reminder: Reminder) -> None:
        reminder.cancelled_at = actor.now
        series.hold_back(reminder, occurrences.live_of(actor.session, reminder), actor.now)
        events.emit(actor.session, reminder, Happened.CANCELLED)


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
        if not (has_failed or reminder.problem or reminder.stopped_by == StoppedBy.UNREACHABLE):
            raise Refusal("That reminder has no failed delivery.")
        versions.plan_of(reminder).validated()  # One that was set aside must be sound now.
        series.retry(actor.session, reminder, actor.now)
        events.emit(actor.session, reminder, Happened.CHANGED)


def _days_with_a_dose(actor: Actor, reminder: Reminder, start: datetime, end: datetime | None) -> Override:
    """Returns an override for a stretch, with nothing in it yet. Refuses one that would change no dose."""
    if (first := next(timing.times_after(reminder, start - SECOND), None)) is None:
        raise Refusal("That reminder has no more times.")
    if end:
        check_time(actor, end)
        if first >= end:
            raise Refusal("Nothing like that is due then.")
        if reminder.is_paused and (timing.paused_until(reminder) or end) >= end:
            raise Refusal("That reminder is paused then. Resume it first.")
    wall = versions.version_of(reminder).wall
    return Override(wall(start), end and wall(end))


def ask_if_another(actor: Actor, running: Sequence[Reminder], again: Intent) -> None:
    """Asks before a reminder joins others of its medicine, if there are any. A yes runs `again`."""
    if not running:
        return
    if not all(map(actor.can_see, running)):  # A question would show a carer what is not shared.
        raise only_its_author(running[0])
    say, text = actor.translator.say, shorten(running[0].text, 100)
    question = say("💊 {name} is set already. Is this another reminder for it?", name=text)
    raise Doubt(question, [(say("Add another"), [again])])


def own(actor: Actor, wanted: reminders.Wanted | None = None) -> list[Reminder]:
    """Returns the user's own reminders in this chat."""
    found = reminders.in_chat(actor.session, actor.chat.id, wanted=wanted)
    return [reminder for reminder in found if reminder.user_id == actor.user.id]
