"""Lines that several kinds of message share."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from reminderd.actions import travel
from reminderd.core import doses, limits, sharing, timing
from reminderd.core.actor import Actor, name_of
from reminderd.core.messages import Button, shorten
from reminderd.store import holds, occurrences, people, versions
from reminderd.store.tables import Cause, Occurrence, OccurrenceState, Reminder, Trip
from reminderd.text.language import Translator
from reminderd.views import units
from reminderd.views.rules import describe_rule
from reminderd.when.amounts import with_amount
from reminderd.when.instants import wall_time
from reminderd.when.rules import MOST_COUNTED
from reminderd.when.schedule import Schedule


def answer(actor: Actor, occurrence: Occurrence) -> str:
    """Returns what was done with an occurrence, and by whom if that is not plain."""
    translator = actor.translator
    if occurrence.state == OccurrenceState.DONE:
        when = translator.moment(doses.taken_at(occurrence) or actor.now)
        line = translator.say("✅ Done: {when}", when=when)
        if doses.is_extra(occurrence) and doses.is_medicine(occurrence.reminder):
            line = translator.say("➕ Extra dose: {when}", when=when)
        line += f" · {units.amount(translator, occurrence.taken_amount)}" if occurrence.taken_amount else ""
    elif doses.is_paused(occurrence):
        line = f"⏸ {translator.say('Paused')}"
    elif occurrence.state == OccurrenceState.SKIPPED:
        was_moved = occurrence.cause == Cause.MOVED and occurrence.sent_at
        line = translator.say("➡️ Moved") if was_moved else translator.say("⏭ Skipped")
    elif occurrence.state == OccurrenceState.WAITING and occurrence.ring_at and occurrence.answered_at:
        when = translator.moment(occurrence.ring_at)
        snoozed = translator.say("💤 Snoozed until {when}", when=when)
        line = snoozed if occurrence.sent_at else translator.say("➡️ Moved to {when}", when=when)
    else:
        return " · ".join([translator.say("Not marked done"), *remarks(actor, occurrence)])
    name = marked_by(actor, occurrence)
    return " · ".join([f"{line} ({name})" if name else line, *remarks(actor, occurrence)])


def marked_by(actor: Actor, occurrence: Occurrence) -> str | None:
    """Returns the name of whoever answered it, in a group or if that was a carer."""
    is_plain = occurrence.answered_by == occurrence.reminder.user_id and not actor.chat.is_group
    if is_plain or not occurrence.answered_by:
        return None
    who = people.find_user(actor.session, occurrence.answered_by)
    return who.name if who else None


def whose(actor: Actor) -> list[str]:
    """Returns, for a carer, a line that says whose reminders follow, and by which clock."""
    if actor.person is None:
        return []
    name = name_of(actor.person)
    return [actor.translator.say("👤 {name}, on {zone} time", name=name, zone=actor.zone.key)]


def partial(
    actor: Actor, since: datetime | None = None, *, with_chores: bool = False, on_paper: bool = False
) -> list[str]:
    """Returns a line that tells a carer that their view is not whole, and never what it lacks."""
    if not sharing.is_partial(actor, since, with_chores=with_chores):
        return []
    if on_paper:  # It may be read by a doctor.
        return [actor.translator.say("This report is partial: it has only what is shared with a carer.")]
    return [actor.translator.say("This view is partial. You see only what is shared with you.")]


def title(reminder: Reminder) -> str:
    """Returns a reminder's text, with the amount of its next dose."""
    return with_amount(reminder.text, timing.next_amount(reminder))


def short(reminder: Reminder, width: int = 40) -> str:
    """Returns its text for a button. After a change of amount, the stored text still has the old one."""
    return shorten(reminder.text if reminder.stages else title(reminder), width)


def marks(actor: Actor, reminder: Reminder) -> str:
    """Returns what follows a reminder's text in a list: whom it is for, and whether it nags."""
    is_authors = actor.chat.is_group and not reminder.dependant  # A dependant's text says whose it is.
    name = reminder.origin.get("mention") or (reminder.user.name if is_authors else None)
    whom = f" · 👤 {name}" if name else ""
    return f"{whom} · {actor.translator.say('nags')}" if reminder.nag_seconds else whom


def dose(occurrence: Occurrence) -> str:
    """Returns an occurrence's text, with the amount that it has."""
    return doses.label_of(occurrence)


def place_in_course(actor: Actor, reminder: Reminder, number: int) -> str | None:
    version, translator = versions.version_of(reminder), actor.translator
    plan = version.plan
    if not version.total:
        length = plan.cycle_length
        return translator.say("{n} of {total} in this cycle", n=number, total=length) if plan.cycles else None
    total = max(number, version.total)
    if number == total or plan.last is None:
        return translator.say("{n} of {total}, the last", n=number, total=total)
    return translator.say("{n} of {total}", n=number, total=total)


def repeat(actor: Actor, reminder: Reminder) -> str:
    """Returns a reminder's rule in words. The end of a plan in stages is told with the stages."""
    version = versions.version_of(reminder)
    plan: Schedule = version.plan
    if version.plan.stages:
        plan = timing.remainder_of(reminder).times
    elif version.total and "COUNT" in plan.parts:
        plan = plan.ending(count=min(version.total, MOST_COUNTED))
    words = describe_rule(plan, actor.translator)
    if version.plan.has_breaks:
        words = actor.translator.say("{rule}, with breaks", rule=words)
    return words if plan.zone == actor.zone or plan.is_elapsed else f"{words} ({reminder.timezone})"


def remarks(actor: Actor, row: Occurrence) -> list[str]:
    """Returns a time's reading and its note for a message, as far as it has them."""
    found = ("📈", units.reading(actor.translator, row.reading)), ("📝", row.comment)
    return [f"{sign} {words}" for sign, words in found if words]


def pause(actor: Actor, reminder: Reminder) -> str:
    if until := timing.paused_until(reminder):
        return actor.translator.say("paused until {when}", when=actor.translator.moment(until))
    return actor.translator.say("paused")


def nags(translator: Translator, seconds: int | None) -> str:
    if not seconds:
        return translator.say("I will not nag.")
    every = translator.duration(timedelta(seconds=seconds))
    return translator.say(
        "Until Done, I will ask again after {every}, up to {n} times.", every=every, n=limits.NAGS
    )


def hold(actor: Actor) -> str | None:
    until = holds.until(actor.session, actor.chat, actor.user.id)
    if until is None or until <= actor.now:
        return None
    when = actor.translator.moment(until)
    if until == actor.chat.held_until:
        return actor.translator.say("⏸ Holding all reminders until {when}.", when=when)
    return actor.translator.say(
        "⏸ Holding the reminders of {name} until {when}.", name=actor.user.name, when=when
    )


def trip(actor: Actor, planned: Trip) -> str:
    translator = actor.translator
    first, last = (translator.date(date.fromisoformat(day)) for day in (planned.first_day, planned.last_day))
    return translator.say("🧳 {zone} from {first} to {last}", zone=planned.zone, first=first, last=last)


def day_range(translator: Translator, first: date, last: date) -> str:
    if first == last:
        return translator.date(first)
    return translator.say("{first} to {last}", first=translator.date(first), last=translator.date(last))


def more_reminders(translator: Translator, count: int) -> list[str]:
    """Returns a line for the reminders that a list leaves out, if there are any."""
    if count <= 0:
        return []
    return [translator.plural("…and {n} more reminder.", "…and {n} more reminders.", count)]


def make_up_button(actor: Actor, reminder: Reminder, named: bool = False) -> Button:
    words = actor.translator.say("Add them at the end")
    return Button(f"{short(reminder, 20)} · {words}" if named else words, f"/makeup {reminder.id}")


def label(actor: Actor, reminder: Reminder, at: datetime | None = None) -> str:
    """Returns a button's label: the reminder's text, and the time that the button is about."""
    at, text = at or reminder.due_at, shorten(reminder.text, 28)
    if at and timing.has_dated_amounts(reminder):
        one = occurrences.due_at(actor.session, reminder.id, at) or timing.dose_at(reminder, at)
        text = shorten(with_amount(reminder.text, one.amount), 28) if one else short(reminder, 28)
    return f"{text} · {actor.translator.brief(at, actor.now)}" if at else text


@dataclass(frozen=True)
class LocalTimes:
    """Shows each instant on the clock of wherever the user will be then, given their planned trips."""

    translator: Translator
    present_zone: ZoneInfo
    changes: list[tuple[datetime, ZoneInfo]]

    @classmethod
    def of(cls, actor: Actor) -> "LocalTimes":
        changes = [] if actor.chat.is_group else travel.zone_changes(actor, (actor.person or actor.user).id)
        return cls(actor.translator, actor.zone, changes)

    def zone(self, instant: datetime) -> ZoneInfo:
        return next((zone for at, zone in reversed(self.changes) if at <= instant), self.present_zone)

    def wall(self, instant: datetime) -> datetime:
        return wall_time(instant, self.zone(instant))

    def clock(self, instant: datetime) -> str:
        return self.translator.clock(self.wall(instant).time())

    def zone_note(self, instant: datetime) -> str:
        """Names the zone, unless it is the present one."""
        return "" if (zone := self.zone(instant)) == self.present_zone else f" ({zone})"

    def moment(self, instant: datetime) -> str:
        return replace(self.translator, zone=self.zone(instant)).moment(instant) + self.zone_note(instant)
