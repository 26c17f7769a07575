"""The changes that give a plan new times: a move, another zone, an edit, an undo, and counting from Done.

Each takes three steps. `_find_start` picks the first of the new times. `Remainder` carries the stages and the
end over to it. `_begin` makes that the plan, and takes along the doses that were dealt with ahead.
"""

from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import NamedTuple

from reminderd.plans import ending, starting
from reminderd.plans.changes import Impossible, NewTimes, NewZone
from reminderd.plans.record import DoseEntry, Fate, Record
from reminderd.plans.remainder import Remainder, rate_change
from reminderd.plans.version import Version
from reminderd.when import routines
from reminderd.when.instants import GRACE, SECOND, localize, midnight, wall_time
from reminderd.when.plan import Plan
from reminderd.when.rules import write_rule
from reminderd.when.schedule import Schedule


class Handover(NamedTuple):
    """Where a version ends and the next begins."""

    rest: Remainder  # The old doses that are to get new times.
    times: Schedule  # Those times.
    record: Record


def to_new_times(version: Version, record: Record, change: NewTimes, now: datetime) -> tuple[Version, Record]:
    old, wanted = version.plan, change.plan
    version = replace(version, follows_user=change.follows_user)
    if not (old.rule and wanted.rule):
        return _begin_afresh(version, record, wanted)
    if change.is_exact:
        version = replace(version, plan=old.unskipped)
    keeps_end = not change.is_exact and gives_no_new_end(version, record, wanted)
    if wanted.stages and old.last and not (wanted.total or change.is_exact or keeps_end):
        wanted = wanted.ending(day=midnight(old.last, old.zone).date()).validated()
    handover = _find_start(
        version, record, wanted.endless, now, ends_break=bool(wanted.stages) and not keeps_end
    )
    if not keeps_end:
        return _begin_with_new_end(version, handover, wanted)
    if handover.rest.next is None and handover.record == record:
        raise Impossible("That series has no times left to move. Set a new one.")
    return _carry_over(version, handover, handover.rest)


def to_chosen_start(version: Version, record: Record, first: datetime) -> tuple[Version, Record]:
    rest = Remainder.of(version, record)
    handover = _past_doses_left_behind(version, Handover(rest, rest.times.begun_at(first), record))
    return _carry_over(version, handover, handover.rest)


def to_zone(version: Version, record: Record, change: NewZone, now: datetime) -> tuple[Version, Record]:
    version, rest = replace(version, follows_user=change.follows_user), Remainder.of(version, record)
    if rest.next is None or change.zone == version.plan.zone:
        return version, record
    if not version.plan.rule:
        return replace(version, plan=version.plan.in_zone(change.zone)), record
    if rest.times.is_elapsed:  # Its times stay, and only its overrides follow the new clock.
        if not version.plan.is_even:
            version = replace(
                version, plan=version.plan.continued(rest.next), before=version.before + rest.used
            )
        return replace(
            version, plan=replace(version.plan, start=version.plan.first).in_zone(change.zone)
        ), record
    times, last = rest.times.in_zone(change.zone), record.last_dose(now)
    if last and rest.next - last < 2 * rest.times.gap_before(rest.next):
        times = starting.from_now(times, now)  # After a flight west, an earlier time may be ahead again.
    handover = _find_start(version, record, times, now, may_be_late=bool(last) or not change.was_assumed)
    return _carry_over(version, handover, handover.rest)


def to_edited(version: Version, record: Record, edited: Version, now: datetime) -> tuple[Version, Record]:
    version = replace(version, follows_user=edited.follows_user, amount=edited.amount)
    plan = _in_old_rhythm(edited.plan, Remainder.of(version, record))
    whole = replace(version, plan=plan, before=version.before_course + plan.begun)
    return _to_whole_plan(version, record, whole, now, alike_through=whole.before)


def back_to(version: Version, record: Record, earlier: Version, now: datetime) -> tuple[Version, Record]:
    if has_same_times(version, earlier):
        return earlier, record
    rest = Remainder.of(version, record)
    if not earlier.plan.rule:
        is_still_to_come = earlier.before == version.before and earlier.plan.first > now
        return replace(earlier, before=version.before + rest.used) if is_still_to_come else earlier, record
    following = Remainder.of(earlier, record).next
    is_overdue = not rest.used and following and following < now - GRACE
    zone = earlier.plan.zone
    is_jumped_over = rest.next and zone != version.plan.zone and rest.times.in_zone(zone).first < now
    may_be_late = bool(is_overdue or is_jumped_over)
    return _to_whole_plan(
        version, record, earlier, now, alike_through=version.before, may_be_late=may_be_late
    )


def from_done(version: Version, record: Record, first: datetime) -> tuple[Version, Record]:
    """Begins a repeat anew. Only the skips that are still to come are taken along."""
    rest = Remainder.of(version, record)
    kept = [entry.serial or 0 for entry in record.entries if entry.fate is not Fate.SKIPPED]
    before = max([version.before + rest.used, *kept])
    skips = [entry for entry in record.entries if entry.fate is Fate.SKIPPED and not record.has_come(entry)]
    new = replace(version, plan=replace(version.plan, start=first), before=before)
    return new, _take_along(record, {entry.due: entry for entry in skips}, version, new)


def has_same_times(one: Version, other: Version) -> bool:
    """Returns whether two versions give each serial the same time, as far as both go."""
    are_alike = (one.plan.is_even and other.plan.is_even) or one.plan.stages == other.plan.stages
    return are_alike and (one.before, one.plan.endless) == (other.before, other.plan.endless)


def gives_no_new_end(version: Version, record: Record, wanted: Plan) -> bool:
    """Returns whether the end and the stages of a plan, if it has any, only say again what a version has."""
    own, theirs = version.plan.parts, wanted.parts
    if wanted.stages and wanted.stages != version.plan.stages:
        return False
    behind = version.plan.begun + Remainder.of(version, record).used
    if wanted.cycles and wanted.begun and (wanted.begun - behind) % wanted.cycle_length:
        return False  # It is at another day of the cycle.
    is_same_count = theirs.get("COUNT") in (None, own.get("COUNT"), str(version.total))
    return is_same_count and theirs.get("UNTIL") in (None, own.get("UNTIL"))


def _find_start(
    version: Version,
    record: Record,
    times: Schedule,
    now: datetime,
    *,
    counts_any_ring: bool = False,
    may_be_late: bool = False,
    ends_break: bool = False,
) -> Handover:
    """Finds the first new time that repeats no dose.

    A dose with no answer takes that time if it is near. But with `counts_any_ring`, and in a new zone,
    nobody has asked for it to ring again: it may have been taken, so the next keeps its distance.

    With `may_be_late`, a time that has just passed may ring now. With `ends_break`, the new times may begin
    during a break between stages. Otherwise they wait until it is over.
    """
    rest, dealt_with = Remainder.of(version, record), _dealt_with(version, record)
    counts_any_ring = counts_any_ring or times.zone != version.plan.zone
    times = starting.with_silent_times(times, version, rest, dealt_with, now)
    if rest.next and starting.are_the_same(times, rest.times, now):
        times = starting.not_before(times, now)
    else:
        last = record.last_dose(now) if counts_any_ring else record.last_answered(now)
        times = starting.after_doses_left_behind(times, version, record, now)
        times = starting.clear_of(times, last, now, may_be_late=may_be_late)
        is_spoken_for = any(
            starting.nearest(at, version.plan.zone, times) == times.first for at in dealt_with
        )
        waiting = None if counts_any_ring or is_spoken_for else record.unanswered
        if waiting and starting.is_same_dose(waiting, times):
            record = record.changing(replace(waiting, fate=Fate.WAITING, rings_at=times.first))
            times = starting.not_before(times, times.first + SECOND)
    if rest.next and _is_taken_early(version, rest, dealt_with):
        # No dose goes ahead of that one, and a silent one before it keeps its place.
        own = starting.nearest(rest.next, version.plan.zone, times)
        times = starting.not_before(
            times if rest.next in dealt_with else starting.with_one_earlier(times), own
        )
    return _past_doses_left_behind(version, Handover(rest, times, record), keeps_break=not ends_break)


def _past_doses_left_behind(version: Version, handover: Handover, *, keeps_break: bool = False) -> Handover:
    """Lets doses that were dealt with ahead keep their old times, if the new times begin after them."""
    (rest, times, record), dealt_with = handover, _dealt_with(version, handover.record)
    while True:
        if keeps_break and rest.break_ends:
            times = starting.not_before(times, localize(rest.break_ends, times.zone))
        if (
            not (rest.next and rest.next in dealt_with)
            or starting.nearest(rest.next, version.plan.zone, times) >= times.first
        ):
            return Handover(rest, times, record)
        rest = rest.after_next()


def _dealt_with(version: Version, record: Record) -> dict[datetime, DoseEntry | None]:
    """Returns the plan's times to come that were skipped, moved or taken, and the dates that it omits."""
    plan, found = version.plan, dict[datetime, DoseEntry | None].fromkeys(version.plan.skipped)
    for entry in record.entries:
        if entry.serial and entry.serial > max(record.last_serial, version.before):
            found[plan.nth(entry.serial - version.before) or entry.due] = entry
    return found


def _is_taken_early(version: Version, rest: Remainder, dealt_with: dict[datetime, DoseEntry | None]) -> bool:
    """Returns whether the next dose was taken or has rung ahead of its time.

    It looks past doses that will not ring then: Monday's is skipped, and Tuesday's was taken early.
    """
    last = max(dealt_with, default=None)
    while (
        rest.next
        and last
        and rest.next <= last
        and (rest.next in dealt_with or version.silence_at(rest.next))
    ):
        if (entry := dealt_with.get(rest.next)) and entry.is_history:
            return True
        rest = rest.after_next()
    return False


def _to_whole_plan(
    version: Version,
    record: Record,
    whole: Version,
    now: datetime,
    *,
    alike_through: int,
    may_be_late: bool = False,
) -> tuple[Version, Record]:
    """Goes over to a plan that is given from its beginning, as far on in it as the record has got.

    Doses up to the serial `alike_through` count one for one. Later ones are scaled: 4 doses at two a day
    count as 6 at three a day.
    """
    rest, plan = Remainder.of(version, record), whole.plan

    def part_after(serial: int) -> Remainder:
        used = max(0, alike_through - whole.before + _scaled(version, whole, alike_through, serial))
        return Remainder(plan, used, plan.nth(used + 1))

    times = starting.from_now(part_after(version.before + rest.used).times, now)
    times = starting.not_before(starting.with_one_earlier(times), plan.first)
    has_rung = record.unanswered is not None and record.unanswered.fate is Fate.OPEN
    handover = _find_start(
        version,
        record,
        times,
        now,
        counts_any_ring=has_rung,
        may_be_late=may_be_late,
        ends_break=not plan.stages,
    )
    before = version.before + handover.rest.used
    new, record = _carry_over(version, handover, part_after(before))
    before_course = whole.before_course - max(0, whole.before - before)  # A cycle may be joined further on.
    return replace(whole, plan=new.plan, before=new.before, before_course=before_course), record


def _scaled(old: Version, new: Version, after: int, last: int) -> int:
    """Returns how many new doses stand for the old ones after one serial, through another."""
    if not any(stage.rule for stage in (*old.plan.stages, *new.plan.stages)):
        return round((last - after) * rate_change(old.plan.endless, new.plan.endless))

    def times_of(version: Version, serial: int) -> Schedule:
        plan = version.plan
        rule = plan.stages[plan.stage_index(serial - version.before)].rule if plan.stages else None
        return replace(plan.endless, rule=rule or plan.endless.rule)

    # Stages have rates of their own. So each dose is scaled from its stage to the new one that it falls in.
    factor, count = cache(rate_change), float(min(0, last - after))
    for serial in range(after + 1, last + 1):
        count += factor(times_of(old, serial), times_of(new, after + round(count) + 1))
    return round(count)


def _in_old_rhythm(plan: Plan, old: Remainder) -> Plan:
    """Returns an edited plan in the old one's rhythm, as "every 8 hours" or "every third day" needs."""
    if old.next is None or (plan.endless.rule, plan.zone) != (old.times.rule, old.plan.zone):
        return plan
    if plan.is_elapsed:
        return replace(plan, start=old.next)
    start = datetime.combine(wall_time(old.next, plan.zone), wall_time(plan.start, plan.zone).time())
    is_interval = plan.parts.get("INTERVAL", "1") != "1" or plan.counts_from_done
    return replace(plan, start=start) if is_interval and localize(start, plan.zone) > plan.first else plan


def _carry_over(version: Version, handover: Handover, source: Remainder) -> tuple[Version, Record]:
    """Puts what is left of `source` at the new times."""
    if plan := source.moved_to(handover.times):
        return _begin(version, handover, routines.aligned(plan, source.plan), source.plan)
    # A rule cannot have COUNT=0. So keep one time, and give it the serial of the last dose that came.
    # It never rings.
    plan = replace(source, used=source.used - 1).stages_at(handover.times).ending(count=1)
    return replace(version, plan=plan, before=version.before + handover.rest.used - 1), handover.record


def _begin_with_new_end(version: Version, handover: Handover, wanted: Plan) -> tuple[Version, Record]:
    """Gives the new times the stages, or else the end, of `wanted`. A course goes on with its numbers."""
    old, (rest, times, _) = version, handover
    rule, before = write_rule({**times.parts, **wanted.end_parts}), version.before + rest.used
    slot = wanted.after(times.first - SECOND)
    if wanted.cycles and wanted.begun and slot and slot > wanted.first:
        plan = wanted.continued(slot)  # A cycle under way keeps to its days.
    elif wanted.stages:
        plan = replace(wanted, start=times.start, rule=rule)
    else:
        plan = replace(rest.stages_at(times), rule=rule)
    if wanted.cycles or wanted.begun:
        version = replace(version, before_course=before - plan.begun)
    elif not (rest.next and version.total):
        version = replace(version, before_course=before)
    if wanted.stages != rest.plan.stages and any(stage.amount for stage in wanted.stages):
        version = version.without(
            *(each for each in version.overrides if each.amount)
        )  # They would overrule.
    plan = routines.aligned(plan, wanted if wanted.stages else rest.plan).validated()
    new, record = _begin(version, handover, plan, wanted if wanted.skipped else rest.plan)
    return ending.keep_added_doses(old, new, record), record


def _begin_afresh(version: Version, record: Record, plan: Plan) -> tuple[Version, Record]:
    """Replaces the plan whole, since the old one or the new is a one-off."""
    before = max([record.last_serial, version.before, *record.ahead])
    for entry in () if version.plan.rule else record.entries:
        if entry.fate in (Fate.WAITING, Fate.OPEN):
            record = record.changing(replace(entry, fate=Fate.PASSED_OVER, rings_at=None))
    version = version.without(*(span.override for span in version.unpaused.silences))
    return replace(version, plan=plan, before=before, before_course=before - plan.begun, added=()), record


def _begin(version: Version, handover: Handover, plan: Plan, omitting: Plan) -> tuple[Version, Record]:
    """Makes a plan the version's own. It omits the dates that `omitting` does."""
    rest, times, record = handover
    omitted = {starting.counterpart(at, omitting.zone, plan.unskipped) for at in omitting.skipped}
    new = replace(
        version,
        plan=replace(plan, skipped=frozenset(filter(None, omitted))),
        before=version.before + rest.used,
    )
    waiting = record.unanswered
    if waiting and waiting.rings_at:
        has_new_time = waiting.rings_at == times.previous(times.first)
        amount = _amount_of_waiting(new, version, waiting.rings_at if has_new_time else waiting.due)
        record = record.changing(replace(waiting, amount=amount or waiting.amount))
    dealt_with = _dealt_with(version, record).items()
    return new, _take_along(
        record, {at: e for at, e in dealt_with if e and (e.serial or 0) > new.before}, version, new
    )


def _amount_of_waiting(new: Version, old: Version, at: datetime) -> str | None:
    """Returns the amount of a dose that has come and waits to ring again, or None if it keeps its own.

    It keeps one that an override or an earlier stage gave it, unless the amounts go by the time of day.
    """
    amounts, old_amounts = ([stage.amount for stage in each.plan.stages] for each in (new, old))
    if any(each.amount for each in new.overrides):
        return None
    if not any(amounts):
        return new.amount
    return (
        routines.amount_before(new.plan, at)
        if amounts != old_amounts or routines.period_days(new.plan)
        else None
    )


def _take_along(record: Record, dealt_with: dict[datetime, DoseEntry], old: Version, new: Version) -> Record:
    """Passes each entry that is ahead on to the new dose that stands for its old time.

    If there is none, or another entry has it, a skip lapses. Any other entry keeps its time. It still counts
    as a dose of a course that keeps its length, and else it is outside the plan.
    """
    entries, claimed = {entry.id: entry for entry in record.entries}, set[int]()

    def claim(entry: DoseEntry, serial: int, due: datetime) -> None:
        claimed.add(serial)
        moved = replace(entry, due=due, number=new.number_of(serial), amount=new.amount_of(serial, due))
        entries[entry.id] = replace(entry if entry.is_history else moved, serial=serial)

    unmatched = []
    for at, entry in sorted(dealt_with.items(), key=lambda pair: (pair[1].fate is Fate.SKIPPED, pair[0])):
        slot = starting.counterpart(at, old.plan.zone, new.plan)
        if slot and new.serial_at(slot) not in claimed:
            claim(entry, new.serial_at(slot), slot)
        elif entry.fate is Fate.SKIPPED and not entry.is_history:
            del entries[entry.id]
        else:
            unmatched.append(entry)
    in_course = (new.plan.total or 0) if new.total == old.total else 0
    for entry in unmatched:
        if free := set(range(new.before + 1, new.before + in_course + 1)) - claimed:
            claim(entry, min(free, key=lambda serial: (abs(serial - (entry.serial or 0)), serial)), entry.due)
        else:
            entries[entry.id] = replace(entry, serial=None)
    return record.with_entries(list(entries.values()))
