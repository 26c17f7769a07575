"""A plan's stages and changes of amount, each on a line with its dates."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from reminderd.core import plans
from reminderd.core.actor import Actor
from reminderd.store.tables import Reminder
from reminderd.views.rules import describe_rule
from reminderd.when import routines
from reminderd.when.instants import wall_time
from reminderd.when.plan import Plan

MOST_LINES = 8


def lines(actor: Actor, reminder: Reminder) -> list[str]:
    translator, course = actor.translator, plans.course_of(reminder)
    found = (
        list(_stages(actor, course.plan.continued(course.next), reminder))
        if reminder.plan and course.next
        else []
    )
    if len(found) > MOST_LINES:
        more = translator.plural("…{n} more stage", "…{n} more stages", len(found) - MOST_LINES + 1)
        found[MOST_LINES - 2 : -1] = [more]
    if found and course.plan.cycles and routines.period_days(course.plan) != 1:
        found.append(translator.say("…and round again"))
    for change in reminder.amounts:
        day = translator.date(datetime.fromisoformat(change["start"]).date())
        found.append("• " + translator.say("From {day}: {what}", day=day, what=change["amount"]))
    return found


def _stages(actor: Actor, plan: Plan, reminder: Reminder) -> Iterator[str]:
    """Yields a line for each stage that is left. A cycle shows each of its stages whole at least once."""
    translator, end = actor.translator, plan.last
    overruled_from = min((change["start"] for change in reminder.amounts), default="9")

    def day_of(instant: datetime) -> date:
        return wall_time(instant, plan.zone).date()

    def line(first: date, last: date | None, what: str) -> str:
        start = translator.date(first)
        if last is None:
            return "• " + translator.say("From {day}: {what}", day=start, what=what)
        span = translator.say("{first} to {last}", first=start, last=translator.date(last))
        return "• " + translator.labelled(start if first == last else span, what)

    if routines.period_days(plan) == 1:
        slots = plan.endless.upcoming(plan.first, plan.cycle_length)
        doses = sorted((wall_time(slot, plan.zone).time(), plan.amount_at(slot) or "") for slot in slots)
        yield from ("• " + translator.labelled(translator.clock(clock), amount) for clock, amount in doses)
        return
    stretches = plan.stretches()
    stretch = next(stretches, None)
    is_part_way = plan.cycles and stretch and stretch.times.total != stretch.stage.count
    for _ in range(len(plan.stages) + bool(is_part_way)):
        if stretch is None or (end and stretch.times.first > end):
            return
        (stage, times), stretch = stretch, next(stretches, None)
        last = min(filter(None, [times.last, end]), default=None)
        amount = stage.amount if wall_time(times.first, plan.zone).isoformat() < overruled_from else None
        rule = describe_rule(times.endless, translator) if stage.rule or not amount else None
        yield line(day_of(times.first), last and day_of(last), ", ".join(filter(None, [amount, rule])))
        if stage.break_days and stretch and last and last != end:
            resumes = day_of(stretch.times.first)
            yield line(
                resumes - timedelta(days=stage.break_days),
                resumes - timedelta(days=1),
                translator.say("break"),
            )
