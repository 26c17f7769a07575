"""Reads a medicine's row in a spreadsheet as one direction, as if it had been typed in the chat."""

import re
from datetime import timedelta
from typing import NamedTuple

from reminderd.core.messages import shorten
from reminderd.medicines import names
from reminderd.medicines.given import GivenMedicine
from reminderd.text.language import Refusal
from reminderd.transfer.contents import Start
from reminderd.transfer.sheet_rows import CELL_SHOWN, MEDICINE_HEADINGS, SLOTS, TICKED, SheetRow
from reminderd.when.grammar.cells import NO_REPEAT, Habits, as_direction
from reminderd.when.grammar.labels import read_label
from reminderd.when.grammar.marks import Need
from reminderd.when.grammar.parser import read_request
from reminderd.when.grammar.results import Context, Question, Reason, Request


class RowReading(NamedTuple):
    text: str
    request: Request | None  # None if it is taken as needed.
    start: Start | None = None  # None if the row gives no first day, and its plan tells whether that matters.
    medicine: GivenMedicine | None = None
    has_own_times: bool = True


def read_medicine_row(row: SheetRow, context: Context, habits: Habits) -> RowReading | None:
    """Returns None for a row that is no direction, whose cells are then read as any other's."""
    directions, is_as_needed = row.get("directions"), row.repeat.casefold() == "as needed"
    if row.get("chat") and not is_as_needed:  # Our own export, whose text is no direction.
        return None
    is_listed = is_as_needed or bool(
        row.heading("text") in MEDICINE_HEADINGS or row.get("amount") or row.slots
    )
    if not (is_listed or names.medicine_in(row.text, repeats=True)) or "FREQ=" in row.repeat.upper():
        return None
    repeat = "" if NO_REPEAT.fullmatch(row.repeat) else row.repeat
    cells = [directions, _by_slots(row), repeat, row.get("time")]
    words, context, is_dated = as_direction(row.text, cells, row.get("date"), row.get("end"), context, habits)
    for cell in (row.get("date"), row.get("end")):
        if re.match(r"\d{5}\b", cell):
            raise Refusal("“{words}” is a number. Format its column as dates, and save it again.", words=cell)
    if row.heading("date") == "start date" and not is_dated:
        raise Refusal("I could not read “{words}” as a time.", words=shorten(row.get("date"), CELL_SHOWN))
    label = read_label(words)
    if label.need is Need.PERHAPS:
        raise Refusal("It may be taken as needed, or at fixed times. Send it to me as a message.")
    if label.need is not Need.NO:
        text = row.text if is_as_needed and not directions else label.without_limits
        return RowReading(text, None, Start.GIVEN, _medicine(row, text, label.gap, label.most))
    reading, start = read_request(words, context), Start.GIVEN if is_dated else None
    reason = reading.reason if isinstance(reading, Question) else None
    if isinstance(reading, Question) and reading.choices:
        if reason in (Reason.WHICH_TIMES, Reason.OWN_TIMES):
            reading = reading.choices[0]
        elif reason is Reason.EVERY_DAY:
            reading, start = reading.choices[0], Start.UNKNOWN
    if isinstance(reading, Request) and reading.task and reading.schedules[0].rule:
        medicine = _medicine(row, reading.task, reading.gap, reading.most)
        is_needed = medicine.gap or medicine.most or not names.medicine_in(reading.task, repeats=True)
        has_own_times = reason not in (Reason.WHICH_TIMES, Reason.OWN_TIMES)
        return RowReading(reading.task, reading, start, medicine if is_needed else None, has_own_times)
    if directions or row.slots or read_label(row.text).rates:  # Its other cells alone would say too little.
        raise Refusal(
            "I could not read “{words}” as a direction. Send it to me as a message.",
            words=shorten(words, 2 * CELL_SHOWN),
        )
    return None


def _by_slots(row: SheetRow) -> str:
    """Puts into words a chart with a column for each part of the day."""
    doses = [
        f"{'' if cell.casefold() in TICKED and cell != '1' else cell} {SLOTS[name]}".strip()
        for name, cell in row.slots.items()
    ]
    every_day = "" if row.repeat or row.get("directions") or row.get("date") else " every day"
    return " and ".join(doses) + every_day if doses else ""


def _medicine(row: SheetRow, text: str, gap: timedelta | None, most: str | None) -> GivenMedicine:
    """Gives a row's medicine its limits. Those in columns of their own come first."""
    if hours := row.get("gap").replace(",", "."):
        if not re.fullmatch(r"\d{1,4}(\.\d+)?", hours):
            raise Refusal("“{words}” is not a number of hours.", words=shorten(hours, CELL_SHOWN))
        gap = timedelta(seconds=round(float(hours) * 3600))
    return GivenMedicine(names.name_in(text), gap=gap, most=row.get("most") or most)
