"""A plan's stages and changes of amount, each on a line with its dates."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime

from reminderd.core import timing
from reminderd.core.actor import Actor
from reminderd.plans.overriding import not_over
from reminderd.plans.version import Override
from reminderd.store import versions
from reminderd.store.tables import Reminder
from reminderd.text.language import Translator
from reminderd.views import wording
from reminderd.views.rules import describe_rule
from reminderd.when import routines
from reminderd.when.instants import DAY, SECOND, localize, wall_time
from reminderd.when.plan import Plan

MOST_LINES = 8


def lines(actor: Actor, reminder: Reminder) -> list[str]:
    translator, rest = actor.translator, timing.remainder_of(reminder)
    version = versions.version_of(reminder)
    dated = [each for each in version.overrides if each.amount or each.clocks]
    overruled_from = min((each.start for each in dated if each.start and not each.end), default=datetime.max)
    found = []
    if rest.plan.stages and rest.next:
        found = list(_stages(actor, rest.plan.continued(rest.next), overruled_from))
    if len(found) > MOST_LINES:
        more = translator.plural("…{n} more stage", "…{n} more stages", len(found) - MOST_LINES + 1)
        found[MOST_LINES - 2 : -1] = [more]
    if found and rest.plan.cycles and routines.period_days(rest.plan) != 1:
        found.append(translator.say("…and round again"))
    current = not_over(dated, version.wall(timing.paused_until(reminder) or actor.now))
    current += [] if rest.plan.stages else _afterwards(reminder, current)
    current.sort(key=lambda each: each.start or datetime.min)
    found += [translator.say("Except:")] if found and any(each.end for each in current) else []
    return found + [f"• {_dated_amount(translator, each)}" for each in current]


def _afterwards(reminder: Reminder, current: Sequence[Override]) -> list[Override]:
    """Returns the amounts that come back after those for a while."""
    zone, starts = versions.plan_of(reminder).zone, {each.start for each in current if each.amount}
    ends = [each.end for each in current if each.amount and each.end and each.end not in starts]
    following = {end: next(timing.doses_after(reminder, localize(end, zone) - SECOND), None) for end in ends}
    return [Override(end, amount=dose.amount) for end, dose in following.items() if dose and dose.amount]


def _dated_amount(translator: Translator, override: Override) -> str:
    """Returns an amount or times that apply on some days, with those days."""
    first = override.start.date() if override.start else translator.today
    last = override.end and (override.end - SECOND).date()
    what = override.amount or translator.join(list(map(translator.clock, override.clocks)))
    return _days(translator, first or date.min, last, what)


def _days(translator: Translator, first: date, last: date | None, what: str) -> str:
    if last is None:
        return translator.say("From {day}: {what}", day=translator.date(first), what=what)
    return translator.labelled(wording.day_range(translator, first, last), what)


def _stages(actor: Actor, plan: Plan, overruled_from: datetime) -> Iterator[str]:
    """Yields a line for each stage that is left. A cycle shows each of its stages whole at least once."""
    translator, end = actor.translator, plan.last

    def day_of(instant: datetime) -> date:
        return wall_time(instant, plan.zone).date()

    if routines.period_days(plan) == 1:
        for clock, amount in sorted(routines.amounts_by_clock(plan).items()):
            yield "• " + translator.labelled(translator.clock(clock), amount or "")
        return
    passes = plan.stage_times()
    present = next(passes, None)
    is_part_way = plan.cycles and present and present.times.total != present.stage.count
    for _ in range(len(plan.stages) + bool(is_part_way)):
        if present is None or (end and present.times.first > end):
            return
        (stage, times), present = present, next(passes, None)
        last = min(filter(None, [times.last, end]), default=None)
        amount = stage.amount if wall_time(times.first, plan.zone) < overruled_from else None
        rule = describe_rule(times.endless, translator) if stage.rule or not amount else None
        what = ", ".join(filter(None, [amount, rule]))
        yield "• " + _days(translator, day_of(times.first), last and day_of(last), what)
        if stage.break_days and present and last and last != end:
            resumes = day_of(present.times.first)
            begins = resumes - stage.break_days * DAY
            yield "• " + _days(translator, begins, resumes - DAY, translator.say("break"))
