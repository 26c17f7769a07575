"""What `--json` prints of a reminder and its history. An exported reminder begins with the same fields."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from reminderd.core import doses, timing
from reminderd.medicines import ceilings, supply
from reminderd.plans.version import Silence
from reminderd.store.shapes import Json, StoredOverride
from reminderd.store.tables import Occurrence, Reminder
from reminderd.when.dosage import Dosage

# The overrides that have a public field of their own.
AN_AMOUNT, A_SKIP = {"start", "amount"}, {"start", "end", "silence"}
_HISTORY_COLUMNS = [column.name for column in Occurrence.__table__.c if not column.foreign_keys]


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
        "for": medicine.dependant or None,
        "strength": dose.strength,
        "quantity": _whole_if_it_is(dose.quantity),
        "unit": dose.unit or None,
        "as_needed": doses.is_as_needed(reminder),
        "gap_hours": _whole_if_it_is(gap / timedelta(hours=1) or None),
        "most_doses": _whole_if_it_is(most.number if most and not most.unit else None),
    }


def _whole_if_it_is(number: float | None) -> float | None:
    return int(number) if number and number == int(number) else number


def is_public(override: StoredOverride) -> bool:
    return override.keys() in (AN_AMOUNT, A_SKIP)


def amounts(reminder: Reminder) -> list[StoredOverride]:
    return [each for each in reminder.overrides if each.keys() == AN_AMOUNT]


def skips(reminder: Reminder) -> list[Json]:
    return [
        {"start": each["start"], "end": each["end"], "is_pause": each["silence"] == Silence.PAUSE}
        for each in reminder.overrides
        if each.keys() == A_SKIP
    ]


def history_record(occurrence: Occurrence, zone: tzinfo) -> Json:
    """Returns an occurrence's fields, with the time and amount taken even if the user gave none."""
    record = {name: getattr(occurrence, name) for name in _HISTORY_COLUMNS}
    record |= {"taken_at": doses.taken_at(occurrence), "amount": doses.amount_of(occurrence)}
    return {
        name: iso(value, zone) if isinstance(value, datetime) else value for name, value in record.items()
    }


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
