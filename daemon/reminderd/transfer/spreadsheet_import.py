"""Reading a spreadsheet: finding its table and its columns, and turning each row into entries."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from io import StringIO
from itertools import islice

from reminderd.actions.imports import Limits
from reminderd.core import limits
from reminderd.core.messages import shorten
from reminderd.text.language import Refusal
from reminderd.transfer.contents import (
    Contents,
    Entry,
    NotImportable,
    Remark,
    Start,
    TwoWayDate,
    details_of,
    digest,
)
from reminderd.transfer.spreadsheet_export import unguarded
from reminderd.when.errors import TimeError
from reminderd.when.grammar.cells import NO_REPEAT, DateOrder, Habits, gives_a_day, read_cells, two_way_date
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.instants import localize, parse_moment
from reminderd.when.plan import Plan
from reminderd.when.rules import DAY_PARTS
from reminderd.when.zones import find_zone

DELIMITERS = ",;\t|"
HEADINGS_WITHIN = 50  # Lines.
# For each part of a row, its headings, the surest first.
HEADINGS = {
    "text": "text, reminder, reminder text, task, task name, task title, title, subject, content, summary, "
    "todo, to do, what, event, event name, medication, medicine, message, item, activity, name, aufgabe, "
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
    "amount": "dose, dosage",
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
LONGEST_UID = 240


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


def read_spreadsheet(data: bytes, context: Context, order: DateOrder | None, chat_id: int) -> Contents:
    """Reads a CSV file. A large one takes seconds, so this is done before the transaction, on any thread."""
    rows = _todoist_tasks(_read_rows(data))
    habits = Habits.of(cell for row in rows for cell in (row.when, row.repeat))
    reader, contents = _SheetReader(context, replace(habits, order=order or habits.order)), Contents()
    has_many_chats = len({row.get("chat") for row in rows} - {""}) > 1
    for row in rows:
        try:
            if has_many_chats and row.get("chat") not in ("", str(chat_id)):
                raise Refusal("It belongs to another chat.")
            contents.entries += list(reader.entries(row))
        except TwoWayDate:
            raise
        except (Refusal, TimeError) as reason:
            contents.skipped.append(Remark(row.get("text"), reason, row.line))
    return contents


def _read_rows(data: bytes) -> list[SheetRow]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError:
        raise NotImportable("That spreadsheet is not UTF-8 text. Save it as “CSV UTF-8”.") from None
    lines = list(StringIO(text, newline=""))
    start, delimiter, headings = _find_headings(lines)
    rows = list(islice(_rows(lines, start, delimiter, headings), limits.IMPORTED_ROWS + 1))
    if len(rows) > limits.IMPORTED_ROWS:
        raise Refusal("A spreadsheet can have up to {n} rows.", n=limits.IMPORTED_ROWS)
    return rows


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
            if "text" in parts and parts & {"date", "time", "repeat"}:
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


@dataclass(frozen=True)
class _SheetReader:
    context: Context
    habits: Habits
    readings: dict[tuple[str, str, str], tuple[Request | Question | None, bool]] = field(default_factory=dict)

    def entries(self, row: SheetRow) -> Iterator[Entry]:
        status, text = row.get("status").casefold(), f"{row.get('text')} {row.get('amount')}".strip()
        if row.has_extra_cells:
            raise Refusal("It has more cells than there are headings. Put quotes round a cell with a comma.")
        if status in ENDED or (status in TICKED and row.heading("status") in ("done", "completed")):
            raise Refusal("It was cancelled or completed.")
        if not row.get("text"):
            raise Refusal("A reminder needs some text.")
        own_uid = row.get("uid") if row.get("chat") and len(row.get("uid")) <= LONGEST_UID else ""
        uid = own_uid or digest([text, row.when.casefold(), row.get("repeat").casefold()])
        details = details_of(row.get("place"), row.get("notes"), row.get("link"))
        if row.get("repeat").casefold() == "as needed":
            plan = Plan(self.context.now, self.context.zone)
            yield Entry(uid, text, plan, details=details, limits=_limits(row), is_as_needed=True)
            return
        request, is_dated = self._request(row)
        for number, schedule in enumerate(request.schedules):
            left_out = (localize(parse_moment(at), schedule.zone) for at in row.get("except").split())
            plan = replace(Plan.of(schedule), skipped=frozenset(left_out))
            if plan.after(self.context.now) is None:
                raise Refusal("It is in the past.")
            plan = replace(plan, zone_named=plan.zone_named or plan.zone != self.context.zone)
            key = digest([uid, number]) if number else uid
            entry = Entry(
                key, text, plan, warnings=request.warnings, details=details, is_paused=status == "paused"
            )
            yield entry if is_dated else replace(entry, start=_start_of(plan))

    def _request(self, row: SheetRow) -> tuple[Request, bool]:
        """Reads a row's times, and tells whether the row gives their first day."""
        when, repeat, zone = key = row.when, row.repeat, row.get("zone")
        if not (when or repeat):
            raise Refusal("It has no date.")
        if self.habits.order is None and (date := two_way_date(f"{when} {repeat}")):
            raise TwoWayDate("Line {n}: {date} could have its day or its month first.", n=row.line, date=date)
        if key not in self.readings:
            context = replace(self.context, zone=find_zone(zone)) if zone else self.context
            cells = when, repeat, context, self.habits
            self.readings[key] = (reading := read_cells(*cells)), bool(reading) and gives_a_day(*cells)
        reading, is_dated = self.readings[key]
        if isinstance(reading, Request):
            return reading, is_dated
        raise _why_unread(shorten(f"{when} {repeat}", CELL_SHOWN), reading.reason if reading else None)


def _limits(row: SheetRow) -> Limits:
    hours = row.get("gap").replace(",", ".")
    if hours and not re.fullmatch(r"\d{1,4}(\.\d+)?", hours):
        raise Refusal("“{words}” is not a number of hours.", words=shorten(hours, CELL_SHOWN))
    return Limits(timedelta(seconds=round(float(hours) * 3600)) if hours else None, row.get("most") or None)


def _start_of(plan: Plan) -> Start:
    """Tells how much a plan that was given no first day depends on the day of the import."""
    if plan.pattern is None:
        return Start.UNKNOWN
    rule = plan.pattern.rule
    keeps_its_day = rule.unit == "years" or (rule.unit in ("weeks", "months") and not plan.counts_from_done)
    if keeps_its_day and (rule.interval > 1 or DAY_PARTS.isdisjoint(rule.parts)):
        return Start.UNKNOWN
    is_counted = rule.interval > 1 or rule.count or plan.stages or plan.counts_from_done
    return Start.TODAY if is_counted else Start.GIVEN


def _why_unread(words: str, reason: Reason | None) -> Refusal:
    if re.match(r"\d{5}\b", words):
        return Refusal("“{words}” is a number. Format its column as dates, and save it again.", words=words)
    match reason:
        case Reason.PAST:
            return Refusal("It is in the past.")
        case Reason.NO_TIME | Reason.WHICH_TIMES:
            return Refusal("“{words}” needs a time of day.", words=words)
        case Reason.NO_SUCH_DATE | Reason.WEEKDAY_MISMATCH:
            return Refusal("There is no such date as “{words}”.", words=words)
        case Reason.NO_COUNTRY | Reason.NO_REGION:
            return Refusal("“{words}” needs your region first, like: /settings country GB-ENG", words=words)
        case Reason.AMBIGUOUS:
            return Refusal(
                "“{words}” can be read in more than one way. "
                "Write it like 2031-05-04 15:30, or like “every 3 weeks on Friday”.",
                words=words,
            )
    return Refusal("I could not read “{words}” as a time.", words=words)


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
