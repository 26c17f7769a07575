"""Which medicine a reminder is a dose of, and who may see how much of it is taken."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from reminderd.core import events, sharing, timing
from reminderd.core.actor import Actor
from reminderd.core.events import Happened
from reminderd.core.permissions import Action, allows
from reminderd.medicines import dependants, names
from reminderd.medicines.given import GivenMedicine
from reminderd.store import links, medicines, reminders
from reminderd.store.shapes import StoredDosage
from reminderd.store.tables import Chat, Medicine, Reminder, ReminderKind, Stock, User
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal
from reminderd.when.dosage import Dosage, milligrams_of


def read_dosage(text: str, given: GivenMedicine | None = None) -> StoredDosage | None:
    """Returns a dose's numbers as they are stored: those that are given, and what the text adds."""
    dose, read = given.checked_dosage() if given else Dosage(), Dosage.read(text)
    if not any((*dose, *read)):
        return None
    weights = {milligrams_of(each.strength) for each in (dose, read)} - {None}
    if len(weights) < 2 and dose.quantity in (None, read.quantity or 1):  # The two speak of the same tablets.
        dose = Dosage(dose.quantity or read.quantity, dose.unit or read.unit, dose.strength or read.strength)
    fields = dose._asdict()
    return cast(StoredDosage, {name: value for name, value in fields.items() if value}) or None


def read_name(text: str, dependant: str) -> str:
    """Returns the name of the medicine in a text, without that of the dependant whom it is for."""
    return names.name_in(dependants.without(text, dependant))


def dependants_in(session: Session, chat: Chat, user: User, text: str) -> list[dependants.Named]:
    """Returns whom a medicine's text may be for, other than the user and those who are linked with them."""
    found = dependants.named_in(text, medicines.dependants(session, chat.id))
    return [named for named in found if not _account_of(session, chat, user, named.name)]


def checked_dependant(session: Session, chat: Chat, user: User, name: str) -> str:
    """Returns a dependant's name as the chat spells it, or "" for the user's own."""
    if not name.strip() or (account := _account_of(session, chat, user, name.strip())) is user:
        return ""
    if account:
        raise Refusal("{name} is linked with you, and has their own medicines. See /care.", name=account.name)
    name = dependants.checked_name(name)
    known = medicines.dependants(session, chat.id)
    return next((own for own in known if own.casefold() == name.casefold()), name)


def _account_of(session: Session, chat: Chat, user: User, name: str) -> User | None:
    linked = [] if chat.is_group else links.of_user(session, user.id)
    people = [user, *(link.person for link in linked)]
    return next((one for one in people if dependants.is_name_of(name, one.name)), None)


def known_to(session: Session, chat_id: int, user_id: int, dependant: str = "") -> dict[str, Medicine]:
    """Returns a user's own medicines, or a dependant's, by each of their names."""
    found = [each for each in medicines.of_user(session, chat_id, user_id) if each.dependant == dependant]
    own = {medicine.name: medicine for medicine in found}
    return own | {name: medicine for medicine in found for name in medicine.other_names}


def ensure(session: Session, chat_id: int, user_id: int, name: str, dependant: str = "") -> Medicine:
    """Returns the person's medicine that has this among its names, and adds it if there is none."""
    known = known_to(session, chat_id, user_id, dependant)
    return known.get(name) or medicines.ensure(session, chat_id, user_id, name, dependant)


def make_medicine(session: Session, reminder: Reminder) -> Medicine:
    """Returns a reminder's medicine. A chore becomes one, since only a medicine has a stock or a limit."""
    if reminder.medicine is None:
        whose = dependants.surely(dependants_in(session, reminder.chat, reminder.user, reminder.text))
        name = read_name(reminder.text, whose)
        reminder.medicine = ensure(session, reminder.chat_id, reminder.user_id, name, whose)
        events.emit(session, reminder, Happened.MEDICINE_CHANGED)
    return reminder.medicine


def fields_kept(reminder: Reminder, text: str) -> GivenMedicine | None:
    """Returns the fields that a reminder keeps under a new text, if they were not read from its old one.

    The name stays while the text has it, and the numbers while the text's own amounts are the same.
    """
    given, old = GivenMedicine.of(reminder), reminder.text
    if not (given and reminder.medicine):
        return None
    was, now = (read_name(each, reminder.dependant) for each in (old, text))
    if was == given.name and reminder.dosage == read_dosage(old):
        return None
    has_name = given.name in now and len(names.ingredients(now)) == len(names.ingredients(was))
    if not (has_name or was == now):
        return None
    return given if Dosage.read(text) == Dosage.read(old) else GivenMedicine(given.name)


def name_in(session: Session, reminder: Reminder, text: str, given: GivenMedicine | None) -> str | None:
    """Returns the name of the medicine that a reminder would be a dose of, with a new text."""
    if given:
        return given.checked_name(reminder.dependant)
    known = known_to(session, reminder.chat_id, reminder.user_id, reminder.dependant)
    return names.medicine_in(dependants.without(text, reminder.dependant), known, repeats=bool(reminder.rule))


def follow_new_text(session: Session, reminder: Reminder, given: GivenMedicine | None) -> bool:
    """Reads a reworded reminder again, and returns whether it has gone over to another medicine.

    If that only corrects its medicine's name, the doses, stock and limits follow. If it names another
    medicine, they stay with the old one.
    """
    owner, old = (reminder.chat_id, reminder.user_id), reminder.medicine
    reminder.dosage = read_dosage(reminder.text, given)
    name = name_in(session, reminder, reminder.text, given)
    if name is None or (old and name in old.all_names):
        return False
    if old and can_rename(session, reminder, name):
        old.name = name
        return False
    is_another = old is not None and (is_counted(session, old) or not names.only_corrects(old.name, name))
    if old and is_another:
        for row in medicines.past_doses(session, reminder):
            row.former_medicine_id = old.id
    reminder.medicine = ensure(session, *owner, name, reminder.dependant)
    return is_another


def can_rename(session: Session, reminder: Reminder, name: str) -> bool:
    """Returns whether a reminder's medicine can simply take a name: it is a correction, and no other's."""
    owner, old = (reminder.chat_id, reminder.user_id), reminder.medicine
    if old is None or name in known_to(session, *owner, old.dependant):
        return False
    if medicines.find(session, *owner, name, old.dependant):
        return False
    return names.only_corrects(old.name, name) and set(in_use(session, old)) <= {reminder}


def is_counted(session: Session, medicine: Medicine) -> bool:
    return bool(medicine.ceiling or medicines.stocks_of(session, medicine))


@contextmanager
def keeping_doses(session: Session, reminder: Reminder) -> Iterator[None]:
    """Leaves a reminder's doses with their medicine, if the block takes back a rename to that medicine."""
    text, old, rows = reminder.text, reminder.medicine, medicines.past_doses(session, reminder)
    yield
    new = medicines.get(session, reminder.medicine_id) if reminder.medicine_id else None
    has_changed = new is not old and reminder.text != text
    if old and new and has_changed and not names.only_corrects(old.name, new.name):
        for row in rows:
            row.former_medicine_id = old.id


def check_no_amounts_left_over(reminder: Reminder) -> None:
    """Refuses to give a reminder's new medicine the amounts that were planned for its old one."""
    if timing.has_planned_amounts(reminder):
        raise Refusal("That reminder has amounts planned. For another medicine, cancel it and set a new one.")


def in_use(session: Session, medicine: Medicine) -> list[Reminder]:
    """Returns the reminders of a medicine that will give another dose."""
    return [each for each in medicines.reminders_of(session, medicine) if each.status in reminders.UNFINISHED]


def running_like(session: Session, chat_id: int, user_id: int, name: str, dependant: str) -> list[Reminder]:
    """Returns the reminders in use of a person's medicines that have this name, or a related one."""
    alike = _named_like(medicines.of_user(session, chat_id, user_id), [name], dependant)
    return [reminder for medicine in alike for reminder in in_use(session, medicine)]


def related_to(session: Session, medicine: Medicine) -> list[Medicine]:
    """Returns the person's other medicines that may hold the same drug, those in their other chats too."""
    own = medicines.in_any_chat(session, medicine.user_id)
    alike = _named_like(own, medicine.all_names, medicine.dependant)
    return [each for each in alike if each is not medicine]


def _named_like(among: Sequence[Medicine], wanted: Sequence[str], dependant: str) -> list[Medicine]:
    return [
        each
        for each in among
        if each.dependant.casefold() == dependant.casefold()
        if any(names.are_related(own, name) for own in each.all_names for name in wanted)
    ]


def sees_every_dose(actor: Actor, medicine: Medicine) -> bool:
    return all(map(actor.can_see, medicines.reminders_of(actor.session, medicine)))


def may_count(actor: Actor, reminder: Reminder) -> bool:
    return allows(actor, Action.STOCK, reminder)


def sees_limits(actor: Actor, reminder: Reminder) -> bool:
    """A carer sees those of what is taken as needed, or of what they manage."""
    return reminder.kind == ReminderKind.AS_NEEDED or may_count(actor, reminder)


def stocks_seen(actor: Actor, reminder: Reminder) -> Sequence[Stock]:
    """Returns the stocks of a reminder's medicine, if the user may see them."""
    if reminder.chat_id != actor.chat.id:
        share = actor.share_of(reminder)
        if not (share and sharing.shows_medicine(share.link, reminder.medicine)):
            return []
    return medicines.stocks_of(actor.session, reminder.medicine)


def name_of(reminder: Reminder) -> str:
    """Returns what a reminder calls its medicine. A carer is shown only that, and no other name."""
    name = reminder.medicine.name if reminder.medicine else ""
    return name if name and name in reminder.text.casefold() else read_name(reminder.text, reminder.dependant)
