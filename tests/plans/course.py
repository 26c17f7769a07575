"""A plan and its record, with no bot around them. It is Tuesday 10 March 2026, 14:00, in New York."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, islice
from zoneinfo import ZoneInfo

from reminderd.plans import changes
from reminderd.plans.owed import arrived, owed
from reminderd.plans.record import DoseEntry, Fate, Record
from reminderd.plans.replan import replan
from reminderd.plans.version import Override, Version
from reminderd.when.plan import GivenStage, Plan

NEW_YORK, TOKYO, LOS_ANGELES = map(ZoneInfo, ["America/New_York", "Asia/Tokyo", "America/Los_Angeles"])
DAILY, TWICE = "FREQ=DAILY", "FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0"
TAPER = [GivenStage(days=2, amount="40mg"), GivenStage(days=2, amount="20mg")]


def wall(words):
    """Reads "11 08:00", or a day alone, in March 2026."""
    return datetime.fromisoformat(f"2026-03-{words}")


def at(words, zone=NEW_YORK):
    return wall(words).replace(tzinfo=zone).astimezone(UTC)


def plan(start, rule=DAILY, stages=(), cycles=False):
    times = Plan(wall(start), NEW_YORK, rule)
    return Plan.in_stages(times, stages, cycles=cycles) if stages else times


def override(start, end, **effect):
    return Override(start and wall(start), end and wall(end), **effect)


class Course:
    """Does to a record what firing and the verbs do to rows."""

    def __init__(self, *arguments, amount=None, **options):
        self.now, self.ids = at("10 14:00"), count(1)
        self.version = Version(plan(*arguments, **options), self.now, follows_user=True, amount=amount)
        self.record = Record(0, self.now)

    def wait(self, until, fate=Fate.TAKEN):
        self.now = at(until)
        doses, _, self.record = arrived(self.version, self.record, self.now)
        for dose in doses:
            if dose.silence:
                self._add(dose, Fate.PASSED_OVER)
            else:
                taken = dose.at if fate is Fate.TAKEN else None
                self._add(dose, fate, rang_at=dose.at, taken_at=taken, answered_at=taken)
        return self

    def answer_ahead(self, due, fate, **fields):
        (dose,) = (dose for dose in islice(owed(self.version, self.record), 99) if dose.at == at(due))
        self._add(
            dose, fate, answered_at=self.now, taken_at=self.now if fate is Fate.TAKEN else None, **fields
        )
        return self

    def snooze(self, until):
        self.record = self.record.changing(
            replace(self.record.unanswered, fate=Fate.WAITING, rings_at=at(until))
        )
        return self

    def change(self, change):
        self.version, self.record = replan(self.version, self.record, change, self.now)
        return self

    def move(self, *arguments, **options):
        return self.change(changes.NewTimes(plan(*arguments, **options), follows_user=True))

    def coming(self, most=6, after=None):
        """Each dose's day and time on the plan's clock, and any number and amount."""
        version = self.version
        return [
            " ".join(str(part) for part in parts if part)
            for dose in islice(owed(version, self.record, after and at(after)), most)
            for parts in [(f"{version.wall(dose.at):%d %R}", version.number_of(dose.serial), dose.amount)]
        ]

    def _add(self, dose, fate, **fields):
        number = self.version.number_of(dose.serial)
        entry = DoseEntry(next(self.ids), dose.serial, dose.at, fate, number, dose.amount, **fields)
        self.record = self.record.with_entries(
            sorted([*self.record.entries, entry], key=lambda each: each.due)
        )
