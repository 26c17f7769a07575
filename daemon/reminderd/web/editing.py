"""The form that adds or changes a reminder or a medicine. It saves only what it has just previewed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from reminderd.actions.creating import USUAL_NAG, SetAsNeeded, SetReminder
from reminderd.actions.pauses import Pause
from reminderd.actions.reminders import (
    EndAfter,
    Reschedule,
    Reword,
    SetAmount,
    SetDependant,
    SetNag,
    SetTimesLeft,
    SetWarnings,
)
from reminderd.care.linking import SetForPerson
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.core.checks import checked_text
from reminderd.core.intents import Duplicate, Intent
from reminderd.dialogue.reply import REFUSALS
from reminderd.medicines import cabinet
from reminderd.medicines.defining import DropCeiling, SetCeiling
from reminderd.medicines.given import GivenMedicine
from reminderd.medicines.stock import CountStock, Discard, Refill, SetStockWarning, usual_unit
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.views import days, medicines, outlook, wording
from reminderd.web import previews, times, units
from reminderd.web.fields import Form
from reminderd.web.visits import Change, Visit
from reminderd.when.rules import WEEKDAYS

NAGS, WARNINGS = (600, 900, 1_800, 3_600), (600, 3_600, 86_400, 604_800)  # In seconds.
# A verb's refusal goes beside the first of these without which there is none.
OPTIONAL = (
    *("whom", "most", "gap", "unlimited", "refilled", "lost", "low", "stock", "refill"),
    *("quantity", "strength", "until", "days", "left", "nag", "warn"),
)
NOT_TYPED = ("token", "key", "seen", "save")


def page(visit: Visit, form: Form | None = None, preview: previews.Preview | None = None) -> str:
    actor, translator, old = visit.actor, visit.actor.translator, _old(visit)
    form = form or Form.starting_with(_fields_of(actor, old) if old else _first_fields(visit))
    facts = outlook.describe(actor, old) if old else []
    for stock in cabinet.stocks_seen(actor, old) if old else ():
        facts += [line for line in medicines.stock_lines(actor, stock) if line not in wording.whose(actor)]
    locale = translator.locale
    return visit.page(
        "edit",
        form=form,
        preview=preview,
        seen=form.digest(*NOT_TYPED) if preview else "",
        old=old,
        title=old and wording.title(old),
        facts=facts,
        is_medicine=doses.is_medicine(old) if old else visit.query["kind"] == "medicines",
        zone=old.timezone if old and old.rule else actor.zone.key,
        weekdays=[
            (WEEKDAYS[n % 7], locale.days["stand-alone"]["wide"][n % 7])
            for n in range(locale.first_week_day, locale.first_week_day + 7)
        ],
        clocks=times.CLOCKS,
        stages=times.stage_rows(form),
        doses=units.names(translator, units.DOSES),
        strengths=units.names(translator, units.STRENGTHS),
        mosts=units.names(translator, units.MOSTS),
        nags=_lengths(actor, NAGS, form.text("was-nag")),
        warnings=_lengths(actor, WARNINGS, form.text("was-warn")),
    )


def save(visit: Visit, form: Form) -> str | Change:
    intents, preview, refused = _intents(visit, form), None, None
    if not (form.errors or intents):
        form.refuse("", Refusal("That is how it is already set."))
    if not form.errors:
        try:
            preview = previews.rehearse(visit.actor, _intents(visit, form, is_another=True))
        except REFUSALS as refusal:
            refused = refusal.with_traceback(None)  # That would keep alive the rows that were rolled back.
    if refused:
        form.refuse("" if isinstance(refused, Duplicate) else _field_to_blame(visit, form), refused)
    is_confirmed = preview and "save" in form.values and form.text("seen") == form.digest(*NOT_TYPED)
    return Change(intents) if is_confirmed else page(visit, form, preview)


def pause(visit: Visit, form: Form) -> str | Change:
    reminder, day = visit.reminder(), form.day("resume")
    pausing = Pause(reminder.id, _start_of(visit.actor, day) if day else None)
    with form.checking("resume"):
        previews.rehearse(visit.actor, [pausing])
    if not form.errors:
        return Change([pausing])
    again = Form.starting_with(_fields_of(visit.actor, reminder))
    again.values["resume"], again.errors = form.text("resume"), form.errors
    return page(visit, again)


def _old(visit: Visit) -> Reminder | None:
    return visit.reminder() if "id" in visit.query else None


def _first_fields(visit: Visit) -> dict[str, str]:
    always_nags = (visit.actor.person or visit.actor.user).always_nag
    return {
        "repeat": "daily" if visit.query["kind"] == "medicines" else "once",
        "start": visit.actor.today.isoformat(),
        "whom": visit.actor.dependant or "",
        "nag": str(USUAL_NAG.seconds) if always_nags else "",
    }


def _fields_of(actor: Actor, reminder: Reminder) -> dict[str, str]:
    dose = doses.dosage_of(reminder)
    other_unit = "mg" if dose.strength and not dose.unit else "tablet"
    return ({} if reminder.problem else times.fields_of(actor, reminder)) | {
        "text": _present_text(actor, reminder),
        "unit": dose.unit if dose.unit and dose.unit in units.DOSES else other_unit,
        "whom": reminder.dependant,
        "from": actor.today.isoformat(),
        "nag": str(reminder.nag_seconds or ""),
        "warn": " ".join(map(str, reminder.warnings)),
    }


def _present_text(actor: Actor, reminder: Reminder) -> str:
    """Returns a reminder's text, with its new amount if that has replaced the text's own for good."""
    spans = [] if reminder.problem else versions.version_of(reminder).spans
    is_settled = all(
        span.start <= actor.now and not span.override.end for span in spans if span.override.amount
    )
    return wording.title(reminder) if is_settled and not reminder.stages else reminder.text


def _lengths(actor: Actor, usual: tuple[int, ...], present: str) -> dict[str, str]:
    """Returns the options of a list of lengths, with the reminder's own among them."""
    translator = actor.translator
    options = dict.fromkeys(filter(None, [*map(str, usual), present]))
    return {each: translator.join([translator.duration(one) for one in _seconds(each)]) for each in options}


def _seconds(text: str) -> tuple[timedelta, ...]:
    return tuple(
        timedelta(seconds=int(word)) for word in text.split()[:10] if word.isdecimal() and len(word) < 10
    )


def _intents(visit: Visit, form: Form, *, is_another: bool = False) -> list[Intent]:
    """Returns what a form asks for. A preview `is_another`, so that it has times even if saving will ask."""
    old = _old(visit)
    if old:
        return list(_changes(visit.actor, form, old))
    if not (setting := _setting(visit, form)):
        return []
    setting = replace(setting, is_another=is_another)
    return [SetForPerson(setting, visit.link.id) if visit.link else setting]


def _setting(visit: Visit, form: Form) -> SetReminder | SetAsNeeded | None:
    actor, is_medicine = visit.actor, visit.query["kind"] == "medicines"
    text, medicine = _medicine(actor, form) if is_medicine else (_text(form), None)
    stock = form.number("stock", may_be_zero=True) if is_medicine else None
    low = form.number("low") if is_medicine else None
    if is_medicine and form.text("repeat") == "needed":
        return SetAsNeeded(text, medicine=medicine, stock=stock, warn_left=low)
    if not (plan := times.read_plan(actor, form)):
        return None
    nag = sum(_seconds(form.text("nag")), timedelta()) if form.has_changed("nag") else None
    warnings = _seconds(form.text("warn"))
    return SetReminder(text, plan, nag, warnings, medicine=medicine, stock=stock, warn_left=low)


def _changes(actor: Actor, form: Form, old: Reminder) -> Iterator[Intent]:
    if form.has_changed("text"):
        yield Reword(old.id, _text(form))
    if form.has_changed("whom"):
        yield SetDependant(old.id, form.text("whom"))
    is_replanned = not doses.is_as_needed(old) and (form.has_changed(*times.WHEN) or times.has_stages(form))
    if is_replanned and (plan := times.read_plan(actor, form, old)):
        yield Reschedule(old.id, plan)
    elif last_day := form.day("until"):
        yield EndAfter(old.id, last_day)
    if left := form.count("left"):
        yield SetTimesLeft(old.id, left)
    if amount := _amount(actor, form):
        yield SetAmount(old.id, amount, _start_of(actor, form.day("from") or actor.today))
    if form.has_changed("nag"):
        yield SetNag(old.id, next(iter(_seconds(form.text("nag"))), None))
    if form.has_changed("warn"):
        yield SetWarnings(old.id, _seconds(form.text("warn")))
    if form.text("unlimited"):
        yield DropCeiling(old.id)
    if any(limits := _limits(form)):
        yield SetCeiling(old.id, *limits)
    yield from _stock_changes(form, old.id, usual_unit(old))


def _stock_changes(form: Form, reminder_id: int, unit: str) -> Iterator[Intent]:
    if (count := form.number("stock", may_be_zero=True)) is not None:
        yield CountStock(reminder_id, count, unit)
    boxes, day = form.number("boxes"), form.day("refilled")
    if each := form.number("refill"):
        yield Refill(reminder_id, each * (boxes or 1), unit, day=day)
    elif boxes or day:
        form.require("refill")
    if lost := form.number("lost"):
        yield Discard(reminder_id, lost, unit)
    if low := form.number("low"):
        yield SetStockWarning(reminder_id, left=low)


def _text(form: Form) -> str:
    with form.checking("text"):
        return checked_text(form.text("text"))
    return ""


def _medicine(actor: Actor, form: Form) -> tuple[str, GivenMedicine]:
    """Returns a new medicine's text, in the user's language, and its fields."""
    form.require("name")
    name, unit = " ".join(form.text("name").split()), form.choice("unit", units.DOSES)
    strength, per = form.number("strength"), form.choice("strength-unit", units.STRENGTHS)
    amount, quantity = _amount(actor, form), form.number("quantity")
    is_weighed = unit == "mg" and (quantity or times.has_stages(form))  # Two weights could be mistaken.
    words = units.in_words(actor.translator, strength, per) if strength and not is_weighed else ""
    text = f"{name} {words}, {amount}" if words and amount else f"{name} {words or amount}".strip()
    counted_in = unit if quantity or times.has_stages(form) else None
    if is_weighed and strength and not quantity:
        counted_in = "tablet"
    whom = form.text("whom") or None
    medicine = GivenMedicine(name, units.as_field(strength, per), quantity, counted_in, *_limits(form), whom)
    with form.checking("name"):
        medicine.checked_name()
    return ", ".join(filter(None, [text, form.text("directions")])), medicine


def _amount(actor: Actor, form: Form) -> str:
    if not (quantity := form.number("quantity")):
        return ""
    if times.has_stages(form):
        form.refuse("quantity", Refusal("The stages give the amounts, so leave this empty."))
    return units.in_words(actor.translator, quantity, form.choice("unit", units.DOSES))


def _limits(form: Form) -> tuple[timedelta | None, str | None]:
    hours, most = form.number("gap"), form.number("most")
    gap = timedelta(hours=hours) if hours else None
    return gap, units.as_field(most, form.choice("most-unit", units.MOSTS))


def _start_of(actor: Actor, day: date) -> datetime:
    return days.edges(actor, day, day)[0]


def _field_to_blame(visit: Visit, form: Form) -> str:
    for name in filter(form.text, OPTIONAL):
        without = Form(form.values | {name: form.text(f"was-{name}")})
        try:
            previews.rehearse(visit.actor, _intents(visit, without, is_another=True))
        except REFUSALS:
            continue
        return name
    return ""
