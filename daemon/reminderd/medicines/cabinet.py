"""Which medicine a reminder is a dose of, and who may see how much of it is taken."""

from collections.abc import Sequence
from typing import cast

from reminderd.core import events
from reminderd.core.actor import Actor
from reminderd.core.doses import dosage_of
from reminderd.core.events import Happened
from reminderd.medicines import names
from reminderd.store import medicines, reminders
from reminderd.store.shapes import Ceiling, StoredDosage
from reminderd.store.tables import Medicine, Reminder, Stock
from reminderd.store.transactions import Session
from reminderd.when.dosage import Dosage, size_in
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


def named_in(
    session: Session, chat_id: int, user_id: int, text: str, *, repeats: bool, is_sure: bool = False
) -> Medicine | None:
    """Returns the medicine that a text is a dose of, and adds it if it is new.

    If it `is_sure` to be one, as with a stock or a limit, only its name is read.
    """
    known = known_to(session, chat_id, user_id)
    name = names.name_in(text) if is_sure else names.medicine_in(text, known, repeats=repeats)
    return (known.get(name) or medicines.ensure(session, chat_id, user_id, name)) if name else None


def of(session: Session, reminder: Reminder) -> Medicine:
    """Returns a reminder's medicine. A chore becomes one."""
    if reminder.medicine is None:
        owner = reminder.chat_id, reminder.user_id
        reminder.medicine = named_in(session, *owner, reminder.text, repeats=True, is_sure=True)
        events.emit(session, reminder, Happened.MEDICINE_CHANGED)
    assert reminder.medicine
    return reminder.medicine


def follow_new_text(session: Session, reminder: Reminder) -> None:
    """Reads a reworded reminder again. If it is its medicine's only one, the stock and limits follow."""
    reminder.dosage, old = read_dosage(reminder.text), reminder.medicine
    known = known_to(session, reminder.chat_id, reminder.user_id)
    name = names.medicine_in(reminder.text, known, repeats=bool(reminder.rule))
    if name is None or name in known:
        reminder.medicine = known[name] if name else old
        return
    is_free = medicines.find(session, reminder.chat_id, reminder.user_id, name) is None
    if old and is_free and list(medicines.reminders_of(session, old)) == [reminder]:
        old.name = name
    else:
        reminder.medicine = medicines.ensure(session, reminder.chat_id, reminder.user_id, name)


def merge(session: Session, other: Medicine, into: Medicine) -> None:
    """Makes two medicines one, on the user's word. The stricter of their limits stays."""
    limited = [
        (medicine.ceiling, dosage_of(own[-1]))
        for medicine in (into, other)
        if medicine.ceiling and (own := medicines.reminders_of(session, medicine))
    ]
    into.ceiling = strictest(limited)
    into.other_names = sorted({*into.other_names, other.name, *other.other_names} - {into.name})
    other.other_names, other.ceiling = [], None
    events.emit_about(session, into, events.MedicineChanged(into.id))
    for reminder in medicines.reminders_of(session, other):
        reminder.medicine = into
        events.emit(session, reminder, Happened.MEDICINE_CHANGED)
    for stock in medicines.stocks_of(session, other):
        stock.medicine = into
        events.emit_about(session, stock, events.StockChanged(stock.id, into.id))


def strictest(limited: Sequence[tuple[Ceiling, Dosage]]) -> Ceiling | None:
    """Joins limits, each with the dose that it was given for. Different units are compared by weight."""
    joined = Ceiling()
    if gaps := [ceiling["gap_seconds"] for ceiling, _ in limited if "gap_seconds" in ceiling]:
        joined["gap_seconds"] = max(gaps)
    mosts = [(Quantity(each["most"], each.get("unit", "")), dose) for each, dose in limited if "most" in each]
    weights = [most.milligrams or _weight_of(most, dose) for most, dose in mosts]
    if len({most.unit for most, _ in mosts}) > 1 and all(weights):
        joined["most"], joined["unit"] = min(weights), "mg"
    elif mosts:
        joined["most"], joined["unit"] = min(most for most, _ in mosts if most.unit == mosts[0][0].unit)
    return joined or None


def _weight_of(most: Quantity, dose: Dosage) -> float:
    size = size_in(dose, most.unit, dose)
    return most.number / size * (dose.milligrams or 0) if size else 0


def in_use(session: Session, medicine: Medicine) -> list[Reminder]:
    """Returns the reminders of a medicine that will give another dose."""
    return [each for each in medicines.reminders_of(session, medicine) if each.status in reminders.UNFINISHED]


def mixtures_with(session: Session, medicine: Medicine) -> list[Medicine]:
    """Returns the user's mixtures that name a medicine, as "iron and zinc" does."""
    own = {medicine.name, *medicine.other_names}
    others = medicines.of_user(session, medicine.chat_id, medicine.user_id)
    return [other for other in others if other is not medicine and own & {*names.ingredients(other.name)}]


def sees_every_dose(actor: Actor, medicine: Medicine) -> bool:
    return all(map(actor.can_see, medicines.reminders_of(actor.session, medicine)))


def stocks_seen(actor: Actor, reminder: Reminder) -> Sequence[Stock]:
    """Returns the stocks of a reminder's medicine, if the user may see them. They fall with each dose.

    A carer may if the person shared the medicine. Setting a reminder of the same name gives no such right.
    """
    if reminder.medicine and reminder.chat_id != actor.chat.id:
        shares = [actor.share_of(each) for each in medicines.reminders_of(actor.session, reminder.medicine)]
        if not (all(shares) or any(share and not share.set_by_carer for share in shares)):
            return []
    return medicines.stocks_of(actor.session, reminder.medicine)


def name_of(reminder: Reminder) -> str:
    """Returns what a reminder calls its medicine. A carer is shown only that, and no other name."""
    return names.name_in(reminder.text)
