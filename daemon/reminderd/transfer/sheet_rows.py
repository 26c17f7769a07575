"""Finds the table in a CSV file, and what each of its columns holds."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import StringIO
from itertools import islice

from reminderd.core import limits
from reminderd.core.messages import shorten
from reminderd.text.language import Refusal
from reminderd.transfer.contents import NotImportable
from reminderd.transfer.spreadsheet_export import unguarded
from reminderd.when.grammar.cells import NO_REPEAT

DELIMITERS = ",;\t|"
HEADINGS_WITHIN = 50  # Lines.
MEDICINE_HEADINGS = ("medication", "medicine", "medication name", "medicine name", "drug", "drug name")
# A chart of medicines may have a column for each part of the day.
SLOTS = {
    "morning": "in the morning",
    "breakfast": "with breakfast",
    **dict.fromkeys(("noon", "midday"), "at noon"),
    "lunch": "with lunch",
    "afternoon": "in the afternoon",
    "dinner": "with dinner",
    "evening": "in the evening",
    "night": "at night",
    "bedtime": "at bedtime",
}
# For each part of a row, its headings, the surest first.
HEADINGS = {
    "text": "text, reminder, reminder text, task, task name, task title, title, subject, content, summary, "
    f"todo, to do, what, event, event name, {', '.join(MEDICINE_HEADINGS)}, "
    "message, item, activity, name, aufgabe, "
    "erinnerung, titel, betreff, tarea, título, asunto, tâche, titre, objet, tarefa, задача, description",
    "date": "when, next at, remind at, due, due date, due at, due on, date time, date and time, datetime, "
    "date, start date, start, starts, reminder date, schedule, day, deadline, wann, datum, fällig, termin, "
    "fecha, cuándo, quand, échéance, data, дата, когда",
    "time": "time, times, at, time of day, due time, start time, reminder time, uhrzeit, zeit, "
    "hora, heure, время",
    "repeat": "repeat, repeats, recurrence, recurring, frequency, how often, rrule, wiederholung",
    "end": "end date, until, ends, stop date, last day",
    "zone": "timezone, time zone, tz, zone",
    "place": "location, place, where, ort",
    "notes": "notes, note, details, description, comment, comments, instructions, notiz, notas",
    "link": "url, link",
    "strength": "strength",
    "amount": "dose, dosage",
    "directions": "directions, direction, sig, how to take, dosage instructions, instructions",
    "slots": ", ".join(SLOTS),
    "status": "status, state, done, completed",
    "all day": "all day event, all day, is all day",
    "type": "type",
    "gap": "gap hours, hours apart",
    "most": "most a day, max per day, max a day, maximum per day",
    "except": "except",
    "chat": "chat id",
    "uid": "uid",
}

ENDED = ("done", "completed", "complete", "finished", "closed", "cancelled", "canceled", "archived")
TICKED = ("x", "yes", "true", "1", "✓", "✔")
CELL_SHOWN = 60


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: dict[str, str]  # By heading.
    has_extra_cells: bool

    def get(self, part: str) -> str:
        return self.cells.get(self.heading(part), "")

    def heading(self, part: str) -> str:
        """Returns the heading of the column that holds a part.

        Of several, the first that is filled in counts.
        """
        names = [name for name in HEADINGS[part].split(", ") if name in self.cells]
        if part == "notes":
            names = [name for name in names if name != self.heading("text")]
        filled = (name for name in names if self.cells[name] or part == "text")
        return next(filled, "")

    @property
    def text(self) -> str:
        return " ".join(filter(None, map(self.get, ("text", "strength", "amount"))))

    @property
    def slots(self) -> dict[str, str]:
        """The parts of the day that it has a dose for."""
        cells = {name: self.cells.get(name, "") for name in SLOTS}
        return {name: cell for name, cell in cells.items() if cell != "0" and not NO_REPEAT.fullmatch(cell)}

    @property
    def when(self) -> str:
        """Its date, with the time of day that belongs to that column."""
        date = self.heading("date")
        clock = self.cells.get(f"{date.removesuffix(' date')} time", self.get("time"))
        is_all_day = self.get("all day").casefold() in ("true", "yes", "1")
        if not clock or is_all_day:
            return self.get("date")
        # A spreadsheet may write a date as its midnight.
        return f"{re.sub(r'[ T]00:00(:00)?$', '', self.get('date'))} {clock}".strip()

    @property
    def repeat(self) -> str:
        """Its repeat, with any last day. Without a repeat, an end is only that of an appointment."""
        repeat, end = self.get("repeat"), self.get("end")
        return (
            f"{repeat} until {end}" if end and not (NO_REPEAT.fullmatch(repeat) or "=" in repeat) else repeat
        )


def read_rows(data: bytes) -> list[SheetRow]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError:
        raise NotImportable("That spreadsheet is not UTF-8 text. Save it as “CSV UTF-8”.") from None
    lines = list(StringIO(text, newline=""))
    start, delimiter, headings = _find_headings(lines)
    rows = list(islice(_rows(lines, start, delimiter, headings), limits.IMPORTED_ROWS + 1))
    if len(rows) > limits.IMPORTED_ROWS:
        raise Refusal("A spreadsheet can have up to {n} rows.", n=limits.IMPORTED_ROWS)
    return _todoist_tasks(rows)


def _find_headings(lines: list[str]) -> tuple[int, str, list[str]]:
    """Returns where the rows start, the delimiter and the headings.

    Of the lines that name a text and a time, it takes the one with most headings known.
    """
    known, found = {name for names in HEADINGS.values() for name in names.split(", ")}, []
    widest: list[str] = []
    for number, line in enumerate(lines[:HEADINGS_WITHIN]):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter), [])
            headings = list(map(_heading, cells))
            widest = max(widest, [cell.strip() for cell in cells if cell.strip()], key=len)
            parts = {part for part, names in HEADINGS.items() if set(names.split(", ")) & set(headings)}
            if "text" in parts and parts & {"date", "time", "repeat", "directions", "slots", "amount"}:
                share = sum(name in known for name in headings) / sum(map(bool, headings))
                found.append((-share, number + 1, delimiter, headings))
    if found:
        return min(found)[1:]
    if not widest:
        raise NotImportable("That spreadsheet is empty. It needs headings such as Task and When.")
    raise NotImportable(
        "That spreadsheet's headings seem to be: {found}. It needs a column of text (Task, Title, "
        "Reminder or Medicine) and one of times (When, Date, Due, Time, Repeat or Directions). "
        "Give it headings such as Task and When.",
        found=shorten(", ".join(widest), 200),
    )


def _heading(cell: str) -> str:
    """Normalises a heading: Due_Date, dueDate and "Due date (optional):" all become "due date"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|\(.{0,60}\)", " ", cell[:100])
    return " ".join(re.findall(r"[^\W_]+", words.casefold()))


def _rows(lines: list[str], start: int, delimiter: str, headings: list[str]) -> Iterator[SheetRow]:
    # Spaces after a closing quote mean nothing, but a strict reader refuses them.
    tidied = (re.sub(r'" +(?=[\r\n]*$)', '"', line) for line in lines[start:])
    reader, line = csv.reader(tidied, delimiter=delimiter, skipinitialspace=True, strict=True), start + 1
    try:
        for written in reader:
            cells = [unguarded(cell).replace("\r\n", "\n").strip() for cell in written]
            if any(cells) and list(map(_heading, cells)) != headings:
                named = dict(reversed(list(zip(headings, cells + [""] * len(headings), strict=False))))
                yield SheetRow(line, named | {"": ""}, any(cells[len(headings) :]))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise Refusal(
            "Line {n} cannot be read ({cause}). Check its quotation marks. Nothing was imported.",
            n=line,
            cause=error,
        ) from None


def _todoist_tasks(rows: list[SheetRow]) -> list[SheetRow]:
    """Keeps only the tasks of a Todoist export, each with the comments from the rows below it."""
    if not (rows and {"type", "content", "indent"} <= rows[0].cells.keys()):
        return rows
    tasks: list[SheetRow] = []
    for row in rows:
        if (kind := row.get("type").casefold()) == "task":
            tasks.append(row)
        elif kind == "note" and tasks:
            notes = f"{tasks[-1].get('notes')}\n{row.get('text')}".strip()
            tasks[-1] = replace(tasks[-1], cells=tasks[-1].cells | {"notes": notes})
    return tasks
