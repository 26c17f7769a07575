"""Short ways to write the plans and changes that the tests of `Course` share."""

from dataclasses import replace
from datetime import date, time

from reminderd.plans import changes
from reminderd.plans.record import Fate
from reminderd.plans.version import Silence
from reminderd.when import routines
from reminderd.when.plan import GivenStage
from tests.plans.course import DAILY, NEW_YORK, TWICE, at, override, plan

THRICE, EIGHT_HOURLY = "FREQ=DAILY;BYHOUR=8,14,20;BYMINUTE=0", "FREQ=HOURLY;INTERVAL=8"
FROM_DONE = "FREQ=HOURLY;INTERVAL=12;X-FROM=DONE"
BREAK = GivenStage(days=3, is_break=True)
ON_AND_OFF = [GivenStage(days=2), BREAK]
TWICE_THEN_ONCE = [
    GivenStage(days=2, amount="2mg"),
    GivenStage(days=2, amount="1mg", rule="FREQ=DAILY;BYHOUR=8"),
]
ADD_UNUSED, UNSKIP_ALL = changes.AddUnusedDoses(NEW_YORK), changes.TakeBackSkips(at("10"), at("31"))


def doses(count, rule=DAILY):
    return f"{rule};COUNT={count}"


def until(day, rule=DAILY):
    return f"{rule};UNTIL=202603{day}T235959"


def skip(start, end):
    return override(start, end, silence=Silence.SKIP)


def pause(start=None, end=None):
    return override(start, end, silence=Silence.PAUSE)


def end_on(day):
    return changes.EndOn(date(2026, 3, day))


def end_after(rings):
    return changes.EndAfterRings(rings, NEW_YORK)


def insulin(start, rule=TWICE, hours=(8, 20)):
    return routines.by_time_of_day(plan(start, rule), {time(hours[0]): "10u", time(hours[1]): "6u"})


def having(course, **fields):
    """Gives a course's version some fields from the outset."""
    course.version = replace(course.version, **fields)
    return course


def move_one(course, due, to):
    return course.answer_ahead(due, Fate.WAITING, rings_at=at(to))


def edit(course, *arguments, amount=None, **options):
    edited = replace(course.version, plan=plan(*arguments, **options), amount=amount)
    return course.change(changes.Edited(edited))


def rings(course, most=12):
    """The doses to come, on one line."""
    return ", ".join(course.coming(most))


def days(course, most=12):
    """The day of each dose to come."""
    return [int(line[:2]) for line in course.coming(most)]


def amounts(course, most=12):
    """The day and the amount of each dose to come."""
    return ", ".join(f"{line[:2]} {line.split()[-1]}" for line in course.coming(most))
