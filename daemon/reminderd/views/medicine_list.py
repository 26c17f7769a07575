"""The list of someone's medicines, for /meds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice, takewhile

from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.messages import Message, shorten
from reminderd.medicines import cabinet
from reminderd.store import occurrences, reminders
from reminderd.store.tables import Medicine, Reminder, ReminderStatus
from reminderd.views import medicines as words
from reminderd.views import outlook, plan_changes, stages, wording
from reminderd.when.amounts import with_amount
from reminderd.when.instants import DAY, SECOND

STOPPED_LATELY = timedelta(days=30)
MOST_LISTED = 40
MOST_IN_A_DAY = 24
WIDTH = 90


def listing(actor: Actor, found: Sequence[Reminder]) -> Message:
    """Returns the medicines of some reminders, and then those that were stopped lately."""
    say, running = actor.translator.say, in_use(found)
    blocks = [
        "\n".join(_entry(actor, medicine, own)) for medicine, own in list(running.items())[:MOST_LISTED]
    ]
    none = say("No medicines are set. Try: ramipril 5mg every day at 8am")
    blocks = blocks or [say("Nothing is shared yet.") if actor.person else none]
    blocks += wording.more_reminders(actor.translator, len(running) - MOST_LISTED)
    if stopped := stopped_lately(found, actor.now)[-MOST_LISTED:]:
        lines = [
            f"• {shorten(last_label(actor, each), WIDTH)} · {_day(actor, stopped_at(each))}"
            for each in stopped
        ]
        blocks.append("\n".join([say("Stopped lately:"), *lines]))
    blocks += wording.partial(actor)
    return Message("\n\n".join([*wording.whose(actor), *blocks]))


def by_medicine(found: Sequence[Reminder]) -> dict[Medicine, list[Reminder]]:
    """Groups the reminders of medicines, in the order of their names. Chores are left out."""
    groups = defaultdict(list)
    for reminder in sorted(found, key=lambda reminder: (doses.is_as_needed(reminder), reminder.id)):
        if reminder.medicine:
            groups[reminder.medicine].append(reminder)
    return dict(sorted(groups.items(), key=lambda group: (group[0].dependant, group[0].name)))


def in_use(found: Sequence[Reminder]) -> dict[Medicine, list[Reminder]]:
    return by_medicine([each for each in found if each.status in reminders.UNFINISHED])


def stopped_at(reminder: Reminder) -> datetime:
    return reminder.cancelled_at or reminder.fired_through


def stopped_lately(found: Sequence[Reminder], now: datetime) -> list[Reminder]:
    """Returns the repeats and logs of medicines that have been cancelled or have ended, oldest first."""
    ended = (each for each in found if each.status in (ReminderStatus.DONE, ReminderStatus.CANCELLED))
    lasting = (each for each in ended if each.medicine and (each.rule or doses.is_as_needed(each)))
    return sorted((each for each in lasting if now - stopped_at(each) <= STOPPED_LATELY), key=stopped_at)


def last_label(actor: Actor, reminder: Reminder) -> str:
    latest = occurrences.history(actor.session, reminder.id, limit=1)
    return doses.label_of(latest[0]) if latest else reminder.text


def todays_label(actor: Actor, reminder: Reminder) -> str:
    """Returns a reminder's text with the amounts of today's doses, or else of its next."""
    if doses.is_as_needed(reminder) or reminder.problem:
        return reminder.text
    start = actor.start_of(actor.today)
    past = occurrences.of_reminders(actor.session, [reminder.id], start, actor.now + SECOND)
    amounts = [row.amount for row in past if row.former_medicine_id is None]
    coming = takewhile(lambda dose: dose.at < start + DAY, timing.doses_after(reminder, actor.now))
    amounts += (dose.amount for dose in islice(coming, MOST_IN_A_DAY))
    today = [amount for amount in dict.fromkeys(amounts) if amount]
    return with_amount(reminder.text, " / ".join(today)) if today else wording.title(reminder)


def _entry(actor: Actor, medicine: Medicine, own: Sequence[Reminder]) -> Iterator[str]:
    translator = actor.translator
    for reminder in own:
        today, following = todays_label(actor, reminder), wording.title(reminder)
        yield f"💊 {shorten(today, WIDTH)}"
        yield f"#{reminder.id} {times_of(actor, reminder)}"
        if today != following:
            yield translator.say("Next: {when}", when=shorten(following, WIDTH))
    yield from facts(actor, medicine, own)


def facts(actor: Actor, medicine: Medicine, own: Sequence[Reminder]) -> Iterator[str]:
    """Yields since when a medicine is taken, its last change, its other names, its limits and its stocks."""
    translator = actor.translator
    yield translator.say("Since {day}", day=_day(actor, min(plan_changes.began(actor, one) for one in own)))
    if told := [each for reminder in own for each in plan_changes.changes_of(actor, reminder)[-1:]]:
        yield translator.say(
            "Last changed {change}", change=shorten(plan_changes.line(actor, max(told)), 2 * WIDTH)
        )
    if medicine.other_names and not actor.person:
        yield translator.say("Also called: {names}", names=", ".join(medicine.other_names))
    if any(cabinet.sees_limits(actor, each) for each in own):
        yield from words.limits(actor, medicine, [])
    for stock in cabinet.stocks_seen(actor, own[0]):
        yield " · ".join(line for line in words.stock_lines(actor, stock) if line not in wording.whose(actor))


def plan_lines(actor: Actor, reminder: Reminder) -> list[str]:
    """Returns a running reminder's times, and then any stages and its end."""
    lines = [times_of(actor, reminder)]
    if doses.is_as_needed(reminder) or reminder.problem:
        return lines
    return [*lines, *stages.lines(actor, reminder), *outlook.ending(actor, reminder)]


def times_of(actor: Actor, reminder: Reminder) -> str:
    translator = actor.translator
    if doses.is_as_needed(reminder):
        return translator.say("As needed")
    if reminder.problem:
        return translator.say("This reminder is damaged and will not ring. Please set it again.")
    times = (
        wording.repeat(actor, reminder) if reminder.rule else translator.moment(reminder.due_at or actor.now)
    )
    return f"{times} · ⏸ {wording.pause(actor, reminder)}" if reminder.is_paused else times


def _day(actor: Actor, instant: datetime) -> str:
    return actor.translator.date(actor.day_of(instant))
