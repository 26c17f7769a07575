"""The pages that list all reminders, with the week ahead, and all medicines."""

from collections import defaultdict
from datetime import date

from reminderd.core.actor import Actor
from reminderd.readers import which_reminder
from reminderd.readers.handlers.record import every_medicine
from reminderd.store.tables import Reminder, ReminderStatus
from reminderd.views import days, lists, medicine_list, outlook, wording
from reminderd.web import today
from reminderd.web.visits import Visit
from reminderd.when.instants import DAY

MOST_IN_A_DAY = 5


def reminders_page(visit: Visit) -> str:
    actor, words = visit.actor, visit.query.get("words", "").strip()
    found = which_reminder.listed(actor, lists.matching(words) if words else None)
    paged = visit.paged(found)
    week = _week(actor, found) if found and not words and paged.number == 1 else {}
    lines = {reminder: _summary(actor, reminder) for reminder in paged.items}
    return visit.page("reminders", words=words, paged=paged, lines=lines, week=week, most=MOST_IN_A_DAY)


def medicines_page(visit: Visit) -> str:
    actor = visit.actor
    found = every_medicine(actor)
    running = medicine_list.in_use(found)
    paged = visit.paged([each for own in running.values() for each in own])
    cards = [
        (
            [
                (each, medicine_list.todays_label(actor, each), medicine_list.plan_lines(actor, each))
                for each in own
            ],
            list(medicine_list.facts(actor, medicine, running[medicine])),
        )
        for medicine, own in medicine_list.by_medicine(paged.items).items()
    ]
    stopped = [
        (medicine_list.last_label(actor, each), actor.day_of(medicine_list.stopped_at(each)))
        for each in medicine_list.stopped_lately(found, actor.now)[-medicine_list.MOST_LISTED :]
    ]
    return visit.page("medicines", paged=paged, cards=cards, stopped=stopped)


def _week(actor: Actor, found: list[Reminder]) -> dict[date, tuple[list[today.Slot], int]]:
    """Returns what is to come on each of seven days, and a count of what is the same on all of them."""
    start, end = days.edges(actor, actor.today, actor.today + 6 * DAY)
    daily = set(days.same_every_day(actor, found, start, end))
    by_day = defaultdict[date, list[today.Slot]](list)
    for slot in today.slots(actor, [each for each in found if each not in daily], actor.now, end):
        by_day[actor.day_of(slot.at)] += [] if slot.is_answered else [slot]
    return {actor.today + n * DAY: (by_day[actor.today + n * DAY], len(daily)) for n in range(7)}


def _summary(actor: Actor, reminder: Reminder) -> tuple[str, list[str]]:
    say = actor.translator.say
    if reminder.status == ReminderStatus.DONE:
        return reminder.text, [say("Not marked done")]
    lines = [medicine_list.times_of(actor, reminder)]
    if reminder.status == ReminderStatus.FAILED:
        lines.append(say("Not delivered"))
    elif reminder.rule and reminder.due_at and not reminder.is_paused:
        lines.append(say("Next: {when}", when=outlook.moment(actor, reminder.due_at)))
    return wording.title(reminder), lines
