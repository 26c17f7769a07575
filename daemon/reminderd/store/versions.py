"""A plan's versions as they are stored: the present one in its reminder's row, and the rest in a table."""

from dataclasses import asdict, replace
from datetime import datetime, time
from functools import lru_cache
from types import SimpleNamespace
from typing import cast
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from reminderd.plans.record import Record
from reminderd.plans.version import Override, Silence, Version, Why
from reminderd.store.shapes import Json, StoredOverride, StoredStages, StoredVersion
from reminderd.store.tables import OldVersion, Reminder, ReminderKind
from reminderd.when.plan import Plan, Stage

COLUMNS = StoredVersion.__required_keys__


def version_of(row: Reminder) -> Version:
    overrides = tuple(map(read_override, row.overrides))
    counts = row.before, row.before_course, tuple(row.added)
    return Version(plan_of(row), row.made_at, Why(row.why), row.follows_user, row.amount, overrides, *counts)


def plan_of(row: Reminder) -> Plan:
    plan = _read_times(row.anchor, row.timezone, row.rule, tuple(row.omitted))
    return with_stages(plan, row.stages) if row.stages else plan


def with_stages(plan: Plan, stored: StoredStages) -> Plan:
    stages = tuple(Stage(**stage) for stage in stored["stages"])
    return replace(plan, stages=stages, cycles=stored["cycles"], begun=stored["begun"])


def record_of(row: Reminder) -> Record:
    """Returns as much of the record as `owed` needs, which takes no query."""
    if row.kind == ReminderKind.AS_NEEDED:  # Its plan is the moment at which it was set.
        return Record(1, row.fired_through)
    return Record(row.come, row.fired_through, frozenset(row.ahead))


def write(row: Reminder, version: Version) -> None:
    for name, value in (fields_of(version) | {"made_at": version.made_at}).items():
        setattr(row, name, value)


def write_record(row: Reminder, record: Record) -> None:
    row.come, row.fired_through, row.ahead = record.last_serial, record.last_slot, sorted(record.ahead)


def fields_of(version: Version) -> Json:
    """Returns a version's columns as JSON, as the journal and the table of old versions have them."""
    plan = version.plan
    stages = {"stages": list(map(asdict, plan.stages)), "cycles": plan.cycles, "begun": plan.begun}
    return {
        "anchor": plan.start.isoformat(),
        "timezone": plan.zone.key,
        "rule": plan.rule,
        "stages": stages if plan.stages else None,
        "omitted": sorted(instant.isoformat() for instant in plan.skipped),
        "follows_user": version.follows_user,
        "amount": version.amount,
        "overrides": list(map(write_override, version.overrides)),
        "before": version.before,
        "before_course": version.before_course,
        "added": list(version.added),
        "made_at": version.made_at.isoformat(),
        "why": version.why,
    }


def from_fields(fields: Json) -> Version:
    row = SimpleNamespace(**fields | {"made_at": datetime.fromisoformat(fields["made_at"])})
    return version_of(cast(Reminder, row))


def read_override(stored: StoredOverride) -> Override:
    return Override(
        datetime.fromisoformat(stored["start"]) if "start" in stored else None,
        datetime.fromisoformat(stored["end"]) if "end" in stored else None,
        Silence(stored["silence"]) if "silence" in stored else None,
        stored.get("amount"),
        tuple(map(time.fromisoformat, stored.get("clocks", ()))),
        stored.get("is_stay", False),
    )


def write_override(override: Override) -> StoredOverride:
    fields = {
        "start": override.start and override.start.isoformat(),
        "end": override.end and override.end.isoformat(),
        "silence": override.silence,
        "amount": override.amount,
        "clocks": [clock.isoformat() for clock in override.clocks],
        "is_stay": override.is_stay,
    }
    return cast(StoredOverride, {name: value for name, value in fields.items() if value})


def keep(session: Session, reminder_id: int, fields: Json, replaced_at: datetime) -> None:
    session.add(OldVersion(reminder_id=reminder_id, fields=fields, replaced_at=replaced_at))


def latest(session: Session, reminder: Reminder, most: int) -> list[Version]:
    """Returns the latest versions of a reminder's plan, oldest first. The last is the present one."""
    query = select(OldVersion.fields).filter_by(reminder_id=reminder.id).order_by(OldVersion.id.desc())
    return [*map(from_fields, reversed(session.scalars(query.limit(most - 1)).all())), version_of(reminder)]


@lru_cache(maxsize=128)  # One ring asks for its plan several times, and a plan keeps what it has worked out.
def _read_times(anchor: str, zone: str, rule: str | None, omitted: tuple[str, ...]) -> Plan:
    skipped = frozenset(map(datetime.fromisoformat, omitted))
    return Plan(datetime.fromisoformat(anchor), ZoneInfo(zone), rule, skipped)
