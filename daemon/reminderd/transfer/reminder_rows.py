"""Turning a reminder's line of a JSON Lines file into its row. Nothing here reads the database."""

import hashlib
from contextlib import suppress
from datetime import datetime
from types import SimpleNamespace
from typing import cast

from reminderd.core import doses, format_2, limits, states, timing
from reminderd.medicines import cabinet
from reminderd.plans.version import Override, Silence, Version, Why
from reminderd.store import people, versions
from reminderd.store.occurrences import LIVE
from reminderd.store.shapes import Json, StoredDosage
from reminderd.store.tables import (
    Occurrence,
    OccurrenceState,
    Reminder,
    ReminderKind,
    ReminderStatus,
    StoppedBy,
)
from reminderd.transfer.lines import Progress, ReminderLine, fault, zone_named
from reminderd.when.amounts import amount_in
from reminderd.when.dosage import Dosage
from reminderd.when.instants import localize
from reminderd.when.plan import Plan
from reminderd.when.schedule import Schedule

PAUSE = versions.write_override(Override(silence=Silence.PAUSE))
EDITED = "This was changed after the export. To start the reminder afresh, delete the line's progress"


class _PlainReminder(SimpleNamespace):
    """Stands in for a reminder's row, since a mapped one is slow to make."""

    is_paused = Reminder.is_paused


def checked_row(
    number: int, line: ReminderLine, chat_key: int, zone: str, now: datetime, *, is_revoked: bool = False
) -> Json:
    """Returns the columns of a line's reminder, or refuses the line. `zone` is its author's."""
    plain = _PlainReminder(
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
        stages=line.plan and line.plan.model_dump(exclude={"rule"}),
        overrides=format_2.overrides_of(cast(list[Json], line.amounts), cast(list[Json], line.skips)),
        medicine_id=None,
        dosage=_dosage(line),
        stopped_by=None,
        cancelled_at=None,
        problem=None,
    )
    reminder = cast(Reminder, plain)
    if line.chat_id == 0 and line.channel == people.TELEGRAM:
        raise fault(number, "chat_id", "0 is not a Telegram chat")
    if line.progress:
        _carry_on(number, line, line.progress, reminder)
    else:
        _begin(number, line, reminder, now)
    if is_revoked and line.status == ReminderStatus.ACTIVE:
        reminder.stopped_by = StoppedBy.REVOKED
    for past in line.history:
        if past.label is None and not (past.quantity or past.strength):  # As format 2 wrote it.
            past.quantity, past.unit, past.strength = doses.dosage_of(reminder, past.amount)
        if past.state == OccurrenceState.SENDING:  # Its message stayed in the other database's outbox.
            states.wait_again(cast(Occurrence, past))
    timing.update_status(
        reminder, [cast(Occurrence, past) for past in line.history if past.state in LIVE], now
    )
    return vars(plain)


def _dosage(line: ReminderLine) -> StoredDosage | None:
    """Returns the numbers that a line gives, or else those in its text."""
    if line.dosage or (line.progress and "medicine" in line.model_fields_set):
        return line.dosage
    given = line.medicine.model_dump(include=set(Dosage._fields), exclude_none=True) if line.medicine else {}
    is_usual = not (line.plan or line.amounts)  # Otherwise they are those of one stage.
    return cast(StoredDosage, (cabinet.read_dosage(line.text) or {}) | (given if is_usual else {})) or None


def _begin(number: int, line: ReminderLine, reminder: Reminder, now: datetime) -> None:
    has_ended = line.status in (ReminderStatus.DONE, ReminderStatus.CANCELLED)
    if line.next_at is None and not (has_ended or line.kind == ReminderKind.AS_NEEDED):
        raise fault(number, "next_at", f"A reminder that is {line.status} needs a time")
    start = line.next_at or now
    if start.year > now.year + limits.YEARS_AHEAD:
        raise fault(number, "next_at", f"That is over the limit of {limits.YEARS_AHEAD} years away")
    schedule = _schedule(number, reminder, start, None if has_ended else reminder.rule)
    follows_user = not (line.timezone or line.chat_id < 0 or schedule.is_elapsed)
    overrides = tuple(map(versions.read_override, reminder.overrides))
    version = Version(Plan.of(schedule), now, Why.SET, follows_user, amount_in(line.text), overrides)
    versions.write(reminder, version)
    reminder.come, reminder.fired_through, reminder.ahead, reminder.warned_through = 0, now, [], now
    match line.status:
        case ReminderStatus.PAUSED:
            reminder.overrides = [*reminder.overrides, PAUSE]
        case ReminderStatus.DONE:
            reminder.come, reminder.fired_through = 1, schedule.first
        case ReminderStatus.CANCELLED:
            reminder.cancelled_at = now
        case ReminderStatus.FAILED:
            reminder.problem = "imported as failed"


def _carry_on(number: int, line: ReminderLine, progress: Progress, reminder: Reminder) -> None:
    fields = vars(progress) | {"overrides": [*reminder.overrides, *progress.overrides]}
    fields["ahead"] = sorted(
        {past.serial for past in line.history if past.serial and past.serial > progress.come}
    )
    vars(reminder).update({name: value for name, value in fields.items() if name != "paused_until"})
    reminder.made_at = progress.made_at or reminder.created_at
    reminder.stopped_by = None if progress.stopped_by == "user" else progress.stopped_by
    _check_progress(number, line, reminder)
    if progress.made_at is None:
        reminder.amount = amount_in(line.text)
        with suppress(ValueError, LookupError):  # It was set aside as damaged.
            reminder.overrides += format_2.pause_of(
                progress.stopped_by, progress.paused_until, reminder.timezone
            )
            format_2.number_doses(reminder, cast(list[Occurrence], line.history))


def _check_progress(number: int, line: ReminderLine, reminder: Reminder) -> None:
    """Refuses a line whose status or next_at disagrees with its progress, since that edit would be lost."""
    if line.status != reminder.status:
        raise fault(number, "status", EDITED)
    if reminder.problem or reminder.cancelled_at:
        return  # It may be damaged, and never runs as it is.
    try:
        start = datetime.fromisoformat(reminder.anchor)
        if not all(datetime.fromisoformat(at).tzinfo for at in reminder.omitted):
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
        if reminder.stages and not reminder.rule:
            raise ValueError("A plan needs a repeat")
        return (
            versions.with_stages(Plan.of(schedule), reminder.stages).validated()
            if reminder.stages and rule
            else schedule
        )
    except ValueError as error:
        raise fault(number, field, error) from None


def _fingerprint(line: ReminderLine) -> str:
    """Returns a uid for a line that has none, so that the same line is known when it comes again."""
    said = f"{line.id} {line.author} {line.next_at} {line.timezone} {line.repeat} {line.text}"
    return hashlib.blake2b(said.encode(), digest_size=16).hexdigest()
