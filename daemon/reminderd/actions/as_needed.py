"""Verbs for a medicine that is taken as needed. It has limits in place of times, and never rings."""

from datetime import timedelta

from reminderd.actions.checks import checked_text
from reminderd.actions.creating import SetReminder
from reminderd.actions.intents import Duplicate, Intent, ReminderIntent
from reminderd.core import doses, limits
from reminderd.core.actor import Actor
from reminderd.core.permissions import Action
from reminderd.store import reminders
from reminderd.store.shapes import Ceiling
from reminderd.store.tables import Reminder, ReminderKind
from reminderd.text.language import Refusal
from reminderd.when import quantities
from reminderd.when.plan import Plan
from reminderd.when.quantities import Quantity


class SetAsNeeded(Intent):
    """Adds a medicine that is taken as needed.

    If there is one with this text, that one gets the limits that are given.
    """

    text: str
    gap: timedelta | None = None
    most: str | None = None  # For any 24 hours: "4" doses, "8 tablets" or "1200 mg".

    def run(self, actor: Actor) -> None:
        self.store(actor)

    def store(self, actor: Actor) -> Reminder:
        text = checked_text(self.text)
        same = reminders.with_text(actor.session, actor.chat.id, actor.user.id, text)
        if known := next(filter(doses.is_as_needed, same), None):
            SetCeiling(known.id, self.gap, self.most).change(actor, known)
            return known
        reminder = SetReminder(text, Plan(actor.now, actor.zone), kind=ReminderKind.AS_NEEDED).store(actor)
        reminder.fired_through, reminder.follows_user, reminder.note = actor.now, False, None
        reminder.ceiling = _checked(text, self.gap, self.most)
        return reminder


class SetCeiling(ReminderIntent):
    """Changes the limits that are given, and keeps the other."""

    action = Action.REWORD
    gap: timedelta | None = None
    most: str | None = None

    def change(self, actor: Actor, reminder: Reminder) -> None:
        if not doses.is_as_needed(reminder):
            raise Refusal("Only a medicine that is taken as needed has limits.")
        ceiling = (reminder.ceiling or Ceiling()) | _checked(reminder.text, self.gap, self.most)
        if ceiling == reminder.ceiling:
            raise Duplicate("That is how it is already set.")
        reminder.ceiling = ceiling


def _checked(text: str, gap: timedelta | None, most: str | None) -> Ceiling:
    ceiling = Ceiling()
    if gap is not None:
        if not timedelta(minutes=1) <= gap <= limits.LONGEST_GAP:
            raise Refusal("The gap can be from one minute to {n} days.", n=limits.LONGEST_GAP.days)
        ceiling["gap_seconds"] = int(gap.total_seconds())
    if most is not None:
        given = next(iter(quantities.quantities_in(most)), Quantity(quantities.number_of(most) or 0))
        if not given.number:
            raise Refusal("Give the most for a day like 4 doses, 8 tablets or 1200 mg.")
        if given.milligrams and not quantities.milligrams_in(text):
            raise Refusal("For a limit by weight I need the weight of a dose, like: ibuprofen 400mg")
        ceiling["most"], ceiling["unit"] = given
    return ceiling
