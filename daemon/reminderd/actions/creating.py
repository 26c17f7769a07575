"""The verbs that set a reminder, or add a medicine that is taken as needed."""

from contextlib import suppress
from dataclasses import field, replace
from datetime import timedelta

from reminderd.actions import doubling, notes
from reminderd.core import doses, events, planning, timing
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
from reminderd.core.intents import Duplicate, Intent
from reminderd.core.messages import shorten
from reminderd.medicines import cabinet
from reminderd.medicines.defining import SetCeiling
from reminderd.plans.changes import Edited
from reminderd.plans.version import Version
from reminderd.store import journal, people, reminders, versions
from reminderd.store.shapes import Origin
from reminderd.store.tables import Chat, Medicine, Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when.amounts import amount_in
from reminderd.when.plan import Plan

USUAL_NAG = timedelta(minutes=15)


class SetReminder(Intent):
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
    is_another: bool = False  # The user knows that they have this medicine already.

    def run(self, actor: Actor) -> None:
        self.store(actor)

    def request(self, actor: Actor) -> doubling.Request:
        plan = joined_part_way(actor, self.plan)
        check_time(actor, max(plan.first, actor.now) if self.under_way else plan.first)
        return doubling.Request(checked_text(self.text), plan, self.nag, self.warnings)

    def store(
        self,
        actor: Actor,
        again: Intent | None = None,
        then: doubling.Then = doubling.nothing,
        *,
        refuses_duplicate: bool = True,
    ) -> Reminder:
        """Stores it, or asks if it could double a medicine. The answer "Add another" runs `again`."""
        request = self.request(actor)
        text, plan = request.text, joined_part_way(actor, self.plan)
        check_room(reminders.count_of_user(actor.session, actor.user.id))
        chat = _private_chat(actor) if self.private else actor.chat
        origin = self.origin if chat is actor.chat else _for_another_chat(self.origin)
        if actor.turn and refuses_duplicate:
            _refuse_duplicate(actor, chat, text, plan, origin)
        if self.kind == ReminderKind.PLAIN and not self.is_another:
            doubling.check(replace(actor, chat=chat), request, again or replace(self, is_another=True), then)
        medicine = self._medicine(actor, chat, text)
        edited = _series_being_edited(actor, chat) if plan.rule else None
        reminder = edited or Reminder(user=actor.user, chat=chat, created_at=actor.now, uid=self.uid)
        is_reworded = reminder.text != text
        reminder.text, reminder.kind, reminder.origin = text, self.kind, origin
        reminder.dosage, reminder.medicine = cabinet.read_dosage(text), medicine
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
            return edited
        planning.begin(reminder, version, actor.now, is_under_way=self.under_way)
        timing.update_status(reminder, [], actor.now)
        reminders.add(actor.session, reminder)
        events.emit(actor.session, reminder, Happened.SET)
        return reminder

    def _medicine(self, actor: Actor, chat: Chat, text: str) -> Medicine | None:
        if self.kind not in (ReminderKind.PLAIN, ReminderKind.AS_NEEDED):
            return None
        is_sure = self.kind == ReminderKind.AS_NEEDED or any(stage.amount for stage in self.plan.stages)
        return cabinet.named_in(
            actor.session, chat.id, actor.user.id, text, repeats=bool(self.plan.rule), is_sure=is_sure
        )


class SetAsNeeded(Intent):
    """Adds a medicine that is taken as needed.

    If there is one with this text, that one gets the limits that are given.
    """

    text: str
    gap: timedelta | None = None
    most: str | None = None  # For any 24 hours: "4" doses, "8 tablets" or "1200 mg".

    is_another: bool = False  # The user knows that they have this medicine already.

    def run(self, actor: Actor) -> None:
        self.store(actor)

    def store(
        self, actor: Actor, again: Intent | None = None, then: doubling.Then = doubling.nothing
    ) -> Reminder:
        text = checked_text(self.text)
        if not self.is_another:
            doubling.check(actor, doubling.Request(text, None), again or replace(self, is_another=True), then)
        same = reminders.with_text(actor.session, actor.chat.id, actor.user.id, text)
        if known := next(filter(doses.is_as_needed, same), None):
            SetCeiling(known.id, self.gap, self.most).change(actor, known)
            return known
        reminder = SetReminder(text, Plan(actor.now, actor.zone), kind=ReminderKind.AS_NEEDED).store(actor)
        reminder.note = None
        with suppress(Duplicate):
            SetCeiling(reminder.id, self.gap, self.most).change(actor, reminder)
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
        stored = (timing.next_time(other), other.rule, versions.plan_of(other).stages, other.origin)
        if stored == (plan.first, plan.rule, plan.stages, origin):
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
