"""Words for a medicine's limits and its stock."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from reminderd.core import ceilings, doses, supply
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.store.tables import Occurrence, Reminder, Stock
from reminderd.views import mishaps, wording
from reminderd.when import quantities
from reminderd.when.instants import DAY, wall_time
from reminderd.when.quantities import Quantity, plain

NAME_LENGTH = 60


def limits(actor: Actor, reminder: Reminder) -> Iterator[str]:
    translator = actor.translator
    yield translator.say("💊 As needed. It never rings: tell me when you take it.")
    if gap := ceilings.gap_of(reminder):
        yield translator.say("Your gap between doses: at least {gap}", gap=translator.duration(gap))
    if most := ceilings.most_of(reminder):
        yield translator.say("Your most in any 24 hours: {most}", most=_amount(actor, most))


def standing(actor: Actor, reminder: Reminder) -> Iterator[str]:
    """Yields when the user's own limits allow the next dose."""
    translator, now = actor.translator, ceilings.standing(actor.session, reminder, actor.now)
    if most := ceilings.most_of(reminder):
        used = _amount(actor, most._replace(number=now.used))
        yield translator.say(
            "In the last 24 hours: {used}. Your most: {most}.", used=used, most=_amount(actor, most)
        )
    window = max(ceilings.gap_of(reminder), DAY if most else timedelta())
    yield from (doubts := mishaps.hole_since(actor, actor.now - window) if reminder.ceiling else [])
    if now.free_at:
        when = translator.brief(now.free_at, actor.now)
        yield translator.say("By your own limits, the next is not before {when}.", when=when)
    elif reminder.ceiling and not doubts:
        yield translator.say("By the doses logged here, your own limits allow another now.")


def cautions(actor: Actor, row: Occurrence) -> Iterator[str]:
    """Yields what a dose that has just been logged does to the user's own limits."""
    translator, reminder = actor.translator, row.reminder
    if (distance := ceilings.gap_broken_by(actor.session, row)) is not None:
        yield translator.say(
            "⚠️ That is sooner than your gap of {gap}: only {distance} from another dose.",
            gap=translator.duration(ceilings.gap_of(reminder)),
            distance=translator.rough_duration(distance),
        )
    most = ceilings.most_of(reminder)
    if most and (used := ceilings.most_in_a_day_with(actor.session, row)) >= most.number:
        over = translator.say("⚠️ That is over your most of {most} in 24 hours.", most=_amount(actor, most))
        reached = translator.say("⚠️ That reaches your most of {most} in 24 hours.", most=_amount(actor, most))
        yield over if used > most.number else reached


def after_logging(actor: Actor, reminder: Reminder, rows: list[Occurrence]) -> list[str]:
    if not doses.is_as_needed(reminder):
        return []
    return [*(caution for row in rows for caution in cautions(actor, row)), *standing(actor, reminder)]


def stock_lines(actor: Actor, stock: Stock) -> list[str]:
    """Returns how many are left, and how long they last. A carer sees it under the name that was shared."""
    seen = [reminder for reminder in supply.drawing_on(actor.session, stock) if actor.can_see(reminder)]
    actor = actor.about(seen[-1]) if seen else actor
    translator, ahead = actor.translator, supply.forecast(actor.session, stock, actor.now)
    name = shorten(supply.medicine_in(seen[-1].text) if seen else stock.name, NAME_LENGTH)
    unit = stock.ledger[0].get("unit", "")
    left = Quantity(ahead.left, unit if quantities.DRAWN.fullmatch(unit) else "")
    lines = [*wording.whose(actor), translator.say("📦 {name}: {left} left", name=name, left=left)]
    lines += mishaps.hole_since(actor, datetime.fromisoformat(stock.ledger[0]["at"]))
    if ahead.unmarked:
        lines.append(
            translator.say(
                "Doses that are not marked may have used {n} more, which I allow for.",
                n=plain(ahead.unmarked),
            )
        )
    if ahead.runs_out and ahead.runs_out <= actor.now:
        lines.append(translator.say("That is not enough for the next dose."))
    elif ahead.runs_out:
        day = translator.date(wall_time(ahead.runs_out, actor.zone).date())
        exact = translator.say("It runs out on {day}.", day=day)
        guess = translator.say("At the rate of the last two weeks, it runs out on {day}.", day=day)
        lines.append(guess if any(map(doses.is_as_needed, seen)) else exact)
    elif not all(map(doses.is_as_needed, seen)):
        lines.append(translator.say("That is enough for all the doses that I can see ahead."))
    return lines


def stock_receipt(actor: Actor, stock: Stock) -> str:
    lines, ahead = stock_lines(actor, stock), supply.forecast(actor.session, stock, actor.now)
    if ahead.runs_out is None or supply.warning_times(stock, ahead.runs_out)[0] > actor.now:
        lines.append(
            actor.translator.plural(
                "I will warn you {n} day before it runs out.",
                "I will warn you {n} days before it runs out.",
                stock.warn_days,
            )
        )
    return "\n".join(lines)


def stock_warning(reader: Actor, reminder: Reminder) -> Message | None:
    """Returns the warning for a reminder's stock, or None if that has been refilled since it was queued."""
    stock = supply.stock_of(reader.session, reminder)
    runs_out = stock and supply.forecast(reader.session, stock, reader.now).runs_out
    if not (stock and runs_out) or supply.warning_times(stock, runs_out)[0] > reader.now:
        return None
    lines = [reader.translator.say("⚠️ Time for a refill."), *stock_lines(reader, stock)]
    refilled = Button(reader.translator.say("Refilled"), f"/refill {reminder.id}")
    buttons = [] if reader.share_of(reminder) else [[refilled]]  # A carer only sees the stock.
    return Message("\n".join(lines), buttons, reminder.origin.get("topic"))


def _amount(actor: Actor, quantity: Quantity) -> str:
    if quantity.unit:
        return str(quantity)
    return actor.translator.plural("{n} dose", "{n} doses", round(quantity.number))
