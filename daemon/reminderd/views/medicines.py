"""Words for a medicine's limits and its stock."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from reminderd.core import doses, events, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.medicines import cabinet, ceilings, supply
from reminderd.store import holes
from reminderd.store import medicines as stored
from reminderd.store.tables import Medicine, Occurrence, Reminder, Stock
from reminderd.views import mishaps, units, wording
from reminderd.when.instants import DAY
from reminderd.when.quantities import Quantity

MOST_NAMED = 4


def describe(actor: Actor, reminder: Reminder) -> Iterator[str]:
    """Yields which medicine a reminder is, and its limits. A carer must not learn whether a name is known."""
    if doses.is_as_needed(reminder):
        yield actor.translator.say("💊 As needed. It never rings: tell me when you take it.")
        yield from [f"👤 {reminder.dependant}"] if reminder.dependant else []
    elif reminder.medicine and not actor.person:
        yield f"💊 {names(reminder.medicine)}"
    if _has_given_dose(reminder):
        yield from _given_dose(actor, reminder)
    if reminder.medicine and cabinet.sees_limits(actor, reminder):
        yield from limits(actor, reminder.medicine, [reminder])


def names(medicine: Medicine) -> str:
    name = f"{medicine.name} ({', '.join(medicine.other_names)})" if medicine.other_names else medicine.name
    return f"{name} · 👤 {medicine.dependant}" if medicine.dependant else name


def limits(
    actor: Actor, medicine: Medicine, shown: Sequence[Reminder], *, on_paper: bool = False
) -> Iterator[str]:
    """Yields a medicine's limits, and what a dose of some of its reminders counts for."""
    translator, say, is_for_another = actor.translator, actor.translator.say, on_paper or actor.person
    if gap := ceilings.gap_of(medicine):
        yield (
            say("Gap between doses: at least {gap}", gap=translator.duration(gap))
            if is_for_another
            else say("Your gap between doses: at least {gap}", gap=translator.duration(gap))
        )
    if not (most := ceilings.most_of(medicine)):
        if timedelta() < gap < DAY and any(map(doses.is_as_needed, shown)):
            yield translator.say(
                "No most for a day is set. Is there one? Say it like: {name} max … doses a day",
                name=medicine.name,
            )
        return
    yield (
        say("Maximum in any 24 hours: {most}", most=_amount(actor, most))
        if is_for_another
        else say("Your most in any 24 hours: {most}", most=_amount(actor, most))
    )
    for reminder in shown if most.unit else ():
        size = ceilings.size_of_next(actor.session, medicine, reminder)
        words = units.quantity(translator, size, most.unit) if size else None
        yield _dose_uses(actor, reminder, words, is_named=len(shown) > 1, in_limit=True)


def standing(actor: Actor, reminder: Reminder) -> Iterator[str]:
    """Yields when the user's own limits allow the next dose, by all the doses of the medicine."""
    translator, medicine = actor.translator, reminder.medicine
    if not (medicine and medicine.ceiling):
        return
    if not cabinet.sees_every_dose(actor, medicine):
        yield translator.say("You do not see every dose of this, so I cannot tell you what its limits allow.")
        return
    now = ceilings.standing(actor.session, medicine, reminder, actor.now)
    if most := ceilings.most_of(medicine):
        used = _amount(actor, most._replace(number=now.used))
        yield translator.say(
            "In the last 24 hours: {used}. Your most: {most}.", used=used, most=_amount(actor, most)
        )
    for row in now.unmarked[-MOST_NAMED:]:
        yield translator.say(
            "⚠️ “{dose}”, due {when}, is not marked, and may have been taken.", **_named(actor, row)
        )
    for row in now.unmeasured[-MOST_NAMED:]:
        yield translator.say(
            "⚠️ I cannot tell how much “{dose}”, due {when}, counts towards your most.", **_named(actor, row)
        )
    for row in now.related[-MOST_NAMED:]:
        if actor.can_see(row.reminder) or not (actor.person or actor.chat.is_group):
            yield translator.say(
                "⚠️ “{dose}”, due {when}, may have the same medicine in it, and is not counted here.",
                **_named(actor, row),
            )
    if now.is_too_large:
        yield translator.say("⚠️ One dose alone may be over your most.")
    yield from mishaps.hole(actor, now.hole)
    if now.free_at:
        yield translator.say(
            "By your own limits, the next is not before {when}.",
            when=translator.brief(now.free_at, actor.now),
        )
    if now.free_either_way_at and now.free_either_way_at != now.free_at:
        when = translator.brief(now.free_either_way_at, actor.now)
        yield translator.say(
            "If what is not marked was taken, your own limits allow the next only from {when}.", when=when
        )
    if now.allows_another:
        yield translator.say("By the doses logged here, your own limits allow another now.")
    yield from _next_scheduled(actor, medicine)


def after_logging(actor: Actor, reminder: Reminder, rows: list[Occurrence]) -> list[str]:
    """Returns what some doses that have just been marked do to the user's own limits."""
    medicine = reminder.medicine
    if not (medicine and medicine.ceiling and cabinet.sees_every_dose(actor, medicine)):
        return []
    warnings = [caution for row in rows for caution in cautions(actor, row)]
    return [*warnings, *(standing(actor, reminder) if doses.is_as_needed(reminder) else ())]


def cautions(actor: Actor, row: Occurrence) -> Iterator[str]:
    """Yields a warning for each limit that a dose which was taken has reached or broken."""
    translator, medicine = actor.translator, row.reminder.medicine
    if not (medicine and medicine.ceiling and doses.taken_at(row)):
        return
    if (distance := ceilings.gap_broken_by(actor.session, medicine, row)) is not None:
        yield translator.say(
            "⚠️ That is sooner than your gap of {gap}: only {distance} from another dose.",
            gap=translator.duration(ceilings.gap_of(medicine)),
            distance=translator.rough_duration(distance),
        )
    most = ceilings.most_of(medicine)
    if most and (used := ceilings.most_in_a_day_with(actor.session, medicine, row)) >= most.number:
        over = translator.say("⚠️ That is over your most of {most} in 24 hours.", most=_amount(actor, most))
        reached = translator.say("⚠️ That reaches your most of {most} in 24 hours.", most=_amount(actor, most))
        yield over if used > most.number else reached


def before_dose(actor: Actor, reminder: Reminder) -> list[str]:
    """Returns a warning for a ring, if the doses already taken leave no room in the user's limits."""
    medicine = reminder.medicine
    own = stored.reminders_of(actor.session, medicine) if medicine and medicine.ceiling else []
    if not (medicine and any(map(doses.is_as_needed, own))):
        return []
    free_at = ceilings.standing(actor.session, medicine, reminder, actor.now).free_at
    if free_at is None or free_at - actor.now <= doses.LATE_AFTER:  # Nobody takes each dose on the minute.
        return []
    when = actor.translator.brief(free_at, actor.now)
    return [f"⚠️ {actor.translator.say('By your own limits, the next is not before {when}.', when=when)}"]


def stock_lines(actor: Actor, stock: Stock) -> list[str]:
    """Returns how many are left, and how long they last. A carer sees it under the name that was shared."""
    seen = _seen(actor, stock)
    actor = actor.about(seen[-1]) if seen else actor
    translator, ahead = actor.translator, supply.forecast(actor.session, stock, actor.now)
    name = cabinet.name_of(seen[-1]) if actor.person else stock.medicine.name
    name += f" ({stock.medicine.dependant})" if stock.medicine.dependant else ""
    left = translator.say(
        "📦 {name}: {left} left", name=name, left=units.quantity(translator, ahead.left, stock.unit)
    )
    if stock.strength and not (stock.unit or stock.is_strength_assumed):
        left += f" ({units.amount(translator, stock.strength)})"
    hole = holes.latest_since(actor.session, supply.counted_at(stock))
    lines = [*wording.whose(actor), left, *mishaps.hole(actor, hole)]
    if ahead.unmarked:
        lines.append(
            translator.say(
                "Doses that are not marked may have used {n} more, which I allow for.",
                n=units.quantity(translator, ahead.unmarked),
            )
        )
    if not ahead.is_known:
        lines.append(
            translator.say("I do not know how much of it a dose uses, so I cannot say when it runs out.")
        )
    elif ahead.runs_out and ahead.runs_out <= actor.now:
        lines.append(translator.say("That is not enough for the next dose."))
    elif ahead.runs_out:
        day = translator.date(actor.day_of(ahead.runs_out))
        exact = translator.say("It runs out on {day}.", day=day)
        guess = translator.say("At the rate of the last two weeks, it runs out on {day}.", day=day)
        lines.append(guess if any(map(doses.is_as_needed, seen)) else exact)
    elif not any(map(supply.use_of(actor.session, stock), map(supply.newest_dosage, seen))):
        lines.append(translator.say("The present dose does not come from these."))
    elif any(each.is_paused and not timing.paused_until(each) for each in seen):
        lines.append(translator.say("It is paused, so I cannot say when it runs out."))
    elif not all(map(doses.is_as_needed, seen)):
        lines.append(translator.say("That is enough for all the doses that I can see ahead."))
    if ahead.long_after:
        day = translator.date(actor.day_of(ahead.long_after))
        lines.append(translator.say("You need more for the dose on {day}.", day=day))
    return lines


def stock_receipt(actor: Actor, stock: Stock, was: float | None) -> str:
    lines, ahead = stock_lines(actor, stock), supply.forecast(actor.session, stock, actor.now)
    if was and 0 < was != ahead.left and cabinet.sees_every_dose(actor, stock.medicine):
        before = units.quantity(actor.translator, was, stock.unit)
        lines.append(actor.translator.say("The count before this was {n}.", n=before))
    running, use = cabinet.in_use(actor.session, stock.medicine), supply.use_of(actor.session, stock)
    happened = events.of_reminders(events.of_turn(actor.session, actor.turn.id)) if actor.turn else []
    new = {event.reminder_id for event in happened if events.Happened.SET in event.what}
    for reminder in running[:MOST_NAMED]:
        used = use(dose := supply.next_dosage(reminder))
        is_told_above = reminder.id in new and _has_given_dose(reminder) and used and used == dose.quantity
        if used != 0 and not is_told_above:
            size = units.quantity(actor.translator, used, stock.unit) if used else None
            lines.append(_dose_uses(actor, reminder, size, is_named=len(running) > 1))
    if ahead.is_known and not ahead.warnings_due(actor.now):
        lines.append(_promise(actor, stock, ahead))
    return "\n".join(lines)


def stock_after_change(actor: Actor, reminder: Reminder) -> Iterator[str]:
    """Yields what a new amount takes from the stock, and asks if the tablets may have changed with it."""
    say, dose = actor.translator.say, supply.newest_dosage(reminder)
    stocks = cabinet.stocks_seen(actor, reminder)
    happened = events.of_turn(actor.session, actor.turn.id) if stocks and actor.turn else []
    has_own_receipt = any(events.StockChanged(stock.id, stock.medicine_id) in happened for stock in stocks)
    used = [(stock, supply.use_of(actor.session, stock)(dose)) for stock in stocks]
    if has_own_receipt and any(quantity != 0 for _, quantity in used):
        pass  # That says what a dose uses.
    elif any(quantity is None for _, quantity in used):
        yield _dose_uses(actor, reminder, None, is_named=False)
    elif parts := [_part(actor, stock, quantity) for stock, quantity in used if quantity]:
        yield f"📦 {_dose_uses(actor, reminder, ' + '.join(parts), is_named=False)}"
    elif stocks:
        yield say("📦 I have no count of tablets of this strength.")
    if supply.tablets_in_doubt(stocks, dose):
        yield say("Have the tablets changed too?")


def stock_warning(reader: Actor, reminder: Reminder, stock_id: int | None) -> Message | None:
    """Returns the warning for a stock, or None if that has been refilled since it was queued."""
    stock = next(
        (each for each in cabinet.stocks_seen(reader, reminder) if stock_id in (None, each.id)), None
    )
    if not (stock and supply.forecast(reader.session, stock, reader.now).warnings_due(reader.now)):
        return None
    lines = [reader.translator.say("⚠️ Time for a refill."), *stock_lines(reader, stock)]
    refilled = Button(reader.translator.say("Refilled"), f"/refill {reminder.id}.{stock.id}")
    buttons = [[refilled]] if cabinet.may_count(reader, reminder) else []
    return Message("\n".join(lines), buttons, reminder.origin.get("topic"))


def _promise(actor: Actor, stock: Stock, ahead: supply.Forecast) -> str:
    translator, days = actor.translator, stock.warn_days
    if stock.warn_left:
        left = units.quantity(translator, stock.warn_left, stock.unit)
        return translator.say("I will warn you at {left} left.", left=left)
    if ahead.long_after:
        return translator.plural(
            "I will warn you {n} day before you need more.",
            "I will warn you {n} days before you need more.",
            days,
        )
    return translator.plural(
        "I will warn you {n} day before it runs out.", "I will warn you {n} days before it runs out.", days
    )


def _seen(actor: Actor, stock: Stock) -> list[Reminder]:
    own = cabinet.in_use(actor.session, stock.medicine) or stored.reminders_of(actor.session, stock.medicine)
    return list(filter(actor.can_see, own))


def _next_scheduled(actor: Actor, medicine: Medicine) -> Iterator[str]:
    running = [each for each in cabinet.in_use(actor.session, medicine) if not each.is_paused]
    coming = [
        (each.due_at, each) for each in running if each.due_at and actor.now < each.due_at < actor.now + DAY
    ]
    for at, reminder in sorted(coming, key=lambda dose: dose[0])[:1]:
        dose, when = shorten(wording.title(reminder), 60), actor.translator.brief(at, actor.now)
        yield actor.translator.say("“{dose}” is due {when}, and will count too.", dose=dose, when=when)


def _dose_uses(
    actor: Actor, reminder: Reminder, size: str | None, *, is_named: bool, in_limit: bool = False
) -> str:
    say = actor.translator.say
    if size and in_limit:
        words = say("One dose counts as {size}.", size=size)
    elif size:
        words = say("One dose uses {size}.", size=size)
    else:
        words = say(
            "How much does one dose use? Tell me like: a dose of {name} is 5 ml",
            name=cabinet.name_of(reminder),
        )
    return actor.translator.labelled(shorten(wording.title(reminder), 60), words) if is_named else words


def _has_given_dose(reminder: Reminder) -> bool:
    """Returns whether a medicine's dose is one that its text does not say."""
    is_medicine = bool(reminder.medicine and not reminder.problem)
    return is_medicine and reminder.dosage != cabinet.read_dosage(reminder.text)


def _given_dose(actor: Actor, reminder: Reminder) -> Iterator[str]:
    """Yields what the next dose takes, by the fields that it was given."""
    translator, dose = actor.translator, supply.next_dosage(reminder)
    strength = units.amount(translator, dose.strength) if dose.strength else ""
    if dose.quantity:
        size = units.quantity(translator, dose.quantity, dose.unit or "")
        each = f" ({strength})" if dose.is_drawn else f" × {strength}"
        yield _dose_uses(actor, reminder, size + each if strength else size, is_named=False)
    elif strength:
        yield _dose_uses(actor, reminder, strength, is_named=False)


def _part(actor: Actor, stock: Stock, quantity: float) -> str:
    size = units.quantity(actor.translator, quantity, stock.unit)
    if stock.unit or not stock.strength:
        return size
    return f"{size} × {units.amount(actor.translator, stock.strength)}"


def _named(actor: Actor, row: Occurrence) -> dict[str, str]:
    return {"dose": shorten(wording.dose(row), 60), "when": actor.translator.brief(row.due_at, actor.now)}


def _amount(actor: Actor, quantity: Quantity) -> str:
    if quantity.unit:
        return units.quantity(actor.translator, *quantity)
    return actor.translator.plural("{n} dose", "{n} doses", round(quantity.number))
