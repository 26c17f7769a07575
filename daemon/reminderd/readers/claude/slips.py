"""Catches the slips that could double, miscount or change the wrong medicine, and sends them back to Claude.

What is surely wrong is refused. What is only likely to be wrong is sent back once, and Claude may insist.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from reminderd.actions import doubling
from reminderd.actions.creating import SetAsNeeded, SetReminder
from reminderd.core import doses
from reminderd.medicines import cabinet, dependants
from reminderd.medicines.given import GivenMedicine
from reminderd.readers import which_reminder
from reminderd.readers.claude.context import quoted, stamp
from reminderd.readers.claude.state import ToolError, ToolState
from reminderd.store import medicines, people, reminders, versions
from reminderd.store.tables import Reminder
from reminderd.when import amounts, quantities
from reminderd.when.dosage import Dosage, milligrams_of
from reminderd.when.drug_words import NAMED
from reminderd.when.grammar.splitting import LAST_LATIN_LETTER
from reminderd.when.instants import DAY, SECOND
from reminderd.when.plan import Plan

# Words in the bot's languages, and a few of their neighbours'. The grammar checks English for a rate.
BUT_FOR = (
    r"\b(?:except|but|apart|au(?:ß|ss)er|bis auf|menos|excep?to|salvo|sauf|tranne|кроме)\b|"
    "以外|除|빼고|제외"
)
WEEK = r"woche|wöchentl|seman|semaine|hebdo|settiman|tygod|недел|週|매주|주일|주 ?1"


def check_name(state: ToolState, reminder: Reminder, name: str) -> None:
    """Checks that the medicine which Claude names, and the one that the user names, are this reminder's."""
    actor, name = state.actor, name.strip().casefold()
    if reminder.id in state.stored or not (name or reminder.medicine):
        return
    if not name:
        raise ToolError("Not done: that reminder is a medicine, so give medicine_name too.")
    own = _names_of(state, reminder)
    others = {
        known: other
        for other in which_reminder.listed(actor, doses.is_medicine)
        for known in _names_of(state, other)
        if known not in own
    }
    is_own = any(_has(known, name) or _has(name, known) for known in own) or _has(reminder.text, name)
    if name in others or not is_own:
        meant = f" That name is another's: {state.line(others[name])}" if name in others else ""
        raise ToolError(
            f"Not done: {quoted(name)} is not the name of {state.line(reminder)}.{meant}\n"
            "Give the right id, or this one's own name if the user means it. If in doubt, ask."
        )
    said = actor.this_turn.text
    whom = [one for one in medicines.dependants(actor.session, actor.chat.id) if dependants.is_in(said, one)]
    is_mine = reminder.dependant and not whom and re.search(r"(?i)\b(?:took|take|taken|all) my\b", said)
    if is_mine or (whom and reminder.dependant not in whom):
        state.send_back_once(
            ("whose", reminder.id),
            f"the message seems to be about another person than {state.line(reminder)}",
        )
    named = [other for known, other in others.items() if _has(said, known)]
    if named and not (any(_has(said, known) for known in own) or re.search(BUT_FOR, said.casefold())):
        state.send_back_once(
            ("named", reminder.id),
            f"the user's message names {state.line(named[0])}\nBut your id is {state.line(reminder)}",
        )


def check_dose(state: ToolState, content: str, given: GivenMedicine | None) -> None:
    """Checks a medicine's fields against the amounts in its text, as far as those can be read."""
    dose, read = given.checked_dosage() if given else Dosage(), Dosage.read(content)
    if (unread := _in_other_words(content)) and dose.quantity is None:
        raise ToolError(f"Not done: give {quoted(unread[0])} as a number, in medicine.quantity.")
    is_alike = read.is_drawn == dose.is_drawn and read.quantity and dose.quantity
    weights = {each.milligrams for each in quantities.quantities_in(content)} - {None}
    stated = {dose.milligrams, milligrams_of(dose.strength)}
    if (is_alike and read.quantity != dose.quantity) or (dose.strength and weights and not weights & stated):
        state.send_back_once(
            ("dose", content, dose),
            "the amount in content is not the one in medicine. The user sees the first, and stock and limits "
            "count the second.",
        )


def check_text(state: ToolState, content: str, given: GivenMedicine) -> None:
    """Checks that a medicine's new text does not name another drug in its place."""
    name, text = given.name.casefold(), content.casefold()
    if (drug := re.search(NAMED, text)) and re.search(NAMED, name) and not _has(text, name):
        state.send_back_once(("text", text), f"content names {quoted(drug[0])}, and medicine {quoted(name)}.")


def check_amounts(given: Iterable[str | None]) -> None:
    """Refuses an amount that would not be counted as what it says."""
    for amount in filter(None, given):
        if _in_other_words(amount) or not (quantities.number_of(amount) or any(Dosage.read(amount))):
            raise ToolError(
                f"Not done: {quoted(amount)} cannot be counted. Write digits and a unit, in English if need "
                'be: "0.5 tablets", "40 mg" or "10 units". A day with no dose is a break or a skip.'
            )


def check_label(state: ToolState, reminder: Reminder, amount: str) -> None:
    """Checks that a new amount will not ring beside an old one that the text has in other words."""
    label = amounts.with_amount(reminder.text, amount)
    is_appended = label.startswith(f"{reminder.text},") or label.startswith(f"{reminder.text} ")
    if (
        is_appended
        and doses.dosage_of(reminder).quantity
        and reminder.text.casefold() != cabinet.name_of(reminder)
    ):
        state.send_back_once(
            ("label", label),
            f"it would ring as {quoted(label)}. If that still has the old amount, use the text's own unit. "
            "Or first have change_medicine write the old amount in digits and the new one's unit.",
        )


def check_course(state: ToolState, times: Plan, *, has_count: bool) -> None:
    """Checks that a medicine's first dose fits its repeat, and that a COUNT is not a number of days."""
    endless, first = times.endless, times.first
    if not times.rule or times.counts_from_done or (second := endless.after(first)) is None:
        return
    if times.is_even and endless.previous(second) != first:
        state.send_back_once(
            ("first", first, times.rule),
            f"timestamp is not one of the times of repeat, so it would be an extra dose. The first that is: "
            f"{stamp(state.actor, second)}.",
        )
    if times.is_frequent and not times.total and re.search(WEEK, state.actor.this_turn.text.casefold()):
        state.send_back_once(
            ("week", times.rule), "the message speaks of a week, but this is daily for ever."
        )
    a_day, count = endless.position(first + DAY - timedelta(hours=1) - SECOND), times.total or 0
    said = set(map(quantities.number_of, quantities.NUMBER.findall(state.actor.this_turn.text)))
    if has_count and a_day > 1 and (count in said or not said & {count / a_day, count / a_day / 7}):
        state.send_back_once(
            ("count", times.rule),
            f"COUNT counts doses, and at {a_day} a day those last {count / a_day:.3g} days. If the user "
            "gave a length of time, leave COUNT out and give days.",
        )


def check_is_new(state: ToolState, setting: SetReminder | SetAsNeeded) -> None:
    """Sends back a medicine that is set already. Of a linked person's, only what the user sees counts."""
    actor = owner = state.actor
    if actor.person:
        chat = people.ensure_chat(actor.session, actor.chat.channel, actor.person.id)
        owner = replace(actor, user=actor.person, chat=chat, person=None)
    wanted = setting.request(owner)
    name = doubling.name_of(owner, wanted)
    for other in reminders.with_ids(actor.session, list(state.stored)):
        if (
            other.chat is wanted.chat
            and other.dependant == wanted.dependant
            and _is_another_part(other, wanted, name)
        ):
            raise ToolError(
                f"Not stored: one medicine is one reminder. Give reminder {other.id} all its times or "
                "stages with change_reminder, and its whole length."
            )
    if found := list(filter(actor.can_see, doubling.doubled_by(owner, wanted))):
        state.send_back_once(
            ("double", name, wanted.dependant),
            f"that medicine is set already: {state.line(found[0])}\nFor another amount, times or limits, "
            "change that one. If it is wanted as well, the user is asked.",
        )
    elif name and (alike := _perhaps_the_same(state, wanted, name)):
        state.send_back_once(
            ("alike", name, wanted.dependant),
            f"check that it is not this medicine in another language, or a brand of it: {state.line(alike)}",
        )


def _perhaps_the_same(state: ToolState, wanted: doubling.Wanted, name: str) -> Reminder | None:
    """Finds an earlier medicine that has the same strength or another script, and may be the same drug."""
    strength = milligrams_of((cabinet.read_dosage(wanted.text, wanted.medicine) or {}).get("strength"))
    for other in which_reminder.listed(state.actor):
        if not other.medicine or other.id in state.stored or other.dependant != wanted.dependant:
            continue
        own = cabinet.name_of(other)
        are_known_apart = own == name or (re.search(NAMED, own) and re.search(NAMED, name))
        has_other_script = (max(own) > LAST_LATIN_LETTER) != (max(name) > LAST_LATIN_LETTER)
        has_same_strength = strength and strength == milligrams_of(doses.dosage_of(other).strength)
        if other.chat is wanted.chat and not are_known_apart and (has_other_script or has_same_strength):
            return other
    return None


def _is_another_part(other: Reminder, wanted: doubling.Wanted, name: str | None) -> bool:
    """Returns whether a request is a further daily time, or a further stage, of what was just set."""
    first, plan = versions.plan_of(other), wanted.plan
    if not (first.rule and plan.rule) or other.cancelled_at or first.first == plan.first:
        return False
    is_same_text = other.text.casefold() == wanted.text.casefold()
    is_same_medicine = is_same_text or (other.medicine is not None and other.medicine.name == name)
    is_another_time = is_same_text and first.is_frequent and plan.is_frequent
    return is_another_time or bool(is_same_medicine and first.last and first.last < plan.first)


def _in_other_words(text: str) -> list[str]:
    """Returns the amounts in a text whose number code cannot read, such as "medio comprimido"."""
    return [each[0] for each in amounts.AMOUNT.finditer(text) if quantities.number_of(each["number"]) is None]


def _names_of(state: ToolState, reminder: Reminder) -> list[str]:
    if not (medicine := reminder.medicine):
        return []
    return [
        cabinet.name_of(reminder),
        *(() if state.actor.person else (medicine.name, *medicine.other_names)),
    ]


def _has(text: str, name: str) -> bool:
    """Returns whether a text has a name, other than as part of a longer word in Latin letters."""
    return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text.casefold()))
