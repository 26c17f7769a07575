"""Reading the lines of a JSON Lines file. Only this module knows what formats 1 and 2 wrote otherwise."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated, Literal, NotRequired, cast

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from reminderd.core import doses, limits
from reminderd.medicines import names, supply
from reminderd.store import medicines
from reminderd.store.shapes import Json, LedgerEntry
from reminderd.store.tables import LONG_AGO, Occurrence, Reminder, StoppedBy
from reminderd.transfer import format_2
from reminderd.transfer.fields import Check, Instant, checked_entry, fault
from reminderd.transfer.lines import FORMS, LEDGER_LENGTH, Destination, Line, StockLine
from reminderd.transfer.reminder_line import Progress, ReminderLine
from reminderd.when.amounts import amount_in

PROBLEMS = {  # Where pydantic would speak of Python.
    "missing": "This field is needed",
    "none_required": "Give null",
    **dict.fromkeys(("extra_forbidden", "unexpected_keyword_argument"), "There is no such field"),
    **dict.fromkeys(("dataclass_type", "dict_type"), "Give a JSON object"),
    **dict.fromkeys(("list_type", "tuple_type"), "Give a JSON array"),
}
RENAMED = {"exceptions": "omitted", "counted": "before", "made_up": "added"}  # In progress, since format 2.

_adapter: Callable[..., TypeAdapter[Line]] = cache(TypeAdapter)


def read_lines(raw_lines: Iterable[bytes]) -> Iterator[Line]:
    for number, raw in enumerate(raw_lines, 1):
        if raw := raw.removeprefix(BOM_UTF8).strip():
            yield read_line(number, raw)


def read_line(number: int, raw: bytes) -> Line:
    """Returns what a line holds, or refuses it with its number, the field and the cause."""
    if raw.startswith(b"["):
        raise fault(number, "", "This is a JSON array. Write one object a line, as `reminderd export` does")
    try:
        given = from_json(raw, cache_strings="keys")
    except ValueError as error:
        cause = str(error).replace("line 1 ", "")
        raise fault(
            number, "", f"This is not a whole JSON object ({cause}). Write one a line, in UTF-8"
        ) from None
    if not (form := isinstance(given, dict) and FORMS.get(str(given.pop("type", "reminder")))):
        raise fault(number, "", f"Write one JSON object a line, of one of these types: {', '.join(FORMS)}")
    try:
        line = _adapter(_old_form(form, given) or form).validate_python(given)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = PROBLEMS.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise fault(number, ".".join(map(str, first["loc"]))[:80], problem) from None
    line.number = number
    return line


def _old_form(form: type[Line], given: Json) -> type[Line] | None:
    """Returns the form of a line that format 1 or 2 wrote, and gives its fields their present names."""
    if (
        form is ReminderLine
        and isinstance(progress := given.get("progress"), dict)
        and "made_at" not in progress
    ):
        given["progress"] = {RENAMED.get(name, name): value for name, value in progress.items()}
        return OldReminderLine
    if form is StockLine and given.get("unit") is None:
        given.pop("unit", None)
        return OldStockLine
    return None


class OldProgress(Progress):
    made_at: Instant = LONG_AGO
    paused_by: StoppedBy | Literal["user"] | None = None
    paused_until: Instant | None = None


class OldReminderLine(ReminderLine):
    """Its plan had no versions, its pause was no override, and its doses had no serials."""

    progress: OldProgress

    def __post_init__(self) -> None:
        if self.progress.cancelled_at:  # Its limits were its own, and ended with it.
            self.ceiling = None

    def carry_on(self, reminder: Reminder, progress: Progress) -> None:
        super().carry_on(reminder, progress)
        paused_by = self.progress.paused_by
        reminder.made_at, reminder.amount = reminder.created_at, amount_in(self.text)
        reminder.stopped_by = progress.stopped_by or (None if paused_by == "user" else paused_by)
        with suppress(ValueError, LookupError, TypeError):  # It was set aside as damaged.
            reminder.overrides += format_2.pause_of(paused_by, self.progress.paused_until, reminder.timezone)
            format_2.number_doses(reminder, cast(list[Occurrence], self.history))


class OldLedgerEntry(LedgerEntry):
    unit: NotRequired[str]


class OldStockLine(StockLine):
    """Its count gave its unit or strength, and what a dose used was read from the dose's words."""

    ledger: Annotated[list[Annotated[OldLedgerEntry, Check(checked_entry)]], LEDGER_LENGTH]  # type: ignore[assignment]

    def __post_init__(self) -> None:
        vars(self).update(format_2.pack_of(cast(list[Json], self.ledger))._asdict())
        self._old_name, self.name = self.name, names.name_in(self.name)

    @property
    def identity(self) -> object:
        return self._old_name

    def add(self, into: Destination) -> None:
        """Corrects the ledger, so that as much is left as was."""
        self._keep_apart(into)
        super().add(into)
        medicine = self.medicine(into)
        assert medicine
        stocks = medicines.stocks_of(into.session, medicine)
        counted_at = supply.counted_at(stocks[-1])
        taken = [
            format_2.OldDose(row.reminder.text, row.amount, row.taken_amount, self._gave_to(row.reminder))
            for row in medicines.doses(into.session, medicine, counted_at, counted_at + limits.FURTHEST)
            if doses.taken_at(row)
        ]
        packs = list(map(supply.pack_of, stocks))
        stocks[-1].ledger = format_2.new_ledger(cast(list[Json], self.ledger), taken, packs, len(packs) - 1)

    def _keep_apart(self, into: Destination) -> None:
        """Two stocks that no dose could tell apart stay two medicines, each with the limits of both."""
        shared = self.medicine(into)
        packs = [(each.unit, each.strength) for each in medicines.stocks_of(into.session, shared)]
        if shared and (self.unit, self.strength) in packs:
            own = medicines.ensure(
                into.session, shared.chat_id, self.user_id, self._old_name.casefold(), shared.dependant
            )
            own.ceiling = own.ceiling or shared.ceiling
            for reminder in self.reminders(into):
                reminder.medicine = own

    def _gave_to(self, reminder: Reminder) -> bool:
        repeats = bool(reminder.rule) or doses.is_as_needed(reminder)
        return reminder.uid in self.reminder_uids or (
            repeats and format_2.has_name(reminder.text, self._old_name)
        )
