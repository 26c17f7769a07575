"""A reminder's line in a JSON Lines file: its fields, how it is written, and the rows that it becomes."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import field
from datetime import datetime
from types import SimpleNamespace
from typing import Annotated, cast

from reminderd.core import doses, limits, readings, states, timing
from reminderd.medicines import cabinet, ceilings, dependants, names
from reminderd.plans.overriding import MOST_SILENCES, in_order
from reminderd.plans.version import Override, Silence, Version, Why
from reminderd.store import people, reminders, tables, versions
from reminderd.store.occurrences import LIVE
from reminderd.store.shapes import Ceiling, Json, Origin, StoredDosage
from reminderd.store.tables import Medicine, Occurrence, OldVersion, Reminder, ReminderKind, ReminderStatus
from reminderd.transfer import fields, format_2, records
from reminderd.transfer.fields import Check, Count, Fields, Id, Instant, fault
from reminderd.transfer.lines import Destination, LineInChat
from reminderd.when.amounts import amount_in, with_amount
from reminderd.when.dosage import Dosage
from reminderd.when.instants import SECOND, localize
from reminderd.when.plan import AMOUNT_LENGTH, MOST_STAGES, Plan
from reminderd.when.schedule import Schedule

PAUSE = versions.write_override(Override(silence=Silence.PAUSE))
EDITED = "This was changed after the export. To start the reminder afresh, delete the line's progress"

Lead = Annotated[int, fields.seconds(SECOND, limits.WARNING_LEAD)]


class MedicineFields(Fields):
    """As `records.medicine_record` writes them."""

    __pydantic_config__ = Fields.__pydantic_config__ | {"alias_generator": lambda name: name.rstrip("_")}
    name: fields.MedicineName
    for_: fields.Dependant | None = None
    strength: fields.Unit | None = None
    quantity: fields.SizeOrZero | None = None
    unit: fields.Unit | None = None
    as_needed: bool = False
    gap_hours: Annotated[float, Check(gt=0, le=limits.LONGEST_GAP.days * 24)] | None = None
    most_doses: fields.Size | None = None

    @property
    def ceiling(self) -> Ceiling:
        gap = Ceiling(gap_seconds=round(self.gap_hours * 3600)) if self.gap_hours else Ceiling()
        return gap | (Ceiling(most=self.most_doses, unit="") if self.most_doses else Ceiling())


FROM_ITS_TEXT = MedicineFields(name="")  # For a line that does not say. Null would mean a chore.


class PlanFields(Fields):
    rule: str | None = None  # Default: the line's repeat.
    stages: Annotated[list[fields.CheckedStage], Check(min_length=1, max_length=MOST_STAGES)]
    cycles: bool = False
    begun: Count = 0


class AmountFields(Fields):
    """The amount of every dose from a wall time on."""

    start: fields.WallTime
    amount: Annotated[str, Check(min_length=1, max_length=AMOUNT_LENGTH)]


class SkipFields(Fields):
    """Wall times, from `start` up to `end`, in which a series does not ring."""

    start: fields.WallTime
    end: fields.WallTime
    is_pause: bool


class Progress(Fields):
    """The columns with which an exported reminder carries on exactly where it was."""

    anchor: str
    follows_user: bool = False
    omitted: list[str] = field(default_factory=list)
    amount: str | None = None
    overrides: Annotated[
        list[fields.CheckedOverride], Check(max_length=2 * (MOST_STAGES + MOST_SILENCES + 1))
    ] = field(default_factory=list)
    before: fields.Serial = 0
    before_course: fields.Serial = 0
    added: list[Count] = field(default_factory=list)
    made_at: Instant
    why: Why = Why.SET
    come: Count = 0
    fired_through: Instant
    warned_through: Instant
    stopped_by: tables.StoppedBy | None = None
    cancelled_at: Instant | None = None
    problem: str | None = None
    status: ReminderStatus
    due_at: Instant | None = None
    wake_at: Instant | None = None


class OccurrenceFields(Fields):
    id: Count = 0
    due_at: Instant
    sent_at: Instant | None = None
    state: tables.OccurrenceState
    cause: str | None = None
    ring_at: Instant | None = None
    serial: Count | None = None
    number: Count | None = None
    amount: str | None = None
    missed: Count = 0
    nags: Count = 0
    message_id: Id | None = None
    answered_at: Instant | None = None
    answered_by: Id | None = None
    taken_at: Instant | None = None
    taken_amount: Annotated[str, Check(max_length=200)] | None = None
    comment: Annotated[str, Check(max_length=readings.LONGEST_NOTE)] | None = None
    reading: Annotated[list[float], Check(readings.checked)] | None = None
    label: str | None = None
    quantity: fields.SizeOrZero | None = None
    unit: fields.Unit | None = None
    strength: fields.Unit | None = None
    former_medicine: fields.MedicineName | None = None

    @classmethod
    def of(cls, row: Occurrence) -> Json:
        former = row.former_medicine if row.former_medicine_id else None
        return cls.written(row, former_medicine=former and former.name)


class OldVersionFields(Fields):
    replaced_at: Instant
    fields: fields.CheckedVersion


class PlainReminder(SimpleNamespace):
    """Stands in for a reminder's row, since a mapped one is slow to make."""

    is_paused = Reminder.is_paused


class ReminderLine(LineInChat):
    """Many are inserted at once, so the importer adds them."""

    type = "reminder"
    id: int = 0
    uid: Annotated[str, Check(min_length=1, max_length=255)] | None = None
    user_id: Id | None = None
    text: fields.Text
    status: ReminderStatus = ReminderStatus.ACTIVE
    next_at: fields.Moment | None
    timezone: str | None = None
    repeat: str | None = None
    left: int | None = None  # It follows from the rest, and is not read.
    medicine: MedicineFields | None = FROM_ITS_TEXT
    plan: PlanFields | None = None
    amounts: Annotated[tuple[AmountFields, ...], Check(max_length=MOST_STAGES + 1)] = ()
    skips: Annotated[tuple[SkipFields, ...], Check(max_length=2 * MOST_SILENCES)] = ()
    created_at: Instant | None = None
    kind: ReminderKind = ReminderKind.PLAIN
    note: fields.NotePath | None = None
    origin: fields.CheckedOrigin | None = field(default_factory=Origin)
    nag_seconds: Annotated[int, fields.seconds(*limits.NAG_INTERVALS)] | None = None
    warnings: Annotated[list[Lead], Check(max_length=limits.WARNINGS)] = field(default_factory=list)
    dosage: StoredDosage | None = None
    ceiling: fields.CheckedCeiling | None = None
    other_names: fields.OtherNames | None = None
    progress: Progress | None = None
    history: tuple[OccurrenceFields, ...] = ()
    versions: tuple[OldVersionFields, ...] = ()

    @classmethod
    def of(cls, reminder: Reminder, past: Sequence[Occurrence], old: Sequence[OldVersion] = ()) -> Json:
        """Returns a reminder's line. `past` must have at least its unfinished occurrences."""
        summary, medicine = records.summary(reminder, lambda: past), reminder.medicine
        return summary | cls.written(
            reminder,
            **summary,
            plan=reminder.stages and {"rule": reminder.rule, **reminder.stages},
            amounts=tuple(records.amounts(reminder)),
            skips=tuple(records.skips(reminder)),
            ceiling=medicine and medicine.ceiling,
            other_names=(medicine and medicine.other_names) or None,
            progress=Progress.written(reminder),
            history=tuple(map(OccurrenceFields.of, past)),
            versions=tuple(map(OldVersionFields.written, old)),
        )

    @property
    def author(self) -> int:
        return self.chat_id if self.user_id is None else self.user_id

    @property
    def is_as_stored(self) -> bool:
        """Whether it has all that was read from its text. Otherwise that text is read now."""
        return self.progress is not None and self.medicine is not FROM_ITS_TEXT

    @property
    def may_be_a_medicine(self) -> bool:
        """Whether it could be one in a chat that has none yet."""
        says_more = self.medicine is not FROM_ITS_TEXT or self.amounts or self.plan
        return bool(says_more or self.kind != ReminderKind.PLAIN or names.may_be_a_dose(self.text))

    def is_new(self, into: Destination) -> bool:
        return reminders.with_uid(into.session, self.chat(into).id, self.uid or self._fingerprint()) is None

    def row(self, chat_key: int, zone: str, now: datetime, *, is_revoked: bool = False) -> Json:
        """Returns its reminder's columns, or refuses the line. `zone` is its author's."""
        if self.chat_id == 0 and self.channel == people.TELEGRAM:
            raise fault(self.number, "chat_id", "0 is not a Telegram chat")
        columns = self.columns(Reminder) | {
            "id": self.id if self.progress else 0,
            "uid": self.uid or self._fingerprint(),
            "user_id": self.author,
            "chat_id": chat_key,
            "created_at": self.created_at or now,
            "origin": self.origin or {},
            "timezone": self.timezone or zone,
            "rule": self.repeat or (self.plan and self.plan.rule) or None,
            "stages": self.plan
            and {name: value for name, value in vars(self.plan).items() if name != "rule"},
            "overrides": format_2.overrides_of(list(map(vars, self.amounts)), list(map(vars, self.skips))),
            "dosage": self.dosage if self.dosage or self.is_as_stored else self._dosage_in_text(),
        }
        reminder = cast(Reminder, PlainReminder(**columns, stopped_by=None, cancelled_at=None, problem=None))
        if self.progress:
            self.carry_on(reminder, self.progress)
        else:
            self._begin(reminder, now)
        if is_revoked and self.status == ReminderStatus.ACTIVE:
            reminder.stopped_by = tables.StoppedBy.REVOKED
        history = cast(Sequence[Occurrence], self.history)
        for past in history:
            if not (self.is_as_stored or past.label or past.quantity or past.strength):
                past.quantity, past.unit, past.strength = doses.dosage_of(reminder, past.amount)
            if past.state == tables.OccurrenceState.SENDING:  # Its message stayed in the other outbox.
                states.wait_again(past)
        timing.update_status(reminder, [past for past in history if past.state in LIVE], now)
        return vars(reminder)

    def medicine_name(self, known: Callable[[], dict[str, Medicine]], dependant: str) -> str | None:
        """Returns the name of its medicine, or None for a chore. `known` gives those of its author."""
        if self.medicine and self.medicine is not FROM_ITS_TEXT:
            return self.medicine.name
        text = dependants.without(self.text, dependant) or self.text
        has_amounts = self.amounts or (self.plan and any(stage.get("amount") for stage in self.plan.stages))
        if self.kind == ReminderKind.AS_NEEDED or (self.medicine and has_amounts):
            return names.name_in(text)
        if self.medicine and self.kind == ReminderKind.PLAIN:
            return names.medicine_in(text, known(), repeats=bool(self.repeat))
        return None

    def add_to_medicine(self, medicine: Medicine) -> None:
        """Gives its medicine its limits and other names, and its doses their labels."""
        given = self.ceiling or (self.medicine and self.medicine.ceiling)
        if given and given != medicine.ceiling:  # Several lines may each give limits.
            dose = Dosage.read(self.text)
            medicine.ceiling = ceilings.strictest(
                [(each, dose) for each in (medicine.ceiling, given) if each]
            )
        if self.other_names and not medicine.other_names:
            medicine.other_names = self.other_names
        for past in () if self.is_as_stored else self.history:
            past.label = past.label or with_amount(self.text, past.amount)

    def carry_on(self, reminder: Reminder, progress: Progress) -> None:
        """Gives a reminder its progress. An edit of its status or next_at would be lost, and is refused."""
        public = reminder.overrides
        vars(reminder).update(progress.columns(Reminder))
        # The order of overrides matters, and only the progress has it. But amounts and skips may be edited.
        kept = [each for each in progress.overrides if each in public or not records.is_public(each)]
        edited = [*kept, *(each for each in public if each not in kept)]
        reminder.overrides = list(
            map(versions.write_override, in_order(list(map(versions.read_override, edited))))
        )
        reminder.ahead = sorted(
            {past.serial for past in self.history if past.serial and past.serial > progress.come}
        )
        if self.status != progress.status:
            raise fault(self.number, "status", EDITED)
        if progress.problem or progress.cancelled_at:
            return  # It may be damaged, and never runs as it is.
        try:
            start = datetime.fromisoformat(progress.anchor)
            if not all(datetime.fromisoformat(at).tzinfo for at in progress.omitted):
                raise ValueError("Each omitted time needs an offset")
        except ValueError as error:
            raise fault(self.number, "progress", error) from None
        zone = self._schedule(reminder, start, reminder.rule).zone
        if (self.next_at and localize(self.next_at, zone)) != timing.next_at(reminder):
            raise fault(self.number, "next_at", EDITED)
        reminder.timezone = zone.key

    def _begin(self, reminder: Reminder, now: datetime) -> None:
        has_ended = self.status in (ReminderStatus.DONE, ReminderStatus.CANCELLED)
        if self.next_at is None and not (has_ended or self.kind == ReminderKind.AS_NEEDED):
            raise fault(self.number, "next_at", f"A reminder that is {self.status} needs a time")
        start = self.next_at or now
        if start.year > now.year + limits.YEARS_AHEAD:
            raise fault(self.number, "next_at", f"That is over the limit of {limits.YEARS_AHEAD} years away")
        schedule = self._schedule(reminder, start, None if has_ended else reminder.rule)
        follows_user = not (self.timezone or self.chat_id < 0 or schedule.is_elapsed)
        overrides = tuple(map(versions.read_override, reminder.overrides))
        version = Version(Plan.of(schedule), now, Why.SET, follows_user, amount_in(self.text), overrides)
        versions.write(reminder, version)
        reminder.come, reminder.fired_through, reminder.ahead, reminder.warned_through = 0, now, [], now
        match self.status:
            case ReminderStatus.PAUSED:
                reminder.overrides = [*reminder.overrides, PAUSE]
            case ReminderStatus.DONE:
                reminder.come, reminder.fired_through = 1, schedule.first
            case ReminderStatus.CANCELLED:
                reminder.cancelled_at = now
            case ReminderStatus.FAILED:
                reminder.problem = "imported as failed"

    def _schedule(self, reminder: Reminder, start: datetime, rule: str | None) -> Schedule:
        at_fault = "timezone"  # The field to name if the next step fails.
        try:
            zone = fields.zone_named(reminder.timezone)
            at_fault = "repeat"
            schedule = Schedule.checked(start, zone, rule)
            at_fault = "plan"
            if reminder.stages and not reminder.rule:
                raise ValueError("A plan needs a repeat")
            if reminder.stages and rule:
                return versions.with_stages(Plan.of(schedule), reminder.stages).validated()
            return schedule
        except ValueError as error:
            raise fault(self.number, at_fault, error) from None

    def _dosage_in_text(self) -> StoredDosage | None:
        """The numbers of its `medicine` come first, unless they are only those of one stage."""
        dosage = cabinet.read_dosage(self.text) or {}
        if self.medicine not in (None, FROM_ITS_TEXT) and not (self.plan or self.amounts):
            given = {name: value for name in Dosage._fields if (value := getattr(self.medicine, name))}
            dosage |= cast(StoredDosage, given)
        return dosage or None

    def _fingerprint(self) -> str:
        """Returns a uid for a line that has none, so that the same line is known when it comes again."""
        said = f"{self.id} {self.author} {self.next_at} {self.timezone} {self.repeat} {self.text}"
        return hashlib.blake2b(said.encode(), digest_size=16).hexdigest()
