"""The fields that say when a reminder rings: filling them from a plan, and making a plan of them."""

from datetime import datetime, time

from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.checks import check_time
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal
from reminderd.web import units
from reminderd.web.fields import NEEDED, Form
from reminderd.when.instants import SECOND, localize, wall_time
from reminderd.when.plan import MOST_STAGES, GivenStage, Plan
from reminderd.when.rules import CLOCK_PARTS, END_PARTS, WEEKDAYS
from reminderd.when.schedule import Schedule, with_times

RULES = {
    "once": "",
    "daily": "FREQ=DAILY",
    "weekly": "FREQ=WEEKLY;BYDAY={weekdays}",
    "days": "FREQ=DAILY;INTERVAL={every}",
    "hours": "FREQ=HOURLY;INTERVAL={every}",
    "monthly": "FREQ=MONTHLY",
    "yearly": "FREQ=YEARLY",
}
SEVERAL_A_DAY = ("daily", "weekly", "days")
CLOCKS = [f"time{n}" for n in range(6)]
WHEN = ["repeat", "every", "start", *CLOCKS, *WEEKDAYS]
STAGES = [(f"stage-days{n}", f"stage-amount{n}") for n in range(MOST_STAGES)]


def fields_of(actor: Actor, reminder: Reminder) -> dict[str, str]:
    """Returns the values that show a reminder's times. A repeat that they cannot show is "keep"."""
    if doses.is_as_needed(reminder):
        return {"repeat": "needed"}
    plan = versions.plan_of(reminder)
    times = timing.remainder_of(reminder).times
    first = wall_time(
        reminder.due_at if not plan.rule and reminder.due_at else times.first,
        times.zone if plan.rule else actor.zone,
    )
    clocks, repeat = times.clocks or (first.time(),), _repeat_of(times)
    most_clocks = len(CLOCKS) if repeat in SEVERAL_A_DAY else 1
    if len(clocks) > most_clocks or any(stage.rule for stage in plan.stages):
        repeat = "keep"
    is_under_way = repeat in ("daily", "weekly") and (reminder.come or plan.first <= actor.now)
    weekdays = times.parts.get("BYDAY", WEEKDAYS[first.weekday()]).split(",") if repeat == "weekly" else []
    return {
        "repeat": repeat,
        "every": times.parts.get("INTERVAL", "1" if repeat == "hours" else ""),
        "start": (wall_time(actor.now, times.zone) if is_under_way else first).date().isoformat(),
        **{name: f"{clock:%H:%M}" for name, clock in zip(CLOCKS, clocks, strict=False)},
        **dict.fromkeys(weekdays, "on"),
    }


def stage_rows(form: Form) -> list[tuple[str, str]]:
    """Returns the fields of the stages that are filled in, and of a few more."""
    filled = max((n for n, names in enumerate(STAGES, 1) if any(map(form.text, names))), default=0)
    return STAGES[: filled + (2 if filled else 4)]


def has_stages(form: Form) -> bool:
    return any(form.text(name) for names in STAGES for name in names)


def read_plan(actor: Actor, form: Form, old: Reminder | None = None) -> Plan | None:
    """Returns the plan that a form gives, or None if a field is wrong."""
    schedule = None
    with form.checking("start"):
        is_kept = old and form.text("repeat") == "keep"
        schedule = timing.remainder_of(old).times.endless if old and is_kept else _schedule(actor, form, old)
    steps, length, last_day = _stages(actor, form), form.count("days"), form.day("until")
    if length and last_day:
        form.refuse("until", Refusal("Give a number of days or a last day, but not both."))
    if form.errors or schedule is None:
        return None
    with form.checking("days" if length else "until"):
        count = (
            Plan.in_stages(schedule, [GivenStage(days=length)]).total if length and schedule.rule else None
        )
        if schedule.rule and (count or last_day):
            schedule = Plan.of(schedule.ending(count=count, day=last_day)).validated()
    with form.checking(STAGES[0][0]):
        if steps and schedule.rule:
            plan = Plan.in_stages(schedule, steps, cycles=bool(form.text("cycles")))
        else:
            plan = Plan.of(schedule)
    return None if form.errors else plan


def _repeat_of(times: Schedule) -> str:
    parts = {name: value for name, value in times.parts.items() if name not in END_PARTS}
    frequency, is_each = parts.pop("FREQ", None), parts.pop("INTERVAL", "1") == "1"
    if frequency == "HOURLY" and not parts:
        return "hours"
    narrowing = parts.keys() - CLOCK_PARTS - ({"BYSETPOS"} if "BYHOUR" in parts else set())
    match frequency:
        case None:
            return "once"
        case "DAILY" if not narrowing:
            return "daily" if is_each else "days"
        case "WEEKLY" if is_each and narrowing <= {"BYDAY"}:
            return "weekly"
        case "MONTHLY" | "YEARLY" if is_each and not parts:
            return frequency.lower()
    return "keep"


def _schedule(actor: Actor, form: Form, old: Reminder | None) -> Schedule | None:
    repeat = form.choice("repeat", RULES)
    form.require("start", *(["every"] if "{every}" in RULES[repeat] else []))
    day, every = form.day("start"), form.count("every") if "{every}" in RULES[repeat] else None
    names = CLOCKS if repeat in SEVERAL_A_DAY else CLOCKS[:1]
    clocks = sorted({clock for name in names if (clock := form.clock(name))})
    weekdays = ",".join(name for name in WEEKDAYS if form.text(name))
    if not any(map(form.text, names)):
        form.refuse(CLOCKS[0], NEEDED)
    if repeat == "weekly" and not weekdays:
        form.refuse("weekdays", Refusal("Choose at least one day."))
    if form.errors or day is None:
        return None
    was = versions.plan_of(old) if old and old.rule else None
    zone, is_named = (was.zone, was.zone_named) if was else (actor.zone, False)
    rule, start = RULES[repeat].format(weekdays=weekdays, every=every), datetime.combine(day, clocks[0])
    if repeat not in SEVERAL_A_DAY or day < wall_time(actor.now, zone).date():
        check_time(actor, localize(start, zone))
        start = localize(start, zone) if repeat == "hours" else start
        return Schedule.checked(start, zone, rule or None, zone_named=is_named)
    after = max(actor.now, localize(datetime.combine(day, time()), zone) - SECOND)
    rule = with_times(rule, clocks) if clocks[1:] else rule
    return Schedule.starting(after, zone, rule, at=clocks[0], zone_named=is_named)


def _stages(actor: Actor, form: Form) -> list[GivenStage]:
    """Reads the rows that are filled in. An amount of 0 is a break."""
    steps = []
    for days, amount in (names for names in STAGES if any(map(form.text, names))):
        form.require(amount)
        number, unit = form.number(amount, may_be_zero=True), form.choice("unit", units.DOSES)
        words = units.in_words(actor.translator, number, unit) if number else None
        steps.append(GivenStage(days=form.count(days), amount=words, is_break=number == 0))
    return steps
