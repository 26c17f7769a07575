"""Which medicine a reminder is a dose of, and who may see how much of it is taken."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from reminderd.core import events, timing
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.medicines import names
from reminderd.store import medicines, reminders, versions
from reminderd.store.shapes import Ceiling, StoredDosage
from reminderd.store.tables import Medicine, Reminder, ReminderKind, Stock
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal
from reminderd.when.dosage import Dosage, size_in
from reminderd.when.plan import Plan
from reminderd.when.quantities import Quantity


def read_dosage(text: str) -> StoredDosage | None:
    """Reads the amount in a reminder's text. That is done once, as the text is stored."""
    fields = Dosage.read(text)._asdict()
    return cast(StoredDosage, {name: value for name, value in fields.items() if value}) or None


def known_to(session: Session, chat_id: int, user_id: int) -> dict[str, Medicine]:
    """Returns a user's medicines by each of their names."""
    found = medicines.of_user(session, chat_id, user_id)
    own = {medicine.name: medicine for medicine in found}
    return own | {name: medicine for medicine in found for name in medicine.other_names}


def name_for(
    session: Session, chat_id: int, user_id: int, text: str, kind: ReminderKind, plan: Plan
) -> str | None:
    """Returns the name of the medicine that a new reminder would be a dose of, or None for a chore."""
    if kind == ReminderKind.AS_NEEDED or any(stage.amount for stage in plan.stages):
        return names.name_in(text)
    if kind != ReminderKind.PLAIN:
        return None
    return names.medicine_in(text, known_to(session, chat_id, user_id), repeats=bool(plan.rule))


def ensure(session: Session, chat_id: int, user_id: int, name: str) -> Medicine:
    """Returns the user's medicine that has this among its names, and adds it if there is none."""
    return known_to(session, chat_id, user_id).get(name) or medicines.ensure(session, chat_id, user_id, name)


def make_medicine(session: Session, reminder: Reminder) -> Medicine:
    """Returns a reminder's medicine. A chore becomes one, since only a medicine has a stock or a limit."""
    if reminder.medicine is None:
        name = names.name_in(reminder.text)
        reminder.medicine = ensure(session, reminder.chat_id, reminder.user_id, name)
        events.emit(session, reminder, Happened.MEDICINE_CHANGED)
    return reminder.medicine


def follow_new_text(session: Session, reminder: Reminder) -> bool:
    """Reads a reworded reminder again, and returns whether it has gone over to another medicine.

    If that only corrects its medicine's name, the doses, stock and limits follow. If it names another
    medicine, they stay with the old one.
    """
    owner, old = (reminder.chat_id, reminder.user_id), reminder.medicine
    reminder.dosage = read_dosage(reminder.text)
    name = names.medicine_in(reminder.text, known_to(session, *owner), repeats=bool(reminder.rule))
    if name is None or (old and name in (old.name, *old.other_names)):
        return False
    is_correction = old is None or names.is_correction(old.name, name)
    is_free = name not in known_to(session, *owner) and not medicines.find(session, *owner, name)
    if old and is_correction and is_free and list(medicines.reminders_of(session, old)) == [reminder]:
        old.name = name
        return False
    if old and not is_correction:
        for row in medicines.past_doses(session, reminder):
            row.former_medicine_id = old.id
    reminder.medicine = ensure(session, *owner, name)
    return not is_correction


@contextmanager
def keeping_doses(session: Session, reminder: Reminder) -> Iterator[None]:
    """Leaves a reminder's doses with their medicine, if the block takes back a rename to that medicine."""
    text, old, rows = reminder.text, reminder.medicine, medicines.past_doses(session, reminder)
    yield
    new = medicines.get(session, reminder.medicine_id) if reminder.medicine_id else None
    if (
        old
        and new
        and new is not old
        and reminder.text != text
        and not names.is_correction(old.name, new.name)
    ):
        for row in rows:
            row.former_medicine_id = old.id


def check_no_amounts_left_over(reminder: Reminder) -> None:
    """Refuses to give a reminder's new medicine the amounts that were planned for its old one."""
    if timing.has_dated_amounts(reminder) or any(stage.amount for stage in versions.plan_of(reminder).stages):
        raise Refusal("That reminder has amounts planned. For another medicine, cancel it and set a new one.")


def strictest(limited: Sequence[tuple[Ceiling, Dosage]]) -> Ceiling | None:
    """Joins limits, each with the dose that it was given for. Different units are compared by weight."""
    joined = Ceiling()
    if gaps := [ceiling["gap_seconds"] for ceiling, _ in limited if "gap_seconds" in ceiling]:
        joined["gap_seconds"] = max(gaps)
    mosts = [(Quantity(each["most"], each.get("unit", "")), dose) for each, dose in limited if "most" in each]
    weights = [most.milligrams or _weight_of(most, dose) for most, dose in mosts]
    if len({most.unit for most, _ in mosts}) > 1 and any(weights):
        joined["most"], joined["unit"] = min(filter(None, weights)), "mg"
    elif mosts:
        joined["most"], joined["unit"] = min(most for most, _ in mosts if most.unit == mosts[0][0].unit)
    return joined or None


def _weight_of(most: Quantity, dose: Dosage) -> float:
    size = size_in(dose, most.unit, dose)
    return most.number / size * (dose.milligrams or 0) if size else 0


def in_use(session: Session, medicine: Medicine) -> list[Reminder]:
    """Returns the reminders of a medicine that will give another dose."""
    return [each for each in medicines.reminders_of(session, medicine) if each.status in reminders.UNFINISHED]


def running_like(session: Session, chat_id: int, user_id: int, name: str) -> list[Reminder]:
    """Returns the reminders in use of a user's medicines that have this name, or a related one."""
    known = known_to(session, chat_id, user_id)
    alike = dict.fromkeys(medicine for own, medicine in known.items() if names.are_related(own, name))
    return [reminder for medicine in alike for reminder in in_use(session, medicine)]


def related_to(session: Session, medicine: Medicine) -> list[Medicine]:
    """Returns the user's other medicines that may hold the same drug, as "iron and zinc" does for "iron"."""
    own, known = [medicine.name, *medicine.other_names], known_to(session, medicine.chat_id, medicine.user_id)
    alike = (other for name, other in known.items() if any(names.are_related(name, each) for each in own))
    return [other for other in dict.fromkeys(alike) if other is not medicine]


def sees_every_dose(actor: Actor, medicine: Medicine) -> bool:
    return all(map(actor.can_see, medicines.reminders_of(actor.session, medicine)))


def stocks_seen(actor: Actor, reminder: Reminder) -> Sequence[Stock]:
    """Returns the stocks of a reminder's medicine, if the user may see them. They fall with each dose.

    So a carer must see every reminder in use. One that they set themselves opens no stock of older ones.
    """
    if reminder.medicine and reminder.chat_id != actor.chat.id:
        own = medicines.reminders_of(actor.session, reminder.medicine)
        hidden = [each for each in own if not actor.share_of(each)]
        was_shared = any((share := actor.share_of(each)) and not share.set_by_carer for each in own)
        if hidden and not (was_shared and all(each.status not in reminders.UNFINISHED for each in hidden)):
            return []
    return medicines.stocks_of(actor.session, reminder.medicine)


def name_of(reminder: Reminder) -> str:
    """Returns what a reminder calls its medicine. A carer is shown only that, and no other name."""
    return names.name_in(reminder.text)
