"""Turning a reminder's line of a JSON Lines file into its row. Nothing here reads the database."""

import hashlib
from datetime import datetime
from types import SimpleNamespace
from typing import cast

from reminderd.core import doses, limits, medicines, states, timing
from reminderd.store import people
from reminderd.store.occurrences import LIVE
from reminderd.store.shapes import Json, StoredDosage
from reminderd.store.tables import (
    Occurrence,
    OccurrenceState,
    PausedBy,
    Reminder,
    ReminderKind,
    ReminderStatus,
)
from reminderd.transfer.lines import ReminderLine, fault, zone_named
from reminderd.when.dosage import Dosage
from reminderd.when.instants import localize
from reminderd.when.schedule import Schedule

EDITED = "This was changed after the export. To start the reminder afresh, delete the line's progress"


def checked_row(
    number: int, line: ReminderLine, chat_key: int, zone: str, now: datetime, *, is_revoked: bool = False
) -> Json:
    """Returns the columns of a line's reminder, or refuses the line. `zone` is its author's."""
    # The rules of timing work on any object with a reminder's fields, and a mapped one is slow to make.
    plain = SimpleNamespace(
        id=line.id if line.progress else 0,
        uid=line.uid or _fingerprint(line),
        user_id=line.author,
        chat_id=chat_key,
        created_at=line.created_at or now,
        text=line.text,
        kind=line.kind,
        note=line.note,
        origin=line.origin or {},
        timezone=line.timezone or zone,
        rule=line.repeat or (line.plan and line.plan.rule) or None,
        nag_seconds=line.nag_seconds,
        warnings=line.warnings,
        counted=0,
        plan=line.plan and line.plan.model_dump(exclude={"rule"}),
        amounts=sorted(line.amounts, key=lambda change: change["start"]),
        skips=line.skips,
        medicine_id=None,
        dosage=_dosage(line),
        made_up=[],
        paused_by=None,
        paused_until=None,
        cancelled_at=None,
        problem=None,
    )
    reminder = cast(Reminder, plain)
    if line.chat_id == 0 and line.channel == people.TELEGRAM:
        raise fault(number, "chat_id", "0 is not a Telegram chat")
    if line.progress:
        vars(plain).update(vars(line.progress))
        _check_progress(number, line, reminder)
    else:
        _begin(number, line, reminder, now)
    if is_revoked and line.status == ReminderStatus.ACTIVE:
        reminder.paused_by = PausedBy.REVOKED
    for past in line.history:
        if past.label is None and not (past.quantity or past.strength):  # As format 2 wrote it.
            past.quantity, past.unit, past.strength = doses.dosage_of(reminder, past.amount)
        if past.state == OccurrenceState.SENDING:  # Its message stayed in the other database's outbox.
            states.wait_again(cast(Occurrence, past))
    timing.settle(reminder, [cast(Occurrence, past) for past in line.history if past.state in LIVE])
    return vars(plain)


def _dosage(line: ReminderLine) -> StoredDosage | None:
    """Returns the numbers that a line gives, or else those in its text."""
    if line.dosage or (line.progress and "medicine" in line.model_fields_set):
        return line.dosage
    given = line.medicine.model_dump(include=set(Dosage._fields), exclude_none=True) if line.medicine else {}
    is_usual = not (line.plan or line.amounts)  # Otherwise they are those of one stage.
    return cast(StoredDosage, (medicines.read_dosage(line.text) or {}) | (given if is_usual else {})) or None


def _begin(number: int, line: ReminderLine, reminder: Reminder, now: datetime) -> None:
    has_ended = line.status in (ReminderStatus.DONE, ReminderStatus.CANCELLED)
    if line.next_at is None and not (has_ended or line.kind == ReminderKind.AS_NEEDED):
        raise fault(number, "next_at", f"A reminder that is {line.status} needs a time")
    start = line.next_at or now
    if start.year > now.year + limits.YEARS_AHEAD:
        raise fault(number, "next_at", f"That is over the limit of {limits.YEARS_AHEAD} years away")
    schedule = _schedule(number, reminder, start, None if has_ended else reminder.rule)
    timing.begin(reminder, schedule, now)
    reminder.follows_user = not (line.timezone or line.chat_id < 0 or schedule.is_elapsed)
    match line.status:
        case ReminderStatus.PAUSED:
            reminder.paused_by = PausedBy.USER
        case ReminderStatus.DONE:
            reminder.fired_through = schedule.first
        case ReminderStatus.CANCELLED:
            reminder.cancelled_at = now
        case ReminderStatus.FAILED:
            reminder.problem = "imported as failed"


def _check_progress(number: int, line: ReminderLine, reminder: Reminder) -> None:
    """Refuses a line whose status or next_at disagrees with its progress, since that edit would be lost."""
    if line.status != reminder.status:
        raise fault(number, "status", EDITED)
    if reminder.problem or reminder.cancelled_at:
        return  # It may be damaged, and never runs as it is.
    try:
        start = datetime.fromisoformat(reminder.anchor)
        if not all(datetime.fromisoformat(at).tzinfo for at in reminder.exceptions):
            raise ValueError("Each exception needs an offset")
    except ValueError as error:
        raise fault(number, "progress", error) from None
    zone = _schedule(number, reminder, start, reminder.rule).zone
    if (line.next_at and localize(line.next_at, zone)) != timing.next_at(reminder):
        raise fault(number, "next_at", EDITED)
    reminder.timezone = zone.key


def _schedule(number: int, reminder: Reminder, start: datetime, rule: str | None) -> Schedule:
    field = "timezone"  # The one to name if the next step fails.
    try:
        zone = zone_named(reminder.timezone)
        field = "repeat"
        schedule = Schedule.checked(start, zone, rule)
        field = "plan"
        if reminder.plan and not reminder.rule:
            raise ValueError("A plan needs a repeat")
        return timing.with_stages(schedule, reminder.plan).validated() if reminder.plan and rule else schedule
    except ValueError as error:
        raise fault(number, field, error) from None


def _fingerprint(line: ReminderLine) -> str:
    """Returns a uid for a line that has none, so that the same line is known when it comes again."""
    said = f"{line.id} {line.author} {line.next_at} {line.timezone} {line.repeat} {line.text}"
    return hashlib.blake2b(said.encode(), digest_size=16).hexdigest()
