"""The changes that add an override, or take one back."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from reminderd.plans.changes import Impossible, TakeBackSkips
from reminderd.plans.owed import owed
from reminderd.plans.record import Fate, Record
from reminderd.plans.version import NEVER, Override, Silence, Version
from reminderd.when.instants import DAY
from reminderd.when.plan import MOST_STAGES

MOST_SILENCES = 50
FURTHEST_WEST = timedelta(hours=26)  # How far a change of zone can put the wall time back.


def add(version: Version, record: Record, new: Override, now: datetime) -> Version:
    """Adds an override, and drops those that it replaces or that are over in every zone."""
    wall = version.wall(now)
    kept = [each for each in version.overrides if not _replaces(new, each)]
    if new.start and new.end and not new.silence:  # It takes the place of others for its days.
        left = (_outside(each, new.start, new.end) if _is_alike(new, each) else [each] for each in kept)
        kept = [each for pieces in left for each in pieces]
    current = not_over(kept, wall)
    kept = [each for each in not_over(kept, wall - FURTHEST_WEST) if each.start or each in current]
    lasting = [each for each in current if _is_lasting(each) and (each.start or wall) < wall]
    silences = [each for each in current if each.silence and each.start]
    if new.silence and new.start and len(silences) >= MOST_SILENCES:
        raise Impossible("A reminder can have up to {n} skips and pauses ahead.", n=MOST_SILENCES)
    if not new.silence and sum(not (each.silence or each in lasting) for each in kept) >= MOST_STAGES:
        raise Impossible("A reminder can have up to {n} changes of amount ahead.", n=MOST_STAGES)
    changed = replace(version, overrides=in_order([*kept, new]))
    if new.clocks:
        _check_half_gaps(version, changed, record, new, now)
    return changed


def not_over(overrides: Sequence[Override], wall: datetime) -> list[Override]:
    """Returns those that have not ended by a wall time, nor been taken over by a later amount."""
    begun = [each for each in overrides if _is_lasting(each) and each.amount and (each.start or wall) < wall]
    taken_over = [each for each in begun[:-1] if not each.clocks]
    return [each for each in overrides if (each.end or datetime.max) > wall and each not in taken_over]


def in_order(overrides: list[Override]) -> tuple[Override, ...]:
    """Puts those that last first, by their starts. So one for a few days holds over them, whenever given."""
    lasting = sorted(filter(_is_lasting, overrides), key=lambda each: each.start or datetime.min)
    return (*lasting, *(each for each in overrides if not _is_lasting(each)))


def with_usual_amount(version: Version, amount: str | None, now: datetime) -> Version:
    """Gives a version its text's amount. If that is new, it replaces the amounts that are in effect."""
    if amount not in (None, version.amount):
        version = version.without(
            *(s.override for s in version.spans if s.override.amount and s.start <= now)
        )
    return replace(version, amount=amount)


def end_pause(version: Version, now: datetime) -> Version:
    if not (pauses := version.pauses_after(now)):
        raise Impossible("That reminder is not paused.")
    stay = [span for span in pauses if span.override.is_stay]  # Any other pause had a reason of its own.
    ended = stay or [span for span in pauses if span.start <= now] or pauses
    return version.without(*(span.override for span in ended))


def take_back_skips(version: Version, record: Record, change: TakeBackSkips) -> tuple[Version, Record]:
    start, end = version.wall(change.start), version.wall(change.end)
    overrides: list[Override] = []
    for each in version.overrides:
        is_meant = each.silence is Silence.SKIP or (each.silence and each.start and change.ends_pauses)
        overrides += _outside(each, start, end) if is_meant else [each]
    entries = []
    for entry in record.entries:
        if (
            entry.fate is not Fate.SKIPPED
            or record.has_come(entry)
            or not change.start <= entry.due < change.end
        ):
            entries.append(entry)
        elif (entry.serial or 0) <= version.before:  # The plan has left it behind, so it rings by itself.
            entries.append(replace(entry, fate=Fate.WAITING, rings_at=entry.due))
    return replace(version, overrides=tuple(overrides)), record.with_entries(entries)


def _check_half_gaps(old: Version, new: Version, record: Record, added: Override, now: datetime) -> None:
    """Refuses other times that bring two doses within half a gap, where those times begin or end."""
    span = next(span for span in new.spans if span.override == added)
    for edge in {span.start, span.end} - {NEVER}:
        # A dose that was taken late may be near the next one already. That is no reason to refuse.
        if _share_of_gap(new, record, edge, now) < min(0.5, _share_of_gap(old, record, edge, now)):
            raise Impossible("Those times would put two doses too close together.")


def _share_of_gap(version: Version, record: Record, edge: datetime, now: datetime) -> float:
    """Returns the time between the doses on either side of an instant, as a share of the usual gap."""
    last = record.last_dose(now)
    # Other times move a dose only within its day, so earlier doses cannot come too near.
    for dose in owed(version, record, after=max(edge, now) - 3 * DAY):
        if dose.slot >= edge:
            usual = version.plan.times_at(dose.slot).gap_before(dose.slot)
            return (max(dose.at, now) - last) / usual if last and usual else 1
        last = max(dose.at, last or dose.at)
    return 1


def _is_lasting(override: Override) -> bool:
    """Returns whether it gives an amount or times from its start on, with no end."""
    return override.end is None and not override.silence


def _is_alike(new: Override, old: Override) -> bool:
    """Returns whether the old one too gives an amount, or too gives times, for a while."""
    return bool(old.end) and not old.silence and bool(old.clocks) == bool(new.clocks)


def _replaces(new: Override, old: Override) -> bool:
    """Returns whether two are pauses that begin at once, or give the same kind of thing for the same days."""
    if new.silence or old.silence:
        return new.silence is old.silence and new.start is None and old.start is None
    return (new.start, new.end, bool(new.clocks)) == (old.start, old.end, bool(old.clocks))


def _outside(override: Override, start: datetime, end: datetime) -> list[Override]:
    """Returns what is left of an override on either side of a stretch."""
    own_start, own_end = override.start or datetime.min, override.end or datetime.max
    if own_end <= start or end <= own_start:
        return [override]
    earlier = [replace(override, end=start)] if own_start < start else []
    return [*earlier, replace(override, start=end)] if end < own_end else earlier
