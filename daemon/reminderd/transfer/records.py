"""Rows as JSON, for the export and for `--json`. docs/formats.md describes each field."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from reminderd.core import doses, timing
from reminderd.medicines import ceilings, supply
from reminderd.plans.version import Silence
from reminderd.store.shapes import Json, StoredOverride
from reminderd.store.tables import Occurrence, Reminder
from reminderd.when.dosage import Dosage

REMINDER_FIELDS = ("created_at", "kind", "note", "origin", "nag_seconds", "warnings", "dosage")
PROGRESS_FIELDS = (
    *("anchor", "follows_user", "omitted", "amount", "before", "before_course", "added", "made_at", "why"),
    *("come", "fired_through", "warned_through", "stopped_by", "cancelled_at", "problem"),
    *("status", "due_at", "wake_at"),
)
# The overrides that have a public field of their own.
AN_AMOUNT, A_SKIP = {"start", "amount"}, {"start", "end", "silence"}
OCCURRENCE_FIELDS = (
    *("id", "due_at", "sent_at", "state", "cause", "ring_at", "serial", "number", "amount"),
    *("missed", "nags", "message_id", "answered_at", "answered_by", "taken_at", "taken_amount"),
    *("label", "quantity", "unit", "strength"),
)


def summary(reminder: Reminder, live: Callable[[], Sequence[Occurrence]]) -> Json:
    """Returns a reminder's main fields.

    `live` gives its unfinished occurrences, which only a course needs.
    """
    following = timing.next_at(reminder)
    return {
        "id": reminder.id,
        "user_id": reminder.user_id,
        "chat_id": reminder.chat.external_id,
        "text": reminder.text,
        "status": reminder.status,
        "next_at": following and iso(following, display_zone(reminder.timezone)),
        "timezone": reminder.timezone,
        "repeat": reminder.rule if _fits_an_rrule(reminder) else None,
        "left": _left(reminder, live),
        "channel": reminder.chat.channel,
        "uid": reminder.uid,
        "medicine": medicine_record(reminder),
    }


def medicine_record(reminder: Reminder) -> Json | None:
    """Returns a reminder's medicine, with the numbers of its next dose."""
    if (medicine := reminder.medicine) is None:
        return None
    try:
        dose, gap, most = supply.next_dosage(reminder), ceilings.gap_of(medicine), ceilings.most_of(medicine)
    except (ValueError, TypeError, LookupError):
        dose, gap, most = Dosage(), timedelta(), None  # A damaged reminder must still be shown.
    return {
        "name": medicine.name,
        "for": None,
        "strength": dose.strength,
        "quantity": _whole_if_it_is(dose.quantity),
        "unit": dose.unit or None,
        "as_needed": doses.is_as_needed(reminder),
        "gap_hours": _whole_if_it_is(gap / timedelta(hours=1) or None),
        "most_doses": _whole_if_it_is(most.number if most and not most.unit else None),
    }


def _whole_if_it_is(number: float | None) -> float | None:
    return int(number) if number and number == int(number) else number


def details(reminder: Reminder, live: Sequence[Occurrence]) -> Json:
    progress = filled_fields_of(reminder, PROGRESS_FIELDS)
    if others := [each for each in reminder.overrides if each.keys() not in (AN_AMOUNT, A_SKIP)]:
        progress["overrides"] = others
    overrides = {"amounts": amounts(reminder), "skips": skips(reminder)}
    plan = {"plan": {"rule": reminder.rule, **reminder.stages}} if reminder.stages else {}
    return (
        summary(reminder, lambda: live)
        | plan
        | {name: found for name, found in overrides.items() if found}
        | filled_fields_of(reminder, REMINDER_FIELDS)
        | (filled_fields_of(reminder.medicine, ("ceiling", "other_names")) if reminder.medicine else {})
        | {"progress": progress}
    )


def amounts(reminder: Reminder) -> list[StoredOverride]:
    return [each for each in reminder.overrides if each.keys() == AN_AMOUNT]


def skips(reminder: Reminder) -> list[Json]:
    return [
        {"start": each["start"], "end": each["end"], "is_pause": each["silence"] == Silence.PAUSE}
        for each in reminder.overrides
        if each.keys() == A_SKIP
    ]


def occurrence_record(occurrence: Occurrence, zone: tzinfo) -> Json:
    return fields_of(occurrence, OCCURRENCE_FIELDS, zone)


def history_record(occurrence: Occurrence, zone: tzinfo) -> Json:
    """Returns an occurrence's fields, with the time and amount taken even if the user gave none."""
    taken = doses.taken_at(occurrence)
    stated = {"taken_at": taken and iso(taken, zone), "amount": doses.amount_of(occurrence)}
    return occurrence_record(occurrence, zone) | stated


def fields_of(row: object, names: Iterable[str], zone: tzinfo = UTC) -> Json:
    return {name: _value(getattr(row, name), zone) for name in names}


def filled_fields_of(row: object, names: Iterable[str]) -> Json:
    """Returns only the fields that hold something."""
    return {name: _value(value, UTC) for name in names if (value := getattr(row, name))}


def iso(instant: datetime, zone: tzinfo) -> str:
    return instant.astimezone(zone).isoformat()


@cache
def display_zone(name: str) -> tzinfo:
    """Returns the zone of a name, or UTC, since a reminder with a damaged zone must still be shown."""
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return UTC


def _fits_an_rrule(reminder: Reminder) -> bool:
    """Whether an RRULE gives all of a reminder's times.

    It cannot give a break, or a stage with other times.
    """
    stages = reminder.stages["stages"] if reminder.stages else ()
    return not any(stage.get("rule") or stage.get("break_days") for stage in stages)


def _left(reminder: Reminder, live: Callable[[], Sequence[Occurrence]]) -> int | None:
    if not any(end in (reminder.rule or "") for end in ("COUNT=", "UNTIL=")):
        return None
    try:
        return timing.count_left(reminder, live())
    except (ValueError, TypeError, LookupError):
        return None  # A damaged reminder must still be shown.


def _value(value: object, zone: tzinfo) -> object:
    return iso(value, zone) if isinstance(value, datetime) else value
