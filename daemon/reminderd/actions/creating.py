"""The verbs that set a reminder, or add a medicine that is taken as needed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import KW_ONLY, field, replace
from datetime import timedelta
from typing import Self

from reminderd.actions import doubling, notes
from reminderd.core import events, planning, timing
from reminderd.core.actor import Actor
from reminderd.core.checks import (
    check_room,
    check_time,
    checked_nag,
    checked_text,
    checked_warnings,
    follows_user,
    joined_part_way,
)
from reminderd.core.events import Happened
from reminderd.core.intents import Duplicate, Intent, only_its_author, perform
from reminderd.core.messages import shorten
from reminderd.medicines import cabinet
from reminderd.medicines.defining import SetCeiling, set_limits
from reminderd.medicines.given import GivenMedicine
from reminderd.medicines.stock import CountStock, SetStockWarning, usual_unit
from reminderd.plans.changes import Edited
from reminderd.plans.version import Version
from reminderd.store import journal, links, people, reminders
from reminderd.store.shapes import Origin
from reminderd.store.tables import Chat, Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.amounts import amount_in
from reminderd.when.instants import GRACE
from reminderd.when.plan import Plan
from reminderd.when.rules import check_region

USUAL_NAG = timedelta(minutes=15)


class Setting(Intent):
    """Adds a reminder. If that could double a medicine it asks, and each answer is this intent again."""

    _: KW_ONLY
    medicine: GivenMedicine | None = None  # Left out, it is read from the text.
    stock: float | None = None  # How much of it there is.
    stock_unit: str | None = None  # Left out, it is the unit of its dose.
    warn_days: int | None = None
    warn_left: float | None = None
    dependant: str | None = None  # The answer to whom it is for. "" is the user.
    is_another: bool = False  # The answer "Add another".
    instead_of: int | None = None  # The answer "Change it", with that reminder's id.

    def run(self, actor: Actor) -> None:
        self.store(actor)

    def request(self, actor: Actor) -> doubling.Wanted:
        raise NotImplementedError

    def add(self, actor: Actor, wanted: doubling.Wanted) -> Reminder:
        raise NotImplementedError

    @property
    def is_answer(self) -> bool:
        return self.is_another or self.instead_of is not None

    @property
    def has_limits_or_stock(self) -> bool:
        return self.stock is not None or bool(self.medicine and self.medicine.has_limits)

    def answering(self, instead_of: int | None) -> Self:
        return replace(self, is_another=instead_of is None, instead_of=instead_of)

    def store(self, actor: Actor, within: Callable[[Self], Intent] = lambda setting: setting) -> Reminder:
        """Returns the reminder that was added or changed. `within` gives the verb that this is a part of."""
        wanted = self.request(actor)
        if wanted.perhaps_for and not self.is_answer and actor.turn and actor.turn.user_id == actor.user.id:
            raise doubling.question_of_whom(actor, wanted, lambda name: within(replace(self, dependant=name)))
        if self.instead_of:
            reminder = self._take_place_of(actor, actor.reminder(self.instead_of), wanted)
        elif not self.is_another and (found := doubling.doubled_by(actor, wanted)):
            raise doubling.question(actor, wanted, found, lambda key: within(self.answering(key)))
        else:
            reminder = self.add(actor, wanted)
        if self.stock is not None:
            unit = usual_unit(reminder) if self.stock_unit is None else self.stock_unit
            CountStock(reminder.id, self.stock, unit).change(actor, reminder)
        if self.warn_days is not None or self.warn_left is not None:
            SetStockWarning(reminder.id, self.warn_days, self.warn_left).change(actor, reminder)
        return reminder

    def _take_place_of(self, actor: Actor, old: Reminder, wanted: doubling.Wanted) -> Reminder:
        if changes := doubling.changes(actor, old, wanted):
            perform(actor, changes)
            set_limits(actor, old, wanted.medicine)
            return old
        perform(actor, doubling.making_way(actor, old, wanted))
        new = self.add(actor, wanted)
        links.copy_shares(actor.session, old, new, actor.now)
        return new


class SetReminder(Setting):
    text: str
    plan: Plan
    nag: timedelta | None = None  # None follows the user's default, and zero is no nags.
    warnings: tuple[timedelta, ...] = ()
    private: bool = False
    kind: ReminderKind = ReminderKind.PLAIN
    note: str | None = None
    origin: Origin = field(default_factory=Origin)
    under_way: bool = False  # A series that may have begun already. Its past times do not ring.
    uid: str | None = None
    may_repeat: bool = False  # Even one that is set already.
    is_chore: bool = False  # It is no dose, whatever its text names.

    def request(self, actor: Actor) -> doubling.Wanted:
        plan = joined_part_way(actor, self.plan)
        if self.is_answer and plan.rule and not self.under_way and plan.first < actor.now - GRACE:
            plan = plan.begun_at(plan.endless.after(actor.now) or plan.first)  # The question has waited.
        check_time(actor, max(plan.first, actor.now) if self.under_way else plan.first)
        if actor.turn and not self.under_way and "X-HOLIDAYS" in plan.parts:
            check_region(plan.parts["X-HOLIDAYS"])
        chat = _private_chat(actor) if self.private else actor.chat
        text = checked_text(self.text)
        wanted = doubling.Wanted(
            text, plan, chat, self.kind, self.nag, self.warnings, self.medicine, self.is_chore
        )
        return doubling.for_whom(actor, wanted, self.dependant)

    def add(self, actor: Actor, wanted: doubling.Wanted) -> Reminder:
        text, plan, chat = wanted.text, wanted.plan, wanted.chat
        check_room(reminders.count_of_user(actor.session, actor.user.id))
        origin = self.origin if chat is actor.chat else _for_another_chat(self.origin)
        if actor.turn and not self.may_repeat:
            _refuse_duplicate(actor, chat, text, plan, origin)
        name = doubling.name_of(actor, wanted)
        medicine = (
            cabinet.ensure(actor.session, chat.id, actor.user.id, name, wanted.dependant) if name else None
        )
        edited = _series_being_edited(actor, chat) if plan.rule else None
        reminder = edited or Reminder(user=actor.user, chat=chat, created_at=actor.now, uid=self.uid)
        dosage = cabinet.read_dosage(text, wanted.medicine)
        is_reworded = (reminder.text, reminder.dosage) != (text, dosage)
        reminder.text, reminder.kind, reminder.origin = text, self.kind, origin
        reminder.dosage, reminder.medicine = dosage, medicine
        reminder.note = notes.checked_path(self.note) if self.note else notes.path_named_in(text)
        always_nags = self.nag is None and actor.user.always_nag and self.kind == ReminderKind.PLAIN
        reminder.nag_seconds = checked_nag(USUAL_NAG if always_nags else self.nag)
        reminder.warnings = checked_warnings(self.warnings)
        version = Version(
            plan, actor.now, follows_user=follows_user(actor, chat, plan), amount=amount_in(text)
        )
        if edited:
            edited.cancelled_at = None
            for what in [Happened.RESTORED, *[Happened.REWORDED] * is_reworded]:
                events.emit(actor.session, edited, what)
            planning.change(actor, edited, Edited(version))
        else:
            planning.begin(reminder, version, actor.now, is_under_way=self.under_way)
            timing.update_status(reminder, [], actor.now)
            reminders.add(actor.session, reminder)
            events.emit(actor.session, reminder, Happened.SET)
        set_limits(actor, reminder, wanted.medicine)
        return reminder


class SetAsNeeded(Setting):
    """Adds a medicine that is taken as needed. If there is one with this text, that gets the limits."""

    text: str
    gap: timedelta | None = None
    most: str | None = None  # For any 24 hours: "4" doses, "8 tablets" or "1200 mg".

    def request(self, actor: Actor) -> doubling.Wanted:
        text, plan = checked_text(self.text), Plan(actor.now, actor.zone)
        wanted = doubling.Wanted(text, plan, actor.chat, ReminderKind.AS_NEEDED, medicine=self.medicine)
        return doubling.for_whom(actor, wanted, self.dependant)

    def add(self, actor: Actor, wanted: doubling.Wanted) -> Reminder:
        same = reminders.with_text(actor.session, actor.chat.id, actor.user.id, wanted.text)
        given = self.medicine or GivenMedicine("")
        gap, most = self.gap or given.gap, self.most or given.most
        if known := next((each for each in same if doubling.is_repeated(each, wanted)), None):
            SetCeiling(known.id, gap, most).change(actor, known)
            return known
        if theirs := doubling.log_of_another(actor, wanted):
            if perform(actor, [SetCeiling(theirs.id, gap, most)]).waiting:
                raise only_its_author(theirs)
            return theirs
        reminder = SetReminder(wanted.text, wanted.plan, kind=wanted.kind).add(actor, wanted)
        reminder.note = None
        with suppress(Duplicate):
            SetCeiling(reminder.id, gap, most).change(actor, reminder)
        return reminder


def _private_chat(actor: Actor) -> Chat:
    if not actor.chat.is_group:
        return actor.chat
    chat = people.find_chat(actor.session, actor.chat.channel, actor.user.id)
    if chat is None or not chat.allowed:
        raise Refusal(
            "I cannot write to you first. Open a private chat with me, send /start, then ask again."
        )
    return chat


def _for_another_chat(origin: Origin) -> Origin:
    """Returns the origin without its topic, message and mention, which mean nothing in another chat."""
    kept = origin.copy()
    for name in ("topic", "reply_to", "mention", "member"):
        kept.pop(name, None)  # type: ignore[misc]
    return kept


def _refuse_duplicate(actor: Actor, chat: Chat, text: str, plan: Plan, origin: Origin) -> None:
    for other in reminders.with_text(actor.session, chat.id, actor.user.id, text):
        if timing.is_set_as(other, plan) and other.origin == origin:
            when = actor.translator.moment(plan.first)
            raise Duplicate("“{text}” is already set for {when}.", text=shorten(text, 60), when=when)


def _series_being_edited(actor: Actor, chat: Chat) -> Reminder | None:
    """Returns the series that this edit took back, if any, and puts back its row if that was removed.

    So the edit is one change to that series, which Undo takes back like a move.
    """
    if not (actor.turn and actor.turn.details.get("edited")):
        return None
    for change in journal.changes(actor.session, actor.turn.id):
        if change.table != "reminders" or change.before is None:
            continue
        is_removed = change.after is None
        if is_removed and change.before["rule"] and change.before["chat_id"] == chat.id:
            journal.write_row(actor.session, change, change.before)
        reminder = reminders.get(actor.session, change.row_id)
        if reminder and reminder.rule and reminder.chat is chat and (is_removed or reminder.cancelled_at):
            return reminder
    return None
